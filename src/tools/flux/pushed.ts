// The folder that an OCI artifact is made from, where a script or a workflow shows it.

import { normaliseUrl } from '../../render/remote/url.ts';
import { commandsLike } from '../../render/shell/commands.ts';
import { isScript } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { isYaml, joinPath } from '../../repo/tree.ts';

const isRun = (path: string): boolean => isScript(path) || isYaml(path);

export function folderPushedTo(workspace: Workspace, url: string): string | undefined {
  return commandsLike(workspace, 'flux push artifact', isRun)
    .filter(({ isComment }) => !isComment)
    .filter(({ rest }) => normaliseUrl(/oci:\/\/[^\s"'/]+[^\s"':@]*/.exec(rest)?.[0] ?? '') === normaliseUrl(url))
    .flatMap(({ flags }) => flags.last('f', 'path') ?? [])
    .map((path) => joinPath(path))
    .find((path) => workspace.tree.list(path));
}
