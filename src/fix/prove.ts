// Checks candidates in memory. Nothing is offered that has not been through here.

import { groupBy, uniqueBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import type { AnalyseOptions } from '../check/analyse.ts';
import { applyEdits } from '../edit/draft.ts';
import { attempt, type Candidate, editsOf, type Intent, RANKS, RepairDeclined } from '../edit/repair.ts';
import type { Complaint } from './complaints.ts';
import { obstacleTo } from './permissions.ts';
import { isUnder, unintendedDifference } from './received.ts';
import { leakIn } from './secrets.ts';
import { type State, stateAfter } from './state.ts';

export interface Refusal {
  readonly why: string;
  /** The edit is harmless and does not help. Any other reason tells the user more. */
  readonly isIneffective?: boolean;
}

const NO_HELP: Refusal = { why: 'the edit that usually fixes this would not help here', isIneffective: true };

export interface CandidateTrial {
  readonly candidate: Candidate;
  /** The complaints that it must remove. With none, it only has to cause no new one. */
  readonly targets: readonly Complaint[];
}

export interface Verdicts {
  readonly state: State;
  readonly refused: ReadonlyMap<CandidateTrial, Refusal>;
}

/** Tries all at once, and halves a group that fails, so that good candidates share one analysis. */
export async function prove(
  options: AnalyseOptions,
  before: State,
  trials: readonly CandidateTrial[],
): Promise<Verdicts> {
  let state = before;
  const accepted: CandidateTrial[] = [];
  const refused = new Map<CandidateTrial, Refusal>();
  async function settle(group: readonly CandidateTrial[]): Promise<void> {
    const [first] = group;
    if (!first) return;
    const result = await outcomeOf(options, before, [...accepted, ...group]);
    if (!('why' in result)) {
      state = result;
      accepted.push(...group);
    } else if (group.length === 1) refused.set(first, result);
    else {
      await settle(group.slice(0, group.length >> 1));
      await settle(group.slice(group.length >> 1));
    }
  }
  await settle(trials);
  return { state, refused };
}

/** The state after the edits, or why they are refused. */
async function outcomeOf(
  options: AnalyseOptions,
  before: State,
  trials: readonly CandidateTrial[],
): Promise<State | Refusal> {
  const changes = trials.flatMap(({ candidate }) => candidate.changes);
  const edits = editsOf(changes);
  const texts = attempt(() => applyEdits(before.tree, edits));
  if (texts instanceof RepairDeclined) return { why: texts.message };
  const leak = leakIn(texts, before.tree, before.clusters);
  if (leak) return { why: leak };
  const sources = new Map(before.sources);
  for (const edit of edits) {
    if (edit.type === 'write' && edit.from) sources.set(edit.path, before.sources.get(edit.from) ?? edit.from);
  }
  const obstacle = obstacleTo(before.analysis.root, [...texts.keys()], sources);
  if (obstacle) return { why: obstacle };
  const after = await stateAfter(options, before, texts, sources).catch((error: unknown) => {
    if (error instanceof UsageError) return `the repository could no longer be checked: ${error.message}`;
    throw error;
  });
  if (typeof after === 'string') return { why: after };

  const intents = [
    ...edits.flatMap(({ intent }) => intent ?? []),
    ...changes.flatMap((change) => change.intents ?? []),
  ];

  // A repair may trade its problem for a milder one.
  const limit = Math.min(
    ...trials.map(({ candidate, targets: [first] }) => (first && !candidate.noNewFindings ? first.rank : RANKS.note)),
  );
  const isNew = (complaint: Complaint): boolean =>
    after.complaints.count(complaint) > before.complaints.count(complaint);
  const caused = after.complaints.all.find(
    (complaint) =>
      complaint.rank >= limit && isNew(complaint) && !(limit === RANKS.stuck && wasHidden(complaint, intents)),
  );
  if (caused) {
    const { message } = caused.problem;
    const isSame = trials.some(({ targets }) => targets[0]?.problem.message === message);
    return isSame ? NO_HELP : { why: `it would cause another finding: ${message}` };
  }
  const stays = (target: Complaint): boolean => after.complaints.count(target) >= before.complaints.count(target);
  if (trials.some(({ candidate, targets }) => candidate.partial && targets.every(stays))) return NO_HELP;
  // Namesakes share a complaint, and each of their trials has to remove one.
  const targeted = trials.flatMap(({ candidate, targets }) =>
    candidate.partial ? [] : uniqueBy(targets, ({ key }) => key),
  );
  for (const own of groupBy(targeted, ({ key }) => key).values()) {
    if (own.some((target) => before.complaints.count(target) - after.complaints.count(target) < own.length))
      return NO_HELP;
  }
  const why =
    unintendedDifference(before.clusters, after.clusters, intents) ??
    trials.map(({ candidate }) => candidate.verify?.(after.clusters)).find(Boolean);
  return why ? { why } : after;
}

/** Whether a complaint lies in files that were not applied before this edit. The edit then reveals it, and does not cause it. */
function wasHidden({ problem }: Complaint, intents: readonly Intent[]): boolean {
  return intents.some(({ may, unit, kind }) => may === 'appear' && !kind && unit && isUnder(problem.unit, unit));
}
