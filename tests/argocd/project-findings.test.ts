import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { baselineText, withBaseline } from '../../src/check/baseline.ts';
import { checkJson, checkoutOf } from '../support/cases.ts';
import { coldstart } from '../support/cli.ts';
import { app, argo, check, type Files, inNamespace, object, REPO, ROOT, repositoryOf, SETTINGS } from './support.ts';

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

  const run = (cwd: string, ...args: string[]) => coldstart([...args, '--offline'], { cwd });
  const faults = [
    ['cart', 'retail does not permit the kind Namespace'],
    ['shop', 'retail does not permit the kind ClusterRole'],
    ['till', 'retail does not permit namespace default'],
    ['wiki', 'office does not permit the kind Namespace'],
  ].map(([name, rest]) => [`${name}/object.yaml`, `Application argocd/${name} can never sync: project ${rest}`]);

  test('has a baseline entry for each fault, which describes that fault', async () => {
    const cwd = repositoryOf(FILES);
    const { stdout, stderr } = await run(cwd, 'check', '--update-baseline');
    const { findings } = JSON.parse(readFileSync(join(cwd, 'coldstart.baseline.json'), 'utf8'));
    expect(findings.map(({ file, message }) => [file, message])).toEqual(faults);
    expect(stderr).toContain('coldstart.baseline.json: 4 findings');
    expect(stdout).toContain('4 in the baseline');
  });

  test('has a result for each fault in SARIF and for GitLab', async () => {
    const cwd = repositoryOf(FILES);
    const report = async (format: string) => JSON.parse((await run(cwd, 'check', '-o', format)).stdout);
    const sarif = (await report('sarif')).runs[0].results.map(({ locations, message, partialFingerprints }) => [
      locations[0].physicalLocation.artifactLocation.uri,
      message.text.split('\n')[0],
      partialFingerprints['coldstart/v1'],
    ]);
    const gitlab = (await report('gitlab')).map(({ location, description, fingerprint }) => [
      location.path,
      description.split(' | ')[0],
      fingerprint,
    ]);
    expect(gitlab).toEqual(sarif);
    expect(sarif.map(([file, message]) => [file, message]).sort()).toEqual(faults);
    expect(sarif.map(([, , fingerprint]) => fingerprint).sort()).toEqual(fingerprints);
  });

  test.each(['basket', 'stock'])('is only the new fault against a base: %s', async (name) => {
    const cwd = checkoutOf(repositoryOf({ ...FILES, ...member(name, 'retail') }), repositoryOf(FILES));
    const { findings, base } = await checkJson(cwd, ['--base', 'HEAD']);
    expect(findings.map(({ location, message }) => [location.file, message])).toEqual([
      [
        `${name}/object.yaml`,
        `Application argocd/${name} can never sync: project retail does not permit the kind Namespace`,
      ],
    ]);
    expect(base?.known).toBe(4);
  });

  test('is new against a base where the Application had another fault, as one of several', async () => {
    const source = { repoURL: 'https://git.example.com/other.git' };
    const before = {
      ...ROOT,
      'bootstrap/project.yaml': argo('AppProject', 'retail', { sourceRepos: [REPO], destinations: [] }),
      ...member('cart', 'retail'),
      ...member('shop', 'retail'),
    };
    const after = {
      ...before,
      'apps/shop.yaml': app('shop', { project: 'retail', destination: { namespace: 'team-shop' }, source }),
    };
    const { findings } = await checkJson(checkoutOf(repositoryOf(after), repositoryOf(before)), ['--base', 'HEAD']);
    expect(findings.filter(({ rule }) => rule === 'project-forbids').map(({ label }) => label)).toEqual([
      `not permitted: the repository ${source.repoURL}`,
    ]);
  });

  test('is nothing new against a base when the first fault is fixed', async () => {
    const cwd = checkoutOf(repositoryOf({ ...FILES, ...member('cart', 'retail', SETTINGS) }), repositoryOf(FILES));
    const { findings } = await checkJson(cwd, ['--base', 'HEAD']);
    expect(findings.filter(({ rule }) => rule === 'project-forbids')).toEqual([]);
  });

  test("is explained by why with the Application's own fault", async () => {
    const { stdout } = await run(repositoryOf(FILES), 'why', 'Application/shop');
    expect(stdout).toContain('not permitted: the kind ClusterRole');
    expect(stdout).toContain('shop/object.yaml');
    expect(stdout).not.toContain('cart');
  });
});
