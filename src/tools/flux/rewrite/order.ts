// The edits that make one unit wait for another. They move no object, so they can prune nothing.

import { engineServing } from '../../../catalog/engines.ts';
import { appendToField, setField } from '../../../edit/edits.ts';
import { type Context, decline, type EditSet } from '../../../edit/repair.ts';
import { describe, keyOf, type Manifest, type ObjectRef, refOf } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import type { Reason, Step } from '../../../model/types.ts';
import { type JsonObject, valueAt } from '../../../repo/json.ts';
import { waitsForAll } from '../api.ts';
import { mayBeUnready } from '../waits.ts';
import { emptyKustomization, homeBeside } from './files.ts';
import { addSibling, BASICS, freeRef, referenceTo } from './sibling.ts';
import { awaits, type FluxUnit, folderOf, isKustomization, kustomizationOf, specOf } from './units.ts';

export const edgeId = (from: ObjectRef, to: ObjectRef): string => `${keyOf(from)} after ${keyOf(to)}`;

export function dependOn(unit: FluxUnit, other: ObjectRef, because: string): EditSet {
  if (!unit.parent) decline(`${unit.title} is the root, which has nothing to wait for`);
  return {
    id: edgeId(unit.ref, other),
    reason: `Make ${unit.title} depend on ${other.name}, ${because}.`,
    edits: [appendToField(unit.manifest, ['spec', 'dependsOn'], referenceTo(other, unit.ref))],
  };
}

export function healthCheckOf({ apiVersion, kind, name, namespace }: ObjectRef): JsonObject {
  return { apiVersion, kind, name, ...(namespace && { namespace }) };
}

/** What `wait: true` can be held up by. A source is left out: whatever uses it waits for it anyway. */
export const canHoldUp = (manifest: Manifest): boolean =>
  mayBeUnready(manifest) && !manifest.object.apiVersion.startsWith('source.toolkit.');

/** A Kustomization whose being Ready proves that a step is done, and the changes that make it so. */
export interface Signal {
  readonly ref: ObjectRef;
  readonly changes: readonly EditSet[];
}

/** `leaving` are objects that the same repair takes out of their Kustomization. */
export function signalFor(
  context: Context,
  model: ClusterModel,
  provider: Step,
  reason: Reason,
  leaving: readonly Manifest[] = [],
): Signal {
  const owner = kustomizationOf(provider.unit) ?? decline(`${provider.unit.title} is not applied by a Kustomization`);
  const target = awaitedFor(model, provider, reason);
  if (!target || awaits(owner, target)) return { ref: owner.ref, changes: [] };
  if (!owner.parent) return gateFor(context, model, owner, target);
  if (waitsForAll(owner.manifest.object))
    decline(`${owner.title} has wait: true, so it would ignore a health check of ${describe(target)}`);
  const others = owner.manifests.filter((each) => canHoldUp(each) && !leaving.includes(each));
  const isTarget = (manifest: Manifest): boolean => keyOf(model.inventory.refOf(manifest)) === keyOf(target);
  // `wait` would also make it hang on everything else that it applies.
  const waitIsEnough =
    !specOf(owner, 'healthChecks') &&
    specOf(owner, 'wait') === undefined &&
    others.some(isTarget) &&
    others.every((each) => isTarget(each) || each.object.kind === 'HelmRelease');
  const edit = waitIsEnough
    ? setField(owner.manifest, ['spec', 'wait'], true)
    : appendToField(owner.manifest, ['spec', 'healthChecks'], healthCheckOf(target));
  const because = `Make ${owner.title} wait for ${describe(target)}, because until now it was Ready before that had done its work.`;
  return { ref: owner.ref, changes: [{ reason: because, edits: [edit] }] };
}

/** The object to wait for. There is none where it is enough that the Kustomization has applied its objects. */
function awaitedFor({ inventory }: ClusterModel, provider: Step, { type, target }: Reason): ObjectRef | undefined {
  if (provider.background && type === 'object') return target;
  const isHasty = provider.background && valueAt(specOf(provider.unit, 'install'), 'disableWait') === true;
  if (!isKustomization(provider.unit) && !isHasty) return provider.unit.ref;
  if (!provider.background || !provider.subject) return undefined;
  const { object } = provider.subject;
  return engineServing(object.apiVersion) ? refOf(object) : inventory.refOf(provider.subject);
}

/** The root cannot wait: its manifest is Flux's own, and its children would wait for it. */
function gateFor(context: Context, model: ClusterModel, root: FluxUnit, target: ObjectRef): Signal {
  const existing = model.units.find(
    (unit) => isKustomization(unit) && unit.manifests.length === 0 && awaits(unit, target),
  );
  if (existing?.ref) return { ref: existing.ref, changes: [] };
  const { tree } = context.workspace;
  const ref = freeRef(model, root, `${target.name}-ready`);
  const folder = folderOf(model, root);
  const unused = model.units
    .filter(isKustomization)
    .map((unit) => (unit.manifests.length === 0 ? folderOf(model, unit) : ''));
  const shared = unused.find((path) => /(^|\/|-)empty(\/|$)/.test(path));
  const home = shared ? { folder: shared, edits: [] } : homeBeside(context, folder, 'empty', root);
  const spec = { healthChecks: [healthCheckOf(target)] };
  const edits = [
    ...addSibling(tree, { model, of: root, ref, folder: home.folder, inherits: BASICS, spec }),
    ...home.edits,
    ...(shared ? [] : [emptyKustomization(tree, home.folder, folder)]),
  ];
  const reason = `Add ${describe(ref)}, which applies nothing and is Ready once ${describe(target)} is, because the root that applies it cannot wait for it.`;
  return { ref, changes: [{ reason, edits }] };
}
