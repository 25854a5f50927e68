import type { FileTree } from '../repo/tree.ts';
import type { Charts } from './chart.ts';
import type { Kustomizer } from './kustomize/types.ts';
import type { LockState } from './lock/types.ts';
import type { Pending } from './pending.ts';
import type { Remotes } from './remote/types.ts';

export interface RenderOptions {
  /** The repository's folder on disk. */
  readonly root: string;
  readonly tree: FileTree;
  /** No network. Local charts, the cache and the lock file still serve. */
  readonly offline: boolean;
  /** `[sources]` of the config: URL to folder, relative to the root. */
  readonly sources: Readonly<Record<string, string>>;
  /** Charts give whole objects, as `render` and `crds` need them. These are never cached. */
  readonly wholeObjects?: boolean;
  /** Ask again what versions, branches, ranges and tags stand for, however recently the cache did. */
  readonly refresh?: boolean;
  /** In place of the user's cache. With an empty one, nothing stale or cut down can stand in for a download. */
  readonly cacheFolder?: string;
  /** Told when slow work starts; the returned function is called when it ends. */
  readonly onTask?: (title: string) => () => void;
}

/** Everything that turns files and references into objects. One set serves all clusters of a run. */
export interface Renderers {
  readonly pending: Pending;
  readonly remotes: Remotes;
  readonly charts: Charts;
  readonly kustomize: Kustomizer;
  readonly lock: LockState;
  /** One-line messages for stderr, such as a cache that cannot be written or a stale lock entry. Ask after the run. */
  notices(options?: { readonly withoutLock?: boolean }): string[];
}
