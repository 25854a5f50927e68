// Joins what was found on the cluster with what the repository says of the same objects.

import { isDeepStrictEqual } from 'node:util';
import { uniqueBy } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import type { KubeObject, Manifest, ObjectRef } from '../../kube/object.ts';
import { describe, groupKind, keyOf, keyOfManifest, originOf, refOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { isBehindService, podTemplatePath, runsPods } from '../../kube/pod.ts';
import { scalarsIn } from '../../kube/secret-paths.ts';
import type { Applied } from '../../model/inventory.ts';
import { isWritten } from '../../model/inventory.ts';
import { referencesOf } from '../../model/prerequisites.ts';
import type { Unit } from '../../model/types.ts';
import { isPlainName } from '../../render/placeholders.ts';
import { documentsIn } from '../../render/survey.ts';
import type { FieldPath, Json } from '../../repo/json.ts';
import { listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import type { Problem } from '../../rules/index.ts';
import { usesOfPrerequisites } from '../../rules/prerequisites.ts';
import type { Aim, Lack, Suggestion } from '../../tools/errors.ts';
import type { Statement } from '../places.ts';
import { ownPlace } from '../places.ts';
import { askTools } from '../tool-errors.ts';
import { NOTHING, placesAt, prerequisiteCause } from './causes.ts';
import { plain } from './clues.ts';
import type { Diagnoser } from './diagnose.ts';
import type { Inquiry } from './inquiry.ts';
import { quotes } from './match.ts';
import type { Blocker, FollowedStatus, Trail } from './trail.ts';
import { lastingTrailsOf } from './trail.ts';
import type { Cause } from './types.ts';

/** A Service that selects nothing lacks the workload which the repository puts behind it. */
export function withLackedBackends(status: FollowedStatus, { inquiries }: Diagnoser): FollowedStatus {
  const trails = status.trails?.map((trail): Trail => {
    const { emptyService, help } = trail.blocker;
    if (!emptyService) return trail;
    const backend = inquiries
      .flatMap(({ cluster }) => cluster.model.inventory.all)
      .filter(isWritten)
      .map(({ manifest }) => manifest.object)
      .find((object) => runsPods(object) && isBehindService(object, emptyService));
    if (!backend) return trail;
    const lack = { target: refOf(backend), keys: [] };
    return { ...trail, blocker: { type: 'lack', problem: 'is not on the cluster', help, lack } };
  });
  return trails ? { ...status, trails } : status;
}

/** The units that apply what is missing below a status. */
export function providersOfLacks(status: FollowedStatus, { inquiries }: Diagnoser): Unit[] {
  return lastingTrailsOf(status).flatMap(({ blocker: { lack } }) =>
    lack && !lack.lacksOnlyKeys ? copiesOf(lack.target, inquiries).map(({ step }) => step.unit) : [],
  );
}

/**
 * The causes at the ends of a status's trails. What the repository alone suggests counts only where they agree with
 * it, or where there are none: a cluster that grew is past many faults that an empty one would meet.
 */
export function withTrails(
  suggested: readonly Cause[],
  status: FollowedStatus,
  diagnoser: Diagnoser,
  flags: readonly string[],
): Cause[] {
  const found = lastingTrailsOf(status).flatMap((trail) => causesAtEnd(trail, status, diagnoser, flags));
  if (found.length === 0) return [...suggested];
  const message = plain(status.message);
  const isQuoted = ({ finding }: Cause): boolean =>
    finding?.severity === 'error' && !!finding.clusterError && quotes(message, plain(finding.clusterError));
  return uniqueBy([...found, ...suggested.filter(isQuoted)], ({ finding, message }) => finding ?? message);
}

function causesAtEnd(trail: Trail, status: FollowedStatus, diagnoser: Diagnoser, flags: readonly string[]): Cause[] {
  const { inquiries } = diagnoser;
  const { path, blocker } = trail;
  const refs = [...(status.object ? [refOf(status.object)] : []), ...path.map(({ ref }) => ref)];
  const chain = chainOf(trail, refs, inquiries);
  const about = problemsBehind(trail, refs, diagnoser);
  const problems = about.length > 0 || !blocker.lack ? about : problemsOfProviders(blocker.lack, inquiries);
  const findings = diagnoser.directCauses(problems);
  const shown = inquiries
    .flatMap(({ cluster }) => cluster.model.prerequisites)
    .find(({ symptom }) => symptom?.test(blocker.said ?? ''));
  const own = blocker.lack
    ? lackCause(blocker, blocker.lack, refs, inquiries)
    : ((shown && prerequisiteCause(shown.target, shown.origin)) ?? unhealthyCause(blocker, refs, inquiries));
  // A race explains why something came late, and not why it is still missing.
  const isExplained = problems.some(({ outcome }) => outcome !== 'retries');
  const actions = isExplained && !blocker.lack ? [] : actionsFor(trail, refs, inquiries, { flags });
  return (isExplained ? findings : [own]).map((cause) => ({ ...cause, chain, actions, said: blocker.said }));
}

function problemsBehind(
  { path, blocker: { type, lack, said } }: Trail,
  refs: readonly ObjectRef[],
  diagnoser: Diagnoser,
): Problem[] {
  const keys = new Set((lack && !lack.lacksOnlyKeys ? [lack.target] : path.map(({ ref }) => ref)).map(keyOf));
  const passed = new Set(refs.map(keyOf));
  const text = plain(said ?? '');
  return diagnoser.inquiries.flatMap(({ cluster: { problems, model } }) => {
    const isAmong = (some: ReadonlySet<string>, named: readonly ObjectRef[]): boolean =>
      named.some((ref) => some.has(keyOf(model.inventory.scoped(ref))));
    return problems.filter((problem) => {
      const { objects, faults = [], symptom, clusterError } = problem;
      const isPredicted = !!text && (symptom?.test(text) || (!!clusterError && quotes(text, plain(clusterError))));
      if (isPredicted && isAmong(passed, objects)) return true;
      if (type === 'runtime' || problem.outcome === 'retries') return false;
      const hops = faults.flatMap((fault) => [fault, ...(fault.cycle ?? [])]);
      // An object that is on the cluster is past the faults of applying it.
      const isOfApplying =
        hops.length > 0 && hops.every(({ link }) => /^(kind|namespace|webhook)$/.test(link.reason?.type ?? 'kind'));
      if (isOfApplying && !lack) return false;
      return isAmong(keys, [...objects, ...hops.flatMap(({ link }) => link.reason?.target ?? [])]);
    });
  });
}

/** What keeps the repository's own copy from reaching the cluster. */
function problemsOfProviders({ target, lacksOnlyKeys }: Lack, inquiries: readonly Inquiry[]): Problem[] {
  return (lacksOnlyKeys ? [] : inquiries).flatMap((inquiry) => {
    const steps = inquiry.cluster.model.inventory.find(target).map(({ step }) => step);
    const ofUnits = steps
      .flatMap(({ unit }) => inquiry.problemsOf(unit))
      .filter(({ outcome, faults }) => outcome === 'stuck' || faults?.some(({ type }) => type === 'trap'));
    return [...new Set([...inquiry.faultsBehind(steps).map(({ problem }) => problem), ...ofUnits])];
  });
}

function copiesOf(ref: ObjectRef, inquiries: readonly Inquiry[]): Applied[] {
  return inquiries.flatMap(({ cluster }) => cluster.model.inventory.find(ref));
}

/** The lowest of these objects that the repository writes. */
function lowestWritten(refs: readonly ObjectRef[], inquiries: readonly Inquiry[]): Manifest | undefined {
  return refs.flatMap((ref) => copiesOf(ref, inquiries).filter(isWritten).slice(0, 1)).at(-1)?.manifest;
}

function chainOf(
  { path, blocker: { lack } }: Trail,
  refs: readonly ObjectRef[],
  inquiries: readonly Inquiry[],
): Statement[] {
  const steps = [...path, ...(lack ? [{ ref: lack.target, by: 'needs' }] : [])];
  const absence = lack?.lacksOnlyKeys ? `, which has no key ${listed(lack.keys)}` : ', which is not on the cluster';
  return steps.flatMap(({ ref, by }, index) => {
    const from = refs[index];
    const manifest = lowestWritten([ref], inquiries);
    const place = manifest && ownPlace(originOf(manifest, 'kind'), '');
    return from
      ? { text: `${describe(from)} ${by} ${describe(ref)}${index === path.length ? absence : ''}`, place }
      : [];
  });
}

/** The line that names an object, in the manifest of one that uses it. */
function lineNaming(manifest: Manifest, { kind, name }: ObjectRef): Origin {
  const known = referencesOf(manifest.object).find((each) => each.kind === kind && each.name === name)?.path;
  const spelt = scalarsIn(manifest.object.spec).find(([, value]) => value === name)?.[0];
  return originOf(manifest, ...(known ?? (spelt ? ['spec', ...spelt] : ['kind'])));
}

function lackCause(
  { problem, help }: Blocker,
  { target, lacksOnlyKeys }: Lack,
  refs: readonly ObjectRef[],
  inquiries: readonly Inquiry[],
): Cause {
  const user = lowestWritten(refs, inquiries);
  const needed = user && lineNaming(user, target);
  const [copy] = copiesOf(target, inquiries);
  const listedUse = inquiries
    .flatMap(({ cluster }) => usesOfPrerequisites(cluster))
    .find((use) => keyOf(use.target) === keyOf(target));
  if (listedUse && !copy && !lacksOnlyKeys) return prerequisiteCause(target, needed ?? listedUse.origin);
  const maker = copy?.step.unit.title;
  return {
    ...NOTHING,
    type: 'missing',
    message: `${describe(target)} ${problem}`,
    help:
      maker && !lacksOnlyKeys
        ? `it comes from ${maker}, which has not created it yet or has not noticed its deletion`
        : help,
    places: placesAt([needed, 'needed here'], [copy && originOf(copy.manifest, 'kind'), 'created by this']),
  };
}

function unhealthyCause(
  { problem, help, container }: Blocker,
  refs: readonly ObjectRef[],
  inquiries: readonly Inquiry[],
): Cause {
  // The Pods of one workload share their trouble, and their names change.
  const subject = (refs.length > 2 && refs.at(-1)?.kind === 'Pod' ? refs.at(-2) : refs.at(-1)) as ObjectRef;
  const manifest = lowestWritten(refs, inquiries);
  const origin = manifest && originOf(manifest, ...(pathOfContainer(manifest.object, container) ?? ['kind']));
  const label = manifest && keyOfManifest(manifest) !== keyOf(subject) ? 'it comes from this' : 'written here';
  return {
    ...NOTHING,
    type: 'unhealthy',
    message: `${describe(subject)} ${problem}`,
    help,
    places: placesAt([origin, label]),
  };
}

function pathOfContainer(workload: KubeObject, container: Blocker['container']): FieldPath | undefined {
  const template = podTemplatePath(workload);
  for (const list of template && container ? ['containers', 'initContainers'] : []) {
    const path = [...(template ?? []), 'spec', list];
    const index = listAt(workload, ...path).findIndex((each) => textAt(each, 'name') === container?.name);
    const field =
      container?.field && valueAt(workload, ...path, index, ...container.field) ? container.field : ['name'];
    if (index >= 0) return [...path, index, ...field];
  }
  return undefined;
}

function actionsFor(
  { blocker: { lack, container } }: Trail,
  refs: readonly ObjectRef[],
  inquiries: readonly Inquiry[],
  on: Aim,
): Suggestion[] {
  const commands = askTools((errors) => errors.commands);
  const subject = lack?.target ?? refs.at(-1);
  if (!commands || !subject || !isPlainName(subject)) return [];
  if (!lack)
    return commands.inspect(subject, container?.hasLog ? { hasRestarted: false, ...container } : undefined, on);
  const [copy] = lack.lacksOnlyKeys ? [] : copiesOf(subject, inquiries);
  if (!copy || subject.kind === 'Namespace') return commands.supply(lack, on);
  // A copy with other values than the repository's could lock data that the real one then cannot open.
  return isAsWritten(copy.manifest) ? commands.createFrom(copy.manifest.origin.file.path, subject, on) : [];
}

/** Whether its file holds settings that are this very object, and nothing else. An empty claim must never be made early. */
function isAsWritten({ object, origin: { file, document }, generated }: Manifest): boolean {
  if (generated || file.external || !document || isOpaque(object)) return false;
  const content = (value: Json): Json => ({ ...objectAt(value), metadata: textAt(value, 'metadata', 'name') });
  return (
    ['Secret', 'ConfigMap', 'ServiceAccount'].includes(groupKind(object)) &&
    documentsIn(file).length === 1 &&
    isDeepStrictEqual(content(document.value), content(object))
  );
}
