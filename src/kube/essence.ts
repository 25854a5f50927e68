// Cuts an object down to the fields that the model reads, for the cache, the lock file and the catalogue.
// tests/catalog/essence.test.ts fails when a check reads a field that is dropped here.

import { isObject, type Json, type JsonObject, listAt, objectAt, valueAt, withValue } from '../repo/json.ts';
import { SCHEMA_DIGEST, schemaDigestOf } from './crd-schema.ts';
import { groupKind, groupOf, type KubeObject } from './object.ts';
import { podTemplatePath, RESTRICTED_VOLUMES } from './pod.ts';
import { INSPECTION_RULES } from './schema/inspection.ts';

/** What can be checked from each level on, starting at the second. Add a row when a check comes to read another field. */
const CHECKS_BY_LEVEL = [
  ['schemas', 'names', 'sizes', 'keys', 'hook addresses', 'Pod admission', 'policies'],
  ['CSI volumes', 'the fixed addresses of Services'],
  ['quotas on storage and node ports'],
];

/** A lock file says at which level each release was cut down. */
export const ESSENCE_LEVEL = CHECKS_BY_LEVEL.length + 1;

export const checksLackingAt = (level: number): string[] => CHECKS_BY_LEVEL.slice(level - 1).flat();

/** `true` keeps a value whole, and `present` only that a map is there. A shape applies to each item of a list. */
type Shape = true | 'present' | { readonly [key: string]: Shape };

const REFERENCE: Shape = { name: true, optional: true, key: true, items: { key: true } };
const VOLUME_TYPES = Object.fromEntries(RESTRICTED_VOLUMES.map((type) => [type, 'present'] as const));

const CONTAINER: Shape = {
  name: true,
  image: true,
  securityContext: true,
  resources: true,
  ports: { hostPort: true },
  volumeMounts: { name: true },
  env: { valueFrom: { secretKeyRef: REFERENCE, configMapKeyRef: REFERENCE } },
  envFrom: { secretRef: REFERENCE, configMapRef: REFERENCE },
};

const POD: Shape = {
  metadata: { labels: true },
  spec: {
    hostNetwork: true,
    hostPID: true,
    hostIPC: true,
    hostUsers: true,
    os: true,
    securityContext: true,
    resources: true,
    nodeSelector: true,
    affinity: { nodeAffinity: 'present' },
    serviceAccountName: true,
    priorityClassName: true,
    runtimeClassName: true,
    imagePullSecrets: true,
    containers: CONTAINER,
    initContainers: CONTAINER,
    volumes: {
      ...VOLUME_TYPES,
      name: true,
      hostPath: 'present',
      secret: { secretName: true, optional: true, items: { key: true } },
      configMap: REFERENCE,
      persistentVolumeClaim: { claimName: true },
      projected: { sources: { secret: REFERENCE, configMap: REFERENCE } },
    },
  },
};

const SERVICE_CALL: Shape = { service: { name: true, namespace: true }, url: true };
const CLAIM: Shape = { storageClassName: true, volumeName: true, resources: { requests: { storage: true } } };
const ROLE: Shape = { rules: true, aggregationRule: true };
const BINDING: Shape = { roleRef: { kind: true, name: true }, subjects: { kind: true, name: true, namespace: true } };
const WEBHOOKS: Shape = {
  webhooks: {
    name: true,
    failurePolicy: true,
    matchPolicy: true,
    rules: true,
    namespaceSelector: true,
    objectSelector: true,
    matchConditions: true,
    clientConfig: SERVICE_CALL,
  },
};

const SHAPES: Record<string, Shape> = {
  Service: {
    spec: {
      selector: true,
      type: true,
      externalIPs: true,
      loadBalancerClass: true,
      allocateLoadBalancerNodePorts: true,
      ports: { port: true, nodePort: true },
    },
  },
  ResourceQuota: { spec: true },
  LimitRange: { spec: true },
  'admissionregistration.k8s.io/ValidatingAdmissionPolicy': { spec: true },
  'admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding': { spec: true },
  PersistentVolumeClaim: { spec: CLAIM },
  PersistentVolume: { spec: { persistentVolumeReclaimPolicy: true } },
  'apps/StatefulSet': {
    spec: {
      updateStrategy: { type: true },
      persistentVolumeClaimRetentionPolicy: true,
      volumeClaimTemplates: { metadata: true, spec: CLAIM },
    },
  },
  'autoscaling/HorizontalPodAutoscaler': { spec: { scaleTargetRef: true } },
  'storage.k8s.io/StorageClass': { volumeBindingMode: true, provisioner: true },
  'networking.k8s.io/Ingress': { spec: { ingressClassName: true, rules: { host: true } } },
  'gateway.networking.k8s.io/HTTPRoute': { spec: { hostnames: true } },
  'rbac.authorization.k8s.io/Role': ROLE,
  'rbac.authorization.k8s.io/ClusterRole': ROLE,
  'rbac.authorization.k8s.io/RoleBinding': BINDING,
  'rbac.authorization.k8s.io/ClusterRoleBinding': BINDING,
  'admissionregistration.k8s.io/MutatingWebhookConfiguration': WEBHOOKS,
  'admissionregistration.k8s.io/ValidatingWebhookConfiguration': WEBHOOKS,
  'apiregistration.k8s.io/APIService': {
    spec: { group: true, version: true, service: { name: true, namespace: true } },
  },
  'apiextensions.k8s.io/CustomResourceDefinition': {
    spec: {
      group: true,
      scope: true,
      preserveUnknownFields: true,
      names: { kind: true, plural: true },
      conversion: { strategy: true, webhook: { clientConfig: SERVICE_CALL } },
      versions: {
        name: true,
        served: true,
        storage: true,
        [SCHEMA_DIGEST]: true,
        schema: { openAPIV3Schema: { properties: { status: { default: true } } } },
      },
    },
  },
};

