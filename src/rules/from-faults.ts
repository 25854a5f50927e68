// Puts the solver's faults into words. A rule says what is missing; the unit's voice says what its tool does about it.

import { groupBy, remember, uniqueBy } from '../base/collections.ts';
import { duration, listed, plural } from '../base/words.ts';
import { groupOf, keyOf, kindAndName, originOf } from '../kube/object.ts';
import type { Message } from '../model/claim.ts';
import { CAN_NEVER, claim, FAILS, NOTHING_KNOWN } from '../model/claim.ts';
import { forAll, type Help, remediesIn } from '../model/help.ts';
import type { Label, Reason, Step } from '../model/types.ts';
import type { Fault } from '../order/model.ts';
import { advisedOrderOf, mutualAdvice } from './advised-order.ts';
import { doubtAbout } from './doubts.ts';
import type { Diagnosis } from './rule.ts';
import { undoubtedFirst } from './severity.ts';
import type { Advice } from './situation.ts';
import {
  blamedIn,
  cycleLabels,
  describeCycle,
  isCycleOfGuess,
  makerOf,
  providerOrigin,
  type Situation,
  type SolvedCluster,
  situationOf,
} from './situation.ts';

export interface Wording {
  /** What is missing, such as `kind Cluster`. */
  readonly subject: string;
  readonly label: string;
  readonly providerLabel?: string;
  /** The API server's own words, which the tool wraps. */
  readonly serverError?: string;
  /** These replace the general ones. */
  readonly message?: Message;
  readonly cause?: string;
  readonly help?: Help;
  readonly related?: readonly Label[];
}

/** Of further objects with the same fault, `objects` lists all and `related` points at this many. */
const MOST_PLACES = 20;

const situations = new WeakMap<object, Situation[]>();

/** The faults worth a word, each once. */
export function situationsIn(cluster: SolvedCluster): Situation[] {
  return remember(situations, cluster.solution, () => {
    const all = cluster.solution.faults.flatMap((fault) => situationOf(cluster, fault) ?? []);
    // An object that cannot be applied yet is not also reported for the races that it would meet.
    const failing = new Set(all.filter(({ fault }) => fault.certain).flatMap(({ reason }) => reason.manifests));
    const lacksKind = groupBy(
      all.filter(({ reason }) => reason.type === 'kind'),
      ({ fault }) => fault.step,
    );
    return all.filter(({ fault, reason, provider }) => {
      if (fault.certain) return true;
      if (fault.assumed && (fault.outcome === 'retries' || reason.type !== 'kind')) return false;
      if (reason.manifests.length > 0 && reason.manifests.every((manifest) => failing.has(manifest))) return false;
      return (
        reason.type !== 'webhook' ||
        !lacksKind.get(fault.step)?.some((other) => other.provider?.unit === provider?.unit)
      );
    });
  });
}

/** One problem for each unit and cause. What nothing provides is reported once, and notes are grouped by provider. */
export function problemsFrom(chosen: readonly Situation[], word: (situation: Situation) => Wording): Diagnosis[] {
  const ids = new Map<unknown, number>();
  const id = (thing: unknown): number => remember(ids, thing, () => ids.size);
  const sorted = chosen.toSorted((left, right) => undoubtedFirst(left.reason, right.reason));
  const groups = groupBy(sorted, (situation) => {
    const { fault, reason, unit, provider } = situation;
    if (fault.outcome === 'retries') return `note ${id(provider?.unit)}`;
    if (fault.type === 'absent' && !reason.other && fault.link.role === 'need') return `absent ${causeKey(reason)}`;
    const cause = provider && !fault.assumed ? id(provider.unit) : causeKey(reason);
    // Objects are made by hand one by one, so a doubt about one says nothing of the next.
    const doubt = reason.type === 'object' && fault.certain ? doubtAbout(situation) : reason.doubt;
    return `${id(unit)} ${fault.type} ${cause} ${!!doubt}`;
  });
  return [...groups.values()].map((group) => problemFrom(group as [Situation], word));
}

