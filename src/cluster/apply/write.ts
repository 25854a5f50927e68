import { isDeepStrictEqual } from 'node:util';
import pLimit, { type LimitFunction } from 'p-limit';
import { remember } from '../../base/collections.ts';
import { messageOf } from '../../base/errors.ts';
import type { KubeObject } from '../../kube/object.ts';
import { type JsonObject, objectAt, withValue } from '../../repo/json.ts';
import { backoff } from '../backoff.ts';
import type { Answer, CallOptions, ClusterClient, Query } from '../client.ts';
import { pathOf, type Resource } from '../discovery.ts';
import { ApiError, hasCode, isTransient, silentWebhook } from '../errors.ts';
import { maskSecrets } from '../secrets.ts';
import {
  clientSideEntries,
  foreignConflict,
  isSettledByTakeover,
  serverWaivesConflicts,
  takeoverPatch,
} from '../takeover.ts';
import { withoutRefusedNulls } from './nulls.ts';
import type { Action, ApplyOptions } from './types.ts';

/** About five seconds, which is how far one API server of several can trail another. */
const LAG_ATTEMPTS = 10;

export interface Write {
  readonly object: KubeObject;
  readonly resource: Resource;
  /** Its namespace or its kind was created in this run, which spares reading it first. */
  readonly isNew: boolean;
  /** Whether a refusal may only mean that the server has not caught up with an earlier write. */
  readonly mayLag: (error: ApiError) => boolean;
  readonly onHold: (what: string, why: string) => void;
}

export type Written =
  | { readonly action: Action; readonly live: JsonObject; readonly warnings: readonly string[] }
  | { readonly error: unknown; readonly message: string; readonly existed: boolean };

type Attempt = { readonly answer: Answer; readonly error?: undefined } | { readonly error: unknown };

/** While a webhook is down, the objects that it holds back take turns to try it. */
interface Outage {
  readonly turns: LimitFunction;
  attempts: number;
  over: boolean;
}

/** Applies single objects on the server side. */
export class Writer {
  readonly #outages = new Map<string, Outage>();

  constructor(
    private readonly client: ClusterClient,
    private readonly options: ApplyOptions,
  ) {}

