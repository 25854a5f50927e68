import { setField } from '../../../edit/edits.ts';
import { type CrdSwitches, crdProposals, inHelmCharts } from '../../../edit/left-out-crds.ts';
import type { Repair } from '../../../edit/repair.ts';
import type { Unit } from '../../../model/types.ts';
import { textAt } from '../../../repo/json.ts';
import { isKustomizationOrRelease, isRelease, specOf } from '../rewrite/units.ts';

const SWITCHES: CrdSwitches<Unit> = {
  owns: (unit): unit is Unit => unit.type === 'kubectl' || isKustomizationOrRelease(unit),
  onlyAdds: (unit) => isRelease(unit) && textAt(specOf(unit, 'upgrade'), 'crds') !== 'CreateReplace',
  folder(unit, leftOut, chart, reason) {
    if (!isRelease(unit)) return inHelmCharts(chart, ['includeCRDs'], reason);
    const edit =
      leftOut.path?.at(-1) === 'skipCRDs'
        ? setField(unit.manifest, ['spec', 'install', 'skipCRDs'], false)
        : setField(unit.manifest, ['spec', 'install', 'crds'], 'Create');
    return { reason, edits: [edit] };
  },
  value: (unit, path, chart, reason) =>
    isRelease(unit)
      ? { reason, edits: [setField(unit.manifest, ['spec', 'values', ...path], true)] }
      : inHelmCharts(chart, ['valuesInline', ...path], reason),
};

/** A HelmRelease or a kustomization has a chart with the missing CRD, and tells it to leave that out. */
export const includeChartCrds: Repair = (problem, context) => crdProposals(problem, context, SWITCHES);
