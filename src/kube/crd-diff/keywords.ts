// How the constraints on one field differ. Both schemas have been through `meaningOf`.

import { isDeepStrictEqual } from 'node:util';
import { ifPossible } from '../../base/errors.ts';
import { matchesInGo } from '../../base/go-regex.ts';
import { isObject, type Json, type JsonObject, listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import { JUNCTORS } from '../crd-schema.ts';
import { breaks, type ChangeType, type Difference, difference, shown } from './difference.ts';

type Comparison = (old: JsonObject, now: JsonObject) => Iterable<Difference>;

const INT_OR_STRING = 'x-kubernetes-int-or-string';

const isAmong = (list: readonly Json[], value: Json | undefined): boolean =>
  list.some((item) => isDeepStrictEqual(item, value));
const lacking = (list: readonly Json[], other: readonly Json[]): Json[] => list.filter((it) => !isAmong(other, it));
const isSet = (value: Json | undefined): boolean => value !== undefined && value !== null;

function changed(type: ChangeType, keyword: string, old: JsonObject, now: JsonObject, breaking: boolean): Difference[] {
  if (isDeepStrictEqual(old[keyword], now[keyword])) return [];
  return [{ type, breaking, message: `${keyword} changed from ${shown(old[keyword])} to ${shown(now[keyword])}` }];
}

/** Empty for any type. */
function typesOf(schema: JsonObject): string[] {
  if (schema[INT_OR_STRING]) return ['integer', 'string'];
  return schema.type === 'number' ? ['number', 'integer'] : typeof schema.type === 'string' ? [schema.type] : [];
}

function typeOfValue(value: Json | undefined): string {
  return Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
}

export function typeDifference(old: JsonObject, now: JsonObject): Difference | undefined {
  const [before, after] = [typesOf(old), typesOf(now)];
  if (before.join() === after.join()) return undefined;
  const name = (schema: JsonObject): string => (schema[INT_OR_STRING] ? 'int-or-string' : String(schema.type ?? 'any'));
  return {
    type: 'type',
    breaking: after.length > 0 && (before.length === 0 || before.some((type) => !after.includes(type))),
    message: `type changed from ${name(old)} to ${name(now)}`,
    hits: (value) => isSet(value) && !after.includes(typeOfValue(value)),
  };
}

const enums: Comparison = function* (old, now) {
  const [before, after] = [listAt(old, 'enum'), listAt(now, 'enum')];
  const hits = (value: Json | undefined): boolean => isSet(value) && !isAmong(after, value);
  const [removed, added] = [lacking(before, after), lacking(after, before)];
  if (old.enum && !now.enum) yield difference('enum', 'any value is now allowed');
  else if (!old.enum && now.enum) yield { ...breaks('enum', `now allows only ${shown(after)}`), hits };
  else {
    if (removed.length > 0) yield { ...breaks('enum', `no longer allows ${shown(removed)}`), hits };
    if (added.length > 0) yield difference('enum', `now also allows ${shown(added)}`);
  }
};

function sizeOf(value: Json | undefined): number {
  if (typeof value === 'string') return [...value].length;
  return typeof value === 'number' ? value : Object.keys(value ?? []).length;
}

const bounds: Comparison = function* (old, now) {
  for (const keyword of ['imum', 'Length', 'Items', 'Properties'].flatMap((end) => [`min${end}`, `max${end}`])) {
    // Multiplied by this sign, the greater bound is always the stricter one.
    const sign = keyword.startsWith('min') ? 1 : -1;
    const isNumeric = keyword.endsWith('imum');
    const none = sign > 0 && !isNumeric ? 0 : Number.NEGATIVE_INFINITY;
    const limitOf = (schema: JsonObject): number =>
      typeof schema[keyword] === 'number' ? sign * schema[keyword] : none;
    const exclusive = `exclusiveM${keyword.slice(1)}`;
    const [before, after] = [limitOf(old), limitOf(now)];
    const hits = (value: Json | undefined): boolean =>
      isSet(value) &&
      isNumeric === (typeof value === 'number') &&
      (sign * sizeOf(value) < after || (!!now[exclusive] && sign * sizeOf(value) === after));
    const found =
      before === after
        ? changed('bounds', exclusive, old, now, !!now[exclusive] && after !== none)
        : changed('bounds', keyword, old, now, after > before);
    yield* found.map((each) => ({ ...each, hits }));
  }
  const [step, newStep] = [old.multipleOf, now.multipleOf];
  const isStricter = typeof newStep === 'number' && !(typeof step === 'number' && step % newStep === 0);
  yield* changed('bounds', 'multipleOf', old, now, isStricter);
};

/** The API server refuses a CRD whose pattern cannot be read, and with it every object. */
function failsPattern(pattern: string, value: Json | undefined): boolean {
  return typeof value === 'string' && !ifPossible(() => matchesInGo(value, pattern));
}

const scalars: Comparison = function* (old, now) {
  for (const each of changed('pattern', 'pattern', old, now, !!now.pattern))
    yield { ...each, hits: (value) => failsPattern(String(now.pattern), value) };
  yield* changed('format', 'format', old, now, !!now.format && !(old.format === 'int32' && now.format === 'int64'));
  // Stored objects get defaults when they are read, so even a new one changes what they say.
  for (const each of changed('default', 'default', old, now, true))
    yield { ...each, hits: (value) => value === undefined };
  const message = now.nullable ? 'may now be null' : 'may no longer be null';
  for (const each of changed('nullable', 'nullable', old, now, !now.nullable))
    yield { ...each, message, hits: (value) => value === null };
};

/** These decide which lists are valid, and how the fields of two writers merge. */
const listTypes: Comparison = (old, now) =>
  ['list-type', 'list-map-keys', 'map-type']
    .flatMap((name) => changed('list-type', `x-kubernetes-${name}`, old, now, true))
    .slice(0, 1);

/** A rule that starts with `!has(self.field) ||` cannot fail while no object can have that field. */
function guardsNewField(rule: string, old: JsonObject, now: JsonObject): boolean {
  const [, name] = /^!has\(self\.([a-zA-Z\d]+)\) ?\|\|[^?]*$/.exec(rule) ?? [];
  if (!name || keepsUnknownFields(old) || valueAt(old, 'properties', name)) return false;
  return valueAt(now, 'properties', name, 'default') === undefined;
}

const rules: Comparison = function* (old, now) {
  const [before, after] = [listAt(old, 'x-kubernetes-validations'), listAt(now, 'x-kubernetes-validations')];
  for (const rule of lacking(after, before).map((each) => textAt(each, 'rule') ?? ''))
    yield { type: 'cel', breaking: !guardsNewField(rule, old, now), message: `new CEL rule ${shown(rule)}` };
  for (const rule of lacking(before, after))
    yield { type: 'cel', breaking: false, message: `dropped CEL rule ${shown(textAt(rule, 'rule'))}` };
};

const constraints: Comparison = (old, now) =>
  [...JUNCTORS, 'uniqueItems', 'x-kubernetes-embedded-resource']
    // That flag is often spelled out with anyOf too.
    .filter((keyword) => !(keyword === 'anyOf' && now[INT_OR_STRING]))
    .flatMap((keyword) => changed('constraint', keyword, old, now, !!now[keyword]));

export const keepsUnknownFields = (schema: JsonObject): boolean =>
  !!schema['x-kubernetes-preserve-unknown-fields'] || !!schema.additionalProperties;

const unknownFields: Comparison = function* (old, now) {
  if (keepsUnknownFields(old) === keepsUnknownFields(now) || (now.type && now.type !== 'object')) return;
  const isKnown = (name: string): boolean => isObject(now.properties) && Object.hasOwn(now.properties, name);
  yield {
    type: 'unknown-fields',
    breaking: keepsUnknownFields(old),
    message: `fields that the schema does not name are now ${keepsUnknownFields(now) ? 'kept' : 'dropped'}`,
    hits: (value) => isObject(value) && !Object.keys(value).every(isKnown),
  };
};

const COMPARISONS = [enums, bounds, scalars, listTypes, rules, constraints, unknownFields];

/** controller-gen writes an enum that both a field and its type declare as an `allOf` of the two. */
function withPlainEnum(schema: JsonObject): JsonObject {
  const parts = listAt(schema, 'allOf');
  if (parts.length === 0 || parts.some((part) => Object.keys(objectAt(part)).join() !== 'enum')) return schema;
  const [first = [], ...others] = [...parts, ...(schema.enum ? [schema] : [])].map((part) => listAt(part, 'enum'));
  return { ...schema, allOf: undefined, enum: first.filter((value) => others.every((list) => isAmong(list, value))) };
}

export function keywordDifferences(old: JsonObject, now: JsonObject): Difference[] {
  const [before, after] = [withPlainEnum(old), withPlainEnum(now)];
  return COMPARISONS.flatMap((compare) => [...compare(before, after)]);
}
