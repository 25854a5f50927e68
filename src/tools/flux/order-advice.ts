// How to make one Flux unit wait for another, without a cycle.

import type { Manifest } from '../../kube/object.ts';
import { describe, refOf } from '../../kube/object.ts';
import type { Fact } from '../../model/facts.ts';
import { ready } from '../../model/facts.ts';
import type { SharedEdit } from '../../model/help.ts';
import { byEditing, inSteps } from '../../model/help.ts';
import type { Step, Unit } from '../../model/types.ts';
import type { AdvisedWait, Dropped } from '../../rules/advised-order.ts';
import { type AdvisedOrder, advisedOrderOf, mutualAdvice } from '../../rules/advised-order.ts';
import type { Advice, Situation } from '../../rules/situation.ts';
import { declarationOf, guardBeforeMoving, isProvider, lineageOf } from '../../rules/situation.ts';
import { waitsForAll } from './api.ts';
import { dependsOn, kustomizationOf } from './rewrite/units.ts';

export const nameOf = (unit: Unit): string => unit.ref?.name ?? unit.title;

/** For a race that `situation.unit` can lose against `step`. */
export function orderAdvice(situation: Situation, step: Step): Advice {
  const { unit } = situation;
  const provider = step.unit;
  const order = advisedOrderOf(situation);
  const unordered = `Nothing makes it wait for ${provider.title}.`;
  if (unit.type === 'flux-release' && provider.type === 'flux-release') {
    return order.admits([waitOf(order, unit, provider)])
      ? { cause: unordered, help: byEditing(dependency(provider, unit)) }
      : mutualAdvice(situation);
  }
  const [user, owner] = [kustomizationOf(unit), kustomizationOf(provider)];
  const needed =
    step.subject && provider.type !== 'flux-release' ? describe(refOf(step.subject.object)) : provider.title;
  if (!user || !owner || lineageOf(owner).includes(user)) {
    return {
      cause: 'Both are applied together.',
      help: inSteps(
        guardBeforeMoving(situation, owner),
        `apply ${needed} from an earlier Kustomization that waits for it`,
      ),
    };
  }
  // The one object of `owner` that leads to what is needed.
  const lead = lineageOf(provider).find(({ parent }) => parent === owner)?.manifest ?? step.subject;
  const advice = layerAdvice(situation, user, owner, provider !== owner || step.background ? lead : undefined);
  if (advice) return { cause: unordered, ...advice };

  const isLeftBehind: Dropped = (each, { reason }) =>
    each.unit === owner &&
    !each.background &&
    !reason?.manifests.some((manifest) => manifest === lead || isProvider(manifest, situation.reason));
  if (!order.admits([{ steps: order.stepsOf(user).slice(0, 1), facts: [step.done] }], isLeftBehind))
    return mutualAdvice(situation);
  const { steps, facts } = waitOf(order, user, owner);
  const obstacle =
    order.heldUp(steps, new Set(facts)).length > 0
      ? `${nameOf(owner)} needs ${nameOf(user)} in turn, so \`dependsOn\` would deadlock.`
      : `That needs something that comes after ${nameOf(owner)}, so a wait there would deadlock.`;
  return {
    cause: `${unordered} ${obstacle}`,
    help: inSteps(
      guardBeforeMoving(situation, owner),
      'move what is needed to a Kustomization of its own',
      `make ${nameOf(user)} depend on that`,
    ),
  };
}

/** `user` depends on `owner`, which is Ready only once `awaited` is. Undefined where that would be a cycle. */
function layerAdvice(situation: Situation, user: Unit, owner: Unit, awaited: Manifest | undefined): Advice | undefined {
  const order = advisedOrderOf(situation);
  const edge = waitOf(order, user, owner);
  if (!awaited || waitsForAll(owner.manifest?.object))
    return order.admits([edge]) ? { help: byEditing(dependency(owner, user)) } : undefined;

  const fits = (facts: Fact[]): boolean =>
    order.admits([edge, { steps: [...edge.steps, ...order.stepsOf(owner).slice(-1)], facts }]);
  const target = situation.model.inventory.refOf(awaited);
  const action = fits(order.readinessOf(owner))
    ? 'set `wait: true`'
    : owner.manifests.includes(awaited) && fits([ready(target)]) && `add a health check for ${describe(target)}`;
  if (!action) return undefined;
  const depends = owner.ref && dependsOn(user, owner.ref);
  if (!depends) return { help: byEditing(dependency(owner, user), `${action} on ${nameOf(owner)}`) };
  return {
    cause: `${nameOf(user)} depends on ${nameOf(owner)}, but without \`wait\` that is Ready as soon as its objects exist.`,
    help: byEditing({ action, target: `on ${owner.title}`, origin: declarationOf(owner) }),
  };
}

/** The wait that a `dependsOn` entry would add. */
const waitOf = (order: AdvisedOrder, user: Unit, { ref }: Unit): AdvisedWait => ({
  steps: order.stepsOf(user).slice(0, 1),
  facts: ref ? [ready(ref)] : [],
});

function dependency({ ref }: Unit, user: Unit): SharedEdit {
  const namespace = ref?.namespace === user.ref?.namespace ? '' : `, namespace: ${ref?.namespace}`;
  return {
    action: `add \`dependsOn: [{name: ${ref?.name}${namespace}}]\``,
    target: `to ${user.title}`,
    origin: declarationOf(user),
  };
}
