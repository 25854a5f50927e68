// A repository that is pinned to an old Kubernetes may use the APIs that have been removed since.

import { remember } from '../base/collections.ts';
import { isRemoved, removedIn } from '../kube/built-in.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { apiOf } from '../kube/object.ts';
import type { ClusterBuilder } from '../model/builder.ts';
import { served } from '../model/facts.ts';
import type { Survey } from '../render/survey.ts';
import type { Workspace } from '../render/workspace.ts';
import { seemsInUse } from './guessed-entries.ts';

const PIN = /\b(?:k8s|kubernetes|cluster|k3s|rke2)[_-]?version["']?[ \t]*[:=][ \t]*["']?v?1\.(\d+)/gi;
/** The release of a distribution, or the tag of a node's image. */
const RELEASE = /(?:\b(?:kindest\/node|kubelet|kube-apiserver):v|\bv(?=[\d.]+[+-](?:k3s|k0s|rke2|gke|eks)))1\.(\d+)/g;
const mayPin = (path: string): boolean => /\.(tf|tfvars|hcl|ya?ml|env|sh)$/.test(path);
/** With a plus sign or `or later`, it is only the oldest that works. */
const STATED = /\b(?:kubernetes|k8s|k3s|eks|gke|aks)(?: version)?:? v?1\.(\d+)\b(?![.\dx]*(?:\+| or | and ))/gi;
const isPage = (path: string): boolean => path.endsWith('.md');
const pins = new WeakMap<Survey, number | undefined>();

export function addRemovedApis(workspace: Workspace, cluster: ClusterBuilder): void {
  const { survey } = workspace;
  const removed = cluster.steps.flatMap(({ applies }) => applies.map(({ object }) => object).filter(isRemoved));
  if (removed.length === 0) return;
  const [, configured] = /^v?1\.(\d+)/.exec(cluster.settings.kubernetes ?? cluster.seen?.kubernetes ?? '') ?? [];
  const minor = configured ? Number(configured) : remember(pins, survey, () => newestPin(survey));
  if (minor === undefined) {
    doubtIfOld(workspace, cluster, removed);
    return;
  }
  const apis = new Set(removed.filter((object) => minor < removedIn(object)).map(apiOf));
  if (apis.size > 0) cluster.given(`Kubernetes 1.${minor}`, []).provides.push(...[...apis].map(served));
}

const FEWEST_OLD_OBJECTS = 3;

/** Old objects that outnumber the newer ones of their kinds speak of an old cluster, if they are several or have run. */
function doubtIfOld(workspace: Workspace, cluster: ClusterBuilder, removed: readonly KubeObject[]): void {
  const kinds = new Set(removed.map(({ kind }) => kind));
  const isNewer = ({ object }: Manifest): boolean => kinds.has(object.kind) && !isRemoved(object);
  const { hearsay, steps } = cluster;
  const newer = steps.flatMap(({ unit, applies }) => (unit.type === 'given' ? [] : applies.filter(isNewer)));
  const isInUse = !workspace.config.cluster?.length && seemsInUse(workspace, cluster);
  if (!hearsay || removed.length < Math.max(isInUse ? 1 : FEWEST_OLD_OBJECTS, newer.length + 1)) return;
  cluster.hearsay = (reason, hasProvider) =>
    reason.type === 'kind' && isRemoved(reason.target)
      ? 'the repository seems to be written for an older Kubernetes'
      : hearsay(reason, hasProvider);
}

/** The newest counts, since an old pin may be left over. Kubernetes had no CRDs before 1.7, so a lower one is another product's. */
function newestPin(survey: Survey): number | undefined {
  const minorsIn = (isWanted: (path: string) => boolean, pattern: RegExp): number[] =>
    survey
      .mentioning('1.', isWanted)
      .flatMap(({ text }) => [...text.matchAll(pattern)].map(([, minor]) => Number(minor)));
  const minors = [...minorsIn(mayPin, PIN), ...minorsIn(mayPin, RELEASE), ...minorsIn(isPage, STATED)].filter(
    (minor) => minor >= 7,
  );
  return minors.length > 0 ? minors.reduce((left, right) => Math.max(left, right)) : undefined;
}
