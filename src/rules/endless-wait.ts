import { uniqueBy } from '../base/collections.ts';
import { duration } from '../base/words.ts';
import { describe, keyOf, type Manifest, type ObjectRef, originOf, refOf } from '../kube/object.ts';
import { CAN_NEVER, claim, NEVER_GETS, NOTHING_KNOWN, WAITS } from '../model/claim.ts';
import { either } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { Origin } from '../repo/source-file.ts';
import { isDependencyCycle } from './dependency-cycle.ts';
import { problemsFrom, situationsIn, type Wording } from './from-faults.ts';
import { type Diagnosis, defineRule, type RuleInput, stuck } from './rule.ts';
import { describeHop, healthWaitIn, type Situation } from './situation.ts';
import { starvedWorkers } from './starved-workers.ts';
import { createOrDeclare, dormantProvider } from './unapplied.ts';

export const endlessWait = defineRule({
  id: 'endless-wait',
  summary: 'A wait for readiness cannot end, or can run out of time',
  check(input) {
    const waits = situationsIn(input).filter(({ fault, reason }) => {
      if (fault.link.role !== 'wait' || reason.type === 'kind' || isDependencyCycle(fault)) return false;
      return fault.type !== 'absent' || (reason.type !== 'dependency' && reason.type !== 'source');
    });
    const endless = problemsFrom(waits, (situation) => wordingOf(input, situation)).map((problem) =>
      withWaiters(input, problem),
    );
    return [...endless, ...starvedWorkers(input)];
  },
});

function wordingOf(input: RuleInput, situation: Situation): Wording {
  const { fault, reason, unit } = situation;
  const subject = describe(reason.target);
  const label = describeHop(fault) ?? 'this waits';
  if (fault.slow) {
    const slow = fault.slow.unit;
    return {
      subject,
      label,
      message: `${unit.title} can time out waiting for ${subject} and give up`,
      related: slow.origin ? [{ origin: slow.origin, label: 'this can lose an attempt first' }] : [],
      cause: `What it waits for comes from ${slow.title}, which sleeps ${duration(slow.retrySeconds ?? 0)} after a lost attempt; the wait lasts ${duration(fault.link.patience ?? 0)} in all.`,
      help: `put ${slow.title} after what it needs, or give it a short retryInterval`,
    };
  }
  if (reason.refusal) {
    const { label, cause, help } = reason.refusal;
    return { subject, label, cause, help, message: claim`${unit.title} ${WAITS} for ever for ${subject}` };
  }
  if (fault.type !== 'absent') {
    const waiter = healthWaitIn(fault) ?? fault;
    return {
      subject,
      label,
      message: claim`${waiter.step.unit.title} ${WAITS} for ever for ${describe(waiter.link.reason?.target ?? reason.target)}`,
      help:
        input.voiceOf(unit).advise?.(situation)?.help ??
        either(
          'to break the cycle, wait only for what later steps really need',
          'apply the awaited object together with what it needs',
        ),
    };
  }
  const dormant = dormantProvider(input, reason);
  const meant = input.model.inventory.nearestObject(reason.target);
  const unused = reason.type === 'consumer';
  return {
    subject,
    label: unused ? 'this binds only when a Pod uses it, and none does' : 'nothing creates this',
    message: claim`${unit.title} ${WAITS} for ever: ${unused ? `no Pod uses ${subject}` : dormant ? `${subject} never comes up` : claim`${NOTHING_KNOWN} creates ${subject}`}`,
    related: dormant ? [dormant] : [],
    help: unused
      ? 'leave the claim out of what is awaited, or add its workload'
      : (dormant?.help ?? createOrDeclare(reason.target, meant)),
  };
}

/** Every unit and object that waits on the cycle is at fault. */
function withWaiters({ model }: RuleInput, problem: Diagnosis): Diagnosis {
  const hops = problem.faults?.flatMap((fault) => fault.cycle ?? [fault]) ?? [];
  const waiters = hops.flatMap(({ step, link: { reason } }) =>
    reason ? [...refsOfUnits(step.unit), ...reason.manifests.map((manifest) => model.inventory.refOf(manifest))] : [],
  );
  return { ...problem, objects: uniqueBy([...problem.objects, ...waiters], keyOf) };
}

/** A health check has a namespace and its kind has none, or the reverse. `suggestion` is where its object lives. */
export function checkScopeDefect(unit: Unit, target: ObjectRef, origin: Origin, suggestion?: string): Defect {
  const message = claim`${unit.title} is never Ready: its health check of ${describe(target)} ${CAN_NEVER} pass`;
  const start = { ...stuck(endlessWait, unit), message, origin };
  if (target.namespace)
    return { ...start, label: `${target.kind} is cluster-scoped`, help: 'remove the namespace from this health check' };
  return {
    ...start,
    label: 'this check names no namespace',
    cause: "A health check's namespace is never defaulted, not even to targetNamespace.",
    help: `add namespace: ${suggestion ?? '...'} to this health check`,
    suggestion,
  };
}

/** A `wave` waits for a child that nothing syncs, and holds `next` back. `settings` is what turns that wait on. */
export function manualChildDefect(unit: Unit, child: Manifest, wave: string, settings: string, next?: Origin): Defect {
  const name = describe(refOf(child.object));
  return {
    ...stuck(endlessWait, unit, [child]),
    message: claim`${unit.title} ${NEVER_GETS} past ${wave}: it waits for ${name}, which only a person syncs`,
    label: 'no automated sync',
    origin: originOf(child, 'spec', 'syncPolicy'),
    related: next ? [{ label: 'this is not applied until then', origin: next }] : [],
    cause: `${settings} restores the health check of Applications, and one that was never synced is not Healthy.`,
    help: `add spec.syncPolicy.automated to ${name}, or move it to the last wave`,
  };
}

/** The expression at `origin`, by which a unit judges readiness, cannot be compiled. */
export function expressionSyntaxDefect(unit: Unit, origin: Origin, mistake: string): Defect {
  return {
    ...stuck(endlessWait, unit),
    message: claim`${unit.title} ${CAN_NEVER} start: one of its CEL expressions does not parse`,
    label: `this has ${mistake}`,
    origin,
    help: 'correct the expression',
  };
}
