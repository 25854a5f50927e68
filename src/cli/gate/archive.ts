// coldstart is on no registry, so a CI job that is given no URL installs a copy of the program that is running now.
import { readdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';

/** Compiled code fits one build of Node, and the library and its types are not run. */
const NOT_NEEDED = /\.bin$|^index\.js$|^types$/;

/** The build makes its folder an npm package by itself, with no dependencies and no install script. */
export async function archiveOfProgram(): Promise<Buffer> {
  const { create } = await import('tar');
  const cwd = dirname(realpathSync(process.argv[1] ?? ''));
  const filter = (path: string): boolean => !NOT_NEEDED.test(path);
  return create(
    { cwd, filter, prefix: 'package', gzip: true, portable: true, noMtime: true },
    readdirSync(cwd),
  ).concat();
}
