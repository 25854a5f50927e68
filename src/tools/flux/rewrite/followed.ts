// Looks for an earlier commit's effect on a running cluster, or else in the branch that the cluster follows.

import { groupBy, uniqueBy } from '../../../base/collections.ts';
import type { Branch, Clearance, Evidence, History, LiveCluster } from '../../../edit/evidence.ts';
import type { Context } from '../../../edit/repair.ts';
import type { KubeObject, ObjectRef } from '../../../kube/object.ts';
import { describe, keyOf, qualifiedKind, refOf } from '../../../kube/object.ts';
import { isOpaque } from '../../../kube/opaque.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import { commandLine } from '../../../render/placeholders.ts';
import { normaliseUrl } from '../../../render/remote/url.ts';
import { objectAt, textAt } from '../../../repo/json.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { isSuspended, KUSTOMIZATION } from '../api.ts';
import { labelledOwnerOf } from '../markers.ts';
import { appliedPathOf } from '../roots.ts';
import { gitRefOf } from '../sources.ts';
import type { FluxUnit } from './units.ts';
import { isKustomization, kustomizationOf, readsArtifact, sourceOf, unitAt, unitsBefore } from './units.ts';

/** Something that a cluster must have. Each test gives what is lacking, as a clause, or nothing. */
export interface Requirement {
  readonly model: ClusterModel;
  readonly unit: FluxUnit;
  /** `unit` is the same unit as the branch has it. */
  inBranch(model: ClusterModel, unit: FluxUnit): string | undefined;
  /** `unit` is the unit's own object. */
  onCluster(cluster: LiveCluster, unit: KubeObject): Promise<string | undefined>;
}

/** For a step that deletes data unless its guards have arrived. `next` is what to do once they have. */
export async function clearanceOf(
  context: Context,
  evidence: Evidence,
  guards: readonly Requirement[],
  next: string | undefined,
): Promise<Clearance> {
  const missing = await missingFor(context, evidence, guards);
  return { missing, next: missing.length > 0 ? runAgain(context) : next };
}

export async function missingFor(
  context: Context,
  { history, live }: Evidence,
  requirements: readonly Requirement[],
): Promise<string[]> {
  const missing: string[] = [];
  for (const each of requirements) {
    const lack = await (live.length > 0 ? lackOnClusters(context, live, each) : lackInBranches(history, each));
    if (lack) missing.push(lack);
  }
  return [...new Set(missing)];
}

async function lackOnClusters(
  context: Context,
  clusters: readonly LiveCluster[],
  { model, unit, onCluster }: Requirement,
): Promise<string | undefined> {
  let isRead = false;
  for (const cluster of clusters) {
    if (!(await runs(context, cluster, model, unit))) continue;
    isRead = true;
    const object = await cluster.get(unit.ref);
    const lack = object ? await onCluster(cluster, object) : `there is no ${unit.title}`;
    if (lack) return `In context ${cluster.context}, ${lack}.`;
  }
  return isRead ? undefined : `No context that was read runs ${model.entry}: add --context for its cluster.`;
}

const pathAt = (object?: KubeObject): string | undefined => object && appliedPathOf(object);

/** Whether a live cluster is the one that a model describes. Any other one would prove nothing. */
async function runs(
  { original }: Context,
  cluster: LiveCluster,
  model: ClusterModel,
  unit: FluxUnit,
): Promise<boolean> {
  const [nearest, root] = [kustomizationOf(unit), lineageOf(unit).findLast(isKustomization)];
  if (!nearest || !root) return false;
  const source = sourceOf(model, root);
  const url = textAt(source, 'spec', 'url');
  if (source && url) {
    const liveUrl = textAt(await cluster.get(refOf(source)), 'spec', 'url') ?? '';
    const isSame = isOpaque(url) || normaliseUrl(liveUrl) === normaliseUrl(url);
    return isSame && pathAt(await cluster.get(root.ref)) === pathAt(root.manifest.object);
  }
  // With no bootstrap file the root's name is not known, so the labels of what it applied lead to it.
  const own = await cluster.get(nearest.ref);
  const seen = new Set<string>();
  for (let object = own; object && !seen.has(keyOf(refOf(object))); ) {
    if (pathAt(object) === pathAt(root.manifest.object)) return true;
    seen.add(keyOf(refOf(object)));
    const applier = applierOf(object);
    if (!applier) return object === own && original.length === 1 && pathAt(own) === pathAt(nearest.manifest.object);
    object = await cluster.get(applier);
  }
  return false;
}

