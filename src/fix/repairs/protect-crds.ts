import { decline, isCrdDeletion, type Repair } from '../../edit/repair.ts';

/** An upgrade would delete CRDs, and no edit prevents it. The user has to mark the live CRDs. */
export const protectLiveCrds: Repair = (problem) => {
  if (!isCrdDeletion(problem) || problem.needsNoGuard) return [];
  if (!problem.unit || !problem.switches)
    decline('the protection has to be merged before this change, in a commit of its own');
  const next = `Before you merge this, run \`${problem.keepCommand}\` on every cluster. The upgrade then leaves the CRDs and their objects alone, and you can ignore this finding.`;
  return [() => ({ changes: [], prepares: true, next })];
};
