// Which of a change's deletions cost data, and whether the change still wants that data.

import { isStateless, resourceEntryOf } from '../../catalog/entries.ts';
import { isCloudStore, namesStore, storageIn } from '../../catalog/stores.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import { classOfClaim, STORAGE_CLASS } from '../../kube/claims.ts';
import { definitionOf, isCrd } from '../../kube/crd.ts';
import type { KubeObject, ObjectRef, ObjectType } from '../../kube/object.ts';
import { configNameOf, groupKind, isInOwnFile, refOf } from '../../kube/object.ts';
import { withVariablesNamed } from '../../kube/opaque.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Applied } from '../../model/inventory.ts';
import { isWritten } from '../../model/inventory.ts';
import type { Unit } from '../../model/types.ts';
import { chartsOf } from '../../model/units.ts';
import { listAt, textAt, valueAt } from '../../repo/json.ts';
import type { Change } from './change.ts';
import { chartOf } from './change.ts';
import type { Deletion } from './deletions.ts';
import { claimPolicyOf, declaringObjectOf, deletesItsObject, deletionsIn, returnsWithItsCrd } from './deletions.ts';
import { areAkin, renamedTo } from './renames.ts';
import type { Update } from './updates.ts';
import { updatesIn } from './updates.ts';

export interface Loss {
  readonly deletion: Deletion;
  /** What takes its place in the new revision, without its data. With none, it is a plain removal. */
  readonly heir?: Applied;
  readonly doubt?: string;
  /** Nothing is deleted, but the heir does not get the data. */
  readonly isStranded: boolean;
  /** The user has written that it may go. */
  readonly isConfirmed: boolean;
}

/** What getting to the new revision does to a running cluster. */
export interface Effects {
  readonly added: readonly Applied[];
  readonly updates: readonly Update[];
  /** The updates that the API server refuses, of objects that are not deleted first. */
  readonly refusals: readonly Update[];
  readonly deletions: readonly Deletion[];
  readonly losses: readonly Loss[];
}

export function effectsOf(change: Change): Effects {
  const { before, after } = change;
  const added = after.inventory.all.filter(
    (each) => isWritten(each) && before.inventory.find(refOf(each.manifest.object)).length === 0,
  );
  const updates = updatesIn(change);
  const deletions = deletionsIn(change, updates);
  const losses = deletions.flatMap((deletion): Loss[] => {
    const heir = heirOf(change, deletion, added);
    if (!heir && deletion.staysInstalled) return [];
    const risk = deletion.isUnseen ? riskOfUnseen(change, deletion, !!heir) : riskOf(change, deletion, heir);
    const isConfirmed = change.input.confirmed.has(confirmationOf(before.inventory.refOf(deletion.manifest)));
    const doubt = deletion.doubt ?? risk?.doubt ?? change.doubt;
    const isStranded = !!risk?.isStranded || (!!deletion.staysInstalled && !deletion.again);
    return risk ? [{ deletion, heir, doubt, isConfirmed, isStranded }] : [];
  });
  const deleted = new Set(deletions.filter(deletesItsObject).map(({ manifest }) => change.keyOf(manifest)));
  const refusals = updates.filter(({ refused, old }) => refused.length > 0 && !deleted.has(change.keyOf(old.manifest)));
  return { added, updates, refusals, deletions, losses };
}

/** How an object is named after `# coldstart: deletes`. */
export const confirmationOf = (ref: ObjectRef): string => withVariablesNamed(configNameOf(ref));

function heirOf(change: Change, deletion: Deletion, added: readonly Applied[]): Applied | undefined {
  const { unit, how, again, cause, isUnseen } = deletion;
  if (how === 'scaled' || (isUnseen && how === 'dropped')) return undefined;
  if (!isUnseen) return again ?? renamedTo(change, deletion, added);
  const next = change.successorOf(unit) ?? change.after.units.find((each) => areAkin(change, unit, each));
  const [manifest, step] = [next && declaringObjectOf(next), change.after.steps.find((each) => each.unit === next)];
  return cause?.again ?? (manifest && step && { manifest, step });
}

/** It holds data, unless `doubt` says otherwise. */
interface Risk {
  readonly isStranded?: boolean;
  readonly doubt?: string;
}

function riskOf(change: Change, deletion: Deletion, heir?: Applied): Risk | undefined {
  const { manifest, unit, how, again } = deletion;
  const object = change.wholeOf(unit, manifest) ?? manifest.object;
  // The rule about CRDs reports the objects that the repository still has.
  if ((again && isCrd(object)) || returnsWithItsCrd(deletion)) return undefined;
  if (how === 'scaled') return dataIn(object, change.before) ?? { doubt: MAY_HAVE_NO_CLAIMS };
  const isPolicyUnknown = object === manifest.object && chartOf(unit, manifest)?.lacksFields;
  if (groupKind(object) === 'apps/StatefulSet' && isPolicyUnknown)
    return { doubt: 'an earlier coldstart locked its chart, and did not record whether its claims go with it' };
  if (groupKind(object) === 'apps/StatefulSet' && claimPolicyOf(object, 'whenDeleted') !== 'Delete')
    return riskToRetainedClaims(change, object, deletion, heir);
  // What is wanted again may hold anything. What is removed for good is reported only on some sign of data.
  const isUnknown = !isBuiltInGroup(object.apiVersion) && !isStateless(object);
  return (
    dataIn(object, change.before) ??
    (again && how !== 'contained' && how !== 'recreated' && isUnknown ? unknownKind(object) : undefined)
  );
}

