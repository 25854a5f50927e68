import { DEFAULT_SCHEMA, dump, Type } from 'js-yaml';
import { LIMITS, LimitError } from '../base/limits.ts';
import { type Dialect, YamlRefusal } from './go-yaml/cursor.ts';
import { readNodes } from './go-yaml/nodes.ts';
import { resolvePlain } from './go-yaml/resolve.ts';
import { type Quirk, valueOfNodes } from './go-yaml/values.ts';
import type { Json } from './json.ts';

export interface YamlDocument {
  /** Where `text` starts in the file's text. */
  readonly offset: number;
  readonly text: string;
  readonly value: Json;
  readonly quirks?: readonly Quirk[];
}

export interface YamlError {
  readonly message: string;
  readonly offset: number;
  readonly isRepeatedKey?: boolean;
}

/** The documents that are not empty, up to the first that cannot be parsed. */
export interface ParsedYaml {
  readonly documents: readonly YamlDocument[];
  readonly error?: YamlError;
}

// The Kubernetes tools cut a stream at these lines before they parse it.
export const SEPARATOR = /^---[ \t]*(?:#.*)?\r?$/gm;

/** For writing: it also quotes every text that Go would read as something else. */
const OUTPUT_SCHEMA = DEFAULT_SCHEMA.extend({
  implicit: [
    new Type('tag:coldstart:typed', { kind: 'scalar', resolve: (text) => resolvePlain(text, 'kustomize') !== text }),
  ],
});

/** Throws a LimitError that starts with `name`. */
export function parseYaml(text: string, dialect: Dialect = 'kubectl', name = 'a YAML text'): ParsedYaml {
  const parsed = parseRanges(text, documentRanges(text, name), dialect, name);
  for (const [index, { offset, quirks }] of parsed.documents.entries()) {
    const repeated = quirks?.find(({ type }) => type === 'repeated-key');
    if (!repeated) continue;
    const error = { message: 'duplicated mapping key', offset: offset + repeated.node.offset, isRepeatedKey: true };
    return { documents: parsed.documents.slice(0, index), error };
  }
  return parsed;
}

/** In the `kustomize` dialect, but a repeated key is only a quirk of its document. */
export function parseWithRepeatedKeys(text: string, name: string): ParsedYaml {
  return parseRanges(text, documentRanges(text, name), 'kustomize', name);
}

/** For a tool that hands Go a whole text. A directive may then come first, and no line break is added at the end. */
export function parseFirstDocument(text: string, name: string): ParsedYaml {
  return parseRanges(text, [[0, text.length]], 'kubectl', name, false);
}

function parseRanges(
  text: string,
  ranges: readonly [number, number][],
  dialect: Dialect,
  name: string,
  // kubectl's reader ends the last line, which matters to a block scalar there. Kustomize's does not.
  endsLastLine = dialect === 'kubectl',
): ParsedYaml {
  const documents: YamlDocument[] = [];
  let expanded = 0;
  for (const [offset, end] of ranges) {
    // Many files start with a separator.
    if (offset === end) continue;
    const slice = text.slice(offset, end);
    try {
      const root = readNodes(endsLastLine && !slice.endsWith('\n') ? `${slice}\n` : slice, dialect, name);
      const { value, quirks, expansion } = valueOfNodes(root, dialect, name);
      expanded += expansion;
      if (expanded > LIMITS.expandedValues) throw new LimitError(name, 'expandedValues');
      if (value !== null) documents.push({ offset, text: slice, value, ...(quirks.length > 0 && { quirks }) });
    } catch (error) {
      if (!(error instanceof YamlRefusal)) throw error;
      return { documents, error: { message: error.message, offset: Math.min(offset + error.offset, end) } };
    }
  }
  return { documents };
}

export function toYaml(value: unknown): string {
  return dump(value, { schema: OUTPUT_SCHEMA, lineWidth: -1, noRefs: true, noArrayIndent: true, skipInvalid: true });
}

function documentRanges(text: string, name: string): [number, number][] {
  const ranges: [number, number][] = [];
  let start = 0;
  for (const separator of text.matchAll(SEPARATOR)) {
    if (ranges.push([start, separator.index]) > LIMITS.documentsPerFile) throw new LimitError(name, 'documentsPerFile');
    start = separator.index + separator[0].length;
    // Files that were saved with a byte order mark and then joined have one here, and Go skips it.
    if (text.startsWith('\n\uFEFF', start)) start += 2;
  }
  ranges.push([start, text.length]);
  return ranges;
}
