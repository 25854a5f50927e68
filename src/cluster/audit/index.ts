// Compares a running cluster with the repository: what would a rebuild not bring back? It only gets and lists.

import { groupBy, uniqueBy } from '../../base/collections.ts';
import { sha256 } from '../../base/sha256.ts';
import type { Analysis } from '../../check/analyse.ts';
import { Ignores } from '../../check/ignores.ts';
import { remediesOf } from '../../check/remedies.ts';
import { withoutSecrets } from '../../check/secrets.ts';
import { summaryOf } from '../../check/summary.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { describe, keyOf } from '../../kube/object.ts';
import { helpText } from '../../model/help.ts';
import { locate, ownLocation } from '../../repo/locate.ts';
import { byteOrder } from '../../repo/tree.ts';
import type { ClusterClient } from '../client.ts';
import { listableKinds } from '../listing.ts';
import { changedValues } from './changed-values.ts';
import { handEdits } from './hand-edits.ts';
import type { Loss, Remark } from './input.ts';
import { lostObjects } from './lost-objects.ts';
import { matchingCluster } from './match.ts';
import { Provenances } from './provenance.ts';
import { Rebuild } from './rebuild.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import type { AuditFinding, AuditRemark, AuditResult, MatchOptions } from './types.ts';
import { Users } from './users.ts';
import { unrestoredVolumes } from './volumes.ts';

export async function auditCluster(
  client: ClusterClient,
  analysis: Analysis,
  options?: MatchOptions,
): Promise<AuditResult> {
  const { context, server } = client.target;
  const snapshot = await takeSnapshot(client, await listableKinds(client));
  return auditOf(snapshot, analysis, { context, server: server.origin }, options);
}

export function auditOf(
  snapshot: Snapshot,
  { clusters, workspace }: Analysis,
  target: Pick<AuditResult, 'context' | 'server'>,
  options?: MatchOptions,
): AuditResult {
  const cluster = matchingCluster(clusters, snapshot, target.context, options);
  const { model } = cluster;
  const rebuild = new Rebuild(cluster, snapshot);
  const provenances = new Provenances(snapshot, rebuild);
  const input = { snapshot, rebuild, provenances, users: new Users(snapshot, rebuild, provenances) };
  const observations = [lostObjects, handEdits, changedValues, unrestoredVolumes].flatMap((search) => [
    ...search(input),
  ]);
  const losses = observations.filter((each) => 'rule' in each);
  const remarks = observations.filter((each) => 'why' in each);

  const ignores = new Ignores(workspace.tree, workspace.config.ignore);
  const reported = losses.filter((loss) => !isSilenced(ignores, loss));
  const result: AuditResult = {
    schemaVersion: 1,
    ...target,
    entry: model.entry,
    engine: model.engine,
    verdict: summaryOf(cluster).verdict,
    objects: snapshot.objects.length,
    findings: reported.map((loss) => findingOf(loss, model.entry)).sort(byHarm),
    prerequisites: grouped(remarks, 'prerequisite'),
    undecided: grouped(remarks, 'undecided'),
    unseen: snapshot.unlisted.map(({ what, why }) => ({ what, why })),
    ignored: losses.length - reported.length,
    unusedIgnores: ignores.unusedByAudit(model.files).map(locate),
  };
  return withoutSecrets(result, model.secrets);
}

/** An object that is not in the repository has no line there, so a comment beside one of its users counts too. */
function isSilenced(ignores: Ignores, { rule, object, origin, unit, users }: Loss): boolean {
  const origins = origin ? [origin] : [undefined, ...users.flatMap((user) => user.origin ?? [])];
  return origins.some((each) => ignores.covers(rule, { origin: each, unit, objects: [object] }));
}

function findingOf(loss: Loss, entry: string): AuditFinding {
  const { rule, object, message, doubt, help, fields, parts = [], holdsData = false } = loss;
  const users = loss.users.toSorted(
    (left, right) =>
      Number(right.isNeeded) - Number(left.isNeeded) ||
      Number(!!right.origin) - Number(!!left.origin) ||
      byName(left.object, right.object),
  );
  const usedBy = uniqueBy(users, (user) => keyOf(user.object)).map(({ object, isNeeded, origin }) => ({
    object,
    isNeeded,
    location: ownLocation(origin),
  }));
  return {
    rule,
    severity: !doubt && usedBy.some(({ isNeeded }) => isNeeded) ? 'error' : 'warning',
    // Baselines store this, so what goes into it can never change.
    fingerprint: sha256(JSON.stringify([rule, entry, keyOf(object), fields])).slice(0, 32),
    object,
    message,
    doubt,
    help: helpText(help),
    remedies: remediesOf(help),
    usedBy,
    parts: parts.toSorted(byName),
    fields,
    holdsData,
  };
}

const byName = (left: ObjectRef, right: ObjectRef): number => byteOrder(describe(left), describe(right));

/** What stops the rebuild comes first, then what cannot be made again, then what is in use. */
function byHarm(left: AuditFinding, right: AuditFinding): number {
  const signsOf = ({ severity, holdsData, object, usedBy, parts }: AuditFinding): number[] =>
    [severity === 'error', holdsData, usedBy.length > 0, object.kind === 'Secret', usedBy.length, parts.length].map(
      Number,
    );
  const ours = signsOf(left);
  const difference = signsOf(right).map((sign, index) => sign - (ours[index] ?? 0));
  return difference.find(Boolean) ?? byName(left.object, right.object);
}

function grouped(remarks: readonly Remark[], type: Remark['type']): AuditRemark[] {
  const byReason = groupBy(
    remarks.filter((each) => each.type === type),
    ({ why }) => why,
  );
  return [...byReason]
    .map(([why, same]) => ({ why, objects: same.map(({ object }) => object).sort(byName) }))
    .sort((left, right) => right.objects.length - left.objects.length || byteOrder(left.why, right.why));
}
