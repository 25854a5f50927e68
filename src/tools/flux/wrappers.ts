// A folder such as `clusters/ci` may apply a whole other cluster, with mock settings, to try it out.

import { posix } from 'node:path';
import type { Manifest } from '../../kube/object.ts';
import type { Workspace } from '../../render/workspace.ts';
import { valueAt } from '../../repo/json.ts';
import { isWithin, joinPath } from '../../repo/tree.ts';
import { isCommonFolder, isNamedLikeEnvironment } from '../candidates.ts';
import { appliedFolders, isClusterFolder } from './reach.ts';
import { isSharedFolder } from './roots.ts';

const TRIAL = /(^|[-_])(tests?|testing|ci|e2e|lint|mocks?|validation)($|[-_])/i;

const isTrial = (folder: string): boolean => TRIAL.test(posix.basename(folder));

const hasOwnFlux = ({ tree }: Workspace, folder: string): boolean => !!tree.list(joinPath(folder, 'flux-system'));

/** Whether the Kustomization only tries out the folder that it applies, which is a cluster all the same. */
export function triesOut(workspace: Workspace, { object, origin }: Manifest, folder: string): boolean {
  if (!isClusterFolder(folder) || isSharedFolder(folder) || isCommonFolder(folder) || isTrial(folder)) return false;
  // The folders in `clusters` may also be layers, such as `apps`.
  if (!hasOwnFlux(workspace, folder) && !isNamedLikeEnvironment(posix.basename(folder))) return false;
  const [apart = ''] = posix
    .relative(folder, origin.file.path)
    .split('/')
    .filter((name) => name !== '..');
  return !isWithin(origin.file.path, folder) && isTrial(apart) && !valueAt(object, 'spec', 'kubeConfig');
}

/** It has no Flux of its own, and applies that of another cluster. */
export function whyWrapper(workspace: Workspace, path: string): string | undefined {
  if (!isTrial(path) || hasOwnFlux(workspace, path)) return undefined;
  const [wrapped] =
    [...appliedFolders(workspace)].find(
      ([folder, appliers]) =>
        hasOwnFlux(workspace, folder) &&
        appliers.some((each) => isWithin(each.origin.file.path, path) && triesOut(workspace, each, folder)),
    ) ?? [];
  return wrapped && `it only wraps ${wrapped} for tests`;
}
