// A second tree of kustomizations for the objects that move, with the shape of the first: each base and overlay
// that led to them gets a counterpart with the same settings and patches.

import { posix } from 'node:path';
import { addTo, remember } from '../../../base/collections.ts';
import { styleAt } from '../../../edit/draft.ts';
import { habitsIn, KUSTOMIZE_HEAD } from '../../../edit/files.ts';
import type { Context, Edit } from '../../../edit/repair.ts';
import { linesOf, takeComment } from '../../../edit/yaml/splice.ts';
import { blockOf } from '../../../edit/yaml/style.ts';
import type { Manifest } from '../../../kube/object.ts';
import { documentsIn, fieldsOf, isComponent, kustomizationIn } from '../../../render/survey.ts';
import { listAt, textAt, textsAt, valueAt } from '../../../repo/json.ts';
import type { SourceFile } from '../../../repo/source-file.ts';
import { placeKey } from '../../../repo/source-file.ts';
import { commonFolder, type FileTree, isWithin, joinPath } from '../../../repo/tree.ts';
import { homeBeside, openingLike } from './files.ts';
import { deletedBy, dropDeletions, followPatch, PATCH_FIELDS, type Sides } from './patches.ts';
import { folderAt, isFromGenerator, type Piece, type Split } from './pieces.ts';
import { relocateGenerator, relocationsOf, unlisted } from './relocate.ts';
import { folderOf } from './units.ts';

/** The fields that shape every object of a build alike. */
const SETTINGS = [
  'namespace',
  'namePrefix',
  'nameSuffix',
  'labels',
  'commonLabels',
  'commonAnnotations',
  'buildMetadata',
];

export interface Mirror {
  readonly edits: readonly Edit[];
  /** What the new Kustomization of a split builds. */
  folderFor(split: Split): string;
}

interface Counterpart {
  /** The text of its settings and patches. */
  readonly text: string;
  readonly edits: readonly Edit[];
}

interface Layout {
  /** By folder: the paths that its counterpart lists. */
  readonly listings: Map<string, string[]>;
  /** Where the documents that leave each file go. */
  readonly targets: Map<SourceFile, string>;
}

const topOf = ({ model, owner }: Split): string => folderOf(model, owner);

export function mirrorOf(context: Context, splits: readonly Split[], suffix: string): Mirror {
  const { tree } = context.workspace;
  const pieces = splits.flatMap((split) => split.pieces);
  const common = commonFolder([...splits.map(topOf), ...pieces.flatMap(({ chain }) => chain.map(folderAt))]);
  const home = homeBeside(context, common, suffix, (splits[0] as Split).owner);
  const mirrored = (folder: string): string => joinPath(home.folder, posix.relative(common, folder));

  const counterparts = new Map<string, Counterpart>();
  const counterpartAt = (folder: string): Counterpart =>
    remember(counterparts, folder, () => {
      const file = kustomizationIn(tree, folder);
      return file ? carriedOver(tree, file, mirrored(folder), sidesAt(tree, splits, file)) : { text: '', edits: [] };
    });
  const { listings, targets } = layoutOf(splits, mirrored, (folder) => !!counterpartAt(folder).text);
  const edits = pieces.flatMap(({ folder, chain }) => (folder && chain[0] ? unlisted(chain[0]) : []));
  for (const { file, text, edits: removal } of relocationsOf(pieces))
    edits.push(...removal, { type: 'write', path: targets.get(file) ?? '', text, from: file.path });

  // A top folder needs no counterpart where its Kustomization can point at the one folder that moves.
  const shortcuts = new Map<string, string>();
  for (const [folder, paths] of listings) {
    const [only, ...others] = new Set(paths);
    const { text, edits: moves } = counterpartAt(folder);
    const isTop =
      splits.some((split) => topOf(split) === folder) && ![...listings.values()].flat().includes(mirrored(folder));
    if (isTop && only && others.length === 0 && addsNothing(tree, folder, text, only)) shortcuts.set(folder, only);
    else edits.push(...moves, counterpartFile(tree, folder, mirrored(folder), [...new Set(paths)], text));
  }
  edits.push(...obsoleteDeletions(context, pieces, (file) => !counterparts.has(posix.dirname(file.path))));
  const usesHome = shortcuts.size < listings.size;
  return {
    edits: [...edits, ...(usesHome ? home.edits : [])],
    folderFor: (split) => shortcuts.get(topOf(split)) ?? mirrored(topOf(split)),
  };
}

function layoutOf(
  splits: readonly Split[],
  mirrored: (folder: string) => string,
  hasSettings: (folder: string) => boolean,
): Layout {
  const layout: Layout = { listings: new Map(), targets: new Map() };
  function place({ manifest, folder, chain }: Piece, top: string): void {
    const { file } = manifest.origin;
    const folders = [...new Set([...chain.map(folderAt), top])];
    const [inner = top] = folders;
    const name = isWithin(file.path, inner) ? posix.relative(inner, file.path) : posix.basename(file.path);
    const target = (): string => remember(layout.targets, file, () => joinPath(mirrored(inner), name));
    // A generator's entry is carried over with the settings, and is not listed.
    let listed = folder ?? (isFromGenerator(manifest) ? '' : target());
    // A folder that only lists others needs no counterpart.
    for (const each of folders.filter((path) => path === top || (path === inner && !folder) || hasSettings(path))) {
      addTo(layout.listings, each, listed);
      listed = mirrored(each);
    }
  }
  for (const split of splits) for (const piece of split.pieces) place(piece, topOf(split));
  return layout;
}

