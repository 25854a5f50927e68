import type { KubeObject, ObjectRef } from '../../kube/object.ts';
import { groupKind, groupOf } from '../../kube/object.ts';
import { textsAt } from '../../repo/json.ts';
import { crdsOf, listsKind } from '../crd.ts';
import { standIn, storageClass } from '../objects.ts';
import { aks } from './aks.ts';
import { eks } from './eks.ts';
import { gke } from './gke.ts';
import { k3s } from './k3s.ts';
import { openshift } from './openshift.ts';
import type { Platform } from './platform.ts';
import { rke2 } from './rke2.ts';
import { talos } from './talos.ts';
import { tke } from './tke.ts';

const BY_NAME: Record<string, Platform> = { k3s, rke2, talos, eks, gke, aks, tke, openshift };

export const PLATFORMS: string[] = Object.keys(BY_NAME);

export const platformNamed = (name = ''): Platform | undefined =>
  PLATFORMS.includes(name) ? BY_NAME[name] : undefined;

/** Kinds that an aggregated API server provides are given as CRDs too. */
export function platformObjects(name: string): readonly KubeObject[] | undefined {
  const platform = platformNamed(name);
  if (!platform) return undefined;
  const { namespaces = [], crds = {}, storageClasses = {}, ingressClasses = [], runtimeClasses = [] } = platform;
  return [
    ...namespaces.map((namespace) => standIn('v1', 'Namespace', namespace)),
    ...crdsOf(crds),
    ...Object.entries(storageClasses).map(([marked, provisioner]) => {
      const mode = /^file\.|gce-pd$/.test(provisioner) ? 'Immediate' : 'WaitForFirstConsumer';
      return storageClass(marked.replace('*', ''), provisioner, mode, marked.startsWith('*'));
    }),
    ...ingressClasses.map((ingressClass) => standIn('networking.k8s.io/v1', 'IngressClass', ingressClass)),
    ...runtimeClasses.map((runtimeClass) => standIn('node.k8s.io/v1', 'RuntimeClass', runtimeClass)),
  ];
}

/** No error may say that a kind of this group is missing from the platform. */
export function mayPreinstall(platform: string, group: string): boolean {
  return platformNamed(platform)?.ownGroups?.test(group) ?? false;
}

/** The platform that one of these API groups gives away. */
export function platformServing(groups: readonly string[]): string | undefined {
  return PLATFORMS.find((name) => groups.some((group) => platformNamed(name)?.telltale?.test(group)));
}

/** Whether the platform has, or may have, this namespace or (for any other reference) this kind. */
export function platformHas(name: string, target: ObjectRef): boolean {
  const { namespaces = [], ownNamespaces, crds = {} } = platformNamed(name) ?? {};
  if (groupKind(target) === 'Namespace') return namespaces.includes(target.name) || !!ownNamespaces?.test(target.name);
  const group = groupOf(target.apiVersion);
  return mayPreinstall(name, group) || listsKind(textsAt(crds, group), target.kind);
}

export const hasAddOns = (name: string): boolean => !!platformNamed(name)?.hasAddOns;
