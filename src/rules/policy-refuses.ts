import escapeStringRegexp from 'escape-string-regexp';
import { groupBy, uniqueBy } from '../base/collections.ts';
import { type Creation, denialOf, matchesCreation, podCreatedBy } from '../kube/admission-policy.ts';
import {
  describe,
  groupKind,
  type KubeObject,
  keyOf,
  namespaceRef,
  type ObjectRef,
  originOf,
  refOf,
} from '../kube/object.ts';
import { isOpaqueRef } from '../kube/opaque.ts';
import { runsPods } from '../kube/pod.ts';
import { selects } from '../kube/selector.ts';
import { CAN_NEVER, claim, IS } from '../model/claim.ts';
import type { Help } from '../model/help.ts';
import { either } from '../model/help.ts';
import { type Applied, isCutDown, isWritten } from '../model/inventory.ts';
import type { Doubt, Label } from '../model/types.ts';
import { listAt, objectAt, textAt, textsAt, valueAt } from '../repo/json.ts';
import { comesBefore, isInForceFor, mutatorOf, refusedAtOnce, stalled, unseenSupplierOf } from './evidence.ts';
import { type Diagnosis, defineRule, type RuleInput } from './rule.ts';
export const POLICY_BINDING = 'admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding';

export const policyRefuses = defineRule({
  id: 'policy-refuses',
  summary: 'A ValidatingAdmissionPolicy that is in place by then denies an object',
  *check(input) {
    const { inventory } = input.model;
    for (const binding of inventory.ofKind(POLICY_BINDING)) {
      const { apiVersion, spec } = binding.manifest.object;
      const name = textAt(spec, 'policyName') ?? '';
      const [policy, another] = inventory.find({ apiVersion, kind: 'ValidatingAdmissionPolicy', name });
      if (!policy || another || !textsAt(spec, 'validationActions').includes('Deny')) continue;
      if (listAt(policy.manifest.object, 'spec', 'matchConstraints', 'resourceRules').length === 0) continue;
      const found = inventory.all
        .filter(isWritten)
        .flatMap((applied) => diagnosisOf(input, applied, { policy, binding }) ?? []);
      for (const group of groupBy(found, ({ unit, doubt }) => `${unit?.title} ${!!doubt}`).values()) {
        const objects = uniqueBy(
          group.flatMap((each) => each.objects),
          keyOf,
        );
        yield { ...(group[0] as Diagnosis), objects };
      }
    }
  },
});

interface Bound {
  readonly policy: Applied;
  readonly binding: Applied;
}

interface PolicyRefusal {
  /** The policy, its binding and its parameters. It holds once all are there. */
  readonly sources: readonly Applied[];
  readonly message: string;
  readonly related: Label;
  readonly help: Help;
  readonly doubt?: Doubt;
}

function diagnosisOf(input: RuleInput, applied: Applied, bound: Bound): Diagnosis | undefined {
  const { manifest, step } = applied;
  const { object } = manifest;
  // No policy can block the objects that would remove it.
  if (object.kind.includes('AdmissionPolicy')) return undefined;
  const own = refusalOf(input, applied, object, bound);
  const makesPods = !own && runsPods(object) && object.kind !== 'Pod';
  const refusal = makesPods ? refusalOf(input, applied, podCreatedBy(object), bound) : own;
  const ref = input.model.inventory.refOf(manifest);
  if (!refusal || input.model.inventory.hasCopies(manifest)) return undefined;
  const { sources, message, related, help } = refusal;
  if (sources.some((each) => each.step === step || comesBefore(input, step, each.step))) return undefined;

  const isInForce = sources.every((each) => isInForceFor(input, each, applied));
  const doubt = [applied, ...sources].map((each) => each.step.doubt).find(Boolean) ?? refusal.doubt;
  const [policy, binding] = [bound.policy, bound.binding].map((each) => each.manifest.object.metadata.name);
  const denied = `ValidatingAdmissionPolicy '${policy}' with binding '${binding}' denied request`;
  const outcome = makesPods
    ? stalled(
        input,
        applied,
        doubt ?? (isInForce ? undefined : 'the Pod may be created before that policy is in force'),
      )
    : refusedAtOnce(input, applied, isInForce, doubt);
  return {
    ...outcome,
    message: makesPods
      ? claim`${describe(ref)} ${CAN_NEVER} create a Pod: ValidatingAdmissionPolicy ${policy} refuses it`
      : claim`${describe(ref)} ${IS} refused by ValidatingAdmissionPolicy ${policy}${isInForce ? '' : ', unless it is applied first'}`,
    origin: originOf(manifest, 'kind'),
    label: makesPods ? 'the policy denies its Pods' : 'the policy denies its creation',
    related: [related],
    clusterError: `"${ref.name}${makesPods ? '-...' : ''}" is forbidden: ${denied}: ${message}`.trim(),
    symptom: new RegExp(escapeStringRegexp(denied)),
    help,
  };
}

