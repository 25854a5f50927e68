import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { analyse } from '../../src/check/analyse.ts';
import { why } from '../../src/explain/why/index.ts';
import { essenceOf } from '../../src/kube/essence.ts';
import { hostsCalledBy, keysOf, withNotes } from '../../src/kube/notes.ts';
import { checkJson, checkoutOf } from '../support/cases.ts';
import { coldstart } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import {
  checked,
  configMap,
  deployment,
  type Files,
  kustomization,
  namespace,
  object,
  release,
  secret,
} from '../support/repos.ts';

const CONFIG = '[[cluster]]\nentry = "clusters/main"\n';
const flux = (root: object[], files: Files = {}) =>
  checked({ 'coldstart.toml': CONFIG, 'clusters/main/root.yaml': root, ...files });
const briefly = async (result: ReturnType<typeof flux>) =>
  (await result).findings.map(({ severity, rule }) => `${severity} ${rule}`);
const awaited = (objects: object[], files: Files = {}) =>
  flux([kustomization('app', { wait: true })], { 'app/all.yaml': objects, ...files });
const layered = (infra: object[], app: object[], spec = {}) =>
  flux([kustomization('infra'), kustomization('app', { wait: true, dependsOn: [{ name: 'infra' }], ...spec })], {
    'infra/all.yaml': infra,
    'app/all.yaml': app,
  });
const repairIn = async (root: string) => (await coldstart(['fix', '--offline'], { cwd: root })).stdout;
const UNSEEN = release('flux-system/widgets', 'widgets', '1.0.0');
const SOURCE = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
  spec: { interval: '1m', url: 'https://git.example.com/fleet' },
});
const RBAC = 'rbac.authorization.k8s.io';

it('takes the class of a claim from the annotation, which wins over the field', async () => {
  const claim = object('v1', 'PersistentVolumeClaim', 'default/data', {
    metadata: { annotations: { 'volume.beta.kubernetes.io/storage-class': 'slow' } },
    spec: { storageClassName: 'fast', accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
  expect((await awaited([claim])).prerequisites).toEqual(['StorageClass/slow']);
});

describe('a missing key', () => {
  const reader = (key: string, optional?: boolean) =>
    deployment(
      'default/web',
      {},
      { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'login', key, optional } } }] },
    );
  const login = secret('default/login', { DB_USER: 'hunter2-hunter2' });

  it('is an error only where something waits, and nothing unseen may add it', async () => {
    expect(await briefly(awaited([reader('pass'), login]))).toEqual(['error missing-key']);
    expect(await briefly(awaited([reader('pass'), login, ...UNSEEN]))).toEqual(['warning missing-key']);
    const { verdict, brief } = await flux([kustomization('app')], { 'app/all.yaml': [reader('pass'), login] });
    expect([verdict, brief.length]).toEqual(['clean', 1]);
  });

  it('is none if it is optional, or a controller is asked to fill the Secret', async () => {
    const generated = { ...login, metadata: { ...login.metadata, annotations: { 'example.com/generate': 'pass' } } };
    for (const objects of [
      [reader('pass', true), login],
      [reader('pass'), generated],
      [reader('pass'), secret('default/login')],
    ])
      expect(await briefly(awaited(objects))).toEqual([]);
  });

  it('is none if another unit gives the workload the right to add it', async () => {
    const rights = [
      object(`${RBAC}/v1`, 'Role', 'default/writer', {
        rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['patch'] }],
      }),
      object(`${RBAC}/v1`, 'RoleBinding', 'default/writer', {
        roleRef: { apiGroup: RBAC, kind: 'Role', name: 'writer' },
        subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: 'default' }],
      }),
    ];
    expect(await briefly(layered(rights, [reader('pass'), login]))).toEqual([]);
    expect(await briefly(layered(rights.slice(0, 1), [reader('pass'), login]))).toEqual(['error missing-key']);
  });

  it('is repaired where only its spelling differs', async () => {
    const repairOf = async (key: string) => {
      const { root } = await awaited([reader(key), login]);
      return repairIn(root);
    };
    expect(await repairOf('db-user')).toMatch(/\+ +key: DB_USER/);
    expect(await repairOf('DB_USER2')).not.toContain('key: DB_USER');
  });

  it('can be told from what is stored, which holds no value', () => {
    const stored = essenceOf(withNotes(login, []));
    expect(keysOf(stored)).toEqual(['DB_USER']);
    expect(JSON.stringify(stored)).not.toContain('hunter2');
  });
});

