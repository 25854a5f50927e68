import { remember, uniqueBy } from '../base/collections.ts';
import { recipePathsIn } from '../render/shell/files.ts';
import type { Workspace } from '../render/workspace.ts';
import { SourceFile } from '../repo/source-file.ts';
import { mayChangeCluster } from './marks.ts';
import type { Bootstrap, BootstrapCommand, ReadContext, Reader } from './reader.ts';
import { READERS } from './readers/index.ts';

/** One file, folder or task. */
interface Candidate {
  readonly reader: Reader;
  readonly found: string;
  readonly byClusterName: Map<string | undefined, Bootstrap | undefined>;
  /** Few do. The others are read once for all clusters. */
  asksForName?: boolean;
}

const candidates = new WeakMap<Workspace, Candidate[]>();
const allPaths = new WeakMap<Workspace, string[]>();

export function contextFor(
  workspace: Workspace,
  clusterName: () => string | undefined,
  isSought = mayChangeCluster,
): ReadContext {
  const { survey, tree } = workspace;
  const paths = remember(allPaths, workspace, () => [...survey.paths, ...recipePathsIn(tree)]);
  return {
    workspace,
    clusterName,
    isSought,
    filesAt: (wanted) => paths.filter(wanted).flatMap((path) => tree.file(path) ?? []),
  };
}

export function candidatesIn(workspace: Workspace): readonly Candidate[] {
  return remember(candidates, workspace, () => {
    const context = contextFor(workspace, () => undefined);
    return READERS.flatMap((reader) =>
      reader.find(context).map((found) => ({ reader, found, byClusterName: new Map() })),
    );
  });
}

/** All that may run before an engine does, whichever cluster it is for and whether or not an entry reaches it. */
export function detectBootstraps(workspace: Workspace, clusterName: string | undefined): Bootstrap[] {
  const read = (candidate: Candidate, name: string | undefined): Bootstrap | undefined =>
    remember(candidate.byClusterName, name, () => {
      const { reader, found } = candidate;
      const context = contextFor(workspace, () => {
        candidate.asksForName = true;
        return name;
      });
      const reading = reader.read(found, context);
      return reading && { ...reading, reader, commands: withoutRepeats(reading.commands) };
    });
  return candidatesIn(workspace).flatMap((candidate) => {
    const general = read(candidate, undefined);
    if (!general?.commands.some(changesCluster)) return [];
    return (candidate.asksForName ? read(candidate, clusterName) : general) ?? [];
  });
}

/** A command that only prepares or waits counts again once the cluster has changed. */
function withoutRepeats(commands: readonly BootstrapCommand[]): BootstrapCommand[] {
  const changes = new Set<string>();
  return uniqueBy(commands, (command) => {
    const key = keyOfCommand(command);
    if (changesCluster(command)) changes.add(key);
    return changesCluster(command) ? key : `${changes.size} ${key}`;
  });
}

/** The same for a command that runs again, as for each node or by way of another script. */
export function keyOfCommand({ origin, title, text, applies, doubt }: BootstrapCommand): string {
  const outline = (key: string, value: unknown): unknown =>
    value instanceof SourceFile ? value.path : key === 'tree' ? undefined : value;
  return JSON.stringify([origin.file.path, origin.offset, origin.path, title, text, doubt, applies], outline);
}

export const changesCluster = ({ applies, startsEngine }: BootstrapCommand): boolean =>
  applies.length > 0 || !!startsEngine;
