// Kustomizations and URLs. The cache and the lock file hold cut-down copies without Secret values, so neither is used.

import { existsSync, realpathSync } from 'node:fs';
import { join, parse, relative } from 'node:path';
import { remember } from '../../base/collections.ts';
import { pathFrom } from '../../base/disk-paths.ts';
import { UsageError } from '../../base/errors.ts';
import { markedRootAbove } from '../../check/root.ts';
import { LOCK_FILE } from '../../render/lock/types.ts';
import { openRenderers } from '../../render/open.ts';
import { withScratch } from '../../render/remote/process.ts';
import { withoutCredentials } from '../../render/remote/url.ts';
import type { Renderers, RenderOptions } from '../../render/renderers.ts';
import { DiskTree } from '../../repo/disk-tree.ts';
import { type Origin, SourceFile } from '../../repo/source-file.ts';
import { type FileTree, isWithin, overlay, treeOf } from '../../repo/tree.ts';
import type { ApplyInput } from './types.ts';

export interface RenderSettings extends Pick<RenderOptions, 'onTask'> {
  readonly root?: string;
  readonly offline?: boolean;
  readonly enableHelm?: boolean;
}

export async function download(url: string, settings: RenderSettings): Promise<SourceFile> {
  const found = await rendering('.', treeOf(new Map()), settings, ({ remotes }) => remotes.file(url));
  if ('unseen' in found) throw new UsageError(`cannot read ${withoutCredentials(url)}: ${found.unseen}`);
  return found.value;
}

export async function buildKustomization(path: string, settings: RenderSettings): Promise<ApplyInput> {
  const folder = existing(path);
  // Outside any repository a base may lie anywhere, as it may for Kustomize.
  const root = settings.root ? existing(settings.root) : (markedRootAbove(folder) ?? parse(folder).root);
  const directory = pathFrom(root, folder);
  if (!isWithin(directory, '.')) throw new UsageError(`${path} is outside the root ${root}`);
  const tree = overlay(new DiskTree(root), new Map([[LOCK_FILE, null]]));
  const build = await rendering(root, tree, settings, ({ kustomize }) =>
    kustomize.build({ tree, directory, flavour: 'kustomize', enableHelm: !!settings.enableHelm }),
  );
  const shown = fromWorkingFolder(root);
  if (build.status === 'failed') {
    const { message, help, origin } = build.failure;
    return { manifests: [], refusals: [{ message, help, origin: origin && shown(origin) }] };
  }
  if (build.status === 'unseen') throw new UsageError(`cannot build ${path}: ${build.why}`);
  const doubts = build.charts.flatMap(({ chart, origin }) =>
    chart.doubt ? { what: `chart ${chart.name}`, why: chart.doubt, origin } : [],
  );
  const refusals = [...build.unseen, ...doubts].map(({ what, why, origin }) => ({
    message: `${what} could not be read: ${why}`,
    origin: shown(origin),
  }));
  const manifests = build.manifests.map((manifest) => ({
    ...manifest,
    origin: shown(manifest.origin),
    edits: manifest.edits?.map((edit) => ({ ...edit, origin: shown(edit.origin) })),
  }));
  return { manifests, refusals };
}

/** Names files as `-f` does, and not from a root that the user never mentioned. */
function fromWorkingFolder(root: string): (origin: Origin) => Origin {
  const renamed = new Map<SourceFile, SourceFile>();
  const rename = (file: SourceFile): SourceFile =>
    new SourceFile(relative('.', join(root, file.path)), () => file.bytes);
  return (origin) =>
    origin.file.external ? origin : { ...origin, file: remember(renamed, origin.file, () => rename(origin.file)) };
}

function existing(path: string): string {
  if (!existsSync(path)) throw new UsageError(`${path} does not exist`);
  return realpathSync(path);
}

async function rendering<T>(
  root: string,
  tree: FileTree,
  { offline = false, onTask }: RenderSettings,
  pass: (renderers: Renderers) => T,
): Promise<T> {
  return withScratch((cacheFolder) => {
    const renderers = openRenderers({ root, tree, offline, sources: {}, wholeObjects: true, cacheFolder, onTask });
    return renderers.pending.settle(() => pass(renderers));
  });
}
