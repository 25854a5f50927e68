// What an object on the cluster says of others: which it names, which it selects, and which it may create.

import { splitReference } from '../../base/reference.ts';
import { namesGivenTo } from '../../kube/notes.ts';
import { type KubeObject, namespaceOf } from '../../kube/object.ts';
import { containersOf, imagesOf, isRequired, podOf, podReferences, podTemplatePath, runsPods } from '../../kube/pod.ts';
import { referencesOf } from '../../model/prerequisites.ts';
import { childrenOf, type FieldPath, isObject, type Json, listAt, objectAt, textAt, textsAt } from '../../repo/json.ts';

/** A reference. Without a namespace it means an object in any, or in none. */
export interface Use {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** The user does not work without it. */
  readonly isNeeded: boolean;
  /** The keys that it reads, where it does not read them all. */
  readonly keys?: readonly string[];
  readonly path?: FieldPath;
}

/** A label that a selector asks for, on objects of one kind. */
export interface Selection {
  readonly kind: 'Namespace' | 'Node';
  readonly key: string;
  /** The values that it accepts or refuses; none where only the key counts. */
  readonly values: readonly string[];
  readonly isNeeded: boolean;
}

const NAMES_SECRET = /secret(Key)?(Name|Ref)?s?$/i;
const NAMES_CONFIG_MAP = /configMap(Key)?(Name|Ref)?s?$/i;
const OBJECT_NAME = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/;

export function usesOf(object: KubeObject): Use[] {
  const namespace = namespaceOf(object);
  if (podTemplatePath(object)) {
    const inPod = podReferences(object).map((reference) => {
      const { kind, name, path, keys = [] } = reference;
      const named = keys.length > 0 ? keys.flatMap((key) => textAt(object, ...key) ?? []) : undefined;
      return { kind, namespace, name, path, isNeeded: isRequired(reference) && runsPods(object), keys: named };
    });
    const classes = referencesOf(object).filter(({ kind }) => kind === 'StorageClass');
    return [...inPod, ...classes.map((each) => ({ ...each, isNeeded: true }))];
  }
  const known = referencesOf(object).map((each) => ({ ...each, isNeeded: each.kind !== 'IngressClass' }));
  const volume = object.kind === 'PersistentVolumeClaim' && textAt(object, 'spec', 'volumeName');
  const guessed = ['spec', 'imagePullSecrets', 'roleRef'].flatMap((field) =>
    namedIn(object[field], field, namespace, [field]),
  );
  return [...known, ...(volume ? [{ kind: 'PersistentVolume', name: volume, isNeeded: false }] : []), ...guessed];
}

/** References of any resource, told by how they are usually spelled. They are only ever matched, and never shown. */
function namedIn(value: Json | undefined, field: string, namespace: string | undefined, path: FieldPath): Use[] {
  const name = typeof value === 'string' ? value : textAt(value, 'name');
  const spelled = NAMES_SECRET.test(field) ? 'Secret' : NAMES_CONFIG_MAP.test(field) ? 'ConfigMap' : undefined;
  const kind = textAt(value, 'kind') ?? spelled;
  const own =
    kind && name && OBJECT_NAME.test(name)
      ? [{ kind, namespace: textAt(value, 'namespace') ?? namespace, name, isNeeded: false, path }]
      : [];
  const below = childrenOf(value).flatMap(([key, child]) =>
    namedIn(child, typeof key === 'string' ? key : field, namespace, [...path, key]),
  );
  return [...own, ...below];
}

export function selectionsOf(object: KubeObject): Selection[] {
  if (!podTemplatePath(object)) return namespaceSelectorsIn([object.spec ?? null, object.webhooks ?? null]);
  const spec = objectAt(podOf(object), 'spec');
  const terms = listAt(
    spec,
    'affinity',
    'nodeAffinity',
    'requiredDuringSchedulingIgnoredDuringExecution',
    'nodeSelectorTerms',
  );
  // A DaemonSet that no node fits is ready at once.
  const isNeeded = object.kind !== 'DaemonSet' && runsPods(object);
  return [
    ...askedBy({ matchLabels: spec.nodeSelector ?? null }, 'Node', isNeeded),
    ...terms.flatMap((term) => askedBy(term, 'Node', false)),
  ];
}

function namespaceSelectorsIn(value: Json | undefined, field: string | number = ''): Selection[] {
  if (field === 'namespaceSelector') return askedBy(value, 'Namespace', false);
  // The listeners of a Gateway spell it in this way.
  if (field === 'namespaces' && isObject(value)) return askedBy(value.selector, 'Namespace', false);
  return childrenOf(value).flatMap(([key, child]) => namespaceSelectorsIn(child, key));
}

function askedBy(selector: Json | undefined, kind: Selection['kind'], isNeeded: boolean): Selection[] {
  return [
    ...Object.entries(objectAt(selector, 'matchLabels')).map(([key, value]) => ({ key, values: [String(value)] })),
    ...listAt(selector, 'matchExpressions').map((each) => ({
      key: textAt(each, 'key') ?? '',
      values: textsAt(each, 'values'),
    })),
  ].map((asked) => ({ ...asked, kind, isNeeded }));
}

/** The words of a workload that writes to the cluster as a person would, among which is the name of what it creates. */
export function scriptWordsOf(object: KubeObject): string[] {
  const words = podTemplatePath(object) ? namesGivenTo(object) : [];
  const hasClient = [...words, ...(words.length > 0 ? imagesOf(object) : [])].some((word) => word.includes('kubectl'));
  return hasClient && words.some((word) => word === 'create' || word === 'apply') ? words : [];
}

/** What a workload's programs may be called. A field manager is by default the name of its program. */
export function programsOf(object: KubeObject): string[] {
  if (!podTemplatePath(object)) return [];
  const names = containersOf(object).flatMap((container) => [
    textAt(container, 'name'),
    textAt(container, 'command', 0),
    splitReference(textAt(container, 'image') ?? '').repository,
  ]);
  return [object.metadata.name, ...names.flatMap((name) => name?.split('/').at(-1) || [])];
}
