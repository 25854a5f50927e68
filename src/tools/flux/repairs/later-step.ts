import { uniqueBy } from '../../../base/collections.ts';
import { listed } from '../../../base/words.ts';
import { isOlder } from '../../../edit/crds/versions.ts';
import { appendToField, removeField, writtenAt } from '../../../edit/edits.ts';
import { decline, type Edit, type Repair, single } from '../../../edit/repair.ts';
import { linesOf } from '../../../edit/yaml/splice.ts';
import { styleOf } from '../../../edit/yaml/style.ts';
import { originOf } from '../../../kube/object.ts';
import { chartsOf } from '../../../model/units.ts';
import { type FieldPath, itemPathsAt, listAt, textAt } from '../../../repo/json.ts';

const STEPS_SINCE = '0.53.0';

/** In a ResourceSet, objects go to a step after the one that provides their CRD. They keep their owner. */
export const laterStep: Repair = ({ unit, faults = [] }, { cluster }) => {
  const set = unit?.manifest;
  if (unit?.type !== 'flux-resource-set' || !set || !faults.some(({ type }) => type === 'cycle')) return [];
  const offenders = cluster.problems
    .flatMap((problem) => (problem.unit === unit && problem.faults) || [])
    .flatMap(({ type, link }) => (type === 'cycle' && link.role === 'need' && link.reason?.manifests) || []);
  if (offenders.length === 0) return [];
  const fields = uniqueBy(
    offenders.map(({ origin }) => origin.path?.slice(set.origin.path?.length ?? 0) ?? []),
    String,
  );
  if (fields.some((field) => field.at(-2) !== 'resources'))
    decline('its objects come from one template, which cannot be divided');
  const itemAt = (field: FieldPath): NonNullable<ReturnType<typeof writtenAt>> => {
    const at = originOf(set, ...field);
    if (/(^|\s)#/.test(linesOf(at.document?.text ?? '', at.path ?? [], styleOf(''))))
      decline('the comments among its resources would be lost');
    return writtenAt(at) ?? decline('its resources are set by a patch');
  };
  const steps = listAt(set.object, 'spec', 'steps');
  const taken = steps.map((step) => textAt(step, 'name'));
  const name = taken.includes('configure') ? `configure-${steps.length + 1}` : 'configure';
  const reason = `Move ${listed(new Set(offenders.map(({ object }) => object.kind)))} to a later step of ${unit.title}, because a step is dry-run whole before any of it is applied.`;
  const step = (title: string, members: readonly FieldPath[]): Edit =>
    appendToField(set, ['spec', 'steps'], { name: title, resources: members.map(itemAt) });
  if (steps.length > 0)
    return [() => single(reason, [step(name, fields), ...fields.map((field) => removeField(set, field))])];
  const version = chartsOf(cluster.model.units).find((chart) => chart.name === 'flux-operator')?.version;
  if (isOlder(version, STEPS_SINCE))
    decline(`steps need Flux Operator ${STEPS_SINCE}, and the cluster runs ${version}`);
  const others = itemPathsAt(set.object, 'spec', 'resources').filter(
    (field) => !fields.map(String).includes(String(field)),
  );
  return [
    () => ({
      ...single(reason, [step('install', others), step(name, fields), removeField(set, ['spec', 'resources'])]),
      next: `Steps need Flux Operator ${STEPS_SINCE} or later. With an older one the API server refuses this ResourceSet, and its objects stay as they are.`,
    }),
  ];
};
