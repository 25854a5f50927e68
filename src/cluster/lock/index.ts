// Records from a running cluster what the repository does not show. It only gets and lists.

import { remember } from '../../base/collections.ts';
import { UsageError } from '../../base/errors.ts';
import type { AnalyseOptions, Analysis } from '../../check/analyse.ts';
import { analyse } from '../../check/analyse.ts';
import { withoutSecrets } from '../../check/secrets.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Knowledge } from '../../render/helm/facts.ts';
import type { ChartRelease } from '../../render/helm/release.ts';
import { labelOfRelease } from '../../render/helm/release.ts';
import type { RecordedChart, RecordedCluster, Recordings } from '../../render/lock/live.ts';
import { GitTree } from '../../repo/git-tree.ts';
import { textAt } from '../../repo/json.ts';
import type { FileTree } from '../../repo/tree.ts';
import { entryAt } from '../../repo/tree.ts';
import type { AnalysedCluster } from '../../rules/index.ts';
import { toolNamed } from '../../tools/index.ts';
import { matchingCluster } from '../audit/match.ts';
import { takeSnapshot } from '../audit/snapshot.ts';
import type { MatchOptions } from '../audit/types.ts';
import type { ClusterClient } from '../client.ts';
import { LiveObjects } from '../live-objects.ts';
import { recordCharts } from './charts.ts';
import { operatorsOf, platformOf } from './makers.ts';

export interface LiveOutcome {
  readonly recordings: Recordings;
  readonly entry: string;
  readonly releases: number;
  readonly operators: number;
  /** What is wanted and is not recorded, each with the reason. */
  readonly leftOut: readonly string[];
}

/** A recorded chart may declare further releases. Real chains are shorter. */
const MOST_PASSES = 4;

/** @param treeWith The repository's files, with a lock file that holds these recordings. */
export async function recordLive(
  client: ClusterClient,
  first: Analysis,
  options: AnalyseOptions,
  treeWith: (recordings: Recordings) => FileTree,
  match: MatchOptions,
): Promise<LiveOutcome> {
  const objects = await LiveObjects.of(client);
  const snapshot = await takeSnapshot(client, objects.served);
  const { entry } = matchingCluster(first.clusters, snapshot, client.target.context, match, 'lock --live').model;
  const old = first.workspace.lock.live.recordings;
  const clusters = old.clusters.filter((each) => each.entry !== entry);
  const isAlone = first.clusters.length > 1 && entryAt(first.workspace.tree, entry);
  const own = isAlone ? { ...options, root: first.root, cwd: first.root, paths: [entry] } : options;
  const commits = new Map<string, Promise<ReadonlySet<string> | undefined>>();
  const keysAt = (commit: string): Promise<ReadonlySet<string> | undefined> =>
    remember(commits, commit, () => keysWantedAt(commit, first.root, own));

  const outcomes = new Map<string, Knowledge | string>();
  for (let pass = 1, charts = old.charts; ; pass++) {
    const analysis = await analyse({ ...own, tree: treeWith({ charts, clusters }) });
    const { model } =
      analysis.clusters.find((each) => each.model.entry === entry) ?? (analysis.clusters[0] as AnalysedCluster);
    const { wanted } = analysis.workspace.lock.live;
    const fresh = new Map([...wanted].filter(([key]) => !outcomes.has(key)));
    if (fresh.size > 0 && pass <= MOST_PASSES) {
      for (const [key, outcome] of await recordCharts(fresh, { objects, model, keysAt })) outcomes.set(key, outcome);
      charts = updated(charts, wanted, outcomes, entry);
      continue;
    }
    const { operators, leftOut } = await operatorsOf(objects, model);
    const cluster = { entry, ...(await versionsOf(objects, model)), ...(await platformOf(objects, model)), operators };
    const unread = objects.unread().map(({ what, why }) => `${what}: ${why}`);
    const before = old.clusters.find((each) => each.entry === entry);
    const refusals = [...wanted].flatMap(([key, release]) => {
      const why = outcomes.get(key);
      return typeof why === 'string' ? release.mask(`release ${labelOfRelease(release)}: ${why}`) : [];
    });
    // With fewer rights than last time, what could not be read is not therefore gone.
    const kept = before && unread.length > 0 ? { ...before, kubernetes: cluster.kubernetes } : cluster;
    return {
      recordings: {
        charts: updated(charts, wanted, outcomes, entry),
        clusters: [...clusters, withoutSecrets(kept, model.secrets)],
      },
      entry,
      releases: wanted.size - refusals.length,
      operators: kept.operators.length,
      leftOut: withoutSecrets([...new Set([...refusals, ...leftOut, ...unread])].sort(), model.secrets),
    };
  }
}

/** An entry that the cluster cannot confirm now stays, as long as its inputs are asked for. Other clusters keep theirs. */
function updated(
  charts: readonly RecordedChart[],
  wanted: ReadonlyMap<string, ChartRelease>,
  outcomes: ReadonlyMap<string, Knowledge | string>,
  entry: string,
): RecordedChart[] {
  const byKey = new Map(charts.map((chart) => [chart.inputs, chart]));
  const replaced = new Set([...wanted.values()].map(labelOfRelease));
  for (const [inputs, chart] of byKey) {
    // One that this run does not ask for may only have been fetchable here, so it goes only for a successor.
    if (!wanted.has(inputs) && replaced.has(chart.release))
      byKey.set(inputs, { ...chart, clusters: chart.clusters.filter((each) => each !== entry) });
  }
  for (const [inputs, release] of wanted) {
    const knowledge = outcomes.get(inputs);
    const clusters = [...new Set([...(byKey.get(inputs)?.clusters ?? []), entry])];
    if (typeof knowledge === 'object')
      byKey.set(inputs, { release: labelOfRelease(release), inputs, clusters, knowledge });
  }
  return [...byKey.values()].filter(({ clusters }) => clusters.length > 0);
}

async function keysWantedAt(
  commit: string,
  root: string,
  options: AnalyseOptions,
): Promise<ReadonlySet<string> | undefined> {
  try {
    const { workspace } = await analyse({ ...options, tree: new GitTree(root, commit, true) });
    return new Set(workspace.lock.live.wanted.keys());
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

async function versionsOf(
  objects: LiveObjects,
  { engine }: ClusterModel,
): Promise<Pick<RecordedCluster, 'kubernetes' | 'engineVersion'>> {
  const { live } = toolNamed(engine);
  const types = ['Deployment', 'StatefulSet'].map((kind) => ({ apiVersion: 'apps/v1', kind }));
  const found = new Set((live ? await objects.listAll(types) : []).flatMap((each) => live?.versionIn(each) ?? []));
  return {
    kubernetes: /\d+\.\d+\.\d+/.exec(textAt(await objects.client.get('/version'), 'gitVersion') ?? '')?.[0],
    engineVersion: found.size === 1 ? [...found][0] : undefined,
  };
}
