// What a person has to see to before a recovery.

import { groupBy } from '../../base/collections.ts';
import type { PrerequisiteResult } from '../../check/result.ts';
import { describe } from '../../kube/object.ts';
import { type Config, mergePreinstalled, settingsFor } from '../../repo/config.ts';
import { usesOfPrerequisites } from '../../rules/prerequisites.ts';
import { ownPlace } from '../places.ts';
import type { PlanContext } from './context.ts';
import type { PlanPrerequisite } from './types.ts';

export function givenTo({ cluster: { model } }: PlanContext, config: Config): string[] {
  // Some given units only stand for an order, or for the part of another that could not be read.
  const titles = model.steps
    .filter(({ unit, applies, blindSpots }) => unit.type === 'given' && applies.length + blindSpots.length > 0)
    .map(({ unit }) => unit.partOf ?? unit.title);
  return [...new Set(['Kubernetes', ...titles, ...preinstalledIn(config, model.entry)])];
}

export function preinstalledIn(config: Config, entry: string): string[] {
  const settings = settingsFor(config.cluster, entry);
  const { kinds, namespaces, objects, charts } = mergePreinstalled(config.preinstalled, settings?.preinstalled);
  return [
    ...charts.map((name) => `preinstalled chart ${name}`),
    ...kinds.map((name) => `preinstalled kind ${name}`),
    ...namespaces.map((name) => `preinstalled namespace ${name}`),
    ...objects.map((name) => `preinstalled ${name}`),
  ];
}

/** In the order in which they are needed. */
export function scheduled(
  { cluster, timeline }: PlanContext,
  prerequisites: readonly PrerequisiteResult[],
): PlanPrerequisite[] {
  const stageOf = timeline.stageOf.bind(timeline);
  const byStage = (left = Number.MAX_SAFE_INTEGER, right = Number.MAX_SAFE_INTEGER): number => left - right;
  const uses = groupBy(
    usesOfPrerequisites(cluster).sort((left, right) => byStage(stageOf(left.unit), stageOf(right.unit))),
    ({ target }) => describe(target),
  );
  return prerequisites
    .map((prerequisite) => {
      const first = uses.get(describe(prerequisite))?.[0];
      return { ...prerequisite, stage: first && stageOf(first.unit), place: ownPlace(first?.origin, '') };
    })
    .sort((left, right) => byStage(left.stage, right.stage));
}
