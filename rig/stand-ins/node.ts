// Stands in for the kubelet and for storage. A Pod runs once what it mounts exists, and one that does not restart succeeds.
import { idOf, readyCondition, type Watched } from '../cluster/api.ts';
import { isSlow, PODS } from '../cluster/holds.ts';
import type { Context } from '../engines/engine.ts';
import type { Json, KubeObject } from '../types.ts';

/** A Pod's name differs each time that it is made. */
const stableIdOf = (pod: KubeObject) =>
  idOf({ ...pod, metadata: { ...pod.metadata, name: pod.metadata.generateName?.concat('*') ?? pod.metadata.name } });

const claimsOf = (pod: KubeObject): string[] =>
  pod.spec.volumes?.flatMap((volume: Json) => volume.persistentVolumeClaim?.claimName ?? []) ?? [];

export class Node {
  private readonly pods: Watched;
  private readonly configMaps: Watched;
  private readonly claims: Watched;
  private readonly classes: Watched;
  private readonly volumes: Watched;

  constructor(private readonly context: Context) {
    const { api, journal } = context;
    const note = (object: KubeObject) => journal.noteProgress(`${stableIdOf(object)} ${object.status?.phase ?? ''}`);
    this.pods = api.watch('/api/v1/pods', note);
    this.configMaps = api.watch('/api/v1/configmaps', note);
    this.claims = api.watch('/api/v1/persistentvolumeclaims', note);
    this.volumes = api.watch('/api/v1/persistentvolumes', note);
    this.classes = api.watch('/apis/storage.k8s.io/v1/storageclasses', note);
  }

  runs(labels: Record<string, string>, namespace?: string): boolean {
    return this.pods
      .all()
      .filter(
        ({ metadata, status }) =>
          status.phase === 'Running' && (namespace ?? metadata.namespace) === metadata.namespace,
      )
      .some(({ metadata }) => Object.entries(labels).every(([key, value]) => metadata.labels?.[key] === value));
  }

  /** A claim without a class gets the default one that every cluster is taken to have. */
  async bindClaims(): Promise<boolean> {
    const bindable = this.claims.all().filter(({ metadata, spec, status }) => {
      const className = spec.storageClassName;
      const storageClass = this.classes.find(undefined, className);
      const hasVolume = this.volumes.all().some((volume) => volume.spec.storageClassName === className);
      const isUsed = this.pods
        .all()
        .some((pod) => pod.metadata.namespace === metadata.namespace && claimsOf(pod).includes(metadata.name));
      const mayBind = isUsed || storageClass?.volumeBindingMode !== 'WaitForFirstConsumer';
      return status.phase === 'Pending' && (!className || storageClass || hasVolume) && mayBind;
    });
    for (const claim of bindable) await this.claims.patch(claim, { status: { phase: 'Bound' } }, '/status');
    return bindable.length > 0;
  }

  async startPods(withSlow: boolean): Promise<boolean> {
    const ready = this.pending().filter(
      (pod) => this.lackOf(pod).length === 0 && (withSlow || !isSlow(this.context.job.hold, pod)),
    );
    // Where Pods are held, a Job ends before a server starts. Otherwise a hook would always outlast a webhook's start.
    const jobs = this.context.job.hold.includes(PODS)
      ? ready.filter(({ spec }) => spec.restartPolicy !== 'Always')
      : [];
    const startable = jobs.length > 0 ? jobs : ready;
    for (const pod of startable) {
      const stays = pod.spec.restartPolicy === 'Always';
      const status = { phase: stays ? 'Running' : 'Succeeded', conditions: [readyCondition(stays)] };
      await this.pods.patch(pod, { status }, '/status');
    }
    return startable.length > 0;
  }

  waiting(): [string, string[]][] {
    return this.pending().map((pod) => [stableIdOf(pod), this.lackOf(pod)]);
  }

  private pending(): KubeObject[] {
    return this.pods.all().filter(({ status }) => status.phase === 'Pending');
  }

  private lackOf(pod: KubeObject): string[] {
    const { volumes = [], containers, initContainers = [] } = pod.spec;
    const { namespace } = pod.metadata;
    const users: Json[] = [
      ...volumes.flatMap((volume: Json) => volume.projected?.sources ?? volume),
      ...[...containers, ...initContainers].flatMap(({ envFrom = [], env = [] }) => [
        ...envFrom,
        ...env.map(({ valueFrom = {} }) => valueFrom),
      ]),
    ];
    const lacking = (kind: string, objects: Watched, reference: Json) => {
      const name = reference?.secretName ?? reference?.name;
      if (!name || reference.optional || name === 'kube-root-ca.crt') return [];
      const found = objects.find(namespace, name);
      if (!found) return [`${kind}/${name}`];
      return reference.key && !(reference.key in { ...found.data }) ? [`${kind}/${name} key ${reference.key}`] : [];
    };
    const unbound = claimsOf(pod).filter((name) => this.claims.find(namespace, name)?.status.phase !== 'Bound');
    return [
      ...users.flatMap((each) =>
        lacking('Secret', this.context.secrets, each.secret ?? each.secretRef ?? each.secretKeyRef),
      ),
      ...users.flatMap((each) =>
        lacking('ConfigMap', this.configMaps, each.configMap ?? each.configMapRef ?? each.configMapKeyRef),
      ),
      ...unbound.map((name) => `PersistentVolumeClaim/${name}`),
    ];
  }
}
