import { isAbsolute, relative, sep } from 'node:path';

export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The way from a folder on disk to a path, as a tree spells it. */
export const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, '/') || '.';
