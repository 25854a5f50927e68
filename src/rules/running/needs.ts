// The needs of the new revision that nothing in the repository meets, and how the earlier revision met them.

import { groupBy, uniqueBy } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { describe, keyOf } from '../../kube/object.ts';
import type { Step, Unit } from '../../model/types.ts';
import type { Hop } from '../../order/model.ts';
import type { Origin } from '../../repo/source-file.ts';
import type { Diagnosis } from '../rule.ts';
import type { SolvedCluster } from '../situation.ts';
import { describeNeed } from '../situation.ts';
import type { Change } from './change.ts';

export interface Need {
  readonly target: ObjectRef;
  /** As findings name it. */
  readonly what: string;
  readonly unit: Unit;
  readonly users: readonly ObjectRef[];
  readonly origin?: Origin;
  /** What provided it in the earlier revision. */
  readonly provider?: Unit;
}

export function needOf(change: Change, { step, link }: Hop<Step>): Need | undefined {
  const { reason, fact } = link;
  if (!reason) return undefined;
  const { target, manifests, origin = step.unit.origin } = reason;
  const users = manifests.map((manifest) => change.after.inventory.refOf(manifest));
  return {
    target,
    what: describeNeed(reason),
    unit: step.unit,
    users: users.length > 0 || !step.unit.ref ? users : [step.unit.ref],
    origin,
    provider: change.input.old.solution.providersOf(fact)[0]?.unit,
  };
}

/** One group for each thing that `read` finds in the new revision and not in the earlier one. */
export function newNeeds(change: Change, read: (cluster: SolvedCluster) => (Need | undefined)[]): [Need, ...Need[]][] {
  const known = new Set(read(change.input.old).map((need) => need?.what));
  // A provider whose build now fails has a finding of its own.
  const isNew = ({ what, provider }: Need): boolean => !known.has(what) && !(provider && change.isObscured(provider));
  const fresh = read(change.input.now).flatMap((need) => (need && isNew(need) ? [need] : []));
  return [...groupBy(fresh, ({ what }) => what).values()] as [Need][];
}

/** What a finding about these needs points at. */
export function aboutNeeds(
  needs: readonly [Need, ...Need[]],
  label: string,
): Pick<Diagnosis, 'objects' | 'unit' | 'origin' | 'label' | 'related'> {
  const [{ unit, origin }, ...rest] = needs;
  const related = rest.slice(0, MOST_PLACES).flatMap((need) => (need.origin ? [{ origin: need.origin, label }] : []));
  return {
    objects: uniqueBy(
      needs.flatMap(({ users }) => users),
      keyOf,
    ),
    unit,
    origin,
    label,
    related,
  };
}

const MOST_PLACES = 5;

export const usersOf = (needs: readonly Need[]): string =>
  listed(
    needs.flatMap(({ users, unit }) => (users.length > 0 ? users.map(describe) : unit.title)),
    2,
  );
