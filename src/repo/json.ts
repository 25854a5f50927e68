// Parsed YAML is shared between builds and clusters. Never change a value in place: copy along the path.
import { unicodeEscaped } from '../base/escapes.ts';

export type Scalar = null | boolean | number | string;

export type Json = Scalar | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}
export type FieldPath = readonly (string | number)[];

export function pathStartsWith(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.every((key, index) => key === path[index]);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path. Users' files may have any shape, so a wrong type on the way gives undefined. */
export function valueAt(root: unknown, ...path: FieldPath): Json | undefined {
  return follow(root, path);
}

export function textAt(root: unknown, ...path: FieldPath): string | undefined {
  const value = follow(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function listAt(root: unknown, ...path: FieldPath): Json[] {
  const value = follow(root, path);
  return Array.isArray(value) ? value : [];
}

/** The path of each item of the list at `path`. */
export function itemPathsAt(root: unknown, ...path: FieldPath): FieldPath[] {
  return listAt(root, ...path).map((_, index) => [...path, index]);
}

export function textsAt(root: unknown, ...path: FieldPath): string[] {
  return listAt(root, ...path).filter((item) => typeof item === 'string');
}

export function objectAt(root: unknown, ...path: FieldPath): JsonObject {
  const value = follow(root, path);
  return isObject(value) ? value : {};
}

/** The entries of a map, or the items of a list by index. Any other value has none. */
export function childrenOf(value: Json | undefined): [key: string | number, child: Json | undefined][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}

/** Every value that is neither a map nor a list, with its path. */
export function leavesOf(root: Json | undefined, start: FieldPath = []): [path: FieldPath, leaf: Scalar][] {
  if (typeof root !== 'object' || root === null) return root === undefined ? [] : [[start, root]];
  return childrenOf(root).flatMap(([key, child]) => leavesOf(child, [...start, key]));
}

export function mapValues(map: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value ?? null, key)]));
}

/** A copy with every leaf changed. `rename` gets each key with its place among its siblings, and undefined drops it. */
export function mapLeaves<T extends Json | undefined>(
  root: T,
  change: (leaf: Scalar, path: FieldPath) => Json,
  rename: (key: string, path: FieldPath, index: number) => string | undefined = (key) => key,
): T {
  const visit = (value: Json | undefined, path: FieldPath): Json | undefined => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]) ?? null);
    if (!isObject(value)) return value === undefined ? value : change(value, path);
    const entries = Object.entries(value).flatMap(([key, child], index) => {
      const at = [...path, key];
      const name = rename(key, at, index);
      return name === undefined ? [] : [[name, visit(child, at)]];
    });
    return Object.fromEntries(entries);
  };
  return visit(root, []) as T;
}

/** A copy that prints the same whatever order the keys were written in. */
export function withSortedKeys<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withSortedKeys) as T;
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])])) as T;
}

function follow(root: unknown, path: FieldPath): Json | undefined {
  let value = root;
  // By index: this is the busiest loop of a check, and an iterator is slow until V8 has optimised it.
  for (let depth = 0; depth < path.length; depth++) {
    const key = path[depth] as string;
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value as Json | undefined;
}

/** A copy with `value` at `path`, sharing everything else. Missing parents become objects. */
export function withValue<T>(root: T, path: FieldPath, value: Json | undefined): T {
  const key = path[0];
  if (key === undefined) return value as T;
  const child = withValue(valueAt(root, key), path.slice(1), value);
  if (Array.isArray(root) && typeof key === 'number') return root.with(key, child) as T;
  const copy: JsonObject = { ...(isObject(root) ? root : {}), [key]: child };
  if (child === undefined) delete copy[key];
  return copy as T;
}

/** Merges maps deeply; anything else in `over`, lists included, replaces what is in `base`. */
export function mergeMaps(base: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([key, value]) => {
    const under = valueAt(base, key);
    return [key, isObject(under) && isObject(value) ? mergeMaps(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

/** JSON in which each of `signs` is a `\u` escape, which changes no value. */
export function jsonEscaping(signs: RegExp, value: unknown, indent?: number): string {
  return unicodeEscaped(JSON.stringify(value, null, indent), signs);
}

/** JSON for a program that reads it as YAML, which refuses or folds some characters that JSON leaves bare. */
export function jsonAsYaml(value: Json): string {
  return jsonEscaping(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, value);
}
