import { groupBy } from '../base/collections.ts';
import { unseenNamesOf } from '../model/blind-spots.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { Step, Unit } from '../model/types.ts';

/** Gives a way to say what was not seen of a unit with these steps, or seen only in part. */
export function gapsIn({ unseen }: ClusterModel): (unit: Unit, steps: readonly Step[]) => string[] {
  const byName = groupBy(unseen, ({ what }) => what);
  return (unit, steps) => {
    const gaps = unseenNamesOf(unit, steps).flatMap((what) => byName.get(what) ?? []);
    return [
      ...new Set([...gaps.map(({ what, why }) => `${what}: ${why}`), ...steps.flatMap(({ doubt }) => doubt ?? [])]),
    ];
  };
}
