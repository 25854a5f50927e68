// A checkout without the key has files that cannot be read, wherever the owner chose to encrypt them.

import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { casesOf, checkoutOf } from '../support/cases.ts';
import { coldstart } from '../support/cli.ts';
import { checked, object } from '../support/repos.ts';

const ENCRYPTED = '\0GITCRYPT\0\x01\x02';

it.each(['wild', 'bootstrap', 'helmfile'].flatMap(casesOf))(
  'no encrypted file ends the check of $name',
  async ({ repo }) => {
    for (const share of [0, 1, 2]) {
      const cwd = checkoutOf(repo);
      const files = readdirSync(cwd, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && !entry.name.startsWith('coldstart.'))
        .map(({ parentPath, name }) => join(parentPath, name))
        .sort();
      for (const file of files.filter((_, index) => index % 3 === share)) writeFileSync(file, ENCRYPTED);
      const { stderr } = await coldstart(['check', '--offline'], { cwd });
      expect(stderr).not.toMatch(/^error: \S+ cannot be read|a fault in coldstart/m);
    }
  },
);

it('says that an encrypted file beside the Applications was not seen', async () => {
  const application = object('argoproj.io/v1alpha1', 'Application', 'argocd/shop', {
    spec: {
      project: 'default',
      source: { repoURL: 'https://git.example.test/fleet', path: 'shop' },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'default' },
    },
  });
  const { clusters } = await checked({
    'argocd/shop.yaml': application,
    'argocd/other.yaml': ENCRYPTED,
    'shop/map.yaml': object('v1', 'ConfigMap', 'default/shop'),
  });
  expect(clusters[0]?.unseen.map(({ why }) => why)).toEqual([
    expect.stringContaining('argocd/other.yaml cannot be read'),
  ]);
});
