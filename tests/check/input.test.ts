import { chmodSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { check, UsageError } from '../../src/index.ts';
import { withValue } from '../../src/repo/json.ts';
import { parseYaml, toYaml } from '../../src/repo/yaml.ts';
import { checkJson } from '../support/cases.ts';
import { CLI, coldstart, run } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import {
  checked,
  cluster,
  configMap,
  crd,
  deployment,
  kustomization,
  namespace,
  object,
  release,
  repoWith,
  SYNC_FILE,
  secret,
  widget,
} from '../support/repos.ts';
import { folderWith } from '../support/scratch.ts';

const WIDGET = 'apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\n  namespace: default\n';

describe('scalars', () => {
  const read = (text: string, dialect: 'kubectl' | 'kustomize') => parseYaml(text, dialect).documents[0]?.value;

  it('are read as Go reads them', () => {
    const numbers = '[0644, 0o644, 089, 1_000, 0b11, 1e3, 12:30, !tag x]';
    expect(read(numbers, 'kubectl')).toEqual([420, 420, 89, 1000, 3, 1000, '12:30', 'x']);
    expect(read(numbers, 'kustomize')).toEqual(read(numbers, 'kubectl'));
    expect(read('[on, n, 2024-01-01]', 'kubectl')).toEqual([true, false, '2024-01-01']);
    expect(read('[on, n, 2024-01-01]', 'kustomize')).toEqual(['on', 'n', '2024-01-01T00:00:00Z']);
    expect(read('a: 1\na: 2', 'kubectl')).toEqual({ a: 2 });
    expect(parseYaml('a: 1\na: 2', 'kustomize').error?.message).toBe('duplicated mapping key');
  });

  it('survive being written and read again', () => {
    const texts = fc.oneof(
      fc.string(),
      fc.constantFrom('089', '1_000', 'on', '0b1', '1e3', '~', '<<', '---', 'a\n---\nb', '2024-01-01'),
    );
    fc.assert(
      fc.property(texts, fc.constantFrom('kubectl', 'kustomize'), (text, dialect) => {
        expect(read(toYaml({ text }), dialect)).toEqual({ text });
      }),
      { seed: 3, numRuns: 2000 },
    );
  });
});

describe('files as people save them', () => {
  it.each([
    ['CRLF', 'app/w.yaml', WIDGET.replaceAll('\n', '\r\n'), 2],
    ['a byte order mark', 'app/w.yaml', `\ufeff${WIDGET}`, 2],
    ['empty and comment-only documents', 'app/w.yml', `---\n# nothing\n--- # next\n${WIDGET}---\n`, 5],
    ['an end marker', 'app/w.yaml', `${WIDGET}...\n`, 2],
    ['spaces and accents', 'app/dé jà/mon fichier.yaml', WIDGET, 2],
    ['odd indentation', 'app/w.yaml', WIDGET.replace(/^/gm, '   '), 2],
    ['JSON', 'app/w.yaml', JSON.stringify(widget('default/w'), null, '\t'), 3],
  ])('with %s', async (_, file, text, line) => {
    const { findings } = await cluster([kustomization('app')], { [file]: text });
    expect(findings).toMatchObject([{ rule: 'missing-kind', location: { file, line } }]);
  });
});

describe('bad input', () => {
  it('is a finding at its line, and the rest is still checked', async () => {
    const result = await cluster(
      ['broken', 'missing', 'loop', 'other'].map((name) => kustomization(name)),
      {
        'broken/a.yaml': `${WIDGET}spec:\n\ttab: 1\n`,
        'missing/kustomization.yaml': 'resources:\n  - gone.yaml\n',
        'loop/kustomization.yaml': 'resources:\n  - ../loop2\n',
        'loop2/kustomization.yaml': 'resources:\n  - ../loop\n',
        'other/map.yaml': configMap('no-namespace'),
      },
    );
    expect(result.findings.map(({ location }) => `${location.file}:${location.line}`)).toEqual([
      'broken/a.yaml:7',
      'loop2/kustomization.yaml:2',
      'missing/kustomization.yaml:2',
      'other/map.yaml:5',
    ]);
  });

  it.each(['hunter2: b', '*hunter2', '!x!hunter2 a', '!hunter2{ a'])(
    "never shows a Secret's data that reads %s",
    async (value) => {
      const text = `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  name: ${value}\n`;
      const result = await cluster([kustomization('app')], { 'app/secret.yaml': text });
      expect(result.findings).toMatchObject([{ location: { line: 5 } }]);
      expect(JSON.stringify(result)).not.toContain('hunter2');
    },
  );

  it('nor a value that a patch puts into one', async () => {
    const patch = '- op: add\n  path: /stringData/password\n  value: hunter2 ${\n';
    const result = await cluster([kustomization('app', { postBuild: { substitute: { A: 'a' } } })], {
      'app/kustomization.yaml': { resources: ['secret.yaml'], patches: [{ patch, target: { kind: 'Secret' } }] },
      'app/secret.yaml': object('v1', 'Secret', 'default/login', { stringData: { user: 'a' } }),
    });
    expect(result.findings).toMatchObject([{ rule: 'build-error', location: { file: 'app/kustomization.yaml' } }]);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  it.each([
    [
      'a replacement copies from one',
      {
        resources: ['all.yaml'],
        replacements: [
          {
            source: { kind: 'Secret', fieldPath: 'stringData.a' },
            targets: [{ select: { kind: 'ConfigMap' }, fieldPaths: ['metadata.namespace'] }],
          },
        ],
      },
    ],
    ['is in a file of variables listed as a resource', { resources: ['a.env'] }],
  ])('nor one that %s', async (_, fields) => {
    const { findings } = await checked({
      'kustomization.yaml': fields,
      'all.yaml': [secret('default/s', { a: 'hunter2' }), configMap('default/c')],
      'a.env': 'a=hunter2\n',
    });
    expect(findings).toHaveLength(1);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });

  it.skipIf(!program('helm4')).each(['crds', 'charts/sub'])("behind a chart's link %s is unseen", async (link) => {
    const cwd = repoWith({
      'Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
      'templates/w.yaml': WIDGET,
      'charts/.keep': '',
    });
    symlinkSync(folderWith(), join(cwd, link));
    expect(await checkJson(cwd, [], { programs: ['helm4'] })).toMatchObject({
      clusters: [{ unseen: [{ what: `the symbolic link ${link}` }] }],
      findings: [],
    });
  });

  it('behind a link excuses only the faults that name the link', async () => {
    const verdictWith = async (link: string) => {
      const root = repoWith({ 'kustomization.yaml': { resources: ['database'] } });
      symlinkSync(folderWith(), join(root, link));
      return (await check({ root, cwd: root, paths: ['.'], offline: true })).clusters[0]?.verdict;
    };
    expect(await verdictWith('database')).toBe('unknown');
    expect(await verdictWith('data')).toBe('stuck');
  });

  it.each([
    ['a file below the link', 'shared', ['shared/base'], 'unknown'],
    ['a kustomization file that is the link', 'base/kustomization.yaml', ['base'], 'unknown'],
    ['a namesake of the link in another folder', 'database', ['base/database'], 'stuck'],
    ['a fault whose message has the name of the link', 'exist', ['database'], 'stuck'],
  ])('behind a link is told by its path: %s', async (_, link, resources, verdict) => {
    const root = repoWith({ 'kustomization.yaml': { resources }, 'base/.keep': '' });
    symlinkSync(folderWith(), join(root, link));
    expect((await check({ root, cwd: root, paths: ['.'], offline: true })).clusters[0]?.verdict).toBe(verdict);
  });

  it('is blamed for a missing file that only shares a name with a submodule', async () => {
    const result = await checked({
      '.gitmodules': '[submodule "lib"]\n\tpath = vendor/lib\n',
      'coldstart.toml': '[[cluster]]\nentry = "app"\n',
      'app/kustomization.yaml': { resources: ['library.yaml'] },
    });
    expect(result.verdict).toBe('stuck');
  });

  it('that may not be read is unseen, and stops nothing else', async () => {
    const cwd = repoWith({
      'clusters/main/root.yaml': kustomization('app'),
      'app/w.yaml': WIDGET,
      'private/a.yaml': '',
      'notes.yaml': '',
    });
    for (const path of ['app/w.yaml', 'private', 'notes.yaml']) chmodSync(join(cwd, path), 0);
    // Root reads everything, unless it gives that right up.
    const limited = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
    const { stdout } = await run('env', [...limited, process.execPath, CLI, 'check', '--offline', '-o', 'json'], {
      cwd,
    });
    chmodSync(join(cwd, 'private'), 0o700);
    expect(JSON.parse(stdout).clusters).toMatchObject([
      { unseen: [{ why: 'app/w.yaml cannot be read: permission denied' }] },
    ]);
  });

  it('is not blamed for a submodule that is not checked out', async () => {
    const result = await checked({
      '.gitmodules': '[submodule "lib"]\n\tpath = library\n',
      'app/kustomization.yaml': { resources: ['../library/base'] },
    });
    expect(result).toMatchObject({ verdict: 'unknown', findings: [] });
  });

  it('reads nothing outside the root', async () => {
    const outside = folderWith({ 'w.yaml': WIDGET });
    const root = repoWith({
      'clusters/main/root.yaml': [kustomization('up', { path: `../../../..${outside}` }), kustomization('listed')],
      'listed/kustomization.yaml': { resources: [`../../../../..${outside}/w.yaml`] },
      'plain/map.yaml': configMap('a'),
    });
    symlinkSync(join(outside, 'w.yaml'), join(root, 'plain/w.yaml'));
    const result = await check({ root, cwd: root, paths: ['clusters/main', 'plain'], offline: true });
    expect(result.clusters[1]).toMatchObject({
      verdict: 'unknown',
      unseen: [{ what: 'the symbolic link plain/w.yaml' }],
    });
    expect(JSON.stringify(result)).not.toContain('Widget');
  });

  it('of any shape gives a result or a usage error', async () => {
    const objects = [
      kustomization('app', {
        wait: true,
        dependsOn: [{ name: 'x' }],
        healthChecks: [{ kind: 'A', name: 'a' }],
        postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'a' }] },
      }),
      ...release('default/r', 'cert-manager', 'v1.18.2', {
        valuesFrom: [{ kind: 'ConfigMap', name: 'a', targetPath: 'a.b' }],
        values: { crds: { enabled: true } },
      }),
      configMap('flux-system/a', { A: '${B}' }),
      crd('Widget'),
      deployment('default/d', { volumes: [{ secret: { secretName: 's' } }] }),
      namespace('n'),
      object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'v', {
        webhooks: [{ name: 'v', rules: [{ operations: ['*'] }] }],
      }),
    ];
    const pathsIn = (value: unknown): (string | number)[][] =>
      typeof value === 'object' && value
        ? Object.entries(value).flatMap(([key, inner]) =>
            [[], ...pathsIn(inner)].map((path) => [Array.isArray(value) ? Number(key) : key, ...path]),
          )
        : [];
    const junk = fc.constantFrom(
      null,
      7,
      true,
      '',
      'constructor',
      '__proto__',
      '../..',
      '${',
      [],
      [null],
      [[]],
      {},
      { name: 7 },
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.constantFrom(...pathsIn(objects)), junk), { minLength: 1, maxLength: 2 }),
        async (changes) => {
          const changed = changes.reduce((all, [path, value]) => withValue(all, path, value), objects as never);
          const outcome = await checked({ 'clusters/main/root.yaml': changed, 'app/w.yaml': widget('n/w') }).catch(
            (error) => error,
          );
          expect(outcome instanceof UsageError || outcome.schemaVersion === 1 || outcome).toBe(true);
        },
      ),
      { seed: 5, numRuns: 400 },
    );
  });
});

