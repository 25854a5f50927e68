import { isSlipOf } from '../base/suggest.ts';
import { describe, kindAndName, type Manifest, originOf, refOf } from '../kube/object.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import { either } from '../model/help.ts';
import { declaring } from '../model/preinstalled.ts';
import type { Defect, Unit } from '../model/types.ts';
import type { Origin } from '../repo/source-file.ts';
import { ofType, problemsFrom, type Wording } from './from-faults.ts';
import { defineRule, type RuleInput, stuck } from './rule.ts';
import { isCycleOfGuess, type Situation } from './situation.ts';
import { dormantProvider } from './unapplied.ts';

export const missingNamespace = defineRule({
  id: 'missing-namespace',
  summary: 'An object is applied while its namespace does not exist, or with no namespace',
  check(input) {
    return problemsFrom(ofType(input, 'namespace'), (situation) => wordingOf(input, situation));
  },
});

function wordingOf(input: RuleInput, situation: Situation): Wording {
  const { fault, reason, unit } = situation;
  const { name } = reason.target;
  const general = { subject: `namespace ${name}`, serverError: `namespaces "${name}" not found` };
  const adding = `add a Namespace ${name} to ${(input.voiceOf(unit).homeOf?.(unit) ?? unit).title}`;
  // A namespace is far more often forgotten than made by something that does not bear its name.
  if (isCycleOfGuess(situation))
    return { ...general, label: `nothing that we can see creates the namespace ${name}`, cause: '', help: adding };
  if (fault.type !== 'absent') {
    const label = fault.certain ? 'this namespace does not exist yet' : 'this namespace may not exist yet';
    return { ...general, label, providerLabel: `this ${fault.assumed ? 'may' : 'would'} create it` };
  }
  const dormant = dormantProvider(input, reason);
  const meant = input.model.inventory.nearestObject(reason.target)?.name;
  const help =
    dormant?.help ??
    (meant && isSlipOf(name, meant) ? `did you mean ${meant}?` : undefined) ??
    input.voiceOf(unit).advise?.(situation)?.help ??
    adding;
  return {
    ...general,
    label: `nothing creates the namespace ${name}`,
    related: dormant ? [dormant] : [],
    help: either(help, `if it is made by hand, ${declaring('namespaces', name)}`),
  };
}

/** Namespaced objects name no namespace, and the unit sets none for them. `first` is the one that is shown. */
export function noTargetNamespaceDefect(unit: Unit, first: Manifest, all: readonly Manifest[]): Defect {
  const others = all.length > 1 ? ` and ${all.length - 1} more have` : ' has';
  return {
    ...stuck(missingNamespace, unit),
    objects: all.map(({ object }) => refOf(object)),
    message: claim`${unit.title} ${CAN_NEVER} apply: ${describe(refOf(first.object))}${others} no namespace`,
    label: 'no namespace is set for this object',
    origin: originOf(first, 'metadata', 'name'),
    related: unit.origin ? [{ label: 'applied from here, with no targetNamespace', origin: unit.origin }] : [],
    help: 'set metadata.namespace, `namespace` in kustomization.yaml, or spec.targetNamespace',
  };
}

/** The same fault in a unit whose objects get the namespace of its `destination`. */
export function noDestinationDefect(
  unit: Unit,
  first: Manifest,
  all: readonly Manifest[],
  destination: Origin,
): Defect {
  return {
    ...stuck(missingNamespace, unit, all),
    message: claim`${unit.title} ${CAN_NEVER} sync: ${kindAndName(first.object)} has no namespace`,
    label: 'this names no namespace',
    origin: originOf(first, 'metadata', 'name'),
    related: [{ label: 'and neither does the destination', origin: destination }],
    help: `set spec.destination.namespace on ${unit.title}`,
  };
}
