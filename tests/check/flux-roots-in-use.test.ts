import { describe, expect, it } from 'vitest';
import { checked, configMap, type Files, kustomization, object } from '../support/repos.ts';

const source = (name: string) =>
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', `flux-system/${name}`, {
    spec: { interval: '1m', url: 'https://git.example.test/acme/fleet' },
  });
const from = (name: string, kind = 'GitRepository') => ({ sourceRef: { kind, name } });
const synced = (folder: string, path = folder) => ({
  [`${folder}/flux-system/gotk-sync.yaml`]: [
    source('flux-system'),
    kustomization('flux-system', { path: `./${path}` }),
  ],
});
const entries = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);
const wrongPaths = async (files: Files, file: string) =>
  (await checked(files)).findings
    .filter(({ rule, location }) => rule === 'wrong-path' && location.file === file)
    .map(({ severity }) => severity);
const bootstrap = (path: string) => ({ 'up.sh': `flux bootstrap github --path=${path}\n` });

describe('a root that a command applies inside a bootstrapped folder', () => {
  const files = {
    ...synced('k8s'),
    'k8s/flux/start/root.yaml': [source('fleet'), kustomization('root', { path: './k8s/flux', ...from('fleet') })],
  };
  const applied = (path: string) => ({ ...files, 'start.sh': `kubectl apply -f ${path}/flux/start/root.yaml\n` });

  it.each(['k8s', '$DIR'])('is the cluster when it is applied from %s', async (path) => {
    expect(await entries(applied(path))).toEqual(['k8s/flux']);
  });

  it('is a part while the bootstrap is shown, or no command applies it', async () => {
    expect(await entries({ ...applied('k8s'), ...bootstrap('k8s') })).toEqual(['k8s']);
    expect(await entries(files)).toEqual(['k8s']);
  });
});

describe('a lone path that exists only below a sub-folder', () => {
  const file = 'deploy/clusters/dev/apps.yaml';
  const files = (kind: string) => ({
    [file]: kustomization('apps', { path: 'apps/dev', ...from('flux-system', kind) }),
    'deploy/apps/dev/shop.yaml': configMap('default/shop'),
  });

  it('shows where an artifact starts', async () => {
    expect(await wrongPaths(files('OCIRepository'), file)).toEqual([]);
  });

  it('is wrong for a Git repository', async () => {
    expect(await wrongPaths(files('GitRepository'), file)).toEqual(['error']);
  });
});

describe('a root whose path an overlay sets', () => {
  const base = (folder: string) => ({
    [`${folder}/root.yaml`]: [source('fleet'), kustomization('root', { path: './placeholder', ...from('fleet') })],
    [`${folder}/kustomization.yaml`]: 'resources: [root.yaml]\n',
  });
  const overlay = (listed: string) =>
    JSON.stringify({
      resources: [listed],
      patches: [{ target: { name: 'root' }, patch: '[{"op":"replace","path":"/spec/path","value":"./clusters/one"}]' }],
    });

  it('is the only unit of one cluster, though another folder starts it', async () => {
    const { clusters } = await checked({
      ...base('lib/flux'),
      ...base('start/base'),
      'clusters/one/flux/kustomization.yaml': overlay('../../../lib/flux'),
      'start/one/kustomization.yaml': overlay('../base'),
    });
    expect(clusters.map(({ entry, unitNames }) => [entry, unitNames])).toEqual([
      ['clusters/one', ['Kustomization flux-system/root']],
    ]);
  });
});

describe('a cluster beside others that are in use', () => {
  const cluster = (name: string, path = `./apps/${name}`) => ({
    ...synced(`clusters/${name}`),
    [`clusters/${name}/apps.yaml`]: kustomization('apps', { path }),
  });
  const file = 'clusters/spare/apps.yaml';
  const files = {
    ...cluster('north'),
    ...cluster('west'),
    ...cluster('spare'),
    'apps/north/shop.yaml': configMap('default/shop'),
    'apps/west/shop.yaml': configMap('default/shop'),
  };

  it.each([
    ['blank', { 'clusters/spare/flux-system/gotk-sync.yaml': '# to be filled in\n' }],
    ['stale', synced('clusters/spare', 'elsewhere/first')],
  ])('is doubted if its sync file is %s and only another is started', async (_, sync) => {
    expect(await wrongPaths({ ...files, ...sync, ...bootstrap('clusters/north') }, file)).toEqual(['warning']);
    expect(await wrongPaths({ ...files, ...sync, ...bootstrap('clusters/$NAME') }, file)).toEqual(['error']);
    expect(await wrongPaths({ ...files, ...sync }, file)).toEqual(['error']);
  });

  it('is doubted if its overlay is gone and pages name only the others', async () => {
    expect(await wrongPaths({ ...files, 'README.md': 'We run north and west.' }, file)).toEqual(['warning']);
    expect(await wrongPaths({ ...files, 'README.md': 'We run north, west and spare.' }, file)).toEqual(['error']);
    expect(await wrongPaths({ ...files, ...bootstrap('clusters/north') }, file)).toEqual(['error']);
  });

  it('keeps a typo as an error', async () => {
    const typo = { ...cluster('spare', './apps/spar'), 'apps/spare/shop.yaml': configMap('default/shop') };
    expect(await wrongPaths({ ...files, ...typo, 'README.md': 'We run north and west.' }, file)).toEqual(['error']);
  });
});
