import { listed } from '../base/words.ts';
import { isCrd } from '../kube/crd.ts';
import { type Manifest, type ObjectRef, refOf } from '../kube/object.ts';
import { isRunByTool, refsOfUnits } from '../model/units.ts';
import { differenceOf } from './crd-drift.ts';
import type { Diagnosis } from './rule.ts';
import { defineRule } from './rule.ts';
import type { Change } from './running/change.ts';

export interface CrdsNotUpgradedProblem extends Diagnosis {
  /** Of the chart. */
  readonly versions: { readonly from?: string; readonly to?: string };
}

export const crdsNotUpgraded = defineRule({
  id: 'crds-not-upgraded',
  summary: "A change alters a chart's crds/ folder, which the upgrade does not apply",
  *judge(change) {
    for (const old of change.running) {
      const unit = change.successorOf(old);
      const [entry] = unit?.charts ?? [];
      const previous = old.charts?.[0]?.chart;
      if (!unit || !entry || !previous || unit.suspended || entry.crdsLeftOut) continue;
      const { release } = change.lifecycleOf(unit);
      if (!release || release.crdsFolder === 'updates') continue;
      const left = entry.chart.crds.flatMap((crd) => leftBehind(change, crd, release.crdsFolder === 'adds'));
      if (left.length === 0) continue;
      const { name, version = '' } = entry.chart;
      const texts = left.map(({ text }) => text);
      yield {
        outcome: 'silent',
        certain: true,
        doubt: entry.chart.doubt ?? previous.doubt,
        message: `${unit.title} upgrades to chart ${name} ${version} and keeps its old CRDs: ${listed(texts, 2)}`,
        objects: [...left.map(({ ref }) => ref), ...refsOfUnits(unit)],
        unit,
        origin: entry.origin ?? unit.origin,
        label: `its crds/ folder has changed since ${change.base}`,
        cause: `${release.crdsAdvice.cause} The API server drops or rejects fields that its CRD does not know.`,
        help: release.crdsAdvice.help,
        versions: { from: previous.version, to: entry.chart.version },
      };
    }
  },
});

/** How the cluster's CRD will differ from the chart's, unless another unit updates it. */
function leftBehind(
  { before, after, lifecycleOf }: Change,
  crd: Manifest,
  addsNew: boolean,
): { ref: ObjectRef; text: string }[] {
  const ref = refOf(crd.object);
  const isManaged = after.inventory
    .find(ref)
    .some(({ step, manifest }) => isRunByTool(step.unit) && !lifecycleOf(step.unit).freezes?.(manifest));
  if (!isCrd(crd.object) || isManaged) return [];
  const [running] = before.inventory.find(ref);
  const how = running ? differenceOf(running.manifest, crd) : !addsNew && 'is missing';
  return how ? [{ ref, text: `${ref.name} ${how}` }] : [];
}
