import { Cache, cacheFolder } from './cache/cache.ts';
import { ChartKnowledge } from './helm/charts.ts';
import { Releases } from './helm/release.ts';
import { Renderings } from './helm/renderings.ts';
import { createKustomizer } from './kustomize/index.ts';
import { Lock } from './lock/lock.ts';
import { LOCK_FILE } from './lock/types.ts';
import { Pending } from './pending.ts';
import { Downloads } from './remote/downloads.ts';
import { LocalCopies } from './remote/local-copies.ts';
import { RemoteKnowledge } from './remote/remotes.ts';
import type { Renderers, RenderOptions } from './renderers.ts';

export function openRenderers(options: RenderOptions): Renderers {
  const noted = new Set<string>();
  const notify = (notice: string): void => void noted.add(notice);
  const ofLock = new Set<string>();
  const pending = new Pending();
  const cache = new Cache(options.cacheFolder ?? cacheFolder(), notify, options.offline);
  const lock = new Lock(options.tree, (notice) => void ofLock.add(notice));
  const copies = new LocalCopies(options, notify);
  const downloads = new Downloads(options, cache, notify);
  const remotes = new RemoteKnowledge(copies, downloads, lock, pending, options);
  const renderings = new Renderings(options, cache, downloads, pending);
  const charts = new ChartKnowledge(new Releases(copies), renderings, lock, !!options.wholeObjects);
  const notices: Renderers['notices'] = ({ withoutLock } = {}) => {
    if (withoutLock) return [...noted].sort();
    const stale = lock
      .stale()
      .map(
        ({ what, why, isLive }) =>
          `${LOCK_FILE} is stale for ${what}: ${why}; run coldstart lock${isLive ? ' --live once the cluster runs that' : ''}`,
      );
    return [...[...noted, ...ofLock].sort(), ...stale];
  };
  return { pending, remotes, charts, kustomize: createKustomizer({ pending, remotes, charts }), lock, notices };
}
