import { isAlias, isMap, isScalar, isSeq, type Node, parseDocument } from 'yaml';
import { lastAtMost, remember } from '../base/collections.ts';
import type { FieldPath } from './json.ts';
import type { Origin, SourceFile } from './source-file.ts';

/** Lines and columns count from 1; the end is exclusive. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** Of a huge document, such as a CRD, only the head is parsed when that holds the field. */
const HEAD = 16_384;

const roots = new WeakMap<object, Map<number, Node | null>>();
const lineStarts = new WeakMap<SourceFile, number[]>();

export function locate(origin: Origin): Location {
  const [start, end] = rangeOf(origin);
  const [line, column] = positionOf(origin.file, start);
  const [endLine, endColumn] = positionOf(origin.file, end);
  return { file: origin.file.path, line, column, endLine, endColumn };
}

/** One line of a file, without its line end. */
export function lineOf(file: SourceFile, line: number): string | undefined {
  const starts = startsOf(file);
  if (line < 1 || line > starts.length) return undefined;
  return file.text.slice(starts[line - 1], starts[line]).replace(/\r?\n$/, '');
}

/** A scalar's text, or the key of a map or list. For a field that is not written, the nearest parent that is. */
function rangeOf({ document, path = [], offset = 0 }: Origin): [number, number] {
  if (!document) return [offset, offset];
  const search = (length: number): Found => {
    const parsed = remember(roots, document, () => new Map());
    return descend(
      remember(parsed, length, () => parse(document.text.slice(0, length))),
      path,
      document.text,
    );
  };
  const { length } = document.text;
  const inHead = length > 2 * HEAD ? search(document.text.lastIndexOf('\n', HEAD)) : undefined;
  const { start, end } = inHead?.exact ? inHead : search(length);
  return [document.offset + start, document.offset + end];
}

function parse(text: string): Node | null {
  return parseDocument(text, { uniqueKeys: false, schema: 'failsafe' }).contents;
}

interface Found {
  readonly start: number;
  readonly end: number;
  readonly exact: boolean;
}

function descend(root: Node | null, path: FieldPath, text: string): Found {
  let node: unknown = root;
  let key: unknown;
  let depth = 0;
  for (const step of path) {
    if (isScalar(node) && node.type === 'BLOCK_LITERAL' && node.range) {
      const body = text.indexOf('\n', node.range[0]) + 1;
      const inner = text.slice(body, node.range[1]);
      const found = descend(parse(inner), path.slice(depth), inner);
      return { ...found, start: body + found.start, end: body + found.end };
    }
    const pair = isMap(node)
      ? node.items.findLast((item) => isScalar(item.key) && item.key.value === `${step}`)
      : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    if (!pair && !item) break;
    [node, key] = pair ? [pair.value, pair.key] : [item, undefined];
    depth += 1;
  }
  const inline = isAlias(node) || (isScalar(node) && node.value !== '' && !node.type?.startsWith('BLOCK'));
  const shown = (inline ? node : (key ?? node)) as Node | null;
  const [start = 0, end = 0] = shown?.range ?? [];
  const lineEnd = text.slice(start, end).search(/\r?\n/);
  return { start, end: lineEnd < 0 ? end : start + lineEnd, exact: depth === path.length };
}

function startsOf(file: SourceFile): number[] {
  return remember(lineStarts, file, () => {
    const starts = [0];
    for (let at = file.text.indexOf('\n'); at >= 0; at = file.text.indexOf('\n', at + 1)) starts.push(at + 1);
    return starts;
  });
}

function positionOf(file: SourceFile, offset: number): [number, number] {
  // The start needs no reading, so that a file past the size limit can be pointed at too.
  if (offset === 0) return [1, 1];
  const starts = startsOf(file);
  const index = lastAtMost(starts, offset);
  return [index + 1, offset - (starts[index] ?? 0) + 1];
}

/** Undefined for a line that is not the user's. */
export const ownLocation = (origin: Origin | undefined): Location | undefined =>
  origin && !origin.file.external ? locate(origin) : undefined;
