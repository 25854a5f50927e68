import { matchingPrefixes } from '../../base/glob.ts';
import { replaceAll } from '../../base/go-text.ts';
import { checkOutputSize } from '../../base/limits.ts';
import { type Expression, SubstitutionError } from './parse.ts';

/** Unlike in a shell, `:+` and `:?` also just give a default. */
export function isDefaulting(operator: string): boolean {
  return operator === '=' || /^:./.test(operator);
}

export function applyOperator({ operator }: Expression, value: string, parameters: readonly string[]): string {
  const [first = '', second] = parameters;
  switch (operator) {
    case 'length':
      return String(Buffer.byteLength(value));
    case ',':
    case ',,':
      return value.replace(operator === ',' ? /^./su : /./gsu, (letter) => oneLetter(letter.toLowerCase(), letter));
    case '^':
    case '^^':
      return value.replace(operator === '^' ? /^./su : /./gsu, (letter) => oneLetter(letter.toUpperCase(), letter));
    case '#':
    case '##':
      return withoutPrefix([...value], [...first], operator === '##').join('');
    case '%':
    case '%%':
      // Flux reverses the pattern too, brackets and all.
      return withoutPrefix([...value].reverse(), [...first].reverse(), operator === '%%')
        .reverse()
        .join('');
    case ':':
      return substring(value, parameters);
    case '/':
      return value.replace(first, () => second ?? '');
    case '//':
      return replaceAll(value, first, second ?? '', 'a substitution');
    case '/#':
      return second !== undefined && value.startsWith(first) ? second + value.slice(first.length) : value;
    case '/%':
      return second !== undefined && value.endsWith(first)
        ? value.slice(0, value.length - first.length) + second
        : value;
    default:
      return value || parameters.join('');
  }
}

/** Go maps one letter to one letter: `ß` has no upper case. */
function oneLetter(changed: string, letter: string): string {
  return changed.length === letter.length ? changed : letter;
}

function substring(value: string, parameters: readonly string[]): string {
  if (!parameters.every((each) => /^[-+]?\d{1,18}$/.test(each))) return value;
  const bytes = Buffer.from(value);
  const [position = 0, length = bytes.length] = parameters.map(Number);
  const start = position < 0 ? Math.max(0, bytes.length + position) : position;
  if (length < 0 && start + length < bytes.length) {
    throw new SubstitutionError('runtime error: slice bounds out of range');
  }
  return bytes.toString('utf8', start, start + length);
}

/** Removes the shortest or longest prefix, not empty, that the glob matches. */
function withoutPrefix(value: string[], glob: readonly string[], longest: boolean): string[] {
  checkOutputSize(value.length * glob.length, 'a substitution');
  const ends = matchingPrefixes(glob.join(''), value, 'envsubst');
  return value.slice((longest ? ends.at(-1) : ends.find((end) => end > 0)) ?? 0);
}
