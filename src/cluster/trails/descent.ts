// Follows an object that is not ready down to what it lacks, or to the object that fails.

import { groupBy } from '../../base/collections.ts';
import { operatorOf } from '../../catalog/controllers.ts';
import { reconciliationOf, resourcesWith } from '../../catalog/entries.ts';
import { OWN_KINDS } from '../../explain/tool-errors.ts';
import { cluesIn, plain } from '../../explain/why/clues.ts';
import type { Blocker, Trail, Waypoint } from '../../explain/why/trail.ts';
import { isLasting } from '../../explain/why/trail.ts';
import { API_SERVICE, aggregationOf } from '../../kube/api-service.ts';
import { isBuiltInGroup, isInEveryNamespace } from '../../kube/built-in.ts';
import { classOfClaim, STORAGE_CLASS } from '../../kube/claims.ts';
import { conditionIn } from '../../kube/conditions.ts';
import type { KubeObject, ObjectRef, ObjectType } from '../../kube/object.ts';
import { annotationOf, describe, groupKind, groupOf, keyOf, namespaceOf, refOf } from '../../kube/object.ts';
import type { PodReference } from '../../kube/pod.ts';
import { isBehindService, podReferences, podTemplatePath, usesClaim } from '../../kube/pod.ts';
import { selects } from '../../kube/selector.ts';
import { serviceAt, serviceRef } from '../../kube/webhook.ts';
import { referenceIn } from '../../model/admission.ts';
import { referencesOf } from '../../model/prerequisites.ts';
import { childrenOf, listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';
import type { Lack } from '../../tools/errors.ts';
import { WEBHOOK_CONFIGURATIONS } from '../discovery.ts';
import type { LiveObjects } from '../live-objects.ts';
import { readinessOf } from '../readiness.ts';
import {
  cannotPull,
  containerStatusesOf,
  deletionBlocker,
  lackOf,
  podBlocker,
  STARTING,
  schedulingBlocker,
  warningIn,
} from './blockers.ts';

const POD = { apiVersion: 'v1', kind: 'Pod' };
const CLAIM = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };
const SERVERS = ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => ({ apiVersion: 'apps/v1', kind }));
export const WORKLOADS = [...SERVERS, { apiVersion: 'batch/v1', kind: 'Job' }, POD, CLAIM];
const CREATORS = resourcesWith('reconcile').map(([type]) => type);
/** The Pods of one workload nearly always share their trouble. */
const PODS_FOLLOWED = 3;

type Path = readonly Waypoint[];

const isReady = (object: KubeObject): boolean => readinessOf(object).state === 'ready';
const isUnit = ({ apiVersion, kind }: ObjectType): boolean => OWN_KINDS.get(kind)?.live?.group === groupOf(apiVersion);

async function gather<T>(items: readonly T[], follow: (item: T) => Promise<Trail[]>): Promise<Trail[]> {
  return (await Promise.all(items.map(follow))).flat();
}

/** Of one status. */
export class Descent {
  /** The units that it met, and did not look into: each has a status of its own. */
  readonly units: ObjectRef[] = [];

  constructor(private readonly objects: LiveObjects) {}

  /** With `isBlamed`, someone says that it is not ready, so the lack of a status is no good sign. */
  async into(object: KubeObject, by: string, above: Path, isBlamed = false): Promise<Trail[]> {
    const ref = refOf(object);
    if (above.some((each) => keyOf(each.ref) === keyOf(ref))) return [];
    if (!isUnit(ref)) return this.below(object, [...above, { ref, by }], isBlamed);
    this.units.push(ref);
    return [];
  }

  /** `path` ends with the object, unless that is the subject of the status. */
  async below(object: KubeObject, path: Path, isBlamed = false): Promise<Trail[]> {
    const type = groupKind(object);
    const isCustom = !isBuiltInGroup(object.apiVersion);
    if (object.metadata.deletionTimestamp)
      return [{ path, blocker: type === 'Pod' ? STARTING : deletionBlocker(object) }];
    if (isCustom && isBlamed && isUntouched(object)) return this.#untouched(object, path);
    if (isReady(object) && !(isCustom && isBlamed)) return [];
    if (type === 'Pod') return this.#pod(object, path);
    if (type === CLAIM.kind) return this.#claim(object, path);
    if (podTemplatePath(object)) return this.#workload(object, path);
    return this.#reporting(object, path);
  }

