// The cache and the lock file keep only the essence of a chart's objects. A check that reads a dropped field would
// silently find nothing there, so this watches every read that finds nothing and asks whether the essence keeps it.
import { expect, test, vi } from 'vitest';
import { essenceOfResource } from '../../src/catalog/resource-essence.ts';
import { analyse } from '../../src/check/analyse.ts';
import { isObject, valueAt, withValue } from '../../src/repo/json.ts';
import { crd, custom, fluxRepo, object, release, yaml } from '../plan/repos.ts';
import { folderWith } from '../support/scratch.ts';

/** Reads that need no field of the essence. */
const HARMLESS = [
  // Shared code asks these of kinds that have no such field.
  /^(?!CustomResourceDefinition )\w+ spec\.(group|names)$/,
  /^(?!Pod )\w+ spec\.containers$/,
  /^(?!StatefulSet )\w+ spec\.volumeClaimTemplates$/,
  /^(Cluster)?(Role (roleRef|subjects)|RoleBinding rules)$/,
  /^Service spec\.ingressClassName$/,
  /(spec|persistentVolumeClaim)\.optional$/,
  // These only hint at where an unknown controller works.
  /^Widget spec\.(destination|targetNamespace)$/,
  // These may hold a secret, so src/kube/notes.ts reads them before the object is cut down.
  /^Job .*\.(command|args|env\.\*\.(name|value))$/,
  // The size of an object is measured before it is cut down.
  /last-applied-configuration$/,
];

/** Format 1 of the lock file lacks these. Keep them in the essence when the format next changes. */
const NOT_IN_FORMAT_1 = [/^DaemonSet spec\.updateStrategy$/];

const named = { name: 'app' };
const service = { name: 'app', namespace: 'default' };
const container = {
  ...named,
  image: 'example/app',
  env: [{ valueFrom: { secretKeyRef: named } }, { valueFrom: { configMapKeyRef: named } }],
  envFrom: [{ secretRef: named }, { configMapRef: named }],
};
const volumes = [
  { secret: { secretName: 'app' } },
  { configMap: named },
  { persistentVolumeClaim: { claimName: 'app' } },
  { projected: { sources: [{ secret: named }, { configMap: named }] } },
];
const pod = { serviceAccountName: 'app', containers: [container], initContainers: [container], volumes };
const template = { metadata: { labels: named }, spec: pod };
const claim = { spec: { storageClassName: 'app' } };
const rules = [{ apiGroups: ['example.com'], apiVersions: ['*'], operations: ['*'], resources: ['*'], verbs: ['*'] }];
const webhooks = [{ name: 'app.example.com', rules, clientConfig: { service } }];
const binding = { roleRef: { kind: 'ClusterRole', ...named }, subjects: [{ kind: 'ServiceAccount', ...service }] };
const conversion = { strategy: 'Webhook', webhook: { clientConfig: { service } } };
const [RBAC, ADMISSION] = ['rbac.authorization.k8s.io/v1', 'admissionregistration.k8s.io/v1'];

/** One object of each kind that the model knows, deep enough for every level of it to be read. */
const CHART = [
  ...['Deployment', 'DaemonSet'].map((kind) => object('apps/v1', kind, 'app', { spec: { template } })),
  object('apps/v1', 'StatefulSet', 'app', { spec: { template, volumeClaimTemplates: [claim] } }),
  object('batch/v1', 'Job', 'app', { spec: { template } }),
  object('batch/v1', 'CronJob', 'app', { spec: { jobTemplate: { spec: { template } } } }),
  object('v1', 'Pod', 'app', { spec: pod }),
  object('v1', 'Service', 'app', { spec: { selector: named, type: 'LoadBalancer' } }),
  object('v1', 'PersistentVolumeClaim', 'app', claim),
  ...['ConfigMap', 'Secret', 'ServiceAccount'].map((kind) => object('v1', kind, 'app')),
  object('v1', 'Namespace', 'app', {}, ''),
  object('networking.k8s.io/v1', 'Ingress', 'app', { spec: { ingressClassName: 'app' } }),
  object('storage.k8s.io/v1', 'StorageClass', 'app', { provisioner: 'example.com' }, ''),
  object(RBAC, 'Role', 'app', { rules }),
  object(RBAC, 'RoleBinding', 'app', binding),
  object(RBAC, 'ClusterRole', 'app', { rules }, ''),
  object(RBAC, 'ClusterRoleBinding', 'app', binding, ''),
  ...['Mutating', 'Validating'].map((type) =>
    object(ADMISSION, `${type}WebhookConfiguration`, 'app', { webhooks }, ''),
  ),
  object(
    'apiregistration.k8s.io/v1',
    'APIService',
    'v1.a.example.com',
    { spec: { group: 'a.example.com', version: 'v1', service } },
    '',
  ),
  withValue(crd('Widget'), ['spec', 'conversion'], conversion),
  custom('Widget'),
]
  .map((each) => withValue(each, ['metadata', 'annotations'], { 'meta.helm.sh/release-name': 'app' }))
  .map((each) => ({ spec: {}, ...essenceOfResource(each) }));

