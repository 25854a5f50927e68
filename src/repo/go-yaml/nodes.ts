// The structure of a YAML document, by the grammar that Go's libraries accept. That is YAML 1.1 with departures in both
// directions, which no JavaScript parser shares, and a manifest must be refused exactly where the tools refuse it.
import { remember } from '../../base/collections.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import { Cursor, type Dialect } from './cursor.ts';
import { readBlock, readPlain, readQuoted, TAB_IN_INDENTATION } from './scalars.ts';

/** Every node has every field, which keeps the code that walks them fast. */
export interface YamlNode {
  readonly type: 'plain' | 'quoted' | 'literal' | 'folded' | 'list' | 'map' | 'alias';
  readonly offset: number;
  /** Of a scalar. */
  readonly text: string;
  /** The items of a list, the keys and values of a map in turn, or the node that an alias stands for. */
  readonly children: readonly YamlNode[];
  /** With `!!` for YAML's own tags. */
  tag: string;
  isBracketed: boolean;
}

/** What may be written before a node. An anchor is a list, which gets its node once that has been read. */
interface Properties {
  readonly tag?: string;
  readonly anchor?: YamlNode[];
}

const NO_CHILDREN: readonly YamlNode[] = [];
const OWN_TAGS = 'tag:yaml.org,2002:';
const LONGEST_KEY = 1024;
const URI = "(?:[-\\w;/?:@&=+$,.!~*'()[\\]]|%[\\da-fA-F]{2})";
const TAG = new RegExp(`!<(${URI}{1,999})>|(![-\\w]*!)(${URI}{1,999})|!(?![-\\w]*!)${URI}{0,999}`, 'y');
const DIRECTIVE = new RegExp(
  `%(?:YAML[ \\t]+(\\d\\d?\\.\\d\\d?)|TAG[ \\t]+(!(?:[-\\w]*!)?)[ \\t]+(${URI}{1,999}))(?![^\\s#])`,
  'y',
);
const ANCHOR = /[&*]([-\w]+)(?![^ \t\n\r\x85\u2028\u2029?:,\]}%@`])/y;
// Most lines have a usual key, and half of those a usual value. One search reads each, where the grammar takes many steps.
const USUAL_KEY = /\w[-\w./]{0,255}(?=:[ \n])/y;
/** One word or nothing, up to the first token of the next line. */
const USUAL_VALUE = /:(?: ([\w./$][!-~]{0,1023})(?<!:))?\n( {0,255})(?=[-\w])/y;
const CONTROL_CHARACTER = /[^\t\n\r -~\x85\xa0-\ufffd]/;

/** The first document of a text. Throws a YamlRefusal, or a LimitError that starts with `name`. */
export function readNodes(text: string, dialect: Dialect, name = 'a YAML text'): YamlNode {
  return new NodeReader(new Cursor(text, dialect), name).document();
}

export function withoutAlias(node: YamlNode): YamlNode {
  return node.type === 'alias' ? (node.children[0] ?? node) : node;
}

export function isMergeKey({ type, text, tag }: YamlNode): boolean {
  return text === '<<' && (tag === '' ? type === 'plain' : tag === '!!merge' || tag === '!');
}

/** A map's entries in go-yaml 3. Its own keys win over those that `<<` merges in, and of those the first does. */
export function entriesWithMerges<Entry>(
  { children }: YamlNode,
  own: (key: string, node: YamlNode) => Entry,
  entriesOf: (merged: YamlNode) => ReadonlyMap<string, Entry>,
): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (let index = 0; index < children.length; index += 2) {
    const [key, value] = children.slice(index, index + 2) as [YamlNode, YamlNode];
    const { text } = withoutAlias(key);
    if (!isMergeKey(key)) entries.set(text, own(text, value));
    else {
      for (const merged of value.type === 'list' ? value.children : [value])
        for (const [name, entry] of entriesOf(withoutAlias(merged))) remember(entries, name, () => entry);
    }
  }
  return entries;
}

function nodeAt(offset: number, type: YamlNode['type'], text = '', children = NO_CHILDREN): YamlNode {
  return { type, offset, text, children, tag: '', isBracketed: false };
}

/** Throughout, `indent` is the column of the innermost map or list without brackets, and -1 at the top. */
class NodeReader {
  readonly #anchors = new Map<string, YamlNode[]>();
  #tagPrefixes?: Map<string, string>;
  #depth = 0;

  constructor(
    private readonly cursor: Cursor,
    private readonly name: string,
  ) {}

  document(): YamlNode {
    const { cursor } = this;
    const control = cursor.text.search(CONTROL_CHARACTER);
    if (control >= 0) cursor.fail('it holds a control character', control);
    this.#start();
    const root = this.#block(-1, false);
    this.#checkWhatFollows();
    return root;
  }

  #start(): void {
    const { cursor } = this;
    cursor.skipToToken();
    const first = cursor.offset;
    while (cursor.column() === 0 && cursor.peek() === '%') {
      if ((this.#directive() ?? '1.1') !== '1.1') cursor.fail('Go reads no other version than %YAML 1.1', first);
      cursor.skipToToken();
    }
    if (cursor.isAtDocumentMark() && cursor.peek() === '-') {
      cursor.offset += 3;
      cursor.mayStartBlock = false;
    } else if (cursor.offset > first) cursor.fail('a directive stands outside the document that it is for', first);
    else if (cursor.isAtDocumentMark()) cursor.fail('a document ends before it starts');
  }

  /** Returns the version of a %YAML directive. */
  #directive(): string | undefined {
    const { cursor } = this;
    const [, version, handle, prefix = ''] =
      cursor.take(DIRECTIVE) ?? cursor.fail('a directive is neither %YAML nor %TAG');
    if (handle) this.#tagPrefixes = (this.#tagPrefixes ?? new Map()).set(handle, prefix);
    cursor.mayStartBlock = false;
    return version;
  }

  /** Go drops what follows a complete document, once it has looked at the first tokens of it. */
  #checkWhatFollows(): void {
    let tokens = this.cursor.dialect === 'kubectl' ? 1 : 3;
    while (tokens > 0 && this.#checkNextToken()) tokens--;
  }

  /** False where Go looks no further. */
  #checkNextToken(): boolean {
    const { cursor } = this;
    cursor.skipToToken();
    const sign = cursor.peek();
    if (sign === undefined || '[]{},&*!'.includes(sign)) return false;
    if (cursor.isAtDocumentMark()) {
      cursor.offset += 3;
      cursor.mayStartBlock = false;
      return true;
    }
    if (cursor.isAt('-') || cursor.isAt('?') || cursor.isAt(':')) {
      if (!cursor.mayStartBlock) this.#misplaced();
      return false;
    }
    if (sign === '%' && cursor.column() === 0) {
      this.#directive();
      return true;
    }
    const { offset, lineStart, mayStartBlock } = cursor;
    this.#content(-1);
    return !(mayStartBlock && this.#isAtColonOfKey(offset, lineStart));
  }

  /** A node outside brackets. The list of a map's entry may stand at the map's own indentation. */
  #block(indent: number, isInMap: boolean, earlier?: Properties): YamlNode {
    const { cursor } = this;
    const before = cursor.offset;
    cursor.skipToToken();
    const { offset, lineStart, mayStartBlock } = cursor;
    const column = offset - lineStart;
    const sign = cursor.peek();
    const isItem = sign === '-' && cursor.isWordEnd(1);
    const isNextEntry = column === indent && sign !== '|' && sign !== '>' && !(isItem && isInMap);
    if (isNextEntry || this.#hasEnded(indent)) return this.#with(earlier, nodeAt(before, 'plain'));
    if (isItem || (sign === '?' && cursor.isWordEnd(1))) {
      if (!mayStartBlock) this.#misplaced();
      return this.#with(earlier, isItem ? this.#list(column, column === indent) : this.#map(column, offset));
    }
    const key = mayStartBlock && this.#usualKey();
    if (key) return this.#with(earlier, this.#map(column, offset, key));
    const own = this.#properties();
    if (own && (cursor.lineStart !== lineStart || cursor.peek() === undefined))
      return this.#block(indent, isInMap, this.#joined(earlier, own));
    const node = this.#contentAfter(own, indent);
    if (!mayStartBlock || !this.#isAtColonOfKey(offset, lineStart)) return this.#with(this.#joined(earlier, own), node);
    return this.#with(earlier, this.#map(column, offset, this.#with(own, node)));
  }

  #hasEnded(indent: number): boolean {
    const { cursor } = this;
    const sign = cursor.peek();
    if (sign === '\t') cursor.fail(TAB_IN_INDENTATION);
    const column = cursor.column();
    return sign === undefined || column < indent || (column === 0 && (sign === '%' || cursor.isAtDocumentMark()));
  }

  #list(indent: number, sharesIndent: boolean): YamlNode {
    const { cursor } = this;
    const items: YamlNode[] = [];
    const list = this.#open(cursor.offset, 'list', items);
    do {
      cursor.offset++;
      items.push(this.#block(indent, false));
    } while (this.#hasNextEntry(indent) && (cursor.isAt('-') || (!sharesIndent && this.#misplaced())));
    this.#depth--;
    return list;
  }

  /** Starts at the colon after `firstKey`, or at a question mark. */
  #map(indent: number, offset: number, firstKey?: YamlNode): YamlNode {
    const { cursor } = this;
    const children: YamlNode[] = [];
    const map = this.#open(offset, 'map', children);
    for (let key = firstKey; ; key = this.#usualKey() ?? this.#key(indent)) {
      cursor.mayStartBlock = !key;
      if (key) children.push(key, this.#valueAfterColon(indent));
      else {
        children.push(this.#afterSign(indent));
        const hasValue = this.#hasNextEntry(indent) && cursor.isAt(':');
        children.push(hasValue ? this.#afterSign(indent) : nodeAt(cursor.offset, 'plain'));
      }
      if (!this.#hasNextEntry(indent)) break;
    }
    this.#depth--;
    return map;
  }

  #usualKey(): YamlNode | undefined {
    const { cursor } = this;
    const { offset } = cursor;
    return cursor.skip(USUAL_KEY) ? nodeAt(offset, 'plain', cursor.text.slice(offset, cursor.offset)) : undefined;
  }

  #valueAfterColon(indent: number): YamlNode {
    const { cursor } = this;
    const { offset } = cursor;
    const usual = cursor.take(USUAL_VALUE);
    const word = usual?.[1];
    const column = usual?.[2]?.length ?? 0;
    // A line that is indented further carries a word on, and holds the value where there is none.
    const isUsual = usual && (word === undefined ? column > indent : column <= indent);
    if (!isUsual) {
      cursor.offset = offset + 1;
      return this.#block(indent, true);
    }
    cursor.lineStart = cursor.offset - column;
    cursor.mayStartBlock = true;
    return word === undefined ? this.#block(indent, true) : nodeAt(offset + 2, 'plain', word);
  }

  /** The key after `?`, or the value after that key's `:`. */
  #afterSign(indent: number): YamlNode {
    this.cursor.offset++;
    this.cursor.skipCommentAfterSign();
    return this.#block(indent, true);
  }

  #hasNextEntry(indent: number): boolean {
    const { cursor } = this;
    cursor.skipToToken();
    if (this.#hasEnded(indent)) return false;
    return (cursor.column() === indent && cursor.mayStartBlock) || this.#misplaced();
  }

  /** Undefined at a question mark. */
  #key(indent: number): YamlNode | undefined {
    if (this.cursor.isAt('?')) return undefined;
    const { offset, lineStart } = this.cursor;
    const own = this.#properties();
    const key = this.#with(own, this.#contentAfter(own, indent));
    return this.#isAtColonOfKey(offset, lineStart) ? key : this.cursor.fail('a key has no colon after it', offset);
  }

  /** A key without `?` before it is short, and on one line with its colon. */
  #isAtColonOfKey(start: number, lineStart: number): boolean {
    const { cursor } = this;
    if (cursor.lineStart !== lineStart) return false;
    cursor.skipBlanks();
    return (
      cursor.peek() === ':' && (cursor.brackets > 0 || cursor.isWordEnd(1)) && cursor.offset - start <= LONGEST_KEY
    );
  }

  #misplaced(): never {
    const { cursor } = this;
    if (cursor.isAt(':')) cursor.fail('a colon stands where no key can end: check the indentation, or quote the value');
    if (cursor.mayStartBlock) cursor.fail('a line does not fit the indentation of the lines above it');
    return cursor.fail(cursor.isAt('-') ? 'a list starts on the line of its key' : 'text follows a complete value');
  }

  /** A tag or an anchor may stand before nothing. */
  #contentAfter(properties: Properties | undefined, indent: number): YamlNode {
    const { cursor } = this;
    const isEmpty = properties && (cursor.brackets > 0 ? this.#isAtOneOf(':,]}') : cursor.isAt(':'));
    return isEmpty ? nodeAt(cursor.offset, 'plain') : this.#content(indent);
  }

  #content(indent: number): YamlNode {
    const { cursor } = this;
    const { offset, brackets } = cursor;
    const sign = cursor.peek() ?? cursor.fail('a value is missing');
    if (sign === '-' || sign === '?' || sign === ':') {
      if (cursor.isWordEnd(1) || (brackets > 0 && sign !== '-')) this.#misplaced();
    }
    cursor.mayStartBlock = false;
    if (!'"\'[{*|>,]}&!%@`\t'.includes(sign)) return nodeAt(offset, 'plain', readPlain(cursor, indent));
    if (sign === '"' || sign === "'") return nodeAt(offset, 'quoted', readQuoted(cursor));
    if (sign === '[' || sign === '{') return this.#bracketed(indent);
    if (sign === '*') return this.#alias();
    if (brackets === 0 && (sign === '|' || sign === '>'))
      return nodeAt(offset, sign === '|' ? 'literal' : 'folded', readBlock(cursor, indent));
    return cursor.fail(sign === '\t' ? TAB_IN_INDENTATION : 'a value starts with a sign that needs quotes');
  }

  /** Go asks for no indentation between brackets. */
  #bracketed(indent: number): YamlNode {
    const { cursor } = this;
    const isMap = cursor.peek() === '{';
    const closer = isMap ? '}' : ']';
    const children: YamlNode[] = [];
    const node = this.#open(cursor.offset, isMap ? 'map' : 'list', children);
    node.isBracketed = true;
    cursor.brackets++;
    do {
      cursor.offset++;
      if (this.#nextInBrackets(node) === closer) break;
      const { offset } = cursor;
      const [key, value] = this.#bracketedEntry(node, indent);
      if (isMap) children.push(key, value ?? nodeAt(cursor.offset, 'plain'));
      else children.push(value ? { ...nodeAt(offset, 'map', '', [key, value]), isBracketed: true } : key);
    } while (this.#nextInBrackets(node) === ',');
    if (cursor.peek() === '?') cursor.fail('a value between brackets needs quotes around its question mark');
    if (cursor.peek() !== closer) cursor.fail(`a comma or ${closer} is missing`);
    cursor.offset++;
    cursor.brackets--;
    cursor.mayStartBlock = false;
    this.#depth--;
    return node;
  }

  #bracketedEntry(parent: YamlNode, indent: number): [YamlNode, YamlNode?] {
    const { cursor } = this;
    const { offset, lineStart } = cursor;
    const afterSign = (ends: string): YamlNode => {
      cursor.offset++;
      this.#nextInBrackets(parent);
      return this.#isAtOneOf(ends) ? nodeAt(cursor.offset, 'plain') : this.#inBrackets(indent);
    };
    if (cursor.peek() === '?') {
      const key = afterSign(':,}');
      return [key, this.#nextInBrackets(parent) === ':' ? afterSign(',]}') : nodeAt(cursor.offset, 'plain')];
    }
    const first = this.#inBrackets(indent);
    return this.#isAtColonOfKey(offset, lineStart) ? [first, afterSign(',]}')] : [first];
  }

  #inBrackets(indent: number): YamlNode {
    const own = this.#properties();
    return this.#with(own, this.#contentAfter(own, indent));
  }

  #nextInBrackets(parent: YamlNode): string | undefined {
    const { cursor } = this;
    cursor.skipToToken();
    if (this.#hasEnded(-1)) cursor.fail('a bracket is never closed', parent.offset);
    return cursor.peek();
  }

  #isAtOneOf(signs: string): boolean {
    return signs.includes(this.cursor.peek() ?? '\0');
  }

  #open(offset: number, type: 'list' | 'map', children: YamlNode[]): YamlNode {
    if (++this.#depth > LIMITS.nesting) throw new LimitError(this.name, 'nesting');
    return nodeAt(offset, type, '', children);
  }

  #alias(): YamlNode {
    const { cursor } = this;
    const { offset } = cursor;
    const target = this.#anchors.get(this.#anchorName()) ?? cursor.fail('an alias has no anchor before it', offset);
    if (target.length === 0) cursor.fail('an alias stands inside its own anchor', offset);
    return nodeAt(offset, 'alias', '', target);
  }

  #anchorName(): string {
    const { cursor } = this;
    return cursor.take(ANCHOR)?.[1] ?? cursor.fail('an anchor or alias may only have letters, digits, - and _');
  }

  /** Outside brackets, those on this line only: the next line's may belong to a key. */
  #properties(): Properties | undefined {
    const { cursor } = this;
    const { lineStart } = cursor;
    let properties: Properties | undefined;
    for (let sign = cursor.peek(); sign === '&' || sign === '!'; sign = cursor.peek()) {
      const next = sign === '!' ? { tag: this.#tag() } : { anchor: [] };
      if (next.anchor) this.#anchors.set(this.#anchorName(), next.anchor);
      properties = this.#joined(properties, next);
      cursor.mayStartBlock = false;
      cursor.skipToToken();
      if (cursor.brackets === 0 && cursor.lineStart !== lineStart) break;
    }
    return properties;
  }

  #tag(): string {
    const { cursor } = this;
    const match = cursor.take(TAG);
    if (!match || !cursor.isWordEnd()) return cursor.fail('a tag is malformed');
    const [whole, verbatim, handle = '!', suffix = whole.slice(1)] = match;
    const prefix = this.#tagPrefixes?.get(handle) ?? { '!': '!', '!!': OWN_TAGS }[handle];
    if (prefix === undefined) cursor.fail('a tag has a handle that is not declared');
    const tag = verbatim ?? (whole === '!' ? whole : prefix + suffix);
    return tag.startsWith(OWN_TAGS) ? `!!${tag.slice(OWN_TAGS.length)}` : tag;
  }

  #joined(first: Properties | undefined, second: Properties | undefined): Properties | undefined {
    if (!first || !second) return first ?? second;
    if ((first.tag && second.tag) || (first.anchor && second.anchor))
      this.cursor.fail('a value has two tags or anchors');
    return { ...first, ...second };
  }

  #with(properties: Properties | undefined, node: YamlNode): YamlNode {
    if (!properties) return node;
    if (node.type === 'alias') this.cursor.fail('an alias has a tag or an anchor', node.offset);
    node.tag = properties.tag ?? '';
    properties.anchor?.push(node);
    return node;
  }
}
