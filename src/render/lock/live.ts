// The part of coldstart.lock that `lock --live` recorded. Only that command changes it.

import { groupBy } from '../../base/collections.ts';
import type { KubeObject } from '../../kube/object.ts';
import { describe, isKubeObject, refOf } from '../../kube/object.ts';
import { imagesOf, podTemplatePath } from '../../kube/pod.ts';
import type { Json } from '../../repo/json.ts';
import { listAt, textAt, textsAt } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';
import { digestOf } from '../cache/digest.ts';
import type { Knowledge } from '../helm/facts.ts';
import type { ChartRelease } from '../helm/release.ts';
import { labelOfRelease } from '../helm/release.ts';
import { decodeVariants, encodeChart, entryKeyOf } from './format.ts';
import type { StaleEntry } from './stale-entry.ts';

/** What one release had installed. */
export interface RecordedChart {
  /** As `namespace/name`. */
  readonly release: string;
  /** From `recordingKeyOf`. */
  readonly inputs: string;
  /** The entries of the clusters that it was seen on. */
  readonly clusters: readonly string[];
  readonly knowledge: Knowledge;
}

/** What a workload, or the controller of a custom resource, had created by itself. */
export interface RecordedOperator {
  /** The workload or resource, as findings name it. */
  readonly operator: string;
  /** From `operatorKeyOf`. */
  readonly inputs: string;
  readonly objects: readonly KubeObject[];
}

export interface RecordedCluster {
  readonly entry: string;
  readonly kubernetes?: string;
  readonly engineVersion?: string;
  /** What Kubernetes and the platform serve without a CRD, beyond what every cluster does, as `group/version/Kind`. */
  readonly apis: readonly string[];
  /** The CRDs, namespaces and classes that the platform made. */
  readonly objects: readonly KubeObject[];
  readonly operators: readonly RecordedOperator[];
}

export interface Recordings {
  readonly charts: readonly RecordedChart[];
  readonly clusters: readonly RecordedCluster[];
}

/** The key of a rendering lacks the name and version of a chart whose repository is not known. */
export function recordingKeyOf({ keys, name, version, request }: ChartRelease): string {
  return entryKeyOf(digestOf([keys().lock, name, version, !!request.skipsCrds]));
}

/** What a workload registers hangs on its images, and what a resource brings about on its spec. */
export function operatorKeyOf(object: KubeObject): string {
  return entryKeyOf(digestOf(podTemplatePath(object) ? imagesOf(object) : (object.spec ?? null)));
}

/** Damaged entries are left out. */
export function decodeRecordings(content: Json): Recordings {
  const objectsOf = (entry: Json): KubeObject[] => listAt(entry, 'objects').filter(isKubeObject);
  const charts = listAt(content, 'liveCharts').flatMap((entry) => {
    const [[knowledge], release, inputs] = [decodeVariants(entry), textAt(entry, 'release'), textAt(entry, 'inputs')];
    return knowledge && release && inputs ? { release, inputs, clusters: textsAt(entry, 'clusters'), knowledge } : [];
  });
  const operators = groupBy(listAt(content, 'liveOperators'), (each) => textAt(each, 'cluster'));
  const clusters = listAt(content, 'liveClusters').map((cluster) => ({
    entry: textAt(cluster, 'entry') ?? '',
    kubernetes: textAt(cluster, 'kubernetes'),
    engineVersion: textAt(cluster, 'engineVersion'),
    apis: textsAt(cluster, 'apis'),
    objects: objectsOf(cluster),
    operators: (operators.get(textAt(cluster, 'entry')) ?? []).map((each) => ({
      operator: textAt(each, 'operator') ?? '',
      inputs: textAt(each, 'inputs') ?? '',
      objects: objectsOf(each),
    })),
  }));
  return { charts, clusters };
}

