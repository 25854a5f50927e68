// Which folders' builds hold a file, told from the files as they are written.

import { posix } from 'node:path';
import { reachableFrom } from '../../base/collections.ts';
import { kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';

/** The folders that include a path directly: by listing it, or by having no kustomization file. */
function includersOf({ survey, tree }: Workspace, path: string): readonly string[] {
  const parent = posix.dirname(path);
  return path === '.' || kustomizationIn(tree, parent) ? survey.listersOf(path) : [...survey.listersOf(path), parent];
}

/** The path, and every folder whose build by Flux holds it. */
export function holdersOf(workspace: Workspace, path: string): Set<string> {
  return reachableFrom([path], (each) => includersOf(workspace, each));
}
