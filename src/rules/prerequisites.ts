import { describe } from '../kube/object.ts';
import { exists } from '../model/facts.ts';
import type { Prerequisite, Step } from '../model/types.ts';
import type { Hop } from '../order/model.ts';
import type { SolvedCluster } from './situation.ts';

/** The links that a person has to meet. The model lists what Pods name by itself, as it knows what charts make themselves. */
export function awaitedByHand({ solution }: SolvedCluster): Hop<Step>[] {
  return solution.byHand.filter(
    ({ step, link: { reason } }) =>
      !(step.background && reason?.purpose === 'Pod' && solution.providersOf(exists(reason.target)).length === 0),
  );
}

/** Each place that names something which a person has to create. */
export function usesOfPrerequisites(cluster: SolvedCluster): Prerequisite[] {
  const { model } = cluster;
  const awaited = awaitedByHand(cluster).flatMap(({ step: { unit }, link: { reason } }) => {
    if (!reason) return [];
    const { target, origin, procedure, manifests } = reason;

    const user = manifests[0] && model.inventory.refOf(manifests[0]);
    const purpose = user ? describe(user) : `${unit.title} (${reason.purpose ?? reason.type})`;
    return { target, origin, procedure, unit, user, purpose };
  });
  return [...awaited, ...model.prerequisites];
}

/** What follows "by hand": a chart that was not seen may create what nothing else does. */
export function unlessUnseen({ unseen }: { readonly unseen: readonly unknown[] }): string {
  return unseen.length > 0 ? ', unless something not seen creates it' : '';
}
