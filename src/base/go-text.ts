// What Go's strings and strconv packages do, where JavaScript has nothing like it.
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
