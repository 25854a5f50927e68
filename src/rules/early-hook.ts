import { kindAndName, type Manifest, originOf, refOf } from '../kube/object.ts';
import { CAN_NEVER, claim, FAILS } from '../model/claim.ts';
import type { Help } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { Origin } from '../repo/source-file.ts';
import { defineRule } from './rule.ts';

export const earlyHook = defineRule({
  id: 'early-hook',
  summary: "A pre-install hook needs one of its chart's ordinary objects",
});

export interface EarlyHook {
  readonly hook: Manifest;
  /** The ordinary template that it cannot do without. */
  readonly needed: Manifest;
  readonly origin: Origin;
}

interface HookFailure extends EarlyHook {
  readonly tool: string;
  /** The hook also runs before upgrades. */
  readonly repeats: boolean;
  readonly clusterError: string;
  readonly help: Help;
}

export function earlyHookDefect(unit: Unit, failure: HookFailure): Defect {
  const { hook, needed, origin, tool, repeats, clusterError, help } = failure;
  const named = ({ object }: Manifest): string => kindAndName(object);
  const fate = repeats ? claim`${CAN_NEVER} install on an empty cluster` : claim`${FAILS} on its first run`;
  return {
    rule: earlyHook,
    outcome: repeats ? 'stuck' : 'gives-up',
    unit,
    objects: [refOf(hook.object), ...refsOfUnits(unit)],
    message: claim`${unit.title} ${fate}: its pre-install hook ${named(hook)} needs ${named(needed)}`,
    label: 'this does not exist while pre-install hooks run',
    origin,
    related: [
      { origin: originOf(needed, 'metadata', 'name'), label: 'this is created only after the hook has succeeded' },
    ],
    cause: `${tool} creates a chart's ordinary objects after its pre-install hooks. ${repeats ? 'The hook also runs before upgrades, so no rerun gets past it.' : 'A rerun is an upgrade, which passes and never runs the hook.'}`,
    clusterError,
    help,
  };
}
