import { worded } from '../model/claim.ts';
import type { Guess } from '../model/types.ts';
import { AUDIT_RULES } from './audit.ts';
import { buildError } from './build-error.ts';
import { crdBreaking } from './crd-breaking.ts';
import { crdDeleted } from './crd-deleted.ts';
import { crdDrift } from './crd-drift.ts';
import { crdsNotUpgraded } from './crds-not-upgraded.ts';
import { dataPruned } from './data-pruned.ts';
import { dataRemoved } from './data-removed.ts';
import { dependencyCycle } from './dependency-cycle.ts';
import { describeDoubt, doubtFromGuess } from './doubts.ts';
import { droppedField } from './dropped-field.ts';
import { droppedObject } from './dropped-object.ts';
import { earlyHook } from './early-hook.ts';
import { endlessWait } from './endless-wait.ts';
import { failingDiff } from './failing-diff.ts';
import { immutableField } from './immutable-field.ts';
import { ineffectiveOrder } from './ineffective-order.ts';
import { invalidObject } from './invalid-object.ts';
import { jobOrder } from './job-order.ts';
import { missingDecryption } from './missing-decryption.ts';
import { missingDependency } from './missing-dependency.ts';
import { missingKey } from './missing-key.ts';
import { missingKind } from './missing-kind.ts';
import { missingNamespace } from './missing-namespace.ts';
import { missingObject } from './missing-object.ts';
import { missingRights } from './missing-rights.ts';
import { neverApplied } from './never-applied.ts';
import { neverReady } from './never-ready.ts';
import { newAssumption } from './new-assumption.ts';
import { newPrerequisite } from './new-prerequisite.ts';
import { overQuota } from './over-quota.ts';
import { oversizedObject } from './oversized-object.ts';
import { ownershipConflict } from './ownership-conflict.ts';
import { podRefused } from './pod-refused.ts';
import { policyRefuses } from './policy-refuses.ts';
import { projectForbids } from './project-forbids.ts';
import { providerRemoved } from './provider-removed.ts';
import type { Diagnosis, Rule, RuleInput } from './rule.ts';
import { failsForGood } from './rule.ts';
import type { Change } from './running/change.ts';
import type { Effects } from './running/losses.ts';
import { selfHosted } from './self-hosted.ts';
import type { SolvedCluster } from './situation.ts';
import { twoOwners } from './two-owners.ts';
import { unsetVariable } from './unset-variable.ts';
import { unusedIgnore } from './unused-ignore.ts';
import { versionDropped } from './version-dropped.ts';
import { webhookNotReady } from './webhook-not-ready.ts';
import { wrongPath } from './wrong-path.ts';

export const RULES = [
  missingKind,
  missingNamespace,
  missingObject,
  webhookNotReady,
  endlessWait,
  missingKey,
  neverReady,
  jobOrder,
  selfHosted,
  missingRights,
  podRefused,
  overQuota,
  policyRefuses,
  missingDependency,
  dependencyCycle,
  ownershipConflict,
  droppedObject,
  neverApplied,
  twoOwners,
  crdDrift,
  crdDeleted,
  dataPruned,
  dataRemoved,
  immutableField,
  crdBreaking,
  providerRemoved,
  newPrerequisite,
  newAssumption,
  versionDropped,
  crdsNotUpgraded,
  unusedIgnore,
  wrongPath,
  buildError,
  unsetVariable,
  missingDecryption,
  invalidObject,
  droppedField,
  earlyHook,
  failingDiff,
  projectForbids,
  ineffectiveOrder,
  oversizedObject,
] as const;

/** Every rule that a user can name. */
export const ALL_RULES: readonly Rule[] = [...RULES, ...AUDIT_RULES];

export type RuleId = (typeof RULES)[number]['id'];

/** A finding about one cluster, still tied to the model, which is what a repair works from. */
export interface Problem extends Diagnosis {
  readonly rule: RuleId;
  readonly message: string;
  readonly doubt?: string;
  /** Set where the doubt is a guess. */
  readonly guess?: Guess;
}

export interface AnalysedCluster extends SolvedCluster {
  readonly problems: readonly Problem[];
  /** Those that the user has ignored. They still count for the verdict. */
  readonly ignored: readonly Problem[];
}

export function problemsIn(input: RuleInput): Problem[] {
  const guess = doubtFromGuess(input.model, 'all');
  const possible = input.model.defects.filter(({ race }) => !race || !input.solution.areOrdered(race).includes(true));
  return [
    ...possible.map((defect): Diagnosis & Pick<Problem, 'rule'> => ({
      ...defect,
      rule: defect.rule.id as RuleId,
      certain: !defect.race,
      defect,
    })),
    ...RULES.flatMap(({ id, check }) => [...(check?.(input) ?? [])].map((found) => ({ ...found, rule: id }))),
  ].map((problem) => {
    const isGrave = failsForGood(problem.outcome);
    const ofUnit = isGrave || problem.defect ? problem.unit?.doubt : undefined;
    const doubt = problem.doubt ?? ofUnit ?? (isGrave ? guess : undefined);
    return inWords({ ...problem, doubt });
  });
}

/** What getting from one revision to the next does to a running cluster. */
export function problemsOfChange(change: Change, effects: Effects): Problem[] {
  return RULES.flatMap(({ id, judge }) =>
    [...(judge?.(change, effects) ?? [])].map((found) => inWords({ ...found, rule: id })),
  );
}

export function inWords(found: Diagnosis & Pick<Problem, 'rule'>): Problem {
  const { message, doubt } = found;
  const guess = typeof doubt === 'object' ? doubt : undefined;
  return { ...found, message: worded(message, !!doubt), doubt: describeDoubt(doubt), guess };
}

/** Such a rule has no say in the verdict. */
export function isChangeRule(rule: string): boolean {
  return RULES.some(({ id, judge }) => id === rule && judge);
}
