// Roots that share one Kustomization as a base, whose path each cluster's overlay sets.

import { keyOfManifest, type Manifest } from '../../kube/object.ts';
import type { Workspace } from '../../render/workspace.ts';
import { listAt } from '../../repo/json.ts';
import { isWithin } from '../../repo/tree.ts';
import { dependenciesIn } from './api.ts';
import { pathOf, writtenKustomizations } from './checkout.ts';
import { guessEntries, kustomizationsBuiltFrom } from './guess.ts';
import { holdersOf } from './holders.ts';
import { type Candidate, isInUse } from './reach.ts';
import { type FluxRoot, guessedRoot, mayPatch, writtenRoot } from './roots.ts';

/** The Kustomization in a folder's build that a patch points at that very folder. */
function ownApplierOf(workspace: Workspace, folder: string): Manifest | undefined {
  const bases = writtenKustomizations(workspace).filter(
    (each) => !workspace.tree.list(pathOf(each)) && holdersOf(workspace, each.origin.file.path).has(folder),
  );
  // What it needs before it can start may come from whatever applies it first.
  const standsAlone = ({ object }: Manifest): boolean =>
    dependenciesIn(object).length === 0 && listAt(object, 'spec', 'postBuild', 'substituteFrom').length === 0;
  // Only the overlays are built, so that a fault elsewhere in the cluster does not change its root.
  const patched = bases.flatMap(({ origin }) =>
    [...workspace.survey.withListers(origin.file.path)]
      .filter((overlay) => isWithin(overlay, folder) && mayPatch(workspace.tree, overlay))
      .filter((overlay) => holdersOf(workspace, overlay).has(folder))
      .flatMap((overlay) => kustomizationsBuiltFrom(workspace, overlay))
      .filter((each) => each.origin.file.path === origin.file.path),
  );
  return patched.find((each) => pathOf(each) === folder && standsAlone(each));
}

/** The root of a folder that no bootstrap file names. */
export function rootOfFolder(workspace: Workspace, folder: string): FluxRoot {
  const own = ownApplierOf(workspace, folder);
  return own ? { ...writtenRoot(workspace, own), declared: false } : guessedRoot(workspace, folder);
}

/** A folder that only has a copy of another's root is how a person starts that cluster, and is no second one. */
export function guessedFolders(workspace: Workspace): Candidate[] {
  const candidates = guessEntries(workspace);
  const inUse = candidates.filter((each) => isInUse(workspace.tree, each));
  const roots = inUse.length > 1 ? inUse.flatMap(({ path }) => ownApplierOf(workspace, path) ?? []) : [];
  if (roots.length === 0) return candidates;
  return candidates.map((each) => {
    const [only, ...more] = inUse.includes(each) ? kustomizationsBuiltFrom(workspace, each.path) : [];
    if (!only || more.length > 0 || pathOf(only) === each.path) return each;
    const isCopy = roots.some((root) => pathOf(root) === pathOf(only) && keyOfManifest(root) === keyOfManifest(only));
    return isCopy ? { ...each, passedOver: `it only starts ${pathOf(only)}, which then applies itself` } : each;
  });
}
