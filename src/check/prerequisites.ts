import { describe } from '../kube/object.ts';
import { exists } from '../model/facts.ts';
import type { Prerequisite } from '../model/types.ts';
import type { SolvedCluster } from '../rules/situation.ts';

/** Each place that names something which a person has to create. */
export function usesOfPrerequisites({ model, solution }: SolvedCluster): Prerequisite[] {
  const awaited = solution.byHand.flatMap(({ step: { unit, background }, link: { reason } }) => {
    if (!reason) return [];
    const { target, origin, procedure, manifests } = reason;
    // The model lists what Pods name, whether or not anything waits for them, and knows what charts make themselves.
    if (background && reason.purpose === 'Pod' && solution.providersOf(exists(target)).length === 0) return [];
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
