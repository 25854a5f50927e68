// What Argo CD deletes on a running cluster.

import { isCrd } from '../../kube/crd.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { Unit } from '../../model/types.ts';
import { isKept } from '../../render/chart.ts';
import { listAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { Lifecycle, Occasion, Recreation } from '../../rules/running/lifecycle.ts';
import { hasOption, isAutomated, REPLACE, syncsWith, writeModeOf } from './api.ts';
import { isHook } from './tasks.ts';
import { type ArgoUnit, setOf } from './unit.ts';
import { since } from './version.ts';

export function applicationLifecycle(unit: Unit): Lifecycle {
  const { manifest, manifests, version } = unit as ArgoUnit;
  const application = manifest.object;
  // Since 3.4 the Application's own sync options are the default for its objects.
  const hasDefaults = since(version, 304);
  const guardsAll = (occasion: Occasion): boolean =>
    hasDefaults !== false && guardsOf(occasion).some((option) => syncsWith(application, option));
  const automated = valueAt(application, 'spec', 'syncPolicy', 'automated');
  const set = setOf(unit)?.manifest.object;
  const finalizer = textsAt(application, 'metadata', 'finalizers').findIndex((name) =>
    name.startsWith('resources-finalizer.argocd.argoproj.io'),
  );
  return {
    prunes: isAutomated(application) && valueAt(automated, 'prune') === true,
    cascades: finalizer >= 0 || (!!set && valueAt(set, 'spec', 'syncPolicy', 'preserveResourcesOnDeletion') !== true),
    cascadesBy: finalizer >= 0 ? ['metadata', 'finalizers', finalizer] : undefined,
    holdsBack: manifests.length === 0 && valueAt(automated, 'allowEmpty') !== true,
    guard: (occasion) => `argocd.argoproj.io/sync-options: ${verbOf(occasion)}=false`,
    spares: (_, occasion, live) =>
      live.some(
        (object) =>
          isSpared(object, occasion) || (guardsAll(occasion) && !hasOption(object, `${verbOf(occasion)}=true`)),
      ),
    doubtsGuard: ({ object }, occasion) =>
      hasDefaults || isSpared(object, occasion) || !guardsAll(occasion)
        ? undefined
        : `only Argo CD 3.4 and later read ${verbOf(occasion)}=false from the Application, and the repository does not say which runs`,
    recreates: ({ object }, live) => recreationOf(application, object, live),
    doubtsUpdate: ({ object }) =>
      listAt(application, 'spec', 'ignoreDifferences').some((each) =>
        [object.kind, '*'].includes(textAt(each, 'kind') ?? ''),
      )
        ? '`ignoreDifferences` may leave the field out'
        : undefined,
    // Argo CD tracks every other object, and reports those as shared even where they are equal.
    overwrites: ({ object }) => isCrd(object),
  };
}

export function applicationSetLifecycle({ manifest }: Unit): Lifecycle {
  const policy = textAt(manifest?.object, 'spec', 'syncPolicy', 'applicationsSync');
  return { prunes: policy !== 'create-only' && policy !== 'create-update', cascades: true };
}

const verbOf = (occasion: Occasion): string => (occasion === 'dropped' ? 'Prune' : 'Delete');

const guardsOf = (occasion: Occasion): string[] => ['false', 'confirm'].map((value) => `${verbOf(occasion)}=${value}`);

function isSpared(object: KubeObject, occasion: Occasion): boolean {
  if (guardsOf(occasion).some((option) => hasOption(object, option))) return true;
  // Argo CD does not track CRDs, and does not prune hooks.
  return isCrd(object) || (occasion === 'dropped' ? isHook(object) : isKept(object));
}

function recreationOf(application: KubeObject, object: KubeObject, live: KubeObject): Recreation | undefined {
  if (isHook(object)) return { when: 'run', setting: 'its hook annotation' };
  const isMarked = (option: string): boolean => hasOption(object, option) || hasOption(live, option);
  const mode = isMarked(REPLACE) ? 'replace' : writeModeOf(application, object);
  // Force is read from the object alone, and CRDs and Namespaces are always updated in place.
  if (!isMarked('Force=true') || isCrd(object) || object.kind === 'Namespace') return undefined;
  if (mode === 'replace')
    return {
      when: syncsWith(application, 'ApplyOutOfSyncOnly=true') ? 'changed' : 'run',
      setting: '`Force=true,Replace=true`',
    };
  return mode === 'server-side' ? undefined : { when: 'refused', setting: '`Force=true`' };
}
