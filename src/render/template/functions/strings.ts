import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { replaceAll, trimPrefix, trimSuffix } from '../../../base/go-text.ts';
import { byteOrder } from '../../../repo/tree.ts';
import { formatValue, quote } from '../format.ts';
import { checkSize, decline, fail, isNil, type Value } from '../values.ts';
import { any, type Functions, fixed, int, prints, type TemplateFunction, text, variadic } from './define.ts';

function ascii(value: string): string {
  return Buffer.byteLength(value) === value.length
    ? value
    : decline('a template cuts or recases text that is not ASCII');
}

/** As Go's strings.Split. */
function split(separator: string, value: string): string[] {
  return separator ? value.split(separator) : [...value];
}

function join(pieces: readonly string[], separator: string): string {
  checkSize(pieces.length * separator.length);
  return pieces.join(separator);
}

function indent(spaces: number, value: string): string {
  const pad = repeat(spaces, ' ');
  return pad + join(value.split('\n'), `\n${pad}`);
}

function repeat(count: number, value: string): string {
  checkSize(count * value.length);
  return count < 0 ? fail('negative Repeat count') : value.repeat(count);
}

export function trimAll(cutset: string, value: string): string {
  const cut = new Set(cutset);
  const characters = [...value];
  const kept = (character: string): boolean => !cut.has(character);
  return characters.slice(Math.max(0, characters.findIndex(kept)), characters.findLastIndex(kept) + 1).join('');
}

function substring(start: number, end: number, value: string): string {
  const to = start >= 0 && (end < 0 || end > value.length) ? value.length : end;
  const from = Math.max(0, start);
  return from <= to && to <= value.length ? ascii(value).slice(from, to) : fail('slice bounds out of range');
}

function present(values: readonly Value[]): string[] {
  return values.filter((value) => !isNil(value)).map(formatValue);
}

const spaced = (show: (value: string) => string): TemplateFunction =>
  prints(variadic([], any, (values) => present(values).map(show).join(' ')));

function texts(value: Value): string[] {
  return present(Array.isArray(value) ? value : [value]);
}

function clean(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}

function digest(algorithm: string): TemplateFunction {
  return fixed([text], (value) => createHash(algorithm).update(value).digest('hex'));
}

function decodeBase64(value: string): string {
  const decoded = Buffer.from(value, 'base64').toString();
  return Buffer.from(decoded).toString('base64') === value ? decoded : decline('b64dec is given something unusual');
}

/** Only lower-case words with single separators, on which every release of Sprig agrees. */
function recase(convert: (words: string[]) => string): TemplateFunction {
  return fixed([text], (value) =>
    /^[a-z]+(?:[-_ ][a-z]+)*$/.test(value) ? convert(value.split(/[-_ ]/)) : decline('a template recases mixed text'),
  );
}

const WHITE_SPACE =
  '\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000';

export const STRING_FUNCTIONS: Functions = {
  upper: fixed([text], (value) => ascii(value).toUpperCase()),
  lower: fixed([text], (value) => ascii(value).toLowerCase()),
  title: fixed([text], (value) => ascii(value).replace(/\b[a-z]/g, (letter) => letter.toUpperCase())),
  kebabcase: recase((words) => words.join('-')),
  snakecase: recase((words) => words.join('_')),
  camelcase: recase((words) => words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('')),
  nospace: fixed([text], (value) => ascii(value).replace(/\s/g, '')),
  trim: prints(fixed([text], (value) => trimAll(WHITE_SPACE, value))),
  trimAll: fixed([text, text], trimAll),
  trimPrefix: fixed([text, text], (prefix, value) => trimPrefix(value, prefix)),
  trimSuffix: fixed([text, text], (end, value) => trimSuffix(value, end)),
  contains: fixed([text, text], (part, value) => value.includes(part)),
  hasPrefix: fixed([text, text], (prefix, value) => value.startsWith(prefix)),
  hasSuffix: fixed([text, text], (suffix, value) => value.endsWith(suffix)),
  replace: fixed([text, text, text], (from, to, value) => replaceAll(value, from, to, 'a template')),
  repeat: fixed([int, text], repeat),
  substr: fixed([int, int, text], substring),
  trunc: fixed([int, text], (count, value) => (count < 0 ? ascii(value).slice(count) : ascii(value).slice(0, count))),
  indent: prints(fixed([int, text], indent)),
  nindent: prints(fixed([int, text], (spaces, value) => `\n${indent(spaces, value)}`)),
  quote: spaced(quote),
  squote: spaced((value) => `'${value}'`),
  cat: spaced((value) => value),
  toString: prints(fixed([any], formatValue)),
  toStrings: fixed([any], texts),
  join: prints(fixed([text, any], (separator, value) => join(texts(value), separator))),
  sortAlpha: fixed([any], (value) => (Array.isArray(value) ? texts(value).sort(byteOrder) : [formatValue(value)])),
  splitList: fixed([text, text], split),
  split: fixed(
    [text, text],
    (separator, value) => new Map(split(separator, value).map((part, at) => [`_${at}`, part])),
  ),
  base: fixed([text], (path) => (path ? posix.basename(path) || '/' : '.')),
  dir: fixed([text], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  ext: fixed([text], (path) => /\.[^./]*$/.exec(path)?.[0] ?? ''),
  clean: fixed([text], clean),
  isAbs: fixed([text], (path) => path.startsWith('/')),
  b64enc: fixed([text], (value) => Buffer.from(value).toString('base64')),
  b64dec: fixed([text], decodeBase64),
  sha1sum: digest('sha1'),
  sha256sum: digest('sha256'),
  adler32sum: fixed([text], adler32),
};

export function adler32(value: string): string {
  let [low, high] = [1, 0];
  for (const byte of Buffer.from(value)) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return String(high * 65_536 + low);
}
