import { describe, expect, test } from 'vitest';
import { toYaml } from '../../src/repo/yaml.ts';
import { helmOnPath } from '../support/programs.ts';
import { app, check, type Files, ROOT, SETTINGS } from './support.ts';

const GUIDE = 'This is how the cluster at home is run. '.repeat(5);
const shown = (command: string): Files => ({ 'README.md': `${GUIDE}\n\n\`\`\`sh\n${command}\n\`\`\`\n` });

describe('an Application whose path is gone', () => {
  const beside = (name: string, path = `apps/${name}`): Files => ({
    [`apps/${name}/application.yaml`]: app(name, { source: { path } }),
    [`apps/${name}/kustomization.yaml`]: { resources: ['settings.yaml'] },
    [`apps/${name}/settings.yaml`]: SETTINGS,
  });

  test('is an error where no root applies the Applications', async () => {
    const files = { 'README.md': GUIDE, 'apps/blog.yaml': app('blog'), 'apps/shop.yaml': app('shop') };
    expect((await check({ ...files, 'shop/settings.yaml': SETTINGS })).reported).toEqual(['error wrong-path']);
  });

  test('is still checked where each lies beside the kustomization that it syncs', async () => {
    const { reported } = await check({ ...beside('shop'), ...beside('wiki'), ...beside('blog', 'apps/bolg') });
    expect(reported).toEqual(['error wrong-path']);
  });
});

describe('a root that has lost the paths of its Applications', () => {
  const names = ['blog', 'shop', 'wiki'];
  const each = (filesOf: (name: string) => Files): Files => Object.assign({}, ...names.map(filesOf));
  const old = { ...ROOT, ...each((name) => ({ [`apps/${name}.yaml`]: app(name) })) };
  const moved = each((name) => ({
    [`platform/argo/${name}.yaml`]: app(name, { source: { path: `services/${name}` } }),
    [`services/${name}/settings.yaml`]: SETTINGS,
  }));

  test('gives way to the one that has them now', async () => {
    const { entries, reported } = await check({
      ...old,
      ...moved,
      ...shown('kubectl apply -f platform/argo/shop.yaml'),
    });
    expect(entries).toEqual(['platform/argo']);
    expect(reported).toEqual([]);
  });

  test('does not give way to a copy that nothing names', async () => {
    expect((await check({ ...old, ...moved })).reported).toContain('error wrong-path');
  });
});

describe.skipIf(!helmOnPath())('a root chart whose defaults give no repoURL', () => {
  const template = toYaml(app('shop', { source: { repoURL: 'URL' } })).replace('URL\n', '{{ .url }}\n');
  const files = {
    'start/Chart.yaml': { apiVersion: 'v2', name: 'start', version: '1.0.0' },
    'start/values.yaml': { sites: [{ name: 'sample' }] },
    'start/templates/apps.yaml': `{{- range .Values.sites }}\n${template}{{- end }}\n`,
  };

  test('may get it from whatever installs it', async () => {
    expect((await check(files)).reported).toEqual(['warning build-error']);
  });

  test('fails if a command installs it as it is', async () => {
    expect((await check({ ...files, 'up.sh': 'helm install start ./start\n' })).reported).toEqual([
      'error build-error',
    ]);
  });
});

describe('an Application in a base', () => {
  const overlay = { resources: ['../../base'] };
  const based = (name: string, path: string): Files => ({
    [`catalog/${name}/base/app.yaml`]: app(name, { source: { path } }),
    [`catalog/${name}/base/kustomization.yaml`]: { resources: ['app.yaml'] },
    [`catalog/${name}/overlays/home/kustomization.yaml`]: overlay,
  });
  const rootOf = (...names: string[]): Files => ({
    ...ROOT,
    'apps/kustomization.yaml': { resources: names.map((name) => `../catalog/${name}/overlays/home`) },
  });
  const shop = { ...based('shop', 'shop'), 'shop/settings.yaml': SETTINGS };
  const files = { ...shop, ...based('clock', 'gone') };

  test('may not be in use if the root leaves its overlay out', async () => {
    expect((await check({ ...files, ...rootOf('shop') })).reported).toEqual(['warning wrong-path']);
  });

  test.each([
    ['the root applies it', rootOf('shop', 'clock')],
    ['a command applies it', { ...rootOf('shop'), ...shown('kubectl apply -k catalog/clock/overlays/home') }],
    ['there is no root', {}],
  ])('has errors if %s', async (_, more) => {
    expect((await check({ ...files, ...more })).reported).toEqual(['error wrong-path']);
  });

  test('is not deployed again by an overlay for another Argo CD', async () => {
    const { entries, clusters } = await check({
      ...files,
      ...rootOf('shop', 'clock'),
      'catalog/shop/overlays/attic/kustomization.yaml': { ...overlay, namespace: 'old-argo' },
    });
    expect(entries).toEqual(['bootstrap']);
    expect(clusters[0]?.unitNames.join()).not.toContain('old-argo');
  });
});
