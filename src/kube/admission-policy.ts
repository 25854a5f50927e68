// Whether a ValidatingAdmissionPolicy denies the creation of an object.

import type { Json, JsonObject } from '../repo/json.ts';
import { listAt, objectAt, textAt, textsAt, valueAt } from '../repo/json.ts';
import type { Evaluate } from './cel.ts';
import type { KubeObject } from './object.ts';
import { groupOf, namespaceOf, versionOf } from './object.ts';
import { isOpaque, opaqueValue } from './opaque.ts';
import { podOf } from './pod.ts';
import type { RequestType } from './webhook.ts';
import { ruleCovers, selectsObject } from './webhook.ts';

export interface Creation {
  readonly object: KubeObject;
  readonly type: RequestType;
  /** A Namespace's own, and absent for any other cluster-scoped object. */
  readonly namespaceLabels?: JsonObject;
  /** The Namespace that it is created in, where all of that is known. */
  readonly namespaceObject?: KubeObject;
}

export interface Denial {
  /** The place of the validation in the policy. */
  readonly index: number;
  readonly message: string;
  /** A field that was asked for and is empty or not written, or a map that was listed. */
  readonly unset?: string;
  /** It went through a list or a map, and so depends on all of that being there. */
  readonly enumerates: boolean;
}

function matchesRule(rule: Json, { object, type }: Creation, anyVersion: boolean): boolean {
  const names = textsAt(rule, 'resourceNames');
  return ruleCovers(rule, type, anyVersion) && (names.length === 0 || names.includes(object.metadata.name));
}

/** A policy's `matchConstraints`, or a binding's `matchResources`. Where versions differ, it errs towards no match. */
export function matchesCreation(match: JsonObject, creation: Creation): boolean {
  const { object, namespaceLabels } = creation;
  const rules = listAt(match, 'resourceRules');
  return (
    (rules.length === 0 || rules.some((rule) => matchesRule(rule, creation, false))) &&
    !listAt(match, 'excludeResourceRules').some((rule) => matchesRule(rule, creation, true)) &&
    selectsObject(match, objectAt(object.metadata, 'labels'), namespaceLabels)
  );
}

/** Admission adds items to these lists of a Pod. */
const EXTENDED = /^object\.spec\.(tolerations|volumes|imagePullSecrets|\w+\[\d+\]\.volumeMounts)$/;

/** The Pod that a workload creates. Its name is made up by then. */
export function podCreatedBy(workload: KubeObject): KubeObject {
  const { metadata, spec } = podOf(workload);
  const own = { name: opaqueValue('pod'), namespace: namespaceOf(workload) };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { ...objectAt(metadata), ...own }, spec };
}

const isEmpty = (value: Json | undefined): boolean =>
  !value || (typeof value === 'object' && Object.keys(value).length === 0);

/** Hands values to CEL, and notes where an answer may hang on more than is written. */
class Reads {
  unset?: string;
  enumerates = false;
  /** It read an opaque value, or a part of the request that we do not have. */
  isUnknown = false;

  watched(value: Json | undefined, path: string): unknown {
    if (typeof value === 'number' && Number.isInteger(value)) return BigInt(value);
    if (typeof value === 'string' && isOpaque(value)) this.isUnknown = true;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) {
      this.enumerates = true;
      if (EXTENDED.test(path)) this.unset ??= `a further item of ${path}`;
      return value.map((item, index) => this.watched(item, `${path}[${index}]`));
    }
    const look = (key: string | symbol): boolean => {
      const isThere = typeof key === 'string' && Object.hasOwn(value, key) && (value[key] ?? undefined) !== undefined;
      if (!isThere && typeof key === 'string' && !(key in Object.prototype)) this.unset ??= `${path}.${key}`;
      if (!isThere && path.startsWith('request') && typeof key === 'string' && !(key in Object.prototype))
        this.isUnknown = true;
      // The API server drops most empty values.
      if (isThere && !path.startsWith('request') && isEmpty(value[key as string]))
        this.unset ??= `${path}.${key as string}`;
      return isThere;
    };
    const get = (key: string | symbol): unknown =>
      look(key) ? this.watched(value[key as string], `${path}.${String(key)}`) : Reflect.get({}, key);
    return new Proxy(
      {},
      {
        get: (_, key) => get(key),
        has: (_, key) => look(key),
        getOwnPropertyDescriptor: (_, key) =>
          look(key) ? { get: () => get(key), enumerable: true, configurable: true } : undefined,
        ownKeys: () => {
          this.enumerates = true;
          this.unset ??= `a further field of ${path}`;
          return Object.keys(value);
        },
      },
    );
  }
}

/** Undefined where it lets the object through, or needs what we do not have: the user, a function. */
export function denialOf(
  policy: KubeObject,
  { object, type, namespaceObject }: Creation,
  evaluate: Evaluate,
  params?: KubeObject,
): Denial | undefined {
  const { spec } = policy;
  if (isOpaque(spec)) return undefined;
  const request = {
    operation: 'CREATE',
    name: object.metadata.name,
    namespace: namespaceOf(object) ?? '',
    kind: { group: groupOf(object.apiVersion), version: versionOf(object.apiVersion), kind: object.kind },
    resource: { group: groupOf(object.apiVersion), version: versionOf(object.apiVersion), resource: type.plural },
  };
  const definitions = new Map(
    listAt(spec, 'variables').map((each) => [textAt(each, 'name'), textAt(each, 'expression')]),
  );
  const resultOf = (holder: Json, reads: Reads): unknown => {
    const run = (expression = ''): unknown => evaluate(expression, context);
    const variables = {};
    for (const [name = '', expression] of definitions)
      Object.defineProperty(variables, name, { get: () => run(expression), enumerable: true });
    const context = {
      object: reads.watched(object, 'object'),
      oldObject: null,
      params: reads.watched(params ?? null, 'params'),
      ...(namespaceObject && { namespaceObject: reads.watched(namespaceObject, 'namespaceObject') }),
      request: reads.watched(request, 'request'),
      variables,
    };
    try {
      return run(textAt(holder, 'expression'));
    } catch {
      return undefined;
    }
  };
  for (const [index, validation] of listAt(spec, 'validations').entries()) {
    const reads = new Reads();
    if (!listAt(spec, 'matchConditions').every((condition) => resultOf(condition, reads) === true)) return undefined;
    if (resultOf(validation, reads) !== false || reads.isUnknown) continue;
    const written = textAt(validation, 'message') ?? `failed expression: ${textAt(validation, 'expression')}`;
    // A computed message may quote a Secret's value.
    const message = textAt(validation, 'messageExpression') ? '' : written.trim();
    return { index, message, unset: reads.unset, enumerates: reads.enumerates };
  }
  return undefined;
}

/** A policy of Kubernetes, Kyverno or Gatekeeper that changes objects on their way in. */
export function isMutatingPolicy({ apiVersion, kind, spec }: KubeObject): boolean {
  return (
    /^(Namespaced)?Mutating\w*Policy$/.test(kind) ||
    apiVersion.startsWith('mutations.') ||
    (kind.endsWith('Policy') && listAt(spec, 'rules').some((rule) => valueAt(rule, 'mutate')))
  );
}
