// What a repair is: a problem in, candidate edits out. Proving and writing them is the same for all.

import { UnreadableError, UsageError } from '../base/errors.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { RenderOptions } from '../render/renderers.ts';
import type { Workspace } from '../render/workspace.ts';
import type { FieldPath, Json } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import type { CrdDeletedProblem } from '../rules/crd-deleted.ts';
import type { AnalysedCluster, Problem } from '../rules/index.ts';
import { type RuleInput, severityOf } from '../rules/rule.ts';
import type { Clearance, Evidence } from './evidence.ts';

/** An `at` is a node of a YAML document as the analysis saw it, wherever other edits have shifted it since. */
export type TextEdit =
  | { readonly type: 'set'; readonly at: Origin; readonly value: Json }
  | { readonly type: 'append'; readonly at: Origin; readonly value: Json }
  | { readonly type: 'rename'; readonly at: Origin; readonly name: string }
  /** A field or a list's item; with no path, the document. */
  | { readonly type: 'remove'; readonly at: Origin; readonly keepEmpty?: boolean; readonly withComment?: boolean }
  | { readonly type: 'add-document'; readonly at: Origin; readonly text: string }
  /** A whole file, new or not. `null` deletes it. `from` is the file whose content it takes over. */
  | { readonly type: 'write'; readonly path: string; readonly text: string | null; readonly from?: string }
  /** For a file that is not plain YAML. It runs after the file's other edits, and may decline. */
  | { readonly type: 'rewrite'; readonly path: string; readonly change: (text: string) => string };

export type Edit = TextEdit & { readonly intent?: Intent };

/** A difference in what clusters receive that is meant. Any other one fails the proof. */
export interface Intent {
  /** Which objects: each of these that is given must match. */
  readonly kind?: string;
  readonly name?: string;
  /** The unit that applies them, or one above it: its title, or its kind and name in any namespace. */
  readonly unit?: string | { readonly kind: string; readonly name: string };
  /**
   * - `change`: in `field` and below, or anywhere if that is absent.
   * - `move`: another unit applies it. The repair must make sure that the old one does not delete it.
   * - `vanish`: nothing applies it any more. The repair must make sure that no data is lost.
   */
  readonly may: 'change' | 'appear' | 'move' | 'vanish';
  readonly field?: FieldPath;
}

export interface EditSet {
  /** One sentence: what it does, and why. Changes with the same sentence are reported once. */
  readonly reason: string;
  readonly edits: readonly Edit[];
  /** Besides those of the edits. */
  readonly intents?: readonly Intent[];
  /** Names what it adds, so that a later change can take it back. */
  readonly id?: string;
}

/** Changes that stand or fall together. */
export interface Candidate {
  readonly changes: readonly EditSet[];
  /** What the user has to do or know before the next step. */
  readonly next?: string;
  /** It only prepares a repair that a later run makes, so the finding stays. With no changes, it is waiting. */
  readonly prepares?: boolean;
  /** A commit that has to reach the clusters before this one. The candidate is proved, but only `first` is written. */
  readonly first?: Candidate;
  /** Whether running clusters have what makes it safe. Until they do, it is proved and not written. It may call `decline`. */
  clearance?(evidence: Evidence): Promise<Clearance>;
  /** It fixes some of the problem's objects, and leaves the rest to other repairs. */
  readonly partial?: boolean;
  /** It is refused if it causes any new finding, even a note. */
  readonly noNewFindings?: boolean;
  /** A further test of the result, which returns what is wrong. */
  verify?(after: readonly AnalysedCluster[]): string | undefined;
}

export const STRATEGIES = ['push-right', 'crds-layer'] as const;
export type Strategy = (typeof STRATEGIES)[number];

export interface Context {
  /** The problem's cluster. */
  readonly cluster: AnalysedCluster;
  /** Every cluster of the repository, with the edits accepted so far. */
  readonly clusters: readonly AnalysedCluster[];
  /** The same before any edit. */
  readonly original: readonly AnalysedCluster[];
  readonly workspace: Workspace;
  /** For rendering a chart afresh. */
  readonly renderOptions: RenderOptions;
  /** No cluster runs this repository yet, so nothing can be pruned. */
  readonly fresh: boolean;
  readonly strategy: Strategy;
}

/**
 * Makes a candidate, only when those before it have failed. It may call `decline`.
 * `check` calls a plain function for its forecast, but never `render`, which runs a program.
 */
export type Proposal = (() => Candidate) | { render(): Promise<Candidate> };

/** Best first; none for a problem of another kind. It may call `decline`. `check` calls it too: keep it cheap. */
export type Repair = (problem: Problem, context: Context) => readonly Proposal[];

/** Runs for each cluster after the repairs. It answers no finding, and its candidates are kept if they do no harm. */
export type Chore = (context: Context) => Candidate[];

/** The same cluster, before or after an edit. */
export function modelAmong(
  clusters: readonly AnalysedCluster[],
  { entry, engine }: ClusterModel,
): ClusterModel | undefined {
  return clusters.find(({ model }) => model.entry === entry && model.engine === engine)?.model;
}

/** The usual candidate: one change. */
export function single(reason: string, edits: readonly Edit[], intents?: readonly Intent[]): Candidate {
  return { changes: [{ reason, edits, intents }] };
}

/** Worse problems are repaired first, and a repair may only leave milder ones behind. */
export const RANKS = { note: 1, warning: 2, error: 3, stuck: 4 } as const;

export function rankOf(problem: Problem): number {
  const severity = severityOf(problem);
  return RANKS[severity === 'error' && problem.outcome === 'stuck' ? 'stuck' : severity];
}

export const isCrdDeletion = (problem: Problem): problem is Problem & CrdDeletedProblem =>
  problem.rule === 'crd-deleted';

export const editsOf = (changes: readonly EditSet[]): Edit[] => changes.flatMap(({ edits }) => edits);

export function ruleInputOf({ cluster, clusters, workspace: { tree, survey } }: Context): RuleInput {
  return { ...cluster, tree, survey, all: clusters };
}

export const problemsOf = ({ clusters }: Context, model: ClusterModel): readonly Problem[] =>
  clusters.find((cluster) => cluster.model === model)?.problems ?? [];

/** A repair cannot be made safely. The message says why, as a clause that follows "no fix:". */
export class RepairDeclined extends Error {}

export function decline(why: string): never {
  throw new RepairDeclined(why);
}

/** The result, or the reason why it was declined. */
export function attempt<T>(work: () => T): T | RepairDeclined {
  try {
    return work();
  } catch (error) {
    return asDeclined(error);
  }
}

/** A file or a chart that one repair cannot read stops that repair alone. Any other error is thrown on. */
export function asDeclined(error: unknown): RepairDeclined {
  if (error instanceof RepairDeclined) return error;
  if (error instanceof UnreadableError || error instanceof UsageError) return new RepairDeclined(error.message);
  throw error;
}
