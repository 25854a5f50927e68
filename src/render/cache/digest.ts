import { sha256 } from '../../base/sha256.ts';
import { withSortedKeys } from '../../repo/json.ts';

/** Of a JSON value, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(withSortedKeys(value)));
}
