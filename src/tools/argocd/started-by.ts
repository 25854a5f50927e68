import { keyOf, keyOfManifest } from '../../kube/object.ts';
import { ClusterBuilder } from '../../model/builder.ts';
import type { Entry, Installed } from '../tool.ts';
import { isDeployer } from './api.ts';

/** The entry whose root Application or ApplicationSet the releases install. */
export function rootStartedBy(installed: readonly Installed[], entries: () => Entry[]): Entry | undefined {
  const manifests = installed.flatMap((release) => release.manifests);
  const roots = new Set(manifests.filter(({ object }) => isDeployer(object)).map(keyOfManifest));
  if (roots.size === 0) return undefined;
  return entries().find((entry) => {
    const trial = new ClusterBuilder(entry.path, entry.engine);
    trial.given('the releases', manifests);
    entry.build(trial);
    return trial.units.some(({ ref, parent }) => ref && !parent && roots.has(keyOf(ref)));
  });
}
