// The one place that says whether a fault rests on something that we did not read.

import { remember } from '../base/collections.ts';
import type { Candidate } from '../model/blind-spots.ts';
import { namesOfCandidates } from '../model/blind-spots.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { Doubt, Guess, Link, Step } from '../model/types.ts';
import { chartsOf } from '../model/units.ts';
import type { Hop } from '../order/model.ts';
import { configLine } from '../repo/config.ts';
import type { Situation } from './situation.ts';

/** Why a fault may not be real. With none, it holds under every reasonable reading. */
export function doubtAbout(situation: Situation): Doubt | undefined {
  const { fault, model } = situation;
  const own = (fault.cycle ?? [fault]).map(({ link }) => link.reason?.doubt).find(Boolean);
  if (own || fault.outcome === 'retries') return own;
  if (fault.cycle && situation.reason.type === 'webhook' && fault.step.keptIf?.doubt) return fault.step.keptIf.doubt;
  const guess = model.guesses.find((each) => restsOn(situation, each));
  const general = guess ?? doubtFromPartialApply(situation);
  if (general) return general;
  // A cycle is only as certain as its weakest link.
  for (const hop of fault.cycle ?? [fault]) {
    const isKnown = situation.solution.providersOf(hop.link.fact).length > 0;
    const doubt = isKnown ? doubtFromNamesakes(situation, hop) : doubtFromUnlinked(situation, hop);
    if (doubt) return doubt;
  }
  return fault.certain ? doubtFromHearsay(situation) : undefined;
}

/** What is written beside a refused object may let a retry pass, unless that waits for the unit to be ready. */
function doubtFromPartialApply({ fault: { cycle = [] } }: Situation): string | undefined {
  if (cycle.some(({ link }) => link.reason?.type === 'dependency')) return undefined;
  return cycle.find(({ step, link }) => step.mayApplyRest && link.reason)?.step.mayApplyRest;
}

function doubtFromHearsay({ fault, model, solution }: Situation): string | undefined {
  for (const { link } of fault.cycle ?? [fault]) {
    const claim = link.reason && model.hearsay?.(link.reason, solution.providersOf(link.fact).length > 0);
    if (claim) return `${claim}; \`complete = true\` in coldstart.toml rules that out`;
  }
  return undefined;
}

export const describeDoubt = (doubt: Doubt | undefined): string | undefined =>
  typeof doubt === 'object' ? describeGuess(doubt) : doubt;

/** A line that lists many clusters is too long to repeat in every finding. */
const describeGuess = ({ what, settledBy }: Guess): string =>
  settledBy.cluster && configLine(settledBy).length > LONGEST_QUOTED_LINE
    ? `${what}; listing the clusters in coldstart.toml, as \`coldstart init\` does, settles that`
    : `${what}; \`${configLine(settledBy)}\` in coldstart.toml settles that`;

const LONGEST_QUOTED_LINE = 120;

export const doubtFromGuess = ({ guesses }: ClusterModel, reach: Guess['affects']): Guess | undefined =>
  guesses.find(({ affects }) => affects === reach);

function restsOn({ fault, reason, unit }: Situation, { affects, only }: Guess): boolean {
  const { category } = fault.link;
  if (affects === 'all') return true;
  if (affects === 'order') {
    // What an engine applies later keeps the engine's order.
    const isPeer = (step?: Step): boolean => !!step && step.unit !== unit && step.unit.type === unit.type;
    return !unit.manifest && [reason.other, ...fault.providers].some(isPeer);
  }
  if (affects === 'assumptions' || !category || (only && only !== category)) return false;
  // A namespace may be there beforehand even if the repository declares it too.
  return fault.type === 'absent' || (affects === 'start' && (!!fault.assumed || reason.type === 'namespace'));
}

const worlds = new WeakMap<Step, (other: Step) => boolean>();

function inTime(candidates: readonly Candidate[], { solution }: Situation, step: Step): Candidate[] {
  return candidates.filter((each) => remember(worlds, step, () => solution.possibleBefore(step))(each.step));
}

/** No known provider exists, so anything unseen that can come first keeps the fault from being certain. */
function doubtFromUnlinked(situation: Situation, { step, link }: Hop<Step>): string | undefined {
  const { fault, model } = situation;
  const all = link.byHand || model.isComplete ? [] : model.blindSpots.candidatesFor(link);
  // A kind beside the chart that bears its name is that chart's, unless something made the cluster ready first.
  const isOwnKind = link.category === 'kind' && !!fault.cycle && all.some(({ likelihood }) => likelihood === 'named');
  const others = all.filter(
    (each) => each.likelihood === 'far-fetched' && (!isOwnKind || each.step.unit.type === 'given'),
  );
  const early = inTime(others, situation, step);
  if (early.length === 0) return undefined;
  return `nothing suggests it, but it may come from ${namesOfCandidates(early)}; \`complete = true\` in coldstart.toml rules that out`;
}

/** The known provider comes too late, but something unseen that is named after it may come in time. */
function doubtFromNamesakes(situation: Situation, { step, link }: Hop<Step>): string | undefined {
  const { model, solution } = situation;
  const known = new Set(solution.providersOf(link.fact).map(({ unit }) => unit));
  const charts = chartsOf([...known]).map(({ name }) => name);
  // A unit's remote base is another thing than the provider in it, whereas the unseen rest of a chart is not.
  const isProvider = ({ step, spot }: Candidate): boolean =>
    known.has(step.unit) && (!!spot.chart || !!step.background);
  const named = model.blindSpots
    .candidatesFor(link, charts)
    .filter((each) => each.likelihood === 'named' && !isProvider(each) && mayHoldCopy(each, link, charts));
  const early = inTime(named, situation, step);
  return early.length > 0 ? `${namesOfCandidates(early)} may provide it first` : undefined;
}

/** Add-ons are named after the operator that they use, and charts after the objects that they read. */
function mayHoldCopy({ step, spot }: Candidate, { category }: Link, charts: readonly string[]): boolean {
  const { chart } = spot;
  if (step.unit.type === 'given') return true;
  if (category === 'kind') return !chart || /crd/.test(chart) || charts.includes(chart);
  return category === 'namespace' && !step.background;
}