  /** Something that has to exist, and be ready. */
  async need(lack: Lack, path: Path, said?: string): Promise<Trail[]> {
    const { target, keys } = lack;
    const found = await this.objects.get(target);
    if (found === 'unread')
      return said?.includes(`"${target.name}" not found`) ? [{ path, blocker: lackOf(lack, said) }] : [];
    if (found !== 'absent') {
      const absent = keys.filter((key) =>
        ['data', 'binaryData'].every((field) => valueAt(found, field, key) === undefined),
      );
      if (absent.length === 0) return this.into(found, 'needs', path);
      return [{ path, blocker: lackOf({ target, keys: absent, lacksOnlyKeys: true }, said) }];
    }
    const creator = await this.#creatorOf(target);
    if (!creator) return [{ path, blocker: lackOf(lack, said) }];
    const trails = await this.into(creator, `needs ${describe(target)} from`, path, true);
    return trails.length > 0 ? trails : [{ path, blocker: lackOf(lack, said) }];
  }

  /** What keeps the Pods of a workload from starting, of all that they name. */
  references(
    workload: KubeObject,
    path: Path,
    counts: (reference: PodReference) => boolean,
    said?: string,
  ): Promise<Trail[]> {
    const references = podReferences(workload).filter(
      (each) => !each.unmounted && !isInEveryNamespace(each.kind, each.name) && counts(each),
    );
    return gather([...groupBy(references, ({ kind, name }) => `${kind}/${name}`).values()], (same) => {
      const [first] = same as [PodReference];
      const keys = [
        ...new Set(same.flatMap((each) => each.keys ?? []).flatMap((key) => textAt(workload, ...key) ?? [])),
      ];
      return this.need(
        { target: referenceIn(namespaceOf(workload), first), keys, isPullSecret: first.optional },
        path,
        said,
      );
    });
  }

  /** Follows the webhooks that a message says did not answer. */
  async webhooksIn(message: string, path: Path): Promise<Trail[]> {
    const names = cluesIn(message).needs.flatMap((need) => /^webhook (.*)/.exec(need)?.[1] ?? []);
    if (names.length === 0) return [];
    const webhooks = (await this.objects.listAll(WEBHOOK_CONFIGURATIONS)).flatMap((each) => listAt(each, 'webhooks'));
    const services = names.flatMap(
      (name) =>
        serviceAt(
          webhooks.find((each) => textAt(each, 'name') === name),
          'clientConfig',
          'service',
        ) ?? [],
    );
    return gather(services.map(serviceRef), (ref) => this.#backend(ref, path));
  }

  async #backend(ref: ObjectRef, above: Path): Promise<Trail[]> {
    const service = await this.objects.get(ref);
    if (typeof service === 'string') return this.need({ target: ref, keys: [] }, above);
    const selector = objectAt(service, 'spec', 'selector');
    const candidates = await this.objects.list(POD, ref.namespace);
    if (!candidates || Object.keys(selector).length === 0) return [];
    const isBehind = (each: KubeObject): boolean => isBehindService(each, service);
    if (candidates.filter(isBehind).some(isReady)) return [];
    const path = [...above, { ref, by: 'calls the webhook behind' }];
    const workloads = (await this.objects.listAll(SERVERS, ref.namespace)).filter(isBehind);
    const backends = workloads.length > 0 ? workloads : candidates.filter(isBehind);
    if (backends.some((each) => !isReady(each))) return gather(backends, (each) => this.into(each, 'leads to', path));
    return [
      {
        path,
        blocker: {
          type: 'setup',
          problem: 'has no Pod behind it, so its webhook refuses every request',
          help: 'install or scale up the workload that it selects',
          emptyService: backends.length === 0 ? service : undefined,
        },
      },
    ];
  }

