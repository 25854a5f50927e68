// Walks two schemas side by side.

import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, objectAt, textsAt, valueAt } from '../../repo/json.ts';
import { IMPLICIT_FIELDS } from '../crd-schema.ts';
import { type Difference, difference, ITEMS, VALUES } from './difference.ts';
import { keepsUnknownFields, keywordDifferences, typeDifference } from './keywords.ts';

const ANYTHING: JsonObject = { 'x-kubernetes-preserve-unknown-fields': true, nullable: true };

/** Both have been through `meaningOf`. */
export function* schemaDifferences(
  old: JsonObject,
  now: JsonObject,
  path: readonly string[] = [],
): Generator<Difference> {
  if (isDeepStrictEqual(old, now)) return;
  const type = typeDifference(old, now);
  if (type) yield { ...type, path };
  if (type?.breaking) return;
  for (const each of keywordDifferences(old, now)) yield { ...each, path };
  yield* requiredDifferences(old, now, path);

  const names = new Set([old, now].flatMap((schema) => Object.keys(objectAt(schema, 'properties'))));
  for (const name of names) yield* fieldDifferences(old, now, name, path);
  if (isObject(old.items) && isObject(now.items)) yield* schemaDifferences(old.items, now.items, [...path, ITEMS]);
  if (isObject(now.additionalProperties) && keepsUnknownFields(old)) {
    const before = isObject(old.additionalProperties) ? old.additionalProperties : ANYTHING;
    yield* schemaDifferences(before, now.additionalProperties, [...path, VALUES]);
  }
}

function fieldDifferences(
  old: JsonObject,
  now: JsonObject,
  name: string,
  parent: readonly string[],
): Iterable<Difference> {
  const [before, after] = [valueAt(old, 'properties', name), valueAt(now, 'properties', name)];
  const path = [...parent, name];
  if (isObject(before) && isObject(after)) return schemaDifferences(before, after, path);
  if (parent.length === 0 && IMPLICIT_FIELDS.includes(name)) return [];
  if (isObject(after)) return [added(old, after, path)];
  if (isObject(now.additionalProperties)) return schemaDifferences(objectAt(before), now.additionalProperties, path);
  const breaking = !keepsUnknownFields(now);
  return [
    { ...difference('field-removed', breaking ? 'field removed' : 'no longer checked, but kept', breaking), path },
  ];
}

/** If the parent kept unknown fields, objects may already have this one, with another type. */
function added(parent: JsonObject, field: JsonObject, path: readonly string[]): Difference {
  const narrowed = typeDifference(objectAt(parent, 'additionalProperties'), field);
  const isHit = keepsUnknownFields(parent) && narrowed?.breaking;
  return { ...(isHit ? narrowed : difference('field-added', 'field added')), path };
}

function* requiredDifferences(old: JsonObject, now: JsonObject, path: readonly string[]): Generator<Difference> {
  const [before, after] = [textsAt(old, 'required'), textsAt(now, 'required')];
  for (const name of after.filter((each) => !before.includes(each))) {
    // Defaults are filled in before anything is checked.
    const isFilled =
      valueAt(now, 'properties', name, 'default') !== undefined ||
      (path.length === 0 && IMPLICIT_FIELDS.includes(name));
    const message = isFilled ? 'now required, and filled in by default' : 'now required';
    yield {
      ...difference('required', message, !isFilled),
      path: [...path, name],
      hits: (value) => value === undefined,
    };
  }
  for (const name of before.filter((each) => !after.includes(each) && valueAt(now, 'properties', each)))
    yield { type: 'required', breaking: false, message: 'no longer required', path: [...path, name] };
}
