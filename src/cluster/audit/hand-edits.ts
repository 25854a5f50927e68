// The labels, keys and fields that a person added to objects which a rebuild brings back without them.

import { uniqueBy } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import { EFFECTIVE_KEYS } from '../../catalog/makers.ts';
import { childAt, nameOfStep } from '../../kube/managed-fields.ts';
import { keysOf } from '../../kube/notes.ts';
import type { KubeObject } from '../../kube/object.ts';
import { describe } from '../../kube/object.ts';
import { podTemplatePath } from '../../kube/pod.ts';
import type { Applied } from '../../model/inventory.ts';
import { isWritten } from '../../model/inventory.ts';
import type { Json } from '../../repo/json.ts';
import { objectAt, textAt } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';
import type { AuditInput, Observation } from './input.ts';
import type { LiveObject } from './live-object.ts';
import type { User } from './users.ts';
import type { HandField } from './writers.ts';

const HELP = {
  node: 'set the label where the node is created, such as in its machine config or its node pool',
  secret: "add the key to the Secret's encrypted file or to its store, never to Git in the clear",
  other: 'write the same into the repository. If the value is a password, read it from an encrypted Secret',
};

interface Added {
  readonly name: string;
  readonly users: readonly User[];
  /** It changes what the cluster does, as far as we can see. */
  readonly matters: boolean;
}

export function* handEdits(input: AuditInput): Generator<Observation> {
  const { snapshot, provenances, rebuild } = input;
  for (const object of snapshot.objects) {
    if (object.handFields.length === 0 || object.isOver || provenances.of(object).type !== 'returns') continue;
    const { ref } = object;
    // An engine fills its own Secrets in, under the name that its console uses too.
    if (object.engine && ref.kind === 'Secret') continue;
    const copies = rebuild.copiesOf(ref);
    const all = object.handFields.flatMap((field) => {
      const found = addedBy(input, object, copies, field);
      return found ? { ...found, isApplied: field.isApplied } : [];
    });
    const added = uniqueBy(all, ({ name }) => name).sort((left, right) => byteOrder(left.name, right.name));
    const harmful = added.filter(({ matters }) => matters);
    if (added.some(({ matters, isApplied }) => !matters && !isApplied))
      yield { type: 'undecided', object: ref, why: 'a person set fields on it, and we see nothing that needs them' };
    if (harmful.length === 0) continue;
    const fields = harmful.map(({ name }) => name);
    const [written] = copies.filter(isWritten);
    yield {
      rule: 'hand-edited',
      object: ref,
      message: `${describe(ref)} comes back without ${listed(fields, 2)}, which a person added`,
      doubt: doubtAbout(object, written),
      help: ref.kind === 'Node' ? HELP.node : ref.kind === 'Secret' ? HELP.secret : HELP.other,
      fields,
      users: harmful.flatMap(({ users }) => users),
      origin: written?.manifest.origin,
      unit: written?.step.unit,
    };
  }
}

/** What a chart renders is cut down to a few fields, among which are all that a namespace has. */
function isSeenWhole(copy: Applied): boolean {
  const { generated, object } = copy.manifest;
  return isWritten(copy) && (!generated || (object.kind === 'Namespace' && !copy.step.doubt));
}

function doubtAbout({ ref }: LiveObject, written: Applied | undefined): string | undefined {
  if (ref.kind === 'Node') return 'whatever creates the node may set it too';
  return written && isSeenWhole(written) ? undefined : 'we do not see the whole of what creates the object';
}

function addedBy(
  input: AuditInput,
  object: LiveObject,
  copies: readonly Applied[],
  field: HandField,
): Added | undefined {
  const { steps, isApplied } = field;
  // Applying a manifest by hand is how much of a rebuild is done, so that counts only beside a file that lacks the field.
  const isInFile = copies.some(isSeenWhole);
  if (isApplied && !isInFile) return undefined;
  const depth = Math.max(0, ...copies.map(({ manifest }) => depthIn(manifest.object, steps)));
  const last = nameOfStep(steps.at(-1) ?? '');
  if (depth === steps.length || input.rebuild.bootstrapMentions(last)) return undefined;
  const [top, map] = steps;
  if (top === 'f:data' || top === 'f:binaryData') return addedKey(input, object, last);
  if (top === 'f:metadata' && map === 'f:labels') return addedLabel(input, object, last);
  if (top === 'f:metadata') return { name: `annotation ${last}`, users: [], matters: EFFECTIVE_KEYS.test(last) };
  const name = steps
    .slice(0, Math.max(depth + 1, 2))
    .map(nameOfStep)
    .join('.')
    .replaceAll('.[', '[');
  return { name: `field ${name}`, users: [], matters: isInFile || top === 'f:imagePullSecrets' };
}

function addedKey({ users }: AuditInput, { ref, engine }: LiveObject, key: string): Added {
  const readers = users
    .of(ref)
    .filter(({ keys }) => !keys || keys.includes(key))
    .map((user) => ({ ...user, isNeeded: user.isNeeded && !!user.keys }));
  return { name: `key ${key}`, users: readers, matters: readers.length > 0 || !!engine };
}

function addedLabel({ users }: AuditInput, { ref, labels }: LiveObject, key: string): Added {
  const value = textAt(labels, key) ?? '';
  const selecting = users.selecting(ref.kind, key, value);
  const isEffective = EFFECTIVE_KEYS.test(key);
  const affected = (isEffective && ref.kind === 'Namespace' ? users.inNamespace(ref.name) : [])
    .filter(({ object }) => podTemplatePath({ ...object, metadata: { name: object.name } }))
    .map((user) => ({ ...user, isNeeded: false }));
  return {
    name: `label ${key}=${value}`,
    users: [...selecting, ...affected],
    matters: isEffective || selecting.length > 0,
  };
}

/** How many steps of a field's path lead somewhere in a manifest. */
function depthIn(object: KubeObject, steps: readonly string[]): number {
  const data = Object.fromEntries((keysOf(object) ?? []).map((key) => [key, '']));
  let value: Json | undefined = {
    ...object,
    data: { ...data, ...objectAt(object, 'stringData'), ...objectAt(object, 'data') },
  };
  for (const [depth, step] of steps.entries()) {
    value = childAt(value, step);
    if (value === undefined) return depth;
  }
  return steps.length;
}
