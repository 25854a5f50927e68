// Terraform's functions that read no file. Any other gives an unknown value.

import { posix } from 'node:path';
import { uniqueBy } from '../../base/collections.ts';
import { replaceAll, trimPrefix, trimSuffix } from '../../base/go-text.ts';
import { LIMITS } from '../../base/limits.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { isObject } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';
import { parseYaml, toYaml } from '../../repo/yaml.ts';
import { hasPlaceholder } from '../placeholders.ts';
import {
  areEqualValues,
  booleanOfValue,
  entriesOfValue,
  invalid,
  itemOfValue,
  numberOfValue,
  setOf,
  textOfValue,
  UNKNOWN,
} from './values.ts';

type HclFunction = (...values: Json[]) => Json;

const list = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : invalid('it is not a list'));
const map = (value: Json | undefined): JsonObject => (isObject(value) ? value : invalid('it is not a map'));
const ofTexts =
  (apply: (...texts: string[]) => Json): HclFunction =>
  (...values) =>
    apply(...values.map(textOfValue));
const ofNumbers =
  (apply: (...numbers: number[]) => Json): HclFunction =>
  (...values) =>
    apply(...values.map(numberOfValue));
const orNull =
  (convert: (value: Json) => Json): HclFunction =>
  (value) =>
    value === null ? null : convert(value);
const same: HclFunction = (value) => value;

function documentsOf(text: Json): Json[] {
  const { documents, error } = parseYaml(textOfValue(text), 'kustomize');
  if (!error) return documents.map(({ value }) => value);
  return hasPlaceholder(text) ? [UNKNOWN] : invalid('it is not YAML');
}

const decode: HclFunction = (text) => documentsOf(text)[0] ?? null;

function format(pattern: Json, ...values: Json[]): Json {
  if (/%(?![svdq])/.test(textOfValue(pattern).replaceAll('%%', ''))) return UNKNOWN;
  return textOfValue(pattern).replace(/%(.)/g, (_, verb) => {
    if (verb === '%') return verb;
    const text = textOfValue(values.shift());
    return verb === 'q' ? JSON.stringify(text) : text;
  });
}

function range(...numbers: number[]): Json {
  const [start = 0, limit = 0, step = start <= limit ? 1 : -1] = numbers.length === 1 ? [0, ...numbers] : numbers;
  const length = Math.ceil((limit - start) / step);
  // Terraform has this limit too.
  return length <= 1024 ? Array.from({ length }, (_, index) => start + index * step) : invalid('the range is too long');
}

const FUNCTIONS: Record<string, HclFunction> = {
  alltrue: (items) => list(items).every(booleanOfValue),
  anytrue: (items) => list(items).some(booleanOfValue),
  base64decode: ofTexts((text) => Buffer.from(text, 'base64').toString()),
  base64encode: ofTexts((text) => Buffer.from(text).toString('base64')),
  basename: ofTexts((path) => posix.basename(path)),
  chomp: ofTexts((text) => text.replace(/[\r\n]+$/, '')),
  coalesce: (...values) => values.find((value) => value !== null && value !== '') ?? invalid('all are empty'),
  coalescelist: (...lists) => lists.find((each) => list(each).length > 0) ?? invalid('all are empty'),
  compact: (items) => list(items).filter((item) => item !== null && item !== ''),
  concat: (...lists) => lists.flatMap((each) => (hasPlaceholder(each) ? [each] : list(each))),
  contains: (items, wanted) => list(items).some((item) => areEqualValues(item, wanted)),
  dirname: ofTexts(posix.dirname),
  distinct: (items) => uniqueBy(list(items), (item) => JSON.stringify(item)),
  element: (items, index) => itemOfValue(items, numberOfValue(index) % list(items).length),
  endswith: ofTexts((text, end) => text.endsWith(end)),
  flatten: (items) => (list(items) as unknown[]).flat(LIMITS.nesting) as Json[],
  format,
  indent: (width, text) =>
    textOfValue(text).replaceAll('\n', `\n${' '.repeat(Math.max(0, Math.min(numberOfValue(width), 200)))}`),
  join: (separator, items) => list(items).map(textOfValue).join(textOfValue(separator)),
  jsondecode: decode,
  jsonencode: (value) => JSON.stringify(value),
  keys: (values) => entriesOfValue(map(values)).map(([key]) => key),
  length: (value) => (typeof value === 'string' ? [...value] : entriesOfValue(value)).length,
  lookup: (values, key, ...fallback) =>
    fallback.length > 0 && !Object.hasOwn(map(values), textOfValue(key))
      ? (fallback[0] ?? null)
      : itemOfValue(values, key),
  lower: ofTexts((text) => text.toLowerCase()),
  manifest_decode: decode,
  manifest_decode_multi: documentsOf,
  max: ofNumbers(Math.max),
  merge: (...maps) =>
    Object.fromEntries(
      maps.flatMap((each) => Object.entries(hasPlaceholder(each) ? { [UNKNOWN]: UNKNOWN } : map(each ?? {}))),
    ),
  min: ofNumbers(Math.min),
  nonsensitive: same,
  one: (items) => (list(items).length > 1 ? invalid('it has several items') : (list(items)[0] ?? null)),
  pathexpand: same,
  range: ofNumbers(range),
  replace: ofTexts((text, old, now) =>
    /^\/.+\/$/.test(old) ? UNKNOWN : replaceAll(text, old, now, 'a call of replace'),
  ),
  sensitive: same,
  slice: (items, start, end) => list(items).slice(numberOfValue(start), numberOfValue(end)),
  sort: (items) => list(items).map(textOfValue).sort(byteOrder),
  split: ofTexts((separator, text) => text.split(separator)),
  startswith: ofTexts((text, start) => text.startsWith(start)),
  strcontains: ofTexts((text, part) => text.includes(part)),
  tobool: orNull(booleanOfValue),
  tolist: orNull((items) => [...list(items)]),
  tomap: same,
  tonumber: orNull(numberOfValue),
  toset: orNull((items) => setOf(list(items))),
  tostring: orNull(textOfValue),
  trimprefix: ofTexts(trimPrefix),
  trimspace: ofTexts((text) => text.trim()),
  trimsuffix: ofTexts(trimSuffix),
  upper: ofTexts((text) => text.toUpperCase()),
  values: (values) => entriesOfValue(map(values)).map(([, value]) => value),
  yamldecode: decode,
  yamlencode: toYaml,
  zipmap: (keys, values) =>
    Object.fromEntries(list(keys).map((key, index) => [textOfValue(key), itemOfValue(values, index)])),
};

/** These keep an unknown part in its place, so the rest of their result is known. */
const PARTIAL =
  /^(concat|merge|format|indent|chomp|trimspace|(non)?sensitive|(json|yaml)(de|en)code|manifest_decode.*|coalesce)$/;

export function callHclFunction(qualified: string, values: readonly Json[]): Json {
  const name = qualified.replace(/.*::/, '');
  const apply = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  if (!apply) return UNKNOWN;
  const isPartlyUnknown = /^(contains|alltrue|anytrue)$/.test(name) && isOpaque([...values]);
  if (isPartlyUnknown || (!PARTIAL.test(name) && values.some(hasPlaceholder))) return UNKNOWN;
  return values.length < apply.length ? invalid(`${name} lacks an argument`) : apply(...values);
}
