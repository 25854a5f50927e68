import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check } from '../../src/index.ts';
import { githubReport } from '../../src/report/ci/github.ts';
import { gitlabReport } from '../../src/report/ci/gitlab.ts';
import { markdownReport } from '../../src/report/ci/markdown.ts';
import { painter } from '../../src/report/style.ts';
import { textReport } from '../../src/report/text.ts';
import { app, argo, CRD, ENDLESS, QUEUE, ROOT, repositoryOf, specOf } from '../argocd/support.ts';
import { configMap, crd, kustomization, object, repoWith, SYNC_FILE, widget } from '../support/repos.ts';

const textOf = (result, verbose = false) =>
  textReport(result, { paint: painter(false), width: 100, verbose }, { args: ['--offline'], filters: [] });
const CI = { prefix: '', version: '0' };
const oneLine = (text: string) => text.replace(/\s+/g, ' ');
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `shop${index}`);

function racingSet(count: number, spec = {}) {
  const template = { metadata: { name: '{{name}}' }, spec: specOf('{{name}}', spec) };
  const elements = numbered(count).map((name) => ({ name }));
  const root = repositoryOf({
    ...ROOT,
    'apps/operator.yaml': app('operator'),
    'apps/set.yaml': argo('ApplicationSet', 'shops', { generators: [{ list: { elements } }], template }),
    'operator/crd.yaml': CRD,
    ...Object.fromEntries(numbered(count).map((name) => [`${name}/queue.yaml`, { ...QUEUE, metadata: { name } }])),
  });
  return check({ root, offline: true });
}

const flux = (files: object) => check({ root: repoWith({ ...SYNC_FILE, ...files }), offline: true });

