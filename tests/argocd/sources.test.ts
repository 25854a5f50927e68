import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { matchesGlob } from '../../src/base/glob.ts';
import { soleCommandOf } from '../../src/render/shell/line.ts';
import type { JsonObject } from '../../src/repo/json.ts';
import { toYaml } from '../../src/repo/yaml.ts';
import { checkJson } from '../support/cases.ts';
import { program } from '../support/programs.ts';
import {
  app,
  argoMap,
  CRD,
  check,
  digest,
  type Files,
  inNamespace,
  object,
  QUEUE,
  REPO,
  ROOT,
  repositoryOf,
  SETTINGS,
  specOf,
} from './support.ts';

const shop = (source: JsonObject, files: Files, spec?: JsonObject): Files => ({
  'bootstrap/shop.yaml': app('shop', { source, ...spec }),
  ...files,
});
const plugin = (spec: JsonObject) => ({
  'bootstrap/plugin.yaml': argoMap('plugins', {
    'plugin.yaml': toYaml(object('argoproj.io/v1alpha1', 'ConfigManagementPlugin', 'tool', { spec })),
  }),
});
const running = (script: string) => plugin({ generate: { command: ['sh', '-c'], args: [script] } });
const KUSTOMIZED = { 'shop/kustomization.yaml': { resources: ['queue.yaml'] }, 'shop/queue.yaml': QUEUE };

describe('a directory', () => {
  const files = { 'shop/settings.yaml': SETTINGS, 'shop/deep/queue.yml': QUEUE, 'shop/values.yaml': 'replicas: 2' };
  it.each([
    [{}, 'clean'],
    [{ recurse: true }, 'stuck'],
    [{ recurse: true, exclude: '*.yml' }, 'clean'],
    [{ recurse: true, include: '{settings.yaml,other/*}' }, 'clean'],
  ])('with %j is %s', async (directory, verdict) => {
    expect((await check(shop({ directory }, files))).verdict).toBe(verdict);
  });

  it('fails on a broken manifest', async () => {
    const result = await check(shop({}, { 'shop/bad.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: [' }));
    expect(result.reported).toEqual(['error build-error']);
    expect(result.errors).toContain('Failed to unmarshal "bad.yaml"');
  });

  it('suggests the path that was meant', async () => {
    const { findings } = await check(shop({ path: 'shpo' }, files));
    expect(findings).toMatchObject([
      {
        rule: 'wrong-path',
        help: 'did you mean shop?',
        clusterError: expect.stringContaining('shpo: app path does not exist'),
      },
    ]);
  });
});

describe('Kustomize', () => {
  it("takes the source's fields, and .argocd-source.yaml over them", async () => {
    const files = { 'shop/kustomization.yaml': { resources: ['settings.yaml'] }, 'shop/settings.yaml': SETTINGS };
    const source = { kustomize: { namespace: 'elsewhere' } };
    expect((await check(shop(source, files))).errors).toContain('namespaces "elsewhere" not found');
    expect(
      (await check(shop(source, { ...files, 'shop/.argocd-source.yaml': { kustomize: { namespace: 'default' } } })))
        .verdict,
    ).toBe('clean');
  });

  it('needs --enable-helm in an argocd-cm that we can read', async () => {
    const files = shop(
      {},
      { 'shop/kustomization.yaml': { helmCharts: [{ name: 'widgets', repo: 'https://example.com' }] } },
    );
    const withOptions = (text: string) =>
      check({ ...files, 'bootstrap/cm.yaml': argoMap('argocd-cm', { 'kustomize.buildOptions': text }) });
    expect((await withOptions('')).reported).toEqual(['error build-error']);
    expect((await withOptions('--enable-helm')).reported).toEqual([]);
    expect((await withOptions('--enable-alpha-plugins')).reported).toEqual([]);
    expect((await check(files)).reported).toEqual([]);
  });
});

it('says that a folder with a helm block has no chart', async () => {
  const { findings } = await check(shop({ helm: { releaseName: 'shop' } }, KUSTOMIZED));
  expect(findings).toMatchObject([
    {
      message: expect.stringContaining('shop is given to Helm, and has no Chart.yaml'),
      help: expect.stringContaining('remove the helm block'),
    },
  ]);
});

