import { remember } from '../../base/collections.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { secretMasker } from '../../base/secrets.ts';
import { type Json, listAt, textAt, valueAt } from '../../repo/json.ts';
import { byteOrder, type FileTree } from '../../repo/tree.ts';
import type { LazyFiles } from '../cache/pack.ts';
import type { RenderingPair } from '../helm/facts.ts';
import { type ChartFacts, type Knowledge, servedOf } from '../helm/facts.ts';
import { type ChartRelease, labelOfRelease, titleOfChart } from '../helm/release.ts';
import type { Lookup } from '../pending.ts';
import { idOf, titleOf } from '../remote/source.ts';
import type { RemoteSource } from '../remote/types.ts';
import {
  decodeChart,
  decodeRendering,
  decodeVariants,
  encodeChart,
  entryKeyOf,
  LOCK_VERSION,
  print,
} from './format.ts';
import type { Recordings } from './live.ts';
import { decodeRecordings, encodeRecordings, LiveLock, recordingKeyOf } from './live.ts';
import { decodeRemote, encodeRemote, lockedPaths } from './remote-entry.ts';
import type { StaleEntry } from './stale-entry.ts';
import { withTokensFilled } from './tokens.ts';
import { LOCK_FILE, type LockOptions, type LockState, type LockText } from './types.ts';

const UPGRADE = 'upgrade coldstart';

interface ChartQuestion {
  readonly release: ChartRelease;
  readonly fromHelm: Lookup<Knowledge & RenderingPair>;
  /** What the entry for these very inputs says, if there is one. */
  readonly locked?: ChartFacts & { readonly knowledge?: Knowledge };
}

interface AskedChart {
  readonly release: ChartRelease;
  /** By the capabilities served. */
  readonly variants: Map<string, Knowledge>;
  /** Why the entry for these very inputs did not fit when last asked. */
  misfit?: string;
  /** Why helm had no answer. */
  why?: string;
}

interface AskedRemote {
  readonly source: RemoteSource;
  /** `files` hold no Secret value. `read` fills with the paths that the run reads. */
  readonly content: Lookup<{ readonly files: LazyFiles; readonly read: ReadonlySet<string> }>;
}

interface Entries {
  readonly charts: Map<string, Json>;
  readonly remotes: Map<string, Json>;
  readonly recordings: Recordings;
}

/** Reads coldstart.lock, and gathers what the next one must hold. */
export class Lock implements LockState {
  readonly live = new LiveLock(() => this.#read().recordings);
  #entries?: Entries;
  /** Why the file that is there cannot be used. */
  #flaw?: string;
  #isNewer = false;
  readonly #questions: ChartQuestion[] = [];
  readonly #remotes = new Map<string, AskedRemote>();
  readonly #missingFiles: StaleEntry[] = [];

  constructor(
    private readonly tree: FileTree,
    private readonly notify: (notice: string) => void,
  ) {}

  /** What the lock file knows of a release. `fromHelm` is helm's own answer. */
  chart(release: ChartRelease, fromHelm: ChartQuestion['fromHelm']): (Knowledge & RenderingPair) | undefined {
    const locked = this.#locked(release);
    this.#questions.push({ release, fromHelm, locked });
    if (!locked?.knowledge) return undefined;
    const entry = this.#read().charts.get(inputsOf(release)) ?? null;
    const filled = withTokensFilled(entry, release.request.secrets);
    const { served, rendering: storable } = locked.knowledge;
    if (filled === entry) return { ...locked.knowledge, storable };
    return { ...decodeChart(filled), served, rendering: decodeRendering(filled, served) ?? storable, storable };
  }

  #locked(release: ChartRelease): ChartQuestion['locked'] {
    const { charts } = this.#read();
    const entry = charts.size > 0 && charts.get(inputsOf(release));
    if (!entry) return undefined;
    const facts = decodeChart(entry);
    const served = servedOf(facts.asks, release.request.apis);
    const rendering = decodeRendering(entry, served);
    return { ...facts, knowledge: rendering && { ...facts, served, rendering } };
  }

