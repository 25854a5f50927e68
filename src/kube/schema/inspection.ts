import type { Json, JsonObject } from '../../repo/json.ts';
import type { Violation } from './violation.ts';

/** Raise it when a check of built-in kinds changes, so that no cached result outlives it. */
export const INSPECTION_RULES = 3;

/** What the schema checks need of an object that a chart rendered, taken before the object was cut down. */
export interface Inspection {
  /** All that could be told from the object alone. */
  readonly violations?: readonly Violation[];
  /** Of a CRD: a table of schemas, and the row of each version. */
  readonly schemas?: { readonly rows: Json; readonly versions: JsonObject };
  /** Of a custom resource: its fields, with a marker for each text that is long or may be secret. */
  readonly fields?: JsonObject;
}
