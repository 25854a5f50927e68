// Stands between a controller and the API server, and makes single requests slow. It changes no request and no answer.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Json, KubeObject } from '../types.ts';
import { type Api, idOf } from './api.ts';

const PORT = 6444;
export const PROXY = `http://127.0.0.1:${PORT}`;

/** Holds every request that creates the object. */
export const writeOf = (id: string): string => `write:${id}`;
/** Holds every dry run of the object. */
const dryRunOf = (id: string): string => `dry-run:${id}`;
/** Holds each answer that the namespace does not exist, while a held unit has yet to make that untrue. */
export const lookupOf = (namespace: string): string => `lookup:Namespace/${namespace}`;
export const isRequest = (hold: string): boolean => /^(write|dry-run|lookup):/.test(hold);

const PROVIDERS = [
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
  '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations',
  '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations',
  '/api/v1/namespaces',
  '/api/v1/services',
  '/apis/apps/v1/deployments',
];

/** A hold for each object that was created after `time`, and that decides whether the API server accepts others. */
export async function providersWrittenSince(api: Api, time: number): Promise<string[]> {
  const lists = await Promise.all(PROVIDERS.map((path) => api.get(path)));
  return lists.flatMap(({ kind, items }) =>
    (items as KubeObject[])
      .filter(({ metadata }) => Date.parse(metadata.creationTimestamp) > time)
      .map((item) => writeOf(idOf({ ...item, kind: kind.replace(/List$/, '') }))),
  );
}

/** A hold for the first request about each custom resource of a Flux unit. It comes after the CRDs and namespaces. */
export function firstRequestsOf(unitKind: string, inventory: Json): string[] {
  const holdOf = unitKind === 'HelmRelease' ? writeOf : dryRunOf;
  return (inventory?.entries ?? []).flatMap(({ id }: Json) => {
    const [namespace, name, group, kind] = id.split('_');
    const isCustom = group.includes('.') && !/\.(k8s|fluxcd|controlplane)\.io$/.test(group);
    return isCustom ? holdOf([kind, namespace, name].filter(Boolean).join('/')) : [];
  });
}

/** The hold that names a request which creates an object or rehearses that, in a client-side or a server-side apply. */
export function writeIn(
  { method, url = '' }: Pick<IncomingMessage, 'method' | 'url'>,
  body: string,
): string | undefined {
  if ((method !== 'POST' && method !== 'PATCH') || !body.startsWith('{')) return undefined;
  const object = JSON.parse(body);
  if (!object.kind || !object.metadata?.name) return undefined;
  // Argo CD sends its destination namespace with cluster-scoped objects too, so only the path tells.
  const namespace = /\/namespaces\/([^/?]+)\//.exec(url)?.[1];
  const id = idOf({ ...object, metadata: { name: object.metadata.name, namespace } });
  return url.includes('dryRun=') ? dryRunOf(id) : writeOf(id);
}

export class RequestProxy {
  /** What lets each delayed request go on, by hold. */
  private readonly delayed = new Map<string, (() => void)[]>();

  constructor(
    private readonly api: Api,
    private readonly isHeld: (hold: string) => boolean,
    private readonly holdsUnits: () => boolean,
  ) {}

  async listen(): Promise<void> {
    // A client that hangs up ends its watch, and one whose server has gone sees the connection break.
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
      this.relay(request, response).catch(() => response.destroy()),
    );
    await once(server.listen(PORT, '127.0.0.1'), 'listening');
  }

  /** Lets the delayed requests go on, and returns their holds. */
  release(): string[] {
    const holds = [...this.delayed.keys()];
    for (const resume of [...this.delayed.values()].flat()) resume();
    this.delayed.clear();
    return holds;
  }

  private async relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '', headers } = request;
    const body = await buffer(request);
    await this.delay(writeIn(request, body.toString()));
    const answer = await this.api.open(method, url, body, headers);
    const missing = answer.statusCode === 404 && /^\/api\/v1\/namespaces\/([^/?]+)(\?|$)/.exec(url)?.[1];
    if (missing && this.holdsUnits()) await this.delay(lookupOf(missing));
    response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    await pipeline(answer, response);
  }

  private async delay(hold: string | undefined): Promise<void> {
    if (!hold || !this.isHeld(hold)) return;
    await new Promise<void>((resume) => this.delayed.set(hold, [...(this.delayed.get(hold) ?? []), resume]));
  }
}