/** `value`, reporting the path of each read that finds nothing. */
function watched(value, onMiss, path = []) {
  if (typeof value !== 'object' || value === null) return value;
  const look = (key) => {
    if (isObject(value) && typeof key === 'string' && key !== 'toJSON' && value[key] === undefined)
      onMiss([...path, key]);
  };
  return new Proxy(value, {
    get(target, key) {
      look(key);
      return watched(target[key], onMiss, [...path, Array.isArray(target) ? Number(String(key)) : key]);
    },
    has: (target, key) => look(key) ?? key in target,
    getOwnPropertyDescriptor: (target, key) => look(key) ?? Reflect.getOwnPropertyDescriptor(target, key),
  });
}

const misses = new Map();
const fieldOf = ({ kind }, path) => `${kind} ${path.map((key) => (typeof key === 'number' ? '*' : key)).join('.')}`;
const WATCHED = CHART.map((each) => watched(each, (path) => misses.set(fieldOf(each, path), [each, path])));

/** The essence keeps a field that it looks for, and any field of a value that it keeps whole. */
function isKept(essence, path) {
  const sought = [];
  essenceOfResource(watched(essence, (each) => sought.push(each.join())));
  return sought.includes(path.join()) || !!valueAt(essenceOfResource(withValue(essence, path, 'x')), ...path);
}

vi.mock('../../src/render/open.ts', async (original) => {
  const real = await original();
  const openRenderers = (options) => {
    const renderers = real.openRenderers(options);
    const render = (request) => {
      const result = renderers.charts.render(request);
      if (result.status !== 'rendered') return result;
      return { ...result, templates: WATCHED.map((each) => ({ ...result.templates[0], object: each })) };
    };
    return { ...renderers, charts: { ...renderers.charts, render } };
  };
  return { openRenderers };
});

// The catalogue knows this chart, so it renders offline, and the mock then swaps its objects.
const [name, version, url] = ['metrics-server', '3.13.1', 'https://charts.example.com'];
const application = {
  project: 'default',
  source: { repoURL: url, chart: name, targetRevision: version },
  destination: { server: 'https://kubernetes.default.svc', namespace: 'default' },
  syncPolicy: { automated: {} },
};
const REPOS = {
  Flux: () => fluxRepo({ apps: { objects: release(name), spec: { wait: true } } }),
  'Argo CD': () =>
    folderWith({
      'app.yaml': yaml(object('argoproj.io/v1alpha1', 'Application', name, { spec: application }, 'argocd')),
    }),
  Helmfile: () =>
    folderWith({
      'helmfile.yaml': yaml({
        repositories: [{ name: 'example', url }],
        releases: [{ name, namespace: 'default', chart: `example/${name}`, version, wait: true }],
      }),
    }),
};

test.each(Object.keys(REPOS))('a check of %s reads no field that the essence drops', async (tool) => {
  misses.clear();
  const root = REPOS[tool]();
  await analyse({ root, cwd: root, offline: true });
  const dropped = [...misses].filter(
    ([field, [essence, path]]) =>
      ![...HARMLESS, ...NOT_IN_FORMAT_1].some((known) => known.test(field)) && !isKept(essence, path),
  );
  expect([...misses.keys()]).toContain('Deployment spec.template.spec.priorityClassName');
  expect(dropped.map(([field]) => field).sort(), 'keep these in src/kube/essence.ts').toEqual([]);
});

test('a dropped field is told from a kept one', () => {
  const [deployment] = CHART;
  expect(isKept(deployment, ['spec', 'template', 'spec', 'tolerations'])).toBe(false);
  expect(isKept(deployment, ['spec', 'template', 'spec', 'runtimeClassName'])).toBe(true);
  expect(isKept(deployment, ['metadata', 'annotations', 'helm.sh/hook'])).toBe(true);
});
