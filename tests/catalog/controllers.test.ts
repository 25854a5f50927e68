import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { operatorOf } from '../../src/catalog/controllers.ts';
import { reconciliationOf } from '../../src/catalog/entries.ts';
import { mayPreinstall, PLATFORMS, platformObjects } from '../../src/catalog/platforms/index.ts';
import { essenceOfResource } from '../../src/catalog/resource-essence.ts';

const workload = (image, args = [], kind = 'Deployment') => ({
  apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1',
  kind,
  metadata: { name: 'main', namespace: 'system' },
  spec: { template: { metadata: { labels: { app: 'main' } }, spec: { containers: [{ name: 'main', image, args }] } } },
});
const resource = (apiVersion, kind, spec) => ({
  apiVersion,
  kind,
  metadata: { name: 'main', namespace: 'apps' },
  spec,
});
const names = (objects) => objects.map((object) => object.metadata.name);

describe('operators', () => {
  test.each([
    ['quay.io/jetstack/cert-manager-controller:v1.21.1', 'cert-manager'],
    ['localhost:5000/cert-manager-controller@sha256:0a', 'cert-manager'],
    ['rancher/mirrored-cilium-operator-generic:v1', 'cilium'],
    ['mirror.example.com/quay.io/metallb/controller:v1', 'metallb'],
    ['traefik:v3', 'traefik'],
    ['example.com/controller:v1', undefined],
    ['quay.io/ceph/ceph:v19', undefined],
    ['godaddy/kubernetes-external-secrets:8', undefined],
    ['example.com/kyverno/helper:v1', undefined],
  ])('%s is %s', (image, name) => {
    expect(operatorOf(workload(image))?.name).toBe(name);
  });

  test('a Job is no controller', () => {
    expect(operatorOf(workload('quay.io/cilium/operator', [], 'Job'))).toBeUndefined();
  });

  test('CRDs and webhooks are registered at run time, with a Service that leads back to the workload', () => {
    expect(names(operatorOf(workload('quay.io/cilium/operator')).registers)).toContain(
      'ciliumnetworkpolicies.cilium.io',
    );
    const [service, configuration] = operatorOf(workload('reg.kyverno.io/kyverno/kyverno')).registers;
    expect(service.spec.selector).toEqual({ app: 'main' });
    expect(configuration.webhooks[0].clientConfig.service).toEqual(service.metadata);
  });

  test('the Gateway API switch of cert-manager survives the essence, and no other setting does', () => {
    const controller = (...args) => essenceOfResource(workload('jetstack/cert-manager-controller', args));
    expect(operatorOf(controller('--token=hush', '--enable-gateway-api')).startsWith).toHaveLength(1);
    expect(operatorOf(controller('--enable-gateway-api=false')).startsWith).toEqual([]);
    const text = 'apiVersion: controller.config.cert-manager.io/v1alpha1\ngatewayAPI: {enabled: true}\nother: hush\n';
    const config = essenceOfResource({ ...resource('v1', 'ConfigMap'), data: { 'config.yaml': text } });
    expect(operatorOf(controller(), [config]).startsWith).toHaveLength(1);
    expect(JSON.stringify([config, controller('--token=hush')])).not.toContain('hush');
  });
});

const ESO = 'external-secrets.io/v1';
const XRD = ['apiextensions.crossplane.io/v1', 'CompositeResourceDefinition'];
const store = { secretStoreRef: { name: 'vault', kind: 'ClusterSecretStore' } };
const token = (more) => ({
  provider: { doppler: { auth: { secretRef: { dopplerToken: { name: 'token', key: 'k', ...more } } } } },
});

