import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { groupReleases, type HelmfileOptions, isHelmfileState, loadHelmfile } from '../../src/render/helmfile/index.ts';
import { DiskTree } from '../../src/repo/disk-tree.ts';
import type { Origin } from '../../src/repo/source-file.ts';
import { SourceFile } from '../../src/repo/source-file.ts';
import { treeOf } from '../../src/repo/tree.ts';
import { folderWith } from '../support/scratch.ts';

function load(files: Record<string, string>, options?: HelmfileOptions) {
  const tree = treeOf(new Map(Object.entries(files).map(([path, text]) => [path, SourceFile.fromText(path, text)])));
  return loadHelmfile(tree, '.', options);
}
const templated = (text: string, files = {}) => load({ 'helmfile.yaml.gotmpl': text, ...files }).states[0];
const textFrom = (origin?: Origin) => origin?.file.text.slice(origin.offset).split('\n')[0];

test('hooks and exec are never run, and only their field is lost', () => {
  const root = folderWith();
  const repository = folderWith({
    'helmfile.yaml.gotmpl': `
hooks: [{events: [prepare], command: touch, args: ['${root}/hook']}]
releases:
  - name: a
    namespace: b
    chart: {{ exec "touch" (list "${root}/exec") | trim }}
    hooks: [{events: [presync], command: echo, args: ['{{ "{{ .Release.Name }}" }}', '{{ "{{ .Event.Name }}" }}']}]`,
  });
  const [state] = loadHelmfile(new DiskTree(repository), '.').states;
  expect(readdirSync(root)).toEqual([]);
  expect(state).toMatchObject({ hooks: [{ command: 'touch' }], unseen: [], doubts: [] });
  expect(state.releases).toMatchObject([
    {
      id: 'b/a',
      chart: { type: 'unknown', why: expect.stringContaining('exec') },
      hooks: [{ args: ['a', 'unknown'] }],
    },
  ]);
});

test('our environment is not read', () => {
  vi.stubEnv('TOKEN', 'from-the-environment');
  const state = templated(`releases:
  - name: a
    chart: r/c
    namespace: {{ env "TOKEN" | default "fallback" }}
    values: [{a: {{ requiredEnv "TOKEN" }}, b: x-{{ env "TOKEN" }}, c: 'ref+vault://x', d: 1}]`);
  vi.unstubAllEnvs();
  expect(state.doubts).toMatchObject([{ why: expect.stringContaining('TOKEN, taken to be unset') }]);
  expect(state.releases).toMatchObject([
    {
      namespace: 'fallback',
      values: { a: 'unknown', b: 'x-unknown', c: 'unknown', d: 1 },
      unknownValues: [{ path: ['a'] }, { path: ['b'] }, { path: ['c'] }],
    },
  ]);
});

test('secrets give their keys and no text', () => {
  const state = templated('releases: [{name: a, chart: r/c, secrets: [s.yaml, gone.yaml]}]', {
    's.yaml': 'db: {password: hunter2}\nsops: {mac: x}',
  });
  expect(state.releases[0].values).toEqual({ db: { password: 'unknown' } });
  expect(state.releases[0].unknownValues.map(({ path }) => path)).toEqual([['db', 'password'], []]);
});

test('nothing outside the root is read', () => {
  const outer = folderWith({
    'outside.yaml': 'leak: 1',
    'repo/helmfile.yaml.gotmpl': `bases: [../outside.yaml]
releases: [{name: a, chart: ../, values: [../outside.yaml, {b: {{ readFile "../outside.yaml" | quote }}}]}]`,
  });
  const [state] = loadHelmfile(new DiskTree(`${outer}/repo`), '.').states;
  expect(state.unseen).toMatchObject([{ why: '../outside.yaml is outside the repository' }]);
  expect(state.releases[0].values).toEqual({ b: 'unknown' });
  expect(state.releases[0].chart.type).toBe('unknown');
});

