import escapeStringRegexp from 'escape-string-regexp';
import { groupBy } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import { platformNamed } from '../catalog/platforms/index.ts';
import { podCreatedBy } from '../kube/admission-policy.ts';
import type { KubeObject } from '../kube/object.ts';
import { describe, labelOf, namespaceOf, namespaceRef, originOf, refOf } from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import { podOf, podTemplatePath } from '../kube/pod.ts';
import { violationsOf } from '../kube/pod-security.ts';
import { quotaRefusalOf } from '../kube/quota.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import type { Applied } from '../model/inventory.ts';
import { isOutlined, isWritten } from '../model/inventory.ts';
import { isDeclared } from '../model/preinstalled.ts';
import type { Doubt } from '../model/types.ts';
import type { FieldPath, JsonObject } from '../repo/json.ts';
import { listAt, objectAt, textAt, textsAt } from '../repo/json.ts';
import {
  comesBefore,
  isInForceFor,
  isOnlyCopy,
  mutatorOf,
  stalled,
  unseenSupplierOf,
  waiterFor,
  workloadsOf,
} from './evidence.ts';
import type { Diagnosis, RuleInput } from './rule.ts';
import { defineRule } from './rule.ts';
export const podRefused = defineRule({
  id: 'pod-refused',
  summary: "Pod Security, a quota or a limit range refuses a workload's Pods",
  *check(input) {
    for (const [namespace, workloads] of groupBy(workloadsOf(input.model), ({ manifest }) =>
      namespaceOf(manifest.object),
    )) {
      if (!namespace || isOpaque(namespace)) continue;
      const gates = [podSecurityIn, quotasIn, prioritiesIn].flatMap((gateIn) => gateIn(input, namespace) ?? []);
      for (const workload of gates.length > 0 ? workloads : []) {
        const [refusal] = gates.flatMap((gate) => gate(workload) ?? []);
        if (refusal) yield diagnosisOf(input, workload, refusal);
      }
    }
  },
});

interface PodRefusal {
  /** It follows a colon. */
  readonly why: string;
  /** From the Pod's `spec`. */
  readonly path: FieldPath;
  readonly serverError: string;
  readonly help: string;
  /** The object that sets the rule, and where. */
  readonly rule?: { readonly source: Applied; readonly path: FieldPath };
  /** The Pod may get in before the rule is in force. */
  readonly isLate?: boolean;
  readonly doubt?: Doubt;
}

type Gate = (workload: Applied) => PodRefusal | undefined;

const specOf = ({ manifest }: Applied): JsonObject => objectAt(podOf(manifest.object), 'spec');

function diagnosisOf(input: RuleInput, workload: Applied, refusal: PodRefusal): Diagnosis {
  const { manifest } = workload;
  const { object } = manifest;
  const { why, path, serverError, help, rule, isLate } = refusal;

  const doubt =
    refusal.doubt ??
    rule?.source.step.doubt ??
    (isLate ? 'the Pod may be created before that rule is in force' : undefined) ??
    mutatorOf(input, podCreatedBy(object));
  const start = stalled(input, workload, doubt);
  const name = escapeStringRegexp(object.metadata.name);
  return {
    ...start,
    // A bare Pod is refused as it is applied, whether or not anything waits for it.
    outcome: object.kind === 'Pod' ? 'stuck' : start.outcome,
    message: claim`${describe(refOf(object))} ${CAN_NEVER} create a Pod: ${why}`,
    origin: originOf(manifest, ...(podTemplatePath(object) ?? []), 'spec', ...path),
    label: 'the Pod is refused for this',
    related: rule ? [{ origin: originOf(rule.source.manifest, ...rule.path), label: 'the rule is set here' }] : [],
    clusterError: serverError,
    symptom: new RegExp(
      `"${name}(-[\\w-]+)?" is (forbidden: (violates|(failed|exceeded|insufficient) quota|m..imum)|invalid: .{0,80}resources)`,
    ),
    help,
  };
}

const ENFORCE = 'pod-security.kubernetes.io/enforce';

