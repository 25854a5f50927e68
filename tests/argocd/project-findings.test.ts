import { describe, expect, test } from 'vitest';
import { baselineText, withBaseline } from '../../src/check/baseline.ts';
import { app, argo, check, type Files, inNamespace, object, ROOT, SETTINGS } from './support.ts';

const project = (name: string) =>
  argo('AppProject', name, { sourceRepos: ['*'], destinations: [{ server: '*', namespace: 'team-*' }] });
const member = (name: string, of: string, held = object('v1', 'Namespace', name)): Files => ({
  [`apps/${name}.yaml`]: app(name, {
    project: of,
    destination: { namespace: `team-${name}` },
    syncPolicy: { syncOptions: [] },
  }),
  [`${name}/object.yaml`]: held,
});
const FILES = {
  ...ROOT,
  'bootstrap/projects.yaml': [project('retail'), project('office')],
  ...member('cart', 'retail'),
  ...member('shop', 'retail', object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'shop')),
  ...member('till', 'retail', inNamespace('default', SETTINGS)),
  ...member('wiki', 'office'),
};
const forbidden = async (files: Files) => ({
  findings: (await check(files)).findings.filter(({ rule }) => rule === 'project-forbids'),
});

describe('what projects forbid', () => {
  test('is one finding for each project and list, which shows that list first', async () => {
    const { findings } = await forbidden(FILES);
    expect(findings.map(({ message }) => message.replace(/.*: /, ''))).toEqual([
      'project retail does not permit the kind Namespace (and 1 more for the same reason)',
      'project retail does not permit namespace default',
      'project office does not permit the kind Namespace',
    ]);
    expect(findings[0]?.related.map(({ label }) => label)).toEqual([
      'clusterResourceWhitelist of AppProject argocd/retail',
      'not permitted: the kind ClusterRole',
    ]);
  });

  // As it was written when each of the four faults was a finding of its own.
  const fingerprints = [
    '056010c2dae8d4e9082be71ce8bbecf3',
    '6727af0fd1bb4824775c5ae0362c19a2',
    'd9db54532d1bdd0faa371bfde658e942',
    'ec7b0c6996b6664a7bf3d3e93ca5173d',
  ];
  const old = JSON.stringify({
    format: 1,
    findings: fingerprints.map((fingerprint) => ({ fingerprint, severity: 'error' })),
  });

  test('stays silenced by an old baseline, and a new one holds the same faults', async () => {
    const result = await forbidden(FILES);
    expect(withBaseline(result, old, 'baseline').findings).toEqual([]);
    expect(
      baselineText(result)
        .match(/\b[\da-f]{32}\b/g)
        ?.sort(),
    ).toEqual(fingerprints);
  });

  test('is reported without the accepted faults when one is added', async () => {
    const result = await forbidden({ ...FILES, ...member('stock', 'retail') });
    const { findings } = withBaseline(result, old, 'baseline');
    expect(findings).toMatchObject([{ location: { file: 'stock/object.yaml' } }]);
    expect(findings[0]?.repeats).toBeUndefined();
  });
});
