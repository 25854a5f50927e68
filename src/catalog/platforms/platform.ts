// What a platform is, and the pieces that several are written with.
import { pluralOf } from '../../kube/built-in.ts';
import type { CrdTable } from '../crd.ts';

/** What a cluster made with the default options has before anything is applied. */
export interface Platform {
  readonly namespaces?: readonly string[];
  readonly crds?: CrdTable;
  /** Name and provisioner. A leading `*` marks the default one. */
  readonly storageClasses?: Readonly<Record<string, string>>;
  /** It is known to have no default StorageClass. */
  readonly lacksDefaultClass?: boolean;
  /** The Pod Security level of a namespace with no label. `setting` is the word in a machine config that changes it. */
  readonly podSecurity?: { readonly level: string; readonly exempt: readonly string[]; readonly setting: string };
  /** Its API server fills in the security context of Pods. */
  readonly changesPods?: boolean;
  /** Outside its own namespaces, a Pod of one of these priority classes needs a ResourceQuota for that class. */
  readonly limitedPriorities?: readonly string[];
  readonly ingressClasses?: readonly string[];
  /** A part of each command that installs it. */
  readonly installers?: readonly string[];
  readonly runtimeClasses?: readonly string[];
  /** API groups in which it has more kinds than are listed, depending on its version and options. */
  readonly ownGroups?: RegExp;
  /** Add-ons that are chosen outside the repository may provide kinds of any group. */
  readonly hasAddOns?: boolean;
  /** Its own namespaces beyond those listed. */
  readonly ownNamespaces?: RegExp;
  /** API groups that only it serves, so that a repository which uses one is meant for it. */
  readonly telltale?: RegExp;
  readonly signs?: Signs;
}

/** How to tell the objects that a platform makes on a running cluster. */
export interface Signs {
  /** Its field managers. */
  readonly managers?: RegExp;
  /** Keys of the labels and annotations that it sets. A copy of one of its objects has them too. */
  readonly keys?: RegExp;
  /** The names of those that have no other sign. */
  readonly names?: RegExp;
}

/** `kinds` are separated by white space. */
export const namespaced = (version: string, kinds: string): string[] => rows('Namespaced', version, kinds);
export const clusterWide = (version: string, kinds: string): string[] => rows('Cluster', version, kinds);

function rows(scope: string, version: string, kinds: string): string[] {
  return kinds.split(/\s+/).map((kind) => `${kind} ${pluralOf(kind)} ${scope} ${version}`);
}

export const RANCHER: CrdTable = {
  'helm.cattle.io': namespaced('v1', 'HelmChart HelmChartConfig'),
  'k3s.cattle.io': [...namespaced('v1', 'Addon'), ...clusterWide('v1', 'ETCDSnapshotFile')],
};
export const RANCHER_RUNTIMES = ['crun', 'nvidia', 'nvidia-experimental'];
export const SNAPSHOTS: CrdTable = {
  'snapshot.storage.k8s.io': [
    ...namespaced('v1', 'VolumeSnapshot'),
    ...clusterWide('v1', 'VolumeSnapshotClass VolumeSnapshotContent'),
  ],
};
export const GATEWAY_API: CrdTable = {
  'gateway.networking.k8s.io': [
    ...clusterWide('v1beta1 v1', 'GatewayClass'),
    ...namespaced('v1beta1 v1', 'Gateway HTTPRoute'),
    ...namespaced('v1', 'GRPCRoute'),
    ...namespaced('v1beta1', 'ReferenceGrant'),
  ],
};
