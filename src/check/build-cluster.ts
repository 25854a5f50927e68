import { remember } from '../base/collections.ts';
import { hearsayOf } from '../bootstrap/hearsay.ts';
import { addBootstraps, isOnlyRead } from '../bootstrap/index.ts';
import { isNetworkPlugin } from '../catalog/known-chart.ts';
import type { Manifest } from '../kube/object.ts';
import { ClusterBuilder, mayProvide } from '../model/builder.ts';
import type { Workspace } from '../render/workspace.ts';
import { mergePreinstalled, settingsFor } from '../repo/config.ts';
import { joinPath } from '../repo/tree.ts';
import { toolNamed } from '../tools/index.ts';
import type { Entry } from '../tools/tool.ts';
import { entriesAt, findEntries, nameOf } from './entries.ts';
import { successorOf, withholdEngineKinds } from './hand-over.ts';
import { addRemovedApis } from './old-kubernetes.ts';
import { noteOutsideLinks } from './outside-links.ts';

const entryPaths = new WeakMap<Workspace, string[]>();
const entryPathsOf = (workspace: Workspace): string[] =>
  remember(entryPaths, workspace, () =>
    [...findEntries(workspace, []), ...findEntries(workspace, [], undefined, [])]
      .filter(({ engine }) => toolNamed(engine).isEngine)
      .map(({ path }) => path),
  );

/** One pass over an entry, which `finish` completes. `apis` is what `servedApisOf` said of the pass before. */
export function buildCluster(workspace: Workspace, entry: Entry, apis: readonly string[] = []): ClusterBuilder {
  const { config } = workspace;
  const shared = settingsFor(config.cluster, entry.path);
  // One of an entry's several destinations can have a table of its own.
  const own = settingsFor(config.cluster, `${entry.path}#${entry.destination ?? ''}`);
  const settings = {
    entry: entry.path,
    platform: config.platform,
    complete: config.complete,
    ...shared,
    ...own,
    ...(own && { entry: entry.path, preinstalled: mergePreinstalled(shared?.preinstalled, own.preinstalled) }),
  };
  const cluster = new ClusterBuilder(nameOf(entry), entry.engine, settings, config.preinstalled, apis);
  cluster.path = entry.path;
  cluster.seen = workspace.lock.live.cluster(cluster.entry);
  for (const path of settings.bootstrap?.filter((each) => !isOnlyRead(workspace, joinPath(each))) ?? []) {
    for (const bootstrap of entriesAt(workspace, joinPath(path))) cluster.start.push(...bootstrap.build(cluster));
  }
  if (toolNamed(entry.engine).isEngine) addEngine(workspace, cluster, entry, settings?.bootstrap ?? []);
  else {
    const ended = entry.build(cluster);
    const next = successorOf(workspace, cluster);
    if (next) {
      cluster.start.push(...ended);
      addEngine(workspace, cluster, next, [...(settings?.bootstrap ?? []), entry.path]);
    }
  }
  // The scripts that run before an engine have been followed, command by command.
  if (!settings.complete) cluster.hearsay = hearsayOf(workspace, cluster, !toolNamed(entry.engine).isEngine);
  addRemovedApis(workspace, cluster);
  noteOutsideLinks(workspace.tree, cluster);
  return cluster;
}

/** An engine runs after the `judged` entries that the model holds already and the bootstraps that we detect. */
function addEngine(workspace: Workspace, cluster: ClusterBuilder, entry: Entry, judged: readonly string[]): void {
  const installing = [...cluster.steps];
  entry.build(cluster);
  withholdEngineKinds(installing, cluster.steps.slice(installing.length));
  addWrittenNetworkPlugin(cluster);
  addBootstraps(workspace, cluster, entry.path, () => entryPathsOf(workspace), judged);
}

/** No engine runs without the network plugin, so one that is written out as manifests was installed first too. */
function addWrittenNetworkPlugin(cluster: ClusterBuilder): void {
  const isPlugin = ({ object, generated }: Manifest): boolean =>
    object.kind === 'DaemonSet' && !generated && isNetworkPlugin(object.metadata.name);
  const plugin = cluster.units.flatMap(({ manifests }) => manifests).find(isPlugin);
  if (!plugin) return;
  const { name } = plugin.object.metadata;
  const what = `the network plugin ${name}`;
  mayProvide(cluster.given(what, [], plugin.origin), what, ['kind'], { hints: name });
}
