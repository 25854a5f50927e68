// From a HelmRelease to the chart that it renders.

import { UnreadableError } from '../../base/errors.ts';
import { insideJson } from '../../base/escapes.ts';
import { sha256 } from '../../base/sha256.ts';
import { essenceOf } from '../../kube/essence.ts';
import { describe, type KubeObject, type Manifest, type ObjectRef, originOf, refOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { EVERYWHERE, holdsSecret } from '../../kube/secret-paths.ts';
import type { ChartRequest, ChartResult, ChartSource } from '../../render/chart.ts';
import { whyUnseen } from '../../render/obstacles.ts';
import { listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { entryAt } from '../../repo/tree.ts';
import { sourceRefAt } from './api.ts';
import type { BuildContext } from './build.ts';
import type { Flags, Installation } from './installation.ts';
import { hasHelm4Default } from './installation.ts';
import type { Known } from './known.ts';
import { pathIn } from './roots.ts';
import { remoteOf } from './sources.ts';
import { type Values, valuesOf } from './values.ts';

/** What a chart is rendered with, apart from its values. */
const OTHER_INPUTS = [
  ['metadata', 'name'],
  ['metadata', 'namespace'],
  ['spec', 'releaseName'],
  ['spec', 'targetNamespace'],
  ['spec', 'postRenderers'],
];

export interface RenderedRelease extends Pick<Values, 'doubt' | 'valuesFailure'> {
  readonly chart: ChartResult;
  /** The line that names the chart. */
  readonly origin: Origin;
  readonly namespace: string;
}

export function chartSourceOf({ object }: Manifest): { ref: ObjectRef; path: string[] } | undefined {
  for (const path of [
    ['spec', 'chartRef'],
    ['spec', 'chart', 'spec', 'sourceRef'],
  ]) {
    const ref = sourceRefAt(object, ...path);
    if (ref) return { ref, path };
  }
  return undefined;
}

export function releaseNameOf(object: KubeObject): string {
  const target = textAt(object, 'spec', 'targetNamespace');
  const name = textAt(object, 'spec', 'releaseName') || (target ? `${target}-` : '') + object.metadata.name;
  return name.length <= 53 ? name : `${name.slice(0, 40)}-${sha256(name).slice(0, 12)}`;
}

/** Where a release puts its objects or, with `storageNamespace`, its record. */
export function releaseNamespaceOf(object: KubeObject, field = 'targetNamespace'): string {
  return textAt(object, 'spec', field) || (object.metadata.namespace ?? '');
}

/** Whether a failure is kept and retried, and not remediated. Where it names no strategy, a feature gate decides. */
export function keepsRetrying(release: KubeObject | undefined, action: 'install' | 'upgrade', flags?: Flags): boolean {
  const strategy = textAt(release, 'spec', action, 'strategy', 'name');
  return strategy ? strategy === 'RetryOnFailure' : flags?.gate('DefaultToRetryOnFailure') === true;
}

export function renderRelease(
  context: BuildContext,
  known: Known,
  manifest: Manifest,
  flux: Installation,
): RenderedRelease {
  const { object } = manifest;
  const byRef = !!valueAt(object, 'spec', 'chartRef');
  const origin = originOf(manifest, 'spec', ...(byRef ? ['chartRef', 'name'] : ['chart', 'spec', 'chart']));
  const namespace = releaseNamespaceOf(object);
  try {
    const postRendersHooks = hasHelm4Default(flux, 9) !== false;
    return rendered(context, known, manifest, { origin, namespace }, postRendersHooks);
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    const chart = { status: 'unseen', name: `of ${describe(refOf(object))}`, why: error.message } as const;
    return { chart, origin, namespace };
  }
}

function rendered(
  context: BuildContext,
  known: Known,
  manifest: Manifest,
  { origin, namespace }: Pick<RenderedRelease, 'origin' | 'namespace'>,
  postRendersHooks: boolean,
): RenderedRelease {
  const { workspace, cluster } = context;
  const { object } = manifest;
  const { values, doubt, valuesFailure, secrets, secretPaths, secretKeys } = valuesOf(manifest, known);
  const located = locateChart(context, known, manifest);
  if ('status' in located) return { chart: located, origin, namespace, valuesFailure };
  const strategy = textAt(object, 'spec', 'postRenderStrategy');
  const includeHooks = strategy ? strategy !== 'nohooks' : postRendersHooks && 'default';
  const chart = workspace.charts.render({
    ...located,
    releaseName: releaseNameOf(object),
    namespace,
    values,
    secretPaths: OTHER_INPUTS.some((path) => holdsSecret(manifest, ...path)) ? EVERYWHERE : secretPaths,
    secretKeys,
    secrets: [
      ...new Set([...secrets, ...foundIn([values, valueAt(object, 'spec', 'postRenderers')], context.secretVariables)]),
    ],
    postRenderers: listAt(object, 'spec', 'postRenderers').map((renderer, index) => ({
      fields: objectAt(renderer, 'kustomize'),
      origin: originOf(manifest, 'spec', 'postRenderers', index, 'kustomize'),
      includeHooks,
    })),
    skipsSchema: valueAt(object, 'spec', 'install', 'disableSchemaValidation') === true,
    kubeVersion: cluster.settings.kubernetes,
    apis: cluster.apis,
    declaredBy: object,
    origin,
  });
  if (chart.status === 'rendered') cluster.keepSecret(usedInNames(secrets, chart.templates));
  if (chart.status !== 'failed' || !(doubt || valuesFailure)) return { chart, origin, namespace, doubt, valuesFailure };
  const why = 'it does not render without the values that we cannot know';
  return { chart: { status: 'unseen', name: chart.name, why }, origin, namespace, valuesFailure };
}

function locateChart(
  { sources }: BuildContext,
  known: Known,
  release: Manifest,
): Pick<ChartRequest, 'chart' | 'defaultValuesFiles' | 'versionOrigin'> | ChartResult {
  const named = chartSourceOf(release)?.ref;
  const declared = named?.kind === 'HelmChart' ? known.get(named) : undefined;
  const helmChart = declared?.object;
  const ref = helmChart ? sourceRefAt(helmChart, 'spec', 'sourceRef') : named;
  const spec = helmChart ? objectAt(helmChart, 'spec') : objectAt(release.object, 'spec', 'chart', 'spec');
  const source = ref && known.get(ref)?.object;
  const name = textAt(spec, 'chart') ?? ref?.name ?? release.object.metadata.name;
  const version = textAt(spec, 'version');
  const paths = textsAt(spec, 'valuesFiles');
  const found = (chart: ChartSource): Pick<ChartRequest, 'chart' | 'defaultValuesFiles' | 'versionOrigin'> => ({
    chart,
    versionOrigin: declared
      ? originOf(declared, 'spec', 'version')
      : originOf(release, 'spec', 'chart', 'spec', 'version'),
    defaultValuesFiles: paths.length > 0 ? { paths, ignoreMissing: spec.ignoreMissingValuesFiles === true } : undefined,
  });
  if (!ref) return { status: 'unseen', name, why: 'the release names no source' };
  if (ref.kind === 'HelmRepository') {
    const url = textAt(source, 'spec', 'url');
    const insecure = valueAt(source, 'spec', 'insecure') === true;
    if (isOpaque([name, version ?? '']))
      return { status: 'unseen', name, why: 'its version depends on a value that we cannot know' };
    return found({ type: 'repository', url: isOpaque(url) ? undefined : url, name, version, insecure });
  }
  if (ref.kind === 'OCIRepository' || ref.kind === 'HelmChart') {
    const remote = source && remoteOf(source);
    if (remote?.type === 'oci' && !isOpaque({ ...remote })) return found(remote);
    return { status: 'unseen', name, why: `the address of ${describe(ref)} is not in the repository` };
  }
  const files = sources.treeOf(ref);
  if ('unseen' in files) return { status: 'unseen', name, ...whyUnseen(files) };
  const path = pathIn(textAt(spec, 'chart'));
  if (entryAt(files.value, path)) return found({ type: 'tree', tree: files.value, path });
  const message = `invalid chart reference: stat ${path}: no such file or directory`;
  return { status: 'failed', name, message, missing: path };
}

/** The Secrets' values that substitution has put into these fields. */
function foundIn(fields: unknown, secrets: ReadonlySet<string>): string[] {
  const written = secrets.size > 0 ? JSON.stringify(fields) : '';
  return [...secrets].filter((secret) => written.includes(insideJson(secret)));
}

/** A Secret of values holds many ordinary words too, so only those are hidden that findings could show. */
function usedInNames(secrets: readonly string[], manifests: readonly Manifest[]): string[] {
  if (secrets.length === 0) return [];
  const named = JSON.stringify(manifests.map(({ object }) => essenceOf(object))).toLowerCase();
  return secrets.filter((secret) => named.includes(insideJson(secret).toLowerCase()));
}
