// What we keep of helm's work: plain JSON that the cache and the lock file can hold.

import type { KubeObject } from '../../kube/object.ts';
import type { Inspection } from '../../kube/schema/inspection.ts';
import type { FieldPath } from '../../repo/json.ts';
import type { Obstacle } from '../obstacles.ts';
import type { Absence } from '../pending.ts';

export interface ObjectFact {
  readonly object: KubeObject;
  /** The template, relative to the chart's folder. Absent for a packaged chart. */
  readonly file?: string;
  readonly appliedBytes?: number;
  readonly inspection?: Inspection;
  readonly doubt?: string;
}

/** A capability is a string that a chart may test for: `group/version` or `group/version/Kind`. */
export interface Rendered {
  readonly status: 'rendered';
  readonly crds: readonly ObjectFact[];
  readonly templates: readonly ObjectFact[];
  /** `templates` are positions in the list above. */
  readonly gated: readonly { readonly capability: string; readonly templates: readonly number[] }[];
  readonly requires: readonly { readonly capability: string; readonly kind?: string; readonly message: string }[];
  readonly switchedOff: readonly { readonly path: FieldPath; readonly kinds: readonly string[] }[];
  readonly doubt?: string;
  readonly recordBytes?: number;
  /** The `ESSENCE_LEVEL` at which its objects were cut down. Absent at the first. */
  readonly essence?: number;
}

/** Why a chart could not be had. None of this is ever stored. */
export interface Shortfall {
  readonly cause?: Obstacle;
  /** The name of the dependency that is missing. */
  readonly dependency?: string;
  /** The repository answered, and lacks the chart. */
  readonly isAbsent?: Absence;
}

export interface Refused extends Shortfall {
  /** `unseen` where the real release may well succeed. */
  readonly status: 'failed' | 'unseen';
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
  /** The position of the post-renderer that failed. */
  readonly postRenderer?: number;
}

export type Rendering = Rendered | Refused;

/** What holds for a release whatever the cluster serves. */
export interface ChartFacts {
  readonly name: string;
  readonly version?: string;
  /** The custom capabilities that it may test for. A bare group stands for all of that group's. */
  readonly asks: readonly string[];
}

export interface Knowledge extends ChartFacts {
  readonly served: readonly string[];
  readonly rendering: Rendering;
}

/** A release's rendering, and what may be stored in its place. They are one where no Secret value shows in it. */
export interface RenderingPair {
  readonly rendering: Rendering;
  readonly storable?: Rendering;
}

/** The capabilities among `apis` that a chart asks about. No other API can change what it renders. */
export function servedOf(asks: readonly string[], apis: readonly string[] = []): string[] {
  if (asks.length === 0) return [];
  const asked = new Set(asks);
  const served = apis.flatMap((api) => {
    const [group = '', version] = api.split('/');
    return [`${group}/${version}`, api].filter((capability) => asked.has(capability) || asked.has(group));
  });
  return [...new Set(served)].filter((capability) => /^[\w./-]+$/.test(capability)).sort();
}
