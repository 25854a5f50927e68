// One of the solver's faults, with what a reader needs to know about it.

import { kindDefinedBy } from '../kube/crd.ts';
import { describe, groupKind, kindAndName, type Manifest, type ObjectRef, originOf } from '../kube/object.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { Help } from '../model/help.ts';
import { isNamedAfterGroup } from '../model/kinship.ts';
import type { Label, Reason, Step, Unit } from '../model/types.ts';
import type { Fault, Hop, Solution } from '../order/model.ts';
import type { Origin } from '../repo/source-file.ts';
import type { LifecycleOf } from './running/lifecycle.ts';

export interface SolvedCluster {
  readonly model: ClusterModel;
  readonly solution: Solution<Step>;
  /** Asks the tool that runs the unit. */
  voiceOf(unit: Unit): Voice;
  readonly lifecycleOf: LifecycleOf;
}

export interface Advice {
  /** Why the tool ends up in this order. */
  readonly cause?: string;
  readonly help: Help;
}

/** How one tool words a failure, and how its users put things in order. */
export interface Voice {
  /** What the unit does, as in "can never apply". */
  readonly verb: string;
  /** The unit only groups objects that are written in files, so a finding blames those and points at its path. */
  readonly groupsFiles?: boolean;
  /** The unit that an object which this one needs is best added to, if not itself. */
  homeOf?(unit: Unit): Unit | undefined;
  /** What the tool prints. `serverError` is the API server's part, where the fault is a refused request. */
  clusterError(situation: Situation, serverError?: string): string | undefined;
  /** How to have a chart's crds/ folder applied, which the line `leftOut` keeps out. */
  includeCrds?(unit: Unit, leftOut: Origin): string;
  advise?(situation: Situation): Advice | undefined;
}

export interface Situation extends SolvedCluster {
  readonly fault: Fault<Step>;
  readonly reason: Reason;
  readonly unit: Unit;
  /** The first object that fails or waits; absent where that is the unit itself. */
  readonly manifest?: Manifest;
  /** The step that would meet the need: the one on the cycle, or the first that can. */
  readonly provider?: Step;
}

/** Undefined for a fault on a link that no engine gave a reason for. */
export function situationOf(cluster: SolvedCluster, found: Fault<Step>): Situation | undefined {
  // Only something unseen that comes later could end this wait, so in effect nothing does.
  const isHopeless = found.type === 'cycle' && found.assumed && found.link.role === 'wait';
  const fault: Fault<Step> = isHopeless
    ? { ...found, type: 'absent', cycle: undefined, providers: [], assumed: false }
    : found;
  const reason = fault.link.reason ?? fault.cycle?.find(({ link }) => link.reason)?.link.reason;
  const provider = providerOf(cluster, fault);
  return reason && { ...cluster, fault, reason, unit: fault.step.unit, manifest: reason.manifests[0], provider };
}

/** The shortest cycle runs through any unseen step. One that is named after the need and as surely held up tells more. */
function providerOf(cluster: SolvedCluster, fault: Fault<Step>): Step | undefined {
  if (!fault.cycle) return fault.providers[0];
  const onCycle = (fault.cycle[1] ?? fault.cycle[0])?.step;
  const isBelow = (step?: Step): boolean => lineageOf(step?.unit).includes(fault.step.unit);
  if (!fault.assumed || !isBelow(onCycle)) return onCycle;
  const named = namedProviders(cluster, fault).filter(isBelow);
  const { reason } = fault.link;
  // Charts from one maker's repository are all named after its kinds, by their source.
  const namesakes = named.filter(({ blindSpots }) =>
    blindSpots.some(({ chart }) => chart && reason?.type === 'kind' && isNamedAfterGroup(chart, reason.target)),
  );
  const isAppChart = (step: Step): boolean =>
    step.blindSpots.every(({ chart }) => chart && !/crd|operator/.test(chart));
  const best = named.filter((step) => namesakes.length === 0 || namesakes.includes(step) || !isAppChart(step));
  return best.find((step) => step === onCycle) ?? best[0] ?? onCycle;
}

function namedProviders({ model }: SolvedCluster, { link }: Fault<Step>): Step[] {
  return model.blindSpots.likelyFor(link).flatMap(({ step, likelihood }) => (likelihood === 'named' ? step : []));
}

/** The cycle runs through something unseen that could provide anything of the sort, and nothing bears the need's name. */
export function isCycleOfGuess(situation: Situation): boolean {
  const { fault } = situation;
  return fault.type === 'cycle' && fault.assumed && namedProviders(situation, fault).length === 0;
}

/** What provides something: the object that a controller acts on, or else the unit. */
export function makerOf({ model }: SolvedCluster, { background, subject, unit }: Step): string {
  return background && subject ? describe(model.inventory.refOf(subject)) : unit.title;
}

/** The unit itself, then those that apply it. */
export function lineageOf(unit: Unit | undefined): Unit[] {
  const lineage: Unit[] = [];
  for (let each = unit; each; each = each.parent) lineage.push(each);
  return lineage;
}

/** The objects at fault, with the release or Application that they belong to. */
export function blamedIn({ model, reason, unit, voiceOf }: Situation): ObjectRef[] {
  const objects = reason.manifests.map((manifest) => model.inventory.refOf(manifest));
  return unit.ref && (objects.length === 0 || !voiceOf(unit).groupsFiles) ? [...objects, unit.ref] : objects;
}

export function isProvider({ object }: Pick<Manifest, 'object'>, { type, target }: Reason): boolean {
  if (type !== 'kind') return object.kind === target.kind && object.metadata.name === target.name;
  return kindDefinedBy(object) === groupKind(target);
}