function podSecurityIn(input: RuleInput, namespace: string): Gate | undefined {
  const { inventory, platform } = input.model;
  const copies = inventory.find(namespaceRef(namespace));
  const labelled = copies.filter(({ manifest }) => labelOf(manifest.object, ENFORCE));
  const [source] = labelled;
  const levels = new Set(labelled.map(({ manifest }) => labelOf(manifest.object, ENFORCE)));
  const defaults = platformNamed(platform)?.podSecurity;
  if (levels.size > 1 || defaults?.exempt.includes(namespace)) return undefined;
  const level = source ? labelOf(source.manifest.object, ENFORCE) : defaults?.level;
  if (!level || level === 'privileged') return undefined;
  const unseen = unseenSupplierOf(input, namespaceRef(namespace));
  const isPreinstalled = isDeclared(input.model.preinstalled, { type: 'namespace', target: namespaceRef(namespace) });
  if (!source) {
    const isUnlabelled = copies.length > 0 && copies.every(isWritten) && !isPreinstalled;
    if (!isUnlabelled || input.survey.mentioning(defaults?.setting ?? '').length > 0) return undefined;
  }
  const version = (source && labelOf(source.manifest.object, `${ENFORCE}-version`)) ?? 'latest';
  if (isOpaque(version)) return undefined;
  const minor = Number(/^v1\.(\d+)$/.exec(version)?.[1] ?? Number.POSITIVE_INFINITY);
  const unlabelled = copies.filter((each) => !labelled.includes(each));
  const existsUnlabelled = unlabelled.length > 0 || isPreinstalled;
  const isContested = unlabelled.some(({ manifest }) => !manifest.generated);
  const doubtOfLabel =
    (isContested ? 'another copy of the Namespace may remove the label' : undefined) ??
    (namespace === 'kube-system' ? 'many distributions exempt kube-system' : unseen.doubt);
  return (workload) => {
    const found = violationsOf(specOf(workload), level, minor).filter(
      ({ isOmission }) => !isOmission || !isOutlined(workload),
    );
    const first = found.find(({ isOmission }) => !isOmission) ?? found[0];
    if (!first) return undefined;
    const reasons = found.map(({ reason }) => reason);
    return {
      path: first.path,
      why: `namespace ${namespace} enforces the ${level} level, which forbids ${listed(reasons)}`,
      serverError: `violates PodSecurity "${level}:${version}": ${reasons[0]}`,
      help: `change the Pod, or if it needs this, label namespace ${namespace} \`${ENFORCE}: ${violationsOf(specOf(workload), 'baseline', minor).length > 0 ? 'privileged' : 'baseline'}\``,
      rule: source && { source, path: ['metadata', 'labels', ENFORCE] },
      isLate: !!source && existsUnlabelled && !labelled.some(({ step }) => comesBefore(input, step, workload.step)),
      doubt: source ? doubtOfLabel : `${level} is only the default of ${platform}, which its machine config may change`,
    };
  };
}

const inNamespaceOf = ({ model }: RuleInput, kind: string, namespace: string): Applied[] =>
  model.inventory.ofKind(kind).filter(({ manifest }) => namespaceOf(manifest.object) === namespace);

function quotasIn(input: RuleInput, namespace: string): Gate | undefined {
  const [quotas = [], ranges = []] = ['ResourceQuota', 'LimitRange'].map((kind) =>
    inNamespaceOf(input, kind, namespace),
  );
  const all = [...quotas, ...ranges];
  if (all.length === 0 || !all.every((each) => isOnlyCopy(input, each))) return undefined;
  const objectsOf = (some: Applied[]): KubeObject[] => some.map(({ manifest }) => manifest.object);
  return (workload) => {
    const refusal = isOutlined(workload)
      ? undefined
      : quotaRefusalOf(specOf(workload), objectsOf(quotas), objectsOf(ranges));
    const source = all.find(({ manifest }) => manifest.object === refusal?.by);
    // What is in place only after the Pod has been awaited cannot refuse it.
    const waiter = source && waiterFor(input, workload.manifest);
    if (!refusal || !source || (waiter && comesBefore(input, waiter.step, source.step))) return undefined;
    return {
      ...refusal,
      why: `${describe(refOf(refusal.by))} refuses it`,
      serverError: refusal.reason,
      rule: { source, path: ['spec'] },
      isLate: !isInForceFor(input, source, workload),
      doubt: unseenSupplierOf(input, { apiVersion: 'v1', kind: 'LimitRange', namespace, name: 'defaults' }).doubt,
    };
  };
}

function prioritiesIn(input: RuleInput, namespace: string): Gate | undefined {
  const { platform } = input.model;
  const { limitedPriorities: limited, ownNamespaces } = platformNamed(platform) ?? {};
  if (!limited || namespace === 'kube-system' || ownNamespaces?.test(namespace)) return undefined;
  const quotas = inNamespaceOf(input, 'ResourceQuota', namespace);
  return (workload) => {
    const name = textAt(specOf(workload), 'priorityClassName') ?? '';
    const covers = (quota: Applied): boolean =>
      isOutlined(quota) ||
      listAt(quota.manifest.object, 'spec', 'scopeSelector', 'matchExpressions').some(
        (each) =>
          textAt(each, 'scopeName') === 'PriorityClass' &&
          (textAt(each, 'operator') !== 'In' || textsAt(each, 'values').includes(name)),
      );
    if (!limited.includes(name) || isOutlined(workload) || quotas.some(covers)) return undefined;
    return {
      why: `${platform} admits the priority class ${name} only in a namespace with a ResourceQuota for it`,
      path: ['priorityClassName'],
      serverError: 'insufficient quota to match these scopes',
      help: `add a ResourceQuota to namespace ${namespace} whose scopeSelector has PriorityClass In [${name}]`,
      doubt: `that is how ${platform} sets up its API server, which we cannot see`,
    };
  };
}
