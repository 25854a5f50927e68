// A position in a YAML text, and the blanks and comments between its tokens.

/**
 * `kubectl` (also Helm and Argo CD) is go-yaml 2: `yes` and `off` are booleans, and the last of two equal keys wins.
 * `kustomize` (also Flux and Helmfile) is go-yaml 3: those words are text, dates are normalised, and a repeated key is
 * an error.
 */
export type Dialect = 'kubectl' | 'kustomize';

/** Go refuses the text. The message never quotes it: a password that starts with * or ! could be the cause. */
export class YamlRefusal extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** For a character class. YAML 1.1 has three more line breaks than later versions. */
export const BREAKS = '\\n\\r\\x85\\u2028\\u2029';

const [HASH, DELETE] = [0x23, 0x7f];
const LINE_END = new RegExp(`[${BREAKS}]`, 'g');
const NOT_A_SPACE = /[^ ]/g;
const BLANKS_BEFORE_COMMENT = /[ \t]{1,511}(?=#)/y;
const LINES_BEFORE_COMMENT = /[ \t\r\n]{1,511}(?=#)/y;

export function isBreak(character: string | undefined): boolean {
  return (
    character === '\n' || character === '\r' || character === '\x85' || character === '\u2028' || character === '\u2029'
  );
}

export function isBlank(character: string | undefined): boolean {
  return character === ' ' || character === '\t';
}

export class Cursor {
  offset = 0;
  lineStart = 0;
  /** How many `[` and `{` are open. */
  brackets = 0;
  /** Nothing but indentation, `- ` or `? ` comes before on this line, so a map or a list may start here. */
  mayStartBlock = true;

  constructor(
    readonly text: string,
    readonly dialect: Dialect,
  ) {}

  peek(ahead = 0): string | undefined {
    const offset = this.offset + ahead;
    return offset < this.text.length ? this.text[offset] : undefined;
  }

  column(): number {
    return this.offset - this.lineStart;
  }

  fail(message: string, offset = this.offset): never {
    throw new YamlRefusal(message, offset);
  }

  isWordEnd(ahead = 0): boolean {
    const character = this.peek(ahead);
    return character === undefined || isBlank(character) || isBreak(character);
  }

  /** At this sign, with a blank or the end of the line after it. */
  isAt(sign: string): boolean {
    return this.peek() === sign && this.isWordEnd(1);
  }

  isAtDocumentMark(): boolean {
    const { text, offset } = this;
    if (offset !== this.lineStart) return false;
    return (text.startsWith('---', offset) || text.startsWith('...', offset)) && this.isWordEnd(3);
  }

  /** Where a global pattern of one character next matches, or the end of the text. */
  find(pattern: RegExp): number {
    pattern.lastIndex = this.offset;
    return pattern.test(this.text) ? pattern.lastIndex - 1 : this.text.length;
  }

  /** Moves past a sticky pattern, if it matches here. */
  skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    const matches = pattern.test(this.text);
    if (matches) this.offset = pattern.lastIndex;
    return matches;
  }

  /** As `skip`, for a caller that needs the match. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (match) this.offset = pattern.lastIndex;
    return match;
  }

  takeRestOfLine(): string {
    const start = this.offset;
    this.offset = this.find(LINE_END);
    return this.text.slice(start, this.offset);
  }

  /** The line break here as it reads inside a scalar, or '' where there is none. */
  takeBreak(): string {
    const character = this.peek();
    if (!isBreak(character)) return '';
    this.offset += character === '\r' && this.peek(1) === '\n' ? 2 : 1;
    this.lineStart = this.offset;
    return character === '\u2028' || character === '\u2029' ? character : '\n';
  }

  skipSpaces(): void {
    if (this.peek() === ' ') this.offset = this.peek(1) === ' ' ? this.find(NOT_A_SPACE) : this.offset + 1;
  }

  skipBlanks(): void {
    while (isBlank(this.peek())) this.offset++;
  }

  /** Stops at a tab that stands where indentation counts. */
  skipToToken(): void {
    while (this.offset < this.text.length) {
      // Most calls find a token at once.
      const code = this.text.charCodeAt(this.offset);
      if (code > HASH && code < DELETE) return;
      this.skipSpaces();
      if (this.peek() === '\t' && (this.brackets > 0 || !this.mayStartBlock)) this.skipBlanks();
      if (this.peek() === '#') this.#skipComment();
      if (!this.takeBreak()) return;
      if (this.brackets === 0) this.mayStartBlock = true;
    }
  }

  /** go-yaml 3 takes a comment after a sign with the sign, and so allows a tab between them. */
  skipCommentAfterSign(): void {
    if (this.dialect === 'kustomize' && this.skip(BLANKS_BEFORE_COMMENT)) this.takeRestOfLine();
  }

  /** go-yaml 3 takes a run of comment lines as one, and so allows tabs between them. */
  #skipComment(): void {
    const startsRun = this.dialect === 'kustomize' && this.mayStartBlock;
    do this.takeRestOfLine();
    while (startsRun && this.skip(LINES_BEFORE_COMMENT));
  }
}
