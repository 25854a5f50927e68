// Who made the CRDs, webhooks, namespaces and classes that the repository does not: the platform, or an operator.
// What neither made was made by hand, as far as we know, and is never recorded.

import { remember, uniqueBy } from '../../base/collections.ts';
import { resourceEntryOf } from '../../catalog/entries.ts';
import { hasSystemMark, isNamedByPlatform, isSystemMade } from '../../catalog/makers.ts';
import { hasAddOns, platformHas, platformObjects, platformServing } from '../../catalog/platforms/index.ts';
import { essenceOfResource } from '../../catalog/resource-essence.ts';
import { aggregationOf } from '../../kube/api-service.ts';
import { isBuiltIn, isBuiltInGroup, pluralOf } from '../../kube/built-in.ts';
import { definitionOf, kindDefinedBy } from '../../kube/crd.ts';
import type { KubeObject, ObjectRef, ObjectType } from '../../kube/object.ts';
import { annotationOf, apiOf, describe, groupKind, groupOf, keyOf, namespaceOf, refOf } from '../../kube/object.ts';
import { imagesOf, runsPods } from '../../kube/pod.ts';
import { Rbac } from '../../kube/rbac.ts';
import { serviceAt, serviceRef } from '../../kube/webhook.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import { type Inventory, isWritten } from '../../model/inventory.ts';
import { RELEASE_NAME, RELEASE_NAMESPACE } from '../../render/chart.ts';
import type { RecordedCluster, RecordedOperator } from '../../render/lock/live.ts';
import { operatorKeyOf } from '../../render/lock/live.ts';
import { listAt, objectAt, valueAt } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';
import { releaseRef } from '../../tools/helm/install/command-line.ts';
import { programsOf } from '../audit/uses.ts';
import { writersOf } from '../audit/writers.ts';
import { DEFINITIONS, NAMESPACES, WEBHOOK_CONFIGURATIONS } from '../discovery.ts';
import type { Found, LiveObjects } from '../live-objects.ts';
import { compare } from './compare.ts';
import { outlineOf } from './storable.ts';

const typesOf = (apiVersion: string, ...kinds: string[]): ObjectType[] => kinds.map((kind) => ({ apiVersion, kind }));
const FOUNDATIONS = [DEFINITIONS, NAMESPACES];
const CLASSES = [
  ...typesOf('storage.k8s.io/v1', 'StorageClass'),
  ...typesOf('networking.k8s.io/v1', 'IngressClass'),
  ...typesOf('node.k8s.io/v1', 'RuntimeClass'),
  ...typesOf('scheduling.k8s.io/v1', 'PriorityClass'),
];
/** Many programs have these names, so such a field manager does not tell which. */
const COMMON_PROGRAM = /^(manager|operator|controller|controller-manager|main|app|server|webhook)$/;
const MOST_OWNERS = 5;

const creatorOf = (object: KubeObject): string | undefined => writersOf(object).creator?.manager;
const byName = (left: KubeObject, right: KubeObject): number =>
  byteOrder(describe(refOf(left)), describe(refOf(right)));

/** Tells what the platform made. A person can install the same chart, or apply a copy with the same labels. */
async function platformTest(objects: LiveObjects): Promise<(object: KubeObject) => boolean> {
  const platform = platformServing(objects.kinds.map(({ apiVersion }) => groupOf(apiVersion))) ?? '';
  // Some distributions install their own components as releases.
  const installers = await objects.listAll(objects.kinds.filter((kind) => resourceEntryOf(kind).release));
  const packaged = installers.flatMap((each) =>
    isSystemMade(each, creatorOf(each) ?? 'unknown') ? (resourceEntryOf(each).release?.(each) ?? []) : [],
  );
  const isPackaged = (object: KubeObject): boolean => {
    const [name, namespace] = [annotationOf(object, RELEASE_NAME), annotationOf(object, RELEASE_NAMESPACE)];
    const group = definitionOf(object)?.group;
    return (
      !!name &&
      !!group &&
      namespace === 'kube-system' &&
      (packaged.some((each) => each.name === name) || isNamedByPlatform(platform, releaseRef(namespace, name))) &&
      platformHas(platform, { apiVersion: `${group}/v1`, kind: definitionOf(object)?.kind ?? '', name })
    );
  };
  // The add-on manager of a hosted platform applies its objects as a person does, and people copy its classes.
  const classes = new Set(platformObjects(platform)?.map((each) => keyOf(refOf(each))));
  const isAddOn = (object: KubeObject): boolean =>
    hasAddOns(platform) && (!CLASSES.some(({ kind }) => kind === object.kind) || classes.has(keyOf(refOf(object))));
  return (object) => {
    const { manager = 'unknown', type = 'program' } = writersOf(object).creator ?? {};
    const isMarked = hasSystemMark(object) && (type === 'program' || (type === 'person' && isAddOn(object)));
    return isSystemMade(object, manager) || isMarked || isPackaged(object);
  };
}

