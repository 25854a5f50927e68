// What a running cluster deletes on its way from one revision to the next.

import { groupBy, uniqueBy } from '../../base/collections.ts';
import { isCrd, kindDefinedBy } from '../../kube/crd.ts';
import { describe, groupKind, isInOwnFile, type KubeObject, type Manifest, refOf } from '../../kube/object.ts';
import { type Applied, isWritten } from '../../model/inventory.ts';
import type { Unit } from '../../model/types.ts';
import { hasCatalogueChart } from '../../model/units.ts';
import { textAt, valueAt } from '../../repo/json.ts';
import { undoubtedFirst } from '../severity.ts';
import { type Change, chartOf } from './change.ts';
import type { Occasion, Removal } from './lifecycle.ts';
import type { Update } from './updates.ts';
import { refusedFieldsOf } from './updates.ts';

export interface Deletion extends Removal {
  /** Both of the earlier revision. */
  readonly manifest: Manifest;
  readonly unit: Unit;
  /** `contained`: with its Namespace or CRD. `recreated`: in place of an update. `scaled`: only some claims of a StatefulSet. */
  readonly how: Occasion | 'contained' | 'recreated' | 'scaled';
  /** It stands for what the unit has applied from a chart that we cannot see into. `manifest` only names the unit. */
  readonly isUnseen?: boolean;
  /** The deletion of the unit's own object, or of the Namespace or CRD. */
  readonly cause?: Deletion;
  /** Where the new revision has the object, if it does. It comes back empty. */
  readonly again?: Applied;
  /** It happens only if a person uninstalls a release that the change leaves behind. */
  readonly staysInstalled?: boolean;
}

type Trigger = Removal & Pick<Deletion, 'cause' | 'staysInstalled'> & { readonly how: Occasion };

const STAYS_INSTALLED = { staysInstalled: true, doubt: 'the old release stays until someone uninstalls it' };

/** A deletion is no more certain than its cause. */
const causedBy = (cause: Deletion): Pick<Deletion, 'cause' | 'doubt' | 'staysInstalled'> => ({
  cause,
  doubt: cause.doubt,
  staysInstalled: cause.staysInstalled,
});

export function deletionsIn(change: Change, updates: readonly Update[]): Deletion[] {
  const { after, running, lifecycleOf } = change;
  const declaredBy = groupBy(running, ({ manifest }) => manifest && change.keyOf(manifest));
  const refusing = new Set(
    updates.filter((each) => each.refused.length > 0 && !each.recreation).map(({ old }) => old.step.unit),
  );
  const deletions: Deletion[] = [];
  const gone = new Set<Unit>();

  function add(found: readonly Deletion[]): void {
    for (const deletion of found) {
      deletions.push(deletion);
      if (deletion.isUnseen) continue;
      for (const child of declaredBy.get(change.keyOf(deletion.manifest)) ?? [])
        remove(child, { how: 'removed', ...causedBy(deletion) });
    }
  }

  function remove(unit: Unit, trigger: Trigger): void {
    if (gone.has(unit) || !lifecycleOf(unit).cascades || (unit.suspended && trigger.how === 'removed')) return;
    gone.add(unit);
    add(unit.manifests.flatMap((manifest) => deletionOf(change, unit, manifest, trigger) ?? []));
    add(unseenContentOf(change, unit, trigger));
  }

  for (const unit of running) {
    const successor = change.successorOf(unit);
    const cause = deletionElsewhere(change, unit);
    if (cause) remove(unit, { how: 'removed', ...causedBy(cause) });
    if (!successor) {
      const { release, removalIn } = lifecycleOf(unit);
      const removal = removalIn?.(after) ?? (release && !unit.manifest ? STAYS_INSTALLED : undefined);
      if (removal) remove(unit, { how: 'removed', ...removal });
    } else if (!gone.has(unit)) {
      const why = whyReinstalled(change, unit, successor, refusing.has(unit));
      if (why) remove(unit, { how: 'reinstalled', why, doubt: untilResumed(successor) });
      else add(prunedBy(change, unit, successor));
    }
  }
  add(updates.flatMap((update) => recreationOf(update) ?? []));
  deletions.push(...updates.flatMap((update) => scalingOf(update) ?? []));
  // The list grows as it is walked: a Namespace may hold a unit that has applied another.
  const certain = (): Set<string> =>
    new Set(deletions.filter(({ doubt }) => !doubt).map(({ manifest }) => change.keyOf(manifest)));
  for (const container of deletions) add(contentsOf(change, container, certain));
  return uniqueBy(
    deletions.toSorted(undoubtedFirst),
    ({ manifest, isUnseen }) => `${change.keyOf(manifest)} ${isUnseen}`,
  );
}

