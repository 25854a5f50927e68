// The values that a state's templates see.
import { type JsonObject, mergeMaps } from '../../repo/json.ts';
import { isUnknown, whyUnknown } from '../template/unknown.ts';
import { fromData, Struct, type Value } from '../template/values.ts';
import { type Layer, mergeLayers, readLayers } from './layers.ts';
import { type Fields, fieldsOf, itemsOf, type StateNode, textOf } from './nodes.ts';
import type { Renderer } from './renderer.ts';

export interface Environment {
  readonly name: string;
  readonly kubeContext: string;
  /** `--namespace` */
  readonly namespace: string;
  /** Weakest first: the state's `values`, the environment's, and the command line's. */
  readonly defaults: JsonObject;
  readonly values: JsonObject;
  readonly overrides: JsonObject;
}

export function valuesOf({ defaults, values, overrides }: Environment): JsonObject {
  return mergeMaps(mergeMaps(defaults, values), overrides);
}

function struct(fields: Record<string, Value>): Struct {
  return new Struct(new Map(Object.entries(fields)));
}

export function templateData(environment: Environment): Struct {
  const { name, kubeContext, namespace, values, overrides } = environment;
  const merged = fromData(valuesOf(environment), 'integer');
  const own = fromData(mergeMaps(values, overrides), 'integer');
  return struct({
    Environment: struct({ Name: name, KubeContext: kubeContext, Values: own }),
    Namespace: namespace,
    Values: merged,
    StateValues: merged,
  });
}

/** State values from a list of files and maps. One that cannot be read at all puts the whole state in doubt. */
export function readStateValues(
  entries: readonly StateNode[],
  environment: Environment,
  renderer: Renderer,
  { handler = '', secret = false } = {},
): Layer[] {
  if (entries.length === 0) return [];
  const context = { renderer, data: templateData(environment), dialect: 'kustomize', handler } as const;
  const layers = readLayers(entries, context, secret);
  for (const { values, origin } of layers) {
    const why = whyUnknown(Object.keys(values).find(isUnknown));
    if (why) renderer.doubt(`some state values are not known: ${why}`, origin);
  }
  return layers;
}

/** The environment once a part of a state file has added to it. */
export function extendEnvironment(outer: Environment, state: Fields, renderer: Renderer): Environment {
  const spec = fieldsOf(fieldsOf(state, 'environments'), outer.name);
  const handler = textOf(spec, 'missingFileHandler') || textOf(state, 'missingFileHandler');
  const layers = readStateValues(itemsOf(spec, 'values'), outer, renderer, { handler });
  const secrets = readStateValues(itemsOf(spec, 'secrets'), outer, renderer, { handler, secret: true });
  const ordered = textOf(spec, 'mergeStrategy') === 'fallback' ? layers.toReversed() : layers;
  return {
    ...outer,
    kubeContext: outer.kubeContext || textOf(spec, 'kubeContext'),
    defaults: mergeMaps(outer.defaults, mergeLayers(readStateValues(itemsOf(state, 'values'), outer, renderer))),
    values: mergeMaps(outer.values, mergeLayers([...ordered, ...secrets])),
  };
}