/** A resource, what it creates (with the keys of a Secret) and what it uses. */
const RESOURCES = [
  [
    ESO,
    'ExternalSecret',
    { ...store, data: [{ secretKey: 'a' }, { secretKey: 'b' }] },
    ['main a,b'],
    ['ClusterSecretStore /vault'],
  ],
  [
    ESO,
    'ExternalSecret',
    { ...store, dataFrom: [{ extract: {} }], target: { name: 'db' } },
    ['db'],
    ['ClusterSecretStore /vault'],
  ],
  [
    ESO,
    'ExternalSecret',
    { ...store, dataFrom: [{ sourceRef: { generatorRef: {} } }], target: { template: { data: { url: 'hush' } } } },
    ['main url'],
    [],
  ],
  [
    ESO,
    'ExternalSecret',
    { secretStoreRef: { name: 'own' }, data: [{}], target: { creationPolicy: 'Merge' } },
    [],
    ['SecretStore apps/own'],
  ],
  [ESO, 'SecretStore', token({}), [], ['Secret apps/token']],
  [ESO, 'ClusterSecretStore', token({ namespace: 'system' }), [], ['Secret system/token']],
  [ESO, 'ClusterSecretStore', token({}), [], []],
  [
    ESO,
    'SecretStore',
    { provider: { onepasswordSDK: { auth: { serviceAccountSecretRef: { name: 'op', key: 'k' } } } } },
    [],
    ['Secret apps/op'],
  ],
  [ESO, 'SecretStore', { provider: { fake: { data: [{ key: 'k', value: 'hush' }] } } }, [], []],
  ['bitnami.com/v1alpha1', 'SealedSecret', { encryptedData: { a: 'hush' } }, ['main a'], []],
  ['cert-manager.io/v1', 'Certificate', { secretName: 'tls', issuerRef: { name: 'ca' } }, ['tls'], ['Issuer apps/ca']],
  [
    'cert-manager.io/v1',
    'Certificate',
    { secretName: 'tls', issuerRef: { name: 'ca', group: 'example.com' } },
    ['tls'],
    [],
  ],
  ['cert-manager.io/v1', 'Issuer', { ca: { secretName: 'root' } }, [], ['Secret apps/root']],
  ['postgresql.cnpg.io/v1', 'Cluster', {}, ['main-ca', 'main-server', 'main-replication', 'main-app'], []],
  [
    'postgresql.cnpg.io/v1',
    'Cluster',
    { enableSuperuserAccess: true, bootstrap: { initdb: { secret: { name: 'own' } } } },
    ['main-ca', 'main-server', 'main-replication', 'main-superuser'],
    [],
  ],
  [
    'templates.gatekeeper.sh/v1',
    'ConstraintTemplate',
    { crd: { spec: { names: { kind: 'K8sLabels' } } } },
    ['k8slabels.constraints.gatekeeper.sh'],
    [],
  ],
  [
    ...XRD,
    {
      group: 'example.com',
      names: { kind: 'XDb', plural: 'xdbs' },
      claimNames: { kind: 'Db', plural: 'dbs' },
      versions: [{ name: 'v1', served: true }],
    },
    ['xdbs.example.com', 'dbs.example.com'],
    [],
  ],
];

describe('reconciliations', () => {
  test.each(RESOURCES)('%s %s %j', (apiVersion, kind, spec, creates, uses) => {
    const whole = resource(apiVersion, kind, spec);
    const result = reconciliationOf(whole);
    expect(result.creates.map(({ metadata, data = {} }) => `${metadata.name} ${Object.keys(data)}`.trim())).toEqual(
      creates,
    );
    expect(result.uses.map((use) => `${use.kind} ${use.namespace ?? ''}/${use.name}`)).toEqual(uses);
    expect(reconciliationOf(essenceOfResource(whole))).toEqual(result);
    expect(JSON.stringify(essenceOfResource(whole))).not.toContain('hush');
  });

  test('a package installs kinds that we cannot list', () => {
    expect(reconciliationOf(resource('pkg.crossplane.io/v1', 'Provider')).installsUnknownKinds).toBe(true);
    expect(reconciliationOf(resource('operators.coreos.com/v1alpha1', 'Subscription')).installsUnknownKinds).toBe(true);
    expect(reconciliationOf(resource('messaging.knative.dev/v1', 'Subscription'))).toBeUndefined();
  });

  test('a field of any shape gives the same answer from the essence', () => {
    const fields = RESOURCES.flatMap(([apiVersion, kind, spec]) =>
      Object.keys(spec).map((key) => ({ apiVersion, kind, spec, key })),
    );
    const property = fc.property(
      fc.constantFrom(...fields),
      fc.jsonValue(),
      ({ apiVersion, kind, spec, key }, value) => {
        const whole = resource(apiVersion, kind, { ...spec, [key]: value });
        expect(reconciliationOf(essenceOfResource(whole))).toEqual(reconciliationOf(whole));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('platforms', () => {
  test.each([
    ['k3s', 'helmchartconfigs.helm.cattle.io'],
    ['k3s', 'local-path'],
    ['rke2', 'volumesnapshotclasses.snapshot.storage.k8s.io'],
    ['talos', 'serviceaccounts.talos.dev'],
    ['eks', 'securitygrouppolicies.vpcresources.k8s.aws'],
    ['gke', 'backendconfigs.cloud.google.com'],
    ['aks', 'managed-csi'],
    ['openshift', 'prometheuses.monitoring.coreos.com'],
    ['openshift', 'openshift-operators'],
  ])('%s has %s', (platform, name) => {
    expect(PLATFORMS).toContain(platform);
    expect(names(platformObjects(platform))).toContain(name);
  });

  test('a platform may have more kinds in its own groups', () => {
    expect(mayPreinstall('openshift', 'tuned.openshift.io')).toBe(true);
    expect(mayPreinstall('k3s', 'tuned.openshift.io')).toBe(false);
    expect(platformObjects('toString')).toBeUndefined();
  });
});

test('each operator links a source', () => {
  const base = new URL('../../src/catalog/operators/', import.meta.url);
  const files = readdirSync(base).filter((name) => name !== 'index.ts');
  expect(files.filter((name) => !readFileSync(new URL(name, base), 'utf8').includes('https://'))).toEqual([]);
});
