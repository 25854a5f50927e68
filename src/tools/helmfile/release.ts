// From a release of a state file to the chart that it renders.

import { posix } from 'node:path';
import { UnreadableError } from '../../base/errors.ts';
import type { Manifest } from '../../kube/object.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import type { ChartResult, RenderedChart } from '../../render/chart.ts';
import type { HelmfileRelease } from '../../render/helmfile/types.ts';
import { whyUnbuilt } from '../../render/kustomize/types.ts';
import type { Obstacle } from '../../render/obstacles.ts';
import { manifestFiles, readFiles } from '../../render/read-files.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { Origin } from '../../repo/source-file.ts';

export interface RenderedRelease {
  readonly chart: ChartResult;
  /** The line that names the chart. */
  readonly origin: Origin;
  readonly namespace: string;
  /** Why the real release may differ. */
  readonly doubt?: string;
}

export function renderRelease(
  workspace: Workspace,
  cluster: ClusterBuilder,
  release: HelmfileRelease,
): RenderedRelease {
  const origin = release.origins.chart ?? release.origin;
  const namespace = release.namespace ?? 'default';
  const doubt = [...release.unknownFields, ...release.unknownValues][0]?.why ?? release.error?.message;
  const chart = chartOf(workspace, cluster, release, { origin, namespace });
  if (chart.status !== 'failed' || !doubt) return { chart, origin, namespace, doubt };
  const why = `it does not render without what we cannot know: ${doubt}`;
  return { chart: { status: 'unseen', name: chart.name, why }, origin, namespace, doubt };
}

function chartOf(
  workspace: Workspace,
  cluster: ClusterBuilder,
  release: HelmfileRelease,
  place: Pick<RenderedRelease, 'origin' | 'namespace'>,
): ChartResult {
  const { chart, chartName, version } = release;
  if (chart.type === 'unknown') {
    const isNamed = chartName && !release.unknownFields.some(({ field }) => field === 'chart');
    return { status: 'unseen', name: isNamed ? posix.basename(chartName) : release.name, version, why: chart.why };
  }
  if (chart.type !== 'helm') return chartOfFolder(workspace, chart.type, chart.path);
  return workspace.charts.render({
    ...place,
    chart: chart.source,
    versionOrigin: release.origins.version,
    releaseName: release.name,
    values: release.values,
    unknownPaths: release.unknownValues.length > 0 ? release.unknownValues.map(({ path }) => path) : undefined,
    skipsSchema: release.skipSchemaValidation,
    kubeVersion: release.kubeVersion ?? cluster.settings.kubernetes,
    apis: cluster.apis,
  });
}

/** Helmfile makes a chart of a kustomization or of plain manifests. Their CRDs become templates like the rest. */
function chartOfFolder({ tree, kustomize }: Workspace, type: 'kustomization' | 'manifests', path: string): ChartResult {
  const name = posix.basename(path);
  const unseen = (why: string, cause?: Obstacle): ChartResult => ({ status: 'unseen', name, why, cause });
  const rendered = (templates: readonly Manifest[], inflated?: RenderedChart['inflated']): ChartResult => ({
    inflated,
    status: 'rendered',
    name,
    from: 'helm',
    crds: [],
    templates,
    gated: [],
    requires: [],
  });
  if (type === 'kustomization') {
    const build = kustomize.build({
      tree,
      directory: path,
      flavour: 'kustomize',
      unrestricted: true,
      enableHelm: true,
    });
    if (build.status !== 'built') return { status: 'unseen', name, ...whyUnbuilt(build) };
    const [part] = build.unseen;
    return part ? unseen(`${part.what}: ${part.why}`, part.cause) : rendered(build.manifests, build.charts);
  }
  try {
    const { manifests, failures } = readFiles(manifestFiles(tree, path, true));
    return failures[0] ? unseen(failures[0].message) : rendered(manifests);
  } catch (error) {
    if (error instanceof UnreadableError) return unseen(error.message);
    throw error;
  }
}
