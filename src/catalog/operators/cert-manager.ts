import { managersOf } from '../../kube/managed-fields.ts';
import { annotationOf, describe, type KubeObject, namespaceOf, refOf } from '../../kube/object.ts';
import { imagesOf, podTemplatePath } from '../../kube/pod.ts';
import { type Json, listAt, objectAt, textAt, textsAt, valueAt, withValue } from '../../repo/json.ts';
import { parseYaml } from '../../repo/yaml.ts';
import type { CsiDriver } from '../entry.ts';
import { controller, type OperatorEntry, type ResourceEntry, secretStandIn, useObject, useSecret } from '../entry.ts';

const GATEWAY_API_FLAG = '--enable-gateway-api';

/** cert-manager then exits at start-up unless the Gateway API is served (its pkg/controller/context.go). */
function enablesGatewayApi(args: readonly string[], config: Json | undefined): boolean {
  const flag = args.findLast((arg) => arg.split('=')[0] === GATEWAY_API_FLAG);
  if (flag) return !/=(0|f|false)$/i.test(flag);
  return (valueAt(config, 'gatewayAPI', 'enabled') ?? valueAt(config, 'enableGatewayAPI')) === true;
}

function certManagerConfigOf(object: KubeObject): Json | undefined {
  const text = object.kind === 'ConfigMap' ? textAt(object, 'data', 'config.yaml') : undefined;
  if (!text?.includes('controller.config.cert-manager.io/')) return undefined;
  return parseYaml(text, 'kubectl', `config.yaml of ${describe(refOf(object))}`).documents[0]?.value;
}

/** Other arguments and settings may hold a secret, so only this switch is kept. */
function withGatewaySwitch(object: KubeObject, essence: KubeObject): KubeObject {
  if (enablesGatewayApi([], certManagerConfigOf(object))) {
    const config = 'apiVersion: controller.config.cert-manager.io/v1alpha1\nenableGatewayAPI: true\n';
    return { ...essence, data: { 'config.yaml': config } };
  }
  const template = podTemplatePath(object);
  if (!template) return essence;
  const containers = [...template, 'spec', 'containers'];
  return listAt(essence, ...containers).reduce<KubeObject>((kept, _, index) => {
    const path = [...containers, index, 'args'];
    const flags = textsAt(object, ...path).filter((arg) => arg.split('=')[0] === GATEWAY_API_FLAG);
    return flags.length > 0 ? withValue(kept, path, flags) : kept;
  }, essence);
}

/** Undefined for an issuer of another project. */
function issuerType(kind: string | undefined, group: string | undefined): ReturnType<CsiDriver['typeOf']> {
  if (group && group !== 'cert-manager.io') return undefined;
  return { apiVersion: 'cert-manager.io/v1', kind: kind || 'Issuer', isClusterWide: !!kind && kind !== 'Issuer' };
}

// https://cert-manager.io/docs/usage/certificate/
const certificate: ResourceEntry = {
  argoHealthSince: 208,
  reads: ['spec.secretName', 'spec.issuerRef'],
  reconcile(resource) {
    const namespace = namespaceOf(resource);
    const issuer = objectAt(resource, 'spec', 'issuerRef');
    const type = issuerType(textAt(issuer, 'kind'), textAt(issuer, 'group'));
    const place = type?.isClusterWide ? undefined : namespace;
    return {
      creates: secretStandIn(textAt(resource, 'spec', 'secretName'), namespace),
      uses: type ? useObject(resource, ['spec', 'issuerRef', 'name'], resource.apiVersion, type.kind, place) : [],
    };
  },
};

const [ISSUER_KIND, ISSUER_GROUP] = ['csi.cert-manager.io/issuer-kind', 'csi.cert-manager.io/issuer-group'];

// https://cert-manager.io/docs/usage/csi-driver/
const csiDriver: CsiDriver = {
  nameAttribute: 'csi.cert-manager.io/issuer-name',
  reads: [ISSUER_KIND, ISSUER_GROUP],
  typeOf: (attributes) => issuerType(textAt(attributes, ISSUER_KIND), textAt(attributes, ISSUER_GROUP)),
  awaitsReady: true,
  errorFor: ({ kind, name }) => `${kind.toLowerCase()}.cert-manager.io "${name}" not found`,
};

export const certManager: OperatorEntry = {
  charts: [
    {
      name: 'cert-manager',
      source: 'https://github.com/cert-manager/cert-manager/tree/master/deploy/charts/cert-manager',
      publisher: 'jetstack',
      switches: ['crds.enabled|installCRDs', 'crds.keep', 'prometheus.enabled', 'prometheus.servicemonitor.enabled'],
      follows: { namespace: '{namespace}' },
      doubtful: ['webhook.url.host'],
      adjust(object, release) {
        if (!imagesOf(object).some((image) => image.endsWith('-controller'))) return object;
        const on = enablesGatewayApi(textsAt(release.value('extraArgs')), release.value('config'));
        return on
          ? withValue(object, ['spec', 'template', 'spec', 'containers', 0, 'args'], [GATEWAY_API_FLAG])
          : object;
      },
    },
  ],
  controllers: [
    {
      ...controller('cert-manager', 'jetstack/cert-manager-controller', 'cert-manager.io', 'acme.cert-manager.io'),
      startsWith(container, beside) {
        const config = beside.map(certManagerConfigOf).find((each) => each !== undefined);
        const isOn = enablesGatewayApi(textsAt(container, 'args'), config);
        return isOn ? [{ apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute' }] : [];
      },
    },
    controller('cert-manager-cainjector', 'jetstack/cert-manager-cainjector'),
    // https://github.com/cert-manager/trust-manager/blob/HEAD/make/00_mod.mk
    controller('trust-manager', 'jetstack/trust-manager', 'trust.cert-manager.io'),
  ],
  resources: {
    'cert-manager.io/Certificate': certificate,
    'cert-manager.io/Issuer': {
      argoHealthSince: 208,
      reads: ['spec.ca.secretName'],
      reconcile: (issuer) => ({ uses: useSecret(issuer, ['spec', 'ca', 'secretName']) }),
    },
    'cert-manager.io/ClusterIssuer': { argoHealthSince: 208 },
  },
  csiDrivers: { 'csi.cert-manager.io': csiDriver },
  statelessDomains: ['cert-manager.io'],
  keepSettings: withGatewaySwitch,
  madeFor(object) {
    const name = object.kind === 'Secret' && annotationOf(object, 'cert-manager.io/certificate-name');
    const isIssued = managersOf(object).some((manager) => manager.startsWith('cert-manager'));
    return name && isIssued
      ? { apiVersion: 'cert-manager.io/v1', kind: 'Certificate', namespace: namespaceOf(object), name }
      : undefined;
  },
};
