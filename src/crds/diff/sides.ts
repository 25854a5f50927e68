// Reads the CRDs of one side of a comparison.

import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { pathFrom } from '../../base/disk-paths.ts';
import { UsageError } from '../../base/errors.ts';
import { clustersIfAny } from '../../check/analyse.ts';
import { resolveTarget } from '../../check/root.ts';
import { extractCrds } from '../../edit/crds/extract.ts';
import { isCrd } from '../../kube/crd.ts';
import type { KubeObject } from '../../kube/object.ts';
import { crdsIn } from '../../render/chart-crds.ts';
import { openRenderers } from '../../render/open.ts';
import { isHttpUrl, withoutCredentials } from '../../render/remote/url.ts';
import { isChartIn, kustomizationIn, manifestsIn } from '../../render/survey.ts';
import { GitTree } from '../../repo/git-tree.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { entryAt, isYamlOrJson, joinPath, walkFiles } from '../../repo/tree.ts';
import { writtenCrds } from '../../rules/crd-drift.ts';
import { type ChartOptions, chartAt, findChart, isChartAddress, type NamedChart, renderOptionsFor } from '../charts.ts';
import type { Side } from './diff.ts';

export interface SideOptions extends ChartOptions {
  /** Told what could not be read. */
  readonly warn: (message: string) => void;
}

export const CLUSTER = /^cluster(?::(.+))?$/s;
const REVISION = /^git:([^:]+)(?::(.*))?$/s;

/** Any side but the cluster. A revision with no path stands for what the `other` side names. */
export async function readSide(name: string, other: string, options: SideOptions): Promise<Side> {
  const [, ref, path] = REVISION.exec(name) ?? [];
  if (ref) return { title: name, crds: await crdsAtRevision(ref, path ?? subjectOf(other), options) };
  return { title: withoutCredentials(name), crds: await crdsOf(name, options) };
}

function subjectOf(other: string): string {
  const [, ref, path] = REVISION.exec(other) ?? [];
  if (ref) return path ?? '';
  return other === '-' || other.includes('://') || CLUSTER.test(other) ? '' : other.replace(/@[^@/]+$/, '');
}

async function crdsOf(name: string, options: SideOptions): Promise<readonly KubeObject[]> {
  if (name === '-') return crdsInFile(SourceFile.fromText('standard input', options.stream ?? ''));
  if (isHttpUrl(name) && !isChartAddress(name)) {
    const { pending, remotes } = openRenderers({ ...(await renderOptionsFor(options)), wholeObjects: true });
    const file = await pending.settle(() => remotes.file(name));
    if ('unseen' in file) throw new UsageError(`cannot read ${withoutCredentials(name)}: ${file.unseen}`);
    return crdsInFile(file.value);
  }
  if (existsSync(resolve(options.cwd ?? '.', name))) {
    const { root, paths } = resolveTarget({ cwd: options.cwd, paths: [name] });
    return crdsAtPath(paths[0] ?? '.', { ...options, root });
  }
  return crdsOfChart(await findChart(name, options));
}

async function crdsAtRevision(ref: string, subject: string, options: SideOptions): Promise<readonly KubeObject[]> {
  const { root } = resolveTarget({ ...options, paths: [] });
  const tree = new GitTree(root, ref, options.offline);
  const fromHere = pathFrom(root, resolve(options.cwd ?? '.', subject));
  const path = (subject ? [joinPath(fromHere), joinPath(subject)] : ['.']).find((each) => entryAt(tree, each));
  if (path !== undefined) return crdsAtPath(path, { ...options, root, tree });
  if (existsSync(resolve(options.cwd ?? '.', subject)) || /\.(ya?ml|json|tgz)$/.test(subject))
    throw new UsageError(`${subject} does not exist at ${ref}`);
  const release = `release:${subject.replace(/^release:/, '')}`;
  return crdsOfChart(await findChart(release, { ...options, repo: undefined, root, tree }));
}

async function crdsOfChart(chart: NamedChart): Promise<readonly KubeObject[]> {
  return (await extractCrds(chart.renderOptions, chart)).crds;
}

async function crdsAtPath(path: string, options: SideOptions): Promise<readonly KubeObject[]> {
  const renderOptions = await renderOptionsFor(options);
  const { tree } = renderOptions;
  if (isChartIn(tree, path)) return crdsOfChart(await chartAt(path, { ...options, tree }));
  const file = tree.file(path);
  if (file) return crdsInFile(file);
  if (kustomizationIn(tree, path)) {
    const { pending, kustomize } = openRenderers({ ...renderOptions, wholeObjects: true });
    const request = { tree, directory: path, flavour: 'kustomize', unrestricted: true, enableHelm: true } as const;
    const build = await pending.settle(() => kustomize.build(request));
    if (build.status !== 'built')
      throw new UsageError(`cannot build ${path}: ${build.status === 'failed' ? build.failure.message : build.why}`);
    // What cannot be read would look removed.
    for (const { what, why } of build.unseen) throw new UsageError(`cannot read ${what}: ${why}`);
    return build.manifests.map(({ object }) => object).filter(isCrd);
  }
  const enters = (folder: string): boolean =>
    !posix.basename(folder).startsWith('.') &&
    !(posix.basename(folder) === 'templates' && isChartIn(tree, posix.dirname(folder)));
  const inFiles = [...walkFiles(tree, path, enters)]
    .flatMap((each) => (isYamlOrJson(each) && tree.file(each)) || [])
    .flatMap((each) => (each.text.includes('CustomResourceDefinition') ? crdsInFile(each) : []));
  return path === '.' ? [...inFiles, ...(await crdsOfClusters({ ...options, tree }))] : inFiles;
}

/** The top of a repository also stands for what its charts and URLs provide. */
async function crdsOfClusters(options: SideOptions): Promise<KubeObject[]> {
  const clusters = await clustersIfAny({ ...options, wholeObjects: true });
  return clusters.flatMap(({ model }) => {
    for (const { what, why } of model.unseen) options.warn(`${what} is left out: ${why}`);
    const inCharts = model.units
      .flatMap(({ charts = [] }) => charts)
      .flatMap(({ chart }) => (chart.from === 'helm' ? crdsIn(chart) : []));
    return [...inCharts, ...writtenCrds(model).map(({ manifest }) => manifest)].map(({ object }) => object);
  });
}

function crdsInFile(file: SourceFile): KubeObject[] {
  const { error } = file.yaml('kustomize');
  if (error) throw new UsageError(`${file.path} is not valid YAML: ${error.message}`);
  return manifestsIn(file).flatMap(({ object }) => (isCrd(object) ? [object] : []));
}
