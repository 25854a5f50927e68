// All that reaches a cluster, whoever puts it there.

import { remember } from '../base/collections.ts';
import { API_SERVICE, aggregationOf } from '../kube/api-service.ts';
import { servedApis } from '../kube/crd.ts';
import { apiOf } from '../kube/object.ts';
import { Rbac } from '../kube/rbac.ts';
import type { ClusterBuilder } from './builder.ts';
import { Inventory } from './inventory.ts';
import { addPreinstalled } from './preinstalled.ts';
import { addProducts } from './products.ts';
import type { StepDraft } from './types.ts';

interface Stock {
  readonly inventory: Inventory<StepDraft>;
  readonly rbac: Rbac;
}

const stocks = new WeakMap<ClusterBuilder, Stock>();

/** Adds what is preinstalled and what controllers create. Ask only once the engines are done. */
export function stockOf(cluster: ClusterBuilder): Stock {
  return remember(stocks, cluster, () => {
    addPreinstalled(cluster);
    const rbac = new Rbac(cluster.steps.flatMap((step) => step.applies).map(({ object }) => object));
    addProducts(cluster, rbac);
    return { inventory: new Inventory(cluster.steps), rbac };
  });
}

/** The custom APIs that the cluster ends up serving, which charts can ask about. */
export function servedApisOf(cluster: ClusterBuilder): string[] {
  const { inventory } = stockOf(cluster);
  const defined = [...inventory.definitions.values()].flat().flatMap(({ definition }) => servedApis(definition));
  // An APIService lists no kinds, so it is taken to serve those of its version that are asked for.
  const aggregated = inventory.ofKind(API_SERVICE).flatMap(({ manifest }) => aggregationOf(manifest.object) ?? []);
  const asked = new Set<string>();
  for (const { looksUp, links } of aggregated.length > 0 ? cluster.steps : []) {
    const types = [
      ...looksUp.map(({ object }) => object),
      ...links.flatMap(({ reason }) => (reason?.type === 'kind' ? reason.target : [])),
    ];
    for (const type of types)
      if (aggregated.some(({ apiVersion }) => apiVersion === type.apiVersion)) asked.add(apiOf(type));
  }
  return [...new Set([...defined, ...asked])];
}
