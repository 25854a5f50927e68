// Who has written which fields of a live object. A set of fields is a tree whose keys are steps: `f:name` for a field,
// `k:{"name":"main"}` for a list's item by its keys, `v:"text"` for one by its value, and `.` for the node itself.

import { isDeepStrictEqual } from 'node:util';
import {
  type FieldPath,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  textAt,
  valueAt,
} from '../repo/json.ts';

export function managedFieldsOf(object: JsonObject): JsonObject[] {
  return listAt(object, 'metadata', 'managedFields').filter(isObject);
}

export function managersOf(object: JsonObject): string[] {
  return managedFieldsOf(object).flatMap((entry) => textAt(entry, 'manager') ?? []);
}

/** `path` leads through maps only. */
export function ownsField(entry: JsonObject, path: FieldPath): boolean {
  return !!valueAt(entry, 'fieldsV1', ...path.map((key) => `f:${key}`));
}

export const stepsIn = (fields: JsonObject): string[] => Object.keys(fields).filter((step) => step !== '.');

/** A field's name, or an item's keys in brackets. */
export function nameOfStep(step: string): string {
  if (step.startsWith('f:')) return step.slice(2);
  return step.startsWith('k:') ? `[${Object.values(objectAt(JSON.parse(step.slice(2)))).join(' ')}]` : '[]';
}

/** Where a step leads from a value. */
export function childAt(value: Json | undefined, step: string): Json | undefined {
  return step.startsWith('f:') ? valueAt(value, nameOfStep(step)) : listAt(value).find((item) => isItemOf(step, item));
}

/** A manifest may lack a key that the server fills in, such as the protocol of a port. */
function isItemOf(step: string, item: Json): boolean {
  const wanted: Json = JSON.parse(step.slice(2));
  return isObject(wanted)
    ? Object.entries(wanted).every(([key, part]) => isDeepStrictEqual(valueAt(item, key) ?? part, part))
    : item === wanted;
}

/** A value cut down to a set of its fields. */
export function ownedPart(value: Json | undefined, fields: JsonObject): Json | undefined {
  const steps = stepsIn(fields);
  if (steps.length === 0) return value;
  if (!Array.isArray(value))
    return Object.fromEntries(
      steps.map((step) => [nameOfStep(step), ownedPart(childAt(value, step), objectAt(fields, step))]),
    );
  return value.flatMap((item) => {
    const step = steps.find((each) => isItemOf(each, item));
    return step ? [ownedPart(item, objectAt(fields, step)) ?? null] : [];
  });
}
