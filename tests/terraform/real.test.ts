// What coldstart says of a configuration, held against OpenTofu and its providers.
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type ApiServer, hasApiServer, startApiServer } from '../support/api-server.ts';
import { coldstart, run } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { repoWith } from '../support/repos.ts';
import { writeFiles } from '../support/scratch.ts';
import { AFTER_EDITS, BEFORE_EDITS, CHARTS, DESTROYED, manifest, release, SPACE_MODULE } from './repos.ts';

const PROVIDERS = `terraform {
  required_providers {
    helm       = { source = "registry.terraform.io/hashicorp/helm" }
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}
`;
const hasPrograms = (['tofu', 'terraform-provider-helm', 'terraform-provider-kubernetes', 'helm4'] as const).every(
  program,
);

describe.skipIf(!hasApiServer || !hasPrograms)('OpenTofu on an empty cluster', { timeout: 240_000 }, () => {
  let server: ApiServer;
  beforeAll(async () => {
    server = await startApiServer();
  }, 120_000);
  afterAll(() => server?.stop());

  async function configuration(text: string) {
    const charts = Object.fromEntries(
      Object.entries(CHARTS).filter(([path]) => text.includes(path.split('/', 2).join('/'))),
    );
    const cwd = repoWith({
      ...charts,
      ...(text.includes('./space') && { ...SPACE_MODULE, 'space/providers.tf': PROVIDERS }),
      'providers.tf': PROVIDERS,
      'main.tf': text,
    });
    const env = { HOME: server.folder, KUBE_CONFIG_PATH: server.kubeconfig, CHECKPOINT_DISABLE: '1' };
    const tofu = (...args: string[]) => run(program('tofu'), args, { cwd, env });
    // With a folder of plugins, it asks no registry.
    const plugins = join(dirname(program('terraform-provider-helm')), '../..');
    const init = async () => expect(await tofu('init', `-plugin-dir=${plugins}`)).toMatchObject({ status: 0 });
    await init();
    const ours = (args: string[], input?: string) =>
      coldstart([...args, '--offline'], { cwd, input, programs: ['helm4'] });
    return {
      ours,
      async plan(edited: string) {
        writeFiles(cwd, { 'main.tf': edited });
        await init();
        expect(await tofu('plan', '-out=plan')).toMatchObject({ status: 0 });
        return JSON.parse((await tofu('show', '-json', 'plan')).stdout.replace(/^[^{]*/, ''));
      },
      apply: (...flags: string[]) => tofu('apply', '-auto-approve', '-no-color', ...flags),
      check: async () => JSON.parse((await ours(['check', '--format=json'])).stdout),
    };
  }
  const plain = (text: string) => text.replace(/\s+/g, ' ');

  it('never plans a manifest whose CRD the same run installs', async () => {
    const { ours, apply, check } = await configuration(
      release('operator') + manifest('depends_on = [helm_release.operator]'),
    );
    const [{ clusters, findings }, { status, stderr }] = await Promise.all([check(), apply()]);
    expect(clusters).toMatchObject([{ engine: 'terraform', verdict: 'stuck' }]);
    expect(status).toBe(1);
    for (const part of findings[0].clusterError.split(': ')) expect(plain(stderr)).toContain(part);
    expect((await server.send('GET', '/api/v1/namespaces/default/configmaps/operator')).status).toBe(404);
    expect((await ours(['why', '-'], stderr)).stdout).toContain('looks its kind up while Terraform plans');
  });

  it('destroys the resources that check --base is tested to report', async () => {
    const { apply, plan } = await configuration(BEFORE_EDITS);
    expect(await apply()).toMatchObject({ status: 0 });
    const changes = (await plan(AFTER_EDITS)).resource_changes.map(({ change }) => change);
    const destroyed = changes.filter(({ actions }) => actions.includes('delete'));
    expect(destroyed.map(({ before }) => before.id).sort()).toEqual(DESTROYED);
  });

  it('can install a release too early, until fix has ordered it', async () => {
    const { ours, apply, check } = await configuration(release('operator') + release('app'));
    const { clusters, findings } = await check();
    expect(clusters).toMatchObject([{ verdict: 'gives-up' }]);
    // A target takes with it all that it depends on, and nothing else.
    const early = await apply('-target=helm_release.app');
    for (const part of findings[0].clusterError.split(': ').at(-1).split('...'))
      expect(plain(early.stderr)).toContain(part.trim());
    expect((await ours(['why', '-'], early.stderr)).stdout).toContain('depends_on');

    expect(await ours(['fix', '--write'])).toMatchObject({ status: 0 });
    expect((await check()).clusters).toMatchObject([{ verdict: 'clean' }]);
    expect(await apply('-target=helm_release.app')).toMatchObject({ status: 0 });
    expect((await server.send('GET', '/apis/example.com/v1/namespaces/default/widgets/app')).status).toBe(200);
  });
});
