import { describe, expect, it } from 'vitest';
import type { JsonObject } from '../../src/repo/json.ts';
import {
  annotated,
  app,
  argo,
  argoMap,
  CRD,
  check,
  ENDLESS,
  type Files,
  HEALTH_KEY,
  health,
  hook,
  inNamespace,
  LOCAL,
  MANUAL,
  object,
  QUEUE,
  READS_SETTINGS,
  REPO,
  ROOT,
  SETTINGS,
  SKIP,
  STRONG,
  version,
  WEAK,
  wave,
  workload,
} from './support.ts';

const shop = (objects: JsonObject[], spec?: JsonObject): Files => ({
  'bootstrap/shop.yaml': app('shop', spec),
  'shop/all.yaml': objects,
});
const siblings = (operator: JsonObject[], objects: JsonObject[], spec?: JsonObject): Files => ({
  ...ROOT,
  'apps/all.yaml': [app('operator'), app('shop', spec)],
  'operator/all.yaml': operator,
  'shop/all.yaml': objects,
});
const ordered = (operator: JsonObject[], spec?: JsonObject): Files => ({
  ...siblings(operator, [QUEUE]),
  'apps/all.yaml': [app('operator', spec), wave(1, app('shop'))],
});
const beside = (queue: JsonObject, number: number): Files => ({
  ...ROOT,
  'apps/all.yaml': [wave(number, app('operator')), queue],
  'operator/crd.yaml': CRD,
});
const withOptions = (...syncOptions: string[]) => ({ syncPolicy: { syncOptions } });
const ROOT_SKIPS = {
  'bootstrap/root.yaml': app('root', {
    source: { path: 'apps' },
    destination: { namespace: 'argocd' },
    ...withOptions('SkipDryRunOnMissingResource=true'),
  }),
};
const project = (spec: JsonObject) =>
  argo('AppProject', 'retail', {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    ...spec,
  });
const inProject = (spec: JsonObject, objects = [SETTINGS]): Files => ({
  ...shop(objects, { project: 'retail' }),
  'bootstrap/project.yaml': project(spec),
});

const OPERATOR = workload('Deployment', 'operator');
const SERVICE = object('v1', 'Service', 'operator', {
  spec: { selector: { app: 'operator' }, ports: [{ port: 443 }] },
});
const WEBHOOK = object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'a-guard', {
  webhooks: [
    {
      name: 'guard.example.com',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { name: 'operator', namespace: 'shop' } },
      rules: [{ apiGroups: ['example.com'], apiVersions: ['*'], operations: ['CREATE'], resources: ['queues'] }],
    },
  ],
});
const HUGE = { ...SETTINGS, data: { text: 'x'.repeat(270_000) } };
const INGRESS = object('networking.k8s.io/v1', 'Ingress', 'web', {
  spec: { ingressClassName: 'edge', rules: [{ host: 'example.com' }] },
});
const INGRESS_CLASS = object('networking.k8s.io/v1', 'IngressClass', 'edge');
const REMOTE = { destination: { server: null, name: 'edge' } };

type Row = [about: string, files: Files, verdict: string, reported?: string[], clusterError?: string];

function judge(rows: Row[]) {
  it.each(rows)('%s', async (...[, files, verdict, reported = [], clusterError = '']) => {
    const result = await check(files);
    expect({ verdict: result.verdict, reported: result.reported }).toEqual({ verdict, reported });
    expect(result.errors).toContain(clusterError);
  });
}

