// What a check could not see, and what it took for granted.

import { groupBy, uniqueBy } from '../base/collections.ts';
import { firstFew, listed } from '../base/words.ts';
import type { CheckResult, ClusterResult } from '../check/result.ts';
import { describe } from '../kube/object.ts';
import { unlessUnseen } from '../rules/prerequisites.ts';
import type { TextOptions } from './diagnostic.ts';
import { printable, wrapped } from './style.ts';

const MOST_REASONS = 3;

/** One line for each reason. */
export function byReason(gaps: ClusterResult['unseen'], verbose = false): string[] {
  return reasonsIn(gaps, verbose ? gaps.length : 3).map(({ line }) => line);
}

function reasonsIn(gaps: ClusterResult['unseen'], mostNames: number): { line: string; count: number }[] {
  return [...groupBy(gaps, ({ why }) => why)].map(([why, group]) => ({
    line: `${listed(
      group.map(({ what }) => what),
      mostNames,
    )}: ${why}`,
    count: group.length,
  }));
}

function section(title: string, items: readonly string[], { paint, width }: TextOptions): string[] {
  if (items.length === 0) return [];
  if (items.length === 1)
    return [paint('bold', title) + wrapped(`${title}: ${items[0]}`, width, 4).slice(title.length)];
  return [`${paint('bold', title)}:`, ...items.map((item) => `  - ${wrapped(item, width, 4)}`)];
}

/** With `verbose`, everything for each cluster. Otherwise a few lines for all clusters together. */
export function gapSections({ clusters, passedOver = [] }: CheckResult, options: TextOptions): string[] {
  const passed = passedOver.map(({ entry, why }) => ({ what: entry, why }));
  if (!options.verbose) return [digestOf(clusters, passed, options)];
  return [
    ...clusters.map((cluster) => detailsOf(cluster, options)),
    section('Passed over', byReason(passed, true), options).join('\n'),
  ];
}

/** By title, all that is to be said of one cluster. `linesOf` words things that each have a reason. */
export function gapListsOf(
  cluster: ClusterResult,
  linesOf: (gaps: ClusterResult['unseen']) => string[],
): Record<string, string[]> {
  const { unseen, approximate, unchecked, guesses, assumed, prerequisites } = cluster;
  return {
    'Not seen': linesOf(unseen),
    'Seen in part': linesOf(approximate),
    'Not checked in full': linesOf(unchecked),
    Guessed: guesses.map(({ what }) => what),
    Assumed: linesOf(assumed.map(({ what, from }) => ({ what, why: `from ${from.join(' or ')}` }))),
    [`To put on the cluster by hand${unlessUnseen(cluster)}`]: prerequisites.map(
      (each) => `${describe(each)}, for ${listed(each.neededBy, each.neededBy.length)}`,
    ),
  };
}

function detailsOf(cluster: ClusterResult, options: TextOptions): string {
  const lists = gapListsOf(cluster, (gaps) => byReason(gaps, true));
  const lines = Object.entries(lists).flatMap(([title, items]) => section(title, items, options));
  return lines.length > 0 ? [options.paint('bold', `In cluster ${printable(cluster.entry)}`), ...lines].join('\n') : '';
}

function digestOf(
  clusters: readonly ClusterResult[],
  passedOver: ClusterResult['unseen'],
  options: TextOptions,
): string {
  const all = <T>(pick: (cluster: ClusterResult) => readonly T[]): T[] =>
    uniqueBy(clusters.flatMap(pick), (each) => JSON.stringify(each));
  const reasons = (gaps: ClusterResult['unseen'], most: number): string[] => {
    const found = reasonsIn(gaps, 2).sort((left, right) => right.count - left.count);
    const hidden = found.slice(most).reduce((sum, { count }) => sum + count, 0);
    const lines = found.slice(0, most).map(({ line }) => line);
    return hidden > 0 ? lines.with(-1, `${lines.at(-1)}; and ${hidden} more, which --verbose lists`) : lines;
  };
  const names = (items: readonly string[]): string[] => (items.length > 0 ? [listed(items)] : []);
  const unseen = all((cluster) => cluster.unseen);
  const [guesses, further] = firstFew(
    all((cluster) => cluster.guesses.map(({ what }) => what)),
    2,
  );
  const lists = {
    'Not seen': reasons(unseen, MOST_REASONS),
    'Seen in part': reasons(
      all(({ approximate }) => approximate),
      1,
    ),
    'Not checked in full': reasons(
      all(({ unchecked }) => unchecked),
      1,
    ),
    Guessed: further.length > 0 ? [...guesses, `${further.length} more, which --verbose lists`] : guesses,
    'Assumed to come from something not seen': names(all(({ assumed }) => assumed.map(({ what }) => what))),
    [`To put on the cluster by hand${unlessUnseen({ unseen })}`]: names(
      all(({ prerequisites }) => prerequisites.map(describe)),
    ),
    'Passed over': reasons(passedOver, 2),
  };
  return Object.entries(lists)
    .flatMap(([title, items]) => section(title, items, options))
    .join('\n');
}
