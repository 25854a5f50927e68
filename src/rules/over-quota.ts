import escapeStringRegexp from 'escape-string-regexp';
import { groupBy, uniqueBy } from '../base/collections.ts';
import { plural } from '../base/words.ts';
import { isInEveryNamespace } from '../kube/built-in.ts';
import { claimsMadeFor } from '../kube/claims.ts';
import type { KubeObject } from '../kube/object.ts';
import {
  describe,
  groupKind,
  hasHookAnnotation,
  keyOf,
  namespaceOf,
  originOf,
  refOf,
  withGroup,
} from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import { exceededQuota, exceeds, limitsOf, type Usage, usageOf } from '../kube/quota.ts';
import { CAN_NEVER, claim, IS } from '../model/claim.ts';
import { either } from '../model/help.ts';
import { type Applied, type Inventory, isWritten } from '../model/inventory.ts';
import type { Doubt } from '../model/types.ts';
import { isActive } from '../model/units.ts';
import type { FieldPath, Json } from '../repo/json.ts';
import { textAt } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import { doubtFromGuess } from './doubts.ts';
import {
  comesBefore,
  isInForceFor,
  isOnlyCopy,
  mutatorOf,
  refusedAtOnce,
  stalled,
  unseenSupplierOf,
} from './evidence.ts';
import { type Diagnosis, defineRule, type RuleInput, severityOf } from './rule.ts';
import { bySeverity } from './severity.ts';

export const overQuota = defineRule({
  id: 'over-quota',
  summary: 'Claims, Services or other counted objects need more than a ResourceQuota allows',
  *check(input) {
    const { inventory } = input.model;
    const quotas = inventory.ofKind('ResourceQuota').filter((each) => isOnlyCopy(input, each));
    if (quotas.length === 0) return;
    const byNamespace = groupBy(inventory.all.filter(isWritten), ({ manifest }) => inventory.refOf(manifest).namespace);
    for (const quota of quotas) {
      const namespace = namespaceOf(quota.manifest.object);
      if (!namespace || isOpaque(namespace)) continue;
      const objects = (byNamespace.get(namespace) ?? []).filter((each) => isOnlyCopy(input, each));
      const charges = groupBy(
        objects.flatMap((each) => chargesOf(inventory, each)),
        ({ key }) => key,
      );
      const found = limitsOf(quota.manifest.object).flatMap(([key, hard]) =>
        excessesOf(input, { quota, key, hard }, charges.get(key) ?? []),
      );
      // An object may be over several limits of one quota, and its gravest finding is enough.
      yield* uniqueBy(
        found.toSorted((left, right) => bySeverity(severityOf(left), severityOf(right))),
        ({ objects }) => objects.map(keyOf).join(),
      );
    }
  },
});

interface Limit {
  readonly quota: Applied;
  readonly key: string;
  readonly hard: Json | undefined;
}

interface Charge extends Usage {
  readonly applied: Applied;
  /** What the API server receives: the object itself, or a claim of that StatefulSet. */
  readonly created: KubeObject;
  readonly resource: string;
  readonly origin: Origin;
}

const isIndirect = ({ applied, created }: Charge): boolean => created !== applied.manifest.object;

const MOST_LABELS = 4;

/** Pods are for `pod-refused` to judge, and what every namespace has is only updated. */
function chargesOf(inventory: Inventory, applied: Applied): Charge[] {
  const { manifest } = applied;
  const { object } = manifest;
  const type = groupKind(object);
  if (type === 'Pod' || isInEveryNamespace(type, object.metadata.name)) return [];
  const charged = (created: KubeObject, at: FieldPath): Charge[] => {
    const resource = withGroup(inventory.pluralOf(created), created);
    return usageOf(created, resource).map((usage) => {
      const origin = originOf(manifest, ...at, ...(usage.path ?? ['metadata', 'name']));
      return { ...usage, applied, created, resource, origin };
    });
  };
  const claims = claimsMadeFor(object).filter(({ claim }) => inventory.find(refOf(claim)).length === 0);
  return [...charged(object, []), ...claims.flatMap(({ claim, path }) => charged(claim, path))];
}

/** It is applied for certain, and nothing deletes it to make room. */
function isLasting({ applied: { manifest, step } }: Charge): boolean {
  const { object } = manifest;
  const isSure = isActive(step.unit) && !(step.unit.doubt ?? step.doubt ?? manifest.doubt);
  return isSure && object.kind !== 'Job' && !hasHookAnnotation(object);
}

