import { expect, it } from 'vitest';
import { splitReference } from '../../src/base/reference.ts';
import { chartSource } from '../../src/render/applied-sources.ts';
import { shownAddress, withoutCredentials } from '../../src/render/remote/url.ts';
import { treeOf } from '../../src/repo/tree.ts';

it.each([
  ['nginx:1', { repository: 'nginx', name: 'nginx', tag: '1' }],
  ['host:5000/a/b', { repository: 'host:5000/a/b', name: 'b' }],
  ['oci://host:5000/b:1@sha256:ab', { repository: 'oci://host:5000/b', name: 'b', tag: '1', digest: 'sha256:ab' }],
])('splits %s', (text, parts) => {
  expect(splitReference(text)).toEqual(parts);
});

it('takes a chart that a command pins by digest at that digest', () => {
  const release = { name: 'a', namespace: 'a', values: {} };
  expect(chartSource(treeOf(new Map()), { chart: 'oci://host/charts/a@sha256:ab' }, release)).toMatchObject({
    release: { chart: { type: 'oci', url: 'oci://host/charts/a', digest: 'sha256:ab' } },
  });
});

it.each([
  ['https://user:pa/ss@host/a', 'https://host/a'],
  ['https://token@host/a?key=1', 'https://host/a'],
  ['ssh://git:pw@host/a', 'ssh://host/a'],
  ['oci://host:5000/a@sha256:ab', 'oci://host:5000/a@sha256:ab'],
  ['https://[::1]:5000/a@v1', 'https://[::1]:5000/a@v1'],
])('shows %s as %s, alone and in a sentence', (address, shown) => {
  expect(shownAddress(address)).toBe(shown);
  expect(withoutCredentials(`at ${address} now`)).toBe(`at ${shown} now`);
});
