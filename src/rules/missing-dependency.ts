import { describe, type ObjectRef } from '../kube/object.ts';
import type { Claim } from '../model/claim.ts';
import { claim, INSTALLS, WAITS } from '../model/claim.ts';
import { either } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import type { Origin } from '../repo/source-file.ts';
import { ofType, problemsFrom, type Wording } from './from-faults.ts';
import { defineRule, type RuleInput, stuck } from './rule.ts';
import type { Situation } from './situation.ts';
import { dormantProvider, ifMadeByHand } from './unapplied.ts';

export const missingDependency = defineRule({
  id: 'missing-dependency',
  summary: 'A dependency or source is named that never exists, or is suspended',
  check(input) {
    const absent = ofType(input, 'dependency', 'source').filter(({ fault }) => fault.type === 'absent');
    return problemsFrom(absent, (situation) => wordingOf(input, situation));
  },
});

function wordingOf(input: RuleInput, { reason, unit }: Situation): Wording {
  const { target, purpose } = reason;
  const subject = describe(target);
  const waits = (why: string): Claim => claim`${unit.title} ${WAITS} for ever: ${why}`;
  if (purpose === 'readyExpr') {
    return {
      subject,
      message: waits(`its readyExpr for ${subject} is never true`),
      label: 'this cannot hold for the manifests as they are',
      help: 'correct the expression, or the fields that it compares',
    };
  }
  if (purpose === 'suspended') {
    return {
      subject,
      message: waits(`${subject} is suspended`),
      label: 'so it never gets an artifact',
      help: `resume ${subject}`,
    };
  }
  const dormant = dormantProvider(input, reason);
  const meant = dormant ? undefined : input.model.inventory.nearestObject(target);
  const slip =
    meant && (meant.name === target.name ? `add \`namespace: ${meant.namespace}\`` : `did you mean ${meant.name}?`);

  return {
    subject,
    message: waits(dormant ? `${subject} never runs` : `there is no ${subject}`),
    label: dormant ? 'this never becomes ready' : 'nothing creates this',
    related: dormant ? [dormant] : [],
    cause:
      meant?.name === target.name
        ? `It is looked for in ${target.namespace}, and lives in ${meant.namespace}.`
        : undefined,
    help: dormant?.help ?? slip ?? either('create it, or remove the reference', ifMadeByHand(target)),
  };
}

/** A release needs one that its state file lacks. `otherwise` is the help where no other release can be meant. */
export function missingReleaseDefect(
  needs: Pick<Defect, 'unit' | 'objects' | 'origin' | 'related'>,
  id: string,
  suggestion: string | undefined,
  otherwise: string,
): Defect {
  return {
    ...needs,
    rule: missingDependency,
    outcome: 'stuck',
    message: claim`${needs.unit.title} ${INSTALLS} nothing: there is no release ${id}`,
    label: 'this state file has no such release',
    cause: "A need must be in the same state file, and a bare name is looked for in the release's own namespace.",
    suggestion,
    help: suggestion ? `did you mean ${suggestion}?` : otherwise,
  };
}

/** `flag` keeps the tool's controllers from using a source of another namespace. */
export function crossNamespaceDefect(unit: Unit, source: ObjectRef, origin: Origin, flag: string): Defect {
  return {
    ...stuck(missingDependency, unit),
    message: `${unit.title} may not use ${describe(source)}`,
    label: 'this source is in another namespace',
    origin,
    cause: `The controllers run with --${flag}.`,
    help: `declare the source in ${unit.ref?.namespace} too`,
  };
}
