import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { conditionOf, idOf, type Watched } from '../cluster/api.ts';
import { kubeconfigOf } from '../cluster/control-plane.ts';
import { isRequest, PROXY } from '../cluster/proxy.ts';
import { objectsIn, pathsIn, writeFiles } from '../files.ts';
import { SourceController } from '../stand-ins/source-controller.ts';
import { type Json, type KubeObject, TooSlow } from '../types.ts';
import type { Context, Engine, Unit } from './engine.ts';
import { instanceIn, OPERATOR_GROUP, operatorPatch, startOperator, usesOperator } from './flux-operator.ts';

const REQUESTED = 'reconcile.fluxcd.io/requestedAt';
const TIMED_OUT = /timeout waiting for|timed out waiting|context deadline/;

/** Waiting for a dependency or a source is no attempt, and the clean-up after a failure is not another failure. */
const isFailure = ({ status, reason, message }: Json) =>
  status === 'False' &&
  !/^(DependencyNotReady|SourceNotReady|UninstallSucceeded|RollbackSucceeded)$/.test(reason) &&
  (reason !== 'ArtifactFailed' || message.includes('path not found'));

const retriesForEver = ({ spec }: KubeObject) =>
  spec.install?.remediation?.retries < 0 || spec.install?.strategy?.name === 'RetryOnFailure';

