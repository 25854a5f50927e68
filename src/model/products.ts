// What controllers add to the cluster after the engine has applied their objects.

import { operatorOf } from '../catalog/controllers.ts';
import { ENGINE_IMAGE, engineServing, INSTALLERS } from '../catalog/engines.ts';
import { reconciliationOf, resourceEntryOf } from '../catalog/entries.ts';
import { isBuiltInGroup } from '../kube/built-in.ts';
import {
  describe,
  groupKind,
  keyOf,
  keyOfManifest,
  type Manifest,
  namespaceOf,
  originOf,
  refOf,
} from '../kube/object.ts';
import { imagesOf, runsPods } from '../kube/pod.ts';
import type { Rbac } from '../kube/rbac.ts';
import { type ClusterBuilder, mayProvide, standIns } from './builder.ts';
import { handled, hasPod } from './facts.ts';
import { after, inherently } from './links.ts';
import type { Category, Link, StepDraft } from './types.ts';

export function addProducts(cluster: ClusterBuilder, rbac: Rbac): void {
  const followed = new Set(cluster.units.flatMap(({ ref }) => (ref ? keyOf(ref) : [])));
  // Steps added here are visited too: a product can have products.
  for (const step of cluster.steps) {
    for (const manifest of step.applies) {
      const { object } = manifest;
      if (!step.background) addRecordedProducts(cluster, step, manifest);
      if (runsPods(object)) addWorkloadProducts(cluster, step, manifest, rbac);
      else if (INSTALLERS.has(groupKind(object))) {
        if (!followed.has(keyOfManifest(manifest))) addInstaller(cluster, step, manifest);
      } else if (!isBuiltInGroup(object.apiVersion) && !engineServing(object.apiVersion)) {
        addResourceProducts(cluster, step, manifest);
      }
    }
  }
}

function background(
  cluster: ClusterBuilder,
  source: StepDraft,
  subject: Manifest,
  what: string,
  links: Link[],
  applies: Manifest[] = [],
): StepDraft {
  const traits = { applies, looksUp: [], subject, background: true, free: true, doubt: source.doubt };
  return cluster.step(source.unit, `has ${describe(refOf(subject.object))} ${what}`, links, traits);
}

/** What it was seen to have created on a running cluster. */
function addRecordedProducts(cluster: ClusterBuilder, source: StepDraft, manifest: Manifest): void {
  const registered = cluster.seen?.registeredBy(manifest.object) ?? [];
  if (registered.length === 0) return;
  const ref = refOf(manifest.object);
  const links =
    source.unit.type === 'given' ? [] : [inherently(runsPods(manifest.object) ? hasPod(ref) : handled(ref))];
  background(cluster, source, manifest, 'register its APIs', links, standIns(registered, originOf(manifest, 'kind')));
}

function addWorkloadProducts(cluster: ClusterBuilder, source: StepDraft, manifest: Manifest, rbac: Rbac): void {
  const { object } = manifest;
  const running = source.unit.type === 'given' ? [] : [inherently(hasPod(refOf(object)))];
  const operator = operatorOf(object);
  if (operator) {
    const registered = standIns(operator.registers, originOf(manifest, 'kind'));
    if (registered.length > 0) background(cluster, source, manifest, 'register its APIs', running, registered);
    return;
  }
  const categories: Category[] = [];
  if (rbac.equips(object, ['create'], 'apiextensions.k8s.io', ['customresourcedefinitions'])) categories.push('kind');
  if (rbac.equips(object, ['create'], '', ['namespaces'])) categories.push('namespace');
  if (categories.length === 0 || imagesOf(object).some((image) => ENGINE_IMAGE.test(image))) return;
  const what = categories[0] === 'kind' ? 'CRDs' : 'namespaces';
  const step = background(cluster, source, manifest, `create ${what}, as its RBAC allows`, running);
  mayProvide(step, `${describe(refOf(object))}, which may create ${what}`, categories, { able: true });
}

function addResourceProducts(cluster: ClusterBuilder, source: StepDraft, manifest: Manifest): void {
  const ref = refOf(manifest.object);
  if (resourceEntryOf(ref).createsNothing) return;
  const work = reconciliationOf(manifest.object);
  if (work && work.creates.length > 0) {
    const products = standIns(work.creates, originOf(manifest, 'kind'));
    background(cluster, source, manifest, 'create its objects', [inherently(handled(ref))], products);
  }
  // Any controller may create workloads, Services and claims for its resource.
  const step = background(cluster, source, manifest, 'worked on', [after(source)]);
  const name = describe({ ...ref, namespace: namespaceOf(manifest.object) });
  mayProvide(step, `the controller of ${name}`, work?.installsUnknownKinds ? ['kind', 'object'] : ['object'], {
    able: work?.installsUnknownKinds,
    isClusterWork: !work?.installsUnknownKinds,
  });
  const mayCreate = work?.mayCreateNamespace;
  if (mayCreate)
    mayProvide(step, `the controller of ${name}`, ['namespace'], { has: (target) => mayCreate(target.name) });
}

function addInstaller(cluster: ClusterBuilder, source: StepDraft, manifest: Manifest): void {
  if (source.unit.type === 'given') return;
  const step = background(cluster, source, manifest, 'installed', [after(source)]);
  const what = describe(refOf(manifest.object));
  cluster.cannotSee(step, { what, why: `it is not run by ${cluster.engine}`, origin: originOf(manifest, 'kind') });
}