it('takes a label that is no string as lost under Flux, which writes its own labels over it', async () => {
  const patch = {
    patch: 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default, labels: {shown: true}}',
  };
  const files = { 'app/kustomization.yaml': { resources: ['all.yaml'], patches: [patch] } };
  expect(await briefly(awaited([configMap('default/a')], files))).toEqual(['warning dropped-field']);
});

it('makes the only StorageClass the default', async () => {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const objects = [
    object('v1', 'PersistentVolumeClaim', 'default/data', { spec }),
    object('storage.k8s.io/v1', 'StorageClass', 'local', { provisioner: 'example.com/a' }),
  ];
  expect(await briefly(awaited(objects))).toEqual([]);
  const { root, brief } = await awaited(objects, { 'coldstart.toml': `${CONFIG}platform = "talos"\n` });
  expect(brief.join()).toContain('warning never-ready');
  expect(await repairIn(root)).toMatch(/\+ .*is-default-class: .true/);
});

it('does not take a host that a certificate is made for as one that is called', () => {
  const job = (...args: string[]) =>
    object('batch/v1', 'Job', 'a', { spec: { template: { spec: { containers: [{ args }] } } } });
  expect(hostsCalledBy(job('create', '--host=pg-admission,pg-admission.default.svc'))).toEqual([]);
  expect(hostsCalledBy(job('until curl http://web:80; do sleep 1; done'))).toContain('web');
});

it('finds a Git server behind an Ingress that its own repository applies', async () => {
  const withHost = (host: string) =>
    flux([object('networking.k8s.io/v1', 'Ingress', 'default/git', { spec: { rules: [{ host }] } })], {
      'clusters/main/flux-system/gotk-sync.yaml': [SOURCE, kustomization('flux-system', { path: './clusters/main' })],
    });
  expect(await briefly(withHost('git.example.com'))).toEqual(['warning self-hosted']);
  expect(await briefly(withHost('shop.example.com'))).toEqual([]);
});

it('finds a secret store whose server needs a Secret from it', async () => {
  const API = 'external-secrets.io/v1';
  const { brief } = await awaited(
    [
      object(API, 'SecretStore', 'default/vault', {
        spec: { provider: { vault: { server: 'http://vault.default.svc:8200' } } },
      }),
      object(API, 'ExternalSecret', 'default/unseal', { spec: { secretStoreRef: { name: 'vault' }, dataFrom: [{}] } }),
      object('v1', 'Service', 'default/vault', { spec: { selector: { app: 'vault' }, ports: [{ port: 8200 }] } }),
      deployment('default/vault', {}, { envFrom: [{ secretRef: { name: 'unseal' } }] }),
    ],
    { 'coldstart.toml': `[preinstalled]\nkinds = ["external-secrets.io/*"]\n${CONFIG}` },
  );
  expect(brief).toEqual([expect.stringContaining('warning self-hosted Deployment/vault')]);
});

