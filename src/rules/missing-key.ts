import { uniqueBy } from '../base/collections.ts';
import { suggest } from '../base/suggest.ts';
import { listed } from '../base/words.ts';
import { pluralOf } from '../kube/built-in.ts';
import { hasKeysNoted, keysOf, namesGivenTo } from '../kube/notes.ts';
import type { ObjectRef } from '../kube/object.ts';
import { describe, namespaceOf, originOf, refOf } from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import type { PodReference } from '../kube/pod.ts';
import { podReferences, runsPods } from '../kube/pod.ts';
import { referenceIn } from '../model/admission.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import { either } from '../model/help.ts';
import type { Applied } from '../model/inventory.ts';
import { isCutDown } from '../model/inventory.ts';
import type { FieldPath } from '../repo/json.ts';
import { textAt } from '../repo/json.ts';
import { stalled, unseenSupplierOf, workloadsOf } from './evidence.ts';
import type { Diagnosis, RuleInput } from './rule.ts';
import { defineRule } from './rule.ts';

export const missingKey = defineRule({
  id: 'missing-key',
  summary: 'A Pod reads a key that its Secret or ConfigMap does not have',
  *check(input) {
    for (const workload of workloadsOf(input.model)) {
      const references = podReferences(workload.manifest.object).filter(({ unmounted }) => !unmounted);
      const found = references.flatMap((reference) => lackingIn(input, workload, reference));
      yield* uniqueBy(found, ({ message }) => message);
    }
  },
});

function knownKeysOf(applied: Applied): string[] | undefined {
  const { object } = applied.manifest;
  // A token is added to the Secret once it exists.
  if (textAt(object, 'type')?.endsWith('/service-account-token')) return undefined;
  return isCutDown(applied) && !applied.step.background && !hasKeysNoted(object) ? undefined : keysOf(object);
}

function lackingIn(input: RuleInput, workload: Applied, reference: PodReference): Diagnosis[] {
  const { manifest } = workload;
  const wanted = (reference.keys ?? []).filter((path) => textAt(manifest.object, ...path));
  if (wanted.length === 0) return [];
  const target = referenceIn(namespaceOf(manifest.object), reference);
  const copies = input.model.inventory.find(target);
  const [source] = copies;
  const lists = copies.map(knownKeysOf);
  if (!source || lists.includes(undefined)) return [];
  const keys = lists.flatMap((list) => list ?? []);
  const path = wanted.find((each) => !keys.includes(textAt(manifest.object, ...each) ?? ''));
  const key = path && textAt(manifest.object, ...path);
  if (!key || isOpaque([key, target.name, target.namespace ?? ''])) return [];
  const unseen = unseenSupplierOf(input, target);
  if (unseen.isExpected && !source.step.background) return [];
  if (mayBeFilledIn(input, workload, target)) return [];

  const maker = source.step.background && source.step.subject;
  const doubt = maker
    ? `the keys are those that ${describe(refOf(maker.object))} asks its controller for`
    : (copies.map(doubtAboutKeys).find(Boolean) ?? unseen.doubt);
  const start = stalled(input, workload, doubt);
  // DB_USER1 and DB_USER2 are near, and not the same thing.
  const respelt = [...new Set(keys)].filter((each) => spelling(each) === spelling(key));
  const meant = respelt[0] ?? suggest(key, keys);
  const reason = `Read the key ${meant} in ${describe(refOf(manifest.object))}, because ${describe(target)} has no ${key}.`;
  return [
    {
      ...start,
      objects: [...start.objects, target],
      message: claim`${describe(refOf(manifest.object))} ${CAN_NEVER} start: ${describe(target)} has no key ${key}`,
      origin: originOf(manifest, ...path),
      label: 'there is no such key',
      related: [{ origin: originOf(source.manifest, 'metadata', 'name'), label: `this has ${listed(keys, 6)}` }],
      clusterError: kubeletError(target, key, path),
      help: either(meant && `did you mean ${meant}?`, 'add the key', 'mark the reference `optional: true`'),
      correction: meant && respelt.length === 1 ? { manifest, path, value: meant, reason } : undefined,
    },
  ];
}

const doubtAboutKeys = ({ step }: Applied): string | undefined =>
  step.doubt ?? (step.unit.type === 'given' ? 'a later command of the bootstrap may add the key' : undefined);

const spelling = (key: string): string => key.toLowerCase().replace(/[-_.]/g, '');

/** Applications often write their own keys at their first start, or have a Job that does. */
function mayBeFilledIn({ model: { inventory, rbac } }: RuleInput, workload: Applied, target: ObjectRef): boolean {
  const isToldOf = ({ manifest: { object } }: Applied): boolean =>
    object !== workload.manifest.object &&
    namespaceOf(object) === target.namespace &&
    namesGivenTo(object).includes(target.name);
  const mayWrite = ({ step }: Applied): boolean =>
    step.unit.manifests.some(
      ({ object }) => runsPods(object) && rbac.equips(object, ['update', 'patch'], '', [pluralOf(target.kind)]),
    );
  return inventory.ofKind('batch/Job').some(isToldOf) || [workload, ...inventory.find(target)].some(mayWrite);
}

function kubeletError(target: ObjectRef, key: string, path: FieldPath): string {
  if (!path.includes('volumes')) return `couldn't find key ${key} in ${describe(target)}`;
  return `references non-existent ${target.kind === 'Secret' ? 'secret' : 'config'} key: ${key}`;
}
