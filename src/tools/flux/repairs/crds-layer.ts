// The charts' CRDs are copied into one Kustomization ahead of the rest, and switched off in the charts.

import { posix } from 'node:path';
import { remember, uniqueBy } from '../../../base/collections.ts';
import { CRD } from '../../../catalog/crd.ts';
import { bundleOf } from '../../../edit/crds/bundle.ts';
import { writesOf } from '../../../edit/draft.ts';
import type { Clearance, Evidence } from '../../../edit/evidence.ts';
import { habitsIn, KUSTOMIZE_HEAD, listIn } from '../../../edit/files.ts';
import {
  type Candidate,
  type Context,
  decline,
  type Edit,
  type EditSet,
  type Repair,
  rankOf,
} from '../../../edit/repair.ts';
import { describe, keyOf } from '../../../kube/object.ts';
import { KEEP } from '../../../render/chart.ts';
import { kustomizationIn } from '../../../render/survey.ts';
import { placeKey } from '../../../repo/source-file.ts';
import { joinPath } from '../../../repo/tree.ts';
import type { AnalysedCluster, Problem } from '../../../rules/index.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { homeBeside } from '../rewrite/files.ts';
import { clearanceOf, runAgain, showAnnotation } from '../rewrite/followed.ts';
import { type Handover, handoverOf } from '../rewrite/handover.ts';
import { dependOn } from '../rewrite/order.ts';
import { addSibling, BASICS } from '../rewrite/sibling.ts';
import {
  dependsOn,
  type FluxUnit,
  folderOf,
  isKustomization,
  isRelease,
  kustomizationOf,
  sourceFolder,
  unitAt,
} from '../rewrite/units.ts';

const LAYER = 'crds';

/** All problems of one rank get the same candidate, and its charts are rendered once. */
const candidates = new WeakMap<object, Map<number, Promise<Candidate>>>();

export const crdsLayer: Repair = (problem, context) => {
  if (context.strategy !== 'crds-layer' || releasesBehind(problem).length === 0) return [];
  if (!kustomizationOf(problem.unit)?.parent)
    decline('the root applies these objects itself, so no layer can come ahead of them; leave out --strategy');
  const rank = rankOf(problem);
  const known = remember(candidates, context.clusters, () => new Map());
  return [{ render: () => remember(known, rank, () => layered(context, rank)) }];
};

/** The releases whose CRDs come too late. */
export function releasesBehind({ faults = [] }: Problem): FluxUnit[] {
  return faults.flatMap(({ link, providers }) =>
    link.reason?.type === 'kind' ? providers.map(({ unit }) => unit).filter(isRelease) : [],
  );
}

async function layered(context: Context, rank: number): Promise<Candidate> {
  const late = context.clusters
    .flatMap(({ problems }) =>
      problems.filter((problem) => rankOf(problem) === rank && kustomizationOf(problem.unit)?.parent),
    )
    .flatMap(releasesBehind);
  const places = new Set(late.map(({ manifest }) => placeKey(manifest.origin)));
  const byCluster = new Map<AnalysedCluster, Handover[]>();
  for (const cluster of context.clusters) {
    const releases = cluster.model.units
      .filter(isRelease)
      .filter(({ manifest }) => places.has(placeKey(manifest.origin)));
    if (releases.length > 0)
      byCluster.set(cluster, await Promise.all(releases.map((unit) => handoverOf(context, cluster.model, unit))));
  }
  const all = [...byCluster.values()].flat();
  const changes = [...byCluster].flatMap(([cluster, handovers]) => layerOf(context, cluster, handovers, all));
  const candidate = {
    changes: [...changes, ...all.map(({ switchOff }) => switchOff)],
    next: 'These CRDs no longer follow their charts. `coldstart check` reports a copy that has fallen behind.',
  };
  const guards = all.flatMap(({ guard }) => guard ?? []);
  if (guards.length > 0)
    return { ...candidate, first: { changes: guards, next: `Commit and push this. ${runAgain(context)}` } };
  const kept = all.flatMap((handover) => handover.kept ?? []);
  const crds = kept.flatMap((each) => each.crds);
  const confirmByHand = `The mark is pushed, but Git cannot show that the release was upgraded, and without it Helm deletes the CRDs with their objects. Before you push this, each must show \`keep\` on every cluster: ${showAnnotation(crds, KEEP)}. With \`--live\`, coldstart checks that itself.`;
  const clearance = (evidence: Evidence): Promise<Clearance> =>
    clearanceOf(context, evidence, kept, kept.length > 0 && evidence.live.length === 0 ? confirmByHand : undefined);
  return { ...candidate, clearance };
}

