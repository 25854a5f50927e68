// A state file's YAML with the place of every node, followed through anchors and merge keys.

import { remember } from '../../base/collections.ts';
import type { YamlNode } from '../../repo/go-yaml/nodes.ts';
import { entriesWithMerges, readNodes, withoutAlias } from '../../repo/go-yaml/nodes.ts';
import { resolvePlain } from '../../repo/go-yaml/resolve.ts';
import { type Json, valueAt } from '../../repo/json.ts';
import { below, type Origin } from '../../repo/source-file.ts';
import type { YamlDocument } from '../../repo/yaml.ts';

export type Fields = ReadonlyMap<string, StateNode>;

export interface StateNode {
  readonly value: Json;
  readonly origin: Origin;
  /** A scalar as written, which is what Go puts in a text field: `version: 1.10` is not 1.1. Else ''. */
  readonly text: string;
  readonly fields: Fields;
  readonly items: readonly StateNode[];
}

export const NO_FIELDS: Fields = new Map();

/** `place` turns an offset in the document's text into an origin, for text that is not in a file as it stands. */
export function nodeOf(document: YamlDocument, top: Origin, place?: (offset: number) => Origin): StateNode {
  const built = new Map<YamlNode, StateNode>();

  const build = (written: YamlNode, value: Json, origin: Origin): StateNode => {
    const node = withoutAlias(written);
    if (node.type !== 'map' && node.type !== 'list') {
      return { value, origin, text: value === null ? '' : node.text, fields: NO_FIELDS, items: [] };
    }
    const at = (key: string | number, { offset }: YamlNode): Origin => place?.(offset) ?? below(origin, key);
    const child = (key: string | number, each: YamlNode): StateNode =>
      build(each, valueAt(value, key) ?? null, at(key, each));
    const fieldsOfMerged = (merged: YamlNode): Fields => build(merged, value, at('<<', merged)).fields;
    return remember(built, node, () =>
      node.type === 'list'
        ? { value, origin, text: '', fields: NO_FIELDS, items: node.children.map((item, index) => child(index, item)) }
        : { value, origin, text: '', fields: entriesWithMerges(node, child, fieldsOfMerged), items: [] },
    );
  };
  return build(readNodes(document.text, 'kustomize'), document.value, top);
}

export function textOf(fields: Fields, key: string): string {
  return fields.get(key)?.text ?? '';
}

export function fieldsOf(fields: Fields, key: string): Fields {
  return fields.get(key)?.fields ?? NO_FIELDS;
}

export function itemsOf(fields: Fields, key: string): readonly StateNode[] {
  return fields.get(key)?.items ?? [];
}

/** Go reads the YAML 1.1 words too where it expects a boolean. */
export function booleanOf(text: string): boolean | undefined {
  const value = resolvePlain(text, 'kubectl');
  return typeof value === 'boolean' ? value : undefined;
}

/**
 * Merges states, or releases, as Helmfile does with the mergo library: an empty value, `false` included, replaces
 * nothing. Lists are joined for bases and inheritance, but replaced from one part of a file to the next.
 */
export function mergeFields(base: Fields, over: Fields, lists: 'join' | 'replace'): Fields {
  const merged = new Map(base);
  for (const [key, node] of over) {
    const under = base.get(key);
    if (!under || under.value === null) merged.set(key, node);
    else if (node.items.length > 0) {
      merged.set(key, lists === 'join' ? { ...node, items: [...under.items, ...node.items] } : node);
    } else if (node.fields.size > 0) {
      const deep = key === 'helmDefaults';
      const fields = deep ? mergeFields(under.fields, node.fields, lists) : new Map([...under.fields, ...node.fields]);
      merged.set(key, { ...node, fields });
    } else if (node.text && node.value !== false && node.value !== 0) merged.set(key, node);
  }
  return merged;
}
