// Hides the values of Secrets in text.

import escapeRegExp from 'escape-string-regexp';
import { ESCAPED_BY_GO_JSON, insideJson, unicodeEscaped } from './escapes.ts';

const MASK = '***';
/** A shorter value cannot be told from the ordinary words and names in our own text. */
export const SHORTEST_SECRET = 6;
/** A shorter piece of a value occurs all over by chance. */
const SHORTEST_PIECE = 4;
/** A value of this length does not occur by chance, even inside a word or in another case. */
const SHORTEST_UNMISTAKABLE = 12;

/**
 * Gives a function that hides each value: plain, quoted, line by line, in lower or upper case, and in base64.
 * Another program's message may quote any value, however short. Our own text holds one only by way of a name.
 */
export function secretMasker(secrets: Iterable<string>, author: 'us' | 'another-program'): (text: string) => string {
  const values = [...secrets];
  const patterns = [...new Set(values.flatMap(spellingsOf))]
    .filter((spelling) => author !== 'us' || spelling.length >= SHORTEST_SECRET)
    .sort((left, right) => right.length - left.length)
    .map(author === 'us' ? patternInOwnText : patternInMessage);
  const holdsEncoded = base64Search(values);
  return (text) =>
    patterns
      .reduce<string>((masked, pattern) => masked.replaceAll(pattern, MASK), text)
      .replace(/[\w+/]{8,}={0,2}/g, (word) => (holdsEncoded(word) ? MASK : word));
}

/** Tells whether a text holds a value inside longer base64, where it has one of three spellings by where it starts. */
function base64Search(values: readonly string[]): (text: string) => boolean {
  const spellings = values.flatMap((value) =>
    [0, 1, 2].flatMap((skipped) => {
      const bytes = Buffer.from(value).subarray(skipped);
      const whole = bytes.subarray(0, bytes.length - (bytes.length % 3));
      return whole.length > SHORTEST_PIECE ? whole.toString('base64') : [];
    }),
  );
  return (text) => spellings.some((spelling) => text.includes(spelling));
}

/** How a file or a message may hold a whole value: bare, between either sort of quotes, or in base64. */
export function encodingsOf(value: string): string[] {
  const quoted = insideJson(value);
  const quotedByGo = unicodeEscaped(quoted, ESCAPED_BY_GO_JSON);
  return [value, Buffer.from(value).toString('base64'), quoted, quotedByGo, value.replaceAll("'", "''")];
}

function spellingsOf(value: string): string[] {
  const lines = value.split('\n').filter((line) => line.trim().length >= SHORTEST_PIECE);
  const recased = value.length >= SHORTEST_SECRET ? [value.toLowerCase(), value.toUpperCase()] : [];
  const spellings = [...encodingsOf(value), ...lines, ...recased];
  return [value, ...spellings.map((spelling) => spelling.trim())].filter((spelling) => spelling.trim());
}

function patternInOwnText(spelling: string): string | RegExp {
  if (spelling.length >= SHORTEST_UNMISTAKABLE) return spelling;
  return new RegExp(`(?<![a-z])${escapeRegExp(spelling)}(?![a-z])`, 'g');
}

/** A very short value is hidden only as a whole word, or `a` would blot out half of every message. */
function patternInMessage(spelling: string): string | RegExp {
  if (spelling.length >= SHORTEST_PIECE) return spelling;
  return new RegExp(`(?<![\\w-])${escapeRegExp(spelling)}(?![\\w-])`, 'g');
}
