// Finding the clusters that no bootstrap file names.

import { posix } from 'node:path';
import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { Manifest } from '../../kube/object.ts';
import { keyOfManifest } from '../../kube/object.ts';
import { commandsApplying } from '../../render/shell/commands.ts';
import { fieldsOf, isComponent, kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textsAt } from '../../repo/json.ts';
import { byteOrder, commonFolder, entryAt, isWithin, joinPath } from '../../repo/tree.ts';
import { holdsEnvironments, isInEnvironments, whyCommentedOut, whySetAside } from '../candidates.ts';
import { outermostListers } from '../paths.ts';
import type { Entry } from '../tool.ts';
import { isA, KUSTOMIZATION } from './api.ts';
import { withoutBuiltParts } from './built-reach.ts';
import { clusterFilesIn } from './by-hand.ts';
import { pathOf, writtenKustomizations } from './checkout.ts';
import { holdersOf } from './holders.ts';
import { fluxFiles, kustomizationFiles, releaseFiles, releasesInUse } from './object-files.ts';
import type { Candidate } from './reach.ts';
import { appliedFolders, appliersOf, holdsFluxObjects, isClusterFolder, isInUse } from './reach.ts';
import type { FluxRoot } from './roots.ts';
import { isSharedFolder, syncFilesOf } from './roots.ts';
import { triesOut, whyWrapper } from './wrappers.ts';

/** A path that is written to be replaced by an overlay or a person. */
const PLACEHOLDER = /non-?existent|placeholder|(change|replace)[-_]?me|<[^>]+>/i;

/** The folders that lie like a root's, or hold a sync file for another path, and that nothing applies. */
export function siblingsOf(workspace: Workspace, roots: readonly FluxRoot[]): Candidate[] {
  const { survey, tree } = workspace;
  const paths = roots.map(({ path }) => path);
  const synced = syncFilesOf(workspace).map(({ path }) => posix.dirname(posix.dirname(path)));
  const candidates = [...new Set([...paths.flatMap((path) => lookalikesOf(workspace, path, paths)), ...synced])].filter(
    (folder) => !paths.some((path) => isWithin(path, folder) || isWithin(folder, path)),
  );
  const isUsed = (folder: string): boolean => {
    const isOutside = (path: string): boolean => !isWithin(path, folder);
    const inside = [folder, ...survey.paths.filter((path) => isWithin(path, folder))];
    const parts = new Set(inside.flatMap((path) => [path, posix.dirname(path)]).filter((path) => !isOutside(path)));
    return [...parts].some(
      (part) =>
        appliersOf(workspace, part).some(({ origin }) => isOutside(origin.file.path)) ||
        paths.some((root) => holdersOf(workspace, part).has(root)),
    );
  };
  const hasMoreThanSync = (folder: string): boolean =>
    [...(tree.list(folder)?.keys() ?? [])].some((name) => name !== 'flux-system');
  const namesIn = (folder: string): string[] =>
    [...(tree.list(folder)?.keys() ?? [])].filter((name) => !/^(kustomization\.|readme|\.)/i.test(name));
  // Lying beside a root is not enough, since the apps of its cluster may lie there too.
  const looksLikeCluster = (folder: string): boolean =>
    isInEnvironments(folder) ||
    synced.includes(folder) ||
    paths.some((root) => namesIn(root).some((name) => namesIn(folder).includes(name)));
  const siblings = candidates.flatMap((path): Candidate[] => {
    if (isSharedFolder(path)) return [];
    if (isUsed(path)) return unappliedAround(workspace, path, paths);
    if (hasMoreThanSync(path) && holdsFluxObjects(workspace, path))
      return [{ path, passedOver: whyWrapper(workspace, path) }];
    const passedOver = 'no sync file names it, and it holds nothing of its own for Flux';
    return isClusterFolder(path) ? [{ path, passedOver }] : [];
  });
  return withoutBuiltParts(workspace, siblings, roots).map((each) =>
    each.passedOver || looksLikeCluster(each.path)
      ? each
      : { ...each, passedOver: 'nothing applies it, and it is laid out like no root' },
  );
}

/** A cluster that has no root yet may be laid out otherwise than the others, and start elsewhere in its folder. */
function unappliedAround(workspace: Workspace, part: string, roots: readonly string[]): Candidate[] {
  const [folder] = /^(.*\/)?clusters\/[^/]+/.exec(part) ?? [];
  if (!folder || isSharedFolder(folder) || roots.some((root) => isWithin(root, folder))) return [];
  const files = kustomizationFiles(workspace).filter((file) => isWithin(file, folder));
  return candidatesAround(workspace, files).filter(({ path }) => isWithin(path, folder));
}

