// From pkg/apis/core/validation of Kubernetes, as far as it holds in every recent release.

import { listAt, objectAt, textAt, valueAt } from '../../../repo/json.ts';
import { isOpaque } from '../../opaque.ts';
import { amountOf } from '../../quantity.ts';
import { invalid } from '../violation.ts';
import type { Fields, TypeRules } from './fields.ts';
import * as forms from './forms.ts';

const { between, dataKey, fileMode, label, nonNegative, port, qualifiedName, relativePath, subdomain, text } = forms;

const COMMON_VOLUMES =
  'configMap secret emptyDir hostPath persistentVolumeClaim projected downwardAPI nfs csi ephemeral';
const userId = between(0, 2 ** 31 - 1);
const fieldPath = text(/^(metadata|spec|status)\./, 'field label not supported');
const resourceName: forms.Form = (name) =>
  /^(cpu|memory|storage|ephemeral-storage|hugepages-.*)$|\//.test(String(name))
    ? qualifiedName(name)
    : 'must be a standard resource type or fully qualified';

function checkMounts(pod: Fields): void {
  const claims = listAt(pod.root, 'spec', 'volumeClaimTemplates').map((claim) => valueAt(claim, 'metadata', 'name'));
  const volumes = [...claims, ...pod.items('volumes').map((volume) => volume.get('name'))];
  if (
    volumes.some(isOpaque) ||
    typeof pod.get('volumes') === 'string' ||
    pod.items('volumes').length < listAt(pod.get('volumes')).length
  )
    return;
  for (const container of [...pod.items('containers'), ...pod.items('initContainers')]) {
    for (const mount of container.items('volumeMounts')) {
      const name = mount.get('name');
      if (name && !isOpaque(name) && !volumes.includes(name))
        mount.report(invalid(['name'], name, 'the Pod has no volume of this name', 'Not found'));
    }
  }
}

function checkResources(resources: Fields): void {
  resources.keys('limits requests', resourceName);
  for (const side of ['limits', 'requests']) {
    for (const [name, quantity] of Object.entries(objectAt(resources.get(side)))) {
      const amount = amountOf(quantity);
      const limit = amountOf(valueAt(resources.get('limits'), name));
      if (amount < 0) resources.report(invalid([side, name], quantity, 'must be greater than or equal to 0'));
      // The server rounds both up to thousandths.
      else if (amount > limit * (1 + 1e-9) + 0.0009)
        resources.report(invalid([side, name], quantity, `must be less than or equal to ${name} limit`));
    }
  }
}

function checkRequirement(requirement: Fields): void {
  const operator = textAt(requirement.get('operator')) ?? '';
  requirement
    .require('key operator')
    .form('key', qualifiedName)
    .require('values', /^(In|NotIn)$/.test(operator))
    .refuse(operator.includes('Exist') && requirement.has('values'), 'values', `may not be specified with ${operator}`);
}

