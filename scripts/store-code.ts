// Checks the examples with the bundle in the folder given, then stores the code that V8 compiled on the way.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CODE_FILE, loadProgram } from '../src/cli/load.ts';

const folder = resolve(process.argv[2] ?? 'dist');
const { program, script } = loadProgram(folder);
for (const example of ['examples/postgres', 'examples/platform']) {
  await program.run(['node', 'coldstart', 'check', '--offline', '--fail-on', 'never', '--root', example], '');
}
writeFileSync(join(folder, CODE_FILE), script.createCachedData());
