import type { KubeObject } from '../../kube/object.ts';
import { containersOf } from '../../kube/pod.ts';
import { listAt, textAt, withValue } from '../../repo/json.ts';
import type { CrdTable } from '../crd.ts';
import type { OperatorEntry } from '../entry.ts';
import { standIn } from '../objects.ts';
import type { FindPitfall } from '../types.ts';

const CILIUM_METRICS = ['prometheus', 'operator.prometheus', 'envoy.prometheus', 'hubble.relay.prometheus'];

// https://github.com/cilium/cilium/tree/main/pkg/k8s/apis/cilium.io/client/crds
const CILIUM_CRDS: CrdTable = {
  'cilium.io': [
    'CiliumBGPAdvertisement ciliumbgpadvertisements Cluster v2alpha1 v2',
    'CiliumBGPClusterConfig ciliumbgpclusterconfigs Cluster v2alpha1 v2',
    'CiliumBGPNodeConfig ciliumbgpnodeconfigs Cluster v2alpha1 v2',
    'CiliumBGPNodeConfigOverride ciliumbgpnodeconfigoverrides Cluster v2alpha1 v2',
    'CiliumBGPPeerConfig ciliumbgppeerconfigs Cluster v2alpha1 v2',
    'CiliumBGPPeeringPolicy ciliumbgppeeringpolicies Cluster v2alpha1',
    'CiliumCIDRGroup ciliumcidrgroups Cluster v2alpha1 v2',
    'CiliumClusterwideEnvoyConfig ciliumclusterwideenvoyconfigs Cluster v2',
    'CiliumClusterwideNetworkPolicy ciliumclusterwidenetworkpolicies Cluster v2',
    'CiliumDatapathPlugin ciliumdatapathplugins Cluster v2alpha1',
    'CiliumEgressGatewayPolicy ciliumegressgatewaypolicies Cluster v2',
    'CiliumEndpoint ciliumendpoints Namespaced v2',
    'CiliumEndpointSlice ciliumendpointslices Cluster v2alpha1',
    'CiliumEnvoyConfig ciliumenvoyconfigs Namespaced v2',
    'CiliumExternalWorkload ciliumexternalworkloads Cluster v2',
    'CiliumGatewayClassConfig ciliumgatewayclassconfigs Namespaced v2alpha1',
    'CiliumIdentity ciliumidentities Cluster v2',
    'CiliumL2AnnouncementPolicy ciliuml2announcementpolicies Cluster v2alpha1',
    'CiliumLoadBalancerIPPool ciliumloadbalancerippools Cluster v2alpha1 v2',
    'CiliumLocalRedirectPolicy ciliumlocalredirectpolicies Namespaced v2',
    'CiliumNetworkPolicy ciliumnetworkpolicies Namespaced v2',
    'CiliumNode ciliumnodes Cluster v2',
    'CiliumNodeConfig ciliumnodeconfigs Namespaced v2alpha1 v2',
    'CiliumPodIPPool ciliumpodippools Cluster v2alpha1 v2',
  ],
};

const [REPLACES, API_HOST] = ['kube-proxy-replacement', 'KUBERNETES_SERVICE_HOST'];
const API_VALUES = ['k8sServiceHost', 'k8sServiceHostRef.name', 'k8s.apiServerURLs', 'extraEnv', 'operator.extraEnv'];

