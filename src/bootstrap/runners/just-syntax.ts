// Parses a justfile: https://github.com/casey/just/blob/master/GRAMMAR.md. A line that is not understood is passed over.

import { LIMITS, LimitError } from '../../base/limits.ts';
import { withoutIndent } from '../../base/words.ts';
import { blankFor, hasPlaceholder } from '../../render/placeholders.ts';

export interface JustScope {
  variable(name: string): string;
  call(name: string, values: readonly string[]): string;
  output(command: string): string;
}

export type JustExpression = (scope: JustScope) => string;

export interface JustRecipe {
  readonly name: string;
  readonly attributes: string;
  readonly parameters: readonly { name: string; signs: string; fallback?: JustExpression }[];
  readonly dependencies: readonly { name: string; values: JustExpression[]; isLater: boolean }[];
  readonly body: string;
  readonly offset: number;
}

const TOKEN =
  /[xf]?(?:'''[\s\S]*?'''|"""[\s\S]*?"""|'[^']*'|"(?:\\.|[^"\\])*")|```[\s\S]*?```|`[^`]*`|[a-z_][\w-]*(?:::[\w-]+)*|:=|[=!][=~]|&&|\|\||\}\}|[^ \t\r]/iy;
const SPACE = /(?:[ \t\r]+|\\\r?\n|#.*)*/y;
const BODY = /(?:[ \t]+\S.*\r?\n?|[ \t\r]*\n)*/y;
const isText = (token = ''): boolean => /^[xf]?['"]./s.test(token);
const isName = (token = ''): boolean => /^[a-z_]/i.test(token) && !isText(token);

function unquoted(token: string): string {
  const [, quote = '', text = ''] = /^[xf]?('''|"""|```|['"`])(.*)\1$/s.exec(token) ?? [];
  const inner = quote.length > 1 ? withoutIndent(text.replace(/^\r?\n/, '')) : text;
  return quote.startsWith('"')
    ? inner.replace(/\\(.)/g, (_, sign) => ({ n: '\n', t: '\t' })[sign as 'n'] ?? sign)
    : inner;
}

export class Justfile {
  readonly variables = new Map<string, { value: JustExpression; isExported: boolean }>();
  readonly settings = new Map<string, string>();
  readonly recipes: JustRecipe[] = [];
  readonly imports: string[] = [];
  readonly modules = new Map<string, string | undefined>();
  readonly aliases = new Map<string, string>();
  #at = 0;
  /** Inside brackets a line break ends nothing. */
  #depth = 0;

  constructor(private readonly text: string) {}

  parse(): this {
    for (let attributes = ''; this.#peek() !== undefined; ) {
      if (this.#peek() === '[') attributes += this.#match(/.*/y);
      else if (!this.#take('\n')) {
        this.#item(attributes);
        attributes = '';
      }
    }
    return this;
  }

  /** The parts of a recipe's text, filled in. */
  filled(scope: JustScope): string {
    let result = '';
    while (this.#at < this.text.length) {
      result += this.#match(/(?:\{\{\{\{|\{(?!\{)|[^{]+)*/y).replaceAll('{{{{', '{{');
      if (!this.#match(/\{\{/y)) break;
      result += this.#expression()(scope);
      this.#take('}}');
    }
    return result;
  }

  #item(attributes: string): void {
    const isExported = !!this.#match(/export +(?=[\w-]+ *:=)/y);
    const keyword = this.#match(
      /(?:set|alias) +(?=[\w-]+ *(:=|#|\r?$))|import\?? +(?=['"x])|mod\?? +(?=[\w-]+ *(['"#]|\r?$))/my,
    ).replace(/\W/g, '');
    this.#take('@');
    const name = this.#next();
    if (keyword === 'set')
      this.settings.set(name, this.#take(':=') ? unquoted(this.#peek() ?? '') || this.#next() : 'true');
    else if (keyword === 'alias') this.aliases.set(name, this.#take(':=') ? this.#next() : '');
    else if (keyword === 'import') this.imports.push(unquoted(name));
    else if (keyword === 'mod') this.modules.set(name, isText(this.#peek()) ? unquoted(this.#next()) : undefined);
    else if (this.#take(':=')) this.variables.set(name, { value: this.#expression(), isExported });
    else if (isName(name) && this.#recipe(name, attributes)) return;
    this.#match(/.*/y);
  }

  #recipe(name: string, attributes: string): boolean {
    const parameters: JustRecipe['parameters'][number][] = [];
    for (let signs = this.#match(/ *[+*]?\$?/y); isName(this.#peek()); signs = this.#match(/ *[+*]?\$?/y))
      parameters.push({ signs, name: this.#next(), fallback: this.#take('=') ? this.#value() : undefined });
    if (!this.#take(':')) return false;
    const dependencies: JustRecipe['dependencies'][number][] = [];
    for (let isLater = false; ; ) {
      isLater = this.#take('&&') || isLater;
      if (this.#take('(')) dependencies.push({ name: this.#next(), values: this.#list(), isLater });
      else if (isName(this.#peek())) dependencies.push({ name: this.#next(), values: [], isLater });
      else break;
    }
    this.#match(/.*\r?\n?/y);
    this.recipes.push({ name, attributes, parameters, dependencies, offset: this.#at, body: this.#match(BODY) });
    return true;
  }

  /** Up to a closing bracket. */
  #list(close = ')'): JustExpression[] {
    const values: JustExpression[] = [];
    if (++this.#depth > LIMITS.nesting) throw new LimitError('a justfile', 'nesting');
    while (this.#peek() !== undefined && !this.#take(close)) if (!this.#take(',')) values.push(this.#expression());
    this.#depth--;
    return values;
  }

  #expression(): JustExpression {
    const parts: [operator: string, JustExpression][] = [['+', this.#peek() === '/' ? () => '' : this.#value()]];
    while (/^([+/]|&&|\|\||[=!][=~])$/.test(this.#peek() ?? '')) parts.push([this.#next(), this.#value()]);
    return (scope) => parts.reduce((left, [operator, right]) => operate(left, operator, right(scope)), '');
  }

  #value(): JustExpression {
    const token = this.#next();
    if (isText(token)) return () => unquoted(token);
    if (/^`./s.test(token)) return (scope) => scope.output(unquoted(token));
    if (token === '(') return this.#list()[0] ?? (() => '');
    if (token === 'if') return this.#conditional();
    if (this.text[this.#at] !== '(' || !this.#take('(')) return (scope) => scope.variable(token);
    const values = this.#list();
    return (scope) =>
      scope.call(
        token,
        values.map((value) => value(scope)),
      );
  }

  #conditional(): JustExpression {
    const branch = (): JustExpression => (this.#take('{') ? (this.#list('}')[0] ?? (() => '')) : this.#value());
    const [condition, chosen] = [this.#expression(), branch()];
    this.#match(/\s*(?=else\b)/y);
    const otherwise = this.#take('else') ? branch() : () => '';
    return (scope) => {
      const holds = condition(scope);
      return hasPlaceholder(holds) ? holds : (holds ? chosen : otherwise)(scope);
    };
  }

  #match(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.text)?.[0] ?? '';
    this.#at += found.length;
    return found;
  }

  #peek(): string | undefined {
    do this.#match(SPACE);
    while (this.#depth > 0 && this.#match(/\n/y));
    TOKEN.lastIndex = this.#at;
    const token = TOKEN.exec(this.text)?.[0];
    return token === '}}' && this.#depth > 0 ? '}' : token;
  }

  #next(): string {
    const token = this.#peek() ?? '';
    this.#at += token.length;
    return token;
  }

  #take(token: string): boolean {
    return this.#peek() === token && !!this.#next();
  }
}

/** A comparison gives an empty text where it is false. */
function operate(left: string, operator: string, right: string): string {
  if (operator === '+') return left + right;
  if (operator === '/') return `${left}/${right}`;
  if (operator === '||') return left || right;
  if (operator === '&&') return left && right;
  if (operator.endsWith('~') || hasPlaceholder(left + right)) return blankFor('condition');
  return (left === right) === (operator === '==') ? 'true' : '';
}
