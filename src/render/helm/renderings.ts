import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { remember } from '../../base/collections.ts';
import { messageOf } from '../../base/errors.ts';
import { findProgram } from '../../base/find-program.ts';
import type { JsonObject } from '../../repo/json.ts';
import type { Cache } from '../cache/cache.ts';
import { digestOf } from '../cache/digest.ts';
import { OBSTACLES } from '../obstacles.ts';
import type { Pending } from '../pending.ts';
import type { Dated, Downloads } from '../remote/downloads.ts';
import type { RenderOptions } from '../renderers.ts';
import type { RenderingPair } from './facts.ts';
import { type ChartFacts, type Knowledge, type Refused, type Rendering, servedOf } from './facts.ts';
import type { ChartRelease } from './release.ts';
import type { Prepared } from './renderer.ts';

interface CachedChart extends ChartFacts, Dated {
  readonly content: string;
}

interface CachedRendering {
  readonly rendering: Rendering;
  /** Which helm refused the chart. Another may not. */
  readonly refusedBy?: string;
}

export interface HelmKnowledge extends Knowledge, RenderingPair {
  /** Dependencies that the rendering lacks. */
  readonly missing: Prepared['missing'];
  readonly isAbsent?: boolean;
}

/** What the real helm makes of a release, by way of the cache. */
export class Renderings {
  readonly #charts = new Map<string, CachedChart | undefined>();
  readonly #renderings = new Map<string, RenderingPair | undefined>();
  readonly #preparing = new Map<string, Promise<Prepared | Refused>>();
  readonly #prepared = new Map<string, Prepared | Refused>();
  readonly #rendering = new Map<string, Promise<void>>();
  #helm?: { readonly build?: string };

  constructor(
    private readonly options: RenderOptions,
    private readonly cache: Cache,
    private readonly downloads: Downloads,
    private readonly pending: Pending,
  ) {}

  /** Undefined while it is under way. */
  of(release: ChartRelease): HelmKnowledge | Refused | undefined {
    const hopeless = !this.cache.holds('charts') && this.#obstacle(release);
    if (hopeless) return hopeless;
    const prepared = this.#prepared.get(release.keys().cache);
    if (prepared && 'status' in prepared) return prepared;
    const chart = this.#chart(release);
    const served = servedOf(chart?.asks ?? [], release.request.apis);
    const pair = chart && this.#stored(keyOf(release, chart, served));
    const known = pair && { name: chart.name, version: chart.version, asks: chart.asks, served, ...pair };
    if (known && (prepared || this.downloads.isFresh(chart)))
      return { ...known, missing: prepared?.missing ?? [], isAbsent: prepared?.isAbsent };
    const obstacle = this.#obstacle(release);
    if (obstacle) return known ? { ...known, missing: [] } : obstacle;
    this.pending.want(`chart ${release.keys().cache} ${prepared ? served.join() : '?'}`, () => this.#work(release));
    return undefined;
  }

  #obstacle({ local, remote }: ChartRelease): Refused | undefined {
    if (!local && !remote) return { status: 'unseen', message: 'its repository is not known' };
    const isOffline = !local && remote && this.options.offline && !this.downloads.stored(remote);
    const cause = isOffline ? 'offline' : this.#helmBuild() ? undefined : 'helm';
    return cause && { status: 'unseen', message: OBSTACLES[cause], cause };
  }

  #helmBuild(): string | undefined {
    this.#helm ??= { build: findHelm() };
    return this.#helm.build;
  }

  #chart({ keys }: ChartRelease): CachedChart | undefined {
    const cacheKey = keys().cache;
    if (!this.#charts.has(cacheKey) && !this.options.wholeObjects)
      this.#charts.set(cacheKey, this.cache.read<CachedChart>('charts', cacheKey));
    return this.#charts.get(cacheKey);
  }

  #stored(key: string): RenderingPair | undefined {
    if (!this.#renderings.has(key) && !this.options.wholeObjects) {
      const entry = this.cache.read<CachedRendering>('renderings', key);
      const holds = !entry?.refusedBy || entry.refusedBy === (this.#helmBuild() ?? entry.refusedBy);
      this.#renderings.set(key, entry && holds ? { rendering: entry.rendering, storable: entry.rendering } : undefined);
    }
    return this.#renderings.get(key);
  }

  async #work(release: ChartRelease): Promise<void> {
    const cacheKey = release.keys().cache;
    const { prepare } = await import('./renderer.ts');
    const prepared = await remember(this.#preparing, cacheKey, () => prepare(release, this.downloads));
    this.#prepared.set(cacheKey, prepared);
    if ('status' in prepared) return;
    const chart = { ...prepared.facts, content: prepared.content, expires: prepared.expires };
    this.#charts.set(cacheKey, chart);
    // A dependency that is missing now may be there next time.
    if (!prepared.gap && prepared.storableValues && !this.options.wholeObjects)
      this.cache.write('charts', cacheKey, chart);
    const served = servedOf(chart.asks, release.request.apis);
    const key = keyOf(release, chart, served);
    if (this.#stored(key)) return;
    await remember(this.#rendering, key, () => this.#render(release, prepared, served, key));
  }

  async #render(release: ChartRelease, prepared: Prepared, served: readonly string[], key: string): Promise<void> {
    const { render } = await import('./renderer.ts');
    const done = this.options.onTask?.(`rendering ${release.name} for ${release.request.releaseName}`);
    const whole = !!this.options.wholeObjects;
    // By way of JSON, so that this run sees just what the next one reads.
    const renderWith = async (values: JsonObject): Promise<Rendering> =>
      JSON.parse(JSON.stringify(await render(release, { ...prepared, values }, served, whole)));
    try {
      const { values, storableValues } = prepared;
      const rendering = await renderWith(values);
      if (whole || !storableValues) return void this.#renderings.set(key, { rendering });
      // Only what helm made without seeing a Secret's value is ever stored.
      const storable = storableValues === values ? rendering : uninspected(await renderWith(storableValues), rendering);
      const isExact = storable === rendering || isDeepStrictEqual(storable, uninspected(rendering, storable));
      this.#renderings.set(key, { rendering: isExact ? storable : rendering, storable });
      const refusedBy = storable.status === 'rendered' ? undefined : this.#helmBuild();
      if (isExact) this.cache.write('renderings', key, { rendering: storable, refusedBy } satisfies CachedRendering);
    } catch (error) {
      this.#renderings.set(key, { rendering: { status: 'unseen', message: release.mask(messageOf(error)) } });
    } finally {
      done?.();
    }
  }
}

/** An inspection that comes out otherwise in `other` has been shaped by a Secret's value or by its marker. */
function uninspected(rendering: Rendering, other: Rendering): Rendering {
  if (rendering.status !== 'rendered') return rendering;
  const theirs = other.status === 'rendered' ? other.templates : [];
  const templates = rendering.templates.map(({ inspection, ...fact }, index) =>
    isDeepStrictEqual(inspection, theirs[index]?.inspection) ? { ...fact, inspection } : { ...fact, inspection: {} },
  );
  return { ...rendering, templates };
}

function keyOf({ keys }: ChartRelease, { content }: CachedChart, served: readonly string[]): string {
  return digestOf([keys().cache, content, served]);
}

/** Tells one build of helm from another without starting it. */
function findHelm(): string | undefined {
  const path = findProgram('helm');
  const file = path && statSync(path);
  return file && `${file.size}-${file.mtimeMs}`;
}
