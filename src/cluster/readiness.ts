// Judges a live object by its status, with the conventions that kubectl, Flux and Helm share.
import { conditionIn } from '../kube/conditions.ts';
import { groupKind } from '../kube/object.ts';
import { type Json, type JsonObject, listAt, textAt, valueAt } from '../repo/json.ts';

/** `failed` lasts until the object is changed. */
export type Readiness = { readonly state: 'ready' } | { readonly state: 'waiting' | 'failed'; readonly why: string };

const READY: Readiness = { state: 'ready' };

const JUDGES = new Map<string, (object: JsonObject) => Readiness>([
  ['apiextensions.k8s.io/CustomResourceDefinition', definition],
  ['apiregistration.k8s.io/APIService', (object) => conditionHolds(object, 'Available')],
  ['apps/Deployment', deployment],
  ['apps/StatefulSet', statefulSet],
  ['apps/DaemonSet', daemonSet],
  ['apps/ReplicaSet', (object) => enough(object, 'availableReplicas', replicas(object), 'available')],
  ['batch/Job', job],
  ['Pod', pod],
  ['PersistentVolumeClaim', (object) => unless(textAt(object, 'status', 'phase') === 'Bound', 'it is not bound')],
  ['Service', service],
]);

export function readinessOf(object: JsonObject): Readiness {
  if (valueAt(object, 'metadata', 'deletionTimestamp')) return waiting('it is being deleted');
  const observed = valueAt(object, 'status', 'observedGeneration');
  if (typeof observed === 'number' && observed < Number(valueAt(object, 'metadata', 'generation'))) {
    return waiting('its controller has not seen this version yet');
  }
  const type = groupKind({ apiVersion: textAt(object, 'apiVersion') ?? '', kind: textAt(object, 'kind') ?? '' });
  return (JUDGES.get(type) ?? byConvention)(object);
}

function waiting(why: string): Readiness {
  return { state: 'waiting', why };
}

function unless(ready: boolean, why: string): Readiness {
  return ready ? READY : waiting(why);
}

function explain(found: Json | undefined, otherwise: string): string {
  return textAt(found, 'message') || textAt(found, 'reason') || otherwise;
}

function failure(found: Json | undefined): Readiness | undefined {
  return found ? { state: 'failed', why: explain(found, 'it has failed') } : undefined;
}

function conditionHolds(object: JsonObject, type: string): Readiness {
  return unless(!!conditionIn(object, type, 'True'), explain(conditionIn(object, type), `it is not ${type} yet`));
}

function count(object: JsonObject, field: string): number {
  return Number(valueAt(object, 'status', field) ?? 0);
}

function replicas(object: JsonObject): number {
  return Number(valueAt(object, 'spec', 'replicas') ?? 1);
}

function enough(object: JsonObject, field: string, wanted: number, adjective: string): Readiness {
  const counted = `${count(object, field)} of ${wanted} Pods are ${adjective}`;
  return unless(count(object, field) >= wanted, explain(conditionIn(object, 'ReplicaFailure', 'True'), counted));
}

function all(...parts: Readiness[]): Readiness {
  return parts.find(({ state }) => state !== 'ready') ?? READY;
}

function definition(object: JsonObject): Readiness {
  // An invalid CA bundle is no failure: an injector may still replace it.
  const failed = failure(conditionIn(object, 'NamesAccepted', 'False'));
  // While it installs, the server's message says only that the names were accepted.
  const isInstalling = textAt(conditionIn(object, 'Established'), 'reason') === 'Installing';
  return failed ?? (isInstalling ? waiting('it is not Established yet') : conditionHolds(object, 'Established'));
}

function deployment(object: JsonObject): Readiness {
  const progress = conditionIn(object, 'Progressing', 'False');
  return all(
    failure(textAt(progress, 'reason') === 'ProgressDeadlineExceeded' ? progress : undefined) ?? READY,
    enough(object, 'availableReplicas', replicas(object), 'available'),
    enough(object, 'updatedReplicas', replicas(object), 'up to date'),
    unless(count(object, 'replicas') <= count(object, 'updatedReplicas'), 'old Pods are still running'),
  );
}

function updatesOnDelete(object: JsonObject): boolean {
  return textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete';
}

function statefulSet(object: JsonObject): Readiness {
  const held = Number(valueAt(object, 'spec', 'updateStrategy', 'rollingUpdate', 'partition') ?? 0);
  return all(
    enough(object, 'readyReplicas', replicas(object), 'ready'),
    enough(object, 'updatedReplicas', updatesOnDelete(object) ? 0 : replicas(object) - held, 'up to date'),
  );
}

function daemonSet(object: JsonObject): Readiness {
  const wanted = count(object, 'desiredNumberScheduled');
  return all(
    unless(count(object, 'observedGeneration') > 0, 'its controller has not seen it yet'),
    enough(object, 'numberAvailable', wanted, 'available'),
    enough(object, 'updatedNumberScheduled', updatesOnDelete(object) ? 0 : wanted, 'up to date'),
  );
}

function job(object: JsonObject): Readiness {
  if (valueAt(object, 'spec', 'suspend') === true) return READY;
  return failure(conditionIn(object, 'Failed', 'True')) ?? conditionHolds(object, 'Complete');
}

function pod(object: JsonObject): Readiness {
  const phase = textAt(object, 'status', 'phase');
  if (phase === 'Succeeded') return READY;
  return failure(phase === 'Failed' ? object.status : undefined) ?? conditionHolds(object, 'Ready');
}

function service(object: JsonObject): Readiness {
  const balanced = textAt(object, 'spec', 'type') === 'LoadBalancer';
  return unless(!balanced || listAt(object, 'status', 'loadBalancer', 'ingress').length > 0, 'it has no address yet');
}

/** An object that reports nothing is ready once it exists. */
function byConvention(object: JsonObject): Readiness {
  const busy = conditionIn(object, 'Reconciling', 'True');
  return all(
    failure(conditionIn(object, 'Stalled', 'True')) ?? READY,
    unless(!busy, explain(busy, 'it is being reconciled')),
    conditionIn(object, 'Ready') ? conditionHolds(object, 'Ready') : READY,
  );
}
