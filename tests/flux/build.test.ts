import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { render } from '../../src/index.ts';
import { standIns } from '../../src/model/builder.ts';
import { substitute } from '../../src/render/envsubst/index.ts';
import { parseYaml, toYaml } from '../../src/repo/yaml.ts';
import { FLUX_KINDS, servesVersion } from '../../src/tools/flux/api.ts';
import { SHAPES } from '../../src/tools/flux/shapes.ts';
import { substituteAll } from '../../src/tools/flux/substitution.ts';
import { checkJson } from '../support/cases.ts';
import { coldstart } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import {
  cluster,
  configMap,
  fluxVersion,
  kustomization,
  namespace,
  object,
  release,
  repoWith,
  SYNC_FILE,
  secret,
} from '../support/repos.ts';

const from = (kind: string, name: string, more = {}) => ({ postBuild: { substituteFrom: [{ kind, name, ...more }] } });

describe('substitution', () => {
  const app = { 'app/map.yaml': configMap('${SPACE}/settings') };

  it('gives what substituting in the whole printed object gives', () => {
    const awkward = `;a;8080;on;a: b;- a;[a, b];{a: 1};";';"q";#;a #b;|;&x a;*x;?;$;};a\r  b`.split(';');
    const pieces = fc.constantFrom('${A}', '${B}', '${C:=x}', '${D}', '$${A}', '${', ...awkward, ' ', '\n', '\n  ');
    const text = fc.array(pieces, { minLength: 1, maxLength: 3 }).map((each) => each.join(''));
    const spec = fc.record({
      list: fc.array(text, { maxLength: 2 }),
      map: fc.dictionary(fc.constantFrom('k', 'l', '${A}'), text),
    });
    const values = fc.record({ A: fc.constantFrom(...awkward), B: fc.constantFrom(...awkward) });
    fc.assert(
      fc.property(spec, values, (spec, values) => {
        const written = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' }, spec };
        const outcome = substitute(toYaml(written), (name) => values[name]);
        const whole = 'text' in outcome && parseYaml(outcome.text, 'kubectl').documents[0]?.value;
        const variables = {
          values: new Map(Object.entries(values)),
          open: false,
          mayHaveMore: false,
          secrets: [],
          secretNames: [],
        };
        const { manifests, errors, unset, garbled } = substituteAll(standIns([written], 'test'), variables);
        expect(manifests[0].object).toEqual(whole || written);
        if (!whole) expect(errors.length + unset.length + garbled.length).toBe(1);
      }),
      { seed: 9, numRuns: 1500 },
    );
  });

  it('reads variables that a later Kustomization applies', async () => {
    const result = await cluster(
      [kustomization('app', { ...from('ConfigMap', 'vars'), dependsOn: [{ name: 'vars' }] }), kustomization('vars')],
      {
        ...app,
        'vars/all.yaml': configMap('flux-system/vars', { SPACE: 'absent' }),
      },
    );
    expect(result.findings).toMatchObject([
      { severity: 'error', clusterError: expect.stringContaining('namespaces "absent" not found') },
    ]);
  });

  it('rests no error on a value that it cannot know', async () => {
    const result = await cluster([kustomization('app', from('Secret', 'by-hand'))], { ...app, ...fluxVersion('2.9') });
    expect(result).toMatchObject({
      verdict: 'unknown',
      prerequisites: ['Secret/by-hand'],
      findings: [{ severity: 'warning' }],
    });
  });

  it.each([
    ['8080', ['error invalid-object Kustomization/app ConfigMap/settings']],
    ['"8080"', []],
  ])('of %s into a field that must be text', async (PORT, brief) => {
    const files = { 'app/map.yaml': configMap('default/settings', { port: '${PORT}' }) };
    expect((await cluster([kustomization('app', { postBuild: { substitute: { PORT } } })], files)).brief).toEqual(
      brief,
    );
  });

  it('blames the field that a value leaves as broken YAML', async () => {
    const files = { 'app/map.yaml': configMap('default/settings', { app: '${APP}', cron: '${CRON}' }) };
    const substitute = { APP: 'web', CRON: '@daily' };
    expect((await cluster([kustomization('app', { postBuild: { substitute } })], files)).findings).toMatchObject([
      { lines: ['  cron: ${CRON}'], clusterError: expect.stringContaining("settings': envsubst error: YAMLToJSON") },
    ]);
  });

  it('warns of a generated source that is named without its hash', async () => {
    const result = await cluster([kustomization('app', from('ConfigMap', 'vars')), kustomization('vars')], {
      'app/map.yaml': configMap('default/a'),
      'vars/kustomization.yaml': {
        namespace: 'flux-system',
        configMapGenerator: [{ name: 'vars', literals: ['A=a'] }],
      },
    });
    expect(result.brief).toEqual(['warning missing-object Kustomization/app']);
  });

  it('matches one unknown value with itself', async () => {
    const result = await cluster([kustomization('app', from('Secret', 'by-hand'))], {
      ...app,
      'app/ns.yaml': namespace('${SPACE}'),
    });
    expect(result.verdict).toBe('clean');
  });

  it('warns of an unset variable where the releases in question disagree', async () => {
    const files = { 'app/map.yaml': configMap('default/settings', { flags: 'a ${FLAGS}' }) };
    const result = await cluster([kustomization('app', { postBuild: { substitute: { OTHER: 'x' } } })], files);
    expect(result.findings).toMatchObject([
      { rule: 'unset-variable', severity: 'warning', location: { file: 'app/map.yaml', line: 4 } },
    ]);
  });

  it("keeps a Secret's value out of every format", async () => {
    const cwd = repoWith({
      ...SYNC_FILE,
      'clusters/main/root.yaml': [
        kustomization('app', from('Secret', 'vars')),
        secret('flux-system/vars', { SPACE: 'hunter2-value' }),
      ],
      ...app,
    });
    for (const format of ['text', 'json', 'sarif', 'github', 'gitlab', 'markdown']) {
      const { stdout, status } = await coldstart(['check', '--offline', '-v', '-o', format], { cwd });
      expect([status, stdout.includes('missing-namespace'), stdout.includes('hunter2')]).toEqual([1, true, false]);
    }
  });

  it.each([
    ['another case', configMap('${SPACE^^}/a')],
    ['a part', configMap('x${SPACE:1}/a')],
    ['a kind', object('example.com/v1', '${SPACE}', 'default/a')],
  ])('and as %s', async (_, written) => {
    const root = [kustomization('app', from('Secret', 'vars')), secret('flux-system/vars', { SPACE: 'hunter2-value' })];
    const { findings, clusters } = await cluster(root, { 'app/a.yaml': written });
    expect(findings).toHaveLength(1);
    expect(JSON.stringify([findings, clusters])).not.toMatch(/unter2/i);
  });

  it.skipIf(!program('flux'))('gives the objects that flux build gives', async () => {
    const spec = {
      targetNamespace: 'web',
      namePrefix: 'a-',
      commonMetadata: { labels: { team: 'x' } },
      postBuild: { substitute: { N: '3', HOST: 'example.com' } },
    };
    const settings = {
      count: '${N}',
      host: '*.${HOST}',
      fallback: '${NONE:=on}',
      kept: '$${N} $N',
      script: 'a\n${HOST^^}\n',
    };
    const root = repoWith({
      'clusters/main/root.yaml': kustomization('app', spec),
      'app/all.yaml': [namespace('any'), object('example.com/v1', 'Widget', 'w', { spec: settings })],
    });
    const ours = loadAll((await render({ root, offline: true, unit: 'app' })).yaml);
    const args = [
      'build',
      'kustomization',
      'app',
      '--path',
      'app',
      '--kustomization-file',
      'clusters/main/root.yaml',
      '--dry-run',
    ];
    const { stdout } = spawnSync(program('flux'), args, {
      cwd: root,
      encoding: 'utf8',
      env: { KUBECONFIG: '/dev/null' },
    });
    expect(ours).toHaveLength(2);
    expect(ours).toEqual(loadAll(stdout.replace(/^ +kustomize\.toolkit\.fluxcd\.io\/name.*\n/gm, '')).filter(Boolean));
  });
});

