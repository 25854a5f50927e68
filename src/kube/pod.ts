import type { Json } from '../repo/json.ts';
import { type FieldPath, type JsonObject, listAt, objectAt, textAt, valueAt } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import { currentVersionOf } from './built-in.ts';
import type { Manifest } from './object.ts';
import { groupKind, type KubeObject, namespaceOf, originOf } from './object.ts';
import { hasLabels } from './selector.ts';

const IN_SPEC = ['spec', 'template'];

const TEMPLATE_PATHS = new Map<string, FieldPath>([
  ['Pod', []],
  ['ReplicationController', IN_SPEC],
  ['apps/Deployment', IN_SPEC],
  ['apps/StatefulSet', IN_SPEC],
  ['apps/DaemonSet', IN_SPEC],
  ['apps/ReplicaSet', IN_SPEC],
  ['batch/Job', IN_SPEC],
  ['batch/CronJob', ['spec', 'jobTemplate', ...IN_SPEC]],
]);

/** Where a workload keeps its Pod's `metadata` and `spec`; undefined for anything else. */
export function podTemplatePath(object: KubeObject): FieldPath | undefined {
  return TEMPLATE_PATHS.get(groupKind(object));
}

export function podOf(workload: KubeObject): JsonObject {
  return objectAt(workload, ...(podTemplatePath(workload) ?? []));
}

export function imagesOf(workload: KubeObject): string[] {
  return listAt(podOf(workload), 'spec', 'containers').flatMap((container) => textAt(container, 'image') ?? []);
}

/** Init containers first. */
export function containersOf(workload: KubeObject): Json[] {
  return ['initContainers', 'containers'].flatMap((list) => listAt(podOf(workload), 'spec', list));
}

/** The types of volume, besides hostPath, that the restricted Pod Security level refuses. */
export const RESTRICTED_VOLUMES: readonly string[] = `gcePersistentDisk awsElasticBlockStore gitRepo nfs iscsi glusterfs
  rbd flexVolume cinder cephfs flocker fc azureFile vsphereVolume quobyte azureDisk photonPersistentDisk portworxVolume
  scaleIO storageos`.split(/\s+/);

/** A workload that starts a Pod as soon as it is created. */
export function runsPods(object: KubeObject): boolean {
  if (!podTemplatePath(object) || object.kind === 'CronJob') return false;
  return valueAt(object, 'spec', 'replicas') !== 0 && valueAt(object, 'spec', 'suspend') !== true;
}

export interface PodReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly path: FieldPath;
  /** The API server refuses the Pod without it. The others only keep it from starting. */
  readonly atAdmission?: boolean;
  /** The Pod may start without it. */
  readonly optional?: boolean;
  /** A volume that no container mounts. The kubelet skips it, unless a webhook adds a mount. */
  readonly unmounted?: boolean;
  /** The fields that name a key which it must have. */
  readonly keys?: readonly FieldPath[];
}

/** The Pod does not start without it. */
export const isRequired = ({ optional, unmounted }: PodReference): boolean => !optional && !unmounted;

/** The objects that a workload's Pod names. */
export function podReferences(workload: KubeObject): PodReference[] {
  const spec = [...(podTemplatePath(workload) ?? []), 'spec'];
  const found: PodReference[] = [];
  const add = (kind: string, holder: FieldPath, key: string, traits?: Partial<PodReference>): void => {
    const name = textAt(workload, ...holder, key);
    if (!name || valueAt(workload, ...holder, 'optional') === true) return;
    const listed = holder.includes('volumes') && kind !== 'PersistentVolumeClaim' ? items(...holder, 'items') : [];
    const keys = (holder.includes('valueFrom') ? [holder] : listed).map((each) => [...each, 'key']);
    found.push({ apiVersion: currentVersionOf(kind) ?? 'v1', kind, name, path: [...holder, key], keys, ...traits });
  };
  const items = (...path: FieldPath): FieldPath[] => listAt(workload, ...path).map((_, index) => [...path, index]);

  add('ServiceAccount', spec, 'serviceAccountName', { atAdmission: true });
  add('PriorityClass', spec, 'priorityClassName', { atAdmission: true });
  add('RuntimeClass', spec, 'runtimeClassName', { atAdmission: true });
  for (const secret of items(...spec, 'imagePullSecrets')) add('Secret', secret, 'name', { optional: true });
  const containers = [...items(...spec, 'initContainers'), ...items(...spec, 'containers')];
  const mounted = containers
    .flatMap((container) => listAt(workload, ...container, 'volumeMounts'))
    .map((mount) => textAt(mount, 'name'));
  for (const container of containers) {
    for (const variable of items(...container, 'env')) {
      add('Secret', [...variable, 'valueFrom', 'secretKeyRef'], 'name');
      add('ConfigMap', [...variable, 'valueFrom', 'configMapKeyRef'], 'name');
    }
    for (const source of items(...container, 'envFrom')) {
      add('Secret', [...source, 'secretRef'], 'name');
      add('ConfigMap', [...source, 'configMapRef'], 'name');
    }
  }
  for (const volume of items(...spec, 'volumes')) {
    add('PersistentVolumeClaim', [...volume, 'persistentVolumeClaim'], 'claimName');
    // An outline shows neither names nor mounts.
    const name = textAt(workload, ...volume, 'name');
    const traits = { unmounted: name !== undefined && !mounted.includes(name) };
    add('Secret', [...volume, 'secret'], 'secretName', traits);
    add('ConfigMap', [...volume, 'configMap'], 'name', traits);
    for (const source of items(...volume, 'projected', 'sources')) {
      add('Secret', [...source, 'secret'], 'name', traits);
      add('ConfigMap', [...source, 'configMap'], 'name', traits);
    }
  }
  return found;
}

/** By name, or as one of the claims that a StatefulSet derives from a template. */
export function usesClaim(workload: KubeObject, claim: string): boolean {
  const stem = claim.replace(/-\d+$/, '');
  return (
    podReferences(workload).some(({ kind, name }) => kind === 'PersistentVolumeClaim' && name === claim) ||
    listAt(workload, 'spec', 'volumeClaimTemplates').some(
      (template) => `${textAt(template, 'metadata', 'name')}-${workload.metadata.name}` === stem,
    )
  );
}

/** A workload whose Pods cannot start without some object, and the line that names that. */
export interface PodUse {
  readonly manifest: Manifest;
  readonly origin: Origin;
}

export function podUseOf({ object }: Manifest, workloads: readonly Manifest[]): PodUse | undefined {
  for (const manifest of workloads) {
    if (!runsPods(manifest.object) || namespaceOf(manifest.object) !== namespaceOf(object)) continue;
    const reference = podReferences(manifest.object).find(
      (each) => each.kind === object.kind && each.name === object.metadata.name && isRequired(each),
    );
    if (reference) return { manifest, origin: originOf(manifest, ...reference.path) };
  }
  return undefined;
}

/** A Service with no selector has no Pod behind it. */
export function isBehindService(workload: KubeObject, service: KubeObject): boolean {
  const selector = objectAt(service, 'spec', 'selector');
  return (
    Object.keys(selector).length > 0 &&
    namespaceOf(workload) === namespaceOf(service) &&
    hasLabels(objectAt(podOf(workload), 'metadata', 'labels'), selector)
  );
}
