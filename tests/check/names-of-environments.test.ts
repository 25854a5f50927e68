import { describe, expect, it } from 'vitest';
import { checked, configMap, deployment, type Files, kustomization } from '../support/repos.ts';

const entries = async (...files: Files[]) =>
  (await checked(Object.assign({}, ...files))).clusters.map(({ entry }) => entry).sort();
const plain = (folder: string, name: string): Files => ({
  [`${folder}/kustomization.yaml`]: { resources: ['all.yaml'] },
  [`${folder}/all.yaml`]: deployment(`default/${name}`),
});
const app = (name: string, ...overlays: string[]): Files => ({
  ...plain(`${name}/base`, name),
  ...Object.fromEntries(
    overlays.map((path) => [
      `${name}/${path}/kustomization.yaml`,
      { resources: [`${path.replace(/[^/]+/g, '..')}/base`] },
    ]),
  ),
});
const both = (...overlays: string[]): Files => ({ ...app('shop', ...overlays), ...app('blog', ...overlays) });

describe('kustomizations', () => {
  it('called test or local are an environment if they deploy what prod does', async () => {
    expect(await entries(both('local', 'prod'))).toEqual(['.#local', '.#prod']);
    const database = { 'test/kustomization.yaml': { resources: ['all.yaml', 'db.yaml', 'cache.yaml'] } };
    const more = { 'test/db.yaml': deployment('default/db'), 'test/cache.yaml': deployment('default/cache') };
    expect(await entries(plain('prod', 'shop'), plain('test', 'shop'), database, more)).toEqual(['prod', 'test']);
    expect(await entries(plain('prod', 'shop'), plain('local', 'probe'))).toEqual(['.']);
  });

  it('called test are an environment if they have all the files of prod', async () => {
    const names = ['a.yaml', 'b.yaml', 'c.yaml'];
    const copy = (folder: string): Files => ({
      [`${folder}/kustomization.yaml`]: { resources: names },
      ...Object.fromEntries(names.map((name) => [`${folder}/${name}`, configMap(`default/${folder}-${name}`)])),
    });
    expect(await entries(copy('prod'), copy('test'))).toEqual(['prod', 'test']);
  });

  it('share an environment that apps spell differently', async () => {
    const blog = app('blog', 'overlays/development', 'overlays/production');
    const wiki = app('wiki', 'overlays/wiki-dev', 'overlays/wiki-prod');
    expect(await entries(app('shop', 'overlays/dev', 'overlays/prod'), blog, wiki)).toEqual(['.#dev', '.#prod']);
    expect(await entries(both('overlays/stage', 'overlays/staging'))).toEqual(['.#stage', '.#staging']);
  });

  it("of one tenant join the environment that ends the tenant's name", async () => {
    const apps = both('overlays/test', 'overlays/prod');
    expect(await entries(apps, app('wiki', 'overlays/acme-test'))).toEqual(['.#prod', '.#test']);
    expect(await entries(apps, app('wiki', 'overlays/pre-prod'))).toHaveLength(3);
  });

  it('in a common folder go onto each environment', async () => {
    const envs = [plain('envs/common', 'dns'), plain('envs/dev', 'shop'), plain('envs/prod', 'shop')];
    expect(await entries(...envs)).toEqual(['envs#dev', 'envs#prod']);
  });

  it('make one cluster of each variant that several apps have', async () => {
    expect(await entries(both('north', 'south'))).toEqual(['.#north', '.#south']);
    const regions = both('overlays/dev', 'overlays/prod/eu', 'overlays/prod/us');
    expect(await entries(regions)).toEqual(['.#dev', '.#prod-eu', '.#prod-us']);
  });
});

describe('Flux with no bootstrap file', () => {
  const settings = { 'app/settings.yaml': configMap('default/settings') };

  it('starts at a root that one of its own apps declares', async () => {
    const files = {
      'k8s/clusters/home/apps.yaml': kustomization('apps', { path: './k8s/apps' }),
      'k8s/apps/flux.yaml': kustomization('flux', { path: './k8s/flux' }),
      'k8s/flux/root.yaml': kustomization('flux-system', { path: './k8s/clusters/home' }),
    };
    expect(await entries(files)).toEqual(['k8s/clusters/home']);
  });

  it('may have a file for each cluster', async () => {
    const files = { 'clusters/one.yaml': kustomization('app'), 'clusters/two.yaml': kustomization('app') };
    expect(await entries(files, settings)).toEqual(['clusters/one.yaml', 'clusters/two.yaml']);
    const twice = { 'clusters/one/a.yaml': kustomization('app'), 'clusters/one/b.yaml': kustomization('app') };
    expect(await entries(twice, settings)).toEqual(['clusters/one']);
  });

  it('may have a file that starts each cluster', async () => {
    const start = (name: string): Files => ({
      [`start/${name}.yaml`]: [configMap('flux-system/settings'), kustomization(name, { path: `./clusters/${name}` })],
      [`clusters/${name}/app.yaml`]: kustomization('app'),
    });
    expect(await entries(start('one'), start('two'), settings)).toEqual(['start/one.yaml', 'start/two.yaml']);
  });

  it.each(['common', 'cluster-template'])('passes over clusters/%s', async (name) => {
    const files = {
      [`clusters/${name}/app.yaml`]: kustomization('app'),
      'clusters/one/app.yaml': kustomization('app'),
    };
    expect(await entries(files, settings)).toEqual(['clusters/one']);
  });

  it('joins the layers of an environment', async () => {
    const layers = (name: string): Files => ({
      [`flux/${name}/apps/app.yaml`]: kustomization('app'),
      [`flux/${name}/infra/dns.yaml`]: kustomization('dns'),
    });
    const dns = { 'dns/zone.yaml': configMap('default/zone') };
    expect(await entries(layers('dev'), layers('prod'), settings, dns)).toEqual(['flux/dev', 'flux/prod']);
  });
});
