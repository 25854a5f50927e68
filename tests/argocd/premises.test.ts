import { describe, expect, test } from 'vitest';
import { toYaml } from '../../src/repo/yaml.ts';
import { helmOnPath } from '../support/programs.ts';
import { app, argo, check, type Files, LOCAL, object, ROOT, SETTINGS, specOf } from './support.ts';

const SHOP = { ...ROOT, 'apps/shop.yaml': app('shop'), 'shop/settings.yaml': SETTINGS };
const chartAt = (path: string): Files => ({
  [`${path}/Chart.yaml`]: { apiVersion: 'v2', name: path.replace(/.*\//, ''), version: '1.0.0' },
});

describe("Argo CD's own cluster under another name", () => {
  const filesWith = (destination: Record<string, string>, permitted = 'home'): Files => ({
    ...ROOT,
    'bootstrap/project.yaml': argo('AppProject', 'web', {
      sourceRepos: ['*'],
      destinations: [{ name: permitted, namespace: '*' }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    }),
    'apps/set.yaml': argo('ApplicationSet', 'shop', {
      generators: [{ clusters: {} }],
      template: {
        metadata: { name: '{{name}}-shop' },
        spec: { ...specOf('shop', { project: 'web' }), destination: { ...destination, namespace: 'shop' } },
      },
    }),
    'shop/settings.yaml': SETTINGS,
  });
  const valuesWith = (clusterCredentials: Files[string]): Files => ({
    'install/values.yaml': { configs: { clusterCredentials } },
  });

  test.each([[[{ name: 'home', server: LOCAL }]], [{ home: { server: LOCAL } }]])(
    'is read from %j',
    async (entries) => {
      for (const destination of [{ name: '{{name}}' }, { server: '{{server}}' }] as Record<string, string>[]) {
        const { reported, clusters } = await check({ ...filesWith(destination), ...valuesWith(entries) });
        expect(reported).toEqual([]);
        expect(clusters[0]?.unitNames).toContain('Application argocd/home-shop');
      }
    },
  );

  test('leaves a misspelt name in a project an error', async () => {
    const files = { ...filesWith({ name: '{{name}}' }, 'hmoe'), ...valuesWith({ home: { server: LOCAL } }) };
    expect((await check(files)).reported).toEqual(['error project-forbids']);
  });

  test('is not the name of a remote cluster', async () => {
    const values = valuesWith({ home: { server: 'https://home.example.com' } });
    expect((await check({ ...filesWith({ name: '{{name}}' }), ...values })).reported).toEqual([
      'error project-forbids',
    ]);
  });
});

test.each([
  ['z-archive', 2],
  ['99_deprecated', 2],
  ['not-deployed-apps', 2],
  ['apps-disabled', 2],
  ['wiki.disabled', 2],
  ['mail-archive', 3],
  ['tls-disabled', 3],
])('with an Application in %s, the cluster has %d units', async (folder, units) => {
  const { clusters } = await check({ ...SHOP, [`${folder}/wiki.yaml`]: app('wiki'), 'wiki/a.yaml': SETTINGS });
  expect(clusters).toMatchObject([{ units }]);
});

test.each([
  [{ source: [specOf('shop').source ?? {}] }, 'rename source to sources'],
  [{ source: null, sources: specOf('shop').source ?? {} }, 'rename sources to source'],
])('sources of the wrong shape are named as such', async (spec, help) => {
  const { findings } = await check({ ...SHOP, 'apps/shop.yaml': app('shop', spec) });
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'build-error', severity: 'error', help }));
});

test('a plugin in an image may read a JSON file, and excuses no broken manifest', async () => {
  const sidecar = { 'install/patch.yaml': { containers: [{ command: ['/var/run/argocd/argocd-cmp-server'] }] } };
  const list = { ...SHOP, 'shop/inputs.json': '["a"]' };
  expect((await check(list)).reported).toEqual(['error build-error']);
  expect((await check({ ...list, ...sidecar })).reported).toEqual(['warning build-error']);
  const broken = { ...SHOP, 'shop/settings.yaml': `${toYaml(SETTINGS)}---\nknid: Secret\n` };
  expect((await check({ ...broken, ...sidecar })).reported).toEqual(['error build-error']);
});