/** `object` is what `applied` sends to the API server: itself, or its Pod. */
function refusalOf(input: RuleInput, applied: Applied, object: KubeObject, bound: Bound): PolicyRefusal | undefined {
  const { inventory } = input.model;
  const scope = inventory.scopeOf(object);
  if (!scope) return undefined;
  const ref = inventory.scoped(refOf(object));
  const namespace = inventory.requestNamespaceOf(object);
  const homes = namespace ? inventory.find(namespaceRef(namespace)) : [];
  const [home, another] = homes;
  const creation = {
    object,
    type: { apiVersion: object.apiVersion, plural: inventory.pluralOf(object), scope },
    namespaceLabels: namespace ? inventory.labelsOfNamespace(namespace) : undefined,
    namespaceObject: ref.namespace && !another && !home?.manifest.generated ? home?.manifest.object : undefined,
  };
  const matches = [
    objectAt(bound.policy.manifest.object, 'spec', 'matchConstraints'),
    objectAt(bound.binding.manifest.object, 'spec', 'matchResources'),
  ];
  if (!matches.every((match) => matchesCreation(match, creation))) return undefined;
  const refusal = evaluated(input, applied, creation, bound);
  if (!refusal) return undefined;
  const selectors = JSON.stringify(
    matches.map(({ objectSelector, namespaceSelector }) => [objectSelector, namespaceSelector]),
  );
  const hasSureLabels = !/NotIn|DoesNotExist/.test(selectors) && (homes.length < 2 || !/match/.test(selectors));
  const doubt =
    refusal.doubt ??
    (hasSureLabels ? undefined : 'a label that is added later may exempt it') ??
    mutatorOf(input, object);
  return { ...refusal, doubt };
}

function evaluated(input: RuleInput, applied: Applied, creation: Creation, bound: Bound): PolicyRefusal | undefined {
  const { policy, binding } = bound;
  const parameters = parametersOf(input, bound, input.model.inventory.scoped(refOf(creation.object)).namespace);
  if (parameters?.found.every(({ step }) => comesBefore(input, applied.step, step)))
    return lackOfParameters(input, bound, parameters);
  for (const given of parameters?.found ?? [undefined]) {
    if (given && (isCutDown(given) || input.model.inventory.hasCopies(given.manifest))) continue;
    const denial = input.evaluate && denialOf(policy.manifest.object, creation, input.evaluate, given?.manifest.object);
    if (!denial || (isCutDown(applied) && (denial.unset || denial.enumerates))) continue;
    return {
      sources: given ? [policy, binding, given] : [policy, binding],
      message: denial.message,
      related: {
        origin: originOf(policy.manifest, 'spec', 'validations', denial.index, 'expression'),
        label: given ? `this is false with ${describe(refOf(given.manifest.object))}` : 'this is false',
      },
      help: either(
        'change the object, or the policy',
        'if the policy is meant only for updates, let it pass when `oldObject == null`',
      ),
      doubt: denial.unset && `the API server or the tool may fill in or drop ${denial.unset}`,
    };
  }
  return undefined;
}

interface Parameters {
  /** Without a name where a selector picks them. */
  readonly target: ObjectRef;
  readonly found: readonly Applied[];
}

/** Undefined where the policy takes none, or its binding gives none. `namespace` is that of the judged object. */
function parametersOf(
  { model: { inventory } }: RuleInput,
  { policy, binding }: Bound,
  namespace?: string,
): Parameters | undefined {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) =>
    textAt(policy.manifest.object, 'spec', 'paramKind', key),
  );
  const reference = valueAt(binding.manifest.object, 'spec', 'paramRef');
  if (!apiVersion || !kind || !reference) return undefined;
  const name = textAt(reference, 'name') ?? '';
  const target = inventory.scoped({ apiVersion, kind, name, namespace: textAt(reference, 'namespace') ?? namespace });
  const isPicked = ({ manifest }: Applied): boolean =>
    inventory.refOf(manifest).namespace === target.namespace &&
    selects(objectAt(reference, 'selector'), objectAt(manifest.object.metadata, 'labels'));
  return { target, found: name ? inventory.find(target) : inventory.ofKind(groupKind(target)).filter(isPicked) };
}

function lackOfParameters(
  input: RuleInput,
  { policy, binding }: Bound,
  { target, found }: Parameters,
): PolicyRefusal | undefined {
  const denies =
    textAt(binding.manifest.object, 'spec', 'paramRef', 'parameterNotFoundAction') === 'Deny' &&
    textAt(policy.manifest.object, 'spec', 'failurePolicy') !== 'Ignore';
  if (!denies || isOpaqueRef(target) || unseenSupplierOf(input, target).isExpected) return undefined;
  const what = target.name ? describe(target) : `a matching ${target.kind}`;
  return {
    sources: [policy, binding],
    message: 'failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction',
    related: {
      origin: originOf(binding.manifest, 'spec', 'paramRef'),
      label: found.length > 0 ? `${what} comes only later` : `nothing creates ${what}`,
    },
    help: `apply ${what} together with the binding`,
    doubt: `${what} may be made by hand`,
  };
}
