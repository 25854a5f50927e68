import { isEditable, removeField } from '../../../edit/edits.ts';
import { type Candidate, type Context, modelAmong } from '../../../edit/repair.ts';
import { keyOf } from '../../../kube/object.ts';
import type { Unit } from '../../../model/types.ts';
import { edgeId } from '../rewrite/order.ts';
import { dependenciesOf, isKustomizationOrRelease, unitAt, unitsBefore } from '../rewrite/units.ts';

/** Takes back each `dependsOn` entry of this run that later ones have made needless. The user's own all stay. */
export function dropImpliedEdges({ cluster: { model }, original }: Context): Candidate[] {
  const before = modelAmong(original, model);
  const dropped = new Set<string>();
  const idOf = (from: Unit, to: Unit): string => (from.ref && to.ref ? edgeId(from.ref, to.ref) : '');
  return model.units.flatMap((unit) => {
    const old = unit.ref && before && unitAt(before, unit.ref);
    if (!isKustomizationOrRelease(unit)) return [];
    return dependenciesOf(unit).flatMap((ref, index): Candidate[] => {
      const other = unitAt(model, ref);
      const field = ['spec', 'dependsOn', index];
      // By name alone, since this run may have corrected the entry's namespace.
      const isUsers = old && dependenciesOf(old).some(({ name }) => name === ref.name);
      if (!other || isUsers || keyOf(ref) === keyOf(unit.ref) || !isEditable(unit.manifest, ...field)) return [];
      const id = idOf(unit, other);
      if (!unitsBefore(model, unit, (from, to) => idOf(from, to) === id || dropped.has(idOf(from, to))).has(other))
        return [];
      dropped.add(id);
      return [{ changes: [{ id, reason: '', edits: [removeField(unit.manifest, field)] }] }];
    });
  });
}