/** The entry's FluxInstance, or what `flux bootstrap` applies: its sync file, or the one that it would write. */
function rootsOf(folder: string, entry: string): KubeObject[] {
  const instance = instanceIn(folder, entry);
  if (instance) return [instance];
  const file = pathsIn(folder, entry).find((path) => path.endsWith('gotk-sync.yaml'));
  const written = file ? objectsIn(readFileSync(join(folder, file), 'utf8')) : [];
  if (written.length > 0) return written;
  const metadata = { name: 'flux-system', namespace: 'flux-system' };
  const source = { interval: '1m', url: 'ssh://git@git.example.com/platform/fleet.git' };
  const spec = { interval: '10m', path: entry, prune: true, sourceRef: { kind: 'GitRepository', name: metadata.name } };
  return [
    { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository', metadata, spec: source },
    { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata, spec },
  ];
}

/** The controllers have no flag for it, but Go lists the modules that a program was built from. */
function versionOf(folder: string, name: string): string {
  const [program, prefix] = [readFileSync(join(folder, name)), `dep\tgithub.com/fluxcd/${name}/api\tv`];
  const at = program.indexOf(prefix) + prefix.length;
  const version = /^\d+\.\d+\.\d+/.exec(program.toString('latin1', at, at + 20));
  if (!version) throw new Error(`${name} does not say which version it is`);
  return version[0];
}

export class Flux implements Engine {
  readonly holdMark = { field: 'labels', key: 'rig.test/held' } as const;
  readonly admissionRule = {
    apiGroups: ['kustomize.toolkit.fluxcd.io', 'helm.toolkit.fluxcd.io', OPERATOR_GROUP],
    resources: ['kustomizations', 'helmreleases', 'resourcesets', 'fluxinstances'],
    operations: ['CREATE', 'UPDATE'],
  };
  private readonly collections: Watched[];
  private readonly hasOperator: boolean;
  private sources?: SourceController;
  private requests = 0;
  private hasNewlyReady = false;
  private readonly mayTimeOut = new Set<string>();
  /** The journal's progress when each unit last timed out. */
  private readonly timedOutAt = new Map<string, number>();

  constructor(private readonly context: Context) {
    const paths = ['kustomize.toolkit.fluxcd.io/v1/kustomizations', 'helm.toolkit.fluxcd.io/v2/helmreleases'];
    this.hasOperator = usesOperator(context.repositoryText);
    if (this.hasOperator) paths.push(`${OPERATOR_GROUP}/v1/fluxinstances`, `${OPERATOR_GROUP}/v1/resourcesets`);
    this.collections = paths.map((path) =>
      context.api.watch(`/apis/${path}`, (now, before) => this.observe(now, before)),
    );
  }

  adjust(object: KubeObject, isHeld: boolean): object[] {
    const { apiVersion, spec } = object;
    if (apiVersion.startsWith(OPERATOR_GROUP)) return operatorPatch(object, isHeld, this.context.site.timeout);
    const actions = ['install', 'upgrade', 'test', 'rollback', 'uninstall'].filter((action) => spec?.[action]?.timeout);
    const paths = spec ? ['/spec/timeout', ...actions.map((action) => `/spec/${action}/timeout`)] : [];
    return paths.map((path) => ({ op: 'add', path, value: `${this.context.site.timeout}s` }));
  }

  async push(folder: string): Promise<void> {
    const { api, job } = this.context;
    if (!this.sources) {
      const roots = rootsOf(folder, job.entry);
      const url = roots.map(({ spec }) => (spec.sync ?? spec).url).find(Boolean);
      this.sources = new SourceController(this.context, url);
      for (const root of roots) {
        const { namespace } = root.metadata;
        const name = root.spec.secretRef?.name ?? root.spec.sync?.pullSecret;
        await api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
        if (name) await api.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace } });
        await api.apply(root, 'kustomize-controller');
      }
    }
    this.sources.push(folder);
  }

  async start(): Promise<Record<string, string>> {
    const { job, programs, repositoryText, site } = this.context;
    const flags = { 'metrics-addr': 0, 'health-addr': 0, 'watch-label-selector': `!${this.holdMark.key}` };
    writeFiles(site.work, { proxied: kubeconfigOf({ server: PROXY }) });
    const env = {
      RUNTIME_NAMESPACE: 'flux-system',
      ...(job.hold.some(isRequest) && { KUBECONFIG: join(site.work, 'proxied') }),
    };
    const names = ['kustomize-controller', ...(repositoryText.includes('HelmRelease') ? ['helm-controller'] : [])];
    for (const name of names) programs.start(name, flags, env);
    for (const name of names) await programs.until(name, async () => programs.logOf(name).includes('Starting workers'));
    const versions = Object.fromEntries(names.map((name) => [name, versionOf(site.controllers, name)]));
    return this.hasOperator ? { ...versions, 'flux-operator': await startOperator(this.context) } : versions;
  }

  /** A dependant starts as soon as it may, which is the order in which a missing wait shows. */
  async react(): Promise<boolean> {
    const waiting = this.units().filter(({ object }) => conditionOf(object, 'Ready')?.reason === 'DependencyNotReady');
    const woken = this.hasNewlyReady ? waiting : [];
    this.hasNewlyReady = false;
    for (const unit of woken) await unit.retry();
    return (await this.sources?.reconcile()) || woken.length > 0;
  }

  startsAlone({ object }: Unit): boolean {
    return object.kind === 'FluxInstance';
  }

  allowTimeouts(): void {
    for (const { object } of this.units()) {
      if (conditionOf(object, 'Ready')?.status === 'Unknown') this.mayTimeOut.add(idOf(object));
    }
  }

  units(): Unit[] {
    return this.collections.flatMap((collection) => collection.all().map((object) => this.unitOf(object, collection)));
  }

  private unitOf(object: KubeObject, collection: Watched): Unit {
    const request = (...keys: string[]) => {
      const token = String(++this.requests);
      return collection.patch(object, {
        metadata: { annotations: Object.fromEntries(keys.map((key) => [key, token])) },
      });
    };
    const stalled = conditionOf(object, 'Stalled');
    const isStalled = stalled?.status === 'True';
    const wouldTimeOutAgain = this.timedOutAt.get(idOf(object)) === this.context.journal.progress;
    // A reset is an upgrade, which runs no install hook.
    const failedInHook = /failed (pre|post)-install/.test(conditionOf(object, 'Ready')?.message);
    // The reset comes once the attempts are used up, so a long back-off between two of them is not the end.
    const needsReset = failedInHook && !retriesForEver(object);
    return {
      object,
      collection,
      state: this.stateOf(object),
      messages: [conditionOf(object, 'Ready')?.message, isStalled && stalled.message].filter(Boolean),
      inventory: object.status?.inventory,
      retry: async () => !isStalled && (!wouldTimeOutAgain || needsReset) && request(REQUESTED),
      rerun: async () =>
        isStalled &&
        object.kind === 'HelmRelease' &&
        (!wouldTimeOutAgain || failedInHook) &&
        request(REQUESTED, 'reconcile.fluxcd.io/resetAt'),
    };
  }

  private stateOf(object: KubeObject): Unit['state'] {
    const { kind, metadata, spec, status } = object;
    const ready = conditionOf(object, 'Ready');
    if (spec.suspend) return 'paused';
    if (!ready || metadata.annotations?.[REQUESTED] !== status.lastHandledReconcileAt) return 'busy';
    if (ready.status === 'Unknown') return conditionOf(object, 'Stalled') ? 'down' : 'busy';
    const isCurrent = kind !== 'Kustomization' || status.lastAppliedRevision === this.sources?.revision;
    // Flux Operator states the generation only in its conditions.
    const generation = status.observedGeneration ?? ready.observedGeneration;
    const isUp = ready.status === 'True' && generation === metadata.generation && isCurrent;
    return isUp && !metadata.deletionTimestamp ? 'up' : 'down';
  }

  private observe(object: KubeObject, before?: KubeObject): void {
    const { journal } = this.context;
    const [id, ready, earlier] = [idOf(object), conditionOf(object, 'Ready'), conditionOf(before, 'Ready')];
    const revision = object.status?.lastAttemptedRevision;
    // Endless retries are all alike after the first few.
    const most = retriesForEver(object) ? 3 : Number.POSITIVE_INFINITY;
    const attempts = Math.min(object.status?.installFailures ?? 0, most);
    journal.noteState(id, [object.metadata.generation, revision, ready?.reason, attempts], ready?.message);
    if (!ready || (ready.status === earlier?.status && ready.message === earlier?.message)) return;
    if (ready.status === 'True') {
      journal.noteProgress(`${id} is Ready at ${revision}`);
      this.hasNewlyReady = true;
      this.mayTimeOut.delete(id);
    }
    if (!isFailure(ready)) return;
    journal.noteFailure(id, ready.message);
    if (!TIMED_OUT.test(ready.message)) return;
    this.timedOutAt.set(id, journal.progress);
    if (!this.mayTimeOut.has(id)) journal.abort = new TooSlow(`${id}: ${ready.message}`);
  }
}
