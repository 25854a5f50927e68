// Flux deletes what leaves a Kustomization with `prune: true`, unless the live object says not to. A mark that is
// added in the same commit as the move never reaches it in time, so the mark goes out in a commit of its own.

import { listed } from '../../../base/words.ts';
import { describeManifest, isEditable, writtenAt } from '../../../edit/edits.ts';
import type { Clearance, Evidence } from '../../../edit/evidence.ts';
import { dropKeptCopies } from '../../../edit/kept-copies.ts';
import { type Candidate, type Context, decline, type Edit, modelAmong, single } from '../../../edit/repair.ts';
import { managedFieldsOf, ownsField } from '../../../kube/managed-fields.ts';
import type { KubeObject, ObjectRef } from '../../../kube/object.ts';
import { annotationOf, describe, groupKind, keyOf, type Manifest, originOf, refOf } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import { textAt, valueAt } from '../../../repo/json.ts';
import { below, type Origin } from '../../../repo/source-file.ts';
import { isCreatedOnce, isPruneDisabled, isSkipped, PRUNE } from '../markers.ts';
import { inventoryOf } from '../status.ts';
import type { Requirement } from './followed.ts';
import { applierOf, clearanceOf, missingFor, runAgain, showAnnotation } from './followed.ts';
import { isFromGenerator, type Split } from './pieces.ts';
import { type FluxUnit, isKustomization, specOf } from './units.ts';

/** Names the Kustomizations that a guarded object is to leave, and so tells our guards from the user's own marks. */
const LEAVING = 'coldstart/leaving';

/** The move, which needs its guards on the cluster. Until they are written, they are what gets written. */
export function guarded(context: Context, splits: readonly Split[], move: Candidate): Candidate {
  if (context.fresh) return move;
  const pruned = splits.filter(({ owner }) => specOf(owner, 'prune') !== false);
  for (const { owner, manifests } of pruned) {
    const frozen = manifests.find(({ object }) => isFrozen(object));
    if (frozen)
      decline(
        `Flux never updates ${describeManifest(frozen)}, so no guard would reach it. Push \`prune: false\` on ${owner.title} first, and run this again when every cluster has it`,
      );
  }
  const unmarked = pruned.flatMap(({ manifests }) => manifests).filter(({ object }) => !isPruneDisabled(object));
  if (unmarked.length === 0) return { ...move, clearance: (evidence) => clearanceOfMove(context, evidence, splits) };
  const owners = [...new Set(splits.map(({ owner }) => owner.ref.name))];
  const taken = unmarked.find(
    (manifest) => annotationOf(manifest.object, PRUNE) ?? writtenAt(placeOfMark(manifest, PRUNE)),
  );
  if (taken)
    decline(
      `${describeManifest(taken)} has a value for ${PRUNE} that a guard would overwrite. Push it as \`disabled\` first, and run this again when every cluster has it`,
    );
  const edits = unmarked.flatMap((manifest) => [
    annotate(manifest, PRUNE, 'disabled'),
    annotate(manifest, LEAVING, owners.join(',')),
  ]);
  const reason = `Guard ${listed(unmarked.map(describeManifest))} against pruning, because ${listed(owners)} would delete what a later run moves out of it.`;
  return { ...move, first: { changes: [{ reason, edits }], next: `Commit and push this. ${runAgain(context)}` } };
}

const isFrozen = (object: KubeObject): boolean => isSkipped(object) || isCreatedOnce(object);

function clearanceOfMove(context: Context, evidence: Evidence, splits: readonly Split[]): Promise<Clearance> {
  const guards = splits.flatMap(({ model, manifests }) =>
    manifests.filter((manifest) => guardedFrom(manifest).length > 0).map((each) => model.inventory.refOf(each)),
  );
  const check =
    evidence.live.length > 0 ? 'The cluster has the guards, so this is safe to push.' : confirmByHand(guards);
  const next = `${check} Once the move has arrived, \`coldstart fix --write\` lifts the guards.`;
  return clearanceOf(context, evidence, splits.map(protectionOf), guards.length > 0 ? next : undefined);
}

/** The second half of a move that `fix --base` has guarded. */
export function finishMoves(context: Context): Candidate[] {
  return dropKeptCopies(context, 'flux-kustomization', (evidence, guarded) => {
    const moves = guarded.flatMap(({ owner, ...rest }) => (isKustomization(owner) ? [{ ...rest, owner }] : []));
    const refs = moves.flatMap(({ model, manifests }) => manifests.map((each) => model.inventory.refOf(each)));
    const next = evidence.live.length > 0 ? undefined : confirmByHand(refs);
    return clearanceOf(context, evidence, moves.map(protectionOf), next);
  });
}

const confirmByHand = (guards: readonly ObjectRef[]): string =>
  `The guards are pushed, but Git cannot show that Flux has applied them, and without them this move deletes the objects. Before you push it, each must show \`disabled\` on every cluster: ${showAnnotation(guards, PRUNE)}. With \`--live\`, coldstart checks that itself.`;

