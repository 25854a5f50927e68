// Runs both sides on a case: coldstart for its verdicts, and the controllers for what really happens.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ClusterResult } from '../src/check/result.ts';
import { type Case, obstacleTo } from './case.ts';
import { misjudgedIn } from './change.ts';
import { namesOf, PODS } from './cluster/holds.ts';
import { textOf } from './files.ts';
import { likeliestHold } from './first-hold.ts';
import type { Launcher } from './launcher.ts';
import type { Product } from './product.ts';
import {
  type ClusterRecord,
  digestOfInputs,
  disagreement,
  harmIn,
  type Mode,
  type Section,
  verdictOf,
} from './record.ts';
import { CannotJudge, type EngineName, type Job, OUTCOMES, type Outcome, type Report, type Run } from './types.ts';

export interface Bench {
  readonly launcher: Launcher;
  readonly product: Product;
  /** Holds each unit in turn, and the Pods. Without it, that goes on only until a verdict is borne out. */
  readonly loseEveryRace?: boolean;
}

export interface Judgement {
  readonly section: Section;
  /** By entry. */
  readonly verdicts: Record<string, string>;
  readonly disagreements: string[];
}

const fixedCopyOf = ({ repository, args, fixArgs }: Case, product: Product) =>
  product.fix(repository, ['--fresh', ...fixArgs, ...args]);

/** The commits of a mode, or none where it does not apply to the case. */
export async function commitsOf(subject: Case, mode: Mode, product: Product): Promise<string[]> {
  const { folder, repository, args, fixArgs } = subject;
  const [before, after] = ['before', 'after'].map((name) => [join(folder, name)].find(existsSync));
  if (mode === 'fresh') return [repository];
  if (mode === 'change') return before ? [before, repository] : [];
  if (mode === 'fixed') return [(await fixedCopyOf(subject, product)) ?? []].flat();
  const stages = await product.stagesOf(repository, [...fixArgs, ...args], before);
  return stages.length > 0 ? [before ?? repository, ...stages, ...(after ? [after] : [])] : [];
}

/** What a section's runs hold against the clusters of its last commit. */
async function compare(
  product: Product,
  { args }: Case,
  mode: Mode,
  commits: string[],
  { clusters }: Section,
  verdicts: Record<string, string>,
): Promise<string[]> {
  const [before = '', after = ''] = commits;
  const change = mode === 'change' ? await product.checkChange(before, after, args) : undefined;
  const faultIn = (entry: string, runs: Run[]) => {
    if (change) return misjudgedIn(change, entry, runs);
    return mode === 'staged' ? harmIn(runs) : disagreement(verdicts[entry] ?? 'nothing', runs);
  };
  return Object.entries(clusters).flatMap(([entry, cluster]) => {
    const found = 'runs' in cluster && faultIn(entry, cluster.runs);
    return found ? `${entry}: ${found}` : [];
  });
}

const holdEach = ({ launcher }: Bench, job: Job, names: string[]) =>
  Promise.all(names.map((name) => launcher.run({ ...job, hold: [name] })));

async function loseRaces(bench: Bench, job: Job, holds: string[][], verdict: string): Promise<Report[]> {
  const { launcher, loseEveryRace } = bench;
  const reports = await Promise.all((holds.length > 0 ? holds : [[]]).map((hold) => launcher.run({ ...job, hold })));
  const seen = () => verdictOf(reports.map(({ run }) => run)) ?? 'clean';
  const isHeld = (unit: string) => holds.some((hold) => namesOf(unit).includes(`${hold}`));
  const units = reports[0]?.units ?? [];
  // Most races for a webhook are lost by slow Pods.
  const hasWebhook = textOf(job.commits).includes('WebhookConfiguration');
  const others = (hasWebhook ? [PODS, ...units] : [...units, PODS]).filter((unit) => !isHeld(unit));
  if (loseEveryRace && seen() !== 'stuck') return [...reports, ...(await holdEach(bench, job, others))];
  // Some races are lost only by a pause inside a unit, as when an Application reads Healthy too early.
  const requests = (reports[0]?.requests ?? []).filter((request) => !isHeld(request));
  // One order that comes up refutes `stuck`, so no other need be tried.
  for (const name of verdict === 'stuck' ? [] : [...others, ...requests]) {
    // A race that leaves the cluster stuck is shown to be one by an order that comes up.
    const mayBeRace = verdict === 'gives-up' && seen() === 'stuck';
    if (!mayBeRace && OUTCOMES.indexOf(seen()) >= OUTCOMES.indexOf(verdict as Outcome)) break;
    reports.push(await launcher.run({ ...job, hold: [name] }));
  }
  return reports;
}

