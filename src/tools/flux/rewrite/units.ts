// Flux's units as repairs see them: who applies whom, who comes after whom, and from which folder.

import { reachableFrom, remember } from '../../../base/collections.ts';
import type { KubeObject } from '../../../kube/object.ts';
import { keyOf, type Manifest, type ObjectRef, refOf } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import type { Unit } from '../../../model/types.ts';
import { type Json, textAt, valueAt } from '../../../repo/json.ts';
import { joinPath } from '../../../repo/tree.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { dependenciesIn, healthChecksOf, sourceRefAt, waitsForAll } from '../api.ts';
import { pathOf } from '../checkout.ts';
import type { Flags } from '../installation.ts';
import { prefixOf } from '../roots.ts';

export type FluxUnit = Unit & { readonly manifest: Manifest; readonly ref: ObjectRef };

/** A HelmRelease, with the flags of the controller that installs it. */
export type ReleaseUnit = Unit & { readonly type: 'flux-release'; readonly flags: Flags };

export const isKustomization = (unit?: Unit): unit is FluxUnit & { type: 'flux-kustomization' } =>
  unit?.type === 'flux-kustomization';
export const isRelease = (unit?: Unit): unit is FluxUnit & ReleaseUnit => unit?.type === 'flux-release';

export const isKustomizationOrRelease = (unit?: Unit): unit is FluxUnit => isKustomization(unit) || isRelease(unit);

/** The unit itself, or the nearest Kustomization above it. */
export const kustomizationOf = (unit?: Unit): FluxUnit | undefined => lineageOf(unit).find(isKustomization);

export const specOf = ({ manifest }: Unit, field: string): Json | undefined => valueAt(manifest?.object, 'spec', field);

/** Its source is an artifact that a controller makes, such as an ArtifactGenerator's. */
export const readsArtifact = (unit: Unit): boolean => textAt(specOf(unit, 'sourceRef'), 'kind') === 'ExternalArtifact';

const byKey = new WeakMap<ClusterModel, Map<string, Unit>>();

export function unitAt(model: ClusterModel, ref: ObjectRef): FluxUnit | undefined {
  const units = remember(
    byKey,
    model,
    () => new Map(model.units.map((unit) => [unit.ref ? keyOf(unit.ref) : '', unit])),
  );
  return units.get(keyOf(ref)) as FluxUnit | undefined;
}

/** What each entry of `dependsOn` names. */
export function dependenciesOf({ manifest }: Unit): ObjectRef[] {
  return manifest ? dependenciesIn(manifest.object).map(({ target }) => target) : [];
}

/** The units of its `dependsOn` that have to be Ready. A `readyExpr` may ask for less. */
export function awaitedBy(model: ClusterModel, { manifest }: Unit): Unit[] {
  const dependencies = manifest ? dependenciesIn(manifest.object) : [];
  return dependencies.flatMap(({ target, readyExpr }) => (!readyExpr && unitAt(model, target)) || []);
}

/** The entry of its `dependsOn` that names the other, or -1. */
export const dependencyIndex = (unit: Unit, other: ObjectRef): number =>
  dependenciesOf(unit).findIndex((each) => keyOf(each) === keyOf(other));

export const dependsOn = (unit: Unit, other: ObjectRef): boolean => dependencyIndex(unit, other) >= 0;

/** Whether a Kustomization is Ready only once this object is. */
export function awaits(unit: Unit, { kind, namespace, name }: ObjectRef): boolean {
  const checked = unit.manifest ? healthChecksOf(unit.manifest.object) : [];
  const named = waitsForAll(unit.manifest?.object) ? unit.manifests.map(({ object }) => refOf(object)) : checked;
  return named.some((each) => each.kind === kind && each.name === name && (!namespace || each.namespace === namespace));
}

/** The units that are Ready before this one starts, leaving out the `dependsOn` entries that `isLeftOut` names. */
export function unitsBefore(model: ClusterModel, unit: Unit, isLeftOut?: (from: Unit, to: Unit) => boolean): Set<Unit> {
  const named = (start: Unit): Unit[] =>
    lineageOf(start).flatMap((from) => awaitedBy(model, from).filter((to) => !isLeftOut?.(from, to)));
  return reachableFrom(named(unit), (earlier) => {
    const mayAwait = isKustomization(earlier) && (specOf(earlier, 'wait') || specOf(earlier, 'healthChecks'));
    const awaited = mayAwait ? model.units.filter(({ ref }) => ref && awaits(earlier, ref)) : [];
    return [...named(earlier), ...awaited];
  });
}

const writtenFolder = ({ manifest }: Unit): string => (manifest ? pathOf(manifest) : '.');

/** The folder of the repository at which the cluster's source is rooted. */
export function sourceFolder(model: ClusterModel): string {
  const root = model.units.find(isKustomization);
  return prefixOf(model.entry, root ? writtenFolder(root) : '.');
}

/** The folder of the repository that a Kustomization builds. */
export const folderOf = (model: ClusterModel, unit: Unit): string => joinPath(sourceFolder(model), writtenFolder(unit));

/** The source that a Kustomization reads. */
export function sourceOf({ inventory }: ClusterModel, { manifest }: FluxUnit): KubeObject | undefined {
  const ref = sourceRefAt(manifest.object, 'spec', 'sourceRef');
  return ref && inventory.find(ref).at(-1)?.manifest.object;
}
