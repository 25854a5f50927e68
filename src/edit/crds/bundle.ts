// The files of a folder that holds a copy of a chart's CRDs: new, or brought up to date in place.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/collections.ts';
import { UsageError } from '../../base/errors.ts';
import { groupDefinedBy, isCrd } from '../../kube/crd.ts';
import { breakingIn } from '../../kube/crd-diff/compare.ts';
import type { ChangeType } from '../../kube/crd-diff/difference.ts';
import { type CrdRecord, RECORD_FILE, RECORD_FORMAT, recordIn } from '../../kube/crd-record.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { commandLine } from '../../render/placeholders.ts';
import { fieldsOf, kustomizationIn, manifestsIn } from '../../render/survey.ts';
import { markOf } from '../../repo/exact-text.ts';
import { objectAt, textsAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { entryAt, type FileTree, isYamlOrJson, joinPath, walkFiles } from '../../repo/tree.ts';
import { toYaml } from '../../repo/yaml.ts';
import { editDocuments, type Texts } from '../draft.ts';
import { KUSTOMIZE_HEAD, listIn, unlistIn } from '../files.ts';
import { attempt } from '../repair.ts';
import { eolOf, styleOf } from '../yaml/style.ts';
import type { Extraction } from './extract.ts';

export interface Bundle {
  /** The new text of each file that changes, by its path in the tree, with any byte order mark. `null` deletes it. */
  readonly files: Texts;
  readonly added: readonly KubeObject[];
  readonly updated: readonly { readonly before: KubeObject; readonly after: KubeObject }[];
  /** The names of CRDs that the chart no longer has. They are removed only with `prune`. */
  readonly retired: readonly string[];
}

export interface BundleOptions {
  readonly prune?: boolean;
  /** Add new CRDs to this file, where a file of their own would not be applied. */
  readonly appendTo?: string;
  /** The folder is the user's own, and may hold the copies of other charts too, so it gets no record. */
  readonly shared?: boolean;
}

const CRD_NAME = /^[a-z\d][a-z\d.-]{0,240}$/;

/** Whatever else the folder holds stays as it is. Throws a UsageError where that cannot be done. */
export function bundleOf(extraction: Extraction, tree: FileTree, folder: string, options: BundleOptions = {}): Bundle {
  const record = recordIn(tree, folder);
  if (record && 'unreadable' in record) throw new UsageError(record.unreadable, 'delete it, and run this again');
  if (record && !options.shared && record.chart !== extraction.chart)
    throw new UsageError(`${folder} holds the CRDs of chart ${record.chart}`, 'give each chart a folder of its own');
  const copies = crdsInFolder(tree, folder);
  const { added, updated, retired } = compare(extraction.crds, copies, record, options);

  const rewrites: Rewrite[] = [...updated, ...(options.prune ? retired.map((copy) => ({ copy })) : [])];
  const byFile = groupBy(rewrites, ({ copy }) => copy.origin.file);
  const files = new Map([...byFile].map(([file, own]) => [file.path, rewritten(file, own)]));
  const neighbour = (kustomizationIn(tree, folder) ?? copies[0]?.origin.file)?.text ?? '';
  for (const crd of added) {
    const path = options.appendTo ?? newPath(tree, folder, crd);
    if (path.endsWith('.json')) throw new UsageError(`${path} is JSON, and cannot take CRD ${nameOf(crd)} too`);
    files.set(path, appended(files.get(path) ?? tree.file(path)?.text, crd, neighbour));
  }
  const created = options.appendTo ? [] : added.map((crd) => `${nameOf(crd)}.yaml`);
  const deleted = [...files].flatMap(([path, text]) => (text === null ? posix.basename(path) : []));
  const listing = listingOf(tree, folder, created, deleted);
  if (listing) files.set(listing.path, listing.text);

  const names = retired.map(({ object }) => nameOf(object));
  const recordPath = joinPath(folder, RECORD_FILE);
  const text = recordText(extraction, options.prune ? [] : names);
  if (!options.shared) files.set(recordPath, inStyleOf(tree.file(recordPath)?.text ?? neighbour, text));
  return {
    files: changedIn(tree, files),
    added,
    updated: updated.map(({ copy, after }) => ({ before: copy.object, after })),
    retired: names,
  };
}

/** With these, the API server drops a stored value, or can no longer read or take it. */
const LOSSES: readonly ChangeType[] = [
  'scope',
  'names',
  'stored-version-dropped',
  'served-version-dropped',
  'field-removed',
  'unknown-fields',
  'type',
  'enum',
];

/** Why stored objects are at risk when the bundle replaces the copy, as a clause. */
export function lossIn({ updated }: Bundle): string | undefined {
  for (const { before, after } of updated) {
    const loss = breakingIn(before, after).find(({ type }) => LOSSES.includes(type));
    const what = loss && [loss.version, loss.path?.join('.'), loss.message].filter(Boolean).join(' ');
    if (what)
      return `the chart's ${nameOf(after)} lacks what the copy has (${what}), so stored objects could lose data`;
  }
  return undefined;
}

function compare(
  crds: readonly KubeObject[],
  copies: readonly Manifest[],
  record: CrdRecord | undefined,
  { shared, prune }: BundleOptions,
): { added: KubeObject[]; updated: Required<Rewrite>[]; retired: Manifest[] } {
  const wanted = new Map(crds.map((crd) => [nameOf(crd), crd]));
  // A copy made by hand has no record, so we go by its API groups. That guess is no ground for removing a CRD.
  const groups = new Set((!record || shared) && !prune ? crds.map(groupDefinedBy) : []);
  const recorded = [...(record?.crds ?? []), ...(record?.retired ?? [])];
  const isFromChart = (crd: KubeObject): boolean => recorded.includes(nameOf(crd)) || groups.has(groupDefinedBy(crd));
  return {
    added: crds.filter((crd) => !copies.some(({ object }) => nameOf(object) === nameOf(crd))),
    updated: copies.flatMap((copy) => {
      const fresh = wanted.get(nameOf(copy.object));
      const after = fresh && withMarksOf(copy.object, fresh);
      return after && !isDeepStrictEqual(after, copy.object) ? [{ copy, after }] : [];
    }),
    retired: copies.filter(({ object }) => !wanted.has(nameOf(object)) && isFromChart(object)),
  };
}

function appended(before: string | undefined, crd: KubeObject, neighbour: string): string {
  if (!before) return inStyleOf(neighbour, toYaml(crd));
  return before + inStyleOf(before, `${before.endsWith('\n') ? '' : '\n'}---\n${toYaml(crd)}`);
}

/** The folder's kustomization file, if it has to change or be made. */
function listingOf(
  tree: FileTree,
  folder: string,
  created: readonly string[],
  deleted: readonly string[],
): { path: string; text: string } | undefined {
  const file = kustomizationIn(tree, folder);
  if (file) return { path: file.path, text: withResources(file, created, deleted) };
  // Beside other manifests, a kustomization that lists only ours would have the rest pruned.
  if ([...walkFiles(tree, folder)].some(isYamlOrJson)) return undefined;
  return { path: joinPath(folder, 'kustomization.yaml'), text: toYaml({ ...KUSTOMIZE_HEAD, resources: created }) };
}

/** The text of a kustomization file with entries added to and dropped from its `resources`. */
export function withResources(file: SourceFile, add: readonly string[], drop: readonly string[]): string {
  const listed = textsAt(fieldsOf(file), 'resources').map((name) => joinPath(name));
  const edits = [
    ...add.filter((name) => !listed.includes(name)).map((name) => listIn(file, name)),
    ...drop.flatMap((name) => unlistIn(file, name)),
  ];
  const text = edits.length > 0 ? attempt(() => editDocuments(file, edits, styleOf(file.text))) : file.text;
  if (typeof text === 'string') return text;
  throw new UsageError(`cannot change the resources of ${file.path}: ${text.message}`, 'write them as a plain list');
}

/** What shows the changes to a folder, safe to paste into a shell. */
export function diffCommandFor(folder: string): string {
  return commandLine('coldstart crds diff git:HEAD', folder.replace(/^[-~]/, './$&'));
}

function changedIn(tree: FileTree, texts: Texts): Texts {
  const changed = new Map<string, string | null>();
  for (const [path, text] of texts) {
    const file = tree.file(path);
    if (text !== file?.text) changed.set(path, file && text !== null ? markOf(file) + text : text);
  }
  return changed;
}

function crdsInFolder(tree: FileTree, folder: string): Manifest[] {
  return [...walkFiles(tree, folder, () => false)]
    .flatMap((path) => (isYamlOrJson(path) && tree.file(path)) || [])
    .flatMap(manifestsIn)
    .filter(({ object }) => isCrd(object) && groupDefinedBy(object));
}

const nameOf = (crd: KubeObject): string => crd.metadata.name;

const inStyleOf = (file: string, text: string): string => text.replaceAll('\n', eolOf(file));

/** Labels and annotations that were added to the copy may be what keeps it from being pruned. */
function withMarksOf(copy: KubeObject, fresh: KubeObject): KubeObject {
  const marks = ['labels', 'annotations'].flatMap((field) => {
    const merged = { ...objectAt(copy.metadata, field), ...objectAt(fresh.metadata, field) };
    return Object.keys(merged).length > 0 ? [[field, merged]] : [];
  });
  return { ...fresh, metadata: { ...fresh.metadata, ...Object.fromEntries(marks) } };
}

function newPath(tree: FileTree, folder: string, crd: KubeObject): string {
  if (!CRD_NAME.test(nameOf(crd))) throw new UsageError(`the chart has a CRD with the invalid name ${nameOf(crd)}`);
  const path = joinPath(folder, `${nameOf(crd)}.yaml`);
  if (entryAt(tree, path)) throw new UsageError(`${path} exists, and does not hold CRD ${nameOf(crd)}`, 'move it away');
  return path;
}

interface Rewrite {
  readonly copy: Manifest;
  /** Absent to remove it. */
  readonly after?: KubeObject;
}

/** Only the documents of these CRDs change, and each keeps the comments above it. Null if none is left. */
function rewritten(file: SourceFile, rewrites: readonly Rewrite[]): string | null {
  let { text } = file;
  const places = rewrites.map(({ copy: { object, origin }, after }) => {
    if (!origin.document || origin.path?.length)
      throw new UsageError(`${file.path} holds CRD ${nameOf(object)} inside a List`, 'extract into a new folder');
    return { document: origin.document, after };
  });
  if (places.filter(({ after }) => !after).length === file.yaml('kubectl').documents.length) return null;
  for (const { document, after } of places.sort((left, right) => right.document.offset - left.document.offset)) {
    const comments = /^(?:[ \t]*(?:#.*)?\r?\n)*/.exec(document.text)?.[0] ?? '';
    const body = after && (file.path.endsWith('.json') ? `${JSON.stringify(after, null, 2)}\n` : toYaml(after));
    const end = document.offset + document.text.length;
    text = text.slice(0, document.offset) + comments + inStyleOf(file.text, body ?? '') + text.slice(end);
  }
  return text;
}

function recordText({ chart, version, source, release, switchedOn, crds }: Extraction, retired: string[]): string {
  const origin = { chart, version, source, release, switchedOn };
  return `${JSON.stringify({ format: RECORD_FORMAT, ...origin, crds: crds.map(nameOf), retired }, null, 2)}\n`;
}
