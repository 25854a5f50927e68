import { insideJson } from '../base/escapes.ts';
import { type Json, type JsonObject, valueAt } from '../repo/json.ts';
import type { CatalogRelease, ChartEntry, RecordedFact } from './entry.ts';
import type { ChartQuery } from './types.ts';

const NAME_LENGTH = 63;
const PLACEHOLDER = /\{([\w.-]+)\}/g;

/** As a Go template's `if` sees a value. */
export function isTruthy(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : !!value;
}

export function shortened(name: string, length = NAME_LENGTH): string {
  return name.slice(0, length).replace(/-$/, '');
}

/** The value paths that a switch reads. */
export function pathsOf(condition: string): string[] {
  return condition.replace(/^!|&.*/g, '').split('|');
}

export function holds(condition: string, release: CatalogRelease): boolean {
  return pathsOf(condition).some(release.isOn) !== condition.startsWith('!');
}

/** By dotted path. */
export function defaultsOf(entry: ChartEntry, facts: readonly RecordedFact[]): JsonObject {
  return Object.assign({}, entry.defaults, ...facts.map((fact) => fact.defaults));
}

export function releaseOf(entry: ChartEntry, query: ChartQuery, defaults: JsonObject): CatalogRelease {
  const value = (path: string): Json | undefined => {
    const own = valueAt(query.values, ...path.split('.'));
    return own === undefined ? defaults[path] : own;
  };
  const { releaseName, namespace } = query;
  const name = String(value('nameOverride') || entry.name);
  const joined = releaseName.includes(name) ? releaseName : `${releaseName}-${name}`;
  const fullname = shortened(String(value('fullnameOverride') || joined));
  const release = { name: releaseName, namespace, fullname, value, isOn: (path: string) => isTruthy(value(path)) };
  return { ...release, fullname: entry.fullname?.(fullname, name, release) ?? fullname };
}

/** The text values that every chart is probed for, and its own, each with what stands in when it is empty. */
export function followedBy(entry: ChartEntry): Record<string, string> {
  return { nameOverride: entry.name, namespaceOverride: '{namespace}', ...entry.follows };
}

/** Puts the release's names and values in the place of each `{...}`. */
export function filled<T extends Json>(template: T, entry: ChartEntry, release: CatalogRelease): T {
  const own: Record<string, string> = {
    release: release.name,
    namespace: release.namespace,
    fullname: release.fullname,
  };
  const fallbacks = followedBy(entry);
  const fillText = (text: string): string =>
    text.replace(PLACEHOLDER, (whole, key: string) => {
      const fallback = fallbacks[key];
      if (fallback === undefined) return own[key] ?? whole;
      return String(release.value(key) || (own[key] ?? fillText(fallback)));
    });
  return JSON.parse(JSON.stringify(template).replace(PLACEHOLDER, (placeholder) => insideJson(fillText(placeholder))));
}
