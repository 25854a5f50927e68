// Judges each object that a unit writes against the schema that the cluster has for it by then.

import { remember } from '../../base/collections.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { groupKind, keyOf, refOf, versionOf } from '../../kube/object.ts';
import { builtInViolations } from '../../kube/schema/built-in/index.ts';
import { customViolations, schemaFor } from '../../kube/schema/custom.ts';
import type { Violation } from '../../kube/schema/violation.ts';
import type { Applied, Defined } from '../../model/inventory.ts';
import { isCutDown, isWritten } from '../../model/inventory.ts';
import type { Defect } from '../../model/types.ts';
import type { JsonObject } from '../../repo/json.ts';
import { invalidObject } from '../invalid-object.ts';
import { oversizedObject } from '../oversized-object.ts';
import type { SolvedCluster } from '../situation.ts';
import { unsetVariable } from '../unset-variable.ts';
import { type Judged, violationDefects } from './defects.ts';
import type { DeliveryOf } from './delivery.ts';
import { SchemaDoubts } from './doubts.ts';
import { nodePortDefects } from './node-ports.ts';

// Clusters share most of their objects.
const ofBuiltIns = new WeakMap<KubeObject, readonly Violation[]>();
const ofResources = new WeakMap<JsonObject, WeakMap<KubeObject, Promise<Violation[]>>>();

export async function refusalsIn(cluster: SolvedCluster, deliveryOf: DeliveryOf): Promise<Defect[]> {
  const { inventory, defects } = cluster.model;
  const doubts = new SchemaDoubts(cluster.model);
  const reported = new Set(
    defects.flatMap(({ rule, objects, unit }) =>
      [invalidObject, oversizedObject, unsetVariable].some(({ id }) => id === rule.id)
        ? objects.map(keyOf).filter((key) => !unit.ref || key !== keyOf(unit.ref))
        : [],
    ),
  );
  // A defect may name the object as it is written, before a tool gives it a namespace.
  const isReported = ({ object }: Manifest): boolean =>
    reported.size > 0 &&
    [refOf(object), { ...refOf(object), namespace: undefined }].some((ref) => reported.has(keyOf(ref)));
  const found: Defect[] = [];
  for (const applied of inventory.all.filter(isWritten)) {
    const { manifest, step } = applied;
    // What is sent of an encrypted object is not what we read.
    if ((isWhole(applied) && manifest.object.sops) || isReported(manifest)) continue;
    const delivery = deliveryOf(step.unit, manifest);
    if (!delivery) continue;
    const own = manifest.inspection?.violations ?? (isWhole(applied) ? ownViolations(manifest.object) : []);
    const { violations = [], crd } = isBuiltInGroup(manifest.object.apiVersion)
      ? {}
      : await againstCrds(cluster, applied);
    if (own.length + violations.length === 0) continue;
    const judged: Judged = { ...applied, delivery, crd, violations: [...own, ...violations] };
    found.push(...violationDefects(judged, doubts));
  }
  return [...found, ...nodePortDefects(cluster.model)];
}

/** What a chart renders is cut down, and a patch may have changed it since. */
const isWhole = (applied: Applied): boolean => !applied.manifest.inspection && !isCutDown(applied);

function ownViolations(object: KubeObject): readonly Violation[] {
  return remember(ofBuiltIns, object, () => builtInViolations(object) ?? []);
}

/** An object is refused only if every copy of its CRD that can be there by then refuses it. */
async function againstCrds(
  { model, solution }: SolvedCluster,
  applied: Applied,
): Promise<{ violations?: readonly Violation[]; crd?: Defined }> {
  const { object, inspection } = applied.manifest;
  const copies = (model.inventory.definitions.get(groupKind(object)) ?? []).filter(({ definition }) =>
    definition.served.includes(versionOf(object.apiVersion)),
  );
  if (copies.length === 0 || !(inspection?.fields || isWhole(applied))) return {};
  const { apiVersion, kind, metadata } = object;
  const sent = inspection?.fields ? { ...inspection.fields, apiVersion, kind, metadata } : object;
  const results = [];
  for (const crd of copies) {
    const schema = schemaFor(crd.manifest, apiVersion);
    const known = schema && remember(ofResources, schema, () => new WeakMap());
    const violations = schema && known ? await remember(known, sent, () => customViolations(sent, schema)) : [];
    results.push({ crd, violations });
  }
  if (results.every(({ violations }) => violations.length === 0)) return {};
  const isInTime = results.length > 1 ? solution.possibleBefore(applied.step) : () => true;
  const [first, ...others] = results.filter(({ crd }) => crd.step.unit === applied.step.unit || isInTime(crd.step));
  const isSame = (one: Violation, other: Violation): boolean =>
    one.type === other.type && one.path.join() === other.path.join();
  return {
    crd: first?.crd,
    violations: first?.violations.filter((one) =>
      others.every(({ violations }) => violations.some((other) => isSame(one, other))),
    ),
  };
}
