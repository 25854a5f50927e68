// What a wave, or the health of a whole Application, waits for.

import { remember } from '../../base/collections.ts';
import { operatorOf } from '../../catalog/controllers.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import { kindDefinedBy } from '../../kube/crd.ts';
import {
  annotationOf,
  groupKind,
  type KubeObject,
  type Manifest,
  namespaceOf,
  namespaceRef,
  originOf,
  refOf,
} from '../../kube/object.ts';
import { runsPods } from '../../kube/pod.ts';
import { Rbac } from '../../kube/rbac.ts';
import { serviceAt } from '../../kube/webhook.ts';
import { awaitAddressPool } from '../../model/address-pools.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import { answers, exists, type Fact, hasPod, milestone, reconciled } from '../../model/facts.ts';
import type { Applied, Inventory } from '../../model/inventory.ts';
import { after, awaitsHealth, following, inherently } from '../../model/links.ts';
import type { Link, StepDraft } from '../../model/types.ts';
import { textAt } from '../../repo/json.ts';
import { hasOption, isApplication, isDeployer, SKIP_DRY_RUN, syncsWith } from './api.ts';
import { type ArgoContext, childOf, installed, readsHealthy } from './context.ts';
import type { ApplicationNode, Deployer } from './load.ts';
import type { SyncTask } from './tasks.ts';
import { tasksIn } from './tasks.ts';
import { addDegradingNeeds, lastingDriftLinks, suspensionLinks } from './unhealthy.ts';
import type { ArgoUnit } from './unit.ts';
import { taskBehind, taskOf } from './unit.ts';
import { since } from './version.ts';

const needsAddress = (object: KubeObject): boolean =>
  groupKind(object) === 'networking.k8s.io/Ingress' ||
  (groupKind(object) === 'Service' && textAt(object, 'spec', 'type') === 'LoadBalancer');

/** The kinds whose health check is compiled into Argo CD. Any other kind has a Lua script, or no check. */
const CHECKED_IN_GO = new Set([
  'apps/Deployment',
  'apps/StatefulSet',
  'apps/DaemonSet',
  'apps/ReplicaSet',
  'Pod',
  'batch/Job',
  'PersistentVolumeClaim',
  'Service',
  'networking.k8s.io/Ingress',
  'autoscaling/HorizontalPodAutoscaler',
  'apiregistration.k8s.io/APIService',
]);

/** Makes `step` wait until these objects of `node` are healthy. */
export function awaitTasks(
  context: ArgoContext,
  node: ApplicationNode,
  step: StepDraft,
  tasks: readonly SyncTask[],
): void {
  for (const { manifest } of tasks) {
    if (!step.background && context.isJudged(node)) addDegradingNeeds(context, node, step, manifest);
    if (isDeployer(manifest.object)) step.links.push(...childLinks(context, node, manifest));
    else if (context.isJudged(node)) awaitObject(context, step, manifest);
  }
}

