// The parts of the rig that need no cluster.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { obstacleTo } from '../../rig/case.ts';
import { lossesBetween } from '../../rig/cluster/census.ts';
import { isSlow, podsOf } from '../../rig/cluster/holds.ts';
import { firstRequestsOf, writeIn } from '../../rig/cluster/proxy.ts';
import { layoutFor } from '../../rig/generate/layout.ts';
import { filesOf } from '../../rig/generate/repository.ts';
import { shrink } from '../../rig/generate/shrink.ts';
import { digestOfInputs, disagreement, harmIn, readRecord, writeSection } from '../../rig/record.ts';
import { folderWith } from '../support/scratch.ts';

const runs = (...outcomes) => outcomes.map((outcome) => ({ commits: [{ outcome }] }));

describe('a verdict', () => {
  it.each([
    ['clean', ['clean', 'clean'], true],
    ['clean', ['clean', 'retries'], false],
    ['retries', ['clean'], false],
    ['gives-up', ['clean', 'gives-up'], true],
    ['gives-up', ['clean', 'stuck'], true],
    ['gives-up', ['stuck'], false],
    ['stuck', ['stuck'], true],
    ['stuck', ['stuck', 'clean'], false],
    ['unknown', ['stuck'], true],
  ])('%s against runs that end %j agrees: %s', (verdict, outcomes, agrees) => {
    expect(disagreement(verdict, runs(...outcomes)) === undefined).toBe(agrees);
  });
});

it('counts an object that is gone, or is there with another UID, as harm', () => {
  const claim = (name, uid) => ({ kind: 'PersistentVolumeClaim', metadata: { namespace: 'shop', name, uid } });
  const losses = lossesBetween([claim('a', 1), claim('b', 2), claim('c', 3)], [claim('a', 1), claim('b', 4)]);
  expect(harmIn([{ commits: [{ outcome: 'clean' }, { outcome: 'clean', ...losses }] }])).toBe(
    'commit 1 deletes PersistentVolumeClaim/shop/c, commit 1 recreates PersistentVolumeClaim/shop/b',
  );
});

describe('a record', () => {
  it('is refused once it has been edited', () => {
    const folder = folderWith();
    const section = { digest: '0', clusters: { main: { versions: {}, runs: runs('stuck') } } };
    writeSection(folder, 'fresh', section);
    expect(readRecord(folder)).toEqual({ fresh: section });
    const file = join(folder, 'record.json');
    writeFileSync(file, readFileSync(file, 'utf8').replace('stuck', 'clean'));
    expect(() => readRecord(folder)).toThrow('was edited');
  });

  it("goes stale with a file's text or name, or the rig's settings", () => {
    const digests = [{ 'repo/a': '1' }, { 'repo/a': '2' }, { 'repo/b': '1' }, { 'repo/a': '1', 'rig.json': '{}' }]
      .map((files) => folderWith(files))
      .map((folder) => digestOfInputs(folder, [join(folder, 'repo')]));
    expect(new Set(digests).size).toBe(4);
  });
});

it.each([
  ['argocd', 'spec:\n  source:\n    plugin:\n      name: x', 'plugin'],
  ['argocd', 'repoURL: https://a.example.com/x\n---\nrepoURL: https://b.example.com/y', 'another repository'],
  ['flux', 'resources:\n  - a.yaml\n  - https://example.com/base', 'remote base'],
  ['flux', 'sops:\n  kms:\n    - arn: arn:aws:kms:x', 'key service'],
])('starts no %s for a repository that reaches outside: %j', (engine, text, reason) => {
  expect(obstacleTo({ engine, entry: '.' }, [folderWith({ 'a.yaml': text })])).toContain(reason);
});

describe.each(['flux', 'argocd'])('the generator for %s', (engine) => {
  it('gives each seed a repository of its own, and the same one each time', () => {
    const texts = () => [1, 2, 3, 4, 5, 6].map((seed) => JSON.stringify(filesOf(layoutFor(engine, seed))));
    expect(texts()).toEqual(texts());
    expect(new Set(texts()).size).toBe(6);
  });

  it('shrinks to the part that shows the fault, and what that part needs', async () => {
    const hasWidget = ({ parts }) => parts.some(({ name }) => name === 'widget');
    const start = [1, 2, 3, 4].map((seed) => layoutFor(engine, seed)).find(hasWidget);
    const smallest = await shrink(start, 200, async (layout) => hasWidget(layout));
    expect(smallest.parts.map(({ name }) => name)).toEqual(['crd', 'namespace', 'widget']);
    expect(Object.values(filesOf(smallest)).join()).not.toMatch(/dependsOn|sync-wave|wait:|HelmRelease|retry:/);
  });
});

it.each([
  ['POST', '/api/v1/namespaces?fieldManager=x', 'Namespace', 'write:Namespace/a'],
  ['PATCH', '/api/v1/namespaces/a?force=true', 'Namespace', 'write:Namespace/a'],
  ['POST', '/api/v1/namespaces/shop/services', 'Service', 'write:Service/shop/a'],
  ['POST', '/api/v1/namespaces/shop/services?dryRun=All', 'Service', 'dry-run:Service/shop/a'],
  ['PATCH', '/api/v1/namespaces/shop/services/a', undefined, undefined],
])('holds %s %s of a %s as %s', (method, url, kind, hold) => {
  expect(writeIn({ method, url }, JSON.stringify({ kind, metadata: { name: 'a', namespace: 'shop' } }))).toBe(hold);
});

it('holds the Pods of one Deployment', () => {
  const holds = podsOf(['write:Service/shop/web', 'write:Deployment/shop/web']);
  const pod = (name: string) => ({
    metadata: { namespace: 'shop', generateName: `${name}-5d8-`, labels: { 'pod-template-hash': '5d8' } },
  });
  expect(holds).toEqual(['pods:Deployment/shop/web']);
  expect([isSlow(holds, pod('web')), isSlow(holds, pod('web-api'))]).toEqual([true, false]);
});

it("holds the first requests about an inventory's custom resources", () => {
  const ids = ['shop_a_example.com_Widget', '_b_example.com_Site', 'shop_c_apps_Deployment', '_d_storage.k8s.io_X'];
  const inventory = { entries: ids.map((id) => ({ id })) };
  expect(firstRequestsOf('Kustomization', inventory)).toEqual(['dry-run:Widget/shop/a', 'dry-run:Site/b']);
  expect(firstRequestsOf('HelmRelease', inventory)).toEqual(['write:Widget/shop/a', 'write:Site/b']);
});
