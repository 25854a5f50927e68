import type { KubeObject } from '../../kube/object.ts';
import { leavesOf, textAt, withValue } from '../../repo/json.ts';
import { hasCode } from '../errors.ts';

/**
 * A plain `kubectl apply` drops a null where a CRD's schema allows none, and a server-side apply is refused for it.
 * Only the nulls that the server names are dropped: elsewhere, as in a chart's values, a null has a meaning.
 */
export function withoutRefusedNulls(object: KubeObject, error: unknown): KubeObject {
  if (!hasCode(error, 422)) return object;
  const refused = new Set(error.causes.map((cause) => textAt(cause, 'field')?.replace(/\[(.*?)\]/g, '.$1')));
  return leavesOf(object)
    .filter(([path, leaf]) => leaf === null && typeof path.at(-1) === 'string' && refused.has(path.join('.')))
    .reduce((rest, [path]) => withValue(rest, path, undefined), object);
}