test('beside a part that is unseen, an undefined need is not certain', () => {
  const releases = 'releases: [{name: a, chart: r/c, needs: [b]}]';
  expect(groupReleases(templated(releases)).failures).toMatchObject([{ kind: 'undefined', certain: true }]);
  for (const before of [
    'bases: ["git::https://example.com/r@b.yaml"]',
    '{{ exec "x" list }}',
    '{{ if now }}{{ end }}\n---',
  ]) {
    expect(groupReleases(templated(`${before}\n${releases}`)).failures).toMatchObject([{ certain: false }]);
  }
});

test('a template error is certain only when all state values are known', () => {
  const body = '\n---\nreleases: [{name: {{ .Values.a.typo }}, chart: r/c}]';
  const { error } = templated(`values: [{a: {}}]${body}`);
  expect([error?.message, textFrom(error?.origin)?.slice(0, 10)]).toEqual([
    'map has no entry for key "typo"',
    '{{ .Values',
  ]);
  const doubtful = templated(`values: [{a: {}}, gone.yaml]${body}`);
  expect([doubtful.error, doubtful.unseen.length]).toEqual([undefined, 1]);
});

test.each(['\n', '\r\n'])('origins follow anchors, templates and defaults (%j)', (lineEnd) => {
  const text = `---\nhelmDefaults: {wait: true}\n---
templates: {t: &t {namespace: x}, u: {version: 1}}
releases: [{<<: *t, name: a, chart: r/c, inherit: [{template: u}], needs: [b]}]`.replaceAll('\n', lineEnd);
  const [{ origin, origins, needs }] = load({ 'helmfile.yaml': text }).states[0].releases;
  expect(
    [origin, origins.wait, origins.namespace, origins.version, needs[0].origin].map((each) => each?.path?.join()),
  ).toEqual(['releases,0', 'helmDefaults,wait', 'templates,t,namespace', 'templates,u,version', 'releases,0,needs,0']);
  expect(text.slice(origin.document?.offset)).toBe(origin.document?.text);
});

test('origins in a template are the lines that printed the field', () => {
  const { releases } = templated(`values: []
---
releases:
{{- range list "a" "b" }}
  # a comment
  - name: {{ . }}
    chart: r/{{ . }}
    needs:
      - other
{{- end }}`);
  const { origin, origins, needs } = releases[1];
  expect([origin, origins.name, origins.chart, needs[0].origin].map(textFrom)).toEqual([
    'name: {{ . }}',
    '{{ . }}',
    'r/{{ . }}',
    'other',
  ]);
});

test('charts', () => {
  const charts = ['web/a', 'reg/sub/b', 'oci://example.com/x/c:1.0.0', 'added/d', 'charts/e', './k', 'm'];
  const { releases } = templated(
    `repositories: [{name: web, url: 'https://example.com/'}, {name: reg, url: example.com/r, oci: true}]
releases: [${charts.map((chart) => `{name: a, chart: '${chart}', version: ~1.2}`)}]`,
    {
      'helmfile.lock': 'dependencies: [{name: a, version: 1.2.7}]',
      'charts/e/Chart.yaml': '',
      'k/kustomization.yaml': '',
      'm/a.yaml': '',
    },
  );
  expect(releases.map(({ chart }) => chart)).toMatchObject([
    { source: { url: 'https://example.com', name: 'a', version: '1.2.7' } },
    { source: { url: 'oci://example.com/r/sub', name: 'b', version: '~1.2' } },
    { source: { url: 'oci://example.com/x', name: 'c', version: '1.0.0' } },
    { source: { url: undefined, name: 'd' } },
    { source: { type: 'tree', path: 'charts/e' } },
    { type: 'kustomization', path: 'k' },
    { type: 'manifests', path: 'm' },
  ]);
});

test('nested files run in turn, and the files of a folder side by side', () => {
  const files = { 'helmfile.yaml': 'helmfiles: [a.yaml, all]', 'a.yaml': '', 'all/b.yaml': '', 'all/c.yml': '' };
  const order = load(files).states.map(({ path, after }) => `${path} < ${after.map((each) => each.path)}`);
  expect(order).toEqual([
    'a.yaml < ',
    'all/b.yaml < a.yaml',
    'all/c.yml < a.yaml',
    'helmfile.yaml < all/b.yaml,all/c.yml',
  ]);
});

