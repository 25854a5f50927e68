// The cluster's own work: Pods start, claims bind, Services answer, controllers reconcile.

import { groupBy, remember } from '../base/collections.ts';
import { operatorOf, reconciles } from '../catalog/controllers.ts';
import { engineServing } from '../catalog/engines.ts';
import { podCreatedBy } from '../kube/admission-policy.ts';
import { API_SERVICE, aggregationOf } from '../kube/api-service.ts';
import { isBuiltInGroup } from '../kube/built-in.ts';
import { classOfClaim, isDefaultClass, isReservedFor, STORAGE_CLASS } from '../kube/claims.ts';
import {
  describe,
  groupKind,
  groupOf,
  keyOf,
  type Manifest,
  namespaceOf,
  type ObjectType,
  originOf,
  typeOfApi,
} from '../kube/object.ts';
import { isBehindService, podReferences, runsPods, usesClaim } from '../kube/pod.ts';
import type { Rbac } from '../kube/rbac.ts';
import { serviceRef } from '../kube/webhook.ts';
import { textAt, valueAt } from '../repo/json.ts';
import { type Admission, referenceIn } from './admission.ts';
import type { ClusterBuilder } from './builder.ts';
import { answers, controlled, exists, type Fact, hasPod, mounted } from './facts.ts';
import type { Applied, Inventory } from './inventory.ts';
import { after, inherently, needsKind, needsObject } from './links.ts';
import type { Link, StepDraft } from './types.ts';
import { classWaitsOf, resourceWaitsOf, volumeWaitsOf } from './waits.ts';

type Written = Applied<StepDraft>;

/** Adds background steps as their facts are asked for. */
export class Readiness {
  readonly #knownControllers = new Map<string, Written[]>();
  readonly #work = new Map<Written, StepDraft>();
  /** For an operator or a custom resource, the step in which it creates further objects. */
  readonly #products: Map<Manifest | undefined, StepDraft>;
  readonly #suspended: ReadonlySet<string>;
  readonly #workloads: Written[];
  readonly #workloadsIn: Map<string | undefined, Written[]>;

