// Repairs, checks again, and repeats until nothing more can be fixed.

import { groupBy, remember, uniqueBy } from '../base/collections.ts';
import type { AnalyseOptions } from '../check/analyse.ts';
import type { Finding } from '../check/result.ts';
import { secretsOf, withoutSecrets } from '../check/secrets.ts';
import { changesTo, pathOf } from '../edit/draft.ts';
import type { Evidence, LiveCluster } from '../edit/evidence.ts';
import type { Chore } from '../edit/repair.ts';
import {
  asDeclined,
  attempt,
  type Candidate,
  type Context,
  type EditSet,
  editsOf,
  RANKS,
  type Repair,
  RepairDeclined,
  rankOf,
  type Strategy,
} from '../edit/repair.ts';
import { complaintsAbout } from './complaints.ts';
import { GitHistory } from './history.ts';
import { type CandidateTrial, prove, type Refusal } from './prove.ts';
import { CHORES, REPAIRS } from './repairs/index.ts';
import type { FixResult, Remaining } from './result.ts';
import { openState, type State } from './state.ts';
import { contextOf, type RepairTask, tasksOf } from './tasks.ts';

export interface FixOptions extends AnalyseOptions {
  /** Fix notes too. */
  readonly all?: boolean;
  /** No cluster runs this repository yet. */
  readonly fresh?: boolean;
  readonly strategy?: Strategy;
  /** Leaves alone the findings for which this is false. */
  readonly isWanted?: (finding: Finding) => boolean;
  /** The clusters that run it, to read the proof of a guard from. */
  readonly live?: readonly LiveCluster[];
}

/** Each pass fixes what the one before uncovered. Real repositories take two or three; this only ends a loop. */
const MOST_PASSES = 100;

/** Works the repair out in memory. `writeFiles` puts it on the disk. */
export async function fix(options: FixOptions = {}): Promise<FixResult> {
  const run = new Run(options, await openState(options));
  await run.repair();
  return run.result();
}

class Run {
  #state: State;
  #changes: EditSet[] = [];
  readonly #next = new Set<string>();
  /** By task: why its best candidate was refused. */
  readonly #refusals = new Map<string, Refusal>();
  /** Tasks that a later run finishes. */
  readonly #underWay = new Set<string>();
  /** For each repair and task: how many proposals were tried, and how many tasks had been fixed by then. */
  readonly #tried = new Map<string, { readonly count: number; readonly rank: number; readonly since: number }>();
  /** The rank of each task that was fixed. */
  readonly #successes: number[] = [];
  readonly #tasks = new WeakMap<State, RepairTask[]>();
  readonly #evidence: Evidence;

  constructor(
    private readonly options: FixOptions,
    private readonly original: State,
  ) {
    this.#state = original;
    this.#evidence = { history: new GitHistory(original.analysis.root, options), live: options.live ?? [] };
  }

