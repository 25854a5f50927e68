import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installMissingPrograms } from './programs.ts';

/** Runs once before all tests. Everything they write, the bundle under test included, goes into one scratch folder. */
export default function setup() {
  installMissingPrograms();
  const scratch = mkdtempSync(join(tmpdir(), 'coldstart-tests-'));
  process.env.COLDSTART_TEST_SCRATCH = scratch;
  process.env.XDG_CACHE_HOME = join(scratch, 'cache');
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', join(scratch, 'dist')], { stdio: 'inherit' });
  // Without blocking: Vitest is still timing the end of its last worker.
  return () => rm(scratch, { recursive: true, force: true });
}