test('a project that the root lacks too is reported on the root', async () => {
  const { findings } = await check({
    ...SHOP,
    'bootstrap/root.yaml': app('root', {
      project: 'web',
      source: { path: 'apps' },
      destination: { namespace: 'argocd' },
    }),
    'apps/shop.yaml': app('shop', { project: 'web' }),
  });
  expect(findings).toMatchObject([{ location: { file: 'bootstrap/root.yaml' } }]);
});

test('a folder that stayed behind is a copy, though the moved roots follow another branch', async () => {
  const rootsIn = (folder: string, targetRevision: string): Files => ({
    [`${folder}/root.yaml`]: app('root', { source: { path: 'apps', targetRevision } }),
    [`${folder}/argo.yaml`]: app('argo', { source: { path: 'kube/start/argo', targetRevision } }),
    [`${folder}/argo/settings.yaml`]: SETTINGS,
  });
  const rest = { 'apps/shop.yaml': app('shop'), 'shop/settings.yaml': SETTINGS };
  const { entries } = await check({ ...rest, ...rootsIn('start', 'main'), ...rootsIn('kube/start', 'next') });
  expect(entries).toEqual(['kube/start']);
});

describe.skipIf(!helmOnPath())('root charts', () => {
  const layer = (path: string, name: string): Files => ({
    ...chartAt(path),
    [`${path}/values.yaml`]: { site: 'none' },
    [`${path}/values-east.yaml`]: { site: 'east' },
    [`${path}/values-west.yaml`]: { site: 'west' },
    [`${path}/templates/app.yaml`]: app(name, { source: { path: `${name}/{{ .Values.site }}` } }),
    [`${name}/east/settings.yaml`]: SETTINGS,
    [`${name}/west/settings.yaml`]: SETTINGS,
  });

  test('share a cluster for each name of a values file', async () => {
    const { clusters } = await check({ ...layer('roots/web', 'shop'), ...layer('roots/office', 'mail') });
    expect(clusters.map(({ entry, units }) => `${entry} ${units}`)).toEqual(['roots#east 2', 'roots#west 2']);
  });

  test('stay apart if they conflict, or lie with their clusters', async () => {
    expect((await check({ ...layer('roots/a', 'shop'), ...layer('roots/b', 'shop') })).entries).toHaveLength(4);
    expect((await check({ ...layer('clusters/a', 'shop'), ...layer('clusters/b', 'mail') })).entries).toHaveLength(4);
  });

  test.each([
    ['tenant', 'warning invalid-object'],
    ['tennant', 'error invalid-object'],
  ])('may pass on a value that a sample names: %s', async (key, finding) => {
    const { reported } = await check({
      ...chartAt('root'),
      ...chartAt('shop'),
      'root/values.example.yaml': { parameters: { tenant: 'acme' } },
      'root/templates/app.yaml': app('shop'),
      'shop/templates/map.yaml': object('v1', 'ConfigMap', `shop-{{ .Values.${key} }}`),
    });
    expect(reported).toEqual([finding]);
  });

  test('cast doubt on an Application in their values that they do not render', async () => {
    const { findings } = await check({
      ...chartAt('root'),
      'root/README.md': 'A wrapper of argo/argocd-apps.',
      'root/values.yaml': { applications: [{ name: 'gone', ...specOf('gone') }] },
      'root/templates/map.yaml': SETTINGS,
      'root/shop.yaml': app('shop'),
      'shop/settings.yaml': SETTINGS,
    });
    expect(findings).toMatchObject([
      { severity: 'warning', doubt: expect.stringContaining('renders no Application gone') },
    ]);
  });
});
