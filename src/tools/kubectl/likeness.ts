// How much two folders build alike.

import { posix } from 'node:path';
import { remember } from '../../base/collections.ts';
import { keyOfManifest, kindAndName, type Manifest } from '../../kube/object.ts';

export type ReadFolder = (folder: string) => readonly Manifest[];
export type Relation = (one: string, other: string) => boolean;
type Keys = (folder: string) => Set<string>;

export interface Likeness {
  /** They build much the same objects, so they would not go onto one cluster. */
  readonly areAlternatives: Relation;
  /** They share neither most of their files nor most of their objects' names. */
  readonly areDistinct: Relation;
  /** The first has a workload of the second, or all of its file names. */
  readonly resembles: Relation;
  rivalOf(folder: string, among: readonly string[]): string | undefined;
}

export function likenessOf(read: ReadFolder): Likeness {
  const keysBy = (key: (manifest: Manifest) => string): Keys => {
    const known = new Map<string, Set<string>>();
    return (folder) => remember(known, folder, () => new Set(read(folder).map(key)));
  };
  const byName = keysBy(({ object }) => kindAndName(object));
  const byFile = keysBy(({ origin }) => origin.file.path);
  const byFileName = keysBy(({ origin }) => posix.basename(origin.file.path));
  const byKey = keysBy(keyOfManifest);
  // Apps in their own namespaces may give their objects the same names.
  const areAlternatives: Relation = (one, other) =>
    overlap(one, other, byName) && (overlap(one, other, byFile) || overlap(one, other, byKey));
  return {
    areAlternatives,
    areDistinct: (one, other) => !overlap(one, other, byFile) && !overlap(one, other, byName),
    resembles: (one, other) =>
      read(one).some(({ object }) => object.apiVersion.startsWith('apps/') && byName(other).has(kindAndName(object))) ||
      (byFileName(other).size > 2 && [...byFileName(other)].every((name) => byFileName(one).has(name))),
    rivalOf: (folder, among) => among.find((other) => other !== folder && areAlternatives(folder, other)),
  };
}

function overlap(one: string, other: string, keysOf: Keys): boolean {
  const [ours, theirs] = [keysOf(one), keysOf(other)];
  return [...ours].filter((each) => theirs.has(each)).length * 2 > Math.max(ours.size, theirs.size);
}
