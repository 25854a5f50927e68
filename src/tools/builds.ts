// From a Kustomize build to what a unit applies.

import type { Unit } from '../model/types.ts';
import type { BuildOutput, BuildResult } from '../render/kustomize/types.ts';
import type { FileTree } from '../repo/tree.ts';
import { isMadeByHand } from './paths.ts';
import { absentSubmodules, wantedSubmodule, whyAbsent } from './submodules.ts';

export const chartsOfBuild = ({ charts }: BuildOutput): NonNullable<Unit['charts']> =>
  charts.map(({ chart, includeCRDs, origin }) => ({ chart, origin, crdsLeftOut: includeCRDs ? undefined : origin }));

/** A person's working copy has files that this checkout may lack. A build that fails for want of one is unseen. */
export function asBuiltByHand(tree: FileTree, build: BuildResult): BuildResult {
  if (build.status !== 'failed') return build;
  const { failure, ...trace } = build;
  const unseen = (why: string): BuildResult => ({ ...trace, status: 'unseen', why });
  if (failure.missing && isMadeByHand(tree, failure.missing))
    return unseen(`it needs ${failure.missing}, which is kept out of Git`);
  const submodule = wantedSubmodule(absentSubmodules(tree), failure);
  return submodule ? unseen(whyAbsent(submodule)) : build;
}
