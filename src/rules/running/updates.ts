// What a running cluster does with the objects that both revisions have.

import { isDeepStrictEqual } from 'node:util';
import { listed } from '../../base/words.ts';
import type { RefusedChange } from '../../kube/immutable.ts';
import { refusedChanges } from '../../kube/immutable.ts';
import type { KubeObject } from '../../kube/object.ts';
import { groupKind, refOf } from '../../kube/object.ts';
import type { Applied } from '../../model/inventory.ts';
import { isWritten } from '../../model/inventory.ts';
import type { Unit } from '../../model/types.ts';
import { type Change, chartOf } from './change.ts';
import type { Recreation } from './lifecycle.ts';

export interface Update {
  readonly old: Applied;
  readonly now: Applied;
  readonly isChanged: boolean;
  readonly refused: readonly RefusedChange[];
  /** Set where the tool deletes the object and creates it again. */
  readonly recreation?: Recreation;
  readonly doubt?: string;
}

export function updatesIn(change: Change): Update[] {
  const pairs = change.after.inventory.all.filter(isWritten).flatMap((now) => {
    const copies = change.before.inventory.find(refOf(now.manifest.object)).filter(isWritten);
    const old = change.earlierCopyOf(now, copies);
    const isFrozen = change.lifecycleOf(now.step.unit).freezes?.(now.manifest);
    return old && !isFrozen && now.step.unit.manifests.includes(now.manifest) ? [compared(change, old, now)] : [];
  });
  const changed = new Set(pairs.filter(({ isChanged }) => isChanged).map(({ now }) => now.step.unit));
  const runs = (unit: Unit): boolean =>
    changed.has(unit) ||
    change.rendersAnew(unit) ||
    unit.manifests.length !== change.predecessorOf(unit)?.manifests.length;
  return pairs.map((update) => {
    const { old, now, isChanged, refused } = update;
    const recreation = change.lifecycleOf(now.step.unit).recreates?.(now.manifest, old.manifest.object);
    const happens =
      recreation && { refused: refused.length > 0, changed: isChanged, run: runs(now.step.unit) }[recreation.when];
    return happens ? { ...update, recreation } : update;
  });
}

function compared(change: Change, old: Applied, now: Applied): Update {
  const { unit } = now.step;
  const [before, after] = [old, now].map(({ step, manifest }) => change.wholeOf(step.unit, manifest));
  const isWhole = before && after;
  const isChanged = isWhole ? !isDeepStrictEqual(before, after) : differsCutDown(change, old, now);
  if (!isWhole || !isChanged || (chartOf(unit, now.manifest) && variesWithEachRun(after)))
    return { old, now, isChanged, refused: [] };
  const crd = change.after.inventory.writtenDefinitionsOf(groupKind(after)).at(-1);
  const refused = refusedChanges(before, after, crd && change.wholeOf(crd.step.unit, crd.manifest));
  const doubt =
    old.step.doubt ??
    now.step.doubt ??
    change.lifecycleOf(unit).doubtsUpdate?.(now.manifest) ??
    (refused.every((each) => each.doubt) ? refused[0]?.doubt : undefined);
  return { old, now, isChanged, refused, doubt };
}

/** An earlier lock file keeps fewer fields of the same object, so beside one only the chart and its values tell. */
function differsCutDown(change: Change, old: Applied, now: Applied): boolean {
  const [before, after] = [old, now].map(({ step, manifest }) => chartOf(step.unit, manifest)?.unchecked);
  return before && after && before.length !== after.length
    ? change.rendersAnew(now.step.unit)
    : !isDeepStrictEqual(old.manifest.object, now.manifest.object);
}

/** A chart may look a Secret's old value up on the cluster, or name a Job after the revision, which is always 1 here. */
function variesWithEachRun({ kind, metadata, immutable }: KubeObject): boolean {
  return (kind === 'Secret' && immutable === true) || (kind === 'Job' && /\D1(\D|$)/.test(metadata.name));
}

export const refusedFieldsOf = ({ refused }: Update): string => listed(refused.map(({ path }) => path.join('.')));
