// Reads how the tools' own objects are doing, and what lies below those that are not ready.

import { UsageError } from '../base/errors.ts';
import { OWN_KINDS } from '../explain/tool-errors.ts';
import { stateOf } from '../explain/why/clues.ts';
import { likeliest } from '../explain/why/index.ts';
import { fits, isKind, parseName } from '../explain/why/names.ts';
import type { FollowedStatus } from '../explain/why/trail.ts';
import type { KubeObject } from '../kube/object.ts';
import { groupKind, keyOf, refOf } from '../kube/object.ts';
import { isRunByTool } from '../model/units.ts';
import type { AnalysedCluster } from '../rules/index.ts';
import type { Name, Status, StatusReport } from '../tools/errors.ts';
import type { LiveObjects } from './live-objects.ts';
import { followObject, followUnit } from './trails/follow.ts';

const KINDS = [...OWN_KINDS].flatMap(([kind, { live }]) => (live ? { kind, ...live } : []));

/**
 * `only` may name an object of any other kind, which then has a status too.
 * A message may quote a Secret's value: pass it through `maskSecrets` before showing it.
 */
export async function readStatuses(
  objects: LiveObjects,
  clusters: readonly AnalysedCluster[],
  only = '',
): Promise<FollowedStatus[]> {
  const lists = KINDS.map(async ({ group, kind, read }) => {
    const found = (await objects.list({ apiVersion: `${group}/any`, kind })) ?? [];
    return found.map((object) => statusOf(object, read(object)));
  });
  const statuses = (await Promise.all(lists)).flat();
  const names = parseName(only.trim());
  const isUnit = statuses.some(({ subject }) => names.some((name) => fits(name, subject)));
  const others = isUnit ? [] : await objectsNamed(names, objects);
  if (statuses.length + others.length === 0 && !only) throw nothingToRead(objects);
  const units = likeliest(clusters, statuses).flatMap(({ model }) => model.units.filter(isRunByTool));
  const declared = new Map(units.flatMap((unit) => (unit.ref ? [[keyOf(unit.ref), unit] as const] : [])));
  return Promise.all([
    ...statuses.map((status) => followUnit(status, status.object, declared.get(keyOf(refOf(status.object))), objects)),
    ...others.map((object) => followObject(object, objects)),
  ]);
}

function statusOf(object: KubeObject, report: StatusReport): Status & { subject: Name; object: KubeObject } {
  const { kind, namespace, name } = refOf(object);
  return { ...report, state: report.state ?? stateOf(report.message), subject: { kind, namespace, name }, object };
}

/** A Secret has no status, and is not read for its own sake. */
async function objectsNamed(names: readonly Name[], objects: LiveObjects): Promise<KubeObject[]> {
  const lists = names.flatMap(({ kind, namespace, name }) =>
    objects.kinds
      .filter((type) => kind && isKind(kind, type.kind) && groupKind(type) !== 'Secret')
      .map((type) => objects.list(type, namespace, { fieldSelector: `metadata.name=${name}` })),
  );
  return (await Promise.all(lists)).flatMap((found) => found ?? []);
}

function nothingToRead(objects: LiveObjects): UsageError {
  const where = `context "${objects.client.target.context}"`;
  const unread = objects.unread().map(({ what }) => what);
  const kinds = KINDS.map(({ kind }) => kind);
  if (unread.length > 0) return new UsageError(`${where} may not list ${unread.join(', ')} in all namespaces`);
  return new UsageError(
    `${where} has no ${kinds.slice(0, -1).join(', ')} or ${kinds.at(-1)}`,
    'name an object, such as: coldstart why --live Deployment/shop/web',
  );
}
