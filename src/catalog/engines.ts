// The objects and controllers of the tools that install things from inside a cluster.

import { groupKind, groupOf, type ObjectType } from '../kube/object.ts';
import { textAt } from '../repo/json.ts';

/** Objects that make some engine install further things. */
export const INSTALLERS = new Set([
  'helm.toolkit.fluxcd.io/HelmRelease',
  'kustomize.toolkit.fluxcd.io/Kustomization',
  'fluxcd.controlplane.io/ResourceSet',
  'argoproj.io/Application',
  'argoproj.io/ApplicationSet',
  'helm.cattle.io/HelmChart',
]);

export const ENGINE_IMAGE =
  /\/((kustomize|helm|source|notification)-controller|source-watcher|image-\w+-controller|flux-operator|argocd)[:@]/;

export const FLUX_GROUPS = /fluxcd\.(controlplane\.)?io$/;

/** The engine whose own install decides what this API group serves. Its controllers are taken as running. */
export function engineServing(apiVersion: string): string | undefined {
  return FLUX_GROUPS.test(groupOf(apiVersion)) ? 'Flux' : undefined;
}

/** An object that has an engine apply a folder of the repository, which is missed as a whole if it is left out. */
export const appliesFolder = (type: ObjectType): boolean =>
  groupKind(type) === 'kustomize.toolkit.fluxcd.io/Kustomization';

export const isEngineChart = (name: string): boolean =>
  /^(flux-operator|flux-instance|flux2|flux2-sync|argo-cd)$/.test(name);

/** The namespace that an installer puts its objects in, where that is not simply its own. */
export const targetNamespaceOf = (installer: unknown): string | undefined =>
  textAt(installer, 'spec', 'targetNamespace') ?? textAt(installer, 'spec', 'destination', 'namespace');
