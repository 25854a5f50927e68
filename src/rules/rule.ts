import type { Evaluate } from '../kube/cel.ts';
import { type Manifest, type ObjectRef, refOf } from '../kube/object.ts';
import type { Message } from '../model/claim.ts';
import type { Help } from '../model/help.ts';
import type { Defect, Doubt, Label, Step, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { Fault, Outcome } from '../order/model.ts';
import type { Survey } from '../render/survey.ts';
import type { FieldPath, Json } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import type { FileTree } from '../repo/tree.ts';
import type { Change } from './running/change.ts';
import type { Effects } from './running/losses.ts';
import type { Severity } from './severity.ts';
import type { SolvedCluster } from './situation.ts';

/** What a rule may look at. */
export interface RuleInput extends SolvedCluster {
  readonly tree: FileTree;
  readonly survey: Survey;
  /** Every cluster of this run, this one included. */
  readonly all: readonly SolvedCluster[];
  /** Evaluates CEL. It is loaded only where a cluster has an admission policy. */
  readonly evaluate?: Evaluate;
}

/** What a rule says of one cluster. */
export interface Diagnosis {
  readonly outcome: Outcome;
  /** The outcome holds in every order. */
  readonly certain: boolean;
  /** Why it may not be so at all. */
  readonly doubt?: Doubt;
  /** Only a note, whatever its outcome. */
  readonly minor?: boolean;
  /** The consequence, in one line. */
  readonly message: Message;
  readonly objects: readonly ObjectRef[];
  readonly unit?: Unit;
  readonly origin?: Origin;
  readonly label: string;
  readonly related?: readonly Label[];
  readonly cause?: string;
  /** What the tool would print. */
  readonly clusterError?: string;
  /** Other texts that the same failure leaves, for `why`. */
  readonly symptom?: RegExp;
  readonly help: Help;
  /** The one edit that is plainly right. `reason` is a sentence. */
  readonly correction?: {
    readonly manifest: Manifest;
    readonly path: FieldPath;
    readonly value: Json;
    readonly reason: string;
  };
  /** The solver's faults behind it. */
  readonly faults?: readonly Fault<Step>[];
  readonly defect?: Defect;
}

/** A rule with neither `check` nor `judge` words defects, which tools meet while they write their steps. */
export interface Rule<Id extends string = string> {
  readonly id: Id;
  readonly summary: string;
  /** Judges the bring-up of an empty cluster. */
  check?(input: RuleInput): Iterable<Diagnosis>;
  /** Judges getting from one revision to the next on a running cluster. */
  judge?(change: Change, effects: Effects): Iterable<Diagnosis>;
}

/** Keeps the id as a type, so that a misspelt one does not compile. */
export const defineRule = <Id extends string>(rule: Rule<Id>): Rule<Id> => rule;

/** The start of a defect that stops `unit` in every order. It blames `manifests`, and then the unit's own object. */
export function stuck(
  rule: Rule,
  unit: Unit,
  manifests: readonly Manifest[] = [],
): Pick<Defect, 'rule' | 'outcome' | 'unit' | 'objects'> {
  const objects = [...manifests.map(({ object }) => refOf(object)), ...refsOfUnits(unit)];
  return { rule, outcome: 'stuck', unit, objects };
}

/** An error is never a maybe. */
export function severityOf({
  outcome,
  certain,
  doubt,
  minor,
}: Pick<Diagnosis, 'outcome' | 'certain' | 'doubt' | 'minor'>): Severity {
  if (outcome === 'retries' || minor) return 'note';
  return outcome !== 'silent' && certain && !doubt ? 'error' : 'warning';
}

/** Of an outcome or a verdict: waiting does not end it. */
export const failsForGood = (outcome: string | undefined): boolean => outcome === 'stuck' || outcome === 'gives-up';