/** The top folders of the releases that no root holds, where nothing but the roots could apply them. */
export function unappliedReleases(workspace: Workspace, roots: readonly string[]): Candidate[] {
  if (roots.length === 0 || !writtenKustomizations(workspace).every((each) => roots.includes(pathOf(each)))) return [];
  if (workspace.survey.manifests('fluxcd.controlplane.io', 'ResourceSet').length > 0) return [];
  const isApart = (folder: string): boolean => !roots.some((root) => isWithin(root, folder) || isWithin(folder, root));
  const files = releaseFiles(workspace);
  const isHeld = (file: string): boolean => roots.some((root) => holdersOf(workspace, file).has(root));
  return [...new Set(files.map((file) => file.replace(/\/.*/, '')))]
    .filter((top) => isApart(top) && !files.some((file) => isWithin(file, top) && isHeld(file)))
    .map((path) => ({ path, passedOver: 'no Kustomization applies its HelmReleases' }));
}

/** The folders whose path differs from a root's in the one segment that names the cluster. */
function lookalikesOf(workspace: Workspace, path: string, roots: readonly string[]): string[] {
  const { tree } = workspace;
  const segments = path.split('/');
  return segments.flatMap((own, index) => {
    const parent = segments.slice(0, index).join('/') || '.';
    const others = [...(tree.list(parent)?.keys() ?? [])]
      .filter((name) => name !== own && !name.startsWith('.'))
      .map((name) => segments.with(index, name).join('/'))
      .filter((other) => tree.list(other));
    const namesClusters = holdsEnvironments(tree, parent) || others.some((other) => roots.includes(other));
    // In `kubernetes/NAME/flux`, a cluster shows in that it syncs the apps of its own folder.
    const syncsOwnFolder = (other: string): boolean => {
      const home = other.split('/', index + 1).join('/');
      return kustomizationsBuiltFrom(workspace, other).some(
        (each) => isWithin(pathOf(each), home) && !isWithin(pathOf(each), other) && tree.list(pathOf(each)),
      );
    };
    if (namesClusters) return others;
    return index > 0 && segments[index + 1] === 'flux' ? others.filter(syncsOwnFolder) : [];
  });
}

/** The folders that hold Flux's objects and that nothing else applies. */
export function guessEntries(workspace: Workspace): Candidate[] {
  const { tree } = workspace;
  const isReal = (candidate: Candidate): boolean => isInUse(tree, candidate);
  const around = withoutBuiltParts(workspace, candidatesAround(workspace, kustomizationFiles(workspace)));
  const found = withoutLeftovers(workspace, around, isReal);
  const all = found.some(isReal)
    ? found
    : [...found, ...withoutBuiltParts(workspace, candidatesAround(workspace, releasesInUse(workspace)))];
  const whole = joined(workspace, all.filter(isReal));
  const folders = whole ? [{ path: whole }] : byEnvironment(workspace, all.filter(isReal));
  const clusters = folders.flatMap((folder) => {
    const files = clusterFilesIn(workspace, folder.path);
    return files.length > 0 ? files.map((path) => ({ path })) : [folder];
  });
  return uniqueBy([...clusters, ...all.filter((each) => !isReal(each))], ({ path }) => path).sort((left, right) =>
    byteOrder(left.path, right.path),
  );
}

/** The layers or the many app folders of one environment are its cluster. So are the layers of each of several hosts. */
function byEnvironment(workspace: Workspace, candidates: readonly Candidate[]): Candidate[] {
  const groups = [...groupBy(candidates, ({ path }) => posix.dirname(path))];
  const hasLayer = ({ path }: Candidate): boolean => isLayer(posix.basename(path));
  const layered = groups.filter(([folder, parts]) => folder !== '.' && parts.some(hasLayer)).map(([folder]) => folder);
  return groups.flatMap(([folder, apps]) => {
    const parent = posix.dirname(folder);
    const areParts = apps.length >= FEWEST_APPS || apps.every(hasLayer);
    const isHost =
      layered.includes(folder) && layered.some((each) => each !== folder && posix.dirname(each) === parent);
    const isEnvironment = isHost || (areParts && holdsEnvironments(workspace.tree, parent));
    return isEnvironment && joined(workspace, apps) ? [{ path: folder }] : apps;
  });
}

export const FEWEST_APPS = 4;
const LAYER = /^(\d+[-_])?(apps|applications|infra(structure)?|core|system|platform|controllers|configs?|crds)$/;
export const isLayer = (name: string): boolean => LAYER.test(name);

