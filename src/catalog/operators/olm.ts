import { listed } from '../../base/words.ts';
import { namespaceOf, namespaceRef } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { textAt } from '../../repo/json.ts';
import { controller, installsPackage, type OperatorEntry, type ResourceEntry } from '../entry.ts';
import type { FindPitfall } from '../types.ts';

// https://olm.operatorframework.io/docs/advanced-tasks/operator-scoping-with-operatorgroups/
const needsOneGroup: FindPitfall = (subscription, cluster) => {
  const namespace = namespaceOf(subscription);
  if (!namespace || isOpaque(namespace)) return undefined;
  const groups = cluster.ofKind('operators.coreos.com/OperatorGroup').filter((each) => namespaceOf(each) === namespace);
  const names = [...new Set(groups.map(({ metadata }) => metadata.name))];
  const start = {
    path: ['metadata', 'namespace'],
    cause: 'OLM installs an operator only in a namespace with exactly one OperatorGroup.',
  };
  if (names.length > 1)
    return {
      ...start,
      problem: `may never install its operator: namespace ${namespace} has the OperatorGroups ${listed(names)}`,
      label: 'this namespace has more than one OperatorGroup',
      clusterError: "csv created in namespace with multiple operatorgroups, can't pick one automatically",
      symptom: /TooManyOperatorGroups|multiple operatorgroups|more than one operator group/i,
      help: 'keep one OperatorGroup in this namespace',
    };
  // OLM and OpenShift put a group into these.
  const hasOwn = /^(olm|operators|openshift-(operators|monitoring|operator-lifecycle-manager))$/.test(namespace);
  const group = { apiVersion: 'operators.coreos.com/v1', kind: 'OperatorGroup', name: 'operatorgroup' };
  if (names.length > 0 || hasOwn || !cluster.creates(namespaceRef(namespace)) || cluster.mayGet(group))
    return undefined;
  return {
    ...start,
    problem: `may never install its operator: namespace ${namespace} has no OperatorGroup`,
    label: 'this namespace has no OperatorGroup',
    clusterError: 'csv in namespace with no operatorgroups',
    symptom: /NoOperatorGroup|no operator ?groups?\b/i,
    help: `add an OperatorGroup to namespace ${namespace}`,
  };
};

/** A guess at where operators put what they run, besides a namespace named like their package. It only softens a finding. */
const OPERAND_NAMESPACES = /^(openshift|knative|redhat-ods|rhods|open-cluster-management|tekton)(-|$)|^hive$/;

const subscription: ResourceEntry = {
  argoHealthSince: 208,
  pitfall: needsOneGroup,
  reconcile: (object) => ({
    installsUnknownKinds: true,
    mayCreateNamespace: (name) =>
      name !== object.metadata.namespace &&
      (OPERAND_NAMESPACES.test(name) || `-${textAt(object, 'spec', 'name')}-`.includes(`-${name}-`)),
  }),
};

// https://github.com/argoproj/argo-cd/tree/master/resource_customizations/operators.coreos.com
export const olm: OperatorEntry = {
  controllers: [controller('olm', 'operator-framework/olm', 'operators.coreos.com')],
  resources: {
    'operators.coreos.com/Subscription': subscription,
    'operators.coreos.com/ClusterServiceVersion': installsPackage,
    'olm.operatorframework.io/ClusterExtension': installsPackage,
  },
};
