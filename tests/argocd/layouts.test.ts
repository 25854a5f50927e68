import { describe, expect, test } from 'vitest';
import { toYaml } from '../../src/repo/yaml.ts';
import { helmOnPath } from '../support/programs.ts';
import { app, check, type Files, QUEUE, SETTINGS, workload } from './support.ts';

const APPS = ['shop', 'mail'];
const ENVIRONMENTS = ['dev', 'prod'];
const syncing = (name: string, path: string, namespace = name) =>
  app(name, { source: { path }, destination: { namespace } });
const grid = (filesOf: (name: string, environment: string) => Files): Files =>
  Object.assign(
    {},
    ...APPS.flatMap((name) =>
      ENVIRONMENTS.map((environment) => ({
        [`src/${name}/${environment}/all.yaml`]: workload('Deployment', name),
        ...filesOf(name, environment),
      })),
    ),
  );
const sizesOf = async (files: Files) => (await check(files)).clusters.map(({ entry, units }) => `${entry} ${units}`);

describe('a root for each app and environment', () => {
  const BY_ENVIRONMENT = ['roots#dev 2', 'roots#prod 2'];

  test.each(['APP-ENV.yaml', 'APP/ENV.yaml', 'APP/ENV/app.yaml', 'APP/overlays/ENV/app.yaml'])(
    'is a cluster for each environment, laid out as %s',
    async (layout) => {
      const files = grid((name, environment) => ({
        [`roots/${layout.replace('APP', name).replace('ENV', environment)}`]: syncing(
          name,
          `src/${name}/${environment}`,
        ),
      }));
      expect(await sizesOf(files)).toEqual(BY_ENVIRONMENT);
      expect(
        await sizesOf({ ...files, 'coldstart.toml': '[[cluster]]\nentry = "roots"\nengine = "argocd"\n' }),
      ).toEqual(BY_ENVIRONMENT);
    },
  );

  const suffixed = (namespaceOf: (name: string, environment: string) => string) =>
    grid((name, environment) => ({
      [`roots/${name}-${environment}.yaml`]: syncing(
        `${name}-${environment}`,
        `src/${name}/${environment}`,
        namespaceOf(name, environment),
      ),
    }));

  test('is too if only the workloads collide', async () => {
    expect(await sizesOf(suffixed((name) => name))).toEqual(BY_ENVIRONMENT);
  });

  test('is one cluster if each environment has its namespace', async () => {
    expect(await sizesOf(suffixed((_, environment) => environment))).toEqual(['roots 4']);
  });

  test('stays apart where the roots of one environment collide', async () => {
    const files = grid((site, environment) => ({
      [`roots/${site}-${environment}.yaml`]: syncing('shop', `src/shop/${environment}`),
    }));
    expect(await sizesOf(files)).toHaveLength(4);
  });
});

test('an Application that once managed the root, and is commented out below it, is passed over', async () => {
  const { entries, reported } = await check({
    'argocd/kustomization.yaml': { resources: ['root.yaml'] },
    'argocd/root.yaml': syncing('root', 'apps', 'argocd'),
    'apps/kustomization.yaml': 'resources:\n  # - argocd.yaml\n  - shop.yaml\n',
    'apps/argocd.yaml': syncing('argocd', 'argocd'),
    'apps/shop.yaml': app('shop'),
    'shop/all.yaml': SETTINGS,
  });
  expect({ entries, reported }).toEqual({ entries: ['argocd'], reported: [] });
});

test('a root that does not build is no trial of Argo CD if it lists several Applications', async () => {
  const names = ['shop', 'mail', 'chat', 'wiki', 'blog'];
  const { clusters } = await check({
    'argocd/kustomization.yaml': { resources: names.map((name) => `${name}.yaml`), patches: ['patch.yaml'] },
    ...Object.assign(
      {},
      ...names.map((name) => ({
        [`argocd/${name}.yaml`]: app(name),
        [`${name}/kustomization.yaml`]: { resources: ['all.yaml'] },
        [`${name}/all.yaml`]: QUEUE,
      })),
    ),
  });
  expect(clusters.map(({ entry, engine }) => `${entry} ${engine}`)).toEqual(['argocd argocd']);
});

describe.skipIf(!helmOnPath())('a chart of Applications', () => {
  const CHART = {
    'charts/apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '1.0.0' },
    'charts/apps/values.yaml': { stage: 'dev' },
    'charts/apps/templates/shop.yaml': syncing('shop', 'src/shop/{{ .Values.stage }}'),
    ...grid(() => ({})),
  };

  test('keeps the environment whose file repeats the defaults', async () => {
    const values = {
      'charts/apps/values-dev.yaml': { stage: 'dev' },
      'charts/apps/values-prod.yaml': { stage: 'prod' },
    };
    expect((await check({ ...CHART, ...values })).entries).toEqual(Object.keys(values));
  });

  test('is no root if an Application renders it through a helmfile', async () => {
    const spec = { discover: { fileName: 'helmfile.yaml' }, generate: { command: ['helmfile', 'template'] } };
    const { entries } = await check({
      ...CHART,
      'bootstrap/root.yaml': syncing('root', 'state', 'argocd'),
      'bootstrap/plugin.yaml': {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'ConfigManagementPlugin',
        metadata: { name: 'helmfile' },
        spec,
      },
      'state/helmfile.yaml': { releases: [{ name: 'apps', chart: '../charts/apps' }] },
    });
    expect(entries).toEqual(['bootstrap']);
  });
});

test('the one of two Applications that a kustomization further up leaves out is on no cluster', async () => {
  const { reported, clusters } = await check({
    'argo/kustomization.yaml': 'resources: [apps/shop.yaml]\n',
    'argo/apps/shop.yaml': app('shop'),
    'argo/apps/mail.yaml': app('mail'),
    'shop/settings.yaml': SETTINGS,
  });
  expect([reported, clusters.map(({ units }) => units)]).toEqual([[], [1]]);
});

test.skipIf(!helmOnPath())('a root whose folder is a helmfile is rendered if a sidecar has the plugin', async () => {
  const files = {
    'root.yaml': syncing('root', 'apps', 'argocd'),
    'apps/helmfile.yaml': 'releases: [{name: apps, chart: ../chart, values: [{shop: true}]}]\n',
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    'chart/templates/shop.yaml': `{{ if .Values.shop }}\n${toYaml(app('shop'))}{{ end }}\n`,
    'shop/settings.yaml': SETTINGS,
  };
  const sidecar = { 'install/values.yaml': 'extraContainers:\n  - image: example/argocd-helmfile:1\n' };
  expect(await sizesOf({ ...files, ...sidecar })).toEqual(['. 2']);
  expect(await sizesOf(files)).not.toEqual(['. 2']);
});
