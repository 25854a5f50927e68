// What `audit` keeps of one object on the cluster. No Secret's value and no annotation's is among it.

import { reconciliationOf, resourceEntryOf, SEALED_RESOURCES } from '../../catalog/entries.ts';
import { hasSystemMark, isSystemMade, madeFor } from '../../catalog/makers.ts';
import { claimsMadeFor } from '../../kube/claims.ts';
import { conditionIn } from '../../kube/conditions.ts';
import type { KubeObject, ObjectRef } from '../../kube/object.ts';
import { groupKind, hasHookAnnotation, labelOf, refOf } from '../../kube/object.ts';
import type { EngineName } from '../../repo/config.ts';
import type { JsonObject } from '../../repo/json.ts';
import { listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import { releaseRef } from '../../tools/helm/install/command-line.ts';
import { TOOLS } from '../../tools/index.ts';
import type { UnitContents } from '../../tools/traces.ts';
import type { LiveValue } from './live-values.ts';
import type { Selection, Use } from './uses.ts';
import { programsOf, scriptWordsOf, selectionsOf, usesOf } from './uses.ts';
import type { Writers } from './writers.ts';
import { writersOf } from './writers.ts';

export interface LiveObject extends Writers {
  readonly ref: ObjectRef;
  readonly uid: string;
  /** The uids of its owners, with the controlling one first. */
  readonly owners: readonly string[];
  /** The unit or resource that its labels or annotations say it was made for. */
  readonly mark?: ObjectRef;
  /** For a unit or a release, what it applies. */
  readonly contents?: UnitContents;
  /** For a release, the name of its chart. */
  readonly chart?: string;
  /** For a release, the values that it was given. */
  readonly values?: readonly LiveValue[];
  /** What a controller creates for it, with or without an owner reference. */
  readonly products: readonly ObjectRef[];
  /** The Secrets that it needs in order to fetch or decrypt anything. */
  readonly keys: readonly ObjectRef[];
  /** The engine whose installation it belongs to. */
  readonly engine?: EngineName;
  readonly isSystemMade: boolean;
  /** It is marked as the platform's. If a person's program created it, it may be a copy. */
  readonly hasSystemMark: boolean;
  /** A tool runs it around an install, and does not track it. */
  readonly isHook: boolean;
  /** It has run to its end, or is being deleted. */
  readonly isOver: boolean;
  readonly labels: JsonObject;
  readonly uses: readonly Use[];
  readonly selections: readonly Selection[];
  readonly scriptWords: readonly string[];
  readonly programs: readonly string[];
  /** For a claim or a volume. */
  readonly storage?: { readonly phase?: string; readonly size?: string; readonly source?: string };
}

const TRACES = TOOLS.flatMap(({ name, traces }) => (traces ? { name, ...traces } : []));
const NO_LABELS: JsonObject = {};

export function liveObjectOf(object: KubeObject): LiveObject {
  const { metadata } = object;
  const writers = writersOf(object);
  const owners = listAt(metadata, 'ownerReferences')
    .toSorted((left, right) => Number(!!valueAt(right, 'controller')) - Number(!!valueAt(left, 'controller')))
    .flatMap((owner) => textAt(owner, 'uid') ?? []);
  const uses = usesOf(object);
  const entry = resourceEntryOf(object);
  const isMarked = hasSystemMark(object);
  const marks = [...TRACES.map((each) => each.markOf?.(object, writers.managers)), madeFor(object)];
  return {
    ...writers,
    ref: refOf(object),
    uid: textAt(metadata, 'uid') ?? '',
    owners,
    mark: marks.find(Boolean),
    contents: TRACES.map((each) => each.contentsOf?.(object)).find(Boolean),
    products: [
      ...(reconciliationOf(object)?.creates.map(refOf) ?? []),
      ...releasesInstalledBy(object),
      ...claimsMadeFor(object).map(({ claim }) => refOf(claim)),
    ],
    keys: [
      ...TRACES.flatMap((each) => each.keysOf?.(object) ?? []),
      ...(entry.secretStore ? uses.filter(({ kind }) => kind === 'Secret') : []).map(secretRef),
      ...(SEALED_RESOURCES.some(([, { label }]) => labelOf(object, label)) ? [refOf(object)] : []),
    ],
    engine: TRACES.find((each) => each.isOwn?.(object))?.name,
    isSystemMade:
      isSystemMade(object, writers.creator?.manager) ||
      (isMarked && (writers.creator?.type ?? 'program') === 'program'),
    hasSystemMark: isMarked,
    isHook: hasHookAnnotation(object),
    isOver: !!metadata.deletionTimestamp || hasFinished(object),
    labels: writers.handFields.length > 0 ? objectAt(metadata, 'labels') : NO_LABELS,
    uses,
    selections: selectionsOf(object),
    scriptWords: scriptWordsOf(object),
    programs: owners.length > 0 && object.kind === 'Pod' ? [] : programsOf(object),
    storage: storageOf(object),
  };
}

const secretRef = ({ namespace, name }: Use): ObjectRef => ({ apiVersion: 'v1', kind: 'Secret', namespace, name });

function hasFinished(object: KubeObject): boolean {
  if (object.kind === 'Pod') return /^(Succeeded|Failed)$/.test(textAt(object, 'status', 'phase') ?? '');
  return object.kind === 'Job' && ['Complete', 'Failed'].some((type) => conditionIn(object, type, 'True'));
}

function releasesInstalledBy(object: KubeObject): ObjectRef[] {
  const release = resourceEntryOf(object).release?.(object);
  return release ? [releaseRef(release.namespace, release.name)] : [];
}

function storageOf(object: KubeObject): LiveObject['storage'] {
  if (!/^PersistentVolume(Claim)?$/.test(groupKind(object))) return undefined;
  const { spec, status } = object;
  return {
    phase: textAt(status, 'phase'),
    size: textAt(status, 'capacity', 'storage') ?? textAt(spec, 'capacity', 'storage'),
    source: textAt(spec, 'dataSourceRef', 'kind') ?? textAt(spec, 'dataSource', 'kind'),
  };
}
