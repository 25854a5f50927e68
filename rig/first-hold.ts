// Which race to lose first. The order only saves runs: where it does not bear a verdict out, each unit is held in turn.
import type { ClusterResult, Finding } from '../src/check/result.ts';
import { PODS } from './cluster/holds.ts';
import { lookupOf } from './cluster/proxy.ts';

/** What to hold so that the first race which coldstart reports of an Application is lost. */
export function likeliestHold({ entry, verdict, unitNames }: ClusterResult, findings: readonly Finding[]): string[] {
  if (verdict !== 'retries' && verdict !== 'gives-up') return [];
  const applications = unitNames
    .filter((name) => name.startsWith('Application '))
    .map((name) => name.replace(' ', '/'));
  for (const { rule, clusters, objects, clusterError } of findings) {
    const ids = objects.map(({ kind, namespace, name }) => [kind, namespace, name].join('/'));
    const loser = ids.find((id) => applications.includes(id));
    if (!loser || !clusterError || !clusters.includes(entry)) continue;
    const namespace = rule === 'two-owners' && objects.find(({ kind }) => kind === 'Namespace');
    if (namespace) return [loser, lookupOf(namespace.name)];
    // A webhook refuses only what comes after it and before its Pod.
    return rule === 'webhook-not-ready' ? [loser, PODS] : applications.filter((id) => id !== loser);
  }
  return [];
}
