// Finds the statuses that wait for no other, and gives a cause for each.

import { addTo, groupBy, uniqueBy } from '../../base/collections.ts';
import { describe } from '../../kube/object.ts';
import { components } from '../../order/components.ts';
import { severityOf } from '../../rules/rule.ts';
import type { Name, Rerun, Status } from '../../tools/errors.ts';
import type { Statement } from '../places.ts';
import { gaveUpCause, NOTHING, remedyCauses, suspendedCause, unexplainedCause, waitingCause } from './causes.ts';
import type { Diagnoser } from './diagnose.ts';
import { fits } from './names.ts';
import { breakDeadlock, thenRerun, withRerun } from './rerun.ts';
import { type FollowedStatus, lastingTrailsOf } from './trail.ts';
import { providersOfLacks, withLackedBackends, withTrails } from './trail-causes.ts';
import type { Cause } from './types.ts';

const titleOf = ({ subject }: Status): string => (subject ? describe(subject) : '');

/** @param flags Those that aim a command at the cluster which the statuses are from. */
export function reduce(
  followed: readonly FollowedStatus[],
  diagnoser: Diagnoser,
  flags: readonly string[] = [],
): Cause[] {
  const statuses = followed.map((status) => withLackedBackends(status, diagnoser));
  const byName = groupBy(statuses, ({ subject }) => subject?.name);
  const find = (name: Name): Status[] =>
    (byName.get(name.name) ?? []).filter(({ subject }) => subject && fits(name, subject));
  /** Among the statuses, those of the units that this one waits for or lacks something of. */
  const awaitedBy = (status: FollowedStatus): Status[] => {
    const { clues, matches } = diagnoser.read(status);
    const names = [...clues.waitsFor, ...(status.waitsFor ?? [])];
    // A dependency is of the speaker's own kind.
    const awaited = names.flatMap((name) => find({ ...name, kind: name.kind ?? status.subject?.kind }));
    const isOwnFault = matches.some((problem) => severityOf(problem) === 'error');
    const units = isOwnFault ? [] : [...diagnoser.providersFor(status), ...providersOfLacks(status, diagnoser)];
    const providers = units.flatMap(({ ref }) => (ref ? find(ref) : []));
    return [...new Set([...awaited, ...providers])].filter((other) => other !== status);
  };

  const troubled = statuses.filter(({ state }) => state !== 'ready');
  const awaited = new Map(troubled.map((status) => [status, awaitedBy(status)]));
  const blockers = new Map<Status, Status[]>();
  const waiters = new Map<Status, Status[]>();
  for (const [status, others] of awaited) {
    // Nothing that becomes ready restarts these, so each is a cause of its own.
    if (status.state === 'gave-up' || status.state === 'suspended') continue;
    for (const other of others.filter(({ state }) => state !== 'ready')) {
      addTo(blockers, status, other);
      addTo(waiters, other, status);
    }
  }
  const roots = components(troubled, (status) => [...(blockers.get(status) ?? [])]).filter((cycle) => {
    const members = new Set(cycle);
    return cycle.every((status) => blockers.get(status)?.every((other) => members.has(other)) ?? true);
  });

  // One that waits for another unit may have troubles of its own as well.
  const besides = troubled
    .filter((status) => !roots.some((cycle) => cycle.includes(status)))
    .flatMap((status) => {
      const trails = lastingTrailsOf(status).filter(
        (trail) => providersOfLacks({ ...status, trails: [trail] }, diagnoser).length === 0,
      );
      const explains = trails.length > 0 ? heldUpBy([status], waiters).held.map(titleOf) : [];
      return withTrails([], { ...status, trails }, diagnoser, flags).map((cause) => ({ ...cause, explains }));
    });

  const ofRoots = roots.flatMap((cycle) => {
    const { held, chain } = heldUpBy(cycle, waiters);
    const explains = held.map(titleOf).filter(Boolean);
    const [root] = cycle as [Status];
    const own =
      cycle.length > 1
        ? cycleCauses(cycle, diagnoser, flags)
        : causesOf(root, awaited.get(root) ?? [], diagnoser, flags);
    const isVague = own.every(({ type }) => type === 'waiting' || type === 'elsewhere');
    const ofWaiters = isVague
      ? (waiters.get(root) ?? []).flatMap((each) => faultsOfWait(each, root, diagnoser, flags))
      : [];
    const causes = ofWaiters.length > 0 ? ofWaiters : own;
    const remedies = remedyCauses(root);
    const told = remedies.length > 0 ? causes.filter(({ type }) => type !== 'elsewhere') : causes;
    return [...told, ...remedies].map((cause) => ({ ...cause, chain: [...chain, ...cause.chain], explains }));
  });
  return [...ofRoots, ...besides];
}

