// What a unit or one of its objects needs, and where each thing comes from. `why` and `plan` both tell this.

import { groupBy, uniqueBy } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import { classlessClaimsOf, isDefaultClass } from '../kube/claims.ts';
import type { Manifest, ObjectRef } from '../kube/object.ts';
import { describe, keyOf, kindAndName, originOf } from '../kube/object.ts';
import { unseenIn } from '../model/blind-spots.ts';
import { referencesOf } from '../model/prerequisites.ts';
import type { Link, Prerequisite, Step, Unit } from '../model/types.ts';
import { isRunByTool } from '../model/units.ts';
import type { SolvedCluster } from '../rules/situation.ts';
import type { Handover, LinkType } from './links.ts';
import { statementOf, typeOf } from './links.ts';
import type { Statement } from './places.ts';
import { ownPlace } from './places.ts';
import type { Timeline } from './timeline.ts';

export interface Need extends Statement {
  readonly type: LinkType;
  readonly target?: ObjectRef;
  /** The units that provide it, or that are assumed to. */
  readonly providers: readonly Unit[];
  readonly isAssumed?: boolean;
}

export interface Needs {
  /** What the tool waits for, or fails without. */
  readonly after: readonly Need[];
  /** What the objects cannot work without, although the tool does not wait for it. */
  readonly uses: readonly Need[];
}

export class NeedFinder {
  readonly #assumed: Map<Link, readonly Step[]>;
  readonly #byHand: Set<Link>;
  readonly #prerequisites: Map<Unit, Prerequisite[]>;
  readonly #defaultClass?: ObjectRef;

  constructor(
    private readonly cluster: SolvedCluster,
    private readonly timeline: Timeline,
  ) {
    this.#assumed = new Map(cluster.solution.assumed.map(({ link, providers }) => [link, providers]));
    this.#byHand = new Set(cluster.solution.byHand.map(({ link }) => link));
    this.#prerequisites = groupBy(cluster.model.prerequisites, ({ unit }) => unit);
    const { inventory } = cluster.model;
    const found = inventory
      .ofKind('storage.k8s.io/StorageClass')
      .find(({ manifest }) => isDefaultClass(manifest.object));
    this.#defaultClass = found && inventory.refOf(found.manifest);
  }

  /** With `manifest`, only what that object needs and what its unit waits for before it starts. */
  of(unit: Unit, steps: readonly Step[], manifest?: Manifest): Needs {
    const linked = steps.flatMap((step) => step.links.flatMap((link) => this.#linked(step, link, manifest) ?? []));
    const manifests = manifest ? [manifest] : steps.flatMap(({ applies }) => applies);
    const named = manifests.flatMap((each) => this.#namedBy(each, unit, !!manifest));
    const after = uniqueBy(linked, ({ text }) => text);
    const uses = uniqueBy([...named, ...this.#madeByHand(unit, manifest)], ({ text }) => text);
    const awaited = new Set(after.flatMap(({ target }) => (target ? keyOf(target) : [])));
    return { after, uses: uses.filter(({ target }) => !target || !awaited.has(keyOf(target))) };
  }

  #linked(step: Step, link: Link, manifest?: Manifest): Need | undefined {
    const own = manifest ? linkFor(manifest, link) : link;
    if (!own) return undefined;
    const need = { type: typeOf({ step, link }), target: own.reason?.target };
    const unseen = this.#assumed.get(link);
    if (own.reason && (unseen || this.#byHand.has(link))) {
      const { text, place } = statementOf({ step, link: own, provider: step });
      if (!unseen) return { ...need, text: `${text}, which a person creates`, place, providers: [] };
      const from = listed([...new Set(unseen.flatMap(unseenIn))], 2);
      return {
        ...need,
        text: `${text}, which is assumed to come from something not seen${from && `: ${from}`}`,
        place,
        providers: [...new Set(unseen.map(({ unit }) => unit))],
        isAssumed: true,
      };
    }
    const provider = this.timeline.schedule.providerOf(link);
    const handover = provider && { step, link: own, provider };
    if (!handover || !isWorthTelling(handover, !!manifest)) return undefined;
    return { ...need, ...statementOf(handover), providers: [provider.unit] };
  }

  #namedBy(manifest: Manifest, unit: Unit, isOneObject: boolean): Need[] {
    const { inventory } = this.cluster.model;
    const { object } = manifest;
    const fallback = this.#defaultClass;
    const classless = fallback
      ? classlessClaimsOf(object).map((claim) => ({ ...fallback, path: [...claim, 'spec'] }))
      : [];
    return [...referencesOf(object), ...classless].flatMap(({ path, ...target }): Need[] => {
      const copies = inventory.find(target).map(({ step }) => step.unit);
      const [provider] = copies.toSorted((left, right) => this.#stageOf(left) - this.#stageOf(right));
      if (!provider || (copies.includes(unit) && !isOneObject)) return [];
      const stage = this.#stageOf(provider);
      const when = stage > this.#stageOf(unit) ? `, which comes only in stage ${stage}` : '';
      const what = describe(inventory.scoped(target));
      return [
        {
          type: 'object',
          target,
          text: `${kindAndName(object)} needs ${what} from ${provider.title}${when}`,
          place: ownPlace(originOf(manifest, ...path), ''),
          providers: [provider],
        },
      ];
    });
  }

  #madeByHand(unit: Unit, manifest?: Manifest): Need[] {
    const asked = manifest && keyOf(this.cluster.model.inventory.refOf(manifest));
    return (this.#prerequisites.get(unit) ?? [])
      .filter(({ user }) => !asked || (user && keyOf(user) === asked))
      .map(({ user, target, origin }) => ({
        type: 'object',
        target,
        text: `${user ? `${user.kind} ${user.name}` : unit.title} needs ${describe(target)}, which a person creates`,
        place: ownPlace(origin, ''),
        providers: [],
      }));
  }

  #stageOf(unit: Unit): number {
    return this.timeline.stageOf(unit) ?? 0;
  }
}

/** The order inside a unit, and its wait for its parent, go without saying. One object's needs do not. */
function isWorthTelling({ step: { unit }, link, provider }: Handover, isOneObject: boolean): boolean {
  if (link.reason) return isOneObject || provider.unit !== unit;
  return provider.unit !== unit && provider.unit !== unit.parent && isRunByTool(provider.unit);
}

/** The link as it concerns one object, if it does. Of the objects that share a need, a link points at the first. */
function linkFor(manifest: Manifest, link: Link): Link | undefined {
  const { reason } = link;
  if (reason?.type === 'health') return undefined;
  if (!reason?.manifests[0] || reason.manifests[0] === manifest) return link;
  if (!reason.manifests.includes(manifest)) return undefined;
  const origin = originOf(manifest, ...(reason.type === 'namespace' ? ['metadata', 'namespace'] : ['kind']));
  return { ...link, reason: { ...reason, manifests: [manifest], origin } };
}
