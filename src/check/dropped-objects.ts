// Finds what charts leave out because their tool renders them without the cluster's list of APIs.

import type { Manifest } from '../kube/object.ts';
import { groupKind } from '../kube/object.ts';
import type { ClusterBuilder } from '../model/builder.ts';
import { stockOf } from '../model/stock.ts';
import type { Defect, Unit } from '../model/types.ts';
import { isActive } from '../model/units.ts';
import type { Charts } from '../render/chart.ts';
import { requestOf } from '../render/chart-crds.ts';
import { unlistedApiDefect } from '../rules/dropped-object.ts';

/** `served` is what the cluster ends up serving. It renders such charts again with that, so use `Pending.settle`. */
export function droppedIn(cluster: ClusterBuilder, charts: Charts, served: readonly string[]): Defect[] {
  const running = cluster.units.filter(isActive);
  return running.flatMap((unit) =>
    (unit.charts ?? [])
      .flatMap((each): NonNullable<Unit['charts']> => each.chart.inflated ?? [each])
      .flatMap(({ chart, origin }) => {
        const request = requestOf(chart);
        if (!request || request.apis === cluster.apis) return [];
        const whole = charts.render({ ...request, apis: [...(request.apis ?? []), ...served] });
        if (whole.status !== 'rendered') return [];
        const { inventory } = stockOf(cluster);
        // Kustomize may rename what the chart renders, and a user may have written the missing object by hand.
        const isThere = ({ object }: Manifest): boolean =>
          [...chart.templates, ...inventory.ofKind(groupKind(object)).map(({ manifest }) => manifest)].some(
            (other) => other.object.kind === object.kind && other.object.metadata.name === object.metadata.name,
          );
        const dropped = whole.gated
          .map(({ api, manifests }) => ({ api, manifests: manifests.filter((each) => !isThere(each)) }))
          .filter(({ manifests }) => manifests.length > 0);
        return dropped.length > 0
          ? unlistedApiDefect(unit, { ...whole, gated: dropped }, origin ?? request.origin)
          : [];
      }),
  );
}
