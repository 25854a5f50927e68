// A repository that is pinned to an old Kubernetes may use the APIs that have been removed since.

import { releaseName, releaseNumberOf } from '../base/release-numbers.ts';
import { isRemoved, removedIn } from '../kube/built-in.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { apiOf } from '../kube/object.ts';
import type { ClusterBuilder } from '../model/builder.ts';
import { served } from '../model/facts.ts';
import { newestSignOf } from '../render/old-releases.ts';
import type { Workspace } from '../render/workspace.ts';
import { seemsInUse } from './guessed-entries.ts';

export function addRemovedApis(workspace: Workspace, cluster: ClusterBuilder): void {
  const removed = cluster.steps.flatMap(({ applies }) => applies.map(({ object }) => object).filter(isRemoved));
  if (removed.length === 0) return;
  const configured = releaseNumberOf(cluster.kubernetes);
  const release = configured ?? newestSignOf(workspace, 'Kubernetes')?.release;
  if (release === undefined) {
    doubtIfOld(workspace, cluster, removed);
    return;
  }
  const apis = new Set(removed.filter((object) => release < 100 + removedIn(object)).map(apiOf));
  if (apis.size > 0) cluster.given(`Kubernetes ${releaseName(release)}`, []).provides.push(...[...apis].map(served));
}

const FEWEST_OLD_OBJECTS = 3;

/**
 * An old object speaks of an old cluster if it has run, if several outnumber the newer ones of their kinds, or if the
 * pinned engine is of its time.
 */
function doubtIfOld(workspace: Workspace, cluster: ClusterBuilder, removed: readonly KubeObject[]): void {
  const kinds = new Set(removed.map(({ kind }) => kind));
  const isNewer = ({ object }: Manifest): boolean => kinds.has(object.kind) && !isRemoved(object);
  const { hearsay, steps } = cluster;
  const newer = steps.flatMap(({ unit, applies }) => (unit.type === 'given' ? [] : applies.filter(isNewer)));
  const isInUse = !workspace.config.cluster?.length && seemsInUse(workspace, cluster);
  if (!hearsay) return;
  const seemsOld = isInUse || removed.length >= Math.max(FEWEST_OLD_OBJECTS, newer.length + 1);
  const engine = seemsOld ? undefined : newestSignOf(workspace, 'oldest Kubernetes');
  cluster.hearsay = (reason, hasProvider) => {
    if (reason.type !== 'kind' || !isRemoved(reason.target)) return hearsay(reason, hasProvider);
    if (seemsOld) return 'the repository seems to be written for an older Kubernetes';
    return engine && engine.release < 100 + removedIn(reason.target)
      ? `${engine.path} pins an engine from the time when Kubernetes served this API`
      : hearsay(reason, hasProvider);
  };
}
