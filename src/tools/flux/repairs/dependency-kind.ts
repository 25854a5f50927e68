import { listed } from '../../../base/words.ts';
import { appendToField, removeField } from '../../../edit/edits.ts';
import type { Candidate, Edit, Repair } from '../../../edit/repair.ts';
import { decline, single } from '../../../edit/repair.ts';
import { valueAt } from '../../../repo/json.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { dependOn } from '../rewrite/order.ts';
import { referenceTo } from '../rewrite/sibling.ts';
import {
  dependencyIndex,
  dependsOn,
  isKustomization,
  isRelease,
  kustomizationOf,
  unitAt,
  unitsBefore,
} from '../rewrite/units.ts';

/** A HelmRelease's `dependsOn` can only name releases, and it names a Kustomization. */
export const correctDependencyKind: Repair = ({ rule, unit, faults = [] }, { cluster: { model } }) => {
  if (rule !== 'missing-dependency' || !isRelease(unit)) return [];
  const target = faults.find(({ link }) => link.reason?.type === 'dependency')?.link.reason?.target;
  const index = target ? dependencyIndex(unit, target) : -1;
  if (!target || index < 0 || unitAt(model, target)) return [];
  const namesakes = model.units.filter(isKustomization).filter(({ ref }) => ref.name === target.name);
  const meant = namesakes.length > 1 ? namesakes.find(({ ref }) => ref.namespace === target.namespace) : namesakes[0];
  const owner = kustomizationOf(unit);
  if (!meant || !owner) return [];
  const entry = ['spec', 'dependsOn', index];
  if (valueAt(unit.manifest.object, ...entry, 'readyExpr')) decline('its readyExpr was written for another kind');
  const because = `because a HelmRelease cannot depend on ${meant.title}`;
  const releases = model.units.filter(isRelease).filter((each) => each !== unit && each.parent === meant);
  const removal = (): Edit => removeField(unit.manifest, entry);

  const onReleases = (): Candidate =>
    single(`Make ${unit.title} depend on ${listed(releases.map(({ title }) => title))}, ${because}.`, [
      removal(),
      ...releases
        .filter(({ ref }) => !dependsOn(unit, ref))
        .map(({ ref }) => appendToField(unit.manifest, ['spec', 'dependsOn'], referenceTo(ref, unit.ref))),
    ]);
  const onLayer = (): Candidate => ({
    changes: [
      { reason: `Take ${target.name} out of the dependsOn of ${unit.title}, ${because}.`, edits: [removal()] },
      ...(unitsBefore(model, owner).has(meant) ? [] : [dependOn(owner, meant.ref, `in place of ${unit.title}`)]),
    ],
  });
  return [...(releases.length > 0 ? [onReleases] : []), ...(lineageOf(unit).includes(meant) ? [] : [onLayer])];
};
