import { describe, expect, it } from 'vitest';
import { checked, configMap, deployment, type Files, object } from '../support/repos.ts';

const clustersOf = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);
const apps = (count: number, manifest = configMap): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`app${at}/all.yaml`, manifest(`default/app${at}`)]));
const overlay = (name: string): Files => ({ [`overlays/${name}/kustomization.yaml`]: { resources: ['../../base'] } });
const BASE = { 'base/kustomization.yaml': { resources: ['shop.yaml'] }, 'base/shop.yaml': deployment('default/shop') };

describe('Helmfile', () => {
  it.each([
    ['helmfile sync', ['helmfile.yaml.gotmpl']],
    ['helmfile -e production sync', ['helmfile.yaml.gotmpl', 'helmfile.yaml.gotmpl#production']],
  ])('judges a bare environment only if it is asked for: %s', async (command, clusters) => {
    const files = {
      'README.md': `    ${command}\n`,
      'environments.yaml': 'environments:\n  default:\n    values:\n    - shop: {name: shop}\n  production:\n',
      'helmfile.yaml.gotmpl':
        'bases: [environments.yaml]\n---\nreleases:\n- name: {{ .Values.shop.name }}\n  chart: acme/shop\n',
    };
    expect(await clustersOf(files)).toEqual(clusters);
  });

  it.each([
    ['store', 10, '.'],
    ['store', 3, 'store/helmfile.yaml'],
    ['platform', 10, 'platform/helmfile.yaml'],
  ])('takes a state in %s among %i apps for the cluster %s', async (folder, count, cluster) => {
    const state = { releases: [{ name: 'store', chart: 'acme/store' }] };
    expect(await clustersOf({ ...apps(count), [`${folder}/helmfile.yaml`]: state })).toEqual([cluster]);
  });
});

describe('kubectl', () => {
  it.each([
    ['trial', ['.']],
    ['acme', ['.#prod', '.#staging']],
  ])('joins folders of issuers unless they collide: %s', async (name, clusters) => {
    const issuer = (called: string) =>
      object('cert-manager.io/v1', 'ClusterIssuer', called, { spec: { selfSigned: {} } });
    const files = { ...apps(2), 'certs/prod/issuer.yaml': issuer('acme'), 'certs/staging/issuer.yaml': issuer(name) };
    expect(await clustersOf(files)).toEqual(clusters);
  });

  it('leaves out what a base comments out, and an overlay for debugging', async () => {
    const files = {
      ...BASE,
      ...overlay('home'),
      ...overlay('debug'),
      'base/kustomization.yaml': 'resources:\n- shop.yaml\n#- ./cache\n',
      'base/cache/kustomization.yaml': { resources: ['cache.yaml'] },
      'base/cache/cache.yaml': deployment('default/cache'),
    };
    expect(await clustersOf(files)).toEqual(['overlays/home']);
  });

  it('does not give way to a lone chart among many folders', async () => {
    const chart = { 'report/Chart.yaml': { apiVersion: 'v2', name: 'report', version: '1.0.0' } };
    expect(await clustersOf({ ...apps(10), ...chart })).toEqual(['.']);
  });

  it('does not give way to a HelmRelease that the base leaves out', async () => {
    const release = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'default/chat');
    expect(await clustersOf({ ...BASE, ...overlay('prod'), 'base/chat/chat.yaml': release })).toEqual([
      'overlays/prod',
    ]);
  });
});
