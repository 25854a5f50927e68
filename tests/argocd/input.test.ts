import { describe, expect, it } from 'vitest';
import { toYaml } from '../../src/repo/yaml.ts';
import { repair } from '../fix/support.ts';
import { program } from '../support/programs.ts';
import { checked, repoWith } from '../support/repos.ts';
import { app, argoMap, CRD, check, object, QUEUE, READS_SETTINGS, ROOT, SETTINGS, wave, workload } from './support.ts';

const SHOP = { 'argo/shop.yaml': app('shop') };
const MISSING = ['error missing-kind'];
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const chartFile = { apiVersion: 'v2', name: 'shop', version: '1.0.0' };

describe('excluded kinds', () => {
  const withRules = (key: string, rules: object[]) => ({
    'argo/cm.yaml': argoMap('argocd-cm', { [`resource.${key}`]: JSON.stringify(rules) }),
  });

  it.each([
    ['exclusions', { apiGroups: ['*.com'], kinds: ['*'], clusters: ['https://kubernetes.*'] }, []],
    ['exclusions', { kinds: ['Queue'] }, []],
    ['exclusions', { kinds: ['Que*'] }, MISSING],
    ['exclusions', { kinds: ['Queue'], clusters: ['https://other'] }, MISSING],
    ['inclusions', { apiGroups: [''] }, []],
    ['inclusions', { apiGroups: ['example.com'] }, MISSING],
    ['inclusions', { apiGroups: [''], clusters: ['https://other'] }, MISSING],
  ])('%s %j', async (key, rule, expected) => {
    const { reported } = await check({ ...SHOP, ...withRules(key, [rule]), 'shop/all.yaml': [QUEUE, SETTINGS] });
    expect(reported).toEqual(expected);
  });

  it('provide nothing', async () => {
    const rules = withRules('exclusions', [{ kinds: ['CustomResourceDefinition'] }]);
    expect((await check({ ...SHOP, ...rules, 'shop/all.yaml': [CRD, QUEUE] })).reported).toEqual(MISSING);
  });

  it('give no error where the address of the cluster is not known', async () => {
    const { reported, verdict } = await check({
      'argo/shop.yaml': app('shop', { destination: { server: null, name: 'edge' } }),
      ...withRules('exclusions', [{ kinds: ['Queue'], clusters: ['https://edge'] }]),
      'shop/queue.yaml': QUEUE,
    });
    expect([verdict, ...reported.filter((each) => each.startsWith('error'))]).toEqual(['unknown']);
  });
});

