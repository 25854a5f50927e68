// What a scalar without quotes means to Go's YAML libraries.
import type { Scalar } from '../json.ts';
import type { Dialect } from './cursor.ts';

/** All that a number or a timestamp can be made of. It rules out most paths, sizes and durations in one search. */
const NUMBER_OR_TIME = /^[-+.,:_ \da-fA-FxXoOtTZ]*$/;
const INTEGER = /^[-+]?(?:0[xX][\da-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9]\d*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const MISPLACED_UNDERSCORE = /(?<!\d)_|_(?!\d)/;
const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?$/;

function spelled(value: Scalar, ...words: string[]): [string, Scalar][] {
  const capitalised = (word: string): string => word.replace(/[a-z]/, (letter) => letter.toUpperCase());
  return words.flatMap((word) => [word, word.toUpperCase(), capitalised(word)]).map((word) => [word, value]);
}

const COMMON_WORDS: [string, Scalar][] = [
  ...spelled(null, '', '~', 'null'),
  ...spelled(true, 'true'),
  ...spelled(false, 'false'),
  ...spelled(Number.POSITIVE_INFINITY, '.inf', '+.inf'),
  ...spelled(Number.NEGATIVE_INFINITY, '-.inf'),
  ...['.nan', '.NaN', '.NAN'].map((word): [string, Scalar] => [word, Number.NaN]),
];

const WORDS: Record<Dialect, ReadonlyMap<string, Scalar>> = {
  kubectl: new Map([...COMMON_WORDS, ...spelled(true, 'y', 'yes', 'on'), ...spelled(false, 'n', 'no', 'off')]),
  kustomize: new Map(COMMON_WORDS),
};

export function resolvePlain(text: string, dialect: Dialect): Scalar {
  const word = text.length > 5 ? undefined : WORDS[dialect].get(text);
  if (word !== undefined) return word;
  // Signs, the dot and digits all come before the colon.
  if (text.charAt(0) >= ':' || !NUMBER_OR_TIME.test(text)) return text;
  return integerOf(text) ?? floatOf(text) ?? (dialect === 'kustomize' ? timestampOf(text) : undefined) ?? text;
}

/** Undefined too for one that does not fit into 64 bits. */
export function integerOf(text: string): number | undefined {
  const bare = text.replaceAll('_', '');
  if (text.startsWith('_') || !INTEGER.test(bare)) return undefined;
  const size = Number(bare.replace(/^[-+]/, '').replace(/^0(?=\d)/, '0o'));
  if (size > (/^[-+]/.test(bare) ? 2 ** 63 : 2 ** 64)) return undefined;
  return bare.startsWith('-') ? 0 - size : size;
}

/** Undefined too for one that overflows, so a commit such as 4718e912 stays text. */
function floatOf(text: string): number | undefined {
  const bare = text.replaceAll('_', '');
  if (!FLOAT.test(bare) || (/^[._]/.test(text) && MISPLACED_UNDERSCORE.test(text))) return undefined;
  return Number.isFinite(Number(bare)) ? Number(bare) : undefined;
}

/** As Go prints a time in JSON. */
export function timestampOf(text: string): string | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, year, month, day, divider = ' ', hour, minute, second, fraction = '', zone] = match;
  if (divider.startsWith(' ') === (zone !== undefined)) return undefined;
  const padded = (...parts: (string | undefined)[]): string[] => parts.map((part = '') => part.padStart(2, '0'));
  const time = `${padded(year, month, day).join('-')}T${padded(hour, minute, second).join(':')}`;
  if (!new Date(`${time}Z`).toJSON()?.startsWith(time)) return undefined;
  const digits = fraction.slice(0, 9).replace(/0+$/, '');
  return `${time}${digits && `.${digits}`}${zone === undefined || zone.endsWith('00:00') ? 'Z' : zone}`;
}
