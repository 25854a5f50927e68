// Follows Secret values by the fields that they reach, since no search for a value finds all that can be made of it.

import { type FieldPath, type Json, type JsonObject, leavesOf, mapLeaves, valueAt, withValue } from '../repo/json.ts';
import type { Manifest } from './object.ts';
import { opaqueValue } from './opaque.ts';

/** Stands for a Secret's value in all that is stored. */
export const WITHHELD: string = opaqueValue('secret');

/** The path of an object's every field. */
export const EVERYWHERE: readonly FieldPath[] = [[]];

export function withSecretPaths(manifest: Manifest, paths: readonly FieldPath[]): Manifest {
  return paths.length > 0 ? { ...manifest, secretPaths: [...(manifest.secretPaths ?? []), ...paths] } : manifest;
}

/** Where below `path` a Secret's value may be, relative to it. */
export function secretPathsBelow({ secretPaths = [] }: Manifest, ...path: FieldPath): FieldPath[] {
  return secretPaths
    .filter((each) => each.every((key, index) => index >= path.length || key === path[index]))
    .map((each) => each.slice(path.length));
}

export function holdsSecret(manifest: Manifest, ...path: FieldPath): boolean {
  return secretPathsBelow(manifest, ...path).length > 0;
}

/** Of a ConfigMap or a Secret. */
export function isSecretKey(source: Manifest, key: string): boolean {
  return source.object.kind === 'Secret' || holdsSecret(source, 'data', key);
}

/** A copy with a marker at each of the paths. Undefined if the whole is secret. */
export function withheldAt(values: JsonObject, paths: readonly FieldPath[]): JsonObject | undefined {
  if (paths.some((path) => path.length === 0)) return undefined;
  const isText = (value: Json | undefined): boolean =>
    value !== undefined && value !== null && typeof value !== 'boolean';
  return paths.reduce(
    (rest, path) => (isText(valueAt(rest, ...path)) ? withValue(rest, path, WITHHELD) : rest),
    values,
  );
}

/** A copy with a marker in place of the key that each path ends in. It is `values` itself if there is none. */
export function withheldKeys(values: JsonObject, paths: readonly FieldPath[]): JsonObject {
  if (paths.length === 0) return values;
  const hidden = new Set(paths.map((path) => JSON.stringify(path)));
  return mapLeaves(
    values,
    (leaf) => leaf,
    (key, path, index) => (hidden.has(JSON.stringify(path)) ? `${WITHHELD}-${index}` : key),
  );
}

/** Each scalar with its path. */
export function scalarsIn(value: Json | undefined, path: FieldPath = []): [FieldPath, string][] {
  return leavesOf(value, path).flatMap(([at, leaf]) => (leaf === null ? [] : [[at, String(leaf)]]));
}

/** The values of a Secret, with those in `data` in both spellings. Any other object has none. */
export function valuesOfSecret(object: JsonObject | undefined): string[] {
  if (object?.kind !== 'Secret') return [];
  return [
    ...scalarsIn(object.data).flatMap(([, value]) => [value, Buffer.from(value, 'base64').toString()]),
    ...scalarsIn(object.stringData).map(([, value]) => value),
  ];
}

/** In YAML or JSON text. No word boundary comes first, since in a quoted text `\n` may stand there. */
export const namesSecretKind = (text: string): boolean => /kind["']?\s*:\s*["']?Secret\b/.test(text);

/** The text may hold a Secret's manifest or its generator. It is a search, for a text that may not parse. */
export const mayDefineSecret = (text: string): boolean =>
  namesSecretKind(text) || /secretGenerator|stringData/.test(text);
