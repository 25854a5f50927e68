import { DEFAULT_CLASS, STORAGE_CLASS } from '../kube/claims.ts';
import type { KubeObject } from '../kube/object.ts';
import type { JsonObject } from '../repo/json.ts';

export function standIn(
  apiVersion: string,
  kind: string,
  name: string,
  namespace?: string,
  fields: JsonObject = {},
): KubeObject {
  return { apiVersion, kind, metadata: namespace ? { name, namespace } : { name }, ...fields };
}

export function storageClass(name: string, provisioner: string, mode: string, isDefault = false): KubeObject {
  const annotations = { [DEFAULT_CLASS]: 'true' };
  const metadata = isDefault ? { name, annotations } : { name };
  return { ...STORAGE_CLASS, metadata, provisioner, volumeBindingMode: mode };
}
