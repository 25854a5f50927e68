import { uniqueBy } from '../../base/collections.ts';
import { suggest } from '../../base/suggest.ts';
import { secretsOf, withoutSecrets } from '../../check/secrets.ts';
import { describe, keyOf, type ObjectRef } from '../../kube/object.ts';
import { isWritten } from '../../model/inventory.ts';
import type { Step } from '../../model/types.ts';
import { isRunByTool } from '../../model/units.ts';
import { textAt } from '../../repo/json.ts';
import type { AnalysedCluster } from '../../rules/index.ts';
import type { Name, Status } from '../../tools/errors.ts';
import { toolNamed } from '../../tools/index.ts';
import type { Trace } from '../blame.ts';
import { Timeline } from '../timeline.ts';
import { prerequisiteCauses } from './causes.ts';
import { Diagnoser } from './diagnose.ts';
import type { Inquiry } from './inquiry.ts';
import { fits, parseName } from './names.ts';
import { statusesIn } from './pasted.ts';
import { merged, reduce } from './reduce.ts';
import { objectStory, unitStory } from './story.ts';
import type { FollowedStatus } from './trail.ts';
import type { Cause, Story, WhyResult } from './types.ts';

/** Answers an object's name, a pasted error or a pasted table. */
export function why(clusters: readonly AnalysedCluster[], question: string): WhyResult {
  const diagnoser = new Diagnoser(clusters);
  const named = aboutNames(diagnoser, parseName(question.trim()));
  if (named.objects.length + named.causes.length > 0) return resultOf(clusters, named);
  const { statuses, isTable } = statusesIn(question);
  const causes = reduce(statuses, diagnoser);
  // With no fault to show, the way in which the awaited or missing thing comes up is the best answer.
  const clues = causes.length > 0 ? [] : statuses.map((status) => diagnoser.read(status).clues);
  const awaited = clues.flatMap(({ waitsFor, needs }) => [...waitsFor, ...crdsFor(clusters, needs)]);
  const { objects } = aboutNames(diagnoser, awaited);
  return resultOf(clusters, { listed: isTable ? countOf(statuses) : undefined, causes, objects });
}

/**
 * Reduces a cluster's statuses to their causes. With `only`, to those that hold up that object.
 * `flags` aim the commands at that cluster.
 */
export function whyLive(
  clusters: readonly AnalysedCluster[],
  statuses: readonly FollowedStatus[],
  only = '',
  flags: readonly string[] = [],
): WhyResult {
  const running = likeliest(clusters, statuses);
  const names = parseName(only.trim());
  const asked = statuses.filter(({ subject }) => !only || names.some((name) => subject && fits(name, subject)));
  const titles = new Set(asked.flatMap(({ subject }) => (subject ? describe(subject) : [])));
  const diagnoser = new Diagnoser(running);
  const causes = reduce(statuses, diagnoser, flags).filter(({ explains }) =>
    explains.some((title) => titles.has(title)),
  );
  return resultOf(running, { listed: countOf(asked), causes, objects: aboutNames(diagnoser, names).objects });
}

/** For a name that nothing has, the one that was probably meant. */
export function meantName(clusters: readonly AnalysedCluster[], question: string): string | undefined {
  const [typed] = parseName(question.trim());
  const refs = clusters.flatMap(({ model }) => [
    ...model.units.flatMap(({ ref }) => ref ?? []),
    ...model.inventory.all.map(({ manifest }) => model.inventory.refOf(manifest)),
  ]);
  const name =
    typed &&
    suggest(
      typed.name,
      refs.map((ref) => ref.name),
    );
  const meant = refs.find((ref) => name && fits({ ...typed, name }, ref)) ?? refs.find((ref) => ref.name === name);
  return meant && describe(meant);
}

