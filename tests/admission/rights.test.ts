import { expect, it } from 'vitest';
import { Rbac } from '../../src/kube/rbac.ts';

it.each([
  ['cluster-admin', true],
  ['admin', true],
  ['edit', true],
  ['view', false],
  ['unseen', false],
])('a Job that is bound to ClusterRole %s may create Secrets: %s', (name, expected) => {
  const metadata = { name: 'setup', namespace: 'shop' };
  const binding = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata,
    roleRef: { kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', name: 'default' }],
  };
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata };
  expect(new Rbac([binding]).equips(job, ['create'], '', ['secrets'])).toBe(expected);
});