describe('kinds', () =>
  judge([
    [
      'the release is read from the version of its chart',
      {
        ...beside(QUEUE, -1),
        ...ROOT_SKIPS,
        ...health(),
        'install/Chart.yaml': {
          dependencies: [{ name: 'argo-cd', repository: 'https://example.com', version: '9.1.0' }],
        },
      },
      'clean',
    ],
    [
      'or from the address of its manifests',
      {
        ...beside(QUEUE, -1),
        ...ROOT_SKIPS,
        ...health(),
        'install/kustomization.yaml': {
          resources: ['https://example.com/argoproj/argo-cd/v2.14.3/manifests/install.yaml'],
        },
      },
      'stuck',
      ['error missing-kind'],
    ],
    [
      'a CRD and a Namespace are pulled forward, into the PreSync phase too',
      shop([hook('PreSync', QUEUE), wave(5, CRD), wave(3, object('v1', 'Namespace', 'shop'))]),
      'clean',
    ],
    [
      'a CRD in a sibling is a race that spends the retries',
      siblings([CRD], [QUEUE]),
      'gives-up',
      ['warning missing-kind'],
      'failed to discover server resources for group version example.com/v1',
    ],
    ['endless retries win that race', siblings([CRD], [QUEUE], ENDLESS), 'retries', ['note missing-kind']],
    [
      "a child's CRD never comes unless the kind is excused",
      { ...beside(QUEUE, -1), ...health() },
      'stuck',
      ['error missing-kind'],
      'tasks are not valid',
    ],
    ['excused, and covered by a health check', { ...beside(annotated(SKIP, QUEUE), -1), ...health() }, 'clean'],
    [
      'excused, in the same wave',
      beside(annotated(SKIP, QUEUE), 0),
      'gives-up',
      ['warning missing-kind'],
      'no matches for kind "Queue"',
    ],
    [
      'excused, with the provider in a later wave',
      beside(annotated(SKIP, QUEUE), 1),
      'stuck',
      ['error missing-kind'],
      'no matches for kind',
    ],
    [
      'the Application-wide excuse counts on 3.1',
      { ...beside(QUEUE, -1), ...ROOT_SKIPS, ...health(), ...version('3.1') },
      'clean',
    ],
    [
      'it is a warning with no readable release',
      { ...beside(QUEUE, -1), ...ROOT_SKIPS, ...health() },
      'unknown',
      ['warning missing-kind'],
    ],
    [
      "the release is read from Argo CD's image",
      {
        ...beside(QUEUE, -1),
        ...ROOT_SKIPS,
        ...health(),
        'bootstrap/install.yaml': workload('Deployment', 'argocd-server', { image: 'quay.io/argoproj/argocd:v3.0.6' }),
      },
      'stuck',
      ['error missing-kind'],
    ],
    [
      'a version that is not served',
      siblings([CRD], [{ ...QUEUE, apiVersion: 'example.com/v2' }]),
      'stuck',
      ['error missing-kind'],
      'failed to discover server resources for group version example.com/v2',
    ],
    [
      'its own CRD excuses any version, and the apply fails',
      shop([CRD, { ...QUEUE, apiVersion: 'example.com/v2' }]),
      'stuck',
      ['error missing-kind'],
      'no matches for kind',
    ],
    [
      'hooks that a sync never runs are not looked up',
      shop([SETTINGS, hook('Skip', QUEUE), annotated({ 'helm.sh/hook': 'test' }, QUEUE)]),
      'clean',
    ],
    [
      'a kind behind a feature gate is no race',
      shop([object('admissionregistration.k8s.io/v1alpha9', 'NewPolicy', 'policy')]),
      'unknown',
    ],
    [
      'what is applied with the root and cannot be read comes first',
      {
        ...shop([QUEUE]),
        'bootstrap/kustomization.yaml': { resources: ['shop.yaml', 'https://example.com/crds.yaml'] },
      },
      'unknown',
    ],
  ]));

describe('webhooks and namespaces', () =>
  judge([
    [
      'a webhook in the same wave',
      shop([CRD, OPERATOR, SERVICE, WEBHOOK, QUEUE]),
      'gives-up',
      ['warning webhook-not-ready'],
      'failed calling webhook "guard.example.com"',
    ],
    ['a webhook in an earlier wave', shop([CRD, OPERATOR, SERVICE, WEBHOOK, wave(1, QUEUE)]), 'clean'],
    [
      'its Pods in a later wave',
      shop([CRD, wave(1, OPERATOR), SERVICE, WEBHOOK, QUEUE]),
      'stuck',
      ['error webhook-not-ready'],
    ],
    [
      "another Application's namespace",
      siblings([SETTINGS], [inNamespace('operator', OPERATOR)]),
      'gives-up',
      ['warning missing-namespace'],
      'namespaces "operator" not found',
    ],
    [
      "nobody's namespace",
      shop([SETTINGS], withOptions()),
      'stuck',
      ['error missing-namespace'],
      'namespaces "shop" not found',
    ],
    [
      'no namespace at all',
      shop([SETTINGS], { destination: { namespace: null } }),
      'stuck',
      ['error missing-namespace'],
      'Namespace for settings /v1, Kind=ConfigMap is missing.',
    ],
  ]));

