// Applications that stand in for those that are kept outside the repository.

import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { decline, type Repair } from '../../edit/repair.ts';
import { type Manifest, namespaceOf } from '../../kube/object.ts';
import type { Guess } from '../../model/types.ts';
import { manifestFiles } from '../../render/read-files.ts';
import { kustomizationIn, manifestsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { isInEnvironments } from '../candidates.ts';
import { API_VERSION, CREATE_NAMESPACE, SERVER_SIDE, SKIP_DRY_RUN } from './api.ts';

/** The `repoURL` of an assumed Application. A checkout need not have an address. */
export const THIS_REPOSITORY = 'this repository';

const assumedFiles = new WeakSet<SourceFile>();

export const isAssumed = ({ origin }: Manifest): boolean => assumedFiles.has(origin.file);

/** One for each folder, with the settings under which the most works. They prune, so that a loss of data is shown. */
export function assumedApplications(workspace: Workspace, folders: readonly string[]): Manifest[] {
  const byName = groupBy(folders, appNameOf);
  const taken = new Set<string>();
  return folders.map((path, index) => {
    const app = appNameOf(path);
    const wanted = byName.get(app)?.length === 1 ? app : asName(path);
    const name = taken.has(wanted) ? `${wanted}-${index}` : wanted;
    taken.add(name);
    const spec = {
      project: 'default',
      source: { repoURL: THIS_REPOSITORY, path },
      destination: { server: 'https://kubernetes.default.svc', namespace: namespaceUsedIn(workspace, path) ?? app },
      syncPolicy: {
        automated: { prune: true, selfHeal: true },
        retry: { limit: -1 },
        syncOptions: [CREATE_NAMESPACE, SERVER_SIDE, SKIP_DRY_RUN],
      },
    };
    const file = SourceFile.fromText(`the assumed Application of ${path}`, '', true);
    assumedFiles.add(file);
    const object = { apiVersion: API_VERSION, kind: 'Application', metadata: { name }, spec };
    return { object, origin: { file }, generated: true };
  });
}

/** Helm takes at most 53 characters for a release's name. */
const asName = (text: string): string =>
  (
    text
      .toLowerCase()
      .slice(-50)
      .match(/[a-z\d]+/g) ?? ['app']
  ).join('-');

/** `apps/shop/overlays/prod` is the app `shop`. */
function appNameOf(folder: string): string {
  const names = folder.split('/');
  const isOwn = (name: string, index: number): boolean =>
    name !== 'base' && !isInEnvironments(name) && !/^overlays?$/.test(names[index - 1] ?? '');
  return asName(names.findLast(isOwn) ?? posix.basename(folder));
}

/** The namespace that most of a folder's objects name. */
function namespaceUsedIn({ tree, kustomize }: Workspace, directory: string): string | undefined {
  const flags = { flavour: 'kustomize', enableHelm: true, unrestricted: true } as const;
  const build = kustomizationIn(tree, directory) && kustomize.build({ tree, directory, ...flags });
  const manifests =
    build?.status === 'built' ? build.manifests : manifestFiles(tree, directory).flatMap((file) => manifestsIn(file));
  const names = manifests.flatMap(({ object }) => namespaceOf(object) || []);
  return [...groupBy(names, (name) => name).values()].sort((left, right) => right.length - left.length)[0]?.[0];
}

export const guessOfOthers = (path: string): Guess => ({
  what: `the Applications of ${path} are kept elsewhere, so there may be more of them, with other settings`,
  settledBy: { complete: true },
  affects: 'start',
});

/** A repair either edits an Application or relies on its settings. */
export const unlessAssumed =
  (repair: Repair): Repair =>
  (problem, context) => {
    const proposals = repair(problem, context);
    const isElsewhere = context.cluster.model.units.some(({ manifest }) => manifest && isAssumed(manifest));
    return proposals.length > 0 && isElsewhere ? decline('the Applications are not in this repository') : proposals;
  };
