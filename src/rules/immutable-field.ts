import { groupBy } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import { isBuiltInGroup } from '../kube/built-in.ts';
import { isCrd } from '../kube/crd.ts';
import type { KubeObject } from '../kube/object.ts';
import { describe, refOf } from '../kube/object.ts';
import type { Help } from '../model/help.ts';
import { either, inSteps } from '../model/help.ts';
import type { Label } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import { shownOriginOf } from './evidence.ts';
import type { Diagnosis } from './rule.ts';
import { defineRule } from './rule.ts';
import type { Change } from './running/change.ts';
import { dataIn } from './running/losses.ts';
import type { Update } from './running/updates.ts';
import { refusedFieldsOf } from './running/updates.ts';
import { undoubtedFirst } from './severity.ts';

export const immutableField = defineRule({
  id: 'immutable-field',
  summary: 'A change alters a field that the API server does not let change',
  *judge(change, { refusals }) {
    for (const group of groupBy(refusals, ({ now }) => now.step.unit).values()) {
      const [first, ...rest] = group.toSorted(undoubtedFirst);
      if (first) yield problemOf(change, first, rest);
    }
  },
});

function problemOf(change: Change, first: Update, rest: readonly Update[]): Diagnosis {
  const { unit } = first.now.step;
  const { object } = first.old.manifest;
  const refs = [first, ...rest].map(({ now }) => change.after.inventory.refOf(now.manifest));

  const placeOf = (update: Update): Label => {
    const { manifest } = update.now;
    return {
      origin: shownOriginOf(manifest, update.refused[0]?.path ?? []),
      label: `${refusedFieldsOf(update)} of ${describe(refOf(manifest.object))} differs from ${change.base}`,
    };
  };
  const doubt = first.doubt ?? change.doubt;
  return {
    outcome: 'stuck',
    certain: true,
    doubt,
    message: `a running cluster ${doubt ? 'may refuse' : 'refuses'} this change to ${listed(refs.map(describe), 2)}: ${refusedFieldsOf(first)} is immutable`,
    objects: [...refs, ...refsOfUnits(unit)],
    unit,
    ...placeOf(first),
    related: rest.map(placeOf),
    cause: `${unit.title} fails on every attempt until the object is replaced. An empty cluster accepts it.`,
    clusterError: first.refused[0]?.serverError,
    help: either(
      'take the change back',
      replacementOf(change, change.wholeOf(first.old.step.unit, first.old.manifest) ?? object),
    ),
  };
}

function replacementOf({ before }: Change, object: KubeObject): Help {
  if (object.kind === 'StatefulSet')
    return inSteps(
      'delete only the StatefulSet on each cluster, with `--cascade=orphan`, which leaves its Pods and claims as they are',
      'merge this change',
    );
  const isStatelessKind = isBuiltInGroup(object.apiVersion) && !isCrd(object) && object.kind !== 'PersistentVolume';
  return isStatelessKind && !dataIn(object, before)
    ? `give the ${object.kind} a new name, or delete it on each cluster when you merge`
    : inSteps(
        `add a new ${object.kind} beside this one. Do not force or delete this one: that may delete its data`,
        'copy the data over',
      );
}
