import type { ObjectRef } from '../../kube/object.ts';
import type { Unit } from '../../model/types.ts';
import type { HelmfileRelease, HelmfileState } from '../../render/helmfile/types.ts';
import { releaseRef } from '../helm/install/command-line.ts';

/** What a repair works from: `release.origin` is the entry of `releases`, and `release.origins` are its fields. */
export interface HelmfileUnit extends Unit {
  readonly type: 'helmfile-release';
  readonly release: HelmfileRelease;
  readonly state: HelmfileState;
  /** Its place among the state's groups, from 0. */
  readonly group: number;
}

export function isHelmfileUnit(unit: Unit | undefined): unit is HelmfileUnit {
  return unit?.type === 'helmfile-release';
}

/** How the `needs` of one release name another. */
export function needOn(provider: HelmfileRelease, user: HelmfileRelease): string {
  return provider.kubeContext === user.kubeContext && provider.namespace
    ? `${provider.namespace}/${provider.name}`
    : provider.id;
}

/** Only `helm template` takes this flag: the state is rendered for its CRDs, and never synced. */
export const isOnlyTemplated = ({ helmArguments }: HelmfileState): boolean => helmArguments.includes('--include-crds');

export const refOfRelease = ({ namespace = 'default', name }: HelmfileRelease): ObjectRef =>
  releaseRef(namespace, name);
