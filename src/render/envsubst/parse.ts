import { LIMITS, LimitError } from '../../base/limits.ts';

export interface Expression {
  readonly name: string;
  /** As written after the name; '' for none, and `length` for `${#name}`. */
  readonly operator: string;
  readonly parameters: readonly Part[];
}
export type Part = string | Expression;

export class SubstitutionError extends Error {}

const NAME = /[\p{L}\p{Nd}_]+/uy;
/** Tried first, since compiling all of Unicode's letters takes milliseconds. */
const ASCII_NAME = /\w+(?![\w\x80-\uffff])/y;
const OPERATOR = /:[-=?+]|:|=|[,^]{1,2}|\/[/#%]?|##?|%%?/y;
const BAD = 'bad substitution';

export class Parser {
  #at = 0;
  #depth = 0;

  constructor(private readonly text: string) {}

  parts(): Part[] {
    const parts: Part[] = [];
    // Flux takes a NUL for the end of the text.
    while (this.#at < this.text.length && this.text[this.#at] !== '\0') {
      parts.push(this.text.startsWith('${', this.#at) ? this.#expression() : this.#literal('', ['$$']));
    }
    return parts;
  }

  /** Up to the next expression or one of `stops`. Each of `escapes` stands for its second character. */
  #literal(stops: string, escapes: readonly string[]): string {
    const { text } = this;
    let literal = '';
    let from = this.#at;
    for (; this.#at < text.length; this.#at++) {
      const character = text.charAt(this.#at);
      if (character === '$' || character === '\\') {
        const pair = text.slice(this.#at, this.#at + 2);
        if (pair === '${') break;
        if (!escapes.includes(pair)) continue;
        literal += text.slice(from, this.#at);
        from = ++this.#at;
      } else if (character === '\0' || stops.includes(character)) break;
    }
    return literal + text.slice(from, this.#at);
  }

  #take(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.text)?.[0] ?? '';
    this.#at += found.length;
    return found;
  }

  #expression(): Expression {
    if (++this.#depth > LIMITS.nesting) throw new LimitError('a substitution', 'nesting');
    this.#at += 2;
    const counts = !!this.#take(/#/y);
    const name = this.#take(ASCII_NAME) || this.#take(NAME);
    if (!name) throw new SubstitutionError(counts ? BAD : 'unable to parse variable name');
    const operator = counts ? 'length' : this.#take(OPERATOR);
    const parameters = this.#parameters(operator);
    if (!this.#take(/\}/y)) throw new SubstitutionError(operator ? BAD : 'missing closing brace');
    this.#depth--;
    return { name, operator, parameters };
  }

  #parameters(operator: string): Part[] {
    const closed = (): boolean => this.text[this.#at] === '}';
    const parameter = (stops: string, escapes: readonly string[] = []): Part => {
      const part = this.text.startsWith('${', this.#at) ? this.#expression() : this.#literal(stops, escapes);
      if (part === '') throw new SubstitutionError('unable to parse substitution within function');
      return part;
    };
    const skip = (separator: RegExp): void => {
      if (!this.#take(separator)) throw new SubstitutionError(BAD);
    };
    if (operator === ':') {
      // Flux loses its place when the character after the colon is not one byte long.
      if (!(this.text.charCodeAt(this.#at) < 128)) throw new SubstitutionError(BAD);
      const start = parameter(':}');
      if (closed()) return [start];
      skip(/:+/y);
      return [start, parameter('}')];
    }
    if (operator.startsWith('/')) {
      const escapes = ['$$', '\\/', '\\\\'];
      const pattern = parameter('/', escapes);
      skip(/\/+/y);
      return closed() ? [pattern] : [pattern, parameter('}', escapes)];
    }
    if (/^[#%]/.test(operator)) return [parameter('}')];
    const defaults: Part[] = [];
    while (/^[:=]/.test(operator) && !closed()) defaults.push(parameter('}'));
    return defaults;
  }
}
