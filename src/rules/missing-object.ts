import { groupBy } from '../base/collections.ts';
import { pluralOf } from '../kube/built-in.ts';
import { describe, keyOf, kindAndName, type Manifest, type ObjectRef, originOf, refOf } from '../kube/object.ts';
import type { PodUse } from '../kube/pod.ts';
import { CAN_NEVER, claim, WAITS } from '../model/claim.ts';
import { either } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { Origin } from '../repo/source-file.ts';
import { ofType, problemsFrom } from './from-faults.ts';
import { type Diagnosis, defineRule, type RuleInput, stuck } from './rule.ts';
import { createOrDeclare, dormantProvider, neverCreated } from './unapplied.ts';

/** Pods that wait for an object are `endless-wait`: this is about attempts that fail. */
export const missingObject = defineRule({
  id: 'missing-object',
  summary: 'A ConfigMap, Secret, ServiceAccount, issuer or store is used before it exists',
  check(input) {
    const needs = ofType(input, 'object').filter(({ fault }) => fault.link.role === 'need');
    const unmet = problemsFrom(needs, ({ fault, reason, manifest }) => {
      const { target, purpose } = reason;
      const dormant = fault.type === 'absent' ? dormantProvider(input, reason) : undefined;
      const notFound = `${target.kind === 'ServiceAccount' ? 'serviceaccount' : pluralOf(target.kind)} "${target.name}" not found`;
      const refusal =
        target.kind === 'PriorityClass' ? `no PriorityClass with name ${target.name} was found` : notFound;
      return {
        subject: describe(target),
        label: `this ${target.kind} ${fault.type === 'absent' ? 'is never created' : fault.certain ? 'does not exist yet' : 'may not exist yet'}`,
        providerLabel: 'this would create it',
        serverError:
          purpose === 'admission' ? `pods "${manifest?.object.metadata.name}" is forbidden: ${refusal}` : notFound,
        related: dormant ? [dormant] : [],
        help: fault.type === 'absent' ? (dormant?.help ?? createOrDeclare(target)) : undefined,
      };
    });
    return [...unmet, ...unhashedNames(input), ...danglingIn(input)];
  },
});

/** The API server takes a resource whose issuer or store does not exist, so only its own status shows the fault. */
function danglingIn({ model, solution }: RuleInput): Diagnosis[] {
  const reported = new Set(
    solution.faults.flatMap(({ type, link }) => (type === 'absent' && link.reason?.manifests) || []),
  );
  const open = model.dangling.flatMap(({ step, link }) => {
    const [manifest] = link.reason?.manifests ?? [];
    const isExplained = !manifest || reported.has(manifest) || model.blindSpots.likelyFor(link).length > 0;
    return link.reason && !isExplained ? { step, manifest, ...link.reason } : [];
  });
  return [...groupBy(open, ({ target }) => keyOf(target)).values()].map((users) => {
    const { step, target, origin, doubt, clusterError, symptom } = users[0] as (typeof open)[number];
    const objects = users.map(({ manifest }) => refOf(manifest.object));
    const meant = model.inventory.nearestObject(target);
    return {
      outcome: 'stuck',
      certain: true,
      // With `complete`, the config lists all that is made by hand.
      doubt: model.isComplete ? (doubt ?? step.doubt) : `${describe(target)} may be made by hand`,
      ...neverCreated(objects, target, meant),
      objects,
      unit: step.unit,
      origin,
      clusterError,
      symptom,
    };
  });
}

/** Kustomize adds a hash to a generated name, and rewrites only the references that it knows of. */
function unhashedNames({ model: { inventory }, solution }: RuleInput): Diagnosis[] {
  const generated = ['ConfigMap', 'Secret']
    .flatMap((kind) => inventory.ofKind(kind))
    .filter(({ manifest }) => manifest.generated);
  const byStem = new Map(
    generated.map(({ manifest }) => {
      const ref = refOf(manifest.object);
      return [keyOf({ ...ref, name: ref.name.replace(/-[2456789bcdfghkmt]{10}$/, '') }), manifest];
    }),
  );
  return solution.byHand.flatMap(({ step: { unit }, link: { fact, reason } }): Diagnosis[] => {
    const made = reason && solution.providersOf(fact).length === 0 && byStem.get(keyOf(reason.target));
    if (!made) return [];
    return [
      {
        outcome: 'stuck',
        certain: true,
        doubt: `${describe(reason.target)} may be made by hand`,
        message: claim`${unit.title} ${WAITS} for ever: ${describe(reason.target)} is generated under another name`,
        objects: refsOfUnits(unit),
        unit,
        origin: reason.origin,
        label: 'this name has no hash',
        related: [{ origin: made.origin, label: `this makes ${made.object.metadata.name}` }],
        help: either(
          'add a nameReference for this field under `configurations` in the kustomization',
          'set disableNameSuffixHash: true on the generator',
        ),
      },
    ];
  });
}

/** The ConfigMap or Secret that a release reads values from exists, and has none under the key that is read. */
export interface MissingValues {
  readonly target: ObjectRef;
  readonly key: string;
  readonly problem: 'absent' | 'invalid';
  readonly origin: Origin;
}

export function valuesKeyDefect(unit: Unit, { target, key, problem, origin }: MissingValues): Defect {
  const name = describe(target);
  const why = problem === 'absent' ? `${name} has no key ${key}` : `key ${key} of ${name} does not hold valid values`;
  return {
    ...stuck(missingObject, unit),
    message: claim`${unit.title} ${CAN_NEVER} install: ${why}`,
    label: 'values are read from here',
    origin,
    help: 'set valuesKey to the key that holds the values',
  };
}

/** `user` needs a hook that is deleted when the run ends. With `isAwaited`, its first Pod has started by then. */
export function deletedHookDefect(unit: Unit, hook: Manifest, user: PodUse, isAwaited: boolean): Defect {
  const [hookName, userName] = [hook, user.manifest].map(({ object }) => kindAndName(object));
  return {
    ...stuck(missingObject, unit, [hook, user.manifest]),
    outcome: isAwaited ? 'silent' : 'stuck',
    doubt: isAwaited ? undefined : 'its Pod may start in the moment before the hook is deleted',
    message: claim`${userName} ${isAwaited ? 'can start no further Pod' : claim`${CAN_NEVER} start`}: it needs ${hookName}, a hook that is deleted when it has succeeded`,
    label: 'this is gone once the run has ended',
    origin: user.origin,
    related: [{ origin: originOf(hook, 'metadata', 'annotations'), label: 'its delete policy removes it' }],
    help: `remove the delete policy from ${hookName}`,
  };
}