const untilResumed = ({ suspended, title }: Unit): string | undefined =>
  suspended && `${title} is suspended, so this happens when it is resumed, and no later check will show it`;

/** Of the object that declares a unit, where that lives on another cluster, from which the unit deploys to this one. */
function deletionElsewhere(change: Change, unit: Unit): Deletion | undefined {
  const { parent, manifest } = unit;
  if (!parent || !manifest || parent.manifests.length > 0) return undefined;
  const old = change.lifecycleOf(parent);
  const unlessSpared = (trigger: Trigger): Deletion | undefined =>
    old.spares?.(manifest, trigger.how, [manifest.object]) ? undefined : { ...trigger, manifest, unit: parent };
  const cause = deletionElsewhere(change, parent);
  if (cause && old.cascades) return unlessSpared({ how: 'removed', ...causedBy(cause) });
  const next = change.successorInFleet(parent);
  if (!next || change.successorInFleet(unit)?.parent?.title === parent.title) return undefined;
  const now = change.lifecycleOf(next);
  if (!(old.prunes || now.prunes) || now.holdsBack) return undefined;
  const unsure = change.isIncomplete(next) ? mayStillApply(next) : (unit.doubt ?? next.doubt);
  return unlessSpared({ how: 'dropped', doubt: old.prunes === now.prunes ? unsure : PRUNING_SWITCHED });
}

const mayStillApply = ({ title }: Unit): string => `part of ${title} could not be read, and may still have it`;

function whyReinstalled({ lifecycleOf }: Change, unit: Unit, successor: Unit, isRefused: boolean): string | undefined {
  const setting = isRefused && lifecycleOf(successor).release?.uninstallsOnFailure;
  const failure = `The upgrade changes an immutable field and fails, and ${unit.title} is then uninstalled because of ${setting}.`;
  return lifecycleOf(unit).release?.whyReplacedBy?.(successor) ?? (setting ? failure : undefined);
}

function prunedBy(change: Change, unit: Unit, successor: Unit): Deletion[] {
  const [old, now] = [change.lifecycleOf(unit), change.lifecycleOf(successor)];
  if (!(old.prunes || now.prunes) || now.refusesToPrune) return [];
  const isObscured = change.isObscured(unit);
  const doubt =
    (old.prunes === now.prunes ? undefined : PRUNING_SWITCHED) ??
    untilResumed(successor) ??
    (isObscured ? mayStillApply(successor) : undefined) ??
    (now.holdsBack
      ? `${successor.title} prunes nothing while it is empty, but does once it has any object`
      : undefined);
  const trigger = { how: 'dropped', doubt } as const;
  const unseen = unseenContentOf(change, unit, trigger);
  if ((isObscured || successor.suspended) && successor.manifests.length === 0) return unseen;
  const tracked = successor.manifests.filter((manifest) => now.release?.tracks(manifest) ?? true);
  const kept = new Set(tracked.map((manifest) => change.keyOf(manifest)));
  // A chart or download that can no longer be read most likely still has its objects.
  const isUnread = (manifest: Manifest): boolean => isObscured && !isInOwnFile(manifest);
  const dropped = unit.manifests.filter((manifest) => !kept.has(change.keyOf(manifest)) && !isUnread(manifest));
  return [...dropped.flatMap((manifest) => deletionOf(change, unit, manifest, trigger) ?? []), ...unseen];
}

function unseenContentOf(change: Change, unit: Unit, trigger: Trigger): Deletion[] {
  // The catalogue's outline of a chart has none of the claims that values ask for.
  const manifest = change.unseenIn(unit).length > 0 || hasCatalogueChart(unit) ? declaringObjectOf(unit) : undefined;
  return manifest ? [{ ...trigger, unit, manifest, isUnseen: true }] : [];
}

/** The object that declares a unit, or a stand-in that only names it. */
export function declaringObjectOf({ manifest, ref, origin }: Unit): Manifest | undefined {
  if (manifest || !ref || !origin) return manifest;
  const { apiVersion, kind, namespace, name } = ref;
  return { object: { apiVersion, kind, metadata: { name, namespace } }, origin, generated: true };
}

function recreationOf(update: Update): Deletion | undefined {
  const { old, now, recreation, doubt } = update;
  const occasion = {
    refused: `when ${refusedFieldsOf(update)} changes`,
    changed: 'whenever it changes',
    run: 'on each run',
  };
  if (!recreation) return undefined;
  const why = `${now.step.unit.title} deletes it and creates it again ${occasion[recreation.when]}, because of ${recreation.setting}.`;
  return { manifest: old.manifest, unit: old.step.unit, how: 'recreated', again: now, why, doubt };
}

