// Which of the repository's clusters the live one is.

import { groupBy } from '../../base/collections.ts';
import { UsageError } from '../../base/errors.ts';
import { listed, plural } from '../../base/words.ts';
import { describe, hasHookAnnotation, refOf } from '../../kube/object.ts';
import { isOpaque, isOpaqueRef } from '../../kube/opaque.ts';
import { isWritten } from '../../model/inventory.ts';
import type { Unit } from '../../model/types.ts';
import { joinPath } from '../../repo/tree.ts';
import type { AnalysedCluster } from '../../rules/index.ts';
import { TOOLS } from '../../tools/index.ts';
import { isRelease } from './live-releases.ts';
import type { Snapshot } from './snapshot.ts';
import type { MatchOptions } from './types.ts';

/** A cluster that has come up only in part has more than this, and one that shares a few common charts has less. */
const LEAST_SHARE = 1 / 3;

interface Match {
  readonly cluster: AnalysedCluster;
  /** Of each unit's objects, how many the cluster has. Each unit counts alike, so that no large chart decides. */
  readonly share: number;
  readonly found: number;
  readonly wanted: number;
  /** Set where the root on the cluster applies another folder. */
  readonly otherRoot?: string;
}

/** Throws a UsageError where it is none of them, or could be several. */
export function matchingCluster(
  clusters: readonly AnalysedCluster[],
  snapshot: Snapshot,
  context: string,
  { trustContext }: MatchOptions = {},
  command = 'audit',
): AnalysedCluster {
  if (trustContext) return onlyCluster(clusters);
  const matches = clusters
    .map((cluster) => matchOf(cluster, snapshot))
    .sort((left, right) => right.share - left.share || right.found - left.found);
  const [best, second] = matches.filter(({ share, otherRoot }) => share >= LEAST_SHARE && !otherRoot);
  if (!best) throw mismatch(matches, snapshot, context);
  if (second?.share !== best.share || second.found !== best.found) return best.cluster;
  const [one, other] = [best, second].map(({ cluster }) => cluster.model.entry);
  throw new UsageError(
    `context "${context}" fits ${one} as well as ${other}`,
    `name the one that it runs, as in: coldstart ${command} ${one}`,
  );
}

function onlyCluster(clusters: readonly AnalysedCluster[]): AnalysedCluster {
  const [only, other] = clusters;
  if (only && !other) return only;
  throw new UsageError(
    `--trust-context needs one cluster, and the repository has ${listed(clusters.map(({ model }) => model.entry))}`,
    'name the entry point or the environment that the context runs',
  );
}

function matchOf(cluster: AnalysedCluster, snapshot: Snapshot): Match {
  const { inventory, units } = cluster.model;
  const telling = inventory.all.filter((applied) => {
    const { object } = applied.manifest;
    return (
      isWritten(applied) &&
      snapshot.wouldShow(object) &&
      !isOpaqueRef(refOf(object)) &&
      !hasHookAnnotation(object) &&
      !TOOLS.some(({ traces }) => traces?.isOwn?.(object))
    );
  });
  // Of a release whose chart was not seen, the name is all that can be compared.
  const releases = units.flatMap(({ ref, suspended }) =>
    ref && isRelease(ref) && !suspended && snapshot.wouldShow(ref) ? [[ref]] : [],
  );
  const byUnit = [...groupBy(telling, ({ step }) => step.unit).values()].map((own) =>
    own.map(({ manifest }) => inventory.refOf(manifest)),
  );
  const counts = [...byUnit, ...releases].map((refs) => ({
    wanted: refs.length,
    found: refs.filter((ref) => snapshot.find(ref)).length,
  }));
  const sum = (pick: (count: (typeof counts)[number]) => number): number =>
    counts.reduce((total, count) => total + pick(count), 0);
  return {
    cluster,
    share: counts.length > 0 ? sum(({ found, wanted }) => found / wanted) / counts.length : 0,
    found: sum(({ found }) => found),
    wanted: sum(({ wanted }) => wanted),
    otherRoot: units.map((unit) => otherRootOf(unit, snapshot)).find(Boolean),
  };
}

/** Staging and production often hold the same objects, and differ in the folder that their root applies. */
function otherRootOf({ parent, ref, manifest }: Unit, snapshot: Snapshot): string | undefined {
  if (parent || !ref || !manifest) return undefined;
  const written = TOOLS.map(({ traces }) => traces?.contentsOf?.(manifest.object)?.path).find(Boolean);
  const live = snapshot.find(ref)?.contents?.path;
  if (!written || !live || isOpaque(written)) return undefined;
  // An artifact may be made from a folder of the repository, and its paths then start there.
  const [ours, theirs] = [`/${joinPath(written)}`, `/${joinPath(live)}`];
  const isSame = ours.endsWith(theirs) || theirs.endsWith(ours) || theirs === '/.';
  return isSame ? undefined : `its ${describe(ref)} applies ${joinPath(live)}`;
}

function mismatch(matches: readonly Match[], { unlisted }: Snapshot, context: string): UsageError {
  const [{ cluster, otherRoot, found, wanted }] = matches as [Match];
  const { entry } = cluster.model;
  if (wanted === 0 && !otherRoot) {
    const hidden = listed(unlisted.map(({ what }) => what));
    return hidden
      ? new UsageError(
          `context "${context}" could list nothing that ${entry} applies: not ${hidden}`,
          'use an account that may get and list every kind, in all namespaces',
        )
      : new UsageError(
          `nothing that ${entry} applies could be seen, so there is nothing to compare`,
          '`coldstart check` says what is missing',
        );
  }
  const subject = matches.length > 1 ? 'any cluster of this repository' : entry;
  const evidence = otherRoot ?? `it has ${found} of the ${plural(wanted, 'object')} that ${entry} applies`;
  return new UsageError(
    `context "${context}" does not run ${subject}: ${evidence}`,
    'choose the cluster with --context, or name its entry point. If this is the one and is only partly built, add --trust-context; `coldstart why --live` says what holds it up',
  );
}
