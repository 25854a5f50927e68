// Reads the whole cluster once, and keeps little of each object.

import { uniqueBy } from '../../base/collections.ts';
import { resourceEntryOf } from '../../catalog/entries.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import { isCrd } from '../../kube/crd.ts';
import type { ObjectRef, ObjectType } from '../../kube/object.ts';
import { groupKind, groupOf } from '../../kube/object.ts';
import { byteOrder } from '../../repo/tree.ts';
import { TOOLS } from '../../tools/index.ts';
import type { ClusterClient } from '../client.ts';
import { type Resource, SECRETS } from '../discovery.ts';
import type { Listed, ListOptions, Unlisted } from '../listing.ts';
import { listKinds } from '../listing.ts';
import { listReleases } from '../releases.ts';
import type { LiveObject } from './live-object.ts';
import { liveObjectOf } from './live-object.ts';
import { isRelease, summaryOfRecord, withReleases } from './live-releases.ts';
import { RefIndex } from './ref-index.ts';

/** No one writes these, or they say only what is happening now. */
const PASSING_KINDS =
  /^(Event|ComponentStatus|(events|coordination|certificates)\.k8s\.io\/.*|apps\/ControllerRevision|networking\.k8s\.io\/IPAddress|resource\.k8s\.io\/ResourceSlice|storage\.k8s\.io\/(CSINode|CSIStorageCapacity|VolumeAttachment))$/;
/** Built-in kinds whose bodies name or select other objects. Of the rest, Secrets among them, the metadata is enough. */
const KINDS_READ_WHOLE =
  /^(Pod|ServiceAccount|PersistentVolume(Claim)?|apps\/(Deployment|StatefulSet|DaemonSet)|batch\/.*|networking\.k8s\.io\/(Ingress|NetworkPolicy)|admissionregistration\.k8s\.io\/.*)$/;
/** A custom resource may be a report of a megabyte. */
const CUSTOM_PAGE_SIZE = 100;

export class Snapshot {
  readonly #byRef = new RefIndex<LiveObject>();
  readonly #byUid = new Map<string, LiveObject>();
  readonly objects: LiveObject[] = [];

  /** @param kinds Those that the cluster serves. */
  constructor(
    objects: readonly LiveObject[],
    readonly kinds: readonly Resource[],
    readonly unlisted: readonly Unlisted[],
  ) {
    for (const object of objects) {
      // An aggregated API may show the objects of another under the same uid, or make up some that have none.
      if (!object.uid || this.#byUid.has(object.uid)) continue;
      this.#byUid.set(object.uid, object);
      this.#byRef.add(object.ref, object);
      this.objects.push(object);
    }
  }

  find(ref: ObjectRef): LiveObject | undefined {
    return this.#byRef.find(ref)[0];
  }

  ownerOf({ owners }: LiveObject): LiveObject | undefined {
    return owners.map((uid) => this.#byUid.get(uid)).find(Boolean);
  }

  /** Undefined for anything but a CRD whose kind is served. */
  kindDefinedBy(ref: ObjectRef): ObjectType | undefined {
    if (!isCrd(ref)) return undefined;
    return this.kinds.find(({ plural, apiVersion }) => `${plural}.${groupOf(apiVersion)}` === ref.name);
  }

  /** Whether an object of this type would be in the snapshot if the cluster had it. */
  wouldShow(type: ObjectType): boolean {
    const { apiVersion, kind } = isRelease(type) ? SECRETS : type;
    if (PASSING_KINDS.test(groupKind(type))) return false;
    return !this.unlisted.some((each) => each.group === groupOf(apiVersion) && (each.kind ?? kind) === kind);
  }
}

export async function takeSnapshot(client: ClusterClient, served: Listed<Resource>): Promise<Snapshot> {
  const kinds = served.items.filter((kind) => !PASSING_KINDS.test(groupKind(kind)));
  const [first, records] = await Promise.all([
    listKinds(client, kinds, liveObjectOf, (kind) => optionsOf(kind, isReadWhole(kind))),
    listReleases(client, summaryOfRecord),
  ]);
  // What has an owner is a controller's, so only the other custom resources are worth reading for what they name.
  const written = new Set(first.items.flatMap(({ ref, uid, owners }) => (uid && !owners[0] ? groupKind(ref) : [])));
  const again = kinds.filter((kind) => isCustom(kind) && !isReadWhole(kind) && written.has(groupKind(kind)));
  const second = await listKinds(client, again, liveObjectOf, (kind) => optionsOf(kind, true));
  const fuller = new Map(second.items.map((object) => [object.uid, object]));
  const objects = first.items.map((object) => {
    const other = fuller.get(object.uid);
    return other && other.ref.apiVersion === object.ref.apiVersion ? other : object;
  });

  const unlisted = uniqueBy(
    [served, first, second, records].flatMap((each) => each.unlisted),
    ({ what }) => what,
  );
  return new Snapshot(
    withReleases(objects, records),
    kinds,
    unlisted.sort((left, right) => byteOrder(left.what, right.what)),
  );
}

const isCustom = ({ apiVersion }: Resource): boolean => !isBuiltInGroup(apiVersion);

function isReadWhole(kind: Resource): boolean {
  const { reconcile, release } = resourceEntryOf(kind);
  const isUnit = TOOLS.some(({ traces }) => traces?.groups?.test(groupOf(kind.apiVersion)));
  return KINDS_READ_WHOLE.test(groupKind(kind)) || isUnit || !!reconcile || !!release;
}

function optionsOf(kind: Resource, isWhole: boolean): ListOptions {
  return { metadataOnly: !isWhole, pageSize: isWhole && isCustom(kind) ? CUSTOM_PAGE_SIZE : undefined };
}
