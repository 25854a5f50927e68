import { annotationOf, type KubeObject, labelOf, type ObjectRef, type ObjectType } from '../../kube/object.ts';
import { isA, RESOURCE_SET } from './api.ts';

export const PRUNE = 'kustomize.toolkit.fluxcd.io/prune';

/** Flux reads these as a label or an annotation, in any case. */
export function hasMarker(
  object: KubeObject,
  name: string,
  value: string,
  prefix = 'kustomize.toolkit.fluxcd.io',
): boolean {
  const key = `${prefix}/${name}`;
  return [labelOf(object, key), annotationOf(object, key)].some((text) => text?.toLowerCase() === value);
}

/** Flux never creates it. */
export function isSkipped(object: KubeObject): boolean {
  return hasMarker(object, 'reconcile', 'disabled') || hasMarker(object, 'ssa', 'ignore');
}

/** Flux Operator does not read the marks of kustomize-controller. */
export const isSkippedBy = (applier: KubeObject | undefined, object: KubeObject): boolean =>
  !(applier && isA(RESOURCE_SET, applier)) && isSkipped(object);

/** Flux creates it, and never updates it. */
export const isCreatedOnce = (object: KubeObject): boolean => hasMarker(object, 'ssa', 'ifnotpresent');

export const isPruneDisabled = (object: KubeObject): boolean => hasMarker(object, 'prune', 'disabled');

/** The unit of this type that the labels `PREFIX/name` and `PREFIX/namespace` of a live object name. */
export function labelledOwnerOf(object: KubeObject, prefix: string, type: ObjectType): ObjectRef | undefined {
  const name = labelOf(object, `${prefix}/name`);
  return name ? { ...type, namespace: labelOf(object, `${prefix}/namespace`), name } : undefined;
}

/** It is one of the objects that installing Flux creates. */
export const isPartOfFlux = (object: KubeObject): boolean => labelOf(object, 'app.kubernetes.io/part-of') === 'flux';
