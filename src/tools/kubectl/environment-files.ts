// Folders of plain manifests that hold a file for each environment.

import { posix } from 'node:path';
import { keyOfManifest, type Manifest } from '../../kube/object.ts';
import { manifestFiles } from '../../render/read-files.ts';
import { commandsApplying } from '../../render/shell/commands.ts';
import { kustomizationIn, manifestsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { environmentIn, environmentWordIn } from '../candidates.ts';
import { syncedFromElsewhere } from './folders.ts';

const FOLDERS_PER_SPLIT = 4;

/** Puts its files in the place of each such folder. Among many apps, one with two files makes no second cluster. */
export function withEnvironmentFiles(workspace: Workspace, folders: readonly string[]): readonly string[] {
  const split = folders.filter((folder) => hasEnvironmentFiles(workspace, folder));
  if (split.length * FOLDERS_PER_SPLIT < folders.length || syncedFromElsewhere(workspace)) return folders;
  const filesIn = (folder: string): string[] =>
    manifestFiles(workspace.tree, folder).flatMap((file) => (manifestsIn(file).length > 0 ? file.path : []));
  return folders.flatMap((folder) => (split.includes(folder) ? filesIn(folder) : folder));
}

const wordOf = ({ path }: SourceFile): string | undefined => environmentWordIn(posix.basename(path));

function hasEnvironmentFiles(workspace: Workspace, folder: string): boolean {
  const { tree } = workspace;
  if (kustomizationIn(tree, folder) || environmentIn(folder)) return false;
  const named = manifestFiles(tree, folder).filter(wordOf);
  const holdsFor = (relation: (one: SourceFile, other: SourceFile) => boolean): boolean =>
    named.some((one) => named.some((other) => wordOf(one) !== wordOf(other) && relation(one, other)));
  return holdsFor(areAlternatives) && !holdsFor(usesNamespaceOf) && commandsApplying(workspace, folder).length === 0;
}

const workloadsIn = (file: SourceFile): Manifest[] =>
  manifestsIn(file).filter(({ object }) => object.apiVersion.startsWith('apps/'));

/** Both have workloads and no name but their environment's, or one would overwrite a workload of the other. */
function areAlternatives(one: SourceFile, other: SourceFile): boolean {
  if ([one, other].every((file) => posix.parse(file.path).name === wordOf(file) && workloadsIn(file)[0])) return true;
  const theirs = workloadsIn(other).map(keyOfManifest);
  return workloadsIn(one).some((workload) => theirs.includes(keyOfManifest(workload)));
}

/** A file that leaves it to the other to make its namespace goes onto the same cluster. */
function usesNamespaceOf(one: SourceFile, other: SourceFile): boolean {
  const makes = (file: SourceFile, name?: string): boolean =>
    manifestsIn(file).some(({ object }) => object.kind === 'Namespace' && object.metadata.name === name);
  return manifestsIn(one).some(
    ({ object: { metadata } }) => makes(other, metadata.namespace) && !makes(one, metadata.namespace),
  );
}
