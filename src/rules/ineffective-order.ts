import { describe, type Manifest, refOf } from '../kube/object.ts';
import type { Help } from '../model/help.ts';
import { either, inSteps } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { Origin } from '../repo/source-file.ts';
import { defineRule } from './rule.ts';

export const ineffectiveOrder = defineRule({
  id: 'ineffective-order',
  summary: 'Sync waves or a rollout strategy look like an order and are none',
});

/** The objects that a unit seems to put in order, and the line that seems to do it. */
export interface SeemingOrder {
  readonly unit: Unit;
  readonly manifests: readonly Manifest[];
  readonly origin?: Origin;
}

function ineffective({ unit, manifests, origin }: SeemingOrder): Omit<Defect, 'message' | 'label' | 'help'> {
  const objects = [...refsOfUnits(unit), ...manifests.map(({ object }) => refOf(object))];
  return { rule: ineffectiveOrder, outcome: 'silent', unit, objects, origin };
}

/** `check` is a health check of Applications that has no effect. `help` says how `tool` gets one that has. */
export function unawaitedChildrenDefect(
  order: SeemingOrder,
  check: { readonly origin?: Origin; readonly late?: boolean },
  tool: string,
  help: Help,
): Defect {
  const label = check.late
    ? `${tool} applies this check only during that very sync`
    : "this check never reads the child's health";
  return {
    ...ineffective(order),
    message: `the waves of ${order.unit.title} do not wait for its child Applications`,
    label: 'this only delays the creation of the next wave by two seconds',
    related: check.origin ? [{ label, origin: check.origin }] : [],
    cause: `${tool} has no health check for Applications, so each counts as done the moment it exists.`,
    help,
  };
}

export function unawaitedSetDefect(order: SeemingOrder, set: Manifest): Defect {
  return {
    ...ineffective(order),
    message: `the waves of ${order.unit.title} do not wait for the Applications of ${describe(refOf(set.object))}`,
    label: 'this waits only until the Applications are created',
    cause: 'An ApplicationSet is Healthy as soon as it has generated its Applications, unless it is in a RollingSync.',
    help: either('give the set a RollingSync strategy', 'set retry.limit: -1 on the later Applications'),
  };
}

/** `help` says how the tool's progressive syncs are switched on. */
export function disabledRolloutDefect(order: SeemingOrder, help: string): Defect {
  return {
    ...ineffective(order),
    message: `the RollingSync of ${order.unit.title} orders nothing`,
    label: 'progressive syncs are not switched on',
    cause:
      'Without that switch the strategy is ignored: automated Applications all sync at once, and the others not at all.',
    help,
  };
}

export function generatedWavesDefect(order: SeemingOrder): Defect {
  return {
    ...ineffective(order),
    message: `the waves on the Applications of ${order.unit.title} order nothing`,
    label: 'nothing reads this',
    cause: 'Generated Applications are part of no sync, so all of them are created and start at once.',
    help: inSteps('remove the annotation', 'give the set a RollingSync strategy, or its Applications retry.limit: -1'),
  };
}
