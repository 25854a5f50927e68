// Turns Helm's records into objects of the snapshot, one for each release.

import { groupBy } from '../../base/collections.ts';
import type { ObjectRef, ObjectType } from '../../kube/object.ts';
import { groupKind, keyOf, namespaceOf, refOf } from '../../kube/object.ts';
import type { JsonObject } from '../../repo/json.ts';
import { textAt } from '../../repo/json.ts';
import { releaseRef } from '../../tools/helm/install/command-line.ts';
import { DEFINITIONS } from '../discovery.ts';
import type { Listed } from '../listing.ts';
import type { ReleaseRecord } from '../releases.ts';
import { manifestsOfRecord, namesOfOwnCrds, objectsInRecord } from '../releases.ts';
import type { LiveObject } from './live-object.ts';
import { liveObjectOf } from './live-object.ts';
import { valuesOfRecord } from './live-values.ts';
import { scriptWordsOf } from './uses.ts';

type RecordSummary = Pick<LiveObject, 'chart' | 'contents' | 'scriptWords' | 'values'>;

const RECORD_NAME = /^sh\.helm\.release\.v1\./;

/** Only names and digests are kept. The record's values and manifests hold secrets. */
export function summaryOfRecord(content: JsonObject | undefined, { namespace, status }: ReleaseRecord): RecordSummary {
  const parsed = manifestsOfRecord(content ?? {}).map(objectsInRecord);
  const objects = parsed.flatMap((each) => each.objects);
  const refs = objects.map((object) => ({ ...refOf(object), namespace: namespaceOf(object) ?? namespace }));
  return {
    chart: textAt(content, 'chart', 'metadata', 'name'),
    contents: {
      refs: [...refs, ...crdsOfChart(content)].map(copied),
      isComplete: !!content && status === 'deployed' && parsed.every(({ isWhole }) => isWhole),
    },
    scriptWords: objects.flatMap(scriptWordsOf).map(copied),
    values: valuesOfRecord(content),
  };
}

/** A part of a text keeps the whole of it in memory. */
const copied = <T>(value: T): T => structuredClone(value);

/** A record has the crds/ folder of the chart itself, and not those of its subcharts. */
function crdsOfChart(content: JsonObject | undefined): ObjectRef[] {
  const names = namesOfOwnCrds(content ?? {});
  return names.map((name) => ({ apiVersion: DEFINITIONS.apiVersion, kind: 'CustomResourceDefinition', name }));
}

/** The objects, with a release in place of its records. A release was made by whoever wrote its latest record. */
export function withReleases(
  objects: readonly LiveObject[],
  records: Listed<ReleaseRecord & RecordSummary>,
): LiveObject[] {
  const byRole = groupBy(objects, ({ ref }) => /^(Secret|ConfigMap)$/.test(ref.kind) && RECORD_NAME.test(ref.name));
  const stored = new Map(byRole.get(true)?.map((object) => [keyOf(object.ref), object]));
  const others = byRole.get(false) ?? [];
  const recorded = records.items.map(({ name, namespace, storedIn, chart, contents, scriptWords, values }) => ({
    ...releaseBy(stored.get(keyOf(storedIn)), releaseRef(namespace, name)),
    chart,
    contents,
    scriptWords,
    values,
  }));
  // Where the records may not be read, the objects of a release still name it.
  const named = (records.unlisted.length > 0 ? others : []).flatMap((object) =>
    object.mark && isRelease(object.mark) ? releaseBy({ ...object, owners: [] }, object.mark) : [],
  );
  return [...others, ...recorded, ...named];
}

export const isRelease = (type: ObjectType): boolean => groupKind(type) === groupKind(releaseRef('', ''));

function releaseBy(witness: LiveObject | undefined, ref: ObjectRef): LiveObject {
  const { apiVersion, kind, ...metadata } = ref;
  const blank = liveObjectOf({ apiVersion, kind, metadata: { ...metadata, uid: keyOf(ref) } });
  return { ...blank, isSystemMade: false, creator: witness?.creator, owners: witness?.owners ?? [] };
}
