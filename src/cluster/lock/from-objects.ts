// What a chart put on a cluster, from the objects themselves, under an engine that keeps no record of a release.

import { uniqueBy } from '../../base/collections.ts';
import { ifPossible } from '../../base/errors.ts';
import { managedFieldsOf, ownedPart } from '../../kube/managed-fields.ts';
import type { KubeObject } from '../../kube/object.ts';
import { annotationOf, keyOf } from '../../kube/object.ts';
import { secretValuesIn } from '../../kube/schema/inspect.ts';
import { LAST_APPLIED } from '../../kube/size.ts';
import type { Json } from '../../repo/json.ts';
import { objectAt, textAt, valueAt } from '../../repo/json.ts';
import type { ChartInstallation } from '../../tools/live.ts';
import type { LiveObjects } from '../live-objects.ts';
import type { Installed } from './storable.ts';
import { NotRecorded } from './storable.ts';

type Applied = NonNullable<ChartInstallation['applied']>;

/** @param others The keys of the objects that the unit's other sources give. Throws NotRecorded. */
export async function installedAsObjects(
  applied: Applied,
  others: ReadonlySet<string>,
  objects: LiveObjects,
): Promise<Installed> {
  const refs = uniqueBy([...applied.objects, ...applied.hooks], keyOf).filter(
    (ref) => !others.has(keyOf(ref)) && !others.has(keyOf({ ...ref, namespace: undefined })),
  );
  const found = await Promise.all(refs.map((ref) => objects.get(ref)));
  const unread = refs.find((_, index) => found[index] === 'unread');
  if (unread) throw new NotRecorded(`its ${unread.kind} objects cannot be read`);
  const gone = refs.find((_, index) => found[index] === 'absent');
  const live = found.filter((each) => typeof each !== 'string');
  // A controller may have filled in a Secret that the chart left empty.
  const filledIn = secretValuesIn(live).filter((value) => !refs.some(({ name }) => name.includes(value)));
  return {
    version: applied.version,
    crds: [],
    templates: live.map((object) => asApplied(object, applied)),
    secrets: filledIn,
    mayBeGated: () => true,
    doubt: gone && `its ${gone.kind} ${gone.name} had been deleted when it was recorded`,
  };
}

/** Without the defaults, and what controllers and people have added. */
function asApplied(live: KubeObject, { manager, ownAnnotations }: Applied): KubeObject {
  const { apiVersion, kind, metadata } = live;
  const entries = managedFieldsOf(live).filter((each) => textAt(each, 'manager') === manager);
  const owned = entries.find((each) => textAt(each, 'operation') === 'Apply') ?? entries[0];
  const sent =
    (textAt(owned, 'operation') !== 'Apply' && lastApplied(live)) ||
    (owned && ownedPart(live, objectAt(owned, 'fieldsV1')));
  const { status: _status, operation: _operation, ...fields } = objectAt(sent || live);
  const annotations = Object.entries(objectAt(fields, 'metadata', 'annotations')).filter(
    ([key]) => key !== LAST_APPLIED && !ownAnnotations.includes(key),
  );
  const labels = valueAt(fields, 'metadata', 'labels');
  const version = textAt(fields, 'apiVersion') ?? textAt(owned, 'apiVersion') ?? apiVersion;
  return {
    ...fields,
    apiVersion: version,
    kind,
    metadata: {
      name: metadata.name,
      namespace: metadata.namespace,
      labels,
      annotations: Object.fromEntries(annotations),
    },
  };
}

function lastApplied(live: KubeObject): Json | undefined {
  return ifPossible(() => JSON.parse(annotationOf(live, LAST_APPLIED) ?? ''));
}