/** Every status that waits for the roots, directly or not, and the chain of waits from the farthest one. */
function heldUpBy(roots: readonly Status[], waiters: Map<Status, Status[]>): { held: Status[]; chain: Statement[] } {
  const next = new Map<Status, Status | undefined>(roots.map((root) => [root, undefined]));
  for (const [status] of next) {
    for (const waiter of waiters.get(status) ?? []) if (!next.has(waiter)) next.set(waiter, status);
  }
  const held = [...next.keys()];
  const chain: Statement[] = [];
  for (let at = held.at(-1); at; at = next.get(at)) {
    const awaited = next.get(at);
    if (at.subject && awaited) chain.push({ text: `${titleOf(at)} waits for ${titleOf(awaited)}` });
  }
  return { held, chain };
}

function causesBehind(status: FollowedStatus, diagnoser: Diagnoser, flags: readonly string[]): Cause[] {
  return withTrails(diagnoser.diagnose(status), status, diagnoser, flags).map((cause) =>
    status.object && cause.actions.length === 0 ? { ...cause, actions: breakDeadlock(cause, diagnoser, flags) } : cause,
  );
}

/** What is awaited may be well by its own lights, and still never pass the wait. */
function faultsOfWait(waiter: Status, { subject }: Status, diagnoser: Diagnoser, flags: readonly string[]): Cause[] {
  const problems = diagnoser
    .read(waiter)
    .matches.filter(
      ({ outcome, objects }) => outcome === 'stuck' && objects.some((ref) => subject && fits(subject, ref)),
    );
  const causes = diagnoser.directCauses(problems);
  return thenRerun(
    causes.map((cause) => ({ ...cause, said: waiter.message })),
    waiter,
    diagnoser,
    flags,
  );
}

function cycleCauses(cycle: readonly FollowedStatus[], diagnoser: Diagnoser, flags: readonly string[]): Cause[] {
  const ofEach = cycle.flatMap((status) => {
    const causes = causesBehind(status, diagnoser, flags);
    return thenRerun(
      causes.filter(({ type }) => type !== 'elsewhere'),
      status,
      diagnoser,
      flags,
    );
  });
  const found = uniqueBy(ofEach, ({ finding, message }) => finding ?? message);
  if (found.length > 0) return found;
  const message = `${cycle.map(titleOf).sort().join(' and ')} wait for each other`;
  const help = 'the repository shows no such cycle; compare their dependsOn on the cluster with this checkout';
  return [{ ...NOTHING, type: 'elsewhere', message, help }];
}

function causesOf(
  status: FollowedStatus,
  awaited: readonly Status[],
  diagnoser: Diagnoser,
  flags: readonly string[],
): Cause[] {
  const { subject, state, message } = status;
  if (!subject) return diagnoser.diagnose(status);
  const found = causesBehind(status, diagnoser, flags);
  const run = (verb: Rerun, cause: Cause): Cause => withRerun(cause, verb, status, diagnoser, flags);
  const isCertain = ({ finding, type }: Cause): boolean => finding?.severity === 'error' || type === 'prerequisite';
  const findings = found.filter(({ type }) => type !== 'elsewhere');
  const mayPass = !found.some(isCertain) && lastingTrailsOf(status).length === 0;
  const came = [...awaited.map(titleOf), ...(status.nowReady ?? []).map(describe)];
  const arrived = mayPass && awaited.every((other) => other.state === 'ready') ? came : [];
  if (state === 'suspended') return [run('resume', suspendedCause(subject, diagnoser.inquiries))];
  if (state === 'gave-up') {
    const spent = run('reset', gaveUpCause(subject, message, arrived));
    // A reset comes last where something else has to be done first.
    return mayPass ? [spent, ...findings] : [...findings, spent];
  }
  if (mayPass && (state === 'progressing' || arrived.length > 0)) {
    const waiting = waitingCause(subject, message, arrived);
    const predicted = diagnoser.read(status).matches.length > 0;
    return [arrived.length > 0 ? run('retry', waiting) : waiting, ...(predicted ? findings : [])];
  }
  if (found.length === 0) return unexplainedCause(status, diagnoser.inquiries);
  const quoted = found.map((cause) => ({ ...cause, said: cause.said ?? (message || undefined) }));
  return thenRerun(quoted, status, diagnoser, flags);
}

/** Causes that several statuses or clusters share become one, and those that explain most come first. */
export function merged(causes: readonly Cause[]): Cause[] {
  const rank = ({ finding, type }: Cause): number => (finding?.severity === 'note' || type === 'waiting' ? 1 : 0);
  return [...groupBy(causes, ({ finding, message }) => finding ?? message).values()]
    .map((same) => {
      const actions = uniqueBy(
        same.flatMap((cause) => cause.actions),
        ({ command }) => command,
      );
      return {
        ...same.reduce((best, cause) => (cause.chain.length > best.chain.length ? cause : best)),
        actions,
        command: actions[0]?.command,
        withheld: same.find(({ withheld }) => withheld)?.withheld,
        explains: [...new Set(same.flatMap(({ explains }) => explains))],
      };
    })
    .sort((left, right) => rank(left) - rank(right) || right.explains.length - left.explains.length);
}
