// An Application on a running cluster: what lies below it, what it has applied, and how to move it on.

import type { KubeObject, ObjectRef } from '../../kube/object.ts';
import { imagesOf } from '../../kube/pod.ts';
import { commandLine } from '../../render/placeholders.ts';
import type { Json } from '../../repo/json.ts';
import { isObject, type JsonObject, listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { Aim, LiveParts, Name, Rerun, Suggestion } from '../errors.ts';
import type { LiveEngine } from '../live.ts';
import { artifactIn, destinationNamespaceOf, healsItself, sourcePathsOf, syncsWith } from './api.ts';
import { deploysInCluster } from './destinations.ts';
import { versionOfImage } from './version.ts';

/** An entry of `status.resources`, or of the result of a sync. */
export function refOfEntry(entry: Json): ObjectRef {
  return {
    apiVersion: [textAt(entry, 'group'), textAt(entry, 'version') ?? 'v1'].filter(Boolean).join('/'),
    kind: textAt(entry, 'kind') ?? '',
    namespace: textAt(entry, 'namespace') || undefined,
    name: textAt(entry, 'name') ?? '',
  };
}

export const resourcesOf = (application: JsonObject): Json[] => listAt(application, 'status', 'resources');

export const operationOf = (application: JsonObject | undefined): Json | undefined =>
  valueAt(application, 'status', 'operationState');
const resultsOf = (application: JsonObject | undefined): Json[] =>
  listAt(operationOf(application), 'syncResult', 'resources');

const isRefused = (result: Json): boolean => textAt(result, 'status') === 'SyncFailed';

/** The results of the last sync for the objects that could not be applied. */
export const refusalsOf = (application: JsonObject | undefined): Json[] => resultsOf(application).filter(isRefused);

/** Argo CD 3 keeps no object's health in the Application, so any of them may be the unhealthy one. */
export function partsOfApplication(object: KubeObject): LiveParts {
  const unfinished = resultsOf(object).filter(
    (each) => !isRefused(each) && /^(Running|Failed)$/.test(textAt(each, 'hookPhase') ?? ''),
  );
  const isSettled = /^(Succeeded|)$/.test(textAt(operationOf(object), 'phase') ?? '');
  const isUnwell = isSettled && textAt(object, 'status', 'health', 'status') !== 'Healthy';
  // A child Application counts for its parent's health only by a check that someone has added.
  const objects = (isSettled ? resourcesOf(object) : unfinished)
    .map(refOfEntry)
    .filter(({ kind }) => kind !== 'Application' && kind !== 'ApplicationSet');
  return {
    uses: [],
    mayAwait: isUnwell
      ? resourcesOf(object)
          .map(refOfEntry)
          .filter(({ kind }) => kind === 'Application')
      : [],
    awaits: deploysInCluster(object) && objects.length > 0 ? { objects } : undefined,
    destroysBy: syncsWith(object, 'Force=true') ? '`Force=true`' : undefined,
  };
}

/** Without selfHeal, a revision that has been synced is not synced again, whatever has happened to its objects. */
export function staysOutOfSync(application: Json | undefined): boolean {
  const { sync, health, operationState } = objectAt(application, 'status');
  const revisionsOf = (at: Json | undefined): string => `${textAt(at, 'revision') ?? textsAt(at, 'revisions')}`;
  return (
    textAt(sync, 'status') === 'OutOfSync' &&
    textAt(health, 'status') === 'Healthy' &&
    textAt(operationState, 'phase') === 'Succeeded' &&
    revisionsOf(sync) === revisionsOf(valueAt(operationState, 'syncResult')) &&
    !healsItself(application)
  );
}

export function rerunInArgocd(verb: Rerun, { kind, namespace, name }: Name, { object }: Aim): Suggestion[] {
  if (kind === 'ApplicationSet') return [];
  const command = (start: string): string => commandLine(start, namespace ? `${namespace}/${name}` : name);
  const sync = {
    command: command('argocd app sync'),
    risk: 'it applies the newest commit and runs the hooks again, on the server that `argocd context` names; it prunes nothing',
  };
  if (verb === 'reset' || verb === 'resume' || (verb === 'retry' && staysOutOfSync(object))) return [sync];
  // A sync has no timeout, keeps its commit, and does not apply a refused object again while it waits.
  const hasRefusal = refusalsOf(object).length > 0;
  if (textAt(operationOf(object), 'phase') !== 'Running' || (verb === 'retry' && !hasRefusal)) return [];
  const when = verb === 'refresh' ? 'run it once the fix is pushed; ' : '';
  return [
    {
      command: command('argocd app terminate-op'),
      risk: `${when}it ends the sync that hangs, and stops any hook that is still running`,
    },
    sync,
  ];
}

const writtenSourcesOf = (application: KubeObject): Json[] =>
  sourcePathsOf(application).map((path) => objectAt(application, ...path));

/** Argo CD drops the settings that are false or empty, but leaves values as they are. */
function withoutDefaults(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => withoutDefaults(item) ?? null) : undefined;
  if (!isObject(value)) return value || undefined;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, key === 'valuesObject' ? each : withoutDefaults(each)]),
  );
}

export const liveArgocd: LiveEngine = {
  declaresCharts: 'argoproj.io/Application',
  versionIn: (workload) =>
    workload.metadata.name.endsWith('application-controller')
      ? imagesOf(workload).map(versionOfImage).find(Boolean)
      : undefined,
  chartSettingsOf: (application) => ({
    sources: withoutDefaults(writtenSourcesOf(application)),
    namespace: destinationNamespaceOf(application),
  }),
  installationOf(application, chart) {
    if (!deploysInCluster(application)) return { whyNot: 'it deploys to another cluster' };
    const sync = objectAt(application, 'status', 'sync');
    if (sync.status !== 'Synced') return { whyNot: 'it is not Synced' };
    const sources = writtenSourcesOf(application);
    const revisions = sync.revisions ? textsAt(sync, 'revisions') : [textAt(sync, 'revision')];
    const isPackaged = (source: Json | undefined): boolean =>
      !!textAt(source, 'chart') || !!artifactIn(objectAt(source));
    const index = sources.findIndex((source) => textAt(source, 'chart')?.split('/').at(-1) === chart.split('/').at(-1));
    const applied = {
      objects: resourcesOf(application)
        .filter((each) => !valueAt(each, 'hook') && !valueAt(each, 'requiresPruning'))
        .map(refOfEntry),
      hooks: resultsOf(application)
        .filter((each) => textAt(each, 'hookType'))
        .map(refOfEntry),
      manager: 'argocd-controller',
      ownAnnotations: ['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id'],
      version: revisions[index],
      commits: sources.flatMap((source, at) => (isPackaged(source) ? [] : (revisions[at] ?? ''))),
    };
    return { applied };
  },
};
