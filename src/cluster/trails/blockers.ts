// Words what the status and the events of one object show.

import { listed } from '../../base/words.ts';
import type { Blocker } from '../../explain/why/trail.ts';
import { conditionIn } from '../../kube/conditions.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { Json } from '../../repo/json.ts';
import { listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { Lack } from '../../tools/errors.ts';

export const STARTING: Blocker = { type: 'starting', problem: 'is starting', help: 'wait' };

const PULL_FAILURES = /^(ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull)$/;

export function lackOf(lack: Lack, said?: string): Blocker {
  return lack.lacksOnlyKeys
    ? {
        type: 'lack',
        lack,
        said,
        problem: `has no key ${listed(lack.keys)}`,
        help: 'add the key where the object comes from, or name one that it has',
      }
    : {
        type: 'lack',
        lack,
        said,
        problem: 'is not on the cluster',
        help: 'nothing that could be seen creates it; create it, or correct the name',
      };
}

export function warningIn(events: readonly KubeObject[], reason = /./): string | undefined {
  return textAt(
    events.find((event) => event.type === 'Warning' && reason.test(textAt(event, 'reason') ?? '')),
    'message',
  );
}

/** Init containers first. */
export const containerStatusesOf = (pod: KubeObject): Json[] =>
  ['initContainerStatuses', 'containerStatuses'].flatMap((list) => listAt(pod, 'status', list));

export const cannotPull = (status: Json): boolean =>
  PULL_FAILURES.test(textAt(status, 'state', 'waiting', 'reason') ?? '');

export function schedulingBlocker(pod: KubeObject): Blocker | undefined {
  const refusal = conditionIn(pod, 'PodScheduled', 'False');
  return refusal
    ? {
        type: 'runtime',
        problem: 'has no node to run on',
        help: 'add a node that fits, or change its requests, selectors or tolerations',
        said: textAt(refusal, 'message'),
      }
    : undefined;
}

/** For a Pod that has a node and all that it names. */
export function podBlocker(pod: KubeObject, events: readonly KubeObject[]): Blocker {
  const ofContainer = containerStatusesOf(pod)
    .map((status) => containerBlocker(status, events))
    .find(Boolean);
  if (ofContainer) return ofContainer;
  const phase = textAt(pod, 'status', 'phase');
  const said =
    phase === 'Failed'
      ? (textAt(pod, 'status', 'message') ?? '')
      : warningIn(events, phase === 'Running' ? /^Unhealthy$/ : /^Failed(?!Scheduling)/);
  if (said === undefined) return STARTING;
  if (phase !== 'Running')
    return {
      type: 'runtime',
      problem: phase === 'Failed' ? 'has failed' : 'cannot be started by its node',
      help: "go by the node's words",
      said: said || undefined,
    };
  const name = textAt(
    listAt(pod, 'status', 'containerStatuses').find((each) => valueAt(each, 'ready') !== true),
    'name',
  );
  const container = name ? { name, field: ['readinessProbe'], hasLog: true } : undefined;
  return {
    type: 'runtime',
    problem: 'runs, and fails its probe',
    help: 'its log may say what it waits for; else correct the probe',
    said,
    container,
  };
}

/** A container's last words are never quoted: they are its own output, and may hold anything. */
function containerBlocker(status: Json, events: readonly KubeObject[]): Blocker | undefined {
  const name = textAt(status, 'name') ?? '';
  const { reason, message } = objectAt(status, 'state', 'waiting');
  const said = typeof message === 'string' ? message : undefined;
  if (cannotPull(status)) {
    // While it backs off, only an event has the registry's answer.
    const answer = events
      .map((event) => textAt(event, 'message'))
      .find((text) => text?.startsWith('Failed to pull image'));
    return {
      type: 'runtime',
      problem: `cannot pull the image of container ${name}`,
      help: "correct the image's name or tag, or the login to its registry",
      said: answer ?? said,
      container: { name, field: ['image'] },
    };
  }
  const hasRestarted = reason === 'CrashLoopBackOff';
  const end = objectAt(status, hasRestarted ? 'lastState' : 'state', 'terminated');
  if (end.reason === 'OOMKilled')
    return {
      type: 'runtime',
      problem: `runs out of memory in container ${name}`,
      help: 'raise its memory limit',
      container: { name, field: ['resources', 'limits', 'memory'] },
    };
  if (hasRestarted || end.exitCode) {
    const problem = `has container ${name} exit${typeof end.exitCode === 'number' ? ` with code ${end.exitCode}` : ''}`;
    return { type: 'runtime', problem, help: 'its log says why', container: { name, hasLog: true, hasRestarted } };
  }
  return /Error$/.test(`${reason}`)
    ? {
        type: 'runtime',
        problem: `cannot start container ${name}`,
        help: "go by the node's words",
        said,
        container: { name },
      }
    : undefined;
}

export function deletionBlocker(object: KubeObject): Blocker {
  const finalizers = [...textsAt(object, 'metadata', 'finalizers'), ...textsAt(object, 'spec', 'finalizers')];
  const left = ['NamespaceContentRemaining', 'NamespaceDeletionDiscoveryFailure'].map((type) =>
    conditionIn(object, type, 'True'),
  );
  return {
    type: 'runtime',
    problem: `is being deleted, and waits for ${listed(finalizers) || 'its grace period'}`,
    help: 'get the controller behind that running. Do not remove a finalizer, which may be all that keeps data from being deleted',
    said: textAt(left.find(Boolean), 'message'),
  };
}
