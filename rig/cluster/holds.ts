// Loses races. A unit that is held is created with a mark that makes its controller pass it over.
// A request that is held waits in a proxy.
import { once } from 'node:events';
import type { Context, Engine, Unit } from '../engines/engine.ts';
import type { KubeObject } from '../types.ts';
import { idOf } from './api.ts';
import { OWN_WEBHOOK } from './journal.ts';
import { isRequest, RequestProxy, writeOf } from './proxy.ts';
import { admissionServer } from './tls.ts';

/** Holds every Pod, in place of a unit. */
export const PODS = 'pods';

/** A hold names a unit with or without its namespace. */
export const namesOf = (id: string): string[] => [id, id.replace(/\/.*\//, '/')];

const holdsPods = (name: string): boolean => name === PODS || name.startsWith(`${PODS}:`);

/** For each Deployment that one of these holds would write, a hold of its Pods alone. */
export const podsOf = (writes: readonly string[]): string[] =>
  writes.filter((hold) => hold.startsWith(writeOf('Deployment/'))).map((hold) => hold.replace(writeOf(''), `${PODS}:`));

/** Whether the Pod starts only once nothing else can go on. */
export function isSlow(holds: readonly string[], { metadata }: KubeObject): boolean {
  const deployment = metadata.generateName?.replace(`-${metadata.labels?.['pod-template-hash']}-`, '');
  return holds.includes(PODS) || holds.includes(`${PODS}:Deployment/${metadata.namespace}/${deployment}`);
}

export class Holds {
  /** The names that nothing has ever been released for. */
  readonly unused: Set<string>;
  /** The names that nothing has been released for in this commit. */
  private pending = new Set<string>();
  private readonly proxy: RequestProxy;

  constructor(
    private readonly context: Context,
    private readonly engine: Engine,
  ) {
    this.unused = new Set(context.job.hold.filter((name) => !holdsPods(name)));
    this.proxy = new RequestProxy(
      context.api,
      (hold) => this.pending.has(hold),
      () => [...this.pending].some((name) => !holdsPods(name) && !isRequest(name)),
    );
  }

  /** Holds the job's units for the next commit, whether or not they exist yet. */
  async begin(): Promise<void> {
    const { field, key } = this.engine.holdMark;
    this.pending = new Set(this.context.job.hold);
    for (const { object, collection } of this.engine.units().filter((unit) => this.nameOf(unit.object)))
      await collection.patch(object, { metadata: { [field]: { [key]: 'true' } } });
  }

  /** Has every unit pass the rig on its way into the cluster. */
  async intercept(): Promise<void> {
    const { api, job, programs, site } = this.context;
    if (job.hold.some(isRequest)) await this.proxy.listen();
    let isCalled = false;
    const server = admissionServer(site.prepared, 'IP:127.0.0.1', ({ object }) => {
      isCalled = true;
      if (object.kind === 'PodTemplate') return [];
      const { field, key } = this.engine.holdMark;
      const mark = { op: 'add', path: `/metadata/${field}`, value: { ...object.metadata[field], [key]: 'true' } };
      const isHeld = !!this.nameOf(object);
      return [...(this.engine.adjust?.(object, isHeld) ?? []), ...(isHeld ? [mark] : [])];
    });
    await once(server.listen(9443, '127.0.0.1'), 'listening');
    const probe = { apiGroups: [''], resources: ['podtemplates'], operations: ['CREATE'] };
    const rules = [this.engine.admissionRule, probe].map((rule) => ({ ...rule, apiVersions: ['*'] }));
    const clientConfig = { url: 'https://127.0.0.1:9443' };
    await api.apply({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'MutatingWebhookConfiguration',
      metadata: { name: 'rig' },
      webhooks: [
        {
          name: OWN_WEBHOOK,
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          timeoutSeconds: 30,
          clientConfig,
          rules,
        },
      ],
    });
    // The API server takes up a webhook a moment after it stores it.
    await programs.until("the rig's webhook", async () => {
      await api.send('POST', '/api/v1/namespaces/default/podtemplates?dryRun=All', { metadata: { name: 'probe' } });
      return isCalled;
    });
  }

  has({ object }: Unit): boolean {
    const { field, key } = this.engine.holdMark;
    return !!object.metadata[field]?.[key] && !!this.nameOf(object);
  }

  /** Releases the units, or once they are free, the requests. */
  async release(): Promise<boolean> {
    const { field, key } = this.engine.holdMark;
    const held = this.engine.units().filter((unit) => this.has(unit));
    for (const { object, collection } of held) {
      this.end(this.nameOf(object) ?? '');
      await collection.patch(object, { metadata: { [field]: { [key]: null } } });
      this.context.journal.noteProgress(`${idOf(object)} is released`);
    }
    if (held.length > 0) return true;
    const requests = this.proxy.release();
    for (const name of requests) {
      this.end(name);
      this.context.journal.noteProgress(`${name} is released`);
    }
    return requests.length > 0;
  }

  private end(name: string): void {
    for (const names of [this.pending, this.unused]) names.delete(name);
  }

  private nameOf(object: KubeObject): string | undefined {
    return namesOf(idOf(object)).find((name) => this.pending.has(name));
  }
}
