import type { ClusterModel } from '../../model/cluster.ts';
import type { Unit } from '../../model/types.ts';
import type { Lifecycle } from '../../rules/running/lifecycle.ts';
import { releaseLifecycle } from '../helm/install/lifecycle.ts';
import { isHelmfileUnit, isOnlyTemplated } from './unit.ts';

export function helmfileLifecycle(unit: Unit): Lifecycle {
  if (!isHelmfileUnit(unit) || isOnlyTemplated(unit.state)) return {};
  return {
    ...releaseLifecycle(unit, { values: unit.release.values }),
    removalIn: (model) => (isUninstalled(unit.release.id, model) ? {} : undefined),
  };
}

/** Helmfile uninstalls only what is marked `installed: false`. */
function isUninstalled(id: string, { units }: ClusterModel): boolean {
  const states = new Set(units.filter(isHelmfileUnit).map(({ state }) => state));
  return [...states].some(({ releases }) =>
    releases.some((it) => it.id === id && it.enabled && it.selected && !it.installed && it.unknownFields.length === 0),
  );
}