describe('health between waves', () =>
  judge([
    [
      'a workload before its ConfigMap',
      shop([workload('StatefulSet', 'db', READS_SETTINGS), wave(1, SETTINGS)]),
      'stuck',
      ['error endless-wait'],
      'waiting for healthy state of apps/StatefulSet/db',
    ],
    [
      'a PreSync Job before its ConfigMap',
      shop([hook('PreSync', workload('Job', 'migrate', READS_SETTINGS)), SETTINGS]),
      'stuck',
      ['error endless-wait'],
      'waiting for completion of hook batch/Job/migrate',
    ],
    [
      "Helm's upgrade hooks run on the first sync",
      shop([annotated({ 'helm.sh/hook': 'pre-upgrade' }, workload('Job', 'migrate', READS_SETTINGS)), SETTINGS]),
      'stuck',
      ['error endless-wait'],
    ],
    [
      'a workload that needs a PostSync hook',
      shop([workload('Deployment', 'web', READS_SETTINGS), hook('PostSync', SETTINGS)]),
      'stuck',
      ['error endless-wait'],
    ],
    [
      'the last wave is not awaited',
      { ...siblings([SETTINGS], []), 'shop/all.yaml': [wave(-1, CRD), workload('Deployment', 'web', READS_SETTINGS)] },
      'clean',
    ],
    [
      'an Ingress before its class',
      shop([INGRESS, wave(1, INGRESS_CLASS)]),
      'stuck',
      ['error endless-wait'],
      'networking.k8s.io/Ingress/web',
    ],
    [
      'unless its check is overridden',
      {
        ...shop([INGRESS, wave(1, INGRESS_CLASS)]),
        'bootstrap/cm.yaml': argoMap('argocd-cm', {
          'resource.customizations.health.networking.k8s.io_Ingress': 'return {status="Healthy"}',
        }),
      },
      'clean',
    ],
    [
      'a resource with no health check does not wait for its controller',
      shop([CRD, QUEUE, wave(1, OPERATOR)]),
      'clean',
    ],
  ]));

