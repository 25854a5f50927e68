// The objects of a cluster, read as they are asked for and each only once. It only ever gets and lists.

import { remember, uniqueBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import type { LiveCluster } from '../edit/evidence.ts';
import type { KubeObject, ObjectRef, ObjectType } from '../kube/object.ts';
import { groupKind, groupOf, keyOf } from '../kube/object.ts';
import { textAt } from '../repo/json.ts';
import { byteOrder } from '../repo/tree.ts';
import type { ClusterClient } from './client.ts';
import type { Resource } from './discovery.ts';
import type { Listed, ListOptions, Unlisted } from './listing.ts';
import { getObject, listableKinds, listKind } from './listing.ts';

/** `unread` where we may not, or cannot, tell whether it is there. */
export type Found = KubeObject | 'absent' | 'unread';

const EVENTS = { apiVersion: 'v1', kind: 'Event' };

export class LiveObjects {
  /** Those that were read. Their values are to be kept out of what is shown. */
  readonly secrets: KubeObject[] = [];
  readonly #unread: Unlisted[] = [];
  readonly #byType: Map<string, Resource>;
  readonly #objects = new Map<string, Promise<Found>>();
  readonly #lists = new Map<string, Promise<KubeObject[] | undefined>>();

  private constructor(
    readonly client: ClusterClient,
    readonly served: Listed<Resource>,
  ) {
    this.#byType = new Map(served.items.map((resource) => [groupKind(resource), resource]));
  }

  static async of(client: ClusterClient): Promise<LiveObjects> {
    return new LiveObjects(client, await listableKinds(client));
  }

  get kinds(): readonly Resource[] {
    return this.served.items;
  }

  /** What was asked for and could not be read. */
  unread(): Pick<Unlisted, 'what' | 'why'>[] {
    const each = uniqueBy(this.#unread, ({ what }) => what).map(({ what, why }) => ({ what, why }));
    return each.sort((left, right) => byteOrder(left.what, right.what));
  }

  /** Throws a UsageError if anything that was asked for could not be read. */
  demandAllRead(): void {
    const [first] = this.unread();
    if (first) throw new UsageError(`context "${this.client.target.context}" cannot read ${first.what}: ${first.why}`);
  }

  /** For repairs, which must never take what could not be read for absent. */
  asEvidence(): LiveCluster {
    const ifThere = <T extends object>(found: T | 'absent' | 'unread'): T | undefined => {
      if (found === 'unread') this.demandAllRead();
      return typeof found === 'string' ? undefined : found;
    };
    return {
      context: this.client.target.context,
      serves: async (type) => !!ifThere(this.#resourceOf(type)),
      get: async (ref) => ifThere(await this.get({ ...ref, namespace: ref.namespace ?? 'default' })),
    };
  }

  /** At the version that the cluster prefers, whichever `ref` names. */
  get(ref: ObjectRef): Promise<Found> {
    return remember(this.#objects, keyOf(ref), async (): Promise<Found> => {
      const resource = this.#resourceOf(ref);
      if (typeof resource === 'string') return resource;
      if (resource.namespaced && !ref.namespace) return 'absent';
      const { items, unlisted } = await getObject(this.client, resource, ref);
      this.#unread.push(...unlisted);
      this.secrets.push(...items.filter((object) => groupKind(object) === 'Secret'));
      return items[0] ?? (unlisted.length > 0 ? 'unread' : 'absent');
    });
  }

  /** Undefined where they could not be read. Without `namespace`, those of all. */
  list(
    type: ObjectType,
    namespace?: string,
    selectors: Pick<ListOptions, 'labelSelector' | 'fieldSelector'> = {},
  ): Promise<KubeObject[] | undefined> {
    return remember(this.#lists, JSON.stringify([groupKind(type), namespace, selectors]), async () => {
      const resource = this.#resourceOf(type);
      if (typeof resource === 'string') return resource === 'absent' ? [] : undefined;
      const { items, unlisted } = await listKind(this.client, resource, (object) => object, {
        namespace,
        ...selectors,
      });
      this.#unread.push(...unlisted);
      return unlisted.length > 0 ? undefined : items;
    });
  }

  /** Of several kinds, without those that could not be read. */
  async listAll(types: readonly ObjectType[], namespace?: string): Promise<KubeObject[]> {
    return (await Promise.all(types.map((type) => this.list(type, namespace)))).flatMap((objects) => objects ?? []);
  }

  /** The newest first. */
  async eventsOf({ metadata }: KubeObject): Promise<KubeObject[]> {
    const events =
      (await this.list(EVENTS, metadata.namespace, { fieldSelector: `involvedObject.uid=${metadata.uid}` })) ?? [];
    const timeOf = (event: KubeObject): string =>
      textAt(event, 'series', 'lastObservedTime') ?? textAt(event, 'lastTimestamp') ?? textAt(event, 'eventTime') ?? '';
    return events.toSorted((left, right) => byteOrder(timeOf(right), timeOf(left)));
  }

  #resourceOf(type: ObjectType): Resource | 'absent' | 'unread' {
    const resource = this.#byType.get(groupKind(type));
    const silent = resource ? [] : this.served.unlisted.filter(({ group }) => group === groupOf(type.apiVersion));
    this.#unread.push(...silent);
    return resource ?? (silent.length > 0 ? 'unread' : 'absent');
  }
}
