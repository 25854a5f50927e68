import { addTo, remember } from '../base/collections.ts';
import type { BlindSpots } from './blind-spots.ts';
import type { ClusterBuilder } from './builder.ts';
import type { Fact } from './facts.ts';
import { milestone } from './facts.ts';
import type { Readiness } from './readiness.ts';
import type { Link, Step, StepDraft } from './types.ts';

/** Every step that the cluster has, also a background step that nothing waits for yet. */
export interface Prospects {
  providersOf(fact: Fact): readonly Step[];
  linksOf(step: Step): readonly Link[];
}

/** The tools' steps, and the background steps that they or the `vital` facts wait for, however indirectly. */
export function stepsInUse(
  cluster: ClusterBuilder,
  readiness: Readiness,
  blindSpots: BlindSpots<StepDraft>,
  vital: readonly Fact[],
  finalLinks: (step: StepDraft) => Link[],
): { steps: StepDraft[]; prospects: Prospects } {
  const providers = new Map<Fact, StepDraft[]>();
  for (const step of cluster.steps) for (const fact of step.provides) addTo(providers, fact, step);
  const used = new Set(cluster.steps.filter((step) => !step.background));
  const provide = (fact: Fact, steps: Iterable<StepDraft>): void => {
    for (const step of steps) {
      step.provides.push(fact);
      addTo(providers, fact, step);
    }
  };
  const asked = new Set<Fact>();
  const ask = (fact: Fact): void => {
    if (asked.has(fact)) return;
    asked.add(fact);
    if (!providers.has(fact)) provide(fact, readiness.providersOf(fact));
    for (const provider of providers.get(fact) ?? []) used.add(provider);
  };
  const assumptions = new Map<Fact, Fact | undefined>();
  /** Only a fact with no known provider is assumed, or one unseen step would hide every fault of order. */
  const assume = (link: Link): Fact | undefined =>
    remember(assumptions, link.fact, () => {
      const likely = blindSpots.likelyFor(link);
      if (likely.length === 0) return undefined;
      const assumed = milestone();
      provide(assumed, new Set(likely.map(({ step }) => step)));
      ask(assumed);
      return assumed;
    });
  const wholeLinksOf = (step: StepDraft): Link[] => finalLinks(step).flatMap((link) => readiness.partsOf(step, link));
  for (const fact of vital) ask(fact);
  for (const step of used) {
    const links = wholeLinksOf(step);
    step.links.length = 0;
    for (const link of links) {
      ask(link.fact);
      if (link.once) ask(link.once);
      const assumed = link.category && !link.byHand && !providers.has(link.fact) ? assume(link) : undefined;
      step.links.push(assumed ? { ...link, assumed } : link);
    }
  }
  const prospects: Prospects = {
    providersOf: (fact) => remember(providers, fact, () => readiness.providersOf(fact)),
    linksOf: (step: StepDraft) => (used.has(step) ? step.links : wholeLinksOf(step)),
  };
  return { steps: cluster.steps.filter((step) => used.has(step)), prospects };
}