describe('rights', () => {
  const bound = (role: string) =>
    object(`${RBAC}/v1`, 'RoleBinding', 'default/tenant', {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', namespace: 'flux-system', name: 'tenant' }],
    });
  const AS_TENANT = { serviceAccountName: 'tenant' };
  const settings = [configMap('default/settings')];

  it('are judged as they are when the unit runs', async () => {
    expect(await briefly(layered([bound('edit')], settings, AS_TENANT))).toEqual([]);
    expect(await briefly(layered([bound('edit')], settings, { ...AS_TENANT, dependsOn: [] }))).toEqual([
      'note missing-rights',
    ]);
    expect(await briefly(layered([bound('view')], settings, AS_TENANT))).toEqual(['error missing-rights']);
    const own = flux([kustomization('app', AS_TENANT)], { 'app/all.yaml': [bound('cluster-admin'), ...settings] });
    expect(await briefly(own)).toEqual(['error missing-rights']);
  });

  it.each(['labels', 'annotations'])('need not include patch for what %s mark IfNotPresent', async (field) => {
    const creator = object(`${RBAC}/v1`, 'ClusterRole', 'creator', {
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'create'] }],
    });
    const marks = { [field]: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } };
    const rights = [creator, bound('creator'), ...settings];
    expect(await briefly(layered(rights, [configMap('default/settings', {}, marks)], AS_TENANT))).toEqual([]);
    expect(await briefly(layered(rights, settings, AS_TENANT))).toEqual(['error missing-rights']);
  });

  it('give no error where something that we cannot see may give them', async () => {
    expect(await briefly(layered([bound('made-elsewhere')], settings, AS_TENANT))).toEqual([]);
    expect((await briefly(layered([bound('view'), ...UNSEEN], settings, AS_TENANT))).join()).not.toContain('error');
    const declared = `[preinstalled]\nobjects = ["RoleBinding/flux-system/tenant"]\n${CONFIG}`;
    expect(
      await briefly(flux([kustomization('app', AS_TENANT)], { 'app/all.yaml': settings, 'coldstart.toml': declared })),
    ).toEqual([]);
  });

  it('are those of the default account, for the controller that has the flag', async () => {
    const withFlagOn = (name: string) =>
      flux(
        [
          kustomization('app'),
          object('apps/v1', 'Deployment', `flux-system/${name}`, {
            ...deployment(name, {}, { args: ['--default-service-account=default'] }),
            metadata: { namespace: 'flux-system', labels: { 'app.kubernetes.io/part-of': 'flux' } },
          }),
        ],
        {
          'app/all.yaml': settings,
          'clusters/main/flux-system/gotk-sync.yaml': [
            SOURCE,
            kustomization('flux-system', { path: './clusters/main', serviceAccountName: 'kustomize-controller' }),
          ],
        },
      );
    expect(await briefly(withFlagOn('kustomize-controller'))).toEqual(['error missing-rights']);
    expect(await briefly(withFlagOn('helm-controller'))).toEqual([]);
  });

  it("follow Argo CD's impersonation", async () => {
    const server = 'https://kubernetes.default.svc';
    const argo = (kind: string, name: string, spec: object) =>
      object('argoproj.io/v1alpha1', kind, `argocd/${name}`, { spec });
    const app = (name: string, place: string) =>
      argo('Application', name, {
        project: 'all',
        source: { repoURL: 'https://git.example.com/a', path: name },
        destination: { server, namespace: place },
        syncPolicy: { automated: {} },
      });
    const sync = async (role: string, place: string) => {
      const destinationServiceAccounts = [
        { server, namespace: 'argocd', defaultServiceAccount: 'root' },
        { server, namespace: place, defaultServiceAccount: 'flux-system:tenant' },
      ];
      return briefly(
        checked({
          'coldstart.toml': '[[cluster]]\nentry = "start"\nengine = "argocd"\n',
          'start/all.yaml': [
            app('apps', 'argocd'),
            argo('AppProject', 'all', {
              sourceRepos: ['*'],
              destinations: [{ server: '*', namespace: '*' }],
              destinationServiceAccounts,
            }),
            configMap('argocd/argocd-cm', { 'application.sync.impersonation.enabled': 'true' }),
          ],
          'apps/all.yaml': [app('shop', 'default'), bound(role)],
          'shop/all.yaml': settings,
        }),
      );
    };
    expect(await sync('edit', 'def*')).toEqual([]);
    expect(await sync('view', 'def*')).toEqual(['error missing-rights']);
    expect(await sync('edit', 'other')).toEqual(['error missing-rights']);
  });
});

describe('a refused Pod', () => {
  const strict = namespace('web', { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } });
  const web = deployment('web/web');

  it('is an error unless a webhook may change it', async () => {
    const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
    const webhook = {
      name: 'a.example.com',
      rules,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { url: 'https://a.example.com' },
    };
    const mutator = object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'a', {
      webhooks: [webhook],
    });
    expect(await briefly(layered([strict], [web]))).toEqual(['error pod-refused']);
    expect(await briefly(layered([strict, mutator], [web]))).toEqual(['warning pod-refused']);
  });

  it('is not read into an outline of a chart', async () => {
    expect(await briefly(layered([strict], release('web/metrics', 'metrics-server', '3.13.1')))).toEqual([]);
  });

  it('needs the quota to be there first', async () => {
    const quota = object('v1', 'ResourceQuota', 'web/all', { spec: { hard: { cpu: '1' } } });
    expect(await briefly(layered([namespace('web'), quota], [web]))).toEqual(['error pod-refused']);
    expect(await briefly(layered([namespace('web')], [quota, web]))).toEqual(['warning pod-refused']);
  });
});

