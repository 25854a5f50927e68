// Loads the bundled program. Compiling it would be a fifth of a check, so the build stores what V8 compiled.

import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { remember } from '../base/collections.ts';
import { flatMap } from './flat-map.ts';

type Program = typeof import('./program.ts');

/** Compiled code fits one build of Node. Any other finds no such file. */
export const codeFileOf = (file: string): string =>
  file.replace(/\.js$/, `-${process.version}-${process.platform}-${process.arch}.bin`);

/**
 * A check is over before optimised code pays for itself, so V8 is told to optimise later.
 * It would also compile most regular expressions twice, first for an interpreter.
 * The flags differ between versions, and V8 complains of one that it does not know.
 */
const V8_FLAGS_BY_NODE: Record<number, string> = {
  20: '--interrupt-budget=250000 --no-regexp-tier-up',
  22: '--invocation-count-for-turbofan=30000 --no-regexp-tier-up',
};

/** `scripts` has the program by its path, and gains each library that the program goes on to load. */
export function loadProgram(folder: string): { program: Program; scripts: ReadonlyMap<string, Script> } {
  const flags = V8_FLAGS_BY_NODE[Number.parseInt(process.versions.node, 10)];
  // V8 takes stored code only under the flags that it was compiled with.
  if (flags) setFlagsFromString(flags);
  const scripts = new Map<string, Script>();
  const modules = new Map<string, unknown>();
  const requireOfNode = createRequire(join(folder, 'program.js'));
  const load = (name: string): unknown =>
    remember(modules, name, () => (name.startsWith('./') ? run(join(folder, name)) : requireOfNode(name)));

  function run(filename: string): unknown {
    const code = codeFileOf(filename);
    const cachedData = existsSync(code) ? readFileSync(code) : undefined;
    // The build escapes all but ASCII, which is read fastest this way, and makes the script give a function.
    const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
    scripts.set(filename, script);
    const module = { exports: {} };
    script.runInThisContext()(load, module, module.exports);
    return module.exports;
  }

  return { program: load('./program.js') as Program, scripts };
}

export async function start(folder: string, version: string): Promise<void> {
  // Only the command may do this: the library shares its process with other code.
  Object.assign(Array.prototype, { flatMap });
  await loadProgram(folder).program.run(process.argv, version);
  // All output is written by then. Left to end by itself, Node would first free the whole heap.
  process.once('beforeExit', () => process.exit());
}