describe("Flux's own objects", () => {
  const app = { 'app/map.yaml': configMap('default/a') };

  it.each([
    [{ dependOn: [{ name: 'x' }] }, '2.9', 'error', 'did you mean dependsOn?'],
    [{ wait: 'true' }, '2.9', 'error', 'write true or false'],
    [{ postBuild: { substitute: { PORT: 80 } } }, '2.9', 'error', 'put the value in quotes'],
    [{ interval: '1d' }, '2.9', 'error', 'write a duration in h, m or s, such as 1h30m'],
    [{ deletionPolicy: 'orphan' }, '2.9', 'error', 'did you mean Orphan?'],
    [{ deletionPolicy: 'Orphan' }, '2.4', 'error', 'upgrade to Flux 2.5 or later, or remove the field'],
    [{ somethingQuiteNew: true }, '2.12', 'warning', 'remove it, or check its indentation'],
  ])('%j under Flux %s', async (spec, version, severity, help) => {
    const result = await cluster([kustomization('app', spec)], { ...app, ...fluxVersion(version) });
    expect(result.findings).toMatchObject([{ rule: 'invalid-object', severity, help }]);
  });

  it('are served at the versions of the Flux that gotk-components.yaml shows, whatever is unseen', async () => {
    const labels = { 'app.kubernetes.io/part-of': 'flux', 'app.kubernetes.io/version': 'v2.2.3' };
    const result = await cluster([], {
      'clusters/main/flux-system/gotk-sync.yaml': '',
      'clusters/main/flux-system/gotk-components.yaml': namespace('flux-system', { labels }),
      'clusters/main/release.yaml': release('default/r', 'unknown', '1.0.0'),
    });
    expect(result.clusters[0].tool).toBe('Flux 2.2');
    expect(result.brief).toEqual(['error missing-kind HelmRelease/r', 'error missing-kind HelmRepository/unknown']);
  });

  it.skipIf(!program('flux'))('have the versions and fields of the real CRDs', () => {
    const extra = '--components-extra=image-reflector-controller,image-automation-controller,source-watcher';
    const { stdout } = spawnSync(program('flux'), ['install', '--export', extra], { encoding: 'utf8', maxBuffer: 1e8 });
    const release = Number(/app\.kubernetes\.io\/version: v2\.(\d+)/.exec(stdout)?.[1]);
    const crds = loadAll(stdout).filter((each) => each?.kind === 'CustomResourceDefinition');
    const fieldsOf = (schema) =>
      Object.entries((schema.items ?? schema).properties ?? {}).flatMap(([name, inner]) => [name, ...fieldsOf(inner)]);
    expect(crds.length).toBeGreaterThan(12);
    for (const { spec } of crds) {
      const known = FLUX_KINDS.find(({ kind }) => kind === spec.names.kind);
      const served = spec.versions.filter((each) => each.served).map(({ name }) => name);
      expect(
        Object.keys(known.versions)
          .filter((name) => servesVersion(known, name, release))
          .sort(),
      ).toEqual(served.sort());
      const { schema } = spec.versions.find(({ storage }) => storage);
      const ours = SHAPES[known.kind]?.match(/\w+/g);
      if (ours) expect(ours).toEqual(expect.arrayContaining(fieldsOf(schema.openAPIV3Schema.properties.spec)));
    }
  });
});

