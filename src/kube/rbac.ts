// The roles and bindings of a cluster, and what one rule allows.

import { addTo } from '../base/collections.ts';
import { type Json, listAt, textAt, textsAt } from '../repo/json.ts';
import { DEFAULT_ROLES } from './default-roles.ts';
import { groupOf, type KubeObject, namespaceOf } from './object.ts';
import { isOpaque } from './opaque.ts';
import { podOf } from './pod.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** With no group, `resource` is a path such as /metrics. With no namespace, it is at the cluster scope. */
export interface Permission {
  readonly verb: string;
  readonly group?: string;
  readonly resource: string;
  readonly name?: string;
  readonly namespace?: string;
}

/** `mayBeAny` tells the words of a rule that count as a star. */
export function ruleAllows(
  rule: Json,
  { verb, group, resource, name }: Permission,
  mayBeAny: (word: string) => boolean = () => false,
): boolean {
  const has = (field: string, fits: (word: string) => boolean): boolean =>
    textsAt(rule, field).some((word) => word === '*' || mayBeAny(word) || fits(word));
  if (!has('verbs', (word) => word === verb)) return false;
  if (group === undefined)
    return has(
      'nonResourceURLs',
      (url) => url === resource || (url.endsWith('*') && resource.startsWith(url.slice(0, -1))),
    );
  const names = textsAt(rule, 'resourceNames');
  return (
    has('apiGroups', (word) => word === group) &&
    has(
      'resources',
      (word) => word === resource || (resource.includes('/') && word === resource.replace(/^[^/]*/, '*')),
    ) &&
    (names.length === 0 || names.some((each) => each === name || mayBeAny(each)))
  );
}

/** The namespace in which a role or a binding holds. Undefined for the whole cluster. */
export const reachOf = (object: KubeObject): string | undefined =>
  object.kind.startsWith('Cluster') ? undefined : namespaceOf(object);

export const userOfAccount = (namespace: string | undefined, name: string): string =>
  `system:serviceaccount:${namespace}:${name}`;

const roleKey = (kind: string | undefined, namespace: string | undefined, name: string | undefined): string =>
  `${kind} ${kind === 'Role' ? namespace : ''} ${name}`;

function subjectKey(subject: Json, binding: KubeObject): string {
  const [kind, name = ''] = [textAt(subject, 'kind'), textAt(subject, 'name')];
  if (kind !== 'ServiceAccount') return `${kind} ${name}`;
  return `User ${userOfAccount(textAt(subject, 'namespace') || reachOf(binding), name)}`;
}

/** Stands for every subject whose name we cannot know. */
const ANYONE = '*';

export class Rbac {
  readonly clusterRoles: KubeObject[] = [];
  readonly #roles = new Map<string, KubeObject[]>();
  readonly #bindings = new Map<string, KubeObject[]>();

  /** Objects of other groups are passed over. */
  constructor(objects: readonly KubeObject[]) {
    for (const object of [...objects.filter((each) => groupOf(each.apiVersion) === RBAC_GROUP), ...DEFAULT_ROLES]) {
      const { kind, metadata } = object;
      if (kind.endsWith('Role')) addTo(this.#roles, roleKey(kind, namespaceOf(object), metadata.name), object);
      if (kind === 'ClusterRole') this.clusterRoles.push(object);
      for (const key of listAt(object, 'subjects').map((subject) => subjectKey(subject, object))) {
        addTo(this.#bindings, key, object);
        if (isOpaque(key)) addTo(this.#bindings, ANYONE, object);
      }
    }
  }

  /** Those that name the user or one of the groups, or that may. */
  bindingsFor(user: string, groups: readonly string[]): KubeObject[] {
    const keys = [`User ${user}`, ...groups.map((group) => `Group ${group}`), ANYONE];
    return [...new Set(keys.flatMap((key) => this.#bindings.get(key) ?? []))];
  }

  /** Every copy of its role. */
  rolesBoundBy(binding: KubeObject): KubeObject[] {
    const key = roleKey(textAt(binding, 'roleRef', 'kind'), namespaceOf(binding), textAt(binding, 'roleRef', 'name'));
    return this.#roles.get(key) ?? [];
  }

  /**
   * Whether a workload's own account is seen to be given one of the verbs on one of the resources, in any namespace and
   * on any name. That hints at what the workload does. `Authorizer` tells whether a request is allowed.
   */
  equips(workload: KubeObject, verbs: readonly string[], group: string, resources: readonly string[]): boolean {
    const account = textAt(podOf(workload), 'spec', 'serviceAccountName') ?? 'default';
    const bindings = this.#bindings.get(`User ${userOfAccount(namespaceOf(workload), account)}`) ?? [];
    const gives = (rule: Json): boolean => {
      const name = textAt(rule, 'resourceNames', 0);
      return verbs.some((verb) => resources.some((resource) => ruleAllows(rule, { verb, group, resource, name })));
    };
    return bindings.some((binding) => this.rolesBoundBy(binding).some((role) => listAt(role, 'rules').some(gives)));
  }
}
