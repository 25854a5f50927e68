// Keeps `Manifest.edits` true while a build changes an object.

import { addTo } from '../../base/collections.ts';
import { type FieldEdit, type KubeObject, originOf } from '../../kube/object.ts';
import { type FieldPath, isObject, type Json, pathStartsWith, withValue } from '../../repo/json.ts';
import { below, type Origin } from '../../repo/source-file.ts';
import { type Resource, textOf } from './resource.ts';
import { decline } from './stop.ts';

/** Records that `origin` wrote the field, and forgets who wrote it or its parts before. */
export function withEdit(resource: Resource, path: FieldPath, origin: Origin): Resource {
  const others = resource.edits?.filter((edit) => !pathStartsWith(edit.path, path)) ?? [];
  return { ...resource, edits: [...others, { path, origin }] };
}

export function withField(resource: Resource, path: FieldPath, value: Json, origin: Origin): Resource {
  return withEdit(withObject(resource, withValue(resource.object, path, value), origin), path, origin);
}

export const NAMELESS = 'a change that leaves an object without a kind or a name';

/** `cause` made the change, which must leave an object that has a kind and a name. */
export function withObject(resource: Resource, value: Json | undefined, cause?: Origin): Resource {
  if (value === resource.object) return resource;
  const named = isObject(value) && isObject(value.metadata) && typeof value.metadata.name === 'string';
  if (!named || !textOf(value.kind) || typeof value.kind !== 'string' || typeof value.apiVersion !== 'string') {
    decline(NAMELESS, cause);
  }
  return { ...resource, object: value as KubeObject };
}

/** Follows the items of a list to their new places. `sources` has, for each item, the index that it had before. */
export function withItemsMoved(
  resource: Resource,
  list: FieldPath,
  sources: readonly (number | undefined)[],
): Resource {
  if (sources.every((source, index) => source === undefined || source === index)) return resource;
  const edits: FieldEdit[] = [];
  const byItem = new Map<unknown, FieldEdit[]>();
  for (const edit of resource.edits ?? []) {
    if (edit.path.length <= list.length || !pathStartsWith(edit.path, list)) edits.push(edit);
    else addTo(byItem, edit.path[list.length], edit);
  }
  const listOrigin = originOf(resource, ...list);
  for (const [index, source] of sources.entries()) {
    if (source === undefined) continue;
    const own = byItem.get(source) ?? [];
    const placed = source === index || own[0]?.path.length === list.length + 1;
    if (!placed) edits.push({ path: [...list, index], origin: below(listOrigin, source) });
    for (const { path, origin } of own) edits.push({ path: path.with(list.length, index), origin });
  }
  return { ...resource, edits };
}
