// `helmfile apply` diffs every release of a state against the cluster before it installs any.

import { groupKind, type Manifest } from '../../kube/object.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import { byEditing, either } from '../../model/help.ts';
import type { Inventory } from '../../model/inventory.ts';
import { isDeclared } from '../../model/preinstalled.ts';
import type { Defect, Unit } from '../../model/types.ts';
import { isHelmHook } from '../../render/chart.ts';
import type { HelmfileState } from '../../render/helmfile/types.ts';
import { failingDiffDefect } from '../../rules/failing-diff.ts';
import { unmappedError } from '../helm/install/voice.ts';
import { mayInstall } from './hooks.ts';
import type { HelmfileUnit } from './unit.ts';

export function addDiffDefects(cluster: ClusterBuilder, units: readonly HelmfileUnit[]): void {
  const stateOf = new Map<Unit, HelmfileState>(units.map((unit) => [unit, unit.state]));
  cluster.later.push((inventory) => {
    for (const unit of units) {
      const { state, release } = unit;
      const prepares = [state, ...state.releases]
        .flatMap(({ hooks }) => hooks)
        .filter(({ events }) => events.includes('prepare'));
      if (release.disableValidation || prepares.some(mayInstall)) continue;
      const rejected = unit.manifests.filter((manifest) => {
        const { apiVersion, kind } = manifest.object;
        const providers = providersOf(inventory, manifest);
        return (
          providers.length > 0 &&
          // Where another state provides the kind, the diff is as well ordered as the sync is.
          providers.every((provider) => stateOf.get(provider) === state) &&
          !isHelmHook(manifest) &&
          !isGated(unit, manifest) &&
          !isDeclared(cluster.preinstalled, { type: 'kind', target: { apiVersion, kind, name: kind } })
        );
      });
      const [first] = rejected;
      if (first) cluster.defects.push(diffDefect(inventory, unit, first, rejected));
    }
  });
}

function providersOf(inventory: Inventory, { object }: Manifest): Unit[] {
  return inventory.definitions.get(groupKind(object))?.map(({ step }) => step.unit) ?? [];
}

function isGated({ charts = [] }: Unit, { object }: Manifest): boolean {
  return charts
    .flatMap(({ chart }) => chart.gated.flatMap(({ manifests }) => manifests))
    .some((gated) => gated.object.kind === object.kind && gated.object.metadata.name === object.metadata.name);
}

function diffDefect(inventory: Inventory, unit: HelmfileUnit, first: Manifest, rejected: readonly Manifest[]): Defect {
  const [provider] = providersOf(inventory, first);
  const overridden = unit.release.origins.disableValidation && unit.release.origins.disableValidationOnInstall;
  return failingDiffDefect(unit, {
    command: 'helmfile apply',
    first,
    rejected: rejected.map((manifest) => inventory.refOf(manifest)),
    release: unit.release.origin,
    provider: provider?.origin,
    cause:
      '`apply` diffs every release of a state file before it installs any, whatever `needs` says. `sync` does not diff.',
    clusterError: unmappedError(first),
    help: overridden
      ? 'remove `disableValidation: false`, which overrides disableValidationOnInstall'
      : either(
          byEditing({
            action: 'set `disableValidationOnInstall: true`',
            target: `on release ${unit.release.name}`,
            origin: unit.origin,
          }),
          'run the first install with `helmfile sync`',
        ),
  });
}
