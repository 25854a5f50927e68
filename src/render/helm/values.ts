import { isObject, type JsonObject, mergeMaps, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import { decodeText } from '../../repo/source-file.ts';
import { joinPath } from '../../repo/tree.ts';
import type { ParsedYaml } from '../../repo/yaml.ts';
import { parseYaml } from '../../repo/yaml.ts';
import type { Dependency } from './local-chart.ts';
import type { ChartRelease } from './release.ts';

/** The release is certain to fail. */
export class MissingValuesFile extends Error {}

export interface EnabledDependency {
  readonly dependency: Dependency;
  /** Its alias or name, under which its `values` stand in its parent's. */
  readonly key: string;
  readonly values: JsonObject;
}

/** A values file, whose documents Helm merges in order. Undefined where it is not YAML, or holds more than maps. */
export function valuesIn({ documents, error }: ParsedYaml): JsonObject | undefined {
  const layers = documents.map(({ value }) => value);
  return !error && layers.every(isObject) ? layers.reduce(mergeMaps, {}) : undefined;
}

/** The chart's own `defaults` or what replaces them, and the `values` that go over them. */
export function valuesOf(
  { request, valuesFiles }: ChartRelease,
  inChart: (path: string) => Uint8Array | undefined,
): { defaults: JsonObject; values: JsonObject } {
  const parse = (bytes: Uint8Array | undefined, path: string): JsonObject => {
    const parsed = parseYaml(decodeText(bytes), 'kubectl', path);
    const values = valuesIn(parsed);
    if (!values) throw new Error(`cannot read the values file ${path}: ${parsed.error?.message ?? 'it is not a map'}`);
    return values;
  };
  const listed = (field: 'valuesFiles' | 'defaultValuesFiles'): JsonObject[] =>
    (request[field]?.paths ?? []).map((path) => {
      const bytes = valuesFiles.get(`${field} ${path}`)?.bytes ?? inChart(joinPath(path));
      if (!bytes && !request[field]?.ignoreMissing)
        throw new MissingValuesFile(`no values file found at path '${path}'`);
      return parse(bytes, path);
    });
  const defaults = request.defaultValuesFiles?.paths.length
    ? listed('defaultValuesFiles')
    : [parse(inChart('values.yaml'), 'values.yaml')];
  return {
    defaults: defaults.reduce(mergeMaps, {}),
    values: [...listed('valuesFiles'), request.values].reduce(mergeMaps),
  };
}

/**
 * All that are not sure to be off. The first condition that is set decides, and else the tags. One below the
 * dependency's own key may be set by its defaults, which we have not read.
 */
export function enabledDependencies(dependencies: readonly Dependency[], values: JsonObject): EnabledDependency[] {
  return dependencies.flatMap((dependency) => {
    const key = textAt(dependency.entry, 'alias') || dependency.name;
    const conditions = textAt(dependency.entry, 'condition')?.split(',') ?? [];
    const condition = conditions
      .map((text) => text.trim().split('.'))
      .map((path) => valueAt(values, ...path) ?? (path[0] === key || undefined))
      .find((each) => typeof each === 'boolean');
    const tags = textsAt(dependency.entry, 'tags').map((tag) => valueAt(values, 'tags', tag));
    const on = condition ?? (tags.includes(true) || !tags.includes(false));
    return on ? [{ dependency, key, values: objectAt(values, key) }] : [];
  });
}
