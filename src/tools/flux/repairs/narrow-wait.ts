import { uniqueBy } from '../../../base/collections.ts';
import { listed } from '../../../base/words.ts';
import { appendToField, changeIn, setField } from '../../../edit/edits.ts';
import { type Candidate, type Context, type Edit, type Intent, type Repair, single } from '../../../edit/repair.ts';
import { describe, keyOf, type ObjectRef } from '../../../kube/object.ts';
import type { Step } from '../../../model/types.ts';
import type { Hop } from '../../../order/model.ts';
import type { Problem } from '../../../rules/index.ts';
import { waitsForAll } from '../api.ts';
import { canHoldUp, healthCheckOf } from '../rewrite/order.ts';
import { type FluxUnit, isKustomization } from '../rewrite/units.ts';

const RUNNING = new Set(['HelmRelease', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job']);

/** A Kustomization waits for a claim, a custom resource or a child that can only be ready after it. */
export const narrowWait = narrowing(({ kind }) => !RUNNING.has(kind));

/** The same for a release or a workload, whose readiness is given up only when nothing else helps. */
export const dropWait = narrowing(({ kind }) => RUNNING.has(kind));

function narrowing(mayDrop: (target: ObjectRef) => boolean): Repair {
  return (problem, context) => {
    // In any other cycle an unmet need is at fault, and the waits should stay.
    if (problem.rule !== 'endless-wait') return [];
    const waits = waitsIn(problem).filter(({ link }) => link.reason && mayDrop(link.reason.target));
    return [...new Set(waits.map(({ step }) => step.unit))]
      .filter(isKustomization)
      .map((unit) => () => narrow(context, unit, mayDrop));
  };
}

function waitsIn({ faults = [] }: Problem): Hop<Step>[] {
  return faults
    .flatMap((fault) => fault.cycle ?? [])
    .filter(({ step, link }) => link.reason?.type === 'health' && isKustomization(step.unit));
}

function narrow(
  { cluster: { model, problems } }: Context,
  unit: FluxUnit,
  mayDrop: (target: ObjectRef) => boolean,
): Candidate {
  const { manifest } = unit;
  const reasons = problems
    .filter(({ rule }) => rule === 'endless-wait')
    .flatMap(waitsIn)
    .flatMap(({ step, link: { reason } }) => (step.unit === unit && reason && mayDrop(reason.target) ? [reason] : []));
  const dropped = uniqueBy(
    reasons.map(({ target }) => model.inventory.scoped(target)),
    keyOf,
  );
  const reason = `Stop ${unit.title} waiting for ${listed(dropped.map(describe))}, which can only become ready after it.`;
  if (!waitsForAll(unit.manifest.object)) {
    const intent: Intent = { ...changeIn(unit.ref.kind, ['spec', 'healthChecks']), name: unit.ref.name };
    const checks = reasons.flatMap(({ origin }) =>
      origin?.path?.includes('healthChecks') ? { ...origin, path: origin.path.slice(0, -1) } : [],
    );
    const removals = checks.map((at): Edit => ({ type: 'remove', at, intent }));
    return single(reason, removals);
  }
  const kept = unit.manifests
    .filter(canHoldUp)
    .map((each) => model.inventory.refOf(each))
    .filter((ref) => !dropped.some((each) => keyOf(each) === keyOf(ref)));
  return single(reason, [
    setField(manifest, ['spec', 'wait'], false),
    ...kept.map((ref) => appendToField(manifest, ['spec', 'healthChecks'], healthCheckOf(ref))),
  ]);
}
