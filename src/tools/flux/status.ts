// What Flux writes into the status of its objects.
import type { KubeObject, ObjectRef } from '../../kube/object.ts';
import { type JsonObject, listAt, textAt, valueAt } from '../../repo/json.ts';

/** An entry's id is `namespace_name_group_Kind`, with `__` for a colon in the name. */
export function inventoryOf(object: KubeObject): ObjectRef[] {
  return listAt(object, 'status', 'inventory', 'entries').flatMap((entry) => {
    const [, namespace, name, group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(textAt(entry, 'id') ?? '') ?? [];
    const apiVersion = [group, textAt(entry, 'v') ?? 'v1'].filter(Boolean).join('/');
    return name && kind
      ? { apiVersion, kind, namespace: namespace || undefined, name: name.replaceAll('__', ':') }
      : [];
  });
}

/** The status is about the object as it is now. */
export const isCurrent = (object: JsonObject): boolean =>
  valueAt(object, 'status', 'observedGeneration') === valueAt(object, 'metadata', 'generation');
