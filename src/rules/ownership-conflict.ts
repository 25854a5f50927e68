import { describe, type Manifest, originOf } from '../kube/object.ts';
import { storedVersionError } from '../kube/schema/server-error.ts';
import { claim, FAILS, IS } from '../model/claim.ts';
import type { Help } from '../model/help.ts';
import type { Inventory } from '../model/inventory.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import { ofType, problemsFrom, type Wording } from './from-faults.ts';
import { defineRule } from './rule.ts';
import type { Situation } from './situation.ts';

export const ownershipConflict = defineRule({
  id: 'ownership-conflict',
  summary: 'An object is refused because another copy of it was applied first',
  check(input) {
    return problemsFrom(ofType(input, 'ownership', 'stored-version'), wordingOf);
  },
});

function wordingOf({ fault, reason, unit, model }: Situation): Wording {
  const { target, other, purpose } = reason;
  const subject = describe(target);
  const copy = model.inventory.find(target).find(({ step }) => step === other)?.manifest;
  const origin = copy && (copy.generated ? (other?.unit.origin ?? copy.origin) : originOf(copy, 'metadata', 'name'));
  const general = {
    subject,
    message: claim`${unit.title} ${fault.certain ? IS : 'can be'} refused for good: ${other?.unit.title} also applies ${subject}`,
    related: origin ? [{ origin, label: `the other copy, which ${fault.certain ? 'comes' : 'can come'} first` }] : [],
  };
  if (reason.type === 'stored-version') {
    return {
      ...general,
      label: `this copy has no version ${purpose}`,
      serverError: storedVersionError(purpose),
      cause: 'A CRD can never drop a version that has been its storage version.',
      help: `make both copies list version ${purpose}`,
    };
  }
  return {
    ...general,
    label: 'this applies the object',
    ...reason.refusal,
  };
}

/** A unit creates one object twice, and its tool does not take over the first copy. */
export function createdTwiceDefect(
  unit: Unit,
  inventory: Inventory,
  manifest: Manifest,
  { tool, cause, help }: { tool: string; cause: string; help: Help },
): Defect {
  const ref = inventory.refOf(manifest);
  return {
    rule: ownershipConflict,
    outcome: 'gives-up',
    unit,
    objects: [ref, ...refsOfUnits(unit)],
    message: claim`${unit.title} ${FAILS} on its first run: it creates ${describe(ref)} twice`,
    label: `this exists already when ${tool} creates it`,
    origin: originOf(manifest, 'metadata', 'name'),
    cause: `${cause} A second run passes.`,
    clusterError: `${inventory.pluralOf(ref)} "${ref.name}" already exists`,
    help,
  };
}
