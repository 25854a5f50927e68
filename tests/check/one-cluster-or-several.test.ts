import { describe, expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import { checked, configMap, deployment, type Files, kustomization, object, release } from '../support/repos.ts';

const URL = 'https://git.example.test/acme/fleet';
const entries = (list: readonly { entry: string }[] = []) => list.map(({ entry }) => entry);
const found = async (files: Files) => {
  const { clusters, passedOver } = await checked(files);
  return [entries(clusters), entries(passedOver)];
};
const errorsIn = async (files: Files) =>
  (await checked(files)).findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
const each = (names: string[], files: (name: string) => Files): Files => Object.assign({}, ...names.map(files));
const listing = (folder: string, ...resources: string[]) => ({ [`${folder}/kustomization.yaml`]: { resources } });
const app = (folder: string, name: string) => ({
  ...listing(folder, 'all.yaml'),
  [`${folder}/all.yaml`]: deployment(`default/${name}`),
});
const application = (name: string, path: string, repoURL = URL) =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
    spec: {
      project: 'default',
      source: { repoURL, path },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'default' },
      syncPolicy: { automated: {} },
    },
  });
const chart = (folder: string) => ({ [`${folder}/Chart.yaml`]: { apiVersion: 'v2', name: 'root', version: '1.0.0' } });

describe('kustomizations', () => {
  it.each(['cluster', 'overlays', 'sites'])('of unrelated apps in %s are one cluster', async (parent) => {
    expect(await found(each(['mail', 'wiki'], (name) => app(`${parent}/${name}`, name)))).toEqual([[parent], []]);
  });

  it.each(['cluster', 'overlays'])('of one base in %s are a cluster each', async (parent) => {
    const overlays = each(['east', 'west'], (name) => listing(`${parent}/${name}`, '../../base'));
    expect(await found({ ...app('base', 'shop'), ...overlays })).toEqual([[`${parent}/east`, `${parent}/west`], []]);
  });

  it('that only gather the bases of an environment are a cluster if a command applies them', async () => {
    const files = { ...app('shop', 'shop'), ...listing('.', 'shop'), ...listing('envs/live', '../../shop') };
    expect(await found(files)).toEqual([['envs/live'], ['.']]);
    expect(await found({ ...files, 'up.sh': 'kubectl apply -k .\n' })).toEqual([['.', 'envs/live'], []]);
  });

  it("give no error beside Rancher Fleet's file, which a manifest of that name is not", async () => {
    const broken = listing('shop', 'absent.yaml');
    const fleet = { ...broken, 'shop/fleet.yaml': 'defaultNamespace: shop\n' };
    expect(await errorsIn(fleet)).toEqual([]);
    expect(JSON.stringify((await checked(fleet)).clusters)).toContain('shop/fleet.yaml is for Rancher Fleet');
    expect(await errorsIn({ ...broken, 'shop/fleet.yaml': configMap('default/fleet') })).toHaveLength(1);
  });
});

describe('Flux', () => {
  const root = { 'cluster/main/flux-system/gotk-sync.yaml': kustomization('flux-system', { path: './cluster/main' }) };
  const wiki = { 'cluster/wiki/release.yaml': release('default/wiki', 'wiki', '1.0.0') };

  it('follows a path that a patch sets', async () => {
    const clusters = each(['dev', 'prod'], (name) => ({
      [`clusters/${name}/kustomization.yaml`]: {
        resources: ['../../sync'],
        patches: [{ patch: JSON.stringify(kustomization('control', { path: `./clusters/${name}/control` })) }],
      },
      [`clusters/${name}/control/shop.yaml`]: kustomization('shop'),
    }));
    const sync = {
      ...listing('sync', 'a.yaml'),
      'sync/a.yaml': kustomization('control', { path: './clusters/dev/control' }),
    };
    expect(await found({ ...app('shop', 'shop'), ...sync, ...clusters })).toEqual([
      ['clusters/dev', 'clusters/prod'],
      [],
    ]);
  });

  it.skipIf(!helmOnPath())('follows the Kustomizations that a chart renders', async () => {
    const spec = { chart: './charts/all', sourceRef: { kind: 'GitRepository', name: 'flux-system' } };
    const files = {
      ...root,
      ...wiki,
      ...chart('charts/all'),
      'charts/all/templates/all.yaml': kustomization('wiki', { path: '{{ `./cluster/wiki` }}' }),
      'cluster/main/all.yaml': release('flux-system/all', 'all', '1.0.0', { chart: { spec } }),
    };
    expect(await found(files)).toEqual([['cluster/main'], []]);
  });

  it('takes a folder beside a root for a cluster only if it is laid out like one', async () => {
    const apps = each(['main', 'nas'], (name) => ({ [`cluster/${name}/apps.yaml`]: kustomization('shop') }));
    const files = { ...root, ...wiki, ...apps, ...app('shop', 'shop') };
    expect(await found(files)).toEqual([['cluster/main', 'cluster/nas'], ['cluster/wiki']]);
  });
});

describe('Argo CD', () => {
  it('tells twin roots from a catalogue, however many Applications lie around them', async () => {
    const names = [...'abcdef'];
    const sites = each(['acme-main', 'acme-inner', 'acme-sample'], (site) => ({
      [`${site}/bootstrap.yaml`]: application('bootstrap', `sets/${site}`),
      [`sets/${site}/all.yaml`]: names.map((name) => application(name, 'shop')),
      ...each([...names, ...'ghij'], (name) => ({
        [`${site}/${name}/${site}.yaml`]: application(`${site}-${name}`, 'shop'),
      })),
    }));
    const [clusters] = await found({ ...app('shop', 'shop'), ...sites });
    expect(clusters).toEqual(['acme-inner', 'acme-main']);
  });

  it('gives no error for an Application that the kustomization beside it leaves out', async () => {
    const apps = each(['one', 'two', 'three'], (name) => ({ [`apps/${name}.yaml`]: application(name, 'shop') }));
    const files = { ...app('shop', 'shop'), ...apps, 'apps/gone.yaml': application('gone', 'gone') };
    expect((await errorsIn({ ...files, ...listing('apps', 'one.yaml', 'absent.yaml') })).join()).not.toContain('gone');
    expect((await errorsIn({ ...files, ...listing('apps', 'one.yaml', 'gone.yaml') })).join()).toContain('gone');
    const rooted = { ...files, ...listing('apps', 'gone.yaml'), 'apps/all.yaml': application('all', 'apps') };
    expect((await errorsIn(rooted)).join()).toContain('gone');
  });

  it('lists an overlay of several apps that no Application syncs', async () => {
    const files = each(['a', 'b', 'c'], (name) => ({
      ...each(['big', 'small'], (site) => app(`${name}/overlays/${site}`, name)),
      [`apps/${name}.yaml`]: application(name, `${name}/overlays/big`),
    }));
    const result = await found({ ...files, 'root.yaml': application('root', 'apps') });
    expect(result[1]).toEqual(['a/overlays/small']);
  });

  it.skipIf(!helmOnPath())('renders a root chart with the values of the helmfile that installs it', async () => {
    const result = await checked({
      ...chart('root'),
      'root/values.yaml': { url: '' },
      'root/templates/root.yaml': application('root', 'live', '{{ .Values.url }}'),
      'helmfile.yaml': { releases: [{ name: 'root', namespace: 'argocd', chart: './root', values: [{ url: URL }] }] },
    });
    expect([entries(result.clusters), entries(result.passedOver)]).toEqual([['helmfile.yaml'], ['root']]);
    expect(JSON.stringify(result.findings)).not.toContain('names no repoURL');
  });
});
