// Checks the examples with the bundle in the folder given, then stores the code that V8 compiled on the way.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeFileOf, loadProgram } from '../src/cli/load.ts';

const folder = resolve(process.argv[2] ?? 'dist');
const { program, scripts } = loadProgram(folder);
for (const example of ['examples/postgres', 'examples/platform']) {
  await program.run(['node', 'coldstart', 'check', '--offline', '--fail-on', 'never', '--root', example], '');
}
for (const [file, script] of scripts) writeFileSync(codeFileOf(file), script.createCachedData());
