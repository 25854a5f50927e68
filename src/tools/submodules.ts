import { posix } from 'node:path';
import type { BuildFailure } from '../render/kustomize/types.ts';
import { textIfReadable } from '../repo/source-file.ts';
import { type FileTree, isWithin, joinPath } from '../repo/tree.ts';

function declaredIn(tree: FileTree): string[] {
  const declared = [...textIfReadable(tree.file('.gitmodules')).matchAll(/^[ \t]*path[ \t]*=[ \t]*(\S.*)/gm)];
  return declared.map(([, path = '']) => joinPath(path.trimEnd()));
}

/** The Git submodules that this checkout lacks, as is the default in CI. */
export function absentSubmodules(tree: FileTree): string[] {
  return declaredIn(tree).filter((path) => !tree.list(path)?.size);
}

/** A folder that holds files and no `.git` is an ordinary one, whatever a stale .gitmodules says. */
export function submodulesIn(tree: FileTree): string[] {
  return declaredIn(tree).filter((path) => !tree.list(path)?.size || tree.list(path)?.has('.git'));
}

/** The submodule in which a failed build asks for something. Such a failure proves nothing. */
export function wantedSubmodule(
  submodules: readonly string[],
  { missing, toolError }: BuildFailure,
): string | undefined {
  // A failure of the real program comes only as its own text.
  return submodules.find((submodule) =>
    missing ? isWithin(missing, submodule) : toolError.includes(posix.basename(submodule)),
  );
}

export const whyAbsent = (submodule: string): string => `the Git submodule ${submodule} is not checked out`;
