// What the programs that an old repository pins did differently.

import { dirname } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { program } from '../support/programs.ts';
import {
  checked,
  cluster,
  configMap,
  crd,
  deployment,
  type Files,
  kustomization,
  namespace,
  object,
  SYNC_FILE,
  widget,
} from '../support/repos.ts';

const errorsIn = async (files: Files) => (await checked(files)).brief.filter((each) => each.startsWith('error'));
const early = (name: string, spec: object) =>
  object('kustomize.toolkit.fluxcd.io/v1beta1', 'Kustomization', `flux-system/${name}`, {
    spec: { interval: '1m', prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
  });
const flux = (controller: string, root: object = {}): Files => ({
  'clusters/main/flux-system/gotk-components.yaml': deployment(
    'flux-system/kustomize-controller',
    {},
    {
      image: `ghcr.io/fluxcd/kustomize-controller:${controller}`,
    },
  ),
  'clusters/main/flux-system/gotk-sync.yaml': [
    object('source.toolkit.fluxcd.io/v1beta1', 'GitRepository', 'flux-system/flux-system', {
      spec: { interval: '1m', url: 'https://git.example.test/fleet', ref: { branch: 'main' } },
    }),
    early('flux-system', { path: './clusters/main', ...root }),
  ],
});
const policy = object('policy/v1beta1', 'PodSecurityPolicy', 'strict', { spec: { volumes: ['secret'] } });

describe('a pinned kustomize-controller', () => {
  it.each([
    ['v0.14.1', {}, 0],
    ['v0.14.1', { validation: 'client' }, 1],
    ['v0.15.0', {}, 1],
  ])('%s with %o gives %i errors for an object beside the source of its CRD', async (version, root, count) => {
    const files = {
      ...flux(version, root),
      'clusters/main/all.yaml': [widget('default/w'), early('crds', { path: './crds' })],
      'crds/all.yaml': crd('Widget'),
    };
    expect(await errorsIn(files)).toHaveLength(count);
  });

  it('writes a Namespace before what is in it', async () => {
    const files = { ...flux('v0.14.1'), 'clusters/main/all.yaml': [configMap('shop/settings'), namespace('shop')] };
    expect((await checked(files)).brief).toEqual([]);
  });

  it.each([
    ['v0.9.0', 0],
    ['v0.15.0', 1],
  ])('%s gives %i errors for an object without a namespace', async (version, count) => {
    expect(await errorsIn({ ...flux(version), 'clusters/main/all.yaml': configMap('shop') })).toHaveLength(count);
  });

  it.each([
    ['v0.30.0', policy, 0],
    ['v1.4.0', policy, 1],
    ['v0.30.0', object('extensions/v1beta1', 'NetworkPolicy', 'default/shop'), 1],
  ])('%s dates the cluster (%#)', async (version, old, count) => {
    expect(await errorsIn({ ...flux(version), 'clusters/main/all.yaml': old })).toHaveLength(count);
  });
});

it('sets images beside a PodSecurityPolicy', async () => {
  const { brief, verdict } = await checked({
    'coldstart.toml': '[[cluster]]\nentry = "."\nkubernetes = "1.21"\n',
    'kustomization.yaml': 'resources: [all.yaml]\nimages: [{name: shop, newTag: "2"}]\n',
    'all.yaml': policy,
  });
  expect([brief, verdict]).toEqual([[], 'clean']);
});

it('says that Flux leaves out an object whose apiVersion is a number', async () => {
  const { findings } = await cluster([kustomization('base', { path: './base' })], {
    ...SYNC_FILE,
    'base/all.yaml': [{ ...namespace('shop'), apiVersion: 1 }, configMap('shop/settings')],
  });
  expect(findings).toMatchObject([
    {
      severity: 'error',
      rule: 'missing-kind',
      message: expect.stringContaining('never creates Namespace shop'),
      help: 'use apiVersion: v1',
    },
  ]);
});

it.skipIf(!program('kustomize')).each([
  ['3.8.7', 'warning'],
  ['5.4.1', 'error'],
])('weighs a patch that takes a name away, with Kustomize %s', async (version, severity) => {
  vi.stubEnv('PATH', dirname(program('kustomize')));
  onTestFinished(() => void vi.unstubAllEnvs());
  const patch = '- {op: move, from: /metadata/name, path: /metadata/generateName}';
  const { findings } = await checked({
    '.tool-versions': `kustomize ${version}\n`,
    'kustomization.yaml': `resources: [all.yaml]\npatches: [{target: {kind: ConfigMap}, patch: '${patch}'}]\n`,
    'all.yaml': configMap('default/shop'),
  });
  expect(findings).toMatchObject([{ severity, message: expect.stringContaining('without metadata.name') }]);
});
