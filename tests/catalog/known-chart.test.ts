import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { operatorOf } from '../../src/catalog/controllers.ts';
import { CHARTS } from '../../src/catalog/entries.ts';
import { chartsProviding, isNetworkPlugin, knownChart, recordingOf } from '../../src/catalog/known-chart.ts';
import { podOf, podReferences, podTemplatePath } from '../../src/kube/pod.ts';

const ask = (name, version, values = {}, more = {}) =>
  knownChart({ name, version, values, releaseName: name, namespace: 'apps', ...more });
const all = (chart) => [...chart.crds, ...chart.templates];
const ofKind = (chart, kind) => all(chart).filter((object) => object.kind === kind);
const crds = (chart) => ofKind(chart, 'CustomResourceDefinition');
const kinds = (chart) => crds(chart).map((crd) => crd.spec.names.kind);
const served = (chart, kind) =>
  crds(chart)
    .find((crd) => crd.spec.names.kind === kind)
    .spec.versions.flatMap((version) => (version.served ? version.name : []));
const webhooks = (chart) => all(chart).flatMap((object) => object.webhooks ?? []);

describe('versions', () => {
  test('cloudnative-pg has Database from 0.23.0', () => {
    expect(kinds(ask('cloudnative-pg', '0.22.1'))).toContain('Cluster');
    expect(kinds(ask('cloudnative-pg', '0.22.1'))).not.toContain('Database');
    expect(kinds(ask('cloudnative-pg', '0.23.0'))).toContain('Database');
  });

  test('external-secrets stops serving v1beta1 in 0.17', () => {
    expect(served(ask('external-secrets', '0.16.2'), 'ExternalSecret')).toEqual(['v1', 'v1beta1']);
    expect(served(ask('external-secrets', '0.17.0'), 'ExternalSecret')).toEqual(['v1']);
  });

  test.each([
    ['v1.21.1', '1.21.1'],
    ['v1.21.1@sha256:0a', '1.21.1'],
    ['1.21.1_build', '1.21.1'],
    ['1.19.2', '1.19.0'],
    ['1.19.x', '1.19.6'],
    ['>=1.19.0, <=1.20.3', '1.20.3'],
  ])('%s is answered from %s without doubt', (wanted, version) => {
    expect(ask('cert-manager', wanted)).toMatchObject({ version, doubt: undefined });
  });

  test.each([undefined, '*', '1.x', '99.0.0', '0.9.0', 'latest', '${VERSION}'])('%s is in doubt', (wanted) => {
    expect(ask('cert-manager', wanted).doubt).toMatch(/the catalogue knows chart cert-manager from 1\.12\.0 to/);
  });

  test('a version between two that differ is in doubt', () => {
    expect(ask('cloudnative-pg', '0.22.9').doubt).toMatch(/chart cloudnative-pg changes between 0\.22\.1 and 0\.23\.0/);
  });
});

