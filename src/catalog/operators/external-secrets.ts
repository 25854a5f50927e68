import { uniqueBy } from '../../base/collections.ts';
import { type KubeObject, namespaceOf } from '../../kube/object.ts';
import { type FieldPath, isObject, type Json, listAt, objectAt, textAt, valueAt, withValue } from '../../repo/json.ts';
import {
  controller,
  keysAt,
  type OperatorEntry,
  type ResourceEntry,
  secretStandIn,
  useObject,
  useSecret,
} from '../entry.ts';
import { standIn } from '../objects.ts';

// https://external-secrets.io/latest/api/externalsecret/
const externalSecret: ResourceEntry = {
  argoHealthSince: 208,
  reads: [
    'spec.secretStoreRef',
    'spec.target.name',
    'spec.target.creationPolicy',
    'spec.target.manifest',
    'spec.target.template.mergePolicy',
    'spec.target.template.data.**',
    'spec.target.template.templateFrom.**',
    'spec.data.*.secretKey',
    'spec.data.*.sourceRef',
    'spec.dataFrom.*.sourceRef',
  ],
  reconcile(resource) {
    const namespace = namespaceOf(resource);
    const target = objectAt(resource, 'spec', 'target');
    const items = ['data', 'dataFrom'].flatMap((list) =>
      listAt(resource.spec, list).map((_, at) => ['spec', list, at]),
    );
    const stores = items.map((item) =>
      valueAt(resource, ...item, 'sourceRef') ? [...item, 'sourceRef', 'storeRef'] : ['spec', 'secretStoreRef'],
    );
    const uses = uniqueBy(stores, String).flatMap((path) => {
      const kind = textAt(resource, ...path, 'kind') || 'SecretStore';
      return useObject(
        resource,
        [...path, 'name'],
        resource.apiVersion,
        kind,
        kind === 'SecretStore' ? namespace : undefined,
      );
    });
    if (target.creationPolicy === 'Merge' || target.creationPolicy === 'None') return { uses };
    const name = textAt(target, 'name') || resource.metadata.name;
    const [apiVersion, kind] = [textAt(target, 'manifest', 'apiVersion'), textAt(target, 'manifest', 'kind')];
    if (apiVersion && kind) return { uses, creates: [standIn(apiVersion, kind, name, namespace)] };
    return { uses, creates: secretStandIn(name, namespace, externalKeys(objectAt(resource, 'spec'))) };
  },
};

function externalKeys(spec: Json): string[] | undefined {
  const template = objectAt(spec, 'target', 'template');
  const templated = keysAt(template, 'data');
  // A key may itself be a template.
  if (listAt(template, 'templateFrom').length > 0 || templated.some((key) => key.includes('{{'))) return undefined;
  if (templated.length > 0 && template.mergePolicy !== 'Merge') return templated;
  if (listAt(spec, 'dataFrom').length > 0) return undefined;
  return [...templated, ...listAt(spec, 'data').flatMap((item) => textAt(item, 'secretKey') ?? [])];
}

/** Each provider has its own fields, but all name a Secret with `name` and `key`, under a field that says so. */
function secretReferencesIn(value: Json | undefined, path: FieldPath): FieldPath[] {
  if (!isObject(value) || path.at(-1) === 'caProvider') return [];
  const isReference = textAt(value, 'name') && textAt(value, 'key') && /secret|auth/i.test(path.slice(3).join());
  if (isReference) return /configMap/i.test(String(path.at(-1))) ? [] : [path];
  return Object.entries(value).flatMap(([key, field]) => secretReferencesIn(field, [...path, key]));
}

const secretReferencesOf = (store: KubeObject): FieldPath[] =>
  secretReferencesIn(valueAt(store, 'spec', 'provider'), ['spec', 'provider']);

const SERVERS = ['vault.server', 'openBao.server', 'onepassword.connectHost', 'infisical.hostAPI'].map(
  (field) => `spec.provider.${field}`,
);

// https://external-secrets.io/latest/api/secretstore/
const secretStore: ResourceEntry = {
  secretStore: {
    users: 'external-secrets.io/ExternalSecret',
    backend(store) {
      const [name] = keysAt(store, 'spec', 'provider');
      return name === 'kubernetes' || name === 'fake' ? undefined : { name };
    },
  },
  argoHealthSince: 208,
  reads: (store) => [
    ...secretReferencesOf(store).flatMap((path) =>
      ['name', 'key', 'namespace'].map((field) => [...path, field].join('.')),
    ),
    // An address may hold credentials.
    ...SERVERS.filter((field) => textAt(store, ...field.split('.'))?.includes('@') === false),
  ],
  reconcile: (resource) => ({
    server: SERVERS.map((field) => field.split('.')).find((path) => textAt(resource, ...path)),
    uses: secretReferencesOf(resource).flatMap((path) => {
      if (resource.kind === 'SecretStore') return useSecret(resource, [...path, 'name']);
      // With no namespace, a cluster store looks in that of each ExternalSecret.
      const namespace = textAt(resource, ...path, 'namespace');
      return namespace ? useSecret(resource, [...path, 'name'], namespace) : [];
    }),
  }),
};

export const externalSecrets: OperatorEntry = {
  charts: [
    {
      name: 'external-secrets',
      source: 'https://github.com/external-secrets/external-secrets/tree/main/deploy/charts/external-secrets',
      switches: [
        'installCRDs',
        'crds.createClusterExternalSecret&processClusterExternalSecret',
        'crds.createClusterSecretStore&processClusterStore',
        'crds.createSecretStore&processSecretStore',
        'crds.createClusterGenerator&processClusterGenerator',
        'crds.createClusterPushSecret&processClusterPushSecret',
        'crds.createPushSecret&processPushSecret&processClusterPushSecret',
        'crds.conversion.enabled',
        'crds.unsafeServeV1Beta1',
        'createOperator',
        'webhook.create',
        'webhook.certManager.enabled',
        'certController.create',
        'serviceMonitor.enabled',
      ],
      follows: {
        'webhook.failurePolicy': 'Fail',
        'webhook.certManager.cert.issuerRef.name': '',
        'webhook.certManager.cert.issuerRef.kind': '',
      },
      doubtful: ['crds.annotations', 'webhook.certManager.cert.create', 'webhook.service.enabled'],
      // A release that is there only for the CRDs runs no controller.
      adjust: (object, { fullname, value }) =>
        object.kind === 'Deployment' && object.metadata.name === fullname && value('replicaCount') === 0
          ? withValue(object, ['spec', 'replicas'], 0)
          : object,
    },
  ],
  controllers: [
    {
      ...controller(
        'external-secrets',
        'external-secrets/external-secrets',
        'external-secrets.io',
        'generators.external-secrets.io',
      ),
      helpers: /-(webhook|cert-controller)$/,
    },
  ],
  resources: {
    'external-secrets.io/ExternalSecret': externalSecret,
    'external-secrets.io/ClusterSecretStore': secretStore,
    'external-secrets.io/SecretStore': secretStore,
    'external-secrets.io/ClusterExternalSecret': { argoHealthSince: 208 },
    'external-secrets.io/PushSecret': { argoHealthSince: 209 },
  },
  statelessDomains: ['external-secrets.io'],
};
