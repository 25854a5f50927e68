import { groupBy } from '../../../base/collections.ts';
import { annotationOf, type Manifest } from '../../../kube/object.ts';
import { hookEventsOf } from '../../../render/chart.ts';
import { byteOrder } from '../../../repo/tree.ts';

const INSTALL_ORDER = (
  'PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount ' +
  'Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ' +
  'ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment ' +
  'HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService'
).split(' ');

const ORDERS = {
  3: INSTALL_ORDER,
  4: [...INSTALL_ORDER, 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
};

export type HelmMajor = keyof typeof ORDERS;

/** One group for each kind, in the order that Helm creates them: the kinds it lists, then the rest by name. */
export function byInstallOrder(manifests: readonly Manifest[], major: HelmMajor): [kind: string, Manifest[]][] {
  const order = ORDERS[major];
  const rank = (kind: string): number => (order.includes(kind) ? order.indexOf(kind) : order.length);
  return [...groupBy(manifests, ({ object }) => object.kind)].sort(
    ([left], [right]) => rank(left) - rank(right) || byteOrder(left, right),
  );
}

/** The hooks of one event, in the order that Helm runs them. */
export function hooksFor(event: string, manifests: readonly Manifest[], major: HelmMajor): Manifest[] {
  const weight = ({ object }: Manifest): number =>
    Number.parseInt(annotationOf(object, 'helm.sh/hook-weight') ?? '', 10) || 0;
  const hooks = manifests.filter((manifest) => hookEventsOf(manifest).includes(event));
  return byInstallOrder(hooks, major)
    .flatMap(([, group]) => group)
    .sort(
      (left, right) => weight(left) - weight(right) || byteOrder(left.object.metadata.name, right.object.metadata.name),
    );
}

export const runsOnUpgrade = (hook: Manifest): boolean =>
  hookEventsOf(hook).some((event) => event.endsWith('-upgrade'));

/** Helm waits for no other kind of hook to run. */
export const isAwaitedHook = ({ object: { kind } }: Manifest): boolean => kind === 'Job' || kind === 'Pod';
