// Finishes the Kustomizations that this run has split off, once it is known where everything has gone.

import { uniqueBy } from '../../../base/collections.ts';
import { reconciliationOf } from '../../../catalog/entries.ts';
import { describeManifest, isEditable, setField } from '../../../edit/edits.ts';
import type { Candidate, Context } from '../../../edit/repair.ts';
import { modelAmong, single } from '../../../edit/repair.ts';
import { isBuiltInGroup } from '../../../kube/built-in.ts';
import type { Manifest, ObjectRef } from '../../../kube/object.ts';
import { describe, refOf } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { waitsForAll } from '../api.ts';
import { canHoldUp, dependOn } from '../rewrite/order.ts';
import type { FluxUnit } from '../rewrite/units.ts';
import { dependsOn, isKustomization, kustomizationOf, unitAt, unitsBefore } from '../rewrite/units.ts';

function newLayersOf({ cluster: { model }, original }: Context): FluxUnit[] {
  const before = modelAmong(original, model);
  const hasMoved = ({ object }: Manifest): boolean => !!before?.inventory.find(refOf(object)).length;
  return model.units
    .filter(isKustomization)
    .filter(
      (unit) => before && !unitAt(before, unit.ref) && isEditable(unit.manifest) && unit.manifests.some(hasMoved),
    );
}

/** The custom resources that these objects name, each with the Kustomization that applies it. */
export function usedBy(
  { inventory }: ClusterModel,
  manifests: readonly Manifest[],
): { manifest: Manifest; target: ObjectRef; owner: FluxUnit }[] {
  return manifests.flatMap((manifest) =>
    (reconciliationOf(manifest.object)?.uses ?? []).flatMap((target) => {
      const owner = kustomizationOf(inventory.find(target)[0]?.step.unit);
      return owner && !isBuiltInGroup(target.apiVersion) ? { manifest, target, owner } : [];
    }),
  );
}

/** A moved object comes after the custom resources that it names, as a Database does after its Cluster. */
export function orderNewLayers(context: Context): Candidate[] {
  const { model } = context.cluster;
  return newLayersOf(context).flatMap((layer) => {
    const before = unitsBefore(model, layer);
    const edges = usedBy(model, layer.manifests)
      .filter(({ owner }) => owner.parent && !before.has(owner) && !lineageOf(layer).includes(owner))
      .map(({ owner, manifest, target }) =>
        dependOn(layer, owner.ref, `because ${describeManifest(manifest)} needs ${describe(target)} from there`),
      );
    return uniqueBy(edges, ({ id }) => id).map((edge) => ({ changes: [edge] }));
  });
}

/** Without `wait`, a Kustomization is Ready as soon as it has applied its objects, and `dependsOn` waits for no more. */
export function waitInNewLayers(context: Context): Candidate[] {
  const { units } = context.cluster.model;
  return newLayersOf(context)
    .filter((layer) => !waitsForAll(layer.manifest.object) && layer.manifests.some(canHoldUp))
    .filter((layer) => units.some((unit) => dependsOn(unit, layer.ref)))
    .map(({ title, manifest }) =>
      single(`Make ${title} wait for its objects, because others depend on it.`, [
        setField(manifest, ['spec', 'wait'], true),
      ]),
    );
}
