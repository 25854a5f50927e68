// Which Kustomizations apply a file, told from the files as they are written.

import { posix } from 'node:path';
import { groupBy, remember } from '../../base/collections.ts';
import type { Manifest } from '../../kube/object.ts';
import type { Survey } from '../../render/survey.ts';
import { kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { type FileTree, isWithin } from '../../repo/tree.ts';
import { whySetAside } from '../candidates.ts';
import { isLocal, pathOf, writtenKustomizations } from './checkout.ts';
import { holdersOf } from './holders.ts';

export interface Candidate {
  readonly path: string;
  readonly passedOver?: string;
}

export const isInUse = (tree: FileTree, { path, passedOver }: Candidate): boolean =>
  !passedOver && !whySetAside(tree, path);

export const isClusterFolder = (folder: string): boolean => posix.basename(posix.dirname(folder)) === 'clusters';

const byPath = new WeakMap<Survey, Map<string, Manifest[]>>();

/** The Kustomizations of this checkout, by the folder that they apply. */
export function appliedFolders(workspace: Workspace): ReadonlyMap<string, readonly Manifest[]> {
  return remember(byPath, workspace.survey, () =>
    groupBy(
      writtenKustomizations(workspace).filter((each) => isLocal(workspace, each)),
      pathOf,
    ),
  );
}

/** The Kustomizations whose builds hold a path. */
export function appliersOf(workspace: Workspace, path: string): Manifest[] {
  return [...holdersOf(workspace, path)].flatMap((folder) => appliedFolders(workspace).get(folder) ?? []);
}

/** Whether a folder's files are Flux's to apply. */
export function holdsFluxObjects({ survey, tree, kustomize }: Workspace, path: string): boolean {
  const isApplier = /^(kustomize|helm)\.toolkit\.fluxcd\.io\//;
  const build = kustomizationIn(tree, path) && kustomize.build({ tree, directory: path, flavour: 'flux' });
  if (build?.status === 'built') return build.manifests.some(({ object }) => isApplier.test(object.apiVersion));
  return ['kustomize', 'helm'].some((group) =>
    survey.mentioning(`${group}.toolkit.fluxcd.io/v`).some((file) => isWithin(file.path, path)),
  );
}
