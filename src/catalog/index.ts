export { chartsProviding, isNetworkPlugin, knownChart } from './known-chart.ts';
export { operatorOf } from './operators.ts';
export { mayPreinstall, PLATFORMS, platformObjects } from './platforms.ts';
export { reconciliationOf } from './reconciliations.ts';
export { essenceOfResource } from './resource-essence.ts';
export type { ChartQuery, KnownChart, Operator, Reconciliation } from './types.ts';