test('a template in a plain file, as Helmfile 0 allowed, is read with a doubt', () => {
  const [state] = load({ 'helmfile.yaml': 'releases:\n- name: {{ .Environment.Name }}\n  chart: r/c' }).states;
  expect(state).toMatchObject({
    releases: [{ name: 'default' }],
    doubts: [{ why: expect.stringContaining('.gotmpl') }],
  });
});

test('a file without the environment is passed over', () => {
  const files = { 'helmfile.yaml': 'environments: {test: {}}\n---\nreleases: [{name: a, chart: r/c}]' };
  expect(load(files, { environment: 'live' }).states).toMatchObject([
    { skipped: true, releases: [], environments: ['test'] },
  ]);
});

test('a remote file is unseen, and its password is not repeated', () => {
  const { unseen } = load({ 'helmfile.yaml': 'helmfiles: ["git::https://me:word@example.com/r@a.yaml?token=x"]' });
  expect(unseen).toMatchObject([{ what: 'git::https://example.com/r@a.yaml', why: 'it is fetched from a URL' }]);
  const others = [
    'git@example.com:r.git//a.yaml?ref=v1&sshkey=hidden',
    'git::ssh://hidden@example.com/r.git@a.yaml',
    "git::https://me:un/hidden@example.com/r.git@a.yaml?sshkey=a'hidden",
    'example.com/r//a.yaml?sshkey=hidden',
  ];
  const shown = load({ 'helmfile.yaml': `helmfiles: ${JSON.stringify(others)}` }).unseen.map(
    ({ what, why }) => what + why,
  );
  expect(shown).toEqual(others.map(() => expect.not.stringContaining('hidden')));
});

test('a file that includes itself is an error', () => {
  expect(load({ 'helmfile.yaml': 'helmfiles: [helmfile.yaml]' }).states[0].error?.message).toContain('includes itself');
});

test.each([
  ['helmfile.yaml.gotmpl', '{{ range . }}\nreleases:', true],
  ['clusters/one.yaml', 'releases:\n  - name: a\n    chart: b/c', true],
  ['helmfile.d/base.yaml', 'repositories: []', false],
  ['metadata.yaml', 'releases:\n  - version: 1', false],
  ['values.yaml', 'releases:\n  a:\n    chart: b', false],
])('detection of %s', (path, text, expected) => {
  expect(isHelmfileState(SourceFile.fromText(path, text))).toBe(expected);
});

test('a state of any shape gives a result', () => {
  const keys =
    `releases helmfiles bases templates inherit defaultInherit environments default values valuesTemplate secrets set
    name chart needs condition labels hooks path value file repositories helmDefaults << __proto__`.split(/\s+/);
  const leaf = fc.constantFrom(
    null,
    1,
    true,
    '',
    'a',
    '.',
    '../',
    '*',
    '[',
    'a.enabled',
    '{{',
    '{{ now }}',
    '{{ .Values }}',
  );
  const map = (inner: fc.Arbitrary<unknown>) => fc.dictionary(fc.constantFrom(...keys), inner, { maxKeys: 4 });
  const nest = (inner: fc.Arbitrary<unknown>) =>
    fc.oneof(leaf, map(inner), fc.array(fc.oneof(leaf, map(inner)), { maxLength: 2 }));
  const shape = map(nest(nest(leaf)));
  for (const [state, release] of fc.sample(fc.tuple(shape, shape), { seed: 1, numRuns: 2000 })) {
    const text = JSON.stringify({ releases: [{ name: 'a', chart: 'r/c', ...release }], ...state }).replaceAll(
      '"<<"',
      '<< ',
    );
    const { states } = load({ 'helmfile.yaml': text });
    expect(states.map(groupReleases)).not.toEqual([]);
  }
});

