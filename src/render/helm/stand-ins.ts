// Answers from the catalogue, for charts that could not be rendered.

import { knownChart } from '../../catalog/known-chart.ts';
import type { ChartQuery } from '../../catalog/types.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { mergeMaps } from '../../repo/json.ts';
import { APIS_NOT_KNOWN_YET, type ChartRequest, type RenderedChart } from '../chart.ts';
import type { ChartRelease } from './release.ts';
import { type EnabledDependency, enabledDependencies, valuesOf } from './values.ts';

const NOTHING = { status: 'rendered', from: 'catalogue', crds: [], templates: [], gated: [], requires: [] } as const;

export function fromCatalogue(
  { releaseName, namespace, origin, apis = [] }: ChartRequest,
  { name, url, version, values }: Omit<ChartQuery, 'releaseName' | 'namespace'>,
): RenderedChart | undefined {
  const known = knownChart({ name, url, version, values, releaseName, namespace });
  if (!known) return undefined;
  const manifestOf = (object: KubeObject): Manifest => ({ object, origin, generated: true });
  const gated = known.gated
    .filter(({ api }) => apis === APIS_NOT_KNOWN_YET || apis.includes(api))
    .map(({ api, objects }) => ({ api, manifests: objects.map(manifestOf) }));
  const templates = [...known.templates.map(manifestOf), ...gated.flatMap(({ manifests }) => manifests)];
  return { ...NOTHING, ...known, name, version, crds: known.crds.map(manifestOf), templates, gated };
}

/** A chart's own objects and those of its dependencies, if the catalogue has any. The others put it in doubt. */
export function withDependencies(
  request: ChartRequest,
  own: RenderedChart,
  dependencies: readonly EnabledDependency[],
): RenderedChart | undefined {
  let whole = own;
  const unknown: string[] = [];
  for (const { dependency, key, values } of dependencies) {
    const part = dependency.source && fromCatalogue(request, { ...dependency.source, values });
    if (!part) {
      unknown.push(dependency.name);
      continue;
    }
    const switchedOff = part.switchedOff?.map(({ path, kinds }) => ({ path: [key, ...path], kinds })) ?? [];
    whole = {
      ...whole,
      from: 'catalogue',
      crds: [...whole.crds, ...part.crds],
      templates: [...whole.templates, ...part.templates],
      gated: [...whole.gated, ...part.gated],
      requires: [...whole.requires, ...part.requires],
      switchedOff: [...(whole.switchedOff ?? []), ...switchedOff],
      doubt: whole.doubt ?? part.doubt,
      ignoredValue: whole.ignoredValue ?? part.ignoredValue,
    };
  }
  if (unknown.length === 0) return whole;
  if (unknown.length === dependencies.length) return undefined;
  return { ...whole, doubt: `the catalogue does not have its dependency ${unknown.join(' or ')}` };
}

/** A local chart that is nothing but dependencies and values is known even without helm. */
export function asWrapper(release: ChartRelease): RenderedChart | undefined {
  const { local, request, name, version } = release;
  if (
    !local?.dependencies.length ||
    [...local.files.keys()].some((path) => /^(templates|crds|charts\/.*)\//.test(path))
  )
    return undefined;
  try {
    const { defaults, values } = valuesOf(release, (path) => local.files.get(path)?.bytes);
    const enabled = enabledDependencies(local.dependencies, mergeMaps(defaults, values));
    return withDependencies(request, { ...NOTHING, name, version }, enabled);
  } catch {
    // With values that cannot be read, it stays unseen.
    return undefined;
  }
}
