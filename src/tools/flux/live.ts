// Flux's objects on a running cluster: what lies below them, what they have installed, and how to move them on.

import { conditionIn } from '../../kube/conditions.ts';
import type { KubeObject, ObjectRef } from '../../kube/object.ts';
import { groupKind, labelOf, namespaceOf } from '../../kube/object.ts';
import { commandLine } from '../../render/placeholders.ts';
import { textAt, valueAt } from '../../repo/json.ts';
import type { Aim, LiveParts, Name, Rerun, Suggestion } from '../errors.ts';
import type { LiveEngine } from '../live.ts';
import {
  HELM_RELEASE,
  healthChecksOf,
  isRemote,
  SOURCE_API,
  SOURCE_SECRET_FIELDS,
  secretRefAt,
  sourceRefAt,
  waitsForAll,
} from './api.ts';
import { uninstallsOnFailure } from './lifecycle.ts';
import { isPartOfFlux } from './markers.ts';
import { settingsIn } from './settings.ts';
import { inventoryOf, isCurrent } from './status.ts';
import { VALUE_SOURCES } from './values.ts';
import { VARIABLE_SOURCES } from './variables.ts';

/** How Helm and the controller word a wait that goes on or has failed. */
const AWAITS_OBJECTS =
  /timed out|timeout|deadline|not ready|stalled resources|(job|pod) \S+ failed|job failed|^Running '(install|upgrade|test)'|retries exhausted/i;

const readyReasonOf = (object: KubeObject): string => textAt(conditionIn(object, 'Ready'), 'reason') ?? '';
const hasStarted = (release: KubeObject): boolean =>
  !/^(DependencyNotReady|SourceNotReady|ArtifactFailed)$/.test(readyReasonOf(release));

/** The ConfigMaps and Secrets that it cannot do without. */
const settingsAt = (object: KubeObject, list: readonly string[]): ObjectRef[] =>
  settingsIn(object, list).flatMap(({ target, optional }) => (optional ? [] : target));

export function partsOfKustomization(object: KubeObject): LiveParts {
  const health = textAt(conditionIn(object, 'Healthy'), 'status');
  const isChecking =
    (health === 'False' || health === 'Unknown') && /^(HealthCheckFailed|Progressing)/.test(readyReasonOf(object));
  const objects = waitsForAll(object) ? inventoryOf(object) : healthChecksOf(object);
  return {
    uses: [
      ...[sourceRefAt(object, 'spec', 'sourceRef') ?? []].flat(),
      ...secretRefAt(object, 'spec', 'decryption', 'secretRef').map((ref) => ({ ...ref, usualKeys: ['age.agekey'] })),
      ...secretRefAt(object, 'spec', 'kubeConfig', 'secretRef'),
      ...settingsAt(object, VARIABLE_SOURCES),
    ],
    awaits: isChecking && !isRemote(object) ? { objects } : undefined,
    prunes: valueAt(object, 'spec', 'prune') === true ? inventoryOf(object) : undefined,
    destroysBy: valueAt(object, 'spec', 'force') === true ? '`force: true`' : undefined,
  };
}

export function partsOfRelease(object: KubeObject): LiveParts {
  const [namespace, name] = textAt(object, 'status', 'helmChart')?.split('/') ?? [];
  const source =
    sourceRefAt(object, 'spec', 'chartRef') ??
    (name
      ? { apiVersion: SOURCE_API, kind: 'HelmChart', namespace, name }
      : sourceRefAt(object, 'spec', 'chart', 'spec', 'sourceRef'));
  const isWaiting =
    hasStarted(object) &&
    ['Ready', 'Released', 'TestSuccess'].some((type) => {
      const condition = conditionIn(object, type);
      return textAt(condition, 'status') !== 'True' && AWAITS_OBJECTS.test(textAt(condition, 'message') ?? '');
    });
  const inventory = inventoryOf(object);
  const isUnlisted = inventory.length === 0 && !!valueAt(object, 'status', 'lastAttemptedRevision');
  return {
    uses: [
      ...(source ? [source] : []),
      ...secretRefAt(object, 'spec', 'kubeConfig', 'secretRef'),
      ...settingsAt(object, VALUE_SOURCES),
    ],
    awaits: isWaiting && !isRemote(object) ? { objects: inventory, labels: labelsOfRelease(object) } : undefined,
    prunes: isUnlisted ? 'unlisted' : inventory,
    destroysBy: uninstallsOnFailure(object),
  };
}

export function partsOfResourceSet(object: KubeObject): LiveParts {
  const objects = inventoryOf(object);
  return { uses: [], awaits: waitsForAll(object) ? { objects } : undefined, prunes: objects };
}

export function partsOfSource(object: KubeObject): LiveParts {
  const secrets = SOURCE_SECRET_FIELDS.flatMap((field) => secretRefAt(object, 'spec', field));
  return { uses: [...[sourceRefAt(object, 'spec', 'sourceRef') ?? []].flat(), ...secrets] };
}

const SOONER = 'it only brings forward what Flux does at its next interval';

export function rerunInFlux(verb: Rerun, { kind, namespace, name }: Name, { flags }: Aim): Suggestion[] {
  const command = (start: string, flag?: string): string =>
    commandLine(start, name, namespace && '-n', namespace, flag, ...flags);
  // Only a HelmRelease ever gives up.
  if (verb === 'reset') {
    const risk =
      "the chart's hooks run again, and another failure is remediated as the release says, by a rollback or by removing a first install";
    return [{ command: command('flux reconcile helmrelease', '--reset'), risk }];
  }
  if (kind !== 'HelmRelease' && kind !== 'Kustomization') return [];
  const type = kind.toLowerCase();
  if (verb === 'resume')
    return [
      {
        command: command(`flux resume ${type}`),
        risk: 'it applies all that was committed while it was suspended, and undoes changes made by hand',
      },
    ];
  if (verb === 'retry') return [{ command: command(`flux reconcile ${type}`), risk: `none: ${SOONER}` }];
  return [
    { command: command(`flux reconcile ${type}`, '--with-source'), risk: `none, once the fix is pushed: ${SOONER}` },
  ];
}

export const liveFlux: LiveEngine = {
  declaresCharts: groupKind(HELM_RELEASE),
  versionIn: (workload) =>
    workload.metadata.name === 'kustomize-controller' && isPartOfFlux(workload)
      ? /^v?(2\.\d+\.\d+)/.exec(labelOf(workload, 'app.kubernetes.io/version') ?? '')?.[1]
      : undefined,
  chartSettingsOf: (release) => ({
    postRenderers: valueAt(release, 'spec', 'postRenderers'),
    valuesFiles: valueAt(release, 'spec', 'chart', 'spec', 'valuesFiles'),
  }),
  installationOf(release) {
    if (isRemote(release)) return { whyNot: 'it installs into another cluster' };
    return isCurrent(release) && hasStarted(release)
      ? { crdLabels: labelsOfRelease(release) }
      : { whyNot: 'Flux has not acted on its latest change' };
  },
};

function labelsOfRelease(release: KubeObject): Record<string, string> {
  return {
    'helm.toolkit.fluxcd.io/name': release.metadata.name,
    'helm.toolkit.fluxcd.io/namespace': namespaceOf(release) ?? '',
  };
}
