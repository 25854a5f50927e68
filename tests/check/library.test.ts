import { expect, it } from 'vitest';
import { check, fix, plan, render, UsageError, why } from '../../src/index.ts';
import { checkoutOf } from '../support/cases.ts';
import { coldstart } from '../support/cli.ts';
import { configMap, kustomization, repoWith, SYNC_FILE } from '../support/repos.ts';

const options = { root: checkoutOf('examples/postgres'), offline: true };
const printed = async (...args: string[]) => (await coldstart([...args, '--offline'], { cwd: options.root })).stdout;

it('gives what the commands print', async () => {
  expect(JSON.parse(await printed('check', '-o', 'json'))).toMatchObject(
    JSON.parse(JSON.stringify(await check(options))),
  );
  expect(await plan(options)).toEqual(JSON.parse(await printed('plan', '-o', 'json')));
  expect(await why('Cluster/main', options)).toEqual(JSON.parse(await printed('why', 'Cluster/main', '-o', 'json')));
  expect((await render(options)).yaml).toBe(await printed('render', '--partial'));
});

it('works a repair out without writing it', async () => {
  expect((await fix({ ...options, fresh: true })).files.map(({ path }) => path)).toContain(
    'database-config/cluster.yaml',
  );
  expect((await check(options)).clusters[0].verdict).toBe('stuck');
});

it('throws where a command exits 2', async () => {
  await expect(check({ ...options, paths: ['missing'] })).rejects.toBeInstanceOf(UsageError);
});

it('renders no placeholder as if it were a name, unless asked for a partial stream', async () => {
  const apps = kustomization('apps', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'settings' }] } });
  const cwd = repoWith({
    ...SYNC_FILE,
    'clusters/main/apps.yaml': apps,
    'apps/data.yaml': configMap(`default/data-\${ENV}`),
  });
  const run = (...flags: string[]) => coldstart(['render', '--offline', '--unit', 'apps', ...flags], { cwd });
  expect(await run()).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(`data-\${ENV}`) });
  expect(await run('--partial')).toMatchObject({ status: 0, stdout: expect.stringContaining('unknown-value-of-env') });
});