export const POD_RULES: TypeRules = {
  PodTemplateSpec: (it) => it.metadata().require('spec'),
  PodSpec(it) {
    it.require('containers')
      .unique('containers initContainers', 'name')
      .unique('volumes', 'name')
      .oneOf('restartPolicy dnsPolicy preemptionPolicy')
      .form('serviceAccountName priorityClassName runtimeClassName nodeName', subdomain)
      .form('hostname subdomain', label)
      .form('activeDeadlineSeconds', between(1))
      .labels('nodeSelector')
      .require('dnsConfig', it.get('dnsPolicy') === 'None');
    checkMounts(it);
  },
  Container(it) {
    it.require('name image')
      .form('name', label)
      .oneOf('imagePullPolicy terminationMessagePolicy')
      .unique('ports', 'name')
      .unique('volumeMounts', 'mountPath', 'must be unique');
    for (const probe of ['livenessProbe', 'startupProbe'])
      it.refuse(Number(it.get(`${probe}.successThreshold`)) > 1, `${probe}.successThreshold`, 'must be 1');
  },
  ContainerPort: (it) =>
    it
      .require('containerPort')
      .form('containerPort', forms.portNumber)
      .formUnlessZero('hostPort', forms.portNumber)
      .form('name', forms.portName)
      .oneOf('protocol'),
  EnvVar: (it) =>
    it
      .require('name')
      .form('name', text(/^[ -<>-~]+$/, "must consist only of printable ASCII characters other than '='"))
      .refuse(
        it.has('value') && it.has('valueFrom'),
        'valueFrom',
        'may not be specified when `value` is not empty',
        'value',
      ),
  EnvVarSource: (it) => it.choice('fieldRef resourceFieldRef configMapKeyRef secretKeyRef fileKeyRef'),
  EnvFromSource: (it) => it.choice('configMapRef secretRef'),
  ConfigMapEnvSource: (it) => it.require('name').form('name', (name) => subdomain(String(name).replace(/-$/, 'a'))),
  SecretEnvSource: (it) => it.require('name').form('name', (name) => subdomain(String(name).replace(/-$/, 'a'))),
  ConfigMapKeySelector: (it) => it.require('name key').form('name', subdomain).form('key', dataKey),
  SecretKeySelector: (it) => it.require('name key').form('name', subdomain).form('key', dataKey),
  ObjectFieldSelector: (it) => it.require('fieldPath').form('fieldPath', fieldPath),
  ResourceRequirements: (it) =>
    it.site.path.at(-3) === 'containers' || it.site.path.at(-3) === 'initContainers' ? checkResources(it) : undefined,
  Probe: (it) =>
    it
      .choice('exec httpGet tcpSocket grpc')
      .form('initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold', nonNegative),
  ExecAction: (it) => it.require('command'),
  HTTPGetAction: (it) => it.require('port').form('port', port).oneOf('scheme'),
  TCPSocketAction: (it) => it.require('port').form('port', port),
  VolumeMount: (it) =>
    it
      .require('name mountPath')
      .form('subPath', relativePath)
      .choice('subPath subPathExpr', false)
      .oneOf('mountPropagation'),
  Volume: (it) => it.require('name').form('name', label).choice(COMMON_VOLUMES, false),
  ConfigMapVolumeSource: (it) => it.require('name').form('defaultMode', fileMode),
  SecretVolumeSource: (it) => it.require('secretName').form('defaultMode', fileMode),
  KeyToPath: (it) => it.require('key path').form('path', relativePath).form('mode', fileMode),
  PersistentVolumeClaimVolumeSource: (it) => it.require('claimName'),
  HostPathVolumeSource: (it) => it.require('path').oneOf('type'),
  NFSVolumeSource: (it) => it.require('server path').form('path', text(/^\//, 'must be an absolute path')),
  SecurityContext: (it) =>
    it
      .form('runAsUser runAsGroup', userId)
      .refuse(
        it.get('privileged') === true && it.get('allowPrivilegeEscalation') === false,
        'allowPrivilegeEscalation',
        'cannot set `allowPrivilegeEscalation` to false and `privileged` to true',
      ),
  PodSecurityContext: (it) =>
    it.form('runAsUser runAsGroup fsGroup supplementalGroups', userId).oneOf('fsGroupChangePolicy'),
  SeccompProfile: (it) => it.require('type').oneOf('type'),
  Toleration: (it) =>
    it
      .form('key', qualifiedName)
      .oneOf('operator effect')
      .refuse(!it.has('key') && it.get('operator') !== 'Exists', 'operator', 'must be Exists when `key` is empty')
      .refuse(it.get('operator') === 'Exists' && it.has('value'), 'value', "must be empty when `operator` is 'Exists'"),
  NodeSelector: (it) => it.require('nodeSelectorTerms'),
  NodeSelectorRequirement: (it) => checkRequirement(it.oneOf('operator')),
  PodAffinityTerm: (it) => it.require('topologyKey').form('topologyKey', qualifiedName),
  WeightedPodAffinityTerm: (it) => it.require('weight podAffinityTerm').form('weight', between(1, 100)),
  PreferredSchedulingTerm: (it) => it.require('weight').form('weight', between(1, 100)),
  TopologySpreadConstraint: (it) =>
    it.require('maxSkew topologyKey whenUnsatisfiable').form('maxSkew', between(1)).oneOf('whenUnsatisfiable'),
  LabelSelector(it) {
    // Older releases do not look into this one.
    if (it.site.path.includes('topologySpreadConstraints')) return;
    it.labels('matchLabels');
    for (const each of it.items('matchExpressions'))
      checkRequirement(each.oneOf('operator', 'In NotIn Exists DoesNotExist'));
  },
};
