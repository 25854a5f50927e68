// Compares what each cluster receives before and after an edit.

import { groupBy } from '../base/collections.ts';
import type { Intent } from '../edit/repair.ts';
import { modelAmong } from '../edit/repair.ts';
import { describe, type KubeObject, keyOf, refOf } from '../kube/object.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { Unit } from '../model/types.ts';
import { isRunByTool } from '../model/units.ts';
import { type FieldPath, pathStartsWith, withValue } from '../repo/json.ts';
import { changedFields } from '../repo/json-diff.ts';
import type { AnalysedCluster } from '../rules/index.ts';
import { lineageOf } from '../rules/situation.ts';

interface Copy {
  readonly key: string;
  readonly object: KubeObject;
  readonly unit: Unit;
}

/** Asks both models for a kind's scope, since only one of them may have its CRD. */
function receivedBy(model: ClusterModel, other: ClusterModel): Map<string, Copy[]> {
  const copies = model.units.filter(isRunByTool).flatMap((unit) =>
    unit.manifests.map(({ object }): Copy => {
      const ref = other.inventory.scoped(model.inventory.scoped(refOf(object)));
      // The API server drops a namespace that is stamped on a cluster-scoped object.
      const isStamped = object.metadata.namespace && !ref.namespace;
      return {
        key: keyOf(ref),
        unit,
        object: isStamped ? withValue(object, ['metadata', 'namespace'], undefined) : object,
      };
    }),
  );
  return groupBy(copies, ({ key }) => key);
}

export function isUnder(unit: Unit | undefined, named: NonNullable<Intent['unit']>): boolean {
  return lineageOf(unit).some(({ title, ref }) =>
    typeof named === 'string' ? title === named : ref?.kind === named.kind && ref.name === named.name,
  );
}

/** The first difference that no intent covers, in words. */
export function unintendedDifference(
  before: readonly AnalysedCluster[],
  after: readonly AnalysedCluster[],
  intents: readonly Intent[],
): string | undefined {
  if (after.length > before.length) return 'the repository would seem to have a further cluster';
  for (const { model } of before) {
    const next = modelAmong(after, model);
    if (!next) return `${model.entry} would no longer be a cluster`;
    const difference = differenceIn(model, next, intents);
    if (difference) return `${model.entry} would ${difference}`;
  }
  return undefined;
}

function differenceIn(before: ClusterModel, after: ClusterModel, intents: readonly Intent[]): string | undefined {
  const [old, now] = [receivedBy(before, after), receivedBy(after, before)];
  const allowing = (may: Intent['may'], { object, unit }: Copy): Intent[] =>
    intents.filter(
      (intent) =>
        intent.may === may &&
        (intent.kind ?? object.kind) === object.kind &&
        (intent.name ?? object.metadata.name) === object.metadata.name &&
        (!intent.unit || isUnder(unit, intent.unit)),
    );
  const may = (what: Intent['may'], copy: Copy): boolean => allowing(what, copy).length > 0;
  const nameOf = ({ object }: Copy): string => describe(refOf(object));

  function differenceOf(copy: Copy): string | undefined {
    const successors = now.get(copy.key) ?? [];
    const same = successors.find(({ unit }) => unit.title === copy.unit.title);
    const successor = same ?? successors[0];
    if (!successor) return may('vanish', copy) ? undefined : `no longer receive ${nameOf(copy)}`;
    if (!same && !may('move', copy)) return `no longer receive ${nameOf(copy)} from ${copy.unit.title}`;
    const isMeant = (path: FieldPath): boolean =>
      allowing('change', copy).some(({ field = [] }) => pathStartsWith(path, field));
    const changed = changedFields(copy.object, successor.object, {}).find((path) => !isMeant(path));
    return changed && `receive ${nameOf(copy)} with another ${changed.join('.')}`;
  }
  const difference = [...old.values()].flat().map(differenceOf).find(Boolean);
  if (difference) return difference;
  for (const [key, copies] of now) {
    const known = old.get(key) ?? [];
    if (copies.length > known.length && !copies.some((copy) => may('appear', copy)))
      return `also receive ${nameOf(copies[0] as Copy)}`;
  }
  return undefined;
}
