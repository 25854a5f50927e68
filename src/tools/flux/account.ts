import type { Manifest } from '../../kube/object.ts';
import { namespaceOf, originOf } from '../../kube/object.ts';
import type { Account } from '../../model/types.ts';
import { isHelmHook } from '../../render/chart.ts';
import { textAt } from '../../repo/json.ts';
import { HELM_RELEASE, isA, KUSTOMIZATION } from './api.ts';
import type { Installation } from './installation.ts';
import type { Applier } from './load.ts';
import { isCreatedOnce } from './markers.ts';
import { releaseNamespaceOf } from './release.ts';

/** The account that a controller impersonates. It is always in the namespace of the object. */
export function accountOf({ flags }: Installation, { manifest, release, parent }: Applier): Account | undefined {
  const { object } = manifest;
  const namespace = namespaceOf(object);
  const isRelease = isA(HELM_RELEASE, object);
  const controller = isRelease ? 'helm-controller' : isA(KUSTOMIZATION, object) && 'kustomize-controller';
  // The operator gives the root that it generates an account with every right.
  if (!parent && manifest.generated) return undefined;
  const name = textAt(object, 'spec', 'serviceAccountName') || (controller && flags.defaultAccount(controller));
  if (!name || !namespace) return undefined;
  const origin = originOf(manifest, 'spec', 'serviceAccountName');
  const isPatched = (each: Manifest): boolean => !isA(KUSTOMIZATION, object) || !isCreatedOnce(each.object);
  if (!isRelease) return { namespace, name, origin, verbsFor: (each) => (isPatched(each) ? ['patch'] : []) };
  const storage = releaseNamespaceOf(object, 'storageNamespace');
  const crds = release?.chart.status === 'rendered' ? release.chart.crds : [];
  // Helm looks for each ordinary object first, to see who owns it.
  const isOrdinary = (each: Manifest): boolean =>
    !isHelmHook(each) && !crds.includes(each) && each.object.kind !== 'Namespace';
  return {
    namespace,
    name,
    origin,
    verbsFor: (each) => (isOrdinary(each) ? ['get'] : []),
    ownNeeds: ['list', 'create'].map((verb) => ({ verb, group: '', resource: 'secrets', namespace: storage })),
    failsFreely: true,
  };
}
