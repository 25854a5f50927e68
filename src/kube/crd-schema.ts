// What a CRD's schema means, apart from how it is worded and laid out.

import { sha256 } from '../base/sha256.ts';
import { isObject, type Json, type JsonObject, objectAt, textAt, withSortedKeys } from '../repo/json.ts';
import { byteOrder } from '../repo/tree.ts';

/** Stands in a version of a cut-down CRD for the schema that was dropped. */
export const SCHEMA_DIGEST = 'schemaDigest';

export const PROSE = new Set(['description', 'title', 'example', 'externalDocs']);
/** The API server describes these fields of a resource itself, whatever the schema says. */
export const IMPLICIT_FIELDS: readonly string[] = ['apiVersion', 'kind', 'metadata'];
export const JUNCTORS: readonly string[] = ['allOf', 'anyOf', 'oneOf', 'not'];
const HOLDS_SCHEMAS = new Set(['items', 'additionalProperties', ...JUNCTORS]);
/** The API server drops these when they are false. */
const FLAG =
  /^(nullable|uniqueItems|exclusiveM..imum|x-kubernetes-(preserve-unknown-fields|embedded-resource|int-or-string))$/;

/** A schema without its prose or its spelled-out defaults, with keys and sets in one order. */
export function meaningOf(schema: Json | undefined): JsonObject {
  const entries = Object.entries(objectAt(schema))
    .filter(([key, value]) => !saysNothing(key, value))
    .map(([key, value = null]) => [key, meaningOfKeyword(key, value)] as const);
  return inKeyOrder(entries);
}

/** Of one item of `spec.versions`. Undefined where we do not have the schema, as in the catalogue's stand-ins. */
export function schemaDigestOf(version: Json | undefined): string | undefined {
  const schema = objectAt(version, 'schema', 'openAPIV3Schema');
  if (!schema.type && !schema['x-kubernetes-preserve-unknown-fields']) return textAt(version, SCHEMA_DIGEST);
  return sha256(JSON.stringify(meaningOf(schema))).slice(0, 12);
}

function saysNothing(key: string, value: Json | undefined): boolean {
  if (PROSE.has(key) || value === null || value === undefined) return true;
  if (key === 'default') return false;
  if (key === 'x-kubernetes-list-type') return value === 'atomic';
  if (key === 'x-kubernetes-map-type') return value === 'granular';
  if (key === 'properties') return Object.keys(objectAt(value)).length === 0;
  return value === '' || (Array.isArray(value) && value.length === 0) || (value === false && FLAG.test(key));
}

function meaningOfKeyword(key: string, value: Json): Json {
  if (key === 'properties')
    return inKeyOrder(Object.entries(objectAt(value)).map(([name, field]) => [name, meaningOf(field)]));
  if (HOLDS_SCHEMAS.has(key)) {
    if (Array.isArray(value)) return value.map(meaningOf);
    return isObject(value) ? meaningOf(value) : value;
  }
  if (!Array.isArray(value)) return withSortedKeys(value);
  if (key === 'x-kubernetes-validations') return asSet(value.map(ruleOf));
  return ['required', 'enum', 'x-kubernetes-list-map-keys'].includes(key)
    ? asSet(value.map(withSortedKeys))
    : withSortedKeys(value);
}

/** A CEL rule, less its message and the spaces outside its strings. */
function ruleOf(validation: Json): Json {
  const rule = (textAt(validation, 'rule') ?? '')
    .replace(/('[^']*'|"[^"]*")|\s+/g, (_, quoted) => quoted ?? ' ')
    .trim();
  return objectAt(validation).optionalOldSelf === true ? { optionalOldSelf: true, rule } : { rule };
}

function asSet(items: readonly Json[]): Json[] {
  return Object.values(inKeyOrder(items.map((item) => [` ${JSON.stringify(item)}`, item]))) as Json[];
}

function inKeyOrder(entries: (readonly [string, Json])[]): JsonObject {
  return Object.fromEntries(entries.sort(([left], [right]) => byteOrder(left, right)));
}
