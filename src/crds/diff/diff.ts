// The result of `crds diff`, as `--format json` prints it.

import { groupBy, uniqueBy } from '../../base/collections.ts';
import { groupDefinedBy } from '../../kube/crd.ts';
import { differencesIn } from '../../kube/crd-diff/compare.ts';
import { type ChangeType, fieldOf, hits } from '../../kube/crd-diff/difference.ts';
import { groupKind, type KubeObject, type Manifest, type ObjectRef, refOf } from '../../kube/object.ts';
import { textAt } from '../../repo/json.ts';
import { type Location, ownLocation } from '../../repo/locate.ts';
import { byteOrder } from '../../repo/tree.ts';

export interface CrdChange {
  readonly crd: string;
  readonly kind: string;
  readonly version?: string;
  /** Such as `spec.ports[*].name`. */
  readonly field?: string;
  readonly type: ChangeType;
  readonly breaking: boolean;
  readonly message: string;
  /** The resources of the repository that a breaking change hits. */
  readonly affected: readonly (ObjectRef & { readonly location?: Location })[];
}

export interface CrdDiff {
  readonly schemaVersion: 1;
  readonly from: string;
  readonly to: string;
  /** How many CRDs either side has. */
  readonly compared: number;
  readonly changes: readonly CrdChange[];
}

export interface Side {
  readonly title: string;
  readonly crds: readonly KubeObject[];
}

/** `resources` is asked only if something breaks. */
export async function diffCrds(
  from: Side,
  to: Side,
  resources: () => Promise<readonly Manifest[]> = async () => [],
): Promise<CrdDiff> {
  const [before, after] = [byName(from), byName(to)];
  const names = [...new Set([...before.keys(), ...after.keys()])].sort(byteOrder);
  const found = names.flatMap((name) => {
    const crd = before.get(name) ?? after.get(name);
    const [group, kind = ''] = [groupDefinedBy(crd), textAt(crd, 'spec', 'names', 'kind')];
    return differencesIn(before.get(name), after.get(name)).map((difference) => ({ name, group, kind, difference }));
  });
  const isBreaking = found.some(({ difference }) => difference.breaking);
  const byKind = groupBy(isBreaking ? await resources() : [], ({ object }) => groupKind(object));
  const changes = found.map(({ name, group, kind, difference }): CrdChange => {
    const { version, type, breaking, message } = difference;
    const hit = breaking ? (byKind.get(`${group}/${kind}`) ?? []).filter(({ object }) => hits(difference, object)) : [];
    const places = hit.map(({ object, origin }) => ({
      ...refOf(object),
      location: ownLocation(origin),
    }));
    const field = fieldOf(difference);
    const affected = uniqueBy(places, (place) => JSON.stringify(place));
    return { crd: name, kind, version, field, type, breaking, message, affected };
  });
  return { schemaVersion: 1, from: from.title, to: to.title, compared: names.length, changes };
}

function byName({ crds }: Side): Map<string, KubeObject> {
  return new Map(crds.map((crd) => [crd.metadata.name, crd]));
}
