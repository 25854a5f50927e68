// The roots that are written down, and that a person applies.

import { posix } from 'node:path';
import { reachableFrom, uniqueBy } from '../../base/collections.ts';
import { keyOfManifest, type Manifest } from '../../kube/object.ts';
import { withoutUnknownStart } from '../../render/placeholders.ts';
import { commandsApplying, commandsLike, type WrittenCommand } from '../../render/shell/commands.ts';
import { mayGenerateObjects } from '../../render/shell/files.ts';
import { kustomizationIn, manifestsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { isWithin, joinPath } from '../../repo/tree.ts';
import { clusterFolderIn, isNamedLikeEnvironment } from '../candidates.ts';
import { isA, KUSTOMIZATION } from './api.ts';
import { pathOf, writtenKustomizations } from './checkout.ts';
import { holdersOf } from './holders.ts';
import { appliersOf, isClusterFolder } from './reach.ts';
import type { FluxRoot } from './roots.ts';

/** The Kustomizations that apply their own manifest, directly or through others, and that no other applies. Someone made them by hand. */
export function selfAppliers(workspace: Workspace, declared: readonly FluxRoot[]): Manifest[] {
  const all = writtenKustomizations(workspace);
  const replaced = declared.filter((root) => replacementOf(workspace, root));
  const roots = declared.filter((root) => !replaced.includes(root)).map(({ path }) => path);
  const isLive = (each: Manifest): boolean =>
    !replaced.some((root) => root.kustomization.origin.file === each.origin.file);
  const appliers = new Map(all.map((each) => [each, appliersOf(workspace, each.origin.file.path).filter(isLive)]));
  const loose = all.filter((each) => appliers.get(each)?.length === 0);
  const found = all.filter((each) => {
    const [path, file] = [pathOf(each), each.origin.file.path];
    const own = appliers.get(each) ?? [];
    if (!own.includes(each) || own.some((other) => pathOf(other) !== path)) return false;
    if (roots.some((root) => holdersOf(workspace, file).has(root))) return false;
    // A folder around it that holds further Kustomizations is the more likely root.
    const around = holdersOf(workspace, path);
    return !loose.some(({ origin }) => {
      const folder = posix.dirname(origin.file.path);
      return folder !== '.' && around.has(folder);
    });
  });
  return uniqueBy([...found, ...all.filter((each) => startsLoop(workspace, each, appliers, roots))], pathOf);
}

/**
 * The root inside a bootstrapped folder that the repository's commands start the cluster with. It has a source of its
 * own, and nothing shows the bootstrap any more.
 */
export function replacementOf(workspace: Workspace, root: FluxRoot): Manifest | undefined {
  if (!root.bootstrapped) return undefined;
  const { survey } = workspace;
  // A variable often stands for the bootstrapped folder, as in `$KUBERNETES_DIR/flux/config`.
  const isNamedBy = (path: string, written: string): boolean =>
    withoutUnknownStart(written) !== written && joinPath(root.path, withoutUnknownStart(written)) === path;
  const commandsFor = (path: string): WrittenCommand[] => [
    ...commandsApplying(workspace, path),
    ...commandsLike(workspace, 'kubectl apply').filter(({ applied }) => applied.some((each) => isNamedBy(path, each))),
  ];
  const isApplied = ({ origin: { file } }: Manifest): boolean =>
    [...survey.withListers(file.path)].flatMap(commandsFor).some(({ isComment }) => !isComment);
  const sourceOf = ({ object }: Manifest): string | undefined => textAt(object, 'spec', 'sourceRef', 'name');
  const inner = writtenKustomizations(workspace).find(
    (each) =>
      sourceOf(each) !== sourceOf(root.kustomization) &&
      pathOf(each) !== root.path &&
      isWithin(pathOf(each), root.path) &&
      appliersOf(workspace, each.origin.file.path).includes(each) &&
      isApplied(each),
  );
  const isStillStarted = (): boolean =>
    isApplied(root.kustomization) ||
    commandsLike(workspace, 'flux bootstrap').some(({ isComment }) => !isComment) ||
    survey.mentioning('flux_bootstrap_git', mayGenerateObjects).length > 0;
  return inner && !isStillStarted() ? inner : undefined;
}

/** Of Kustomizations that apply each other in a loop which nothing leads into, the one that is named or aimed like a root. */
function startsLoop(
  workspace: Workspace,
  start: Manifest,
  appliers: ReadonlyMap<Manifest, readonly Manifest[]>,
  roots: readonly string[],
): boolean {
  const rank = (each: Manifest): number =>
    Number(/(^|\/)(clusters\/[^/]+|flux\/cluster)$/.test(pathOf(each))) * 2 +
    Number(each.object.metadata.name === 'flux-system');
  if (rank(start) === 0 || appliers.get(start)?.includes(start)) return false;
  const above = (each: Manifest): Set<Manifest> =>
    reachableFrom(appliers.get(each) ?? [], (next) => appliers.get(next) ?? []);
  const loop = above(start);
  const isEntered = (each: Manifest): boolean =>
    !above(each).has(start) ||
    !!appliers.get(each)?.includes(each) ||
    roots.some((root) => holdersOf(workspace, each.origin.file.path).has(root));
  return loop.has(start) && [...loop].every((each) => !isEntered(each) && (each === start || rank(each) < rank(start)));
}

/** The files of a folder that has one for each cluster, and so is never built as a whole. */
export function clusterFilesIn(workspace: Workspace, folder: string): string[] {
  const { survey, tree } = workspace;
  if (kustomizationIn(tree, folder) || clusterFolderIn(folder)) return [];
  const inside = survey.mentioning('apiVersion').filter(({ path }) => isWithin(path, folder));
  const files = inside.filter(({ path }) => posix.dirname(path) === folder);
  if (files.length < 2 || files.length < inside.length) return [];
  const declared = files.map((file) => manifestsIn(file).filter(({ object }) => isA(KUSTOMIZATION, object)));
  const synced = declared.map((own) => own.map(pathOf).filter(isClusterFolder));
  const sharesObject = (file: SourceFile): boolean => manifestsIn(file).some(isRepeated);
  const isRepeated = (each: Manifest): boolean =>
    files.filter((file) => manifestsIn(file).some((other) => keyOfManifest(other) === keyOfManifest(each))).length > 1;
  const areNamed = posix.basename(folder) === 'clusters' || files.every(({ path }) => isNamedLikeEnvironment(path));
  const syncOneEach = synced.every((own) => own.length === 1) && new Set(synced.flat()).size === files.length;
  const areApart = syncOneEach ? files.every(sharesObject) : areNamed && declared.every((own) => own.some(isRepeated));
  return areApart ? files.map(({ path }) => path) : [];
}
