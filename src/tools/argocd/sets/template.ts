// An ApplicationSet's two template syntaxes. Each text is filled in by itself, keys included.

import type { Obstacle } from '../../../render/obstacles.ts';
import { APPLICATION_SET_FUNCTIONS, evaluateTemplate } from '../../../render/template/index.ts';
import {
  type FieldPath,
  type Json,
  type JsonObject,
  leavesOf,
  mapLeaves,
  textsAt,
  valueAt,
} from '../../../repo/json.ts';

/** Ends the expansion of a set. */
export class Stop extends Error {
  /** @param certain Argo CD fails here too. Otherwise we cannot tell what it does. */
  constructor(
    message: string,
    readonly path: FieldPath,
    readonly certain: boolean,
    readonly obstacle?: Obstacle,
  ) {
    super(message);
  }
}

export class Syntax {
  readonly isGo: boolean;
  readonly #missingKey: 'error' | 'zero' | 'default';

  constructor(spec: JsonObject) {
    this.isGo = spec.goTemplate === true;
    const options = textsAt(spec, 'goTemplateOptions');
    this.#missingKey = (['error', 'zero'] as const).find((each) => options.includes(`missingkey=${each}`)) ?? 'default';
  }

  /** `path` is where the value lies in the set. */
  fill<Value extends Json | undefined>(value: Value, parameters: JsonObject, path: FieldPath): Value {
    const filled = (text: string, at: FieldPath): string => this.#text(text, parameters, [...path, ...at]);
    return mapLeaves(value, (leaf, at) => (typeof leaf === 'string' ? filled(leaf, at) : leaf), filled);
  }

  #text(text: string, parameters: JsonObject, path: FieldPath): string {
    if (!text.includes('{{')) return text;
    if (!this.isGo) {
      // An unknown name stays as it is written.
      return text.replace(/\{\{([^{}]*)\}\}/g, (whole, name: string) => {
        const value = valueAt(parameters, name.trim());
        return typeof value === 'string' ? value : whole;
      });
    }
    const result = evaluateTemplate(text, parameters, {
      functions: APPLICATION_SET_FUNCTIONS,
      missingKey: this.#missingKey,
    });
    if ('text' in result) return result.text;
    throw 'error' in result ? new Stop(result.error, path, true) : new Stop(result.declined, path, false);
  }
}

/** Nested values under dotted names, all as text. */
export function flatten(value: Json | undefined, prefix = ''): JsonObject {
  const leaves = leavesOf(value ?? null, prefix ? [prefix] : []);
  return Object.fromEntries(leaves.map(([path, leaf]) => [path.join('.'), String(leaf ?? '<nil>')]));
}
