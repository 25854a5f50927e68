// Clusters whose Applications we cannot read, since their file is broken or they are kept elsewhere.

import { posix } from 'node:path';
import { groupKind, type Manifest } from '../../kube/object.ts';
import { kustomizationIn, manifestsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { type SourceFile, textIfReadable } from '../../repo/source-file.ts';
import { commonFolder, isWithin, joinPath } from '../../repo/tree.ts';
import { environmentWordIn, unusedEnvironments, whyCommentedOut, whySetAside } from '../candidates.ts';
import { isDeployer } from './api.ts';
import { hasChildren, reachedBy } from './candidates.ts';
import { chartAround } from './environments.ts';
import { areEnvironments } from './groups.ts';
import { type ArgoRoot, passOver } from './roots.ts';
import type { Seed } from './seed.ts';
import { faultOf, filesWithDeployers, objectsIn } from './written.ts';

function brokenFiles({ survey, tree }: Workspace, isWanted: (path: string) => boolean): SourceFile[] {
  return filesWithDeployers(survey).filter(
    (file) => isWanted(file.path) && !whySetAside(tree, file.path) && faultOf(file),
  );
}

/** Where no Application parses, the broken files are the roots, so that their syntax errors are reported. */
export function brokenRoots(workspace: Workspace, within: string): ArgoRoot[] {
  const paths = brokenFiles(workspace, (path) => isWithin(path, within)).map(({ path }) => path);
  return paths.length > 0 ? [{ path: commonFolder(paths), paths }] : [];
}

/** The broken files that no cluster reads. One is a cluster if it rivals an app of apps, and is otherwise listed. */
export function brokenRootsBeside(workspace: Workspace, seeds: readonly Seed[], within: string): ArgoRoot[] {
  const { survey, tree } = workspace;
  const isReached = reachedBy(seeds);
  const parents = seeds.filter(hasChildren);
  const isApart = (path: string): boolean =>
    isWithin(path, within) &&
    !isReached(path) &&
    survey.listersOf(path).length === 0 &&
    !seeds.some((seed) => posix.dirname(seed.path) === posix.dirname(path) && !areEnvironments(seed.path, path));
  return brokenFiles(workspace, isApart)
    .filter((file) => chartAround(tree, file.path) === undefined && !whyCommentedOut(workspace, file.path))
    .filter((file) => !objectsIn(file).some(({ object }) => isDeployer(object)))
    .map((file): ArgoRoot => {
      const { path } = file;
      const isRival = parents.some(
        (seed) => areEnvironments(seed.path, path) || repeatsWorkloads(workspace, file, seed),
      );
      const what = `${path} does not parse, so it may not be in use`;
      return isRival ? { path, paths: [path], guess: { what, affects: 'all' } } : passOver(path, 'it does not parse');
    });
}

const workloadsAmong = (manifests: readonly Manifest[]): string[] =>
  manifests
    .filter(({ object }) => groupKind(object).startsWith('apps/'))
    .map(({ object }) => `${object.kind} ${object.metadata?.name}`);

/** The file names its own folder as its source, and that has several workloads, most of which the seed deploys too. */
function repeatsWorkloads({ survey, tree }: Workspace, file: SourceFile, { nodes }: Seed): boolean {
  const folder = posix.dirname(file.path);
  const paths = [...textIfReadable(file).matchAll(/\bpath: *["']?([\w./-]+)/g)];
  if (folder === '.' || !paths.some(([, path = '']) => joinPath(path) === folder)) return false;
  const isSynced = (path: string): boolean =>
    kustomizationIn(tree, folder) ? survey.withListers(path).has(folder) : isWithin(path, folder);
  const files = survey.mentioning('apps/v1').filter(({ path }) => isSynced(path));
  const ours = workloadsAmong(files.flatMap(manifestsIn));
  const theirs = new Set([...nodes.values()].flatMap(({ manifests }) => workloadsAmong(manifests)));
  const repeated = ours.filter((each) => theirs.has(each)).length;
  return repeated > 1 && repeated * 2 > ours.length;
}

const isProduction = (path: string): boolean => /^(prod|prd)/i.test(environmentWordIn(path) ?? '');

/**
 * The overlays that no root names are passed over. But Applications that lie among the apps, with no root, may be only
 * some of all. If none of them is for production, that is a cluster whose Applications are kept elsewhere.
 */
export function unnamedOverlays(
  workspace: Workspace,
  roots: readonly ArgoRoot[],
  isApplied: (folder: string) => boolean,
): ArgoRoot[] {
  const [only, second] = roots.filter(({ passedOver }) => !passedOver);
  return unusedEnvironments(workspace, isApplied).map(({ path, folders, passedOver }): ArgoRoot => {
    const environment = posix.basename(path);
    const isCluster =
      only?.isRootless &&
      !second &&
      /(^|[-_.])(prod(uction)?|prd)$/i.test(environment) &&
      !/(pre|non).prod/i.test(environment) &&
      folders.every((folder) => isWithin(folder, only.path)) &&
      !only.paths.some(isProduction) &&
      !workspace.survey.kustomizationFolders.some((folder) => isProduction(folder) && isApplied(folder));
    if (!isCluster) return passOver(path, passedOver);
    const what = `no Application here syncs the overlays called ${environment}, so they are taken to be one cluster's`;
    const guess = { what, affects: 'all' } as const;
    return { path: only.path, paths: [only.path], environment, assumed: folders, isRootless: true, guess };
  });
}