function layerOf(
  context: Context,
  { model, problems }: AnalysedCluster,
  handovers: readonly Handover[],
  all: readonly Handover[],
): EditSet[] {
  const { tree } = context.workspace;
  const releases = handovers.map(({ unit }) => unit);
  const top =
    lineageOf(releases[0]).filter(isKustomization).at(-2) ??
    decline('the root applies the release itself, so no layer can come ahead of it');
  const ref = { ...top.ref, name: LAYER };
  const existing = unitAt(model, ref);
  const home = existing ? undefined : homeBeside(context, sourceFolder(model), LAYER, top);
  const isShared = context.clusters.filter((cluster) => cluster.model.engine === 'flux').length > 1;
  const folder = home
    ? joinPath(home.folder, isShared ? model.entry.replace(/^(.*\/)?clusters\//, '') : '.')
    : folderOf(model, existing ?? top);
  const copies = uniqueBy(handovers, ({ extraction }) => extraction.chart).map(({ extraction }) => {
    const { chart, version } = extraction;
    const alike = all.map((each) => each.extraction).filter((other) => other.chart === chart);
    const name = alike.some((other) => other.version !== version) ? `${chart}-${version}` : chart;
    const path = joinPath(home?.folder ?? folder, name.replace(/[^\w.-]/g, '-'));
    const { files, updated } = bundleOf(alike.find((other) => other.version === version) ?? extraction, tree, path);
    if (updated.length > 0) decline(`${path} holds other CRDs of chart ${chart} already, which may be newer`);
    return { chart, path, files };
  });
  const resources = copies.map(({ path }) => posix.relative(folder, path));
  const listing = kustomizationIn(tree, folder);
  const text = habitsIn(tree, folderOf(model, top)).print({ ...KUSTOMIZE_HEAD, resources });
  const spec = { prune: false };
  const edits: Edit[] = [
    ...copies.flatMap(({ files }) => writesOf(files)),
    ...(listing ? resources.map((name) => listIn(listing, name)) : []),
    ...(home ? [...home.edits, { type: 'write', path: joinPath(folder, 'kustomization.yaml'), text } as const] : []),
    ...(home ? addSibling(tree, { model, of: top, ref, folder, inherits: BASICS, spec }) : []),
  ];
  const users = problems
    .filter((problem) => releasesBehind(problem).some((unit) => releases.includes(unit)))
    .flatMap(({ faults = [] }) => faults.map(({ step }) => step.unit));
  const waiting = new Set([...releases, ...users].flatMap((unit) => kustomizationOf(unit) ?? []));
  const crd = { kind: CRD };
  return [
    {
      reason: `Copy the CRDs of ${copies.map(({ chart }) => chart).join(', ')} to ${describe(ref)}, so that they exist before anything that uses them.`,
      edits,
      intents: [
        { may: 'appear', ...crd, unit: ref },
        ...releases.flatMap(({ title }) => (['move', 'change'] as const).map((may) => ({ may, ...crd, unit: title }))),
      ],
    },
    ...[...waiting]
      .filter((unit) => unit.parent && keyOf(unit.ref) !== keyOf(ref) && !dependsOn(unit, ref))
      .map((unit) => dependOn(unit, ref, 'which now provides CRDs that it needs')),
  ];
}
