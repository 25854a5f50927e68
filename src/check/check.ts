import type { Analysis } from './analyse.ts';
import { findingsOf } from './findings.ts';
import type { CheckResult } from './result.ts';
import { settlementsOf } from './settle.ts';
import { summaryOf, verdictFor } from './summary.ts';

export function resultOf(analysis: Analysis): CheckResult {
  const { clusters, passedOver } = analysis;
  const unknown = clusters.filter((cluster) => verdictFor(cluster) === 'unknown');
  const settlements = settlementsOf(analysis, unknown);
  return {
    schemaVersion: 1,
    clusters: clusters.map((cluster) => summaryOf(cluster, settlements.get(cluster))),
    passedOver: passedOver.length > 0 ? passedOver : undefined,
    findings: findingsOf(clusters).map(({ finding }) => finding),
    ignored: findingsOf(clusters.map((cluster) => ({ ...cluster, problems: cluster.ignored }))).length,
  };
}
