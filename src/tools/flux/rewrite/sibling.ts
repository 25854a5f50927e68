// Adds a Kustomization that copies its settings from an existing one.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { styleAt } from '../../../edit/draft.ts';
import { isEditable, writtenAt } from '../../../edit/edits.ts';
import { addResource, habitsIn, listIn } from '../../../edit/files.ts';
import { decline, type Edit, modelAmong } from '../../../edit/repair.ts';
import { blockOf } from '../../../edit/yaml/style.ts';
import { describe, type ObjectRef } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import { documentsIn } from '../../../render/survey.ts';
import { type JsonObject, objectAt, textAt, valueAt } from '../../../repo/json.ts';
import { entryAt, type FileTree, joinPath } from '../../../repo/tree.ts';
import type { AnalysedCluster } from '../../../rules/index.ts';
import { openingLike, pathInSource } from './files.ts';
import { type FluxUnit, folderOf, specOf, unitAt } from './units.ts';

/** Where it reads from, as whom, and how often. */
export const BASICS = ['interval', 'retryInterval', 'timeout', 'prune', 'sourceRef', 'serviceAccountName'];

/** Also whatever shapes the objects, or says how they are applied and deleted. */
export const INHERITED = [
  ...BASICS,
  ...['targetNamespace', 'namePrefix', 'nameSuffix', 'commonMetadata', 'images', 'postBuild', 'decryption'],
  ...['force', 'deletionPolicy', 'wait', 'healthCheckExprs', 'buildMetadata', 'ignore'],
];

export interface Sibling {
  readonly model: ClusterModel;
  readonly of: FluxUnit;
  readonly ref: ObjectRef;
  /** In the repository. */
  readonly folder: string;
  readonly inherits: readonly string[];
  /** Set over what it inherits. */
  readonly spec: JsonObject;
  /** Copy what patches made of the fields, for where those patches do not reach the new one. */
  readonly asPatched?: boolean;
}

export function freeRef(model: ClusterModel, { ref }: FluxUnit, name: string): ObjectRef {
  let free = { ...ref, name };
  for (let number = 2; unitAt(model, free); number++) free = { ...ref, name: `${name}-${number}` };
  return free;
}

export function referenceTo({ name, namespace }: ObjectRef, from: ObjectRef): JsonObject {
  return namespace === from.namespace ? { name } : { name, namespace };
}

/** Writes it beside the original. A sibling of the root goes into the root's folder. */
export function addSibling(tree: FileTree, sibling: Sibling): Edit[] {
  const { model, of, ref } = sibling;
  const { origin, includedBy = [] } = of.manifest;
  const object = objectOf(tree, sibling);
  const intent = { may: 'appear', kind: ref.kind, name: ref.name } as const;
  if (!of.parent) {
    const folder = folderOf(model, of);
    const { extension, print } = habitsIn(tree, folder);
    return addResource(tree, folder, ref.name + extension, print(object)).map((edit) => ({ ...edit, intent }));
  }
  if (!isEditable(of.manifest)) decline(`${of.title} is not written out in this repository`);
  const style = styleAt(tree, origin.file);
  const text = blockOf(object, style);
  const { dir, name, ext } = posix.parse(origin.file.path);
  // A JSON file holds one document.
  const isJson = ext === '.json';
  const path = joinPath(dir, ref.name + (isJson ? '.yaml' : ext));
  if (isJson && entryAt(tree, path)) decline(`${path} is in the way`);
  const hasOwnFile = documentsIn(origin.file).length === 1 && name.includes(of.ref.name) && !entryAt(tree, path);
  if (!hasOwnFile && !isJson) return [{ type: 'add-document', at: origin, text, intent }];
  const lister = includedBy[0]?.file;
  return [
    {
      type: 'write',
      path,
      text: openingLike(origin.file, style.eol) + text,
      from: origin.file.path,
      intent,
    },
    ...(lister ? [listIn(lister, posix.relative(posix.dirname(lister.path), path))] : []),
  ];
}

function objectOf(tree: FileTree, { model, of, ref, folder, inherits, spec, asPatched }: Sibling): JsonObject {
  const rendered = of.manifest.object;
  const written = of.parent ? writtenAt(of.manifest.origin) : rendered;
  const copied = Object.entries(objectAt(asPatched || !of.parent ? rendered : written, 'spec')).filter(
    ([field]) => field === 'path' || field === 'dependsOn' || inherits.includes(field),
  );
  const inherited = Object.fromEntries(copied);
  const dot = /^[^./]/.test(textAt(written, 'spec', 'path') ?? '') ? '' : './';
  const all = { ...inherited, dependsOn: undefined, path: dot + pathInSource(tree, model, of, folder), ...spec };
  const metadata = {
    name: ref.name,
    namespace: valueAt(written, 'metadata', 'namespace'),
    labels: valueAt(written, 'metadata', 'labels'),
  };
  return { apiVersion: rendered.apiVersion, kind: rendered.kind, metadata, spec: all };
}

/** Checks that, with all patches applied, the sibling has the same settings as the original. */
export function checkInheritance(
  after: readonly AnalysedCluster[],
  { model, of, ref, inherits, spec }: Sibling,
): string | undefined {
  const next = modelAmong(after, model);
  const unit = next && unitAt(next, ref);
  if (!unit) return `${describe(ref)} would not be applied under that name`;
  const lost = inherits.find(
    (field) => field !== 'wait' && !(field in spec) && !isDeepStrictEqual(specOf(unit, field), specOf(of, field)),
  );
  return lost && `${describe(ref)} would not get the ${lost} of ${of.title}`;
}
