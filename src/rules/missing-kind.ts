import { didYouMean } from '../base/suggest.ts';
import { listed } from '../base/words.ts';
import { engineServing } from '../catalog/engines.ts';
import { chartsProviding } from '../catalog/known-chart.ts';
import { builtInKindsOf, currentVersionOf, isBuiltInGroup } from '../kube/built-in.ts';
import { definitionOf } from '../kube/crd.ts';
import { describe, groupKind, groupOf, type Manifest, type ObjectRef, originOf, refOf } from '../kube/object.ts';
import { noMatchesFor } from '../kube/schema/server-error.ts';
import { unseenIn } from '../model/blind-spots.ts';
import { either, type Help, remediesIn } from '../model/help.ts';
import { kindSuggester, Mentions } from '../model/kinship.ts';
import { declaring } from '../model/preinstalled.ts';
import type { Defect, Unit } from '../model/types.ts';
import type { RenderedChart } from '../render/chart.ts';
import { doubtAbout } from './doubts.ts';
import { ofType, problemsFrom, type Wording } from './from-faults.ts';
import { defineRule, type RuleInput, stuck } from './rule.ts';
import { makerOf, type Situation, type SolvedCluster, situationOf } from './situation.ts';
import { dormantProvider } from './unapplied.ts';

/** A custom resource is applied while its kind is not served. */
export const missingKind = defineRule({
  id: 'missing-kind',
  summary: 'An object is applied while its kind or version is not served',
  check(input) {
    const word = (situation: Situation): Wording => wordingOf(input, situation);
    // Something unseen hardly provides another version of a CRD that we know, or one that lies unapplied.
    const unlikely = assumptionsIn(input).filter(
      ({ reason }) => input.model.inventory.definitionOf(reason.target) || dormantProvider(input, reason),
    );
    return [...problemsFrom(ofType(input, 'kind'), word), ...problemsFrom(unlikely, word)];
  },
});

/** The tool passes over objects that have no usable apiVersion. */
export function noVersionDefect(unit: Unit, first: Manifest, all: readonly Manifest[]): Defect {
  const current = currentVersionOf(first.object.kind);
  const objects = all.map(({ object }) => refOf(object));
  return {
    ...stuck(missingKind, unit),
    objects,
    targets: objects.map(({ apiVersion, kind }) => ({ apiVersion, kind, name: kind })),
    message: `${unit.title} never creates ${listed(objects.map(describe), 2)}: the apiVersion is missing or not valid`,
    label: 'this has no valid apiVersion',
    origin: originOf(first, 'kind'),
    related: all.slice(1).map((each) => ({ label: 'nor has this', origin: originOf(each, 'kind') })),
    help: current ? `use apiVersion: ${current}` : 'give it the apiVersion of its CRD',
  };
}

/** Kinds that only something unseen can provide, as the faults that they are if it does not. */
function assumptionsIn(cluster: SolvedCluster): Situation[] {
  return cluster.solution.assumed.flatMap(({ step, link, providers }) => {
    if (link.reason?.type !== 'kind') return [];
    const reason = { ...link.reason, doubt: `it may come from ${listed(providers.flatMap(unseenIn), 2)}` };
    const fault = { step, link: { ...link, reason }, providers: [], certain: true, assumed: true };
    return situationOf(cluster, { ...fault, type: 'absent', outcome: 'stuck' }) ?? [];
  });
}

