import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { applyEdits } from '../../src/edit/draft.ts';
import { DiskTree } from '../../src/repo/disk-tree.ts';
import { program } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';
import {
  after,
  bootstrap,
  database,
  deadlocked,
  kustomization,
  listing,
  object,
  operator,
  POSTGRES,
  read,
  repair,
  SECRETS,
  unitOf,
  verdicts,
  yaml,
} from './support.ts';

async function fixed(files: Record<string, string>, options = {}) {
  const root = folderWith(files);
  expect((await repair(root, { fresh: true, ...options })).remaining).toEqual([]);
  expect(await verdicts(root)).toMatch(/^clean(,clean)*$/);
  return root;
}

const instances = (count: number, name = 'main') => ({ ...database(name), spec: { instances: count } });
const releasePatch = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'cloudnative-pg', 'database', {
  spec: { interval: '2h' },
});

describe('pushing right', () => {
  it('gives the new Kustomization what the old one has', async () => {
    const inherited = {
      retryInterval: '2m',
      timeout: '7m',
      targetNamespace: 'database',
      serviceAccountName: 'kustomize-controller',
      decryption: { provider: 'sops', secretRef: { name: 'age' } },
      postBuild: { substitute: { size: 'large' } },
      commonMetadata: { labels: { team: 'data' } },
    };
    const root = await fixed(deadlocked(inherited));
    expect((await unitOf(root, 'infra-config')).spec).toMatchObject({ ...inherited, prune: true, ...after('infra') });
  });

  it('also where a patch for that one Kustomization sets it', async () => {
    const patch = yaml([{ op: 'add', path: '/spec/timeout', value: '9m' }]);
    const root = await fixed({
      ...deadlocked(),
      'clusters/prod/kustomization.yaml': listing(['flux-system', 'infra.yaml'], {
        patches: [{ target: { name: 'infra' }, patch }],
      }),
    });
    expect((await unitOf(root, 'infra-config')).spec.timeout).toBe('9m');
  });

  it("hands over the Kustomization's own patches and health checks", async () => {
    const { apiVersion, kind, metadata } = database();
    const moving = {
      patches: [{ target: { kind }, patch: yaml(instances(3)) }],
      healthChecks: [{ apiVersion, kind, ...metadata }],
    };
    const root = await fixed(deadlocked(moving));
    expect((await unitOf(root, 'infra-config')).spec).toMatchObject(moving);
    const { spec } = await unitOf(root, 'infra');
    expect([spec.patches, spec.healthChecks]).toMatchObject([undefined, [{ kind: 'HelmRelease' }]]);
  });

  it('divides a patch file, and keeps a component', async () => {
    const label = yaml([{ op: 'add', path: '/metadata/labels', value: { tier: 'gold' } }]);
    const root = await fixed({
      ...deadlocked({ path: './overlays/prod' }),
      'overlays/prod/kustomization.yaml': listing(['../../infra'], {
        components: ['../../parts/gold'],
        patches: [{ path: 'sizes.yaml' }],
      }),
      'overlays/prod/sizes.yaml': `${yaml(releasePatch)}---\n# three, for quorum\n${yaml(instances(3))}`,
      'parts/gold/kustomization.yaml': yaml({
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        patches: [{ target: { kind: 'Cluster' }, patch: label }],
      }),
    });
    expect((await unitOf(root, 'infra-config')).objects).toMatchObject([
      { metadata: { labels: { tier: 'gold' } }, spec: { instances: 3 } },
    ]);
    expect(read(root, 'overlays/prod/sizes.yaml')).toBe(yaml(releasePatch));
    expect(read(root, 'configs/overlays/prod/sizes.yaml')).toContain('# three, for quorum');
  });

  it('takes a document out of a file, and an item out of a List', async () => {
    const list = {
      apiVersion: 'v1',
      kind: 'List',
      items: [object('v1', 'ConfigMap', 'stays', 'database'), database('second')],
    };
    const root = await fixed({
      ...deadlocked(),
      'infra/operator.yaml': `\uFEFF# the data\n${yaml(database('first'))}---\n${POSTGRES}`,
      'infra/cluster.yaml': yaml(list),
    });
    expect(read(root, 'infra/operator.yaml')).toBe(`\uFEFF${POSTGRES}`);
    expect(read(root, 'infra-config/operator.yaml')).toBe(`# the data\n${yaml(database('first'))}`);
    expect(read(root, 'infra-config/cluster.yaml')).toBe(yaml(database('second')));
  });

  it('takes along a remark on the line that opens the document', async () => {
    const files = deadlocked();
    const root = await fixed({
      ...files,
      'infra/kustomization.yaml': listing(['operator.yaml']),
      'infra/operator.yaml': `${POSTGRES}--- # the data\n${yaml(database())}`,
    });
    expect(read(root, 'infra-config/operator.yaml')).toBe(`# the data\n${yaml(database())}`);
  });

  it('writes no YAML into a JSON file', async () => {
    const items = [object('v1', 'ConfigMap', 'stays', 'database'), database('one'), database('two')];
    const root = await fixed({
      ...deadlocked(),
      'clusters/prod/kustomization.yaml': listing(['flux-system', 'all.json']),
      'clusters/prod/all.json': JSON.stringify(kustomization('infra', 'infra')),
      'infra/kustomization.yaml': listing(['operator.yaml', 'all.json']),
      'infra/all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    });
    expect(JSON.parse(read(root, 'clusters/prod/all.json')).spec.wait).toBe(true);
    expect(JSON.parse(read(root, 'infra/all.json')).items).toEqual(items.slice(0, 1));
    expect(JSON.parse(read(root, 'infra-config/all.json')).items).toEqual(items.slice(1));
  });

  it('moves no file where the objects have a folder of their own', async () => {
    const { 'infra/cluster.yaml': cluster, ...rest } = deadlocked();
    const root = await fixed({
      ...rest,
      'infra/kustomization.yaml': listing(['operator.yaml', 'data']),
      'infra/data/kustomization.yaml': listing(['cluster.yaml']),
      'infra/data/cluster.yaml': cluster,
    });
    expect((await unitOf(root, 'infra-config')).spec.path).toBe('./infra/data');
  });

  it('keeps out of the way of a root that walks the whole repository', async () => {
    const root = await fixed({ ...bootstrap('.'), 'operator.yaml': POSTGRES, 'cluster.yaml': yaml(database()) });
    expect((await unitOf(root, 'cluster-config')).objects).toMatchObject([{ kind: 'Cluster' }]);
  });

  it('stays inside the folders that the source lets in', async () => {
    const root = await fixed({ ...deadlocked(), '.sourceignore': '/*\n!/clusters/\n!/infra/\n' });
    expect((await unitOf(root, 'infra-config')).spec.path).toBe('./infra/configs');
  });

  it('takes along a workload that cannot start without what moves', async () => {
    const issuerRef = { kind: 'Issuer', name: 'own' };
    const pod = {
      containers: [{ name: 'web', image: 'web', volumeMounts: [{ name: 'tls', mountPath: '/tls' }] }],
      volumes: [{ name: 'tls', secret: { secretName: 'tls' } }],
    };
    const root = await fixed({
      ...deadlocked({ wait: true }),
      'infra/operator.yaml': operator('cert-manager', 'v1.18.2', 'https://charts.jetstack.io', 'certs', {
        values: { crds: { enabled: true } },
      }),
      'infra/cluster.yaml': yaml(
        object('cert-manager.io/v1', 'Issuer', 'own', 'certs', { spec: { selfSigned: {} } }),
        object('cert-manager.io/v1', 'Certificate', 'web', 'certs', { spec: { secretName: 'tls', issuerRef } }),
        object('apps/v1', 'Deployment', 'web', 'certs', {
          spec: {
            selector: { matchLabels: { app: 'web' } },
            template: { metadata: { labels: { app: 'web' } }, spec: pod },
          },
        }),
      ),
    });
    expect((await unitOf(root, 'infra-config')).objects.map(({ kind }) => kind)).toContain('Deployment');
  });

  it('repairs the other cluster of a shared base too, when only one is named', async () => {
    const files = {
      ...deadlocked(),
      ...bootstrap('clusters/test'),
      'clusters/test/infra.yaml': yaml(kustomization('infra', 'infra')),
    };
    const root = await fixed(files, { paths: ['clusters/prod'] });
    expect((await unitOf(root, 'infra-config', 1)).objects).toMatchObject([{ kind: 'Cluster' }]);
  });

  it('makes whatever followed the old Kustomization follow the new one', async () => {
    const root = await fixed({
      ...deadlocked(),
      'clusters/prod/apps.yaml': yaml(kustomization('apps', 'apps', after('infra'))),
      'apps/web.yaml': yaml(object('v1', 'ConfigMap', 'web', 'default')),
    });
    expect((await unitOf(root, 'apps')).spec).toMatchObject(after('infra', 'infra-config'));
  });
});

describe('ordering', () => {
  const chain = {
    ...bootstrap('clusters/prod'),
    'clusters/prod/all.yaml': yaml(kustomization('a', 'a'), kustomization('b', 'b'), kustomization('c', 'c')),
    'a/all.yaml': yaml(object('v1', 'Namespace', 'one')),
    'b/all.yaml': yaml(object('v1', 'Namespace', 'two'), object('v1', 'ConfigMap', 'b', 'one')),
    'c/all.yaml': yaml(object('v1', 'ConfigMap', 'c', 'one'), object('v1', 'ConfigMap', 'c', 'two')),
  };

  it('leaves notes alone unless asked', async () => expect((await repair(folderWith(chain))).files).toEqual([]));

  it('adds no edge that others imply', async () => {
    const root = folderWith(chain);
    expect((await repair(root, { all: true })).changes).toHaveLength(2);
    expect(read(root, 'clusters/prod/all.yaml')).toBe(
      yaml(kustomization('a', 'a'), kustomization('b', 'b', after('a')), kustomization('c', 'c', after('b'))),
    );
  });

  it('edits the patch that sets a field', async () => {
    const patch = yaml([{ op: 'add', path: '/spec/dependsOn', value: [{ name: 'a' }] }]);
    const root = await fixed(
      {
        ...chain,
        'clusters/prod/kustomization.yaml': listing(['flux-system', 'all.yaml'], {
          patches: [{ target: { name: 'c' }, patch }],
        }),
      },
      { all: true },
    );
    expect((await unitOf(root, 'c')).spec).toMatchObject(after('a', 'b'));
  });

  it('moves an object rather than turn round an edge between two running things', async () => {
    const root = await fixed({
      ...deadlocked(),
      'infra/operator.yaml': `${SECRETS}---\n${yaml(object('v1', 'Namespace', 'data'))}`,
      'infra/cluster.yaml': yaml(object('postgresql.cnpg.io/v1', 'Cluster', 'main', 'data')),
      'clusters/prod/postgres.yaml': yaml(kustomization('postgres', 'postgres', after('infra'))),
      'postgres/operator.yaml': POSTGRES,
    });
    expect((await unitOf(root, 'postgres')).spec).toMatchObject(after('infra'));
    expect((await unitOf(root, 'infra-config')).spec).toMatchObject(after('postgres'));
  });

  it.each([
    [false, { install: { remediation: { retries: -1 } } }],
    [true, { upgrade: { strategy: { name: 'RetryOnFailure' } } }],
  ])(
    'lets a release retry where its race cannot be ordered away, with DefaultToRetryOnFailure=%s',
    async (isOn, spec) => {
      const patch = `- {op: add, path: /spec/template/spec/containers/0/args/-, value: --feature-gates=DefaultToRetryOnFailure=${isOn}}`;
      const root = folderWith({
        ...bootstrap('clusters/prod'),
        'clusters/prod/flux-system/kustomization.yaml': yaml({
          resources: ['gotk-sync.yaml'],
          patches: [{ patch, target: { name: 'helm-controller' } }],
        }),
        'clusters/prod/all.yaml': yaml(
          kustomization('infra', 'infra'),
          kustomization('tenants', 'tenants', after('infra')),
        ),
        'infra/operator.yaml': operator(
          'cloudnative-pg',
          '0.23.0',
          'https://cloudnative-pg.github.io/charts',
          'releases',
          { targetNamespace: 'database', upgrade: { strategy: { name: 'RemediateOnFailure' } } },
        ),
        'tenants/all.yaml': yaml(object('v1', 'Namespace', 'database')),
      });
      expect(await verdicts(root)).toBe('gives-up');
      expect((await repair(root)).remaining).toMatchObject([{ severity: 'note' }]);
      expect(parseAllDocuments(read(root, 'infra/operator.yaml')).at(-1)?.toJS().spec).toMatchObject(spec);
    },
  );

  it.skipIf(!program('helm4'))('shortens the sleep of what a release waits for', async () => {
    const pod = { containers: [{ name: 'shop', image: 'shop', envFrom: [{ secretRef: { name: 'login' } }] }] };
    const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
    const release = { interval: '1h', chart: { spec: { chart: './chart', sourceRef } }, targetNamespace: 'shop' };
    const root = folderWith({
      ...bootstrap('clusters/prod'),
      'clusters/prod/all.yaml': yaml(kustomization('shop', 'shop'), kustomization('login', 'login')),
      'chart/Chart.yaml': yaml({ apiVersion: 'v2', name: 'shop', version: '1.0.0' }),
      'chart/templates/all.yaml': yaml(
        object('apps/v1', 'Deployment', 'shop', 'shop', {
          spec: {
            selector: { matchLabels: { app: 'shop' } },
            template: { metadata: { labels: { app: 'shop' } }, spec: pod },
          },
        }),
      ),
      'shop/release.yaml': yaml(
        object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'shop', 'flux-system', {
          spec: { ...release, install: { createNamespace: true } },
        }),
      ),
      'login/secret.yaml': yaml(object('v1', 'Secret', 'login', 'shop')),
    });
    expect(await verdicts(root)).toBe('gives-up');
    expect((await repair(root)).files.map(({ path }) => path)).toEqual(['clusters/prod/all.yaml']);
    expect((await unitOf(root, 'login')).spec.retryInterval).toBe('1m');
    expect(await verdicts(root)).not.toMatch(/gives-up|stuck/);
  });

  it('waits for a release that the root applies', async () => {
    const root = await fixed(
      {
        ...bootstrap('clusters/prod'),
        'clusters/prod/operator.yaml': POSTGRES,
        'clusters/prod/data.yaml': yaml(kustomization('data', 'data')),
        'data/cluster.yaml': yaml(database()),
      },
      { all: true },
    );
    expect((await unitOf(root, 'data')).spec).toMatchObject(after('cloudnative-pg-ready'));
  });
});

it('renames a misspelled field', async () => {
  const root = await fixed({
    ...deadlocked({ retryIntervall: '1m' }),
    'infra/kustomization.yaml': listing(['operator.yaml']),
  });
  expect(read(root, 'clusters/prod/infra.yaml')).toBe(yaml(kustomization('infra', 'infra', { retryInterval: '1m' })));
});

it('divides a ResourceSet that has no steps', async () => {
  const resources = [...parseAllDocuments(POSTGRES).map((each) => each.toJS()), database()];
  const sync = { kind: 'GitRepository', url: 'https://git.example.com/fleet.git', path: 'clusters/prod' };
  const root = await fixed({
    'clusters/prod/flux.yaml': yaml(
      object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', 'flux-system', {
        spec: { distribution: { version: '2.9.x' }, sync },
      }),
    ),
    'clusters/prod/set.yaml': yaml(
      object('fluxcd.controlplane.io/v1', 'ResourceSet', 'data', 'flux-system', { spec: { resources } }),
    ),
  });
  expect(parse(read(root, 'clusters/prod/set.yaml')).spec).toEqual({
    steps: [
      { name: 'install', resources: resources.slice(0, 3) },
      { name: 'configure', resources: [database()] },
    ],
  });
});

