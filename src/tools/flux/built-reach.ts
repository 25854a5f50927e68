import { isInUse } from './reach.ts';
// Which folders a root applies once it is built. A patch, a variable or a chart may set a path that no file spells out.

import { remember } from '../../base/collections.ts';
import { ClusterBuilder } from '../../model/builder.ts';
import { APIS_NOT_KNOWN_YET } from '../../render/chart.ts';
import type { Workspace } from '../../render/workspace.ts';
import { joinPath } from '../../repo/tree.ts';
import { apartFromPlatform, pathOf } from './checkout.ts';
import { holdersOf } from './holders.ts';
import { load } from './load.ts';
import type { Candidate } from './reach.ts';
import { isClusterFolder } from './reach.ts';
import type { FluxRoot } from './roots.ts';
import { guessedRoot } from './roots.ts';

const reached = new WeakMap<Workspace, Map<string, ReadonlySet<string>>>();

function foldersAppliedBy(workspace: Workspace, root: FluxRoot): ReadonlySet<string> {
  const known = remember(reached, workspace, () => new Map<string, ReadonlySet<string>>());
  // A chart that is still being rendered hides its Kustomizations.
  return workspace.pending.remember(known, root.path, () => loadFolders(workspace, root));
}

function loadFolders(workspace: Workspace, root: FluxRoot): Set<string> {
  const trial = new ClusterBuilder(root.path, 'flux', undefined, undefined, APIS_NOT_KNOWN_YET);
  const { nodes, sources } = load(workspace, trial, apartFromPlatform(workspace, root));
  return new Set(
    nodes
      .filter(
        ({ parent, kustomization, source }) => parent && kustomization && source && sources.isThisCheckout(source),
      )
      .map(({ manifest }) => joinPath(root.prefix, pathOf(manifest))),
  );
}

/** The candidates that no other one applies, and none of the roots. A folder directly in `clusters` is never a part. */
export function withoutBuiltParts(
  workspace: Workspace,
  candidates: readonly Candidate[],
  roots: readonly FluxRoot[] = [],
): Candidate[] {
  const isReal = (candidate: Candidate): boolean => isInUse(workspace.tree, candidate);
  const all = [...roots.filter(isReal), ...candidates.filter(isReal).map(({ path }) => guessedRoot(workspace, path))];
  const applies = (root: FluxRoot, path: string): boolean =>
    [...holdersOf(workspace, path)].some((holder) => foldersAppliedBy(workspace, root).has(holder));
  const isPart = (path: string): boolean =>
    all.some((root) => root.path !== path && applies(root, path) && !applies(guessedRoot(workspace, path), root.path));
  return candidates.filter((each) => !isReal(each) || isClusterFolder(each.path) || !isPart(each.path));
}
