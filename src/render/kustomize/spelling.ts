// Kustomize edits YAML nodes, so a few results depend on how a scalar was written: `1.0` or `1`, quoted or not,
// `null` or nothing. Parsed values have forgotten that, so those rare steps read the document again.

import { remember } from '../../base/collections.ts';
import { ifPossible } from '../../base/errors.ts';
import { originOf } from '../../kube/object.ts';
import type { YamlNode } from '../../repo/go-yaml/nodes.ts';
import { entriesWithMerges, readNodes, withoutAlias } from '../../repo/go-yaml/nodes.ts';
import { resolvePlain, timestampOf } from '../../repo/go-yaml/resolve.ts';
import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import type { YamlDocument } from '../../repo/yaml.ts';
import { type Resource, textOf } from './resource.ts';

export interface Spelling {
  readonly text: string;
  readonly quoted: boolean;
}

const written = new WeakMap<YamlDocument, Map<string, YamlNode | undefined>>();

function nodesOf(document: YamlDocument, text: string): YamlNode | undefined {
  const texts = remember(written, document, () => new Map());
  return remember(texts, text, () => ifPossible(() => readNodes(text, 'kustomize')));
}

function writtenAt({ document, path = [] }: Origin): Spelling | undefined {
  if (!document) return undefined;
  let node = nodesOf(document, document.text);
  for (const key of path) {
    // A scalar on the way holds YAML of its own, such as an inline patch.
    const parent = node?.text ? nodesOf(document, node.text) : node;
    node = parent && childOf(parent, key);
  }
  if (!node || node.type === 'map' || node.type === 'list') return undefined;
  return { text: node.text, quoted: node.type !== 'plain' || node.tag === '!!str' };
}

const indexes = new WeakMap<YamlNode, Map<string, YamlNode>>();

function childOf(parent: YamlNode, key: string | number): YamlNode | undefined {
  const child = parent.type === 'list' ? parent.children[Number(key)] : entriesOf(parent).get(String(key));
  return child && withoutAlias(child);
}

function entriesOf(map: YamlNode): Map<string, YamlNode> {
  return remember(indexes, map, () => entriesWithMerges(map, (_, node) => node, entriesOf));
}

/** What a text means when it is written without quotes. */
export function unquotedValue(text: string): Json {
  const value = resolvePlain(text, 'kustomize');
  return typeof value === 'number' && !Number.isFinite(value) ? text : value;
}

function usualSpelling(value: Json | undefined): Spelling {
  if (typeof value !== 'string') return { text: value === null ? 'null' : textOf(value), quoted: false };
  const ambiguous =
    value.includes('\n') || typeof resolvePlain(value, 'kubectl') === 'boolean' || unquotedValue(value) !== value;
  return { text: value, quoted: ambiguous };
}

/** How `value`, which was read at `origin`, is written there. */
export function spellingAt(origin: Origin, value: Json | undefined): Spelling {
  const found = writtenAt(origin);
  const fits = found && (found.quoted ? found.text : unquotedValue(found.text)) === value;
  return fits ? found : usualSpelling(value);
}

export function spellingOf(resource: Resource, path: FieldPath): Spelling {
  const value = valueAt(resource.object, ...path);
  return resource.respelled ? usualSpelling(value) : spellingAt(originOf(resource, ...path), value);
}

/** Whether a value is sure to be written as it reads. Dates and times are not: parsing normalises them. */
function isPlainText(value: Json | undefined): value is string {
  return typeof value === 'string' && timestampOf(value) === undefined;
}

/** The text of the scalar at a path, as Kustomize holds it. */
export function scalarText(resource: Resource, path: FieldPath): string {
  const value = valueAt(resource.object, ...path);
  return isPlainText(value) ? value : spellingOf(resource, path).text;
}

/** A map with every value as text, which is how Kustomize reads labels, annotations and generator data. */
export function textMap(resource: Resource, ...path: FieldPath): Record<string, string> {
  const map = valueAt(resource.object, ...path);
  if (!isObject(map)) return {};
  if (Object.values(map).every(isPlainText)) return map as Record<string, string>;
  const keys = Object.keys(map).filter((key) => map[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, scalarText(resource, [...path, key])]));
}

/** Rewrites labels or annotations as Kustomize does whenever it sets them: all text, and left out when empty. */
export function withTextMap(resource: Resource, field: 'labels' | 'annotations'): Resource {
  const { [field]: before, ...others } = resource.object.metadata;
  if (before === undefined) return resource;
  const after = textMap(resource, 'metadata', field);
  const empty = Object.keys(after).length === 0;
  if (after === before && !empty) return resource;
  const metadata: JsonObject = empty ? others : { ...resource.object.metadata, [field]: after };
  return { ...resource, object: { ...resource.object, metadata } as Resource['object'] };
}