describe('on a running cluster', () => {
  it('adopts a Namespace without risking it', async () => {
    const root = await fixed(
      { ...deadlocked(), 'infra/cluster.yaml': yaml(object('v1', 'ConfigMap', 'web', 'web')) },
      { fresh: false },
    );
    expect(read(root, 'infra/namespace.yaml')).toContain('kustomize.toolkit.fluxcd.io/prune: disabled');
  });

  it('leaves a Kustomization in its namespace, since moving it would delete it', async () => {
    const own = kustomization('infra', 'infra', {
      sourceRef: { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' },
    });
    const text = yaml({ ...own, metadata: { name: 'infra', namespace: 'database' } });
    const root = await fixed(
      { ...deadlocked(), 'clusters/prod/infra.yaml': text, 'infra/kustomization.yaml': listing(['operator.yaml']) },
      { fresh: false },
    );
    expect(read(root, 'clusters/prod/infra.yaml')).toBe(text);
  });
});

describe('no repair is offered', () => {
  const oldSource = object('source.toolkit.fluxcd.io/v1beta2', 'GitRepository', 'old', 'flux-system', {
    spec: { interval: '1m', url: 'https://git.example.com/old.git', gitImplementation: 'go-git' },
  });
  const replacements = [
    {
      source: { kind: 'HelmRelease', fieldPath: 'spec.interval' },
      targets: [{ select: { kind: 'Cluster' }, fieldPaths: ['spec.note'] }],
    },
  ];
  it.each<[string, Record<string, string>, string, object?]>([
    [
      'where an object would change',
      {
        'infra/kustomization.yaml': listing(['operator.yaml', 'cluster.yaml'], { replacements }),
        'infra/cluster.yaml': yaml({ ...database(), spec: { note: '' } }),
      },
      'with another spec.note',
    ],
    [
      'where an overlay of no known cluster shares the base',
      { 'spare/kustomization.yaml': listing(['../infra']) },
      'spare/kustomization.yaml also uses infra',
    ],
    [
      'where the guard would break a SOPS checksum',
      { 'infra/cluster.yaml': yaml({ ...database(), sops: { mac: 'x' } }) },
      'encrypted with SOPS',
      { fresh: false },
    ],
    [
      'where a guessed path could prune',
      { 'clusters/prod/infra.yaml': yaml(kustomization('infra', 'infre')) },
      'only a guess',
      { fresh: false },
    ],
    [
      'where the new API version lacks a field',
      {
        'infra/cluster.yaml': yaml(oldSource),
        'coldstart.toml': '[[cluster]]\nentry = "clusters/prod"\nengine = "flux"\nversion = "2.9"\n',
      },
      'gitImplementation',
    ],
  ])('%s', async (_, more, why, options) => {
    const { files, remaining } = await repair(folderWith({ ...deadlocked(), ...more }), { fresh: true, ...options });
    expect({ files, remaining }).toMatchObject({
      files: [],
      remaining: [{ severity: 'error', why: expect.stringContaining(why) }],
    });
  });

  it.each([
    ['link/cluster.yaml', 'link is a symbolic link'],
    ['../cluster.yaml', 'outside the repository'],
    ['.git/config', 'outside the repository'],
  ])('at %s', (path, why) => {
    const root = folderWith(deadlocked());
    symlinkSync('infra', join(root, 'link'));
    expect(() => applyEdits(new DiskTree(root), [{ type: 'write', path, text: '' }])).toThrow(why);
  });
});
