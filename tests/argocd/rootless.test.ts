import { describe, expect, test } from 'vitest';
import { app, check, type Files, SETTINGS } from './support.ts';

const rootAt = (path: string) => app('root', { source: { path }, destination: { namespace: 'argocd' } });
const WORKLOADS = { 'shop/a.yaml': SETTINGS, 'wiki/a.yaml': SETTINGS, 'mail/a.yaml': SETTINGS };

describe('an environment with no root, beside one that has one', () => {
  const beside = (folder: string, first: string): Files => ({
    ...WORKLOADS,
    'apps-prod/root.yaml': rootAt('apps-prod/all'),
    'apps-prod/all/shop.yaml': app('shop'),
    [`${folder}/web/first.yaml`]: app(first),
    [`${folder}/office/lost.yaml`]: app('lost'),
  });

  test('is one cluster, whose faults are not errors', async () => {
    const { entries, clusters, reported } = await check(beside('apps-dev', 'shop'));
    expect(entries).toEqual(['apps-prod', 'apps-dev']);
    expect(clusters[1]?.units).toBe(2);
    expect(reported).toEqual(['warning wrong-path']);
  });

  test.each([
    ['dev-tools', 'wiki'],
    ['extras', 'shop'],
  ])('%s with %s is none', async (folder, first) => {
    expect((await check(beside(folder, first))).entries).toEqual(['apps-prod']);
  });
});

describe('a folder whose root is not written as a manifest', () => {
  const files = {
    ...WORKLOADS,
    'east/root.yaml': rootAt('east/apps'),
    'east/apps/shop.yaml': app('shop'),
    'stacks/west/shop.yaml': app('shop'),
    'stacks/west/wiki.yaml': app('wiki'),
  };
  const terraform = { 'main.tf': 'resource "argocd_application" "root" {\n  path = "stacks/west"\n}\n' };

  test.each([
    terraform,
    { 'README.md': 'argocd app create root \\\n  --path ./stacks/west/ --dest-namespace argocd\n' },
    {
      'up.sh':
        'kubectl apply -f - <<END\napiVersion: argoproj.io/v1alpha1\nspec:\n  source:\n    path: stacks/west\nEND\n',
    },
  ])('is a cluster if it conflicts with a root: %j', async (declaration) => {
    expect((await check({ ...files, ...declaration })).entries).toEqual(['east', 'stacks/west']);
  });

  test.each([
    ['nothing names it', {}],
    ['it conflicts with nothing', { ...terraform, 'stacks/west/shop.yaml': app('mail') }],
    ['the root takes all of it over', { ...terraform, 'east/apps/wiki.yaml': app('wiki') }],
  ])('is none if %s', async (_, more) => {
    expect((await check({ ...files, ...more })).entries).toEqual(['east']);
  });
});
