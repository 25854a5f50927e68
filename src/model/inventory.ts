import { addTo, remember } from '../base/collections.ts';
import { isSlipOf, suggest } from '../base/suggest.ts';
import { chartsProviding } from '../catalog/known-chart.ts';
import { runningChart } from '../catalog/running-chart.ts';
import { builtInScope, pluralOf, type Scope } from '../kube/built-in.ts';
import { type Definition, definitionOf } from '../kube/crd.ts';
import type { KubeObject } from '../kube/object.ts';
import {
  groupKind,
  groupOf,
  keyOf,
  type Manifest,
  namespaceRef,
  type ObjectRef,
  type ObjectType,
  refOf,
} from '../kube/object.ts';
import type { RenderedChart } from '../render/chart.ts';
import type { JsonObject } from '../repo/json.ts';
import { objectAt } from '../repo/json.ts';
import type { Step } from './types.ts';
import { isRunByTool } from './units.ts';

export interface Applied<S extends Step = Step> {
  readonly manifest: Manifest;
  readonly step: S;
}

/** The repository applies it, rather than a bootstrap or a running operator. */
export const isWritten = ({ step }: Pick<Applied, 'step'>): boolean => isRunByTool(step.unit) && !step.background;

/** What is known of its objects lacks fields that the model reads. */
export const isSketchy = ({ from, lacksFields }: RenderedChart): boolean => from === 'catalogue' || !!lacksFields;

/** Only an outline of it is known, so a field that it lacks may well be set. */
export function isOutlined({ manifest, step }: Applied): boolean {
  return !!manifest.generated && (!isWritten({ step }) || !!step.unit.charts?.some(({ chart }) => isSketchy(chart)));
}

/** Of what a chart renders or a stand-in shows, too little is kept to say that a field is not set. */
export const isCutDown = (applied: Applied): boolean =>
  !!applied.manifest.generated && (isOutlined(applied) || !!applied.step.unit.charts?.length);

export interface Defined<S extends Step = Step> extends Applied<S> {
  readonly definition: Definition;
}

/** Every object that reaches the cluster, and the step that writes it. */
export class Inventory<S extends Step = Step> {
  readonly all: Applied<S>[] = [];
  /** By `group/Kind`. */
  readonly definitions = new Map<string, Defined<S>[]>();
  readonly #byKey = new Map<string, Applied<S>[]>();
  readonly #byKind = new Map<string, Applied<S>[]>();
  readonly #catalogued = new Map<string, Definition | undefined>();

  constructor(steps: readonly S[]) {
    for (const step of steps) {
      for (const manifest of step.applies) {
        const applied = { manifest, step };
        this.all.push(applied);
        addTo(this.#byKind, groupKind(manifest.object), applied);
        const definition = definitionOf(manifest.object);
        if (definition) addTo(this.definitions, `${definition.group}/${definition.kind}`, { ...applied, definition });
      }
    }
    // Only now is every kind's scope known.
    for (const applied of this.all) addTo(this.#byKey, keyOf(this.refOf(applied.manifest)), applied);
  }

  /** The steps that write one object. */
  find(ref: ObjectRef): readonly Applied<S>[] {
    return this.#byKey.get(keyOf(this.scoped(ref))) ?? [];
  }

  /** As `find`, for a reference that already has the scope of its kind. */
  exactly(ref: ObjectRef): readonly Applied<S>[] {
    return this.#byKey.get(keyOf(ref)) ?? [];
  }

  /** Whether more than one step writes it. */
  hasCopies({ object }: Manifest): boolean {
    return this.find(refOf(object)).length > 1;
  }

  /** Each object that more than one step writes. */
  *duplicates(): Generator<readonly Applied<S>[]> {
    for (const copies of this.#byKey.values()) if (copies.length > 1) yield copies;
  }

  ofKind(type: string): readonly Applied<S>[] {
    return this.#byKind.get(type) ?? [];
  }

  /** The CRDs of a `group/Kind` that the repository applies. */
  writtenDefinitionsOf(type: string): Defined<S>[] {
    return this.definitions.get(type)?.filter(isWritten) ?? [];
  }

  definitionOf(type: ObjectType): Definition | undefined {
    return this.definitions.get(groupKind(type))?.[0]?.definition;
  }

  /** Undefined for a kind whose CRD we have not seen. */
  scopeOf(type: ObjectType): Scope | undefined {
    return builtInScope(type) ?? (this.definitionOf(type) ?? this.#fromCatalogue(type))?.scope;
  }

  pluralOf(type: ObjectType): string {
    return this.definitionOf(type)?.plural ?? pluralOf(type.kind);
  }

  /** The API server drops the namespace of a cluster-scoped object. */
  scoped(ref: ObjectRef): ObjectRef {
    return ref.namespace && this.scopeOf(ref) === 'Cluster' ? { ...ref, namespace: undefined } : ref;
  }

  refOf(manifest: Manifest): ObjectRef {
    return this.scoped(refOf(manifest.object));
  }

  /** The namespace that the API server sees a request for it in. One for a Namespace counts as inside that. */
  requestNamespaceOf(object: KubeObject): string | undefined {
    return groupKind(object) === 'Namespace' ? object.metadata.name : this.scoped(refOf(object)).namespace;
  }

  /** With the one that the API server adds to every namespace. */
  labelsOfNamespace(name: string): JsonObject {
    const [declared] = this.find(namespaceRef(name));
    return { ...objectAt(declared?.manifest.object.metadata, 'labels'), 'kubernetes.io/metadata.name': name };
  }

  /** The object that a reference to nothing was probably meant to name: its namesake elsewhere, or a near spelling. */
  nearestObject(target: ObjectRef): ObjectRef | undefined {
    const peers = this.ofKind(groupKind(target)).map(({ manifest }) => this.refOf(manifest));
    const namesakes = new Map(peers.filter(({ name }) => name === target.name).map((peer) => [peer.namespace, peer]));
    if (namesakes.size > 0) return namesakes.size === 1 ? [...namesakes.values()][0] : undefined;
    const neighbours = peers.filter(({ namespace }) => namespace === this.scoped(target).namespace);
    const name = suggest(
      target.name,
      neighbours.map((peer) => peer.name),
    );
    return neighbours.find((peer) => peer.name === name);
  }

  /** The defined kind, as `group/Kind`, that an undefined one is a slip for. */
  nearestKind(type: ObjectType): string | undefined {
    const wanted = groupKind(type);
    return this.definitions.has(wanted)
      ? undefined
      : [...this.definitions.keys()].find((known) => isSlipOf(wanted, known));
  }

  #fromCatalogue(type: ObjectType): Definition | undefined {
    return remember(this.#catalogued, groupKind(type), () => {
      const group = groupOf(type.apiVersion);
      const [name] = chartsProviding(group, type.kind);
      const definitions = ((name && runningChart(name)) || []).map(definitionOf);
      return definitions.find((definition) => definition?.group === group && definition.kind === type.kind);
    });
  }
}