describe('a plugin', () => {
  it.each([
    ['kustomize build --enable-helm .', 'stuck'],
    ['kustomize build | envsubst', 'unknown'],
    ['kustomize build $UNSET', 'unknown'],
    ['touch ran; kustomize build', 'unknown'],
  ])('that runs %s is %s', async (script, verdict) => {
    expect((await check(shop({ plugin: { name: 'tool' } }, { ...KUSTOMIZED, ...running(script) }))).verdict).toBe(
      verdict,
    );
  });

  it('claims a folder by its discovery rule', async () => {
    const declared = plugin({ discover: { fileName: './queue.*' }, generate: { command: ['other'] } });
    expect((await check(shop({}, { ...KUSTOMIZED, ...declared }))).verdict).toBe('unknown');
  });

  it('is absent where its name is misspelt, and unseen where none is declared', async () => {
    const files = shop({ plugin: { name: 'tol' } }, KUSTOMIZED);
    const result = await check({ ...files, ...running('other') });
    expect(result.reported).toEqual(['error build-error']);
    expect(result.errors).toContain('could not find cmp-server plugin with name "tol"');
    expect(await check(files)).toMatchObject({ verdict: 'unknown', reported: [] });
  });

  it('has its words split as a shell would', () => {
    const environment = new Map([['NAME', 'a b']]);

    const script = 'set -e\nhelm template "$NAME" $NAME \\\n \'$NAME\' ${UNSET:-c}';
    expect(soleCommandOf(['/bin/bash', '-c', script], environment)).toEqual([
      'helm',
      'template',
      'a b',
      'a',
      'b',
      '$NAME',
      'c',
    ]);
  });

  it('survives any command line and any pattern', () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab $"\'{}[]*?,!\\/|\n') });
    fc.assert(
      fc.property(text, text, (left, right) => {
        expect(soleCommandOf(['sh', '-c', left], new Map())?.join(' ').length ?? 0).toBeLessThanOrEqual(left.length);
        expect(typeof matchesGlob(left, right, 'path')).toBe('boolean');
      }),
      { seed: 6 },
    );
  });
});

it('an unknown $ref fails the render', async () => {
  const sources = [
    { repoURL: 'https://example.com', chart: 'widgets', helm: { valueFiles: ['$values/shop/values.yaml'] } },
  ];
  const result = await check(shop({}, {}, { sources }));
  expect(result.reported).toEqual(['error build-error']);
  expect(result.errors).toContain(`source referenced "$values", but no source has a 'ref' field defined`);
});

describe.skipIf(!program('helm4'))('Helm', () => {
  const checkWithHelm = async (files: Files) => {
    const root = repositoryOf(files);
    return digest(await checkJson(root, ['--root', root], { programs: ['helm4'] }));
  };
  const chart = (template: string): Files => ({
    'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
    'shop/templates/settings.yaml': SETTINGS,
    'shop/templates/queue.yaml': template,
  });
  const switched = { ...chart(`{{ if .Values.queue }}\n${toYaml(QUEUE)}{{ end }}`), 'shop/on.yaml': { queue: true } };
  const withOperator = (template: string, spec?: JsonObject): Files => ({
    ...ROOT,
    ...chart(template),
    'apps/all.yaml': [app('operator'), app('shop', spec)],
    'operator/crd.yaml': CRD,
  });
  const SERVED = '.Capabilities.APIVersions.Has "example.com/v1/Queue"';

  it.each<[JsonObject, string]>([
    [{ valueFiles: ['on.yaml'] }, 'error missing-kind'],
    [{ valueFiles: ['on.yaml'], values: 'queue: false' }, ''],
    [{ values: 'queue: true', valuesObject: { other: 1 } }, ''],
    [{ valuesObject: { queue: true }, parameters: [{ name: 'queue', value: 'false' }] }, ''],
    [{ valueFiles: ['gone.yaml'] }, 'error build-error'],
    [{ valueFiles: ['gone.yaml'], ignoreMissingValueFiles: true }, ''],
  ])('values %j', async (helm, reported) => {
    expect((await checkWithHelm(shop({ helm }, switched))).reported.join()).toBe(reported);
  });

  it('names a values file at a URL without its login and query', async () => {
    const helm = { valueFiles: ['https://ann:hunter22@files.example/values.yaml?token=abc'] };
    const { clusters } = await checkWithHelm(shop({ helm }, chart('{{ fail "no values" }}')));
    expect(JSON.stringify(clusters)).toContain('we cannot read the values file https://files.example/values.yaml"');
  });

  it('a plugin that is helm template gets its flags', async () => {
    const files = { ...switched, 'shop/crds/queue.yaml': CRD };
    const verdictOf = async (flags: string) =>
      (
        await checkWithHelm(
          shop(
            { plugin: { name: 'tool' } },
            { ...files, ...running(`helm template $ARGOCD_APP_NAME . -f on.yaml ${flags}`) },
          ),
        )
      ).verdict;
    expect([await verdictOf(''), await verdictOf('--include-crds')]).toEqual(['stuck', 'clean']);
  });

  it('an object behind Capabilities is dropped, unless selfHeal applies it later', async () => {
    const template = `{{ if ${SERVED} }}\n${toYaml(QUEUE)}{{ end }}`;
    expect(await checkWithHelm(withOperator(template))).toMatchObject({
      verdict: 'clean',
      reported: ['warning dropped-object'],
    });
    const healing = withOperator(template, { syncPolicy: { automated: { selfHeal: true } } });
    expect(await checkWithHelm(healing)).toMatchObject({ verdict: 'retries', reported: ['note missing-kind'] });
  });

  it('a chart that refuses to render spends no retry', async () => {
    const result = await checkWithHelm(
      withOperator(`{{ if not (${SERVED}) }}{{ fail "no queues" }}{{ end }}\n${toYaml(QUEUE)}`),
    );
    expect(result).toMatchObject({ verdict: 'retries', reported: ['note missing-kind'] });
    expect(result.errors).toMatch(/^Failed to load target state: .*no queues/s);
  });

  it('a chart of Applications is a root', async () => {
    const files = {
      'root/Chart.yaml': { apiVersion: 'v2', name: 'root', version: '1.0.0' },
      'root/templates/shop.yaml': app('shop'),
      'shop/queue.yaml': QUEUE,
    };
    expect(await checkWithHelm(files)).toMatchObject({ entries: ['root'], verdict: 'stuck' });
  });
});