it.skipIf(!program('helm4'))("a release may skip its chart's schema", async () => {
  const statusWith = async (install: object) => {
    const chart = { spec: { chart: 'chart', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } };
    const cwd = repoWith({
      'clusters/main/root.yaml': object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'flux-system/web', {
        spec: { interval: '1h', chart, install },
      }),
      'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
      'chart/values.schema.json': '{"type": "object", "required": ["host"]}',
      'chart/templates/map.yaml': configMap('web'),
    });
    return (await checkJson(cwd, [], { programs: ['helm4'] })).clusters[0].verdict;
  };
  expect([await statusWith({}), await statusWith({ disableSchemaValidation: true })]).toEqual(['stuck', 'clean']);
});

it.skipIf(!program('helm4')).each(['', '| lower'])(
  "a Secret's value that a chart makes a name of %s is kept out of results and the lock file",
  async (filter) => {
    const chart = { spec: { chart: 'chart', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } };
    const cwd = repoWith({
      'clusters/main/root.yaml': [
        secret('flux-system/values', { 'values.yaml': 'name: Hunter2-Value' }),
        object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'flux-system/web', {
          spec: { interval: '1h', chart, valuesFrom: [{ kind: 'Secret', name: 'values' }] },
        }),
      ],
      'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
      'chart/templates/map.yaml': configMap(`absent/{{ .Values.name ${filter} }}`),
    });
    const { findings } = await checkJson(cwd, [], { programs: ['helm4'] });
    await coldstart(['lock', '--offline'], { cwd, programs: ['helm4'] });
    expect(findings.map(({ rule }) => rule)).toContain('missing-namespace');
    expect(JSON.stringify(findings) + readFileSync(join(cwd, 'coldstart.lock'))).not.toMatch(/hunter2/i);
  },
);

describe('files that nothing applies', () => {
  const listing = (text: string, extra: object) =>
    cluster([kustomization('app')], {
      'app/kustomization.yaml': text,
      'app/map.yaml': configMap('web/a'),
      'app/extra.yaml': extra,
    });

  it('are named where they hold a needed provider', async () => {
    const { findings } = await listing('resources: [map.yaml]\n', namespace('web'));
    expect(findings).toMatchObject([
      {
        rule: 'missing-namespace',
        related: [{ label: 'this file is never applied', location: { file: 'app/extra.yaml' } }],
      },
    ]);
  });

  it('are toggles where they are commented out or hold nothing needed', async () => {
    expect((await listing('resources:\n  # - extra.yaml\n  []\n', kustomization('more'))).findings).toEqual([]);
    expect((await listing('resources: []\n', configMap('default/spare'))).findings).toEqual([]);
  });
});
