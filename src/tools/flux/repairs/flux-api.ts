// One of Flux's own kinds is not served.

import { listed } from '../../../base/words.ts';
import { appendToField, changeIn, describeManifest, setField } from '../../../edit/edits.ts';
import { decline, type Edit, type EditSet, type Repair, single } from '../../../edit/repair.ts';
import type { Reason } from '../../../model/types.ts';
import { listAt } from '../../../repo/json.ts';
import type { Problem } from '../../../rules/index.ts';
import { currentVersionIn, fluxKindOf } from '../api.ts';
import { DEFAULT_COMPONENTS } from '../installation.ts';
import { declaredRoots } from '../roots.ts';

function unservedIn({ faults = [] }: Problem): Reason[] {
  return faults.flatMap(({ type, link: { reason } }) =>
    type === 'absent' && reason?.type === 'kind' && fluxKindOf(reason.target) ? reason : [],
  );
}

/** Moves only to the version whose fields we know, so that the proof refuses an object with a field that is gone. */
export const updateApiVersion: Repair = (problem, { cluster: { model } }) => {
  const outdated = unservedIn(problem).flatMap(({ target, manifests }) => {
    const kind = fluxKindOf(target);
    if (!kind) return [];
    const current = currentVersionIn(kind);
    const isServed = model.inventory.definitionOf(target)?.served.includes(current);
    return isServed ? manifests.map((manifest) => ({ manifest, apiVersion: `${kind.group}/${current}` })) : [];
  });
  const changeOf = ({ manifest, apiVersion }: (typeof outdated)[number]): EditSet => ({
    reason: `Move ${describeManifest(manifest)} to ${apiVersion}, which has all of its fields, because ${model.tool} does not serve ${manifest.object.apiVersion}.`,
    edits: [setField(manifest, ['apiVersion'], apiVersion)],
  });
  return outdated.length > 0 ? [() => ({ changes: outdated.map(changeOf) })] : [];
};

export const installComponent: Repair = (problem, { cluster: { model }, workspace }) => {
  const kinds = unservedIn(problem).flatMap(({ target }) =>
    model.inventory.definitionOf(target) ? [] : (fluxKindOf(target) ?? []),
  );
  const components = [...new Set(kinds.map(({ component }) => component))].filter((name) => name !== 'flux-operator');
  if (components.length === 0) return [];
  const instance =
    declaredRoots(workspace).find(({ path }) => path === model.entry)?.instance ??
    decline(`Flux has to be bootstrapped again, with --components-extra=${components.join(',')}`);
  const field = ['spec', 'components'];
  const added = listAt(instance.object, ...field).length > 0 ? components : [...DEFAULT_COMPONENTS, ...components];
  const reason = `Install ${listed(components)} with Flux, because nothing else provides kind ${kinds[0]?.kind}.`;
  // An instance that is written as a chart's values changes the release that holds them.
  const inValues = [changeIn('HelmRelease', ['spec', 'values', 'instance']), changeIn('FluxInstance', field)];
  const edits = (): Edit[] => added.map((name) => appendToField(instance, field, name));
  return [() => single(reason, edits(), instance.generated ? inValues : [])];
};
