// Argo CD's own objects, and the fields of them that several files read.

import {
  annotationOf,
  groupKind,
  type KubeObject,
  type Manifest,
  type ObjectRef,
  originOf,
} from '../../kube/object.ts';
import type { OciSource } from '../../render/remote/types.ts';
import { isDefaultBranch } from '../../repo/git.ts';
import {
  type FieldPath,
  isObject,
  itemPathsAt,
  type Json,
  type JsonObject,
  listAt,
  textAt,
  textsAt,
  valueAt,
} from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';

export const API_VERSION = 'argoproj.io/v1alpha1';
export const WAVE = 'argocd.argoproj.io/sync-wave';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const SKIP_DRY_RUN = 'SkipDryRunOnMissingResource=true';
export const SERVER_SIDE = 'ServerSideApply=true';
export const REPLACE = 'Replace=true';
export const CREATE_NAMESPACE = 'CreateNamespace=true';
export const USUAL_NAMESPACE = 'argocd';

const DEFAULT_RETRIES = 5;

export const isApplication = (object: KubeObject): boolean => groupKind(object) === 'argoproj.io/Application';
export const isApplicationSet = (object: KubeObject): boolean => groupKind(object) === 'argoproj.io/ApplicationSet';
export const isProject = (object: KubeObject): boolean => groupKind(object) === 'argoproj.io/AppProject';
export const isDeployer = (object: KubeObject): boolean => isApplication(object) || isApplicationSet(object);

/** An Application itself, or the template of a set. */
export function applicationIn(deployer: KubeObject): Json | undefined {
  return isApplicationSet(deployer) ? valueAt(deployer, 'spec', 'template') : deployer;
}

export function projectRef(name: string, namespace: string): ObjectRef {
  return { apiVersion: API_VERSION, kind: 'AppProject', namespace, name };
}

export const projectOf = (application: KubeObject): string => textAt(application, 'spec', 'project') || 'default';

export function destinationNamespaceOf(application: KubeObject): string | undefined {
  return textAt(application, 'spec', 'destination', 'namespace') || undefined;
}

export interface Source {
  readonly fields: JsonObject;
  /** Where one of its fields is written. */
  at(...path: FieldPath): Origin;
}

/** With `sources`, Argo CD does not read `source`. */
export function sourcePathsOf(application: KubeObject): FieldPath[] {
  const listed = itemPathsAt(application, 'spec', 'sources');
  return listed.length > 0 ? listed : [['spec', 'source']];
}

/** Both `source` and `sources`, as they are written, whichever of them Argo CD reads. */
export const sourceFieldsIn = (spec: Json | undefined): (Json | undefined)[] => [
  valueAt(spec, 'source'),
  ...listAt(spec, 'sources'),
];

export function sourcesOf(application: Manifest): Source[] {
  return sourcePathsOf(application.object).flatMap((path) => {
    const fields = valueAt(application.object, ...path);
    return isObject(fields) ? [{ fields, at: (...field) => originOf(application, ...path, ...field) }] : [];
  });
}

/** The line that says what a source holds. */
export const contentOrigin = ({ fields, at }: Source): Origin => at(fields.chart ? 'chart' : 'path');

/** A revision such as `1.10` is a number to YAML. */
export function revisionOf(fields: JsonObject): string {
  const revision = fields.targetRevision ?? fields.revision;
  return typeof revision === 'string' || typeof revision === 'number' ? String(revision) : '';
}

/** Argo CD takes `1.2` for one version, and `1.x` or `>=1.2` for a range. */
export const isRange = (revision: string): boolean => /[*^~<>=|]| - |^(v?\d+\.){0,2}[xX](\.[xX])*$/.test(revision);

/** An `oci://` address names the artifact itself, whatever `chart` says. */
export function artifactIn(fields: JsonObject): OciSource | undefined {
  const url = textAt(fields, 'repoURL');
  if (!url?.startsWith('oci://')) return undefined;
  const revision = revisionOf(fields);
  if (isRange(revision)) return { type: 'oci', url, semver: revision };
  if (revision.includes(':')) return { type: 'oci', url, digest: revision };
  return { type: 'oci', url, tag: isDefaultBranch(revision) ? undefined : revision };
}

export function syncsWith(application: KubeObject, option: string): boolean {
  return textsAt(application, 'spec', 'syncPolicy', 'syncOptions').includes(option);
}

/** The namespace that `CreateNamespace=true` makes. */
export function namespaceCreatedBy(application: KubeObject): string | undefined {
  return syncsWith(application, CREATE_NAMESPACE) ? destinationNamespaceOf(application) : undefined;
}

export function listedIn(object: KubeObject, annotation: string): string[] {
  return (annotationOf(object, annotation) ?? '').split(',').flatMap((item) => item.trim() || []);
}

export const hasOption = (object: KubeObject, option: string): boolean =>
  listedIn(object, SYNC_OPTIONS).includes(option);

const isSetFor = (application: KubeObject, object: KubeObject, option: string): boolean =>
  syncsWith(application, option) || hasOption(object, option);

/** How an Application sends one of its objects. Replace comes first, and an object can opt out of a server-side apply. */
export function writeModeOf(application: KubeObject, object: KubeObject): 'replace' | 'server-side' | 'client-side' {
  if (isSetFor(application, object, REPLACE)) return 'replace';
  return isSetFor(application, object, SERVER_SIDE) && !hasOption(object, 'ServerSideApply=false')
    ? 'server-side'
    : 'client-side';
}

export const healsItself = (application: Json | undefined): boolean =>
  valueAt(application, 'spec', 'syncPolicy', 'automated', 'selfHeal') === true;

export function isAutomated(application: JsonObject): boolean {
  const automated = valueAt(application, 'spec', 'syncPolicy', 'automated');
  return isObject(automated) && automated.enabled !== false;
}

/** A `retry` block replaces the default whole, so one without a limit allows no retry. */
export function attemptsOf(application: KubeObject): number {
  const retry = valueAt(application, 'spec', 'syncPolicy', 'retry');
  if (!isObject(retry)) return DEFAULT_RETRIES + 1;
  const limit = Number(retry.limit) || 0;
  return limit < 0 ? Number.POSITIVE_INFINITY : limit + 1;
}
