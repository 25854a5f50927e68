// What an object uses of a ResourceQuota, and what the LimitRanges and quotas of a namespace say to one Pod.

import type { FieldPath, Json, JsonObject } from '../repo/json.ts';
import { listAt, objectAt, textAt, valueAt } from '../repo/json.ts';
import { byteOrder } from '../repo/tree.ts';
import { classOfClaim } from './claims.ts';
import type { KubeObject } from './object.ts';
import { amountOf } from './quantity.ts';

export interface QuotaRefusal {
  /** The ResourceQuota or LimitRange. */
  readonly by: KubeObject;
  /** In the API server's words. */
  readonly reason: string;
  /** From the Pod's `spec`. */
  readonly path: FieldPath;
  readonly help: string;
}

const RESOURCES = ['cpu', 'memory'];
const SIDES = ['limits', 'requests'] as const;

/** With room for rounding. */
export const exceeds = (left: Json | undefined, right: Json | undefined): boolean =>
  amountOf(left) > amountOf(right) * (1 + 1e-9);

/** The limits of a quota, in the order in which the API server names them. One with a scope has none that we follow. */
export function limitsOf(quota: KubeObject): [key: string, hard: Json | undefined][] {
  if (valueAt(quota, 'spec', 'scopeSelector') || listAt(quota, 'spec', 'scopes').length > 0) return [];
  return Object.entries(objectAt(quota, 'spec', 'hard')).sort(([left], [right]) => byteOrder(left, right));
}

/** The start of the API server's refusal. It goes on with the amounts. */
export const exceededQuota = (quota: KubeObject, key: string): string =>
  `exceeded quota: ${quota.metadata.name}, requested: ${key}`;

export interface Usage {
  /** As a quota's `hard` names it. */
  readonly key: string;
  readonly amount: number;
  /** The field that decides it. Absent where the object counts whatever it holds. */
  readonly path?: FieldPath;
}

/** These are counted under their bare name too. */
const COUNTED_BY_NAME =
  /^(configmaps|persistentvolumeclaims|pods|replicationcontrollers|resourcequotas|secrets|services)$/;

/**
 * The least that an object uses, apart from the resources of containers.
 * @param resource As the API server names it: `secrets` or `deployments.apps`.
 */
export function usageOf(object: KubeObject, resource: string): Usage[] {
  const keys = [`count/${resource}`, ...(COUNTED_BY_NAME.test(resource) ? [resource] : [])];
  return [
    ...keys.map((key) => ({ key, amount: 1 })),
    ...(resource === 'services' ? usageOfService(objectAt(object, 'spec')) : []),
    ...(resource === 'persistentvolumeclaims' ? usageOfClaim(object) : []),
  ].filter(({ amount }) => amount > 0);
}

function usageOfService(spec: JsonObject): Usage[] {
  const isBalanced = spec.type === 'LoadBalancer';
  if (!isBalanced && spec.type !== 'NodePort') return [];
  const allocates = !isBalanced || (spec.allocateLoadBalancerNodePorts ?? true) === true;
  const ports = listAt(spec, 'ports').filter((port) => allocates || Number(valueAt(port, 'nodePort')) > 0);
  const path = ['spec', 'type'];
  return [
    { key: 'services.loadbalancers', amount: Number(isBalanced), path },
    { key: 'services.nodeports', amount: ports.length, path },
  ];
}

function usageOfClaim(claim: KubeObject): Usage[] {
  const path = ['spec', 'resources', 'requests', 'storage'];
  const storage = { key: 'requests.storage', amount: amountOf(valueAt(claim, ...path)), path };
  const name = classOfClaim(claim);
  if (!name) return [storage];
  const prefix = `${name}.storageclass.storage.k8s.io/`;
  return [
    storage,
    { ...storage, key: prefix + storage.key },
    { key: `${prefix}persistentvolumeclaims`, amount: 1, path: ['spec', 'storageClassName'] },
  ];
}

interface Container {
  readonly name: string;
  readonly path: FieldPath;
  /** As it is written. A request that is left out equals the limit. */
  amount(side: string, resource: string): Json | undefined;
}

function containersIn(spec: JsonObject): Container[] {
  return ['containers', 'initContainers'].flatMap((list) =>
    listAt(spec, list).map((container, index) => ({
      name: textAt(container, 'name') ?? '',
      path: [list, index, 'resources'],
      amount: (side: string, resource: string) =>
        valueAt(container, 'resources', side, resource) ??
        valueAt(container, 'resources', 'limits', resource) ??
        undefined,
    })),
  );
}