/** The user's line that provides what is needed. */
export function providerOrigin({ provider, reason }: Pick<Situation, 'provider' | 'reason'>): Origin | undefined {
  if (!provider) return undefined;
  const manifest = provider.applies.find((each) => isProvider(each, reason));
  const source = manifest ?? provider.subject;
  const { charts = [], origin } = provider.unit;
  // What a chart renders is provided by the line that names the chart.
  const isRendered = source?.generated && source.object.kind !== 'Namespace';
  const chart = isRendered && (charts.find((each) => each.origin?.file === source.origin.file) ?? charts[0]);
  if (chart) return chart.origin ?? origin;
  return source ? originOf(source, 'metadata', 'name') : origin;
}

/** One link of a cycle, as a clause: `Kustomization a depends on Kustomization b`. */
export function describeHop({ step, link }: Hop<Step>): string | undefined {
  const { reason } = link;
  if (!reason) return undefined;
  const [first] = reason.manifests;
  const who = first && reason.type !== 'health' ? kindAndName(first.object) : step.unit.title;
  const target = describe(reason.target);
  switch (reason.type) {
    case 'kind':
      return `${who} needs the kind ${reason.target.kind}`;
    case 'dependency':
      return `${who} depends on ${target}`;
    case 'health':
    case 'source':
      return `${who} waits for ${target}`;
    case 'webhook':
      return `${who} needs webhook ${reason.webhook?.name} to answer`;
    case 'rights':
      return `${who} needs ${reason.purpose ?? target}`;
    case 'controller':
      return `${who} is not ready before its controller runs`;
    case 'consumer':
      return `${who} binds only when a Pod uses it`;
    default:
      return `${who} needs ${target}`;
  }
}

/** The link as a clause that also names the unit which provides what it needs, where that is another one. */
export function describeHopFrom(hop: Hop<Step>, { unit }: Step, from = 'from'): string | undefined {
  const clause = describeHop(hop);
  if (!clause || unit === hop.step.unit || clause.endsWith(unit.title)) return clause;
  return `${clause}${hop.link.reason?.type === 'webhook' ? ',' : ''} ${from} ${unit.title}`;
}

/** The first wait for an object's health on a fault's cycle. With no cycle, the fault itself if it is such a wait. */
export function healthWaitIn(fault: Fault<Step>): Hop<Step> | undefined {
  return (fault.cycle ?? [fault]).find(({ link }) => link.reason?.type === 'health');
}

/** A look-up of kinds holds up all of its unit, so the way back to it from within that unit explains nothing. */
function tellingHops({ cycle = [], step, link }: Fault<Step>): readonly Hop<Step>[] {
  const last = cycle.findLastIndex((hop) => hop.step.unit !== step.unit);
  return last > 0 && link.reason?.type === 'kind' && step.applies.length === 0 ? cycle.slice(0, last + 1) : cycle;
}

/** The written links of a fault's cycle, after the one that is blamed. */
export function cycleLabels(fault: Fault<Step>): Label[] {
  return tellingHops(fault)
    .slice(1)
    .flatMap((hop) => {
      const [label, origin] = [describeHop(hop), hop.link.reason?.origin];
      return label && origin ? [{ label, origin }] : [];
    });
}

const CLAUSES_SHOWN = 6;

/** The cycle in one sentence, which names each unit that it passes into. */
export function describeCycle(fault: Fault<Step>): string {
  const { cycle = [], assumed, step } = fault;
  const clauses = tellingHops(fault).flatMap((hop, index) => {
    const next = cycle[index + 1] ?? cycle[0] ?? hop;
    const applier =
      next.step.unit !== hop.step.unit ? `that comes only after ${next.step.unit.title} ${next.step.title}` : undefined;
    const clause = describeHopFrom(hop, next.step, assumed && index === 0 ? 'perhaps from' : 'from');
    return clause ?? (next.step.background ? undefined : applier) ?? [];
  });
  const staysWithin = cycle.length > 1 && cycle.every((hop) => hop.step.unit === step.unit);
  if (clauses.length === 1 && staysWithin) clauses.push(`that comes only afterwards, from ${step.unit.title} itself`);
  const shown =
    clauses.length > CLAUSES_SHOWN
      ? [...clauses.slice(0, CLAUSES_SHOWN - 1), `and so on for ${clauses.length - CLAUSES_SHOWN + 1} more links`]
      : clauses;
  return `This is a cycle: ${shown.join('; ')}.`;
}

/** The step that has to come before taking something out of `owner`. Empty where that deletes nothing. */
export function guardBeforeMoving(
  { lifecycleOf }: SolvedCluster,
  owner: Unit | undefined,
  what = 'what moves',
): string {
  const { prunes, guard } = owner ? lifecycleOf(owner) : {};
  if (!owner || !prunes || !guard) return '';
  return `on a running cluster, annotate ${what} with \`${guard('dropped')}\` and let that reconcile, or ${owner.ref?.name ?? owner.title} deletes it during the move`;
}

/** The user's line that declares a unit, where an edit to its settings goes. */
export function declarationOf({ manifest, origin }: Unit): Origin | undefined {
  return manifest ? originOf(manifest, 'metadata', 'name') : origin;
}

/** What a link asks for, as results name it. */
export function describeNeed({ type, target, webhook }: Reason): string {
  if (webhook) return `webhook ${webhook.name}`;
  if (type === 'kind') return `kind ${groupKind(target)}`;
  if (type === 'consumer') return `a Pod that uses ${describe(target)}`;
  return type === 'namespace' ? `namespace ${target.name}` : describe(target);
}
