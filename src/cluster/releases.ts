// The records that Helm keeps of its releases in the cluster.

import { gunzipSync } from 'node:zlib';
import { groupBy } from '../base/collections.ts';
import { ifPossible, ifReadable } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { KubeObject, ObjectRef } from '../kube/object.ts';
import { expandLists, isKubeObject, labelOf, namespaceOf, refOf } from '../kube/object.ts';
import type { Json, JsonObject } from '../repo/json.ts';
import { listAt, objectAt, textAt, withValue } from '../repo/json.ts';
import { SourceFile } from '../repo/source-file.ts';
import type { ClusterClient } from './client.ts';
import { CONFIG_MAPS, SECRETS } from './discovery.ts';
import type { Listed } from './listing.ts';
import { listKinds } from './listing.ts';

export interface ReleaseName {
  readonly name: string;
  readonly namespace: string;
}

/** One revision of a release. `namespace` is where it installs, which need not be where the record lies. */
export interface ReleaseRecord extends ReleaseName {
  /** The Secret or ConfigMap. */
  readonly storedIn: ObjectRef;
  readonly revision: number;
  /** Such as `deployed`, `failed` or `pending-upgrade`. */
  readonly status: string;
}

const LABEL_VALUE = /^[\w.-]{1,63}$/;
const RECORDS_IN_A_PAGE = 20;

/**
 * The latest revision of each release that is not uninstalled. Flux can keep records in any namespace, so all are
 * searched. `take` gets the decoded record, or undefined if that is damaged. Its `config`, `manifest`, `hooks` and notes
 * are full of secrets, so take no more than is needed.
 */
export async function listReleases<T extends object>(
  client: ClusterClient,
  take: (content: JsonObject | undefined, record: ReleaseRecord) => T,
  { name }: { readonly name?: string } = {},
): Promise<Listed<ReleaseRecord & T>> {
  if (name !== undefined && !LABEL_VALUE.test(name)) return { items: [], unlisted: [] };
  const labels = ['owner=helm', 'status!=superseded', name && `name=${name}`];
  const read = (stored: KubeObject): ReleaseRecord & T => {
    const content = contentOf(stored);
    const record = {
      name: labelOf(stored, 'name') ?? '',
      namespace: textAt(content, 'namespace') ?? namespaceOf(stored) ?? '',
      storedIn: refOf(stored),
      revision: Number(labelOf(stored, 'version')),
      status: labelOf(stored, 'status') ?? '',
    };
    return { ...take(content, record), ...record };
  };
  const options = { labelSelector: labels.filter(Boolean).join(), pageSize: RECORDS_IN_A_PAGE };
  const { items, unlisted } = await listKinds(client, [SECRETS, CONFIG_MAPS], read, () => options);
  const latest = [...groupBy(items, (each) => `${each.storedIn.namespace}/${each.name}`).values()].map((revisions) =>
    revisions.reduce((last, each) => (each.revision > last.revision ? each : last)),
  );
  return { items: latest.filter(({ status }) => status !== 'uninstalled'), unlisted };
}

/** Undefined where we could not read the records. */
export async function releaseExists(
  client: ClusterClient,
  { name, namespace }: ReleaseName,
): Promise<boolean | undefined> {
  const { items, unlisted } = await listReleases(client, (content) => ({ isDamaged: !content }), { name });
  return unlisted.length > 0 ? undefined : items.some((each) => each.isDamaged || each.namespace === namespace);
}

/** The manifest of a record, and that of each of its hooks. */
export function manifestsOfRecord(record: JsonObject): string[] {
  return [record, ...listAt(record, 'hooks')].map((each) => textAt(each, 'manifest') ?? '');
}

/** The objects in a text of a record, up to the first error. A parser's message may quote the text, so none is given. */
export function objectsInRecord(text: string): { objects: KubeObject[]; isWhole: boolean } {
  const file = SourceFile.fromText("Helm's record", text, true);
  const parsed = ifReadable(() => file.yaml('kubectl'));
  const nameOf = (value: Json): string | undefined =>
    textAt(value, 'metadata', 'name') ?? textAt(value, 'metadata', 'generateName');
  const objects = (parsed?.documents ?? [])
    .flatMap(({ value }) => expandLists(value, { file }))
    .map(({ value }) => withValue(value, ['metadata', 'name'], nameOf(value)))
    .filter(isKubeObject);
  return { objects, isWhole: !!parsed && !parsed.error };
}

/** By path. Helm records those of the top chart alone. */
export function filesIn(record: JsonObject, list: 'templates' | 'files'): Map<string, string> {
  const files = listAt(record, 'chart', list);
  return new Map(
    files.map((file) => [textAt(file, 'name') ?? '', Buffer.from(textAt(file, 'data') ?? '', 'base64').toString()]),
  );
}

/** Without parsing them, which takes long for the records of releases that are of no further interest. */
export function namesOfOwnCrds(record: JsonObject): string[] {
  const texts = [...filesIn(record, 'files')].flatMap(([path, text]) => (path.startsWith('crds/') ? text : []));
  return texts.flatMap((text) =>
    [...text.matchAll(/\bname["']?: *["']?([a-z0-9-]+(?:\.[a-z0-9-]+)+)/g)].map(([, name = '']) => name),
  );
}

/** A record is gzipped JSON in base64, which a Secret encodes once more. */
function contentOf(stored: KubeObject): JsonObject | undefined {
  const text = textAt(stored, 'data', 'release') ?? '';
  const encoded = stored.kind === 'Secret' ? Buffer.from(text, 'base64').toString() : text;
  const unzipped = (): Buffer => gunzipSync(Buffer.from(encoded, 'base64'), { maxOutputLength: LIMITS.fileBytes });
  return ifPossible(() => objectAt(JSON.parse(unzipped().toString())));
}
