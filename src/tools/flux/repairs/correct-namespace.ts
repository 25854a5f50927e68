import { removeField, setField } from '../../../edit/edits.ts';
import { type EditSet, type Intent, type Repair, single } from '../../../edit/repair.ts';
import { describe } from '../../../kube/object.ts';
import { valueAt } from '../../../repo/json.ts';
import { isKustomization, isKustomizationOrRelease } from '../rewrite/units.ts';

/** A health check has a namespace that its kind does not take, or lacks one that it needs. */
export const correctHealthCheck: Repair = ({ rule, unit, defect }) => {
  const { suggestion, fields: [field] = [] } = defect ?? {};
  if (rule !== 'endless-wait' || !field?.includes('healthChecks') || !isKustomization(unit)) return [];
  const { manifest, title } = unit;
  const removal = `Take the namespace out of a health check of ${title}, because that kind has none.`;
  if (valueAt(manifest.object, ...field)) return [() => single(removal, [removeField(manifest, field)])];
  const reason = `Name namespace ${suggestion} in a health check of ${title}, because Flux gives it no default.`;
  return suggestion ? [() => single(reason, [setField(manifest, field, suggestion)])] : [];
};

/** A dependency, source or health check names an object that lives in one other namespace. */
export const correctNamespace: Repair = ({ unit, faults = [] }, { cluster }) => {
  if (!isKustomizationOrRelease(unit)) return [];
  const changes = faults.flatMap(({ type, link: { reason } }): EditSet[] => {
    if (type !== 'absent' || !reason || !['dependency', 'source', 'health'].includes(reason.type)) return [];
    const { origin, target } = reason;
    if (origin?.path?.at(-1) !== 'name') return [];
    const meant = cluster.model.inventory.nearestObject(target);
    if (meant?.name !== target.name || !meant.namespace || meant.namespace === target.namespace) return [];
    const at = { ...origin, path: origin.path.with(-1, 'namespace') };
    const intents: Intent[] = [{ may: 'change', kind: unit.ref.kind, name: unit.ref.name, field: ['spec'] }];
    if (reason.type === 'source') intents.push({ may: 'appear', unit: unit.title });
    const why = `Make ${unit.title} name ${describe(meant)}, because there is none in ${target.namespace}.`;
    return [{ reason: why, edits: [{ type: 'set', at, value: meant.namespace }], intents }];
  });
  return changes.length > 0 ? [() => ({ changes })] : [];
};
