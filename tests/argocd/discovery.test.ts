import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/check/analyse.ts';
import { resultOf } from '../../src/check/check.ts';
import { toYaml } from '../../src/repo/yaml.ts';
import { isRange } from '../../src/tools/argocd/api.ts';
import { checkJson } from '../support/cases.ts';
import { helmOnPath, program } from '../support/programs.ts';
import {
  app,
  argo,
  argoMap,
  CRD,
  check,
  digest,
  type Files,
  health,
  inNamespace,
  MANUAL,
  object,
  QUEUE,
  REPO,
  ROOT,
  repositoryOf,
  SETTINGS,
  specOf,
  wave,
  workload,
} from './support.ts';

const rootAt = (path: string, name = 'root') => app(name, { source: { path }, destination: { namespace: 'argocd' } });
const run = async (root: string) => digest(resultOf(await analyse({ root, offline: true })));
const HOMELESS = inNamespace('nowhere', SETTINGS);

function withRemote(url: string, files: Files) {
  const root = repositoryOf(files);
  execFileSync('git', ['init', '--quiet', root]);
  execFileSync('git', ['-C', root, 'remote', 'add', 'origin', url]);
  return root;
}

describe('which roots are clusters', () => {
  test("follows an app of apps that uses a name of Argo CD's own cluster before another shows what it means", async () => {
    const to = (name: string) => ({ destination: { server: null, name, namespace: 'argocd' } });
    const { entries } = await check({
      'bootstrap/roots.yaml': [app('edge', to('hub')), app('home', to('hub'))],
      'edge/shop.yaml': app('shop', to('edge')),
      'home/wiki.yaml': app('wiki', to('hub')),
      'shop/a.yaml': SETTINGS,
      'wiki/a.yaml': SETTINGS,
    });
    expect(entries).toEqual(['bootstrap', 'bootstrap#edge']);
  });

  test('a root in an excluded subfolder is a cluster if it installs the same again', async () => {
    const files = {
      'argo/root.yaml': app('root', { source: { path: 'argo', directory: { recurse: true, exclude: 'paid/**' } } }),
      'argo/apps/queue.yaml': app('queue'),
      'argo/paid/root.yaml': rootAt('argo/paid/apps', 'paid'),
      'argo/paid/apps/queue.yaml': app('queue'),
    };
    expect((await check(files)).entries).toEqual(['argo/paid', 'argo/root.yaml']);
    expect((await check({ ...files, 'argo/paid/apps/queue.yaml': app('wiki') })).entries).toEqual(['argo/root.yaml']);
  });

  test('a root in an excluded subfolder that installs other things is passed over', async () => {
    const root = repositoryOf({
      'argo/root.yaml': app('root', { source: { path: 'argo', directory: { recurse: true, exclude: 'paid/**' } } }),
      'argo/apps/queue.yaml': app('queue'),
      'argo/paid/root.yaml': rootAt('argo/paid/apps', 'paid'),
      'argo/paid/apps/wiki.yaml': app('wiki'),
    });
    const { passedOver } = resultOf(await analyse({ root, offline: true }));
    expect(passedOver?.map(({ entry }) => entry)).toEqual(['argo/paid/root.yaml']);
  });

  test('the committed output of a root is no second cluster', async () => {
    const filesWith = (name: string) => ({
      'install/dev/kustomization.yaml': { resources: ['root.yaml'] },
      'install/dev/root.yaml': rootAt('apps'),
      [`install/${name}.yaml`]: rootAt('apps'),
      'apps/shop.yaml': app('shop'),
    });
    expect((await check(filesWith('dev.rendered'))).entries).toEqual(['install/dev']);
    expect((await check(filesWith('edge'))).entries).toHaveLength(2);
  });

  test('an Application beside one that syncs their folder is a root too', async () => {
    const unitsWith = async (other: Files[string]) => {
      const { clusters } = await check({
        'queue/kustomization.yaml': { resources: ['settings.yaml'] },
        'queue/settings.yaml': SETTINGS,
        'queue/app.yaml': app('queue'),
        'queue/other.yaml': other,
        'kinds/crd.yaml': CRD,
        'wiki/app.yaml': app('wiki', { source: { path: 'wiki/manifests' } }),
        'wiki/manifests/settings.yaml': SETTINGS,
      });
      return clusters.map(({ units }) => units);
    };
    expect(await unitsWith(app('kinds'))).toEqual([3]);
    expect(await unitsWith(app('queue', { source: { path: 'kinds' } }))).toEqual([2]);
  });

  test.skipIf(!helmOnPath()).each([
    ['a command', { 'README.md': '```sh\nhelm install apps charts/apps\n```\n' }],
    ['an Application in a value', { 'host/values.yaml': { init: toYaml(rootAt('charts/apps')) } }],
  ])("a root chart's defaults are a cluster if %s installs them and production has no file", async (_, installer) => {
    const chart = {
      'charts/apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '1.0.0' },
      'charts/apps/values.yaml': { folder: 'live' },
      'charts/apps/values-dev.yaml': { folder: 'trial' },
      'charts/apps/templates/shop.yaml': app('shop', { source: { path: 'shop/{{ .Values.folder }}' } }),
      'shop/live/settings.yaml': SETTINGS,
      'shop/trial/settings.yaml': SETTINGS,
    };
    const production = { 'charts/apps/values-prod.yaml': { folder: 'live' } };
    const dev = 'charts/apps/values-dev.yaml';
    expect((await check({ ...chart, ...installer })).entries).toEqual(['charts/apps', dev]);
    expect((await check(chart)).entries).toEqual([dev]);
    expect((await check({ ...chart, ...installer, ...production })).entries).toEqual([dev, ...Object.keys(production)]);
    const config = { 'coldstart.toml': '[[cluster]]\nentry = "charts/apps"\nvalues = []\n' };
    expect((await check({ ...chart, ...installer, ...config })).entries).toEqual(['charts/apps']);
  });

  test('environments whose roots lie in two namespaces are two clusters', async () => {
    const filesWith = (namespace: string) => ({
      'argo-prod/root.yaml': rootAt('argo-prod/apps', 'prod'),
      'argo-prod/apps/shop.yaml': app('shop'),
      'argo-preprod/root.yaml': inNamespace(namespace, rootAt('argo-preprod/apps', 'preprod')),
      'argo-preprod/apps/shop.yaml': inNamespace(namespace, app('trial')),
    });
    expect((await check(filesWith('argocd'))).entries).toEqual(['.']);
    expect((await check(filesWith('argocd-preprod'))).entries).toEqual(['argo-preprod', 'argo-prod']);
  });

  test('an Application that a kustomization further up leaves out is passed over, unless a command applies it', async () => {
    const files = {
      'hub/kustomization.yaml': { resources: ['teams/shop.yaml', 'teams/wiki.yaml'] },
      'hub/teams/shop.yaml': app('shop'),
      'hub/teams/wiki.yaml': app('wiki'),
      'hub/teams/spare.yaml': app('spare', { destination: { server: null, name: 'spare' } }),
      'shop/a.yaml': SETTINGS,
      'wiki/a.yaml': SETTINGS,
    };
    expect(await check(files)).toMatchObject({ entries: ['hub'], reported: [] });
    expect((await check({ ...files, 'up.sh': 'kubectl apply -f hub/teams/spare.yaml' })).entries).toContain(
      'hub#spare',
    );
  });

  test("another owner's repository that is laid out alike is not this checkout", async () => {
    const source = { targetRevision: 'release' };
    const guests = app('guests', { source: { ...source, repoURL: 'https://github.com/guests/apps', path: 'apps' } });
    const root = withRemote(REPO, {
      'guests/app.yaml': guests,
      'apps/all.yaml': ['shop', 'wiki', 'mail'].map((name) => app(name, { source })),
    });
    const { clusters } = resultOf(await analyse({ root, cwd: root, paths: ['guests'], offline: true }));
    expect(clusters.map(({ units }) => units)).toEqual([1]);
  });

  test.each([
    ['dev', 'warning'],
    ['topic', 'error'],
  ])('on branch %s, a values file that main is to have and the checkout lacks is a(n) %s', async (branch, severity) => {
    const sources = [
      { repoURL: REPO, path: 'chart', helm: { valueFiles: ['$values/live.yaml'] } },
      { repoURL: REPO, targetRevision: 'main', ref: 'values' },
    ];
    const root = withRemote(REPO, {
      ...ROOT,
      'README.md': 'This is how the shop runs. '.repeat(10),
      'apps/shop.yaml': app('shop', { source: null, sources }),
      'apps/trial.yaml': app('trial', { source: { targetRevision: 'dev' } }),
      'chart/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
    });
    execFileSync('git', ['-C', root, 'symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
    expect((await run(root)).reported).toEqual([`${severity} build-error`]);
  });
});

describe('Applications that something unread may apply', () => {
  const setOf = (name, generator) =>
    argo('ApplicationSet', name, {
      generators: [generator],
      template: { metadata: { name: '{{name}}' }, spec: specOf('shop') },
    });

  test("an add-on's values make no cluster beside a bootstrap set", async () => {
    const { entries, reported } = await check({
      'setup/bootstrap/set.yaml': setOf('addons', { clusters: { selector: { matchLabels: { role: 'hub' } } } }),
      'envs/dev/queue/values.yaml': { extra: [app('shop')] },
      'envs/prod/queue/values.yaml': { extra: [app('shop')] },
      'parts/late.yaml': app('late'),
      'shop/a.yaml': SETTINGS,
    });
    expect(entries).toEqual(['setup/bootstrap']);
    expect(reported).toEqual(['warning wrong-path']);
  });

  test('an unseen root is a cluster like the one beside it', async () => {
    const source = { repoURL: 'https://github.com/someone/else.git', path: 'elsewhere' };
    const { entries } = await check({
      'sites/north/apps.yaml': [rootAt('sites/north'), app('shop')],
      'sites/south/apps.yaml': [app('root', { source }), app('shop', { source })],
      'shop/a.yaml': SETTINGS,
    });
    expect(entries).toEqual(['sites/north/apps.yaml', 'sites/south']);
  });

  test('braces inside values may be filled in by the chart', async () => {
    const set = setOf('shops', { list: { elements: [{ name: '{{ .Values.name }}' }] } });
    expect((await check({ 'argocd/values.yaml': { extraObjects: [set] } })).reported).toEqual(['warning build-error']);
    expect((await check({ 'argocd/set.yaml': set })).reported).toEqual(['error build-error']);
  });
});

describe('this checkout', () => {
  const OTHER = 'git@github.com:example/other.git';

  test('a remote with the address makes a missing path an error', async () => {
    expect((await run(withRemote('git@github.com:example/gitops', ROOT))).reported).toEqual(['error wrong-path']);
    expect(await check(ROOT)).toMatchObject({ verdict: 'unknown', reported: [] });
  });

  test('a branch of a fork is not, where other roots name the remote', async () => {
    const source = { repoURL: 'https://github.com/someone/gitops.git', targetRevision: 'trial' };
    const root = withRemote(REPO, {
      'clusters/prod/shop.yaml': app('shop'),
      'clusters/dev/shop.yaml': [app('shop', { source }), app('new', { source })],
      'shop/a.yaml': SETTINGS,
    });
    expect(await run(root)).toMatchObject({ verdict: 'unknown,clean', reported: [] });
  });

  test.each([
    ['rendered/prod', []],
    ['shpo', ['error wrong-path']],
  ])('nor is a branch with paths of its own: %s', async (path, reported) => {
    const files = {
      'bootstrap/shop.yaml': app('shop', { source: { targetRevision: 'deploy', path } }),
      'shop/a.yaml': SETTINGS,
    };
    expect((await run(withRemote(REPO, files))).reported).toEqual(reported);
  });

  test('a fork is known by its paths', async () => {
    const files = { ...ROOT, 'apps/shop.yaml': app('shop'), 'shop/a.yaml': HOMELESS };
    expect((await run(withRemote(OTHER, files))).reported).toEqual(['error missing-namespace']);
  });

  test('against the remote, one folder is a guess that its line settles', async () => {
    const root = withRemote(OTHER, { ...ROOT, 'apps/a.yaml': HOMELESS });
    const { reported, clusters } = await run(root);
    expect(reported).toEqual(['warning missing-namespace']);
    writeFileSync(join(root, 'coldstart.toml'), clusters[0]?.guesses[0]?.settledBy ?? '');
    expect((await run(root)).reported).toEqual(['error missing-namespace']);
  });

  test("a tool's own scheme is read once its line is pasted", async () => {
    const source = { repoURL: 'cnoe://manifests', path: '.' };
    const root = repositoryOf({ 'shop/app.yaml': app('shop', { source }), 'shop/manifests/a.yaml': HOMELESS });
    const { verdict, clusters } = await run(root);
    expect(verdict).toBe('unknown');
    writeFileSync(join(root, 'coldstart.toml'), Object.values(clusters[0]?.settle ?? {}).join());
    expect((await run(root)).reported).toEqual(['error missing-namespace']);
  });
});

describe('several roots', () => {
  test('a root that rivals no environment goes onto each', async () => {
    const result = await check({
      'bootstrap/dev/root.yaml': rootAt('apps'),
      'bootstrap/prod/root.yaml': rootAt('apps'),
      'platform/root.yaml': rootAt('operators', 'platform'),
      'operators/queues.yaml': app('queues'),
      'queues/crd.yaml': CRD,
      'apps/shop.yaml': app('shop', { syncPolicy: { retry: { limit: -1 } } }),
      'shop/queue.yaml': QUEUE,
    });
    expect(result).toMatchObject({ entries: ['bootstrap/dev', 'bootstrap/prod'], verdict: 'retries,retries' });
  });

  test('a catalogue of apps is one guessed cluster', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const files = names.flatMap((name) => [
      [`catalogue/${name}/app.yaml`, app(name, { project: 'made-by-the-installer' })],
      [`${name}/settings.yaml`, SETTINGS],
    ]);
    const { entries, reported } = await check(Object.fromEntries(files));
    expect(entries).toEqual(['catalogue']);
    expect(new Set(reported)).toEqual(new Set(['warning endless-wait']));
  });

  test('a name that the children use too is the own cluster', async () => {
    const destination = { server: null, name: 'harbour' };
    const result = await check({
      'bootstrap/root.yaml': app('root', {
        source: { path: 'apps' },
        destination: { ...destination, namespace: 'argocd' },
      }),
      'apps/shop.yaml': app('shop', { destination }),
      'shop/a.yaml': HOMELESS,
    });
    expect(result).toMatchObject({ entries: ['bootstrap'], reported: ['error missing-namespace'] });
  });
});

describe.skipIf(!program('helm4'))('a root chart', () => {
  const checkWithHelm = async (files: Files) => {
    const root = repositoryOf(files);
    return digest(await checkJson(root, ['--root', root], { programs: ['helm4'] }));
  };
  const chart = {
    'sites/Chart.yaml': 'apiVersion: v2\nname: sites\nversion: 0.1.0\n',
    'sites/values.yaml': 'site: none\n',
    'sites/templates/app.yaml': toYaml(app('shop', { source: { path: 'shop/{{ .Values.site }}' } })),
    'shop/east/a.yaml': SETTINGS,
    'shop/west/a.yaml': HOMELESS,
  };

  test('is one cluster for each environment', async () => {
    const files = {
      'sites/values-east.yaml': 'site: east',
      'sites/values-west.yaml': 'site: west',
      'sites/values-idle.yaml': 'a: b',
    };
    expect(await checkWithHelm({ ...chart, ...files })).toMatchObject({
      entries: ['sites/values-east.yaml', 'sites/values-west.yaml'],
      verdict: 'clean,stuck',
    });
  });

  test.each([
    ['site:', 'warning wrong-path'],
    ['site: north', 'error wrong-path'],
  ])('with the defaults `%s` gives an error only if they leave nothing blank', async (values, finding) => {
    const { reported } = await checkWithHelm({
      ...chart,
      'sites/values.yaml': values,
      'sites/templates/app.yaml': toYaml(app('shop', { source: { path: 'shop/at-{{ .Values.site }}' } })),
      'coldstart.toml': `sources = { "${REPO}" = "." }`,
    });
    expect(reported).toEqual([finding]);
  });

  test('takes the values files of the config', async () => {
    const config = 'cluster = [{ entry = "sites", values = ["west.yaml"] }]';
    const result = await checkWithHelm({ ...chart, 'west.yaml': 'site: west', 'coldstart.toml': config });
    expect(result.reported).toEqual(['error missing-namespace']);
  });
});

test('a fault inside an Application that a person syncs is shown beside the wait for it', async () => {
  const { reported } = await check({
    ...ROOT,
    ...health(),
    'apps/all.yaml': [app('shop', MANUAL), wave(1, app('till'))],
    'shop/a.yaml': [HOMELESS, workload('Deployment', 'shop')],
    'till/a.yaml': SETTINGS,
  });
  expect(reported).toEqual(['error endless-wait', 'error missing-namespace']);
});

describe('strict globbing', () => {
  const unitsWith = async (path: string, settings: Files) => {
    const template = { metadata: { name: '{{name}}' }, spec: specOf('shop') };
    const generators = [{ git: { repoURL: REPO, revision: 'main', files: [{ path }] } }];
    const { clusters } = await check({
      'bootstrap/set.yaml': argo('ApplicationSet', 'all', { generators, template }),
      'conf/c.yaml': 'name: top',
      'conf/a/c.yaml': 'name: middle',
      'conf/a/b/c.yaml': 'name: deep',
      'shop/README.md': '',
      'bootstrap/argocd-cm.yaml': argoMap('argocd-cm', {}),
      ...settings,
    });
    return (clusters[0]?.units ?? 0) - 1;
  };
  const applicationSet = { extraCommandArgs: ['--enable-new-git-file-globbing'] };
  const operator = {
    'install/argocd.yaml': object('argoproj.io/v1beta1', 'ArgoCD', 'argocd', { spec: { applicationSet } }),
  };

  test.each([
    ['conf/*/c.yaml', 1],
    ['conf/**/c.yaml', 3],
    ['**/b/*.yaml', 1],
  ])('%s matches %i', async (path, count) => {
    expect(await unitsWith(path, operator)).toBe(count);
  });
});

test("the operator's resource holds Argo CD's settings", async () => {
  const spec = { resourceExclusions: '- apiGroups: [example.com]\n  kinds: [Queue]' };
  const install = object('argoproj.io/v1beta1', 'ArgoCD', 'argocd', { spec });
  expect(
    (await check({ ...ROOT, 'apps/all.yaml': [QUEUE, SETTINGS], 'install/argocd.yaml': install })).reported,
  ).toEqual([]);
});

test('an oci:// address names the chart, whatever `chart` says', async () => {
  const source = {
    repoURL: 'oci://registry.example.test/charts/widgets',
    chart: 'other',
    path: '.',
    targetRevision: '1.2.3',
  };
  const { clusters } = await check({ 'bootstrap/app.yaml': app('shop', { source }) });
  expect(clusters[0]?.unseen.map(({ what }) => what)).toEqual(['chart widgets 1.2.3']);
});

test('ranges are told from versions and branches', () => {
  const revisions = ['1.x', 'v1.2.X', '1.*', '>=1 <2', '1 - 2', '1.2', 'v1.2.3', 'main', 'release-1.x'];
  expect(revisions.filter(isRange)).toEqual(revisions.slice(0, 5));
});

test('a chart in an OCI artifact is read from inside its one folder', async () => {
  const url = 'oci://registry.example.test/shop';
  const { clusters } = await check({
    'bootstrap/app.yaml': app('shop', { source: { repoURL: url, path: '.', targetRevision: '1.0.0' } }),
    'artifact/shop/Chart.yaml':
      'apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: widgets, repository: "https://charts.example.test"}]',
    'coldstart.toml': `sources = { "${url}" = "artifact" }`,
  });
  expect(clusters[0]?.unseen.map(({ what }) => what)).toEqual(['chart shop 1.0.0']);
});

test("an umbrella chart provides its catalogue dependency's kinds, although another dependency is unseen", async () => {
  const dependencies = [
    { name: 'cloudnative-pg', version: '0.23.0', repository: 'https://cloudnative-pg.github.io/charts' },
    { name: 'widgets', version: '1.0.0', repository: 'https://charts.example.test' },
  ];
  const { verdict, reported } = await check({
    ...ROOT,
    'apps/all.yaml': [
      app('databases', { syncPolicy: { syncOptions: ['CreateNamespace=true', 'ServerSideApply=true'] } }),
      app('shop', { syncPolicy: { retry: { limit: -1 } } }),
    ],
    'databases/Chart.yaml': { apiVersion: 'v2', name: 'databases', version: '1.0.0', dependencies },
    'shop/db.yaml': object('postgresql.cnpg.io/v1', 'Cluster', 'main'),
  });
  expect(verdict).toBe('unknown');
  expect(reported).toContain('note missing-kind');
});

describe('what the repository leaves to a person', () => {
  const namespace = (name) => object('v1', 'Namespace', name);
  const shop = (content) => ({ ...ROOT, 'apps/shop.yaml': app('shop'), 'shop/all.yaml': content });
  const ARGO_CHART = { name: 'argocd', dependencies: [{ name: 'argo-cd', repository: 'https://charts.example.com' }] };

  test.each([
    ['a namespace', HOMELESS, { 'manual/teams.yaml': namespace('nowhere') }, 'missing-namespace'],
    ['a CRD', QUEUE, { 'manual/queues.yaml': CRD }, 'missing-kind'],
    [
      'a chart',
      object('networking.istio.io/v1', 'VirtualService', 'shop'),
      {
        'manual/mesh/Chart.yaml': {
          name: 'mesh',
          dependencies: [{ name: 'base', repository: 'oci://example.com/istio' }],
        },
      },
      'missing-kind',
    ],
  ])("%s may be applied by hand only where it lies with Argo CD's installation", async (_, user, provider, rule) => {
    const files = { ...shop(user), ...provider };
    expect((await check(files)).reported).toEqual([`error ${rule}`]);
    for (const beside of [{ 'manual/argocd.yaml': namespace('argocd') }, { 'manual/argocd/Chart.yaml': ARGO_CHART }])
      expect(await check({ ...files, ...beside })).toMatchObject({ verdict: 'unknown', reported: [] });
  });

  test('a need that no file applied by hand meets is still an error', async () => {
    const { reported } = await check({ ...shop(HOMELESS), 'manual/argocd.yaml': namespace('argocd') });
    expect(reported).toEqual(['error missing-namespace']);
  });

  test('roots that stayed behind after a move are no second cluster', async () => {
    const roots = [rootAt('apps'), app('argocd', { source: { path: 'k8s/bootstrap/argocd' } })];
    const { entries } = await check({
      'bootstrap/roots.yaml': roots,
      'k8s/bootstrap/roots.yaml': roots,
      'k8s/bootstrap/argocd/settings.yaml': SETTINGS,
      'apps/shop.yaml': app('shop'),
      'shop/all.yaml': SETTINGS,
    });
    expect(entries).toEqual(['k8s/bootstrap']);
  });
});
