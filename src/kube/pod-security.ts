// The Pod Security Standards: https://kubernetes.io/docs/concepts/security/pod-security-standards/
// Where releases differ and the namespace names none, the most lenient one is followed.
import { uniqueBy } from '../base/collections.ts';
import type { FieldPath, Json, JsonObject } from '../repo/json.ts';
import { isObject, listAt, textAt, textsAt, valueAt } from '../repo/json.ts';
import { isOpaque } from './opaque.ts';
import { RESTRICTED_VOLUMES } from './pod.ts';

export interface PodViolation {
  /** In the API server's words. */
  readonly reason: string;
  /** From the Pod's `spec`. */
  readonly path: FieldPath;
  /** It is about a field that is not set, and that a webhook may set. */
  readonly isOmission?: boolean;
}

const words = (text: string): string[] => text.split(/\s+/);
const CAPABILITIES = words(
  `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT`,
);
const SELINUX_TYPES = words('container_t container_init_t container_kvm_t container_engine_t');
const SYSCTLS =
  /^(kernel\.shm_rmid_forced|net\.ipv4\.(ip_(local_(port_range|reserved_ports)|unprivileged_port_start)|ping_group_range|tcp_(syncookies|keepalive_(time|intvl|probes)|fin_timeout|[rw]mem|slow_start_after_idle|notsent_lowat)))$/;

/** `level` is `baseline` or `restricted`, and `minor` that of the policy's version. */
export function violationsOf(spec: JsonObject, level: string, minor = Number.POSITIVE_INFINITY): PodViolation[] {
  if (level !== 'baseline' && level !== 'restricted') return [];
  const pod = new PodFields(spec);
  return [...baseline(pod, minor), ...(level === 'restricted' ? restricted(pod, minor) : [])];
}

type Test = (value: Json | undefined) => boolean;

class PodFields {
  readonly containers: FieldPath[];
  /** The Pod itself, then its containers. */
  readonly holders: FieldPath[];
  readonly hasUserNamespace: boolean;

  constructor(readonly spec: JsonObject) {
    this.containers = [...this.items('initContainers'), ...this.items('containers')];
    this.holders = [[], ...this.containers];
    this.hasUserNamespace = spec.hostUsers === false;
  }

  items(...path: FieldPath): FieldPath[] {
    return listAt(this.spec, ...path).map((_, index) => [...path, index]);
  }

  /** The violation at the first of the paths whose value fails. A value that we cannot know does not. */
  first(reason: string, paths: readonly FieldPath[], fails: Test): PodViolation[] {
    const path = paths.find((each) => fails(this.at(each)) && !isOpaque(this.at(each)));
    return path ? [{ reason, path, isOmission: this.at(path) === undefined }] : [];
  }

  /** As `first`, for a field of the security context of each holder. */
  inContext(reason: string, holders: readonly FieldPath[], field: string, fails: Test): PodViolation[] {
    return this.first(
      reason,
      holders.map((holder) => [...holder, 'securityContext', ...field.split('.')]),
      fails,
    );
  }

  at(path: FieldPath): Json | undefined {
    return valueAt(this.spec, ...path) ?? undefined;
  }
}

const isTrue: Test = (value) => value === true;
const isOtherThan =
  (allowed: readonly string[]): Test =>
  (value) =>
    typeof value === 'string' && value !== '' && !allowed.includes(value);
const addsOtherThan =
  (allowed: readonly string[]): Test =>
  (value) =>
    textsAt(value).some((each) => !allowed.includes(each));
const isUnconfined = isOtherThan(['RuntimeDefault', 'Localhost']);

function baseline(pod: PodFields, minor: number): PodViolation[] {
  const { containers, holders } = pod;
  const ports = containers.flatMap((container) => pod.items(...container, 'ports'));
  const isCustomLabel: Test = (options) =>
    isOtherThan(SELINUX_TYPES)(valueAt(options, 'type')) || !!textAt(options, 'user') || !!textAt(options, 'role');
  return [
    ...pod.inContext('forbidden AppArmor profile', holders, 'appArmorProfile.type', isUnconfined),
    ...pod.inContext('non-default capabilities', containers, 'capabilities.add', addsOtherThan(CAPABILITIES)),
    ...pod.first('host namespaces', [['hostNetwork'], ['hostPID'], ['hostIPC']], isTrue),
    ...pod.first(
      'hostPath volumes',
      pod.items('volumes').map((each) => [...each, 'hostPath']),
      isObject,
    ),
    ...pod.first(
      'hostPort',
      ports.map((each) => [...each, 'hostPort']),
      (port) => typeof port === 'number' && port > 0,
    ),
    ...pod.inContext('privileged', containers, 'privileged', isTrue),
    ...pod.inContext('procMount', pod.hasUserNamespace ? [] : containers, 'procMount', isOtherThan(['Default'])),
    ...pod.inContext('seLinuxOptions', holders, 'seLinuxOptions', isCustomLabel),
    ...pod.inContext('seccompProfile', minor >= 19 ? holders : [], 'seccompProfile.type', isUnconfined),
    ...pod.inContext('forbidden sysctls', [[]], 'sysctls', (list) =>
      listAt(list).some((each) => !SYSCTLS.test(textAt(each, 'name') ?? '')),
    ),
    ...pod.inContext('hostProcess', holders, 'windowsOptions.hostProcess', isTrue),
  ];
}

function restricted(pod: PodFields, minor: number): PodViolation[] {
  const { containers, holders, spec } = pod;
  const linux = (since: number): FieldPath[] =>
    minor >= since && textAt(spec, 'os', 'name') !== 'windows' ? containers : [];
  const mappedToHost = pod.hasUserNamespace ? [] : holders;
  const inherits = (...field: string[]): boolean => pod.at(['securityContext', ...field]) !== undefined;
  const isUnset: Test = (value) => value === undefined;
  const volumes = pod.items('volumes').flatMap((volume) => RESTRICTED_VOLUMES.map((type) => [...volume, type]));
  const found = [
    ...pod.inContext(
      'allowPrivilegeEscalation != false',
      linux(8),
      'allowPrivilegeEscalation',
      (value) => value !== false,
    ),
    ...pod.inContext('unrestricted capabilities', linux(22), 'capabilities.add', addsOtherThan(['NET_BIND_SERVICE'])),
    ...pod.inContext(
      'unrestricted capabilities',
      linux(22),
      'capabilities.drop',
      (list) => !textsAt(list).includes('ALL'),
    ),
    ...pod.first('restricted volume types', volumes, isObject),
    ...pod.inContext('runAsNonRoot != true', mappedToHost, 'runAsNonRoot', (value) => value === false),
    ...pod.inContext(
      'runAsNonRoot != true',
      inherits('runAsNonRoot') ? [] : mappedToHost.slice(1),
      'runAsNonRoot',
      isUnset,
    ),
    ...pod.inContext('runAsUser=0', minor >= 23 ? mappedToHost : [], 'runAsUser', (user) => user === 0),
    ...pod.inContext('seccompProfile', inherits('seccompProfile') ? [] : linux(19), 'seccompProfile.type', isUnset),
  ];
  return uniqueBy(found, ({ reason }) => reason);
}
