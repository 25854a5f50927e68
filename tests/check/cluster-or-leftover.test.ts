import { describe, expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import { checked, configMap, deployment, entries, type Files, kustomization, object } from '../support/repos.ts';

const URL = 'https://git.example.test/acme/fleet';
const found = async (files: Files) => {
  const { clusters, passedOver } = await checked(files);
  return [entries(clusters), entries(passedOver)];
};
const each = (names: string[], files: (name: string) => Files): Files => Object.assign({}, ...names.map(files));
const application = (name: string, path: string, server = 'https://kubernetes.default.svc') =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
    spec: { project: 'default', source: { repoURL: URL, path }, destination: { server, namespace: 'default' } },
  });
const SHOP = { 'shop/all.yaml': configMap('default/shop') };

describe('an entry that applies nothing', () => {
  it('gives way to the next candidate', async () => {
    const files = {
      'helmfile.yaml': 'helmfiles:\n# - path: apps/helmfile.yaml\n',
      'shop/kustomization.yaml': { resources: ['all.yaml'] },
      'shop/all.yaml': deployment('default/shop'),
    };
    expect(await found(files)).toEqual([['shop'], ['helmfile.yaml']]);
  });
});

describe('Argo CD', () => {
  it('leaves out an Application that a kustomization comments out', async () => {
    const files = {
      ...SHOP,
      'config/kustomization.yaml': 'resources:\n- base/shop.yaml\n#- base/far.yaml\n',
      'config/base/shop.yaml': application('shop', 'shop'),
      'config/base/spare.yaml': application('spare', 'shop'),
      'config/base/far.yaml': application('far', 'shop', 'https://far.example.test'),
    };
    expect(await found(files)).toEqual([['config'], ['config/base/far.yaml']]);
  });

  it('tells clusters apart that are filed under different accounts', async () => {
    const clusters = ['a/clusters/east', 'b/clusters/west', 'c/clusters/north', 'd/clusters/south', 'e/clusters/up'];
    const files = each([...clusters, 'legacy'], (folder) => ({
      [`${folder}/apps/own.yaml`]: application(folder.replaceAll('/', '-'), 'shop'),
    }));
    expect(await found({ ...SHOP, ...files })).toEqual([
      clusters.map((folder) => `${folder}/apps`),
      ['legacy/apps/own.yaml'],
    ]);
  });

  it.each([
    ['', ['roots']],
    [' --context other', ['roots/one.yaml', 'roots/two.yaml']],
  ])('joins overlapping roots that a script applies in a row%s', async (flag, clusters) => {
    const files = each(['one', 'two'], (name) => ({
      [`roots/${name}.yaml`]: application(name, name),
      [`${name}/shop.yaml`]: application('shop', 'shop'),
    }));
    const script = `kubectl apply -f roots/one.yaml\nkubectl apply -f roots/two.yaml${flag}\n`;
    expect((await found({ ...SHOP, ...files, 'up.sh': script }))[0]).toEqual(clusters);
  });

  it.skipIf(!helmOnPath())('renders a root chart whose folder is no valid release name', async () => {
    const { clusters } = await checked({
      ...SHOP,
      '_start/Chart.yaml': { apiVersion: 'v2', name: 'start', version: '1.0.0' },
      '_start/templates/shop.yaml': application('shop', 'shop'),
    });
    expect(clusters.map(({ units }) => units)).toEqual([1]);
  });
});

describe('Flux', () => {
  const syncing = (folder: string, name: string, path = 'shop') => ({
    [`${folder}/kustomization.yaml`]: { resources: ['ks.yaml'] },
    [`${folder}/ks.yaml`]: kustomization(name, { path }),
  });

  it('splits a folder in clusters whose folders declare the same Kustomizations', async () => {
    const files = each(['east', 'west'], (name) => syncing(`clusters/aws/${name}`, 'shop'));
    expect((await found({ ...SHOP, ...files }))[0]).toEqual(['clusters/aws/east', 'clusters/aws/west']);
  });

  it('keeps a folder in clusters whole if its folders differ', async () => {
    const files = each(['east', 'west'], (name) => syncing(`clusters/aws/${name}`, name));
    expect((await found({ ...SHOP, ...files }))[0]).toEqual(['clusters/aws']);
  });

  it('passes over apps that are commented out, or that no site lists', async () => {
    const files = {
      ...SHOP,
      ...syncing('sites/home/start', 'apps', 'sites/home/apps'),
      'sites/home/apps/kustomization.yaml': 'resources:\n- shop\n# - ./wiki/\n',
      ...each(['sites/home/apps/shop', 'sites/home/apps/wiki', 'common/mail'], (folder) =>
        syncing(folder, folder.slice(-4)),
      ),
    };
    expect(await found(files)).toEqual([['sites/home/start'], ['common/mail', 'sites/home/apps/wiki']]);
  });

  it('takes a root that waits for the bootstrapped one for no cluster of its own', async () => {
    const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
      spec: { url: URL },
    });
    const files = {
      'main/flux-system/gotk-sync.yaml': [source, kustomization('flux-system', { path: 'main' })],
      'extra/sync.yaml': kustomization('extra', { path: 'extra', dependsOn: [{ name: 'flux-system' }] }),
    };
    expect(await found(files)).toEqual([['main'], ['extra']]);
  });
});

