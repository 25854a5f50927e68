// Turns edits into the new text of each file.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy, uniqueBy } from '../base/collections.ts';
import { isSopsDocument } from '../kube/opaque.ts';
import { exactText, markOf } from '../repo/exact-text.ts';
import type { FieldPath } from '../repo/json.ts';
import type { Origin, SourceFile } from '../repo/source-file.ts';
import { byteOrder, entryAt, type FileTree, isWritablePath, isYaml, joinPath, withFoldersAbove } from '../repo/tree.ts';
import { SEPARATOR } from '../repo/yaml.ts';
import { attempt, decline, type Edit, RepairDeclined } from './repair.ts';
import { appendIn, removeIn, renameIn, setIn, takeComment } from './yaml/splice.ts';
import { type Style, styleOf } from './yaml/style.ts';

/** By path, with any byte order mark. `null` is a deleted file. */
export type Texts = ReadonlyMap<string, string | null>;

/** `null` where the file does not exist. */
export interface FileChange {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
  /** For a new file: the one that its content comes from, whose owner and mode it must get. */
  readonly from?: string;
}

export type NodeEdit = Extract<Edit, { at: Origin }>;

export const pathOf = (edit: Edit): string => ('at' in edit ? edit.at.file.path : edit.path);

/** Those of these texts that differ from the tree, by path. */
export function changesTo(tree: FileTree, texts: Texts): FileChange[] {
  return [...texts]
    .map(([path, after]) => {
      const file = tree.file(path);
      return { path, before: file ? exactText(file) : null, after };
    })
    .filter(({ before, after }) => before !== after)
    .sort((left, right) => byteOrder(left.path, right.path));
}

/** The style of a file, or where it has no example, of those beside it. */
export function styleAt(tree: FileTree, file: SourceFile): Style {
  const folder = posix.dirname(file.path);
  return styleOf(file.text, function* () {
    for (const name of tree.list(folder)?.keys() ?? [])
      if (isYaml(name)) yield tree.file(joinPath(folder, name))?.text ?? '';
  });
}

export function applyEdits(tree: FileTree, edits: readonly Edit[]): Texts {
  const texts = new Map<string, string | null>();
  for (const [path, own] of groupBy(edits, pathOf)) {
    if (own.some((edit) => 'at' in edit && edit.at.file.external)) decline(`${path} is not in this repository`);
    refuseLinks(tree, path);
    const file = tree.file(path);
    const mark = file ? markOf(file) : '';
    const text = attempt(() => editFile(tree, file, mark, own));
    if (text instanceof RepairDeclined) decline(`${path}: ${text.message}`);
    texts.set(path, text);
  }
  return texts;
}

function refuseLinks(tree: FileTree, path: string): void {
  if (!isWritablePath(path)) decline(`${path} is outside the repository`);
  for (const part of withFoldersAbove(path).slice(0, -1)) {
    const entry = entryAt(tree, part);
    if (entry?.link) decline(`${part} is a symbolic link`);
    if (entry && (entry.type === 'file') !== (part === path)) decline(`${part} is in the way`);
  }
}

function editFile(tree: FileTree, file: SourceFile | undefined, mark: string, edits: readonly Edit[]): string | null {
  const [write, ...others] = edits.filter((edit) => edit.type === 'write');
  if (write) {
    if (others.length < edits.length - 1 || others.some(({ text }) => text !== write.text))
      decline('two fixes want different things of it');
    return write.text;
  }
  if (!file) decline('it is not in this repository');
  const nodeEdits = edits.filter((edit) => 'at' in edit);
  const text = nodeEdits.length > 0 ? editDocuments(file, nodeEdits, styleAt(tree, file)) : file.text;
  return mark + edits.reduce((result, edit) => (edit.type === 'rewrite' ? edit.change(result) : result), text);
}

export function editDocuments({ text }: SourceFile, edits: readonly NodeEdit[], style: Style): string {
  const byOffset = groupBy(edits, ({ at }) => at.document?.offset ?? decline('the place to change is not known'));
  const separators = [{ index: 0, 0: '' }, ...text.matchAll(SEPARATOR)];
  const parts = separators.map(({ index, 0: separator }, at) => {
    const offset = index + separator.length;
    const body = text.slice(offset, separators[at + 1]?.index);
    const own = byOffset.get(offset) ?? [];
    if (own.some(({ at: { document } }) => document?.text !== body)) decline('it is not plain YAML');
    byOffset.delete(offset);
    const isRemoved = own.some((edit) => edit.type === 'remove' && !edit.at.path?.length);
    const kept = isRemoved ? '' : separator + editDocument(body, own, style);
    const added = new Set(own.flatMap((edit) => (edit.type === 'add-document' ? `---${style.eol}${edit.text}` : [])));
    return kept + (added.size > 0 && /[^\n]$/.test(kept) ? style.eol : '') + [...added].join('');
  });
  if (byOffset.size > 0) decline('it is not plain YAML');
  const result = parts.join('');
  return text.startsWith('---') || parts[0] ? result : result.replace(/^---[ \t]*\r?\n/, '');
}

function editDocument(body: string, edits: readonly NodeEdit[], style: Style): string {
  if (edits.some(({ type, at }) => type !== 'add-document' && isSopsDocument(at.document)))
    decline('it is encrypted with SOPS');
  const settings = edits.filter((edit) => edit.type === 'set');
  for (const [first, ...rest] of groupBy(settings, ({ at }) => JSON.stringify(at.path)).values()) {
    if (rest.some(({ value }) => !isDeepStrictEqual(value, first?.value)))
      decline(`two fixes want different values for ${first?.at.path?.join('.')}`);
  }
  let text = body;
  for (const edit of uniqueBy(edits, ({ at, intent: _, ...rest }) => JSON.stringify([at.path, rest]))) {
    const { path = [] } = edit.at;
    if (edit.type === 'set') text = setIn(text, path, edit.value, style);
    if (edit.type === 'append') text = appendIn(text, path, edit.value, style);
    if (edit.type === 'rename') text = renameIn(text, path, edit.name);
  }
  // Last, and from the back, so that no index shifts under another edit.
  const removals = uniqueBy(
    edits.filter((edit) => edit.type === 'remove'),
    ({ at }) => JSON.stringify(at.path),
  ).sort((left, right) => comparePaths(right.at.path ?? [], left.at.path ?? []));
  for (const { at, keepEmpty, withComment } of removals) {
    const { path = [] } = at;
    text = removeIn(withComment ? takeComment(text, path).rest : text, path, style, keepEmpty);
  }
  return text;
}

function comparePaths(left: FieldPath, right: FieldPath): number {
  return left.join('/').localeCompare(right.join('/'), 'en', { numeric: true });
}

export const writesOf = (texts: Texts): Edit[] => [...texts].map(([path, text]) => ({ type: 'write', path, text }));
