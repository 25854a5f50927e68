import { essenceOf } from '../kube/essence.ts';
import { type RefusedChange, refusedChanges } from '../kube/immutable.ts';
import { describe, type KubeObject, type ObjectRef, originOf, refOf } from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import { either, inSteps } from '../model/help.ts';
import { type Applied, isSketchy } from '../model/inventory.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import { requestOf } from '../render/chart-crds.ts';
import { childrenOf, type FieldPath, type Json, valueAt } from '../repo/json.ts';
import { changedFields } from '../repo/json-diff.ts';
import { shownOriginOf } from './evidence.ts';
import { defineRule } from './rule.ts';
import { chartOf } from './running/change.ts';
import type { LifecycleOf } from './running/lifecycle.ts';

export const twoOwners = defineRule({
  id: 'two-owners',
  summary: 'Two units apply one object with different content',
  *check({ model: { inventory }, lifecycleOf }) {
    const overwrites = ({ step, manifest }: Applied): boolean =>
      !step.background && !!lifecycleOf(step.unit).overwrites?.(manifest);
    for (const copies of inventory.duplicates()) {
      const [first, ...rest] = copies.filter(overwrites);
      if (!first) continue;
      const ref = inventory.refOf(first.manifest);
      const differenceFrom = (other: Applied): FieldPath | undefined => differenceBetween(first, other);
      const other = rest.find((copy) => copy.step.unit !== first.step.unit && differenceFrom(copy));
      const path = other && differenceFrom(other);
      if (!other || !path) continue;
      const [one, two] = [first.step.unit, other.step.unit];
      const refused = refusedEitherWay(first, other, lifecycleOf);

      yield {
        outcome: refused ? 'stuck' : 'silent',
        doubt: refused && (refused.doubt ?? first.step.doubt ?? other.step.doubt),
        clusterError: refused?.serverError,
        certain: true,
        message: `${one.title} and ${two.title} both apply ${describe(ref)}, and disagree`,
        objects: [ref, ...refsOfUnits(one, two)],
        unit: two,
        origin: shownOriginOf(other.manifest, path),
        label: `${path.join('.')} as ${two.title} has it`,
        related: [{ origin: shownOriginOf(first.manifest, path), label: `and as ${one.title} has it` }],
        cause: refused
          ? `${refused.path.join('.')} cannot be changed, so the API server refuses whichever comes second.`
          : 'Neither fails. The last to reconcile wins, so the content keeps flipping.',
        help: either(
          'make the copies equal',
          inSteps(
            'on a running cluster, switch pruning off for the object and let that reconcile, or its old owner deletes it',
            'remove one copy',
          ),
        ),
      };
    }
  },
});

/** A field that both copies set, and that the second cannot change, whichever that is. */
function refusedEitherWay(one: Applied, two: Applied, lifecycleOf: LifecycleOf): RefusedChange | undefined {
  const refusedFor = (first: Applied, { step, manifest }: Applied): RefusedChange[] => {
    const live = first.manifest.object;
    const { recreates, doubtsUpdate } = lifecycleOf(step.unit);
    if (recreates?.(manifest, live) || doubtsUpdate?.(manifest)) return [];
    return refusedChanges(live, manifest.object).filter(({ path }) =>
      clash(valueAt(live, ...path), valueAt(manifest.object, ...path)),
    );
  };
  const reverse = refusedFor(two, one).map(({ path }) => path.join());
  return refusedFor(one, two).find(({ path }) => reverse.includes(path.join()));
}

/** Both have a value at one place, and the values differ. A field that only one sets may be a default. */
function clash(left: Json | undefined, right: Json | undefined): boolean {
  if (left === undefined || left === null || right === undefined || right === null) return false;
  return typeof left === 'object'
    ? childrenOf(left).some(([key, child]) => clash(child, valueAt(right, key)))
    : left !== right;
}

/** Only the essence of what a chart renders is kept, so a copy of that is compared by its essence. */
function differenceBetween(one: Applied, two: Applied): FieldPath | undefined {
  const charts = [one, two].flatMap(({ step, manifest }) => chartOf(step.unit, manifest) ?? []).filter(requestOf);
  // These do not keep enough to tell.
  if (charts.length === 1 && charts.some(isSketchy)) return undefined;
  const [left, right] = [one, two].map(({ manifest: { object } }) =>
    contentOf(charts.length === 1 ? essenceOf(object) : object),
  );
  return difference(left, right);
}

/** Leaves out what cannot make two copies disagree, such as the API version and the namespace of a cluster-scoped object. */
function contentOf(object: KubeObject): Json {
  const { labels = {}, annotations = {} } = object.metadata;
  return { ...object, apiVersion: '', sops: null, status: null, metadata: { labels, annotations } };
}

function difference(left: Json | undefined, right: Json | undefined): FieldPath | undefined {
  return changedFields(left, right).find((path) => ![left, right].every((each) => isOpaque(valueAt(each, ...path))));
}

/**
 * Two units each mark `shared` as their own, so even equal copies disagree. `one` and `two` are their copies of the
 * first. `strict` is the unit that refuses to share, if there is one.
 */
export function sharedDefect(
  one: Applied,
  two: Applied,
  shared: readonly [ObjectRef, ...ObjectRef[]],
  strict?: Unit,
): Defect {
  const [first, second] = [one.step.unit, two.step.unit];
  const more = shared.length > 1 ? ` and ${shared.length - 1} more` : '';
  return {
    rule: twoOwners,
    outcome: strict ? 'stuck' : 'silent',
    doubt: strict && (one.step.doubt ?? two.step.doubt),
    unit: strict ?? second,
    objects: [...shared, ...refsOfUnits(first, second)],
    message: `${first.title} and ${second.title} both apply ${describe(shared[0])}${more}`,
    label: `${second.title} applies this`,
    origin: originOf(two.manifest, 'metadata', 'name'),
    related: [{ label: `and so does ${first.title}`, origin: originOf(one.manifest, 'metadata', 'name') }],
    cause: strict
      ? `With FailOnSharedResource=true, ${strict.title} refuses to sync whenever the other owns the object.`
      : 'The last to sync owns it, and the other stays OutOfSync or takes it back.',
    help: inSteps(
      'on a running cluster, give it the sync option Prune=false and let that sync, or its old owner deletes it',
      'keep it in one Application',
    ),
  };
}

/** `creator` can write an empty Namespace over the one of `owner`, and `waiter` demands that `owner` is in sync. */
export function overwrittenNamespaceDefect(owner: Applied, creator: Applied, waiter: Unit): Defect {
  const [own, other] = [owner.step.unit, creator.step.unit];
  const namespace = refOf(owner.manifest.object);
  return {
    rule: twoOwners,
    outcome: 'gives-up',
    unit: waiter,
    objects: [namespace, ...refsOfUnits(own, other, waiter)],
    message: `${waiter.title} can wait for ever for ${own.title}: ${other.title} can overwrite its ${describe(namespace)}`,
    commonCause: `${describe(namespace)} is overwritten`,
    label: `${own.title} applies this`,
    origin: originOf(owner.manifest, 'metadata', 'name'),
    related: [{ label: 'CreateNamespace=true applies it too', origin: originOf(creator.manifest) }],
    cause: `If that write comes second, it removes the Namespace's labels and annotations. ${own.title} then stays OutOfSync until a person syncs it, and the health check of Applications demands Synced.`,
    help: `set spec.syncPolicy.automated.selfHeal: true on ${own.title}`,
  };
}