describe('past a limit, under a cap on memory and time', () => {
  const capped = (cwd: string, ...args: string[]) =>
    run('timeout', ['60', process.execPath, '--max-old-space-size=256', CLI, 'check', '--offline', ...args], { cwd });
  const aliases = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join('\n');
  const diamond = Object.fromEntries(
    Array.from({ length: 40 }, (_, at) => [
      [`l${at}/kustomization.yaml`, { resources: [`../l${at}a`, `../l${at}b`] }],
      ...['a', 'b'].map((side) => [
        `l${at}${side}/kustomization.yaml`,
        { namePrefix: side, resources: [`../l${at + 1}`] },
      ]),
    ]).flat(),
  );

  it.each([
    ['expandedValues', { 'app/bad.yaml': `${WIDGET}a0: &a0 x\n${aliases}\n` }],
    ['nesting', { 'app/bad.yaml': `${WIDGET}spec: ${'['.repeat(100_000)}` }],
    [
      'expandedValues',
      { 'app/bad.yaml': `${WIDGET}a0: &a0 x\n${aliases.split('\n', 17).join('\n')}\n---\n`.repeat(5000) },
    ],
    ['documentsPerFile', { 'app/bad.yaml': '---\n'.repeat(1_000_000) }],
    [
      'PerBuild',
      {
        'app/kustomization.yaml': { resources: ['../l0'] },
        ...diamond,
        'l40/kustomization.yaml': { resources: ['w.yaml'] },
        'l40/w.yaml': WIDGET,
      },
    ],
  ])('%s is named, for Flux and for kubectl', async (limit, files) => {
    const cwd = repoWith({ 'clusters/main/root.yaml': kustomization('app'), ...files });
    for (const args of [[], ['app']]) {
      const { status, stdout } = await capped(cwd, '-o', 'json', ...args);
      // Of the folder alone, no object can be read.
      expect(status).toBe(args.length > 0 ? 2 : 0);
      expect(JSON.parse(stdout).clusters).toMatchObject([
        { verdict: 'unknown', unseen: [{ why: expect.stringContaining(limit) }] },
      ]);
    }
  });

  const substituting = (A: string) => kustomization('app', { postBuild: { substitute: { A } } });
  const manyUses = Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`key${at}`, `${at}\${A}`]));
  const readsValues = release('default/r', 'r', '1.0.0', { valuesFrom: [{ kind: 'ConfigMap', name: 'a' }] });

  it.each([
    ['templateOutputBytes', [substituting('x'.repeat(100_000))], manyUses],
    ['nesting', [substituting('x')], { key: '${A:='.repeat(1000) }],
    ['expandedValues', [kustomization('app'), readsValues], { 'values.yaml': `a0: &a0 x\n${aliases}` }],
  ])('%s is named with its file, inside a ConfigMap too', async (limit, root, data) => {
    const cwd = repoWith({ 'clusters/main/root.yaml': root, 'app/map.yaml': configMap('default/a', data) });
    const { status, stdout } = await capped(cwd, '-o', 'json');
    expect(status).toBe(0);
    expect(JSON.stringify(JSON.parse(stdout).clusters[0].unseen)).toMatch(new RegExp(`app/map.yaml.*${limit}`));
  });

  it.each([
    [
      'repeatedSources',
      {
        'clusters/main/root.yaml': substituting('z'),
        'app/a.yaml': kustomization('a${A}', { path: './app', postBuild: { substitute: { A: '${A}a' } } }),
      },
    ],
    ['nesting', { 'app/a.yaml': `${WIDGET}spec: ${'['.repeat(1000)}` }],
  ])('%s is named with its file where the command cannot go on', async (limit, files) => {
    const { status, stderr } = await capped(repoWith(files));
    expect([status, stderr]).toEqual([2, expect.stringMatching(new RegExp(`app/a.yaml is past.*${limit}`))]);
  });

  it('a huge file is not read', async () => {
    const cwd = repoWith({ 'clusters/main/root.yaml': kustomization('app'), 'app/huge.yaml': '' });
    truncateSync(join(cwd, 'app/huge.yaml'), 2 ** 31);
    expect((await capped(cwd)).stdout).toMatch(/app\/huge.yaml\s+is\s+past\s+coldstart's\s+limit\s+\(fileBytes/);
  });

  it('nor is a huge script, which may then have installed anything', async () => {
    const cwd = repoWith({
      'clusters/main/root.yaml': kustomization('app'),
      'app/w.yaml': widget('default/w'),
      'up.sh': '',
      ...SYNC_FILE,
    });
    truncateSync(join(cwd, 'up.sh'), 2 ** 31);
    const { status, stdout } = await capped(cwd, '-o', 'json');
    expect([status, stdout]).toEqual([0, expect.stringContaining('up.sh')]);
  });

  it('nor a stream', async () => {
    const { status, stderr } = await coldstart(['check', '-'], { cwd: folderWith(), input: '#'.repeat(65 * 2 ** 20) });
    expect([status, stderr]).toEqual([2, expect.stringContaining('standard input is past')]);
  });
});
