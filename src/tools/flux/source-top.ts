// The folder at which Kustomizations' paths start, going by which of them exist.

import { groupBy, remember } from '../../base/collections.ts';
import type { Manifest } from '../../kube/object.ts';
import type { Survey } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt, withValue } from '../../repo/json.ts';
import { foldersAbove, joinPath } from '../../repo/tree.ts';

export const kustomizationsIn = (survey: Survey): readonly Manifest[] =>
  survey.manifests('kustomize.toolkit.fluxcd.io', 'Kustomization');

export const withPath = (manifest: Manifest, path: string): Manifest => ({
  ...manifest,
  object: withValue(manifest.object, ['spec', 'path'], path),
});

const FEWEST_PATHS = 3;
const tops = new WeakMap<Survey, string>();

/** An artifact may be made from one folder. That shows in that few paths exist at the top, and most exist there. */
export function sourceTop({ survey, tree }: Workspace): string {
  return remember(tops, survey, () => {
    const paths = kustomizationsIn(survey)
      .map(({ object, origin }) => ({ path: joinPath(textAt(object, 'spec', 'path') ?? '.'), file: origin.file.path }))
      .filter(({ path }) => path !== '.');
    if (paths.filter(({ path }) => tree.list(path)).length * 4 >= paths.length) return '.';
    const found = paths.flatMap(({ path, file }) => foldersAbove(file).filter((top) => tree.list(joinPath(top, path))));
    const [best = []] = [...groupBy(found, (top) => top).values()].sort((left, right) => right.length - left.length);
    return best.length >= FEWEST_PATHS && best.length * 2 > paths.length ? (best[0] as string) : '.';
  });
}
