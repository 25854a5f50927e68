import { essenceOf } from '../kube/essence.ts';
import type { KubeObject } from '../kube/object.ts';
import { isObject, type Json, mapValues, valueAt, withValue } from '../repo/json.ts';
import { withCsiVolumes } from './csi-volumes.ts';
import { OPERATORS, resourceEntryOf } from './entries.ts';

/** `essenceOf`, and the fields that `reconciliationOf` and `operatorOf` read. */
export function essenceOfResource(object: KubeObject): KubeObject {
  const kept = OPERATORS.reduce(
    (cut, { keepSettings }) => keepSettings?.(object, cut) ?? cut,
    withCsiVolumes(object, essenceOf(object)),
  );
  const { reads = [] } = resourceEntryOf(object);
  const fields = typeof reads === 'function' ? reads(object) : reads;
  let essence: Json | undefined = withStableSelector(kept);
  for (const field of fields) essence = copied(object, essence, field.split('.'));
  return essence as KubeObject;
}

/** `target` with the fields of `source` that lie at a path. */
function copied(source: Json | undefined, target: Json | undefined, [key, ...rest]: string[]): Json | undefined {
  if (key === undefined) return source;
  if (key !== '*' && key !== '**') {
    const value = valueAt(source, key);
    return value === undefined ? target : withValue(target, [key], copied(value, valueAt(target, key), rest));
  }
  const item = (value: Json | undefined, at: string | number): Json =>
    key === '**' ? '' : (copied(value, valueAt(target, at), rest) ?? {});
  if (Array.isArray(source)) return source.map(item);
  if (!isObject(source)) return target;
  return mapValues(source, item);
}

/** The essence of a Pod lacks the labels that change with every version, so its Service must not select by them. */
function withStableSelector(essence: KubeObject): KubeObject {
  if (essence.kind !== 'Service') return essence;
  const labelled = withValue(essence, ['metadata', 'labels'], valueAt(essence, 'spec', 'selector'));
  const selector = essenceOf(labelled).metadata.labels;
  return selector ? withValue(essence, ['spec', 'selector'], selector) : essence;
}
