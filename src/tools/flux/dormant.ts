// Clusters that may be retired or were never started, going by how they differ from those beside them.

import { posix } from 'node:path';
import { filesMentioning, isInstructions } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { entryAt, isWithin, joinPath } from '../../repo/tree.ts';
import { meantFolder } from '../paths.ts';
import type { Entry } from '../tool.ts';
import { pathOf, writtenKustomizations } from './checkout.ts';
import type { FluxRoot } from './roots.ts';
import { bootstrapperOf } from './stale-sync.ts';

/** No running cluster can have this sync file: it is blank, or names a path that is not there. */
const isUnsynced = ({ stalePath, declared }: FluxRoot): boolean => !!stalePath || !declared;

const isStarted = (workspace: Workspace, { path }: FluxRoot): boolean =>
  ['flux bootstrap', 'flux create kustomization'].some((command) => bootstrapperOf(workspace, path, command));

const nameOf = ({ path }: FluxRoot): string => posix.basename(path);

export function doubtAboutUse(workspace: Workspace, root: FluxRoot, roots: readonly FluxRoot[]): Entry['guess'] {
  const siblings = roots.filter(
    (other) =>
      other !== root &&
      posix.dirname(other.path) === posix.dirname(root.path) &&
      !other.passedOver &&
      !isUnsynced(other),
  );
  if (!root.bootstrapped || siblings.length === 0) return undefined;
  const why = whyNotStarted(workspace, root, siblings) ?? whyRetired(workspace, root, siblings);
  return why && !isStarted(workspace, root)
    ? { what: `${root.path} may not be in use: ${why}`, affects: 'all' }
    : undefined;
}

function whyNotStarted(workspace: Workspace, root: FluxRoot, siblings: readonly FluxRoot[]): string | undefined {
  const started = isUnsynced(root) ? siblings.find((each) => isStarted(workspace, each)) : undefined;
  return started && `its sync file does not name it, and commands start ${started.path} instead`;
}

/** An overlay that has gone is not enough, since that may be today's mistake. */
function whyRetired(workspace: Workspace, root: FluxRoot, siblings: readonly FluxRoot[]): string | undefined {
  const { tree } = workspace;
  const gone = writtenKustomizations(workspace)
    .map((each) => ({ path: joinPath(root.prefix, pathOf(each)), file: each.origin.file.path }))
    .find(
      ({ path, file }) =>
        isWithin(file, root.path) &&
        posix.basename(path) === nameOf(root) &&
        !entryAt(tree, path) &&
        siblings.every((other) => tree.list(joinPath(posix.dirname(path), nameOf(other)))) &&
        !meantFolder(tree, path, file),
    );
  const isNamed = (each: FluxRoot): boolean => filesMentioning(workspace, nameOf(each), isInstructions).length > 0;
  return gone && siblings.length > 1 && !isNamed(root) && siblings.every(isNamed)
    ? `${gone.path} is gone, and pages or scripts name only the other clusters`
    : undefined;
}
