// What the steps of a unit need when it runs as a service account, and not as an administrator.

import { groupBy, remember } from '../base/collections.ts';
import { Authorizer, describePermission } from '../kube/authorizer.ts';
import { isBuiltInGroup, pluralOf } from '../kube/built-in.ts';
import type { KubeObject, Manifest, ObjectRef } from '../kube/object.ts';
import { describe, groupOf, originOf, refOf } from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import type { Permission } from '../kube/rbac.ts';
import { RBAC_GROUP, Rbac } from '../kube/rbac.ts';
import type { ClusterBuilder } from './builder.ts';
import type { Fact } from './facts.ts';
import { exists, milestone } from './facts.ts';
import type { Applied } from './inventory.ts';
import { type Inventory, isOutlined, isWritten } from './inventory.ts';
import type { Account, Link, Reason, StepDraft } from './types.ts';
import { stepsByUnit } from './units.ts';

type Written = Applied<StepDraft>;

/** One permission that a step cannot do without. */
interface Demand {
  readonly permission: Permission;
  readonly manifest?: Manifest;
  /** `manifest` hands it out. */
  readonly isEscalation?: boolean;
}

export function addRightsNeeds(cluster: ClusterBuilder, inventory: Inventory<StepDraft>): void {
  const keyOfAccount = ({ namespace, name }: Account): string => `${namespace}/${name}`;
  const units = cluster.units.filter(({ account }) => account);
  if (units.length === 0) return;
  // Whoever started a root, or made an account beforehand, gave it rights that we do not see.
  const ofRoots = new Set(units.flatMap(({ account, parent }) => (account && !parent ? keyOfAccount(account) : [])));
  const stepsOf = stepsByUnit(cluster.steps);
  const accounts = new Map<string, AccountRights>();
  for (const unit of units) {
    const account = unit.account as Account;
    const { namespace, name } = account;
    const copies = inventory.find({ apiVersion: 'v1', kind: 'ServiceAccount', namespace, name });
    if (ofRoots.has(keyOfAccount(account)) || isOpaque([namespace, name]) || !copies.every(isWritten)) continue;
    const rights = remember(accounts, keyOfAccount(account), () => new AccountRights(inventory, account));
    const writes = (stepsOf.get(unit) ?? []).filter(({ applies }) => applies.length > 0);
    for (const step of writes) step.links.push(...rights.needsOf(step, account, step === writes.at(-1)));
  }
}

class AccountRights {
  readonly #authorizer: Authorizer;
  readonly #writers: Map<KubeObject | undefined, Written[]>;
  readonly #facts = new Map<string, Fact>();
  readonly #ids = new Map<StepDraft, number>();
  readonly #target: ObjectRef;
  readonly #doubt?: string;

  constructor(
    private readonly inventory: Inventory<StepDraft>,
    { namespace, name }: Account,
  ) {
    const all = ['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'].flatMap((kind) =>
      inventory.ofKind(`${RBAC_GROUP}/${kind}`),
    );
    const isRole = ({ manifest }: Written): boolean => manifest.object.kind.endsWith('Role');
    const seen = all.filter((each) => !isRole(each) || !isOutlined(each));
    this.#writers = groupBy(seen, ({ manifest }) => manifest.object);
    this.#authorizer = new Authorizer(new Rbac(seen.map(({ manifest }) => manifest.object)), namespace, name);
    this.#target = { apiVersion: `${RBAC_GROUP}/v1`, kind: 'RoleBinding', namespace, name };
    const blank = all.find((each) => !isRole(each) && isOutlined(each) && !each.manifest.object.subjects);
    this.#doubt = blank && `we do not know whom ${describe(refOf(blank.manifest.object))} binds`;
  }

