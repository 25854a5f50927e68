// A request with its chart located, and the keys under which its facts are stored.

import { remember } from '../../base/collections.ts';
import { splitReference } from '../../base/reference.ts';
import { secretMasker } from '../../base/secrets.ts';
import { sha256 } from '../../base/sha256.ts';
import { essenceRules } from '../../kube/essence.ts';
import { withheldAt } from '../../kube/secret-paths.ts';
import { type JsonObject, textAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { type FileTree, joinPath } from '../../repo/tree.ts';
import { digestOf } from '../cache/digest.ts';
import type { ChartRequest, ChartSource } from '../chart.ts';
import type { LocalCopies, TreePath } from '../remote/local-copies.ts';
import { idOf, titleOf } from '../remote/source.ts';
import type { OciSource, RepositoryChart } from '../remote/types.ts';
import { findLocalChart, type LocalChart, nameOfLocal } from './local-chart.ts';

export interface ChartRelease {
  readonly request: ChartRequest;
  readonly name: string;
  readonly version?: string;
  /** With neither of these two, the chart is nowhere that we know. */
  readonly local?: LocalChart;
  readonly remote?: RepositoryChart | OciSource;
  /** The request's values files that the tree has, by field and path. */
  readonly valuesFiles: ReadonlyMap<string, SourceFile>;
  /** Hides the request's Secret values in a message. */
  readonly mask: (message: string) => string;
  /** Worked out on first use: a run with no helm, cache or lock file needs none. */
  readonly keys: () => Keys;
}

interface Keys {
  /** Of all that the user wrote. The same in every checkout. */
  readonly lock: string;
  /** Also of what only this machine has: copies under `[sources]`, archives from `helm dependency build`. */
  readonly cache: string;
}

interface Located {
  readonly chart: LocalChart;
  readonly portable: string;
  readonly exact: string;
}

let rules: string | undefined;

export class Releases {
  readonly #located = new WeakMap<FileTree, Map<string, Located | undefined>>();
  readonly #latest = new WeakMap<JsonObject, ChartRelease>();

  constructor(private readonly copies: LocalCopies) {}

  /** Throws a LimitError. */
  of(request: ChartRequest): ChartRelease {
    // Each request comes again with the APIs that the cluster turns out to serve, which are in no key.
    const earlier = this.#latest.get(request.values);
    if (earlier && isSameButForApis(earlier.request, request)) return { ...earlier, request };
    const release = this.#make(request);
    this.#latest.set(request.values, release);
    return release;
  }

  #make(request: ChartRequest): ChartRelease {
    const { chart, releaseName, namespace, values, kubeVersion, defaultValuesFiles } = request;
    const remote = remoteOf(chart);
    const place = chart.type === 'tree' ? chart : remote && this.copies.findChart(remote);
    const located = place && this.#locate(place);
    const valuesFiles = chart.type === 'tree' ? valuesFilesOf(request, chart) : new Map<string, SourceFile>();
    const files = [defaultValuesFiles, request.valuesFiles, [...valuesFiles.values()].map(fingerprint)];
    let keys: Keys | undefined;
    const makeKeys = (): Keys => {
      const lock = digestOf({
        chart: remote ? idOf(remote) : located?.portable,
        files,
        postRenderers: request.postRenderers?.map(({ fields, includeHooks }) => [fields, includeHooks === true]) ?? [],
        settings: [releaseName, namespace, kubeVersion, !!request.templateOnly, !!request.skipsSchema],
        secrets: request.secrets?.toSorted() ?? [],
        values,
      });
      rules ??= sha256(essenceRules());
      return {
        lock,
        cache: digestOf([lock, located?.exact, rules, request.postRenderers?.map(({ includeHooks }) => includeHooks)]),
      };
    };
    return {
      ...namesOf(chart, located?.chart),
      request,
      local: located?.chart,
      remote,
      valuesFiles,
      mask: (message) => secretMasker(request.secrets ?? [], 'another-program')(message),
      keys: () => {
        keys ??= makeKeys();
        return keys;
      },
    };
  }

  #locate(place: TreePath): Located | undefined {
    const inTree = remember(this.#located, place.tree, () => new Map<string, Located | undefined>());
    return remember(inTree, place.path, () => {
      const chart = findLocalChart(place, this.copies);
      return chart && { chart, portable: digestOfChart(chart, false), exact: digestOfChart(chart, true) };
    });
  }
}

