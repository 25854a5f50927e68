// Which cluster of an earlier revision is which of the new one.

import { groupBy } from '../base/collections.ts';
import type { ClusterModel } from '../model/cluster.ts';
import { isEmptyCluster } from '../model/cluster.ts';
import { Inventory } from '../model/inventory.ts';
import type { Step } from '../model/types.ts';
import { hasOwnObjects } from '../model/units.ts';
import { solve } from '../order/solve.ts';
import type { SolvedCluster } from '../rules/situation.ts';

/** The earlier cluster of each new one that has any. A cluster is known by its entry, unless that was renamed. */
export function counterpartsOf(
  all: readonly ClusterModel[],
  earlier: readonly ClusterModel[],
): Map<ClusterModel, ClusterModel> {
  const pairs = new Map<ClusterModel, ClusterModel>();
  for (const [engine, models] of groupBy(all, ({ engine }) => engine)) {
    const gone = new Set(earlier.filter((old) => old.engine === engine));
    const come = models.filter((now) => {
      const old = [...gone].find(({ entry }) => entry === now.entry);
      if (old && gone.delete(old)) pairs.set(now, old);
      return !old;
    });
    const isOnlyRename = gone.size === 1 && come.length === 1;
    const matches = come.flatMap((now) => [...gone].map((old) => ({ now, old, likeness: likenessOf(old, now) })));
    for (const { now, old, likeness } of matches.sort((left, right) => right.likeness - left.likeness)) {
      if ((likeness > 0 || (isOnlyRename && !isEmptiedRootOf(now, old))) && !pairs.has(now) && gone.delete(old))
        pairs.set(now, old);
    }
  }
  return pairs;
}

/** Clusters of one repository often have the same units, so the names in their entries count for more. */
function likenessOf(old: ClusterModel, now: ClusterModel): number {
  const shared = (left: readonly string[], right: readonly string[]): number =>
    new Set(left).size + new Set(right).size - new Set([...left, ...right]).size;
  const namesIn = ({ entry }: ClusterModel): string[] => entry.split(/[/#]/);
  const titlesIn = ({ units }: ClusterModel): string[] => units.filter(hasOwnObjects).map(({ title }) => title);
  const units = shared(titlesIn(old), titlesIn(now));
  return units > 0 ? shared(namesIn(old), namesIn(now)) + units / (units + 1) : 0;
}

/** The clusters that one root deploys to. */
export function fleetOf({ path, engine }: ClusterModel, all: readonly ClusterModel[]): ClusterModel[] {
  return all.filter((other) => other.engine === engine && other.path === path);
}

/** A root that deploys nothing any more is listed as its own cluster, which is not `old` under another name. */
export const isEmptiedRootOf = (now: ClusterModel, old: ClusterModel): boolean =>
  isEmptyCluster(now) && fleetOf(old, [now]).length > 0;

/** What is left of a cluster that its root no longer deploys to. `sibling` is one that it still does. */
export function abandoned({ entry }: ClusterModel, sibling: SolvedCluster): SolvedCluster {
  const nothing = { units: [], steps: [], unseen: [], defects: [], prerequisites: [], dangling: [] };
  return {
    ...sibling,
    model: { ...sibling.model, ...nothing, entry, inventory: new Inventory([]) },
    solution: solve<Step>([]),
  };
}
