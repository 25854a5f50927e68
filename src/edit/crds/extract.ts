// From a release to the whole CRDs of its chart. `bundleOf` turns those into files.

import { uniqueBy } from '../../base/collections.ts';
import { UsageError } from '../../base/errors.ts';
import { encodingsOf, SHORTEST_SECRET } from '../../base/secrets.ts';
import type { KubeObject } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Unit } from '../../model/types.ts';
import { type ChartRequest, type ChartResult, isKept, KEEP, type RenderedChart } from '../../render/chart.ts';
import { crdsIn, ownSwitches, withSwitchOn } from '../../render/chart-crds.ts';
import { openRenderers } from '../../render/open.ts';
import { withoutCredentials } from '../../render/remote/url.ts';
import type { RenderOptions } from '../../render/renderers.ts';
import { type Json, objectAt, valueAt, withValue } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';

/** A chart as one release installs it. */
export interface ConfiguredChart {
  readonly request: ChartRequest;
  /** Absent for a chart that is named by itself. */
  readonly unit?: Unit;
}

export interface Extraction {
  readonly chart: string;
  readonly version?: string;
  /** The chart's repository, or its path. */
  readonly source?: string;
  /** The title of the release's unit. */
  readonly release?: string;
  /** The values that were turned on to get them. */
  readonly switchedOn: readonly string[];
  /** By name, and ready to be applied apart from the chart. */
  readonly crds: readonly KubeObject[];
  /** The names of those under `templates/` that lack `keep`. Helm deletes these when it stops rendering them. */
  readonly unkept: readonly string[];
}

/**
 * Renders that one chart afresh for whole objects, so any analysis will do: pass its `renderOptions`.
 * To refresh a copy, `copied` tells its `group/Kind`s. Throws a UsageError if helm cannot render it.
 */
export async function extractCrds(
  options: RenderOptions,
  { request, unit }: ConfiguredChart,
  copied?: (kind: string) => boolean,
): Promise<Extraction> {
  const render = wholeRenderer(options);
  const chart = await render(request);
  const switches = ownSwitches(chart, request, copied);
  const renderings = [chart];
  for (const path of switches) renderings.push(await render(withSwitchOn(request, path)));
  const manifests = uniqueBy(renderings.flatMap(crdsIn), ({ object }) => object.metadata.name);
  const unkept = manifests
    .filter((manifest) => renderings.some(({ templates }) => templates.includes(manifest)))
    .flatMap(({ object }) => (isKept(object) ? [] : object.metadata.name));
  const crds = manifests
    .map(({ object }) => standalone(object, unkept.includes(object.metadata.name), unit?.type === 'flux-release'))
    .sort((left, right) => byteOrder(left.metadata.name, right.metadata.name));
  for (const crd of crds) refuseHiddenValues(crd, request);
  const from = request.chart.type === 'tree' ? request.chart.path : request.chart.url;
  return {
    chart: chart.name,
    version: chart.version,
    source: from && withoutCredentials(from),
    release: unit?.title,
    switchedOn: switches.map((path) => path.join('.')),
    crds,
    unkept,
  };
}

/** Gives what the real helm renders, or throws a UsageError. */
export function wholeRenderer(options: RenderOptions): (request: ChartRequest) => Promise<RenderedChart> {
  const { pending, charts } = openRenderers({ ...options, wholeObjects: true });
  return async (request) => {
    const chart = await pending.settle(() => charts.render(request));
    if (chart.status === 'rendered' && chart.from === 'helm') return chart;
    throw new UsageError(`chart ${chart.name} cannot be rendered: ${whyNot(chart)}`);
  };
}

function whyNot(chart: ChartResult): string {
  if (chart.status === 'rendered') return 'only its outline is known';
  return chart.status === 'failed' ? chart.message : chart.why;
}

/** Without what only makes sense inside a release, and with the marks that keep Helm and Flux from deleting it. */
function standalone(crd: KubeObject, needsKeep: boolean, underFlux: boolean): KubeObject {
  const { status: _, ...object } = crd;
  const without = (field: string, unwanted: RegExp): [string, Json | undefined][] =>
    Object.entries(objectAt(crd.metadata, field)).filter(([key]) => !unwanted.test(key));
  const labels = without('labels', /^(helm\.sh\/chart|chart|heritage|app\.kubernetes\.io\/managed-by)$/);
  const annotations = without('annotations', /^(helm\.sh\/hook|meta\.helm\.sh\/)/);
  if (needsKeep) annotations.push([KEEP, 'keep']);
  if (underFlux) annotations.push(['kustomize.toolkit.fluxcd.io/prune', 'disabled']);
  if (underFlux && JSON.stringify(crd.spec ?? '').includes('${'))
    annotations.push(['kustomize.toolkit.fluxcd.io/substitute', 'disabled']);
  const metadata = {
    name: crd.metadata.name,
    ...(labels.length > 0 && { labels: Object.fromEntries(labels) }),
    ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) }),
  };
  return withValue(object as KubeObject, ['metadata'], metadata);
}

function refuseHiddenValues(crd: KubeObject, { secrets = [] }: ChartRequest): void {
  // Values reach a CRD through these fields. A schema's prose holds many ordinary words that a Secret may hold too.
  const settable = JSON.stringify([crd.metadata.labels, crd.metadata.annotations, valueAt(crd, 'spec', 'conversion')]);
  const holds = (secret: string): boolean =>
    secret.length >= SHORTEST_SECRET && encodingsOf(secret).some((it) => settable.includes(it));
  const what = isOpaque(crd) ? 'a value that we cannot know' : secrets.some(holds) && 'a value from a Secret';
  if (what) throw new UsageError(`the chart writes ${what} into CRD ${crd.metadata.name}`);
}
