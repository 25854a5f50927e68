// The API server accepts a CRD that lacks a field, and then drops that field from every object without a word.

import { isDeepStrictEqual } from 'node:util';
import { listed, plural } from '../../base/words.ts';
import { groupDefinedBy, isCrd } from '../../kube/crd.ts';
import { schemaDifferences } from '../../kube/crd-diff/schema.ts';
import { IMPLICIT_FIELDS, meaningOf } from '../../kube/crd-schema.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { describe, isKubeObject, originOf, refOf } from '../../kube/object.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { isObject, listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { ClusterClient } from '../client.ts';
import { crdPath } from '../discovery.ts';
import { listKind } from '../listing.ts';
import { getIfAllowed } from './survey.ts';
import type { Refusal } from './types.ts';

const HELP =
  'apply a CRD that has these fields, or remove them from the objects first. --allow-field-loss gives them up';
const RIGHTS_HELP = 'give this user the verb get on CRDs. --allow-field-loss applies it without the check';
const FORBIDDEN: JsonObject = {};

/** Refuses each CRD under which objects on the cluster would lose a field. It only reads. */
export async function fieldLosses(client: ClusterClient, manifests: readonly Manifest[]): Promise<Refusal[]> {
  const refusals = manifests
    .filter(({ object }) => isCrd(object))
    .map(async (manifest): Promise<Refusal[]> => {
      const { name } = manifest.object.metadata;
      const refusal = (what: string, help: string): Refusal[] => [
        { message: `CustomResourceDefinition ${name} ${what}`, origin: originOf(manifest, 'metadata', 'name'), help },
      ];
      const live = await getIfAllowed(client, crdPath(name), FORBIDDEN);
      if (live === FORBIDDEN)
        return refusal('may not be read, so we cannot tell whether objects would lose fields', RIGHTS_HELP);
      const loss = isKubeObject(live) && (await lossUnder(client, live, manifest.object));
      return loss ? refusal(loss, HELP) : [];
    });
  return (await Promise.all(refusals)).flat();
}

async function lossUnder(client: ClusterClient, live: KubeObject, next: KubeObject): Promise<string | undefined> {
  const [storage, nextStorage] = [live, next].map((crd) => versionsOf(crd).find((each) => each.storage)?.name);
  const stored = [...textsAt(live, 'status', 'storedVersions'), storage, nextStorage];
  // Objects are cut to the schema of the version that they are stored in, now or at their next write.
  for (const version of versionsOf(next).filter(({ name }) => stored.includes(name))) {
    const source = versionToRead(live, version) ?? {};
    const [before, after] = [schemaOf(source, live), schemaOf(version, next)];
    const narrowed = [...schemaDifferences(before, after)].filter(({ breaking }) => breaking);
    if (!narrowed.some(({ type }) => type === 'field-removed' || type === 'unknown-fields' || type === 'type'))
      continue;
    const objects = await objectsOf(client, live, String(source.name));
    if (typeof objects === 'string') return `drops fields, and its objects cannot be listed: ${objects}`;
    const losses = objects.flatMap((object) => {
      const fields = droppedFrom(object, before, { ...after, 'x-kubernetes-embedded-resource': true }, '');
      return fields.map((field) => ({ field, holder: describe(refOf(object)) }));
    });
    if (losses.length === 0) continue;
    const holders = new Set(losses.map(({ holder }) => holder));
    const fields = listed(new Set(losses.map(({ field }) => field)));
    return `would delete ${fields} from ${plural(holders.size, 'object')} on the cluster: ${listed(holders)}`;
  }
  return undefined;
}

function versionsOf(crd: KubeObject): JsonObject[] {
  return listAt(crd, 'spec', 'versions').filter(isObject);
}

/** Without a conversion webhook all versions hold the same fields, and the storage version shows every one. */
function versionToRead(live: KubeObject, { name }: JsonObject): JsonObject | undefined {
  const versions = versionsOf(live);
  if (textAt(live, 'spec', 'conversion', 'strategy') === 'Webhook') return versions.find((each) => each.name === name);
  const served = versions.filter((each) => each.served);
  return served.find((each) => each.storage) ?? served[0] ?? versions.find((each) => each.storage);
}

function schemaOf(version: JsonObject, crd: KubeObject): JsonObject {
  const schema = meaningOf(valueAt(version, 'schema', 'openAPIV3Schema'));
  const keepsAll = valueAt(crd, 'spec', 'preserveUnknownFields') === true;
  return keepsAll ? { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } : schema;
}

/** The objects in all namespaces, or why we cannot have them. */
async function objectsOf(client: ClusterClient, crd: KubeObject, version: string): Promise<KubeObject[] | string> {
  if (!versionsOf(crd).some(({ name, served }) => served && name === version)) return `${version} is not served`;
  const apiVersion = `${groupDefinedBy(crd)}/${version}`;
  const [kind = '', plural = ''] = ['kind', 'plural'].map((key) => textAt(crd, 'spec', 'names', key));
  const { items, unlisted } = await listKind(
    client,
    { apiVersion, kind, plural, namespaced: false },
    (object) => object,
  );
  return unlisted[0]?.why ?? items;
}

/** The fields of a value that `after` has no place for. One that holds only its default under `before` is no loss. */
function droppedFrom(value: Json | undefined, before: JsonObject, after: JsonObject, path: string): string[] {
  const keepsUnknown = !!after['x-kubernetes-preserve-unknown-fields'];
  if (Array.isArray(value)) {
    const items = {
      ...(keepsUnknown && { 'x-kubernetes-preserve-unknown-fields': true }),
      ...objectAt(after, 'items'),
    };
    return value.flatMap((item) => droppedFrom(item, objectAt(before, 'items'), items, `${path}[*]`));
  }
  return Object.entries(objectAt(value)).flatMap(([key, child]) => {
    if (after['x-kubernetes-embedded-resource'] && IMPLICIT_FIELDS.includes(key)) return [];
    const [was, is] = [before, after].map(
      (schema) => valueAt(schema, 'properties', key) ?? schema.additionalProperties,
    );
    const field = path ? `${path}.${key}` : key;
    if (is) return droppedFrom(child, objectAt(was), objectAt(is), field);
    return keepsUnknown || isDeepStrictEqual(child, valueAt(was, 'default')) ? [] : [field];
  });
}
