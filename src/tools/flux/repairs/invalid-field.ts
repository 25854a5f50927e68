import { listed } from '../../../base/words.ts';
import { describeManifest, setField } from '../../../edit/edits.ts';
import { decline, type Edit, type Repair, single } from '../../../edit/repair.ts';
import { keyOf, keyOfManifest, type Manifest, refOf } from '../../../kube/object.ts';
import { dotted } from '../../../kube/schema/violation.ts';
import { type FieldPath, type Json, valueAt } from '../../../repo/json.ts';
import type { Problem } from '../../../rules/index.ts';
import { isA, KUSTOMIZATION, sourceRefAt } from '../api.ts';
import { referenceTo } from '../rewrite/sibling.ts';
import { type FluxUnit, kustomizationOf, specOf } from '../rewrite/units.ts';

function rejectedIn({ rule, unit, objects: [ref] }: Problem): Manifest | undefined {
  return rule === 'invalid-object' && ref
    ? unit?.manifests.find((each) => keyOfManifest(each) === keyOf(ref))
    : undefined;
}

/** A required field is copied from the Kustomization that applies the object. No value is invented. */
export const addRequiredField: Repair = (problem) => {
  const manifest = rejectedIn(problem);
  const parent = kustomizationOf(problem.unit);
  const fields =
    problem.defect?.fields?.filter((field) => (valueAt(manifest?.object, ...field) ?? null) === null) ?? [];
  if (!manifest || !parent || fields.length === 0) return [];
  const names = listed(fields.map((field) => field.slice(1).join('.')));
  const reason = `Give ${describeManifest(manifest)} the ${names} of ${parent.ref.name}, which applies it, because Flux has no default.`;
  const copy = (field: FieldPath): Edit => setField(manifest, field, inherited(manifest, parent, field));
  return [() => single(reason, fields.map(copy))];
};

function inherited({ object }: Manifest, parent: FluxUnit, field: FieldPath): Json {
  const name = field.slice(1).join('.');
  const isCopied = name === 'interval' || (isA(KUSTOMIZATION, object) && (name === 'prune' || name === 'sourceRef'));
  const value = isCopied ? specOf(parent, name) : undefined;
  if (value === undefined) decline(`nothing in the repository says what ${dotted(field)} should be`);
  const source = name === 'sourceRef' && sourceRefAt(parent.manifest.object, 'spec', name);
  return source ? { kind: source.kind, ...referenceTo(source, refOf(object)) } : value;
}
