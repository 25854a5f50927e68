// Lists a cluster page by page, and keeps only what the caller takes from each object. It only ever gets and lists.

import pLimit from 'p-limit';
import { uniqueBy } from '../base/collections.ts';
import type { KubeObject, ObjectRef } from '../kube/object.ts';
import { groupKind, groupOf, isKubeObject, namespaceOf } from '../kube/object.ts';
import type { Json, JsonObject } from '../repo/json.ts';
import { listAt, objectAt, textAt, valueAt } from '../repo/json.ts';
import type { CallOptions, ClusterClient, Query } from './client.ts';
import type { Resource } from './discovery.ts';
import { apiPath, pathOf, resourcesIn } from './discovery.ts';
import { ApiError, hasCode, isTransient } from './errors.ts';

export interface ListOptions {
  /**
   * The server then leaves out all but `metadata`. That is no guard for a Secret: `kubectl apply` copies the values
   * into an annotation.
   */
  readonly metadataOnly?: boolean;
  /** By default all namespaces. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly pageSize?: number;
}

/** A kind, or a whole API version, that could not be listed. */
export interface Unlisted {
  /** As kubectl names it: `secrets`, `widgets.example.com` or `metrics.k8s.io/v1beta1`. */
  readonly what: string;
  readonly why: string;
  readonly group: string;
  /** Absent where the API version did not even say which kinds it has. */
  readonly kind?: string;
}

export interface Listed<T> {
  /** Nothing of a kind that is in `unlisted`. */
  readonly items: T[];
  readonly unlisted: Unlisted[];
}

/** What to keep of an object; undefined for nothing. */
export type Take<T> = (object: KubeObject, resource: Resource) => T | undefined;

/** Servers that cannot cut objects down, as some aggregated ones, take the second choice. */
const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';
const PAGE_SIZE = 500;
/** One object of these kinds can take a megabyte. */
const LARGE_KINDS = new Set(['Secret', 'ConfigMap', 'CustomResourceDefinition']);
const LARGE_PAGE_SIZE = 50;
/** This bounds the pages in memory. */
const KINDS_AT_ONCE = 6;
/** The server gives up on an aggregated API or a conversion webhook after this long. */
const REQUEST_TIMEOUT = '30s';
const RETRIES = 2;
/** A server answers 429 while it is busy or fills a cache, and for ever where a conversion webhook is down. */
const RETRIES_WHEN_BUSY = 6;
const EXPIRIES = 5;

/** Every kind that can be listed, once, at the most preferred version that has it. */
export async function listableKinds(client: ClusterClient): Promise<Listed<Resource>> {
  const groups = listAt(await client.get('/apis'), 'groups');
  const versions = groups.flatMap((group) =>
    [valueAt(group, 'preferredVersion'), ...listAt(group, 'versions')].flatMap(
      (version) => textAt(version, 'groupVersion') ?? [],
    ),
  );
  const served = [...new Set(['v1', ...versions])].map((apiVersion) =>
    orUnlisted({ what: apiVersion, group: groupOf(apiVersion) }, async () =>
      resourcesIn(await client.get(apiPath(apiVersion), briefly()), apiVersion, 'list'),
    ),
  );
  const { items, unlisted } = joined(await Promise.all(served));
  return { items: uniqueBy(items, groupKind), unlisted };
}

/** The objects of one kind. A kind that is not served has none. */
export function listKind<T>(
  client: ClusterClient,
  resource: Resource,
  take: Take<T>,
  options: ListOptions = {},
): Promise<Listed<T>> {
  return orUnlisted(subjectOf(resource), () => takeFromPages(client, resource, take, options));
}

/** One object, or none if there is no such thing. */
export function getObject(
  client: ClusterClient,
  resource: Resource,
  { namespace, name }: ObjectRef,
): Promise<Listed<KubeObject>> {
  return orUnlisted(
    subjectOf(resource),
    async () => [await client.get(pathOf(resource, namespace, name), briefly())].filter(isKubeObject),
    'get',
  );
}

function subjectOf({ apiVersion, kind, plural }: Resource): Pick<Unlisted, 'what' | 'group' | 'kind'> {
  const group = groupOf(apiVersion);
  return { what: group ? `${plural}.${group}` : plural, group, kind };
}

/** The objects of many kinds, such as those of `listableKinds`, in the order of the kinds. */
export async function listKinds<T>(
  client: ClusterClient,
  resources: readonly Resource[],
  take: Take<T>,
  optionsOf: (resource: Resource) => ListOptions = () => ({}),
): Promise<Listed<T>> {
  const limit = pLimit(KINDS_AT_ONCE);
  const lists = resources.map((resource) => limit(() => listKind(client, resource, take, optionsOf(resource))));
  return joined(await Promise.all(lists));
}

function joined<T>(parts: readonly Listed<T>[]): Listed<T> {
  return { items: parts.flatMap(({ items }) => items), unlisted: parts.flatMap(({ unlisted }) => unlisted) };
}

async function takeFromPages<T>(
  client: ClusterClient,
  resource: Resource,
  take: Take<T>,
  { metadataOnly, namespace, labelSelector, fieldSelector, pageSize }: ListOptions,
): Promise<T[]> {
  const limit = String(pageSize ?? (LARGE_KINDS.has(resource.kind) && !metadataOnly ? LARGE_PAGE_SIZE : PAGE_SIZE));
  const accept = metadataOnly ? METADATA_ONLY : undefined;
  // By name, so that a list which has to start again gives no object twice.
  const taken = new Map<string, T>();
  let token: string | undefined;
  for (let expiries = 0; ; ) {
    let page: JsonObject | undefined;
    try {
      const options = briefly({ limit, labelSelector, fieldSelector, continue: token });
      page = await client.get(pathOf(resource, namespace), { ...options, accept });
    } catch (error) {
      if (!hasCode(error, 410) || ++expiries > EXPIRIES) throw error;
      token = error.continueToken;
      continue;
    }
    for (const object of objectsIn(page, resource)) {
      const kept = take(object, resource);
      if (kept !== undefined) taken.set(`${namespaceOf(object)}/${object.metadata.name}`, kept);
    }
    token = textAt(page, 'metadata', 'continue');
    if (!token) return [...taken.values()];
  }
}

/** The items of a list do not say what they are. */
function objectsIn(page: JsonObject | undefined, { apiVersion, kind }: Resource): KubeObject[] {
  return listAt(page, 'items')
    .map((item): Json => Object.assign(objectAt(item), { apiVersion, kind }))
    .filter(isKubeObject);
}

/** A request that one broken kind cannot hold up for long. A lost connection is no kind's fault, and is waited out. */
function briefly(query: Query = {}): CallOptions {
  let failures = 0;
  const retryIf = (error: unknown): boolean => {
    if (!isTransient(error) || hasCode(error, 504)) return false;
    return !(error instanceof ApiError) || failures++ < (error.code === 429 ? RETRIES_WHEN_BUSY : RETRIES);
  };
  return { query: { ...query, timeout: REQUEST_TIMEOUT }, retryIf };
}

async function orUnlisted<T>(
  subject: Pick<Unlisted, 'what' | 'group' | 'kind'>,
  list: () => Promise<T[]>,
  verb: 'get' | 'list' = 'list',
): Promise<Listed<T>> {
  try {
    return { items: await list(), unlisted: [] };
  } catch (error) {
    if (!(error instanceof ApiError || error instanceof SyntaxError) || hasCode(error, 401)) throw error;
    return { items: [], unlisted: [{ ...subject, why: whyUnlisted(error, verb) }] };
  }
}

/** In our own words: the server's may quote an object that it could not convert. */
function whyUnlisted(error: ApiError | SyntaxError, verb: string): string {
  if (!(error instanceof ApiError)) return 'its API does not answer in JSON';
  if (error.code === 403) return `this user may not ${verb} it`;
  if (/conversion webhook/.test(error.message)) return 'its conversion webhook fails';
  return `its API answers with HTTP status ${error.code}`;
}