/** A repository that cannot start a cluster runs on one that has its CRDs from earlier. The repaired one shows which. */
async function groundworkFor({ launcher, product }: Bench, job: Job, subject: Case) {
  if (job.commits[0] !== subject.repository) return [];
  const repaired = (await fixedCopyOf(subject, product)) ?? subject.repository;
  return (await launcher.run({ ...job, commits: [repaired], wantsGroundwork: true })).groundwork ?? [];
}

async function replay(bench: Bench, start: Job, subject: Case): Promise<Report[]> {
  const job = { ...start, byHand: [...start.byHand, ...(await groundworkFor(bench, start, subject))] };
  const report = await bench.launcher.run(job);
  const outcome = report.run.commits[0]?.outcome;
  if (outcome === 'stuck' || outcome === 'gives-up') throw new CannotJudge('No cluster runs the repository as it is.');
  return [report, ...(bench.loseEveryRace ? await holdEach(bench, job, [...report.units, PODS]) : [])];
}

async function recordOf(
  bench: Bench,
  subject: Case,
  commits: string[],
  cluster: ClusterResult,
): Promise<ClusterRecord> {
  const cannotJudge = subject.cannotJudge ?? obstacleTo(cluster, commits);
  if (cannotJudge) return { cannotJudge };
  const { byHand, operators, emptyCharts, holds } = subject;
  const [engine, entry] = [cluster.engine as EngineName, cluster.entry];
  const job: Job = { engine, entry, commits, hold: [], byHand, operators, emptyCharts };
  try {
    const reports =
      commits.length > 1 ? await replay(bench, job, subject) : await loseRaces(bench, job, holds, cluster.verdict);
    const standIns = [...new Set(reports.flatMap((report) => report.standIns))];
    return {
      versions: reports[0]?.versions ?? {},
      standIns: standIns.length > 0 ? standIns : undefined,
      runs: reports.map(({ run }) => run),
    };
  } catch (error) {
    if (error instanceof CannotJudge) return { cannotJudge: error.message };
    throw error;
  }
}

/** Is undefined where the mode does not apply to the case. */
export async function judge(bench: Bench, subject: Case, mode: Mode): Promise<Judgement | undefined> {
  const commits = await commitsOf(subject, mode, bench.product);
  const last = commits.at(-1);
  if (!last) return undefined;
  const { clusters, findings } = await bench.product.resultOf(last, subject.args);
  const withHolds = (cluster: ClusterResult): Case =>
    subject.holds.length > 0 ? subject : { ...subject, holds: [likeliestHold(cluster, findings)] };
  const records = await Promise.all(
    clusters.map(async (each) => [each.entry, await recordOf(bench, withHolds(each), commits, each)]),
  );
  const section: Section = { digest: digestOfInputs(subject.folder, commits), clusters: Object.fromEntries(records) };
  const verdicts = verdictsOf(clusters);
  return { section, verdicts, disagreements: await compare(bench.product, subject, mode, commits, section, verdicts) };
}

/** Holds coldstart against a section that was recorded earlier. It needs no controllers. */
export async function recall(product: Product, subject: Case, mode: Mode, section: Section): Promise<Judgement> {
  const commits = await commitsOf(subject, mode, product);
  const stale = { section, verdicts: {}, disagreements: [`The record is stale. Run the rig with --mode ${mode}.`] };
  const last = commits.at(-1);
  if (!last || digestOfInputs(subject.folder, commits) !== section.digest) return stale;
  const verdicts = verdictsOf(await product.check(last, subject.args));
  if (`${Object.keys(verdicts)}` !== `${Object.keys(section.clusters)}`) return stale;
  return { section, verdicts, disagreements: await compare(product, subject, mode, commits, section, verdicts) };
}

const verdictsOf = (clusters: readonly ClusterResult[]) =>
  Object.fromEntries(clusters.map(({ entry, verdict }) => [entry, verdict]));