describe('waves of Applications', () =>
  judge([
    [
      'order nothing without the health check',
      ordered([CRD]),
      'gives-up',
      ['warning ineffective-order', 'warning missing-kind'],
    ],
    [
      'count with it from a generator',
      {
        ...ordered([CRD]),
        'install/check.lua': STRONG,
        'install/kustomization.yaml': {
          configMapGenerator: [{ name: 'argocd-cm', behavior: 'merge', files: [`${HEALTH_KEY}=check.lua`] }],
        },
      },
      'clean',
    ],
    [
      'count with it from a JSON patch',
      {
        ...ordered([CRD]),
        'install/kustomization.yaml': {
          patches: [
            {
              target: { name: 'argocd-cm' },
              patch: JSON.stringify([{ op: 'add', path: `/data/${HEALTH_KEY}`, value: STRONG }]),
            },
          ],
        },
      },
      'clean',
    ],
    ['count with it', { ...ordered([CRD]), ...health() }, 'clean'],
    [
      'count with it in chart values',
      { ...ordered([CRD]), 'install/values.yaml': { 'argo-cd': { configs: { cm: { [HEALTH_KEY]: STRONG } } } } },
      'clean',
    ],
    [
      'count with its older spelling',
      {
        ...ordered([CRD]),
        'bootstrap/cm.yaml': argoMap('argocd-cm', {
          'resource.customizations': `argoproj.io/Application:\n  health.lua: ${JSON.stringify(STRONG)}`,
        }),
      },
      'clean',
    ],
    [
      'do not count if a child delivers it',
      { ...ordered([CRD]), 'operator/cm.yaml': argoMap('argocd-cm', { [HEALTH_KEY]: STRONG }) },
      'gives-up',
      ['warning ineffective-order', 'warning missing-kind'],
    ],
    [
      'a weak script passes a child of CRDs alone up to 3.3',
      { ...ordered([CRD]), ...health(WEAK), ...version('3.2') },
      'gives-up',
      ['warning missing-kind'],
    ],
    ['but waits for its Deployment', { ...ordered([CRD, OPERATOR]), ...health(WEAK), ...version('3.2') }, 'clean'],
    [
      'and since 3.4 passes a child between two waves',
      { ...ordered([OPERATOR, wave(1, CRD)]), ...health(WEAK), ...version('3.4') },
      'gives-up',
      ['warning missing-kind'],
    ],
    [
      'and passes a child of which only a part could be applied',
      {
        ...ordered([CRD, inNamespace('shop', OPERATOR), inNamespace('shop', SETTINGS)], ENDLESS),
        ...health(WEAK),
        ...version('3.4'),
      },
      'retries',
      ['note missing-namespace'],
    ],
    [
      'but not one of which nothing could',
      {
        ...ordered([inNamespace('shop', OPERATOR), inNamespace('shop', SETTINGS), wave(1, CRD)], ENDLESS),
        ...health(WEAK),
        ...version('3.4'),
      },
      'stuck',
      ['error missing-namespace', 'warning missing-kind'],
    ],
    [
      'the check turns a race into a deadlock',
      { ...siblings([CRD], [QUEUE]), 'apps/all.yaml': [wave(1, app('operator')), app('shop', ENDLESS)], ...health() },
      'stuck',
      ['error missing-kind'],
    ],
    [
      'a manual child blocks later waves',
      { ...ordered([CRD], MANUAL), ...health() },
      'stuck',
      ['error endless-wait'],
      'waiting for healthy state of argoproj.io/Application/operator',
    ],
  ]));

describe('size', () =>
  judge([
    ['client side', shop([HUGE]), 'stuck', ['error oversized-object'], 'Too long'],
    [
      'Replace on the object',
      shop([annotated({ 'argocd.argoproj.io/sync-options': 'Prune=false, Replace=true' }, HUGE)]),
      'clean',
    ],
    [
      'an object that opts out',
      shop(
        [annotated({ 'argocd.argoproj.io/sync-options': 'ServerSideApply=false' }, HUGE)],
        withOptions('CreateNamespace=true', 'ServerSideApply=true'),
      ),
      'stuck',
      ['error oversized-object'],
    ],
  ]));

describe('projects', () =>
  judge([
    ['a later project is only a wait', { ...siblings([project({})], [SETTINGS], { project: 'retail' }) }, 'clean'],
    [
      'no project',
      shop([SETTINGS], { project: 'retail' }),
      'stuck',
      ['error endless-wait'],
      'Application referencing project retail which does not exist',
    ],
    [
      'a repository',
      inProject({ sourceRepos: ['https://github.com/*'] }),
      'stuck',
      ['error project-forbids'],
      `application repo ${REPO} is not permitted in project 'retail'`,
    ],
    ['a repository by pattern', inProject({ sourceRepos: ['https://github.com/Example/*'] }), 'clean'],
    [
      'a denied namespace',
      inProject({
        destinations: [
          { server: '*', namespace: '*' },
          { server: LOCAL, namespace: '!shop' },
        ],
      }),
      'stuck',
      ['error project-forbids'],
      'do not match any of the allowed destinations',
    ],
    [
      "an object's namespace",
      inProject({ destinations: [{ name: 'in-cluster', namespace: 'sh*' }] }, [inNamespace('default', SETTINGS)]),
      'stuck',
      ['error project-forbids'],
      "namespace default is not permitted in project 'retail'",
    ],
    [
      'CreateNamespace with no cluster-scoped kind',
      inProject({ clusterResourceWhitelist: [] }),
      'stuck',
      ['error project-forbids'],
      'resource :Namespace is not permitted in project retail',
    ],
    [
      'a denied kind',
      inProject({ namespaceResourceBlacklist: [{ group: '', kind: 'ConfigMap' }] }),
      'stuck',
      ['error project-forbids'],
      'resource :ConfigMap',
    ],
  ]));

