// What the repository has to say about one status.

import { remember } from '../../base/collections.ts';
import { findingsOf } from '../../check/findings.ts';
import type { Finding } from '../../check/result.ts';
import type { ObjectRef } from '../../kube/object.ts';
import type { Link, Step, Unit } from '../../model/types.ts';
import type { AnalysedCluster, Problem } from '../../rules/index.ts';
import type { Status } from '../../tools/errors.ts';
import type { Trace } from '../blame.ts';
import { findingCause, prerequisiteCauses, soundNeedCause } from './causes.ts';
import { type Clues, cluesIn } from './clues.ts';
import { Inquiry } from './inquiry.ts';
import { EXACT_FIT, fitTo, isNamedIn } from './match.ts';
import type { Cause } from './types.ts';

interface Reading {
  readonly clues: Clues;
  /** The problems that predict this very message. */
  readonly matches: readonly Problem[];
}

export class Diagnoser {
  readonly inquiries: readonly Inquiry[];
  readonly #findings: Map<Problem, Finding>;
  readonly #readings = new Map<Status, Reading>();

  constructor(clusters: readonly AnalysedCluster[]) {
    this.inquiries = clusters.map((cluster) => new Inquiry(cluster));
    this.#findings = new Map(
      findingsOf(clusters).flatMap(({ finding, sources }) =>
        sources.map(({ cluster, problem }) => {
          // The answer for one unit must not start with another unit's object.
          const [own] = problem.defect?.isCausedElsewhere ? findingsOf([{ ...cluster, problems: [problem] }]) : [];
          return [problem, own?.finding ?? finding] as const;
        }),
      ),
    );
  }

  read(status: Status): Reading {
    return remember(this.#readings, status, () => {
      const clues = cluesIn(status.message);
      const speakers = this.inquiries.flatMap((inquiry) => speakersOf(inquiry, status));
      const fit = fitTo(status.message, clues, speakers);
      const scored = this.inquiries
        .flatMap((inquiry) =>
          speakers.length > 0
            ? speakersOf(inquiry, status).flatMap((unit) => [
                ...new Set([
                  ...inquiry.problemsOf(unit),
                  ...inquiry.cluster.problems.filter((each) => isNamedIn(each, unit)),
                ]),
              ])
            : inquiry.cluster.problems,
        )
        .map((problem) => ({ problem, score: fit(problem) }))
        // An object that the repository does not declare matches a problem only by its whole error, or by what it says is missing.
        .filter(
          ({ score }) =>
            score >= EXACT_FIT || (score > 0 && (!status.subject || speakers.length > 0 || clues.needs.length > 0)),
        );
      const best = scored.reduce((most, { score }) => Math.max(most, score), 0);
      return { clues, matches: scored.filter(({ score }) => score === best).map(({ problem }) => problem) };
    });
  }

  causesOf(traces: readonly Trace[]): Cause[] {
    return traces.flatMap(({ problem, chain }) => {
      const finding = this.#findings.get(problem);
      return finding ? [findingCause(finding, chain)] : [];
    });
  }

  /** For problems that are met directly, with no chain down to them. */
  directCauses(problems: readonly Problem[]): Cause[] {
    return this.causesOf(problems.map((problem) => ({ problem, chain: [] })));
  }

  /** The problems that are reported as this finding. */
  problemsOf(finding: Finding): Problem[] {
    return [...this.#findings].flatMap(([problem, each]) => (each === finding ? problem : []));
  }

  /** The units that provide what the message says is missing. */
  providersFor(status: Status): Unit[] {
    const units = this.inquiries.flatMap((inquiry) =>
      this.#failedLinks(inquiry, status).flatMap(({ step, link }) =>
        inquiry.cluster.solution.providersOf(link.fact).flatMap(({ unit }) => (unit === step.unit ? [] : unit)),
      ),
    );
    return [...new Set(units)];
  }

  /** Tries the explanations from the surest to the vaguest, and returns the first that fits. */
  diagnose(status: Status): Cause[] {
    const { clues, matches } = this.read(status);
    const each = (ask: (inquiry: Inquiry) => Cause[]): Cause[] => this.inquiries.flatMap(ask);
    const suspects = (inquiry: Inquiry): Step[] => {
      if (clues.needs.length > 0 && clues.waitsFor.length === 0) return [];
      const own = speakersOf(inquiry, status).flatMap((unit) => inquiry.stepsOf(unit));
      return [...own, ...clues.waitsFor.flatMap((name) => inquiry.stepsNamed(name))];
    };
    /** The faults that hold up every provider of what the message says is missing. */
    const behindProviders = (inquiry: Inquiry): Trace[] =>
      this.#failedLinks(inquiry, status)
        .slice(0, 1)
        .flatMap(({ step, link }) => {
          const traces = inquiry.cluster.solution
            .providersOf(link.fact)
            .map((provider) =>
              inquiry
                .faultsBehind([provider])
                .map(({ problem, chain }) => ({ problem, chain: [{ step, link, provider }, ...chain] })),
            );
          return traces.every((found) => found.length > 0) ? traces.flat() : [];
        });
    const isMissing = ({ kind, name }: ObjectRef): boolean =>
      clues.needs.includes(`object ${name}`) && status.message.toLowerCase().includes(kind.toLowerCase());
    const attempts: (() => Cause[])[] = [
      () => {
        const lasting = matches.filter(({ outcome }) => outcome !== 'retries');
        const upstream = lasting.length > 0 ? [] : each((inquiry) => this.causesOf(behindProviders(inquiry)));
        return [...upstream, ...this.causesOf(matches.map((problem) => this.#traceOf(problem, status)))];
      },
      () =>
        each((inquiry) => {
          const shown = inquiry.cluster.model.prerequisites.filter(({ symptom }) => symptom?.test(status.message));
          return prerequisiteCauses(inquiry, (ref) => isMissing(ref) || shown.some(({ target }) => target === ref));
        }),
      () => each((inquiry) => this.causesOf(inquiry.faultsBehind(suspects(inquiry)))),
      () => (clues.waitsFor.length > 0 ? each((inquiry) => this.causesOf(inquiry.racesBehind(suspects(inquiry)))) : []),
      () =>
        each((inquiry) =>
          clues.needs.flatMap((need) =>
            this.#failedLinks(inquiry, status, [need])
              .slice(0, 1)
              .flatMap((failed) => soundNeedCause(inquiry, need, failed)),
          ),
        ),
    ];
    for (const attempt of attempts) {
      const causes = attempt();
      if (causes.length > 0) return causes;
    }
    return [];
  }

  /** A finding can stand for many objects. Where the message is about another than the first, the chain points at it. */
  #traceOf(problem: Problem, status: Status): Trace {
    const failed = new Set(
      this.inquiries.flatMap((inquiry) => this.#failedLinks(inquiry, status)).map(({ link }) => link),
    );
    const fault = problem.faults?.find(({ link }) => failed.has(link));
    if (!fault || fault === problem.faults?.[0]) return { problem, chain: [] };
    const { step, link, providers, assumed } = fault;
    return { problem, chain: [{ step, link, provider: (!assumed && providers[0]) || step }] };
  }

  #failedLinks(inquiry: Inquiry, status: Status, needs = this.read(status).clues.needs): { step: Step; link: Link }[] {
    const speakers = speakersOf(inquiry, status);
    return needs
      .flatMap((need) => inquiry.linksNeeding(need))
      .filter(({ step }) => speakers.length === 0 || speakers.includes(step.unit));
  }
}

function speakersOf(inquiry: Inquiry, { subject }: Status): Unit[] {
  return subject ? inquiry.unitsNamed(subject) : [];
}
