// Which of a cluster's bootstraps a recovery runs, and in which order.

import { uniqueBy } from '../../base/collections.ts';
import { isEngineChart } from '../../catalog/engines.ts';
import { pluralOf } from '../../kube/built-in.ts';
import type { ObjectRef, ObjectType } from '../../kube/object.ts';
import { groupKind, groupOf, keyOf } from '../../kube/object.ts';
import type { ClusterBootstrap } from '../index.ts';
import { doubtAboutName } from '../marks.ts';
import type { BootstrapStep, CreatedPart } from '../provide.ts';
import { bootstrapId } from '../reader.ts';

export interface BootstrapChoice {
  readonly chosen: readonly ClusterBootstrap[];
  readonly leftOut: readonly ClusterBootstrap[];
}

export const partsOf = (commands: readonly BootstrapStep[]): CreatedPart[] =>
  commands.flatMap(({ creates }) => creates);
export const objectsOf = (commands: readonly BootstrapStep[]): ObjectRef[] =>
  partsOf(commands).flatMap(({ objects }) => objects);

export const installsEngine = ({ startsEngine, creates }: Pick<BootstrapStep, 'startsEngine' | 'creates'>): boolean =>
  !!startsEngine ||
  creates.some(
    ({ chart = '', objects }) =>
      isEngineChart(chart) ||
      objects.some(({ name }) =>
        /^(applications\.argoproj|kustomizations\.kustomize\.toolkit\.fluxcd)\.io$/.test(name),
      ),
  );

const ROOT_KINDS =
  /^(argoproj\.io\/Application(Set)?|kustomize\.toolkit\.fluxcd\.io\/Kustomization|fluxcd\.controlplane\.io\/FluxInstance)$/;

/** It tells the engine what to apply. */
export const startsRoot = ({ effects, creates }: Pick<BootstrapStep, 'effects' | 'creates'>): boolean =>
  !!effects?.startsRoot ||
  creates.some(
    ({ chart = '', objects }) =>
      /^(flux-instance|flux2-sync|argocd-apps)$/.test(chart) || objects.some((ref) => ROOT_KINDS.test(groupKind(ref))),
  );

/** `wanted` is what the cluster needs and nothing is known to provide. A guess counts where it fills a gap. */
export function chooseBootstraps(
  all: readonly ClusterBootstrap[],
  wanted: readonly ObjectRef[],
  hasEngine: boolean,
): BootstrapChoice {
  const chosen: ClusterBootstrap[] = [];
  const made = new Set<string>();
  let isInstalled = hasEngine;
  for (const bootstrap of all) {
    const { guess, commands } = bootstrap;
    const sure = commands.filter(({ doubt }) => !doubt);
    const added = objectsOf(commands).filter((ref) => !made.has(keyOf(ref)));
    const installs = sure.some(installsEngine);
    const isNeeded = guess
      ? !doubtAboutName(bootstrapId(bootstrap)) &&
        (installs ? !isInstalled : added.some((ref) => wanted.some((target) => provides(ref, target))))
      : !(installs && isInstalled && added.length === 0);
    if (!isNeeded) continue;
    chosen.push(bootstrap);
    isInstalled ||= installs;
    for (const ref of added) made.add(keyOf(ref));
  }
  return { chosen: providersFirst(chosen), leftOut: all.filter((each) => !chosen.includes(each)) };
}

/** For a kind, the name of `target` is the kind. */
function provides(ref: ObjectRef, target: ObjectRef): boolean {
  return target.name === target.kind ? defines(ref, target) : ref.kind === target.kind && ref.name === target.name;
}

/** A CRD is named after its plural and its group. */
export function defines(crd: ObjectRef, { apiVersion, kind }: ObjectType): boolean {
  return crd.kind === 'CustomResourceDefinition' && crd.name === `${pluralOf(kind)}.${groupOf(apiVersion)}`;
}

/** Nothing says in which order separate bootstraps run, except that one uses a namespace or a kind of another. */
function providersFirst(bootstraps: readonly ClusterBootstrap[]): ClusterBootstrap[] {
  const namespacesOf = ({ commands }: ClusterBootstrap): string[] => [
    ...objectsOf(commands).flatMap(({ kind, name }) => (kind === 'Namespace' ? name : [])),
    ...commands.flatMap(({ effects }) => effects?.engineNamespace ?? []),
  ];
  const [started, ordered] = [new Set<ClusterBootstrap>(), [] as ClusterBootstrap[]];
  const add = (bootstrap: ClusterBootstrap): void => {
    if (started.has(bootstrap)) return;
    started.add(bootstrap);
    const objects = objectsOf(bootstrap.commands);
    const namespaces = [...new Set(objects.flatMap(({ namespace }) => namespace ?? []))];
    const providers = [
      ...namespaces.map((name) => bootstraps.filter((each) => namespacesOf(each).includes(name))),
      ...uniqueBy(objects, groupKind).map((type) =>
        bootstraps.filter(({ commands }) => objectsOf(commands).some((crd) => defines(crd, type))),
      ),
    ];
    for (const makers of providers) if (makers[0] && !makers.some((each) => started.has(each))) add(makers[0]);
    ordered.push(bootstrap);
  };
  for (const bootstrap of bootstraps) add(bootstrap);
  return ordered;
}
