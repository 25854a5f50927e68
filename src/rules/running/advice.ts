// How a deletion comes about, and the steps after which it does not.

import { groupBy } from '../../base/collections.ts';
import { describe, groupKind, refOf } from '../../kube/object.ts';
import type { Help } from '../../model/help.ts';
import { either, inSteps } from '../../model/help.ts';
import type { Label, Unit } from '../../model/types.ts';
import type { Change } from './change.ts';
import { type Deletion, moverOf, rootOf } from './deletions.ts';
import type { Loss } from './losses.ts';
import { confirmationOf } from './losses.ts';

/** One sentence for each step, from the edit to the object. */
export function storyOf(change: Change, deletion: Deletion): string {
  const { unit, how, cause, manifest, why } = deletion;
  const { release } = change.lifecycleOf(unit);
  const what = manifest.generated || deletion.isUnseen ? 'it' : describe(refOf(manifest.object));
  const plain =
    how === 'dropped'
      ? `${unit.title} prunes ${what}, which it no longer applies.`
      : `That deletes all that ${unit.title} has applied.`;
  const own = why ?? release?.whyDeletes(how === 'dropped' ? how : 'removed') ?? plain;
  return cause ? `${storyOf(change, cause)} ${own}` : own;
}

/** The guard has to be on the cluster before the change is, so it takes a commit of its own. */
export function protectionOf(change: Change, deletion: Deletion, what: string, lastStep?: string): Help {
  const { unit, how, cause } = deletion;
  const root = rootOf(deletion);
  const nameOf = ({ manifest }: Deletion): string => describe(refOf(manifest.object));
  const before = (guarding: string): Help =>
    inSteps(guarding, 'merge that, and let it reach the cluster', 'make this change', lastStep);
  if (how === 'scaled') return before('set `whenScaled: Retain` in a commit of its own');
  if (how === 'contained') return protectionOf(change, cause ?? root, nameOf(cause ?? root), lastStep);
  if (how === 'recreated' || root.how === 'recreated')
    return either(
      'take the change back, since no guard against pruning stops a recreation',
      inSteps('copy the data to a new object', 'make this change'),
    );
  if (root.help) return root.help;
  const mover = moverOf(deletion);
  if (mover !== deletion && change.lifecycleOf(mover.unit).guard)
    return protectionOf(change, mover, nameOf(mover), lastStep);
  const { release, guard } = change.lifecycleOf(unit);
  if (!guard) return inSteps(`copy what is worth keeping out of ${what}`, 'make this change', lastStep);
  const byHand = how === 'dropped' ? '' : '; an uninstall ignores an annotation that was set by hand';
  const objects = deletion.isUnseen ? 'its claims' : what;
  const first = release
    ? `have the release render ${objects} with the annotation \`${guard(how)}\`, through ${release.guardedThrough}${byHand}`
    : `annotate ${objects} \`${guard(how)}\` while ${unit.title} still applies it`;
  return before(`in a commit of its own, ${first}`);
}

/** The losses that one edit causes, for one finding each, with the most telling first. */
export function byEdit(losses: readonly Loss[]): [Loss, ...Loss[]][] {
  const open = losses.filter(({ isConfirmed }) => !isConfirmed);
  const byUnit = groupBy(open, ({ deletion }) => rootOf(deletion).unit);
  // Several units may lose an object each through one document that they share.
  const byFile = groupBy(
    byUnit.values(),
    ([first]) => first && (rootOf(first.deletion).manifest.origin.document ?? first),
  );
  const rank = ({ doubt, deletion }: Loss): number =>
    doubt ? 2 : Number(deletion.manifest.object.kind === 'Namespace');
  return [...byFile.values()].map((groups) => groups.flat().sort((left, right) => rank(left) - rank(right)) as [Loss]);
}

export function nameOfLoss({ before }: Change, { manifest, how, isUnseen }: Deletion): string {
  const name = describe(before.inventory.refOf(manifest));
  if (isUnseen) return `the volumes of ${name}`;
  return groupKind(manifest.object) === 'apps/StatefulSet' ? `${how === 'scaled' ? 'claims of ' : ''}${name}` : name;
}

export function confirmationFor({ before }: Change, losses: readonly Loss[]): string {
  const names = new Set(losses.map(({ deletion }) => confirmationOf(before.inventory.refOf(deletion.manifest))));
  return `add the line \`# coldstart: deletes ${[...names].join(' ')}\` to coldstart.toml, or to any file that the cluster reads`;
}

/** The line of the new revision that declares the unit which deletes. */
export function deleterOf(change: Change, deletion: Deletion): (Label & { readonly unit: Unit }) | undefined {
  const { unit: old } = rootOf(deletion);
  const unit = change.successorOf(old);
  const origin = unit?.origin ?? unit?.manifest?.origin;
  return unit && origin && { unit, origin, label: `${unit.title} deletes it on a cluster that runs ${change.base}` };
}