  async repair(): Promise<void> {
    for (let pass = 0, last: State | undefined; pass < MOST_PASSES && last !== this.#state; pass++) {
      last = this.#state;
      // A refused proposal gets another try once a problem of its rank or worse is fixed, which may have blocked it.
      for (const [key, { rank, since }] of this.#tried) {
        if (this.#successes.slice(since).some((each) => each >= rank)) this.#tried.delete(key);
      }
      for (const rank of Object.values(RANKS).toReversed()) {
        for (const repair of REPAIRS) while (await this.#round(repair, rank));
      }
    }
    for (const chore of CHORES) await this.#chore(chore);
  }

  async #chore(chore: Chore): Promise<void> {
    const contexts = this.#state.analysis.clusters.map((cluster) => this.#contextOf(cluster));
    const trials: CandidateTrial[] = [];
    for (const proposed of contexts.flatMap((context) => chore(context))) {
      const candidate = await this.#cleared(proposed);
      trials.push({ candidate: candidate.first ? { ...candidate.first, prepares: true } : candidate, targets: [] });
    }
    await this.#try(trials);
  }

  /** Tries the next proposal of one repair for every task of one rank. False when none is left. */
  async #round(repair: Repair, rank: number): Promise<boolean> {
    const trials = new Map<CandidateTrial, string>();
    for (const task of this.#wanted().filter(({ problem }) => rankOf(problem) === rank)) {
      const key = keyOf(task);
      const candidate = this.#underWay.has(key) ? undefined : await this.#nextCandidate(repair, task);
      if (candidate)
        trials.set({ candidate, targets: candidate.prepares ? [] : complaintsAbout(task.cluster, task.problem) }, key);
    }
    // A staged repair is proved whole, and only its first commit is kept.
    const later = [...trials.keys()].filter(({ candidate }) => candidate.first);
    const rehearsal = await prove(this.options, this.#state, later);
    for (const trial of later) {
      const [key = '', refusal] = [trials.get(trial), rehearsal.refused.get(trial)];
      if (refusal) this.#refuse(key, refusal);
      else trials.set({ candidate: { changes: [], ...trial.candidate.first, prepares: true }, targets: [] }, key);
      trials.delete(trial);
    }
    const refused = await this.#try([...trials.keys()]);
    for (const [trial, key] of trials) {
      const refusal = refused.get(trial);
      if (refusal) this.#refuse(key, refusal);
      else if (trial.candidate.prepares) this.#underWay.add(key);
      else this.#successes.push(rank);
    }
    return trials.size + later.length > 0;
  }

  async #nextCandidate(repair: Repair, task: RepairTask): Promise<Candidate | undefined> {
    const key = keyOf(task);
    const proposals = attempt(() => repair(task.problem, this.#contextOf(task.cluster)));
    if (proposals instanceof RepairDeclined) return this.#refuse(key, { why: proposals.message });
    const progress = `${REPAIRS.indexOf(repair)} ${key}`;
    for (const proposal of proposals.slice(this.#tried.get(progress)?.count)) {
      const count = (this.#tried.get(progress)?.count ?? 0) + 1;
      this.#tried.set(progress, { count, rank: rankOf(task.problem), since: this.#successes.length });
      try {
        return await this.#cleared('render' in proposal ? await proposal.render() : proposal());
      } catch (error) {
        this.#refuse(key, { why: asDeclined(error).message });
      }
    }
    return undefined;
  }

  /** A candidate that running clusters are not shown to be ready for gets an empty first commit: it waits. */
  async #cleared(candidate: Candidate): Promise<Candidate> {
    if (!candidate.clearance) return candidate;
    const { missing, next } = await candidate.clearance(this.#evidence);
    const steps = (...sentences: (string | undefined)[]): string => sentences.filter(Boolean).join(' ');
    return missing.length > 0
      ? { ...candidate, first: { changes: [], next: steps(...missing, next) } }
      : { ...candidate, next: steps(next, candidate.next) };
  }

  /** Keeps the trials that pass the proof, and returns why each other one failed. */
  async #try(trials: readonly CandidateTrial[]): Promise<ReadonlyMap<CandidateTrial, Refusal>> {
    const editing = trials.filter(({ candidate }) => candidate.changes.length > 0 || !candidate.prepares);
    const { state, refused } = await prove(this.options, this.#state, editing);
    this.#state = state;
    for (const { candidate } of trials.filter((trial) => !refused.has(trial))) {
      if (candidate.next) this.#next.add(candidate.next);
      for (const change of candidate.changes) {
        // A change with no reason takes back the one with its id.
        this.#changes = change.reason ? [...this.#changes, change] : this.#changes.filter(({ id }) => id !== change.id);
      }
    }
    return refused;
  }

  #refuse(key: string, refusal: Refusal): undefined {
    const known = this.#refusals.get(key);
    if (!known || known.isIneffective) this.#refusals.set(key, refusal);
  }

  /** Errors and warnings, and the notes that our own edits leave behind. */
  #wanted(): RepairTask[] {
    return remember(this.#tasks, this.#state, () =>
      tasksOf(this.#state.analysis)
        .filter(({ finding }) => this.options.isWanted?.(finding) ?? true)
        .filter(
          ({ cluster, problem }) =>
            this.options.all ||
            rankOf(problem) > RANKS.note ||
            complaintsAbout(cluster, problem).some((complaint) => !this.original.complaints.has(complaint)),
        ),
    );
  }

  #contextOf(cluster: RepairTask['cluster']): Context {
    const base = contextOf(this.#state.analysis, cluster);
    const { fresh = base.fresh, strategy = base.strategy } = this.options;
    const { clusters } = this.#state;
    return { ...base, clusters, original: this.original.clusters, fresh, strategy };
  }

  result(): FixResult {
    const { texts, sources, clusters, analysis } = this.#state;
    const files = changesTo(this.original.tree, texts).map((file) =>
      sources.has(file.path) ? { ...file, from: sources.get(file.path) } : file,
    );
    const changes = [...groupBy(this.#changes, ({ reason }) => reason)].map(([reason, own]) => ({
      reason,
      files: [...new Set(editsOf(own).map(pathOf))],
    }));
    const remaining = uniqueBy(this.#wanted(), ({ finding }) => finding).map((task): Remaining => {
      const { rule, severity, message, location, help } = task.finding;
      const underWay = this.#underWay.has(keyOf(task));
      const why = underWay ? undefined : (this.#refusals.get(keyOf(task))?.why ?? 'no known fix fits it');
      return { rule, severity, message, location, help, underWay, why };
    });

    const words = withoutSecrets({ changes, remaining, next: [...this.#next] }, secretsOf(clusters));
    return { root: analysis.root, files, ...words, notices: this.original.analysis.workspace.notices() };
  }
}

/** A complaint has no namespace and no unit, so those tell namesakes apart. */
function keyOf({ cluster, problem }: RepairTask): string {
  const complaints = complaintsAbout(cluster, problem).map(({ key, rank }) => `${rank} ${key}`);
  return [problem.unit?.title, problem.objects.map(({ namespace }) => namespace), ...complaints].join('\n');
}