describe('a quota on other objects than Pods', () => {
  const quota = (hard: object, spec = {}) => object('v1', 'ResourceQuota', 'default/all', { spec: { hard, ...spec } });
  const request = (storage: string) => ({
    accessModes: ['ReadWriteOnce'],
    storageClassName: 'fast',
    resources: { requests: { storage } },
  });
  const claim = (name: string, storage = '6Gi') =>
    object('v1', 'PersistentVolumeClaim', `default/${name}`, { spec: request(storage) });
  const balancer = object('v1', 'Service', 'default/web', { spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } });
  const set = (replicas: number) => {
    const { spec, ...rest } = deployment('default/db');
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: request('6Gi') }];
    return { ...rest, kind: 'StatefulSet', spec: { ...spec, replicas, volumeClaimTemplates } };
  };
  const scaler = object('autoscaling/v2', 'HorizontalPodAutoscaler', 'default/db', {
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'db' } },
  });
  const hook = configMap('default/hook', {}, { annotations: { 'helm.sh/hook': 'pre-install' } });
  const TEN = quota({ 'requests.storage': '10Gi' });
  const scoped = { scopeSelector: { matchExpressions: [{ scopeName: 'VolumeAttributesClass', operator: 'Exists' }] } };
  const overQuota = async (result) => (await briefly(result)).filter((each) => each.endsWith('over-quota'));

  it.each([
    ['one claim', [TEN], [claim('a', '11Gi')], 'error'],
    ['a claim that just fits', [TEN], [claim('a', '10240Mi')], undefined],
    ['two claims', [TEN], [claim('a'), claim('b')], 'error'],
    ['a claim that came first, and one after', [TEN, claim('a')], [claim('b')], 'error'],
    ['a claim beside its quota', [], [TEN, claim('a', '11Gi')], 'warning'],
    ['claims before their quota', [claim('a'), claim('b')], [TEN], undefined],
    ['two copies of one claim', [TEN, claim('a')], [claim('a')], undefined],
    ['a class', [quota({ 'fast.storageclass.storage.k8s.io/persistentvolumeclaims': 0 })], [claim('a')], 'error'],
    ['another class', [quota({ 'slow.storageclass.storage.k8s.io/requests.storage': 0 })], [claim('a')], undefined],
    ['a scope', [quota({ 'requests.storage': '1Gi' }, scoped)], [claim('a')], undefined],
    ['two limits at once', [quota({ 'services.loadbalancers': 0, 'services.nodeports': 0 })], [balancer], 'error'],
    ['a counted kind', [quota({ 'count/deployments.apps': 0 })], [deployment('default/web')], 'error'],
    ['a hook that may be gone', [quota({ configmaps: 1 })], [hook, configMap('default/a')], undefined],
    ['one replica', [TEN], [set(1)], undefined],
    ['two replicas', [TEN], [set(2)], 'error'],
    ['a replica whose claim is written out', [TEN], [set(1), claim('data-db-0')], undefined],
    ['replicas that may be scaled down', [TEN], [set(2), scaler], 'warning'],
    ['a replica and a claim', [TEN], [set(1), claim('a')], 'warning'],
  ])('%s', async (_, infra, app, severity) => {
    expect(await overQuota(layered(infra, app))).toEqual(severity ? [`${severity} over-quota`] : []);
  });

  it('is in doubt about a size that something unseen may change, and not about a count', async () => {
    const judged = (hard) => overQuota(layered([quota(hard), UNSEEN], [claim('a')]));
    expect(await judged({ 'requests.storage': '1Gi' })).toEqual(['warning over-quota']);
    expect(await judged({ persistentvolumeclaims: 0 })).toEqual(['error over-quota']);
  });
});

