import { isDeepStrictEqual } from 'node:util';
import { type FieldPath, isObject, type Json } from './json.ts';

/** The fields in which two values differ. A list counts as one value. `absent` stands in for a missing or null one. */
export function changedFields(left: Json | undefined, right: Json | undefined, absent: Json = null): FieldPath[] {
  if (left === right) return [];
  const [one, two] = [left ?? absent, right ?? absent];
  if (!isObject(one) || !isObject(two)) return isDeepStrictEqual(one, two) ? [] : [[]];
  return [...new Set([...Object.keys(one), ...Object.keys(two)])].flatMap((key) =>
    changedFields(one[key], two[key], absent).map((path) => [key, ...path]),
  );
}