/** Each object that is over the limit alone, or else the objects that are over it together. */
function excessesOf(input: RuleInput, limit: Limit, charges: readonly Charge[]): Diagnosis[] {
  const judged = (group: readonly Charge[]): Diagnosis[] => {
    const total = group.reduce((sum, { amount }) => sum + amount, 0);
    return exceeds(total, limit.hard) ? diagnosisOf(input, limit, group) : [];
  };
  const alone = [...groupBy(charges, ({ applied }) => applied).values()].flatMap(judged);
  if (alone.length > 0) return alone;
  const lasting = charges.filter(isLasting);
  const written = judged(lasting.filter((each) => !isIndirect(each)));
  return written.length > 0 ? written : judged(lasting);
}

/** What was created before the quota counts too, so the last of the group is refused if any one comes after it. */
function diagnosisOf(input: RuleInput, { quota, key, hard }: Limit, group: readonly Charge[]): Diagnosis[] {
  const members = uniqueBy(group, ({ applied }) => applied).filter(({ applied }) => applied !== quota);
  const late = members.findLast(({ applied }) => isInForceFor(input, quota, applied));
  const blamed = late ?? members.findLast(({ applied }) => !comesBefore(input, applied.step, quota.step));
  if (!blamed) return [];
  const { applied, created, resource, origin } = blamed;
  const others = members.filter((each) => each !== blamed);
  const [name, limiter] = [applied, quota].map(({ manifest }) => describe(refOf(manifest.object)));
  const doubt = applied.step.doubt ?? quota.step.doubt ?? quota.step.unit.doubt ?? doubtAbout(input, blamed, group);
  const outcome = isIndirect(blamed)
    ? stalled(input, applied, doubt ?? (late ? undefined : 'the claim may be created before that quota is in force'))
    : refusedAtOnce(input, applied, !!late, doubt);
  const fate = isIndirect(blamed) ? claim`${CAN_NEVER} create all its claims` : claim`${IS} refused`;
  const excess = others.length > 0 ? `together with ${plural(others.length, 'other object')} it is` : 'it is';
  const race = late || isIndirect(blamed) ? '' : ', unless it is applied first';
  const refusal = exceededQuota(quota.manifest.object, '');
  return [
    {
      ...outcome,
      message: claim`${name} ${fate}${race}: ${excess} over ${key}=${String(hard)} of ${limiter}`,
      origin,
      label: `this counts towards ${key}`,
      related: [
        { origin: originOf(quota.manifest, 'spec', 'hard', key), label: 'the limit is set here' },
        ...others.slice(0, MOST_LABELS).map((each) => ({ origin: each.origin, label: 'this counts too' })),
      ],
      cause: others.length > 0 ? 'The API server refuses whichever of them no longer fits.' : undefined,
      clusterError: `${resource} "${others.length > 0 || isIndirect(blamed) ? '...' : created.metadata.name}" is forbidden: ${refusal}${key}=...`,
      symptom: new RegExp(`${escapeStringRegexp(refusal)}(\\S*,)?${escapeStringRegexp(key)}=`),
      help: either(
        `raise ${key} of ${limiter}`,
        key === 'services.nodeports' &&
          'set `allocateLoadBalancerNodePorts: false` on a LoadBalancer that needs no node port',
        'ask for less, if no cluster has these objects yet',
      ),
    },
  ];
}

function doubtAbout(input: RuleInput, blamed: Charge, group: readonly Charge[]): Doubt | undefined {
  const { inventory } = input.model;
  const sets = new Set(group.filter(isIndirect).map(({ applied }) => applied.manifest.object.metadata.name));
  if (sets.size > 0 && group.some(({ applied }) => applied !== blamed.applied))
    return 'which of them is refused depends on the order, and nothing may wait for that one';
  const scaler = inventory.all.find(({ manifest: { object } }) =>
    sets.has(textAt(object, 'spec', 'scaleTargetRef', 'name') ?? ''),
  );
  if (scaler) return `${describe(refOf(scaler.manifest.object))} may lower its replicas`;
  if (unseenSupplierOf(input, refOf(blamed.created)).isExpected) return 'it may be on the cluster before the quota is';
  // A webhook can change a size, a class or a type, but not that the object counts.
  return blamed.path ? mutatorOf(input, blamed.created) : doubtFromGuess(input.model, 'start');
}
