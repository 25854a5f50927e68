import { addTo, groupBy } from '../../base/collections.ts';
import { targetNamespaceOf } from '../../catalog/engines.ts';
import type { Applied } from '../../model/inventory.ts';
import type { Link, Step, Unit } from '../../model/types.ts';
import { isRunByTool } from '../../model/units.ts';
import type { AnalysedCluster, Problem } from '../../rules/index.ts';
import { failsForGood } from '../../rules/rule.ts';
import type { Name } from '../../tools/errors.ts';
import { Blame, type Trace } from '../blame.ts';
import { problemsByUnit } from '../links.ts';
import { needOf } from './clues.ts';
import { fits } from './names.ts';

/** One cluster, indexed for questions. */
export class Inquiry {
  readonly #lasting: Blame;
  readonly #passing: Blame;
  readonly #units = new Map<string, Unit[]>();
  readonly #objects: Map<string, Applied[]>;
  readonly #background: Map<unknown, Step[]>;
  readonly #needs = new Map<string | undefined, { step: Step; link: Link }[]>();
  readonly #problems: Map<Unit, Problem[]>;

  constructor(readonly cluster: AnalysedCluster) {
    const { units, steps, inventory } = cluster.model;
    this.#lasting = new Blame(cluster, ({ outcome }) => failsForGood(outcome));
    this.#passing = new Blame(cluster, ({ outcome }) => outcome === 'retries');
    for (const unit of units) if (unit.ref && isRunByTool(unit)) addTo(this.#units, unit.ref.name, unit);
    this.#objects = groupBy(inventory.all, ({ manifest }) => manifest.object.metadata.name);
    this.#background = groupBy(steps, ({ subject }) => subject);
    for (const step of steps) {
      for (const link of step.links) if (link.reason) addTo(this.#needs, needOf(link.reason), { step, link });
    }
    this.#problems = problemsByUnit(cluster.problems);
  }

  unitsNamed(name: Name): Unit[] {
    return (this.#units.get(name.name) ?? []).filter(
      // A message may name a release by the namespace that it is installed into.
      ({ ref, manifest }) =>
        ref &&
        (fits(name, ref) || fits(name, { ...ref, namespace: targetNamespaceOf(manifest?.object) ?? ref.namespace })),
    );
  }

  objectsNamed(name: Name): Applied[] {
    const { inventory } = this.cluster.model;
    return (this.#objects.get(name.name) ?? []).filter(({ manifest }) => {
      const ref = inventory.refOf(manifest);
      // `Deployment/web` can be read as namespace/name, which no cluster-scoped object answers to.
      return fits(name, ref) && (!!name.kind || !name.namespace || !!ref.namespace);
    });
  }

  /** All that has to succeed for something to be ready. */
  stepsNamed(name: Name): Step[] {
    const units = this.unitsNamed(name);
    if (units.length > 0) return units.flatMap((unit) => this.stepsOf(unit));
    return this.objectsNamed(name).flatMap((applied) => this.stepsFor(applied));
  }

  stepsOf(unit: Unit): readonly Step[] {
    return this.#lasting.stepsOf(unit);
  }

  stepsFor({ step, manifest }: Applied): Step[] {
    return [step, ...(this.#background.get(manifest) ?? [])];
  }

  problemsOf(unit: Unit): readonly Problem[] {
    return this.#problems.get(unit) ?? [];
  }

  /** The links whose failure leaves this clue. */
  linksNeeding(need: string): readonly { step: Step; link: Link }[] {
    return this.#needs.get(need) ?? [];
  }

  /** What can stop these steps for good. */
  faultsBehind(steps: readonly Step[]): Trace[] {
    return this.#lasting.trace(steps);
  }

  /** What only slows them down. */
  racesBehind(steps: readonly Step[]): Trace[] {
    return this.#passing.trace(steps);
  }
}
