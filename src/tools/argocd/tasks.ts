// The order inside one Application: phase, wave, kind, name.

import { groupBy } from '../../base/collections.ts';
import { kindDefinedBy } from '../../kube/crd.ts';
import { annotationOf, groupKind, type KubeObject, type Manifest, namespaceOf } from '../../kube/object.ts';
import { byteOrder } from '../../repo/tree.ts';
import { listedIn, WAVE } from './api.ts';

const PHASES = ['PreSync', 'Sync', 'PostSync'] as const;
export type Phase = (typeof PHASES)[number];

const HOOK = 'argocd.argoproj.io/hook';
const HELM_HOOK = 'helm.sh/hook';
const HOOK_TYPES = [...PHASES, 'SyncFail', 'Skip'];
const HELM_PHASES = new Map<string, Phase>([
  ['pre-install', 'PreSync'],
  ['pre-upgrade', 'PreSync'],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
]);

/** The order of kinds within a wave. Any other kind comes last. */
const KINDS = (
  'Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount Secret ' +
  'ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ' +
  'ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment ' +
  'HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService'
).split(' ');
const RANKS = new Map(KINDS.map((kind, rank) => [kind, rank]));

export interface SyncTask {
  readonly manifest: Manifest;
  readonly phase: Phase;
  readonly wave: number;
  readonly isHook: boolean;
}

export interface Wave {
  readonly phase: Phase;
  readonly number: number;
  /** In the order applied. */
  readonly tasks: readonly SyncTask[];
}

/** In the order applied. */
export const tasksIn = (waves: readonly Wave[]): SyncTask[] => waves.flatMap(({ tasks }) => tasks);

export function isHook(object: KubeObject): boolean {
  const helm = annotationOf(object, HELM_HOOK);
  return annotationOf(object, HOOK) !== undefined || (helm !== undefined && helm !== 'crd-install');
}

/** The first phase in which an object is applied; none for hooks that a successful sync does not run. */
export function phaseOf(object: KubeObject): Phase | undefined {
  if (!isHook(object)) return 'Sync';
  const own = listedIn(object, HOOK).filter((type) => HOOK_TYPES.includes(type));
  const types = own.length > 0 ? own : listedIn(object, HELM_HOOK).map((event) => HELM_PHASES.get(event));
  return PHASES.find((phase) => types.includes(phase));
}

export function waveOf(object: KubeObject): number {
  const written = [WAVE, 'helm.sh/hook-weight'].map((key) => annotationOf(object, key));
  return Number(written.find((text) => /^[-+]?\d+$/.test(text ?? '')) ?? 0) || 0;
}

export function describeWave({ phase, number }: Pick<Wave, 'phase' | 'number'>): string {
  if (phase === 'Sync') return `wave ${number}`;
  return number === 0 ? `the ${phase} phase` : `wave ${number} of the ${phase} phase`;
}

export function wavesOf(manifests: readonly Manifest[]): Wave[] {
  const rank = ({ manifest }: SyncTask): number => RANKS.get(manifest.object.kind) ?? KINDS.length;
  const sorted = manifests
    .flatMap((manifest): SyncTask[] => {
      const phase = phaseOf(manifest.object);
      return phase ? [{ manifest, phase, wave: waveOf(manifest.object), isHook: isHook(manifest.object) }] : [];
    })
    .sort(
      (left, right) =>
        waveOrder(left, right) ||
        rank(left) - rank(right) ||
        byteOrder(left.manifest.object.metadata.name, right.manifest.object.metadata.name),
    );
  const namespaceName = (object: KubeObject): string | undefined =>
    groupKind(object) === 'Namespace' ? object.metadata.name : undefined;
  const tasks = pullForward(pullForward(sorted, namespaceName, namespaceOf), kindDefinedBy, groupKind);
  return [...groupBy(tasks, ({ phase, wave }) => `${phase} ${wave}`).values()].flatMap((group) =>
    group.slice(0, 1).map(({ phase, wave }) => ({ phase, number: wave, tasks: group })),
  );
}

type KeyOf = (object: KubeObject) => string | undefined;

/** Moves each task that something needs to just before its first user, and into that user's phase and wave. */
function pullForward(tasks: readonly SyncTask[], provides: KeyOf, uses: KeyOf): SyncTask[] {
  const firstUsers = new Map<string | undefined, SyncTask[]>();
  const slots: SyncTask[][] = [];
  for (const task of tasks) {
    const provided = provides(task.manifest.object);
    const slot = provided === undefined ? undefined : firstUsers.get(provided);
    const user = slot?.at(-1);
    if (slot && user) {
      slot.splice(-1, 0, { ...task, phase: user.phase, wave: user.wave });
      continue;
    }
    const own = [task];
    slots.push(own);
    const used = uses(task.manifest.object);
    if (provided === undefined && !firstUsers.has(used)) firstUsers.set(used, own);
  }
  return slots.flat();
}

/** Below zero where `left` is in the earlier wave. */
export const waveOrder = (left: SyncTask, right: SyncTask): number =>
  PHASES.indexOf(left.phase) - PHASES.indexOf(right.phase) || left.wave - right.wave;