  constructor(
    private readonly cluster: ClusterBuilder,
    private readonly inventory: Inventory<StepDraft>,
    private readonly admission: Admission,
    private readonly rbac: Rbac,
  ) {
    this.#suspended = new Set(cluster.units.flatMap(({ ref, suspended }) => (ref && suspended ? keyOf(ref) : [])));
    this.#products = new Map(
      cluster.steps.filter(({ applies }) => applies.length > 0).map((step) => [step.subject, step]),
    );
    this.#workloads = inventory.all.filter(({ manifest }) => runsPods(manifest.object));
    this.#workloadsIn = groupBy(this.#workloads, ({ manifest }) => namespaceOf(manifest.object));
  }

  /** The steps that make a fact true. Where it follows from another at once, that is one step, or they would race. */
  providersOf(fact: Fact): StepDraft[] {
    if (fact.type === 'milestone') return [];
    if (fact.type === 'served') return this.#aggregatedApi(fact.api);
    if (fact.type === 'controlled')
      return (this.#knownControllers.get(fact.kind) ?? []).map((each) => this.#started(each));
    const { type, ref } = fact;
    return this.inventory.exactly(ref).flatMap((applied) => {
      if (type === 'ready') return this.#suspended.has(keyOf(ref)) ? [] : this.#ready(applied);
      if (type === 'reconciled') return this.#reconciled(applied);
      if (type === 'handled') return this.#handled(applied);
      if (type === 'pod') return this.#started(applied);
      if (type === 'answers') return this.#backends(applied);
      return type === 'mounted' ? this.#mounts(applied.manifest) : [];
    });
  }

  /** A Service answers a moment after it and its Pod are there. Where two units bring those, each is a need of its own. */
  partsOf(step: StepDraft, link: Link): Link[] {
    const { fact, role } = link;
    const [service, ...copies] = fact.type === 'answers' && role === 'need' ? this.inventory.exactly(fact.ref) : [];
    const [backend, ...others] = service && copies.length === 0 ? this.#workloadsBehind(service) : [];
    if (!service || !backend || others.length > 0 || backend.step.unit === service.step.unit) return [link];
    if (this.#followsAtOnce(step, service.step)) return [link];
    const parts = [hasPod(this.inventory.refOf(backend.manifest)), exists(this.inventory.refOf(service.manifest))];
    return parts.map((part) => ({ ...link, fact: part }));
  }

  /** Only writes lie between the two, which leaves the cluster no time to route a new Service. */
  #followsAtOnce(step: StepDraft, earlier: StepDraft): boolean {
    if (step.unit !== earlier.unit || step.background) return false;
    const own = this.cluster.steps.filter(({ unit, background }) => unit === step.unit && !background);
    const between = own.slice(own.indexOf(earlier) + 1, own.indexOf(step) + 1);
    return between.length > 0 && between.every(({ applies }) => applies.length > 0);
  }

  #add({ manifest, step }: Written, what: string, links: Link[]): StepDraft {
    const title = `has ${describe(this.inventory.refOf(manifest))} ${what}`;
    const traits = { subject: manifest, background: true, free: true, doubt: step.doubt };
    return this.cluster.step(step.unit, title, [after(step), ...links], traits);
  }

  #started(applied: Written): StepDraft {
    return remember(this.#work, applied, () => this.#add(applied, 'start a Pod', this.#podAfter(applied)));
  }

  #handled(applied: Written): StepDraft {
    return remember(this.#work, applied, () =>
      this.#add(applied, 'reconciled', this.#reconciledAfter(applied.manifest)),
    );
  }

  #reconciled(applied: Written): StepDraft {
    const { manifest } = applied;
    if (isBuiltInGroup(manifest.object.apiVersion)) return this.#ready(applied);
    return this.#products.get(manifest) ?? this.#handled(applied);
  }

  #ready(applied: Written): StepDraft {
    const { manifest, step } = applied;
    const { object } = manifest;
    if (runsPods(object)) {
      // With OnDelete, a StatefulSet counts as ready without a Pod.
      if (object.kind === 'StatefulSet' && textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete') return step;
      // An operator is taken to report ready only once it has registered its APIs.
      return this.#products.get(manifest) ?? this.#started(applied);
    }
    if (groupKind(object) === 'PersistentVolumeClaim') return this.#add(applied, 'bound', this.#boundAfter(manifest));
    return this.inventory.definitionOf(object)?.startsUnready ? this.#reconciled(applied) : step;
  }

  #podAfter({ manifest, step: { unit, keptIf } }: Written): Link[] {
    const { object } = manifest;
    const namespace = namespaceOf(object);
    const operator =
      operatorOf(object) &&
      operatorOf(
        object,
        unit.manifests.map((each) => each.object),
      );
    const references = podReferences(object).filter(({ optional }) => !optional);
    const waits = references.map((reference): Link => {
      const doubt = reference.unmounted
        ? 'no container mounts that volume, so the Pod may start without it'
        : undefined;
      const reason = { manifests: [manifest], origin: originOf(manifest, ...reference.path), purpose: 'Pod', doubt };
      const target = referenceIn(namespace, reference);
      const link = needsObject(target, reason);
      // A controller that needs a Secret of its own making is started with one made by hand.
      const ownProduct = this.inventory
        .find(target)
        .some(({ step }) => step.subject && operator?.groups.includes(groupOf(step.subject.object.apiVersion)));
      return { ...link, role: 'wait', byHand: ownProduct ? 'circular' : link.byHand };
    });

    const kinds = (operator?.startsWith ?? []).map(({ apiVersion, kind }): Link => {
      const reason = { manifests: [manifest], origin: originOf(manifest, 'kind'), purpose: 'Pod' };
      return { ...needsKind(`${apiVersion}/${kind}`, reason), role: 'wait' };
    });

    const webhooks = object.kind === 'Pod' ? [] : this.admission.webhookNeeds([manifest], () => podCreatedBy(object));
    return [
      ...waits,
      ...volumeWaitsOf(manifest),
      ...classWaitsOf(manifest),
      ...kinds,
      ...webhooks,
      ...(keptIf ? [inherently(keptIf.fact)] : []),
    ];
  }

  #boundAfter(claim: Manifest): Link[] {
    const isReserved = this.inventory
      .ofKind('PersistentVolume')
      .some(({ manifest }) => isReservedFor(manifest.object, claim.object));
    if (isReserved || textAt(claim.object, 'spec', 'volumeName')) return [];
    const name = classOfClaim(claim.object);
    const storageClass = this.inventory
      .ofKind(groupKind(STORAGE_CLASS))
      .map(({ manifest }) => manifest.object)
      .find((object) => (name === undefined ? isDefaultClass(object) : object.metadata.name === name));
    const links = classWaitsOf(claim);
    if (textAt(storageClass, 'volumeBindingMode') !== 'WaitForFirstConsumer') return links;
    const target = this.inventory.refOf(claim);
    const reason = { type: 'consumer', target, manifests: [claim], origin: originOf(claim, 'kind') } as const;
    return [...links, { fact: mounted(target), role: 'wait', category: 'object', reason }];
  }

  /** The steps that apply a workload whose Pod would bind the claim. */
  #mounts({ object: claim }: Manifest): StepDraft[] {
    const namespace = namespaceOf(claim);
    const cronJobs = this.inventory
      .ofKind('batch/CronJob')
      .filter((job) => namespaceOf(job.manifest.object) === namespace);
    return [...(this.#workloadsIn.get(namespace) ?? []), ...cronJobs]
      .filter(({ manifest }) => usesClaim(manifest.object, claim.metadata.name))
      .map(({ step }) => step);
  }

  /** Any workload behind a Service makes it answer. Where we know of none, the Service alone has to do. */
  #workloadsBehind({ manifest: { object: service } }: Written): Written[] {
    return (this.#workloadsIn.get(namespaceOf(service)) ?? []).filter(
      ({ manifest: { object } }) => object.kind !== 'Job' && isBehindService(object, service),
    );
  }

  #backends(applied: Written): StepDraft[] {
    const backends = this.#workloadsBehind(applied);
    if (backends.length === 0) return [applied.step];
    return backends.map((backend) =>
      backend.step.unit === applied.step.unit
        ? this.#started(backend)
        : this.#add(applied, 'answer', [inherently(hasPod(this.inventory.refOf(backend.manifest)))]),
    );
  }

  #reconciledAfter(manifest: Manifest): Link[] {
    const { object } = manifest;
    if (engineServing(object.apiVersion)) return [];
    const uses = resourceWaitsOf(manifest);
    const controllers = this.#controllersOf(object);
    if (controllers.length === 0 || controllers.some(({ step }) => step.unit.type === 'given')) return uses;
    const target = this.inventory.refOf(manifest);
    const reason = { type: 'controller', target, manifests: [manifest], origin: originOf(manifest, 'kind') } as const;
    return [{ fact: controlled(object), role: 'wait', reason }, ...uses];
  }

  /** The catalogue's, else every workload whose RBAC may write the resource. */
  #controllersOf(type: ObjectType): Written[] {
    return remember(this.#knownControllers, groupKind(type), () => {
      const group = groupOf(type.apiVersion);
      const known = this.#workloads.filter(({ manifest }) => reconciles(manifest.object, group));
      // One that is scaled to zero counts only if there is no other, since something may scale it up.
      const running = known.filter(({ manifest }) => valueAt(manifest.object, 'spec', 'replicas') !== 0);
      if (known.length > 0) return running.length > 0 ? running : known;
      const plural = this.inventory.pluralOf(type);
      return this.#workloads.filter(({ manifest }) =>
        this.rbac.equips(manifest.object, ['update', 'patch'], group, [plural, `${plural}/status`]),
      );
    });
  }

  /** An APIService lists no kinds: it serves whatever its backend does. */
  #aggregatedApi(api: string): StepDraft[] {
    return this.inventory.ofKind(API_SERVICE).flatMap((applied) => {
      const { apiVersion, service } = aggregationOf(applied.manifest.object) ?? {};
      if (!service || typeOfApi(api).apiVersion !== apiVersion) return [];
      const [backed] = this.inventory.find(serviceRef(service));
      if (backed?.step.unit === applied.step.unit) return this.#backends(backed);
      return this.#add(applied, 'available', [inherently(answers(service), 'object')]);
    });
  }
}
