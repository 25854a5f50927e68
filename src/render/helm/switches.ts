// The values that turn parts of a chart on and off.

import { kindDefinedBy } from '../../kube/crd.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Scalar } from '../../repo/json.ts';
import {
  type FieldPath,
  type Json,
  type JsonObject,
  leavesOf,
  mergeMaps,
  valueAt,
  withValue,
} from '../../repo/json.ts';
import type { Explored } from './explore.ts';
import type { Rendered } from './facts.ts';
import type { Printed } from './helm.ts';

const ON = /^(enabled?|create|install|deploy)$/i;
const CRDS =
  /^(install|create|enable|include|manage|deploy)?_?(crds?|customResourceDefinitions?)(enabled?|create|install)?$/i;
/** Each costs a run of helm. */
const MOST_TRIED = 4;

/** Tries the values that are off and are named as CRD switches usually are. */
export async function findSwitchedOff(
  { objects, withValues }: Explored,
  defaults: JsonObject,
  values: JsonObject,
): Promise<Rendered['switchedOff']> {
  const candidates = settingsIn(mergeMaps(defaults, values))
    .filter(([path, value]) => value === false && CRDS.test(path.at(ON.test(path.at(-1) ?? '') ? -2 : -1) ?? ''))
    .map(([path]) => path)
    .sort((left, right) => left.length - right.length);
  const present = new Set(definedKinds(objects));
  const found: { path: FieldPath; kinds: string[] }[] = [];
  for (const path of candidates.slice(0, MOST_TRIED)) {
    const outcome = await withValues(withValue(values, path, true));
    const kinds = 'objects' in outcome ? definedKinds(outcome.objects).filter((kind) => !present.has(kind)) : [];
    if (kinds.length > 0) found.push({ path, kinds });
  }
  return found;
}

export const isNamedLikeSwitch = (path: FieldPath): boolean =>
  /enable|crd|install(?!ation)|^(create|deploy)$/i.test(String(path.at(-1)));

/** An unknown value is rendered as text, which counts as on. */
export function doubtAboutSwitches(defaults: JsonObject, values: JsonObject): string | undefined {
  const [path] =
    settingsIn(values).find(
      ([at, value]) => isOpaque(value) && (isNamedLikeSwitch(at) || typeof valueAt(defaults, ...at) === 'boolean'),
    ) ?? [];
  return path && `the value of ${path.join('.')} is not known`;
}

function definedKinds(objects: readonly Printed[]): string[] {
  return objects.flatMap(({ object }) => kindDefinedBy(object) ?? []).sort();
}

/** The values that lie in no list. */
function settingsIn(values: JsonObject): [path: string[], value: Json][] {
  return leavesOf(values).filter((leaf): leaf is [string[], Scalar] => leaf[0].every((key) => typeof key === 'string'));
}