function aboutNames(diagnoser: Diagnoser, names: readonly Name[]): Pick<WhyResult, 'causes' | 'objects'> {
  const [causes, objects]: [Cause[], Story[]] = [[], []];
  if (names.length === 0) return { causes, objects };
  for (const inquiry of diagnoser.inquiries) {
    const timeline = new Timeline(inquiry.cluster);
    const blame = (steps: readonly Step[], ref?: ObjectRef): void => {
      const own = ref ? problemsNaming(inquiry, ref) : [];
      causes.push(...diagnoser.causesOf([...inquiry.faultsBehind(steps), ...own]));
    };
    const units = [...new Set(names.flatMap((name) => inquiry.unitsNamed(name)))];
    for (const unit of units) {
      objects.push(unitStory(inquiry, timeline, unit));
      blame(inquiry.stepsOf(unit), unit.ref);
      causes.push(...diagnoser.directCauses(inquiry.problemsOf(unit)));
    }
    // A bare name is shared by a unit and much of what it applies.
    const applied = units.length > 0 ? [] : names.flatMap((name) => inquiry.objectsNamed(name));
    for (const each of uniqueBy(applied, ({ manifest }) => manifest)) {
      objects.push(objectStory(inquiry, timeline, each));
      blame(inquiry.stepsFor(each), inquiry.cluster.model.inventory.refOf(each.manifest));
    }
    if (units.length + applied.length > 0) continue;
    const isAsked = (ref: ObjectRef): boolean => names.some((name) => fits(name, ref));
    // A finding can be about an object that nothing applies.
    const unapplied = inquiry.cluster.problems.filter((problem) => problem.objects.some(isAsked));
    causes.push(...prerequisiteCauses(inquiry, isAsked));
    causes.push(...diagnoser.directCauses(unapplied));
  }
  return { causes, objects };
}

function crdsFor(clusters: readonly AnalysedCluster[], needs: readonly string[]): Name[] {
  return clusters
    .flatMap(({ model }) => [...model.inventory.definitions.values()].flat())
    .filter(({ definition }) => needs.includes(`kind ${definition.kind}`))
    .map(({ manifest: { object } }) => ({ kind: object.kind, name: object.metadata.name }));
}

function problemsNaming({ cluster: { problems, model } }: Inquiry, ref: ObjectRef): Trace[] {
  return problems
    .filter(({ objects }) => objects.some((other) => keyOf(model.inventory.scoped(other)) === keyOf(ref)))
    .map((problem) => ({ problem, chain: [] }));
}

/** The clusters of a repository often share names, and differ in paths. */
export function likeliest(clusters: readonly AnalysedCluster[], statuses: readonly Status[]): AnalysedCluster[] {
  const live = new Set(statuses.map(({ subject, path }) => `${subject && describe(subject)} ${path}`));
  const scores = clusters.map(({ model }) =>
    model.units.reduce((score, { ref, manifest }) => {
      const isLive = ref && live.has(`${describe(ref)} ${textAt(manifest?.object, 'spec', 'path')}`);
      return score + (isLive ? 1 : 0);
    }, 0),
  );
  return clusters.filter((_, index) => scores[index] === Math.max(...scores));
}

function countOf(statuses: readonly Status[]): WhyResult['listed'] {
  return { total: statuses.length, notReady: statuses.filter(({ state }) => state !== 'ready').length };
}

function resultOf(
  clusters: readonly AnalysedCluster[],
  { listed, causes, objects }: Omit<WhyResult, 'schemaVersion'>,
): WhyResult {
  return withoutSecrets({ schemaVersion: 1, listed, causes: merged(causes), objects }, secretsOf(clusters));
}

const MOST_NAMESPACES_TRIED = 3;

/** A command that is given no namespace is judged in `default`. It may be meant for one that its bootstrap creates. */
export function likelyNamespaces(clusters: readonly AnalysedCluster[]): string[] {
  const names = clusters.flatMap(({ model: { engine, units, inventory } }) => {
    const last = units.findLast(isRunByTool);
    if (toolNamed(engine).isEngine || last?.ref?.namespace !== 'default') return [];
    const earlier = inventory.ofKind('Namespace').filter((each) => isWritten(each) && each.step.unit !== last);
    return earlier.filter(({ manifest }) => !manifest.generated).map(({ manifest }) => manifest.object.metadata.name);
  });
  return [...new Set(names)].slice(0, MOST_NAMESPACES_TRIED);
}
