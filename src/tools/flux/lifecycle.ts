// What Flux updates and deletes on a running cluster.

import { reachableFrom } from '../../base/collections.ts';
import type { KubeObject } from '../../kube/object.ts';
import { keyOf } from '../../kube/object.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Unit } from '../../model/types.ts';
import { listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import type { Lifecycle } from '../../rules/running/lifecycle.ts';
import { releaseLifecycle } from '../helm/install/lifecycle.ts';
import { sourceRefAt } from './api.ts';
import type { Flags } from './installation.ts';
import { hasMarker, isCreatedOnce, isPruneDisabled, isSkipped, PRUNE } from './markers.ts';
import { keepsRetrying, releaseNameOf, releaseNamespaceOf } from './release.ts';
import { awaitedBy, isRelease } from './rewrite/units.ts';

export function kustomizationLifecycle(unit: Unit): Lifecycle {
  const prunes = valueAt(unit.manifest?.object, 'spec', 'prune') === true;
  const policy = textAt(unit.manifest?.object, 'spec', 'deletionPolicy') ?? 'MirrorPrune';
  return {
    prunes,
    cascades: policy === 'MirrorPrune' ? prunes : policy !== 'Orphan',
    guard: () => `${PRUNE}: disabled`,
    spares: (_manifest, _occasion, live) => live.some((object) => isPruneDisabled(object) || isSkipped(object)),
    doubtsGuard: (manifest) =>
      isCreatedOnce(manifest.object)
        ? 'with ssa: IfNotPresent, its guard holds only if it was created with it'
        : undefined,
    freezes: ({ object }) => isCreatedOnce(object),
    recreates({ object }, live) {
      if (valueAt(unit.manifest?.object, 'spec', 'force') === true)
        return { when: 'refused', setting: '`force: true`' };
      const isMarked = [object, live].some((each) => hasMarker(each, 'force', 'enabled'));
      return isMarked ? { when: 'refused', setting: '`kustomize.toolkit.fluxcd.io/force: enabled`' } : undefined;
    },
    doubtsUpdate: () =>
      listAt(unit.manifest?.object, 'spec', 'ignore').length > 0 ? '`spec.ignore` may leave the field out' : undefined,
    overwrites: (manifest) => !isCreatedOnce(manifest.object),
    // It waits for its dependencies to apply the same revision, and then finds the object relabelled.
    yieldsTo: ({ step, manifest }, model) =>
      !isCreatedOnce(manifest.object) && appliedBefore(unit, model).some(({ title }) => title === step.unit.title),
  };
}

/** The Kustomization itself, and those that get each revision of its source first. */
function appliedBefore(unit: Unit, model: ClusterModel): Unit[] {
  const sourceOf = ({ manifest }: Unit): string | undefined => {
    const ref = manifest && sourceRefAt(manifest.object, 'spec', 'sourceRef');
    return ref && keyOf(ref);
  };
  const next = (each: Unit): Unit[] => awaitedBy(model, each).filter((other) => sourceOf(other) === sourceOf(unit));
  return [...reachableFrom([unit], next)];
}

const OPERATOR = 'fluxcd.controlplane.io';

/** Flux Operator has marks of its own, and none like `ssa: IfNotPresent`. */
export const resourceSetLifecycle = (): Lifecycle => ({
  prunes: true,
  cascades: true,
  guard: () => `${OPERATOR}/prune: disabled`,
  spares: (_manifest, _occasion, live) => live.some((object) => hasMarker(object, 'prune', 'disabled', OPERATOR)),
  recreates: ({ object }, live) =>
    [object, live].some((each) => hasMarker(each, 'force', 'enabled', OPERATOR))
      ? { when: 'refused', setting: `\`${OPERATOR}/force: enabled\`` }
      : undefined,
  overwrites: () => true,
});

export function helmReleaseLifecycle(unit: Unit): Lifecycle {
  const policy = textAt(unit.manifest?.object, 'spec', 'upgrade', 'crds');
  return releaseLifecycle(unit, {
    uninstallsOnFailure: isRelease(unit) ? uninstallsOnFailure(unit.manifest.object, unit.flags) : undefined,
    // The documented default is Skip, but the controller falls back to Create.
    crdsFolder: policy === 'CreateReplace' ? 'updates' : policy === 'Skip' ? 'ignores' : 'adds',
    crdsAdvice: {
      cause: 'Flux updates the crds/ folder only with upgrade.crds: CreateReplace.',
      help: 'set `spec.upgrade.crds: CreateReplace`',
    },
    guardedThrough: "the chart's values or a post-renderer",
    whyReplacedBy: (successor) =>
      isReinstalled(unit, successor)
        ? `Flux uninstalls ${unit.title} when its release name, a namespace or its chart's name changes.`
        : undefined,
  });
}

/** The setting by which a failed upgrade of this HelmRelease ends in an uninstall. Without `flags`, it may. */
export function uninstallsOnFailure(release: KubeObject, flags?: Flags): string | undefined {
  const { strategy, retries = 0, remediateLastFailure } = objectAt(release, 'spec', 'upgrade', 'remediation');
  const remediates = (retries !== 0 || remediateLastFailure === true) && !keepsRetrying(release, 'upgrade', flags);
  return remediates && strategy === 'uninstall' ? '`upgrade.remediation.strategy: uninstall`' : undefined;
}

function isReinstalled(unit: Unit, successor: Unit): boolean {
  if (!unit.manifest || !successor.manifest) return false;
  const [old, now] = [unit.manifest, successor.manifest].map(({ object }) =>
    [releaseNameOf(object), releaseNamespaceOf(object), releaseNamespaceOf(object, 'storageNamespace')].join(),
  );
  const [oldChart, newChart] = [unit, successor].map(chartNameOf);
  const updatesInPlace =
    textAt(successor.manifest.object, 'spec', 'upgrade', 'chartNameChangeStrategy') === 'InPlaceUpdate';
  return old !== now || (!!oldChart && !!newChart && oldChart !== newChart && !updatesInPlace);
}

/** In a chart repository, an unseen chart still has the name that it is asked for by. */
function chartNameOf({ charts, manifest }: Unit): string | undefined {
  const spec = objectAt(manifest?.object, 'spec', 'chart', 'spec');
  const asked = textAt(spec, 'sourceRef', 'kind') === 'HelmRepository' ? textAt(spec, 'chart') : undefined;
  return charts?.[0]?.chart.name ?? asked?.split('/').at(-1);
}
