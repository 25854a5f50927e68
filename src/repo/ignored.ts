// What Git ignores is in a working copy and not in its clones, so a tool that pulls the repository never gets it.

import { existsSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { remember } from '../base/collections.ts';
import { ifReadable } from '../base/errors.ts';
import { listed } from '../base/words.ts';
import { askGit } from './git.ts';
import type { SourceFile } from './source-file.ts';
import { type FileTree, foldersAbove, isWithin, isYaml, joinPath, withFoldersAbove } from './tree.ts';

const MOST_NAMED = 5;

/** Git is asked, since only it knows what is tracked. Undefined where the folder is no part of a repository. */
export function askGitForIgnored(root: string): ReadonlySet<string> | undefined {
  if (!isInRepository(root)) return undefined;
  const listing = 'ls-files -z --others --ignored --exclude-standard --directory'.split(' ');
  const { status, lines: paths } = askGit(root, listing, []);
  if (status !== 0) return undefined;
  return paths.includes('./') ? undefined : new Set(paths.map((path) => path.replace(/\/$/, '')));
}

/** Spares starting Git where it would find nothing. In a linked work tree or a submodule, `.git` is a file. */
function isInRepository(folder: string): boolean {
  const marker = join(folder, '.git');
  if (existsSync(marker)) return existsSync(join(marker, 'objects')) || statSync(marker).isFile();
  return dirname(folder) !== folder && isInRepository(dirname(folder));
}

/**
 * Whether the patterns in the files of these names match a path, which need not exist. A folder's path ends in a slash.
 * The nearest file decides, but nothing is taken back from an ignored folder.
 */
export function ignorePatternsOf(tree: FileTree, names = ['.gitignore']): (path: string) => boolean {
  const patterns = new Map<string, Ignore | undefined>();
  const patternsIn = (folder: string): Ignore | undefined =>
    remember(patterns, folder, () => {
      const texts = names.flatMap((name) => ifReadable(() => tree.file(joinPath(folder, name))?.text) ?? []);
      return texts.length > 0 ? ignore({ ignorecase: false }).add(texts.join('\n')) : undefined;
    });
  const answers = new Map<string, boolean>();
  const isIgnored = (path: string): boolean =>
    remember(answers, path, () => {
      const folders = foldersAbove(path);
      if (folders.length > 1 && isIgnored(`${folders[0]}/`)) return true;
      for (const above of folders) {
        const match = patternsIn(above)?.test(above === '.' ? path : path.slice(above.length + 1));
        if (match?.ignored || match?.unignored) return match.ignored;
      }
      return false;
    });
  return isIgnored;
}

/** The ignored file or folder that is, or holds, this path. */
function ignoredPartOf(tree: FileTree, path: string): string | undefined {
  const ignored = tree.ignored?.();
  return ignored?.size ? withFoldersAbove(path).find((part) => ignored.has(part)) : undefined;
}

const clones = new WeakMap<FileTree, FileTree>();

/** What a clone will hold once everything that Git does not ignore is committed. */
export function asCloned(tree: FileTree): FileTree {
  const ignored = tree.ignored?.();
  if (!ignored?.size) return tree;
  return remember(clones, tree, () => {
    const listings = new Map<string, ReturnType<FileTree['list']>>();
    const list = (directory: string): ReturnType<FileTree['list']> => {
      const entries = ignoredPartOf(tree, directory) ? undefined : tree.list(directory);
      return entries && new Map([...entries].filter(([name]) => !ignored.has(posix.join(directory, name))));
    };
    return {
      outsideLinks: tree.outsideLinks,
      list: (directory) => remember(listings, directory, () => list(directory)),
      file: (path) => (ignoredPartOf(tree, path) ? undefined : tree.file(path)),
    };
  });
}

/** Where ignored files bear on the answer. `applied` are the files that builds took from the repository. */
export function ignoredNotices(tree: FileTree, applied: readonly SourceFile[]): string[] {
  const ignored = [...(tree.ignored?.() ?? [])];
  if (ignored.length === 0) return [];
  const read = new Set([...(tree.filesRead ?? [])].flatMap((path) => ignoredPartOf(tree, path) ?? []));
  const own = applied.filter(({ external, path }) => !external && tree.filesRead?.has(path));
  const leftOut = clones.has(tree) ? ignored.filter((path) => !read.has(path) && wouldBeApplied(tree, path, own)) : [];
  return [
    ...(leftOut.length > 0
      ? [`left out, as Git ignores them and no clone has them: ${listed(leftOut.sort(), MOST_NAMED)}`]
      : []),
    ...(read.size > 0
      ? [
          `read from this working copy, though Git ignores them and a clone lacks them: ${listed([...read].sort(), MOST_NAMED)}`,
        ]
      : []),
  ];
}

/** An applied file names it, or it is YAML that lies beside one. */
function wouldBeApplied(tree: FileTree, path: string, applied: readonly SourceFile[]): boolean {
  return applied.some((file) => {
    const folder = posix.dirname(file.path);
    if (!isWithin(path, folder)) return path.includes('/') && file.text.includes(path) && !!tree.list(path);
    return (isYaml(path) && posix.dirname(path) === folder) || file.text.includes(posix.relative(folder, path));
  });
}
