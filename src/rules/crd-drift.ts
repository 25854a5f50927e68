import { posix } from 'node:path';
import { listed } from '../base/words.ts';
import { definitionOf, groupDefinedBy } from '../kube/crd.ts';
import { type CrdRecord, recordIn } from '../kube/crd-record.ts';
import { schemaDigestOf } from '../kube/crd-schema.ts';
import { isInOwnFile, type Manifest, originOf, refOf } from '../kube/object.ts';
import type { ClusterModel } from '../model/cluster.ts';
import { type Applied, isWritten } from '../model/inventory.ts';
import type { Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import { listAt, textAt } from '../repo/json.ts';
import type { FileTree } from '../repo/tree.ts';
import { type Diagnosis, defineRule } from './rule.ts';

export const crdDrift = defineRule({
  id: 'crd-drift',
  summary: "A copy of a chart's CRDs differs from the chart's own",
});

type UnitChart = NonNullable<Unit['charts']>[number];

export interface ChartCrds extends UnitChart {
  readonly unit: Unit;
  /** Also those that the release switches off. */
  readonly crds: readonly Manifest[];
}

export interface DriftProblem extends Diagnosis {
  readonly message: string;
  readonly release: ChartCrds;
  readonly copies: readonly Manifest[];
  /** The names of the chart's CRDs that the copy should gain. */
  readonly missing: readonly string[];
  /** The copy has extra CRDs, and its folder has no record in which to mark them as retired. */
  readonly needsRemoval: boolean;
}

const CRD = 'apiextensions.k8s.io/CustomResourceDefinition';
/** Charts bundle these CRDs, but they are released separately, so another version of them is not a stale copy. */
const BORROWED = /^gateway\.networking\.(x-)?k8s\.io$/;

const nameOf = ({ object }: Manifest): string => object.metadata.name;
const groupOfCrd = ({ object }: Manifest): string => groupDefinedBy(object) ?? '';
const folderOf = ({ origin }: Manifest): string => posix.dirname(origin.file.path);

export function writtenCrds({ inventory }: ClusterModel): Applied[] {
  return inventory.ofKind(CRD).filter(isWritten);
}

export function driftIn(model: ClusterModel, tree: FileTree, releases: readonly ChartCrds[]): DriftProblem[] {
  const written = writtenCrds(model);
  const inAnyChart = new Set(releases.flatMap(({ crds }) => crds.map(nameOf)));
  const byCharts = new Set(releases.flatMap(({ chart }) => [...chart.crds, ...chart.templates].map((it) => it.origin)));
  const recordOf = (copy: Manifest): CrdRecord | undefined => {
    const record = isInOwnFile(copy) ? recordIn(tree, folderOf(copy)) : undefined;
    return record && 'chart' in record ? record : undefined;
  };

  return releases.flatMap((release) => {
    const { unit, chart, crds } = release;
    if (chart.doubt || crds.length === 0) return [];
    const wanted = new Map(crds.map((crd) => [nameOf(crd), crd]));
    const own = new Set([...chart.crds, ...chart.templates].map(({ origin }) => origin));
    const installed = new Set(unit.manifests.filter(({ origin }) => own.has(origin)).map(nameOf));
    const others = written.filter(
      ({ manifest, step }) => !step.doubt && !(step.unit === unit && own.has(manifest.origin)),
    );
    const copies = others
      .map(({ manifest }) => manifest)
      .filter((copy) => {
        if (!wanted.has(nameOf(copy))) return false;
        const record = recordOf(copy);
        if (record) return record.chart === chart.name;
        return !BORROWED.test(groupOfCrd(copy)) && !(byCharts.has(copy.origin) && installed.has(nameOf(copy)));
      });
    const [first] = copies;
    if (!first) return [];

    const record = recordOf(first);
    const groups = new Set(copies.map(groupOfCrd));
    const copied = new Set(others.map(({ manifest }) => nameOf(manifest)));
    const missing = crds.filter((crd) => {
      const belongs = record || groups.has(groupOfCrd(crd));
      if (copied.has(nameOf(crd))) return false;
      return installed.has(nameOf(crd)) ? belongs : belongs || !BORROWED.test(groupOfCrd(crd));
    });
    const folders = new Set(copies.map(folderOf));
    const extra = others
      .map(({ manifest }) => manifest)
      .filter(
        (copy) =>
          groups.has(groupOfCrd(copy)) &&
          folders.has(folderOf(copy)) &&
          !inAnyChart.has(nameOf(copy)) &&
          !recordOf(copy)?.retired.includes(nameOf(copy)),
      );
    const changed = copies.flatMap((copy) => {
      const how = differenceOf(copy, wanted.get(nameOf(copy)) as Manifest);
      return how ? [{ crd: copy, how, copy, label: `this ${how}` }] : [];
    });
    const stale = [
      ...changed,
      ...missing.map((crd) => ({ crd, how: 'is missing', copy: first, label: 'the copy is here' })),
    ];
    const surplus = extra.map((crd) => ({
      crd,
      how: 'is not in the chart',
      copy: crd,
      label: 'the chart has no such CRD',
    }));
    const drift = { release, copies, missing: missing.map(nameOf), needsRemoval: false };
    return [
      ...problemOf(drift, stale, refreshHelp(release, first)),
      ...problemOf({ ...drift, needsRemoval: !record }, surplus, REMOVAL_HELP),
    ];
  });
}

/** Only what changes how objects are served and validated. */
export function differenceOf(copy: Manifest, original: Manifest): string | undefined {
  const [ours, theirs] = [definitionOf(copy.object), definitionOf(original.object)];
  const isPatched = copy.edits?.some(({ path }) => path[0] === 'spec' && path[1] === 'versions');
  if (!ours || !theirs || isPatched) return undefined;
  const lacking = theirs.served.filter((version) => !ours.served.includes(version));
  const surplus = ours.served.filter((version) => !theirs.served.includes(version));
  if (lacking.length > 0) return `lacks version ${listed(lacking)}`;
  if (surplus.length > 0) return `has the extra version ${listed(surplus)}`;
  if (ours.storage !== theirs.storage) return `stores ${ours.storage}, not ${theirs.storage}`;
  if (ours.scope !== theirs.scope) return 'has another scope';
  const digestIn = ({ object }: Manifest, name: string): string | undefined =>
    schemaDigestOf(listAt(object, 'spec', 'versions').find((version) => textAt(version, 'name') === name));
  const changed = ours.served.filter((version) => {
    const wanted = digestIn(original, version);
    return wanted && (digestIn(copy, version) ?? wanted) !== wanted;
  });
  return changed.length > 0 ? `has another schema in ${listed(changed)}` : undefined;
}

interface Difference {
  readonly crd: Manifest;
  readonly how: string;
  /** Where to point. */
  readonly copy: Manifest;
  readonly label: string;
}

const REMOVAL_HELP = 'remove it once no object of its kind is left on any cluster: pruning a CRD deletes them all';

function refreshHelp({ unit, chart }: ChartCrds, copy: Manifest): string {
  return !isInOwnFile(copy)
    ? `take the CRDs from the release that matches chart ${chart.name}`
    : `refresh the copy with \`coldstart fix\`, or \`coldstart crds extract ${unit.ref?.name ?? chart.name} -o ${folderOf(copy)}\``;
}

function problemOf(
  drift: Omit<DriftProblem, keyof Diagnosis>,
  differences: readonly Difference[],
  help: string,
): DriftProblem[] {
  const { unit, chart, origin = unit.origin } = drift.release;
  const texts = differences.map(({ crd, how }) => `${nameOf(crd)} ${how}`);
  const title = [chart.name, chart.version].filter(Boolean).join(' ');
  return differences.slice(0, 1).map(({ copy, label }) => ({
    ...drift,
    outcome: 'silent',
    certain: true,
    message: `a copy of the CRDs of chart ${title} has drifted: ${listed(texts, 2)}`,
    objects: [...differences.map(({ crd }) => refOf(crd.object)), ...refsOfUnits(unit)],
    unit,
    origin: originOf(copy, 'metadata', 'name'),
    label,
    related: origin ? [{ origin, label: `${unit.title} runs this chart` }] : [],
    cause: `The chart's controller expects the CRDs that it was released with.${texts.length > 3 ? ` In full: ${texts.join('; ')}.` : ''}`,
    help,
  }));
}
