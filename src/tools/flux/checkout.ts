import { kustomizationsIn, sourceTop, withPath } from './source-top.ts';
// Which source stands for this checkout, where no bootstrap file says so.

import { groupBy, remember } from '../../base/collections.ts';
import { plural } from '../../base/words.ts';
import type { Manifest, ObjectRef } from '../../kube/object.ts';
import type { Guess } from '../../model/types.ts';
import { normaliseUrl, withoutCredentials } from '../../render/remote/url.ts';
import type { Survey } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt, withValue } from '../../repo/json.ts';
import { entryAt, joinPath } from '../../repo/tree.ts';
import { isExported } from '../candidates.ts';
import { sourceRefAt } from './api.ts';
import { holdersOf } from './holders.ts';
import type { FluxRoot } from './roots.ts';
import { appliedPathOf, ENTRY_NAME, syncFilesOf } from './roots.ts';

const GROUP = 'source.toolkit.fluxcd.io';

/** The addresses that this checkout is known by: its Git remotes, and what `[sources]` gives the root for. */
export function isOwnUrl({ config, gitRemotes }: Workspace, url: string): boolean {
  const declared = Object.entries(config.sources ?? {}).flatMap(([key, path]) => (joinPath(path) === '.' ? key : []));
  return [...declared, ...gitRemotes()].map(normaliseUrl).includes(normaliseUrl(url));
}

/** The addresses that sources of this kind and name are written with. */
function urlsOf({ survey }: Workspace, { kind, name }: ObjectRef): string[] {
  return survey
    .manifests(GROUP, kind)
    .flatMap(({ object }) => (object.metadata.name === name ? (textAt(object, 'spec', 'url') ?? []) : []));
}

export const pathOf = ({ object }: Manifest): string => appliedPathOf(object);
const sourceOf = ({ object }: Manifest): ObjectRef | undefined => sourceRefAt(object, 'spec', 'sourceRef');

/** An app's folder may have the same name in its own repository. Applied from here, the Kustomization would move itself. */
function isNamesake(workspace: Workspace, kustomization: Manifest): boolean {
  const { object, origin } = kustomization;
  const [path, ref] = [pathOf(kustomization), sourceOf(kustomization)];
  const target = textAt(object, 'spec', 'targetNamespace');
  if (!ref || !target || target === (object.metadata.namespace ?? target)) return false;
  if (path === '.' || !holdersOf(workspace, origin.file.path).has(path)) return false;
  const urls = urlsOf(workspace, ref);
  return urls.length > 0 && workspace.gitRemotes().length > 0 && !urls.some((url) => isOwnUrl(workspace, url));
}

export interface LikelySource {
  readonly ref: ObjectRef;
  /** Absent where a sync file, a remote or the config confirms it, or no file declares the source. */
  readonly guess?: Guess;
}

const likelySources = new WeakMap<Survey, LikelySource | undefined>();

/** The source with this checkout's address; else the one under which the most paths exist here. */
export function likelySource(workspace: Workspace): LikelySource | undefined {
  return remember(likelySources, workspace.survey, () => {
    const users = writtenKustomizations(workspace).flatMap((manifest) => {
      const ref = sourceOf(manifest);
      return ref && ref.kind !== 'ExternalArtifact' && !isNamesake(workspace, manifest)
        ? [{ ref, path: pathOf(manifest), file: manifest.origin.file }]
        : [];
    });
    const synced = syncFilesOf(workspace);
    const candidates = [...groupBy(users, ({ ref }) => `${ref.kind}/${ref.name}`).values()].map((group) => {
      const { ref } = group[0] as (typeof users)[number];
      const paths = group.map(({ path }) => path).filter((path) => path !== '.');
      const urls = urlsOf(workspace, ref);
      const found = paths.filter((path) => entryAt(workspace.tree, path)).length;
      const isOwn = group.some(({ file }) => synced.includes(file)) || urls.some((url) => isOwnUrl(workspace, url));
      return { ref, url: urls[0], isOwn, found, all: paths.length };
    });
    // Another repository can share a folder's name by chance, so a tie goes to the source that misses the fewest.
    const [best] = candidates
      .filter(({ isOwn, found }) => isOwn || found > 0)
      .sort(
        (left, right) =>
          Number(right.isOwn && right.found > 0) - Number(left.isOwn && left.found > 0) ||
          right.found - left.found ||
          left.all - right.all ||
          Number(right.ref.name === 'flux-system') - Number(left.ref.name === 'flux-system'),
      );
    if (!best) return undefined;
    const { ref, url, isOwn, found, all } = best;
    if (isOwn || !url) return { ref };
    // A fork or a mirror has another address and the same paths, so a remote only tips a close case.
    const isDenied = ref.kind === 'GitRepository' && workspace.gitRemotes().length > 0;
    const isClose = isDenied ? found * 2 <= all : found * 2 < all;
    const guess: Guess = {
      what: `${ref.kind} ${ref.name} is taken for this checkout, which has ${found} of its ${plural(all, 'path')}`,
      settledBy: { sources: { [withoutCredentials(url)]: '.' } },
      affects: isClose ? 'all' : 'assumptions',
    };
    return { ref, guess };
  });
}

/**
 * Whether a Kustomization, as it is written, applies a folder of this checkout. The path `./` exists in any source, so
 * for that path the source's name decides.
 */
export function isLocal(workspace: Workspace, kustomization: Manifest): boolean {
  const path = pathOf(kustomization);
  if (path !== '.') return !!entryAt(workspace.tree, path) && !isNamesake(workspace, kustomization);
  const ref = sourceOf(kustomization);
  if (!ref || textAt(kustomization.object, 'spec', 'path') === undefined) return false;
  const likely = likelySource(workspace)?.ref;
  if (likely) return ref.kind === likely.kind && ref.name === likely.name;
  return ref.kind === 'GitRepository' && ref.name === 'flux-system';
}

/** Their paths start at the top of the repository, wherever their source does. */
export function writtenKustomizations(workspace: Workspace): readonly Manifest[] {
  return remember(written, workspace.survey, () => {
    const top = sourceTop(workspace);
    const all = kustomizationsIn(workspace.survey).filter((each) => !isExported(each));
    return top === '.' ? all : all.map((each) => withPath(each, joinPath(top, pathOf(each))));
  });
}

const written = new WeakMap<Survey, readonly Manifest[]>();

/**
 * A guessed root's source is called flux-system. In a team's repository that name may be the platform's source instead,
 * which shows in that none of its paths is here.
 */
export function apartFromPlatform(workspace: Workspace, root: FluxRoot): FluxRoot {
  const { name } = root.source.object.metadata;
  const likely = root.declared ? undefined : likelySource(workspace)?.ref;
  if (!likely || likely.name === name) return root;
  const users = writtenKustomizations(workspace).filter((each) => sourceOf(each)?.name === name);
  if (users.length === 0 || users.some((each) => isLocal(workspace, each))) return root;
  const named = (manifest: Manifest, ...path: string[]): Manifest => ({
    ...manifest,
    object: withValue(manifest.object, [...path, 'name'], ENTRY_NAME),
  });
  return {
    ...root,
    source: named(root.source, 'metadata'),
    kustomization: named(root.kustomization, 'spec', 'sourceRef'),
  };
}