const ORDERING_ANNOTATION =
  /^(meta\.)?helm\.sh\/|^coldstart\/|\/storage-class$|^argocd\.argoproj\.io\/|fluxcd\.|\/is-default-class$|\/inject-ca-from/;
const CHANGES_WITH_EVERY_VERSION = new Set(['helm.sh/chart', 'app.kubernetes.io/version', 'chart']);
const ENGINE_GROUP = /fluxcd\.(controlplane\.)?io$|^argoproj\.io$/;
const ENGINE_SETTINGS = /^argocd-.*cm$/;

/** The engines' own objects and settings drive further rendering, so they stay whole. */
export function essenceOf(object: KubeObject): KubeObject {
  const { apiVersion, kind } = object;
  const head = { apiVersion, kind, metadata: essentialMetadata(object) };
  const type = groupKind(object);
  if (ENGINE_GROUP.test(groupOf(apiVersion))) return { ...object, ...head };
  if (type === 'ConfigMap' && ENGINE_SETTINGS.test(object.metadata.name)) return { ...head, data: object.data };
  const essence: KubeObject = { ...head, ...objectAt(pick(withSchemaDigests(object), SHAPES[type] ?? {})) };
  const template = podTemplatePath(object);
  if (!template) return essence;
  const scale = objectAt(pick(object.spec, { replicas: true, suspend: true, paused: true }));
  const scaled = { ...essence, spec: { ...objectAt(essence, 'spec'), ...scale } };
  const pod = objectAt(pick(valueAt(object, ...template), POD));
  const labelled = withValue(scaled, [...template, 'metadata', 'labels'], stableLabels(objectAt(pod, 'metadata')));
  return withValue(labelled, [...template, 'spec'], pod.spec);
}

/** Enough to tell that a copy of a CRD has another schema. */
function withSchemaDigests(object: KubeObject): KubeObject {
  if (object.kind !== 'CustomResourceDefinition') return object;
  const versions = listAt(object, 'spec', 'versions');
  const digested = versions.map((version) => withValue(version, [SCHEMA_DIGEST], schemaDigestOf(version)));
  return withValue(object, ['spec', 'versions'], digested);
}

function essentialMetadata({ metadata }: KubeObject): KubeObject['metadata'] {
  return {
    name: metadata.name,
    namespace: metadata.namespace,
    labels: stableLabels(metadata),
    annotations: withKeys(objectAt(metadata, 'annotations'), (key) => ORDERING_ANNOTATION.test(key)),
  };
}

function stableLabels(metadata: JsonObject): JsonObject | undefined {
  return withKeys(objectAt(metadata, 'labels'), (key) => !CHANGES_WITH_EVERY_VERSION.has(key));
}

function withKeys(map: JsonObject, keep: (key: string) => boolean): JsonObject | undefined {
  const entries = Object.entries(map).filter(([key]) => keep(key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function pick(value: Json | undefined, shape: Shape): Json | undefined {
  if (shape === true) return value;
  if (shape === 'present') return isObject(value) ? {} : undefined;
  if (Array.isArray(value)) {
    const items = value.map((item) => pick(item, shape)).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value)) return undefined;
  const fields = Object.entries(shape).map(([key, inner]) => [key, pick(value[key], inner)] as const);
  const present = fields.filter(([, field]) => field !== undefined);
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}

/** Differs whenever `essenceOf` keeps other fields, which puts what an older version cached out of use. */
export function essenceRules(): string {
  return JSON.stringify([
    INSPECTION_RULES,
    ESSENCE_LEVEL,
    SHAPES,
    POD,
    [ORDERING_ANNOTATION, ENGINE_GROUP, ENGINE_SETTINGS].map(String),
  ]);
}
