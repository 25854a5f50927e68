// Volume claims, and the class that each one gets.

import { LIMITS } from '../base/limits.ts';
import type { FieldPath, Json } from '../repo/json.ts';
import { listAt, objectAt, textAt, valueAt } from '../repo/json.ts';
import type { KubeObject } from './object.ts';
import { groupKind, namespaceOf } from './object.ts';

/** The annotation is older than the field, and wins over it. */
export function classOfClaim(claim: Json | undefined): string | undefined {
  return (
    textAt(claim, 'metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class') ??
    textAt(claim, 'spec', 'storageClassName')
  );
}

function templatePathsOf(object: KubeObject): FieldPath[] {
  const templates = object.kind === 'StatefulSet' ? listAt(object, 'spec', 'volumeClaimTemplates') : [];
  return templates.map((_, index) => ['spec', 'volumeClaimTemplates', index]);
}

/** The claims of an object that name no class and no volume. */
export function classlessClaimsOf(object: KubeObject): FieldPath[] {
  return (object.kind === 'PersistentVolumeClaim' ? [[]] : templatePathsOf(object)).filter((path) => {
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
