// Whether the cluster has what the repository writes.

import { textsBetween } from '../../base/words.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { scalarsIn } from '../../kube/secret-paths.ts';
import { knownPartsOf } from '../../render/placeholders.ts';
import type { FieldPath, Json } from '../../repo/json.ts';
import { childrenOf, isObject, valueAt } from '../../repo/json.ts';

export interface Comparison {
  /** The first field in which they differ. */
  readonly differsAt?: FieldPath;
  /** What the cluster has where the repository has a value that we cannot know. It may be a Secret's. */
  readonly unknowns: string[];
}

const isNothing = (value: Json | undefined): boolean =>
  value === undefined || value === null || (isObject(value) && Object.values(value).every(isNothing));

/** With `mayAdd`, the cluster may have further fields, as it does where the server fills in defaults. */
export function compare(written: Json | undefined, live: Json | undefined, mayAdd = false): Comparison {
  const unknowns: string[] = [];
  const fitsUnknown = (ours: string, theirs: Json | undefined): boolean => {
    const found =
      typeof theirs === 'object'
        ? scalarsIn(theirs).map(([, text]) => text)
        : textsBetween(knownPartsOf(ours), `${theirs ?? ''}`);
    unknowns.push(...(found ?? []));
    return !!found;
  };
  const isSameLeaf = (ours: Json | undefined, theirs: Json | undefined): boolean => {
    if (typeof ours === 'string' && isOpaque(ours)) return fitsUnknown(ours, theirs);
    return isNothing(ours) ? mayAdd || isNothing(theirs) : typeof theirs !== 'object' && `${ours}` === `${theirs}`;
  };
  const differenceIn = (ours: Json | undefined, theirs: Json | undefined, path: FieldPath): FieldPath | undefined => {
    if (typeof ours !== 'object' || isNothing(ours)) return isSameLeaf(ours, theirs) ? undefined : path;
    const hasSameShape = Array.isArray(ours)
      ? Array.isArray(theirs) && theirs.length === ours.length
      : isObject(theirs);
    if (!hasSameShape) return path;
    for (const key of new Set([...childrenOf(ours), ...childrenOf(theirs)].map(([each]) => each))) {
      const difference = differenceIn(valueAt(ours, key), valueAt(theirs, key), [...path, key]);
      if (difference) return difference;
    }
    return undefined;
  };
  return { differsAt: differenceIn(written, live, []), unknowns };
}
