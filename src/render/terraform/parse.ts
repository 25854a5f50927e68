// Parses HCL's native syntax: https://github.com/hashicorp/hcl/blob/main/hclsyntax/spec.md

import { LIMITS } from '../../base/limits.ts';
import { withoutIndent } from '../../base/words.ts';
import type { Json } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import type { HclAttribute, HclBlock, HclBody, HclExpression, HclFor } from './syntax.ts';
import { HclSyntaxError } from './syntax.ts';

const NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
const FUNCTION_NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*(?:::[\w-]+)*/uy;
const NUMBER = /\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const SPACE_IN_LINE = /(?:[ \t\r]+|(?:#|\/\/).*|\/\*[\s\S]*?\*\/)*/y;
const SPACE = /(?:\s+|(?:#|\/\/).*|\/\*[\s\S]*?\*\/)*/y;
/** The loosest first. */
const OPERATORS = [/\|\|/y, /&&/y, /[=!]=/y, /[<>]=?/y, /[-+]/y, /[*/%]/y];
const QUOTED_TEXT = /(?:\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\[nrt"\\]|\$\$\{|%%\{|[$%](?!\{)|[^"\\\n$%]+)*/y;
const PLAIN_TEXT = /(?:\$\$\{|%%\{|[$%](?!\{)|[^$%]+)*/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const KEYWORDS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

const literal = (value: Json): HclExpression => ({ type: 'literal', value });
const operation = (operator: string, ...items: HclExpression[]): HclExpression => ({
  type: 'operation',
  operator,
  items,
});

/** Throws an HclSyntaxError. */
export const parseHcl = (file: SourceFile): HclBody => new HclParser(file.text).file(file);

/** The text of a template file or a here-document. Throws an HclSyntaxError. */
export const parseHclTemplate = (text: string, depth = 0): HclExpression => new HclParser(text, depth).template(false);

class HclParser {
  #at = 0;
  /** Inside brackets, a line break ends nothing. */
  #space = SPACE_IN_LINE;
  /** The last interpolation ended with `~}`. */
  #strips = false;

  constructor(
    private readonly text: string,
    private depth = 0,
  ) {}

  file(file: SourceFile): HclBody {
    const body = this.#body(file);
    return this.#at < this.text.length ? this.#fail('an argument or a block') : body;
  }

  #body(file: SourceFile): HclBody {
    const attributes = new Map<string, HclAttribute>();
    const blocks: HclBlock[] = [];
    for (;;) {
      this.#match(SPACE);
      const offset = this.#at;
      const name = this.#match(NAME);
      if (name === undefined) return { attributes, blocks };
      if (this.#take('=')) attributes.set(name, { expression: this.#expression(), offset, end: this.#at });
      else {
        const labels = this.#labels();
        const body = this.#inside(SPACE_IN_LINE, '}', () => this.#body(file));
        blocks.push({ ...body, file, type: name, labels, offset, end: this.#at });
      }
      if (this.#take(/(?=[\n}]|$)/y) === undefined) this.#fail('the end of the line');
    }
  }

  #labels(): string[] {
    const labels: string[] = [];
    while (!this.#take('{')) labels.push(this.#take(/"[^"\n]*"/y)?.slice(1, -1) ?? this.#expect(NAME));
    return labels;
  }

  #expression(): HclExpression {
    return this.#nested(() => {
      const condition = this.#binary(0);
      if (!this.#take('?')) return condition;
      const chosen = this.#expression();
      this.#expect(':');
      return operation('?', condition, chosen, this.#expression());
    });
  }

  #binary(level: number): HclExpression {
    const operators = OPERATORS[level];
    if (!operators) return this.#unary();
    let left = this.#binary(level + 1);
    for (let operator = this.#take(operators); operator; operator = this.#take(operators))
      left = operation(operator, left, this.#binary(level + 1));
    return left;
  }

  #unary(): HclExpression {
    if (this.#take('!')) return this.#nested(() => operation('!', this.#unary()));
    if (this.#take('-')) return this.#nested(() => operation('-', literal(0), this.#unary()));
    return this.#traversals(this.#term());
  }

  #traversals(start: HclExpression, onlyAttributes = false): HclExpression {
    const item: HclExpression = { type: 'variable', name: '*' };
    for (let of = start; ; ) {
      const name = this.#take(/\.\s*(?=[\p{ID_Start}_\d])/uy) && (this.#match(/\d+/y) ?? this.#expect(NAME));
      if (name) of = { type: 'index', of, key: literal(name) };
      else if (onlyAttributes) return of;
      else if (this.#take('.*')) of = { type: 'splat', of, each: this.#traversals(item, true) };
      else if (this.#take(/\[\s*\*\s*\]/y))
        of = { type: 'splat', of, each: this.#nested(() => this.#traversals(item)) };
      else if (this.#take('[')) of = { type: 'index', of, key: this.#inside(SPACE, ']', () => this.#expression()) };
      else return of;
    }
  }

  #term(): HclExpression {
    const number = this.#take(NUMBER);
    if (number) return literal(Number(number));
    if (this.#take('"')) return this.#inside(SPACE, '"', () => this.template(true));
    if (this.#take('<<')) return this.#hereDocument();
    // As a template of one item, so that a name in brackets is not taken for an object's literal key.
    if (this.#take('(')) return { type: 'template', items: [this.#inside(SPACE, ')', () => this.#expression())] };
    if (this.#take('['))
      return this.#inside(SPACE, ']', () => this.#for() ?? { type: 'tuple', items: this.#items(']') });
    if (this.#take('{')) return this.#inside(SPACE, '}', () => this.#for() ?? this.#object());
    const name = this.#take(FUNCTION_NAME) ?? this.#fail('an expression');
    if (!this.#take('(')) return KEYWORDS.has(name) ? literal(KEYWORDS.get(name) ?? null) : { type: 'variable', name };
    return this.#inside(SPACE, ')', () => ({
      type: 'call',
      name,
      items: this.#items(')'),
      expands: !!this.#take('...'),
    }));
  }

  #items(close: string): HclExpression[] {
    const items: HclExpression[] = [];
    while (!this.#sees(close)) {
      items.push(this.#expression());
      if (!this.#take(',')) break;
    }
    return items;
  }

  #object(): HclExpression {
    const entries: [HclExpression, HclExpression][] = [];
    this.#space = SPACE_IN_LINE;
    for (this.#match(SPACE); !this.#sees('}'); this.#match(SPACE)) {
      const key = this.#expression();
      this.#expect(/[=:]/y);
      entries.push([key.type === 'variable' ? literal(key.name) : key, this.#expression()]);
      if (this.#take(/[,\n]|(?=\})/y) === undefined) this.#fail('a comma or a new line');
    }
    return { type: 'object', entries };
  }

  #for(): HclExpression | undefined {
    const head = this.#forHead();
    if (!head) return undefined;
    this.#expect(':');
    const first = this.#expression();
    const result = this.#take('=>') ? { key: first, value: this.#expression() } : { value: first };
    const groups = !!this.#take('...');
    return { ...head, ...result, groups, condition: this.#take(/if\b/y) ? this.#expression() : undefined };
  }

  #forHead(): Pick<HclFor, 'type' | 'names' | 'collection'> | undefined {
    if (!this.#take(/for\s+(?=[\p{ID_Start}_])/uy)) return undefined;
    const names = [this.#expect(NAME), ...(this.#take(',') ? [this.#expect(NAME)] : [])];
    this.#expect(/in\b/y);
    return { type: 'for', names, collection: this.#expression() };
  }

  #hereDocument(): HclExpression {
    const isIndented = !!this.#match(/-/y);
    const marker = this.#expect(NAME);
    if (!this.#match(/\r?\n/y)) this.#fail('the end of the line');
    const start = this.#at;
    const closing = new RegExp(`^[ \\t]*${marker}[ \\t]*$`, 'gmu');
    closing.lastIndex = start;
    const found = closing.exec(this.text) ?? this.#fail(`a line that ends the text ${marker}`);
    this.#at = closing.lastIndex;
    const text = this.text.slice(start, found.index);
    try {
      return parseHclTemplate(isIndented ? withoutIndent(text) : text, this.depth);
    } catch (error) {
      throw error instanceof HclSyntaxError ? new HclSyntaxError(error.message, start) : error;
    }
  }

  template(isQuoted: boolean): HclExpression {
    this.#strips = false;
    const items = this.#templateItems(isQuoted);
    if (this.#at < this.text.length && this.text[this.#at] !== '"') this.#fail('the end of the text');
    if (items.length === 0) return literal('');
    return items.length === 1 && items[0]?.type === 'literal' ? items[0] : { type: 'template', items };
  }

  /** Up to the end of the text, or to a directive that closes a part of it. */
  #templateItems(isQuoted: boolean): HclExpression[] {
    const items: HclExpression[] = [];
    for (;;) {
      const text = this.#literalText(isQuoted);
      if (text) items.push(literal(text));
      if (this.#match(/\$\{~?/y)) items.push(this.#sequence(() => this.#expression()));
      else if (this.#match(/%\{~?\s*(?=(?:if|for)\b)/y)) items.push(this.#nested(() => this.#directive(isQuoted)));
      else return items;
    }
  }

  #literalText(isQuoted: boolean): string {
    let text = this.#match(isQuoted ? QUOTED_TEXT : PLAIN_TEXT) ?? '';
    if (isQuoted) text = text.replace(/\\(u.{4}|U.{8}|.)/g, (_, code: string) => this.#escaped(code));
    // Outside quotes, a strip marker reaches no further than one line.
    if (this.#strips) text = text.replace(isQuoted ? /^\s+/ : /^[^\S\n]*\n?/, '');
    if (this.text[this.#at + 2] === '~' && this.text[this.#at + 1] === '{') {
      const kept = isQuoted ? 0 : text.lastIndexOf('\n', text.length - 2) + 1;
      text = text.slice(0, kept) + text.slice(kept).trimEnd();
    }
    return text.replace(/([$%])\1\{/g, '$1{');
  }

  #escaped(code: string): string {
    if (code.length === 1) return ESCAPES[code] ?? code;
    const point = Number.parseInt(code.slice(1), 16);
    return point > 0x10ffff ? this.#fail('a Unicode character') : String.fromCodePoint(point);
  }

  /** What stands between the braces of an interpolation or directive. */
  #sequence<T>(read: () => T): T {
    const result = this.#inside(SPACE, /~?\}/y, read);
    this.#strips = this.text[this.#at - 2] === '~';
    return result;
  }

  #directive(isQuoted: boolean): HclExpression {
    const part = (): HclExpression => ({ type: 'template', items: [literal(''), ...this.#templateItems(isQuoted)] });
    const closing = (word: RegExp): string => {
      if (!this.#match(/%\{~?/y)) this.#fail('the end of the directive');
      return this.#sequence(() => this.#expect(word));
    };
    if (this.#match(/if/y)) {
      const [condition, chosen] = [this.#sequence(() => this.#expression()), part()];
      if (closing(/else|endif/y) === 'endif') return operation('?', condition, chosen, literal(''));
      const otherwise = part();
      closing(/endif/y);
      return operation('?', condition, chosen, otherwise);
    }
    const loop = { ...this.#sequence(() => this.#forHead() ?? this.#fail('a loop')), value: part() };
    closing(/endfor/y);
    return { type: 'call', name: 'join', items: [literal(''), loop] };
  }

  #inside<T>(space: RegExp, close: string | RegExp, read: () => T): T {
    const outer = this.#space;
    this.#space = space;
    const result = this.#nested(read);
    this.#expect(close);
    this.#space = outer;
    return result;
  }

  #nested<T>(read: () => T): T {
    if (++this.depth > LIMITS.nesting) this.#fail('less nesting');
    const result = read();
    this.depth--;
    return result;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #sees(text: string): boolean {
    this.#match(this.#space);
    return this.text.startsWith(text, this.#at);
  }

  /** Moves past the next token if it is this one, and otherwise not at all. */
  #take(token: string | RegExp): string | undefined {
    const start = this.#at;
    this.#match(this.#space);
    if (typeof token === 'string' && this.text.startsWith(token, this.#at)) {
      this.#at += token.length;
      return token;
    }
    const found = typeof token === 'string' ? undefined : this.#match(token);
    if (!found) this.#at = start;
    return found;
  }

  #expect(token: string | RegExp): string {
    return this.#take(token) ?? this.#fail(typeof token === 'string' ? JSON.stringify(token) : 'something else');
  }

  #fail(expected: string): never {
    throw new HclSyntaxError(`it is not valid HCL: expected ${expected}`, this.#at);
  }
}
