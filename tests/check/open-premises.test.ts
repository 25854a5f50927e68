// Faults that rest on a version, a secret value or a step by hand.

import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkJson } from '../support/cases.ts';
import { program } from '../support/programs.ts';
import {
  checked,
  cluster,
  configMap,
  type Files,
  kustomization,
  object,
  release,
  repoWith,
  SYNC_FILE,
} from '../support/repos.ts';

const severities = async (files: Files) => (await checked(files)).findings.map(({ severity }) => severity);

describe('a namespace that nothing creates', () => {
  const files = {
    ...SYNC_FILE,
    'clusters/main/map.yaml': configMap('shop/one'),
  };

  it.each([
    ['acme/base', 'warning'],
    ['acme/fleet/issues', 'error'],
    ['fluxcd/flux2', 'error'],
  ])('beside a link to %s is reported as %s', async (repository, severity) => {
    const root = repoWith({ ...files, 'README.md': `See <https://git.example.test/${repository}>.` });
    rmSync(join(root, '.git'), { recursive: true });
    execFileSync('git', ['init', '--quiet', root]);
    execFileSync('git', ['-C', root, 'remote', 'add', 'origin', 'git@git.example.test:acme/fleet.git']);
    expect((await checkJson(root)).findings.map((each) => each.severity)).toEqual([severity]);
  });
});

it('takes a numbered step for an install by hand', async () => {
  const pool = object('metallb.io/v1beta1', 'IPAddressPool', 'default/lan', { spec: { addresses: ['10.0.0.0/28'] } });
  const files = { ...SYNC_FILE, 'clusters/main/all.yaml': [pool, ...release('default/metallb', 'metallb', '0.14.9')] };
  expect(await severities({ ...files, 'README.md': 'Flux will install MetalLB.\n' })).toEqual(['error']);
  expect(await severities({ ...files, 'README.md': '1. Install MetalLB\n' })).toEqual(['warning']);
});

it.each(['token', 'token.json'])('reads no value from the file %s, which SOPS has wrapped', async (key) => {
  const valuesFrom = [{ kind: 'Secret', name: 'extras', valuesKey: key, targetPath: 'token' }];
  const { brief } = await cluster([kustomization('app', { decryption: { provider: 'sops' } })], {
    'app/kustomization.yaml': `resources: [release.yaml]\nsecretGenerator:\n- {name: extras, namespace: default, files: [${key}], options: {disableNameSuffixHash: true}}\n`,
    'app/release.yaml': release('default/shop', 'shop', '1.0.0', { valuesFrom }),
    [`app/${key}`]:
      '{"data": "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]", "sops": {"mac": "ENC[AES256_GCM,data:AA==]"}}',
  });
  expect(brief).toEqual([]);
});

it.each([
  ['v0.50.0', 'Flux 2.8'],
  ['v0.53.0@sha256:0123', 'Flux 2.9'],
  ['latest', 'Flux 2.9 or later'],
])('caps a range of Flux at the manifests of %s', async (tag, tool) => {
  const artifact = `oci://registry.example.test/flux-operator-manifests:${tag}`;
  const instance = object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux-system/flux', {
    spec: {
      distribution: { version: '2.x', registry: 'registry.example.test/flux', artifact },
      sync: { kind: 'GitRepository', url: 'https://git.example.test/fleet', ref: 'refs/heads/main', path: 'main' },
    },
  });
  expect((await checked({ 'main/flux.yaml': instance })).clusters[0].tool).toBe(tool);
});

it.skipIf(!program('helm4')).each([
  ['3.2', 'warning'],
  ['3.3', 'error'],
])(
  "under Argo CD %s, reports a chart's object that only a kustomization gives a namespace as %s",
  async (version, severity) => {
    const root = repoWith({
      'coldstart.toml': `cluster = [{ entry = "root.yaml", version = "${version}" }]`,
      'root.yaml': object('argoproj.io/v1alpha1', 'Application', 'argocd/shop', {
        spec: {
          project: 'default',
          source: { repoURL: 'https://git.example.test/fleet', path: 'shop' },
          destination: { server: 'https://kubernetes.default.svc' },
          syncPolicy: { automated: {} },
        },
      }),
      'shop/kustomization.yaml': 'namespace: default\nhelmCharts: [{ name: shop, releaseName: shop }]\n',
      'shop/charts/shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'shop/charts/shop/values.yaml': '{}\n',
      'shop/charts/shop/templates/map.yaml': configMap('shop'),
    });
    const { findings } = await checkJson(root, [], { programs: ['helm4'] });
    expect(findings.map((each) => `${each.severity} ${each.rule}`)).toEqual([`${severity} missing-namespace`]);
  },
);
