// CreateNamespace looks for the namespace, and applies it a moment later. By then another Application may have made it.

import { groupKind, type KubeObject, refOf } from '../../kube/object.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import { exists } from '../../model/facts.ts';
import type { Applied, Inventory } from '../../model/inventory.ts';
import { isDeclared } from '../../model/preinstalled.ts';
import type { Defect } from '../../model/types.ts';
import { valueAt } from '../../repo/json.ts';
import { overwrittenNamespaceDefect } from '../../rules/two-owners.ts';
import { hasOption, healsItself, REPLACE, writeModeOf } from './api.ts';
import { waitingFor } from './errors.ts';
import { isHook } from './tasks.ts';
import type { ArgoUnit } from './unit.ts';

const isOfApplication = ({ step }: Applied): boolean => step.unit.type === 'argocd-application';
const isOwned = ({ step, manifest }: Applied): boolean => step.unit.manifests.includes(manifest);
const applicationOf = ({ step }: Applied): KubeObject => (step.unit as ArgoUnit).manifest.object;
const managesMetadata = (creator: Applied): boolean =>
  !!valueAt(applicationOf(creator), 'spec', 'syncPolicy', 'managedNamespaceMetadata');

/** The Namespaces that can lose their tracking mark, where a parent then waits for their Application to be Synced. */
export function* overwrittenNamespaces({ preinstalled }: ClusterBuilder, inventory: Inventory): Generator<Defect> {
  for (const copies of inventory.duplicates()) {
    const owner = copies.filter(isOfApplication).find(isOwned);
    if (!owner || groupKind(owner.manifest.object) !== 'Namespace' || isHook(owner.manifest.object)) continue;
    const { parent, applicationHealth, syncedBy, manifest } = owner.step.unit as ArgoUnit;
    if (parent?.type !== 'argocd-application' || !applicationHealth.insistsOnSynced) continue;
    if (healsItself(manifest.object) || syncedBy !== 'automation') continue;
    const target = refOf(owner.manifest.object);
    const isNew = copies.every(isOfApplication) && !isDeclared(preinstalled, { type: 'namespace', target });
    for (const creator of copies.filter((copy) => isOfApplication(copy) && !isOwned(copy))) {
      const race = overwrites(creator, owner) && raceOf(creator, owner, isNew);
      if (!race) continue;
      yield {
        ...overwrittenNamespaceDefect(owner, creator, parent),
        race,
        symptom: /^OutOfSync, Healthy$/,
        doubt: applicationHealth.doubt ?? owner.step.doubt,
        clusterError: waitingFor(manifest.object),
      };
    }
  }
}

/** An apply removes only what an earlier apply wrote. A client-side one also leaves what was written server side. */
function overwrites(creator: Applied, owner: Applied): boolean {
  const mode = writeModeOf(applicationOf(creator), creator.manifest.object);
  // Replace is also read from the live object. It updates a namespace whole if its metadata is managed, or else creates it.
  if (mode === 'replace' || hasOption(owner.manifest.object, REPLACE)) return managesMetadata(creator);
  const written = writeModeOf(applicationOf(owner), owner.manifest.object);
  if (written !== 'server-side') return written === 'client-side';
  return mode === 'server-side' || managesMetadata(creator);
}

/** With managedNamespaceMetadata, the namespace is applied even if it exists. Otherwise both must find it missing. */
function raceOf(creator: Applied, owner: Applied, isNew: boolean): Defect['race'] {
  if (managesMetadata(creator)) return [[creator.step.done, owner.step]];
  const namespace = exists(refOf(owner.manifest.object));
  return isNew ? [creator, owner].map(({ step }) => [namespace, step]) : undefined;
}
