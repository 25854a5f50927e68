import { volumeUsesOf } from '../catalog/csi-volumes.ts';
import { reconciliationOf } from '../catalog/entries.ts';
import { isBuiltInGroup } from '../kube/built-in.ts';
import { classesNamedBy } from '../kube/claims.ts';
import type { Manifest } from '../kube/object.ts';
import { originOf } from '../kube/object.ts';
import { reconciled } from './facts.ts';
import { needsObject } from './links.ts';
import type { Link } from './types.ts';

/** What a workload's Pod waits for through its CSI volumes. */
export function volumeWaitsOf(manifest: Manifest): Link[] {
  return volumeUsesOf(manifest.object).map(({ target, path, driver }) => {
    const link = needsObject(target, {
      manifests: [manifest],
      origin: originOf(manifest, ...path),
      purpose: 'Pod',
      clusterError: driver.errorFor(target),
      doubt: 'that shows only once the CSI driver runs',
    });
    return { ...link, role: 'wait', fact: driver.awaitsReady ? reconciled(target) : link.fact };
  });
}

/** What a claim, or a StatefulSet's claims, wait for. */
export function classWaitsOf(manifest: Manifest): Link[] {
  return classesNamedBy(manifest.object).map(({ path, ...target }) => ({
    ...needsObject(target, { manifests: [manifest], origin: originOf(manifest, ...path), purpose: 'volume' }),
    role: 'wait',
  }));
}

/** What the controller of a custom resource waits for. */
export function resourceWaitsOf(manifest: Manifest): Link[] {
  const { object } = manifest;
  return (reconciliationOf(object)?.uses ?? []).map(({ path, ...target }) => {
    const link = needsObject(target, {
      manifests: [manifest],
      origin: originOf(manifest, ...path),
      purpose: object.kind,
    });
    if (isBuiltInGroup(target.apiVersion)) return { ...link, role: 'wait', byHand: link.byHand && 'circular' };
    return { ...link, role: 'wait', fact: reconciled(target) };
  });
}
