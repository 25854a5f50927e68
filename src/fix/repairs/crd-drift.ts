import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import { CRD } from '../../catalog/crd.ts';
import { bundleOf, diffCommandFor, lossIn } from '../../edit/crds/bundle.ts';
import { extractCrds } from '../../edit/crds/extract.ts';
import { isOlder } from '../../edit/crds/versions.ts';
import { writesOf } from '../../edit/draft.ts';
import { type Candidate, type Context, decline, type Intent, type Repair } from '../../edit/repair.ts';
import { kindDefinedBy } from '../../kube/crd.ts';
import { breakingIn } from '../../kube/crd-diff/compare.ts';
import { recordIn } from '../../kube/crd-record.ts';
import type { Manifest } from '../../kube/object.ts';
import { isInOwnFile } from '../../kube/object.ts';
import { requestOf } from '../../render/chart-crds.ts';
import { kustomizationIn } from '../../render/survey.ts';
import type { DriftProblem } from '../../rules/crd-drift.ts';
import type { Problem } from '../../rules/index.ts';
import { twoOwners } from '../../rules/two-owners.ts';

const nameOf = ({ object }: Manifest): string => object.metadata.name;
const isDrift = (problem: Problem): problem is Problem & DriftProblem => problem.rule === 'crd-drift';

/** A copy of a chart's CRDs is brought up to date. No CRD is ever removed, since that deletes its objects. */
export const refreshCrds: Repair = (found, context) => {
  const problem = isDrift(found) ? found : driftBehind(found, context);
  if (!problem) return [];
  if (!problem.copies.every(isInOwnFile)) decline('the copy is not written out in this repository');
  if (problem.needsRemoval) decline('removing a CRD deletes every object of its kind');
  return [{ render: () => refresh(problem, context) }];
};

/** A chart and a drifted copy of its CRD are also two owners that disagree. */
function driftBehind({ rule, objects: [shared] }: Problem, { cluster }: Context): DriftProblem | undefined {
  if (rule !== twoOwners.id || shared?.kind !== CRD) return undefined;
  return cluster.problems.filter(isDrift).find(({ copies }) => copies.some((copy) => nameOf(copy) === shared.name));
}

async function refresh(
  { release, copies, missing }: DriftProblem,
  { workspace, renderOptions }: Context,
): Promise<Candidate> {
  const { tree } = workspace;
  const { unit, chart } = release;
  const request = requestOf(chart) ?? decline(`${unit.title} has no chart to take them from`);
  const kinds = new Set(copies.map(({ object }) => kindDefinedBy(object)));
  const extraction = await extractCrds(renderOptions, { request, unit }, (kind) => kinds.has(kind));

  const folders = [...groupBy(copies, ({ origin }) => posix.dirname(origin.file.path))];
  const bundles = folders.map(([folder, own], index) => {
    const names = [...own.map(nameOf), ...(index === 0 ? missing : [])];
    const crds = extraction.crds.filter(({ metadata }) => names.includes(metadata.name));
    const record = recordIn(tree, folder);
    const copied = record && 'chart' in record && record.chart === chart.name ? record.version : undefined;
    if (isOlder(extraction.version, copied))
      decline(
        `the copy is from version ${copied}, and ${unit.title} runs the older ${extraction.version}: upgrade the release`,
      );
    // A file that a kustomization in another folder names would get no neighbour applied.
    const lister = own[0]?.includedBy?.[0]?.file;
    const isListedFromAfar =
      lister && !lister.external && lister !== kustomizationIn(tree, folder) && tree.file(lister.path);
    return bundleOf({ ...extraction, crds }, tree, folder, {
      shared: !record || !('chart' in record) || record.chart !== chart.name,
      appendTo: isListedFromAfar ? own[0]?.origin.file.path : undefined,
    });
  });
  const loss = bundles.map(lossIn).find(Boolean);
  if (loss) decline(`${loss}. If the copy is the newer one, upgrade the release`);
  const edits = bundles.flatMap(({ files }) => writesOf(files));
  const intents = [
    ...copies.map((copy): Intent => ({ may: 'change', kind: CRD, name: nameOf(copy) })),
    ...missing.map((name): Intent => ({ may: 'appear', kind: CRD, name })),
  ];
  const breaking = bundles
    .flatMap(({ updated }) => updated)
    .filter(({ before, after }) => breakingIn(before, after).length > 0);
  const retired = bundles
    .flatMap((bundle) => bundle.retired)
    .filter((name) => !release.crds.some((crd) => nameOf(crd) === name));
  const next = [
    breaking.length > 0 &&
      `The refresh drops no field, but changes how ${listed(breaking.map(({ after }) => after.metadata.name))} is validated or served. \`${diffCommandFor(folders[0]?.[0] ?? '.')}\` shows how.`,
    retired.length > 0 &&
      `The chart no longer has ${listed(retired)}. Remove a CRD only once no object of its kind is left.`,
  ].filter(Boolean);
  const reason = `Refresh the CRDs in ${listed(folders.map(([folder]) => folder))} from chart ${chart.name} ${extraction.version}, because they have drifted from it.`;
  return { changes: [{ reason, edits, intents }], next: next.join(' ') || undefined };
}