export function ofType(cluster: SolvedCluster, ...types: Reason['type'][]): Situation[] {
  return situationsIn(cluster).filter(
    ({ reason, fault }) => types.includes(reason.type) && fault.type !== 'missed' && fault.type !== 'timeout',
  );
}

function causeKey({ type, target }: Reason): string {
  return type === 'kind' ? groupOf(target.apiVersion) : keyOf(target);
}

function problemFrom(group: readonly [Situation, ...Situation[]], word: (situation: Situation) => Wording): Diagnosis {
  const [first] = group;
  const { fault, reason, unit } = first;
  const [whole = first, ...ofOtherUnits] = [...groupBy(group, (each) => each.unit).values()].map((own) =>
    wholeOf(own as [Situation]),
  );
  const wordings = [whole, ...group.slice(1)].map(word);
  const wording = wordings[0] as Wording;
  const voice = first.voiceOf(unit);
  const advice = voice.advise?.(whole);
  const provided = providerOrigin(first);
  const others = group.flatMap(({ reason: { origin, manifests, type } }, index) => {
    const field = type === 'namespace' ? ['metadata', 'namespace'] : ['kind'];
    const further =
      fault.link.role === 'need' ? manifests.slice(1, MOST_PLACES).map((manifest) => originOf(manifest, ...field)) : [];
    return [...(index > 0 && origin ? [origin] : []), ...further].map((each) => ({
      origin: each,
      label: wordings[index]?.label ?? '',
    }));
  });
  const together =
    fault.type === 'cycle' &&
    unit.origin &&
    voice.groupsFiles &&
    reason.manifests.length > 0 &&
    fault.link.role === 'need';
  const help = helpFor(whole, wording, advice);
  const helps = ofOtherUnits.map((each) => helpFor(each, word(each), each.voiceOf(each.unit).advise?.(each)));
  return {
    outcome: fault.outcome,
    certain: fault.certain,
    doubt: doubtAbout(first),
    message: wording.message ?? messageOf(group, subjectsOf(wordings)),
    objects: uniqueBy(group.flatMap(blamedIn), keyOf),
    unit,
    origin: reason.origin ?? unit.origin,
    label: wording.label,
    related: [
      ...(provided && wording.providerLabel && (!fault.assumed || fault.providers.length === 1 || fault.cycle)
        ? [{ origin: provided, label: wording.providerLabel }]
        : []),
      ...(wording.related ?? []),
      ...cycleLabels(fault),
      ...(together ? [{ origin: unit.origin, label: 'applied from here' }] : []),
      ...uniqueBy(others, ({ origin }) => origin.document ?? origin.file).slice(0, MOST_PLACES),
    ],
    cause:
      [guessIn(first), wording.cause ?? advice?.cause ?? (fault.cycle && describeCycle(fault)), costOf(group)]
        .filter(Boolean)
        .join(' ') || undefined,
    clusterError: reason.clusterError ?? voice.clusterError(first, wording.serverError),
    symptom: reason.symptom,
    help: helps.length > 0 ? helpForUnits(fault, [help, ...helps]) : help,
    faults: group.map((each) => each.fault),
  };
}

/** Advice for one unit has to cover all of its objects that fail. */
function wholeOf(own: readonly [Situation, ...Situation[]]): Situation {
  const manifests = [...new Set(own.flatMap(({ reason }) => reason.manifests))];
  return { ...own[0], reason: { ...own[0].reason, manifests } };
}

function helpFor(situation: Situation, wording: Wording, advice: Advice | undefined): Help {
  const { unit, provider, fault } = situation;
  const own = wording.help ?? advice?.help;
  if (own) return own;
  const order = advisedOrderOf(situation);
  const isRace = provider && provider.unit !== unit && !fault.cycle;
  return isRace && !order.admits([{ steps: order.stepsOf(unit).slice(0, 1), facts: [provider.done] }])
    ? mutualAdvice(situation).help
    : `make ${unit.title} come after ${provider?.unit.title ?? wording.subject}`;
}

