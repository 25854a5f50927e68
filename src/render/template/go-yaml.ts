// YAML as Go's libraries print it. The exact quoting matters where the output is a template, or is indented into one.

import { hex } from '../../base/escapes.ts';
import { resolvePlain, timestampOf } from '../../repo/go-yaml/resolve.ts';
import { formatJson, formatValue } from './format.ts';
import { withPlaceholders } from './unknown.ts';
import { checkSize, type Dict, decline, isNil, NIL_LIST, type Value } from './values.ts';

/** `kubernetes` is sigs.k8s.io/yaml, which folds long lines. `v3` is go-yaml 3, which indents lists under their key. */
export type YamlStyle = 'kubernetes' | 'v3';

const WIDTH = 80;
/** Most keys and values, which need no closer look. */
const WORD = /^[a-zA-Z][\w./-]*$/;
const SEXAGESIMAL = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const INDICATOR = /^(?:[#,[\]{}&*!|>'"%@` ]|[-?](?: |$)|---|\.\.\.)|:(?: |$)| #| $/;
const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;

function looksTyped(text: string): boolean {
  return resolvePlain(text, 'kubectl') !== text || SEXAGESIMAL.test(text) || timestampOf(text) !== undefined;
}

function doubleQuoted(text: string): string {
  return text.replace(new RegExp(`["\\\\\\n]|${UNPRINTABLE.source}`, 'gu'), (character) => {
    const code = character.codePointAt(0) ?? 0;
    const letter = '0abtnvfre"\\'['\0\x07\b\t\n\v\f\r\x1b"\\'.indexOf(character)];
    if (letter) return `\\${letter}`;
    return `\\${code < 0x100 ? 'x' : code < 0x10000 ? 'u' : 'U'}${hex(code, code < 0x100 ? 2 : code < 0x10000 ? 4 : 8).toUpperCase()}`;
  });
}

function isLetter(character: string): boolean {
  return character < '\x80' ? /[a-z]/i.test(character) : /\p{L}/u.test(character);
}

/** Letters come last, and runs of digits compare as numbers. */
function compareKeys(left: string, right: string, style: YamlStyle): number {
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  if (at === left.length || at === right.length) return left.length - right.length;
  const leftLetter = isLetter(left.charAt(at));
  const rightLetter = isLetter(right.charAt(at));
  const byCharacter = left.charCodeAt(at) - right.charCodeAt(at);
  if (leftLetter && rightLetter) return byCharacter;
  if (leftLetter || rightLetter) return leftLetter === (style === 'v3' && /\d/.test(left.charAt(at - 1))) ? -1 : 1;
  const carried = (left[at] === '0' || right[at] === '0') && /[1-9]0*$/.test(left.slice(0, at)) ? '1' : '0';
  const [leftRun = '', rightRun = ''] = [left, right].map((text) => carried + /^\d*/.exec(text.slice(at))?.[0]);
  return Number(leftRun) - Number(rightRun) || leftRun.length - rightRun.length || byCharacter;
}

/** Ends with a line break. */
export function formatYaml(value: Value, style: YamlStyle): string {
  return new Printer(style).node(value, '', 0, false);
}

class Printer {
  #size = 0;

  constructor(private readonly style: YamlStyle) {}

  /** `line` is what the first line holds so far, and `indent` is where the lines below it start. */
  node(value: Value, line: string, indent: number, underKey: boolean): string {
    const isBlock = (Array.isArray(value) && value.length > 0) || (value instanceof Map && value.size > 0);
    if (!isBlock) {
      const start = underKey ? `${line} ` : line;
      const text = typeof value === 'string' ? this.#text(value, start, indent || 2) : this.#scalar(value);
      this.#size += start.length + text.length;
      checkSize(this.#size);
      return `${start}${text}\n`;
    }
    const column = underKey && Array.isArray(value) && this.style === 'kubernetes' ? indent - 2 : indent;
    const start = (index: number): string => (index === 0 && !underKey ? line : ' '.repeat(column));
    const items = Array.isArray(value)
      ? value.map((item, index) => this.node(item, `${start(index)}- `, column + 2, false))
      : this.#keys(value).map((key, index) =>
          this.node(value.get(key), `${start(index)}${this.#text(key, undefined, 0)}:`, column + 2, true),
        );
    return (underKey ? `${line}\n` : '') + items.join('');
  }

  #keys(map: Dict): string[] {
    const keys = [...map.keys()];
    // The length of a stand-in is that of its reason, and says nothing of the real key.
    if (keys.some((key) => key.includes('\n') || Buffer.byteLength(withPlaceholders(key)) > 128))
      decline('a map has a very long key');
    return keys.sort((left, right) => compareKeys(left, right, this.style));
  }

  #scalar(value: Value): string {
    if (value === NIL_LIST && this.style === 'v3') return '[]';
    if (isNil(value) || typeof value === 'object') return formatJson(value);
    // sigs.k8s.io/yaml goes through JSON, where a whole float becomes an integer.
    return this.style === 'kubernetes' && Number.isSafeInteger(value) ? String(value) : formatValue(value);
  }

  /** `line` is what comes before it. It is undefined for a key, which is never folded. */
  #text(text: string, line: string | undefined, indent: number): string {
    if (WORD.test(text) && !looksTyped(text)) return text;
    if (/[\x7f-\x9f\u2028\u2029\ufeff]/.test(text)) decline('a text has an unusual control character');
    const multiline = text.includes('\n');
    const special = UNPRINTABLE.test(multiline && this.style === 'v3' ? text.replaceAll('\t', '') : text);
    if (multiline && !special && !/ $| \n/.test(text)) {
      const hints =
        (/^[ \n]/.test(text) ? '2' : '') + (/(?:^|\n)\n$/.test(text) ? '+' : text.endsWith('\n') ? '' : '-');
      return `|${hints}\n${text.replace(/\n$/, '').replace(/^(?=.)/gm, ' '.repeat(indent))}`;
    }
    if (multiline || special || looksTyped(text)) return this.#fold('"', doubleQuoted(text), line, indent);
    if (INDICATOR.test(text)) return this.#fold("'", text.replaceAll("'", "''"), line, indent);
    return this.#fold('', text, line, indent);
  }

  #fold(mark: string, body: string, line: string | undefined, indent: number): string {
    if (line === undefined || this.style === 'v3' || line.length + body.length < WIDTH) return mark + body + mark;
    const characters = [...body];
    let column = [...line].length + mark.length;
    const folded = characters.map((character, at) => {
      const doubled = characters[at + 1] === ' ';
      const inside = at > 0 && at < characters.length - 1 && characters[at - 1] !== ' ';
      if (column++ <= WIDTH || character !== ' ' || !inside || (doubled && mark !== '"')) return character;
      column = indent + Number(doubled);
      return `\n${' '.repeat(indent)}${doubled ? '\\' : ''}`;
    });
    return mark + folded.join('') + mark;
  }
}
