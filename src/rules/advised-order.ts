// Keeps the order that helps advise free of cycles, whether a reader follows one of them or all.

import { addTo, remember } from '../base/collections.ts';
import { describe } from '../kube/object.ts';
import type { Fact } from '../model/facts.ts';
import { ready } from '../model/facts.ts';
import { inSteps, NOTHING_TO_CHANGE } from '../model/help.ts';
import type { Link, Step, Unit } from '../model/types.ts';
import { stepsByUnit } from '../model/units.ts';
import type { Advice, Situation, SolvedCluster } from './situation.ts';
import { describeCycle, guardBeforeMoving } from './situation.ts';

/** None of `steps` starts before all of `facts` hold. */
export interface AdvisedWait {
  readonly steps: readonly Step[];
  readonly facts: readonly Fact[];
}

/** Picks the links that the advised edit does away with. */
export type Dropped = (step: Step, link: Link) => boolean;

const NONE: Dropped = () => false;

/** The model's order, with the waits that have been advised so far. Steps are looked at only when a question needs them. */
export class AdvisedOrder {
  /** Links at which the solver broke a cycle, which has a finding of its own. */
  readonly #waived: ReadonlySet<Link>;
  readonly #stepsByUnit: ReadonlyMap<Unit, Step[]>;
  readonly #links = new Map<Step, Link[]>();
  readonly #users = new Map<Fact, { readonly step: Step; readonly link: Link }[]>();
  readonly #provides = new Map<Step, Fact[]>();
  readonly #explored = new Set<Fact | ReadonlySet<Fact>>();

  constructor(private readonly cluster: SolvedCluster) {
    const { model, solution } = cluster;
    const broken = solution.faults.filter(({ type }) => type === 'cycle' || type === 'late');
    this.#waived = new Set([...broken, ...solution.byHand].map(({ link }) => link));
    this.#stepsByUnit = stepsByUnit(model.steps);
  }

  /** The steps that a unit's tool runs, in order. */
  stepsOf(unit: Unit): readonly Step[] {
    return this.#stepsByUnit.get(unit) ?? [];
  }

  /** What a tool waits for when it is told to wait for all of a unit's objects. */
  readinessOf({ manifests }: Unit): Fact[] {
    return manifests.map((manifest) => ready(this.cluster.model.inventory.refOf(manifest)));
  }

  /** Whether these waits close no cycle. If so, later advice has to fit in with them. */
  admits(waits: readonly AdvisedWait[], dropped = NONE): boolean {
    const fits = waits.every(({ steps, facts }) => this.heldUp(steps, new Set(facts), dropped).length === 0);
    if (fits) for (const wait of waits) this.add(wait);
    return fits;
  }

  add({ steps, facts }: AdvisedWait): void {
    this.#explore(facts);
    for (const step of steps) {
      const known = new Set(
        this.#linksOf(step).flatMap(({ fact, inherent, reason }) => (inherent || reason ? [] : fact)),
      );
      for (const fact of facts) if (!known.has(fact)) this.#connect(step, { fact, role: 'wait' });
    }
  }

  /** Those of `facts` that cannot hold until one of `steps` has run. */
  heldUp(steps: readonly Step[], facts: ReadonlySet<Fact>, dropped = NONE): Fact[] {
    if (!this.#explored.has(facts)) this.#explore(facts);
    this.#explored.add(facts);
    const blocked = new Set(steps);
    for (const provider of blocked) {
      for (const fact of this.#provides.get(provider) ?? [])
        for (const { step, link } of this.#users.get(fact) ?? []) if (!dropped(step, link)) blocked.add(step);
    }
    const isMissing = (fact: Fact): boolean => {
      const providers = this.cluster.model.prospects.providersOf(fact);
      return providers.length > 0 && providers.every((step) => blocked.has(step));
    };
    const missing = (): Fact[] =>
      [...blocked]
        .flatMap((step) => this.#provides.get(step) ?? [])
        .filter((fact) => facts.has(fact) && isMissing(fact));
    // A step is free after all if each of its facts has another provider.
    const isFree = (step: Step): boolean =>
      !steps.includes(step) && this.#linksOf(step).every((link) => dropped(step, link) || !isMissing(factOf(link)));
    for (let size = 0; size !== blocked.size && missing().length > 0; ) {
      size = blocked.size;
      for (const step of blocked) if (isFree(step)) blocked.delete(step);
    }
    return [...new Set(missing())];
  }

  /** Indexes all that these facts rest on, however indirectly. */
  #explore(facts: Iterable<Fact>): void {
    const queue = [...facts];
    for (const fact of queue) {
      if (this.#explored.has(fact)) continue;
      this.#explored.add(fact);
      for (const step of this.cluster.model.prospects.providersOf(fact)) {
        if (!this.#provides.has(step)) for (const link of this.#linksOf(step)) queue.push(factOf(link));
        addTo(this.#provides, step, fact);
      }
    }
  }

  #linksOf(step: Step): readonly Link[] {
    if (!this.#links.has(step)) {
      this.#links.set(step, []);
      for (const link of this.cluster.model.prospects.linksOf(step))
        if (link.role !== 'wish' && !link.once && !this.#waived.has(link)) this.#connect(step, link);
    }
    return this.#links.get(step) ?? [];
  }

  #connect(step: Step, link: Link): void {
    addTo(this.#links, step, link);
    addTo(this.#users, factOf(link), { step, link });
  }
}

const factOf = ({ assumed, fact }: Link): Fact => assumed ?? fact;

const orders = new WeakMap<object, AdvisedOrder>();

export const advisedOrderOf = (cluster: SolvedCluster): AdvisedOrder =>
  remember(orders, cluster.solution, () => new AdvisedOrder(cluster));

/** For a need whose provider in turn needs the unit, so that neither can wait for the other. */
export function mutualAdvice(situation: Situation): Advice {
  const { unit, provider, reason, fault } = situation;
  const other = provider?.unit ?? unit;
  const cause = fault.cycle
    ? describeCycle(fault)
    : `${other.title} needs ${other === unit ? 'it' : unit.title} in turn, so waiting for it would deadlock.`;
  if (fault.outcome === 'retries') return { cause, help: NOTHING_TO_CHANGE };
  if (reason.type === 'webhook')
    return { cause, help: `exempt it from webhook ${reason.webhook?.name} with a namespaceSelector or objectSelector` };
  const needed = reason.type === 'kind' ? `the CRD of ${reason.target.kind}` : describe(reason.target);
  return {
    cause,
    help: inSteps(
      guardBeforeMoving(situation, other, needed),
      `move ${needed} out of ${other.title}, to something that comes before both`,
    ),
  };
}
