import { describeManifest, setField } from '../../../edit/edits.ts';
import { namespaceIn } from '../../../edit/files.ts';
import { type Context, type EditSet, type Repair, ruleInputOf, single } from '../../../edit/repair.ts';
import { type Manifest, refOf } from '../../../kube/object.ts';
import type { Step } from '../../../model/types.ts';
import type { Fault } from '../../../order/model.ts';
import type { JsonObject } from '../../../repo/json.ts';
import type { Problem } from '../../../rules/index.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { dormantProvider } from '../../../rules/unapplied.ts';
import { isA, KUSTOMIZATION } from '../api.ts';
import { PRUNE } from '../markers.ts';
import { folderAt } from '../rewrite/pieces.ts';
import { folderOf, isKustomization, kustomizationOf, unitsBefore } from '../rewrite/units.ts';

function faultsIn({ faults = [] }: Problem): Fault<Step>[] {
  return faults.filter(
    ({ type, link }) => (type === 'absent' || type === 'cycle') && link.reason?.type === 'namespace',
  );
}

/** A Kustomization lives in a namespace that only a Kustomization like it creates. */
export const moveKustomization: Repair = (problem, { fresh }) => {
  const { unit } = problem;
  const manifests = faultsIn(problem)
    .flatMap(({ type, link }) => (type === 'cycle' && link.reason?.manifests) || [])
    .filter(({ object }) => isA(KUSTOMIZATION, object));
  // To Flux another namespace is a deletion, so on a running cluster the Namespace is declared earlier instead.
  if (!fresh || manifests.length === 0 || !isKustomization(unit)) return [];
  const { namespace = '' } = unit.ref;
  const changeOf = (manifest: Manifest): EditSet => {
    const { kind, name } = refOf(manifest.object);
    return {
      reason: `Put ${describeManifest(manifest)} in ${namespace}, because its own namespace is created only after it.`,
      edits: [setField(manifest, ['metadata', 'namespace'], namespace)],
      intents: [
        { may: 'vanish', kind, name },
        { may: 'appear', kind, name },
        { may: 'move', unit: { kind, name } },
      ],
    };
  };
  return [() => ({ changes: manifests.map(changeOf), partial: true })];
};

export const declareNamespace: Repair = (problem, context) => {
  const { cluster, workspace } = context;
  const missing = faultsIn(problem)[0]?.link.fact;
  if (!missing) return [];
  // The unit that is applied first declares the namespace for all.
  const faults = cluster.problems.flatMap(faultsIn).filter(({ link }) => link.fact === missing);
  const comesLater = ({ step }: Fault<Step>): number =>
    unitsBefore(cluster.model, step.unit).size + lineageOf(step.unit).length;
  const [fault] = faults.toSorted((left, right) => comesLater(left) - comesLater(right));
  const reason = fault?.link.reason;
  if (!fault || !reason || dormantProvider(ruleInputOf(context), reason)) return [];
  // What has to move to a later Kustomization anyway finds its namespace there.
  const moving = cluster.problems.flatMap(({ faults: all = [] }) =>
    all.flatMap(({ type, link }) => (type === 'cycle' && link.reason?.type === 'kind' ? link.reason.manifests : [])),
  );
  const users = reason.manifests.filter((manifest) => fault.type !== 'cycle' || !moving.includes(manifest));
  if (users.length === 0 && reason.manifests.length > 0) return [];
  const { name } = reason.target;
  const because =
    fault.type === 'cycle'
      ? 'it is needed there before anything else can create it'
      : 'nothing that we can see creates it';
  return foldersFor(context, fault, users).map((folder) => () => {
    const edits = namespaceIn(workspace.tree, folder, 'namespace', name, marksOf(context, fault, name));
    return single(`Declare Namespace ${name} in ${folder}, because ${because}.`, edits);
  });
};

/** Nearest first: beside the object, in the overlays above it, then in the Kustomizations above that. */
function foldersFor(
  { cluster: { model } }: Context,
  { step: { unit }, link }: Fault<Step>,
  users: readonly Manifest[],
): string[] {
  if (!kustomizationOf(unit) && unit.type !== 'kubectl') return [];
  const user = isKustomization(unit) || unit.type === 'kubectl' ? users[0] : unit.manifest;
  const chain = (user?.includedBy ?? []).filter(({ file }) => !file.external);
  // Bases below the overlay that sets the namespace may serve other namespaces too.
  const setter = chain.findIndex(({ file }) => file === link.reason?.origin?.file);
  const tops = lineageOf(unit)
    .filter(isKustomization)
    .map((each) => folderOf(model, each));
  const near = chain.slice(Math.max(0, setter)).map(folderAt);
  const isSpread = new Set(users.map(({ includedBy }) => includedBy?.[0]?.file)).size > 1;
  return [...new Set([...(isSpread ? near.toReversed() : near), ...tops])];
}

function marksOf({ fresh }: Context, { providers, step }: Fault<Step>, name: string): JsonObject {
  // A second owner must say the same as the first.
  const twin = providers
    .filter(({ unit }) => isKustomization(unit))
    .flatMap(({ applies }) => applies)
    .find(({ object }) => object.kind === 'Namespace' && object.metadata.name === name);
  if (twin) return { labels: twin.object.metadata.labels, annotations: twin.object.metadata.annotations };
  // On a running cluster it exists already: Flux is to keep the labels that it has, and never delete it.
  return fresh || step.unit.type === 'kubectl'
    ? {}
    : { annotations: { [PRUNE]: 'disabled', 'kustomize.toolkit.fluxcd.io/ssa': 'Merge' } };
}