function scalingOf({ old, now }: Update): Deletion | undefined {
  const [before = 1, written] = [old, now].map(({ manifest }) => valueAt(manifest.object, 'spec', 'replicas'));
  // A field that leaves the manifest goes back to its default.
  const after = written ?? 1;
  if (claimPolicyOf(now.manifest.object, 'whenScaled') !== 'Delete' || !(Number(after) < Number(before)))
    return undefined;
  const why = `It goes from ${before} to ${after} replicas, and \`whenScaled: Delete\` deletes the claims of the others.`;
  const doubt = now.step.doubt ?? (written === undefined ? 'an autoscaler may own `replicas` by now' : undefined);
  return { manifest: old.manifest, unit: old.step.unit, how: 'scaled', why, doubt };
}

export const claimPolicyOf = (statefulSet: KubeObject, occasion: 'whenDeleted' | 'whenScaled'): string | undefined =>
  textAt(statefulSet, 'spec', 'persistentVolumeClaimRetentionPolicy', occasion);

/** What goes with a Namespace or a CRD, whatever guards it, and is not among the `known` deletions. */
function contentsOf(change: Change, container: Deletion, known: () => ReadonlySet<string>): Deletion[] {
  const { before, after } = change;
  const { object } = container.manifest;
  const isNamespace = groupKind(object) === 'Namespace';
  if (container.isUnseen || !(isNamespace || isCrd(object))) return [];
  const contents = isNamespace
    ? before.inventory.all.filter(({ manifest }) => before.inventory.refOf(manifest).namespace === object.metadata.name)
    : before.inventory.ofKind(kindDefinedBy(object) ?? '');
  const deleted = known();
  const why = `Deleting ${describe(refOf(object))} deletes every object ${isNamespace ? 'in it' : 'of its kind'}, guarded or not.`;
  return contents
    .filter((each) => isWritten(each) && !deleted.has(change.keyOf(each.manifest)))
    .map(({ manifest, step }) => {
      const again = after.inventory.find(refOf(manifest.object)).find(isWritten);
      return { manifest, unit: step.unit, how: 'contained', ...causedBy(container), why, again };
    });
}

const PRUNING_SWITCHED =
  'pruning is switched in this same change, and either setting may be the one that meets the new revision';

/** Undefined where the unit leaves the object alone. */
function deletionOf(change: Change, unit: Unit, manifest: Manifest, trigger: Trigger): Deletion | undefined {
  const { spares, doubtsGuard, yieldsTo, release } = change.lifecycleOf(unit);
  const successor = change.successorOf(unit);
  const ref = refOf(manifest.object);
  const copies = change.before.inventory.find(ref);
  const live = unit.suspended ? [manifest.object] : copies.map((copy) => copy.manifest.object);
  const isSpared = spares?.(manifest, trigger.how, live);
  const guardDoubt = isSpared ? doubtsGuard?.(manifest, trigger.how) : undefined;
  if (live.length === 0 || (isSpared && !guardDoubt)) return undefined;
  const isOutline = [unit, successor].some(hasCatalogueChart);
  if (isOutline && chartOf(unit, manifest) && !isCrd(manifest.object)) return undefined;
  const heirs = change.after.inventory.find(ref).filter(isWritten);
  if (trigger.how === 'dropped' && heirs.some((heir) => yieldsTo?.(heir, change.before))) return undefined;
  const partner = copies.find(({ step }) => step.unit !== unit && step.unit.type === unit.type)?.step.unit;
  const doubt =
    trigger.doubt ??
    guardDoubt ??
    change.doubtAbout(unit) ??
    change.doubtAbout(successor) ??
    (isOutline && chartOf(unit, manifest)
      ? 'only the outline of its chart is known, and values may add `keep`'
      : undefined) ??
    (partner && !release ? `${partner.title} applies it too, and may have marked it last` : undefined);
  return { ...trigger, manifest, unit, again: heirs[0], doubt };
}

/** The first deletion of a chain: the one that the change itself makes. */
export function rootOf(deletion: Deletion): Deletion {
  return deletion.cause ? rootOf(deletion.cause) : deletion;
}

/** The first deletion of a chain whose object comes back, so that guarding it stops the rest. With none, the last. */
export function moverOf(deletion: Deletion): Deletion {
  const earlier = deletion.cause && moverOf(deletion.cause);
  return earlier?.again ? earlier : deletion;
}

/** It goes with its CRD, and the new revision still has it. The rule about CRDs reports that. */
export const returnsWithItsCrd = ({ how, again, cause }: Deletion): boolean =>
  how === 'contained' && !!again && !!cause && isCrd(cause.manifest.object);

/** It is about the object of its `manifest`, rather than some of its claims or what it installs. */
export const deletesItsObject = ({ how, isUnseen }: Deletion): boolean => how !== 'scaled' && !isUnseen;