describe('a state file for Helmfile 0', () => {
  it('sees the values of the environments in its own part', async () => {
    const environments = ['east', 'west'].map((name) => `  ${name}:\n    values:\n    - app: ${name}\n`).join('');
    const { clusters } = await checked({
      'helmfile.yaml': `environments:\n${environments}releases:\n- name: {{ .Values.app }}\n  chart: ./chart\n`,
      'chart/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
      'chart/templates/all.yaml': configMap('default/shop'),
    });
    expect(clusters.map(({ entry, unitNames }) => [entry, unitNames?.join()])).toEqual([
      ['helmfile.yaml#east', expect.stringContaining('east')],
      ['helmfile.yaml#west', expect.stringContaining('west')],
    ]);
  });
});

describe('kustomizations', () => {
  const app = (folder: string): Files => ({
    [`${folder}/kustomization.yaml`]: { resources: ['all.yaml'] },
    [`${folder}/all.yaml`]: configMap(`default/${folder.replace(/\/overlays.*/, '').replace('/', '-')}`),
  });

  it('takes one version of each app: the one that a script names, or the newest', async () => {
    const files = each(['dns/overlays/v1.9', 'dns/overlays/v1.10', 'lb/overlays/v0.7', 'lb/overlays/v0.8'], app);
    expect(await found({ ...files, 'up.sh': 'LB=v0.7\n' })).toEqual([['.'], ['dns/overlays/v1.9', 'lb/overlays/v0.8']]);
  });

  it('takes a version that the apps share for a cluster', async () => {
    const files = each(['dns', 'lb'], (name) => each([`${name}/overlays/k8s-1.30`, `${name}/overlays/k8s-1.31`], app));
    expect(await found(files)).toEqual([['.#k8s-1.30', '.#k8s-1.31'], []]);
  });

  it.each([
    [{}, [['envs/prod'], ['envs/shared']]],
    [{ resource: ['all.yaml'] }, [['envs/prod', 'envs/shared'], []]],
  ])('passes over an environment of settings alone, and not a broken one: %j', async (more, expected) => {
    const stub = { 'envs/shared/kustomization.yaml': { namespace: 'shop', ...more } };
    expect(await found({ ...app('envs/prod'), ...stub })).toEqual(expected);
  });

  it('counts nested kustomizations as one app among plain folders', async () => {
    const plain = each(['a', 'b', 'c', 'd'], (name) => ({ [`${name}/all.yaml`]: configMap(`default/${name}`) }));
    expect(await found({ ...plain, ...app('dns'), ...app('dns/rbac') })).toEqual([['.'], []]);
  });

  it.each([
    ['shop', ['.']],
    ['.', ['argo']],
  ])('go before a lone Application only if it syncs a small part of them: %s', async (path, clusters) => {
    const resources = ['shop', 'wiki', 'mail', 'dns'];
    const files = { ...each(resources, app), 'kustomization.yaml': { resources } };
    expect((await found({ ...files, 'argo/shop.yaml': application('shop', path) }))[0]).toEqual(clusters);
  });
});

it('allows that Argo CD syncs the top-level kustomization beside a lone Application', async () => {
  const resources = ['shop', 'wiki', 'mail', 'dns'];
  const files = {
    ...each(resources, (name) => ({
      [`${name}/kustomization.yaml`]: { resources: ['all.yaml'] },
      [`${name}/all.yaml`]: configMap(`default/${name}`),
    })),
    'kustomization.yaml': { resources: [...resources, 'queue.yaml'] },
    'queue.yaml': [
      object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'queues.example.test', {
        spec: {
          group: 'example.test',
          scope: 'Namespaced',
          names: { kind: 'Queue', plural: 'queues' },
          versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
        },
      }),
      object('example.test/v1', 'Queue', 'default/orders'),
    ],
  };
  const severities = async (more: Files) =>
    (await checked({ ...files, ...more })).findings
      .filter(({ rule }) => rule === 'missing-kind')
      .map(({ severity }) => severity);
  expect(await severities({})).toEqual(['error']);
  expect(await severities({ 'argo/shop.yaml': application('shop', 'shop') })).toEqual(['warning']);
});

describe('below a helmfile that includes the states of its apps', () => {
  const apps = ['shop', 'blog', 'wiki'];
  const child = (name: string): Files => ({
    [`apps/${name}/helmfile-part.yaml`]: { releases: [{ name, chart: `oci://charts.example.test/${name}` }] },
  });
  const ROOT = {
    'helmfile.yaml': { helmfiles: apps.map((name) => `apps/${name}/helmfile-part.yaml`) },
    ...each(apps, child),
  };

  it('passes over a state of the same name that is left out, unless a command runs it', async () => {
    const files = { ...ROOT, ...child('chat') };
    expect(await found(files)).toEqual([['helmfile.yaml'], ['apps/chat/helmfile-part.yaml']]);
    const script = { 'deploy.sh': 'helmfile sync\nhelmfile -f apps/chat/helmfile-part.yaml sync\n' };
    expect(await found({ ...files, ...script })).toEqual([['.'], []]);
  });

  it('passes over a state that runs one of them alone', async () => {
    const files = { ...ROOT, 'apps/shop/helmfile.yaml': { helmfiles: ['helmfile-part.yaml'] } };
    expect(await found(files)).toEqual([['helmfile.yaml'], ['apps/shop/helmfile.yaml']]);
  });
});