test.each([
  ['syncArgs: [--take-ownership, --skip-crds]', { takeOwnership: true, skipCRDs: true }],
  ['args: ["--take-ownership=true --no-hooks"]', { takeOwnership: true, noHooks: true }],
  ['wait: true, syncArgs: [--wait=false]', { wait: false }],
  ['syncArgs: [--wait=hookOnly], args: [--wait=legacy]', { wait: true }],
  ['createNamespace: false, syncArgs: [--create-namespace]', { createNamespace: true }],
  ['args: [--timeout, 5m]', { unknownFields: [] }],
  ['args: [--set, a=b]', { unknownFields: [{ why: 'helmDefaults.args has --set, which coldstart does not apply' }] }],
  ['syncArgs: [--dry-run=server]', { unknownFields: [{ field: 'syncArgs' }] }],
  ['skipSchemaValidation: true', { skipSchemaValidation: true }],
])('helmDefaults with %s', (defaults, expected) => {
  expect(templated(`helmDefaults: {${defaults}}\nreleases: [{name: a, chart: x/y}]`).releases).toMatchObject([
    expected,
  ]);
});

test('a byte order mark stops Helmfile only where it hides the last key', () => {
  const releases = 'releases: [{name: a, chart: x/y}]';
  expect(templated(`\uFEFF${releases}`).error?.message).toContain('byte order mark');
  expect(templated(`\uFEFF# Ours\n${releases}`).releases).toHaveLength(1);
});

test('state files that multiply are refused at the limit', () => {
  const files = Array.from({ length: 30 }, (_, index) => [
    `s/${index}.yml`,
    `helmfiles: [${index + 1}.yml, ${index + 1}.yml]`,
  ]);
  const { states } = load({
    ...Object.fromEntries(files),
    's/30.yml': 'releases: []',
    'helmfile.yaml': 'helmfiles: [s/0.yml]',
  });
  expect(states).toHaveLength(1001);
  expect(states.flatMap(({ unseen }) => unseen)).toMatchObject([
    { why: expect.stringMatching(/helmfile\.yaml.*stateFilesPerRun/) },
  ]);
});

test('a state knows the repositories of the one that includes it, and prefers its own', () => {
  const { states } = load({
    'helmfile.yaml': `repositories: [{name: a, url: 'https://a.example'}, {name: b, url: 'https://b.example'}]
helmfiles: [apps.yaml]`,
    'apps.yaml': `repositories: [{name: b, url: 'https://own.example'}]
releases: [{name: one, chart: a/one}, {name: two, chart: b/two}]`,
  });
  expect(states[0].releases.map(({ chart }) => chart)).toMatchObject([
    { source: { url: 'https://a.example' } },
    { source: { url: 'https://own.example' } },
  ]);
});

test("a quoted template without .gotmpl is unknown, unless it may be for the chart's own tpl", () => {
  const [state] = load({
    'helmfile.yaml': `environments: {default: {values: [{site: north}]}}
---
releases:
  - name: a
    chart: r/c
    values: [{a: '{{ .Values.site }}', b: '{{ requiredEnv "B" }}', c: '{{ .Values.image }}', d: '{{ .Release.Name }}'}]`,
  }).states;
  expect(state.releases[0].values).toEqual({
    a: 'unknown',
    b: 'unknown',
    c: '{{ .Values.image }}',
    d: '{{ .Release.Name }}',
  });
});

test('state values that are known in part can be printed', () => {
  const { states } = load({
    'helmfile.yaml.gotmpl': `values: [site.yaml, a-file-with-a-long-name-that-coldstart-does-not-read.hcl]
---
helmfiles:
  - path: app.yaml.gotmpl
    values:
      - {{ toYaml .Values | nindent 8 }}`,
    'site.yaml': 'name: shop\n',
    'a-file-with-a-long-name-that-coldstart-does-not-read.hcl': '',
    'app.yaml.gotmpl': 'releases:\n  - name: {{ .Values.name }}\n    chart: r/c\n',
  });
  expect(states[0].releases).toMatchObject([{ name: 'shop' }]);
  expect(states[0].doubts).not.toEqual([]);
});
