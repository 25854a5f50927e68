// What stays open about an entry that nothing names.

import { describe, expect, it } from 'vitest';
import { checked, configMap, deployment, type Files, namespace, object, SYNC_FILE, widget } from '../support/repos.ts';

const URL = 'https://git.example.test/acme/fleet';
const GUIDE = { 'README.md': 'Dieser Cluster läuft im Keller und wird von Hand vorbereitet. '.repeat(5) };
const application = (name: string, path: string, more = {}) =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
    spec: {
      project: 'default',
      source: { repoURL: URL, path },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'argocd' },
      syncPolicy: { automated: {} },
      ...more,
    },
  });
const appOfApps = (names: string[], more = {}): Files => ({
  'root.yaml': application('root', 'apps'),
  'apps/all.yaml': names.map((name) => application(name, `work/${name}`, more)),
});
const severities = async (files: Files) => (await checked(files)).findings.map(({ severity }) => severity);
const entries = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);

describe('a need that nothing provides', () => {
  const files = { ...appOfApps(['shop']), 'work/shop/widget.yaml': widget('argocd/one') };

  it('is an error where no page could say otherwise', async () => {
    expect(await severities({ ...files, 'README.md': '# Fleet\n' })).toEqual(['error']);
  });

  it('is a warning beside a page, in any language', async () => {
    const { findings, verdict, clusters } = await checked({ ...files, ...GUIDE });
    expect([verdict, findings[0].severity]).toEqual(['unknown', 'warning']);
    expect(findings[0].doubt).toContain('README.md');
    const settled = { ...files, ...GUIDE, 'coldstart.toml': clusters[0].settle.config };
    expect(await severities(settled)).toEqual(['error']);
  });

  it('is a warning in a cluster too large never to have run', async () => {
    const names = [...'abcdefgh'];
    const work = Object.fromEntries(names.map((name) => [`work/${name}/map.yaml`, configMap(`argocd/${name}`)]));
    expect(await severities({ ...files, ...appOfApps(['shop', ...names]), ...work })).toEqual(['warning']);
  });

  it('stays an error under a sync file', async () => {
    expect(await severities({ ...SYNC_FILE, ...GUIDE, 'clusters/main/w.yaml': widget('default/one') })).toEqual([
      'error',
    ]);
  });

  it('leaves other faults, and the list of guesses, alone', async () => {
    const { brief, clusters } = await checked({ ...appOfApps(['shop']), ...GUIDE });
    expect(brief).toEqual(['error wrong-path Application/shop']);
    expect(clusters[0].guesses).toEqual([]);
  });

  it('is reported once, however many units wait for it', async () => {
    const names = ['shop', 'blog', 'wiki'];
    const work = Object.fromEntries(names.map((name) => [`work/${name}/map.yaml`, configMap(`argocd/${name}`)]));
    const { findings } = await checked({ ...appOfApps(names, { project: 'team' }), ...work });
    expect(findings).toHaveLength(1);
    expect(findings[0].message).toMatch(/nothing creates AppProject argocd\/team \(and 2 more for the same reason\)/);
    expect(findings[0].repeats).toHaveLength(2);
    expect(findings[0].related.map(({ location }) => location.file)).toEqual(['apps/all.yaml', 'apps/all.yaml']);
  });
});

describe('a cluster in which most units are broken', () => {
  const broken = ['a', 'b', 'c', 'd'];
  const working = ['e', 'f', 'g', 'h'];
  const work = Object.fromEntries(working.map((name) => [`work/${name}/map.yaml`, configMap(`argocd/${name}`)]));

  it('may be changed before it is applied', async () => {
    expect(new Set(await severities(appOfApps(broken)))).toEqual(new Set(['warning']));
  });

  it('has errors once most units build, or the config names it', async () => {
    expect(await severities({ ...appOfApps([...broken, ...working]), ...work })).toEqual(Array(4).fill('error'));
    const config = { 'coldstart.toml': 'cluster = [{ entry = "root.yaml" }]' };
    expect(await severities({ ...appOfApps(broken), ...config })).toEqual(Array(4).fill('error'));
  });
});

describe('a folder that does not build', () => {
  const files = {
    'shop/kustomization.yaml': 'resources: [all.yaml]\n',
    'shop/all.yaml': [namespace('shop'), deployment('shop/main')],
    'kafka/kustomization.yaml': 'resources: [later.yaml]\n',
  };

  it.each([
    ['kubectl apply -k shop\n', 'warning'],
    ['kubectl apply -k shop\nkubectl apply -k kafka\n', 'error'],
  ])('beside the script %j is reported as %s', async (script, severity) => {
    expect(await severities({ ...files, 'up.sh': script })).toEqual([severity]);
  });
});

describe('no further cluster is made of', () => {
  it('an export of Applications', async () => {
    const status = { reconciledAt: '2024-03-11T15:14:07Z' };
    const backup = ['root', 'gone'].map((name) => ({ ...application(name, name), status }));
    const files = { 'argo/root.yaml': application('root', 'work'), 'work/map.yaml': configMap('argocd/one') };
    const { clusters, passedOver, brief } = await checked({ ...files, 'backup.yaml': backup });
    expect([clusters.length, brief]).toEqual([1, []]);
    expect(passedOver[0]).toMatchObject({ entry: 'backup.yaml', why: 'it is an export of a running cluster' });
  });

  it('helmfiles that pick from a larger one, or share no release', async () => {
    const state = (names: string[]) => ({ releases: names.map((name) => ({ name, chart: `acme/${name}` })) });
    const picks = Object.fromEntries(['a', 'b', 'c'].map((name) => [`helmfile-${name}.yaml`, state([name])]));
    expect(await entries({ ...picks, 'helmfile-all.yaml': state(['a', 'b', 'c', 'd']) })).toEqual([
      'helmfile-all.yaml',
    ]);
    expect(await entries(picks)).toEqual(['.']);
    const clusters = Object.entries({ a: ['a'], b: ['b'], c: ['c'], d: ['a', 'b', 'c', 'd'] }).map(([name, names]) => [
      `clusters/${name}.yaml`,
      { repositories: [{ name: 'acme', url: 'https://charts.example.test' }], ...state(names) },
    ]);
    expect(await entries(Object.fromEntries(clusters))).toHaveLength(4);
    const twins = { 'helmfile-home.yaml': state(['a']), 'helmfile-cloud.yaml': state(['a', 'b', 'c']) };
    expect(await entries(twins)).toHaveLength(2);
  });
});

it.each(['version: v1.24.6+k3s1\n', 'image: kindest/node:v1.24.6\n'])('takes Kubernetes from %j', async (pin) => {
  const job = { spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] } } } };
  const cron = object('batch/v1beta1', 'CronJob', 'default/one', { spec: { schedule: '@daily', jobTemplate: job } });
  const files = { ...SYNC_FILE, 'clusters/main/cron.yaml': cron };
  expect(await severities(files)).toEqual(['error']);
  expect(await severities({ ...files, ...GUIDE })).toEqual(['warning']);
  expect(await severities({ ...files, 'nodes/pin.yaml': pin })).toEqual([]);
  expect(await severities({ ...files, Makefile: pin })).toEqual([]);
});
