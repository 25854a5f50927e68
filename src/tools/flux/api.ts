// Flux's own kinds, and the releases that serve them. A release is named by its minor version: 7 is Flux 2.7.

import { millisecondsOf } from '../../base/go-text.ts';
import {
  groupKind,
  groupOf,
  type KubeObject,
  namespaceOf,
  type ObjectRef,
  type ObjectType,
  refOf,
} from '../../kube/object.ts';
import { type JsonObject, listAt, textAt, valueAt } from '../../repo/json.ts';

export const NEWEST = 9;

export const KUSTOMIZATION = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' } as const;
export const HELM_RELEASE = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' } as const;
export const RESOURCE_SET = { apiVersion: 'fluxcd.controlplane.io/v1', kind: 'ResourceSet' } as const;
export const INSTANCE = { apiVersion: 'fluxcd.controlplane.io/v1', kind: 'FluxInstance' } as const;
export const INPUT_PROVIDER = { apiVersion: 'fluxcd.controlplane.io/v1', kind: 'ResourceSetInputProvider' } as const;
export const GENERATOR = { apiVersion: 'source.extensions.fluxcd.io/v1beta1', kind: 'ArtifactGenerator' } as const;
export const SOURCE_API = 'source.toolkit.fluxcd.io/v1';

/** source-controller checks this out where a GitRepository has no `ref`, whatever the server's default is. */
export const DEFAULT_BRANCH = 'master';

export function isA(type: ObjectType, object: ObjectType): boolean {
  return object.kind === type.kind && groupKind(object) === groupKind(type);
}

/** The source that a `sourceRef` or `chartRef` at `path` names. */
export function sourceRefAt(object: KubeObject, ...path: string[]): ObjectRef | undefined {
  const name = textAt(object, ...path, 'name');
  const kind = textAt(object, ...path, 'kind') ?? 'GitRepository';
  const namespace = textAt(object, ...path, 'namespace') || object.metadata.namespace;
  return name ? { apiVersion: SOURCE_API, kind, namespace, name } : undefined;
}

/** The Secret that a `secretRef` at `path` names. */
export function secretRefAt(object: KubeObject, ...path: string[]): ObjectRef[] {
  const name = textAt(object, ...path, 'name');
  return name ? [{ apiVersion: 'v1', kind: 'Secret', namespace: namespaceOf(object), name }] : [];
}

/** What each entry of a Kustomization's or HelmRelease's `dependsOn` names. */
export function dependenciesIn(object: KubeObject): { target: ObjectRef; readyExpr?: string }[] {
  const own = refOf(object);
  return listAt(object, 'spec', 'dependsOn').map((entry) => ({
    target: { ...own, name: textAt(entry, 'name') ?? '', namespace: textAt(entry, 'namespace') || own.namespace },
    readyExpr: textAt(entry, 'readyExpr'),
  }));
}

export interface FluxKind {
  readonly group: string;
  readonly kind: string;
  readonly component: string;
  /** The first and last release that serve each version. The current version comes first. */
  readonly versions: Readonly<Record<string, readonly [number, number]>>;
}

const kinds = (area: string, component: string, names: string, versions: FluxKind['versions']): FluxKind[] =>
  names
    .split(' ')
    .map((kind) => ({ group: area.includes('.') ? area : `${area}.toolkit.fluxcd.io`, kind, component, versions }));

const BETAS = { v1beta2: [0, 7], v1beta1: [0, 6] } as const;
const LONG_BETAS = { v1beta2: [0, 8], v1beta1: [0, 6] } as const;

export const FLUX_KINDS: readonly FluxKind[] = [
  ...kinds('kustomize', 'kustomize-controller', 'Kustomization', { v1: [0, NEWEST], ...BETAS }),
  ...kinds('helm', 'helm-controller', 'HelmRelease', { v2: [3, NEWEST], v2beta2: [2, 7], v2beta1: [0, 6] }),
  ...kinds('source', 'source-controller', 'GitRepository', { v1: [0, NEWEST], ...BETAS }),
  ...kinds('source', 'source-controller', 'HelmRepository HelmChart', { v1: [3, NEWEST], ...BETAS }),
  ...kinds('source', 'source-controller', 'Bucket', { v1: [4, NEWEST], ...BETAS }),
  ...kinds('source', 'source-controller', 'OCIRepository', { v1: [6, NEWEST], v1beta2: [0, 7] }),
  ...kinds('source', 'source-controller', 'ExternalArtifact', { v1: [7, NEWEST] }),
  ...kinds('notification', 'notification-controller', 'Alert Provider', { v1beta3: [2, NEWEST], ...LONG_BETAS }),
  ...kinds('notification', 'notification-controller', 'Receiver', { v1: [0, NEWEST], ...LONG_BETAS }),
  ...kinds('image', 'image-reflector-controller', 'ImageRepository ImagePolicy', { v1: [7, NEWEST], ...LONG_BETAS }),
  ...kinds('image', 'image-automation-controller', 'ImageUpdateAutomation', { v1: [7, NEWEST], ...LONG_BETAS }),
  ...kinds('source.extensions.fluxcd.io', 'source-watcher', 'ArtifactGenerator', { v1beta1: [7, NEWEST] }),
  ...kinds('fluxcd.controlplane.io', 'flux-operator', 'FluxInstance FluxReport ResourceSet ResourceSetInputProvider', {
    v1: [0, NEWEST],
  }),
];

const BY_TYPE = new Map(FLUX_KINDS.map((each) => [`${each.group}/${each.kind}`, each]));

export function fluxKindOf(type: ObjectType): FluxKind | undefined {
  return BY_TYPE.get(groupKind(type));
}

/** Unlike `fluxKindOf`, it also holds for the kinds of Flux's add-ons. */
export const isOfFlux = ({ apiVersion }: ObjectType): boolean => groupOf(apiVersion).includes('fluxcd.');

export const currentVersionIn = ({ versions }: FluxKind): string => Object.keys(versions)[0] ?? '';

export function servesVersion({ versions }: FluxKind, version: string, release: number): boolean {
  const [first, last] = Object.hasOwn(versions, version) ? (versions[version] ?? []) : [];
  return first !== undefined && last !== undefined && first <= release && release <= last;
}

/** A Go duration such as `1h30m`, in seconds. */
export function secondsAt(object: KubeObject, ...path: string[]): number | undefined {
  const length = millisecondsOf(textAt(object, ...path) ?? '');
  return length && length / 1000;
}

export const isSuspended = (object: JsonObject | undefined): boolean => valueAt(object, 'spec', 'suspend') === true;

/** It is Ready only once all that it applies is. */
export const waitsForAll = (object: KubeObject | undefined): boolean => valueAt(object, 'spec', 'wait') === true;

/** It applies to another cluster. */
export const isRemote = (object: KubeObject): boolean => !!valueAt(object, 'spec', 'kubeConfig');

/** The object that each entry of a Kustomization's `healthChecks` names. */
export function healthChecksOf(kustomization: KubeObject): ObjectRef[] {
  return listAt(kustomization, 'spec', 'healthChecks').map((check) => ({
    apiVersion: textAt(check, 'apiVersion') ?? 'apps/v1',
    kind: textAt(check, 'kind') ?? '',
    namespace: textAt(check, 'namespace') || undefined,
    name: textAt(check, 'name') ?? '',
  }));
}

/** The fields in which a source names a Secret that it needs in order to fetch. */
export const SOURCE_SECRET_FIELDS = ['secretRef', 'certSecretRef', 'proxySecretRef'];
