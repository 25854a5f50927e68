// The one line that would turn an `unknown` verdict into a known one, or come nearest to that.

import { isBuiltInGroup } from '../kube/built-in.ts';
import { configNameOf, groupOf } from '../kube/object.ts';
import type { Guess, Step } from '../model/types.ts';
import type { Hop } from '../order/model.ts';
import { asToml } from '../repo/config.ts';
import type { AnalysedCluster } from '../rules/index.ts';
import { approximationsIn, isLockable } from '../rules/verdict.ts';
import type { ClusterResult, Settlement } from './result.ts';
import { withoutSecrets } from './secrets.ts';

const LOCK_LIVE = 'coldstart lock --live';

/** Only the owner knows what a plugin, a hook or an outside generator gives, so that is the last resort. */
export function settlementOf(cluster: AnalysedCluster): Settlement {
  return closerSettlementOf(cluster) ?? { config: preinstalledLine([cluster]) ?? 'complete = true' };
}

function closerSettlementOf(cluster: AnalysedCluster): Settlement | undefined {
  const { model } = cluster;
  const gaps = [...model.unseen, ...approximationsIn(model)];
  const command = model.unseen.find(({ evaluatedBy }) => evaluatedBy)?.evaluatedBy;
  if (command) return { command };
  const recordable = gaps.filter(({ isRecordable }) => isRecordable);
  if (gaps.some(isLockable)) {
    // Without a network there is no telling whether a chart can be fetched.
    return { command: 'coldstart lock', otherwise: recordable.length > 0 ? LOCK_LIVE : undefined };
  }
  if (recordable.length > 0) return { command: LOCK_LIVE };
  // A guess about what is there at the start costs nothing until a finding rests on it.
  const guesses = guessesOf(cluster, ['start', 'absent', 'order']);
  const line = [...guesses, ...gaps].find(({ settledBy }) => settledBy)?.settledBy;
  if (line) return { config: line };
  const isOfOperator = ({ link }: Hop<Step>): boolean =>
    model.blindSpots.likelyFor(link).some(({ step, spot }) => step.background && spot.able);
  const { assumed } = cluster.solution;
  if (!model.isSeenLive && gaps.length === 0 && assumed.length > 0 && assumed.every(isOfOperator))
    return { command: LOCK_LIVE };
  return undefined;
}

/** The cluster's guesses, without those of these reaches that no finding rests on. */
export function guessesOf({ model, problems }: AnalysedCluster, idle: readonly Guess['affects'][]): Guess[] {
  return model.guesses.filter(
    (guess) => !idle.includes(guess.affects) || problems.some((problem) => problem.guess === guess),
  );
}

function preinstalledLine(clusters: readonly AnalysedCluster[]): string | undefined {
  const keys = Object.entries(unmetNeedsOf(clusters)).flatMap(([key, items]) =>
    items.length > 0 ? `${key} = ${asToml(items)}` : [],
  );
  return keys.length > 0 ? `preinstalled = { ${keys.join(', ')} }` : undefined;
}

/** TOML takes a key only once, so all clusters that need a `preinstalled` line get the same one. */
export function withOnePreinstalledLine(
  results: readonly ClusterResult[],
  clusters: readonly AnalysedCluster[],
): ClusterResult[] {
  const asks = clusters.map(
    (cluster, index) => results[index]?.settle && !closerSettlementOf(cluster) && preinstalledLine([cluster]),
  );
  const config = preinstalledLine(clusters.filter((_, index) => asks[index]));
  return results.map((result, index) => (config && asks[index] ? { ...result, settle: { config } } : result));
}

/** What is needed and comes from nothing that we can see, as `[preinstalled]` would list it. */
export function unmetNeedsOf(
  clusters: readonly AnalysedCluster[],
): Record<'kinds' | 'namespaces' | 'objects', string[]> {
  const reasons = clusters.flatMap(({ model, solution }) => {
    const hops = [...solution.faults.filter(({ type }) => type === 'absent'), ...solution.assumed, ...model.dangling];
    return hops.flatMap(({ link: { reason, category } }) =>
      reason && category ? { type: reason.type, target: withoutSecrets(reason.target, model.secrets) } : [],
    );
  });
  const lists = { kinds: new Set<string>(), namespaces: new Set<string>(), objects: new Set<string>() };
  for (const { type, target } of reasons) {
    const { apiVersion, kind, name } = target;
    if (type === 'kind') lists.kinds.add(`${groupOf(apiVersion)}/${isBuiltInGroup(apiVersion) ? kind : '*'}`);
    else if (kind === 'Namespace') lists.namespaces.add(name);
    else lists.objects.add(configNameOf(target));
  }
  return {
    kinds: [...lists.kinds].sort(),
    namespaces: [...lists.namespaces].sort(),
    objects: [...lists.objects].sort(),
  };
}
