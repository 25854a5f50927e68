// What the API server does before it validates: it decodes, prunes and defaults. No JSON Schema library does that.

import { isDeepStrictEqual } from 'node:util';
import { isSlipOf, suggest } from '../../base/suggest.ts';
import { type FieldPath, isObject, type Json, type JsonObject, objectAt, textsAt, valueAt } from '../../repo/json.ts';
import { IMPLICIT_FIELDS } from '../crd-schema.ts';
import { isOpaque } from '../opaque.ts';
import { type Correction, invalid, isSensitive, looksLikePlaceholder, missing, type Violation } from './violation.ts';

/** A value with its schema, as validation sees it. */
export interface Site {
  readonly value: Json;
  readonly schema: JsonObject;
  readonly path: FieldPath;
}

const FITS: Readonly<Record<string, (value: Json) => boolean>> = {
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  integer: Number.isInteger,
  number: (value) => typeof value === 'number',
  array: Array.isArray,
  object: isObject,
  'integer or string': (value) => typeof value === 'string' || Number.isInteger(value),
  quantity: (value) => typeof value === 'string' || typeof value === 'number',
};

const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const TEXT = { type: 'string' };

export class StructureCheck {
  readonly violations: Violation[] = [];
  /** Server-side apply takes any field below a map that keeps unknown ones, though the server then prunes. */
  #isBelowOpenMap = false;

  /** @param visit Gets each value that has the right type, after all that lies below it. */
  constructor(
    private readonly isCustom: boolean,
    private readonly visit: (site: Site) => void,
  ) {}

  /** Returns the value without its unknown fields, and for a custom resource with its defaults. */
  walk(value: Json, schema: JsonObject, path: FieldPath, keepsUnknown = false): Json {
    if (value === null || (typeof value === 'string' && isOpaque(value))) return value;
    const type = schema['x-kubernetes-int-or-string'] === true ? 'integer or string' : schema.type;
    const mistyped = typeViolationOf(value, type, path);
    if (mistyped) {
      this.violations.push(mistyped);
      return value;
    }
    const keeps = keepsUnknown || schema[KEEPS_UNKNOWN] === true || type === undefined;
    const wasBelow = this.#isBelowOpenMap;
    this.#isBelowOpenMap ||= keeps;
    let stored = value;
    if (Array.isArray(value)) stored = this.#list(value, schema, path, keeps);
    else if (isObject(value)) stored = this.#map(value, schema, path, keeps);
    this.#isBelowOpenMap = wasBelow;
    this.visit({ value: stored, schema, path });
    return stored;
  }

  #map(value: JsonObject, schema: JsonObject, path: FieldPath, keepsUnknown: boolean): JsonObject {
    const properties = objectAt(schema.properties);
    const others = schema.additionalProperties;
    const isResource = this.#isResource(schema, path);
    const stored: JsonObject = Object.create(null);
    for (const name of Object.keys(value)) {
      const field = value[name];
      const inner = Object.hasOwn(properties, name) ? properties[name] : others;
      if (field === undefined || (field === null && !this.#keepsNull(inner, [...path, name]))) continue;
      if (field === null) stored[name] = null;
      else if (isResource && IMPLICIT_FIELDS.includes(name)) stored[name] = this.#resourceField(field, [...path, name]);
      else if (isObject(inner)) stored[name] = this.walk(field, inner, [...path, name]);
      else if (keepsUnknown || inner !== undefined || isOpaque(name)) stored[name] = field;
      else this.violations.push(this.#unknown(value, properties, path, name));
    }
    if (this.isCustom) this.#complete(stored, schema, path, isResource);
    return stored;
  }

  #isResource(schema: JsonObject, path: FieldPath): boolean {
    return this.isCustom && (path.length === 0 || schema['x-kubernetes-embedded-resource'] === true);
  }

  /** The caller judges the metadata, whose schema is the same for every kind. */
  #resourceField(value: Json, path: FieldPath): Json {
    return path.at(-1) === 'metadata' ? value : this.walk(value, TEXT, path);
  }

