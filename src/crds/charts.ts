// The ways to name a chart on the command line: a release of the repository, a path, or an address.

import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { isOciChart, splitReference } from '../base/reference.ts';
import { type AnalyseOptions, analyse } from '../check/analyse.ts';
import { resolveTarget } from '../check/root.ts';
import { VOCABULARY } from '../check/vocabulary.ts';
import type { ConfiguredChart } from '../edit/crds/extract.ts';
import type { ChartRequest, ChartSource } from '../render/chart.ts';
import { nameOfLocal } from '../render/helm/local-chart.ts';
import type { RenderOptions } from '../render/renderers.ts';
import { chartFileIn, isChartIn } from '../render/survey.ts';
import { DiskTree } from '../repo/disk-tree.ts';
import { loadConfig } from '../repo/load-config.ts';
import { SourceFile } from '../repo/source-file.ts';
import { valuesOf } from '../tools/helm/values.ts';
import { findRelease } from './releases.ts';

export interface ChartOptions extends AnalyseOptions {
  /** The chart repository that has the name. */
  readonly repo?: string;
  readonly releaseName?: string;
}

export interface NamedChart extends ConfiguredChart {
  readonly renderOptions: RenderOptions;
}

const VERSIONED = /^(.*?)(?:@([^@/]+))?$/s;

/** An OCI chart, or `REPOSITORY/NAME@VERSION`. */
export function isChartAddress(text: string): boolean {
  return text.startsWith('oci://') || /^https?:\/\/[^?]*\/[^/@?]+@[^/@?]+$/.test(text);
}

/** `name` may end in `@VERSION`. The values and the names in the options win over a release's own. */
export async function findChart(name: string, options: ChartOptions): Promise<NamedChart> {
  const onDisk = resolve(options.cwd ?? '.', name);
  const isLocal = existsSync(join(onDisk, 'Chart.yaml')) || (existsSync(onDisk) && statSync(onDisk).isFile());
  if (isLocal && !options.repo) {
    const { root, paths } = resolveTarget({ ...options, paths: [name] });
    return chartAt(paths[0] ?? '.', { ...options, root });
  }
  const [, bare = name, version] = VERSIONED.exec(name) ?? [];
  if (options.repo || /^(oci|https?):\/\//.test(name)) {
    const request = requestFor(remoteChart(bare, version, options.repo), splitReference(bare).name, options);
    return { renderOptions: await renderOptionsFor(options), request };
  }
  if (/^\.{0,2}\/|\.(ya?ml|json|tgz)$/.test(name))
    throw new UsageError(`${name} ${existsSync(onDisk) ? 'is not a chart' : 'does not exist'}`);
  // Values on the command line are for this chart alone.
  const analysis = await analyse({ ...options, flags: { environment: options.flags?.environment } });
  const { request, unit } = findRelease(analysis, bare.replace(/^release:/, ''));
  const chart = version ? atVersion(request.chart, version) : request.chart;
  return { renderOptions: analysis.renderOptions, unit, request: withOptions({ ...request, chart }, options) };
}

function remoteChart(address: string, version: string | undefined, repo: string | undefined): ChartSource {
  const { repository: url, tag } = splitReference(address);
  if (version?.startsWith('sha256:')) return { type: 'oci', url, digest: version };
  if (!version && tag && isOciChart(address)) return { type: 'oci', url, tag };
  const slash = address.lastIndexOf('/');
  return { type: 'repository', url: repo ?? address.slice(0, slash), name: address.slice(slash + 1), version };
}

/** A chart's folder or archive, by its path in the tree. */
export async function chartAt(path: string, options: ChartOptions): Promise<NamedChart> {
  const renderOptions = await renderOptionsFor(options);
  const { tree } = renderOptions;
  if (!isChartIn(tree, path)) throw new UsageError(`${path} is not a chart`);
  const metadata = chartFileIn(tree, path)?.yaml('kubectl').documents[0]?.value;
  const name = nameOfLocal({ path, metadata: metadata ?? null });
  return { renderOptions, request: requestFor({ type: 'tree', tree, path }, name, options) };
}

export async function renderOptionsFor(options: AnalyseOptions): Promise<RenderOptions> {
  const { root } = resolveTarget({ ...options, paths: [] });
  const tree = options.tree ?? new DiskTree(root);
  const { sources = {} } = await loadConfig(tree, VOCABULARY);
  return { ...options, root, tree, offline: !!options.offline, sources };
}

function requestFor(chart: ChartSource, name: string, options: ChartOptions): ChartRequest {
  const origin = { file: SourceFile.fromText(`chart ${name}`, '', true) };
  return withOptions({ chart, releaseName: name, namespace: 'default', values: {}, origin }, options);
}

function withOptions(request: ChartRequest, { releaseName, flags = {} }: ChartOptions): ChartRequest {
  return {
    ...request,
    releaseName: releaseName ?? request.releaseName,
    namespace: flags.namespace ?? request.namespace,
    values: valuesOf(flags, request.values),
  };
}

function atVersion(chart: ChartSource, version: string): ChartSource {
  if (chart.type === 'tree')
    throw new UsageError(`the chart at ${chart.path} has no other versions`, 'name a revision instead, as git:REF');
  return chart.type === 'oci'
    ? { ...chart, digest: undefined, semver: undefined, tag: version }
    : { ...chart, version };
}
