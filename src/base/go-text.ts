// What Go's strings, strconv and time packages do, where JavaScript has nothing like it.
import { checkOutputSize } from './limits.ts';

export const trimPrefix = (text: string, prefix: string): string =>
  text.startsWith(prefix) ? text.slice(prefix.length) : text;

export const trimSuffix = (text: string, suffix: string): string =>
  text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;

/** An empty `old` stands around each whole character. Throws a LimitError that starts with `name`. */
export function replaceAll(text: string, old: string, replacement: string, name: string): string {
  const pieces = old ? text.split(old) : ['', ...text, ''];
  checkOutputSize(pieces.length * replacement.length, name);
  return pieces.join(replacement);
}

/** A finite number, as `%g` prints it. */
export function formatFloat(value: number): string {
  if (Object.is(value, -0)) return '-0';
  const isUsual = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
  return isUsual ? String(value) : value.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;

/** The length of a duration such as `1h30m`. Undefined for any other text. */
export function millisecondsOf(text: string): number | undefined {
  if (!text || text.replace(DURATION_PART, '')) return undefined;
  const parts = [...text.matchAll(DURATION_PART)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (MILLISECONDS[unit] ?? 0), 0);
}
