import {
  type FieldPath,
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  pathStartsWith,
  textAt,
} from '../repo/json.ts';
import { below, type Origin } from '../repo/source-file.ts';
import type { Inspection } from './schema/inspection.ts';

/** Only these fields are checked on the way in. Read the rest with `textAt` and its kin: it may have any shape. */
export interface KubeObject extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: JsonObject & { name: string; namespace?: string };
}

export interface ObjectType {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface ObjectRef extends ObjectType {
  readonly namespace?: string;
  readonly name: string;
}

export function isKubeObject(value: Json | undefined): value is KubeObject {
  return (
    isObject(value) &&
    typeof value.apiVersion === 'string' &&
    !!textAt(value, 'kind') &&
    !!textAt(value, 'metadata', 'name')
  );
}

/** '' for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

/** Not maps: V8 interns a text that names a property, and compares it by its address from then on. */
const groupKinds: Record<string, Record<string, string>> = Object.create(null);

/** `group/Kind`, or the bare kind for the core group. Remembered, since it is the key of most look-ups. */
export function groupKind({ apiVersion, kind }: ObjectType): string {
  const known = groupKinds[apiVersion]?.[kind];
  if (known) return known;
  const group = groupOf(apiVersion);
  const kinds = groupKinds[apiVersion] ?? Object.create(null);
  kinds[kind] = group ? `${group}/${kind}` : kind;
  groupKinds[apiVersion] = kinds;
  return kinds[kind];
}

export function namespaceOf(object: KubeObject): string | undefined {
  const { namespace } = object.metadata;
  return (typeof namespace === 'string' && namespace) || undefined;
}

export function apiOf({ apiVersion, kind }: ObjectType): string {
  return `${apiVersion}/${kind}`;
}

export function refOf(object: KubeObject): ObjectRef {
  const { apiVersion, kind, metadata } = object;
  return { apiVersion, kind, namespace: namespaceOf(object), name: metadata.name };
}

/** `Kind namespace/name`, as findings name an object. */
export function describe({ kind, namespace, name }: { kind?: string; namespace?: string; name: string }): string {
  return `${kind ? `${kind} ` : ''}${namespace ? `${namespace}/` : ''}${name}`;
}

/** `Kind name`, where the namespace goes without saying. */
export const kindAndName = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata.name}`;

export function annotationOf(object: KubeObject, key: string): string | undefined {
  return textAt(object.metadata, 'annotations', key);
}

export function labelOf(object: KubeObject, key: string): string | undefined {
  return textAt(object.metadata, 'labels', key);
}

/** Some tool runs it around an install, and may delete it afterwards. */
export function hasHookAnnotation({ metadata }: KubeObject): boolean {
  return Object.keys(objectAt(metadata, 'annotations')).some((key) => key.endsWith('/hook'));
}

/** An object's identity, whatever its API version. */
export function keyOf(ref: ObjectRef): string {
  return `${groupKind(ref)}\t${ref.namespace ?? ''}\t${ref.name}`;
}

export const keyOfManifest = ({ object }: Manifest): string => keyOf(refOf(object));

export const namespaceRef = (name: string): ObjectRef => ({ apiVersion: 'v1', kind: 'Namespace', name });

/** `api` is `group/version/Kind`. */
export function typeOfApi(api: string): ObjectType {
  const slash = api.lastIndexOf('/');
  return { apiVersion: api.slice(0, slash), kind: api.slice(slash + 1) };
}

/** Something other than the object's own document set the field at `path`, and all below it. */
export interface FieldEdit {
  readonly path: FieldPath;
  /** The node that holds the new value. */
  readonly origin: Origin;
}

/** An object as the cluster would receive it, with the places that shaped it. */
export interface Manifest {
  readonly object: KubeObject;
  readonly origin: Origin;
  /** The object is not written out at `origin`, which is the line that produces it: a generator, a URL, a chart. */
  readonly generated?: boolean;
  /** What `appliedBytes` gave before the object was cut down. Only for an object large enough for that to matter. */
  readonly appliedBytes?: number;
  /** Of an object that a chart rendered, as long as nothing has patched it since. */
  readonly inspection?: Inspection;
  /** The fields that a Secret's value has reached, in whatever form. Nothing made from them may be stored. */
  readonly secretPaths?: readonly FieldPath[];
  /** Why it may be left out on an empty cluster. No error rests on what it alone needs. */
  readonly doubt?: string;
  /** In the order applied. */
  readonly edits?: readonly FieldEdit[];
  /** The kustomization entries that include it, innermost first. */
  readonly includedBy?: readonly Origin[];
}

/** Where a field's value was last written. */
export function originOf(manifest: Manifest, ...path: FieldPath): Origin {
  const edit = manifest.edits?.findLast((each) => pathStartsWith(path, each.path));
  if (edit) return below(edit.origin, ...path.slice(edit.path.length));
  return manifest.generated ? manifest.origin : below(manifest.origin, ...path);
}

/** The items of a `List` (of any `*List` kind), or else the value itself. */
export function expandLists(value: Json, origin: Origin): { value: Json; origin: Origin }[] {
  if (!isObject(value) || !textAt(value, 'kind')?.endsWith('List') || !('items' in value)) return [{ value, origin }];
  if (value.items === null) return [];
  if (!Array.isArray(value.items)) return [{ value, origin }];
  return value.items.flatMap((item, index) => expandLists(item, below(origin, 'items', index)));
}

/** A kind or a plural, with its API group unless that is the core one: `deployments.apps`. */
export const withGroup = (name: string, { apiVersion }: Pick<ObjectType, 'apiVersion'>): string =>
  [name, groupOf(apiVersion)].filter(Boolean).join('.');

/** As a command line names a type: `deployment.apps`. */
export const qualifiedKind = (type: ObjectType): string => withGroup(type.kind.toLowerCase(), type);

/** `Kind/namespace/name`, as coldstart.toml names an object. */
export const configNameOf = ({ kind, namespace, name }: Omit<ObjectRef, 'apiVersion'>): string =>
  [kind, namespace, name].filter(Boolean).join('/');

/** Where a person picks an object by name, its namespace may be left out. */
export const configNamesOf = (ref: ObjectRef): string[] => [`${ref.kind}/${ref.name}`, configNameOf(ref)];

/** It is written out in one of the user's files, rather than generated or downloaded. */
export const isInOwnFile = ({ generated, origin }: Manifest): boolean => !generated && !origin.file.external;
