import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { codeFileOf, loadProgram } from '../../src/cli/load.ts';
import { checkJson } from '../support/cases.ts';
import { CLI, coldstart, run } from '../support/cli.ts';
import { SCRATCH } from '../support/scratch.ts';

const CHECK = ['check', '--offline', '--format', 'json', '--root', 'examples/postgres'];

describe('the code that the build stores', () => {
  it('is accepted by the Node that built it, for the program and for its libraries', async () => {
    const { program, scripts } = loadProgram(dirname(CLI));
    const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
    await program.run(['node', 'coldstart', ...CHECK, '--fail-on', 'never'], '').finally(() => write.mockRestore());
    const rejected = [...scripts].map(([file, script]) => [basename(file), script.cachedDataRejected]);
    expect(Object.fromEntries(rejected)).toMatchObject({ 'program.js': false, 'yaml.js': false, 'zod.js': false });
  });

  it('comes from an example that has no fault', async () => {
    expect(await checkJson('examples/platform', ['--root', '.'])).toMatchObject({
      clusters: [{ entry: 'clusters/production', verdict: 'unknown', prerequisites: [{ name: 'payment-keys' }] }],
      findings: [],
    });
  });

  it.each([
    ['absent', (path: string) => rmSync(path)],
    ['not code', (path: string) => writeFileSync(path, 'x'.repeat(100))],
  ])('changes no result when it is %s', async (_, spoil) => {
    const copy = mkdtempSync(join(SCRATCH, 'dist-'));
    cpSync(dirname(CLI), copy, { recursive: true });
    spoil(codeFileOf(join(copy, 'program.js')));
    const usual = await coldstart(CHECK);
    expect(usual.status).toBe(1);
    expect(await run(process.execPath, [join(copy, 'cli.js'), ...CHECK])).toEqual(usual);
  });
});
