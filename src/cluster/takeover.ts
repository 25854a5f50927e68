// Makes the fields of our own client-side apply ours. Otherwise a changed field would conflict, and a removed one stay.

import { plural } from '../base/words.ts';
import { managedFieldsOf, ownsField } from '../kube/managed-fields.ts';
import { LAST_APPLIED } from '../kube/size.ts';
import type { Json } from '../repo/json.ts';
import { type JsonObject, mergeMaps, objectAt, textAt } from '../repo/json.ts';
import { ApiError, hasCode } from './errors.ts';

/**
 * The name that `kubectl apply --server-side` uses. Under any other, kubectl could not apply the same files again
 * without conflicts, and Flux would not clear our fields away when it adopts an object.
 */
export const DEFAULT_FIELD_MANAGER = 'kubectl';

const CLIENT_SIDE_MANAGER = 'kubectl-client-side-apply';

/** The names under which a client-side apply with the same `--field-manager` has written. */
function ownNames(manager: string): string[] {
  return manager === DEFAULT_FIELD_MANAGER ? [manager, CLIENT_SIDE_MANAGER] : [manager];
}

/** The entries of `managedFields` that a client-side apply by this same manager left. */
export function clientSideEntries(live: JsonObject, manager: string): JsonObject[] {
  const updates = managedFieldsOf(live).filter(
    (entry) => entry.operation === 'Update' && !entry.subresource && ownNames(manager).includes(String(entry.manager)),
  );
  const annotators = updates
    .filter((entry) => ownsField(entry, ['metadata', 'annotations', LAST_APPLIED]))
    .map((entry) => entry.manager);
  return updates.filter((entry) => entry.manager === CLIENT_SIDE_MANAGER || annotators.includes(entry.manager));
}

/** The server lets `kubectl` have any field that the last-applied annotation lists, whoever owns the field. */
export function serverWaivesConflicts(live: JsonObject, manager: string): boolean {
  return (
    manager === DEFAULT_FIELD_MANAGER &&
    !!textAt(live, 'metadata', 'annotations', LAST_APPLIED) &&
    managedFieldsOf(live).some((entry) => !entry.subresource && !ownNames(manager).includes(String(entry.manager)))
  );
}

const isConflictWith = (cause: Json, managers: readonly unknown[]): boolean =>
  managers.some((name) => textAt(cause, 'message')?.includes(`with "${name}"`));

/** Whether taking the client-side entries over would settle the whole conflict. */
export function isSettledByTakeover(error: unknown, live: JsonObject, manager: string): boolean {
  const theirs = clientSideEntries(live, manager).map((entry) => entry.manager);
  return hasCode(error, 409) && error.causes.length > 0 && error.causes.every((cause) => isConflictWith(cause, theirs));
}

/** The part of a conflict that is with other managers, if any is. */
export function foreignConflict(error: unknown, manager: string): ApiError | undefined {
  const causes = hasCode(error, 409) ? error.causes.filter((cause) => !isConflictWith(cause, ownNames(manager))) : [];
  if (causes.length === 0) return undefined;
  const fields = causes.map((cause) => `${textAt(cause, 'message')}: ${textAt(cause, 'field')}`).join('; ');
  const message = `Apply failed with ${plural(causes.length, 'conflict')}: ${fields}`;
  return new ApiError(409, { message, details: { causes } });
}

/** A merge patch that hands those entries to `manager`, valid for this version of the object only. */
export function takeoverPatch(live: JsonObject, manager: string): JsonObject | undefined {
  const theirs = clientSideEntries(live, manager);
  if (theirs.length === 0) return undefined;
  const entries = managedFieldsOf(live);
  const ours = entries.filter(
    (entry) => entry.manager === manager && entry.operation === 'Apply' && !entry.subresource,
  );
  const taken = [...ours, ...theirs];
  // Field sets of different API versions cannot be merged.
  const mergeable = taken.filter((entry) => entry.apiVersion === taken[0]?.apiVersion);
  const fieldsV1 = mergeable.map((entry) => withLeavesMarked(objectAt(entry, 'fieldsV1'))).reduce(mergeMaps);
  const merged = { ...taken[0], manager, operation: 'Apply', fieldsV1 };
  const managedFields = [...entries.filter((entry) => !taken.includes(entry)), merged];
  return { metadata: { resourceVersion: textAt(live, 'metadata', 'resourceVersion'), managedFields } };
}

/** An empty map says that the field itself is owned. Spelled out as `.`, that survives a merge with its children. */
function withLeavesMarked(fields: JsonObject): JsonObject {
  const marked = Object.keys(fields).map((key) => {
    const children = objectAt(fields, key);
    if (key === '.') return [key, children];
    return [key, Object.keys(children).length > 0 ? withLeavesMarked(children) : { '.': {} }];
  });
  return Object.fromEntries(marked);
}
