// Which patches follow the objects that move. The proof has the last word on whether they were the right ones.

import { posix } from 'node:path';
import { writtenAt } from '../../../edit/edits.ts';
import type { Edit } from '../../../edit/repair.ts';
import { groupOf, type Manifest } from '../../../kube/object.ts';
import { documentsIn } from '../../../render/survey.ts';
import { exactText } from '../../../repo/exact-text.ts';
import { itemPathsAt, type Json, textAt, valueAt } from '../../../repo/json.ts';
import type { Origin, SourceFile } from '../../../repo/source-file.ts';
import { placeKey } from '../../../repo/source-file.ts';
import { type FileTree, isWithin, joinPath } from '../../../repo/tree.ts';
import { parseYaml, type YamlDocument } from '../../../repo/yaml.ts';
import { streamOf } from './relocate.ts';

export const PATCH_FIELDS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];

export interface Sides {
  readonly leaving: readonly Manifest[];
  readonly staying: readonly Manifest[];
}

/** Whether a patch's `target`, or the patch itself, names this object. */
function names(selector: Json | undefined, { object, origin }: Manifest): boolean {
  const [kind, group] = [textAt(selector, 'kind'), textAt(selector, 'group')];
  const name = textAt(selector, 'name') ?? textAt(selector, 'metadata', 'name');
  // Anything but a plain word may be a regular expression.
  const fits = (wanted: string | undefined, ...values: (string | undefined)[]): boolean =>
    !wanted || /[^\w.:-]/.test(wanted) || values.includes(wanted);
  const ownName = textAt(writtenAt(origin), 'metadata', 'name');
  return (
    fits(kind, object.kind) &&
    fits(group, groupOf(object.apiVersion)) &&
    (fits(name, object.metadata.name, ownName) ||
      (!!ownName && !!name?.includes(ownName) && object.metadata.name.includes(name)))
  );
}

interface PatchEntry {
  readonly at: Origin;
  readonly file?: SourceFile;
  readonly target?: Json;
  readonly documents: readonly YamlDocument[];
}

/** `folder` is what the entry's path is relative to. */
function patchAt(tree: FileTree, at: Origin, folder: string): PatchEntry {
  const entry = writtenAt(at);
  const [path, inline] = typeof entry === 'string' ? [entry, entry] : [textAt(entry, 'path'), textAt(entry, 'patch')];
  const file = path && !path.includes('\n') ? tree.file(joinPath(folder, path)) : undefined;
  const documents = file ? documentsIn(file) : parseYaml(inline ?? '', 'kustomize').documents;
  return { at, file, target: valueAt(entry, 'target'), documents };
}

function entriesOf(tree: FileTree, file: SourceFile): PatchEntry[] {
  const [document] = documentsIn(file);
  const paths = PATCH_FIELDS.flatMap((field) => itemPathsAt(document?.value, field));
  return paths.map((path) => patchAt(tree, { file, document, path }, posix.dirname(file.path)));
}

const deletes = ({ target }: PatchEntry, { value }: YamlDocument, manifest: Manifest): boolean =>
  textAt(value, '$patch') === 'delete' && names(target ?? value, manifest);

/** Those of these objects, which other overlays receive, that a kustomization's patches delete. */
export function deletedBy(tree: FileTree, kustomization: SourceFile, manifests: readonly Manifest[]): Manifest[] {
  const entries = entriesOf(tree, kustomization);
  return manifests.filter((each) =>
    entries.some((entry) => entry.documents.some((patch) => deletes(entry, patch, each))),
  );
}

/** Takes out the patches that delete these objects by name. One with a `target` may match nothing, and stays. */
export function dropDeletions(tree: FileTree, kustomization: SourceFile, manifests: readonly Manifest[]): Edit[] {
  return entriesOf(tree, kustomization).flatMap((entry): Edit[] => {
    const { at, file, target, documents } = entry;
    const spent = documents.filter((patch) => !target && manifests.some((each) => deletes(entry, patch, each)));
    if (spent.length === 0) return [];
    if (spent.length < documents.length)
      return file ? spent.map((document) => ({ type: 'remove', at: { file, document } })) : [];
    const isOwn = file && isWithin(file.path, posix.dirname(kustomization.path));
    return [
      { type: 'remove', at, withComment: true },
      ...(isOwn ? [{ type: 'write', path: file.path, text: null } as const] : []),
    ];
  });
}

/**
 * Undefined for a patch that has nothing to do with what leaves. Otherwise the edits that put its file into
 * `mirror`, and take it out of its old place if nothing that stays needs it.
 */
export function followPatch(
  tree: FileTree,
  at: Origin,
  folder: string,
  mirror: string,
  sides: Sides,
): Edit[] | undefined {
  const { file, target, documents } = patchAt(tree, at, folder);
  const selectors = target ? [target] : documents.map(({ value }) => value);
  const wrote = ({ edits = [] }: Manifest): boolean =>
    edits.some(
      ({ origin }) =>
        origin.file === file || placeKey({ ...origin, path: origin.path?.slice(0, at.path?.length) }) === placeKey(at),
    );
  const reaches = (manifests: readonly Manifest[], some = selectors): boolean =>
    manifests.some((manifest) => some.some((selector) => names(selector, manifest)));
  if (!reaches(sides.leaving) && !sides.leaving.some(wrote)) return undefined;

  const stays = reaches(sides.staying);
  const unlist: Edit[] = stays ? [] : [{ type: 'remove', at, withComment: true }];
  if (!file || !isWithin(file.path, folder)) return unlist;
  const path = joinPath(mirror, posix.relative(folder, file.path));
  const copy: Edit = { type: 'write', path, text: exactText(file), from: file.path };
  if (!stays) return [copy, { type: 'write', path: file.path, text: null }, ...unlist];
  if (target) return [copy];
  // A patch with no target fails the build where it finds no object, so the file is divided.
  const leaving = documents
    .filter(({ value }) => reaches(sides.leaving, [value]))
    .map((document) => ({ file, document }));
  return [
    { type: 'write', path, text: streamOf(file, leaving), from: file.path },
    ...leaving.map((origin): Edit => ({ type: 'remove', at: origin })),
  ];
}
