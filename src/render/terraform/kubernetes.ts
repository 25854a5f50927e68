// The objects that resources of the Kubernetes and kubectl providers stand for.

import { currentVersionOf } from '../../kube/built-in.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { isObject, objectAt, textAt, withValue } from '../../repo/json.ts';
import { parseYaml } from '../../repo/yaml.ts';
import type { TerraformResource } from './types.ts';
import { UNKNOWN } from './values.ts';

const KINDS =
  `Namespace Secret ConfigMap ServiceAccount Service PersistentVolume PersistentVolumeClaim StorageClass PriorityClass
  IngressClass RuntimeClass Role RoleBinding ClusterRole ClusterRoleBinding Deployment StatefulSet DaemonSet Job CronJob Pod Ingress
  NetworkPolicy ResourceQuota LimitRange`.split(/\s+/);

/** Undefined for a resource of another sort. An item is a placeholder, or any other value, where it is not known. */
export function objectsOfResource({ type, values }: TerraformResource): Json[] | undefined {
  if (type === 'kubernetes_manifest') return [values.manifest ?? null];
  if (/^(kubectl_manifest|k8s_manifest|kustomization_resource)$/.test(type)) {
    const text = values.yaml_body ?? values.content ?? values.manifest;
    const { documents, error } = parseYaml(typeof text === 'string' ? text : UNKNOWN, 'kubectl');
    const namespace = textAt(values, 'override_namespace');
    if (error) return [UNKNOWN];
    return documents.map(({ value }) =>
      namespace && isObject(value) ? withValue(value, ['metadata', 'namespace'], namespace) : value,
    );
  }
  const name = /^kubernetes_(\w+?)(_v\d\w*)?$/.exec(type)?.[1]?.replaceAll('_', '');
  const kind = KINDS.find((each) => each.toLowerCase() === name);
  if (!kind) return undefined;
  const metadata = objectAt(values, 'metadata', 0);
  const maps = ['labels', 'annotations']
    .filter((field) => isObject(metadata[field]))
    .map((field) => [field, metadata[field]]);
  return [
    {
      apiVersion: currentVersionOf(kind) ?? 'v1',
      kind,
      metadata: {
        name: textAt(metadata, 'name') ?? UNKNOWN,
        namespace: textAt(metadata, 'namespace'),
        ...Object.fromEntries(maps),
      },
      ...((kind === 'Secret' || kind === 'ConfigMap') && { data: keysIn(values) }),
      ...(kind === 'PersistentVolume' && {
        spec: { persistentVolumeReclaimPolicy: textAt(values, 'spec', 0, 'persistent_volume_reclaim_policy') },
      }),
      ...(kind === 'StorageClass' && {
        provisioner: values.storage_provisioner,
        volumeBindingMode: values.volume_binding_mode,
      }),
    },
  ];
}

/** The values are left out, as they may be secret. */
function keysIn(values: JsonObject): JsonObject {
  const maps = [values.data, values.binary_data, values.data_wo, values.binary_data_wo].filter(Boolean);
  const keys = maps.flatMap((map) => (isObject(map) ? Object.keys(map) : UNKNOWN));
  return Object.fromEntries(keys.map((key) => [key, UNKNOWN]));
}