export async function platformOf(
  objects: LiveObjects,
  { inventory }: ClusterModel,
): Promise<Pick<RecordedCluster, 'apis' | 'objects'>> {
  const isPlatforms = await platformTest(objects);
  const made = (await objects.listAll([...FOUNDATIONS, ...CLASSES])).filter(
    (object) => isPlatforms(object) && inventory.find(refOf(object)).length === 0,
  );

  const services = await objects.listAll(typesOf('apiregistration.k8s.io/v1', 'APIService'));
  const isOwn = ({ apiVersion }: ObjectType): boolean => {
    const service = services.find((each) => aggregationOf(each)?.apiVersion === apiVersion);
    return service ? isPlatforms(service) : isBuiltInGroup(apiVersion);
  };
  const defined = new Set((await objects.list(DEFINITIONS))?.map(kindDefinedBy));
  const apis = objects.kinds.filter((type) => !isBuiltIn(type) && !defined.has(groupKind(type)) && isOwn(type));
  return { apis: apis.map(apiOf).sort(), objects: made.sort(byName).map(outlineOf) };
}

interface Running {
  readonly written: KubeObject;
  readonly live: KubeObject;
}

export async function operatorsOf(
  objects: LiveObjects,
  { inventory }: ClusterModel,
): Promise<{ operators: RecordedOperator[]; leftOut: string[] }> {
  const applied = inventory.all.filter(isWritten).map(({ manifest }) => manifest.object);
  const pairs = await Promise.all(
    applied.filter(runsPods).map(async (written) => ({ written, live: await objects.get(refOf(written)) })),
  );
  const workloads = pairs.flatMap(({ written, live }) => (typeof live === 'string' ? [] : { written, live }));
  const rbac = new Rbac(applied);
  const unexplained = (await objects.listAll([...FOUNDATIONS, ...WEBHOOK_CONFIGURATIONS])).filter(
    (object) => inventory.find(refOf(object)).length === 0 && writersOf(object).creator?.type === 'program',
  );
  const made = new Map<KubeObject, { live: KubeObject; objects: KubeObject[] }>();
  for (const object of unexplained.sort(byName)) {
    const maker = (await ownerOf(object, objects, inventory)) ?? workloadBehind(object, workloads, rbac);
    const outlines = maker && (await outlinesOf(object, objects, inventory));
    if (maker && outlines?.length)
      remember(made, maker.written, () => ({ live: maker.live, objects: [] })).objects.push(...outlines);
  }
  const [operators, leftOut]: [RecordedOperator[], string[]] = [[], []];
  for (const [written, { live, objects: registered }] of made) {
    const operator = describe(inventory.scoped(refOf(written)));
    const differs = runsPods(written)
      ? imagesOf(written).some((image) => !imagesOf(live).includes(image))
      : compare(written.spec, live.spec, true).differsAt;
    if (differs)
      leftOut.push(`${operator}: the cluster runs it with ${runsPods(written) ? 'other images' : 'another spec'}`);
    else
      operators.push({
        operator,
        inputs: operatorKeyOf(written),
        objects: uniqueBy(registered, (each) => keyOf(refOf(each))),
      });
  }
  return { operators, leftOut };
}

/** The nearest of its owners that the repository applies. */
async function ownerOf(object: KubeObject, objects: LiveObjects, inventory: Inventory): Promise<Running | undefined> {
  let at: Found = object;
  for (let depth = 0; depth < MOST_OWNERS && typeof at !== 'string'; depth++) {
    const { apiVersion, kind, name } = objectAt(at.metadata, 'ownerReferences', 0);
    if (!name) return undefined;
    const ref: ObjectRef = {
      apiVersion: `${apiVersion}`,
      kind: `${kind}`,
      name: `${name}`,
      namespace: namespaceOf(at),
    };
    at = await objects.get(ref);
    const written = inventory.find(ref).find(isWritten)?.manifest.object;
    if (written && typeof at !== 'string')
      return isBuiltInGroup(written.apiVersion) ? undefined : { written, live: at };
  }
  return undefined;
}

/** A client's field manager is the name of its program, unless it chooses one. The workload must have the right too. */
function workloadBehind(object: KubeObject, workloads: readonly Running[], rbac: Rbac): Running | undefined {
  const manager = creatorOf(object) ?? '';
  const [group, resource] = [groupOf(object.apiVersion), pluralOf(object.kind)];
  const definition = definitionOf(object);
  const candidates = workloads.filter(({ written, live }) => {
    const isItsKind = !!definition && rbac.equips(written, ['watch', 'update'], definition.group, [definition.plural]);
    return (
      programsOf(live).includes(manager) &&
      rbac.equips(written, ['create'], group, [resource]) &&
      (!COMMON_PROGRAM.test(manager) || isItsKind)
    );
  });
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** A webhook comes with the Service behind it, which the operator may have made too. */
async function outlinesOf(object: KubeObject, objects: LiveObjects, inventory: Inventory): Promise<KubeObject[]> {
  const refs = listAt(object, 'webhooks')
    .flatMap((each) => serviceAt(each, 'clientConfig', 'service') ?? [])
    .map(serviceRef);
  const services = await Promise.all(
    refs.filter((ref) => inventory.find(ref).length === 0).map((ref) => objects.get(ref)),
  );
  const isOperators = (service: Found): service is KubeObject =>
    typeof service !== 'string' && writersOf(service).creator?.type === 'program';
  const selecting = ({ apiVersion, kind, metadata: { name, namespace }, spec }: KubeObject): KubeObject =>
    essenceOfResource({
      apiVersion,
      kind,
      metadata: { name, namespace },
      spec: { selector: valueAt(spec, 'selector') },
    });
  return services.every(isOperators) ? [...services.map(selecting), outlineOf(object)] : [];
}
