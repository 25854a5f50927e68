// Orders that the API server does not insist on, but that change the result. Each gives way to a real need.

import { annotationOf, describe, groupKind, groupOf, type ObjectRef } from '../../kube/object.ts';
import { podReferences, podTemplatePath } from '../../kube/pod.ts';
import { RBAC_GROUP } from '../../kube/rbac.ts';
import { referenceIn } from '../../model/admission.ts';
import { textAt } from '../../repo/json.ts';
import type { TaskGraph } from './graph.ts';
import type { ApplyTask } from './types.ts';

export function addPreferences(graph: TaskGraph, tasks: readonly ApplyTask[]): void {
  for (const task of tasks) {
    const earlier = [podInputs, limits, boundRole, tokenAccount, defaultIngressClass, policyInputs];
    for (const on of new Set(earlier.flatMap((rule) => rule(task, graph)))) {
      graph.prefer(task, { type: 'order', what: describe(on.ref), on });
    }
  }
}

function named(graph: TaskGraph, ref: Omit<ObjectRef, 'name'>, name: string | undefined): ApplyTask[] {
  const found = name && graph.find({ ...ref, name });
  return found ? [found] : [];
}

/** In an update, a Pod that starts first would run with the old ConfigMap or Secret. */
function podInputs({ manifest, ref }: ApplyTask, graph: TaskGraph): ApplyTask[] {
  if (!podTemplatePath(manifest.object)) return [];
  return podReferences(manifest.object).flatMap((reference) => graph.find(referenceIn(ref.namespace, reference)) ?? []);
}

/** Defaults and quotas hold only for Pods and claims that are created after them. */
function limits({ manifest, ref }: ApplyTask, graph: TaskGraph): ApplyTask[] {
  if (!podTemplatePath(manifest.object) && groupKind(ref) !== 'PersistentVolumeClaim') return [];
  const all = [...graph.ofKind('LimitRange'), ...graph.ofKind('ResourceQuota')];
  return all.filter((limit) => limit.ref.namespace === ref.namespace);
}

/** Only a cluster administrator may bind a role that does not exist yet. */
function boundRole({ manifest, ref }: ApplyTask, graph: TaskGraph): ApplyTask[] {
  if (groupOf(ref.apiVersion) !== RBAC_GROUP) return [];
  const kind = textAt(manifest.object, 'roleRef', 'kind') ?? '';
  return named(graph, { ...ref, kind }, textAt(manifest.object, 'roleRef', 'name'));
}

/** A controller deletes a token whose ServiceAccount is missing. */
function tokenAccount({ manifest, ref }: ApplyTask, graph: TaskGraph): ApplyTask[] {
  if (groupKind(ref) !== 'Secret') return [];
  const account = annotationOf(manifest.object, 'kubernetes.io/service-account.name');
  return named(graph, { ...ref, kind: 'ServiceAccount' }, account);
}

/** An Ingress gets the default class when it is created, or never. */
function defaultIngressClass({ manifest, ref }: ApplyTask, graph: TaskGraph): ApplyTask[] {
  if (groupKind(ref) !== 'networking.k8s.io/Ingress' || textAt(manifest.object, 'spec', 'ingressClassName')) return [];
  return graph.ofKind('networking.k8s.io/IngressClass');
}

/** A bound policy refuses all that it matches while its parameters are missing. */
function policyInputs({ manifest, ref }: ApplyTask, graph: TaskGraph): ApplyTask[] {
  if (groupKind(ref) !== 'admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding') return [];
  const policyName = textAt(manifest.object, 'spec', 'policyName');
  return named(graph, { ...ref, kind: 'ValidatingAdmissionPolicy' }, policyName).flatMap((policy) => {
    const field = (name: string): string => textAt(policy.manifest.object, 'spec', 'paramKind', name) ?? '';
    const wanted = textAt(manifest.object, 'spec', 'paramRef', 'name');
    const parameters = graph.ofKind(groupKind({ apiVersion: field('apiVersion'), kind: field('kind') }));
    return [policy, ...parameters.filter((each) => !wanted || each.ref.name === wanted)];
  });
}
