import type { Scalar } from '../../repo/json.ts';
import { type FieldPath, type Json, type JsonObject, mapLeaves, valueAt } from '../../repo/json.ts';
import { isBuiltInGroup } from '../built-in.ts';
import { isCrd } from '../crd.ts';
import type { KubeObject } from '../object.ts';
import { valuesOfSecret, WITHHELD } from '../secret-paths.ts';
import { builtInViolations } from './built-in/index.ts';
import { schemasOf } from './custom.ts';
import type { Inspection } from './inspection.ts';
import { SchemaPacker } from './packed.ts';
import { isSensitive, type Violation } from './violation.ts';

/** Names, durations and the choices of an enum. A generated password or a digest is longer, or has digits among its letters. */
const PLAIN_TEXT = /^(?=[\w./:*-]{0,40}$)(?!.*[a-zA-Z]\d+[a-zA-Z]+\d+[a-zA-Z])/;
const SHORTEST_SECRET = 4;

/** The values in the Secrets among `objects` that are long enough to search for. */
export function secretValuesIn(objects: readonly KubeObject[]): string[] {
  return objects
    .flatMap(valuesOfSecret)
    .map((value) => value.trim())
    .filter((value) => value.length >= SHORTEST_SECRET);
}

/** @param secrets Values that must not be kept. */
export function inspect(
  object: KubeObject,
  repeatedKeys: readonly FieldPath[],
  secrets: readonly string[],
): Inspection {
  const holdsSecret = (value: unknown): boolean => secrets.some((secret) => String(value).includes(secret));
  const found = [
    ...(builtInViolations(object) ?? []),
    ...repeatedKeys.map((path): Violation => ({ type: 'repeated-key', path, detail: '' })),
  ];
  // Nothing edits a chart's output, so a correction would only be one more copy of a value.
  const violations = found.map(({ correction: _, quoted, ...rest }) => ({
    ...rest,
    isRenderedEmpty: valueAt(object, ...rest.path) === null || undefined,
    quoted: holdsSecret(quoted) ? undefined : quoted,
  }));
  const inspection = { violations: violations.length > 0 ? violations : undefined };
  if (isCrd(object)) {
    const packer = new SchemaPacker();
    const versions = Object.fromEntries(schemasOf(object).map(([version, schema]) => [version, packer.add(schema)]));
    return { ...inspection, schemas: { rows: packer.rows, versions } };
  }
  if (isBuiltInGroup(object.apiVersion)) return inspection;
  const masked = (value: Scalar, path: FieldPath): Json => {
    if (value === null || typeof value === 'boolean') return value;
    return isSensitive(path) || holdsSecret(value) || !PLAIN_TEXT.test(String(value)) ? WITHHELD : value;
  };
  const { apiVersion: _version, kind: _kind, metadata: _metadata, status: _status, ...fields } = object;
  return { ...inspection, fields: mapLeaves(fields, masked) as JsonObject };
}
