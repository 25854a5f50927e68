import { expect, it } from 'vitest';
import { checked, configMap, entries, kustomization, namespace, object, release } from '../support/repos.ts';

const URL = 'https://git.example.test/acme/fleet';
const app = { 'app/all.yaml': [namespace('shop'), configMap('shop/settings')] };
const listed = { ...app, 'app/kustomization.yaml': 'resources: [all.yaml]\n' };
const application = (name: string, source: object) =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
    spec: {
      project: 'default',
      source,
      destination: { server: 'https://kubernetes.default.svc', namespace: 'argocd' },
    },
  });
const chart = (targetRevision: string) => ({ repoURL: 'https://charts.example.test', chart: 'disk', targetRevision });

it('keeps what a root applies before its namesake replaces it', async () => {
  const sync = { kind: 'GitRepository', url: URL, path: 'prod' };
  const result = await checked({
    ...app,
    'instance.yaml': object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux-system/flux', { spec: { sync } }),
    'prod/app.yaml': kustomization('app'),
    'prod/self.yaml': kustomization('flux-system', { path: './later', dependsOn: [{ name: 'app' }] }),
    'later/all.yaml': namespace('later'),
  });
  expect(result.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(JSON.stringify(result.clusters)).toContain('it replaces the root once prod is applied');
});

it('looks past a helmfile with no releases', async () => {
  const result = await checked({ ...listed, 'helmfile.yaml': 'repositories: []\nreleases: []\n' });
  expect([entries(result.clusters), entries(result.passedOver)]).toEqual([['app'], ['helmfile.yaml']]);
});

it('lists what a stray Application hides', async () => {
  const result = await checked({ ...listed, 'argo/disk.yaml': application('disk', chart('1.0.0')) });
  expect(entries(result.passedOver)).toEqual(['app']);
});

it('lists the releases that no Kustomization applies', async () => {
  const result = await checked({
    'cluster/flux-system/gotk-sync.yaml': kustomization('flux-system', { path: './cluster' }),
    'apps/shop/release.yaml': release('shop/shop', 'shop', '1.0.0'),
  });
  expect([entries(result.clusters), entries(result.passedOver)]).toEqual([['cluster'], ['apps']]);
});

it('does not split a folder over an Application that its root adopts', async () => {
  const result = await checked({
    'bootstrap/root.yaml': application('root', { repoURL: URL, path: 'system' }),
    'bootstrap/disk.yaml': application('disk', chart('1.0.0')),
    'system/disk.yaml': application('disk', chart('2.0.0')),
  });
  expect(entries(result.clusters)).toEqual(['bootstrap']);
});
