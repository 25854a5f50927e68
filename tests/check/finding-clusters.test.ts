import { execFileSync, execSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { check, fix, why } from '../../src/index.ts';
import { coldstart } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import {
  checked,
  configMap,
  crd,
  type Files,
  kustomization,
  namespace,
  object,
  release,
  repoWith,
  widget,
} from '../support/repos.ts';

const entriesOf = ({ clusters }: { clusters: readonly { entry: string }[] }) => clusters.map(({ entry }) => entry);
const found = async (files: Files) => entriesOf(await checked(files));
const listing = (...resources: string[]) => `resources: ${JSON.stringify(resources)}\n`;
const gitSource = (name: string, url: string, ref?: object) =>
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', `flux-system/${name}`, { spec: { interval: '1m', url, ref } });
const from = (name: string) => ({ sourceRef: { kind: 'GitRepository', name } });
const FLEET = 'https://git.example.test/acme/fleet';
const sync = (path: string) => [
  gitSource('flux-system', FLEET, { branch: 'main' }),
  kustomization('flux-system', { path }),
];
const app = { 'app/all.yaml': [namespace('shop'), configMap('shop/settings')] };
const bootstrapped = (name: string, path = `./clusters/${name}`) => ({
  [`clusters/${name}/flux-system/gotk-sync.yaml`]: sync(path),
  [`clusters/${name}/app.yaml`]: kustomization('app'),
});

describe('no candidate vanishes', () => {
  it('lists examples and fixtures, and keeps an environment called test', async () => {
    const folders = ['clusters/prod', 'clusters/test', 'examples/small', 'tests/one'];
    const result = await checked({
      ...app,
      ...Object.fromEntries(folders.map((folder) => [`${folder}/app.yaml`, kustomization('app')])),
    });
    expect(entriesOf(result)).toEqual(['clusters/prod', 'clusters/test']);
    expect(result.passedOver?.map(({ entry }) => entry)).toEqual(['examples/small', 'tests/one']);
    expect((await coldstart(['check', '--offline'], { cwd: result.root })).stdout).toContain(
      'Passed over:\n  - examples/small: the name examples marks it as an example',
    );
  });

  it('keeps a sibling with no sync file, and one whose sync file names another path', async () => {
    const result = await checked({
      ...app,
      ...bootstrapped('prod'),
      ...bootstrapped('copy', './clusters/prod'),
      'clusters/new/app.yaml': kustomization('app'),
    });
    expect(result.clusters.map(({ entry, guesses }) => `${entry} ${guesses.length}`)).toEqual([
      'clusters/copy 1',
      'clusters/new 1',
      'clusters/prod 0',
    ]);
  });

  it('keeps a broken root among several', async () => {
    const result = await checked({
      ...app,
      'clusters/east/app.yaml': kustomization('app'),
      'clusters/west/app.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: [\n',
    });
    expect(result.verdict).toBe('clean,stuck');
  });

  it('looks through a kustomization that gathers the clusters', async () => {
    const result = await checked({
      ...app,
      'clusters/kustomization.yaml': listing('east', 'west'),
      ...Object.fromEntries(
        ['east', 'west'].flatMap((name) => [
          [`clusters/${name}/kustomization.yaml`, listing('app.yaml')],
          [`clusters/${name}/app.yaml`, kustomization('app')],
        ]),
      ),
    });
    expect(result.verdict).toBe('clean,clean');
    expect(result.passedOver).toMatchObject([{ entry: 'clusters' }]);
  });

  it('takes the parts of a cluster whose root is elsewhere for one', async () => {
    const parts = { 'units/a/a.yaml': kustomization('app'), 'units/b/b.yaml': kustomization('more') };
    expect(await found({ ...app, ...parts, 'more/all.yaml': namespace('more') })).toEqual(['units']);
  });
});

describe('a guess', () => {
  it('is settled by its line, which keeps the other clusters', async () => {
    const files = { 'dev/all.yaml': configMap('gone/settings'), 'prod/all.yaml': namespace('b') };
    const before = await checked(files);
    expect(before.brief).toEqual(['warning missing-namespace ConfigMap/settings']);
    const after = await checked({ ...files, 'coldstart.toml': before.clusters[0].guesses[0].settledBy });
    expect(after.verdict).toBe('stuck,clean');
    expect(after.clusters.flatMap(({ guesses }) => guesses)).toEqual([]);
  });

  const sourced = {
    ...app,
    'clusters/main/all.yaml': [gitSource('fleet', FLEET, { branch: 'main' }), kustomization('app', from('fleet'))],
  };
  const aboutSource = ({ clusters }: Awaited<ReturnType<typeof check>>) =>
    clusters[0].guesses.filter(({ settledBy }) => settledBy.startsWith('sources'));

  it('of the source is settled by its line, or by a Git remote', async () => {
    const result = await checked(sourced);
    const [{ settledBy }] = aboutSource(result);
    expect(aboutSource(await checked({ ...sourced, 'coldstart.toml': settledBy }))).toEqual([]);
    const root = repoWith({ ...sourced, '.git/HEAD': 'ref: refs/heads/main\n' });
    execFileSync('git', ['init', '-q'], { cwd: root });
    execFileSync('git', ['remote', 'add', 'origin', 'git@git.example.test:acme/fleet.git'], { cwd: root });
    expect(aboutSource(await check({ root, offline: true }))).toEqual([]);
  });
});

it('takes a GitRepository with no ref for master', async () => {
  const { clusters } = await checked({
    ...app,
    'clusters/main/flux-system/gotk-sync.yaml': sync('./clusters/main'),
    'clusters/main/app.yaml': [gitSource('again', FLEET), kustomization('app', from('again'))],
  });
  expect(clusters[0].unseen).toMatchObject([{ what: './app in GitRepository flux-system/again' }]);
});

it('takes the newest Flux where the bootstrap floats', async () => {
  const old = { ...kustomization('app'), apiVersion: 'kustomize.toolkit.fluxcd.io/v1beta2' };
  const files = { ...app, 'clusters/main/app.yaml': old };
  const set = 'locals {\n  set = [{\n    name = "instance.distribution.version"\n    value = "2.x"\n  }]\n}\n';
  expect((await checked(files)).verdict).toBe('clean');
  expect((await checked({ ...files, 'infra/flux.tf': set })).verdict).toBe('stuck');
});

it('finds an unlisted Kustomization under a root that was made on the command line', async () => {
  const { root, clusters, brief } = await checked({
    ...app,
    'deploy/kustomization.yaml': listing('release.yaml'),
    'deploy/release.yaml': release('flux-system/till', 'till', '1.0.0'),
    'deploy/app.yaml': kustomization('app'),
  });
  expect(clusters).toMatchObject([{ entry: 'deploy', engine: 'flux' }]);
  expect(brief).toEqual(['warning never-applied Kustomization/app']);
  expect(JSON.stringify(await why('app', { root, offline: true }))).toContain('is never applied');
  expect((await fix({ root, offline: true })).files.map(({ path }) => path)).toEqual(['deploy/kustomization.yaml']);
});

it('judges a folder as coldstart apply applies it', async () => {
  const files = { 'deploy/all.yaml': [widget('shop/one'), crd('Widget'), namespace('shop')] };
  const config = '[[cluster]]\nentry = "deploy"\n';
  expect((await checked({ ...files, 'coldstart.toml': config })).verdict).toBe('gives-up');
  expect((await checked({ ...files, 'coldstart.toml': `${config}ordered = true\n` })).verdict).toBe('clean');
  const lacking = { 'deploy/all.yaml': widget('default/one'), 'coldstart.toml': `${config}ordered = true\n` };
  expect((await checked(lacking)).verdict).toBe('stuck');
});

describe('a partial result', () => {
  const remote = 'https://manifests.example.test/all.yaml';

  it('is no stream to prune by', async () => {
    const cwd = repoWith({ ...app, 'app/kustomization.yaml': listing('all.yaml', remote) });
    expect(await coldstart(['render', '--offline'], { cwd })).toMatchObject({ status: 1, stdout: '' });
    const partial = await coldstart(['render', '--offline', '--partial'], { cwd });
    expect(partial).toMatchObject({ status: 0, stdout: expect.stringContaining('kind: ConfigMap') });
  });

  it.each(['', 'complete = true'])('of a root in Jsonnet stays unknown, with the config "%s"', async (config) => {
    const cwd = repoWith({
      ...app,
      'root.jsonnet': "{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' }",
      'coldstart.toml': config,
    });
    const { clusters } = JSON.parse((await coldstart(['check', '--offline', '-o', 'json'], { cwd })).stdout);
    expect(clusters).toMatchObject([{ entry: 'root.jsonnet', verdict: 'unknown' }]);
    expect(clusters[0].settle.command).toMatch(/^jsonnet /);
  });

  it.skipIf(!program('jsonnet')).each(['%', '[%]'])('of a root in Jsonnet is settled by its line: %s', async (form) => {
    const source = { repoURL: 'https://git.example.test/acme/fleet', path: 'app' };
    const destination = { server: 'https://kubernetes.default.svc', namespace: 'default' };
    const spec = { project: 'default', source, destination, syncPolicy: { automated: {} } };
    const root = object('argoproj.io/v1alpha1', 'Application', 'argocd/shop', { spec });
    const cwd = repoWith({ ...app, 'root.jsonnet': form.replace('%', JSON.stringify(root)) });
    const clustersOf = async (...args: string[]) =>
      JSON.parse((await coldstart([...args, '--offline', '-o', 'json'], { cwd })).stdout).clusters;
    const [{ settle }] = await clustersOf('check');
    const [evaluate, check] = settle.command.split(' && coldstart ');
    execSync(evaluate.replace('jsonnet', program('jsonnet')), { cwd });
    expect(await clustersOf(...check.split(' '))).toMatchObject([{ engine: 'argocd', verdict: 'clean', units: 1 }]);
  });

  it('is no pass where no object was read', async () => {
    const cwd = repoWith({ 'app/kustomization.yaml': listing(remote) });
    const { status, stderr } = await coldstart(['check', '--offline'], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining('no object could be read')]);
  });
});