describe('an admission policy', () => {
  const API = 'admissionregistration.k8s.io/v1';
  const policy = (
    expression: string,
    { resource = 'deployments', paramRef }: { resource?: string; paramRef?: object } = {},
  ) => [
    object(API, 'ValidatingAdmissionPolicy', 'a', {
      spec: {
        matchConstraints: {
          resourceRules: [{ apiGroups: ['*'], apiVersions: ['v1'], operations: ['*'], resources: [resource] }],
        },
        paramKind: paramRef && { apiVersion: 'v1', kind: 'ConfigMap' },
        validations: [{ expression }],
      },
    }),
    object(API, 'ValidatingAdmissionPolicyBinding', 'a', {
      spec: { policyName: 'a', validationActions: ['Deny'], paramRef },
    }),
  ];
  const web = [deployment('default/web')];

  it.each([
    ["object.metadata.name != 'web'", ['error policy-refuses']],
    ['has(object.spec.replicas)', ['warning policy-refuses']],
    ["'kustomize.toolkit.fluxcd.io/name' in object.metadata.?labels.orValue({})", ['warning policy-refuses']],
    ["object.metadata.exists(key, key == 'uid')", ['warning policy-refuses']],
    ['object.spec.replicas > 0', []],
    ["request.userInfo.username == 'admin'", []],
    ['has(request.userInfo)', []],
  ])('is judged by what is written: %s', async (expression, expected) => {
    expect(await briefly(layered(policy(expression), web))).toEqual(expected);
  });

  it('reads its parameters, by name or by label', async () => {
    const limits = (banned: string, place = 'default') =>
      configMap(`${place}/limits`, { banned }, { labels: { a: 'b' } });
    const judged = (paramRef: object, ...given: object[]) =>
      briefly(
        layered(
          [
            ...policy('object.metadata.name != params.data.banned', {
              paramRef: { parameterNotFoundAction: 'Allow', ...paramRef },
            }),
            ...given,
          ],
          web,
        ),
      );
    expect(await judged({ name: 'limits' }, limits('web'))).toEqual(['error policy-refuses']);
    expect(await judged({ selector: { matchLabels: { a: 'b' } } }, limits('web'))).toEqual(['error policy-refuses']);
    expect(await judged({ selector: { matchLabels: { a: 'c' } } }, limits('web'))).toEqual([]);
    expect(await judged({ name: 'limits' }, limits('shop'))).toEqual([]);
    expect(await judged({ name: 'limits' }, limits('web', 'kube-public'))).toEqual([]);
    expect(await judged({ name: 'limits', namespace: 'kube-public' }, limits('web', 'kube-public'))).toEqual([
      'error policy-refuses',
    ]);
    expect(await judged({ name: 'limits', parameterNotFoundAction: 'Deny' })).toEqual(['warning policy-refuses']);
  });

  it.each([
    ["object.spec.containers.all(c, c.image.startsWith('registry.internal/'))", ['error policy-refuses']],
    ["object.spec.containers.all(c, c.image.startsWith('example.com/'))", []],
    ['has(object.spec.tolerations)', ['warning policy-refuses']],
    ["object.metadata.name.startsWith('web-')", []],
  ])("judges a workload's Pods: %s", async (expression, expected) => {
    expect(await briefly(layered(policy(expression, { resource: 'pods' }), web))).toEqual(expected);
  });

  it('reads the Namespace', async () => {
    const judged = (tier: string) =>
      briefly(
        layered(
          [...policy("namespaceObject.metadata.labels.tier == 'open'"), namespace('web', { labels: { tier } })],
          [deployment('web/web')],
        ),
      );
    expect([await judged('shut'), await judged('open')]).toEqual([['error policy-refuses'], []]);
  });

  it('refuses nothing that comes before it', async () => {
    expect(await briefly(layered(web, policy('false')))).toEqual([]);
    expect(await briefly(layered(policy('false'), web, { dependsOn: [] }))).toEqual(['warning policy-refuses']);
  });
});

it('leads from invalid ownership metadata to crds adopt, for a release that the repository lacks', async () => {
  const { root } = await awaited([configMap('default/a')]);
  const { clusters } = await analyse({ root, cwd: root, offline: true });
  const text = (kind: string) =>
    `Error: INSTALLATION FAILED: Unable to continue with install: ${kind} "widgets.example.com" in namespace "" exists and cannot be imported into the current release: invalid ownership metadata; annotation validation error: missing key "meta.helm.sh/release-name": must be set to "widgets"; annotation validation error: missing key "meta.helm.sh/release-namespace": must be set to "shop"`;
  expect(why(clusters, text('CustomResourceDefinition')).causes.map(({ command }) => command)).toEqual([
    'coldstart crds adopt CHART --release widgets -n shop',
  ]);
  expect(why(clusters, text('ClusterRole')).causes).toEqual([]);
});

it.skipIf(!program('helm4'))('takes no field as unset that an earlier lock file lacks, and says so', async () => {
  const cwd = checkoutOf('tests/cases/refused/hook-without-resources-under-quota-ok/repo');
  await coldstart(['lock', '--offline', '-n', 'notes'], { cwd, programs: ['helm4'] });
  const path = join(cwd, 'coldstart.lock');
  const without = (...keys: string[]) =>
    writeFileSync(
      path,
      JSON.stringify(JSON.parse(readFileSync(path, 'utf8')), (key, value) => (keys.includes(key) ? undefined : value)),
    );
  const checkLocked = () =>
    checkJson(cwd, ['-n', 'notes'], { programs: [], env: { PATH: '', XDG_CACHE_HOME: join(cwd, '.cache') } });
  without('resources');
  expect((await checkLocked()).findings.map(({ rule }) => rule)).toContain('pod-refused');
  writeFileSync(path, readFileSync(path, 'utf8').replace(/"essence": ?\d+/g, '"essence":2'));
  const recent = await checkLocked();
  expect(recent.findings.map(({ rule }) => rule)).toContain('pod-refused');
  expect(recent.clusters[0].unchecked[0].why).toMatch(/for checking CSI volumes/);
  without('essence');
  const { findings, clusters } = await checkLocked();
  expect(findings).toEqual([]);
  expect(clusters[0].unchecked).toEqual([{ what: 'Release notes', why: expect.stringContaining('Pod admission') }]);
});
