// The text of coldstart.lock. It is the user's file, so it may have any shape when we read it.

import { isDeepStrictEqual } from 'node:util';
import { remember } from '../../base/collections.ts';
import { ESSENCE_LEVEL } from '../../kube/essence.ts';
import { isKubeObject } from '../../kube/object.ts';
import type { Inspection } from '../../kube/schema/inspection.ts';
import type { Violation } from '../../kube/schema/violation.ts';
import { isObject, type Json, listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { ChartFacts, Knowledge, ObjectFact, Rendering } from '../helm/facts.ts';

/**
 * Raise it when older entries cannot be read, or an older coldstart would drop newer ones. Keeping another field of
 * objects only raises `ESSENCE_LEVEL`. Version 2 adds what `lock --live` records, and a file without that stays at 1.
 */
export const LOCK_VERSION = 2;

export const entryKeyOf = (digest: string): string => digest.slice(0, 32);

/** One release under each set of APIs that it was rendered for. The renderings share their objects. */
export function encodeChart(variants: readonly Knowledge[]): object {
  const objects = new Map<string, number>();
  const positions = (facts: readonly ObjectFact[]): number[] =>
    facts.map((fact) => remember(objects, JSON.stringify(fact), () => objects.size));
  const renderings = variants.map(({ served, rendering }) =>
    rendering.status === 'rendered'
      ? { served, ...rendering, crds: positions(rendering.crds), templates: positions(rendering.templates) }
      : { served, ...rendering },
  );
  const { name, version, asks } = variants[0] ?? {};
  return { name, version, asks, renderings, objects: [...objects.keys()].map((text) => JSON.parse(text)) };
}

export function decodeChart(entry: Json): ChartFacts {
  return { name: textAt(entry, 'name') ?? '', version: textAt(entry, 'version'), asks: textsAt(entry, 'asks') };
}

/** The entry under each set of APIs that it has a rendering for. */
export function decodeVariants(entry: Json): Knowledge[] {
  return listAt(entry, 'renderings').flatMap((each) => {
    const served = textsAt(each, 'served');
    const rendering = decodeRendering(entry, served);
    return rendering ? [{ ...decodeChart(entry), served, rendering }] : [];
  });
}

/** Undefined if the entry has none for these capabilities, or is damaged. */
export function decodeRendering(entry: Json, served: readonly string[]): Rendering | undefined {
  const stored = listAt(entry, 'renderings').find((each) => textsAt(each, 'served').join() === served.join());
  const status = textAt(stored, 'status');
  const message = textAt(stored, 'message') ?? '';
  if (status === 'failed') {
    const [line, postRenderer] = [numberAt(stored, 'line'), numberAt(stored, 'postRenderer')];
    return { status, message, file: textAt(stored, 'file'), line, postRenderer };
  }
  const [crds, templates] = [factsAt(entry, stored, 'crds'), factsAt(entry, stored, 'templates')];
  if (status !== 'rendered' || !crds || !templates) return undefined;
  const capabilityOf = (each: Json): string => textAt(each, 'capability') ?? '';
  return {
    status,
    crds,
    templates,
    gated: listAt(stored, 'gated').map((each) => ({
      capability: capabilityOf(each),
      templates: listAt(each, 'templates').filter((position) => typeof position === 'number'),
    })),
    requires: listAt(stored, 'requires').map((each) => ({
      capability: capabilityOf(each),
      kind: textAt(each, 'kind'),
      message: textAt(each, 'message') ?? '',
    })),
    switchedOff: listAt(stored, 'switchedOff').map((each) => ({
      path: textsAt(each, 'path'),
      kinds: textsAt(each, 'kinds'),
    })),
    doubt: textAt(stored, 'doubt'),
    recordBytes: numberAt(stored, 'recordBytes'),
    essence: numberAt(stored, 'essence'),
  };
}

function factsAt(entry: Json, rendering: Json | undefined, key: string): ObjectFact[] | undefined {
  const positions = valueAt(rendering, key);
  if (!Array.isArray(positions)) return undefined;
  const facts = positions.flatMap((position) => {
    const fact = valueAt(entry, 'objects', String(position));
    const object = valueAt(fact, 'object');
    return isKubeObject(object)
      ? [
          {
            object,
            file: textAt(fact, 'file'),
            appliedBytes: numberAt(fact, 'appliedBytes'),
            inspection: inspectionOf(fact),
            doubt: textAt(fact, 'doubt'),
          },
        ]
      : [];
  });
  return facts.length === positions.length ? facts : undefined;
}

function inspectionOf(fact: Json | undefined): Inspection | undefined {
  const stored = valueAt(fact, 'inspection');
  if (!isObject(stored)) return undefined;
  const { violations, schemas, fields } = stored;
  const isViolation = (each: Json): boolean =>
    !!textAt(each, 'type') && textAt(each, 'detail') !== undefined && Array.isArray(valueAt(each, 'path'));
  return {
    violations: violations ? (listAt(violations).filter(isViolation) as unknown as Violation[]) : undefined,
    schemas: schemas ? { rows: listAt(schemas, 'rows'), versions: objectAt(schemas, 'versions') } : undefined,
    fields: isObject(fields) ? fields : undefined,
  };
}

function numberAt(value: Json | undefined, key: string): number | undefined {
  const field = valueAt(value, key);
  return typeof field === 'number' ? field : undefined;
}

/** JSON with one line for each object, rendering or file, so that a diff shows which of them changed. */
export function print(value: unknown, indent = ''): string {
  const entries =
    isObject(value) || Array.isArray(value) ? Object.entries(value).filter(([, each]) => each !== undefined) : [];
  if (entries.length === 0 || indent.length >= 8) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const lines = entries.map(
    ([key, each]) => `${indent}  ${isList ? '' : `${JSON.stringify(key)}: `}${print(each, `${indent}  `)}`,
  );
  return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}

/** Whether two lock files differ only in the objects of releases that were locked when fewer fields were kept. */
export function onlyAddsDetail(written: string, fresh: string): boolean {
  const isEarlier = (entry: Json | undefined): boolean =>
    listAt(entry, 'renderings').some((each) => (numberAt(each, 'essence') ?? 1) < ESSENCE_LEVEL);
  // The doubt tells an entry that may still hold a Secret's value.
  const identityOf = (entry: Json): Json => ({
    ...objectAt(entry),
    objects: null,
    renderings: listAt(entry, 'renderings').map((each) => [
      textsAt(each, 'served'),
      textAt(each, 'status') ?? null,
      textAt(each, 'doubt') ?? null,
    ]),
  });
  try {
    const [old, now]: Json[] = [JSON.parse(written), JSON.parse(fresh)];
    const earlier = listAt(old, 'charts').map(isEarlier);
    const [left, right] = [old, now].map((content) => ({
      ...objectAt(content),
      charts: listAt(content, 'charts').map((entry, index) => (earlier[index] ? identityOf(entry) : entry)),
    }));
    return isDeepStrictEqual(left, right);
  } catch {
    return false;
  }
}
