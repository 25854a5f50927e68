// The files that hold Flux's Kustomizations and HelmReleases.

import { posix } from 'node:path';
import { ifReadable } from '../../base/errors.ts';
import { commandsApplying } from '../../render/shell/commands.ts';
import { kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { foldersAbove } from '../../repo/tree.ts';
import { writtenKustomizations } from './checkout.ts';

/** A file that does not parse counts too, or its cluster would vanish with the fault. */
export function kustomizationFiles(workspace: Workspace): string[] {
  const broken = workspace.survey
    .mentioning('apiVersion: kustomize.toolkit.fluxcd.io/')
    .filter((file) => !file.text.includes('{{') && ifReadable(() => file.yaml('kustomize').error));
  return [...new Set([...writtenKustomizations(workspace).map(({ origin }) => origin.file), ...broken])].map(
    ({ path }) => path,
  );
}

export function releaseFiles({ survey }: Workspace): string[] {
  return [...new Set(survey.manifests('helm.toolkit.fluxcd.io', 'HelmRelease').map(({ origin }) => origin.file.path))];
}

const MOST_STRAY_RELEASES = 2;

/** None, if the only few lie in plain folders of a base that leaves them out. The overlays are then the clusters. */
export function releasesInUse(workspace: Workspace): string[] {
  const { survey, tree } = workspace;
  const isLeftOut = (file: string): boolean => {
    const base = foldersAbove(file).find((folder) => kustomizationIn(tree, folder));
    if (!base || base === posix.dirname(file) || survey.listersOf(base).length === 0) return false;
    return [file, posix.dirname(file)].every(
      (path) => survey.listersOf(path).length === 0 && commandsApplying(workspace, path).length === 0,
    );
  };
  const files = releaseFiles(workspace);
  return files.length <= MOST_STRAY_RELEASES && files.every(isLeftOut) ? [] : files;
}

export const fluxFiles = (workspace: Workspace): string[] => [
  ...kustomizationFiles(workspace),
  ...releasesInUse(workspace),
];