function isSameButForApis(one: ChartRequest, other: ChartRequest): boolean {
  const fields = Object.keys({ ...one, ...other }) as (keyof ChartRequest)[];
  return fields.every((field) => field === 'apis' || one[field] === other[field]);
}

/** The release as it may be stored: itself, a copy with markers for its Secret values, or none. */
export function storableOf(release: ChartRelease): ChartRelease | undefined {
  const { secretPaths = [] } = release.request;
  if (secretPaths.length === 0) return release;
  const values = withheldAt(release.request.values, secretPaths);
  return values && { ...release, request: { ...release.request, values, secretPaths: [] } };
}

export function labelOfRelease({ request }: ChartRelease): string {
  return `${request.namespace}/${request.releaseName}`;
}

/** Where the chart is from, for messages. */
export function titleOfChart({ remote, request: { chart } }: ChartRelease): string {
  return remote ? titleOf(remote) : chart.type === 'tree' ? joinPath(chart.path) : namesOf(chart).name;
}

export function namesOf(chart: ChartSource, local?: LocalChart): { name: string; version?: string } {
  if (chart.type === 'repository') return { name: chart.name, version: chart.version };
  if (chart.type === 'tree')
    return {
      name: nameOfLocal(local ?? { path: chart.path, metadata: null }),
      version: textAt(local?.metadata, 'version'),
    };
  const { name, tag } = splitReference(chart.url.replace(/\/+$/, ''));
  const version = chart.semver || chart.tag || tag;
  return { name, version: version === 'latest' ? undefined : version };
}

function remoteOf(chart: ChartSource): RepositoryChart | OciSource | undefined {
  if (chart.type !== 'repository') return chart.type === 'oci' ? chart : undefined;
  const { url, name, version, insecure } = chart;
  return url ? { type: 'repository', url, name, version: version || '*', insecure } : undefined;
}

function valuesFilesOf(request: ChartRequest, { tree, path }: TreePath): Map<string, SourceFile> {
  const found = [
    ...(request.defaultValuesFiles?.paths ?? []).map(
      (each) => [`defaultValuesFiles ${each}`, tree.file(joinPath(each))] as const,
    ),
    ...(request.valuesFiles?.paths ?? []).map(
      (each) => [`valuesFiles ${each}`, tree.file(joinPath(path, each))] as const,
    ),
  ];
  return new Map(found.flatMap(([key, file]) => (file ? [[key, file] as const] : [])));
}

function digestOfChart(chart: LocalChart, exact: boolean): string {
  const isBuilt = (path: string): boolean =>
    path.endsWith('.tgz') &&
    chart.dependencies.some(({ name, source, local }) => (source || local) && path.startsWith(`charts/${name}-`));
  const files = [...chart.files].filter(([path]) => !/^README\.md$/i.test(path) && (exact || !isBuilt(path)));
  const dependencies = chart.dependencies.map(({ local, source }) =>
    local && (exact || !source) ? digestOfChart(local, exact) : null,
  );
  return digestOf([files.map(([path, file]) => [path, fingerprint(file)]), dependencies]);
}

const fingerprints = new WeakMap<SourceFile, string>();

/** The same whichever line ends Git checked the file out with. */
function fingerprint(file: SourceFile): string {
  const { bytes } = file;
  return remember(fingerprints, file, () => sha256(bytes.includes(13) ? bytes.filter((byte) => byte !== 13) : bytes));
}