/** The old owner does not prune, or each object that leaves it is marked. */
function protectionOf({ model, owner, manifests }: Omit<Split, 'pieces'>): Requirement {
  const keepsAll = specOf(owner, 'prune') === false;
  const refs = manifests.map((manifest) => model.inventory.refOf(manifest));
  const lackOf = (exposed: readonly ObjectRef[]): string | undefined => {
    if (exposed.length === 0) return undefined;
    return keepsAll
      ? `${owner.title} does not have \`prune: false\` from Git`
      : `the guard has not reached ${listed(exposed.map(describe))}`;
  };
  return {
    model,
    unit: owner,
    inBranch(pushed, unit) {
      if (keepsAll && specOf(unit, 'prune') === false) return undefined;
      const marked = unit.manifests.filter(({ object }) => isPruneDisabled(object) && !isFrozen(object));
      const keys = new Set(marked.map((manifest) => keyOf(pushed.inventory.refOf(manifest))));
      return lackOf(refs.filter((ref) => !keys.has(keyOf(ref))));
    },
    async onCluster(cluster, unit) {
      if (keepsAll && valueAt(unit, 'spec', 'prune') === false && isFromGit(unit, ['spec', 'prune'])) return undefined;
      const staying = owner.manifests.filter((each) => !manifests.includes(each));
      const accounted = new Set(staying.map((each) => keyOf(model.inventory.refOf(each))));
      const others = inventoryOf(unit).filter((ref) => !accounted.has(keyOf(ref)));
      const objects = await Promise.all(refs.map((ref) => cluster.get(ref)));
      return lackOf(
        refs.filter((ref, index) => {
          const object = objects[index];
          // What we do not find may still be there: under a substituted name, or on a cluster that this one manages.
          if (!object) return others.some((other) => groupKind(other) === groupKind(ref));
          return (
            !isPruneDisabled(object) ||
            !['labels', 'annotations'].some((map) => isFromGit(object, ['metadata', map, PRUNE]))
          );
        }),
      );
    },
  };
}

/** Flux undoes what was set by hand when it next applies the object. */
function isFromGit(object: KubeObject, field: readonly string[]): boolean {
  return managedFieldsOf(object).some(
    (entry) =>
      textAt(entry, 'operation') === 'Apply' &&
      !textAt(entry, 'manager')?.startsWith('kubectl') &&
      ownsField(entry, field),
  );
}

/**
 * With no value, removes the annotation. Both of ours stand where `coldstart/leaving` does: a `prune: disabled` that
 * an overlay sets over them is the user's own.
 */
function annotate(manifest: Manifest, key: string, value?: string): Edit {
  const { kind, metadata } = manifest.object;
  const intent = { may: 'change', kind, name: metadata.name, field: ['metadata', 'annotations', key] } as const;
  const at = placeOfMark(manifest, key);
  return value ? { type: 'set', at, value, intent } : { type: 'remove', at, intent };
}

function placeOfMark(manifest: Manifest, key: string): Origin {
  if (isFromGenerator(manifest)) return below(manifest.origin, 'options', 'annotations', key);
  const field = ['metadata', 'annotations', LEAVING];
  if (!isEditable(manifest, ...field)) decline(`${describeManifest(manifest)} is not written out in this repository`);
  const at = originOf(manifest, ...field);
  return { ...at, path: at.path?.with(-1, key) };
}

const guardedFrom = ({ object }: Manifest): string[] => annotationOf(object, LEAVING)?.split(',') ?? [];

/** Takes our guards off objects whose move has arrived. */
export function liftGuards(context: Context): Candidate[] {
  const { cluster, clusters, fresh } = context;
  const guards = (model: ClusterModel): { model: ClusterModel; unit: FluxUnit; manifest: Manifest; from: string[] }[] =>
    model.units
      .filter(isKustomization)
      .flatMap((unit) => unit.manifests.map((manifest) => ({ model, unit, manifest, from: guardedFrom(manifest) })))
      .filter(({ from }) => from.length > 0);
  const all = clusters.flatMap(({ model }) => guards(model));
  return guards(cluster.model).flatMap(({ manifest }) => {
    const copies = all.filter((other) => other.manifest.origin.document === manifest.origin.document);
    if (copies.some(({ unit, from }) => from.includes(unit.ref.name))) return [];
    const lift = single(`Lift the guard from ${describeManifest(manifest)}, because it has moved.`, [
      annotate(manifest, PRUNE),
      annotate(manifest, LEAVING),
    ]);
    // A move of this very run has reached nothing yet.
    const isMovedNow = copies.some(({ model, unit }) => {
      const before = modelAmong(context.original, model);
      const places = before?.inventory.find(refOf(manifest.object)) ?? [];
      return !places.some(({ step }) => step.unit.title === unit.title);
    });
    if (fresh) return [lift];
    if (isMovedNow) return [];
    const clearance = async (evidence: Evidence): Promise<Clearance> => {
      const missing = await missingFor(context, evidence, copies.map(arrivalOf));
      return { missing, next: missing.length > 0 ? 'The guards stay until their move has arrived.' : undefined };
    };
    return [{ ...lift, clearance }];
  });
}

/** The new owner applies the object. From then on the old one leaves it alone, with or without a guard. */
function arrivalOf({
  model,
  unit,
  manifest,
}: {
  model: ClusterModel;
  unit: FluxUnit;
  manifest: Manifest;
}): Requirement {
  const ref = model.inventory.refOf(manifest);
  const lack = `${unit.title} does not apply ${describe(ref)} yet`;
  return {
    model,
    unit,
    inBranch: (pushed, same) =>
      same.manifests.some((each) => keyOf(pushed.inventory.refOf(each)) === keyOf(ref)) ? undefined : lack,
    async onCluster(cluster) {
      const object = await cluster.get(ref);
      const applier = object && applierOf(object);
      return applier && keyOf(applier) === keyOf(unit.ref) ? undefined : lack;
    },
  };
}
