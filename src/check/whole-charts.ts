// The model holds only an outline of a chart's objects. A change is judged on all their fields.

import { remember } from '../base/collections.ts';
import type { ClusterModel } from '../model/cluster.ts';
import { chartsOf, isOwnUnit } from '../model/units.ts';
import type { ChartRequest, RenderedChart } from '../render/chart.ts';
import { isOutline } from '../render/chart.ts';
import { requestOf } from '../render/chart-crds.ts';
import { identityOf } from '../render/chart-identity.ts';
import { openRenderers } from '../render/open.ts';
import type { Renderers, RenderOptions } from '../render/renderers.ts';
import type { WholeCharts } from '../rules/running/change.ts';

/** Renders again, with whole objects, the charts of a cluster that `other` does not have with the same values. */
export async function wholeChartsOf(
  model: ClusterModel,
  other: ClusterModel,
  options: RenderOptions,
): Promise<WholeCharts> {
  const ownChartsOf = ({ units }: ClusterModel): RenderedChart[] => chartsOf(units.filter(isOwnUnit));
  const shared = new Set(ownChartsOf(other).map(identityOf));
  const own = ownChartsOf(model).filter((chart) => requestOf(chart) && !shared.has(identityOf(chart)));
  if (own.length === 0) return new Map();
  const { pending, charts } = remember(renderers, options, () => openRenderers({ ...options, wholeObjects: true }));
  const whole = (chart: RenderedChart): RenderedChart | undefined => {
    const result = isOutline(chart) ? undefined : charts.render(requestOf(chart) as ChartRequest);
    return result?.status === 'rendered' ? result : undefined;
  };
  return pending.settle(() => new Map(own.map((chart) => [chart, whole(chart)])));
}

const renderers = new WeakMap<RenderOptions, Renderers>();