/** The sections of the file. Undefined where nothing was recorded. */
export function encodeRecordings({ charts, clusters }: Recordings): object | undefined {
  if (charts.length + clusters.length === 0) return undefined;
  const sorted = <T>(items: readonly T[], rank: (item: T) => string): T[] =>
    items.toSorted((left, right) => byteOrder(rank(left), rank(right)));
  const ordered = sorted(clusters, ({ entry }) => entry);
  return {
    liveClusters: ordered.map(({ entry, kubernetes, engineVersion, apis, objects }) => ({
      entry,
      kubernetes,
      engineVersion,
      apis,
      objects,
    })),
    liveCharts: sorted(charts, ({ release, inputs }) => `${release} ${inputs}`).map(
      ({ release, inputs, clusters, knowledge }) => ({
        release,
        inputs,
        clusters: clusters.toSorted(),
        // By way of the decoder, so that a fresh entry and one that was read print alike.
        ...encodeChart(decodeVariants(JSON.parse(JSON.stringify(encodeChart([knowledge]))))),
      }),
    ),
    liveOperators: ordered.flatMap(({ entry, operators }) =>
      sorted(operators, ({ operator }) => operator).map(({ operator, inputs, objects }) => ({
        cluster: entry,
        operator,
        inputs,
        objects,
      })),
    ),
  };
}

/** Answers from the recordings, and notes which releases want one and which recordings no longer fit. */
export class LiveLock {
  readonly #asked: ChartRelease[] = [];
  readonly #changedOperators = new Set<string>();

  constructor(private readonly read: () => Recordings) {}

  get recordings(): Recordings {
    return this.read();
  }

  /** Ask for a release of which nothing exact is known otherwise. */
  chart(release: ChartRelease): Knowledge | undefined {
    if (!release.request.isTrial) this.#asked.push(release);
    const { charts } = this.read();
    // A key takes a digest of all the values, which most runs can do without.
    const key = charts.length > 0 && recordingKeyOf(release);
    return charts.find(({ inputs }) => inputs === key)?.knowledge;
  }

  /** The releases that `chart` was asked about, by key. */
  get wanted(): ReadonlyMap<string, ChartRelease> {
    return new Map(this.#asked.map((release) => [recordingKeyOf(release), release]));
  }

  cluster(entry: string): SeenCluster | undefined {
    const recorded = this.read().clusters.find((each) => each.entry === entry);
    if (!recorded) return undefined;
    const byName = new Map(recorded.operators.map((each) => [each.operator, each]));
    const registeredBy = (object: KubeObject): readonly KubeObject[] => {
      const { kind, namespace, name } = refOf(object);
      // A chart may leave a namespace on a resource that has none.
      const found = byName.get(describe({ kind, namespace, name })) ?? byName.get(describe({ kind, name }));
      if (!found || found.inputs === operatorKeyOf(object)) return found?.objects ?? [];
      this.#changedOperators.add(found.operator);
      return [];
    };
    return { ...recorded, registeredBy };
  }

  stale(): StaleEntry[] {
    const { charts } = this.read();
    const wanted = charts.length > 0 ? this.wanted : new Map<string, ChartRelease>();
    const old = new Set(charts.filter(({ inputs }) => !wanted.has(inputs)).map(({ release }) => release));
    const changed = [...wanted].filter(
      ([key, release]) => old.has(labelOfRelease(release)) && !charts.some(({ inputs }) => inputs === key),
    );
    return [
      ...changed.map(([, release]) => ({
        what: `release ${labelOfRelease(release)}`,
        why: 'its chart or its values have changed',
        origin: release.request.origin,
      })),
      ...[...this.#changedOperators].map((what) => ({ what, why: 'its images or its spec have changed' })),
    ].map((entry) => ({ ...entry, isLive: true }));
  }
}

/** A recorded cluster, as the model asks about it. */
export interface SeenCluster extends Omit<RecordedCluster, 'operators'> {
  registeredBy(object: KubeObject): readonly KubeObject[];
}