function awaitObject({ checks, cluster }: ArgoContext, step: StepDraft, manifest: Manifest): void {
  const { object } = manifest;
  const awaits = (fact?: Fact, doubt?: string): void => {
    const reason = { manifests: [manifest], origin: originOf(manifest, 'kind'), doubt };
    step.links.push(awaitsHealth(refOf(object), reason, fact));
  };
  const isOverridden = checks.isOverridden(object);
  if (!isOverridden) step.links.push(...suspensionLinks(manifest));
  if (runsPods(object)) {
    if (object.kind === 'DaemonSet' && textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete') return;
    awaits(undefined, isOverridden ? `argocd-cm has its own health check for ${object.kind}` : undefined);
  } else if (!CHECKED_IN_GO.has(groupKind(object))) {
    const check = checks.awaitsController(object);
    if (check) awaits(reconciled(refOf(object)), check.doubt);
  } else if (!isOverridden) {
    const service = object.kind === 'APIService' && serviceAt(object, 'spec', 'service');
    if (service) awaits(answers(service));
    if (object.kind === 'PersistentVolumeClaim') awaits();
    if (needsAddress(object)) cluster.later.push((inventory) => awaitAddress(cluster, inventory, step, manifest));
  }
}

function childLinks(context: ArgoContext, parent: Deployer, manifest: Manifest): Link[] {
  const child = childOf(context, parent, manifest);
  const { demands, doubt } = context.checks.application;
  if (!child || (isApplication(manifest.object) && demands === 'nothing')) return [];
  const fact = child.type === 'set' || demands === 'synced' ? installed(child) : readsHealthy(child);
  const reason = {
    manifests: [manifest],
    origin: originOf(manifest, 'metadata', 'name'),
    doubt: child.type === 'set' ? undefined : doubt,
  };
  const drift = context.checks.application.insistsOnSynced ? lastingDriftLinks(context, child, doubt) : [];
  return [{ ...awaitsHealth(refOf(manifest.object), reason, fact), category: undefined }, ...drift];
}

/**
 * The objects that have to be there before a child's own health reads Healthy. Up to 3.3 those are the ones with a
 * built-in check; since 3.4 whatever exists is enough, which is taken to be the first wave.
 */
export function tasksBehindHealth(
  { version, checks }: ArgoContext,
  { waves, manifest, manifests }: ApplicationNode,
): SyncTask[] {
  const counted = waves.map(({ tasks }) => tasks.filter(({ isHook }) => !isHook)).filter((tasks) => tasks.length > 0);
  const isChecked = ({ manifest: { object } }: SyncTask): boolean =>
    !isDeployer(object) && (CHECKED_IN_GO.has(groupKind(object)) || checks.isOverridden(object));
  // An object whose kind is not looked up beforehand can fail alone, and the rest then reads Healthy without it.
  const isSure = ({ manifest: { object } }: SyncTask): boolean =>
    isBuiltInGroup(object.apiVersion) ||
    isDeployer(object) ||
    !(hasOption(object, SKIP_DRY_RUN) || syncsWith(manifest.object, SKIP_DRY_RUN)) ||
    manifests.some((each) => kindDefinedBy(each.object) === groupKind(object));
  const sure = counted[0]?.filter(isSure) ?? [];
  const [first = [], checked] = [sure.length > 0 ? sure : counted[0], counted.flat().filter(isChecked)];
  const isNew = since(version, 304);
  if (isNew !== undefined) return isNew ? first : checked;
  const both = first.filter(isChecked);
  return both.length > 0 || checked.length === 0 ? both : first;
}

/** Adds the two ways in which a parent can see this Application as healthy. `writes` are the steps that apply its objects. */
export function addApplicationHealth(
  context: ArgoContext,
  node: ApplicationNode,
  unit: ArgoUnit,
  rendered: StepDraft,
  writes: ReadonlyMap<SyncTask, StepDraft>,
): void {
  const { cluster, checks, version } = context;
  const add = (title: string, fact: Fact, links: Link[]): StepDraft =>
    cluster.step(unit, title, links, { provides: [fact], background: true, free: true });
  const writesOf = (tasks: readonly SyncTask[]): StepDraft[] => tasks.flatMap((task) => writes.get(task) ?? []);
  const counts = ({ manifest }: SyncTask): boolean =>
    annotationOf(manifest.object, 'argocd.argoproj.io/ignore-healthcheck') !== 'true';
  const all = tasksIn(node.waves).filter(({ isHook }) => !isHook);
  const whole = add('is Synced and Healthy', installed(node), [rendered, ...writesOf(all)].map(after));
  awaitTasks(context, node, whole, all.filter(counts));
  if (checks.application.demands !== 'health') return;

  const some = tasksBehindHealth(context, node);
  const start = some.length > 0 || node.output.unseen.length > 0 ? [after(rendered)] : [];
  // Since 3.4 an object that could not be applied does not count, as long as another one could.
  const isLenient = since(version, 304) !== false && some.length > 0 && all.length > 1;
  const applied = isLenient ? [...writesOf(some).map(following), anyOf(writesOf(all))] : writesOf(some).map(after);
  const step = add('reads Healthy', readsHealthy(node), [...start, ...applied]);
  // A child Application that is still Missing does not count against its parent's health.
  const awaited = some.filter((task) => counts(task) && !isApplication(task.manifest.object));
  cluster.later.push((inventory) => {
    const present = awaited.filter(({ manifest }) => !isLenient || !hasLaterNamespace(inventory, unit, manifest));
    awaitTasks(context, node, step, present);
    // One that is there already, such as a shared Namespace, is enough before the first sync has applied anything.
    const shared = (isLenient ? all : [])
      .flatMap(({ manifest }) => (runsPods(manifest.object) ? [] : inventory.find(inventory.refOf(manifest))))
      .filter((copy) => copy.step.unit !== unit);
    if (shared.length > 0)
      add('reads Healthy before it syncs', readsHealthy(node), [
        after(rendered),
        anyOf(shared.map((copy) => copy.step)),
      ]);
  });
}

/** A wait for whichever of these steps succeeds first. */
function anyOf(steps: readonly StepDraft[]): Link {
  const fact = milestone();
  for (const { provides } of steps) provides.push(fact);
  return inherently(fact);
}

/** Whether the object's namespace comes only in a later wave of its Application's parent. */
function hasLaterNamespace(
  inventory: Inventory<StepDraft>,
  { parent, manifest }: ArgoUnit,
  { object }: Manifest,
): boolean {
  const [name, own] = [namespaceOf(object), parent && taskOf(parent, manifest)];
  if (!name || !parent || !own) return false;
  const copies = inventory.find(namespaceRef(name));
  return copies.length > 0 && copies.every(({ step }) => (taskBehind(parent, step)?.wave ?? own.wave) > own.wave);
}

const addressers = new WeakMap<Inventory, { ingress: Applied[]; balancer: Applied[] }>();

/** An Ingress or a LoadBalancer Service is Progressing until a controller gives it an address. */
function awaitAddress(
  cluster: ClusterBuilder,
  inventory: Inventory<StepDraft>,
  step: StepDraft,
  manifest: Manifest,
): void {
  awaitAddressPool(cluster, inventory, step, manifest);
  const { ingress, balancer } = remember(addressers, inventory, () => {
    const rbac = new Rbac(inventory.all.map((each) => each.manifest.object));
    const workloads = inventory.all.filter(
      (each) => runsPods(each.manifest.object) && each.manifest.object.kind !== 'Job',
    );
    const addresses = (each: Applied): string | undefined => operatorOf(each.manifest.object)?.addresses;
    const writesStatus = ({ manifest: { object } }: Applied): boolean =>
      rbac.equips(object, ['update', 'patch'], 'networking.k8s.io', ['ingresses/status']) &&
      !rbac.equips(object, ['update'], 'any.example', ['any']);
    return {
      ingress: workloads.filter((each) => addresses(each) === 'Ingress' || writesStatus(each)),
      balancer: workloads.filter((each) => addresses(each) === 'Service'),
    };
  });
  const { object } = manifest;
  const className = textAt(object, 'spec', 'ingressClassName');
  const classRef = { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', name: className ?? '' };
  const classUnits = inventory.find(classRef).map((each) => each.step.unit);
  const isOfClass = classUnits.length > 0;
  const candidates = object.kind === 'Ingress' ? ingress : balancer;
  const controllers = candidates.filter((each) => (isOfClass ? classUnits.includes(each.step.unit) : !className));
  const doubt = isOfClass ? undefined : 'the platform may give it an address by itself';
  const reason = { manifests: [manifest], origin: originOf(manifest, 'kind'), purpose: 'address', doubt };
  const waits = (fact: Fact): void => void step.links.push(awaitsHealth(refOf(object), reason, fact));
  if (isOfClass) waits(exists(classRef));
  if (controllers.length === 0) return;
  const fact = milestone();
  waits(fact);
  for (const { manifest: subject, step: source } of controllers) {
    const links = [inherently(hasPod(inventory.refOf(subject)))];
    const traits = { provides: [fact], background: true, free: true, subject };
    cluster.step(source.unit, `has ${subject.object.metadata.name} hand out addresses`, links, traits);
  }
}
