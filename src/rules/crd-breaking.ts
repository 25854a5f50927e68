import { groupBy, uniqueBy } from '../base/collections.ts';
import { listed, plural } from '../base/words.ts';
import { breakingIn } from '../kube/crd-diff/compare.ts';
import type { ChangeType } from '../kube/crd-diff/difference.ts';
import { fieldOf, hits, ITEMS, VALUES } from '../kube/crd-diff/difference.ts';
import type { ObjectRef } from '../kube/object.ts';
import { describe, keyOf, originOf } from '../kube/object.ts';
import type { Applied } from '../model/inventory.ts';
import { isWritten } from '../model/inventory.ts';
import type { Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { FieldPath } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import type { Diagnosis } from './rule.ts';
import { defineRule } from './rule.ts';
import { type Change, chartOf } from './running/change.ts';

/** The API server refuses or prunes an object that such a difference hits. Of the others, only a cluster can tell. */
const DECISIVE: readonly ChangeType[] = [
  'field-removed',
  'unknown-fields',
  'type',
  'required',
  'enum',
  'bounds',
  'pattern',
];

interface Breakage {
  readonly crd: Applied;
  readonly text: string;
  /** The objects of the new revision that no longer fit. */
  readonly broken: readonly Applied[];
  readonly path: FieldPath;
  readonly doubt?: string;
}

export const crdBreaking = defineRule({
  id: 'crd-breaking',
  summary: 'A change provides a CRD that refuses or drops what the old one accepted',
  *judge(change) {
    const breakages = [...change.after.inventory.definitions.keys()].flatMap((kind) => breakagesOf(change, kind));
    for (const [unit, own] of groupBy(breakages, ({ crd }) => crd.step.unit)) {
      const [worst, ...rest] = own.toSorted((left, right) => right.broken.length - left.broken.length);
      if (worst) yield problemOf(change, unit, worst, rest);
    }
  },
});

function breakagesOf(change: Change, kind: string): Breakage[] {
  const { before, after } = change;
  const copies = after.inventory.writtenDefinitionsOf(kind);
  const crd = copies.at(-1);
  const old = crd && change.earlierCopyOf(crd, before.inventory.writtenDefinitionsOf(kind));
  const [was, is] = [old, crd].map((each) => each && change.wholeOf(each.step.unit, each.manifest));
  if (!crd || !was || !is) return [];
  const users = after.inventory.ofKind(kind).filter(isWritten);
  const other = copies.find(({ step }) => step.unit !== crd.step.unit);
  const doubt = crd.step.doubt ?? (other && `${other.step.unit.title} applies this CRD too`);
  return breakingIn(was, is).map((difference) => {
    const { type, version, path = [], message } = difference;
    const broken = users.filter(({ step, manifest }) => {
      const object = DECISIVE.includes(type) && change.wholeOf(step.unit, manifest);
      return object && path[0] !== 'status' && hits(difference, object);
    });
    const text = `${[crd.definition.kind, version, fieldOf(difference)].filter(Boolean).join(' ')}: ${message}`;
    const wildcard = path.findIndex((key) => key === ITEMS || key === VALUES);
    const mutator =
      type === 'required' && broken.map(({ manifest }) => after.admission.mutatorOf(manifest.object)).find(Boolean);
    return {
      crd,
      text,
      broken,
      path: wildcard < 0 ? path : path.slice(0, wildcard),
      doubt: mutator ? `${mutator} may fill the field in` : doubt,
    };
  });
}

const MOST_SHOWN = 10;

function problemOf(change: Change, unit: Unit, worst: Breakage, rest: readonly Breakage[]): Diagnosis {
  const all = [worst, ...rest];
  const refsOf = (applied: readonly Applied[]): ObjectRef[] =>
    uniqueBy(
      applied.map(({ manifest }) => change.after.inventory.refOf(manifest)),
      keyOf,
    );
  const users = refsOf(all.flatMap(({ broken }) => broken));
  const source = { origin: providerOf(worst.crd), label: `this provides another CRD than at ${change.base}` };
  const [place = source, ...related] = all.flatMap(({ broken, path, text }) =>
    broken.map(({ manifest }) => ({ origin: originOf(manifest, ...path), label: text })),
  );
  const texts = all.map(({ text }) => text);
  const more =
    texts.length > MOST_SHOWN
      ? `; and ${texts.length - MOST_SHOWN} more, which \`coldstart crds diff git:${change.base} .\` lists`
      : '';
  const isBroken = users.length > 0;
  return {
    outcome: isBroken ? 'stuck' : 'silent',
    certain: true,
    minor: !isBroken,
    doubt: isBroken ? (worst.doubt ?? worst.broken[0]?.step.doubt ?? change.doubt) : undefined,
    message: isBroken
      ? `this change breaks ${listed(users.map(describe), 2)}: ${worst.text}`
      : `${unit.title} provides ${plural(all.length, 'breaking CRD change')}, and we see no object of the repository break`,
    objects: [...users, ...refsOf(all.map(({ crd }) => crd)), ...refsOfUnits(unit)],
    unit: worst.broken[0]?.step.unit ?? unit,
    ...place,
    related: isBroken ? [source, ...related] : [],
    cause: `${texts.slice(0, MOST_SHOWN).join('; ')}${more}.`,
    help: isBroken
      ? 'change these objects to fit the new CRD, in this change or before it'
      : 'check the objects that are made outside the repository',
  };
}

function providerOf({ step: { unit }, manifest }: Applied): Origin {
  const chart = chartOf(unit, manifest);
  return unit.charts?.find((each) => each.chart === chart)?.origin ?? originOf(manifest, 'metadata', 'name');
}