describe('values', () => {
  test('cert-manager has its CRDs under either switch, and names the one that is off', () => {
    const off = ask('cert-manager', '1.21.1');
    expect(crds(off)).toEqual([]);
    expect(off.switchedOff).toEqual([
      { path: ['crds', 'enabled'], kinds: expect.arrayContaining(['cert-manager.io/ClusterIssuer']) },
    ]);
    for (const values of [{ installCRDs: true }, { crds: { enabled: true } }]) {
      expect(kinds(ask('cert-manager', '1.21.1', values))).toContain('ClusterIssuer');
      expect(ask('cert-manager', '1.21.1', values).switchedOff).toEqual([]);
    }
  });

  test('the keep policy follows the chart and its switch', () => {
    const policy = (chart) => crds(chart)[0].metadata.annotations?.['helm.sh/resource-policy'];
    expect(policy(ask('cert-manager', '1.21.1', { crds: { enabled: true } }))).toBe('keep');
    expect(policy(ask('cert-manager', '1.21.1', { crds: { enabled: true, keep: false } }))).toBeUndefined();
    expect(policy(ask('external-secrets', '2.9.0'))).toBeUndefined();
  });

  test('CRDs lie where the chart has them', () => {
    expect(ask('rook-ceph', 'v1.20.6').crds).toEqual([]);
    expect(ask('sealed-secrets', '2.18.5').crds).toHaveLength(1);
    expect(ask('grafana-operator', '5.24.0').crds).not.toEqual([]);
    const mutable = ask('grafana-operator', '5.24.0', { crds: { immutable: false } });
    expect(mutable).toMatchObject({ crds: [], switchedOff: [] });
    expect(kinds(mutable)).toContain('GrafanaDashboard');
  });

  test('null removes a default', () => {
    expect(kinds(ask('rook-ceph', 'v1.20.6', { crds: { enabled: null } }))).not.toContain('CephCluster');
  });

  test('webhooks can be turned off, or made to fail open', () => {
    const values = { webhook: { mutating: { create: false }, validating: { failurePolicy: 'Ignore' } } };
    const chart = ask('cloudnative-pg', '0.23.0', values);
    expect(ofKind(chart, 'MutatingWebhookConfiguration')).toEqual([]);
    expect(new Set(webhooks(chart).map((webhook) => webhook.failurePolicy))).toEqual(new Set(['Ignore']));
  });

  test('the webhooks of kube-prometheus-stack fail closed without the patch hook', () => {
    const policy = (admissionWebhooks) =>
      webhooks(ask('kube-prometheus-stack', '88.5.3', { prometheusOperator: { admissionWebhooks } }))[0].failurePolicy;
    expect([policy({}), policy({ patch: { enabled: false } })]).toEqual(['Ignore', 'Fail']);
  });

  test('a monitor is needed, left out or refused, as the chart has it', () => {
    const needed = ask('cert-manager', '1.21.1', { prometheus: { servicemonitor: { enabled: true } } });
    expect(ofKind(needed, 'ServiceMonitor')).toHaveLength(1);
    const gated = ask('external-secrets', '2.9.0', { serviceMonitor: { enabled: true } });
    expect(ofKind(gated, 'ServiceMonitor')).toEqual([]);
    expect(gated.gated).toMatchObject([{ api: 'monitoring.coreos.com/v1/ServiceMonitor' }]);
    const traefik = (more) =>
      ask('traefik', '41.3.0', { metrics: { prometheus: { serviceMonitor: { enabled: true }, ...more } } });
    expect(traefik({}).requires).toHaveLength(1);
    expect(traefik({ disableAPICheck: true }).requires).toEqual([]);
  });

  test('cert-manager starts only with the Gateway API when its values say so', () => {
    const startsWith = (values) =>
      all(ask('cert-manager', '1.21.1', values)).flatMap((each) => operatorOf(each)?.startsWith ?? []);
    expect(startsWith({})).toEqual([]);
    expect(startsWith({ config: { enableGatewayAPI: true } })).toHaveLength(1);
    expect(startsWith({ extraArgs: ['--enable-gateway-api'] })).toHaveLength(1);
  });

  test('the lists of rook-ceph-cluster replace its defaults', () => {
    const cephBlockPools = [{ name: 'fast', storageClass: { enabled: true, name: 'rbd' } }];
    const chart = ask('rook-ceph-cluster', 'v1.20.6', { cephBlockPools, cephFileSystems: [], cephObjectStores: null });
    expect(all(chart).map((each) => `${each.kind} ${each.metadata.name}`)).toEqual([
      'CephCluster apps',
      'CephBlockPool fast',
      'StorageClass rbd',
    ]);
  });

  test.each([
    ['cert-manager', '1.21.1', { extraObjects: ['kind: Namespace'] }, 'extraObjects'],
    ['app-template', '4.1.1', { rawResources: { a: {} } }, 'rawResources'],
    ['kube-prometheus-stack', '88.5.3', { grafana: { extraObjects: [{}] } }, 'grafana.extraObjects'],
    ['cert-manager', '1.21.1', { installCRDs: '${CRDS}' }, 'installCRDs'],
    ['ingress-nginx', '4.15.1', { controller: { admissionWebhooks: { objectSelector: { a: 1 } } } }, 'objectSelector'],
    ['kube-prometheus-stack', '88.5.3', { crds: { enabled: null } }, 'crds.enabled'],
  ])('%s %s is in doubt with %j', (name, version, values, path) => {
    expect(ask(name, version, values).doubt).toContain(path);
    expect(ask(name, version, { extraObjects: [] }).doubt).toBeUndefined();
  });

  test('values and versions of any shape give an answer', () => {
    const paths = CHARTS.flatMap(({ name, switches = [], follows = {} }) =>
      [...switches, ...Object.keys(follows), 'nameOverride', 'route', 'instance', 'cephBlockPools'].map((path) => [
        name,
        path,
      ]),
    );
    const property = fc.property(
      fc.constantFrom(...paths),
      fc.jsonValue(),
      fc.string(),
      ([name, path], value, version) => {
        const values = path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value);
        for (const object of all(ask(name, version, values, { url: 'istio grafana-community' })))
          expect(object.metadata.name).toBeTypeOf('string');
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('names', () => {
  const service = (releaseName, values) =>
    ofKind(ask('cert-manager', '1.21.1', values, { releaseName }), 'Service')[0].metadata;

  test('objects are named for the release', () => {
    expect(service('cert-manager', {})).toEqual({ name: 'cert-manager-webhook', namespace: 'apps' });
    expect(service('tls', {}).name).toBe('tls-cert-manager-webhook');
    expect(service('tls', { fullnameOverride: 'cm', namespace: 'other' })).toEqual({
      name: 'cm-webhook',
      namespace: 'other',
    });
  });

  test.each([
    ['cilium', 'oci://mirror.example.com/charts/cilium', true],
    ['jetstack/cert-manager', undefined, true],
    ['sealed-secrets', 'oci://registry-1.docker.io/bitnamicharts', true],
    ['base', 'https://istio-release.storage.googleapis.com/charts', true],
    ['base', 'https://charts.example.com', false],
    ['external-dns', 'https://charts.bitnami.com/bitnami', false],
    ['bitnami/metallb', undefined, false],
    ['constructor', undefined, false],
  ])('%s from %s is known: %s', (name, url, isKnown) => {
    expect(ask(name, undefined, {}, { url }) !== undefined).toBe(isKnown);
  });

  test('charts are found by a kind, also one that is registered at run time', () => {
    expect(chartsProviding('monitoring.coreos.com', 'ServiceMonitor')).toEqual([
      'kube-prometheus-stack',
      'prometheus-operator-crds',
    ]);
    expect(chartsProviding('cilium.io', 'CiliumNetworkPolicy')).toEqual(['cilium']);
    expect(chartsProviding('example.com', 'Cluster')).toEqual([]);
    expect(['cilium', 'metallb'].map(isNetworkPlugin)).toEqual([true, false]);
  });
});

test.each(CHARTS.map((entry) => [entry.id ?? entry.name, entry]))('%s stands alone in every version', (id, entry) => {
  for (const version of recordingOf(entry).versions) {
    const chart = ask(entry.name, version, { installCRDs: true }, { url: entry.source });
    const workloads = all(chart).filter(podTemplatePath);
    expect(chart).toMatchObject({ version, doubt: undefined });
    expect(JSON.stringify(chart)).not.toMatch(/\{[\w.-]+\}|zq\d+z/);
    expect(workloads.flatMap(podReferences)).toEqual([]);
    expect(crds(chart).length > 0).toBe(!entry.withoutCrds);
    if (workloads.length > 0 && id !== 'metrics-server') expect(workloads.some((each) => operatorOf(each))).toBe(true);
    for (const { clientConfig, failurePolicy } of webhooks(chart)) {
      if (failurePolicy === 'Ignore') continue;
      const backend = ofKind(chart, 'Service').find(({ metadata }) => metadata.name === clientConfig.service.name);
      const pods = workloads.map((workload) => podOf(workload).metadata.labels);
      expect(pods, version).toContainEqual(expect.objectContaining(backend.spec.selector));
    }
  }
});
