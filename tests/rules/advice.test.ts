// Follows the order that helps advise, and checks that it makes no cycle.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { check } from '../../src/index.ts';
import * as argo from '../argocd/support.ts';
import { bootstrap, database, POSTGRES, yaml } from '../fix/support.ts';
import { program } from '../support/programs.ts';
import { configMap, crd, deployment, kustomization, namespace, object, repoWith } from '../support/repos.ts';

const checked = (files) => check({ root: repoWith(files), offline: true });
const helpsIn = async (files) =>
  (await checked(files)).findings.filter(({ rule }) => rule === 'missing-kind').map(({ help }) => help);
const reading = (name: string, map: string) =>
  deployment(`default/${name}`, {}, { envFrom: [{ configMapRef: { name: map } }] });
const custom = (kind: string) => object('example.com/v1', kind, `default/${kind.toLowerCase()}`);

describe('Flux', () => {
  const NAMES = ['a', 'b', 'c', 'd'];
  const fleet = (specs, contents) => ({
    ...bootstrap('clusters/main'),
    'clusters/main/layers.yaml': Object.keys(contents).map((name) => kustomization(name, specs[name])),
    ...Object.fromEntries(Object.keys(contents).map((name) => [`${name}/all.yaml`, contents[name]])),
  });

  /** The settings after the edits that these steps ask for. */
  function following(specs, steps: string[]) {
    const next = structuredClone(specs);
    const targets = (text: string) => [...text.matchAll(/(?:^|\/)([a-d])\b/g)].map(([, name]) => next[name]);
    for (const step of steps) {
      const [, name, users = ''] = /dependsOn: \[\{name: (\w+)\}\]` to (.*)/.exec(step) ?? [];
      for (const spec of targets(users)) spec.dependsOn = [...(spec.dependsOn ?? []), { name }];
      for (const spec of targets(/`wait: true` on (.*)/.exec(step)?.[1] ?? '')) spec.wait = true;
      const healthChecks = [
        { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', namespace: 'database', name: 'cloudnative-pg' },
      ];
      for (const spec of targets(/health check for HelmRelease \S+ on (.*)/.exec(step)?.[1] ?? ''))
        spec.healthChecks = healthChecks;
    }
    return next;
  }

  it('never advises a cycle, in one help or in all together', { timeout: 120_000 }, async () => {
    const user = fc.constantFrom(...NAMES);
    const sort = fc.constantFrom('kind', 'namespace', 'map', 'dependsOn', 'wait', 'database');
    let followed = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(sort, user, user), { minLength: 2, maxLength: 6 }), async (ties) => {
        const specs = Object.fromEntries(NAMES.map((name) => [name, {}]));
        const objects = Object.fromEntries(NAMES.map((name) => [name, [configMap(`default/${name}`)]]));
        ties.forEach(([type, from, to], index) => {
          const id = `x${index}`;
          if (from === to) return;
          if (type === 'kind') objects[to].push(crd(`K${id}`));
          if (type === 'kind') objects[from].push(custom(`K${id}`));
          if (type === 'namespace') objects[to].push(namespace(id));
          if (type === 'namespace') objects[from].push(configMap(`${id}/${id}`));
          if (type === 'map') objects[from].push(reading(id, to));
          if (type === 'dependsOn') specs[from].dependsOn = [{ name: to }];
          if (type === 'wait') specs[from].wait = true;
          if (type === 'database' && from !== 'a') objects[from].push(database(id));
        });
        const contents = Object.fromEntries(NAMES.map((name) => [name, yaml(...objects[name])]));
        contents.a += `---\n${POSTGRES}`;
        const { findings } = await checked(fleet(specs, contents));
        if (findings.some(({ severity }) => severity !== 'note')) return;
        const helps = findings.map(({ remedies }) => remedies[0].steps);
        for (const steps of helps.length > 1 ? [...helps, helps.flat()] : helps) {
          const next = following(specs, steps);
          if (JSON.stringify(next) !== JSON.stringify(specs)) followed++;
          const after = await checked(fleet(next, contents));
          expect(after.findings.filter(({ severity }) => severity !== 'note')).toEqual([]);
        }
      }),
      { seed: 1, numRuns: 60 },
    );
    expect(followed).toBeGreaterThan(30);
  });

  it('advises moving an object that needs a later layer, before turning the layers round', async () => {
    const specs = { a: { prune: true }, b: { dependsOn: [{ name: 'a' }] } };
    const contents = { a: [configMap('default/a'), custom('Route')], b: [crd('Route')] };
    const [{ remedies }] = (await checked(fleet(specs, contents))).findings;
    expect(remedies.slice(0, 2).map(({ steps }) => steps)).toEqual([
      [expect.stringContaining('annotate the Route'), 'move the Route to its own Kustomization'],
      ['stop b from waiting for a', 'make a come after b'],
    ]);
    const moved = { ...contents, a: [configMap('default/a')], c: [custom('Route')] };
    const after = await checked(fleet(specs, moved));
    expect(after.findings.filter(({ severity }) => severity !== 'note')).toEqual([]);
  });

  it('advises declaring a namespace earlier, before turning the layers round', async () => {
    const specs = { b: { dependsOn: [{ name: 'a' }] } };
    const shop = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
    const contents = { a: [configMap('shop/a')], b: [shop] };
    const [{ remedies }] = (await checked(fleet(specs, contents))).findings;
    expect(remedies[0].steps).toEqual([expect.stringContaining('declare Namespace shop in a too')]);
    const after = await checked(fleet(specs, { ...contents, a: [shop, ...contents.a] }));
    expect(after.clusters.map(({ verdict }) => verdict)).toEqual(['clean']);
  });

  it('advises a health check where `wait` would take in a workload that needs the later unit', async () => {
    const contents = { a: `${POSTGRES}---\n${yaml(reading('web', 'b'))}`, b: [database(), configMap('default/b')] };
    const help = (await helpsIn(fleet({}, contents))).join();
    expect(help).toContain('add a health check for HelmRelease database/cloudnative-pg on a');
    expect(help).not.toContain('wait: true');
  });
});

describe('Argo CD', () => {
  const apps = (user: object[], maker: object[], other: object[] = [argo.object('v1', 'Secret', 'other')]) => ({
    ...argo.ROOT,
    ...argo.health(),
    'apps/all.yaml': ['user', 'maker', 'other'].map((name) =>
      argo.app(name, { destination: { namespace: 'default' } }),
    ),
    'user/all.yaml': [argo.QUEUE, ...user],
    'maker/all.yaml': [argo.CRD, ...maker],
    'other/all.yaml': other,
  });
  const web = argo.workload('Deployment', 'web', argo.READS_SETTINGS);
  const helpOf = async (files) => (await argo.check(files)).findings.find(({ rule }) => rule === 'missing-kind')?.help;

  it('advises a later wave only if the provider gets healthy without the user', async () => {
    expect(await helpOf(apps([argo.SETTINGS], []))).toContain('in a later wave');
    expect(await helpOf(apps([argo.SETTINGS], [web]))).not.toContain('wave');
  });

  it('moves along what needs the user', async () => {
    expect(await helpOf(apps([argo.SETTINGS], [], [web]))).toContain(
      'put Application other in no earlier wave than Application user',
    );
  });

  it('puts waves right before it has them wait', async () => {
    const files = apps([], [argo.SETTINGS], [web]);
    const waves = files['apps/all.yaml'].map((each, index) => argo.wave(2 - index, each));
    expect(await helpOf({ ...files, 'apps/all.yaml': waves, 'bootstrap/argocd-cm.yaml': '' })).toMatch(
      /put Application other in no earlier wave than what it needs.*give argocd-cm/,
    );
  });
});

describe.skipIf(!program('helm4'))('releases', () => {
  const chart = (name: string, has: string, uses?: string) => ({
    [`charts/${name}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0' },
    [`charts/${name}/crds/crd.yaml`]: crd(has),
    [`charts/${name}/templates/own.yaml`]: uses ? custom(uses) : configMap(name),
  });
  const MUTUAL = { ...chart('a', 'Ay', 'Bee'), ...chart('b', 'Bee', 'Ay') };
  const helmfile = (needs: Record<string, string[]>) => ({
    'helmfile.yaml': {
      releases: Object.keys(needs).map((name) => ({
        name,
        namespace: 'default',
        chart: `./charts/${name}`,
        needs: needs[name],
      })),
    },
  });

  it('of a helmfile do not come to need each other', async () => {
    const helps = await helpsIn({ ...MUTUAL, ...helmfile({ a: [], b: [] }) });
    expect(helps).toEqual([expect.stringContaining('before both'), expect.stringContaining('before both')]);
  });

  it('of a helmfile lose a need that leads back through a third', async () => {
    const charts = { ...chart('a', 'Ay', 'Bee'), ...chart('b', 'Bee'), ...chart('m', 'Em') };
    expect(await helpsIn({ ...charts, ...helmfile({ a: [], m: ['default/a'], b: ['default/m'] }) })).toEqual([
      expect.stringMatching(/needs: \[default\/b\].*remove b's need for m/),
    ]);
  });

  it('of Flux and Terraform do not either', async () => {
    const resource = (name: string) =>
      `resource "helm_release" "${name}" {\n  name = "${name}"\n  chart = "./charts/${name}"\n}\n`;
    const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
    const ofFlux = (name: string) =>
      object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', `flux-system/${name}`, {
        spec: { interval: '1h', chart: { spec: { chart: `./charts/${name}`, sourceRef } } },
      });
    const flux = { ...bootstrap('clusters/main'), 'clusters/main/all.yaml': [ofFlux('a'), ofFlux('b')] };
    expect(await helpsIn({ ...MUTUAL, ...flux })).toEqual(['nothing has to change', 'nothing has to change']);
    const helps = await helpsIn({ ...MUTUAL, 'main.tf': resource('a') + resource('b') });
    expect(helps).toEqual([expect.stringContaining('before both'), expect.stringContaining('before both')]);
  });

  it('of Terraform do not depend on their own block', async () => {
    const main = `resource "helm_release" "all" {\n  for_each = toset(["a", "b"])\n  name = each.key\n  chart = "./charts/\${each.key}"\n}\n`;
    const helps = await helpsIn({ ...chart('a', 'Ay', 'Bee'), ...chart('b', 'Bee'), 'main.tf': main });
    expect(helps).toEqual([expect.not.stringContaining('depends_on')]);
  });
});