/** Such claims outlive their StatefulSet, and one with the same name and templates finds them again. */
function riskToRetainedClaims(
  change: Change,
  statefulSet: KubeObject,
  { how, again }: Deletion,
  heir?: Applied,
): Risk | undefined {
  const claimsOf = (set: KubeObject): unknown[] =>
    listAt(set, 'spec', 'volumeClaimTemplates').map((each) => textAt(each, 'metadata', 'name'));
  if (claimsOf(statefulSet).length === 0) return undefined;
  if (how === 'contained') return {};
  const next = heir && (change.wholeOf(heir.step.unit, heir.manifest) ?? statefulSet);
  if (!next || (again && claimsOf(next).join() === claimsOf(statefulSet).join())) return undefined;
  return { doubt: 'its old claims stay on the cluster, so the data can be recovered', isStranded: true };
}

const MAY_HAVE_NO_CLAIMS = 'we do not see its claim templates';

const unknownKind = ({ kind }: KubeObject): Risk => ({ doubt: `we cannot tell whether a ${kind} holds data` });

/** Undefined where an object shows no sign of data. */
export function dataIn(object: KubeObject, model: ClusterModel): Risk | undefined {
  const definition = definitionOf(object);
  if (definition) {
    const { holdsData } = resourceEntryOf({
      apiVersion: `${definition.group}/${definition.storage}`,
      kind: definition.kind,
    });
    return holdsData ? { doubt: `the cluster may have no ${definition.kind}` } : undefined;
  }
  switch (groupKind(object)) {
    case 'Namespace':
      return {};
    case 'PersistentVolumeClaim':
      return isRetained(object, model)
        ? { doubt: 'its volume is retained, but binds to no new claim until someone releases it' }
        : {};
    case 'PersistentVolume':
      return textAt(object, 'spec', 'persistentVolumeReclaimPolicy') === 'Delete' ? {} : undefined;
    case 'apps/StatefulSet':
      if (valueAt(object, 'spec', 'volumeClaimTemplates')) return {};
      // An outline has no selector, and only those claim templates that name a class.
      return !valueAt(object, 'spec', 'selector') && claimPolicyOf(object, 'whenDeleted')
        ? { doubt: MAY_HAVE_NO_CLAIMS }
        : undefined;
  }
  if (resourceEntryOf(object).holdsData) return {};
  if (isBuiltInGroup(object.apiVersion) || isStateless(object)) return undefined;
  if (storageIn(object.spec).length > 0) return {};
  return namesStore(object.kind) || isCloudStore(object) ? unknownKind(object) : undefined;
}

function isRetained(claim: KubeObject, { inventory }: ClusterModel): boolean {
  const find = (type: ObjectType, name = ''): KubeObject | undefined =>
    inventory.find({ ...type, name })[0]?.manifest.object;
  const volume = find({ apiVersion: 'v1', kind: 'PersistentVolume' }, textAt(claim, 'spec', 'volumeName'));
  if (volume) return textAt(volume, 'spec', 'persistentVolumeReclaimPolicy') !== 'Delete';
  return find(STORAGE_CLASS, classOfClaim(claim))?.reclaimPolicy === 'Retain';
}

/** All that we have of such a chart is its name and its values. */
function riskOfUnseen(change: Change, { unit, how }: Deletion, isWanted: boolean): Risk | undefined {
  const storageOf = (each?: Unit): string[] => storageIn(each && change.settingsOf(each)).map((path) => path.join('.'));
  const kept = how === 'dropped' ? storageOf(change.successorOf(unit)) : [];
  const [lost] = storageOf(unit).filter((path) => !kept.includes(path));
  const blind = 'we cannot see all that it renders';
  if (lost) return { doubt: `${blind}, and ${lost} ${how === 'dropped' ? 'no longer asks' : 'asks'} for a volume` };
  if (how === 'dropped')
    return losesUnseenPart(change, unit)
      ? { doubt: 'it drops a part that we cannot see, which may hold data' }
      : undefined;
  const names = [unit.ref?.name ?? '', ...change.unseenIn(unit), ...chartsOf([unit]).map(({ name }) => name)];
  if (names.some(namesStore)) return { doubt: `${blind}, and its name suggests that it keeps data` };
  const isUnseen = change.unseenIn(unit).length > 0;
  return isWanted || isUnseen ? { doubt: `${blind}, so it may keep data` } : undefined;
}

/** Fewer parts are unseen, and not because one of them can now be read. */
function losesUnseenPart(change: Change, unit: Unit): boolean {
  const successor = change.successorOf(unit);
  if (!successor || successor.suspended || change.unseenIn(successor).length >= change.unseenIn(unit).length)
    return false;
  const unwritten = ({ manifests }: Unit): number => manifests.filter((each) => !isInOwnFile(each)).length;
  return !change.isObscured(unit) && unwritten(successor) <= unwritten(unit);
}
