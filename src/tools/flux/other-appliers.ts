// Flux objects that another tool applies, so that they are no sign of a Flux root.

import { posix } from 'node:path';
import { commandsApplying, commandsLike } from '../../render/shell/commands.ts';
import { kustomizationIn } from '../../render/survey.ts';
import { TERRAFORM_FILE } from '../../render/terraform/loader.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import { foldersAbove, joinPath } from '../../repo/tree.ts';
import { whySetAside } from '../candidates.ts';
import { isLocal, writtenKustomizations } from './checkout.ts';
import { holdersOf } from './holders.ts';

/** Flux only serves the releases: nothing makes a Kustomization, and a command applies the whole, or most of them. */
function areAppliedByHand(workspace: Workspace, files: readonly string[]): boolean {
  const { tree } = workspace;
  if (writtenKustomizations(workspace).length > 0) return false;
  const holders = files.map((file) => holdersOf(workspace, file));
  const isApplied = [...new Set(holders.flatMap((each) => [...each]))]
    .filter((folder) => kustomizationIn(tree, folder))
    .filter((folder) => folder === '.' || holders.filter((each) => each.has(folder)).length * 2 > files.length)
    .some((folder) => commandsApplying(workspace, folder).some(({ isComment }) => !isComment));
  const makesRoot = (start: string): boolean => commandsLike(workspace, start).length > 0;
  return isApplied && !['flux bootstrap', 'flux create kustomization'].some(makesRoot);
}

/** A module around the file names it. */
function isReadByTerraform({ tree }: Workspace, file: string): boolean {
  return foldersAbove(file).some((folder) =>
    [...(tree.list(folder)?.keys() ?? [])].some(
      (name) =>
        TERRAFORM_FILE.test(name) &&
        textIfReadable(tree.file(joinPath(folder, name))).includes(`\${path.module}/${posix.relative(folder, file)}"`),
    ),
  );
}

/** Terraform applies them all, or writes them to another repository, and none leads to a folder here. */
function arePayload(workspace: Workspace, files: readonly string[]): boolean {
  return (
    files.every((file) => isReadByTerraform(workspace, file)) &&
    !writtenKustomizations(workspace).some((each) => isLocal(workspace, each))
  );
}

/** `files` are all that hold a Kustomization or a HelmRelease. */
export function belongToAnotherTool(workspace: Workspace, files: readonly string[]): boolean {
  const inUse = files.filter((file) => !whySetAside(workspace.tree, file));
  return inUse.length > 0 && (arePayload(workspace, inUse) || areAppliedByHand(workspace, inUse));
}
