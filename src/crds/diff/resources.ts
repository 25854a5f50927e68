import { type AnalyseOptions, clustersIfAny } from '../../check/analyse.ts';
import { resolveTarget } from '../../check/root.ts';
import type { Manifest } from '../../kube/object.ts';
import { isRunByTool } from '../../model/units.ts';
import { manifestsIn, Survey } from '../../render/survey.ts';
import { DiskTree } from '../../repo/disk-tree.ts';
import { isYaml } from '../../repo/tree.ts';

/**
 * What a breaking change could hit: the objects as the repository's clusters get them, and those in files that no
 * cluster reaches. `secrets` gains the values that must not be shown.
 */
export async function resourcesOf(options: AnalyseOptions, secrets: Set<string>): Promise<Manifest[]> {
  const tree = new DiskTree(resolveTarget(options).root);
  const flags = { environment: options.flags?.environment };
  const clusters = await clustersIfAny({ ...options, tree, flags, wholeObjects: true });
  const models = clusters.map(({ model }) => model);
  for (const secret of models.flatMap((model) => [...model.secrets])) secrets.add(secret);
  const applied = models.flatMap(({ units }) => units.filter(isRunByTool).flatMap(({ manifests }) => manifests));
  if (options.paths?.length) return applied;
  // A patch is read by a build too, and is no object by itself.
  const read = new Set([...models.flatMap(({ files }) => [...files]), ...applied.map(({ origin }) => origin.file)]);
  const files = new Survey(tree).paths.flatMap((path) => (isYaml(path) && tree.file(path)) || []);
  return [...applied, ...files.filter((file) => !read.has(file)).flatMap(manifestsIn)];
}
