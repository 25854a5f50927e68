// Tells a rename from a removal: which new object takes the place of one that a change deletes?

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { groupKind, namespaceOf, refOf } from '../../kube/object.ts';
import { usesClaim } from '../../kube/pod.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Applied } from '../../model/inventory.ts';
import { isWritten } from '../../model/inventory.ts';
import type { Unit } from '../../model/types.ts';
import { type Change, chartOf } from './change.ts';
import type { Deletion } from './deletions.ts';

/** `added` are the objects that only the new revision has. */
export function renamedTo(
  change: Change,
  { manifest, unit }: Pick<Deletion, 'manifest' | 'unit'>,
  added: readonly Applied[],
): Applied | undefined {
  const ofKind = added.filter((each) => groupKind(each.manifest.object) === groupKind(manifest.object));
  if (groupKind(manifest.object) === 'Namespace')
    return ofKind.find((each) => takesContents(change, manifest, each.manifest));
  const old = change.wholeOf(unit, manifest) ?? manifest.object;
  return ofKind.find(({ manifest: other, step }) => {
    if (isMountedInstead(change, manifest.object, other.object)) return true;
    if (!areAkin(change, unit, step.unit)) return false;
    const now = change.wholeOf(step.unit, other) ?? other.object;
    const isSameName = old.metadata.name === now.metadata.name;
    const isSameSpec = isDeepStrictEqual(old.spec, now.spec) || specOf(old, unit) === specOf(now, step.unit);
    // A chart may have claims for several purposes, but seldom several databases.
    if (chartOf(unit, manifest)) return isSameName || isSameSpec || old.kind !== 'PersistentVolumeClaim';
    const [from, to] = [manifest.origin.file.path, other.origin.file.path];
    if (from === to) return isSameName || isSameSpec || namespaceOf(old) === namespaceOf(now);
    return isSameSpec && (isSameName || posix.dirname(from) === posix.dirname(to));
  });
}

/** A workload of both revisions goes from the one claim to the other. */
function isMountedInstead({ before, after }: Change, old: KubeObject, now: KubeObject): boolean {
  if (old.kind !== 'PersistentVolumeClaim') return false;
  const mounts = ({ manifest: { object } }: Applied, claim: KubeObject): boolean =>
    namespaceOf(object) === namespaceOf(claim) && usesClaim(object, claim.metadata.name);
  return after.inventory.all.some(
    (user) => mounts(user, now) && before.inventory.find(refOf(user.manifest.object)).some((each) => mounts(each, old)),
  );
}

/** As text, without the names that a rename changes. */
function specOf({ spec, metadata }: KubeObject, { ref }: Unit): string {
  const names = [metadata.name, metadata.namespace, ref?.name].filter((name) => name !== undefined);
  return names.reduce((text, name) => text.replaceAll(`"${name}`, '"'), JSON.stringify(spec ?? null));
}

/** One unit in both revisions, or one that was itself renamed or put in another namespace. */
export function areAkin(change: Change, old: Unit, now: Unit): boolean {
  if (change.successorOf(old) || change.predecessorOf(now)) return change.successorOf(old) === now;
  const chartName = ({ charts }: Unit): string | undefined => charts?.[0]?.chart.name;
  const fileOf = ({ manifest, origin }: Unit): string | undefined => (manifest?.origin ?? origin)?.file.path;
  if (old.type !== now.type || chartName(old) !== chartName(now)) return false;
  return old.ref?.name === now.ref?.name || (fileOf(old) === fileOf(now) && old.ref?.namespace === now.ref?.namespace);
}

/** Most of what the old Namespace held is in the new one, or it is the only one of its file in both revisions. */
function takesContents({ before, after }: Change, old: Manifest, now: Manifest): boolean {
  const contents = before.inventory.all.filter(
    (each) => isWritten(each) && namespaceOf(each.manifest.object) === old.object.metadata.name,
  );
  const namespace = now.object.metadata.name;
  const moved = contents.filter(
    ({ manifest }) => after.inventory.find({ ...refOf(manifest.object), namespace }).length > 0,
  );
  const isAlone = ({ inventory }: ClusterModel): boolean =>
    inventory.ofKind('Namespace').filter(({ manifest }) => manifest.origin.file.path === old.origin.file.path)
      .length === 1;
  const isReplaced = old.origin.file.path === now.origin.file.path && isAlone(before) && isAlone(after);
  return isReplaced || moved.length * 2 > contents.length;
}
