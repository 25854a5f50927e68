// Who created an object, and which of its fields a person added, as its `managedFields` tell.

import { remember } from '../../base/collections.ts';
import { CONSOLES } from '../../catalog/makers.ts';
import { managedFieldsOf, stepsIn } from '../../kube/managed-fields.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { JsonObject } from '../../repo/json.ts';
import { objectAt, textAt, valueAt } from '../../repo/json.ts';
import { byteOrder } from '../../repo/tree.ts';
import { TOOLS } from '../../tools/index.ts';

export interface Writer {
  readonly manager: string;
  /** `person` stands for a pipeline too: anything that runs once, outside the cluster. */
  readonly type: 'person' | 'engine' | 'program';
}

/** A field that only a person's programs have written. */
export interface HandField {
  /** As `managedFields` spells them. */
  readonly steps: readonly string[];
  /** It came with a whole manifest, so it may be a default that the server filled in. */
  readonly isApplied: boolean;
}

export interface Writers {
  readonly managers: readonly string[];
  /** Absent for an object that has no field of its own, or that is older than field managers. */
  readonly creator?: Writer;
  readonly handFields: readonly HandField[];
}

/** Requests to a controller, and what a program notes for itself. None describes the state that is wanted. */
const PASSING_FIELD =
  /^f:(operation|status|replicas|suspend|finalizers|unschedulable|kubernetes\.io\/(metadata\.name|change-cause)|.*(last-applied-configuration|restartedAt|requestedAt|forceAt|resetAt|\/refresh|\/hydrate|force-sync)|(meta\.)?helm\.sh\/.*|app\.kubernetes\.io\/managed-by)$/;
/** Where no server or engine fills in defaults. */
const PLAIN_PARENT = /^f:(labels|annotations|data|binaryData)$/;

interface Role {
  readonly type: Writer['type'];
  readonly creates: boolean;
  readonly edits: boolean;
}

const roles = new Map<string, Role>();

function roleOf(manager: string): Role {
  return remember(roles, manager, () => {
    const isOne = (role: 'controllers' | 'creators' | 'editors'): boolean =>
      TOOLS.some(({ traces }) => traces?.[role]?.test(manager));
    const [creates, edits] = [isOne('creators') || CONSOLES.test(manager), isOne('editors') || CONSOLES.test(manager)];
    const type = creates || edits ? 'person' : isOne('controllers') ? 'engine' : 'program';
    return { type, creates: creates || !edits, edits };
  });
}

export function writersOf(object: KubeObject): Writers {
  const entries = managedFieldsOf(object)
    .filter((entry) => !textAt(entry, 'subresource'))
    .map((entry) => {
      const manager = textAt(entry, 'manager') ?? '';
      const [time = '', isApply] = [textAt(entry, 'time'), textAt(entry, 'operation') === 'Apply'];
      return { manager, ...roleOf(manager), time, isApply, fields: objectAt(entry, 'fieldsV1') };
    });
  const creators = entries.filter(({ creates }) => creates);
  // An entry has the time of its last write, so its size is the better sign of who came first.
  const size = ({ fields }: (typeof entries)[number]): number =>
    leavesOf(fields).filter(([top]) => top !== 'f:metadata' && top !== 'f:status').length;
  const [first] = creators.sort(
    (left, right) =>
      size(right) - size(left) ||
      byteOrder(left.time, right.time) ||
      Number(right.type === 'person') - Number(left.type === 'person'),
  );
  const others = entries.filter(({ type }) => type !== 'person');
  const handFields = entries
    .filter(({ type }) => type === 'person')
    .flatMap((entry) => {
      // A console both creates and edits, under one name.
      const isApplied = !entry.edits || entry === first || entry.isApply;
      return (isApplied ? plainLeavesOf : leavesOf)(entry.fields).map((steps) => ({ steps, isApplied }));
    })
    .filter(
      ({ steps }) =>
        !steps.some((step) => PASSING_FIELD.test(step)) && !others.some(({ fields }) => valueAt(fields, ...steps)),
    );
  return {
    managers: entries.map(({ manager }) => manager),
    creator: first && { manager: first.manager, type: first.type },
    handFields,
  };
}

function leavesOf(fields: JsonObject, above: readonly string[] = []): (readonly string[])[] {
  const steps = stepsIn(fields);
  if (steps.length === 0) return above.length > 0 && !PLAIN_PARENT.test(above.at(-1) ?? '') ? [above] : [];
  return steps.flatMap((step) => leavesOf(objectAt(fields, step), [...above, step]));
}

function plainLeavesOf(fields: JsonObject): (readonly string[])[] {
  const parents = [['f:metadata', 'f:labels'], ['f:metadata', 'f:annotations'], ['f:data'], ['f:binaryData']];
  return parents.flatMap((parent) => leavesOf(objectAt(fields, ...parent), parent));
}
