import { describe, expect, it } from 'vitest';
import { resourceSetLifecycle } from '../../src/tools/flux/lifecycle.ts';
import { remoteOf } from '../../src/tools/flux/sources.ts';
import { cluster, configMap, namespace, object } from '../support/repos.ts';

describe("a ResourceSet does not read kustomize-controller's", () => {
  const sync = { kind: 'GitRepository', url: 'https://git.example.com/fleet.git', path: 'clusters/main' };
  const instance = object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux-system/flux', {
    spec: { distribution: { version: '2.9.x' }, sync },
  });
  const set = (name: string, ...resources: object[]) =>
    object('fluxcd.controlplane.io/v1', 'ResourceSet', `flux-system/${name}`, { spec: { resources } });
  const marked = (each: { metadata: object }, ssa: string) => ({
    ...each,
    metadata: { ...each.metadata, annotations: { 'kustomize.toolkit.fluxcd.io/ssa': ssa } },
  });

  it('ssa: IfNotPresent', async () => {
    const copy = (value: string) => marked({ ...configMap('default/shared'), data: { value } }, 'IfNotPresent');
    const { brief } = await cluster([instance, set('a', copy('a')), set('b', copy('b'))]);
    expect(brief).toEqual([expect.stringContaining('two-owners')]);
  });

  it('ssa: Ignore', async () => {
    const { verdict } = await cluster([
      instance,
      set('a', marked(namespace('shop'), 'Ignore'), configMap('shop/settings')),
    ]);
    expect(verdict).toBe('clean');
  });
});

it.each([
  [{ labels: { 'fluxcd.controlplane.io/prune': 'Disabled' } }, true],
  [{ annotations: { 'fluxcd.controlplane.io/prune': 'disabled' } }, true],
  [{ annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } }, false],
])('whether a ResourceSet spares an object with %j is %s', (marks, isSpared) => {
  const live = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', ...marks } };
  expect(resourceSetLifecycle().spares({ object: live }, 'dropped', [live])).toBe(isSpared);
});

it("an empty field of a GitRepository's ref is not set", () => {
  const spec = { url: 'https://git.example.com/fleet.git', ref: { commit: '', tag: '', branch: 'stable' } };
  const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/fleet', { spec });
  expect(remoteOf(source)).toMatchObject({ ref: 'stable' });
});
