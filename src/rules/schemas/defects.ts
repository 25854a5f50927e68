// Weighs an object's violations by how its tool sends it: refused, dropped or harmless.

import { describe, refOf } from '../../kube/object.ts';
import { dotted, effectOf, type Violation } from '../../kube/schema/violation.ts';
import { claim, HAS } from '../../model/claim.ts';
import type { Applied, Defined } from '../../model/inventory.ts';
import type { Defect, Doubt } from '../../model/types.ts';
import { droppedField } from '../dropped-field.ts';
import { alsoWrong, placesOf, rejection, withoutSecretValue, wordsFor } from '../invalid-object.ts';
import { stuck } from '../rule.ts';
import type { Delivery } from './delivery.ts';
import type { SchemaDoubts } from './doubts.ts';

export interface Judged extends Applied {
  readonly delivery: Delivery;
  /** Of a custom resource. */
  readonly crd?: Defined;
  readonly violations: readonly Violation[];
}

interface Weighed {
  readonly violation: Violation;
  readonly doubt?: Doubt;
}

/** One defect for all that gets an object refused, or else one for the fields that it loses. */
export function violationDefects(judged: Judged, doubts: SchemaDoubts): Defect[] {
  const { delivery, crd, manifest } = judged;
  // Most lists of a built-in kind are replaced whole, so not even a patch may leave out a field of an entry.
  const isPartial = judged.violations.some(
    ({ type, path }) =>
      type === 'missing' && (crd || path.at(-1) === 'image' || path.every((key) => typeof key === 'string')),
  );
  const counts = ({ type }: Violation): boolean =>
    type === 'repeated-key'
      ? !!delivery.rereadError
      : !(['missing', 'invalid', 'rule'].includes(type) && isPartial && doubts.isPatch(judged));
  const refused: Weighed[] = [];
  const dropped: Weighed[] = [];
  const labels = judged.violations.filter((violation) => delivery.relabels && isMistypedLabel(violation));
  for (const found of judged.violations.filter((each) => counts(each) && !labels.includes(each))) {
    const violation = withoutSecretValue(manifest, found);
    const effects = delivery.modes.map((mode) => effectOf(violation, mode));
    const doubt = doubts.about(violation, judged, crd, isPartial);
    if (effects.includes('refused'))
      refused.push({
        violation,
        doubt: doubt ?? (effects.every((each) => each === 'refused') ? undefined : delivery.doubt),
      });
    else if (effects.includes('dropped')) dropped.push({ violation, doubt });
  }
  // A misspelt field may be why another is missing.
  const misspelt = refused.some(({ violation }) => violation.type === 'missing') ? dropped : [];
  const certain = refused.filter(({ doubt }) => !doubt);
  const [first, ...rest] = certain.length > 0 ? certain : refused;
  if (first) return [refusal(judged, first, [...rest, ...misspelt])];
  const [lost, ...others] = dropped;
  return [...(lost ? [loss(judged, lost, others)] : []), ...labels.slice(0, 1).map((each) => labelLoss(judged, each))];
}

const isMistypedLabel = ({ type, path }: Violation): boolean =>
  type === 'mistyped' && path[0] === 'metadata' && path[1] === 'labels';

function labelLoss({ manifest, step, crd }: Judged, violation: Violation): Defect {
  const { reason, help } = wordsFor(violation);
  return {
    ...stuck(droppedField, step.unit, [manifest]),
    ...placesOf(manifest, [violation], crd?.manifest),
    outcome: 'silent',
    message: `${describe(refOf(manifest.object))} may lose its labels: ${reason}`,
    cause: `${step.unit.title} cannot read the labels, puts its own in their place, and nothing fails.`,
    help,
  };
}

function refusal(judged: Judged, { violation, doubt }: Weighed, others: readonly Weighed[]): Defect {
  const { manifest, step, delivery, crd } = judged;
  const mode = delivery.modes.find((each) => effectOf(violation, each) === 'refused');
  const rest = others.map((each) => each.violation);
  const defect = { ...rejection(step.unit, manifest, [violation, ...rest], { mode, crd: crd?.manifest }), doubt };
  if (violation.type !== 'repeated-key') return defect;
  return {
    ...defect,
    cause: `${step.unit.title} cannot read it, however often it is tried.${alsoWrong(rest)}`,
    clusterError: `${delivery.rereadError}: mapping key "${violation.path.at(-1)}" already defined`,
  };
}

function loss({ manifest, step, crd }: Judged, { violation, doubt }: Weighed, others: readonly Weighed[]): Defect {
  const rest = others.map((each) => each.violation);
  return {
    ...stuck(droppedField, step.unit, [manifest]),
    ...placesOf(manifest, [violation, ...rest], crd?.manifest),
    outcome: 'silent',
    doubt,
    message: claim`${dotted(violation.path)} of ${describe(refOf(manifest.object))} ${HAS} no effect: there is no such field`,
    cause: `The field is dropped on its way to the cluster, and nothing fails.${alsoWrong(rest)}`,
    help: wordsFor(violation).help,
  };
}
