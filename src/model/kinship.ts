// Whether the words around something unseen link it to what a step needs.
import { remember } from '../base/collections.ts';
import { chartsProviding } from '../catalog/known-chart.ts';
import type { ObjectType } from '../kube/object.ts';
import { groupOf } from '../kube/object.ts';

/** Words that say that something holds many other things, and not which. */
const COLLECTIVE = new Set(
  `add addon addons all base bootstrap cluster clusters common component components controller controllers core crd
  crds default definitions fleet foundation infra infrastructure ons operator operators platform prerequisites root
  services setup sh shared stack system`.split(/\s+/),
);

/** Words of API groups, charts and URLs that tell none from another. */
const COMMON = new Set(
  `api apis app apps chart charts cloud com config data deploy dev download git github https install io k8s kube
  kubernetes latest main manifests master net networking offline org raw release releases repo repository server service sigs
  yaml`.split(/\s+/),
);

/** API groups that are named after a publisher of many unrelated charts. */
const VENDORS = new Set(['bitnami.com']);

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[a-z][a-z\d]*/g) ?? [];
const isTelling = (word: string): boolean => word.length > 2 && !COMMON.has(word) && !COLLECTIVE.has(word);

/** Such as `infrastructure` or `cluster-addons`. */
export function isCollective(name: string): boolean {
  const words = wordsIn(name);
  return words.length > 0 && words.every((word) => COLLECTIVE.has(word));
}

/** Shorter names turn up inside other words by chance. */
const SHORTEST_PART = 6;

/** A name to look for. A hundred blind spots may be asked about it, so its words are joined once. */
const joinedNames = new Map<string, string>();

/** A text in which names are looked for, however their words are joined. */
export class Mentions {
  readonly #words: ReadonlySet<string>;
  readonly #joined: string;
  #longWords?: string[];

  constructor(text: string) {
    const words = wordsIn(text);
    this.#words = new Set(words);
    this.#joined = words.join('');
  }

  has(name: string): boolean {
    const joined = remember(joinedNames, name, () => wordsIn(name).join(''));
    return joined.length < SHORTEST_PART ? this.#words.has(joined) : this.#joined.includes(joined);
  }

  /** As `has`, but not in the middle of a word: descheduler has nothing to do with a Schedule. */
  hasAtWordStart(name: string): boolean {
    const joined = wordsIn(name).join('');
    const startsHere = (word: string): boolean => word.startsWith(joined) || joined.startsWith(word);
    return this.has(name) && [...this.#words].some(startsHere);
  }

  /** Whether it shares a telling word with the name. */
  touches(name: string): boolean {
    return wordsIn(name).some((word) => isTelling(word) && this.#words.has(word));
  }

  /** Whether one of its longer telling words is a part of this text. */
  isPartOf(joined: string): boolean {
    this.#longWords ??= [...this.#words].filter((word) => word.length >= SHORTEST_PART && isTelling(word));
    return this.#longWords.some((word) => joined.includes(word));
  }
}

/** Whether a chart's own name has a whole label of the kind's group, as sibling charts of one maker seldom all do. */
export function isNamedAfterGroup(chart: string, { apiVersion }: ObjectType): boolean {
  const name = new Mentions(chart);
  return groupOf(apiVersion)
    .split('.')
    .some((label) => wordsIn(label).some(isTelling) && name.has(label));
}

/** Tells the names of something that would install this kind. `charts` are known to have it. */
export function kindSuggester(
  { apiVersion, kind }: ObjectType,
  charts: readonly string[],
): (names: Mentions) => boolean {
  const group = groupOf(apiVersion);
  const labels = group.split('.').filter((label) => wordsIn(label).some(isTelling));
  const stems = charts
    .map((chart) => chart.replace(/-(crds?|stack)$/, ''))
    .filter((stem) => wordsIn(stem).some(isTelling));
  // In the group of a well-known operator only its maker's name tells: any chart may be called postgresql.
  const isKnown = chartsProviding(group, kind).length > 0;
  const initials = kind.replace(/[^A-Z]/g, '').toLowerCase();
  const ofKind = [kind, initials].filter((name) => isTelling(name.toLowerCase()));
  const ofGroup = VENDORS.has(group) ? [] : [group, ...(isKnown ? labels.slice(-1) : labels)];
  const sought = [...ofGroup, ...stems];
  // The chart dragonfly-operator has dragonflydb.io.
  const subject = wordsIn(`${group}${kind}`).join('');
  return (names) =>
    sought.some((name) => names.has(name)) ||
    (!isKnown && (ofKind.some((name) => names.hasAtWordStart(name)) || names.isPartOf(subject)));
}