/** Passes over the parts that are switched off or lie outside the clusters' folder, and the stubs of clusters that are gone, where others remain. */
function withoutLeftovers(
  workspace: Workspace,
  found: readonly Candidate[],
  isReal: (candidate: Candidate) => boolean,
): readonly Candidate[] {
  const real = found.filter(isReal);
  if (real.length < 2) return found;
  const isInClusters = (path: string): boolean => /(^|\/)(clusters|sites|envs|environments|regions)\//.test(path);
  const hasClusters = real.some(({ path }) => isInClusters(path) && !whyCommentedOut(workspace, path));
  const whyLeftOver = (path: string): string | undefined => {
    const switchedOff = whyCommentedOut(workspace, path);
    if (isClusterFolder(path) && isSharedFolder(path) && !path.endsWith('flux-system'))
      return 'its name marks it as what the clusters share';
    if (switchedOff || path.split('/').slice(0, -1).includes('clusters')) return switchedOff;
    const synced = kustomizationsBuiltFrom(workspace, path).map(pathOf);
    const [only = ''] = synced;
    if (synced.length === 1 && isClusterFolder(only) && !entryAt(workspace.tree, only))
      return `all that it syncs is ${only}, which is not in the repository`;
    // The `prod` beside a `dev` that a cluster applies is a part that no cluster uses yet.
    const isSpare = (): boolean => [...appliedFolders(workspace).keys()].some((part) => differInOneFolder(part, path));
    const isOutside =
      hasClusters && !synced.some(isInClusters) && (!isInEnvironments(path) || (!isInClusters(path) && isSpare()));
    return isOutside && commandsApplying(workspace, path).length === 0
      ? 'it lies outside the folder of the clusters'
      : undefined;
  };
  const marked = found.map((each) => (isReal(each) ? { ...each, passedOver: whyLeftOver(each.path) } : each));
  return marked.some(isReal) ? marked : found;
}

function differInOneFolder(one: string, other: string): boolean {
  const [ours, theirs] = [one.split('/'), other.split('/')];
  const differing = ours.flatMap((name, index) => (name === theirs[index] ? [] : index));
  return ours.length === theirs.length && differing.length === 1 && differing[0] !== 0;
}

export function kustomizationsBuiltFrom({ tree, kustomize }: Workspace, directory: string): Manifest[] {
  const build = kustomize.build({ tree, directory, flavour: 'flux' });
  return build.status === 'built' ? build.manifests.filter(({ object }) => isA(KUSTOMIZATION, object)) : [];
}

function candidatesAround(workspace: Workspace, files: readonly string[]): Candidate[] {
  const { survey, tree } = workspace;
  const applied = appliedFolders(workspace);
  const aggregates = new Set<string>();
  const isNoAggregate = (lister: string, listed: string): boolean => {
    const isAggregate = !!tree.list(listed) && listsClusters(workspace, lister, listed);
    if (isAggregate) aggregates.add(lister);
    return !isAggregate;
  };
  /** The outermost folders whose builds hold a file or folder. Flux builds a folder that has no kustomization too. */
  const topsOf = (path: string): string[] =>
    outermostListers(survey, path, isNoAggregate).flatMap((top) => {
      if (tree.list(top)) return [top];
      return kustomizationIn(tree, posix.dirname(top)) ? [] : [posix.dirname(top)];
    });
  /** The folder itself, and the folders above it for which Flux generates a kustomization that includes it. */
  const coveredBy = (folder: string): string[] => {
    const parent = posix.dirname(folder);
    return folder === '.' || kustomizationIn(tree, parent) ? [folder] : [folder, ...coveredBy(parent)];
  };
  const isApplied = (top: string): boolean =>
    coveredBy(top).some((folder) =>
      applied.get(folder)?.some((applier) => {
        const { path } = applier.origin.file;
        return !isWithin(path, top) && !holdersOf(workspace, path).has(top) && !triesOut(workspace, applier, folder);
      }),
    );
  /** `clusters/NAME` by convention, unless other Kustomizations apply parts of that folder, or it holds several clusters. */
  const widened = (top: string, _: number, tops: readonly string[]): string => {
    const folder = coveredBy(top).find(isClusterFolder) ?? top;
    const isShared = [...applied.keys()].some(
      (path) => isWithin(path, folder) && !isWithin(path, top) && path !== folder,
    );
    const inside = tops.filter((each) => each !== folder && isWithin(each, folder));
    return isShared || (top !== folder && areRivals(workspace, inside)) ? top : folder;
  };
  const unreachedAmong = (tops: readonly string[]): string[] =>
    [...new Set(tops)].filter((top) => !isApplied(top) && !isComponent(kustomizationIn(tree, top))).map(widened);

  const listed = unreachedAmong(files.flatMap((file) => topsOf(file)));
  // A file beside a kustomization file that omits it is applied by nothing, which only a check of that folder shows.
  const omitting = unreachedAmong(
    files.filter((file) => topsOf(file).length === 0).flatMap((file) => topsOf(posix.dirname(file))),
  );
  const unreached = new Set([...listed, ...(listed.length > 0 ? omitting.filter(isClusterFolder) : omitting)]);
  const isInsideAnother = (top: string): boolean => coveredBy(top).some((each) => each !== top && unreached.has(each));
  return [
    ...[...unreached].filter((top) => !isInsideAnother(top)).map((path) => candidateAt(workspace, path)),
    ...[...aggregates].map((path) => ({ path, passedOver: 'it only gathers folders that are applied one by one' })),
  ].sort((left, right) => byteOrder(left.path, right.path));
}

