// Puts each object on one side of each webhook that it matches, so that the result never hangs on a race.

import { addTo, remember } from '../../base/collections.ts';
import { podCreatedBy } from '../../kube/admission-policy.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import { describe, groupKind } from '../../kube/object.ts';
import { runsPods } from '../../kube/pod.ts';
import { type ServiceRef, serviceRef, type Webhook } from '../../kube/webhook.ts';
import { answers, type Fact, hasPod } from '../../model/facts.ts';
import { listAt, textAt } from '../../repo/json.ts';
import type { TaskGraph } from './graph.ts';
import type { ApplyTask } from './types.ts';

interface Match {
  readonly task: ApplyTask;
  readonly webhook: Webhook;
  /** It is the workload's Pods that the webhook sees. */
  readonly throughPods: boolean;
}

export function orderWebhooks(graph: TaskGraph, tasks: readonly ApplyTask[]): void {
  const matches = matchesByConfiguration(graph, tasks);
  const mutates = ([, [match]]: [ApplyTask, Match[]]): number => Number(match?.webhook.mutating);
  // Where two webhooks want opposite orders, the first has its way.
  for (const [configuration, matched] of [...matches].sort((left, right) => mutates(right) - mutates(left))) {
    const backends = new Map<Fact, { direct: ApplyTask[]; all: ApplyTask[] }>();
    const backendOf = ({ service }: Webhook): { direct: ApplyTask[]; all: ApplyTask[] } =>
      service ? remember(backends, answers(service), () => backendTasks(graph, service)) : { direct: [], all: [] };
    const needed = graph.upTo([configuration, ...matched.flatMap(({ webhook }) => backendOf(webhook).all)]);
    const goesFirst = (match: Match): boolean => needed.has(match.task) || mayBeNeeded(match);

    for (const match of matched.filter(goesFirst)) registerAfter(graph, configuration, match);
    const before = graph.upTo([configuration]);
    for (const match of matched.filter((each) => !goesFirst(each) && !before.has(each.task))) {
      applyAfter(graph, configuration, match, backendOf(match.webhook));
    }
  }
}

function matchesByConfiguration(graph: TaskGraph, tasks: readonly ApplyTask[]): Map<ApplyTask, Match[]> {
  const { admission } = graph.model;
  const matches = new Map<ApplyTask, Match[]>();
  for (const task of tasks) {
    const { object } = task.manifest;
    const makesPods = runsPods(object) && groupKind(object) !== 'Pod';
    const found = [
      ...admission.webhooksFor(object).map((webhook) => ({ task, webhook, throughPods: false })),
      ...(makesPods ? admission.webhooksFor(podCreatedBy(object)) : []).map((webhook) => ({
        task,
        webhook,
        throughPods: true,
      })),
    ];
    for (const match of found.filter(({ webhook }) => webhook.mutating || webhook.failsClosed)) {
      const configuration = graph.find(graph.model.inventory.refOf(match.webhook.configuration));
      if (configuration) addTo(matches, configuration, match);
    }
  }
  return matches;
}

function behindService(graph: TaskGraph, service: ServiceRef): ApplyTask[] {
  return [graph.find(serviceRef(service)) ?? [], graph.behindFact(answers(service))].flat();
}

/** `direct` are the Service and its workloads. `all` adds what the model says that they need, and what it cannot see. */
function backendTasks(graph: TaskGraph, service: ServiceRef): { direct: ApplyTask[]; all: ApplyTask[] } {
  const modelled = behindService(graph, service);
  const beside = (type: string): ApplyTask[] =>
    graph.ofKind(type).filter(({ ref }) => ref.namespace === service.namespace);
  // Jobs make certificates, and a backend without its rights, its CRDs or its addresses does not answer.
  const jobs = beside('batch/Job');
  const bindings = ['RoleBinding', 'ClusterRoleBinding']
    .flatMap((kind) => graph.ofKind(`rbac.authorization.k8s.io/${kind}`))
    .filter(({ manifest, ref }) =>
      listAt(manifest.object, 'subjects').some(
        (each) => (textAt(each, 'namespace') ?? ref.namespace) === service.namespace,
      ),
    );
  const definitions = graph.ofKind('apiextensions.k8s.io/CustomResourceDefinition');
  const addresses = [...beside('Endpoints'), ...beside('discovery.k8s.io/EndpointSlice')];
  const own = graph.find(serviceRef(service));
  return {
    direct: modelled.filter(
      (task) => task === own || (runsPods(task.manifest.object) && task.ref.namespace === service.namespace),
    ),
    all: [...modelled, ...jobs, ...bindings, ...addresses, ...(own ? definitions : [])],
  };
}

/** A validating webhook changes nothing, so whatever its backend could need at all may go ahead of it. */
function mayBeNeeded({ task: { ref }, webhook: { mutating, service } }: Match): boolean {
  return (
    !mutating &&
    !!service &&
    isBuiltInGroup(ref.apiVersion) &&
    (ref.namespace ?? service.namespace) === service.namespace
  );
}

function registerAfter(graph: TaskGraph, configuration: ApplyTask, { task, webhook, throughPods }: Match): void {
  if (!webhook.failsClosed) return;
  const name = describe(task.ref);
  const backend = webhook.service && behindService(graph, webhook.service);
  if (throughPods && backend && graph.upTo(backend).has(task)) {
    graph.prefer(
      configuration,
      { type: 'pod', what: `a Pod of ${name}`, on: task },
      graph.behindFact(hasPod(task.ref)),
    );
  } else if (!throughPods) {
    // Registered without its backend, the webhook would refuse the corrected object for ever.
    const type = backend && graph.upTo(backend).has(task) ? 'object' : 'order';
    graph.prefer(configuration, { type, what: name, on: task });
  }
}

function applyAfter(
  graph: TaskGraph,
  on: ApplyTask,
  { task, webhook, throughPods }: Match,
  backend: { direct: ApplyTask[]; all: ApplyTask[] },
): void {
  if (throughPods && !webhook.mutating) return;
  const what = `webhook ${webhook.name}`;
  // A request that a webhook fails is tried again: by us, or for a Pod by its controller.
  if (webhook.failsClosed) graph.add(task, { type: 'registration', what, on }, backend.all);
  else graph.add(task, { type: 'answer', what, on, webhook }, backend.all);
  for (const each of backend.direct) graph.add(task, { type: 'object', what: describe(each.ref), on: each });
}
