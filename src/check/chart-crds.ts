import { uniqueBy } from '../base/collections.ts';
import { kindDefinedBy } from '../kube/crd.ts';
import type { ClusterModel } from '../model/cluster.ts';
import { isActive } from '../model/units.ts';
import type { Charts } from '../render/chart.ts';
import { crdsIn, ownSwitches, requestOf, withSwitchOn } from '../render/chart-crds.ts';
import { type ChartCrds, writtenCrds } from '../rules/crd-drift.ts';

/** Every chart of a cluster. One is rendered again only where its switched-off CRDs have a copy. Use `Pending.settle`. */
export function chartCrdsOf(model: ClusterModel, charts: Charts): ChartCrds[] {
  const copied = new Set(writtenCrds(model).map(({ manifest }) => kindDefinedBy(manifest.object)));
  const running = model.units.filter(isActive);
  return running.flatMap((unit) =>
    (unit.charts ?? []).map((each) => {
      const request = requestOf(each.chart);
      const switchedOn = request
        ? ownSwitches(each.chart, request, (kind) => copied.has(kind)).map((path) =>
            charts.render(withSwitchOn(request, path)),
          )
        : [];
      const renderings = [each.chart, ...switchedOn.flatMap((it) => (it.status === 'rendered' && !it.doubt ? it : []))];
      return { ...each, unit, crds: uniqueBy(renderings.flatMap(crdsIn), ({ object }) => object.metadata.name) };
    }),
  );
}
