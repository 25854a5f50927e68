import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside, pathFrom } from '../base/disk-paths.ts';
import { UsageError } from '../base/errors.ts';
import { CONFIG_FILE } from '../repo/config.ts';

export interface Target {
  /** Files and folders to check, or '-' for a stream. With none, every cluster is found. */
  readonly paths?: readonly string[];
  /** By default the nearest folder upward with a config or a `.git`, else the working folder. */
  readonly root?: string;
  readonly cwd?: string;
}

/** The root on disk, and the paths relative to it. */
export function resolveTarget({ paths = [], root: named, cwd = process.cwd() }: Target): {
  root: string;
  paths: string[];
} {
  const existing = (path: string, ...bases: string[]): string => {
    const found = bases.map((base) => resolve(base, path)).find(existsSync);
    if (!found) throw new UsageError(`${path} does not exist`);
    return realpathSync(found);
  };
  const given = named === undefined ? undefined : existing(named, cwd);
  if (given && !statSync(given).isDirectory()) throw new UsageError(`--root ${named} is not a folder`);
  const absolute = (path: string): string => {
    const fromHere = resolve(cwd, path);
    return given && !(existsSync(fromHere) && isInside(realpathSync(fromHere), given))
      ? existing(path, given, cwd)
      : existing(path, cwd);
  };
  // Results call one of an entry's clusters `entry#which`.
  const split = (path: string): [string, string] => {
    const at = [cwd, given ?? cwd].some((base) => existsSync(resolve(base, path))) ? -1 : path.indexOf('#');
    return at > 0 ? [path.slice(0, at), path.slice(at)] : [path, ''];
  };
  const first = paths.map((path) => split(path)[0]).find((path) => path !== '-');
  const root = given ?? rootAround(first === undefined ? realpathSync(cwd) : absolute(first), realpathSync(cwd));
  return {
    root,
    paths: paths.map(split).map(([path, which]) => {
      if (path === '-') return path;
      if (!isInside(absolute(path), root))
        throw new UsageError(`${path} is outside the root ${root}`, 'name the root with --root');
      return `${pathFrom(root, absolute(path))}${which}`;
    }),
  };
}

/** From the top of the Git repository to the root, with a final slash. CI systems want paths from there. */
export function prefixInGit(root: string): string {
  const top = nearestWith(root, ['.git']);
  return top && top !== root ? `${pathFrom(top, root)}/` : '';
}

/** The way up from a root with this prefix to the top, with a final slash; empty where they are the same. */
export const upToTop = (prefix: string): string => prefix.replace(/[^/]+/g, '..');

function rootAround(path: string, cwd: string): string {
  const start = statSync(path).isDirectory() ? path : dirname(path);
  return markedRootAbove(start) ?? (isInside(start, cwd) ? cwd : start);
}

/** The nearest folder upward with a config or a `.git`. */
export const markedRootAbove = (folder: string): string | undefined => nearestWith(folder, [CONFIG_FILE, '.git']);

function nearestWith(folder: string, markers: readonly string[]): string | undefined {
  if (markers.some((marker) => existsSync(join(folder, marker)))) return folder;
  return folder === dirname(folder) ? undefined : nearestWith(dirname(folder), markers);
}
