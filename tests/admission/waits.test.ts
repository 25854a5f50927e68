// What is accepted and never turns ready, or is silently left out.

import { describe, expect, it } from 'vitest';
import { volumeUsesOf } from '../../src/catalog/csi-volumes.ts';
import { essenceOfResource } from '../../src/catalog/resource-essence.ts';
import { analyse } from '../../src/check/analyse.ts';
import { why } from '../../src/explain/why/index.ts';
import { checkJson } from '../support/cases.ts';
import { program } from '../support/programs.ts';
import {
  checked,
  cluster,
  configMap,
  crd,
  deployment,
  type Files,
  kustomization,
  object,
  repoWith,
} from '../support/repos.ts';

const briefly = ({ findings }) =>
  findings.filter(({ severity }) => severity !== 'note').map(({ severity, rule }) => `${severity} ${rule}`);
const tracedTo = async (root: string, text: string) =>
  why((await analyse({ root, cwd: root, offline: true })).clusters, text).causes.map(({ finding }) => finding?.rule);
const preinstalled = (...groups: string[]) =>
  `[preinstalled]\nkinds = ${JSON.stringify(groups.map((group) => `${group}/*`))}\n`;
const argo = (source: object = {}, config = ''): Files => ({
  'coldstart.toml': `${config}[[cluster]]\nentry = "root.yaml"\nengine = "argocd"\n`,
  'root.yaml': object('argoproj.io/v1alpha1', 'Application', 'argocd/app', {
    spec: {
      project: 'default',
      source: { repoURL: 'https://git.example.com/a', path: 'app', ...source },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'default' },
      syncPolicy: { automated: { selfHeal: true } },
    },
  }),
});

describe('an awaited LoadBalancer', () => {
  const LATE = { annotations: { 'argocd.argoproj.io/sync-wave': '1' } };
  const running = (image: string) => deployment('default/provider', {}, { image });
  const judged = (objects: object[], spec = {}) =>
    checked({
      ...argo({}, preinstalled('metallb.io', 'cilium.io')),
      'app/all.yaml': [
        ...objects,
        object('v1', 'Service', 'default/edge', { spec: { type: 'LoadBalancer', ports: [{ port: 80 }], ...spec } }),
        configMap('default/next', {}, LATE),
      ],
    });
  const KUBE_VIP = running('ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.12');
  const METALLB = running('quay.io/metallb/controller:v0.15.2');

  it.each([
    ['ingress-nginx', '4.12.0', {}, ['warning endless-wait']],
    ['ingress-nginx', '4.12.0', { controller: { service: { type: 'NodePort' } } }, []],
    ['traefik', '34.0.0', {}, ['warning endless-wait']],
    ['traefik', '34.0.0', { service: { externalIPs: ['10.0.0.1'] } }, []],
  ])("of the catalogue's %s %s with %j", async (chart, version, values, expected) => {
    const sourceRef = { kind: 'HelmRepository', name: 'charts' };
    const release = { interval: '1h', chart: { spec: { chart, version, sourceRef } }, values };
    const url = chart === 'traefik' ? 'https://traefik.github.io/charts' : 'https://kubernetes.github.io/ingress-nginx';
    const result = await cluster([kustomization('app')], {
      'app/all.yaml': [
        METALLB,
        object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'default/charts', { spec: { interval: '1h', url } }),
        object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'default/edge', { spec: release }),
      ],
    });
    expect(briefly(result)).toEqual(expected);
  });

  it.each([
    ['MetalLB', METALLB, (metadata) => object('metallb.io/v1beta1', 'IPAddressPool', 'default/a', { metadata })],
    [
      'Cilium',
      object('cilium.io/v2alpha1', 'CiliumL2AnnouncementPolicy', 'a'),
      (metadata) => object('cilium.io/v2', 'CiliumLoadBalancerIPPool', 'a', { metadata }),
    ],
    ['kube-vip', KUBE_VIP, (metadata) => configMap('kube-system/kubevip', { 'cidr-global': '10.0.0.0/29' }, metadata)],
  ])('needs a pool of %s first', async (_, provider, pool) => {
    expect(briefly(await judged([provider]))).toEqual(['warning endless-wait']);
    expect(briefly(await judged([provider, pool(LATE)]))).toEqual(['warning endless-wait']);
    expect(briefly(await judged([provider, pool({})]))).toEqual([]);
  });

  it('needs none without a provider, with an address of its own, or with another class', async () => {
    expect(briefly(await judged([]))).toEqual([]);
    expect(briefly(await judged([KUBE_VIP], { loadBalancerIP: '10.0.0.1' }))).toEqual([]);
    expect(briefly(await judged([METALLB], { loadBalancerClass: 'tailscale' }))).toEqual([]);
  });

  it("is traced from the provider's own words", async () =>
    expect(
      await tracedTo(
        (await judged([KUBE_VIP])).root,
        'failed to ensure load balancer: no address pools could be found',
      ),
    ).toEqual(['endless-wait']));
});

describe.each([
  [
    'secrets-store.csi.k8s.io',
    { secretProviderClass: 'vault' },
    object('secrets-store.csi.x-k8s.io/v1', 'SecretProviderClass', 'default/vault'),
    'MountVolume.SetUp failed for volume "a" : rpc error: code = Unknown desc = failed to get secretproviderclass default/vault, error: SecretProviderClass.secrets-store.csi.x-k8s.io "vault" not found',
  ],
  [
    'csi.cert-manager.io',
    { 'csi.cert-manager.io/issuer-name': 'ca', 'csi.cert-manager.io/issuer-kind': 'ClusterIssuer' },
    object('cert-manager.io/v1', 'ClusterIssuer', 'ca'),
    'Referenced "ClusterIssuer" not found: clusterissuer.cert-manager.io "ca" not found',
  ],
])('a volume of %s', (driver, attributes, needed, error) => {
  const volumes = [
    { name: 'b', emptyDir: {} },
    { name: 'a', csi: { driver, volumeAttributes: { ...attributes, password: 'hunter2' } } },
  ];
  const web = deployment('default/web', { volumes }, { volumeMounts: [{ name: 'a', mountPath: '/a' }] });
  const judged = (first: object[], second: object[], wait = true) =>
    cluster([kustomization('first', { wait }), kustomization('second', { dependsOn: [{ name: 'first' }] })], {
      'coldstart.toml': preinstalled('secrets-store.csi.x-k8s.io', 'cert-manager.io'),
      'first/all.yaml': first,
      'second/all.yaml': [...second, configMap('default/a')],
    });

  it('holds its Pod up until its object is there', async () => {
    expect(briefly(await judged([web, needed], []))).toEqual([]);
    expect(briefly(await judged([web], [needed], false))).toEqual([]);
    expect(briefly(await judged([deployment('default/web', { volumes })], []))).toEqual([]);
    expect(briefly(await judged([web], [needed]))).toEqual(['warning endless-wait']);
    const [awaited, unawaited] = [await judged([web], []), await judged([web], [], false)];
    expect([awaited, unawaited].map(briefly)).toEqual([['warning endless-wait'], ['warning missing-object']]);
    expect([await tracedTo(awaited.root, error), await tracedTo(unawaited.root, error)]).toEqual([
      ['endless-wait'],
      ['missing-object'],
    ]);
  });

  it('is kept in what is stored, without its other attributes', () => {
    const stored = essenceOfResource(web);
    expect(volumeUsesOf(stored).map(({ target }) => target.name)).toEqual([needed.metadata.name]);
    expect(JSON.stringify(stored)).not.toContain('hunter2');
  });
});

describe.skipIf(!program('helm4'))('a chart that asks for an API which the cluster serves', () => {
  const ASKS = '{{ if .Capabilities.APIVersions.Has "example.com/v1" }}';
  const GATED = `${ASKS}\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: web}}\n{{ end }}`;
  const chart = (template: string, entry = {}) => ({
    'app/kustomization.yaml': { resources: ['crd.yaml'], helmCharts: [{ name: 'web', releaseName: 'web', ...entry }] },
    'app/crd.yaml': crd('Widget'),
    'app/charts/web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'app/charts/web/values.yaml': '{}',
    'app/charts/web/templates/map.yaml': configMap('web'),
    'app/charts/web/templates/widget.yaml': template,
  });
  const dropsIn = async (files: Files) =>
    (await checkJson(repoWith(files), [], { programs: ['helm4'] })).findings.flatMap(({ rule, objects }) =>
      /dropped-object|build-error/.test(rule) ? `${rule} ${objects[0].kind}` : [],
    );
  const KUBECTL = { 'coldstart.toml': '[[cluster]]\nentry = "app"\nengine = "kubectl"\n' };
  const terraform = (more: string) => ({
    'coldstart.toml': '[[cluster]]\nentry = "."\nengine = "terraform"\n',
    'main.tf': `resource "kubectl_manifest" "crd" { yaml_body = file("app/crd.yaml") }
data "helm_template" "web" {\n name = "web"\n chart = "./app/charts/web"\n ${more}\n}
resource "kubectl_manifest" "web" { yaml_body = data.helm_template.web.manifest }`,
  });
  const HELMFILE = {
    'helmfile.yaml': { releases: [{ name: 'app', chart: './app', apiVersions: ['example.com/v1'] }] },
  };
  const DROPPED = ['dropped-object Widget'];

  it.each([
    ['Kustomize', { ...KUBECTL, ...chart(GATED) }, DROPPED],
    ['Kustomize with that API listed', { ...KUBECTL, ...chart(GATED, { apiVersions: ['example.com/v1'] }) }, []],
    ['Helmfile, which does not tell Kustomize', { ...HELMFILE, ...chart(GATED) }, DROPPED],
    ['Helmfile with that API listed', { ...HELMFILE, ...chart(GATED, { apiVersions: ['example.com/v1'] }) }, []],
    ['Argo CD, which tells Kustomize', { ...argo(), ...chart(GATED) }, []],
    ['Argo CD, for a chart that insists', { ...argo(), ...chart(`${ASKS}{{ else }}{{ fail "no CRD" }}{{ end }}`) }, []],
    ["Argo CD, with the chart's own list", { ...argo(), ...chart(GATED, { apiVersions: ['other.io/v1'] }) }, DROPPED],
    ["Terraform's helm_template", { ...chart(GATED), ...terraform('') }, DROPPED],
    ["Terraform's helm_template that validates", { ...chart(GATED), ...terraform('validate = true') }, []],
  ])('under %s', async (_, files, expected) => expect(await dropsIn(files)).toEqual(expected));
});

it.each([
  ['cluster:\n  proxy: {disabled: true}\n', ['warning never-ready']],
  ['cluster:\n  proxy:\n    # Cilium does this.\n    disabled: true\n', ['warning never-ready']],
  ['cluster:\n  # proxy: {disabled: true}\n  network: {}\n', []],
])('Cilium with no API address, beside the machine config %j', async (patch, expected) => {
  const operator = deployment('kube-system/cilium-operator', {}, { image: 'quay.io/cilium/operator-generic:v1.17.1' });
  const settings = configMap('kube-system/cilium-config', { 'kube-proxy-replacement': 'true' });
  const files = { 'app/all.yaml': [operator, settings], 'talos/patch.yaml': patch };
  expect(briefly(await cluster([kustomization('app')], files))).toEqual(expected);
});
