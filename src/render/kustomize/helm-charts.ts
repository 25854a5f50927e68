// `helmCharts`: works out the chart and its values. The Helm renderer does the rest.

import type { Manifest } from '../../kube/object.ts';
import { isObject, type JsonObject, mergeMaps, objectAt, textAt, textsAt } from '../../repo/json.ts';
import { below } from '../../repo/source-file.ts';
import { joinPath } from '../../repo/tree.ts';
import type { ChartSource, RenderedChart } from '../chart.ts';
import { hookEventsOf } from '../chart.ts';
import type { WhyUnseen } from '../obstacles.ts';
import { loadFile, OUTSIDE, pathInTree, type Scope } from './folder.ts';
import { absorb } from './generators.ts';
import { type Entry, readSettings } from './kustomization.ts';
import { textOf } from './resource.ts';
import { Failed, fail } from './stop.ts';
import { CHART_GENERATOR } from './transformers.ts';

export function inflateChart(scope: Scope, entry: Entry, chartHome: string): void {
  const { request } = scope;
  const { origin } = entry;
  if (request.flavour === 'flux') {
    const help = 'install the chart with a HelmRelease';
    fail(origin, 'Flux does not render helmCharts', 'must specify --enable-helm', help);
  }
  if (!request.enableHelm) fail(origin, 'helmCharts needs the flag --enable-helm', 'must specify --enable-helm');
  const unseen = addChart(scope, entry, chartHome);
  const what = ['chart', entry.value.name, entry.value.version].filter(Boolean).join(' ');
  if (unseen) scope.into.miss({ what, chart: textAt(entry.value, 'name'), ...unseen, origin });
}

/** Returns why the chart is unseen, if it is. */
function addChart(scope: Scope, entry: Entry, chartHome: string): WhyUnseen | undefined {
  const { folder } = scope;
  const { value, origin } = entry;
  const name = textAt(value, 'name') || fail(origin, 'this chart has no name', 'chart name cannot be empty');
  const [url, version] = [textAt(value, 'repo'), textAt(value, 'version') || undefined];
  const written = `${chartHome}/${url && version ? `${name}-${version}/` : ''}${name}`;
  const path = pathInTree(scope, { value: written, origin });
  const isLocal = path !== undefined && !!folder.tree.list(path);
  if (path === undefined && !url) return { why: OUTSIDE };
  if (!isLocal && !url) {
    const toolError = 'no repo specified for pull, no chart found at';
    fail(below(origin, 'name'), `there is no chart at ${path}, and no repo`, toolError);
  }
  if (value.nameTemplate) return { why: 'its release is named by a template' };
  const values = valuesOf(scope, entry, isLocal ? joinPath(written, 'values.yaml') : undefined);
  if (!values) return { why: 'its values could not be worked out' };
  const source: ChartSource = isLocal
    ? { type: 'tree', tree: folder.tree, path }
    : { type: 'repository', url, name, version };
  const chart = scope.charts.render({
    chart: source,
    releaseName: textOf(value.releaseName) || 'release-name',
    namespace: textOf(value.namespace) || folder.namespace || 'default',
    values,
    kubeVersion: textAt(value, 'kubeVersion'),
    apis: listsApis(value) ? textsAt(value, 'apiVersions') : scope.request.helmApis,
    templateOnly: true,
    origin: below(origin, 'name'),
  });
  if (chart.status === 'unseen') return { why: chart.why, cause: chart.cause };
  if (chart.status === 'failed') {
    const message = `Helm cannot render the chart ${name}`;
    throw new Failed({ message, toolError: chart.message, origin: chart.origin ?? origin, missing: chart.missing });
  }
  addObjects(scope, entry, chart);
  return undefined;
}

const listsApis = (entry: JsonObject): boolean => textsAt(entry, 'apiVersions').length > 0;

function addObjects({ into, request }: Scope, { value, origin }: Entry, chart: RenderedChart): void {
  const refusal = chart.requires.find(
    ({ api }) => !textsAt(value, 'apiVersions').some((listed) => api.startsWith(listed)),
  );
  // A tool that passes the cluster's APIs on renders again when one arrives.
  if (refusal && !chart.doubt && (listsApis(value) || !request.helmApis))
    fail(origin, `the chart ${value.name} needs ${refusal.api} under apiVersions to render`, refusal.message);
  const includeCRDs = value.includeCRDs === true;
  into.charts.add({ chart, includeCRDs, origin });
  const exact = chart.from !== 'catalogue' && !chart.doubt;
  into.incomplete ||= !exact;
  const manifests = [...(includeCRDs ? chart.crds : []), ...chart.templates.filter((each) => !isSkipped(each, value))];
  for (const manifest of manifests) {
    if (!exact && into.resources.everHolding(manifest.object).length > 0) continue;
    absorb(into, { ...manifest, generator: CHART_GENERATOR, partial: true }, '');
  }
}

function isSkipped(manifest: Manifest, { skipHooks, skipTests }: JsonObject): boolean {
  return hookEventsOf(manifest).some((event) => skipHooks || (skipTests && event === 'test'));
}

function valuesOf(scope: Scope, { value, origin }: Entry, defaults: string | undefined): JsonObject | undefined {
  const read = (path: string, ...field: (string | number)[]): JsonObject | undefined => {
    const file = loadFile(scope, { value: path, origin: below(origin, ...field) });
    return file && objectAt(readSettings(file, 'error converting YAML to JSON').value);
  };
  const inline = objectAt(value, 'valuesInline');
  const mode = textOf(value.valuesMerge) || 'override';
  if (!['override', 'merge', 'replace'].includes(mode)) {
    fail(below(origin, 'valuesMerge'), 'valuesMerge must be merge, override or replace', 'valuesMerge must be one of');
  }
  const hasInline = Object.keys(inline).length > 0;
  const path = textOf(value.valuesFile) || defaults;
  // The chart's own defaults would win, and we do not have them.
  if (hasInline && mode === 'merge' && !path) return undefined;
  const file = path && !(hasInline && mode === 'replace') ? read(path, value.valuesFile ? 'valuesFile' : 'name') : {};
  let values = file;
  if (file && hasInline && mode === 'replace') values = inline;
  else if (file && hasInline && mode === 'merge') values = withoutNulls(mergeMaps(inline, file), file);
  else if (file && hasInline) values = withoutNulls(mergeMaps(file, inline), inline);
  for (const [index, more] of textsAt(value, 'additionalValuesFiles').entries()) {
    const extra = read(more, 'additionalValuesFiles', index);
    values = values && extra && mergeMaps(values, extra);
  }
  return values;
}

/** The merge removes a key that the winning side sets to null, so Helm keeps the chart's default for it. */
function withoutNulls(merged: JsonObject, winner: JsonObject): JsonObject {
  const kept = Object.entries(merged).filter(([key]) => winner[key] !== null);
  return Object.fromEntries(
    kept.map(([key, item]) => [key, isObject(item) ? withoutNulls(item, objectAt(winner, key)) : item]),
  );
}
