import { groupBy } from '../../base/collections.ts';
import type { Step } from '../../model/types.ts';
import type { Fault } from '../../order/model.ts';
import { describeNeed } from '../../rules/situation.ts';
import { Schedule } from '../timeline.ts';
import type { PlanContext } from './context.ts';
import type { ClusterPlan, PlanRace } from './types.ts';

export function racesOf({ cluster, idOf }: PlanContext): Pick<ClusterPlan, 'races' | 'worstDelay'> {
  const faults = cluster.problems
    .flatMap((problem) => problem.faults ?? [])
    .filter(({ outcome, certain }) => outcome === 'retries' || (outcome === 'gives-up' && !certain));
  const races = [...groupBy(faults, ({ step }) => step.unit)].map(
    ([unit, lost]): PlanRace => ({
      unit: idOf(unit),
      needs: [...new Set(lost.flatMap(({ link: { reason } }) => (reason ? describeNeed(reason) : [])))],
      providers: [...new Set(lost.flatMap(({ providers: [first] }) => (first ? idOf(first.unit) : [])))].filter(
        (id) => id >= 0,
      ),
      givesUp: lost.some(({ outcome }) => outcome === 'gives-up'),
      retrySeconds: lost.some(sleeps) ? unit.retrySeconds : undefined,
    }),
  );
  races.sort(
    (left, right) =>
      Number(right.givesUp) - Number(left.givesUp) ||
      (right.retrySeconds ?? 0) - (left.retrySeconds ?? 0) ||
      left.unit - right.unit,
  );

  // At worst an attempt fails just before its last need is met, so each step is late by one interval at most.
  const sleepers = new Set(faults.filter(sleeps).map(({ step }) => step));
  const delays = new Schedule(cluster, (time, step) => time + (sleepers.has(step) ? (step.unit.retrySeconds ?? 0) : 0));
  const [last] = [...sleepers].sort((left, right) => delays.timeOf(right) - delays.timeOf(left));
  const chain = last ? delays.stepsTo(last).filter((step) => sleepers.has(step)) : [];
  const units = [...new Set(chain.reverse().map(({ unit }) => idOf(unit)))];
  return { races, worstDelay: { seconds: last ? delays.timeOf(last) : 0, units } };
}

function sleeps({ link, step, outcome }: Fault<Step>): boolean {
  return outcome === 'retries' && !link.free && !!step.unit.retrySeconds;
}
