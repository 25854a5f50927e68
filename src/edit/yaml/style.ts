// How new YAML is written, so that it looks like what is around it.
import { stringify } from 'yaml';
import type { Json } from '../../repo/json.ts';

export interface Style {
  readonly indent: number;
  /** A list's dashes are further in than its key. */
  readonly indentSeq: boolean;
  readonly eol: string;
}

const NESTED_MAP = /^( *)[\w"'][^\n]*:[ \t]*\r?\n(\1 +)[\w"']/m;
const NESTED_LIST = /^( *)[\w"'][^\n]*:[ \t]*\r?\n( *)- /m;

export const eolOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** The style of `text`. What it has no example of is taken from the first of `neighbours` that has one. */
export function styleOf(text: string, neighbours: () => Iterable<string> = () => []): Style {
  const deeperBy = (pattern: RegExp): number | undefined => {
    let found = pattern.exec(text);
    for (const other of found ? [] : neighbours()) {
      found = pattern.exec(other);
      if (found) break;
    }
    return found ? (found[2] ?? '').length - (found[1] ?? '').length : undefined;
  };
  return {
    indent: deeperBy(NESTED_MAP) ?? 2,
    indentSeq: deeperBy(NESTED_LIST) !== 0,
    eol: eolOf(text),
  };
}

// Kubernetes reads YAML 1.1, where `no` and `on` need quotes to stay text.
const OPTIONS = { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false } as const;

/** Whole lines, each ended and indented to `column`. */
export function blockOf(value: Json, { indent, indentSeq, eol }: Style, column = 0): string {
  const lines = stringify(value, { ...OPTIONS, indent, indentSeq })
    .slice(0, -1)
    .split('\n');
  return lines.map((line) => (line && ' '.repeat(column)) + line + eol).join('');
}

/** On one line, and valid inside brackets too. */
export function flowOf(value: Json, asJson = false): string {
  const text = stringify([value], { ...OPTIONS, collectionStyle: 'flow', flowCollectionPadding: false }).trim();
  return asJson || text.includes('\n') ? JSON.stringify(value) : text.slice(1, -1);
}