const boundsIn = (range: KubeObject): Json[] =>
  listAt(range, 'spec', 'limits').filter((each) => textAt(each, 'type') === 'Container');

/** A maximum is the default limit, and that or else the minimum is the default request. */
function defaultIn(bounds: Json, side: string, resource: string): Json | undefined {
  const fields = side === 'limits' ? ['default', 'max'] : ['defaultRequest', 'default', 'max', 'min'];
  return fields.map((field) => valueAt(bounds, field, resource)).find((value) => value !== undefined);
}

export function quotaRefusalOf(
  spec: JsonObject,
  quotas: readonly KubeObject[],
  ranges: readonly KubeObject[],
): QuotaRefusal | undefined {
  // Resources of the whole Pod stand in for those of its containers.
  if (Object.keys(objectAt(spec, 'resources')).length > 0) return undefined;
  const containers = containersIn(spec);
  const bounds = ranges.flatMap(boundsIn);
  return [
    ...ranges.flatMap((range) => containers.flatMap((container) => outOfRange(container, range, bounds.length === 1))),
    ...quotas.flatMap((quota) => overQuota(containers, quota, bounds)),
  ][0];
}

function outOfRange({ amount, path }: Container, by: KubeObject, isOnlyDefault: boolean): QuotaRefusal[] {
  const help = `keep the resources of the container within LimitRange ${by.metadata.name}`;
  return boundsIn(by).flatMap((bounds) =>
    RESOURCES.flatMap((resource) => {
      const [limit, request] = SIDES.map((side) => amount(side, resource));
      const [min, max] = ['min', 'max'].map((field) => valueAt(bounds, field, resource));
      const fallback = limit === undefined && isOnlyDefault ? defaultIn(bounds, 'limits', resource) : undefined;
      const reason = [
        exceeds(request, fallback) && `Invalid value: "${request}": must be less than or equal to ${resource} limit`,
        exceeds(min, request) && `minimum ${resource} usage per Container is ${min}, but request is ${request}`,
        exceeds(limit, max) && `maximum ${resource} usage per Container is ${max}, but limit is ${limit}`,
      ].find(Boolean);
      return reason ? [{ by, reason, path, help }] : [];
    }),
  );
}

function overQuota(containers: readonly Container[], by: KubeObject, bounds: readonly Json[]): QuotaRefusal[] {
  const { name } = by.metadata;
  const caps = limitsOf(by)
    .filter(([key]) => /^((limits|requests)\.)?(cpu|memory)$/.test(key))
    .map(([key, hard]) => ({
      key,
      hard,
      side: key.startsWith('limits') ? 'limits' : 'requests',
      resource: key.replace(/.*\./, ''),
    }));
  const unset = caps
    .filter(({ side, resource }) => bounds.every((each) => defaultIn(each, side, resource) === undefined))
    .map(({ key, side, resource }) => ({
      key,
      lacking: containers.filter(({ amount }) => amount(side, resource) === undefined),
    }))
    .filter(({ lacking }) => lacking.length > 0);
  const path = unset[0]?.lacking[0]?.path;
  if (path) {
    const lists = unset.map(({ key, lacking }) => `${key} for: ${lacking.map((each) => each.name).sort()}`);
    const help = 'give each container those resources, or add a LimitRange with defaults to the namespace';
    return [{ by, reason: `failed quota: ${name}: must specify ${lists.join('; ')}`, path, help }];
  }
  const sums = caps.map(({ key, side, resource }) => {
    const amounts = (list: string): number[] =>
      containers.filter((each) => each.path[0] === list).map(({ amount }) => amountOf(amount(side, resource)) || 0);
    return [
      key,
      Math.max(
        amounts('containers').reduce((sum, each) => sum + each, 0),
        ...amounts('initContainers'),
      ),
    ] as const;
  });
  const least = new Map([...sums, ['pods', 1], ['count/pods', 1]]);
  return limitsOf(by)
    .filter(([key, hard]) => exceeds(least.get(key), hard))
    .map(([key]) => ({
      by,
      reason: exceededQuota(by, key),
      path: ['containers'],
      help: `${key.endsWith('pods') ? '' : 'ask for less, or '}raise ${key} of ResourceQuota ${name}: one Pod alone is over it`,
    }));
}
