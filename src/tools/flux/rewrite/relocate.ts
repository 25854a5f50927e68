// Takes documents out of their files.

import { groupBy, uniqueBy } from '../../../base/collections.ts';
import { writtenAt } from '../../../edit/edits.ts';
import { decline, type Edit } from '../../../edit/repair.ts';
import { lineStart } from '../../../edit/yaml/nodes.ts';
import { linesOf } from '../../../edit/yaml/splice.ts';
import { styleOf } from '../../../edit/yaml/style.ts';
import { isSopsDocument } from '../../../kube/opaque.ts';
import { documentsIn, manifestsIn } from '../../../render/survey.ts';
import { exactText } from '../../../repo/exact-text.ts';
import { textsAt } from '../../../repo/json.ts';
import type { Origin, SourceFile } from '../../../repo/source-file.ts';
import { placeKey } from '../../../repo/source-file.ts';
import { type FileTree, isWithin, joinPath } from '../../../repo/tree.ts';
import { openingLike } from './files.ts';
import { folderAt, isFromGenerator, type Piece } from './pieces.ts';

export interface Relocation {
  readonly file: SourceFile;
  /** Of the new file. */
  readonly text: string;
  /** They take it out of its old place. */
  readonly edits: readonly Edit[];
}

/** One for each file that loses documents. */
export function relocationsOf(pieces: readonly Piece[]): Relocation[] {
  const byFile = groupBy(
    pieces.filter(({ folder, manifest }) => !folder && !isFromGenerator(manifest)),
    ({ manifest }) => manifest.origin.file,
  );
  return [...byFile].map(([file, own]) => {
    const origins = uniqueBy(
      own.map(({ manifest }) => manifest.origin),
      placeKey,
    );
    if (origins.length >= manifestsIn(file).length) {
      const unlist = own.flatMap(({ chain }) => (chain[0] ? unlisted(chain[0]) : []));
      return { file, text: exactText(file), edits: [{ type: 'write', path: file.path, text: null }, ...unlist] };
    }
    if (documentsIn(file).some(isSopsDocument)) decline(`${file.path} is encrypted with SOPS, and cannot be split`);
    const edits = origins.map((at): Edit => ({ type: 'remove', at, keepEmpty: true }));
    return { file, text: streamOf(file, origins), edits };
  });
}

/** Takes a generator's entry out of its kustomization, and its input files to `mirror`. */
export function relocateGenerator(tree: FileTree, at: Origin, mirror: string): Edit[] {
  const entry = writtenAt(at);
  const folder = folderAt(at);
  const inputs = [...textsAt(entry, 'envs'), ...textsAt(entry, 'files').map((source) => source.replace(/^[^=]*=/, ''))];
  const moves = inputs.flatMap((input): Edit[] => {
    const file = tree.file(joinPath(folder, input));
    if (!file || !isWithin(file.path, folder)) decline(`its input ${input} is outside its folder`);
    return [
      { type: 'write', path: joinPath(mirror, input), text: exactText(file), from: file.path },
      { type: 'write', path: file.path, text: null },
    ];
  });
  return [{ type: 'remove', at, withComment: true }, ...moves];
}

export const unlisted = (at: Origin): Edit => ({ type: 'remove', at, keepEmpty: at.path?.[0] === 'resources' });

/** Some documents or List items of a file, with their comments, as a file of their own. */
export function streamOf(file: SourceFile, origins: readonly Origin[]): string {
  const style = styleOf(file.text);
  if (file.path.endsWith('.json')) {
    const items = origins.map(writtenAt);
    const value = items.length === 1 ? items[0] : { apiVersion: 'v1', kind: 'List', items };
    return `${JSON.stringify(value, null, 2)}\n`.replaceAll('\n', style.eol);
  }
  const inOrder = origins.toSorted((left, right) => (left.document?.offset ?? 0) - (right.document?.offset ?? 0));
  const texts = inOrder.map(({ document, path = [] }) => {
    const text = document?.text ?? '';
    if (path.length === 0) {
      const offset = document?.offset ?? 0;
      const remark = /#.*/.exec(file.text.slice(lineStart(file.text, offset), offset))?.[0];
      return (remark ? remark + style.eol : '') + text.replace(/^\r?\n/, '').replace(/(?<!\n)$/, style.eol);
    }
    const item = linesOf(text, path, style);
    const margin = /^- */.exec(item)?.[0].length ?? 0;
    return item.slice(margin).replace(new RegExp(`(?<=\\n) {${margin}}`, 'g'), '');
  });
  return openingLike(file, style.eol) + texts.join(`---${style.eol}`);
}
