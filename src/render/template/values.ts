// Go's values as a template sees them. The types matter: an int and a float64 print and compare differently.

import { checkOutputSize } from '../../base/limits.ts';
import { isObject, type Json } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';
import { isUnknown, whyUnknown } from './unknown.ts';

/** What Sprig's arithmetic returns. Go does not take it for an `int`. */
export class Int64 {
  readonly value: bigint;
  constructor(value: bigint) {
    this.value = BigInt.asIntN(64, value);
  }
}

/** Has fields, but is no map. */
export class Struct {
  constructor(readonly fields: Dict) {}
}

export type Dict = Map<string, Value>;
/** `bigint` is int, `number` is float64, `null` is a nil held in a map or list, and `undefined` is no value at all. */
export type Value = undefined | null | boolean | string | bigint | number | Int64 | Value[] | Dict | Struct;

/** What whole numbers in data are: float64 from Go's JSON decoder, int64 from Kubernetes', int from a YAML decoder. */
export type Numbers = 'float' | 'int64' | 'integer';

/** Empty, but encoded as `null`. */
export const NIL_LIST: Value[] = [];

/** Go fails here too. */
export class TemplateError extends Error {
  constructor(
    message: string,
    public offset?: number,
  ) {
    super(message);
  }
}

/** We cannot say what Go does here. */
export class TemplateDeclined extends Error {}

export function fail(message: string): never {
  throw new TemplateError(message);
}

export function decline(why: string): never {
  throw new TemplateDeclined(why);
}

/** The value itself, for a decision that cannot be made on a stand-in. */
export function known<T extends Value>(value: T): T {
  return isUnknown(value) ? decline(whyUnknown(value) ?? '') : value;
}

export const checkSize = (size: number): void => checkOutputSize(size, 'a template');

export function fromData(data: Json | undefined, numbers: Numbers): Value {
  if (typeof data === 'number' && numbers !== 'float' && Number.isSafeInteger(data)) {
    return numbers === 'int64' ? new Int64(BigInt(data)) : BigInt(data);
  }
  if (Array.isArray(data)) return data.map((item) => fromData(item, numbers));
  if (!isObject(data)) return data;
  const map: Dict = new Map();
  for (const key of Object.keys(data)) if (data[key] !== undefined) map.set(key, fromData(data[key], numbers));
  return map;
}

export function integerOf(value: Value): bigint | undefined {
  if (value instanceof Int64) return value.value;
  return typeof value === 'bigint' ? value : undefined;
}

export function isNil(value: Value): value is null | undefined {
  return value === null || value === undefined;
}

export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  return !!(integerOf(value) ?? known(value));
}

const KINDS: Record<string, string> = { boolean: 'bool', string: 'string', bigint: 'int', number: 'float64' };

export function kindOf(value: Value): string {
  if (isNil(value)) return 'invalid';
  if (Array.isArray(value)) return 'slice';
  if (value instanceof Map) return 'map';
  return KINDS[typeof value] ?? (value instanceof Int64 ? 'int64' : 'struct');
}

/** A map's entry. A key that is a stand-in could be any that the map seems to lack. */
export function entryOf(map: Dict, key: string): Value {
  if (map.has(known(key))) return map.get(key) ?? null;
  for (const each of map.keys()) if (isUnknown(each)) return each;
  return undefined;
}

export function sortedEntries(map: Dict): [string, Value][] {
  return [...map].sort(([left], [right]) => byteOrder(left, right));
}

export function deepEqual(left: Value, right: Value): boolean {
  if (left instanceof Int64 && right instanceof Int64) return left.value === right.value;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => deepEqual(item, right[index]));
  }
  if (left instanceof Map && right instanceof Map) {
    return (
      left.size === right.size && [...left].every(([key, item]) => right.has(key) && deepEqual(item, right.get(key)))
    );
  }
  return (left ?? null) === (right ?? null);
}
