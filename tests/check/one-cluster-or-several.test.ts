import { describe, expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import {
  checked,
  configMap,
  deployment,
  entries,
  type Files,
  kustomization,
  object,
  release,
} from '../support/repos.ts';

const URL = 'https://git.example.test/acme/fleet';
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

  it('inside an overlay are parts of its cluster, unless it comments them out', async () => {
    const files = each(['dev', 'prod'], (name) => ({
      ...app(`overlays/${name}`, 'shop'),
      ...app(`overlays/${name}/database`, 'database'),
      ...app(`overlays/${name}/cache`, 'cache'),
      [`overlays/${name}/kustomization.yaml`]: 'resources:\n- all.yaml\n# - cache\n',
    }));
    expect(await found(files)).toEqual([
      ['overlays/dev', 'overlays/prod'],
      ['overlays/dev/cache', 'overlays/prod/cache'],
    ]);
    expect(JSON.stringify((await checked(files)).clusters[0])).toContain('overlays/dev/database');
  });

  it('that cannot be built are a cluster each if they list the same base and keep its names', async () => {
    const files = (more: (name: string) => object) => ({
      ...app('base', 'shop'),
      '.gitignore': 'secret.yaml\n',
      ...each(['mac', 'linux'], (name) => ({
        [`local/${name}/kustomization.yaml`]: { resources: ['../../base', 'secret.yaml'], ...more(name) },
      })),
    });
    expect(await found(files(() => ({})))).toEqual([['local/linux', 'local/mac'], []]);
    expect(await found(files((name) => ({ namePrefix: name })))).toEqual([['local'], []]);
  });

  it('that are empty are placeholders, unless they have manifests to list or a command applies them', async () => {
    const files = { ...app('apps/mail', 'mail'), ...app('apps/wiki', 'wiki'), 'apps/chat/kustomization.yaml': '' };
    expect(await found(files)).toEqual([['apps'], ['apps/chat']]);
    expect(await errorsIn(files)).toEqual([]);
    expect(await errorsIn({ ...files, 'apps/chat/all.yaml': deployment('default/chat') })).toHaveLength(1);
    expect(await errorsIn({ ...files, 'up.sh': 'kubectl apply -k apps/chat\n' })).toHaveLength(1);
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

describe('a default Helmfile environment that fails', () => {
  const files = (command: string) => ({
    'helmfile.yaml.gotmpl': [
      'environments:',
      '  default: { values: [{ size: 1 }] }',
      '  lab: { values: [{ team: blue }] }',
      '---',
      'releases:',
      '- { name: shop, chart: oci://charts.example.test/shop, namespace: "{{ .Values.team }}" }',
    ].join('\n'),
    'up.sh': `${command}\n`,
  });

  it('is a cluster with no errors if it is the only one that commands run', async () => {
    expect(await found(files('helmfile sync'))).toEqual([['helmfile.yaml.gotmpl', 'helmfile.yaml.gotmpl#lab'], []]);
    expect(await errorsIn(files('helmfile sync'))).toEqual([]);
  });

  it.each(['helmfile -e lab sync', 'export HELMFILE_ENVIRONMENT=lab\nhelmfile sync'])(
    'is none with %j',
    async (run) => {
      expect(await found(files(run))).toEqual([['helmfile.yaml.gotmpl#lab'], []]);
    },
  );
});
