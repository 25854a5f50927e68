// Configuration, storage and rights.

import { objectAt, textAt, valueAt } from '../../../repo/json.ts';
import { isOpaque } from '../../opaque.ts';
import { amountOf } from '../../quantity.ts';
import { RBAC_GROUP } from '../../rbac.ts';
import { DATA_LIMIT } from '../../size.ts';
import { invalid, missing } from '../violation.ts';
import type { Fields, TypeRules } from './fields.ts';
import { dataKey, pathSegment, qualifiedName, subdomain } from './forms.ts';

const SECRET_KEYS: Readonly<Record<string, readonly string[]>> = {
  'kubernetes.io/tls': ['tls.crt', 'tls.key'],
  'kubernetes.io/dockerconfigjson': ['.dockerconfigjson'],
};

function checkData(object: Fields, plain: string, encoded: string): void {
  object.keys(`${plain} ${encoded}`, dataKey);
  const sizes = new Map<string, number>();
  for (const [field, encoding] of [
    [encoded, 'base64'],
    [plain, 'utf8'],
  ] as const) {
    for (const [key, value] of Object.entries(objectAt(object.get(field))))
      if (typeof value === 'string' && !isOpaque(value))
        sizes.set(key, Buffer.byteLength(encoding === 'base64' ? value.replace(/\s/g, '') : value, encoding));
  }
  if ([...sizes.values()].reduce((sum, size) => sum + size, 0) > DATA_LIMIT)
    object.report(invalid(['data'], undefined, `may not be more than ${DATA_LIMIT} bytes`, 'Too long'));
}

function checkSecret(secret: Fields): void {
  checkData(secret, 'stringData', 'data');
  // The keys are read as written, since one whose value is null counts too.
  const written = ['data', 'stringData'].map((field) => valueAt(secret.root, field));
  const keys = written.flatMap((map) => (typeof map === 'string' ? map : Object.keys(objectAt(map))));
  const type = textAt(secret.get('type')) ?? '';
  for (const key of (Object.hasOwn(SECRET_KEYS, type) && !keys.some(isOpaque) && SECRET_KEYS[type]) || [])
    if (!keys.includes(key)) secret.report(missing(['data', key]));
}

/** Pod Security admission, which is on by default, refuses a namespace whose level or version it cannot read. */
function checkSecurityLabels(namespace: Fields): void {
  for (const [key, value] of Object.entries(objectAt(namespace.get('metadata.labels')))) {
    const match = /^pod-security\.kubernetes\.io\/(?:enforce|audit|warn)(-version)?$/.exec(key);
    if (!match || !value || typeof value !== 'string' || isOpaque(value)) continue;
    const [pattern, detail] = match[1]
      ? [/^(latest|v1\.(0|[1-9]\d*))$/, 'must be "latest" or "v1.x"']
      : [/^(privileged|baseline|restricted)$/, 'must be one of privileged, baseline, restricted'];
    if (!pattern.test(value)) namespace.report(invalid(['metadata', 'labels', key], value, detail));
  }
}

function checkBinding(binding: Fields, roles: string): void {
  binding.require('roleRef').oneOf('roleRef.kind', roles);
  for (const subject of binding.items('subjects'))
    subject.require('namespace', roles === 'ClusterRole' && subject.get('kind') === 'ServiceAccount');
}

export const SETTINGS_RULES: TypeRules = {
  ConfigMap: (it) => checkData(it, 'data', 'binaryData'),
  Secret: checkSecret,
  Namespace: checkSecurityLabels,
  PersistentVolumeClaim: (it) => it.require('spec', it.site.path.length === 0),
  PersistentVolumeClaimSpec: (it) =>
    it
      .require('accessModes')
      .require('resources.requests.storage', !isOpaque(it.get('resources')))
      .refuse(
        amountOf(it.get('resources.requests.storage') ?? 1) <= 0,
        'resources.requests.storage',
        'must be greater than zero',
      )
      .oneOf('accessModes volumeMode')
      .form('storageClassName', subdomain),
  PersistentVolumeSpec: (it) =>
    it
      .oneOf('accessModes volumeMode persistentVolumeReclaimPolicy')
      .require('accessModes capacity', it.site.path.length === 1)
      .require('nodeAffinity', it.site.path.length === 1 && it.has('local')),
  StorageClass: (it) =>
    it
      .require('provisioner')
      .form('provisioner', (name) => qualifiedName(String(name).toLowerCase()))
      .oneOf('reclaimPolicy', 'Delete Retain')
      .oneOf('volumeBindingMode'),
  PolicyRule: (it) => it.require('verbs').require('apiGroups resources', !it.has('nonResourceURLs')),
  RoleRef: (it) => it.require('kind name').form('name', pathSegment).oneOf('apiGroup', RBAC_GROUP),
  RoleBinding: (it) => checkBinding(it, 'Role ClusterRole'),
  ClusterRoleBinding: (it) => checkBinding(it, 'ClusterRole'),
  Subject(it) {
    // Flow schemas have a type of the same name.
    if (it.site.path[0] !== 'subjects') return;
    it.require('kind name').oneOf('kind', 'ServiceAccount User Group');
    if (it.get('kind') !== 'ServiceAccount') it.oneOf('apiGroup', RBAC_GROUP);
    else it.form('name', subdomain).refuse(it.has('apiGroup'), 'apiGroup', 'must be empty for a ServiceAccount');
  },
  MutatingWebhook: (it) => it.require('name clientConfig sideEffects admissionReviewVersions').oneOf('failurePolicy'),
  ValidatingWebhook: (it) => it.require('name clientConfig sideEffects admissionReviewVersions').oneOf('failurePolicy'),
};
