import { listed } from '../base/words.ts';
import { claim, INSTALLS, WAIT } from '../model/claim.ts';
import type { Defect, Step } from '../model/types.ts';
import type { Fault } from '../order/model.ts';
import { problemsFrom, situationsIn } from './from-faults.ts';
import { defineRule } from './rule.ts';

/** A cycle with no other written link than dependencies. */
export function isDependencyCycle({ cycle }: Fault<Step>): boolean {
  return !!cycle?.every(({ link }) => !link.reason || link.reason.type === 'dependency');
}

export const dependencyCycle = defineRule({
  id: 'dependency-cycle',
  summary: 'Units depend on each other in a cycle',
  check(input) {
    const cycles = situationsIn(input).filter(({ fault }) => isDependencyCycle(fault));
    return problemsFrom(cycles, ({ fault, unit }) => {
      const members = new Set(fault.cycle?.map(({ step }) => step.unit.title));
      return {
        subject: '',
        message:
          members.size > 1
            ? claim`${listed(members)} ${WAIT} for each other for ever`
            : `${unit.title} depends on itself`,
        label: 'the cycle starts here',
        help: 'remove the dependency that is not needed',
      };
    }).map((problem) => ({
      ...problem,
      objects: [...new Set(problem.faults?.[0]?.cycle?.flatMap(({ step }) => step.unit.ref ?? []))],
    }));
  },
});

/** The releases of a state file need each other. */
export const needsCycleDefect = (needs: Pick<Defect, 'unit' | 'objects' | 'origin' | 'related'>): Defect => ({
  ...needs,
  rule: dependencyCycle,
  outcome: 'stuck',
  message: claim`${needs.unit.title} ${INSTALLS} nothing: its needs form a cycle`,
  label: 'the cycle starts here',
  help: 'remove the need that is not real',
});