  async #workload(workload: KubeObject, path: Path): Promise<Trail[]> {
    const pods = ((await this.objects.list(POD, namespaceOf(workload))) ?? [])
      .filter(
        (pod) => selects(objectAt(workload, 'spec', 'selector'), objectAt(pod.metadata, 'labels')) && !isReady(pod),
      )
      .sort((left, right) => byteOrder(`${right.metadata.creationTimestamp}`, `${left.metadata.creationTimestamp}`));
    const trails = await gather(pods.slice(0, PODS_FOLLOWED), (pod) => this.into(pod, 'waits for', path));
    if (trails.length > 0) return trails;
    const said =
      textAt(conditionIn(workload, 'ReplicaFailure', 'True'), 'message') ??
      warningIn(await this.objects.eventsOf(workload), /^FailedCreate$/);
    // With no Pod to look at, its template tells what one would lack.
    const lacks = [
      ...(await this.references(workload, path, ({ optional }) => !optional, said)),
      ...(await this.webhooksIn(said ?? '', path)),
    ];
    if (lacks.length > 0) return lacks;
    if (said)
      return [
        {
          path,
          blocker: {
            type: 'setup',
            problem: 'has its Pods refused',
            help: 'change the Pod, or the quota or policy that refuses it',
            said,
          },
        },
      ];
    return [{ path, blocker: await this.#ownWords(workload) }];
  }

  async #pod(pod: KubeObject, path: Path): Promise<Trail[]> {
    const events = await this.objects.eventsOf(pod);
    const statuses = containerStatusesOf(pod);
    const waits = statuses.flatMap((each) => textAt(each, 'state', 'waiting', 'message') ?? []);
    const isPending =
      textAt(pod, 'status', 'phase') === 'Pending' || waits.some((text) => /not found|couldn't find key/.test(text));
    const isPulling = statuses.some(cannotPull);
    // The Secrets of a Pod that runs are read too, so that their values are masked in what it says.
    const named = await this.references(
      pod,
      path,
      (each) => !each.atAdmission && (!each.optional || isPulling),
      waits[0] ?? warningIn(events, /^FailedMount$/),
    );
    const lacks = isPending ? named.filter(isLasting) : [];
    const unscheduled = lacks.some((trail) => trail.path.length > path.length) ? undefined : schedulingBlocker(pod);
    if (unscheduled) return [{ path, blocker: unscheduled }, ...lacks];
    return lacks.length > 0 ? lacks : [{ path, blocker: podBlocker(pod, events) }];
  }

  async #claim(claim: KubeObject, path: Path): Promise<Trail[]> {
    const events = await this.objects.eventsOf(claim);
    const said = warningIn(events) ?? textAt(events[0], 'message');
    const unbound = (problem: string, help: string): Trail[] => [
      { path, blocker: { type: 'setup', problem, help, said } },
    ];
    const name = classOfClaim(claim);
    if (!name || textAt(claim, 'spec', 'volumeName'))
      return unbound(
        'has no volume that fits it, and no StorageClass to make one',
        'make a StorageClass the default, or create its volume',
      );
    const target = { ...STORAGE_CLASS, name };
    const storageClass = await this.objects.get(target);
    if (storageClass === 'absent') return [{ path, blocker: lackOf({ target, keys: [] }, said) }];
    const waitsForPod =
      textAt(storageClass, 'volumeBindingMode') === 'WaitForFirstConsumer' &&
      !annotationOf(claim, 'volume.kubernetes.io/selected-node');
    if (!waitsForPod)
      return said
        ? unbound(`gets no volume from StorageClass ${name}`, 'get its provisioner running, or go by its words')
        : [{ path, blocker: STARTING }];
    const users = (await this.objects.list(POD, namespaceOf(claim)))?.filter((pod) =>
      usesClaim(pod, claim.metadata.name),
    );
    if (users?.length !== 0) return gather(users ?? [], (pod) => this.into(pod, 'binds only for', path));
    return unbound(
      'binds only once a Pod uses it, and none does',
      'apply the workload that uses it, or do not wait for the claim',
    );
  }

