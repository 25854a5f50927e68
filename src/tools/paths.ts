import { posix } from 'node:path';
import { suggest } from '../base/suggest.ts';
import { isPassedOver, type Survey } from '../render/survey.ts';
import { ignorePatternsOf } from '../repo/ignored.ts';
import { entryAt, type FileTree, isWithin, joinPath, walkFiles } from '../repo/tree.ts';

export interface MeantPath {
  readonly path: string;
  /** It was written relative to the file, and not to the top of the source. */
  readonly relativeToFile?: boolean;
}

/** The folder that a path which does not exist was probably meant to name. `file` is where it is written. */
export function meantFolder(tree: FileTree, written: string, file: string): MeantPath | undefined {
  const beside = joinPath(posix.dirname(file), written);
  if (entryAt(tree, beside)?.type === 'directory') return { path: beside, relativeToFile: true };
  const wanted = joinPath(written);
  const nested = foldersIn(tree, (folder) => !isPassedOver(folder)).filter(
    (folder) => folder.endsWith(`/${wanted}`) || (folder.includes('/') && wanted.endsWith(`/${folder}`)),
  );
  if (nested.length === 1) return { path: nested[0] ?? '' };
  const path = respelled(tree, wanted);
  return path === undefined ? undefined : { path };
}

/** The path with each segment that does not exist replaced by a near one that does. */
function respelled(tree: FileTree, wanted: string): string | undefined {
  let path = '.';
  for (const segment of wanted.split('/')) {
    const names = [...(tree.list(path) ?? [])].filter(([, { type }]) => type === 'directory').map(([name]) => name);
    const name = names.includes(segment) ? segment : suggest(segment, names);
    if (name === undefined) return undefined;
    path = joinPath(path, name);
  }
  return path;
}

/** The folders of a tree that pass `enters`. Nothing below the others is looked at. */
export function foldersIn(tree: FileTree, enters: (folder: string) => boolean): string[] {
  const folders: string[] = [];
  Array.from(walkFiles(tree, '.', (folder) => enters(folder) && folders.push(folder) > 0));
  return folders;
}

/** The outermost kustomizations whose builds hold a path, or the path itself if none that `counts` lists it. */
export function outermostListers(
  survey: Survey,
  start: string,
  counts = (_lister: string, _listed: string): boolean => true,
): string[] {
  const seen = new Set<string>();
  const above = (path: string): string[] => {
    if (seen.has(path)) return [];
    const listers = survey.listersOf(path).filter((lister) => counts(lister, path));
    if (listers.length === 0) return [path];
    seen.add(path);
    return listers.flatMap(above);
  };
  return above(start);
}

/** kubectl runs in a working copy, where a person has put the files that Git ignores or holds only a pattern for. */
export function isMadeByHand(tree: FileTree, path: string): boolean {
  if (!isWithin(path, '.')) return false;
  const withoutMark = (name: string): string => name.replace(/[.-](example|sample|template|dist|enc|gpg|age)\b/, '');
  const siblings = [...(tree.list(posix.dirname(path))?.keys() ?? [])];
  return ignorePatternsOf(tree)(path) || siblings.map(withoutMark).includes(posix.basename(path));
}

/** The folders of a path that come before its first wildcard or template. */
export function fixedPart(path: string): string {
  const segments = path.split('/');
  const end = segments.findIndex((segment) => /[*?[{]/.test(segment));
  return joinPath(...(end < 0 ? segments : segments.slice(0, end)));
}
