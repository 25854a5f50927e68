// New files that look like their neighbours, and that the folder's build picks up.

import { posix } from 'node:path';
import { documentsIn, kustomizationIn } from '../render/survey.ts';
import { type Json, type JsonObject, listAt, textsAt } from '../repo/json.ts';
import type { SourceFile } from '../repo/source-file.ts';
import { entryAt, type FileTree, isYaml, joinPath } from '../repo/tree.ts';
import type { NodeEdit } from './draft.ts';
import { decline, type Edit, type Intent } from './repair.ts';
import { blockOf, type Style, styleOf } from './yaml/style.ts';

export const KUSTOMIZE_HEAD = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' };

/** Lists a file or folder in a kustomization file, with `./` if its neighbours have that. */
export function listIn(kustomization: SourceFile, name: string): NodeEdit {
  const [document] = documentsIn(kustomization);
  const listed = textsAt(document?.value, 'resources');
  const value = listed.length > 0 && listed.every((each) => each.startsWith('./')) ? `./${name}` : name;
  return { type: 'append', at: { file: kustomization, document, path: ['resources'] }, value };
}

/** Takes a file or folder out of a kustomization file, however its entries spell it. */
export function unlistIn(kustomization: SourceFile, name: string): NodeEdit[] {
  const [document] = documentsIn(kustomization);
  return listAt(document?.value, 'resources').flatMap((entry, index) =>
    joinPath(`${entry}`) === name
      ? { type: 'remove', at: { file: kustomization, document, path: ['resources', index] }, keepEmpty: true }
      : [],
  );
}

/** A new file that the folder's build picks up. It gets a number if its name is taken. */
export function addResource(tree: FileTree, folder: string, name: string, text: string, from?: string): Edit[] {
  if (!tree.list(folder)) decline(`${folder} is not a folder of this repository`);
  const { name: stem, ext } = posix.parse(name);
  let free = name;
  for (let number = 2; entryAt(tree, joinPath(folder, free)); number++) free = `${stem}-${number}${ext}`;
  const kustomization = kustomizationIn(tree, folder);
  return [
    { type: 'write', path: joinPath(folder, free), text, from },
    ...(kustomization ? [listIn(kustomization, free)] : []),
  ];
}

/** How the YAML files of a folder are written. */
export function habitsIn(
  tree: FileTree,
  folder: string,
): { style: Style; extension: string; print(value: Json): string } {
  const files = [...(tree.list(folder)?.keys() ?? [])]
    .filter(isYaml)
    .flatMap((name) => tree.file(joinPath(folder, name)) ?? []);
  const texts = files.map(({ text }) => text);
  const style = styleOf(texts[0] ?? '', () => texts);
  const opening = texts.length > 0 && texts.every((text) => text.startsWith('---')) ? `---${style.eol}` : '';
  const extension = files.length > 0 && files.every(({ path }) => path.endsWith('.yml')) ? '.yml' : '.yaml';
  return { style, extension, print: (value) => opening + blockOf(value, style) };
}

/** `marks` are labels and annotations. */
export function namespaceIn(tree: FileTree, folder: string, stem: string, name: string, marks: JsonObject): Edit[] {
  const { extension, print } = habitsIn(tree, folder);
  const text = print({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...marks } });
  const intent: Intent = { may: 'appear', kind: 'Namespace', name };
  return addResource(tree, folder, stem + extension, text).map((edit) => ({ ...edit, intent }));
}
