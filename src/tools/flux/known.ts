import { addTo } from '../../base/collections.ts';
import { keyOf, type Manifest, type ObjectRef, type ObjectType, refOf } from '../../kube/object.ts';
import { listAt, textAt } from '../../repo/json.ts';
import { GENERATOR, isA, isOfFlux, SOURCE_API } from './api.ts';
import { isSettings } from './settings.ts';

/** The objects that Flux reads while it builds (sources, ConfigMaps, Secrets), as far as loading has found them. */
export class Known {
  readonly #objects = new Map<string, Manifest>();
  readonly #waiting = new Map<string, (() => void)[]>();

  get(ref: ObjectRef): Manifest | undefined {
    return this.#objects.get(keyOf(ref));
  }

  ofKind(type: ObjectType): Manifest[] {
    return [...this.#objects.values()].filter(({ object }) => isA(type, object));
  }

  /** A later copy replaces an earlier one, as a built object replaces the one before substitution. */
  add(manifests: readonly Manifest[]): void {
    for (const manifest of manifests) {
      const { object } = manifest;
      if (isSettings(object) || isOfFlux(object)) this.#set(refOf(object), manifest);
      // A generated artifact stands in no file, so its generator stands for it.
      if (isA(GENERATOR, object)) for (const artifact of artifactsOf(manifest)) this.#set(artifact, manifest);
    }
  }

  whenAdded(ref: ObjectRef, wake: () => void): void {
    addTo(this.#waiting, keyOf(ref), wake);
  }

  #set(ref: ObjectRef, manifest: Manifest): void {
    const key = keyOf(ref);
    this.#objects.set(key, manifest);
    const waiting = this.#waiting.get(key) ?? [];
    this.#waiting.delete(key);
    for (const wake of waiting) wake();
  }
}

/** None for a generator whose names come from a `pathPattern`. */
export function artifactsOf({ object }: Manifest): ObjectRef[] {
  if (textAt(object, 'spec', 'pathPattern')) return [];
  const { namespace } = object.metadata;
  return listAt(object, 'spec', 'artifacts').map((artifact) => ({
    apiVersion: SOURCE_API,
    kind: 'ExternalArtifact',
    namespace,
    name: textAt(artifact, 'name') ?? '',
  }));
}
