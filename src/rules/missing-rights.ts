import escapeStringRegexp from 'escape-string-regexp';
import { uniqueBy } from '../base/collections.ts';
import { describe, keyOf } from '../kube/object.ts';
import { userOfAccount } from '../kube/rbac.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { Origin } from '../repo/source-file.ts';
import { unseenSupplierOf } from './evidence.ts';
import { ofType, problemsFrom } from './from-faults.ts';
import { defineRule, stuck } from './rule.ts';
export const missingRights = defineRule({
  id: 'missing-rights',
  summary: 'A unit runs as a service account that may not apply its objects',
  check(input) {
    const situations = ofType(input, 'rights');
    const problems = problemsFrom(situations, ({ fault, reason, unit, voiceOf }) => {
      const { refusal, purpose, target } = reason;
      const subject = purpose ?? describe(target);
      // Only something unseen that comes later could give it, so in effect nothing does.
      const isAbsent = fault.type === 'absent' || (fault.type === 'cycle' && fault.assumed);
      const isOwnGrant = !!purpose && fault.type === 'cycle';
      return {
        subject,
        message:
          isAbsent && purpose
            ? claim`${unit.title} ${CAN_NEVER} ${voiceOf(unit).verb}: ServiceAccount ${target.namespace}/${target.name} lacks ${purpose}`
            : undefined,
        label: refusal?.label ?? '',
        providerLabel: isAbsent ? undefined : purpose ? 'this would give it' : 'this would create it',
        related: unit.account ? [{ origin: unit.account.origin, label: 'this chooses the account' }] : [],
        serverError: refusal?.serverError,
        cause: refusal?.cause,
        help: isAbsent
          ? refusal?.help
          : isOwnGrant
            ? "apply the account's roles and bindings from an earlier unit that has the rights"
            : undefined,
      };
    });
    return problems.map((problem) => {
      const { unit, objects, faults = [] } = problem;
      const account = unit?.account;
      if (!account) return problem;
      // A binding from anywhere would do, so anything unseen may hold one.
      const target = faults[0]?.link.reason?.target;
      const unseen = problem.outcome !== 'retries' && target ? unseenSupplierOf(input, target).doubt : undefined;
      return {
        ...problem,
        objects: uniqueBy([...objects, ...refsOfUnits(unit)], keyOf),
        doubt: problem.doubt ?? unseen,
        symptom: new RegExp(
          `forbidden: user \\\\?"${escapeStringRegexp(userOfAccount(account.namespace, account.name))}\\\\?"`,
          'i',
        ),
      };
    });
  },
});

/** The tool is told to apply as an account, and none is named for this unit. */
export function noAccountDefect(
  unit: Unit,
  origin: Origin,
  words: Pick<Defect, 'clusterError' | 'help' | 'doubt'>,
): Defect {
  return {
    ...stuck(missingRights, unit),
    ...words,
    message: claim`${unit.title} ${CAN_NEVER} sync: impersonation is on, and no account is named for its destination`,
    label: 'no entry matches the destination',
    origin,
  };
}
