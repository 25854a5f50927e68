import type { ClusterBuilder } from '../model/builder.ts';
import type { Defect } from '../model/types.ts';
import { chartFileIn } from '../render/survey.ts';
import { type FileTree, isWithin, isYamlOrJson } from '../repo/tree.ts';
import { toolNamed } from '../tools/index.ts';

/** We never follow a link out of the root, and the real tools may. So what lies behind one is unseen, not missing. */
export function noteOutsideLinks(tree: FileTree, cluster: ClusterBuilder): void {
  if (toolNamed(cluster.engine).dropsLinks) return;
  for (const path of tree.outsideLinks ?? []) {
    const isBehindIt = ({ missing }: Defect): boolean => missing !== undefined && isWithin(missing, path);
    const isBlamed = cluster.defects.some(isBehindIt);
    if (!isBlamed && !isYamlOrJson(path) && !isPartOfChart(tree, path)) continue;
    const why = 'it leads outside the root, where coldstart does not read';
    cluster.unseenBootstrap({ what: `the symbolic link ${path}`, why });
    cluster.defects.splice(0, Number.POSITIVE_INFINITY, ...cluster.defects.filter((defect) => !isBehindIt(defect)));
  }
}

function isPartOfChart(tree: FileTree, path: string): boolean {
  return [...`/${path}/`.matchAll(/\/(?:charts|crds|templates)(?=\/)/g)].some(({ index }) =>
    chartFileIn(tree, `/${path}`.slice(0, index)),
  );
}
