// The objects that Flux Operator makes of a ResourceSet.

import { UnreadableError } from '../base/errors.ts';
import { checkOutputSize, LIMITS, LimitError } from '../base/limits.ts';
import {
  annotationOf,
  describe,
  expandLists,
  groupKind,
  isKubeObject,
  type KubeObject,
  keyOf,
  type Manifest,
  namespaceOf,
  originOf,
  refOf,
} from '../kube/object.ts';
import { type FieldPath, type JsonObject, listAt, mergeMaps, objectAt, pathStartsWith, textAt } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import { parseYaml } from '../repo/yaml.ts';
import { withCommonMetadata } from './common-metadata.ts';
import { PlacedError } from './placed-error.ts';
import { inputSetsOf } from './resource-set-inputs.ts';
import { formatYaml } from './template/go-yaml.ts';
import { evaluateTemplate, resourceSetFunctions } from './template/index.ts';
import { whyUnknown } from './template/unknown.ts';
import { decline, fromData, TemplateDeclined } from './template/values.ts';

export interface ResourceSetStep {
  /** Absent for a set without `steps`. */
  readonly name?: string;
  readonly manifests: Manifest[];
}

export type RenderedResourceSet =
  | { readonly steps: ResourceSetStep[] }
  /** The operator gives up on the set. */
  | { readonly error: string; readonly origin: Origin }
  | { readonly declined: string };

/** `providers` are the cluster's ResourceSetInputProviders; other objects among them are passed over. */
export function renderResourceSet(set: Manifest, providers: readonly Manifest[]): RenderedResourceSet {
  try {
    const inputs = inputSetsOf(set.object, providers);
    if (typeof inputs === 'string') return { error: inputs, origin: originOf(set, 'spec', 'inputStrategy') };
    return { steps: new Builder(set, inputs).steps() };
  } catch (error) {
    if (error instanceof PlacedError) return { error: error.message, origin: error.origin };
    if (error instanceof TemplateDeclined || error instanceof UnreadableError) return { declined: error.message };
    throw error;
  }
}

class Builder {
  #objects = 0;
  #bytes = 0;

  constructor(
    private readonly set: Manifest,
    private readonly inputs: readonly JsonObject[],
  ) {}

  steps(): ResourceSetStep[] {
    const spec = objectAt(this.set.object, 'spec');
    const hasResources = (part: unknown): boolean =>
      listAt(part, 'resources').length > 0 || !!textAt(part, 'resourcesTemplate');
    const steps = listAt(spec, 'steps');
    if (steps.length === 0) return [{ manifests: this.#build(['spec']) }];
    if (hasResources(spec)) {
      this.#fail('spec.steps is mutually exclusive with spec.resources and spec.resourcesTemplate', ['spec', 'steps']);
    }
    const owners = new Map<string, string>();
    return steps.map((step, index) => {
      const path = ['spec', 'steps', index];
      const name = textAt(step, 'name') ?? '';
      if (!hasResources(step))
        this.#fail(`step "${name}": at least one of resources or resourcesTemplate must be set`, path);
      const manifests = this.#build(path);
      for (const { object, origin } of manifests) {
        const owner = owners.get(keyOf(refOf(object)));
        if (owner !== undefined) {
          const what = `duplicate resource ${describe(refOf(object))} in step "${name}"`;
          throw new PlacedError(`${what}, already defined in step "${owner}"`, origin);
        }
        owners.set(keyOf(refOf(object)), name);
      }
      return { name, manifests };
    });
  }

  #fail(message: string, path: FieldPath): never {
    throw new PlacedError(message, originOf(this.set, ...path));
  }

  #build(path: FieldPath): Manifest[] {
    const { object: set } = this.set;
    const withoutInputs = this.inputs.length === 0;
    if (withoutInputs && listAt(set, 'spec', 'inputsFrom').length > 0) return [];
    const built = new Map<string, Manifest>();
    const add = (template: string, at: FieldPath, inline: boolean): void => {
      for (const inputs of withoutInputs ? [{}] : this.inputs) {
        for (const object of this.#objectsOf(template, inputs, at, inline)) {
          // An entry of `resources` is not filtered in a set that has no inputs.
          const filtered = !(inline && withoutInputs);
          if (filtered && annotationOf(object, 'fluxcd.controlplane.io/reconcile') === 'disabled') continue;
          if (!filtered || !built.has(keyOf(refOf(object))))
            built.set(keyOf(refOf(object)), this.#manifest(object, at, inline));
        }
      }
    };
    for (const [index, resource] of listAt(set, ...path, 'resources').entries()) {
      // The operator prints each resource as YAML, and that text is the template.
      add(formatYaml(fromData(resource, 'float'), 'kubernetes'), [...path, 'resources', index], true);
    }
    add(textAt(set, ...path, 'resourcesTemplate') ?? '', [...path, 'resourcesTemplate'], false);
    return [...withCommonMetadata([...built.values()], this.set)];
  }

  #objectsOf(template: string, inputs: JsonObject, path: FieldPath, inline: boolean): KubeObject[] {
    const functions = resourceSetFunctions(inputs);
    const result = evaluateTemplate(template, null, { delimiters: ['<<', '>>'], missingKey: 'error', functions });
    if ('declined' in result) decline(result.declined);
    if ('error' in result) this.#fail(`failed to build resources: ${result.error}`, path);
    const why = whyUnknown(result.text);
    if (why) decline(why);
    this.#bytes += template.length + result.text.length;
    checkOutputSize(this.#bytes, 'a ResourceSet');
    const { documents, error } = parseYaml(result.text, 'kubectl', 'the output of a ResourceSet');
    if (error) this.#fail(`failed to read objects: ${error.message}`, path);
    const values = documents.flatMap(({ value }) => expandLists(value, this.set.origin)).map(({ value }) => value);
    if (values.some((value) => !textAt(value, 'kind')))
      this.#fail("failed to read object: Object 'Kind' is missing", path);
    if (inline && !values.every(isKubeObject)) decline('a resource has no name or no apiVersion');
    const objects = values
      .filter(isKubeObject)
      .filter((each) => groupKind(each) !== 'kustomize.config.k8s.io/Kustomization');
    this.#objects += objects.length;
    if (this.#objects > LIMITS.objectsPerBuild) throw new LimitError('a ResourceSet', 'objectsPerBuild');
    return objects;
  }

  #manifest(built: KubeObject, path: FieldPath, inline: boolean): Manifest {
    const { set } = this;
    const owner = {
      'resourceset.fluxcd.controlplane.io/name': set.object.metadata.name,
      'resourceset.fluxcd.controlplane.io/namespace': namespaceOf(set.object) ?? '',
    };

    const edits = set.edits
      ?.filter((edit) => edit.path.length > path.length && pathStartsWith(edit.path, path))
      .map((edit) => ({ ...edit, path: edit.path.slice(path.length) }));
    const object = mergeMaps(built, { metadata: { labels: owner } }) as KubeObject;
    return { object, origin: originOf(set, ...path), generated: set.generated || !inline, edits };
  }
}
