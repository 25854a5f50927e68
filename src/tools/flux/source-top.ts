// The folder at which Kustomizations' paths start, going by which of them exist.

import { groupBy, remember } from '../../base/collections.ts';
import type { Manifest } from '../../kube/object.ts';
import type { Survey } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt, withValue } from '../../repo/json.ts';
import { foldersAbove, joinPath } from '../../repo/tree.ts';
import { whySetAside } from '../candidates.ts';

export const kustomizationsIn = (survey: Survey): readonly Manifest[] =>
  survey.manifests('kustomize.toolkit.fluxcd.io', 'Kustomization');

export const withPath = (manifest: Manifest, path: string): Manifest => ({
  ...manifest,
  object: withValue(manifest.object, ['spec', 'path'], path),
});

/** The cluster's own source is an artifact or a bucket. Unlike a Git repository, that can start at any folder. */
const readsPushedSource = ({ object }: Manifest): boolean =>
  textAt(object, 'spec', 'sourceRef', 'name') === 'flux-system' &&
  ['OCIRepository', 'Bucket'].includes(textAt(object, 'spec', 'sourceRef', 'kind') ?? '');

const FEWEST_PATHS = 3;
const tops = new WeakMap<Survey, string>();

/** An artifact may be made from one folder. That shows in that few paths exist at the top, and most exist there. */
export function sourceTop({ survey, tree }: Workspace): string {
  return remember(tops, survey, () => {
    const all = kustomizationsIn(survey)
      .map((each) => ({
        path: joinPath(textAt(each.object, 'spec', 'path') ?? '.'),
        file: each.origin.file.path,
        isPushed: readsPushedSource(each),
      }))
      .filter(({ path }) => path !== '.');
    if (all.filter(({ path }) => tree.list(path)).length * 4 >= all.length) return '.';
    // An archived layout has a top of its own, and may be the larger one.
    const inUse = all.filter(({ file }) => !whySetAside(tree, file));
    const paths = inUse.length > 0 ? inUse : all;
    const found = paths.flatMap(({ path, file }) => foldersAbove(file).filter((top) => tree.list(joinPath(top, path))));
    const [best = []] = [...groupBy(found, (top) => top).values()].sort((left, right) => right.length - left.length);
    const fewest = paths.every(({ isPushed }) => isPushed) ? 1 : FEWEST_PATHS;
    return best.length >= fewest && best.length * 2 > paths.length ? (best[0] as string) : '.';
  });
}
