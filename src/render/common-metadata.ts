import type { Manifest } from '../kube/object.ts';
import { objectAt, withValue } from '../repo/json.ts';

export function withCommonMetadata(manifests: readonly Manifest[], owner: Manifest): readonly Manifest[] {
  const common = Object.entries(objectAt(owner.object, 'spec', 'commonMetadata'));
  if (common.length === 0) return manifests;
  return manifests.map((manifest) => ({
    ...manifest,
    object: common.reduce(
      (object, [field, added]) =>
        withValue(object, ['metadata', field], { ...objectAt(object.metadata, field), ...objectAt(added) }),
      manifest.object,
    ),
  }));
}
