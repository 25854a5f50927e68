// Where new folders go.

import { posix } from 'node:path';
import { habitsIn, KUSTOMIZE_HEAD } from '../../../edit/files.ts';
import { type Context, decline, type Edit } from '../../../edit/repair.ts';
import { groupKind } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import { kustomizationIn } from '../../../render/survey.ts';
import { listAt, textAt } from '../../../repo/json.ts';
import type { SourceFile } from '../../../repo/source-file.ts';
import { entryAt, type FileTree, isWithin, joinPath, overlay, subtree, walkFiles } from '../../../repo/tree.ts';
import { GENERATOR, sourceRefAt } from '../api.ts';
import { artifactOf } from '../artifact.ts';
import { assembleArtifact } from '../artifact-generator.ts';
import { type FluxUnit, folderOf, isKustomization, readsArtifact, sourceFolder, sourceOf } from './units.ts';

export interface Home {
  readonly folder: string;
  /** What keeps other Kustomizations from walking into it. */
  readonly edits: readonly Edit[];
}

const COUNTERPARTS: Record<string, string> = { app: 'config', controller: 'config', controllers: 'configs' };

/** `controllers` gets `configs`, and any other name the suffix. */
export function counterpartOf(name: string, suffix: string): string {
  const [, stem = '', last = ''] = /^(.*-)?(.*)$/.exec(name) ?? [];
  const isPaired = suffix === 'config' && Object.hasOwn(COUNTERPARTS, last) && (last === 'controllers' || !stem);
  return isPaired ? stem + COUNTERPARTS[last] : `${name}-${suffix}`;
}

/**
 * A free folder to stand beside `folder`. Flux picks up everything below a path that has no kustomization file,
 * so it has to lie outside all of those, and apart from the clusters' own folders.
 */
export function homeBeside(
  { cluster, clusters, workspace: { tree } }: Context,
  folder: string,
  suffix: string,
  owner: FluxUnit,
): Home {
  const walked = clusters.flatMap(({ model }) =>
    model.units.flatMap((unit) =>
      isKustomization(unit) && !kustomizationIn(tree, folderOf(model, unit)) ? folderOf(model, unit) : [],
    ),
  );
  const entries = clusters.map(({ model }) => model.entry);
  const isWalked = (path: string): boolean => walked.some((each) => isWithin(path, each));
  const isFree = (path: string): boolean => !entryAt(tree, path) && isLetIn(tree, cluster.model, path);
  const layer = suffix === 'config' ? 'configs' : suffix;
  const beside = (path: string): string[] =>
    path === '.'
      ? [layer, `${owner.ref.name}-${suffix}`]
      : [posix.basename(path), owner.ref.name].map((name) =>
          joinPath(posix.dirname(path), counterpartOf(name, suffix)),
        );
  const isAmongClusters =
    /(^|\/)clusters(\/|$)/.test(folder) && entries.some((entry) => isWithin(folder, entry) || isWithin(entry, folder));
  const outside = walked.filter((each) => each !== '.' && isWithin(folder, each)).flatMap(beside);
  const choices = [
    // An artifact that is cut from the repository may hold nothing but this folder.
    ...(readsArtifact(owner) ? [joinPath(folder, layer)] : []),
    ...(isAmongClusters ? [folder.replace(/(?<=^|\/)clusters(?=\/|$)/, layer)] : []),
    ...beside(folder),
    ...outside,
    joinPath(folder, layer),
    ...beside('.'),
    ...[...(tree.list('.') ?? [])].flatMap(([name, { type }]) =>
      type === 'directory' && !name.startsWith('.') ? joinPath(name, layer) : [],
    ),
  ].filter(isFree);
  const found = choices.find((path) => !isWalked(path));
  if (found) return { folder: found, edits: [] };
  // The walk does not go below a folder that has a kustomization file.
  const fence = choices[0] ?? decline(`there is no free name for a folder beside ${folder}`);
  return { folder: joinPath(fence, 'objects'), edits: [emptyKustomization(tree, fence, folder)] };
}

/** Sources often let in only the folders that they list. */
function isLetIn(tree: FileTree, model: ClusterModel, folder: string): boolean {
  const root = model.units.find(isKustomization);
  const source = root && sourceOf(model, root);
  const top = sourceFolder(model);
  const { probe, files } = withProbe(tree, top, folder);
  return !!artifactOf(files, ['.sourceignore'], source).file(posix.relative(top, probe));
}

/** The source at `top`, with an empty file in a folder that is not written yet, to see where that ends up. */
function withProbe(tree: FileTree, top: string, folder: string): { probe: string; files: FileTree } {
  const probe = joinPath(folder, 'kustomization.yaml');
  return { probe, files: subtree(overlay(tree, new Map([[probe, '']])), top) };
}

/** The path at which a Kustomization's source has a folder of the repository, once that is written. */
export function pathInSource(tree: FileTree, model: ClusterModel, { manifest }: FluxUnit, folder: string): string {
  const top = sourceFolder(model);
  if (!isWithin(folder, top)) decline(`${folder} would be outside the cluster's source`);
  const source = sourceRefAt(manifest.object, 'spec', 'sourceRef');
  const rules = (source?.kind === 'ExternalArtifact' ? model.inventory.ofKind(groupKind(GENERATOR)) : [])
    .filter((each) => each.manifest.object.metadata.namespace === source?.namespace)
    .flatMap((each) => listAt(each.manifest.object, 'spec', 'artifacts'))
    .find((each) => textAt(each, 'name') === source?.name);
  if (!rules) return posix.relative(top, folder);
  // Like `cp`, a generator may put a folder one level deeper than its rule reads.
  const { probe, files } = withProbe(tree, top, folder);
  const artifact = assembleArtifact(rules, () => ({ value: files }));
  const copy =
    'value' in artifact && [...walkFiles(artifact.value)].find((path) => artifact.value.file(path)?.path === probe);
  return copy ? posix.dirname(copy) : posix.relative(top, folder);
}

export function emptyKustomization(tree: FileTree, folder: string, like: string): Edit {
  const text = habitsIn(tree, like).print({ ...KUSTOMIZE_HEAD, resources: [] });
  return { type: 'write', path: joinPath(folder, 'kustomization.yaml'), text };
}

/** The `---` with which a new file starts, if the file that it is modelled on does. */
export const openingLike = (file: SourceFile | undefined, eol: string): string =>
  file?.text.startsWith('---') ? `---${eol}` : '';
