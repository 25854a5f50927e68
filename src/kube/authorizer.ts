// What RBAC lets one service account do, and what writing a role or a binding asks of it besides.

import type { Json } from '../repo/json.ts';
import { listAt, objectAt, textAt, textsAt } from '../repo/json.ts';
import { pluralOf } from './built-in.ts';
import { DEFAULT_ROLES, EVERY_RIGHT, PUBLIC_RIGHTS } from './default-roles.ts';
import type { KubeObject, ObjectRef } from './object.ts';
import { groupOf } from './object.ts';
import { isOpaque } from './opaque.ts';
import type { Permission } from './rbac.ts';
import { RBAC_GROUP, type Rbac, reachOf, ruleAllows, userOfAccount } from './rbac.ts';
import { selects } from './selector.ts';

/** Rules that hold once the binding and the role exist. Each is absent where it is there from the start, or not seen. */
export interface Grant {
  readonly binding?: KubeObject;
  readonly role?: KubeObject;
  readonly rules: readonly Json[];
  /** Operators that we cannot see may add their kinds to it. */
  readonly isAggregated?: boolean;
}

/** Nobody may hand out a right that they do not hold. */
export interface Escalation {
  /** The role that has to exist, for the API server to look into. */
  readonly role?: ObjectRef;
  readonly permissions: readonly Permission[];
}

export function permissionsIn(rules: readonly Json[], namespace?: string): Permission[] {
  return rules.flatMap((rule) => {
    const names = textsAt(rule, 'resourceNames');
    const targets = [
      ...textsAt(rule, 'apiGroups').flatMap((group) =>
        textsAt(rule, 'resources').flatMap((resource) =>
          (names.length > 0 ? names : [undefined]).map((name) => ({ group, resource, name })),
        ),
      ),
      ...textsAt(rule, 'nonResourceURLs').map((resource) => ({ resource })),
    ];
    return textsAt(rule, 'verbs').flatMap((verb) => targets.map((target) => ({ ...target, verb, namespace })));
  });
}

/** It errs towards allowing: a role that is bound and that we lack may allow anything, and so may an opaque word. */
export class Authorizer {
  readonly user: string;
  readonly #grants: Grant[];

  constructor(
    private readonly rbac: Rbac,
    namespace: string,
    name: string,
  ) {
    this.user = userOfAccount(namespace, name);
    const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
    const bindings = rbac.bindingsFor(this.user, groups);
    this.#grants = [{ rules: PUBLIC_RIGHTS }, ...bindings.flatMap((binding) => this.#grantsOf(binding))];
  }

  get isBound(): boolean {
    return this.#grants.length > 1;
  }

  /** Any one of them is enough. With `mayBeAggregated`, a role that others add to counts as one. */
  grantsFor(permission: Permission, mayBeAggregated = false): Grant[] {
    return this.#grants.filter(({ binding, rules, isAggregated }) => {
      const scope = binding && reachOf(binding);
      if (scope && scope !== permission.namespace && !isOpaque(scope)) return false;
      return (mayBeAggregated && isAggregated) || rules.some((rule) => ruleAllows(rule, permission, isOpaque));
    });
  }

  escalationOf(object: KubeObject): Escalation | undefined {
    if (groupOf(object.apiVersion) !== RBAC_GROUP || isOpaque(object)) return undefined;
    const namespace = reachOf(object);
    const may = (verb: string, kind: string, name: string): boolean =>
      this.grantsFor({ verb, group: RBAC_GROUP, resource: pluralOf(kind), name, namespace }).length > 0;
    if (object.kind.endsWith('Role')) {
      if (may('escalate', object.kind, object.metadata.name)) return undefined;
      const aggregates = listAt(object, 'aggregationRule', 'clusterRoleSelectors').length > 0;
      return { permissions: permissionsIn(aggregates ? EVERY_RIGHT : listAt(object, 'rules'), namespace) };
    }
    const [kind, name] = [textAt(object, 'roleRef', 'kind'), textAt(object, 'roleRef', 'name')];
    if (!kind || !name || may('bind', kind, name)) return undefined;
    const [role, another] = this.rbac.rolesBoundBy(object);
    // A cluster has more ClusterRoles than we know of.
    const isAwaited = kind === 'Role' || (!!role && !another && !DEFAULT_ROLES.includes(role));
    const isSure = role && !another && !isOpaque(role) && (!role.aggregationRule || DEFAULT_ROLES.includes(role));
    return {
      role: isAwaited
        ? { apiVersion: object.apiVersion, kind, name, namespace: kind === 'Role' ? namespace : undefined }
        : undefined,
      permissions: isSure ? permissionsIn(listAt(role, 'rules'), namespace) : [],
    };
  }

  #grantsOf(binding: KubeObject): Grant[] {
    const roles = new Set(this.rbac.rolesBoundBy(binding));
    if (roles.size === 0) return [{ binding, rules: EVERY_RIGHT }];
    for (const role of roles) {
      for (const selector of listAt(role, 'aggregationRule', 'clusterRoleSelectors')) {
        for (const other of this.rbac.clusterRoles)
          if (selects(objectAt(selector), objectAt(other.metadata, 'labels'))) roles.add(other);
      }
    }
    return [...roles].map((role) => {
      const isDefault = DEFAULT_ROLES.includes(role);
      // Its selectors may pick the roles of Kubernetes itself, whose labels we do not list.
      const isOpen =
        !isDefault &&
        /(rbac\.authorization\.k8s|kubernetes)\.io\/|\[\{\}/.test(JSON.stringify(role.aggregationRule ?? ''));
      const rules = isOpen ? EVERY_RIGHT : listAt(role, 'rules');
      return { binding, role: isDefault ? undefined : role, rules, isAggregated: !!role.aggregationRule };
    });
  }
}

/** As the API server says it. */
export function describePermission({ verb, group, resource, namespace }: Permission): string {
  if (group === undefined) return `${verb} path "${resource}"`;
  const scope = namespace ? `in the namespace "${namespace}"` : 'at the cluster scope';
  return `${verb} resource "${resource}" in API group "${group}" ${scope}`;
}