/** How Talos, k3s, RKE2, kubeadm and kind are told to leave kube-proxy out. */
const NO_KUBE_PROXY =
  /^(?![ \t]*#).*\bproxy"?:[\s{]+(?:#.*\s+)*"?disabled"?: ?true|^[^#\n]*(disable-kube-proxy(?!:? ?=?false)|addon\/kube-proxy|kubeProxyMode: "?none)/m;

const isOperator = (object: KubeObject): boolean =>
  object.metadata.name === 'cilium-operator' && object.kind === 'Deployment';
const hasApiHost = (operator: KubeObject): boolean =>
  containersOf(operator).some((container) =>
    listAt(container, 'env').some((each) => textAt(each, 'name') === API_HOST),
  );
const replacesKubeProxy = (config: KubeObject): boolean =>
  config.metadata.name === 'cilium-config' &&
  /^(true|strict)$/.test(textAt(config, 'data', REPLACES) ?? '') &&
  !textAt(config, 'data', 'k8s-api-server-urls');

// https://docs.cilium.io/en/stable/network/kubernetes/kubeproxy-free/
const needsApiAddress: FindPitfall = (workload, cluster) => {
  if (!isOperator(workload) || hasApiHost(workload) || !cluster.ofKind('ConfigMap').some(replacesKubeProxy))
    return undefined;
  const file = cluster.fileWith('roxy', NO_KUBE_PROXY);
  if (!file) return undefined;
  return {
    problem: 'may never reach the API server: Cilium replaces kube-proxy and is given no address',
    path: ['kind'],
    label: 'k8sServiceHost is not set',
    cause: `${file} turns kube-proxy off, so the address of the Service kubernetes works only once Cilium runs.`,
    clusterError: 'Unable to contact k8s api-server',
    symptom: /Unable to contact k8s api-server|dial tcp 10\.(96|43)\.0\.1:443/,
    help: 'set the values k8sServiceHost and k8sServicePort to an address of the API server that nodes reach directly',
  };
};

function withApiSettings(object: KubeObject, essence: KubeObject): KubeObject {
  if (object.kind === 'ConfigMap' && replacesKubeProxy(object)) return { ...essence, data: { [REPLACES]: 'true' } };
  if (!isOperator(object) || !hasApiHost(object)) return essence;
  const path = ['spec', 'template', 'spec', 'containers', 0, 'env'];
  return withValue(essence, path, [...listAt(essence, ...path), { name: API_HOST, value: '' }]);
}

export const cilium: OperatorEntry = {
  charts: [
    {
      name: 'cilium',
      source: 'https://github.com/cilium/charts',
      networkPlugin: true,
      withoutCrds: true,
      switches: [
        'operator.enabled',
        'ingressController.enabled',
        'ingressController.default',
        'gatewayAPI.enabled',
        ...CILIUM_METRICS.slice(0, 3).flatMap((metrics) => [`${metrics}.enabled`, `${metrics}.serviceMonitor.enabled`]),
      ],
      doubtful: [
        ...['tls', 'ingressController', 'gatewayAPI', 'envoyConfig', 'bgpControlPlane'].flatMap((feature) =>
          ['create', 'name'].map((key) => `${feature}.secretsNamespace.${key}`),
        ),
        'tls.secretSync.enabled',
        'clustermesh.mcsapi.enabled',
        'clustermesh.enableMCSAPISupport',
        'operator.skipCRDCreation',
      ],
      settings: ['kubeProxyReplacement', 'k8sServiceHost', 'k8sServicePort'],
      fromValues: ({ value, isOn, namespace }) =>
        /^(true|strict)$/.test(String(value('kubeProxyReplacement'))) && !API_VALUES.some(isOn)
          ? [standIn('v1', 'ConfigMap', 'cilium-config', namespace, { data: { [REPLACES]: 'true' } })]
          : [],
      requires: ({ isOn }) =>
        CILIUM_METRICS.some((metrics) => isOn(`${metrics}.enabled`) && isOn(`${metrics}.serviceMonitor.enabled`)) &&
        !isOn('prometheus.serviceMonitor.trustCRDsExist')
          ? {
              api: 'monitoring.coreos.com/v1/ServiceMonitor',
              message: 'Service Monitor requires monitoring.coreos.com/v1 CRDs',
            }
          : undefined,
    },
  ],
  controllers: [
    {
      name: 'cilium',
      images: ['', '-generic', '-aws', '-azure', '-alibabacloud'].map((cloud) => `cilium/operator${cloud}`),
      groups: ['cilium.io'],
      crds: CILIUM_CRDS,
    },
  ],
  // https://docs.cilium.io/en/stable/network/lb-ipam/
  addressProvider: {
    name: 'Cilium',
    pool: 'a CiliumLoadBalancerIPPool',
    poolKinds: ['cilium.io/CiliumLoadBalancerIPPool'],
    signs: ['cilium.io/CiliumL2AnnouncementPolicy', 'cilium.io/CiliumBGPAdvertisement'],
    words: /cilium(?!\/node)/i,
    symptom: /no enabled CiliumLoadBalancerIPPools/,
  },
  workloadPitfall: needsApiAddress,
  keepSettings: withApiSettings,
  statelessDomains: ['cilium.io'],
};
