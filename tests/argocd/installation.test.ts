import { describe, expect, it, vi } from 'vitest';
import { baselineText, withBaseline } from '../../src/check/baseline.ts';
import {
  app,
  argo,
  argoMap,
  check,
  inNamespace,
  LOCAL,
  object,
  QUEUE,
  ROOT,
  SETTINGS,
  specOf,
  workload,
} from './support.ts';

const OPEN = {
  sourceRepos: ['*'],
  destinations: [{ server: '*', namespace: '*' }],
  clusterResourceWhitelist: [{ group: '*', kind: '*' }],
};
const shop = (objects, spec = {}) => ({ ...ROOT, 'apps/shop.yaml': app('shop', spec), 'shop/all.yaml': objects });
const errorsIn = async (files) => (await check(files)).reported.filter((each) => each.startsWith('error'));

describe('one line of a template', () => {
  const set = (names) => ({
    'bootstrap/project.yaml': argo('AppProject', 'retail', {
      ...OPEN,
      destinations: [{ server: LOCAL, namespace: 'other' }],
    }),
    'bootstrap/set.yaml': argo('ApplicationSet', 'shops', {
      generators: [{ list: { elements: names.map((name) => ({ name })) } }],
      template: {
        metadata: { name: '{{name}}' },
        spec: specOf('{{name}}', { project: 'retail', source: { path: 'shops/{{name}}' } }),
      },
    }),
    ...Object.fromEntries(names.map((name) => [`shops/${name}/all.yaml`, SETTINGS])),
  });

  it('is one finding, which the entries of its repeats silence', async () => {
    const [north, south, both] = await Promise.all(
      [['north'], ['south'], ['north', 'south']].map((names) => check(set(names))),
    );
    expect(both.reported).toEqual(['error project-forbids']);
    const left = (findings) => withBaseline(both, baselineText({ findings }), 'baseline').findings.length;
    expect(left([...north.findings, ...south.findings])).toBe(0);
    expect(left(both.findings)).toBe(0);
    expect(left(north.findings)).toBe(1);
  });
});

describe('a flag that kustomize needs', () => {
  const files = {
    ...ROOT,
    'bootstrap/cm.yaml': argoMap('argocd-cm', { url: 'https://argo.example.com' }),
    'apps/shop.yaml': app('shop'),
    'shop/kustomization.yaml': 'resources: [../common/all.yaml]\n',
    'common/all.yaml': SETTINGS,
  };
  const plugin = (name) => ({
    'setup/plugin.yaml': argo('ConfigManagementPlugin', 'build', {
      discover: { find: { command: ['sh', '-c', `find . -name '${name}'`] } },
    }),
  });

  it.each([
    [{}, ['error build-error']],
    [
      {
        'setup/main.tf':
          'locals {\n  cm = { "kustomize.buildOptions" = "--load-restrictor LoadRestrictionsNone" }\n}\n',
      },
      [],
    ],
    [plugin('kustomization.y*ml'), []],
    [{ 'bootstrap/cm.yaml': SETTINGS }, []],
    [plugin('Chart.yaml'), ['error build-error']],
  ])('may come from Terraform, a plugin or unseen settings: %#', async (more, errors) => {
    expect(await errorsIn({ ...files, ...more })).toEqual(errors);
  });
});

describe('projects', () => {
  it.each([
    [{}, []],
    [{ description: 'for everyone' }, []],
    [{ sourceRepos: [] }, ['error project-forbids']],
    [{ sourceRepos: ['<your-repository>'] }, []],
  ])('the project default restricts only what it sets: %j', async (spec, errors) => {
    const project = { 'bootstrap/project.yaml': argo('AppProject', 'default', spec) };
    expect(await errorsIn({ ...shop(SETTINGS), ...project })).toEqual(errors);
  });

  it.each([
    ['quay.io/argoproj/argocd:v3.1.0', false],
    ['quay.io/argoprojlabs/argocd-image-updater:v1.0.0', true],
  ])("are there from the start only beside Argo CD's own installation: %s", async (image, isStuck) => {
    const errors = await errorsIn({
      ...ROOT,
      'apps/argocd.yaml': app('argocd', { project: 'platform' }),
      'argocd/all.yaml': [argo('AppProject', 'platform', OPEN), workload('Deployment', 'server', { image })],
    });
    expect(errors).toEqual(isStuck ? ['error endless-wait'] : []);
  });

  it.each([
    ['setup/values.yaml', { projects: { retail: { sourceRepos: ['*'], destinations: [{ server: LOCAL }] } } }],
    ['setup/main.tf', 'resource "argocd_project" "this" {\n  metadata {\n    name = "retail"\n  }\n}\n'],
    ['README.md', 'Run `argocd proj create retail` first.\n'],
  ])('one that %s makes is a prerequisite', async (path, content) => {
    const { reported, prerequisites } = await check({ ...shop(SETTINGS, { project: 'retail' }), [path]: content });
    expect(reported).toEqual([]);
    expect(prerequisites).toContain('AppProject/retail');
  });
});

describe('operators', () => {
  it.each([
    ['argocd', []],
    ['openshift-gitops', []],
    ['shop', ['error missing-kind']],
  ])('the kind ArgoCD is served if the running Argo CD is one: in %s', async (namespace, errors) => {
    const instance = inNamespace(namespace, object('argoproj.io/v1beta1', 'ArgoCD', 'main'));
    expect(await errorsIn(shop(instance))).toEqual(errors);
  });

  it.each([
    ['cert-manager', []],
    ['knative-serving', []],
    ['billing', ['error missing-namespace']],
  ])('a Subscription may create the namespace of what it runs: %s', async (namespace, errors) => {
    const spec = { name: 'openshift-cert-manager-operator' };
    const subscription = object('operators.coreos.com/v1alpha1', 'Subscription', 'certificates', { spec });
    const config = { 'coldstart.toml': 'platform = "openshift"\n' };
    expect(await errorsIn({ ...shop([subscription, inNamespace(namespace, SETTINGS)]), ...config })).toEqual(errors);
  });
});

it('a broken kustomization that nothing applies is named, and is no error', async () => {
  const { findings } = await check({
    ...shop(SETTINGS),
    'api/app.yaml': app('api', { source: { path: 'queues' } }),
    'api/kustomization.yaml': 'resources: [app.yaml, gone.yaml]\n',
    'queues/all.yaml': QUEUE,
  });
  expect(findings.filter(({ rule }) => rule === 'build-error')).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(/^api may not be built/) },
  ]);
});

it("a chart of the user's that is named argocd-apps is unseen where it cannot be rendered", async () => {
  vi.stubEnv('PATH', '');
  const { verdict } = await check({
    'bootstrap/root.yaml': app('root', { source: { path: 'apps', helm: { valueFiles: ['values.yaml'] } } }),
    'apps/Chart.yaml': { apiVersion: 'v2', name: 'argocd-apps', version: '1.0.0' },
    'apps/values.yaml': { names: ['shop'] },
    'apps/templates/all.yaml': SETTINGS,
  }).finally(() => vi.unstubAllEnvs());
  expect(verdict).toBe('unknown');
});

it.each([
  ['docs/disaster-recovery.md', []],
  ['docs/storage-recovery.md', ['error missing-namespace']],
])('only the recovery of a whole cluster comes before Argo CD: %s', async (path, errors) => {
  const steps = '# Steps\n\n```sh\nkubectl create namespace billing\nkubectl apply -f bootstrap/root.yaml\n```\n';
  expect(await errorsIn({ ...shop(inNamespace('billing', SETTINGS)), [path]: steps })).toEqual(errors);
});
