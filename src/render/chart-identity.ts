import { reachableFrom } from '../base/collections.ts';
import { ifReadable } from '../base/errors.ts';
import type { FileTree } from '../repo/tree.ts';
import { joinPath, walkFiles } from '../repo/tree.ts';
import { digestOf } from './cache/digest.ts';
import type { RenderedChart } from './chart.ts';
import { requestOf } from './chart-crds.ts';
import { dependencyFolders } from './helm/local-chart.ts';

/** The same for two renderings exactly if they had the same files and values. */
export function identityOf(rendered: RenderedChart): string {
  const {
    chart,
    releaseName,
    namespace,
    values,
    postRenderers = [],
    valuesFiles,
    defaultValuesFiles,
  } = requestOf(rendered) ?? {};
  const source =
    chart?.type === 'tree' ? textsIn(chart.tree, [chart.path, ...(defaultValuesFiles?.paths ?? [])]) : chart;
  const patches = postRenderers.map(({ fields }) => fields);
  return digestOf([source, rendered.version, releaseName, namespace, values, patches, valuesFiles, defaultValuesFiles]);
}

/** With the charts that these depend on by path. */
function textsIn(tree: FileTree, paths: readonly string[]): (string | undefined)[] {
  const starts = paths.map((path) => joinPath(path));
  const reached = reachableFrom(starts, (path) => dependencyFolders(tree, path).filter((folder) => tree.list(folder)));
  return [...reached]
    .flatMap((path) => [path, ...walkFiles(tree, path)])
    .map((path) => ifReadable(() => tree.file(path)?.text));
}
