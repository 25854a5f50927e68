// `dependsOn` entries that could go. All that are listed can go together.

import { addTo, groupBy } from '../../base/collections.ts';
import { ready } from '../../model/facts.ts';
import type { Step, Unit } from '../../model/types.ts';
import { toolOf } from '../../tools/index.ts';
import type { Handover } from '../links.ts';
import { ownPlace } from '../places.ts';
import { gather } from './closure.ts';
import type { PlanContext } from './context.ts';
import { relianceOf } from './reliance.ts';
import type { SpareDependency } from './types.ts';

export function spareDependenciesOf(context: PlanContext): SpareDependency[] {
  const { cluster, timeline, idOf } = context;
  const dependencies = cluster.model.steps.flatMap((step) =>
    isJudged(context, step)
      ? step.links.flatMap((link): Handover[] => {
          const provider = link.reason?.type === 'dependency' ? timeline.schedule.providerOf(link) : undefined;
          const isPlain = provider?.unit.ref && link.fact === ready(provider.unit.ref) && idOf(provider.unit) >= 0;
          return isPlain ? [{ step, link, provider }] : [];
        })
      : [],
  );
  if (dependencies.length === 0) return [];

  const bit = (unit: Unit): bigint => 1n << BigInt(idOf(unit));
  const direct = new Map<Unit, Unit[]>();
  for (const { step, provider } of dependencies) addTo(direct, step.unit, provider.unit);
  const behind = gather(direct.keys(), (unit) => direct.get(unit) ?? [], bit);
  const mayRelyOn = relianceOf(context);

  const spare = [...groupBy(dependencies, ({ step }) => step.unit)].flatMap(([unit, own]) => {
    const needed = new Set(own.map(({ provider }) => provider.unit).filter((on) => mayRelyOn(unit, on)));
    const implied = [...needed]
      .flatMap((on) => direct.get(on) ?? [])
      .reduce((all, each) => all | (behind.get(each) ?? 0n), 0n);
    const kept = new Set([...needed].filter((on) => !(implied & bit(on))));
    const coverOf = (on: Unit): Unit | undefined => [...kept].find((other) => (behind.get(other) ?? 0n) & bit(on));
    return own
      .filter(({ provider }) => !kept.has(provider.unit))
      .map(({ link, provider: { unit: on } }) => ({
        unit,
        on,
        link,
        through: implied & bit(on) ? coverOf(on) : undefined,
      }));
  });
  return spare.map(({ unit, on, link, through }) => ({
    unit: idOf(unit),
    on: idOf(on),
    type: through ? 'implied' : 'unneeded',
    through: through && idOf(through),
    place: ownPlace(link.reason?.origin, ''),
  }));
}

/** In a deadlock, every entry seems to follow from the others. */
function isJudged({ cluster }: PlanContext, step: Step): boolean {
  return !!toolOf(step.unit)?.hasSpareDependencies && cluster.solution.comesUp(step);
}
