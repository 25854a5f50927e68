// What Helm does to a release after its first install, whichever tool runs it.

import { isCrd } from '../../../kube/crd.ts';
import { annotationOf, type Manifest } from '../../../kube/object.ts';
import { inSteps } from '../../../model/help.ts';
import type { Unit } from '../../../model/types.ts';
import { hookEventsOf, isHelmHook, isKept, isKeptOnUninstall, KEEP } from '../../../render/chart.ts';
import { isPlainWord } from '../../../render/placeholders.ts';
import type { Lifecycle, ReleaseLifecycle } from '../../../rules/running/lifecycle.ts';
import { runsOnUpgrade } from './order.ts';

export type Placement = 'manifest' | 'crds/' | 'template' | 'hook';

export function placementOf({ charts = [] }: Unit, manifest: Manifest): Placement {
  const isIt = ({ origin, object }: Manifest): boolean =>
    origin === manifest.origin &&
    object.kind === manifest.object.kind &&
    (!isCrd(object) || object.metadata.name === manifest.object.metadata.name);
  if (charts.some(({ chart }) => chart.crds.some(isIt))) return 'crds/';
  if (!charts.some(({ chart }) => chart.templates.some(isIt))) return 'manifest';
  return isHelmHook(manifest) ? 'hook' : 'template';
}

/** It names a field manager of its own, because Flux removes what kubectl's has set on an object that Flux applies. */
function keepCommand(crds: readonly string[]): string {
  const names = crds.map((name) => (isPlainWord(name) ? name : 'NAME'));
  return `kubectl annotate --overwrite crd ${names.join(' ')} ${KEEP}=keep --field-manager=keep-crds`;
}

/** `differences` are those of a tool that runs Helm. */
export function releaseLifecycle(unit: Unit, differences: Partial<ReleaseLifecycle> = {}): Lifecycle {
  const chart = unit.charts?.[0]?.chart;
  const release: ReleaseLifecycle = {
    crdsFolder: 'ignores',
    crdsAdvice: {
      cause: 'Helm applies the crds/ folder only on install.',
      help: inSteps(
        `run \`coldstart crds extract ${unit.ref?.name ?? chart?.name} -o DIR\``,
        'before the upgrade, run `kubectl apply --server-side -k DIR`',
      ),
    },
    guardedThrough: "the chart's values or templates",
    tracks: (manifest) => placementOf(unit, manifest) === 'template',
    whyDeletes: (occasion) =>
      occasion === 'dropped'
        ? `Helm deletes what an upgrade of ${unit.title} no longer renders from templates/, and exits 0.`
        : `Uninstalling ${unit.title} deletes what it rendered from templates/.`,
    keepCommand,
    ...differences,
  };
  return {
    prunes: true,
    cascades: true,
    release: chart?.templates.some(appliesCrds) ? { ...release, crdsFolder: 'updates' } : release,
    guard: () => `${KEEP}: keep`,
    // An upgrade reads `keep` from the cluster, and an uninstall from the stored release.
    spares: (manifest, occasion, live) =>
      !release.tracks(manifest) || (occasion === 'dropped' ? live.some(isKept) : isKeptOnUninstall(manifest.object)),
    // `--force` only replaces an object with a PUT, which the API server checks like any update.
    recreates: (manifest) =>
      placementOf(unit, manifest) === 'hook' && !isCrd(manifest.object) && isDeletedBeforeRun(manifest)
        ? { when: 'run', setting: 'its helm.sh/hook annotation' }
        : undefined,
    freezes(manifest) {
      const placement = placementOf(unit, manifest);
      if (placement === 'hook') return !runsOnUpgrade(manifest);
      return placement === 'crds/' && release.crdsFolder !== 'updates';
    },
  };
}

const isDeletedBeforeRun = ({ object }: Manifest): boolean =>
  /before-hook-creation|hook-succeeded/.test(
    annotationOf(object, 'helm.sh/hook-delete-policy') ?? 'before-hook-creation',
  );

/** Some charts apply their CRDs from a hook. */
function appliesCrds(manifest: Manifest): boolean {
  const { kind, metadata } = manifest.object;
  return kind === 'Job' && /crd/i.test(metadata.name) && hookEventsOf(manifest).includes('pre-upgrade');
}