function wordingOf(input: RuleInput, situation: Situation): Wording {
  const { fault, reason, provider, unit } = situation;
  const { apiVersion, kind } = reason.target;
  const declare = `if the CRD is installed beforehand, ${declaring('kinds', `${groupOf(apiVersion)}/*`)}`;
  const general = {
    subject: `kind ${kind}`,
    serverError: noMatchesFor({ apiVersion, kind }),
  };
  if (fault.type === 'absent') {
    const found = whyAbsent(input, situation);
    const help = isBuiltInGroup(apiVersion) ? found.help : either(found.help, declare);
    return { ...general, label: 'this kind is never served', ...found, help };
  }
  const what =
    provider?.unit.origin && (provider.unit.charts?.length || provider.blindSpots.some(({ chart }) => chart))
      ? 'this chart'
      : 'this';
  const advice = fault.type === 'cycle' ? input.voiceOf(unit).advise?.(situation)?.help : undefined;
  const label = fault.certain ? 'this kind does not exist yet' : 'this kind may not exist yet';
  const providerLabel = `${what} ${fault.assumed ? 'may' : 'would'} install its CRD`;
  const help = advice && either(advice, declare);
  return { ...general, label, providerLabel, help, ...(advice && furtherObstacle(situation, advice, declare)) };
}

/** Why the unseen provider on a cycle may not bring the kind even in the right order. */
function furtherObstacle(situation: Situation, advice: Help, declare: string): Partial<Wording> | undefined {
  const { fault, provider, reason, solution, unit, voiceOf } = situation;
  if (!fault.assumed || !provider) return undefined;
  const own = provider.background && provider.subject?.object;
  const lacksOwnKind = ({ type, link }: Situation['fault']): boolean =>
    !!own && type === 'absent' && link.reason?.type === 'kind' && groupKind(link.reason.target) === groupKind(own);
  const startingWith = (first: string): Help =>
    either(
      remediesIn(advice).map(({ steps }) => ({ steps: [first, ...steps] })),
      declare,
    );
  if (own && solution.faults.some(lacksOwnKind))
    return {
      cause: `${makerOf(situation, provider)} may bring it, but comes too late, and nothing that we can see provides the kind ${own.kind} either.`,
      help: startingWith(`make sure that the controller of ${own.kind} is installed first`),
    };
  const path = provider.unit.charts?.map(({ chart }) => switchOf(chart, reason.target)).find(Boolean);
  if (!path) return undefined;
  const order = voiceOf(unit).advise?.(situation)?.cause ?? '';
  return {
    cause: `${order} The chart also seems to leave the CRD out, since ${path} is off.`.trim(),
    help: startingWith(`set ${path}: true in the values of ${provider.unit.title}`),
  };
}

/** The value that is off, and that would have the chart install the kind. */
function switchOf({ switchedOff }: RenderedChart, target: ObjectRef): string | undefined {
  return switchedOff?.find(({ kinds }) => kinds.includes(groupKind(target)))?.path.join('.');
}

/** With no doubt about the fault, all that is unseen comes too late. A namespace may tell which of it has the kind. */
function lateSuspect(situation: Situation): Partial<Wording> | undefined {
  const { model, fault, reason } = situation;
  const suggests = kindSuggester(reason.target, []);
  const suspect = model.blindSpots
    .candidatesFor(fault.link)
    .find(({ step, spot }) => spot.chart && suggests(new Mentions(step.unit.ref?.namespace ?? '')))?.step.unit;
  if (!suspect || doubtAbout(situation)) return undefined;
  return {
    cause: `${suspect.title}, whose chart we cannot see, may have the CRD, but it is installed only afterwards.`,
    help: `if ${suspect.title} has the CRD, make it come before every ${reason.target.kind}; if not, add the CRD`,
  };
}

function whyAbsent(input: RuleInput, situation: Situation): Partial<Wording> & { help: Help } {
  const { reason, model } = situation;
  const { apiVersion, kind } = reason.target;
  const type = groupKind(reason.target);
  if (isBuiltInGroup(apiVersion)) {
    const current = currentVersionOf(kind);
    const help = current
      ? `use apiVersion: ${current}`
      : (didYouMean(kind, builtInKindsOf(apiVersion)) ?? `Kubernetes no longer has ${kind}; remove it`);
    return { subject: `${kind} in ${apiVersion}`, help };
  }
  const [defined] = model.inventory.definitions.get(type) ?? [];
  if (defined) {
    const { manifest, definition, step } = defined;
    const served = listed(definition.served) || 'no version';
    const best = definition.served.find((version) => version === definition.storage) ?? definition.served[0];
    return {
      subject: `${kind} in ${apiVersion}`,
      label: 'this version of the kind is never served',
      related: [{ origin: originOf(manifest, 'spec', 'versions'), label: `its CRD serves ${served}` }],
      cause: `${step.unit.title} serves ${kind} at ${served}.`,
      help: best ? `use apiVersion: ${definition.group}/${best}` : 'upgrade what provides its CRD',
    };
  }
  const dormant = dormantProvider(input, reason);
  if (dormant) return { related: [dormant], help: dormant.help };
  return whyNoChartHasIt(input, situation);
}

function whyNoChartHasIt(input: RuleInput, situation: Situation): Partial<Wording> & { help: Help } {
  const { target } = situation.reason;
  const { apiVersion, kind } = target;
  const charts = input.model.units.flatMap((unit) => (unit.charts ?? []).map((each) => ({ ...each, unit })));
  for (const { chart, origin, crdsLeftOut, unit } of charts) {
    if (crdsLeftOut && chart.crds.some(({ object }) => definitionOf(object)?.kind === kind)) {
      const help = input.voiceOf(unit).includeCrds?.(unit, crdsLeftOut) ?? 'let it apply the crds/ folder';
      return {
        related: [
          { origin: crdsLeftOut, label: `this leaves out the crds/ folder of ${chart.name}, which has the CRD` },
        ],
        help,
      };
    }
    const path = switchOf(chart, target);
    if (path && origin)
      return {
        related: [{ origin, label: `this chart has the CRD, but ${path} is off` }],
        help: `set ${path}: true in the values of ${unit.title}`,
      };
  }
  const known = chartsProviding(groupOf(apiVersion), kind);
  const meant = known.length === 0 && input.model.inventory.nearestKind(target);
  if (meant) return { help: `did you mean ${meant}?` };
  const older = charts.find(({ chart }) => known.includes(chart.name));
  if (older?.origin) {
    const { chart, origin } = older;
    return {
      related: [{ origin, label: `${chart.name} ${chart.version ?? ''} has no such CRD` }],
      help: `use a version of chart ${chart.name} that has ${kind}`,
    };
  }
  const engine = engineServing(apiVersion);
  if (engine) return { help: `add the controller of ${kind} to the components that ${engine} is installed with` };
  if (known.length > 0) return { help: `install chart ${known[0]} first, which has its CRD` };
  return { help: 'add its CRD, or the chart that has it', ...lateSuspect(situation) };
}
