// The functions that text/template has by itself, but for `and` and `or`, which evaluate their arguments lazily.

import { hex } from '../../../base/escapes.ts';
import { byteOrder } from '../../../repo/tree.ts';
import { formatValue, sprintf } from '../format.ts';
import { decline, entryOf, fail, integerOf, isNil, isTrue, kindOf, known, type Value } from '../values.ts';
import { any, type Functions, fixed, moves, prints, text, variadic } from './define.ts';

const INCOMPATIBLE = 'incompatible types for comparison';

function equal(first: Value, second: Value): boolean {
  const [left, right] = [first, second].map((value) => integerOf(value) ?? value);
  if (isNil(left) || isNil(right)) return isNil(left) && isNil(right);
  if (typeof left === 'object' && typeof right === 'object') decline('a template compares two lists or maps');
  return typeof left === typeof right ? left === right : fail(INCOMPATIBLE);
}

function less(first: Value, second: Value): boolean {
  const [left, right] = [first, second].map((value) => integerOf(value) ?? value);
  if (typeof left === 'string' && typeof right === 'string') return byteOrder(left, right) < 0;
  if (typeof left === 'bigint' && typeof right === 'bigint') return left < right;
  return typeof left === 'number' && typeof right === 'number' ? left < right : fail(INCOMPATIBLE);
}

function index(container: Value, position: Value): Value {
  if (known(container) instanceof Map && container instanceof Map) return entryOf(container, text(position)) ?? null;
  if (typeof container === 'string') decline('a template indexes a string');
  if (!Array.isArray(container)) return fail(`can't index item of type ${kindOf(container)}`);
  const at = Number(integerOf(known(position)) ?? fail(`cannot index slice with type ${kindOf(position)}`));
  return at >= 0 && at < container.length ? container[at] : fail(`index out of range: ${at}`);
}

function length(value: Value): bigint {
  if (typeof value === 'string') return BigInt(Buffer.byteLength(known(value)));
  if (Array.isArray(value)) return BigInt(value.length);
  return value instanceof Map ? BigInt(value.size) : fail(`len of type ${kindOf(value)}`);
}

function print(values: readonly Value[]): string {
  const spaced = (at: number): boolean =>
    at > 0 && typeof values[at] !== 'string' && typeof values[at - 1] !== 'string';
  return values.map((value, at) => (spaced(at) ? ' ' : '') + formatValue(value)).join('');
}

function escapeQuery(value: string): string {
  const encoded = (byte: string): string => (byte === ' ' ? '+' : `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`);
  const bytes = Buffer.from(value).toString('latin1');
  return bytes.replace(/[^\w.~-]/g, encoded);
}

export const BUILTIN_FUNCTIONS: Functions = {
  not: moves(fixed([any], (value) => !isTrue(value))),
  eq: variadic([any, any], any, (value, first, rest) => [first, ...rest].some((other) => equal(value, other))),
  ne: fixed([any, any], (left, right) => !equal(left, right)),
  lt: fixed([any, any], less),
  le: fixed([any, any], (left, right) => less(left, right) || equal(left, right)),
  gt: fixed([any, any], (left, right) => !less(left, right) && !equal(left, right)),
  ge: fixed([any, any], (left, right) => !less(left, right)),
  len: moves(fixed([any], length)),
  index: moves(variadic([any], any, (value, path) => path.reduce(index, value ?? fail('index of untyped nil')))),
  print: prints(variadic([], any, print)),
  println: prints(variadic([], any, (values) => `${values.map(formatValue).join(' ')}\n`)),
  printf: prints(variadic([text], any, sprintf)),
  urlquery: variadic([], any, (values) => escapeQuery(print(values.map((value) => value ?? '<no value>')))),
};