describe('files as they are saved', () => {
  it.each([
    ['little', utf16(toYaml(CRD))],
    ['big', utf16(toYaml(CRD)).swap16()],
  ])('reads %s-endian UTF-16', async (_order, bytes) => {
    expect((await checked({ ...SHOP, 'shop/crd.yaml': bytes, 'shop/queue.yaml': QUEUE })).verdict).toBe('clean');
  });

  it.each([
    ['argo/shop.json', JSON.stringify(app('shop'))],
    ['argo/shop.yaml', utf16(toYaml(app('shop')))],
  ])('finds the root %s', async (path, content) => {
    const { clusters } = await checked({ [path]: content, 'shop/settings.yaml': SETTINGS });
    expect(clusters).toMatchObject([{ engine: 'argocd', entry: 'argo', verdict: 'clean' }]);
  });

  it('never takes the second document of a UTF-16 file as built by Kustomize', async () => {
    const { verdict } = await checked({
      ...SHOP,
      'shop/kustomization.yaml': { resources: ['both.yaml', 'queue.yaml'] },
      'shop/both.yaml': utf16(`${toYaml(SETTINGS)}---\n${toYaml(CRD)}`),
      'shop/queue.yaml': QUEUE,
    });
    expect(['stuck', 'unknown']).toContain(verdict);
  });

  it('repairs no UTF-16 file', async () => {
    const reader = workload('Deployment', 'web', READS_SETTINGS);
    const text = `${toYaml(reader)}---\n${toYaml(wave(1, SETTINGS))}`;
    expect((await repair(repoWith({ ...SHOP, 'shop/all.yaml': text }))).files).toHaveLength(1);
    const { files, remaining } = await repair(repoWith({ ...SHOP, 'shop/all.yaml': utf16(text) }));
    expect([files, remaining[0]?.why]).toEqual([[], expect.stringContaining('shop/all.yaml is not UTF-8')]);
  });

  it.each([
    ['`yes` for true', (text: string) => text.replace('recurse: true', 'recurse: yes')],
    ['a key twice', (text: string) => text.replace('  project:', '  project: other\n  project:')],
    ['CRLF, a BOM and empty documents', (text: string) => `\uFEFF---\n# a\n---\n${text}---\n`.replaceAll('\n', '\r\n')],
  ])('reads a root with %s as kubectl does', async (_name, saved) => {
    const root = toYaml(app('shop', { source: { path: 'café été', directory: { recurse: true } } }));
    const { reported } = await check({ 'mes apps/é.yml': saved(root), 'café été/deep/queue.yml': QUEUE });
    expect(reported).toEqual(MISSING);
  });

  it('rejects a wave that is not in quotes', async () => {
    const settings = toYaml(wave(1, SETTINGS)).replace(/['"]1['"]/, '1');
    const { findings } = await check({ ...SHOP, 'shop/settings.yaml': settings });
    expect(findings).toMatchObject([{ severity: 'error', rule: 'invalid-object', location: { line: 6 } }]);
  });

  it('names an override file that does not parse', async () => {
    const { findings } = await check({ ...SHOP, 'shop/a.yaml': SETTINGS, 'shop/.argocd-source.yaml': 'helm: [' });
    expect(findings).toMatchObject([{ severity: 'error', location: { file: 'shop/.argocd-source.yaml' } }]);
  });

  it('names the file of a root, or of settings, that is past a limit', async () => {
    const deep = `${'['.repeat(300)}${']'.repeat(300)}`;
    const sound = { ...SHOP, 'shop/settings.yaml': SETTINGS };
    const { clusters } = await check({ ...sound, 'argo/deep.yaml': `${toYaml(app('deep'))}status: ${deep}` });
    expect(clusters[0]?.unseen).toMatchObject([{ what: 'argo/deep.yaml', why: expect.stringContaining('nesting') }]);
    const settings = argoMap('argocd-cm', { 'resource.exclusions': deep });
    await expect(check({ ...sound, 'argo/cm.yaml': settings })).rejects.toThrow(/argo\/cm\.yaml.*nesting/);
  });

  it('gets past a file of blank lines', async () => {
    const blank = `${'\n'.repeat(1_000_000)}a: Application destination`;
    expect((await check({ ...SHOP, 'shop/a.yaml': SETTINGS, 'argo/notes.yaml': blank })).verdict).toBe('clean');
  });

  const broken = { 'argo/broken.yaml': toYaml(app('broken')).replace('  name:', '\tname:') };

  it('names the only root, which does not parse', async () => {
    const { findings } = await check(broken);
    expect(findings).toMatchObject([{ severity: 'error', location: { file: 'argo/broken.yaml', line: 4 } }]);
  });

  it('names a broken root beside a sound one', async () => {
    const { clusters } = await check({ ...broken, ...SHOP, 'shop/settings.yaml': SETTINGS });
    expect(clusters).toMatchObject([{ verdict: 'unknown', unseen: [{ what: 'argo/broken.yaml' }] }]);
  });
});

describe('a placeholder', () => {
  const variable = ['$', '{ENV}'].join('');
  const files = { 'shop/settings.yaml': SETTINGS, 'argo/wiki.yaml': app('wiki', { source: { path: 'shop' } }) };

  it.each([`shop/${variable}`, 'shop/{{ env }}'])('in the path %s of a root gives no error', async (path) => {
    const { reported } = await check({ ...files, 'argo/shop.yaml': app('shop', { source: { path } }) });
    expect(reported).toEqual(['warning wrong-path']);
  });

  it('is an error in a child, which Argo CD applies as it is', async () => {
    const { reported } = await check({ ...ROOT, 'apps/shop.yaml': app('shop', { source: { path: variable } }) });
    expect(reported).toEqual(['error wrong-path']);
  });
});

describe('a submodule that is not checked out', () => {
  const modules = { '.gitmodules': '[submodule "lib"]\n\tpath = shop/vendor\n', 'shop/settings.yaml': SETTINGS };

  it.each([
    ['holds the path', { path: 'shop/vendor/crds' }, {}],
    ['lies below a recursive source', { directory: { recurse: true } }, {}],
    ['holds a base', {}, { 'shop/kustomization.yaml': { resources: ['vendor/crds'] } }],
  ])('%s', async (_name, source, files) => {
    const { reported, clusters } = await check({ ...modules, ...files, 'argo/shop.yaml': app('shop', { source }) });
    expect([reported, clusters[0]?.unseen]).toMatchObject([[], [{ why: expect.stringContaining('submodule') }]]);
  });

  it('holds a base of the root', async () => {
    const root = { ...SHOP, 'argo/kustomization.yaml': { resources: ['shop.yaml', '../shop/vendor/projects'] } };
    const { reported, clusters } = await check({ ...modules, ...root });
    expect([reported, clusters[0]?.unseen]).toMatchObject([[], [{ why: expect.stringContaining('submodule') }]]);
  });

  it.skipIf(!program('helm4'))('holds a values file', async () => {
    const source = { helm: { valueFiles: ['vendor/values.yaml'] } };
    const files = { 'shop/Chart.yaml': chartFile, 'shop/templates/settings.yaml': SETTINGS };
    const { reported, clusters } = await check({ ...modules, ...files, 'argo/shop.yaml': app('shop', { source }) });
    expect([reported, clusters[0]?.approximate]).toMatchObject([
      [],
      [{ why: expect.stringContaining('vendor/values.yaml') }],
    ]);
  });
});

describe.skipIf(!program('helm4'))('charts', () => {
  it.each([
    [false, 'stuck'],
    [true, 'clean'],
  ])('with skipSchemaValidation: %s', async (skipSchemaValidation, expected) => {
    const { verdict } = await check({
      'argo/shop.yaml': app('shop', { source: { helm: { skipSchemaValidation } } }),
      'shop/Chart.yaml': chartFile,
      'shop/values.schema.json': '{"required": ["size"]}',
      'shop/templates/settings.yaml': object('v1', 'ConfigMap', 'settings'),
    });
    expect(verdict).toBe(expected);
  });

  it.each([
    ['oversized-object', { data: { text: 'x'.repeat(270_000) } }, {}],
    ['missing-namespace', {}, { namespace: null }],
  ])('give no error of %s where a values file is unseen', async (rule, rest, destination) => {
    const source = { helm: { valueFiles: ['https://example.com/values.yaml'] } };
    const { reported } = await check({
      'argo/shop.yaml': app('shop', { source, destination }),
      'shop/Chart.yaml': chartFile,
      'shop/templates/settings.yaml': { ...SETTINGS, ...rest },
    });
    expect(reported).toEqual([`warning ${rule}`]);
  });

  it('refuses one that renders Applications of itself without end', async () => {
    const self = (name: string) => app(name, { source: { path: 'shop' }, destination: { namespace: 'argocd' } });
    const checking = check({
      'argo/shop.yaml': self('shop'),
      'shop/Chart.yaml': chartFile,
      'shop/templates/apps.yaml': self('{{ .Release.Name }}a'),
    });
    await expect(checking).rejects.toThrow(/shop\/templates\/apps\.yaml.*repeatedSources/);
  });
});
