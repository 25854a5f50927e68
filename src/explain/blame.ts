import { addTo, uniqueBy } from '../base/collections.ts';
import type { Fact } from '../model/facts.ts';
import type { Link, Step, Unit } from '../model/types.ts';
import { stepsByUnit } from '../model/units.ts';
import { holdsBackForEver, roleOf } from '../order/graph.ts';
import type { AnalysedCluster, Problem } from '../rules/index.ts';
import type { Handover } from './links.ts';

export interface Trace {
  readonly problem: Problem;
  /** From the step that was asked about down to the one at fault. */
  readonly chain: readonly Handover[];
}

const holdsBack = (link: Link): boolean => holdsBackForEver({ role: roleOf(link) });

/** Which steps some problems hold up. Unlike the solver, it also knows the faults that engines meet by themselves. */
export class Blame {
  readonly #problemsAt = new Map<Step, Problem[]>();
  readonly #heldUp: Set<Step>;
  readonly #lost = new Set<Fact>();
  readonly #steps: Map<Unit, Step[]>;

  constructor(
    private readonly cluster: AnalysedCluster,
    counts: (problem: Problem) => boolean,
  ) {
    const { model, solution, problems } = cluster;
    this.#steps = stepsByUnit(model.steps);
    const cycles: Step[] = [];
    for (const problem of problems.filter(counts)) {
      for (const step of new Set(this.#failingSteps(problem))) addTo(this.#problemsAt, step, problem);
      for (const { cycle = [], type } of problem.faults ?? []) {
        if (type === 'cycle') for (const { step } of cycle) if (!solution.comesUp(step)) cycles.push(step);
      }
    }
    this.#heldUp = new Set([...this.#problemsAt.keys(), ...cycles]);
    this.#spreadLosses();
  }

  /** A fact is lost once all its providers are held up, and then holds up every step that needs it. */
  #spreadLosses(): void {
    const { model, solution } = this.cluster;
    const users = new Map<Fact, Step[]>();
    for (const step of model.steps) for (const link of step.links.filter(holdsBack)) addTo(users, link.fact, step);
    const providersLeft = new Map<Fact, number>();
    for (const step of this.#heldUp) {
      for (const fact of new Set(step.provides)) {
        const left = (providersLeft.get(fact) ?? solution.providersOf(fact).length) - 1;
        providersLeft.set(fact, left);
        if (left > 0) continue;
        this.#lost.add(fact);
        for (const user of users.get(fact) ?? []) this.#heldUp.add(user);
      }
    }
  }

  /** The unit's own steps, without the cluster's background work. */
  stepsOf(unit: Unit): readonly Step[] {
    return this.#steps.get(unit) ?? [];
  }

  holdsUp(unit: Unit): boolean {
    return this.stepsOf(unit).some((step) => this.#heldUp.has(step));
  }

  /** Every problem that holds up one of these steps. Those that a cluster would meet first come first. */
  trace(steps: readonly Step[]): Trace[] {
    return uniqueBy([...this.#walk(steps, 1), ...this.#walk(steps)], ({ problem }) => problem);
  }

  /** Follows at most `most` of each step's unmet links, and finds each problem by its shortest chain. */
  #walk(steps: readonly Step[], most?: number): Trace[] {
    const reachedBy = new Map<Step, Handover | undefined>(
      steps.filter((step) => this.#heldUp.has(step)).map((step) => [step, undefined]),
    );
    const followed = new Set<Fact>();
    const found = new Map<Problem, Step>();
    for (const [step] of reachedBy) {
      for (const problem of this.#problemsAt.get(step) ?? []) if (!found.has(problem)) found.set(problem, step);
      for (const link of step.links.filter((each) => holdsBack(each) && this.#lost.has(each.fact)).slice(0, most)) {
        if (followed.has(link.fact)) continue;
        followed.add(link.fact);
        for (const provider of this.cluster.solution.providersOf(link.fact)) {
          if (!reachedBy.has(provider)) reachedBy.set(provider, { step, link, provider });
        }
      }
    }
    return [...found].map(([problem, step]) => {
      const chain: Handover[] = [];
      for (let at = reachedBy.get(step); at; at = reachedBy.get(at.step)) {
        if (at.link.reason || at.provider.unit !== at.step.unit) chain.push(at);
      }
      return { problem, chain: chain.reverse() };
    });
  }

  #failingSteps({ faults, unit, objects, rule }: Problem): readonly Step[] {
    if (faults?.length) return faults.map(({ step }) => step);
    const own = unit ? this.stepsOf(unit) : [];
    if (rule === 'endless-wait') return own.slice(-1);
    const writers = objects.flatMap((ref) => this.cluster.model.inventory.find(ref)).map(({ step }) => step);
    const failing = writers.filter((step) => step.unit === unit);
    return failing.length > 0 ? failing : own.slice(0, 1);
  }
}
