// What Git and the file system say about a file, which its content must not escape by being edited or moved.

import { lstatSync, readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { ifPossible } from '../base/errors.ts';
import type { FileChange } from '../edit/draft.ts';
import { DiskTree } from '../repo/disk-tree.ts';
import { askGit } from '../repo/git.ts';
import { ignorePatternsOf } from '../repo/ignored.ts';
import { foldersAbove, isWithin, joinPath } from '../repo/tree.ts';

export interface Access {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

export function statOf(root: string, path: string): Stats | undefined {
  return ifPossible(() => lstatSync(join(root, path)));
}

/** The owner and mode that keep a file's content as private at `to` as it is at `from`. */
export function accessFor(root: string, from: string, to: string): Access | undefined {
  const stats = statOf(root, from);
  if (!stats) return undefined;
  let mode = stats.mode & 0o777;
  for (const folder of foldersAbove(from).filter((each) => !isWithin(to, each))) {
    const entering = statOf(root, folder)?.mode ?? 0;
    if (!(entering & 0o010)) mode &= ~0o070;
    if (!(entering & 0o001)) mode &= ~0o007;
  }
  return { mode, uid: stats.uid, gid: stats.gid };
}

/** Whether fewer users may read it than a file that `git apply` writes. */
export function isPrivate(root: string, { path, from = path }: FileChange): boolean {
  const access = accessFor(root, from, path);
  return !!access && (0o044 & ~process.umask() & ~access.mode) !== 0;
}

export function whyLocked(root: string, path: string): string | undefined {
  const stats = statOf(root, path);
  if (!stats) return undefined;
  if (!(stats.mode & 0o200)) return 'is read-only';
  // A file is replaced by a new one, and only root can give that to someone else.
  const user = process.geteuid?.();
  return user && stats.uid !== user ? 'belongs to another user' : undefined;
}

/** Why these files may not be written. `sources` says where the content of new ones comes from. */
export function obstacleTo(
  root: string,
  paths: readonly string[],
  sources: ReadonlyMap<string, string>,
): string | undefined {
  const moves = [...sources].filter(([to]) => paths.includes(to));
  const all = [...new Set([...paths, ...moves.map(([, from]) => from)])];
  for (const path of paths) {
    const why = whyLocked(root, path);
    if (why) return `${path} ${why}`;
  }
  const [ignored] = ignoredAmong(root, all);
  if (ignored) return `Git ignores ${ignored}, so it is no part of what clusters get`;
  const filters = moves.length > 0 ? filtersOf(root, all) : new Map<string, string>();
  const [to, from] = moves.find(([to, from]) => filters.has(from) && filters.get(from) !== filters.get(to)) ?? [];
  return from && `Git stores ${from} through a filter, such as encryption, that may not cover ${to}`;
}

const textIn = (root: string, path: string): string =>
  statOf(root, path)?.isFile() ? readFileSync(join(root, path), 'utf8') : '';

function ignoredAmong(root: string, paths: readonly string[]): readonly string[] {
  const { status, lines } = askGit(root, ['check-ignore', '--stdin', '-z'], paths);
  if (status === 0 || status === 1) return lines;
  return paths.filter(ignorePatternsOf(new DiskTree(root), ['.git/info/exclude', '.gitignore']));
}

/** By path, for those that have one. Without Git, a path below any mention of a filter is taken to have its own. */
function filtersOf(root: string, paths: readonly string[]): Map<string, string> {
  const { status, lines } = askGit(root, ['check-attr', '--stdin', '-z', 'filter'], paths);
  const mayHaveOne = (path: string): boolean =>
    foldersAbove(path).some((folder) => /\sfilter=/.test(textIn(root, joinPath(folder, '.gitattributes'))));
  if (status !== 0) return new Map(paths.filter(mayHaveOne).map((path) => [path, path]));
  const filters = paths.map((path, index): [string, string] => [path, lines[index * 3 + 2] ?? '']);
  return new Map(filters.filter(([, filter]) => filter !== 'unspecified' && filter !== 'unset'));
}
