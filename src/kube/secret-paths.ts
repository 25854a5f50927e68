// Follows Secret values by the fields that they reach, since no search for a value finds all that can be made of it.

import {
  childrenOf,
  type FieldPath,
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  valueAt,
  withValue,
} from '../repo/json.ts';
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
  const copy = (value: Json | undefined, path: FieldPath): Json => {
    if (Array.isArray(value)) return value.map((item, index) => copy(item, [...path, index]));
    if (!isObject(value)) return value ?? null;
    return Object.fromEntries(
      Object.entries(value).map(([key, child], index) => [
        hidden.has(JSON.stringify([...path, key])) ? `${WITHHELD}-${index}` : key,
        copy(child, [...path, key]),
      ]),
    );
  };
  return objectAt(copy(values, []));
}

/** Each scalar with its path. */
export function scalarsIn(value: Json | undefined, path: FieldPath = []): [FieldPath, string][] {
  if (!isObject(value) && !Array.isArray(value))
    return value === undefined || value === null ? [] : [[path, String(value)]];
  return childrenOf(value).flatMap(([key, child]) => scalarsIn(child, [...path, key]));
}

/** The values of a Secret, with those in `data` in both spellings. Any other object has none. */
export function valuesOfSecret(object: JsonObject | undefined): string[] {
  if (object?.kind !== 'Secret') return [];
  return [
    ...scalarsIn(object.data).flatMap(([, value]) => [value, Buffer.from(value, 'base64').toString()]),
    ...scalarsIn(object.stringData).map(([, value]) => value),
  ];
}
