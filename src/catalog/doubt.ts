import { isOciChart, splitReference } from '../base/reference.ts';
import { isObject, type JsonObject, valueAt } from '../repo/json.ts';
import type { ChartEntry } from './entry.ts';
import { isTruthy, pathsOf } from './release.ts';

const ADDS_OBJECTS = /^(extra|additional|raw)(Objects|Manifests|Deploy|Templates|Resources)$/;
const NARROWS_WEBHOOK = /(webhook|injector).*(namespaceSelector|objectSelector|matchCondition|CustomRules)/i;
const DEPTH = 4;

/** Why these values may make the chart render something that was not recorded. */
export function doubtAboutValues(entry: ChartEntry, values: JsonObject, defaults: JsonObject): string | undefined {
  const own = (path: string) => valueAt(values, ...path.split('.'));
  const set = pathsSetIn(values);
  const adding = set.find((path) => ADDS_OBJECTS.test(path.slice(path.lastIndexOf('.') + 1)));
  if (adding) return `the value ${adding} adds objects of its own`;

  const isChanged = (path: string): boolean =>
    own(path) !== undefined && own(path) !== defaults[path] && (isTruthy(own(path)) || isTruthy(defaults[path]));
  // Text is true to a template even when it says "false", and may be a variable that could not be read.
  // Null turns a template off but leaves a subchart on.
  const isUnclear = (path: string): boolean => own(path) !== undefined && typeof own(path) !== 'boolean';
  const unrecorded =
    entry.doubtful?.find(isChanged) ??
    entry.switches?.flatMap(pathsOf).find(isUnclear) ??
    set.find((path) => NARROWS_WEBHOOK.test(path));
  return unrecorded && `the catalogue does not know the effect of the value ${unrecorded}`;
}

function pathsSetIn(values: JsonObject, prefix = '', depth = 1, paths: string[] = []): string[] {
  for (const key of Object.keys(values)) {
    const value = values[key];
    if (!isTruthy(value)) continue;
    paths.push(prefix + key);
    if (isObject(value) && depth < DEPTH) pathsSetIn(value, `${prefix}${key}.`, depth + 1, paths);
  }
  return paths;
}

/** Values that by convention only shape the Pods and metadata of objects that are there anyway. */
const SHAPING =
  /(^|\.)(resources|replicas|replicaCount|nodeSelector|tolerations|affinity|topologySpreadConstraints|image|logLevel|\w*[aA]nnotations|\w*[lL]abels|\w*[sS]ecurityContext|\w*[nN]ameOverride)(\.|$)/;

/** A value that is set and that the recording ignores. What it shows still holds, but there may be more. */
export function ignoredValue(entry: ChartEntry, values: JsonObject, defaults: JsonObject): string | undefined {
  const recorded = [
    ...(entry.switches ?? []).flatMap(pathsOf),
    ...Object.keys(entry.follows ?? {}),
    ...(entry.settings ?? []),
  ];
  return pathsSetIn(values).find((path, index, all) => {
    const isLeaf = !all[index + 1]?.startsWith(`${path}.`);
    if (!isLeaf || recorded.includes(path) || SHAPING.test(path)) return false;
    const value = valueAt(values, ...path.split('.'));
    const isOff = isObject(value) && pathsSetIn(value).length === 0;
    return !isOff && value !== defaults[path];
  });
}

/** Enough of a GitHub account's name to know it by, as `piraeus.io` is known for `piraeusdatastore`. */
const STEM = 5;

/** Anyone may publish a chart of that name, so its address has to point to the project or to a mirror. */
export function doubtAboutPublisher({ name, source, publisher }: ChartEntry, url = ''): string | undefined {
  // An OCI address ends in the chart's name, whoever publishes it.
  const address = url.toLowerCase();
  const { repository, name: last } = splitReference(address);
  const place = isOciChart(repository) && last === name ? repository.slice(0, -name.length) : address;
  const owner = source.split('/')[3]?.slice(0, STEM);
  const isKnown = !url || [name, owner, publisher, 'mirror', 'k8s.io'].some((word) => word && place.includes(word));
  return isKnown ? undefined : `it is not from where ${name} is published, so it may be another chart of that name`;
}