describe('one object in two Applications', () => {
  const shared = inNamespace('default', SETTINGS);
  judge([
    [
      'is a warning',
      siblings([shared], [shared]),
      'clean',
      ['warning two-owners'],
      'ConfigMap/settings is part of applications operator and shop',
    ],
    [
      'or refused',
      siblings([shared], [shared], withOptions('FailOnSharedResource=true')),
      'stuck',
      ['error two-owners'],
      'Shared resource found',
    ],
    ['but a CRD is not tracked', siblings([CRD], [CRD]), 'clean'],
  ]);
});

describe('what a person does', () => {
  it.each([{ automated: null }, { automated: { enabled: false } }])(
    'a manual sync is a prerequisite: %j',
    async (syncPolicy) => {
      expect(await check(shop([SETTINGS], { syncPolicy }))).toMatchObject({
        verdict: 'clean',
        reported: [],
        prerequisites: ['Application/shop'],
      });
    },
  );

  it('registers a cluster that the repository does not', async () => {
    expect(await check(shop([SETTINGS], REMOTE))).toMatchObject({
      verdict: 'clean',
      entries: ['bootstrap'],
      prerequisites: ['Secret/edge'],
    });
  });

  it('each destination has its own kinds', async () => {
    const secret = object('v1', 'Secret', 'edge', {
      metadata: { namespace: 'argocd', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
      stringData: { name: 'edge', server: 'https://edge.example.com' },
    });
    const files = { ...siblings([CRD], [QUEUE], REMOTE), 'apps/edge.yaml': secret };
    // Whatever registers the cluster may have installed the CRD.
    expect(await check(files)).toMatchObject({ verdict: 'clean,unknown', reported: ['warning missing-kind'] });
    expect(await check({ ...files, 'coldstart.toml': 'complete = true' })).toMatchObject({
      entries: ['bootstrap', 'bootstrap#edge'],
      verdict: 'clean,stuck',
      reported: ['error missing-kind'],
      prerequisites: [],
    });
  });

  it("the hub's waves order another cluster too", async () => {
    const files = {
      ...ordered([CRD]),
      'apps/all.yaml': [app('operator', REMOTE), wave(1, app('shop', REMOTE))],
      ...health(),
    };
    expect(await check(files)).toMatchObject({ verdict: 'clean,clean', reported: [] });
  });
});

it('counts no retries for an Application that locks itself out and retries without end', async () => {
  const files = siblings([CRD, SERVICE, WEBHOOK], [annotated(SKIP, QUEUE), wave(1, OPERATOR)], ENDLESS);
  const { findings } = await check({ ...files, 'operator/all.yaml': [CRD, inNamespace('shop', SERVICE), WEBHOOK] });
  const locked = findings.find(({ message }) => message.includes('lock itself out'));
  expect(locked?.clusterError).toMatch(/failed calling webhook "guard.example.com"$/);
});

it('a store waits for its controller, not for a webhook of the same image or a release with no replicas', async () => {
  const chart = { repoURL: 'https://charts.external-secrets.io', chart: 'external-secrets', targetRevision: '1.3.2' };
  const off = { create: false };
  const onlyCrds = { replicaCount: 0, webhook: off, certController: off };
  const store = object('external-secrets.io/v1', 'ClusterSecretStore', 'safe', { spec: { provider: { fake: {} } } });
  const { findings } = await check({
    ...ROOT,
    'apps/kinds.yaml': app('kinds', { source: { ...chart, path: null, helm: { valuesObject: onlyCrds } } }),
    'apps/operator.yaml': app('operator', {
      source: null,
      sources: [chart, { repoURL: REPO, targetRevision: 'main', path: 'stores' }],
    }),
    'stores/safe.yaml': wave(-1, store),
  });
  const { cause } = findings.find(({ rule }) => rule === 'endless-wait') ?? {};
  expect(cause).toContain('without Deployment operator-external-secrets.');
});
