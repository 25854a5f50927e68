// Loads the bundled program. Compiling it would be a fifth of a check, so the build stores what V8 compiled.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

type Program = typeof import('./program.ts');

/** Compiled code fits one build of Node. Any other finds no such file. */
export const CODE_FILE = `program-${process.version}-${process.platform}-${process.arch}.bin`;

export function loadProgram(folder: string): { program: Program; script: Script } {
  const [filename, code] = [join(folder, 'program.js'), join(folder, CODE_FILE)];
  const cachedData = existsSync(code) ? readFileSync(code) : undefined;
  const script = new Script(`(require, module) => {${readFileSync(filename, 'utf8')}\n}`, { filename, cachedData });
  const module = { exports: {} as Program };
  script.runInThisContext()(createRequire(filename), module);
  return { program: module.exports, script };
}
