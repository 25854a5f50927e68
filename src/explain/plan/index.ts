import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { Analysis } from '../../check/analyse.ts';
import { findingsOf } from '../../check/findings.ts';
import { withoutSecrets } from '../../check/secrets.ts';
import { summaryOf } from '../../check/summary.ts';
import type { Unit } from '../../model/types.ts';
import { isRunByTool } from '../../model/units.ts';
import type { Workspace } from '../../render/workspace.ts';
import { byteOrder } from '../../repo/tree.ts';
import type { AnalysedCluster } from '../../rules/index.ts';
import { type Handover, sentenceOf } from '../links.ts';
import { Timeline } from '../timeline.ts';
import { givenTo, scheduled } from './checklist.ts';
import type { PlanContext } from './context.ts';
import { edgesOf } from './edges.ts';
import { racesOf } from './races.ts';
import { runbookOf } from './runbook.ts';
import { spareDependenciesOf } from './spare.ts';
import type { ClusterPlan, PathStep, Plan } from './types.ts';
import { planUnits } from './units.ts';

export interface PlanOptions {
  /** Give every unit and edge its source lines. */
  readonly withSources?: boolean;
}

export function planOf({ clusters, workspace }: Analysis, { withSources = false }: PlanOptions = {}): Plan {
  return { schemaVersion: 1, clusters: clusters.map((each) => clusterPlan(each, workspace, withSources)) };
}

function clusterPlan(cluster: AnalysedCluster, workspace: Workspace, withSources: boolean): ClusterPlan {
  const timeline = new Timeline(cluster);
  const rank = (unit: Unit): number => timeline.stageOf(unit) ?? timeline.stages + 1;
  const units = cluster.model.units
    .filter(isRunByTool)
    .sort((left, right) => rank(left) - rank(right) || byteOrder(left.title, right.title));
  const ids = new Map(units.map((unit, id) => [unit, id]));
  const reported = findingsOf([cluster]);
  const indexes = new Map(reported.flatMap(({ sources }, index) => sources.map(({ problem }) => [problem, index])));
  const idOf = (unit: Unit): number => ids.get(unit) ?? -1;
  const context: PlanContext = {
    cluster,
    timeline,
    units,
    withSources,
    idOf,
    findingOf: (each) => indexes.get(each),
  };

  const last = units.find((unit) => rank(unit) === timeline.stages);
  const path = last ? [...timeline.pathTo(last)].reverse() : [];
  const stages = groupBy(
    units.filter((unit) => rank(unit) <= timeline.stages),
    rank,
  );
  const { entry, engine, tool, verdict, unseen, approximate, assumed, prerequisites } = summaryOf(cluster);
  const byHand = scheduled(context, prerequisites);
  const plan: ClusterPlan = {
    entry,
    engine,
    tool,
    verdict,
    stages: [...stages.values()].map((members) => members.map(idOf)),
    criticalPath: last ? pathSteps(context, path, last) : [],
    ...racesOf(context),
    spareDependencies: spareDependenciesOf(context),
    given: givenTo(context, workspace.config),
    prerequisites: byHand,
    runbook: runbookOf(cluster, workspace, byHand),
    assumed,
    unseen,
    approximate,
    units: planUnits(context),
    edges: edgesOf(context, path),
    findings: reported.map(({ finding }) => finding),
  };
  return withoutSecrets(plan, cluster.model.secrets);
}

/** A unit that the path returns to, as to a parent that waits, is listed once. */
function pathSteps({ idOf }: PlanContext, path: readonly Handover[], last: Unit): PathStep[] {
  const steps = path.map((handover) => ({ unit: idOf(handover.step.unit), why: sentenceOf(handover) }));
  return uniqueBy<PathStep>([{ unit: idOf(path[0]?.provider.unit ?? last) }, ...steps], ({ unit }) => unit);
}
