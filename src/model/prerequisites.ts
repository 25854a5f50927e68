import { reconciles } from '../catalog/controllers.ts';
import { reconciliationOf, SEALED_RESOURCES } from '../catalog/entries.ts';
import { useObject } from '../catalog/entry.ts';
import { pluralOf } from '../kube/built-in.ts';
import { classesNamedBy } from '../kube/claims.ts';
import {
  describe,
  groupKind,
  groupOf,
  type KubeObject,
  labelOf,
  namespaceOf,
  type ObjectRef,
  originOf,
} from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import { podReferences, podTemplatePath, runsPods } from '../kube/pod.ts';
import type { Rbac } from '../kube/rbac.ts';
import type { FieldPath } from '../repo/json.ts';
import { referenceIn } from './admission.ts';
import type { Applied, Inventory } from './inventory.ts';
import { isWritten } from './inventory.ts';
import { needsObject } from './links.ts';
import type { Dangling, Link, Prerequisite, Unit } from './types.ts';
import { resourceWaitsOf, volumeWaitsOf } from './waits.ts';

type Reference = ObjectRef & { readonly path: FieldPath };

/** Secrets, ConfigMaps and classes that applied objects name and nothing creates, whether or not anything waits. */
export function unmetReferences(inventory: Inventory, rbac: Rbac, isMet: (link: Link) => boolean): Prerequisite[] {
  return inventory.all.filter(isWritten).flatMap(({ manifest, step: { unit } }) => {
    return referencesOf(manifest.object).flatMap(({ path, ...target }) => {
      const link = needsObject(target, { manifests: [manifest] });
      if (!link.byHand || inventory.find(target).length > 0 || isMet(link)) return [];
      if (manifest.generated && mayCreateItself(unit, target, rbac)) return [];
      const user = inventory.refOf(manifest);
      return [{ target, unit, user, purpose: describe(user), origin: originOf(manifest, ...path) }];
    });
  });
}

/** The private keys that encrypted resources were made for. A new controller makes a new key, which opens none of them. */
export function keysToRestore(inventory: Inventory, isMet: (link: Link) => boolean): Prerequisite[] {
  return SEALED_RESOURCES.flatMap(([type, { name, label, symptom }]) => {
    const sealed = inventory.ofKind(type).find(isWritten);
    const isKey = ({ manifest: { object } }: Applied): boolean =>
      !!labelOf(object, label) || object.metadata.name.startsWith(name);
    if (!sealed || inventory.ofKind('Secret').some(isKey)) return [];
    const { manifest, step } = sealed;
    const controller = controllerOf(inventory, type);
    // A controller that is there from the start has its key.
    if (controller?.step.unit.type === 'given') return [];
    const target = {
      apiVersion: 'v1',
      kind: 'Secret',
      namespace: controller && namespaceOf(controller.manifest.object),
      name,
    };
    if (isMet(needsObject(target, { manifests: [manifest] }))) return [];
    const purpose = `every ${manifest.object.kind} (the old cluster's key, under any name, labelled ${label})`;
    return [{ target, unit: step.unit, purpose, symptom, origin: originOf(manifest, 'kind') }];
  });
}

/** The needs of custom resources and CSI volumes for custom resources, such as an issuer or a store, that nothing creates. */
export function danglingReferences(inventory: Inventory, isMet: (link: Link) => boolean): Dangling[] {
  const isDangling = (link: Link): boolean => {
    const target = link.reason?.target;
    return !!target && !link.byHand && !isOpaque(target.name) && inventory.find(target).length === 0 && !isMet(link);
  };
  return inventory.all.filter(isWritten).flatMap(({ manifest, step }) => {
    return (runsPods(manifest.object) ? volumeWaitsOf(manifest) : resourceWaitsOf(manifest))
      .filter(isDangling)
      .map((link) => ({ step, link }));
  });
}

/** Charts often make their own certificates and settings at run time. */
function mayCreateItself({ manifests, manifest }: Unit, { kind, name }: ObjectRef, rbac: Rbac): boolean {
  return (
    manifests.some(({ object }) => podTemplatePath(object) && rbac.equips(object, ['create'], '', [pluralOf(kind)])) &&
    !JSON.stringify(manifest?.object.spec ?? '').includes(`"${name}"`)
  );
}

export function referencesOf(object: KubeObject): Reference[] {
  const type = groupKind(object);
  if (type === 'PersistentVolumeClaim') return classesNamedBy(object);
  if (type === 'networking.k8s.io/Ingress')
    return useObject(object, ['spec', 'ingressClassName'], object.apiVersion, 'IngressClass');
  if (!podTemplatePath(object)) return [...(reconciliationOf(object)?.uses ?? [])];
  return [
    ...podReferences(object).map((reference) => ({
      ...referenceIn(namespaceOf(object), reference),
      path: reference.path,
    })),
    ...classesNamedBy(object),
  ];
}

/** The Deployment that the catalogue knows to handle a `group/Kind`. */
export function controllerOf(inventory: Inventory, type: string): Applied | undefined {
  return inventory.ofKind('apps/Deployment').find(({ manifest }) => reconciles(manifest.object, groupOf(type)));
}
