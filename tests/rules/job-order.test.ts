import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { checkJson, checkoutOf } from '../support/cases.ts';
import { helmOnPath } from '../support/programs.ts';

const LATE_JOB = fileURLToPath(new URL('../cases/waits/secret-made-by-post-install-job/repo', import.meta.url));

it.skipIf(!helmOnPath())('blames no late Job for a Secret that an earlier Job names too', async () => {
  const root = checkoutOf(LATE_JOB);
  const rules = async () => (await checkJson(root)).findings.map(({ rule }) => rule);
  expect(await rules()).toContain('job-order');
  const templates = join(root, 'charts/login/templates');
  const late = readFileSync(join(templates, 'certs.yaml'), 'utf8');
  const ordinary = late.replace('name: login-certs', 'name: first').replace(/ {2}annotations:\n.*\n/, '');
  writeFileSync(join(templates, 'first.yaml'), ordinary);
  expect(await rules()).not.toContain('job-order');
});
