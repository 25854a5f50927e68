// What a ConfigMap or a Secret holds.

import { objectAt } from '../repo/json.ts';
import { isYamlOrJson } from '../repo/tree.ts';
import type { KubeObject } from './object.ts';
import { isCiphertext, isEncryptedValue, isOpaque } from './opaque.ts';

/** Each key's text, or undefined where it is encrypted or not filled in yet. */
export function dataOf(object?: KubeObject): Map<string, string | undefined> {
  const isSecret = object?.kind === 'Secret';
  const entries = (field: string, encoded: boolean): [string, string | undefined][] =>
    Object.entries(objectAt(object, field)).map(([key, value]) => {
      const written = String(value ?? '');
      const text = encoded && !isOpaque(written) ? Buffer.from(written, 'base64').toString() : written;
      // SOPS leaves the keys of a YAML or JSON file readable, and wraps any other file whole.
      const isEncrypted = isEncryptedValue(text) || (isCiphertext(text) && !isYamlOrJson(key));
      return [key, isEncrypted || (encoded && isOpaque(written)) ? undefined : text];
    });
  return new Map([...entries('data', isSecret), ...(isSecret ? entries('stringData', false) : [])]);
}