/** Each unit that starts too early needs its own wait. What nothing provides is added once, unless a setting of each does it. */
function helpForUnits({ outcome }: Fault<Step>, helps: readonly [Help, ...Help[]]): Help {
  const all = forAll(helps);
  if (outcome === 'retries' || remediesIn(all)[0]?.edits) return all;
  // An edit to the first unit does not settle the others.
  return remediesIn(helps[0]).map(({ steps }) => ({ steps }));
}

/** `kinds A and B` where all start with the same word. */
function subjectsOf(wordings: readonly Wording[]): string {
  const subjects = [...new Set(wordings.map(({ subject }) => subject))];
  const [noun] = subjects[0]?.split(' ') ?? [];
  const alike =
    subjects.length > 1 &&
    subjects.every((subject) => subject.startsWith(`${noun} `) && subject.split(' ').length === 2);
  return alike ? `${noun}s ${listed(subjects.map((subject) => subject.split(' ')[1] ?? ''))}` : listed(subjects);
}

function messageOf(group: readonly [Situation, ...Situation[]], subjects: string): Message {
  const [{ fault, unit, voiceOf }] = group;
  const { verb } = voiceOf(unit);
  const others = new Set(group.map((each) => each.unit)).size - 1;
  const who = others > 0 ? `${unit.title} and ${plural(others, 'other')}` : unit.title;
  if (fault.outcome === 'retries') {
    const makers = new Set(group.flatMap((each) => (each.provider ? makerOf(each, each.provider) : [])));
    return `${who} can fail and retry until ${listed(makers, 2)} ${makers.size > 1 ? 'have' : 'has'} provided ${subjects}`;
  }
  if (fault.type === 'absent')
    return claim`${who} ${CAN_NEVER} ${verb} on an empty cluster: ${NOTHING_KNOWN} provides ${subjects}`;
  if (fault.type === 'cycle' && fault.outcome === 'stuck')
    return claim`${unit.title} ${CAN_NEVER} ${verb} on an empty cluster: it needs ${subjects} first`;
  if (fault.type === 'late' || fault.type === 'cycle')
    return claim`${unit.title} ${FAILS} on its first run: it needs ${subjects} first`;
  if (fault.type === 'trap') return `${unit.title} can lock itself out: it may need ${subjects} first`;
  return `${unit.title} can lose the race for ${subjects} and give up`;
}

/** Keeps a fault of order with something unseen from reading as if that were known to be the provider. */
function guessIn(situation: Situation): string | undefined {
  const { fault, provider } = situation;
  const { type, assumed, providers } = fault;
  if (isCycleOfGuess(situation)) return 'Nothing that we can see provides it, and what we cannot see comes too late.';
  if (type !== 'race' || !assumed || !provider) return undefined;
  const who =
    providers.length > 1
      ? `any of ${plural(providers.length, 'thing')} not seen`
      : `${provider.unit.title}, which is not seen in full,`;
  return `Nothing that we can see provides it; ${who} may.`;
}

function costOf(group: readonly [Situation, ...Situation[]]): string | undefined {
  const [{ fault, unit }] = group;
  if (fault.outcome === 'retries') {
    const longest = Math.max(...group.map((each) => (each.fault.link.free ? 0 : (each.unit.retrySeconds ?? 0))));
    return longest > 0
      ? `Each lost attempt costs up to ${duration(longest)}.`
      : 'It is tried again after a short, growing pause.';
  }
  const holder = fault.step.heldUpBy?.object;
  if (holder && fault.outcome === 'gives-up')
    return `After a failure the attempt still waits for ${kindAndName(holder)}, which needs this object, so no retry starts.`;
  if (fault.type !== 'race' && fault.type !== 'timeout') return undefined;
  return `It has ${unit.attempts === 1 ? 'one attempt' : plural(unit.attempts, 'attempt')}; after that a person has to start it again.`;
}