/** An overlay that deletes what leaves its base has nothing left to delete, and its patch would fail the build. */
function obsoleteDeletions(
  { clusters, workspace: { tree } }: Context,
  pieces: readonly Piece[],
  isLeftBehind: (file: SourceFile) => boolean,
): Edit[] {
  return clusters.flatMap(({ model }) => {
    const files = [...model.kustomizations];
    const read = pieces.filter(({ chain }) => files.some(({ path }) => path === chain[0]?.file.path));
    const leaving = read.map(({ manifest }) => manifest);
    return files
      .filter((file) => !file.external && isLeftBehind(file))
      .flatMap((file) => dropDeletions(tree, file, leaving));
  });
}

/** An existing folder builds the same by itself as under this one, so a Kustomization can point straight at it. */
function addsNothing(tree: FileTree, folder: string, carried: string, only: string): boolean {
  const [outer, inner] = [kustomizationIn(tree, folder), kustomizationIn(tree, only)];
  const sameNamespace = /^namespace:.*\r?\n$/.test(carried) && fieldsOf(outer).namespace === fieldsOf(inner).namespace;
  return !!inner && (!carried || sameNamespace);
}

/** The objects that a kustomization file can change. A component can change all objects of the build. */
function sidesAt(tree: FileTree, splits: readonly Split[], file: SourceFile): Sides {
  const passes = ({ origin, includedBy = [] }: Manifest): boolean =>
    isComponent(file) || [origin, ...includedBy].some((entry) => entry.file === file);
  return {
    leaving: splits.flatMap(({ manifests }) => [...manifests.filter(passes), ...deletedBy(tree, file, manifests)]),
    staying: splits.flatMap(({ owner, manifests }) =>
      owner.manifests.filter((each) => passes(each) && !manifests.includes(each)),
    ),
  };
}

/** Whether a component changes any of these objects. */
export function isPatchedFrom(folder: string, manifests: readonly Manifest[]): boolean {
  return manifests.some(
    ({ edits = [], origin }) =>
      !isWithin(origin.file.path, folder) && edits.some((edit) => isWithin(edit.origin.file.path, folder)),
  );
}

function carriedOver(tree: FileTree, file: SourceFile, mirror: string, sides: Sides): Counterpart {
  const [document] = documentsIn(file);
  const content = fieldsOf(file);
  const folder = posix.dirname(file.path);
  const style = styleAt(tree, file);
  const edits: Edit[] = [];
  const generators = sides.leaving
    .filter((each) => isFromGenerator(each) && each.origin.file === file)
    .map(({ origin }) => placeKey(origin));
  const text = Object.keys(content).map((field) => {
    const isUsed =
      field === 'images' &&
      sides.leaving.some(({ edits = [] }) =>
        edits.some(({ origin }) => origin.file === file && origin.path?.[0] === field),
      );
    if (SETTINGS.includes(field) || isUsed || (field === 'generatorOptions' && generators.length > 0))
      return linesOf(document?.text ?? '', [field], style);
    if (field === 'components') {
      const used = textsAt(content, field)
        .map((path) => joinPath(folder, path))
        .filter((path) => isPatchedFrom(path, sides.leaving));
      return used.length > 0 ? blockOf({ components: used.map((path) => posix.relative(mirror, path)) }, style) : '';
    }
    const isGenerator = field.endsWith('Generator');
    if (!PATCH_FIELDS.includes(field) && !isGenerator) return '';
    const items = listAt(content, field).map((entry, index) => {
      const at = { file, document, path: [field, index] };
      const moves = isGenerator
        ? generators.includes(placeKey(at)) && relocateGenerator(tree, at, mirror)
        : followPatch(tree, at, folder, mirror, sides);
      if (!moves) return '';
      edits.push(...moves);
      const column = style.indentSeq ? style.indent : 0;
      const lines = linesOf(document?.text ?? '', at.path, style, column);
      const { comment } = takeComment(document?.text ?? '', at.path);
      const path = textAt(entry, 'path') ?? `${valueAt(entry)}`;
      return (
        comment.map((line) => ' '.repeat(column) + line + style.eol).join('') +
        (path.startsWith('../') ? lines.replace(path, () => posix.relative(mirror, joinPath(folder, path))) : lines)
      );
    });
    return items.some(Boolean) ? `${field}:${style.eol}${items.join('')}` : '';
  });
  return { text: text.join(''), edits };
}

function counterpartFile(
  tree: FileTree,
  folder: string,
  mirror: string,
  paths: readonly string[],
  carried: string,
): Edit {
  const original = kustomizationIn(tree, folder);
  const style = original ? styleAt(tree, original) : habitsIn(tree, folder).style;
  const dot = textsAt(fieldsOf(original), 'resources').some((each) => each.startsWith('./')) ? './' : '';
  const resources = paths
    .filter(Boolean)
    .map((path) => (isWithin(path, mirror) ? dot : '') + posix.relative(mirror, path));
  const [, namespace = '', rest = carried] = /^(namespace:.*\r?\n)([\s\S]*)$/.exec(carried) ?? [];
  return {
    type: 'write',
    path: joinPath(mirror, posix.basename(original?.path ?? 'kustomization.yaml')),
    from: original?.path,
    text:
      openingLike(original, style.eol) +
      blockOf(KUSTOMIZE_HEAD, style) +
      namespace +
      (resources.length > 0 ? blockOf({ resources }, style) : '') +
      rest,
  };
}
