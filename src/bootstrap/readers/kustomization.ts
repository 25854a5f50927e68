import type { ClusterBuilder } from '../../model/builder.ts';
import type { AppliedSource } from '../../render/applied-sources.ts';
import { isComponent, kustomizationIn } from '../../render/survey.ts';
import { isWithin } from '../../repo/tree.ts';
import { launchOfManifests } from '../../tools/launch.ts';
import { applicationPaths, isRead, pathsAppliedBy } from '../belongs.ts';
import { isEngine } from '../marks.ts';
import type { Reader } from '../reader.ts';

const IN_BOOTSTRAP_FOLDER = /(^|\/)([\w.]*[-_])?bootstrap([-_][^/]*)?(\/|$)/;

export const kustomization: Reader = {
  name: 'kustomization',
  canBeJudged: true,
  findsEntries: true,
  isReached: (reading, built) =>
    isRead(reading, built) ||
    applicationPaths(built).includes(reading.path) ||
    built.workspace.survey
      .manifests('kustomize.toolkit.fluxcd.io', 'Kustomization')
      .flatMap(pathsAppliedBy)
      .some(
        (folder) =>
          folder === reading.path ||
          (folder !== '.' && isWithin(reading.path, folder) && isOutside(built.cluster, folder)),
      ),
  find: ({ workspace: { survey } }) =>
    survey.kustomizationFolders.filter((path) => IN_BOOTSTRAP_FOLDER.test(path) && survey.listersOf(path).length === 0),
  read(path, { workspace }) {
    const file = kustomizationIn(workspace.tree, path);
    if (!file || isComponent(file)) return undefined;
    const text = launchOfManifests(workspace.tree, path, { program: 'kubectl apply --server-side' }).command;
    const applies: AppliedSource[] = [{ type: 'kustomization', path }];
    const command = {
      origin: { file },
      title: 'kubectl apply',
      text,
      folder: '.',
      applies,
      needs: [],
      startsEngine: applies.some(isEngine),
    };
    return { path, title: `kustomization ${path}`, files: [file], commands: [command] };
  },
};

/** A folder of this cluster's own needs no guess: its build shows what it includes. */
function isOutside({ units }: ClusterBuilder, folder: string): boolean {
  return !units.some(({ manifest }) => manifest && pathsAppliedBy(manifest).includes(folder));
}
