import { hasAddOns, platformHas, platformObjects, platformServing } from '../catalog/platforms/index.ts';
import { runningChart } from '../catalog/running-chart.ts';
import { INITIAL_OBJECTS } from '../kube/built-in.ts';
import { definitionOf } from '../kube/crd.ts';
import type { ObjectRef } from '../kube/object.ts';
import { configNameOf, groupOf } from '../kube/object.ts';
import { withVariablesNamed } from '../kube/opaque.ts';
import type { Preinstalled } from '../repo/config.ts';
import { textAt } from '../repo/json.ts';
import { type ClusterBuilder, mayProvide, standIns } from './builder.ts';
import { served } from './facts.ts';
import type { Reason } from './types.ts';
import { chartsOf, isRunByTool } from './units.ts';

/** Whether the config says that what a link asks for is there from the start. */
export function isDeclared(
  { kinds, namespaces, objects }: Required<Preinstalled>,
  { type, target }: Pick<Reason, 'type' | 'target'>,
): boolean {
  if (type === 'ownership' || type === 'stored-version' || type === 'consumer') return false;
  if (type === 'kind' || type === 'controller') {
    const group = groupOf(target.apiVersion);
    return kinds.includes(`${group}/*`) || kinds.includes(`${group}/${target.kind}`);
  }
  // Findings show a name that hangs on a variable with that variable, and it is copied from there.
  const lists = (list: readonly string[], name: string): boolean =>
    list.length > 0 && (list.includes(name) || list.includes(withVariablesNamed(name)));
  if (target.kind === 'Namespace' && lists(namespaces, target.name)) return true;
  return lists(objects, configNameOf(target));
}

/** What Kubernetes, the platform and the config put on the cluster before anything is applied. */
export function addPreinstalled(cluster: ClusterBuilder): void {
  mayProvide(
    cluster.given('Kubernetes', standIns(INITIAL_OBJECTS, 'Kubernetes')),
    'Kubernetes itself, by its distribution, version or feature gates',
    ['gated'],
    { able: true, isClusterWork: true },
  );
  const { platform } = cluster.settings;
  if (platform) cluster.given(platform, standIns(platformObjects(platform) ?? [], platform));
  if (cluster.seen) {
    const title = 'the platform';
    cluster.given(title, standIns(cluster.seen.objects, title)).provides.push(...cluster.seen.apis.map(served));
  }
  addPlatformBlindSpot(cluster);
  const rendered = new Set(chartsOf(cluster.units).map(({ name }) => name));
  for (const name of cluster.preinstalled.charts) {
    const what = `preinstalled chart ${name}`;
    const objects = runningChart(name);
    if (objects) cluster.given(what, standIns(objects, what));
    else if (!rendered.has(name))
      cluster.unseenBootstrap({
        what,
        hints: name,
        cause: 'catalogue',
        why: 'it is not in the catalogue, and no release of it could be rendered',
      });
  }
  // A release of a preinstalled chart shows what the copy on the cluster holds.
  for (const unit of [...cluster.units]) {
    const chart = unit.charts?.find((each) => cluster.preinstalled.charts.includes(each.chart.name))?.chart;
    if (chart && isRunByTool(unit))
      cluster.given(`preinstalled chart ${chart.name}`, [...chart.crds, ...unit.manifests], unit.origin);
  }
}

/** No list of what a platform has is complete. With none in the config, the kinds in use may give one away. */
function addPlatformBlindSpot(cluster: ClusterBuilder): void {
  const { platform: declared, complete } = cluster.settings;
  const platform = declared ?? (complete ? undefined : platformServing(undefinedGroupsIn(cluster)));
  if (!platform) return;
  if (!declared) {
    const what = `the platform is taken to be ${platform}, since no other serves some of the kinds in use`;
    cluster.guess({ what, settledBy: { platform }, affects: 'assumptions' });
  }
  const has = (target: ObjectRef): boolean => platformHas(platform, target);
  const rest = cluster.given(`the rest of ${platform}`, []);
  mayProvide(rest, `the platform (${platform})`, ['kind', 'namespace'], { has });
  if (hasAddOns(platform)) mayProvide(rest, `an add-on of ${platform}`, ['kind'], { hints: platform });
}

function undefinedGroupsIn({ steps }: ClusterBuilder): string[] {
  const objects = steps.flatMap(({ applies }) => applies.map(({ object }) => object));
  const defined = new Set(objects.map((object) => definitionOf(object)?.group));
  // A Karpenter NodePool is the same everywhere, and names a node class of its platform's.
  const groups = objects.flatMap((object) => [
    groupOf(object.apiVersion),
    ...(object.kind === 'NodePool' ? [textAt(object, 'spec', 'template', 'spec', 'nodeClassRef', 'group') ?? ''] : []),
  ]);
  return [...new Set(groups)].filter((group) => !defined.has(group));
}

/** The instruction that has the config say that something is there from the start. */
export const declaring = (list: keyof Preinstalled, name: string): string =>
  `add "${name}" to [preinstalled] ${list} in coldstart.toml`;
