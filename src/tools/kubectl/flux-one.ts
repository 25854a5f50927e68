import { groupBy } from '../../base/collections.ts';
import type { Workspace } from '../../render/workspace.ts';
import { commonFolder, isWithin } from '../../repo/tree.ts';
import { fluxOneIn } from '../flux-one.ts';
import { toolFileAround } from '../unmodelled.ts';
import { guessFolders, looseFolders } from './folders.ts';

interface Synced {
  readonly path: string;
  readonly parts: readonly string[];
  readonly passedOver?: string;
}

/** The clusters whose folders Flux 1 is given, and then the folders that it leaves out. */
export function clustersOfFluxOne(workspace: Workspace): Synced[] {
  const { file, clusters = [] } = fluxOneIn(workspace) ?? {};
  if (clusters.length === 0) return [];
  const all = [...new Set([...guessFolders(workspace), ...looseFolders(workspace)])];
  const synced = clusters
    .map((folders) => {
      // Folders that several clusters share tell none of them apart.
      const own = folders.filter((folder) => clusters.some((other) => !other.includes(folder)));
      const parts = all.filter((part) => folders.some((folder) => isWithin(part, folder)));
      return { path: commonFolder(own.length > 0 ? own : folders), parts };
    })
    .filter(({ parts }) => parts.length > 0);
  if (synced.length === 0) return [];
  const passedOver = `${file} has Flux 1 sync other folders`;
  const others = all.filter((path) => !synced.some(({ parts }) => parts.includes(path)));
  // Another tool may deploy some of the rest.
  const byTool = groupBy(others, (path) => toolFileAround(workspace, path) ?? '');
  const rest = [...byTool].flatMap(([toolFile, parts]): Synced[] =>
    toolFile && !toolFile.endsWith('.flux.yaml')
      ? [{ path: commonFolder(parts), parts }]
      : parts.map((path) => ({ path, parts: [path], passedOver })),
  );
  return [...synced, ...rest];
}
