import { posix } from 'node:path';
import { remember } from '../base/collections.ts';
import { expandGlob } from '../base/glob.ts';
import { SourceFile } from './source-file.ts';

export interface TreeEntry {
  readonly type: 'file' | 'directory';
  /** A symbolic link, which `type` has followed. Links that leave the tree or lead nowhere are not listed. */
  readonly link?: boolean;
}

/** A read-only folder. Paths are as `joinPath` makes them, with '.' for the top; one that climbs out is absent. */
export interface FileTree {
  /** The entries of a directory, in byte order of their names. */
  list(directory: string): ReadonlyMap<string, TreeEntry> | undefined;
  file(path: string): SourceFile | undefined;
  /** The links that listings have left out so far, because they lead outside the tree. */
  readonly outsideLinks?: ReadonlySet<string>;
  /** The untracked files and folders that Git ignores. Undefined where Git cannot say. */
  readonly ignored?: () => ReadonlySet<string> | undefined;
  /** The files whose content has been read so far. */
  readonly filesRead?: ReadonlySet<string>;
}

const NEEDS_NORMALISING = /(?:^|\/)\.{0,2}(?:\/|$)/;

/** Joins and normalises, with no trailing slash. The result may start with '..'. */
export function joinPath(...parts: string[]): string {
  const plain = parts.join('/').replace('/./', '/');
  if (!NEEDS_NORMALISING.test(plain)) return plain;
  const path = posix.join('.', plain);
  return path.endsWith('/') ? path.slice(0, -1) : path;
}

export function isWithin(path: string, directory: string): boolean {
  if (directory === '.') return path !== '..' && !path.startsWith('../');
  return path.startsWith(directory) && (path.length === directory.length || path[directory.length] === '/');
}

/** Where a path that is written in `directory` leads. Undefined if it is absolute or climbs out of the tree. */
export function pathInside(directory: string, written: string): string | undefined {
  const path = joinPath(directory, written);
  return !written.startsWith('/') && isWithin(path, '.') ? path : undefined;
}

/** Normalised, and inside the tree. */
export const isTreePath = (path: string): boolean => path === joinPath(path) && isWithin(path, '.');

/** Inside the tree, and none of Git's own files. */
export const isWritablePath = (path: string): boolean => isTreePath(path) && !/(^|\/)\.git(\/|$)/i.test(path);

/** The path, and then the folders above it up to `.`. */
export function withFoldersAbove(path: string): string[] {
  const paths = [path];
  for (let folder = posix.dirname(path); folder !== paths.at(-1); folder = posix.dirname(folder)) paths.push(folder);
  return paths;
}

export const foldersAbove = (path: string): string[] => withFoldersAbove(path).slice(1);

export const isYaml = (path: string): boolean => /\.ya?ml$/.test(path);
export const isYamlOrJson = (path: string): boolean => /\.(ya?ml|json)$/.test(path);

export function commonFolder(folders: readonly string[]): string {
  return withFoldersAbove(folders[0] ?? '.').find((common) => folders.every((each) => isWithin(each, common))) ?? '.';
}

export function entryAt(tree: FileTree, path: string): TreeEntry | undefined {
  if (path === '.') return { type: 'directory' };
  const slash = path.lastIndexOf('/');
  return tree.list(slash < 0 ? '.' : path.slice(0, slash) || '/')?.get(path.slice(slash + 1));
}

const HIGH_CODE_UNIT = /[\ud800-\uffff]/;

/** Go orders text by its UTF-8 bytes. JavaScript's order differs only where both texts have a high code unit. */
export function byteOrder(left: string, right: string): number {
  if (HIGH_CODE_UNIT.test(left) && HIGH_CODE_UNIT.test(right))
    return Buffer.compare(Buffer.from(left), Buffer.from(right));
  return left < right ? -1 : Number(left > right);
}

export function sortedEntries(entries: Iterable<readonly [string, TreeEntry]>): Map<string, TreeEntry> {
  return new Map([...entries].sort((left, right) => byteOrder(left[0], right[0])));
}

/** Every file below a directory, depth first by name. Linked directories are not entered: they may loop. */
export function* walkFiles(
  tree: FileTree,
  directory = '.',
  enter: (directory: string) => boolean = () => true,
): Generator<string> {
  for (const [name, entry] of tree.list(directory) ?? []) {
    const path = directory === '.' ? name : `${directory}/${name}`;
    if (entry.type === 'file') yield path;
    else if (!entry.link && enter(path)) yield* walkFiles(tree, path, enter);
  }
}

/** The files and folders that a pattern matches from `directory`, as with Go's filepath.Glob. */
export function pathsMatching(tree: FileTree, directory: string, pattern: string): string[] {
  const namesIn = (folder: string): string[] => [...(tree.list(joinPath(directory, folder))?.keys() ?? [])];
  return expandGlob(posix.normalize(pattern), 'go', namesIn)
    .flatMap((path) => pathInside(directory, path) ?? [])
    .filter((path) => entryAt(tree, path));
}

/** The part of a tree below one directory. */
export function subtree(tree: FileTree, directory: string): FileTree {
  if (directory === '.') return tree;
  return {
    list: (path) => (isWithin(path, '.') ? tree.list(joinPath(directory, path)) : undefined),
    file: (path) => (isWithin(path, '.') ? tree.file(joinPath(directory, path)) : undefined),
  };
}

const EMPTY_TREE: FileTree = { list: (path) => (path === '.' ? new Map() : undefined), file: () => undefined };

/** A tree of the given files, laid over `base`. `null` hides a file of the base. */
export function treeOf(files: ReadonlyMap<string, SourceFile | null>, base: FileTree = EMPTY_TREE): FileTree {
  const changed = new Map<string, Map<string, TreeEntry>>();
  const entriesOf = (directory: string): Map<string, TreeEntry> =>
    remember(changed, directory, () => new Map(base.list(directory)));
  for (const [path, file] of files) {
    if (!file) entriesOf(posix.dirname(path)).delete(posix.basename(path));
    for (let child = path; file && child !== '.'; child = posix.dirname(child)) {
      entriesOf(posix.dirname(child)).set(posix.basename(child), { type: child === path ? 'file' : 'directory' });
    }
  }
  const listings = new Map([...changed].map(([directory, entries]) => [directory, sortedEntries(entries)]));
  return {
    outsideLinks: base.outsideLinks,
    ignored: base.ignored,
    filesRead: base.filesRead,
    list: (directory) => listings.get(directory) ?? base.list(directory),
    file: (path) => (files.has(path) ? (files.get(path) ?? undefined) : base.file(path)),
  };
}

/** The tree as it would be after edits that are not written yet. `null` deletes a file. */
export function overlay(base: FileTree, edits: ReadonlyMap<string, string | null>): FileTree {
  const files = [...edits].map(
    ([path, text]) => [path, text === null ? null : SourceFile.fromText(path, text)] as const,
  );
  return treeOf(new Map(files), base);
}

const serials = new WeakMap<FileTree, number>();
let treesSeen = 0;

/** Tells a tree from every other, in a key that is text. */
export function serialOf(tree: FileTree): number {
  return remember(serials, tree, () => ++treesSeen);
}