/** Folders that mostly declare the same Kustomizations cannot go onto one cluster. */
function areRivals(workspace: Workspace, folders: readonly string[]): boolean {
  if (folders.length < 2) return false;
  const keys = folders.flatMap((folder) => kustomizationsBuiltFrom(workspace, folder).map(keyOfManifest));
  return keys.filter((key) => keys.indexOf(key) !== keys.lastIndexOf(key)).length * 2 > keys.length;
}

/** A kustomization that gathers clusters, or what their Kustomizations apply, is there for linting. */
function listsClusters(workspace: Workspace, lister: string, listed: string): boolean {
  const applied = appliedFolders(workspace);
  const resources = textsAt(fieldsOf(kustomizationIn(workspace.tree, lister)), 'resources');
  const paths = resources.map((each) => joinPath(lister, each));
  if (applied.has(lister) || isClusterFolder(lister) || paths.length < 2) return false;
  if (!paths.every((path) => workspace.tree.list(path))) return false;
  const isAppliedAgain = (path: string): boolean =>
    !!applied.get(path)?.some(({ origin }) => holdersOf(workspace, origin.file.path).has(lister));
  return (isClusterFolder(listed) && paths.filter(isClusterFolder).length > 1) || paths.some(isAppliedAgain);
}

function candidateAt(workspace: Workspace, path: string): Candidate {
  const { tree } = workspace;
  const passedOver = whyWrapper(workspace, path);
  if (passedOver) return { path, passedOver };
  const hasPlaceholder = (each: Manifest): boolean => PLACEHOLDER.test(pathOf(each)) && !entryAt(tree, pathOf(each));
  if (!writtenKustomizations(workspace).some(hasPlaceholder)) return { path };
  const built = kustomizationsBuiltFrom(workspace, path);
  const isTemplate = built.length > 0 && built.every(hasPlaceholder);
  return isTemplate ? { path, passedOver: 'the path that it syncs is a placeholder' } : { path };
}

/** Folders that are no environments, and that build as one, are parts of one cluster whose root is written elsewhere. */
function joined(workspace: Workspace, parts: readonly Candidate[]): string | undefined {
  const { tree, kustomize } = workspace;
  const folder = commonFolder(parts.map(({ path }) => path));
  const isPart = (path: string): boolean =>
    path === folder || (!holdsEnvironments(tree, posix.dirname(path)) && isPart(posix.dirname(path)));
  const fits = ({ path }: Candidate): boolean => isPart(path) && holdersOf(workspace, path).has(folder);
  if (parts.length < 2 || !parts.every(fits)) return undefined;
  if ([...appliedFolders(workspace).keys()].some((path) => holdersOf(workspace, path).has(folder))) return undefined;
  return kustomize.build({ tree, directory: folder, flavour: 'flux' }).status === 'built' ? folder : undefined;
}

/** The folder around all of Flux's objects, for when each is applied by another. */
export function fragmentOf(workspace: Workspace): string | undefined {
  // The parts of an example cluster are judged with it.
  const isExample = (file: string): boolean =>
    [...holdersOf(workspace, file)].some((holder) => whySetAside(workspace.tree, holder));
  const folders = fluxFiles(workspace)
    .filter((file) => !isExample(file))
    .map((file) => posix.dirname(file));
  return folders.length > 0 ? commonFolder(folders) : undefined;
}

/** A folder that holds a Kustomization beside the overlay that it applies, and does not build, is applied in another way. */
export function doubtAboutRoot(workspace: Workspace, directory: string): Entry['guess'] {
  const { tree, kustomize } = workspace;
  if (isClusterFolder(directory) || kustomizationIn(tree, directory)) return undefined;
  const appliesPart = (each: Manifest): boolean =>
    pathOf(each) !== directory && isWithin(pathOf(each), directory) && isWithin(each.origin.file.path, directory);
  if (!writtenKustomizations(workspace).some(appliesPart)) return undefined;
  if (kustomize.build({ tree, directory, flavour: 'flux' }).status === 'built') return undefined;
  return {
    what: `nothing says that ${directory} is built as a whole, and its Kustomizations apply parts of it`,
    affects: 'all',
  };
}

/** Whether the folder has Kustomizations, and not only releases that any tool may apply. */
export const holdsKustomizations = (workspace: Workspace, folder: string): boolean =>
  kustomizationFiles(workspace).some((file) => holdersOf(workspace, file).has(folder) || isWithin(file, folder));
