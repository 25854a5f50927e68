import { groupBy, uniqueBy } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import { describe, keyOf } from '../kube/object.ts';
import type { Unit } from '../model/types.ts';
import { isOwnUnit } from '../model/units.ts';
import { configLine } from '../repo/config.ts';
import { byteOrder } from '../repo/tree.ts';
import { type AnalysedCluster, isChangeRule } from '../rules/index.ts';
import { usesOfPrerequisites } from '../rules/prerequisites.ts';
import { describeNeed } from '../rules/situation.ts';
import { approximationsIn, type Verdict, verdictOf } from '../rules/verdict.ts';
import type { ClusterResult, PrerequisiteResult, Settlement } from './result.ts';
import { withoutSecrets } from './secrets.ts';
import { guessesOf } from './settle.ts';

export const verdictFor = (cluster: AnalysedCluster): Verdict =>
  verdictOf(
    cluster,
    [...cluster.problems, ...cluster.ignored].filter(({ rule }) => !isChangeRule(rule)),
  );

export function summaryOf(cluster: AnalysedCluster, settle?: Settlement): ClusterResult {
  const { model, solution } = cluster;
  const units = model.units.filter(isOwnUnit);
  const assumed = solution.assumed.flatMap(({ link }) =>
    link.reason ? [{ what: describeNeed(link.reason), link }] : [],
  );
  const summary: ClusterResult = {
    entry: model.entry,
    engine: model.engine,
    tool: model.tool,
    verdict: verdictFor(cluster),
    settle,
    units: units.length,
    objects: units.reduce((sum, { manifests, suspended }) => sum + (suspended ? 0 : manifests.length), 0),
    unitNames: units.map(({ title }) => title),
    unseen: uniqueBy(model.unseen, ({ what, why }) => `${what} ${why}`).map(({ what, why }) => ({ what, why })),
    approximate: approximationsIn(model),
    unchecked: units.flatMap(uncheckedIn),
    guesses: guessesOf(cluster, ['absent', 'order']).map(({ what, settledBy }) => ({
      what,
      settledBy: configLine(settledBy),
    })),
    assumed: uniqueBy(assumed, ({ what }) => what).map(({ what, link }) => ({
      what,
      from: [...new Set(model.blindSpots.likelyFor(link).map(({ spot }) => spot.what))],
    })),
    prerequisites: prerequisitesOf(cluster),
  };
  return withoutSecrets(summary, model.secrets);
}

function prerequisitesOf(cluster: AnalysedCluster): PrerequisiteResult[] {
  return [...groupBy(usesOfPrerequisites(cluster), ({ target }) => keyOf(target)).values()]
    .flatMap((uses) =>
      uses.slice(0, 1).map(({ target: { kind, namespace, name } }) => ({
        kind,
        namespace,
        name,
        neededBy: [...new Set(uses.map(({ purpose }) => purpose))],
      })),
    )
    .sort((left, right) => byteOrder(describe(left), describe(right)));
}

function uncheckedIn({ title, charts = [], suspended }: Unit): { what: string; why: string }[] {
  const checks = new Set(suspended ? [] : charts.flatMap(({ chart }) => chart.unchecked ?? []));
  const why = `coldstart.lock is from an earlier release, and lacks the fields for checking ${listed(checks, checks.size)}; run coldstart lock`;
  return checks.size > 0 ? [{ what: title, why }] : [];
}