describe('one race in 40 generated Applications', async () => {
  const result = await racingSet(40);

  it('is one edit in the text, and that edit does settle them', async () => {
    const text = textOf(result);
    expect(text.match(/^warning/gm)).toHaveLength(1);
    expect(oneLine(text)).toMatch(
      /retry.limit: -1 in the template of ApplicationSet argocd\/shops \(apps\/set.yaml:\d+\): settles 40 /,
    );
    expect((await racingSet(40, ENDLESS)).clusters[0].verdict).toBe('retries');
  });

  it('is the sample of the manual', () => {
    const [, sample] = /```text\n(.*?)```/s.exec(readFileSync('docs/commands.md', 'utf8'));
    expect(textOf(result)).toContain(sample);
  });

  it('is one annotation, at the line of the edit', () => {
    expect(githubReport(result, CI).match(/^::warning file=[^,]*/gm)).toEqual(['::warning file=apps/set.yaml']);
  });

  it('is one section of Markdown, which counts what it leaves out', () => {
    const markdown = markdownReport(result, CI);
    expect(markdown.match(/^### /gm)).toHaveLength(1);
    expect(markdown).toMatch(/same remedy \(39\).*- 9 more/s);
  });

  it('stays 40 findings with --verbose, and where GitLab compares them', () => {
    expect([
      textOf(result, true).match(/^warning/gm).length,
      githubReport(result, { ...CI, verbose: true }).match(/^::warning/gm).length,
      markdownReport(result, { ...CI, verbose: true }).match(/^### /gm).length,
      gitlabReport(result, CI).length,
    ]).toEqual([40, 40, 40, 40]);
  });
});

describe('200 unrelated errors', async () => {
  const result = await flux({
    'clusters/main/root.yaml': [kustomization('app'), kustomization('other')],
    'app/all.yaml': numbered(199).map((name) => object(`${name}.example.com/v1`, 'Thing', `default/${name}`)),
    'other/map.yaml': configMap('nowhere/map'),
  });
  const unshown = (text: string) => Number(/(\d+) more errors/.exec(text)[1]);

  it('are each shown or counted, and the one under another rule is shown', () => {
    const text = textOf(result);
    expect(text.match(/^error\[/gm).length + unshown(text)).toBe(200);
    expect(text).toContain('nothing creates the namespace nowhere');
    expect(text.split('\n').length).toBeLessThan(120);
  });

  it('have headings that fit the width', () => {
    const headings = textOf(result).match(/^error\[.*(\n {2}\w.*)*/gm);
    expect(headings.some((heading) => heading.includes('\n'))).toBe(true);
    expect(headings.flatMap((heading) => heading.split('\n')).filter((line) => line.length > 100)).toEqual([]);
  });

  it('fit in a pull-request comment', () => {
    const markdown = markdownReport(result, CI);
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown.match(/^### /gm).length + unshown(markdown)).toBe(200);
  });
});

it('the guard against pruning is the first of the numbered steps', async () => {
  const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'variables' }] };
  const result = await flux({
    'clusters/main/root.yaml': kustomization('app', { postBuild, prune: true }),
    'app/all.yaml': configMap('flux-system/variables'),
  });
  expect(oneLine(textOf(result))).toMatch(/help: 1\. on a running cluster, [^=]*prune: disabled[^=]* 2\. move/);
});

it('the summary names every cluster with its verdict, and a command that reads the same files', async () => {
  const entries = ['main', 'other', 'third'];
  const result = await flux({
    'coldstart.toml': entries.map((name) => `[[cluster]]\nentry = "clusters/${name}"\nengine = "flux"\n`).join(''),
    ...Object.fromEntries(entries.map((name) => [`clusters/${name}/map.yaml`, configMap('default/map')])),
  });
  expect(oneLine(textOf(result))).toMatch(
    /clusters clusters\/main, clusters\/other and clusters\/third: clean .* Next, run: coldstart plan --offline It/,
  );
});

describe('a note about several units', () => {
  const racing = (users: object[], files = {}) =>
    flux({
      'clusters/main/root.yaml': [kustomization('crds'), ...users],
      'crds/crd.yaml': crd('Widget'),
      ...Object.fromEntries(users.map(({ metadata: { name } }) => [`${name}/w.yaml`, widget(`default/${name}`)])),
      ...files,
    });

  it('names the edit in each, and those edits settle it', async () => {
    const result = await racing(numbered(3).map((name) => kustomization(name)));
    expect(result.findings).toHaveLength(1);
    expect(result.findings[0].help.match(/shop\d/g)).toEqual(numbered(3));
    expect(oneLine(textOf(result))).toMatch(/in each of the 3 places below, add `dependsOn: .*shop0.*shop1.*shop2/);
    const fixed = await racing(numbered(3).map((name) => kustomization(name, { dependsOn: [{ name: 'crds' }] })));
    expect(fixed.findings).toEqual([]);
  });

  it('has the steps of each, where they differ', async () => {
    const elsewhere = kustomization('far');
    elsewhere.metadata.namespace = 'default';
    elsewhere.spec.sourceRef = { ...elsewhere.spec.sourceRef, namespace: 'flux-system' };
    const { findings } = await racing([kustomization('near'), elsewhere]);
    expect(findings[0].remedies[0].steps.toSorted()).toEqual([
      'add `dependsOn: [{name: crds, namespace: flux-system}]` to Kustomization default/far',
      'add `dependsOn: [{name: crds}]` to Kustomization flux-system/near',
    ]);
  });
});

it('a cycle between two Applications says which provides what', async () => {
  const root = repositoryOf({
    ...ROOT,
    'apps/all.yaml': [app('hen'), app('egg')],
    'hen/all.yaml': [CRD, widget('default/w')],
    'egg/all.yaml': [crd('Widget'), QUEUE],
  });
  const [{ cause }] = (await check({ root, offline: true })).findings;
  expect(cause).toMatch(/^This is a cycle: /);
  expect(cause).toContain('needs the kind Widget from Application argocd/egg');
  expect(cause).toContain('needs the kind Queue from Application argocd/hen');
});

it('clusters that need a `preinstalled` line each get one for their own table', async () => {
  const apps = (name: string) => [
    app(name, ENDLESS),
    app('unseen', { source: { plugin: { name: 'other' }, path: name } }),
  ];
  const files = {
    'one/apps.yaml': apps('queues'),
    'two/apps.yaml': apps('things'),
    'queues/a.yaml': QUEUE,
    'things/a.yaml': object('other.example.org/v1', 'Thing', 'default/a'),
  };
  const tables = ['one', 'two'].map((entry) => `[[cluster]]\nentry = "${entry}"\nengine = "argocd"\n`);
  const checkWith = (lines: readonly string[]) => {
    const config = tables.map((table, index) => `${table}${lines[index] ?? ''}`).join('\n');
    return check({ root: repositoryOf({ ...files, 'coldstart.toml': config }), offline: true });
  };
  const lines = textOf(await checkWith([])).match(/preinstalled = \{.*/g);
  expect(lines).toEqual([
    'preinstalled = { kinds = ["example.com/*"] }',
    'preinstalled = { kinds = ["other.example.org/*"] }',
  ]);
  expect((await checkWith(lines ?? [])).findings).toEqual([]);
});

it('says in Markdown all that the text says was not seen or guessed', async () => {
  const result = await check({
    root: repoWith({ 'a.yaml': configMap('default/a') }),
    paths: ['a.yaml'],
    offline: true,
  });
  const gap = (what: string) => [{ what, why: 'no reason', from: ['elsewhere'] }];
  const lists = Object.fromEntries(
    ['unseen', 'approximate', 'unchecked', 'guesses', 'assumed'].map((name) => [name, gap(`the ${name}`)]),
  );
  const markdown = markdownReport({ ...result, clusters: [{ ...result.clusters[0], ...lists }] }, CI);
  for (const name of Object.keys(lists)) expect(markdown).toContain(`- the ${name}`);
});
