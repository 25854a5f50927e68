// Go's fmt and encoding/json, as far as templates use them.
import { ESCAPED_BY_GO_JSON, hex } from '../../base/escapes.ts';
import { formatFloat } from '../../base/go-text.ts';
import { jsonEscaping } from '../../repo/json.ts';
import { checkSize, decline, integerOf, isNil, kindOf, NIL_LIST, Struct, sortedEntries, type Value } from './values.ts';

/** As `%v`. */
export function formatValue(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (typeof value === 'number')
    return Number.isFinite(value) ? formatFloat(value) : decline('a template prints a number that is not finite');
  if (Array.isArray(value)) return `[${value.map(formatValue).join(' ')}]`;
  if (value instanceof Struct) return decline('a template prints a structure');
  if (!(value instanceof Map)) return String(integerOf(value) ?? value);
  const entries = sortedEntries(value).map(([key, item]) => `${key}:${formatValue(item)}`);
  return `map[${entries.join(' ')}]`;
}

/** As `%q`. */
export function quote(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const letter = 'abtnvfr"\\'['\x07\b\t\n\v\f\r"\\'.indexOf(character)];
    if (letter) return `\\${letter}`;
    if (code < 0x80) return `\\x${hex(code, 2)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return `"${escaped}"`;
}

export function sprintf(format: string, values: readonly Value[]): string {
  let used = 0;
  let size = 0;
  const unusual = (): never => decline('a template uses printf in a way that coldstart does not implement');
  const pattern = /%([-0]*)(\d{0,6})(?:\.(\d{1,2}))?(.?)/gs;
  const text = format.replace(pattern, (_, flags: string, width: string, precision: string | undefined, verb) => {
    if (verb === '%') return '%';
    if (!/[vsdqtfx]/.test(verb) || used >= values.length) unusual();
    const value = values[used++];
    const piece = formatVerb(verb, value, precision) ?? unusual();
    const missing = Math.max(0, Number(width) - [...piece].length);
    size += missing;
    checkSize(size);
    if (width && (piece.startsWith('%!') || (typeof value === 'object' && integerOf(value) === undefined))) unusual();
    if (flags.includes('-')) return piece + ' '.repeat(missing);
    if (!flags) return ' '.repeat(missing) + piece;
    const sign = typeof value !== 'string' && piece.startsWith('-') ? '-' : '';
    return sign + '0'.repeat(missing) + piece.slice(sign.length);
  });
  return used < values.length ? unusual() : text;
}

function formatFixed(value: number, digits: number): string | undefined {
  // Go rounds an exact half to even, and JavaScript away from zero.
  const half = /^50*$/.test(value.toFixed(100).split('.')[1]?.slice(digits) ?? '5');
  return half || Object.is(value, -0) ? undefined : value.toFixed(digits);
}

function formatVerb(verb: string, value: Value, precision: string | undefined): string | undefined {
  const integer = integerOf(value);
  if (verb === 'f' && typeof value === 'number') return formatFixed(value, Number(precision ?? 6));
  if (precision !== undefined) {
    return verb === 's' && typeof value === 'string' ? [...value].slice(0, Number(precision)).join('') : undefined;
  }
  if (verb === 'v' || (verb === 't' && typeof value === 'boolean')) return formatValue(value);
  if (typeof value === 'string' && 'sq'.includes(verb)) return verb === 's' ? value : quote(value);
  if (integer !== undefined && 'dx'.includes(verb)) return integer.toString(verb === 'x' ? 16 : 10);
  return formatMismatch(verb, value);
}

/** What Go prints for a value that the verb does not take. */
function formatMismatch(verb: string, value: Value): string | undefined {
  if (isNil(value)) return `%!${verb}(<nil>)`;
  if (!'sdtf'.includes(verb) || (typeof value === 'object' && integerOf(value) === undefined)) return undefined;
  return `%!${verb}(${kindOf(value)}=${formatValue(value)})`;
}

export function formatJson(value: Value, options: { pretty?: boolean; raw?: boolean } = {}, indent = ''): string {
  if (isNil(value) || value === NIL_LIST) return 'null';
  if (typeof value === 'string') return jsonEscaping(options.raw ? /[\u2028\u2029]/g : ESCAPED_BY_GO_JSON, value);
  if (typeof value === 'number' && value !== 0 && Number.isFinite(value)) return String(value);
  if (!Array.isArray(value) && !(value instanceof Map)) return formatValue(value);
  const inner = (item: Value): string => formatJson(item, options, `${indent}  `);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const items = Array.isArray(value)
    ? value.map(inner)
    : sortedEntries(value).map(([key, item]) => `${inner(key)}:${options.pretty ? ' ' : ''}${inner(item)}`);
  if (!options.pretty || items.length === 0) return `${open}${items.join(',')}${close}`;
  return `${open}\n${items.map((item) => `${indent}  ${item}`).join(',\n')}\n${indent}${close}`;
}
