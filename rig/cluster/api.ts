// A client of the run's own API server.
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json, KubeObject } from '../types.ts';

export const SERVER = 'https://127.0.0.1:6443';

export const idOf = ({ kind, metadata }: KubeObject): string =>
  [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');

export const groupPath = (apiVersion: string): string => `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;

/** The path of an object, given the path that lists its kind in all namespaces. */
export function pathOf(collection: string, { metadata }: Pick<KubeObject, 'metadata'>): string {
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return `${collection.replace(/\/[^/]+$/, `${scope}$&`)}/${metadata.name}`;
}

export const conditionOf = (object: KubeObject | undefined, type: string): Json =>
  object?.status?.conditions?.find((condition: Json) => condition.type === type);

export const readyCondition = (ready: boolean, message = '') => ({
  type: 'Ready',
  status: ready ? 'True' : 'False',
  reason: ready ? 'Succeeded' : 'Failed',
  message,
  lastTransitionTime: new Date().toISOString().replace(/\.\d+/, ''),
});

/** The live objects of one kind. */
export interface Watched {
  all(): KubeObject[];
  find(namespace: string | undefined, name: string): KubeObject | undefined;
  /** A merge patch. It is false if the object has gone or changed meanwhile. */
  patch(object: KubeObject, patch: object, subresource?: string): Promise<boolean>;
}

export class Api {
  private readonly agent: Agent;

  constructor(
    authority: string,
    private readonly token: string,
  ) {
    this.agent = new Agent({ ca: authority, keepAlive: true });
  }

  open(method: string, path: string, body?: Buffer | string, headers: object = {}): Promise<IncomingMessage> {
    const options = { method, agent: this.agent, headers: { authorization: `Bearer ${this.token}`, ...headers } };
    return new Promise((resolve, reject) => {
      request(SERVER + path, options, resolve)
        .on('error', reject)
        .end(body);
    });
  }

  async send(method: string, path: string, body?: object, type = 'application/json') {
    const response = await this.open(method, path, body && JSON.stringify(body), { 'content-type': type });
    const answer = await text(response);
    const status = response.statusCode ?? 0;
    return { ok: status < 300, status, body: (answer.startsWith('{') ? JSON.parse(answer) : answer) as Json };
  }

  /** Is undefined for what is not served. */
  async get(path: string): Promise<Json> {
    const { ok, body } = await this.send('GET', path);
    return ok ? body : undefined;
  }

  /** The server builds this on the first request, which on a busy machine takes longer than a controller waits. */
  async buildOpenApi(): Promise<void> {
    const accept = 'application/com.github.proto-openapi.spec.v2@v1.0+protobuf';
    await finished((await this.open('GET', '/openapi/v2', undefined, { accept })).resume());
  }

  async patch(path: string, patch: object): Promise<boolean> {
    const { ok, status, body } = await this.send('PATCH', path, patch, 'application/merge-patch+json');
    if (!ok && status !== 404 && status !== 409) throw new Error(`Cannot patch ${path}: ${body.message}`);
    return ok;
  }

  /** Server-side apply. It waits for a kind whose CRD has only just been created. */
  async apply(object: KubeObject, manager = 'rig'): Promise<void> {
    const group = groupPath(object.apiVersion);
    for (let tries = 0; tries < 100; tries++) {
      const resource = (await this.get(group))?.resources.find(({ kind }: Json) => kind === object.kind);
      if (resource) {
        const path = `${pathOf(`${group}/${resource.name}`, object)}?fieldManager=${manager}&force=true`;
        const { ok, body } = await this.send('PATCH', path, object, 'application/apply-patch+yaml');
        if (ok) return;
        throw new Error(`Cannot apply ${idOf(object)}: ${body.message}`);
      }
      await sleep(200);
    }
    throw new Error(`Cannot apply ${idOf(object)}: ${object.apiVersion} is not served`);
  }

  watch(collection: string, onChange: (object: KubeObject, before?: KubeObject) => void = () => {}): Watched {
    const objects = new Map<string, KubeObject>();
    const follow = async () => {
      const response = await this.open('GET', `${collection}?watch=1`);
      for await (const line of createInterface({ input: response })) {
        const { type, object } = JSON.parse(line);
        if (!object?.metadata?.name) continue;
        const key = `${object.metadata.namespace}/${object.metadata.name}`;
        const before = objects.get(key);
        if (type === 'DELETED') objects.delete(key);
        else onChange(objects.set(key, object).get(key) as KubeObject, before);
      }
      // The server ends a watch when the kind's CRD changes, and the next one starts with a whole list.
      await sleep(200);
      objects.clear();
      void follow();
    };
    void follow();
    return {
      all: () => [...objects.values()],
      find: (namespace, name) => objects.get(`${namespace}/${name}`),
      patch: (object, patch, subresource = '') => this.patch(pathOf(collection, object) + subresource, patch),
    };
  }
}