  /** An object that has only its conditions to go by: a custom resource, a source, a Service. */
  async #reporting(object: KubeObject, path: Path): Promise<Trail[]> {
    const blocker = await this.#ownWords(object);
    const uses: readonly ObjectRef[] = OWN_KINDS.get(object.kind)?.parts?.(object).uses ?? referencesOf(object);
    const backend = groupKind(object) === API_SERVICE ? aggregationOf(object)?.service : undefined;
    const trails = [
      ...(await gather(uses, ({ apiVersion, kind, namespace, name }) =>
        this.need({ target: { apiVersion, kind, namespace, name }, keys: [] }, path, blocker.said),
      )),
      ...(await gather(namedAsMissing(blocker.said, object), (target) =>
        this.need({ target, keys: [] }, path, blocker.said),
      )),
      ...(await gather(await this.#childrenOf(object), (child) => this.into(child, 'waits for', path))),
      ...(await this.webhooksIn(blocker.said ?? '', path)),
      ...(backend ? await this.#backend(serviceRef(backend), path) : []),
    ].filter(isLasting);
    return trails.length > 0 ? trails : [{ path, blocker }];
  }

  async #ownWords(object: KubeObject): Promise<Blocker> {
    const readiness = readinessOf(object);
    const warning = warningIn(await this.objects.eventsOf(object));
    if (groupKind(object) === 'Service')
      return {
        type: 'setup',
        problem: 'has no address',
        help: 'give the cluster a load balancer, or an address pool that fits',
        said: warning,
      };
    const failed = podTemplatePath(object)
      ? undefined
      : ['Ready', 'Available', 'Synced'].map((type) => conditionIn(object, type, 'False')).find(Boolean);
    const hasFailed = readiness.state === 'failed' || !!failed;
    if (!hasFailed && !warning) return STARTING;
    const said = [
      ...new Set(
        [readiness.state === 'ready' ? (textAt(failed, 'message') ?? []) : readiness.why, warning ?? []].flat(),
      ),
    ].join('; ');
    return {
      type: 'setup',
      problem: readiness.state === 'failed' ? 'has failed' : 'is not ready',
      help: "go by its controller's words",
      said,
    };
  }

  async #untouched(object: KubeObject, path: Path): Promise<Trail[]> {
    const group = groupOf(object.apiVersion);
    const controllers = (await this.objects.listAll(SERVERS)).filter((each) =>
      operatorOf(each)?.groups.includes(group),
    );
    const trails = await gather(controllers, (each) => this.into(each, 'is handled by', path));
    if (trails.length > 0) return trails;
    return [
      {
        path,
        blocker: {
          type: 'setup',
          problem: 'has not been taken up by any controller',
          help: `make sure that the controller for ${group} runs, and watches it`,
        },
      },
    ];
  }

  /** Operators create workloads, and objects of their own project's kinds. */
  async #childrenOf(owner: KubeObject): Promise<KubeObject[]> {
    const [namespace, group] = [namespaceOf(owner), groupOf(owner.apiVersion)];
    if (!namespace || isBuiltInGroup(owner.apiVersion) || OWN_KINDS.has(owner.kind)) return [];
    const kin = this.objects.kinds.filter(
      ({ apiVersion, namespaced }) => namespaced && `.${groupOf(apiVersion)}`.endsWith(`.${group}`),
    );
    return (await this.objects.listAll([...WORKLOADS, ...kin], namespace)).filter((each) =>
      listAt(each.metadata, 'ownerReferences').some((reference) => textAt(reference, 'uid') === owner.metadata.uid),
    );
  }

  /** The custom resource whose controller is to create a Secret or the like. */
  async #creatorOf(target: ObjectRef): Promise<KubeObject | undefined> {
    const kinds = this.objects.kinds.filter((each) => each.namespaced && CREATORS.includes(groupKind(each)));
    return (target.namespace ? await this.objects.listAll(kinds, target.namespace) : []).find((resource) =>
      reconciliationOf(resource)?.creates.some((product) => keyOf(refOf(product)) === keyOf(target)),
    );
  }
}

/** A CRD may give the status a default, which says only that no generation has been seen. */
function isUntouched({ status }: KubeObject): boolean {
  return childrenOf(status).every(([key, value]) => key === 'observedGeneration' && Number(value) <= 0);
}

/** Controllers that the catalogue does not know still pass on the API server's words. */
function namedAsMissing(said: string | undefined, speaker: KubeObject): ObjectRef[] {
  const namespace = namespaceOf(speaker);
  return [...(namespace ? plain(said ?? '') : '').matchAll(/\b(secret|configmap)s? "([\w.-]{1,253})" not found/gi)].map(
    ([, kind = '', name = '']) => ({
      apiVersion: 'v1',
      kind: /secret/i.test(kind) ? 'Secret' : 'ConfigMap',
      namespace,
      name,
    }),
  );
}
