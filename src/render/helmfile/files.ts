// Paths as a state file names them. None leads out of the tree.

import type { Origin, SourceFile } from '../../repo/source-file.ts';
import { type FileTree, joinPath, pathInside, pathsMatching } from '../../repo/tree.ts';
import { whyUnknown } from '../template/unknown.ts';
import { Unknowable } from './stops.ts';

/** What follows the path in the reason. */
export const MISSING_FILE = ' is not in the repository';

export interface TreeFile {
  readonly path: string;
  readonly file: SourceFile;
}

/** Why a path cannot be looked up in the tree, if so. A URL is not quoted, as it may hold a password. */
export function whyOutOfReach(directory: string, path: string): string | undefined {
  if (/::|:\/\/|^[^/]*@[^/]*:|\?\w+=/.test(path)) return whyUnknown(path) ?? 'it is fetched from a URL';
  const outside = pathInside(directory, path) === undefined;
  return whyUnknown(path) ?? (outside ? `${path} is outside the repository` : undefined);
}

/**
 * The paths that an entry names. Where Helmfile would stop for a missing file we call it unknown: such files are
 * often ignored by Git, in a submodule or written by a hook.
 */
export function findPaths(tree: FileTree, directory: string, pattern: string, origin: Origin, handler = ''): string[] {
  const why = whyOutOfReach(directory, pattern);
  if (why) throw new Unknowable(why, origin);
  const paths = pattern ? pathsMatching(tree, directory, pattern) : [];
  if (paths.length > 0 || ['Warn', 'Info', 'Debug'].includes(handler)) return paths;
  throw new Unknowable(`${joinPath(directory, pattern)}${MISSING_FILE}`, origin);
}

export function filesAt(tree: FileTree, paths: readonly string[]): TreeFile[] {
  return paths.flatMap((path) => {
    const file = tree.file(path);
    return file ? [{ path, file }] : [];
  });
}
