// The ConfigMaps and Secrets that `substituteFrom` and `valuesFrom` name.

import { type KubeObject, type Manifest, namespaceOf, type ObjectRef } from '../../kube/object.ts';
import { isCiphertext, isEncryptedValue, isOpaque } from '../../kube/opaque.ts';
import { type FieldPath, type Json, listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import { isYamlOrJson } from '../../repo/tree.ts';

export interface SettingsRef {
  readonly target: ObjectRef;
  readonly optional: boolean;
  /** The field that names it. */
  readonly path: FieldPath;
  readonly entry: Json;
}

export const isSettings = ({ apiVersion, kind }: KubeObject): boolean =>
  apiVersion === 'v1' && (kind === 'ConfigMap' || kind === 'Secret');

export function settingsIn(object: KubeObject, list: readonly string[]): SettingsRef[] {
  return listAt(object, ...list).flatMap((entry, index) => {
    const [kind, name] = [textAt(entry, 'kind'), textAt(entry, 'name')];
    if (!kind || !name) return [];
    const target = { apiVersion: 'v1', kind, namespace: namespaceOf(object), name };
    return [{ target, optional: valueAt(entry, 'optional') === true, path: [...list, index, 'name'], entry }];
  });
}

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

/** Whether we see all its keys. We keep no data of a chart's objects, and a generator's input file may be encrypted. */
export function showsItsKeys({ object, generated }: Manifest): boolean {
  const keys = [...dataOf(object).keys()];
  return !(generated && (keys.length === 0 || keys.includes('sops') || keys.includes('sops_version')));
}
