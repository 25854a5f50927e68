import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { check } from '../../src/index.ts';
import { HELM, isolateEachTest, simpleChart, useHelm } from '../charts/support.ts';
import { startChartRepository } from '../support/chart-repository.ts';
import { type Files, object, release, repoWith, SYNC_FILE } from '../support/repos.ts';

isolateEachTest();

const BY_TOOL: Record<string, (url: string) => Files> = {
  flux: (url) => ({
    ...SYNC_FILE,
    'clusters/main/shop.yaml': [
      ...release('default/shop', 'shop', '2.0.0').slice(0, 1),
      object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'default/shop', { spec: { url } }),
    ],
  }),
  argocd: (repoURL) => ({
    'root.yaml': [
      object('argoproj.io/v1alpha1', 'Application', 'argocd/shop', {
        spec: {
          project: 'default',
          source: { repoURL, chart: 'shop', targetRevision: '2.0.0' },
          destination: { name: 'in-cluster', namespace: 'default' },
          syncPolicy: { automated: {} },
        },
      }),
    ],
  }),
  helmfile: (url) => ({
    'helmfile.yaml': `repositories: [{name: own, url: "${url}"}]\nreleases:\n- name: shop\n  chart: own/shop\n  version: 2.0.0\n`,
  }),
};

describe.skipIf(!HELM.helm4)('a chart version that the repository does not list', () => {
  let repository: Awaited<ReturnType<typeof startChartRepository>>;
  beforeAll(async () => {
    repository = await startChartRepository([simpleChart('shop', '1.0.0')]);
  });
  afterAll(() => repository.stop());
  beforeEach(() => useHelm('helm4'));

  it.each(Object.entries(BY_TOOL))('is an error at its line under %s', async (_, filesFor) => {
    const root = repoWith(filesFor(repository.url));
    const { findings } = await check({ root, cwd: root });
    expect(findings).toMatchObject([
      { rule: 'build-error', severity: 'error', help: 'change the version to one that the repository has' },
    ]);
    const { file, line } = findings[0]?.location ?? {};
    expect(readFileSync(join(root, file ?? ''), 'utf8').split('\n')[(line ?? 0) - 1]).toContain('2.0.0');
  });

  it('is only unseen if it may be a placeholder', async () => {
    const state = String(BY_TOOL.helmfile(repository.url)['helmfile.yaml']).replace('2.0.0', '$SHOP_VERSION');
    const root = repoWith({ 'helmfile.yaml': state });
    expect(await check({ root, cwd: root })).toMatchObject({ findings: [], clusters: [{ verdict: 'unknown' }] });
  });
});
