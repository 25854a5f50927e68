import { setMaxListeners } from 'node:events';
import { type Agent, type ClientRequest, request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';
import { createSecureContext, type SecureContext } from 'node:tls';
import pLimit from 'p-limit';
import { remember } from '../base/collections.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { type Trust, trustIn } from '../base/trust.ts';
import { isObject, type Json, type JsonObject, jsonAsYaml, listAt, objectAt, textAt } from '../repo/json.ts';
import { backoff } from './backoff.ts';
import { type Credentials, loadCredentials } from './credentials.ts';
import { ApiError, hasCode, isCutConnection, isDroppedConnection, isTransient } from './errors.ts';
import { findTarget, pemOf, type Target, type TargetOptions } from './kubeconfig.ts';
import { agentFor } from './proxy.ts';

/** Enough to hide a distant server's latency, and well inside one user's share of its seats. */
const IN_FLIGHT = 24;
/** The server ends a request after 60 s, and sends a watch a bookmark as often. Longer silence is a dead connection. */
const SILENCE = 75_000;
/** How often kubectl sends a read again whose connection was cut. */
const FIRST_CONTACT_RETRIES = 10;

export type Query = Readonly<Record<string, string | undefined>>;

export interface CallOptions {
  readonly query?: Query;
  /** The media types to ask for; by default plain JSON. */
  readonly accept?: string;
  /** Told of each failure that will be retried. */
  readonly onRetry?: (error: unknown) => void;
  /** Which failures to retry; by default the transient ones. */
  readonly retryIf?: (error: unknown) => boolean;
}

export interface Call extends CallOptions {
  /** Without it, the request is a GET. */
  readonly method?: 'PATCH';
  readonly body?: Json;
  readonly contentType?: string;
}

export interface Answer {
  readonly code: number;
  readonly body: JsonObject;
  /** Such as that an API is deprecated. */
  readonly warnings: readonly string[];
}

/**
 * Talks to one API server. Calls retry transient failures until `signal` aborts, and throw an ApiError otherwise.
 * It has no way to delete. Pass an error's text through `maskSecrets` before showing it.
 */
export class ClusterClient {
  // Reads have a queue of their own, so that finding out what may start never waits behind a pile of writes.
  readonly #reads = pLimit(IN_FLIGHT);
  readonly #writes = pLimit(IN_FLIGHT);
  readonly #connection: RequestOptions;
  readonly #trust: Trust;
  /** Connections share one, since each would read the certificates again. */
  readonly #contexts = new WeakMap<Credentials, SecureContext>();
  readonly #underWay = new Set<ClientRequest>();
  #credentials: Promise<Credentials>;
  #recovery?: Promise<void>;

  private constructor(
    readonly target: Target,
    readonly signal: AbortSignal,
    private readonly agent: Agent,
  ) {
    const { cluster } = target;
    setMaxListeners(0, signal);
    signal.addEventListener('abort', () => {
      for (const request of this.#underWay) request.destroy(signal.reason);
    });
    this.#trust = trustIn(pemOf(cluster, 'certificate-authority'));
    this.#connection = {
      agent,
      timeout: SILENCE,
      servername: textAt(cluster.fields, 'tls-server-name'),
      rejectUnauthorized: cluster.fields['insecure-skip-tls-verify'] !== true,
    };
    this.#credentials = loadCredentials(target, signal);
  }

  /** Throws a UsageError at once if the server cannot be reached or does not know the user. Call `close` when done. */
  static async connect(options: TargetOptions, signal: AbortSignal): Promise<ClusterClient> {
    const target = findTarget(options);
    const client = new ClusterClient(target, signal, await agentFor(target));
    let cuts = 0;
    const retryIf = (error: unknown): boolean =>
      error instanceof ApiError ? isTransient(error) : isCutConnection(error) && cuts++ < FIRST_CONTACT_RETRIES;
    try {
      await client.call('/api', { retryIf });
      return client;
    } catch (error) {
      client.close();
      if (error instanceof UsageError) throw error;
      const why = messageOf(signal.aborted ? signal.reason : error);
      throw new UsageError(`cannot use context "${target.context}" (${target.server.origin}): ${why}`);
    }
  }

  close(): void {
    this.agent.destroy();
  }

  /** Undefined if there is no such thing. */
  async get(path: string, options?: CallOptions): Promise<JsonObject | undefined> {
    try {
      return (await this.call(path, options)).body;
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** A JSON patch for a list of operations, else a merge patch. */
  async patch(path: string, body: Json, options?: CallOptions): Promise<JsonObject> {
    const contentType = Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
    return (await this.call(path, { ...options, method: 'PATCH', body, contentType })).body;
  }

  /** A server-side apply. */
  apply(path: string, body: Json, options: CallOptions): Promise<Answer> {
    return this.call(path, { ...options, method: 'PATCH', body, contentType: 'application/apply-patch+yaml' });
  }

  /**
   * Shows `look` each object of a collection, as it is now and whenever it changes, until `look` gives an answer.
   * A watch that expires or is cut starts again from the present.
   */
  async watch<T>(path: string, look: (object: JsonObject) => T | undefined, options: CallOptions = {}): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const { body } = await this.call(path, options);
      const present = itemsOf(body)
        .map(look)
        .find((answer) => answer !== undefined);
      if (present !== undefined) return present;
      const resourceVersion = textAt(body, 'metadata', 'resourceVersion');
      for await (const object of this.#changes(path, { ...options.query, resourceVersion })) {
        const answer = look(object);
        if (answer !== undefined) return answer;
      }
      await backoff(attempt, this.signal);
    }
  }

  async *#changes(path: string, query: Query): AsyncGenerator<JsonObject> {
    let response: IncomingMessage | undefined;
    try {
      response = await this.#open(path, { query: { ...query, watch: 'true', allowWatchBookmarks: 'true' } });
      for await (const line of createInterface({ input: response })) {
        const event: Json = JSON.parse(line);
        const type = textAt(event, 'type');
        if (type === 'ERROR') return;
        if (type === 'ADDED' || type === 'MODIFIED') yield objectAt(event, 'object');
      }
    } catch {
      // Whatever ended the watch, the list that follows will retry it or report it.
    } finally {
      response?.destroy();
    }
  }

  /** For the few paths that are not JSON. It is tried once. */
  async text(path: string): Promise<string> {
    return textOf(await this.#open(path, {}));
  }

  async call(path: string, call: Call = {}): Promise<Answer> {
    const queue = call.body === undefined ? this.#reads : this.#writes;
    for (let attempt = 0; ; attempt++) {
      try {
        return await queue(async () => {
          await this.#recovery;
          const response = await this.#open(path, call);
          const warnings = (response.headersDistinct.warning ?? []).map(warningText);
          return { code: response.statusCode ?? 0, body: objectAt(JSON.parse(await textOf(response))), warnings };
        });
      } catch (error) {
        await this.#prepareRetry(error, call);
        await backoff(attempt, this.signal, error instanceof ApiError ? error.retryAfter : 0);
      }
    }
  }

  /** Throws unless the request should be sent again. */
  async #prepareRetry(error: unknown, { onRetry, retryIf = isTransient }: CallOptions): Promise<void> {
    this.signal.throwIfAborted();
    if (!retryIf(error)) throw error;
    onRetry?.(error);
    if ((error as NodeJS.ErrnoException).code !== 'ECONNREFUSED') return;
    this.#recovery ??= this.#untilReady().finally(() => {
      this.#recovery = undefined;
    });
    await this.#recovery;
  }

  /** A server that is starting answers 403 and 404 until it has loaded its roles and CRDs. */
  async #untilReady(): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      const failure = await this.#open('/readyz', {}).then(
        (response) => void response.resume(),
        (error: unknown) => error,
      );
      if (!isDroppedConnection(failure) && !hasCode(failure, 429, 500, 503)) return;
      await backoff(attempt, this.signal);
    }
  }

  /** One exchange, up to the head of a successful response. */
  async #open(path: string, call: Call): Promise<IncomingMessage> {
    const used = this.#credentials;
    const credentials = await used;
    let response = credentials.expires > Date.now() ? await this.#send(path, call, credentials) : undefined;
    if (!response || response.statusCode === 401) {
      response?.resume();
      if (this.#credentials === used) this.#credentials = loadCredentials(this.target, this.signal);
      response = await this.#send(path, call, await this.#credentials);
    }
    const { statusCode = 0, headers } = response;
    if (statusCode < 300) return response;
    const status = await textOf(response)
      .then(JSON.parse)
      .catch(() => undefined);
    throw new ApiError(statusCode, isObject(status) ? status : {}, Number(headers['retry-after']) * 1000 || 0);
  }

  #send(path: string, call: Call, credentials: Credentials): Promise<IncomingMessage> {
    this.signal.throwIfAborted();
    const { cert, key, headers: identity } = credentials;
    const { server } = this.target;
    const query = Object.entries(call.query ?? {}).filter((entry): entry is [string, string] => !!entry[1]);
    const search = query.length > 0 ? `?${new URLSearchParams(query)}` : '';
    const secure = server.protocol === 'https:';
    const headers = {
      // Like kubectl, never send credentials in the clear.
      ...(secure && identity),
      accept: call.accept ?? 'application/json',
      'content-type': call.contentType ?? 'application/json',
      'user-agent': 'coldstart',
    };
    const secureContext = secure
      ? remember(this.#contexts, credentials, () => createSecureContext({ ...this.#trust, cert, key }))
      : undefined;
    // The agent tells the connections of two identities apart by `cert`.
    const options = { ...this.#connection, secureContext, cert, headers, method: call.method };
    const address = server.pathname.replace(/\/$/, '') + path + search;
    return new Promise((resolve, reject) => {
      const request = (secure ? httpsRequest : httpRequest)(server, { ...options, path: address }, resolve);
      this.#underWay.add(request.on('close', () => this.#underWay.delete(request)));
      request.on('error', reject).on('timeout', () => {
        request.destroy(Object.assign(new Error('the server stopped answering'), { code: 'ETIMEDOUT' }));
      });
      request.end(call.body === undefined ? undefined : jsonAsYaml(call.body));
    });
  }
}

/** By events: `node:stream/consumers` takes a tenth of an apply's time. */
function textOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  return finished(response.on('data', (chunk: Buffer) => chunks.push(chunk))).then(() =>
    Buffer.concat(chunks).toString(),
  );
}

function warningText(header: string): string {
  return header.replace(/^299 \S+ "(.*)"$/, '$1').replace(/\\(.)/g, '$1');
}

function itemsOf(list: JsonObject | undefined): JsonObject[] {
  const type = { apiVersion: list?.apiVersion, kind: textAt(list, 'kind')?.replace(/List$/, '') };
  return listAt(list, 'items').map((item) => ({ ...type, ...objectAt(item) }));
}
