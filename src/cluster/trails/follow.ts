// Starts the descent from a unit: at what it uses, what its message names and what it waits for.

import { uniqueBy } from '../../base/collections.ts';
import { OWN_KINDS } from '../../explain/tool-errors.ts';
import { cluesIn } from '../../explain/why/clues.ts';
import { fits } from '../../explain/why/names.ts';
import type { FollowedStatus, Trail } from '../../explain/why/trail.ts';
import { lastingTrailsOf } from '../../explain/why/trail.ts';
import { API_SERVICE } from '../../kube/api-service.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import type { KubeObject, ObjectRef, ObjectType } from '../../kube/object.ts';
import { groupKind, keyOf, keyOfManifest, namespaceRef, refOf } from '../../kube/object.ts';
import type { PodReference } from '../../kube/pod.ts';
import { runsPods } from '../../kube/pod.ts';
import type { Unit } from '../../model/types.ts';
import { hasCatalogueChart } from '../../model/units.ts';
import type { LiveParts, Status } from '../../tools/errors.ts';
import type { LiveObjects } from '../live-objects.ts';
import { readinessOf } from '../readiness.ts';
import { Descent, WORKLOADS } from './descent.ts';

/** @param declared The same unit in the repository. */
export async function followUnit(
  status: Status,
  object: KubeObject,
  declared: Unit | undefined,
  objects: LiveObjects,
): Promise<FollowedStatus> {
  if (status.state === 'ready' || status.state === 'suspended') return status;
  const { uses = [], awaits, mayAwait = [] } = OWN_KINDS.get(object.kind)?.parts?.(object) ?? {};
  const { needs, rules, waitsFor } = cluesIn(status.message);
  const descent = new Descent(objects);
  const namespaces = needs.flatMap((need) => /^namespace (.*)/.exec(need)?.[1] ?? []).map(namespaceRef);
  const awaited = awaits ? await awaitedBy(awaits, declared, objects) : [];
  // A wait that did not know an object's kind never read it, and so says nothing of its health.
  const isBlamed = (ref: ObjectRef): boolean =>
    !needs.includes(`kind ${ref.kind}`) && waitsFor.some((name) => !!name.kind && fits(name, ref));

  const intoAwaited = async (ref: ObjectRef): Promise<Trail[]> => {
    const found = await objects.get(ref);
    if (typeof found !== 'string') return descent.into(found, 'waits for', [], isBlamed(ref));
    const written = declared?.manifests.find((each) => keyOfManifest(each) === keyOf(ref))?.object;
    if (found === 'unread' || !written || !declared)
      return isBlamed(ref) ? descent.need({ target: ref, keys: [] }, []) : [];
    // A failed install may have been removed again. The repository still tells what its Pods would lack.
    const isOutside = ({ kind, name, optional }: PodReference): boolean =>
      !optional && !declared.manifests.some((each) => each.object.kind === kind && each.object.metadata.name === name);
    const path = [{ ref, by: 'waits for' }];
    const trails = runsPods(written) ? await descent.references(written, path, isOutside) : [];
    return hasCatalogueChart(declared) ? [] : trails;
  };

  // One that waits for another unit has not looked at its own needs yet.
  const isQueued = !awaits && waitsFor.some(({ kind }) => !kind);
  const trails = await Promise.all([
    ...(isQueued ? [] : uses).map(({ usualKeys, ...target }) => descent.need({ target, keys: [], usualKeys }, [])),
    ...namespaces.map((target) => descent.need({ target, keys: [] }, [])),
    descent.webhooksIn(status.message, []),
    ...awaited.filter((ref) => isBlamed(ref) || hasHealth(ref)).map(intoAwaited),
  ]).then((each) => each.flat());
  const hasTimedOut = rules.includes('endless-wait') && needs.length === 0;
  const late = hasTimedOut ? awaited.filter((ref) => (waitsFor.length === 0 || isBlamed(ref)) && hasHealth(ref)) : [];
  const lacked = [...namespaces, ...late];
  const present = await Promise.all(lacked.map((ref) => objects.get(ref)));
  const isClear =
    trails.length + descent.units.length === 0 &&
    lacked.length >= waitsFor.length &&
    present.every((found) => typeof found !== 'string');
  return {
    ...status,
    trails,
    waitsFor: [...(status.waitsFor ?? []), ...descent.units, ...(trails.length === 0 ? mayAwait : [])],
    nowReady: isClear ? lacked : undefined,
  };
}

/** The status of an object that is no unit. */
export async function followObject(object: KubeObject, objects: LiveObjects): Promise<FollowedStatus> {
  const descent = new Descent(objects);
  const trails = await descent.below(object, []);
  const readiness = readinessOf(object);
  const status = { subject: refOf(object), object, trails, waitsFor: descent.units };
  if (readiness.state === 'ready') return { ...status, message: '', state: 'ready' };
  return { ...status, message: readiness.why, state: lastingTrailsOf(status).length > 0 ? 'failing' : 'progressing' };
}

/** Any other object is ready once it exists, and need not be read. */
function hasHealth(type: ObjectType): boolean {
  return (
    !isBuiltInGroup(type.apiVersion) || [...WORKLOADS.map(groupKind), 'Service', API_SERVICE].includes(groupKind(type))
  );
}

async function awaitedBy(
  { objects: listed, labels }: NonNullable<LiveParts['awaits']>,
  declared: Unit | undefined,
  objects: LiveObjects,
): Promise<ObjectRef[]> {
  if (!labels) return [...listed];
  const labelSelector = Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join();
  const labelled = await Promise.all(WORKLOADS.map((type) => objects.list(type, undefined, { labelSelector })));
  const written = declared?.manifests.map(({ object }) => object) ?? [];
  return uniqueBy([...listed, ...[...labelled.flatMap((each) => each ?? []), ...written].map(refOf)], keyOf);
}
