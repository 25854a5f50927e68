// A HelmRelease's values: `valuesFrom` in order, then `values`.

import { dataOf } from '../../kube/data.ts';
import { describe, type Manifest, type ObjectRef, originOf } from '../../kube/object.ts';
import { isCiphertext, isOpaque, opaqueValue } from '../../kube/opaque.ts';
import { isSecretKey, scalarsIn, secretPathsBelow } from '../../kube/secret-paths.ts';
import { applySet } from '../../render/set-values.ts';
import type { FieldPath } from '../../repo/json.ts';
import {
  childrenOf,
  isObject,
  type Json,
  type JsonObject,
  leavesOf,
  mergeMaps,
  objectAt,
  textAt,
  valueAt,
} from '../../repo/json.ts';
import { parseYaml } from '../../repo/yaml.ts';
import type { MissingValues } from '../../rules/missing-object.ts';
import type { Known } from './known.ts';
import { type SettingsRef, settingsIn, showsItsKeys } from './settings.ts';

export const VALUE_SOURCES = ['spec', 'valuesFrom'];

export interface Values {
  readonly values: JsonObject;
  /** Those that came from a Secret. */
  readonly secrets: readonly string[];
  /** Where in `values` a Secret's value may be, in whatever form. */
  readonly secretPaths: readonly FieldPath[];
  /** The keys of `values` that only a Secret has. */
  readonly secretKeys: readonly FieldPath[];
  readonly doubt?: string;
  readonly valuesFailure?: MissingValues;
}

/** Throws a LimitError. */
export function valuesOf(release: Manifest, known: Known): Values {
  const inline = objectAt(release.object, 'spec', 'values');
  const referenced = settingsIn(release.object, VALUE_SOURCES).reduce<Values>(
    (before, reference) => withReference(before, release, reference, known.get(reference.target)),
    { values: {}, secrets: [], secretPaths: [], secretKeys: [] },
  );
  // Rendered charts are cached by the identity of their values, so `inline` is copied only where it has to be.
  const values = Object.keys(referenced.values).length > 0 ? mergeMaps(referenced.values, inline) : inline;
  const doubt = referenced.doubt ?? (isOpaque(values) ? 'its values hold a variable that we cannot know' : undefined);
  // What is written inline replaces what a reference gave.
  const kept = referenced.secretPaths.filter((path) => valueAt(inline, ...path) === undefined);
  const secretKeys = referenced.secretKeys.filter((path) => valueAt(inline, ...path) === undefined);
  const secretPaths = [...kept, ...secretPathsBelow(release, 'spec', 'values')];
  return { ...referenced, values, doubt, secretPaths, secretKeys };
}

export const unresolvedValuesError = ({ kind, namespace, name }: ObjectRef): string =>
  `could not resolve ${kind} chart values reference '${namespace}/${name}'`;

/** An encrypted file cannot stand in for one value. */
const readable = (text: string | undefined, targetPath?: string): string | undefined =>
  targetPath && isCiphertext(text) ? undefined : text;

function withReference(before: Values, release: Manifest, reference: SettingsRef, source?: Manifest): Values {
  const { target, optional, entry } = reference;
  const origin = originOf(release, ...reference.path);
  const data = dataOf(source?.object);
  const key = textAt(entry, 'valuesKey') ?? 'values.yaml';
  const targetPath = textAt(entry, 'targetPath');
  let { values, secrets, doubt, valuesFailure } = before;
  const lacksKey = source && showsItsKeys(source) && !data.has(key);
  if (lacksKey && optional) return before;
  if (lacksKey) return { ...before, valuesFailure: valuesFailure ?? { target, key, origin, problem: 'absent' } };
  const text = readable(data.get(key), targetPath);
  if (text === undefined) doubt ??= `we cannot read the values in ${describe(target)}`;
  const added = targetPath
    ? setValue(values, targetPath, text ?? opaqueValue(key), entry)
    : parseValues(text ?? '', `${describe(target)} in ${source?.origin.file.path}`);
  if (added) values = targetPath ? added : mergeMaps(values, added);
  else valuesFailure ??= { target, key, origin, problem: 'invalid' };
  if (text && target.kind === 'Secret') secrets = [...secrets, ...textsIn(targetPath ? text : added)];
  if (targetPath && valueAt(release.object, 'spec', 'values', ...targetPath.split('.')) !== undefined)
    doubt ??= `${targetPath} is set both inline and by targetPath`;
  const paths = secretPathsOf(source, key, entry, added);
  const secretKeys = [...before.secretKeys, ...newKeysIn(added, before, entry, paths)];
  return { values, secrets, secretPaths: [...before.secretPaths, ...paths], secretKeys, doubt, valuesFailure };
}

/** The keys that a whole values file adds, if it has any `secret` paths. */
function newKeysIn(
  added: Json | undefined,
  { values }: Values,
  entry: Json,
  secret: readonly FieldPath[],
): FieldPath[] {
  if (secret.length === 0 || textAt(entry, 'targetPath')) return [];
  return keysIn(added).filter((path) => valueAt(values, ...path) === undefined);
}

/** The path of each key, after those of the keys below it. */
function keysIn(value: Json | undefined, path: FieldPath = []): FieldPath[] {
  return childrenOf(value).flatMap(([key, child]) => [
    ...keysIn(child, [...path, key]),
    ...(isObject(value) ? [[...path, key]] : []),
  ]);
}

/** The paths that one reference fills from a secret key. `added` is the content of a whole values file. */
function secretPathsOf(source: Manifest | undefined, key: string, entry: Json, added: Json | undefined): FieldPath[] {
  const text = source && isSecretKey(source, key) && dataOf(source.object).get(key);
  if (!text) return [];
  const targetPath = textAt(entry, 'targetPath');
  return scalarsIn(targetPath ? setValue({}, targetPath, text, entry) : added).map(([path]) => path);
}

function setValue(values: JsonObject, path: string, text: string, entry: unknown): JsonObject | undefined {
  const quoted = /^(['"]).*\1$/s.test(text);
  const literal = valueAt(entry, 'literal') === true;
  const result = applySet(values, `${path}=${quoted && !literal ? text.slice(1, -1) : text}`, {
    strings: quoted,
    literal,
  });
  return 'values' in result ? result.values : undefined;
}

/** Unlike `helm --values`, Flux reads only the first document. */
function parseValues(text: string, name: string): JsonObject | undefined {
  const { documents, error } = parseYaml(text, 'kubectl', name);
  const value = documents[0]?.value ?? {};
  return !error && isObject(value) ? value : undefined;
}

function textsIn(value: Json | undefined): string[] {
  return leavesOf(value).flatMap(([, leaf]) => (typeof leaf === 'string' ? leaf : []));
}
