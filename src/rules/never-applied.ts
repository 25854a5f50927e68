import { posix } from 'node:path';
import { appliesFolder } from '../catalog/engines.ts';
import { describe, originOf, refOf } from '../kube/object.ts';
import type { PodUse } from '../kube/pod.ts';
import { claim, IS_NEVER } from '../model/claim.ts';
import { either } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import { documentsIn } from '../render/survey.ts';
import { listAt } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import { usesOfPrerequisites } from './prerequisites.ts';
import { type Diagnosis, defineRule, stuck } from './rule.ts';
import { type Unlisted, unlistedIn } from './unapplied.ts';

export const neverApplied = defineRule({
  id: 'never-applied',
  summary: 'A Kustomization, or something that the cluster needs, is in a file that nothing lists',
  check(input) {
    const { model } = input;
    const running = new Set(model.units.map(({ ref }) => ref && appliesFolder(ref) && ref.name));
    const wanted = new Set(usesOfPrerequisites(input).map(({ target }) => `${target.kind}/${target.name}`));
    const matters = ({ manifest: { object } }: Unlisted): boolean =>
      appliesFolder(object)
        ? !running.has(object.metadata.name)
        : !object.sops && wanted.has(`${object.kind}/${object.metadata.name}`);
    return unlistedIn(input).filter(matters).map(problemOf);
  },
});

function problemOf({ manifest, kustomization }: Unlisted): Diagnosis {
  const ref = refOf(manifest.object);
  const name = posix.basename(manifest.origin.file.path);
  const [document] = documentsIn(kustomization);
  const path = listAt(document?.value, 'resources').length > 0 ? ['resources'] : [];
  return {
    outcome: 'silent',
    certain: true,
    message: claim`${describe(ref)} ${IS_NEVER} applied`,
    objects: [ref],
    origin: originOf(manifest, 'metadata', 'name'),
    label: 'nothing applies this file',
    related: [{ origin: { file: kustomization, document, path }, label: `${name} is not listed here` }],
    cause: 'In a folder with a kustomization file, only what that file lists is applied.',
    help: either(`add ${name} to the resources`, 'if it is off on purpose, leave the entry there as a comment'),
  };
}

/** A unit's object lies outside the `namespace` that `tool` watches. `setting` has it watch others. */
export function unwatchedDefect(unit: Unit, origin: Origin, tool: string, namespace: string, setting: string): Defect {
  return {
    ...stuck(neverApplied, unit),
    message: claim`${unit.title} ${IS_NEVER} synced: ${tool} runs in namespace ${namespace}`,
    label: `${tool} does not look in this namespace`,
    origin,
    help: `set metadata.namespace: ${namespace}, or list ${unit.ref?.namespace} under ${setting}`,
  };
}

/** A unit that holds only hooks has nothing that could differ from the cluster, so nothing ever starts it. */
export function onlyHooksDefect(unit: Unit, user: PodUse | undefined): Defect {
  return {
    ...stuck(neverApplied, unit, user ? [user.manifest] : []),
    outcome: user ? 'stuck' : 'silent',
    message: claim`${unit.title} ${IS_NEVER} synced by itself: it holds only hooks`,
    label: 'every object here is a hook',
    origin: unit.origin,
    related: user ? [{ origin: user.origin, label: 'so no Pod that needs this can start' }] : [],
    cause: 'Hooks do not count towards the sync status, so it reads Synced from the start.',
    help: 'add one object that is no hook, such as a ConfigMap',
  };
}
