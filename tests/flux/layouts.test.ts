import { describe, expect, it } from 'vitest';
import { checked, configMap, type Files, kustomization, object } from '../support/repos.ts';

const entries = async (files: Files, paths: string[] = []) =>
  (await checked(files, paths)).clusters.map(({ entry }) => entry);
const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
  spec: { interval: '1m', url: 'https://git.example.com/home' },
});
const instance = (path: string) =>
  object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux-system/flux', {
    spec: { sync: { kind: 'GitRepository', url: 'https://git.example.com/home', path } },
  });
const unoperated = (home: string): Files => ({
  [`${home}/flux/cluster/ks.yaml`]: kustomization('apps', { path: `./${home}/apps` }),
  [`${home}/apps/settings.yaml`]: configMap('default/settings'),
});
const operated = (home: string): Files => ({
  ...unoperated(home),
  [`${home}/apps/flux.yaml`]: instance(`${home}/flux/cluster`),
});
const bootstrapped = (path: string): Files => ({
  [`${path}/flux-system/gotk-sync.yaml`]: [source, kustomization('flux-system', { path })],
});

describe('Kustomizations with no root', () => {
  const app = (name: string, environment: string, unit = `${name}-${environment}`): Files => ({
    [`apps/${name}/${environment}/ks.yaml`]: kustomization(unit, { path: `./apps/${name}/base` }),
    [`apps/${name}/base/settings.yaml`]: configMap(`default/${name}`),
  });

  it('are a cluster for each environment of the apps', async () => {
    const files = { ...app('shop', 'dev'), ...app('shop', 'prod'), ...app('blog', 'dev'), ...app('blog', 'prod') };
    const { clusters, brief } = await checked(files);
    expect(clusters.map(({ entry, units }) => [entry, units])).toEqual([
      ['apps#dev', 4],
      ['apps#prod', 4],
    ]);
    expect(brief).toEqual([]);
    expect(await entries(files, ['apps#prod'])).toEqual(['apps#prod']);
  });

  it('are so too if each applies its own folder', async () => {
    const folders = ['shop/dev', 'shop/prod', 'blog/dev', 'blog/prod'];
    const own = (folder: string) => kustomization(folder.slice(0, 4), { path: `./apps/${folder}` });
    const files = Object.fromEntries(folders.map((folder) => [`apps/${folder}/ks.yaml`, own(folder)]));
    expect(await entries(files)).toEqual(['apps#dev', 'apps#prod']);
    expect(await entries(files, ['apps#dev'])).toEqual(['apps#dev']);
  });

  it('stay apart if they collide', async () => {
    const files = { ...app('east', 'prod', 'all'), ...app('west', 'prod', 'all') };
    expect(await entries(files)).toEqual(['apps/east/prod', 'apps/west/prod']);
  });

  it('are a cluster for each host that has layers', async () => {
    const host = (name: string): Files => ({
      [`${name}/infra/dns.yaml`]: kustomization('dns'),
      [`${name}/apps/blog.yaml`]: kustomization('blog'),
    });
    const parts = { 'dns/a.yaml': configMap('default/dns'), 'blog/a.yaml': configMap('default/blog') };
    expect(await entries({ ...host('oak'), ...host('elm'), ...parts })).toEqual(['elm', 'oak']);
  });
});

describe('an old root', () => {
  const current = operated('kubernetes');

  it('is passed over if it holds the path of the FluxInstance', async () => {
    const config = { 'kubernetes/flux/config/a.yaml': [source, kustomization('cluster', { path: 'kubernetes/flux' })] };
    for (const old of [config, bootstrapped('kubernetes/flux')])
      expect(await entries({ ...current, ...old })).toEqual(['kubernetes/flux/cluster']);
  });

  it('is passed over if its folders are gone', async () => {
    const old = { ...bootstrapped('old1/base'), 'old1/base/core.yaml': kustomization('core', { path: './old1/core' }) };
    expect(await entries({ ...current, ...old })).toEqual(['kubernetes/flux/cluster']);
    const inUse = { ...current, ...old, 'old1/core/a.yaml': configMap('default/core') };
    expect(await entries(inUse)).toEqual(['kubernetes/flux/cluster', 'old1/base']);
  });

  it('is not a broken cluster of the same layout', async () => {
    const broken = { ...bootstrapped('clusters/edge'), 'clusters/edge/a.yaml': kustomization('gone') };
    const main = { 'clusters/main/flux.yaml': instance('clusters/main') };
    expect(await entries({ ...main, ...broken })).toEqual(['clusters/edge', 'clusters/main']);
    expect(await entries({ ...current, ...main, ...broken })).toContain('clusters/edge');
  });
});

describe('clusters in kubernetes/NAME', () => {
  it.each([
    ['edge', unoperated],
    ['test', operated],
  ])('include %s', async (name, layout) => {
    const found = await entries({ ...operated('kubernetes/core'), ...layout(`kubernetes/${name}`) });
    expect(found).toEqual(['kubernetes/core/flux/cluster', `kubernetes/${name}/flux/cluster`]);
  });
});
