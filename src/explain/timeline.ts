import { remember } from '../base/collections.ts';
import type { Fact } from '../model/facts.ts';
import { isWritten } from '../model/inventory.ts';
import type { Link, Step, Unit } from '../model/types.ts';
import { isRunByTool } from '../model/units.ts';
import type { SolvedCluster } from '../rules/situation.ts';
import { binds, type Handover, typeOf } from './links.ts';

/** The earliest that each step can succeed, and the link that it has to wait for longest. */
export class Schedule {
  readonly #times = new Map<Step, number>();
  readonly #latest = new Map<Step, Handover>();
  readonly #earliest = new Map<Fact, Step>();

  /** @param timeAfter When a step can succeed, as far as one provider goes; with none, where nothing holds it back. */
  constructor({ solution }: SolvedCluster, timeAfter: (time: number, step: Step, provider?: Step) => number) {
    for (const step of solution.order) {
      let time = timeAfter(0, step);
      for (const link of step.links) {
        // A link whose providers are all still to come is at fault, and counts as fixed.
        const provider = binds(link) ? this.#earliest.get(link.fact) : undefined;
        if (!provider) continue;
        const after = timeAfter(this.timeOf(provider), step, provider);
        if (after < time || (after === time && this.#latest.has(step))) continue;
        time = after;
        this.#latest.set(step, { step, link, provider });
      }
      this.#times.set(step, time);
      for (const fact of step.provides) {
        const rival = this.#earliest.get(fact);
        if (!rival || time < this.timeOf(rival)) this.#earliest.set(fact, step);
      }
    }
  }

  timeOf(step: Step): number {
    return this.#times.get(step) ?? 0;
  }

  providerOf({ fact }: Link): Step | undefined {
    return this.#earliest.get(fact);
  }

  /** The longest chain that leads to a step, from the step backward. */
  stepsTo(step: Step): Step[] {
    const steps: Step[] = [];
    for (let at: Step | undefined = step; at; at = this.#latest.get(at)?.provider) steps.push(at);
    return steps;
  }

  /** The links at which that chain passes from one unit to another. */
  *handoversTo(step: Step): Generator<Handover> {
    for (let at = this.#latest.get(step); at && isRunByTool(at.provider.unit); at = this.#latest.get(at.provider)) {
      if (at.provider.unit !== at.step.unit) yield at;
    }
  }
}

/**
 * Units in stages. A unit lies one stage after the last one that it needs before it can apply its objects; or, where
 * an early part of it is what others need, before it can apply that part.
 */
export class Timeline {
  readonly schedule: Schedule;
  readonly stages: number;
  readonly #main = new Map<Unit, Step>();
  readonly #stageAt: Map<number, number>;

  constructor(cluster: SolvedCluster) {
    const own = cluster.model.steps.filter((step) => isWritten({ step }));
    const shared = sharedSteps(cluster);
    const lastWriters = new Map<Unit, Step>();
    for (const step of own) {
      const { unit, applies, blindSpots } = step;
      if (applies.length + blindSpots.length > 0 || !lastWriters.has(unit)) lastWriters.set(unit, step);
    }
    const passed = new Set<Unit>();
    const leading = new Set<Step>();
    for (const step of own) {
      if (passed.has(step.unit)) continue;
      leading.add(step);
      if (lastWriters.get(step.unit) === step) passed.add(step.unit);
      if (!this.#main.has(step.unit) && (shared.has(step) || passed.has(step.unit))) this.#main.set(step.unit, step);
    }
    this.schedule = new Schedule(cluster, (time, step, provider) => {
      if (step.unit.type === 'given') return 0;
      return leading.has(step) && provider?.unit !== step.unit ? time + 1 : time;
    });
    const times = new Set([...this.#main.values()].map((step) => this.schedule.timeOf(step)));
    this.#stageAt = new Map([...times].sort((left, right) => left - right).map((time, index) => [time, index + 1]));
    this.stages = times.size;
  }

  /** From 1. Undefined for a unit that never runs. */
  stageOf(unit: Unit): number | undefined {
    const main = this.#main.get(unit);
    return main && this.#stageAt.get(this.schedule.timeOf(main));
  }

  /** The longest chain up to the point where a unit applies its objects, from that unit backward. */
  *pathTo(unit: Unit): Generator<Handover> {
    const main = this.#main.get(unit);
    if (main) yield* this.schedule.handoversTo(main);
  }
}

/** The steps that create another unit, or something that a unit outside their own family needs. */
function sharedSteps({ model, solution }: SolvedCluster): Set<Step> {
  const shared = new Set<Step>();
  const providers = new Map<Fact, Step | undefined>();
  for (const step of model.steps) {
    for (const link of step.links.filter(binds)) {
      const provider = remember(providers, link.fact, () => solution.providersOf(link.fact)[0]);
      if (!provider || provider.unit === step.unit || provider.applies.length === 0) continue;
      if (typeOf({ step, link }) === 'applies' || provider.unit !== step.unit.parent) shared.add(provider);
    }
  }
  return shared;
}
