import { describe, expect, it } from 'vitest';
import { checked, configMap, deployment, type Files, kustomization, object } from '../support/repos.ts';

const entries = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);
const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
  spec: { interval: '1m', url: 'https://git.example.test/acme/fleet' },
});
const root = (path?: string) => kustomization('flux-system', { path });

describe('a sync file', () => {
  const overlay = (name: string, base: string) => ({
    [`clusters/${name}/flux-system/kustomization.yaml`]: {
      resources: [`../../${base}/flux-system`],
      patches: [
        { target: { kind: 'Kustomization' }, patch: `- {op: add, path: /spec/path, value: ./clusters/${name}}` },
      ],
    },
  });
  const synced = (name: string, path?: string) => ({
    [`clusters/${name}/flux-system/gotk-sync.yaml`]: [source, root(path)],
    [`clusters/${name}/flux-system/kustomization.yaml`]: { resources: ['gotk-sync.yaml'] },
  });

  it.each([undefined, './clusters/base'])(
    'that is a base with the path %s gives a cluster for each overlay',
    async (path) => {
      const files = { ...synced('base', path), ...overlay('north', 'base'), ...overlay('south', 'base') };
      expect(await entries(files)).toEqual(['clusters/north', 'clusters/south']);
    },
  );

  it('stays the root of its own cluster if another builds on it', async () => {
    const files = { ...synced('north', './clusters/north'), ...overlay('south', 'north') };
    expect(await entries(files)).toEqual(['clusters/north', 'clusters/south']);
  });

  it('has the Kustomization that applies it as its root, wherever that stands', async () => {
    const files = {
      'clusters/main/flux-system/gotk-sync.yaml': [source, kustomization('shop'), root('./clusters/main')],
      'shop/all.yaml': configMap('default/shop'),
    };
    expect(await entries(files)).toEqual(['clusters/main']);
  });
});

it('passes over the unused sibling of a part that a cluster applies', async () => {
  const files = {
    'clusters/main/teams.yaml': kustomization('teams', { path: './teams/dev' }),
    'teams/dev/shop.yaml': kustomization('shop'),
    'teams/prod/shop.yaml': kustomization('shop'),
    'shop/all.yaml': configMap('default/shop'),
  };
  expect(await entries(files)).toEqual(['clusters/main']);
});

it.each([[[]], [['cluster']]])('starts the paths at the folder that has them, with the root %j', async (own) => {
  const names = ['shop', 'wiki', 'mail'];
  const files = {
    'deploy/cluster/all.yaml': [...names, ...own].map((name) => kustomization(name)),
    ...Object.fromEntries(names.map((name) => [`deploy/${name}/all.yaml`, configMap(`default/${name}`)])),
  };
  expect(await checked(files)).toMatchObject({ clusters: [{ entry: 'deploy/cluster', units: 4 }], brief: [] });
});

describe('what may come with the cluster', () => {
  const briefOf = async (objects: object[], more: Files = {}) =>
    (
      await checked({
        'clusters/main/flux-system/gotk-sync.yaml': [source, root('./clusters/main')],
        'clusters/main/all.yaml': objects,
        ...more,
      })
    ).findings.map(({ severity, rule }) => `${severity} ${rule}`);
  const middleware = object('traefik.io/v1alpha1', 'Middleware', 'default/gzip');

  it('is Traefik, unless the repository has its own or names its platform', async () => {
    expect(await briefOf([middleware])).toEqual(['warning missing-kind']);
    expect(await briefOf([middleware, deployment('default/traefik')])).toEqual(['error missing-kind']);
    expect(await briefOf([middleware], { 'coldstart.toml': 'platform = "talos"' })).toEqual(['error missing-kind']);
  });

  it('is a removed API, if a Makefile pins a Kubernetes that serves it', async () => {
    const budget = object('policy/v1beta1', 'PodDisruptionBudget', 'default/shop');
    expect(await briefOf([budget])).toEqual(['error missing-kind']);
    expect(await briefOf([budget], { Makefile: 'KUBERNETES_VERSION := 1.21.3\n' })).toEqual([]);
  });
});
