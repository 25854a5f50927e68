import { LIMITS, LimitError } from '../../base/limits.ts';
import { describe, type KubeObject, originOf, refOf } from '../../kube/object.ts';
import { scalarsIn } from '../../kube/secret-paths.ts';
import { type FieldPath, isObject, type Json, listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import { below, type Origin } from '../../repo/source-file.ts';
import type { Accumulation } from './accumulation.ts';
import { withField } from './edits.ts';
import { findField, findTargetFields, splitFieldPath } from './field-paths.ts';
import { type Entry, itemsIn, readSettings } from './kustomization.ts';
import type { PatchContext } from './patches.ts';
import { type Identity, isOfKind, printedKind, type Resource, textOf } from './resource.ts';
import type { FilledSlot } from './resource-list.ts';
import { candidatesFor, matcherOf, type Selector } from './selector.ts';
import { decode, REPLACEMENT } from './shapes.ts';
import { checkSize } from './size.ts';
import { scalarText, unquotedValue } from './spelling.ts';
import { decline, fail, Unseen } from './stop.ts';

/** A value to copy, and for a scalar its text. */
interface Source extends Entry<Json> {
  readonly text?: string;
}

export function applyReplacements(context: PatchContext, entries: readonly Entry[]): void {
  for (const replacement of entries.flatMap((entry) => expand(context, entry))) replace(context.into, replacement);
}

function expand(context: PatchContext, entry: Entry): Entry[] {
  const path = textAt(entry.value, 'path');
  if (!path) return [entry];
  if (entry.value.source || entry.value.targets) decline('a replacement with both a path and a source', entry.origin);
  const file = context.load({ value: path, origin: below(entry.origin, 'path') });
  if (!file) return [];
  const { value, origin } = readSettings(file, 'error converting YAML to JSON');
  const items = Array.isArray(value)
    ? value.map((item, index) => ({ item, at: below(origin, index) }))
    : [{ item: value, at: origin }];
  return items.map(({ item, at }) => ({ value: objectAt(decode(item, REPLACEMENT, at, true)), origin: at }));
}

/** Unlike patches, replacements take the present namespace as it is written. */
function identities({ object, previous = [] }: Resource): Identity[] {
  return [{ kind: object.kind, name: object.metadata.name, namespace: textOf(object.metadata.namespace) }, ...previous];
}

function replace(into: Accumulation, replacement: Entry): void {
  const { value, origin } = replacement;
  const targets = itemsIn(replacement, 'targets');
  if (targets.length === 0 || (value.source === undefined && value.sourceValue === undefined)) {
    const toolError = 'replacements must specify a source and at least one target';
    fail(origin, 'a replacement needs a source and a target', toolError);
  }
  const source = sourceOf(into, replacement);
  for (const target of targets) {
    for (const slot of selected(into, target)) {
      if (!source) throw new Unseen(`a replacement in ${origin.file.path} copies from something that is unseen`);
      into.resources.set(slot, copyInto(slot.resource, source, target));
    }
  }
}

function sourcesFor({ resources }: Accumulation, selector: Selector): FilledSlot[] {
  return (selector.name ? resources.named(selector.name) : resources.slots()).filter(({ resource }) =>
    identities(resource).some(
      ({ kind, name, namespace }) =>
        isOfKind(resource.object.apiVersion, kind, selector) &&
        (!selector.name || selector.name === name) &&
        (!selector.namespace || selector.namespace === (namespace || 'default')),
    ),
  );
}

function sourceOf(into: Accumulation, { value, origin }: Entry): Source | undefined {
  const literal = textAt(value, 'sourceValue');
  if (literal !== undefined && value.source) decline('a replacement with two sources', origin);
  if (literal !== undefined) return { value: literal, text: literal, origin: below(origin, 'sourceValue') };
  const selector: Selector = objectAt(value, 'source');
  const at = below(origin, 'source');
  const [found, another] = sourcesFor(into, selector);
  const id = `${printedKind(selector)}/${selector.name || '[noName]'}.${selector.namespace || '[noNs]'}`;
  if (another) fail(at, 'this source matches several objects', `multiple matches for selector ${id}`);
  if (!found && into.incomplete) return undefined;
  if (!found) fail(at, 'this source matches nothing in the build', `nothing selected by ${id}`);
  const { resource } = found;
  const fieldPath = textAt(selector, 'fieldPath') || 'metadata.name';
  const path = findField(resource.object, splitFieldPath(fieldPath));
  const field = (path && valueAt(resource.object, ...path)) ?? null;
  if (!path || field === null || (typeof field === 'object' && Object.keys(field).length === 0)) {
    if (resource.partial) return undefined;
    const toolError = `fieldPath \`${fieldPath}\` is missing for replacement source ${id}`;
    fail(below(at, 'fieldPath'), `${describe(refOf(resource.object))} has no ${fieldPath}`, toolError);
  }
  return sourceAt(into, resource, path, { value: objectAt(value, 'source'), origin: at });
}

function sourceAt(into: Accumulation, resource: Resource, path: FieldPath, entry: Entry): Source {
  const { value: selector, origin: at } = entry;
  const field = valueAt(resource.object, ...path) ?? null;
  const source = { value: field, origin: originOf(resource, ...path) };
  const delimiter = textAt(selector, 'options', 'delimiter');
  if (typeof field === 'object') for (const [inner, text] of scalarsIn(field, path)) into.copies(resource, inner, text);
  if (typeof field === 'object') return delimiter ? decline('a delimiter for a map or a list', at) : source;
  const whole = scalarText(resource, path);
  const index = Number(valueAt(selector, 'options', 'index') ?? 0);
  const text = delimiter ? partsOf(whole, delimiter, at)[index] : whole;
  if (text === undefined)
    fail(at, `the value has no part ${index}`, `options.index ${index} is out of bounds for value`);
  into.copies(resource, path, text);
  return { ...source, value: delimiter ? text : field, text };
}

function selected(into: Accumulation, { value, origin }: Entry): FilledSlot[] {
  if (!isObject(value.select)) fail(origin, 'this target needs a select', 'target must specify resources to select');
  const select = matcherOf(value.select);
  const rejects = (listAt(value, 'reject') as Selector[]).map((each) => [each, matcherOf(each)] as const);
  return candidatesFor(into.resources, value.select).filter(({ resource }) => {
    const names = (matcher: typeof select): boolean =>
      identities(resource).some(
        ({ kind, name, namespace }) =>
          matcher.kind(resource.object.apiVersion, kind) && matcher.name(name) && matcher.namespace(namespace),
      );
    const rejected = ([{ labelSelector, annotationSelector, ...id }, matcher]: (typeof rejects)[number]): boolean =>
      (!!(labelSelector || annotationSelector) && matcher.marks(resource)) ||
      (Object.values(id).some(Boolean) && names(matcher));
    return select.marks(resource) && names(select) && !rejects.some(rejected);
  });
}

function copyInto(resource: Resource, source: Source, target: Entry): Resource {
  const written = textsAt(target.value, 'fieldPaths');
  const create = valueAt(target.value, 'options', 'create') === true;
  const [verb, help] = create ? ['find or create'] : ['find', 'set options.create to add it'];
  let result = resource;
  for (const [index, fieldPath] of (written.length > 0 ? written : ['metadata.name']).entries()) {
    const origin = below(target.origin, 'fieldPaths', index);
    const { object, paths } = findTargetFields(result, splitFieldPath(fieldPath), create);
    if (paths.length === 0 && !resource.partial) {
      const message = `${describe(refOf(resource.object))} has no ${fieldPath}`;
      fail(origin, message, `unable to ${verb} field "${fieldPath}" in replacement target`, help, 500);
    }
    result = { ...result, object: object as KubeObject };
    for (const path of paths) {
      const writer = valueAt(target.value, 'options', 'delimiter') ? origin : source.origin;
      result = withField(result, path, newValue(result, path, source, target), writer);
      if (source.text === undefined || source.text.length > 1000)
        checkSize(result.object, `a replacement in ${origin.file.path}`);
    }
  }
  return result;
}

/** A scalar keeps its type and only takes the text. A new one gets whatever type its text has. */
function newValue(resource: Resource, path: FieldPath, source: Source, { value: target, origin }: Entry): Json {
  const old = valueAt(resource.object, ...path);
  const delimiter = textAt(target, 'options', 'delimiter');
  const replacesWhole = old === undefined ? source.text === undefined : typeof old === 'object' && old !== null;
  if (replacesWhole) return delimiter ? decline('a delimiter for a map or a list', origin) : source.value;
  let text = source.text ?? '';
  if (delimiter) {
    const parts = partsOf(old === undefined ? '' : scalarText(resource, path), delimiter, origin);
    const index = Number(valueAt(target, 'options', 'index') ?? 0);
    text = (index < 0 ? [text, ...parts] : parts.toSpliced(index, 1, text)).join(delimiter);
  }
  // Annotations are made text in the end, as they are written here.
  if (typeof old === 'string' || (path.length === 3 && path[1] === 'annotations')) return text;
  const value = unquotedValue(text);
  const sameType = typeof value === typeof old && Number.isInteger(value) === Number.isInteger(old) && old !== null;
  return old === undefined || sameType ? value : decline('a replacement that changes the type of a field', origin);
}

function partsOf(text: string, delimiter: string, { file }: Origin): string[] {
  const parts = text.split(delimiter, LIMITS.expandedValues + 1);
  if (parts.length > LIMITS.expandedValues) throw new LimitError(`a replacement in ${file.path}`, 'expandedValues');
  return parts;
}
