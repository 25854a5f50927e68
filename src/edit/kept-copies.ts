// While a guard is on its way to the clusters, the old owner of a moved object keeps a copy of it.

import { posix } from 'node:path';
import { groupBy } from '../base/collections.ts';
import { isCrd } from '../kube/crd.ts';
import type { Manifest } from '../kube/object.ts';
import { describe, refOf } from '../kube/object.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { Applied } from '../model/inventory.ts';
import type { Unit } from '../model/types.ts';
import { kustomizationIn } from '../render/survey.ts';
import type { FileTree } from '../repo/tree.ts';
import type { AnalysedCluster } from '../rules/index.ts';
import type { Occasion } from '../rules/running/lifecycle.ts';
import { lineageOf } from '../rules/situation.ts';
import { twoOwners } from '../rules/two-owners.ts';
import type { Clearance, Evidence } from './evidence.ts';
import { unlistIn } from './files.ts';
import type { Candidate, Context, Edit, Repair } from './repair.ts';
import { single } from './repair.ts';

/** The first line of such a copy's file. */
export const KEPT_COPY = '# coldstart: moving. `coldstart fix` removes this copy once its guard has arrived.';

/** The objects of one unit whose guards have to be live before the copy may go. */
export interface Guarded {
  readonly model: ClusterModel;
  readonly owner: Unit;
  readonly manifests: readonly Manifest[];
  readonly occasion: Occasion;
}

/** Removes each copy that a unit of this type keeps, on the proof that `clearanceOf` gives. */
export function dropKeptCopies(
  context: Context,
  type: string,
  clearanceOf: (evidence: Evidence, guarded: readonly Guarded[]) => Promise<Clearance>,
): Candidate[] {
  const { cluster, clusters, original, workspace, fresh } = context;
  const copiesIn = ({ model }: AnalysedCluster): { model: ClusterModel; owner: Unit; copy: Manifest }[] =>
    model.units
      .filter((unit) => unit.type === type)
      .flatMap((owner) => owner.manifests.filter(isKeptCopy).map((copy) => ({ model, owner, copy })));
  const pathOfCopy = ({ copy }: { copy: Manifest }): string => copy.origin.file.path;
  // A copy of this very run has reached nothing yet.
  const committed = new Set(original.flatMap(copiesIn).map(pathOfCopy));
  return [...groupBy(clusters.flatMap(copiesIn), pathOfCopy)].flatMap(([path, copies]) => {
    const [first] = copies;
    if (first?.model !== cluster.model || !committed.has(path)) return [];
    const { kind, metadata } = first.copy.object;
    const named = { kind, name: metadata.name };
    const drop = single(
      `Remove the copy of ${describe(refOf(first.copy.object))} that ${first.owner.title} has kept, because its move is now guarded.`,
      [{ type: 'write', path, text: null }, ...unlisting(workspace.tree, path)],
      [
        { may: 'move', ...named },
        { may: 'vanish', ...named },
        { may: 'move', unit: named },
      ],
    );
    const guarded = copies.flatMap(({ model, owner, copy }) => guardedWith(context, model, owner, copy));
    if (guarded.length === 0) return [];
    return [fresh ? drop : { ...drop, clearance: (evidence) => clearanceOf(evidence, guarded) }];
  });
}

/** Two owners share an object until `dropKeptCopies` has its proof, so a later run ends that finding. */
export const awaitKeptCopies: Repair = ({ rule, objects }, context) => {
  if (rule !== twoOwners.id) return [];
  const { model } = context.cluster;
  const leaves = ({ manifest, step: { unit } }: Applied): boolean =>
    [{ manifest, parent: unit }, ...lineageOf(unit)].some(
      ({ manifest: copy, parent }) =>
        copy && parent && isKeptCopy(copy) && guardedWith(context, model, parent, copy).length > 0,
    );
  const shared = objects.map((ref) => model.inventory.find(ref)).filter((copies) => copies.length > 1);
  return shared.length > 0 && shared.every((copies) => copies.some(leaves))
    ? [() => ({ changes: [], prepares: true })]
    : [];
};

const isKeptCopy = ({ origin: { file }, generated }: Manifest): boolean =>
  !generated && !file.external && posix.basename(file.path).startsWith('moving-') && file.text.startsWith(KEPT_COPY);

/** The copy itself, or else what the unit that it declares shares with the unit that takes its place. */
function guardedWith({ cluster }: Context, model: ClusterModel, owner: Unit, copy: Manifest): Guarded[] {
  const among = (unit: Unit, manifests: readonly Manifest[], occasion: Occasion): Guarded[] => {
    const { spares } = cluster.lifecycleOf(unit);
    const marked = manifests.filter((each) => !isCrd(each.object) && spares?.(each, occasion, [each.object]));
    return marked.length > 0 ? [{ model, owner: unit, manifests: marked, occasion }] : [];
  };
  const own = among(owner, [copy], 'dropped');
  if (own.length > 0) return own;
  return model.units
    .filter((unit) => unit.type === owner.type && lineageOf(unit).some(({ manifest }) => manifest === copy))
    .flatMap((unit) => among(unit, unit.manifests, 'removed'));
}

function unlisting(tree: FileTree, path: string): Edit[] {
  const file = kustomizationIn(tree, posix.dirname(path));
  return file ? unlistIn(file, posix.basename(path)) : [];
}
