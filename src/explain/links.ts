// The model's links, in words.

import { addTo } from '../base/collections.ts';
import { exists } from '../model/facts.ts';
import type { Link, Reason, Step, Unit } from '../model/types.ts';
import { holdsBackFirstRun, roleOf } from '../order/graph.ts';
import type { Origin } from '../repo/source-file.ts';
import type { Problem } from '../rules/index.ts';
import { declarationOf, describeHopFrom } from '../rules/situation.ts';
import type { Statement } from './places.ts';
import { ownPlace } from './places.ts';

/** `step` comes after `provider` because of `link`. */
export interface Handover {
  readonly step: Step;
  readonly link: Link;
  readonly provider: Step;
}

/** `applies`: the provider creates the unit's own object. `order`: the tool simply goes in this order. */
export type LinkType = Reason['type'] | 'applies' | 'order';

export function typeOf({ step, link }: Pick<Handover, 'step' | 'link'>): LinkType {
  return link.reason?.type ?? (step.unit.ref && link.fact === exists(step.unit.ref) ? 'applies' : 'order');
}

export function sentenceOf(handover: Handover): string {
  const { step, provider } = handover;
  const clause = describeHopFrom(handover, provider);
  if (clause) return clause;
  return typeOf(handover) === 'applies'
    ? `${step.unit.title} is applied by ${provider.unit.title}`
    : `${step.unit.title} goes on once ${provider.unit.title} ${provider.title}`;
}

export function originOfLink({ step, link }: Pick<Handover, 'step' | 'link'>): Origin | undefined {
  return link.reason?.origin ?? declarationOf(step.unit);
}

/** Whether the step cannot succeed without the fact, whatever else has happened. */
export const binds = (link: Link): boolean => holdsBackFirstRun({ role: roleOf(link) });

export function problemsByUnit(problems: readonly Problem[]): Map<Unit, Problem[]> {
  const byUnit = new Map<Unit, Problem[]>();
  for (const problem of problems) for (const unit of unitsOf(problem)) addTo(byUnit, unit, problem);
  return byUnit;
}

export function unitsOf({ faults = [], unit }: Problem): Unit[] {
  return [...new Set([...(unit ? [unit] : []), ...faults.map(({ step }) => step.unit)])];
}

export function statementOf(handover: Handover): Statement {
  return { text: sentenceOf(handover), place: ownPlace(originOfLink(handover), '') };
}
