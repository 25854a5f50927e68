// Neither `depends_on` nor `wait` replaces a resource, so these are safe on a running cluster.

import { uniqueBy } from '../../base/collections.ts';
import type { Edit, EditSet, Repair } from '../../edit/repair.ts';
import { decline } from '../../edit/repair.ts';
import { parseHcl } from '../../render/terraform/parse.ts';
import type { TerraformResource } from '../../render/terraform/types.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { creatingNamespace, orderThenWaits, pairIn } from '../helm/install/repairs.ts';
import { dependencyOn, isTerraformUnit, PLANNING, releaseWaits } from './unit.ts';

const resourceOrder: Repair = ({ faults = [] }, { cluster }) => {
  const found = faults.flatMap((fault) => {
    const { user, maker } = pairIn(cluster, fault, isTerraformUnit) ?? {};
    if (!user || !maker || maker === user) return [];
    if (fault.link.reason?.purpose === PLANNING)
      decline('no order helps a look-up while planning, and another type of resource replaces the object');
    if (fault.cycle) decline(`${maker.resource.address} depends on ${user.resource.address}, and may have to`);
    return [{ user: user.resource, maker: maker.resource }];
  });
  const unordered = found.filter(({ user, maker }) => ![...user.references, ...user.dependsOn].includes(maker.address));
  const hasty = found
    .map(({ maker }) => maker)
    .filter((maker) => maker.type === 'helm_release' && !releaseWaits(maker));
  const order = (): EditSet[] =>
    uniqueBy(
      unordered.map(({ user, maker }) => ordering(user, maker)),
      ({ reason }) => reason,
    );
  const waits = (): EditSet[] => [...new Set(hasty)].map(waiting);
  return orderThenWaits(unordered.length > 0 ? order : undefined, hasty.length > 0 ? waits : undefined);
};

const releaseNamespace: Repair = (problem) => {
  const { unit } = problem;
  if (!isTerraformUnit(unit) || !unit.release || unit.release.createsNamespace) return [];
  const { resource, release } = unit;
  const change = `Set create_namespace = true on ${resource.address}`;
  return creatingNamespace(problem, release.namespace, change, () => switchOn(resource, 'create_namespace'));
};

export const TERRAFORM_REPAIRS: readonly Repair[] = [releaseNamespace, resourceOrder];

function ordering(user: TerraformResource, maker: TerraformResource): EditSet {
  const dependency =
    dependencyOn(maker, user) ?? decline(`${maker.address} lies outside the module of ${user.address}`);
  if (user.block === maker.block)
    decline(`${user.address} and ${maker.address} come from one block, which cannot depend on itself`);
  const change = (written = 'depends_on = []'): string => {
    const [, start, items = ''] = /^([^[]*\[)([\s\S]*)$/.exec(written) ?? decline('its depends_on is not a list');
    const lineStart = /^[ \t]*(\r?\n[ \t]*)[^\s\]]/.exec(items)?.[1];
    if (items.split(/[\s,\]]+/).includes(dependency)) return written;
    if (lineStart) return `${start}${lineStart}${dependency},${items}`;
    return `${start}${dependency}${/^\s*\]/.test(items) ? '' : ', '}${items}`;
  };
  return {
    reason: `Make ${user.block.labels.join('.')} depend on ${dependency}, because it uses what that provides.`,
    edits: [editArgument(user, 'depends_on', change)],
  };
}

function waiting(release: TerraformResource): EditSet {
  return {
    reason: `Set wait = true on ${release.address}, because Terraform otherwise goes on before what it provides is ready.`,
    edits: [switchOn(release, 'wait')],
  };
}

const switchOn = (resource: TerraformResource, name: string): Edit =>
  editArgument(resource, name, (written = `${name} = false`) =>
    /= *false$/.test(written) ? written.replace(/false$/, 'true') : decline(`its ${name} is an expression`),
  );

/** `change` gets the whole of `name = value`, or nothing where the block lacks it. */
function editArgument(
  { block: { file, labels } }: TerraformResource,
  name: string,
  change: (written?: string) => string,
): Edit {
  if (file.path.endsWith('.json')) decline(`${file.path} is most likely generated`);
  return {
    type: 'rewrite',
    path: file.path,
    change(text) {
      // Another edit may have moved the block.
      const block =
        parseHcl(SourceFile.fromText(file.path, text)).blocks.find(
          (each) => each.type === 'resource' && `${each.labels}` === `${labels}`,
        ) ?? decline(`${labels.join('.')} is not a resource in it`);
      const argument = block.attributes.get(name);
      if (argument)
        return (
          text.slice(0, argument.offset) + change(text.slice(argument.offset, argument.end)) + text.slice(argument.end)
        );
      const body = text.slice(block.offset, block.end);
      const close = /(\r?\n)[ \t]*\}$/.exec(body) ?? decline(`${labels.join('.')} is written on one line`);
      const indent = /\n([ \t]+)\S/.exec(body)?.[1] ?? '  ';
      const at = block.offset + close.index;
      return `${text.slice(0, at)}${close[1]}${close[1]}${indent}${change()}${text.slice(at)}`;
    },
  };
}