  #askedCharts(): Map<string, AskedChart> {
    const charts = new Map<string, AskedChart>();
    for (const { release, fromHelm, locked } of this.#questions) {
      const asked = remember(charts, inputsOf(release), (): AskedChart => ({ release, variants: new Map() }));
      const rendered = 'value' in fromHelm ? fromHelm.value : undefined;
      if ('unseen' in fromHelm) asked.why = fromHelm.unseen;
      if (locked) asked.misfit = misfitOf(locked, rendered);
      const best = rendered ? lockableOf(rendered) : locked?.knowledge;
      if (best) asked.variants.set(best.served.join(), best);
    }
    return charts;
  }

  remote(source: RemoteSource): LazyFiles | undefined {
    const entry = this.#entryOf(source);
    const what = titleOf(source);
    const onMissing = (path: string): void => void this.#missingFiles.push({ what, why: `it lacks ${path}` });
    return entry ? decodeRemote(entry, what, onMissing) : undefined;
  }

  /** A source whose ref is not written may be locked with none. */
  #entryOf(source: RemoteSource): Json | undefined {
    const { remotes } = this.#read();
    const asWritten = source.type === 'git' && source.isRefImplied ? { ...source, ref: undefined } : source;
    return remotes.get(keyOf(source)) ?? remotes.get(keyOf(asWritten));
  }

  noteRemote(source: RemoteSource, content: AskedRemote['content']): void {
    this.#remotes.set(keyOf(source), { source, content });
  }

  stale(): StaleEntry[] {
    return [...this.#staleRenderings(), ...this.live.stale()];
  }

  #staleRenderings(): StaleEntry[] {
    if (this.#questions.length + this.#remotes.size === 0) return [];
    const { charts, remotes } = this.#read();
    if (charts.size + remotes.size === 0) return [];
    const asked = this.#askedCharts();
    const oldReleases = new Set(unasked(charts, asked).map((entry) => textAt(entry, 'release')));
    const oldPlaces = new Set(unasked(remotes, this.#remotes).map((entry) => textAt(entry, 'place')));
    const ofCharts = [...asked].flatMap(([key, { release, misfit }]) => {
      const changed = !charts.has(key) && oldReleases.has(labelOfRelease(release));
      const why = changed ? 'its chart or its values have changed' : misfit;
      return why ? [{ what: `release ${labelOfRelease(release)}`, why, origin: release.request.origin }] : [];
    });
    const ofRemotes = [...this.#remotes]
      .filter(([, { source }]) => !this.#entryOf(source) && oldPlaces.has(placeOf(source)))
      .map(([, { source }]) => ({ what: titleOf(source), why: 'it was locked at another revision' }));
    const all: StaleEntry[] = [...ofCharts, ...ofRemotes, ...this.#missingFiles];
    return [...new Map(all.map((each) => [each.what, each])).values()].sort((a, b) => byteOrder(a.what, b.what));
  }

  write(options: LockOptions = {}): LockText {
    const secrets = options.secrets ?? [];
    // Addresses are only for the reader, and a Secret's value may be part of any.
    const shown = (address: string): string | undefined => (secrets.length > 0 ? undefined : address);
    const old = this.#read();
    if (this.#isNewer) throw new UsageError(`${LOCK_FILE} is from a later release: ${this.#flaw}`, UPGRADE);
    if (options.partial && this.#flaw)
      throw new UsageError(
        `cannot keep the other entries of ${LOCK_FILE}: ${this.#flaw}`,
        'run coldstart lock with no path',
      );
    // Only a cluster can give these back, and a conflict in a merge is easy to resolve.
    if (this.#flaw && this.tree.file(LOCK_FILE)?.text.includes('"liveClusters"'))
      throw new UsageError(
        `cannot keep what was recorded from a cluster in ${LOCK_FILE}: ${this.#flaw}`,
        'correct the file, or delete it and run coldstart lock --live',
      );
    const recordings = options.recordings ?? old.recordings;
    const leftOut: string[] = [];
    const asked = this.#askedCharts();
    const charts = [...asked].flatMap(([inputs, { release, variants, why }]) => {
      const kept = options.partial ? decodeVariants(old.charts.get(inputs) ?? null) : [];
      const ordered = withOthers(variants, kept).sort((left, right) =>
        byteOrder(right.served.join(), left.served.join()),
      );
      const facts = ordered.length > 0 && encodeChart(ordered);
      const isRecorded = recordings.charts.some((each) => each.inputs === recordingKeyOf(release));
      if ((!facts || variants.size === 0) && !isRecorded)
        leftOut.push(`release ${labelOfRelease(release)}: ${why ?? "it cannot be rendered without a Secret's value"}`);
      return facts ? [{ release: labelOfRelease(release), chart: shown(titleOfChart(release)), inputs, ...facts }] : [];
    });
    const lacksRelease = leftOut.length > 0;
    const remotes = [...this.#remotes].flatMap(([inputs, { source, content }]) => {
      if ('unseen' in content) {
        leftOut.push(`${titleOf(source)}: ${content.unseen}`);
        return [];
      }
      const { files, read } = content.value;
      const before = old.remotes.get(inputs);
      const wanted = new Set([...read, ...(options.partial ? lockedPaths(before) : [])]);
      const title = shown(titleOf(source));
      return [{ source: title, place: placeOf(source), inputs, ...encodeRemote(files, wanted, before) }];
    });
    const section = (fresh: object[], kept: Json[], name: string): unknown[] => {
      const rank = (entry: unknown): string => `${textAt(entry, name)} ${textAt(entry, 'inputs')}`;
      return [...fresh, ...(options.partial ? kept : [])].sort((left, right) => byteOrder(rank(left), rank(right)));
    };
    const live = encodeRecordings(recordings);
    const content = {
      lockVersion: live ? LOCK_VERSION : 1,
      charts: section(charts, unasked(old.charts, asked), 'release'),
      remotes: section(remotes, unasked(old.remotes, this.#remotes), 'source'),
      ...live,
    };
    return {
      text: `${print(content)}\n`,
      releases: content.charts.length + recordings.charts.length,
      remotes: content.remotes.length,
      lacksRelease,
      leftOut: [...new Set(leftOut)].map(secretMasker(secrets, 'us')).sort(),
    };
  }

  #read(): Entries {
    if (this.#entries) return this.#entries;
    const content = this.#parse();
    const byInputs = (key: string): Map<string, Json> =>
      new Map(listAt(content, key).map((entry) => [textAt(entry, 'inputs') ?? '', entry]));
    this.#entries = { charts: byInputs('charts'), remotes: byInputs('remotes'), recordings: decodeRecordings(content) };
    return this.#entries;
  }

  #parse(): Json {
    const file = this.tree.file(LOCK_FILE);
    try {
      const content: Json = file ? JSON.parse(file.text) : null;
      const version = valueAt(content, 'lockVersion');
      this.#isNewer = typeof version === 'number' && version > LOCK_VERSION;
      if (file && version !== 1 && version !== LOCK_VERSION)
        throw new Error(`this coldstart reads lockVersion 1 and ${LOCK_VERSION}`);
      return content;
    } catch (error) {
      this.#flaw = error instanceof SyntaxError ? 'it is not valid JSON' : messageOf(error);
      this.notify(`${LOCK_FILE} is not used: ${this.#flaw}; ${this.#isNewer ? UPGRADE : 'run coldstart lock'}`);
      return null;
    }
  }
}

/** Where a Secret's value shapes a release, the lock file gets the rendering with markers, and no error rests on that. */
function lockableOf({ storable, ...knowledge }: Knowledge & RenderingPair): Knowledge | undefined {
  if (storable === knowledge.rendering) return knowledge;
  if (storable?.status !== 'rendered' || knowledge.rendering.status !== 'rendered') return undefined;
  return { ...knowledge, rendering: { ...storable, doubt: `${LOCK_FILE} has it without the values from Secrets` } };
}

function unasked(entries: ReadonlyMap<string, Json>, asked: ReadonlyMap<string, unknown>): Json[] {
  return [...entries].filter(([key]) => !asked.has(key)).map(([, entry]) => entry);
}

/** Another cluster may have the same release and serve other APIs. Its renderings hold while the version does. */
function withOthers(variants: ReadonlyMap<string, Knowledge>, kept: readonly Knowledge[]): Knowledge[] {
  const fresh = [...variants.values()];
  const holds = ({ version, served }: Knowledge): boolean =>
    !variants.has(served.join()) && fresh.every((each) => each.version === version);
  return [...fresh, ...kept.filter(holds)];
}

function misfitOf(locked: NonNullable<ChartQuestion['locked']>, rendered: Knowledge | undefined): string | undefined {
  if (rendered && rendered.version !== locked.version)
    return `the chart is now ${rendered.version}, not ${locked.version}`;
  return locked.knowledge ? undefined : 'it has no rendering for the APIs that the cluster now serves';
}

function inputsOf(release: ChartRelease): string {
  return entryKeyOf(release.keys().lock);
}

function keyOf(source: RemoteSource): string {
  return entryKeyOf(idOf(source));
}

/** The same at every revision. */
function placeOf({ url }: RemoteSource): string {
  return keyOf({ type: 'url', url });
}
