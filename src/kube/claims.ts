// Volume claims, and the class that each one gets.

import { LIMITS } from '../base/limits.ts';
import type { FieldPath, Json } from '../repo/json.ts';
import { listAt, objectAt, textAt, valueAt } from '../repo/json.ts';
import type { KubeObject, ObjectRef, ObjectType } from './object.ts';
import { groupKind, namespaceOf } from './object.ts';

export const DEFAULT_CLASS = 'storageclass.kubernetes.io/is-default-class';
export const STORAGE_CLASS: ObjectType = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' };

/** The annotation is older than the field, and wins over it. */
const CLASS_PATHS: readonly FieldPath[] = [
  ['metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class'],
  ['spec', 'storageClassName'],
];

const classPathOf = (claim: Json | undefined): FieldPath | undefined =>
  CLASS_PATHS.find((path) => textAt(claim, ...path) !== undefined);

/** A volume names its class in the same way. */
export function classOfClaim(claim: Json | undefined): string | undefined {
  const path = classPathOf(claim);
  return path && textAt(claim, ...path);
}

function templatePathsOf(object: KubeObject): FieldPath[] {
  const templates = object.kind === 'StatefulSet' ? listAt(object, 'spec', 'volumeClaimTemplates') : [];
  return templates.map((_, index) => ['spec', 'volumeClaimTemplates', index]);
}

/** Where a claim, or each template of a StatefulSet, is written. */
const claimPathsOf = (object: KubeObject): FieldPath[] =>
  object.kind === 'PersistentVolumeClaim' ? [[]] : templatePathsOf(object);

/** The classes that the claims of an object name, each with its field. */
export function classesNamedBy(object: KubeObject): (ObjectRef & { readonly path: FieldPath })[] {
  return claimPathsOf(object).flatMap((at) => {
    const claim = valueAt(object, ...at);
    const name = classOfClaim(claim);
    return name ? { ...STORAGE_CLASS, name, path: [...at, ...(classPathOf(claim) ?? [])] } : [];
  });
}

export function isReservedFor(volume: KubeObject, claim: KubeObject): boolean {
  const { name, namespace } = objectAt(volume, 'spec', 'claimRef');
  return name === claim.metadata.name && namespace === namespaceOf(claim);
}

/** The claims of an object that name no class and no volume. */
export function classlessClaimsOf(object: KubeObject): FieldPath[] {
  return claimPathsOf(object).filter((path) => {
    const claim = valueAt(object, ...path);
    return (classOfClaim(claim) ?? textAt(claim, 'spec', 'volumeName')) === undefined;
  });
}

/** The claims of a StatefulSet's present replicas, each with the path of its template. */
export function claimsMadeFor(object: KubeObject): { claim: KubeObject; path: FieldPath }[] {
  if (groupKind(object) !== 'apps/StatefulSet') return [];
  const first = Number(valueAt(object, 'spec', 'ordinals', 'start') ?? 0);
  const length = Math.min(Number(valueAt(object, 'spec', 'replicas') ?? 1), LIMITS.objectsPerBuild);
  return templatePathsOf(object).flatMap((path) => {
    const { metadata, spec } = objectAt(object, ...path);
    return Array.from({ length }, (_, index) => {
      const name = `${textAt(metadata, 'name')}-${object.metadata.name}-${first + index}`;
      const own = { ...objectAt(metadata), namespace: namespaceOf(object), name };
      return { claim: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: own, spec }, path };
    });
  });
}

/** The beta annotation still counts. */
export function isDefaultClass({ metadata }: KubeObject): boolean {
  return Object.entries(objectAt(metadata, 'annotations')).some(
    ([key, value]) => key.endsWith('/is-default-class') && String(value) !== 'false',
  );
}
