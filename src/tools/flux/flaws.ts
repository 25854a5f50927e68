// Required, unknown and mistyped fields of Flux's own objects.

import { remember } from '../../base/collections.ts';
import { millisecondsOf } from '../../base/go-text.ts';
import { suggest } from '../../base/suggest.ts';
import type { KubeObject } from '../../kube/object.ts';
import { type Manifest, refOf, versionOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { typeViolationOf } from '../../kube/schema/structure.ts';
import type { Violation } from '../../kube/schema/violation.ts';
import { dotted, missing, unsupported } from '../../kube/schema/violation.ts';
import type { Defect, Unit } from '../../model/types.ts';
import { childrenOf, type FieldPath, isObject, type Json, valueAt } from '../../repo/json.ts';
import type { Words } from '../../rules/invalid-object.ts';
import { rejection, withoutSecretValue } from '../../rules/invalid-object.ts';
import { currentVersionIn, fluxKindOf } from './api.ts';
import { describeFlux, type Installation, since } from './installation.ts';
import { SHAPES } from './shapes.ts';

/** With `words` where the usual ones would mislead. */
type Flaw = Violation & { readonly words?: Words };

interface Field {
  /** The first release that has it. */
  readonly since: number;
  readonly type: string;
  readonly choices?: readonly string[];
  /** Of a map, or of each item of a list. */
  readonly shape?: Shape;
}

interface Shape {
  readonly fields: Map<string, Field>;
  readonly required: string[];
}

/** From the notation of `SHAPES` to that of a schema. */
const TYPES: Readonly<Record<string, string>> = {
  '[': 'array',
  '{': 'object',
  bool: 'boolean',
  int: 'integer',
  time: 'duration',
  map: 'object',
};

const shapes = new Map<string, Shape>();

function shapeOf(kind: string): Shape {
  return remember(shapes, kind, () => {
    const tokens = (SHAPES[kind] ?? '').matchAll(/(\w+)(!?)(?:@(\d+))?(?::(\w+)|([{[])|=([\w|]+))?|[}\]]/g);
    const read = (): Shape => {
      const shape: Shape = { fields: new Map(), required: [] };
      for (let token = tokens.next().value; token?.[1]; token = tokens.next().value) {
        const [, name, required, first = 0, type = 'string', bracket, choices] = token;
        if (required) shape.required.push(name);
        shape.fields.set(name, {
          since: Number(first),
          type: TYPES[bracket ?? type] ?? type,
          choices: choices?.split('|'),
          shape: bracket ? read() : undefined,
        });
      }
      return shape;
    };
    return read();
  });
}

/** We hold the fields of each kind's current version only, so an object of another version has no defects. */
export function invalidObjectDefects(unit: Unit, manifest: Manifest, flux: Installation): Defect[] {
  const { object } = manifest;
  const kind = SHAPES[object.kind] && fluxKindOf(object);
  if (!kind || versionOf(object.apiVersion) !== currentVersionIn(kind) || !object.spec) return [];
  const flaws = [...mapFlaws(object.spec, shapeOf(object.kind), ['spec'], flux), ...chartChoiceFlaws(object)];
  const [absent, ...alsoAbsent] = flaws.filter(({ type }) => type === 'missing');
  const wrong = flaws.filter(({ type }) => type !== 'missing');
  // All the missing fields are one finding, and none names the unit. Users' baselines would not match any other split.
  const defectOf = (first: Flaw, others: readonly Flaw[] = []): Defect => ({
    ...rejection(unit, manifest, [withoutSecretValue(manifest, first), ...others], { words: first.words }),
    objects: [refOf(object)],
    doubt: first.isVersionBound && flux.newer ? 'a newer Flux than coldstart knows may accept it' : undefined,
    fields: [first, ...others].map(({ path }) => path),
  });
  return [...(absent ? [defectOf(absent, alsoAbsent)] : []), ...wrong.map((each) => defectOf(each))];
}

function chartChoiceFlaws({ kind, spec }: KubeObject): Flaw[] {
  if (kind !== 'HelmRelease' || ['chart', 'chartRef'].filter((field) => valueAt(spec, field)).length === 1) return [];
  const words = {
    reason: 'it must have exactly one of spec.chart and spec.chartRef',
    label: 'in this release',
    help: 'name the chart once: spec.chart for a chart in a repository, spec.chartRef for an OCIRepository',
  };
  return [{ type: 'rule', path: ['spec'], quoted: '"object"', detail: 'either chart or chartRef must be set', words }];
}

/** A value that we cannot know may turn out to fit. */
const unlessOpaque = (value: Json, flaw: Flaw | undefined): Flaw[] => (!flaw || isOpaque(value) ? [] : [flaw]);

function mapFlaws(value: Json, { fields, required }: Shape, path: FieldPath, flux: Installation): Flaw[] {
  if (!isObject(value)) return unlessOpaque(value, typeViolationOf(value, 'object', path));
  const absent = required.filter((name) => (value[name] ?? null) === null);
  const wrong = Object.keys(value).flatMap((name): Flaw[] => {
    const item = value[name];
    if (item === null || item === undefined) return [];
    const field = fields.get(name);
    if (field) return fieldFlaws(item, field, [...path, name], flux);
    const meant = suggest(name, [...fields.keys()]);
    const correction = meant && value[meant] === undefined ? ({ type: 'rename', name: meant } as const) : undefined;
    return [{ type: 'unknown', path: [...path, name], detail: meant ?? '', correction, isVersionBound: !meant }];
  });
  return [...absent.map((name) => missing([...path, name])), ...wrong];
}

function fieldFlaws(item: Json, field: Field, path: FieldPath, flux: Installation): Flaw[] {
  const { type, choices, shape } = field;
  if (field.since > 0 && since(flux, field.since) === false) return [tooNew(path, `Flux 2.${field.since}`, flux)];
  if (type === 'duration' && (typeof item !== 'string' || millisecondsOf(item) === undefined))
    return unlessOpaque(item, { type: 'mistyped', path, detail: type });
  const mistyped = typeViolationOf(item, type, path);
  if (mistyped) return unlessOpaque(item, mistyped);
  if (choices && !choices.includes(String(item)))
    return unlessOpaque(item, { ...unsupported(path, item, choices), isVersionBound: true });
  if (shape?.fields.size) {
    if (!Array.isArray(item)) return mapFlaws(item, shape, path, flux);
    return item.flatMap((each, index) => mapFlaws(each, shape, [...path, index], flux));
  }
  if (type !== 'object' || shape) return [];
  return childrenOf(item).flatMap(([key, text]) => typeViolationOf(text ?? '', 'string', [...path, key]) ?? []);
}

function tooNew(path: FieldPath, release: string, flux: Installation): Flaw {
  const words = {
    reason: `${describeFlux(flux)} has no field ${dotted(path)}`,
    label: `new in ${release}`,
    help: `upgrade to ${release} or later, or remove the field`,
  };
  return { type: 'unknown', path, detail: '', words };
}