  needsOf(step: StepDraft, account: Account, storesRecord: boolean): Link[] {
    const links: Link[] = [];
    const demands: Demand[] = storesRecord ? (account.ownNeeds ?? []).map((permission) => ({ permission })) : [];
    for (const manifest of step.applies) {
      const request = this.#requestFor(manifest);
      if (!request) continue;
      const { object } = manifest;
      const isNew = this.inventory.find(refOf(object)).length === 1;
      for (const verb of [...account.verbsFor(manifest), ...(isNew ? ['create'] : [])])
        demands.push({ permission: { ...request, verb }, manifest });
      const escalation = isNew ? this.#authorizer.escalationOf(object) : undefined;
      if (escalation?.role) links.push(this.#needsRole(manifest, escalation.role, account));
      demands.push(
        ...(escalation?.permissions ?? []).map((permission) => ({ permission, manifest, isEscalation: true })),
      );
    }
    const needs = demands.flatMap((demand) => this.#factsFor(demand.permission).map((fact) => ({ ...demand, fact })));
    for (const [fact, group] of groupBy(needs, (each) => each.fact)) links.push(this.#link(fact, group, account));
    return links;
  }

  /** Undefined where we cannot tell what the request is for. */
  #requestFor(manifest: Manifest): Omit<Permission, 'verb'> | undefined {
    const { object } = manifest;
    const [ref, scope] = [this.inventory.refOf(manifest), this.inventory.scopeOf(object)];
    const namespace = this.inventory.requestNamespaceOf(object);
    if (!scope || isOpaque([ref.name, namespace ?? '']) || (!namespace && scope === 'Namespaced')) return undefined;
    return { group: groupOf(object.apiVersion), resource: this.inventory.pluralOf(object), name: ref.name, namespace };
  }

  /** One of the bindings that give it exists, and one of their roles. */
  #factsFor(permission: Permission): Fact[] {
    const grants = this.#authorizer.grantsFor(permission, this.#mayBeAggregated(permission));
    if (grants.length === 0) return [this.#factFrom([])];
    return (['binding', 'role'] as const).flatMap((part) => {
      const writers = grants.map((grant) => this.#writers.get(grant[part]) ?? []);
      const isThere = writers.some((each) => each.length === 0 || !each.every(isWritten));
      return isThere ? [] : [this.#factFrom([...new Set(writers.flat().map(({ step }) => step))])];
    });
  }

  #factFrom(providers: StepDraft[]): Fact {
    const key = providers.map((step) => remember(this.#ids, step, () => this.#ids.size)).join();
    return remember(this.#facts, key, () => {
      const fact = milestone();
      for (const step of providers) step.provides.push(fact);
      return fact;
    });
  }

  /** An operator adds its kinds to admin and edit with a role, which we see only where we see all of the operator. */
  #mayBeAggregated({ group, resource }: Permission): boolean {
    if (!group || group === '*' || isBuiltInGroup(`${group}/v1`)) return false;
    const crds = this.inventory.find({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      name: `${resource}.${group}`,
    });
    return crds.length === 0 || crds.some((each) => !isWritten(each) || isOutlined(each));
  }

  #link(fact: Fact, demands: readonly Demand[], account: Account): Link {
    const [{ permission, manifest, isEscalation }] = demands as [Demand];
    const { verb, group, resource, name } = permission;
    const { user } = this.#authorizer;
    const object = manifest?.object;
    const serverError =
      isEscalation && object
        ? `${pluralOf(object.kind)}.${RBAC_GROUP} "${object.metadata.name}" is forbidden: user "${user}" is attempting to grant RBAC permissions not currently held`
        : `${resource}${group ? `.${group}` : ''}${name ? ` "${name}"` : ''} is forbidden: User "${user}" cannot ${describePermission(permission)}`;
    const refusal = {
      label: isEscalation ? 'this hands out a right that the account does not hold' : 'the account may not write this',
      serverError,
      cause: `It runs as ServiceAccount ${account.namespace}/${account.name}, which has to be allowed to ${describePermission(permission)}.${this.#authorizer.isBound ? '' : ' No binding names that account.'}`,
      help: `bind the account to a role with that right, or have a unit with more rights apply ${object ? `the ${object.kind}` : 'this'}`,
    };
    const reason: Reason = {
      type: 'rights',
      target: this.#target,
      manifests: [...new Set(demands.flatMap((each) => each.manifest ?? []))],
      origin: manifest ? originOf(manifest, 'kind') : account.origin,
      purpose: `the right to ${verb} ${resource}`,
      refusal,
      doubt: account.doubt ?? this.#doubt,
    };
    return { fact, role: 'need', category: 'object', free: account.failsFreely, reason };
  }

  #needsRole(binding: Manifest, role: ObjectRef, account: Account): Link {
    const { kind, metadata } = binding.object;
    const refusal = {
      label: 'this role has to exist first',
      serverError: `${pluralOf(kind)}.${RBAC_GROUP} "${metadata.name}" not found`,
      cause: `It runs as ServiceAccount ${account.namespace}/${account.name}, which lacks the verb bind, so the API server looks into the role before it accepts the binding.`,
      help: `create ${describe(role)} first, or give the account the verb bind on it`,
    };
    const origin = originOf(binding, 'roleRef', 'name');
    const reason: Reason = {
      type: 'rights',
      target: role,
      manifests: [binding],
      origin,
      refusal,
      doubt: account.doubt ?? this.#doubt,
    };
    return { fact: exists(role), role: 'need', category: 'object', reason };
  }
}