  /** Throws only when the client's signal aborts. */
  async write(write: Write): Promise<Written> {
    const seen: Seen = { retried: false };
    const mask = (text: string): string => maskSecrets(text, [write.object, seen.before]);
    const attempt = async (): Promise<Attempt> => {
      try {
        return { answer: await this.#apply(write, seen) };
      } catch (error) {
        this.client.signal.throwIfAborted();
        return { error };
      }
    };
    let result = await attempt();
    for (let lagged = 0; !('answer' in result); ) {
      const { error } = result;
      const webhook = this.options.dryRun ? undefined : silentWebhook(error);
      if (webhook) {
        write.onHold(`webhook ${webhook}`, mask(causeOf(error)));
        result = await this.#inTurn(webhook, attempt);
      } else if (error instanceof ApiError && lagged < LAG_ATTEMPTS && write.mayLag(error)) {
        await backoff(lagged++, this.client.signal);
        result = await attempt();
      } else return { error, message: mask(messageOf(error)), existed: !!seen.before };
    }
    const { answer } = result;
    // A dry run does not show the fields that a real one would take over and then remove.
    const unsure =
      this.options.dryRun && seen.before && clientSideEntries(seen.before, this.options.fieldManager).length > 0;
    return {
      action: unsure ? 'configured' : actionOf(answer, seen),
      live: answer.body,
      warnings: answer.warnings.map(mask),
    };
  }

  async #inTurn(webhook: string, attempt: () => Promise<Attempt>): Promise<Attempt> {
    const outage = remember(this.#outages, webhook, () => ({ turns: pLimit(1), attempts: 0, over: false }));
    outage.over = false;
    const tried = await outage.turns(async () => {
      if (outage.over) return undefined;
      await backoff(outage.attempts++, this.client.signal);
      const result = await attempt();
      outage.over = silentWebhook(result.error) !== webhook;
      if (outage.over) outage.attempts = 0;
      return result;
    });
    return tried ?? attempt();
  }

  async #apply(write: Write, seen: Seen): Promise<Answer> {
    const { object, resource, isNew, onHold } = write;
    const { fieldManager, forceConflicts, validation, dryRun } = this.options;
    const path = pathOf(resource, object.metadata.namespace, object.metadata.name);
    const onRetry = (error: unknown): void => {
      seen.retried = true;
      onHold('the API server', maskSecrets(messageOf(error), [object, seen.before]));
    };
    // Sent again, a stale resourceVersion would only be refused again.
    const isStale = (error: unknown): boolean => hasCode(error, 409) && !!object.metadata.resourceVersion;
    const retryIf = (error: unknown): boolean => isTransient(error) && !silentWebhook(error) && !isStale(error);
    let body = resource.namespaced ? object : withValue(object, ['metadata', 'namespace'], undefined);
    const send = async (more: Query = {}): Promise<Answer> => {
      const force = forceConflicts ? 'true' : '';
      const query = { fieldManager, fieldValidation: validation, force, dryRun: dryRun ? 'All' : '', ...more };
      try {
        return await this.client.apply(path, body, { query, onRetry, retryIf });
      } catch (error) {
        const accepted = withoutRefusedNulls(body, error);
        if (accepted === body) throw error;
        body = accepted;
        return send(more);
      }
    };

    const live = isNew ? undefined : await this.#readAndTakeOver(path, { onRetry, retryIf }, seen);
    if (live && !forceConflicts && serverWaivesConflicts(live, fieldManager)) {
      // A dry run under another name shows the conflicts. Any other failure is left for the real request to meet.
      const failure = await send({ fieldManager: 'coldstart', dryRun: 'All' }).catch((error: unknown) => error);
      const conflict = foreignConflict(failure, fieldManager);
      if (conflict) throw conflict;
    }
    try {
      return await send();
    } catch (error) {
      // A dry run cannot take fields over, so it sets aside the conflicts that a real run would not have.
      if (dryRun && live && isSettledByTakeover(error, live, fieldManager)) return send({ force: 'true' });
      throw error;
    }
  }

  async #readAndTakeOver(
    path: string,
    retries: Required<Pick<CallOptions, 'onRetry' | 'retryIf'>>,
    seen: Seen,
  ): Promise<JsonObject | undefined> {
    const { fieldManager, dryRun } = this.options;
    const retryIf = (error: unknown): boolean => retries.retryIf(error) && !hasCode(error, 409);
    for (let attempt = 0; ; attempt++) {
      const live = await this.client.get(path, retries).catch((error: unknown) => {
        // Applying needs no right to read.
        if (!hasCode(error, 403)) throw error;
        return undefined;
      });
      seen.before ??= live;
      const patch = live && !dryRun && takeoverPatch(live, fieldManager);
      try {
        if (patch) await this.client.patch(path, patch, { ...retries, retryIf, query: { fieldManager } });
        return live;
      } catch (error) {
        if (!hasCode(error, 404, 409)) throw error;
        await backoff(attempt, this.client.signal);
      }
    }
  }
}

interface Seen {
  /** The object as we first found it. */
  before?: JsonObject;
  retried: boolean;
}

function actionOf({ code, body }: Answer, { before, retried }: Seen): Action {
  // The answer to the request that created it may have been lost.
  if (code === 201 || (retried && !before)) return 'created';
  return before && isDeepStrictEqual(contentOf(before), contentOf(body)) ? 'unchanged' : 'configured';
}

/** Without what controllers and the server change on their own. */
function contentOf(live: JsonObject): JsonObject {
  const metadata = { ...objectAt(live, 'metadata'), resourceVersion: null, managedFields: null };
  return { ...live, metadata, status: null };
}

/** The end of the server's message, which says why the call did not get through. */
function causeOf(error: unknown): string {
  return messageOf(error).replace(
    /^.*?(?:Post "[^"]*"|failed calling webhook "[^"]*"): (?:failed to call webhook: )?(?:Post "[^"]*": )?/,
    '',
  );
}
