// Edits to Applications and their objects, wherever they are written: a manifest, a set's template, a chart's.

import { appendToField, changeIn, describeManifest, isEditable, setField } from '../../../edit/edits.ts';
import { decline, type Edit, type EditSet, type Intent } from '../../../edit/repair.ts';
import { templateEdit } from '../../../edit/yaml/templated.ts';
import { type Manifest, originOf, refOf } from '../../../kube/object.ts';
import { type FieldPath, type Json, textsAt } from '../../../repo/json.ts';
import type { Problem } from '../../../rules/index.ts';
import { type Situation, type SolvedCluster, situationOf } from '../../../rules/situation.ts';
import { listedIn, SYNC_OPTIONS, WAVE } from '../api.ts';
import { type ArgoUnit, isArgoUnit, setOf } from '../unit.ts';

export type ArgoSituation = Situation & { readonly unit: ArgoUnit };

export function situationsIn({ faults = [] }: Problem, cluster: SolvedCluster): ArgoSituation[] {
  return faults
    .map((fault) => situationOf(cluster, fault))
    .filter((situation): situation is ArgoSituation => isArgoUnit(situation?.unit));
}

function editOf(manifest: Manifest, type: 'set' | 'append', field: FieldPath, value: Json): Edit {
  if (isEditable(manifest, ...field)) return (type === 'set' ? setField : appendToField)(manifest, field, value);
  const origin = originOf(manifest, ...field);
  if (!/(^|\/)templates\//.test(origin.file.path) || origin.file.external)
    decline(`${describeManifest(manifest)} is not written out in this repository`);
  // One template may render many objects.
  return { ...templateEdit(origin, type, field, value), intent: changeIn(manifest.object.kind, field) };
}

/** Where a change to an Application goes, in words. */
export function placeOf(unit: ArgoUnit): string {
  const set = setOf(unit);
  return set ? `the template of ${set.title}` : unit.title;
}

/** A generated Application is changed in its set's template, which changes the set's other Applications too. */
export function applicationChange(
  unit: ArgoUnit,
  reason: string,
  type: 'set' | 'append',
  field: FieldPath,
  value: Json,
): EditSet {
  const set = setOf(unit);
  if (!set) return { reason, edits: [editOf(unit.manifest, type, field, value)] };
  if (originOf(unit.manifest, ...field).path?.includes('templatePatch'))
    decline(`${field.join('.')} comes from the templatePatch of ${set.title}`);
  const edit = isEditable(unit.manifest, ...field)
    ? editOf(unit.manifest, type, field, value)
    : editOf(set.manifest, type, ['spec', 'template', ...field], value);
  return { reason, edits: [edit], intents: templateIntents(set, field) };
}

export function templateIntents({ manifest, title }: ArgoUnit, field: FieldPath): Intent[] {
  const { kind, name } = refOf(manifest.object);
  return [
    { ...changeIn('Application', field), unit: title },
    { ...changeIn(kind, ['spec', 'template', ...field]), name },
    { ...changeIn(kind, ['spec', 'generators']), name },
  ];
}

export function withSyncOption(unit: ArgoUnit, option: string, because: string): EditSet {
  const field = ['spec', 'syncPolicy', 'syncOptions'];
  refuseOpposite(textsAt(unit.manifest.object, ...field), option, unit.title);
  return applicationChange(unit, `Add ${option} to ${placeOf(unit)}, because ${because}.`, 'append', field, option);
}

export function withObjectOption(manifest: Manifest, option: string, because: string): EditSet {
  const listed = listedIn(manifest.object, SYNC_OPTIONS);
  const name = describeManifest(manifest);
  refuseOpposite(listed, option, name);
  const edit = editOf(manifest, 'set', ['metadata', 'annotations', SYNC_OPTIONS], [...listed, option].join(','));
  return { reason: `Give ${name} the sync option ${option}, because ${because}.`, edits: [edit] };
}

function refuseOpposite(listed: readonly string[], option: string, owner: string): void {
  const opposite = option.replace(/=true$/, '=false');
  if (listed.includes(opposite)) decline(`${owner} says ${opposite}, which may be on purpose`);
}

export function waveChange(manifest: Manifest, wave: number, because: string): EditSet {
  return {
    reason: `Put ${describeManifest(manifest)} in wave ${wave}, because ${because}.`,
    edits: [editOf(manifest, 'set', ['metadata', 'annotations', WAVE], `${wave}`)],
  };
}
