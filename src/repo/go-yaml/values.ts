// From a document's nodes to the JSON that a tool makes of them.

import { formatFloat } from '../../base/go-text.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import type { Scalar } from '../json.ts';
import { type FieldPath, isObject, type Json, type JsonObject } from '../json.ts';
import { type Dialect, YamlRefusal } from './cursor.ts';
import { isMergeKey, withoutAlias, type YamlNode } from './nodes.ts';
import { integerOf, resolvePlain, timestampOf } from './resolve.ts';

/** Something that Kustomize reads without complaint, and then cannot print, or prints as another value. */
export interface Quirk {
  readonly type:
    | 'repeated-key'
    | 'overwritten-key'
    | 'typed-key'
    | 'collection-key'
    | 'not-finite'
    | 'wrong-tag'
    | 'leading-tab'
    | 'reprinted';
  readonly path: FieldPath;
  readonly node: YamlNode;
  /** What a reprinted scalar was read as. */
  readonly value?: Scalar;
}

export interface DocumentValue {
  readonly value: Json;
  /** Only in the `kustomize` dialect. */
  readonly quirks: readonly Quirk[];
  /** How many values aliases add, with a long text counted as several. */
  readonly expansion: number;
}

interface Shared {
  readonly value: Json;
  readonly size: number;
  readonly height: number;
}

const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
const DEEPER_LINE = /(?:^|\n)[ \t]/;

/** Throws a YamlRefusal, or a LimitError that starts with `name`. */
export function valueOfNodes(root: YamlNode, dialect: Dialect, name: string): DocumentValue {
  const builder = new ValueBuilder(dialect, name);
  return { value: builder.value(root), quirks: builder.quirks, expansion: builder.expansion };
}

