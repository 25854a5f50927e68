import { remember } from '../../base/collections.ts';
import { messageOf } from '../../base/errors.ts';
import type { Cache } from '../cache/cache.ts';
import { type Files, type LazyFiles, openPack, pack } from '../cache/pack.ts';
import { OFFLINE } from '../obstacles.ts';
import type { Lookup } from '../pending.ts';
import type { RenderOptions } from '../renderers.ts';
import type { Indexes } from './chart-repository.ts';
import { AbsentError, idOf, titleOf } from './source.ts';
import type { RemoteSource } from './types.ts';
import { withoutCredentials } from './url.ts';

const MINUTE = 60 * 1000;
/** How long a source is taken to stand still. Authors do publish a version again, with other content. */
const FRESH_FOR_MS = { nothing: 10 * MINUTE, version: 24 * 60 * MINUTE };

export interface Dated {
  /** When to fetch it again. Absent for a commit or a digest, which cannot change. */
  readonly expires?: number;
}

export interface Download extends Dated {
  readonly files: LazyFiles;
  /** The files that hold Secret values, each with a copy that does not. From the cache, `files` has only that copy. */
  readonly withheld: LazyFiles;
  readonly cached: boolean;
}

interface Pointer extends Dated {
  readonly digest: string;
  readonly withheld: readonly string[];
}

/** Remote content by way of the cache. Each source is fetched at most once in a run. */
export class Downloads {
  readonly #stored = new Map<string, Download | undefined>();
  readonly #fetches = new Map<string, Promise<Lookup<Download>>>();
  readonly #indexes: Indexes = new Map();

  constructor(
    private readonly options: RenderOptions,
    private readonly cache: Cache,
    private readonly notify: (notice: string) => void,
  ) {}

  isFresh({ expires }: Dated): boolean {
    if (expires === undefined || this.options.offline) return true;
    // The upper bound is for an entry that was written under a wrong clock.
    return !this.options.refresh && Date.now() < expires && expires <= Date.now() + FRESH_FOR_MS.version;
  }

  /** What the cache has, however old. */
  stored(source: RemoteSource): Download | undefined {
    if (!this.cache.holds('downloads')) return undefined;
    const id = idOf(source);
    return remember(this.#stored, id, () => {
      const pointer = this.cache.read<Pointer>('downloads', id);
      const files = pointer && openPack(this.cache.use('packs', pointer.digest));
      const paths = new Set(pointer?.withheld);
      const withheld = new Map(files && [...files].filter(([path]) => paths.has(path)));
      return files && { files, withheld, expires: pointer.expires, cached: true };
    });
  }

  /** From the cache while that is fresh, else from the network. */
  async get(source: RemoteSource): Promise<Lookup<Download>> {
    const stored = this.stored(source);
    return stored && this.isFresh(stored) ? { value: stored } : this.fetch(source);
  }

  /** From the network; if that fails, whatever the cache has. */
  fetch(source: RemoteSource): Promise<Lookup<Download>> {
    if (this.options.offline) return Promise.resolve(OFFLINE);
    const id = idOf(source);
    return remember(this.#fetches, id, () => this.#fetch(source, id));
  }

  async #fetch(source: RemoteSource, id: string): Promise<Lookup<Download>> {
    const done = this.options.onTask?.(`downloading ${titleOf(source)}`);
    try {
      const { fetchSource, withoutSecretValues } = await import('./fetcher.ts');
      const { files, pinned, chart } = await fetchSource(source, this.#indexes);
      const copies: Files = chart ? new Map() : withoutSecretValues(files);
      const { digest, bytes } = pack(new Map([...files, ...copies]));
      const expires = pinned === 'content' ? undefined : Date.now() + FRESH_FOR_MS[pinned];
      this.cache.writeBytes('packs', digest, bytes);
      this.cache.write('downloads', id, { digest, expires, withheld: [...copies.keys()] } satisfies Pointer);
      const lazy = (each: Files): LazyFiles => new Map([...each].map(([path, content]) => [path, () => content]));
      return { value: { files: lazy(files), withheld: lazy(copies), expires, cached: false } };
    } catch (error) {
      const why = withoutCredentials(messageOf(error));
      const stored = this.stored(source);
      if (stored) this.notify(`could not fetch ${titleOf(source)} (${why}); using the copy in the cache`);
      return stored ? { value: stored } : { unseen: why, isAbsent: error instanceof AbsentError && error.absence };
    } finally {
      done?.();
    }
  }
}
