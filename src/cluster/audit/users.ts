// What uses an object, among all that a rebuild brings back.

import { addTo, reachableFrom } from '../../base/collections.ts';
import type { Manifest, ObjectRef } from '../../kube/object.ts';
import { groupKind, originOf } from '../../kube/object.ts';
import { isOutlined, isWritten } from '../../model/inventory.ts';
import type { Origin } from '../../repo/source-file.ts';
import type { LiveObject } from './live-object.ts';
import type { Provenances } from './provenance.ts';
import type { Rebuild } from './rebuild.ts';
import { RefIndex } from './ref-index.ts';
import type { Snapshot } from './snapshot.ts';
import type { Selection, Use } from './uses.ts';
import { selectionsOf, usesOf } from './uses.ts';

export interface User {
  readonly object: ObjectRef;
  readonly isNeeded: boolean;
  readonly origin?: Origin;
  /** The keys that it reads, where it does not read them all. */
  readonly keys?: readonly string[];
}

/** The repository speaks for what it shows. The cluster speaks for the rest, such as the objects of unseen charts. */
export class Users {
  readonly #byTarget = new RefIndex<User>(({ kind }) => kind);
  readonly #byNamespace = new Map<string | undefined, User[]>();
  readonly #byKind = new Map<string, User[]>();
  readonly #selectors = new Map<string, (User & Pick<Selection, 'values'>)[]>();

  constructor(
    private readonly snapshot: Snapshot,
    rebuild: Rebuild,
    provenances: Provenances,
  ) {
    const { inventory } = rebuild.model;
    for (const { manifest, step } of inventory.all.filter(isWritten)) {
      const { object } = manifest;
      const user = { object: inventory.refOf(manifest), isNeeded: !step.doubt, origin: manifest.origin };
      this.#addPlace(user, user.object);
      this.#add(user, usesOf(object), selectionsOf(object), manifest);
    }
    // These are what units read themselves, such as variables and values.
    for (const { step, link } of rebuild.cluster.solution.byHand) {
      const { reason } = link;
      if (!reason || !step.unit.ref || step.background) continue;
      const isNeeded = link.role !== 'wish' && !reason.doubt && !step.doubt;
      this.#byTarget.add(reason.target, { object: step.unit.ref, isNeeded, origin: reason.origin });
    }
    for (const live of snapshot.objects) {
      if (live.isOver || provenances.of(live).type !== 'returns') continue;
      const copies = rebuild.copiesOf(live.ref);
      if (copies.some((copy) => isWritten(copy) && !copy.manifest.generated)) continue;
      const top = this.#topOf(live);
      const isInRepository = rebuild.copiesOf(top.ref).some((copy) => isWritten(copy) && !isOutlined(copy));
      // The reference may be one that a person added, or that the repository has dropped since.
      const isSure = !isInRepository && top.owners.length === 0 && !top.handFields.some(({ isApplied }) => !isApplied);
      // The server fills in a claim's class from the default of the day, which may be another in a rebuild.
      const user = { object: top.ref, isNeeded: isSure && live === top && !live.storage };
      if (provenances.lineageOf(live).some(({ contents }) => contents)) this.#addPlace(user, live.ref);
      this.#add(user, live.uses, live.selections);
    }
  }

  /** A person knows the Deployment, and not its ReplicaSets and Pods. */
  #topOf(live: LiveObject): LiveObject {
    const chain = reachableFrom([live], (each) => [this.snapshot.ownerOf(each) ?? each]);
    return [...chain].at(-1) ?? live;
  }

  #addPlace(user: User, ref: ObjectRef): void {
    addTo(this.#byNamespace, ref.namespace, user);
    addTo(this.#byKind, groupKind(ref), user);
  }

  #add(user: User, uses: readonly Use[], selections: readonly Selection[], manifest?: Manifest): void {
    for (const { isNeeded, keys, path = [], ...target } of uses) {
      const origin = manifest && originOf(manifest, ...path);
      this.#byTarget.add({ apiVersion: '', ...target }, { ...user, isNeeded: isNeeded && user.isNeeded, keys, origin });
    }
    for (const { kind, key, values, isNeeded } of selections)
      addTo(this.#selectors, `${kind} ${key}`, { ...user, isNeeded: isNeeded && user.isNeeded, values });
  }

  of(ref: ObjectRef): User[] {
    if (groupKind(ref) === 'Namespace') return this.inNamespace(ref.name);
    const kind = this.snapshot.kindDefinedBy(ref);
    return kind ? (this.#byKind.get(groupKind(kind)) ?? []) : this.#byTarget.find(ref);
  }

  inNamespace(name: string): User[] {
    return this.#byNamespace.get(name) ?? [];
  }

  selecting(kind: string, key: string, value: string): User[] {
    const selectors = this.#selectors.get(`${kind} ${key}`) ?? [];
    return selectors.filter(({ values }) => values.length === 0 || values.includes(value));
  }
}
