import escapeStringRegexp from 'escape-string-regexp';
import { pluralOf } from '../kube/built-in.ts';
import { hostsCalledBy, namesGivenTo } from '../kube/notes.ts';
import { describe, namespaceOf, originOf, refOf } from '../kube/object.ts';
import { isRequired, podReferences, runsPods } from '../kube/pod.ts';
import { referenceIn } from '../model/admission.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import type { Applied } from '../model/inventory.ts';
import { isWritten } from '../model/inventory.ts';
import { comesBefore, stalled, unseenSupplierOf, waiterFor, workloadsOf } from './evidence.ts';
import type { Diagnosis, RuleInput } from './rule.ts';
import { defineRule } from './rule.ts';
export const jobOrder = defineRule({
  id: 'job-order',
  summary: 'A Job calls a Service that comes after it, or makes a Secret that is awaited before it',
  *check(input) {
    for (const job of input.model.inventory.ofKind('batch/Job')) {
      if (isWritten(job) && runsPods(job.manifest.object))
        yield* [...earlyCalls(input, job), ...lateProducts(input, job)];
    }
  },
});

const DOUBT = 'we only read the command and variables of the Job';

function earlyCalls(input: RuleInput, job: Applied): Diagnosis[] {
  const { object } = job.manifest;
  const namespace = namespaceOf(object);
  for (const name of new Set(hostsCalledBy(object))) {
    const target = { apiVersion: 'v1', kind: 'Service', namespace, name };
    const [service, another] = input.model.inventory.find(target);
    const waiter = service?.step.unit === job.step.unit && !another && waiterFor(input, job.manifest);
    if (!waiter || !comesBefore(input, waiter.step, service.step)) continue;
    return [
      {
        ...stalled(input, job, DOUBT),
        message: claim`${describe(refOf(object))} ${CAN_NEVER} finish: it calls ${describe(target)}, which is created only after it`,
        origin: originOf(job.manifest, 'kind'),
        label: 'this has to succeed first',
        related: [{ origin: originOf(service.manifest, 'metadata', 'name'), label: 'this does not exist until then' }],
        clusterError: `job ${object.metadata.name} failed: BackoffLimitExceeded`,
        symptom: new RegExp(
          `(?:lookup|resolve host:?|host name|bad address) ["']?${escapeStringRegexp(name)}\\b|\\b${escapeStringRegexp(object.metadata.name)}\\b.{0,80}(?:Backoff|Deadline|backoff limit)`,
        ),
        help: `run the Job after ${describe(target)} and its workload, as a later hook or an ordinary object, or install those separately first`,
      },
    ];
  }
  return [];
}

function lateProducts(input: RuleInput, job: Applied): Diagnosis[] {
  const { inventory, rbac } = input.model;
  const { object } = job.manifest;
  const names = new Set(namesGivenTo(object));
  if (names.size === 0) return [];
  const siblings = workloadsOf(input.model).filter((each) => each.step.unit === job.step.unit && each !== job);
  return siblings.flatMap((workload): Diagnosis[] => {
    const { manifest } = workload;
    const namespace = namespaceOf(manifest.object);
    const reference = podReferences(manifest.object).find(
      (each) =>
        names.has(each.name) &&
        (each.kind === 'Secret' || each.kind === 'ConfigMap') &&
        isRequired(each) &&
        inventory.find(referenceIn(namespace, each)).length === 0,
    );
    const waiter = reference && waiterFor(input, manifest);
    if (!waiter || !comesBefore(input, waiter.step, job.step)) return [];
    // A chart may make a certificate in one Job, and hand it to its webhooks in a later one.
    const comesInTime = (other: Applied): boolean =>
      namesGivenTo(other.manifest.object).includes(reference.name) && !comesBefore(input, waiter.step, other.step);
    if (inventory.ofKind('batch/Job').some(comesInTime)) return [];

    const target = referenceIn(namespace, reference);
    if (!rbac.equips(object, ['create'], '', [pluralOf(target.kind)]) || unseenSupplierOf(input, target).isExpected)
      return [];
    const start = stalled(input, workload, DOUBT);
    return [
      {
        ...start,
        objects: [...start.objects, refOf(object)],
        message: claim`${describe(refOf(manifest.object))} ${CAN_NEVER} start: ${describe(target)} is made by a Job that runs only once it is ready`,
        origin: originOf(manifest, ...reference.path),
        label: 'the Pod waits for this',
        related: [
          { origin: originOf(job.manifest, 'kind'), label: 'this names it and may create it, but comes later' },
        ],
        clusterError: `${target.kind.toLowerCase()} "${target.name}" not found`,
        help: `run ${describe(refOf(object))} before the workload or together with it`,
      },
    ];
  });
}
