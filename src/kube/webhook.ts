import type { Json } from '../repo/json.ts';
import { type FieldPath, type JsonObject, listAt, objectAt, textAt, textsAt } from '../repo/json.ts';
import type { Scope } from './built-in.ts';
import { groupOf, type KubeObject, type Manifest, type ObjectRef, versionOf } from './object.ts';
import { selects } from './selector.ts';

export interface ServiceRef {
  readonly namespace: string;
  readonly name: string;
}

export function serviceAt(root: unknown, ...path: FieldPath): ServiceRef | undefined {
  const namespace = textAt(root, ...path, 'namespace');
  const name = textAt(root, ...path, 'name');
  return namespace && name ? { namespace, name } : undefined;
}

export interface Webhook {
  readonly name: string;
  readonly configuration: Manifest;
  /** Its place in `webhooks`. */
  readonly index: number;
  readonly mutating: boolean;
  /** A request is refused while the backend does not answer. */
  readonly failsClosed: boolean;
  /** Absent for a webhook at a URL. */
  readonly service?: ServiceRef;
  /** It has `matchConditions`, which may let a matching request through. */
  readonly conditional: boolean;
  readonly spec: JsonObject;
}

function isWebhookConfiguration({ apiVersion, kind }: KubeObject): boolean {
  return kind.endsWith('WebhookConfiguration') && groupOf(apiVersion) === 'admissionregistration.k8s.io';
}

export function webhooksOf(configuration: Manifest): Webhook[] {
  const { object } = configuration;
  if (!isWebhookConfiguration(object)) return [];
  return listAt(object, 'webhooks').map((spec, index) => ({
    name: textAt(spec, 'name') ?? object.metadata.name,
    configuration,
    index,
    mutating: object.kind.startsWith('Mutating'),
    failsClosed: textAt(spec, 'failurePolicy') !== 'Ignore',
    service: serviceAt(spec, 'clientConfig', 'service'),
    conditional: listAt(spec, 'matchConditions').length > 0,
    spec: objectAt(spec),
  }));
}

export interface RequestType {
  readonly apiVersion: string;
  readonly plural: string;
  readonly scope: Scope;
}

/** Whether the webhook's rules cover the creation of an object of this type. */
export function coversType({ spec }: Webhook, type: RequestType): boolean {
  // A webhook can never block the objects that would remove it.
  if (groupOf(type.apiVersion) === 'admissionregistration.k8s.io') return false;
  const anyVersion = textAt(spec, 'matchPolicy') !== 'Exact';
  return listAt(spec, 'rules').some((rule) => ruleCovers(rule, type, anyVersion));
}

/** For one rule of a webhook or an admission policy. */
export function ruleCovers(rule: Json, { apiVersion, plural, scope }: RequestType, anyVersion: boolean): boolean {
  const has = (field: string, ...words: string[]): boolean =>
    textsAt(rule, field).some((word) => word === '*' || words.includes(word));
  return (
    has('operations', 'CREATE') &&
    has('apiGroups', groupOf(apiVersion)) &&
    has('resources', plural, '*/*') &&
    (anyVersion || has('apiVersions', versionOf(apiVersion))) &&
    ['*', scope].includes(textAt(rule, 'scope') ?? '*')
  );
}

/**
 * For the selectors of a webhook or an admission policy. `namespaceLabels` are a Namespace's own, and absent for any
 * other cluster-scoped object, which always matches.
 */
export function selectsObject(spec: JsonObject, labels: JsonObject, namespaceLabels?: JsonObject): boolean {
  return (
    selects(objectAt(spec, 'objectSelector'), labels) &&
    (!namespaceLabels || selects(objectAt(spec, 'namespaceSelector'), namespaceLabels))
  );
}

export const serviceRef = (service: ServiceRef): ObjectRef => ({ apiVersion: 'v1', kind: 'Service', ...service });
