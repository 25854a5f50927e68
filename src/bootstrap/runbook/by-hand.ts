// The steps that nothing in the repository has written down.

import type { SealingKey } from '../../catalog/entry.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { commandLine, isPlainName, isPlainWord } from '../../render/placeholders.ts';
import type { Json } from '../../repo/json.ts';
import { childrenOf, listAt, textAt } from '../../repo/json.ts';
import { namespaceCommand } from '../../tools/launch.ts';
import type { RecoveryStep } from './step.ts';

export const EMPTY_CLUSTER: RecoveryStep = {
  title: 'Create an empty Kubernetes cluster, and point your kubeconfig at it',
  check: 'kubectl config current-context && kubectl get --raw=/readyz',
};

export const stepToRestore = ({ owner, label }: SealingKey): RecoveryStep => ({
  title: `Restore the key of ${owner}`,
  details: ['The controller reads its keys when it starts, so restart it if it runs already.'],
  command: `kubectl apply -f '<key-backup.yaml>'`,
  check: `kubectl get secrets --all-namespaces --selector=${label}`,
});

/** `users` are objects that may name it, and tell its type and keys. */
export function stepToCreate(
  { kind, name, namespace }: Omit<ObjectRef, 'apiVersion'>,
  users: readonly Json[],
): Pick<RecoveryStep, 'command' | 'check'> {
  if (!isPlainName({ namespace, name })) return {};
  const scope = namespace ? ` --namespace=${namespace}` : '';
  const check = `kubectl get${scope} ${kind.toLowerCase()}/${name}`;
  if (kind !== 'Secret' && kind !== 'ConfigMap') return { check };
  const uses = users.flatMap((user) => mentionsIn(user, name, '').map((mention) => ({ ...mention, user })));
  const [type, ...flags] = kind === 'Secret' ? secretFlags(uses) : ['', ...keyFlags(uses)];
  return { command: commandLine(`kubectl create ${kind.toLowerCase()}`, type, name, scope.trim(), ...flags), check };
}

interface Mention {
  /** The fields that lead to it, joined by dots. */
  readonly path: string;
  /** The map that holds the name. */
  readonly reference: Json;
  readonly user?: Json;
}

function mentionsIn(value: Json | undefined, name: string, path: string): Mention[] {
  const isNamed = path !== '.metadata' && [textAt(value, 'name'), textAt(value, 'secretName')].includes(name);
  const inner = childrenOf(value).flatMap(([key, child]) => mentionsIn(child, name, `${path}.${key}`));
  return isNamed && value ? [{ path, reference: value }, ...inner] : inner;
}

const literal = (key: string): string => `--from-literal=${key}=<${key}>`;

function secretFlags(uses: readonly Mention[]): string[] {
  const isUsedAs = (pattern: RegExp): boolean =>
    uses.some(({ path, user }) => pattern.test(`${textAt(user, 'kind')} ${textAt(user, 'spec', 'url') ?? ''} ${path}`));
  if (isUsedAs(/\.decryption\./)) return ['generic', '--from-file=age.agekey=<age-key-file>'];
  if (isUsedAs(/imagePullSecrets|^(OCIRepository |ImageRepository |HelmRepository oci:).*\.secretRef$/))
    return [
      'docker-registry',
      '--docker-server=<registry>',
      '--docker-username=<username>',
      '--docker-password=<password>',
    ];
  if (isUsedAs(/^GitRepository ssh:.*\.secretRef$/))
    return ['generic', '--from-file=identity=<private-key-file>', '--from-file=known_hosts=<known-hosts-file>'];
  if (isUsedAs(/^(Git|Helm)Repository .* \.spec\.secretRef$/))
    return ['generic', literal('username'), literal('password')];
  if (isUsedAs(/^Bucket .*\.secretRef$/)) return ['generic', literal('accesskey'), literal('secretkey')];
  return ['generic', ...keyFlags(uses)];
}

function keyFlags(uses: readonly Mention[]): string[] {
  const keysOf = ({ path, reference }: Mention): string[] => [
    ...[reference, ...listAt(reference, 'items')].flatMap((each) => textAt(each, 'key') ?? []),
    ...(path.includes('.valuesFrom.') ? [textAt(reference, 'valuesKey') ?? 'values.yaml'] : []),
  ];
  const keys = [...new Set(uses.flatMap(keysOf))].filter((key) => /^[\w.-]+$/.test(key));
  const isReadAsVariables = uses.some(({ path }) => /\.(envFrom|substituteFrom)\./.test(path));
  // kubectl takes a file of variables only by itself.
  if (isReadAsVariables) return ['--from-env-file=<env-file>'];
  if (keys.length === 0) return ['--from-file=<file-or-folder>'];
  return keys.map((key) =>
    /\.(ya?ml|json|pem|crt|key|conf)$/.test(key) ? `--from-file=${key}=<${key}>` : literal(key),
  );
}

/** The step, after its namespace is there. Helm would refuse one that a chart renders, had a person made it. */
export function inItsNamespace(step: RecoveryStep, namespace: string | undefined, isRendered: boolean): RecoveryStep {
  if (!step.command || !namespace || !isPlainWord(namespace)) return step;
  const first = isRendered
    ? `kubectl wait --for=create --timeout=30m namespace/${namespace}`
    : namespaceCommand(namespace);
  return { ...step, command: `${first} &&\n  ${step.command}` };
}