describe('finding the roots', () => {
  const workloads = { 'operator/crd.yaml': CRD, 'shop/queue.yaml': QUEUE };
  const apps = { ...workloads, 'apps/operator.yaml': app('operator'), 'apps/shop.yaml': app('shop') };
  const root = (path: string) => app('root', { source: { path }, destination: { namespace: 'argocd' } });
  const install = { 'install/README.md': 'These values are for a chart of https://argoproj.github.io/argo-helm.' };
  const values = { applications: { root: { namespace: 'argocd', ...specOf('root', { source: { path: 'apps' } }) } } };

  it.each<[string, Files, string[], number]>([
    ['a folder of Applications', apps, ['apps'], 2],
    [
      'Applications in several folders',
      { ...workloads, 'argo/a/app.yaml': app('operator'), 'argo/b/app.yaml': app('shop') },
      ['argo'],
      2,
    ],
    ['a root that syncs its own folder', { ...apps, 'apps/root.yaml': root('apps') }, ['apps/root.yaml'], 3],
    ['a root that a child syncs', { ...apps, ...ROOT, 'apps/self.yaml': app('bootstrap') }, ['bootstrap/root.yaml'], 4],
    [
      'a root in a kustomization',
      {
        ...apps,
        'base/root.yaml': root('apps'),
        'base/kustomization.yaml': { resources: ['root.yaml'] },
        'install/kustomization.yaml': { resources: ['../base'] },
      },
      ['install'],
      3,
    ],
    ['the values of argocd-apps', { ...apps, ...install, 'install/values.yaml': values }, ['install'], 3],
    ['extraObjects', { ...apps, ...install, 'install/values.yaml': { extraObjects: [root('apps')] } }, ['install'], 3],
    ['examples are left out', { ...apps, ...ROOT, 'examples/app.yaml': app('gone') }, ['bootstrap'], 3],
    [
      'two roots of one name',
      { ...apps, 'roots/a.yaml': root('apps'), 'roots/b.yaml': root('apps') },
      ['roots/a.yaml', 'roots/b.yaml'],
      3,
    ],
  ])('%s', async (_, files, entries, units) => {
    const { clusters } = await check(files);
    expect(clusters).toMatchObject(entries.map((entry) => ({ entry, engine: 'argocd', units, verdict: 'gives-up' })));
  });

  it('an Application that lies apart gives no error', async () => {
    const result = await check({
      ...ROOT,
      'apps/operator.yaml': app('operator'),
      'operator/crd.yaml': CRD,
      'later/app.yaml': app('gone'),
    });
    expect(result).toMatchObject({ entries: ['bootstrap'], reported: ['warning wrong-path'] });
  });

  it.each([
    [{ repoURL: 'git@github.com:example/gitops', targetRevision: 'HEAD' }, 'stuck'],
    [{ repoURL: REPO, targetRevision: 'v1.2.0' }, 'unknown'],
    [{ repoURL: 'https://github.com/example/other.git' }, 'unknown'],
  ])('a child with %j is %s', async (source, verdict) => {
    expect(
      (await check({ ...ROOT, 'apps/shop.yaml': app('shop', { source }), 'shop/queue.yaml': QUEUE })).verdict,
    ).toBe(verdict);
  });

  it("a child outside Argo CD's namespace is reported", async () => {
    const files = { ...ROOT, 'apps/shop.yaml': inNamespace('default', app('shop')), 'shop/settings.yaml': SETTINGS };
    expect((await check(files)).reported).toEqual(['warning never-applied']);
  });
});
