// What wording and repairs need to know about an Application, beyond what every unit has.

import type { Manifest } from '../../kube/object.ts';
import type { Fact } from '../../model/facts.ts';
import type { Step, Unit } from '../../model/types.ts';
import type { Origin } from '../../repo/source-file.ts';
import { lineageOf, type Situation } from '../../rules/situation.ts';
import type { ApplicationHealth } from './health-checks.ts';
import type { Settings } from './settings.ts';
import type { SyncTask, Wave } from './tasks.ts';
import { tasksIn } from './tasks.ts';
import type { Version } from './version.ts';

export interface ArgoUnit extends Unit {
  readonly type: 'argocd-application' | 'argocd-application-set';
  /** For a generated Application, its origins lead into the template of `parent.manifest`. */
  readonly manifest: Manifest;
  readonly parent?: ArgoUnit;
  /** As Argo CD runs them, with Namespaces and CRDs pulled forward. None for a set. */
  readonly waves: readonly Wave[];
  readonly syncedBy: 'automation' | 'rollout' | 'person';
  /** The line of the command, for each source that a plugin renders. */
  readonly pluginCommands: readonly Origin[];
  readonly settings: Settings;
  readonly version: Version;
  /** It is Synced and Healthy, with all that it deploys. */
  readonly whenHealthy: Fact;
  readonly applicationHealth: ApplicationHealth;
}

export function isArgoUnit(unit: Unit | undefined): unit is ArgoUnit {
  return unit?.type === 'argocd-application' || unit?.type === 'argocd-application-set';
}

/** The set that generates this Application. */
export const setOf = ({ parent }: Unit): ArgoUnit | undefined =>
  isArgoUnit(parent) && parent.type === 'argocd-application-set' ? parent : undefined;

export function taskOf({ waves }: ArgoUnit, manifest: Manifest | undefined): SyncTask | undefined {
  return tasksIn(waves).find((task) => task.manifest === manifest);
}

/** The task of `unit` that brings about a step: the object itself, or the child Application that the step belongs to. */
export function taskBehind(unit: ArgoUnit, step: Step): SyncTask | undefined {
  if (step.unit === unit) return taskOf(unit, step.subject ?? step.applies[0]);
  return taskOf(unit, childTowards(unit, step.unit)?.manifest);
}

/** The child of `ancestor` that is `unit`, or lies above it. */
export const childTowards = (ancestor: Unit | undefined, unit: Unit): Unit | undefined =>
  lineageOf(unit).find(({ parent }) => parent === ancestor);

/** The nearest unit that is, or lies above, each of the two. */
export const commonAncestor = (one: Unit, other: Unit): Unit | undefined =>
  lineageOf(one).find((each) => lineageOf(other).includes(each));

/** Each Application on a fault's cycle, with those of its tasks that the cycle passes through. */
export function tasksOnCycle({ cycle = [] }: Situation['fault']): { owner: ArgoUnit; tasks: SyncTask[] }[] {
  const owners = new Set(cycle.map(({ step }) => step.unit).filter(isArgoUnit));
  // No order of waves helps an Application that fails before its first wave.
  for (const { step, link } of cycle)
    if (link.reason?.type === 'kind' && step.applies.length === 0 && isArgoUnit(step.unit)) owners.delete(step.unit);
  return [...owners].map((owner) => ({ owner, tasks: cycle.flatMap(({ step }) => taskBehind(owner, step) ?? []) }));
}