  #keepsNull(schema: Json | undefined, path: FieldPath): boolean {
    if (valueAt(schema, 'nullable') === true) return true;
    if (this.isCustom && path.length > 1 && refusesNull(schema))
      this.violations.push({ type: 'null', path, detail: '', isVersionBound: true });
    return false;
  }

  /** Fills in the defaults, and then looks for what is required. */
  #complete(stored: JsonObject, schema: JsonObject, path: FieldPath, isResource: boolean): void {
    const properties = objectAt(schema.properties);
    for (const name of Object.keys(properties)) {
      const fallback = (properties[name] as JsonObject | null)?.default ?? undefined;
      if (fallback === undefined || stored[name] !== undefined) continue;
      // The server has accepted the default with the CRD, so it is only filled in.
      stored[name] = new StructureCheck(true, () => {}).walk(fallback, objectAt(properties[name]), [...path, name]);
    }
    const required = [...textsAt(schema.required), ...(isResource ? ['apiVersion', 'kind'] : [])];
    for (const name of new Set(required))
      if (stored[name] === undefined && !Object.keys(stored).some(isOpaque))
        this.violations.push(missing([...path, name]));
  }

  #unknown(value: JsonObject, properties: JsonObject, path: FieldPath, name: string): Violation {
    const known = Object.keys(properties);
    const meant = known.find((each) => each.toLowerCase() === name.toLowerCase()) ?? suggest(name, known);
    const slips = known.filter((each) => isSlipOf(name, each));
    // Kubernetes has added plurals beside old fields, such as clusterIPs.
    const isSlip = name.length > 3 && slips.some((each) => name !== `${each}s`);
    const isPlain = isSlip && slips.length === 1 && meant === slips[0] && valueAt(value, meant ?? '') === undefined;
    return {
      type: this.isCustom && (known.length === 0 || this.#isBelowOpenMap) ? 'unlisted' : 'unknown',
      path: [...path, name],
      detail: meant ?? '',
      correction: isPlain && meant ? { type: 'rename', name: meant } : undefined,
      isVersionBound: (!this.isCustom && !isSlip) || undefined,
      isPlaceholder: looksLikePlaceholder(name) || undefined,
    };
  }

  #list(value: Json[], schema: JsonObject, path: FieldPath, keepsUnknown: boolean): Json[] {
    const { items } = schema;
    if (!isObject(items)) return value;
    const stored = value.map((item, index) => this.walk(item, items, [...path, index], keepsUnknown));
    const listType = schema['x-kubernetes-list-type'];
    if (listType === 'map' || listType === 'set') this.#checkKeys(value, stored, schema, path);
    return stored;
  }

  #checkKeys(value: Json[], stored: Json[], schema: JsonObject, path: FieldPath): void {
    const { items } = schema;
    const names =
      schema['x-kubernetes-list-type'] === 'map' ? textsAt(schema, 'x-kubernetes-list-map-keys') : undefined;
    const seen = new Map<string, number>();
    for (const [index, item] of stored.entries()) {
      const parts = names?.map((name) => valueAt(item, name) ?? valueAt(items, 'properties', name, 'default')) ?? [
        item,
      ];
      if (item === null || parts.length === 0 || parts.some(isOpaque) || (names && !isObject(item))) continue;
      if (parts.includes(undefined)) {
        // Newer servers accept an entry that has some of its keys.
        if (!this.isCustom && parts.length === 1) {
          const detail = `associative list with keys has an element that omits key field "${names?.[0]}"`;
          this.violations.push({ type: 'unmergeable', path: [...path, index], detail });
        }
        continue;
      }
      const key = parts.map((part, at) => `${names?.[at] ?? ''}=${JSON.stringify(part)}`).join();
      const first = seen.get(key);
      if (first === undefined) seen.set(key, index);
      else this.#repeated([...path, index], key, parts, isDeepStrictEqual(value[first], value[index]));
    }
  }

  #repeated(path: FieldPath, key: string, parts: readonly (Json | undefined)[], isCopy: boolean): void {
    const detail = 'duplicate entries for key';
    this.violations.push({
      ...invalid(path, undefined, detail, 'Duplicate value'),
      type: this.isCustom ? 'invalid' : 'unmergeable',
      quoted: isSensitive(path) ? undefined : `[${key}]`,
      correction: isCopy ? { type: 'remove' } : undefined,
      isPlaceholder: parts.some(looksLikePlaceholder) || undefined,
    });
  }
}

const refusesNull = (schema: Json | undefined): boolean =>
  isObject(schema) && schema.default === undefined && !!(schema.type ?? schema['x-kubernetes-int-or-string']);

/** Undefined where the value has the type, or we do not know that type. */
export function typeViolationOf(value: Json, type: Json | undefined, path: FieldPath): Violation | undefined {
  if (typeof type !== 'string' || !Object.hasOwn(FITS, type) || FITS[type]?.(value)) return undefined;
  const [correction, isPlaceholder] = [retyped(value, type), looksLikePlaceholder(value) || undefined];
  return { type: 'mistyped', path, detail: type, correction, isPlaceholder };
}

function retyped(value: Json, type: string): Correction | undefined {
  if (type === 'string') return typeof value === 'object' ? undefined : { type: 'quote' };
  if (type === 'integer' && typeof value === 'string' && /^(0|[1-9]\d{0,8})$/.test(value))
    return { type: 'set', value: Number(value) };
  return type === 'boolean' && (value === 'true' || value === 'false')
    ? { type: 'set', value: value === 'true' }
    : undefined;
}
