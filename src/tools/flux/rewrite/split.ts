// Moves objects out of a Kustomization into a new one beside it.

import { posix } from 'node:path';
import { listed } from '../../../base/words.ts';
import { removeField, writtenAt } from '../../../edit/edits.ts';
import { type Candidate, type Context, decline, type Edit, type EditSet, type Intent } from '../../../edit/repair.ts';
import { describe, keyOf, kindAndName, type Manifest, type ObjectRef, originOf, refOf } from '../../../kube/object.ts';
import { type JsonObject, listAt, textsAt } from '../../../repo/json.ts';
import { isWithin, joinPath } from '../../../repo/tree.ts';
import { healthChecksOf } from '../api.ts';
import { counterpartOf } from './files.ts';
import { guarded } from './guard.ts';
import { isPatchedFrom, mirrorOf } from './mirror.ts';
import { followPatch } from './patches.ts';
import type { Split } from './pieces.ts';
import { addSibling, checkInheritance, freeRef, INHERITED, type Sibling } from './sibling.ts';
import { folderOf, readsArtifact } from './units.ts';

export interface SplitPlan {
  /** Of the new Kustomization's name and folder. */
  readonly suffix: string;
  readonly because: string;
  readonly asPatched?: boolean;
  order(split: Split, ref: ObjectRef): Ordering;
}

/** What puts a new Kustomization in order: fields of its own, and changes to others. */
export interface Ordering {
  readonly spec: JsonObject;
  readonly changes: readonly EditSet[];
}

export const namesOf = ({ manifests }: Split): string =>
  listed(new Set(manifests.map(({ object }) => kindAndName(object))));

/** Kustomize can note here which file an object came from. */
const ORIGIN_NOTE = ['metadata', 'annotations', 'config.kubernetes.io/origin'];

export const movesOf = ({ manifests }: Split): Intent[] =>
  manifests.flatMap(({ object: { kind, metadata } }): Intent[] => [
    { may: 'move', kind, name: metadata.name },
    { may: 'change', kind, name: metadata.name, field: ORIGIN_NOTE },
  ]);

export function splitOff(context: Context, splits: readonly Split[], plan: SplitPlan): Candidate {
  const { tree } = context.workspace;
  for (const split of splits) refuseOtherPaths(split);
  const mirror = mirrorOf(context, splits, plan.suffix);
  const siblings: Sibling[] = [];
  const changes = splits.flatMap((split, index): EditSet[] => {
    const { model, owner } = split;
    const name = counterpartOf(owner.ref.name, plan.suffix).replace(/^config$/, 'app-config');
    const ref = freeRef(model, owner, owner.parent ? name : `cluster-${plan.suffix}`);
    const folder = mirror.folderFor(split);
    const order = plan.order(split, ref);
    const handed = handOver(context, split, folder);
    const spec = { ...handed.spec, ...order.spec };
    const sibling = { model, of: owner, ref, folder, inherits: INHERITED, spec, asPatched: plan.asPatched };
    siblings.push(sibling);
    const edits = [...(index === 0 ? mirror.edits : []), ...addSibling(tree, sibling), ...handed.edits];
    const reason = `Move ${namesOf(split)} from ${owner.ref.name} to a new ${describe(ref)}, ${plan.because}.`;
    return [{ reason, edits, intents: movesOf(split) }, ...order.changes];
  });
  const verify: Candidate['verify'] = (after) =>
    siblings.map((sibling) => checkInheritance(after, sibling)).find(Boolean);
  return guarded(context, splits, { changes, verify });
}

/** A new folder would also need a rule in the ArtifactGenerator that renames the old one. */
function refuseOtherPaths({ model, owner, manifests }: Split): void {
  if (!readsArtifact(owner)) return;
  const folder = folderOf(model, owner);
  const isInPlace = ({ origin, includedBy = [] }: Manifest): boolean =>
    isWithin((includedBy.at(-1) ?? origin).file.path, folder);
  if (!manifests.every(isInPlace)) decline(`${owner.title} reads an artifact with other paths than the repository`);
}

/** The old Kustomization's health checks, patches and components that are about what moves. */
function handOver(
  { workspace: { tree } }: Context,
  { model, owner, manifests }: Split,
  folder: string,
): { spec: JsonObject; edits: Edit[] } {
  const { manifest } = owner;
  const from = folderOf(model, owner);
  const spec: JsonObject = {};
  const edits: Edit[] = [];
  const hand = (field: string, index: number, keep: boolean): void => {
    spec[field] = [
      ...listAt(spec, field),
      writtenAt(originOf(manifest, 'spec', field, index)) ?? listAt(manifest.object, 'spec', field)[index] ?? null,
    ];
    if (!keep) edits.push(removeField(manifest, ['spec', field, index]));
  };
  const keys = new Set(manifests.flatMap((each) => [keyOf(model.inventory.refOf(each)), keyOf(refOf(each.object))]));
  for (const [index, ref] of healthChecksOf(manifest.object).entries()) {
    if (keys.has(keyOf(ref))) hand('healthChecks', index, false);
  }
  const sides = { leaving: manifests, staying: owner.manifests.filter((each) => !manifests.includes(each)) };
  for (const index of listAt(manifest.object, 'spec', 'patches').keys()) {
    const moves = followPatch(tree, originOf(manifest, 'spec', 'patches', index), from, folder, sides);
    if (moves) hand('patches', index, moves.length === 0);
  }
  const components = textsAt(manifest.object, 'spec', 'components')
    .map((path) => joinPath(from, path))
    .filter((path) => isPatchedFrom(path, manifests));
  if (components.length > 0) spec.components = components.map((path) => posix.relative(folder, path));
  return { spec, edits };
}
