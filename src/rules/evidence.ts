// What rules about one object ask of the solved cluster: who waits for it, what comes first, and what we cannot see.

import { groupBy, remember } from '../base/collections.ts';
import { platformNamed } from '../catalog/platforms/index.ts';
import type { KubeObject, Manifest, ObjectRef } from '../kube/object.ts';
import { describe, keyOf, originOf } from '../kube/object.ts';
import { podOf, runsPods } from '../kube/pod.ts';
import { namesOfCandidates } from '../model/blind-spots.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { Applied } from '../model/inventory.ts';
import { type Inventory, isOutlined, isWritten } from '../model/inventory.ts';
import { isDeclared } from '../model/preinstalled.ts';
import type { Doubt, Reason, Step } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { FieldPath } from '../repo/json.ts';
import { objectAt, valueAt } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import { doubtFromGuess } from './doubts.ts';
import type { Diagnosis } from './rule.ts';
import type { SolvedCluster } from './situation.ts';

export interface Waiter {
  readonly step: Step;
  readonly reason: Reason;
}

const waiters = new WeakMap<ClusterModel, Map<string, Waiter[]>>();

/** A step that waits for the object to be ready; where there is one, a step that does so for certain. */
export function waiterFor({ model }: SolvedCluster, manifest: Manifest): Waiter | undefined {
  const byTarget = remember(waiters, model, () =>
    groupBy(
      model.steps.flatMap((step) =>
        step.links.flatMap(({ reason }) => (reason?.type === 'health' ? [{ step, reason }] : [])),
      ),
      ({ reason }) => keyOf(model.inventory.scoped(reason.target)),
    ),
  );
  const all = byTarget.get(keyOf(model.inventory.refOf(manifest))) ?? [];
  return all.find(({ reason }) => !reason.doubt) ?? all[0];
}

/** The workloads of the repository that start a Pod at once. */
export function workloadsOf({ inventory }: ClusterModel): Applied[] {
  return remember(workloads, inventory, () =>
    inventory.all.filter((each) => runsPods(each.manifest.object) && isWritten(each)),
  );
}

const workloads = new WeakMap<Inventory, Applied[]>();

/** The objects at fault, and the unit that applies them. */
export function blaming(
  { model }: SolvedCluster,
  { manifest, step: { unit } }: Applied,
): Pick<Diagnosis, 'unit' | 'objects'> {
  return { unit, objects: [model.inventory.refOf(manifest), ...refsOfUnits(unit)] };
}

/** The start of a finding on an object that never turns ready. It stops the bring-up only if something waits for it. */
export function stalled(
  input: SolvedCluster,
  applied: Applied,
  doubt?: Doubt,
): Pick<Diagnosis, 'outcome' | 'certain' | 'doubt' | 'unit' | 'objects'> {
  const { manifest, step } = applied;
  const waiter = waiterFor(input, manifest);
  const hasCopies = input.model.inventory.hasCopies(manifest);
  return {
    ...blaming(input, applied),
    outcome: waiter ? 'stuck' : 'silent',
    certain: true,
    doubt:
      doubt ??
      step.doubt ??
      waiter?.reason.doubt ??
      (hasCopies ? 'another copy of it is applied too' : undefined) ??
      (mayRunNowhere(manifest.object) ? 'no node may match it, and then it counts as ready' : undefined),
  };
}

function mayRunNowhere(workload: KubeObject): boolean {
  if (workload.kind !== 'DaemonSet') return false;
  const spec = objectAt(podOf(workload), 'spec');
  const isNarrow = Object.keys(objectAt(spec, 'nodeSelector')).some((key) => key !== 'kubernetes.io/os');
  return isNarrow || !!valueAt(spec, 'affinity', 'nodeAffinity');
}

/** Whether `earlier` has succeeded before `step` does, in every order. */
export function comesBefore({ solution }: SolvedCluster, earlier: Step, step: Step): boolean {
  return earlier !== step && (earlier.unit.type === 'given' || solution.succeedsOnlyAfter(step, earlier));
}

/** A quota or a policy takes a moment to come into force, so one that the object's own unit applies may be late. */
export function isInForceFor(input: SolvedCluster, rule: Applied, { step }: Applied): boolean {
  return rule.step.unit !== step.unit && comesBefore(input, rule.step, step);
}

/** We see all of it, and no other copy may take its place. */
export function isOnlyCopy({ model }: SolvedCluster, applied: Applied): boolean {
  return !isOutlined(applied) && !model.inventory.hasCopies(applied.manifest);
}

export interface Unseeable {
  /** The config declares it, or something unseen is named after it. */
  readonly isExpected: boolean;
  /** Something unseen is at least able to supply it. */
  readonly isLikely: boolean;
  readonly doubt?: Doubt;
}

/** Whether something that we cannot see may create or change this object. The controllers of `user`'s kind do not. */
export function unseenSupplierOf({ model }: SolvedCluster, target: ObjectRef, user?: KubeObject): Unseeable {
  if (isDeclared(model.preinstalled, { type: 'object', target })) return { isExpected: true, isLikely: true };
  const candidates = model.blindSpots
    .candidatesForObject(target)
    .filter(({ step }) => !user || step.subject?.object.kind !== user.kind);

  const names = namesOfCandidates(candidates);
  return {
    isExpected: candidates.some(({ likelihood }) => likelihood === 'named'),
    isLikely: candidates.some(({ likelihood }) => likelihood !== 'far-fetched'),
    doubt: names ? `we cannot see all that ${names} may do to ${describe(target)}` : doubtFromGuess(model, 'start'),
  };
}

/** Why the API server may see other fields than are written: something may change the object on its way in. */
export function mutatorOf(input: SolvedCluster, object: KubeObject): Doubt | undefined {
  const { admission, platform } = input.model;
  const known = admission.mutatorOf(object) ?? (platformNamed(platform)?.changesPods && platform);
  if (known) return `${known} may change it first`;
  const target = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    name: 'webhook',
  };
  const hidden = namesOfCandidates(input.model.blindSpots.candidatesForObject(target));
  return hidden ? `${hidden} may register a webhook that changes it` : doubtFromGuess(input.model, 'start');
}

/** The start of a finding on an object that a quota or a policy refuses. One that is not yet in force makes that a race. */
export function refusedAtOnce(
  input: SolvedCluster,
  applied: Applied,
  isInForce: boolean,
  doubt?: Doubt,
): ReturnType<typeof stalled> {
  return { ...blaming(input, applied), outcome: isInForce ? 'stuck' : 'gives-up', certain: isInForce, doubt };
}

/** The line to show for a field. Of a Secret, only the name is shown. */
export function shownOriginOf(manifest: Manifest, path: FieldPath): Origin {
  return originOf(manifest, ...(manifest.object.kind === 'Secret' ? ['metadata', 'name'] : path));
}