/** The Kustomization that last applied a live object. */
export function applierOf(object: KubeObject): ObjectRef | undefined {
  return labelledOwnerOf(object, 'kustomize.toolkit.fluxcd.io', KUSTOMIZATION);
}

async function lackInBranches(history: History, { model, unit, inBranch }: Requirement): Promise<string | undefined> {
  const unproved = (why: string): string => `Git cannot show what ${model.entry} has applied, because ${why}.`;
  const branches = await branchesFor(history, model, unit);
  if (typeof branches === 'string') return unproved(branches);
  for (const branch of branches) {
    const pushed = await branch.modelOf(model);
    const same = pushed && unitAt(pushed, unit.ref);
    if (!pushed || !same) return `In ${branch.name}, ${model.entry} has no ${unit.title} that we can read.`;
    const halted = suspendedFor(pushed, same);
    if (halted) return unproved(`${halted} is suspended in ${branch.name}`);
    const lack = inBranch(pushed, same);
    if (lack) return `In ${branch.name}, ${lack}: merge and push that, and fetch.`;
  }
  return undefined;
}

/** What keeps a unit from applying new commits. */
function suspendedFor(model: ClusterModel, unit: FluxUnit): string | undefined {
  const objects = [...lineageOf(unit), ...unitsBefore(model, unit)].flatMap((each) => [
    each.manifest?.object,
    isKustomization(each) ? sourceOf(model, each) : undefined,
  ]);
  const halted = objects.find(isSuspended);
  return halted && describe(refOf(halted));
}

async function branchesFor(history: History, model: ClusterModel, unit: FluxUnit): Promise<Branch[] | string> {
  const sources = sourcesAbove(model, unit);
  // A source that is edited on a topic branch says nothing yet, so the default branch's copy of it counts too.
  const url = textAt(sources.at(-1), 'spec', 'url');
  const merged = url ? await history.defaultBranchOf(url)?.modelOf(model) : undefined;
  const same = merged && unitAt(merged, unit.ref);
  const found = [...sources, ...(merged && same ? sourcesAbove(merged, same) : [])].map((source) =>
    branchesOf(history, source),
  );
  const unknown = found.find((each) => typeof each === 'string');
  return unknown ?? uniqueBy(found.flat() as Branch[], ({ name }) => name);
}

/** A generated artifact is made from the root's source, which is among these. */
function sourcesAbove(model: ClusterModel, unit: FluxUnit): (KubeObject | undefined)[] {
  return lineageOf(unit)
    .filter(isKustomization)
    .filter((each) => !each.parent || !readsArtifact(each))
    .map((each) => sourceOf(model, each));
}

function branchesOf(history: History, source: KubeObject | undefined): readonly Branch[] | string {
  if (source && source.kind !== 'GitRepository') return `it pulls from ${describe(refOf(source))}`;
  const url = textAt(source, 'spec', 'url');
  if (!url) return history.branchesOf(undefined);
  if (isOpaque(objectAt(source, 'spec'))) return 'its source depends on a value that we cannot know';
  const { field = 'branch', value } = gitRefOf(source);
  if (field === 'branch') return history.branchesOf({ url, branch: value });
  if (field === 'name' && value.startsWith('refs/heads/'))
    return history.branchesOf({ url, branch: value.slice('refs/heads/'.length) });
  return `it follows \`${field}: ${value}\`, and a clone does not know which commit the cluster got for that`;
}

/** What the user does while a commit has not been shown to have arrived. */
export function runAgain({ strategy }: Context): string {
  const command = `coldstart fix --write${strategy === 'push-right' ? '' : ` --strategy ${strategy}`}`;
  return `When every cluster has reconciled the guard (the setting that keeps what moves from being deleted), run \`${command} --live\`, which reads it from the cluster. Without \`--live\`, it has to be in the branch that the cluster follows. If no cluster runs this repository yet, \`--fresh\` does it all at once.`;
}

/** A command that prints one annotation of some live objects. */
export function showAnnotation(refs: readonly ObjectRef[], key: string): string {
  const columns = `custom-columns=NAME:.metadata.name,GUARD:.metadata.annotations.${key.replaceAll('.', '\\.')}`;
  const commands = [...groupBy(refs, ({ namespace }) => namespace)].map(([namespace, own]) => {
    const names = new Set(own.map((ref) => `${qualifiedKind(ref)}/${ref.name}`));
    return commandLine('kubectl get', namespace && '-n', namespace, ...names, '-o', columns);
  });
  return `\`${commands.join('; ')}\``;
}
