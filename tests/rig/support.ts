// The recorded cases, and coldstart as the rig runs it, but in this process.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { readCase } from '../../rig/case.ts';
import { Product } from '../../rig/product.ts';
import { readRecord } from '../../rig/record.ts';
import { print } from '../../src/cli/print.ts';
import { run } from '../../src/cli/program.ts';
import { CLI } from '../support/cli.ts';
import { helmOnPath } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';

vi.mock('../../src/cli/print.ts');

export const helm = helmOnPath();

const FOLDER = fileURLToPath(new URL('../cases', import.meta.url));

export const CASES = readdirSync(FOLDER)
  .flatMap((group) => readdirSync(join(FOLDER, group)).map((name) => `${group}/${name}`))
  .map((name) => ({ name, subject: readCase(join(FOLDER, name)), record: readRecord(join(FOLDER, name)) ?? {} }));

export class ProductInProcess extends Product {
  constructor() {
    super(CLI, folderWith());
  }

  async run(cwd, args) {
    const home = process.cwd();
    vi.mocked(print).mockClear();
    process.chdir(cwd);
    await run(['node', 'coldstart', ...args], '0');
    process.chdir(home);
    process.exitCode = undefined;
    return vi.mocked(print).mock.calls.flat().join('');
  }
}
