// How Argo CD words its errors and statuses.

import { conditionIn, conditionsOf } from '../../kube/conditions.ts';
import { groupOf, type KubeObject } from '../../kube/object.ts';
import { type JsonObject, textAt, valueAt } from '../../repo/json.ts';
import type { StatusReport, StatusRow, ToolErrors } from '../errors.ts';
import { isAutomated } from './api.ts';
import { operationOf, partsOfApplication, refusalsOf, rerunInArgocd, resourcesOf, staysOutOfSync } from './live.ts';

const SYNC = /^(Synced|OutOfSync|Unknown)$/;
const HEALTH = /^(Healthy|Progressing|Degraded|Suspended|Missing|Unknown)$/;

export const NOT_VALID = 'one or more synchronization tasks are not valid';

export const notValid = (why: string): string => `${NOT_VALID}: ${why}`;
export const undiscovered = (apiVersion: string): string =>
  `failed to discover server resources for group version ${apiVersion}: the server could not find the requested resource`;
/** What the repository server says comes after the number of the source, and the words of its own transport. */
export const notGenerated = (why: string): string =>
  `Failed to load target state: failed to generate manifest for source ... ${why}`;

export function waitingFor(object: KubeObject, what = 'healthy state of'): string {
  return `waiting for ${what} ${groupOf(object.apiVersion)}/${object.kind}/${object.metadata.name}`;
}

export const argocdErrors: ToolErrors = {
  kinds: {
    Application: {
      shortNames: ['app', 'apps'],
      suspended: 'is synced only by hand',
      live: { group: 'argoproj.io', plural: 'applications', read: statusOf },
      parts: partsOfApplication,
    },
    ApplicationSet: {
      shortNames: ['appset'],
      live: { group: 'argoproj.io', plural: 'applicationsets', read: statusOfSet },
    },
  },
  badges: { Application: 'APP', ApplicationSet: 'SET' },
  needs: {
    kind: [
      'could not find (?:version "NAME" of )?(?:NAME)?/(NAME) for requested resource',
      'Make sure the "(NAME)" CRD is installed',
      String.raw`\b([A-Z]\w{0,63})\.NAME "" not found`,
    ],
    api: ['server resources for group version (NAME/NAME): '],
    object: ['referenc(?:ing|es) project (NAME) which does not exist'],
  },
  rules: {
    'missing-kind': /tasks are not valid/,
    'missing-object': /tasks completed unsuccessfully(?!, reason)/,
    'project-forbids': /is not permitted in project|do not match any of the allowed destinations/,
    'endless-wait': /waiting for (healthy state|completion) of/,
    'two-owners': /is part of (applications|a different application)|SharedResourceWarning/,
    'wrong-path': /app path does not exist/,
    'build-error': /failed to generate manifest/,
  },
  waits: ['waiting for (?:healthy state of|completion of hook) (?:NAME)?/(?<kind>NAME)/(?<name>NAME)'],
  gaveUp: /Failed (last )?sync attempt to/,
  row,
  rerun: rerunInArgocd,
};

/** `argocd app list` and `kubectl get applications`. */
function row(words: readonly string[], header: readonly string[], namesNeed: () => boolean): StatusRow | undefined {
  const at = words.slice(0, 6).findIndex((word, index) => SYNC.test(word) && HEALTH.test(words[index + 1] ?? ''));
  // `argocd app get` lists objects in the same way, each with its error.
  if (at < 1 || header[0] === 'GROUP' || namesNeed()) return undefined;
  const message = `${words[at]}, ${words[at + 1]}`;
  const state = message === 'Synced, Healthy' ? 'ready' : 'failing';
  return { names: words, hasNamespace: header[0] === 'NAMESPACE', kind: 'Application', message, state };
}

function statusOf(object: JsonObject): StatusReport {
  const status = valueAt(object, 'status');
  const [sync, health] = ['sync', 'health'].map((field) => textAt(status, field, 'status'));
  const operation = operationOf(object);
  const phase = textAt(operation, 'phase');
  // Hooks count for neither status, so a sync may still hang on one.
  if (sync === 'Synced' && health === 'Healthy' && phase !== 'Running') return { message: '', state: 'ready' };
  const errors = conditionsOf(object).filter((condition) => textAt(condition, 'type')?.endsWith('Error'));
  const refused = refusalsOf(object);
  const messages = [...errors, ...(phase === 'Succeeded' ? [] : [operation, ...refused])];
  const message =
    [...new Set(messages.flatMap((each) => textAt(each, 'message') ?? []))].join('; ') ||
    `${sync ?? 'Unknown'}, ${health ?? 'Unknown'}`;
  const waitsFor = resourcesOf(object)
    .filter((each) => textAt(each, 'kind') === 'Application' && textAt(each, 'health', 'status') !== 'Healthy')
    .filter((each) => valueAt(each, 'health'))
    .map((each) => ({ kind: 'Application', namespace: textAt(each, 'namespace'), name: textAt(each, 'name') ?? '' }));

  // An automated sync is not tried again for the same revision once its retries are spent.
  if ((phase === 'Failed' || phase === 'Error') && sync !== 'Synced') return { message, state: 'gave-up' };
  if (!phase && errors.length === 0 && !isAutomated(object)) return { message, state: 'suspended' };
  const isFailing = errors.length + refused.length > 0 || health === 'Degraded' || staysOutOfSync(object);
  return { message, waitsFor, state: isFailing ? 'failing' : 'progressing' };
}

function statusOfSet(object: JsonObject): StatusReport {
  const error = conditionIn(object, 'ErrorOccurred', 'True');
  return error ? { message: textAt(error, 'message') ?? '', state: 'failing' } : { message: '', state: 'ready' };
}