/** An assignment to `__proto__` would set the prototype. */
function setKey(map: JsonObject, key: string, value: Json | undefined): void {
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

class ValueBuilder {
  readonly quirks: Quirk[] = [];
  expansion = 0;
  readonly #path: (string | number)[] = [];
  readonly #shared = new Map<YamlNode, Shared>();
  readonly #sharedInBrackets = new Map<YamlNode, Shared>();
  #openAliases = 0;
  #deepest = 0;
  #bracketDepth = 0;

  constructor(
    private readonly dialect: Dialect,
    private readonly name: string,
  ) {}

  value(node: YamlNode): Json {
    if (node.type === 'alias') return this.#aliased(withoutAlias(node));
    if (this.#openAliases > 0) this.#expand(1 + (node.text.length >> 6), 0);
    if (node.type !== 'map' && node.type !== 'list') return this.#scalarValue(node);
    if (node.isBracketed) this.#bracketDepth++;
    const value = node.type === 'map' ? this.#map(node) : node.children.map((item, index) => this.#at(index, item));
    if (node.isBracketed) this.#bracketDepth--;
    return value;
  }

  /** Aliases share one value, unless it has quirks, which are noted for each place. */
  #aliased(node: YamlNode): Json {
    const known = this.#bracketDepth > 0 ? this.#sharedInBrackets : this.#shared;
    const shared = known.get(node);
    if (shared) {
      this.#expand(shared.size, shared.height);
      return shared.value;
    }
    const [expansion, quirks, deepest] = [this.expansion, this.quirks.length, this.#deepest];
    this.#deepest = 0;
    this.#openAliases++;
    const value = this.value(node);
    this.#openAliases--;
    if (this.quirks.length === quirks)
      known.set(node, { value, size: this.expansion - expansion, height: this.#deepest - this.#path.length });
    this.#deepest = Math.max(deepest, this.#deepest);
    return value;
  }

  /** A few lines of aliases can stand for gigabytes. */
  #expand(size: number, height: number): void {
    this.expansion += size;
    this.#deepest = Math.max(this.#deepest, this.#path.length + height);
    if (this.expansion > LIMITS.expandedValues) throw new LimitError(this.name, 'expandedValues');
    if (Math.max(this.#deepest, this.#openAliases) > LIMITS.nesting) throw new LimitError(this.name, 'nesting');
  }

  #at(step: string | number, node: YamlNode): Json {
    if (this.#isPlainText(node)) return node.text;
    this.#path.push(step);
    const value = this.value(node);
    this.#path.pop();
    return value;
  }

  #map({ children }: YamlNode): JsonObject {
    const map: JsonObject = {};
    let merged: JsonObject | undefined;
    for (let index = 0; index < children.length; index += 2) {
      const key = children[index] as YamlNode;
      const value = children[index + 1] as YamlNode;
      if (!isMergeKey(key)) {
        const name = this.#isPlainText(key) ? key.text : this.#key(withoutAlias(key));
        if (Object.hasOwn(map, name)) this.#noteRepeated(withoutAlias(key), name, children);
        setKey(map, name, this.#at(name, value));
      } else if (this.dialect === 'kubectl') {
        // In go-yaml 2 a merge also replaces the keys that are written above it.
        for (const [name, each] of Object.entries(this.#merged(value))) setKey(map, name, each);
      } else if (merged) throw new YamlRefusal('a map has two merge keys: write `<<: [*first, *second]`', key.offset);
      else merged = this.#merged(value);
    }
    return merged ? { ...merged, ...map } : map;
  }

  /** Most scalars are text that stands for itself, has no quirk and counts towards no limit. */
  #isPlainText({ type, tag, text }: YamlNode): boolean {
    return type === 'plain' && tag === '' && this.#openAliases === 0 && resolvePlain(text, this.dialect) === text;
  }

  #noteRepeated(key: YamlNode, name: string, siblings: readonly YamlNode[]): void {
    if (this.dialect === 'kustomize') this.#note('repeated-key', key, name);
    else if (!siblings.some(isMergeKey)) this.#note('overwritten-key', key, name);
  }

  /** Of several maps, the first that has a key decides it. */
  #merged(node: YamlNode): JsonObject {
    const merged: JsonObject = {};
    for (const source of node.type === 'list' ? node.children.toReversed() : [node]) {
      const map = this.value(source);
      if (!isObject(map)) throw new YamlRefusal('a merge key needs a map, or a list of maps', source.offset);
      for (const [name, value] of Object.entries(map)) setKey(merged, name, value);
    }
    return merged;
  }

  #key(node: YamlNode): string {
    if (this.#openAliases > 0) this.#expand(node.text.length >> 6, 0);
    const isCollection = node.type === 'map' || node.type === 'list';
    const key = isCollection ? undefined : this.#scalar(node);
    if (key === node.text && (node.tag === '' || node.tag === '!' || node.tag === '!!str')) return key;
    if (this.dialect === 'kustomize') {
      if (isCollection) this.#note('collection-key', node);
      // The keys at the top are always read as text, and Go's printer quotes an empty one.
      else if (this.#path.length > 0 && (node.text || node.tag.length > 1) && !this.#isReprinted(node, key ?? null))
        this.#note('typed-key', node, node.text);
      return isCollection ? `{${node.offset}}` : node.text;
    }
    if (key === undefined) throw new YamlRefusal('a key is a map or a list, as `{{ }}` is without quotes', node.offset);
    if (key === null) throw new YamlRefusal('a key is null', node.offset);
    return typeof key === 'number' && integerOf(node.text) === undefined ? floatKey(key) : String(key);
  }

  #scalarValue(node: YamlNode): Scalar {
    const value = this.#scalar(node);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      if (this.dialect === 'kubectl') throw new YamlRefusal('JSON has no .inf or .nan', node.offset);
      this.#note('not-finite', node);
      return node.text;
    }
    if (this.dialect === 'kustomize' && node.text[0] === '\t' && node.type !== 'quoted')
      this.#note('leading-tab', node);
    if (this.dialect === 'kustomize' && this.#isReprinted(node, value))
      this.quirks.push({ type: 'reprinted', node, path: [...this.#path], value });
    return value;
  }

  /** Go's printer puts quotes around these between brackets, and adds lines to some block scalars. */
  #isReprinted({ type, text, tag }: YamlNode, value: Scalar): boolean {
    if (type === 'folded' || type === 'literal')
      return this.#bracketDepth === 0 && (text.endsWith('\n\n') || (type === 'folded' && DEEPER_LINE.test(text)));
    return this.#bracketDepth > 0 && type === 'plain' && !tag && value !== text && (text === '' || text.includes(':'));
  }

  #scalar(node: YamlNode): Scalar {
    const { type, text, tag } = node;
    if (tag === '' || (tag === '!' && this.dialect === 'kustomize'))
      return type === 'plain' ? resolvePlain(text, this.dialect) : text;
    const value = taggedValue(node, this.dialect);
    if (value !== undefined) return value;
    if (this.dialect === 'kubectl') throw new YamlRefusal('a value is not of the type that its tag names', node.offset);
    this.#note('wrong-tag', node);
    return text;
  }

  #note(type: Quirk['type'], node: YamlNode, ...below: FieldPath): void {
    this.quirks.push({ type, node, path: [...this.#path, ...below] });
  }
}

/** Undefined where the text does not fit the tag. A tag that Go does not know makes it text. */
function taggedValue({ text, tag }: YamlNode, dialect: Dialect): Scalar | undefined {
  const value = resolvePlain(text, dialect);
  switch (tag) {
    case '!!null':
      return value === null ? null : undefined;
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!int':
      return integerOf(text);
    case '!!float':
      return typeof value === 'number' ? value : undefined;
    case '!!timestamp':
      return timestampOf(text) && value;
    case '!!binary': {
      const encoded = text.replace(/[\r\n]/g, '');
      return BASE64.test(encoded) && encoded.length % 4 === 0 ? Buffer.from(encoded, 'base64').toString() : undefined;
    }
    default:
      return text;
  }
}

/** Go prints it with the fewest digits that tell 32-bit floats apart. */
function floatKey(key: number): string {
  const single = Math.fround(key);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? '.nan' : `${key < 0 ? '-' : ''}.inf`;
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  return formatFloat(Number(single.toPrecision(digits)));
}
