// Makes a release come after the one that provides what it needs.

import { reachableFrom, uniqueBy } from '../../../base/collections.ts';
import { writtenAt } from '../../../edit/edits.ts';
import { decline, type EditSet, type Repair } from '../../../edit/repair.ts';
import type { HelmfileState } from '../../../render/helmfile/types.ts';
import type { FieldPath } from '../../../repo/json.ts';
import { pathStartsWith } from '../../../repo/json.ts';
import { orderThenWaits, pairIn } from '../../helm/install/repairs.ts';
import { type HelmfileUnit, isHelmfileUnit, needOn } from '../unit.ts';
import { appendOn, setOn } from './fields.ts';

interface ReleasePair {
  readonly user: HelmfileUnit;
  readonly maker: HelmfileUnit;
}

export const releaseOrder: Repair = ({ faults = [] }, { cluster }) => {
  const found = faults.flatMap((fault) => pairIn(cluster, fault, isHelmfileUnit) ?? []);
  const pairs = uniqueBy(found, ({ user, maker }) => `${user.title} ${maker.title}`);
  const unordered = pairs.filter(({ user, maker }) =>
    user.state === maker.state ? user !== maker && maker.group >= user.group : !comesAfter(user.state, maker.state),
  );
  const hasty = pairs.filter(({ maker }) => !maker.release.wait);
  const order = unordered.length > 0 ? () => unordered.flatMap(ordering) : undefined;
  const waits = hasty.length > 0 ? () => hasty.map(waiting) : undefined;
  // Where the waits are refused, the order alone is still better than nothing.
  return [...orderThenWaits(order, waits), ...(waits ? orderThenWaits(order, undefined) : [])];
};

function comesAfter(state: HelmfileState, other: HelmfileState): boolean {
  return reachableFrom(state.after, ({ after }) => after).has(other);
}

function ordering({ user: { release, state }, maker }: ReleasePair): EditSet[] {
  if (state !== maker.state) return [swapping(state, maker.state)];
  const need = needOn(maker.release, release);
  const reversed = maker.release.needs.filter(({ id }) => id === release.id);
  if (reversed.some(({ origin }) => !isOwn(maker, origin.path)))
    decline(`release ${maker.release.name} needs ${release.name} through a template`);
  const dropped = `Drop the need of release ${maker.release.name} for ${release.name}, because it is the wrong way round.`;
  const reason = `Make release ${release.name} need ${need}, because it uses what that release provides.`;
  return [
    ...reversed.map(({ origin }): EditSet => ({ reason: dropped, edits: [{ type: 'remove', at: origin }] })),
    { reason, edits: [appendOn(release, 'needs', need)] },
  ];
}

function isOwn({ release: { origin } }: HelmfileUnit, path: FieldPath = []): boolean {
  return !!origin.path && pathStartsWith(path, origin.path);
}

/** Entries of one `helmfiles` list run in its order. */
function swapping(user: HelmfileState, maker: HelmfileState): EditSet {
  const [early, late] = [user.includedBy, maker.includedBy];
  const [first, second] = [early, late].map((origin) => origin && writtenAt(origin));
  const areTwoPaths = typeof first === 'string' && typeof second === 'string' && first !== second;
  if (!early || !late || early.file !== late.file || !areTwoPaths)
    decline(`the releases are in ${user.path} and ${maker.path}, and a need cannot cross state files`);
  return {
    reason: `List ${second} before ${first}, because that uses what it provides.`,
    edits: [
      { type: 'set', at: early, value: second },
      { type: 'set', at: late, value: first },
    ],
  };
}

function waiting({ maker: { release } }: ReleasePair): EditSet {
  return {
    reason: `Set wait: true on release ${release.name}, because Helm otherwise goes on before what it provides is ready.`,
    edits: [setOn(release, 'wait', true)],
  };
}
