// What a person does, from nothing to the point where the cluster comes up by itself.

import { groupBy } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import type { ClusterBootstrap } from '../../bootstrap/index.ts';
import { bootstrapsOf, isOnlyRead } from '../../bootstrap/index.ts';
import type { CreatedPart } from '../../bootstrap/provide.ts';
import { isNamedBy } from '../../bootstrap/reader.ts';
import { EMPTY_CLUSTER, inItsNamespace, stepToCreate, stepToRestore } from '../../bootstrap/runbook/by-hand.ts';
import { chooseBootstraps, installsEngine, objectsOf, startsRoot } from '../../bootstrap/runbook/choose.ts';
import { withOwnStarts } from '../../bootstrap/runbook/own-start.ts';
import type { RecoveryStep } from '../../bootstrap/runbook/step.ts';
import { createsCluster, stepsOfBootstraps } from '../../bootstrap/runbook/steps.ts';
import { SEALED_RESOURCES } from '../../catalog/entries.ts';
import { entriesAt } from '../../check/entries.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { describe, labelOf, namespaceOf, namespaceRef, refOf } from '../../kube/object.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import { isWritten } from '../../model/inventory.ts';
import { controllerOf } from '../../model/prerequisites.ts';
import type { Procedure } from '../../model/types.ts';
import type { Workspace } from '../../render/workspace.ts';
import { settingsFor } from '../../repo/config.ts';
import { joinPath } from '../../repo/tree.ts';
import type { AnalysedCluster } from '../../rules/index.ts';
import { unlessUnseen, usesOfPrerequisites } from '../../rules/prerequisites.ts';
import { lifecycleOf, toolNamed, toolOf } from '../../tools/index.ts';
import type { Launch } from '../../tools/tool.ts';
import { ownPlace } from '../places.ts';
import { preinstalledIn } from './checklist.ts';
import { dataStoresOf } from './data.ts';
import { keptOutside } from './keep.ts';
import type { PlanPrerequisite, Runbook } from './types.ts';

export function runbookOf(
  cluster: AnalysedCluster,
  workspace: Workspace,
  prerequisites: readonly PlanPrerequisite[],
): Runbook {
  const { model, solution } = cluster;
  const tool = toolNamed(model.engine);
  const { path } = model;
  const settings = settingsFor(workspace.config.cluster, path);
  const judged = { creates: tool.isEngine ? partsJudgedBefore(model) : [] };
  const uses = groupBy(usesOfPrerequisites(cluster), ({ target }) => describe(target));
  const wanted = [
    ...solution.assumed.flatMap(({ link }) => link.reason?.target ?? []),
    ...[...uses.values()].flatMap(([use]) => use?.target ?? []),
  ];
  const { chosen, leftOut } = chooseBootstraps(scopedBootstrapsOf(model), wanted, installsEngine(judged));
  const commands = chosen.flatMap((bootstrap) => bootstrap.commands);
  const created = objectsOf(commands);
  const launches = tool
    .launch(workspace, path, model)
    .filter(
      (launch) =>
        !tool.isEngine ||
        ![judged, ...commands].some((each) => startsRoot(each) || (launch.installsEngine && installsEngine(each))),
    );

  // A sealing key has a step of its own.
  const isSealingKey = ({ name }: PlanPrerequisite): boolean => SEALED_RESOURCES.some(([, key]) => key.name === name);
  const procedureOf = (each: PlanPrerequisite): Procedure | undefined => uses.get(describe(each))?.[0]?.procedure;
  const isCreated = (each: PlanPrerequisite): boolean => created.some((ref) => describe(ref) === describe(each));
  const byHand = prerequisites.filter((each) => procedureOf(each)?.isLate || !(isSealingKey(each) || isCreated(each)));
  const isRendered = (name?: string): boolean => !!name && isRenderedNamespace(model, name);
  const isThere = (name?: string): boolean =>
    /^(default|kube-system)$/.test(name ?? '') || created.some((ref) => ref.kind === 'Namespace' && ref.name === name);
  const placed = (step: RecoveryStep, namespace?: string): RecoveryStep =>
    isThere(namespace) ? step : inItsNamespace(step, namespace, isRendered(namespace));
  const stepFor = (prerequisite: PlanPrerequisite): RecoveryStep => {
    const own = uses.get(describe(prerequisite)) ?? [];
    const users = own.flatMap(({ origin, user }) => [
      origin?.document?.value ?? null,
      ...(user ? model.inventory.find(user).map(({ manifest }) => manifest.object) : []),
    ]);

    const { stage, neededBy, namespace } = prerequisite;
    const details = [`For ${listed(neededBy, 2)}${stage ? `, from stage ${stage}` : ''}${unlessUnseen(model)}.`];
    const origin = own.find((use) => use.origin && !use.origin.file.external)?.origin;
    const procedure = procedureOf(prerequisite);
    if (procedure)
      return procedure.isLate ? { ...procedure, origin } : placed({ ...procedure, details, origin }, namespace);
    const source = likelySourceOf(model, own[0]?.target);
    if (source)
      return {
        title: `Make sure that ${source} creates ${describe(prerequisite)}`,
        details,
        origin,
        ...stepToCreate(prerequisite, users),
      };
    return placed(
      { title: `Create ${describe(prerequisite)} by hand`, details, origin, ...stepToCreate(prerequisite, users) },
      namespace,
    );
  };
  const isLate = (each: PlanPrerequisite): boolean =>
    !!procedureOf(each)?.isLate ||
    (isRendered(each.namespace) && !isThere(each.namespace)) ||
    !!likelySourceOf(model, uses.get(describe(each))?.[0]?.target);

  const preinstalled = preinstalledIn(workspace.config, path);
  const steps: RecoveryStep[] = [
    ...(chosen.some(createsCluster) ? [] : [EMPTY_CLUSTER]),
    ...preinstalled.map((what) => ({ title: `Make sure of ${what}` })),
    ...bootstrapSteps(workspace, model, withOwnStarts(workspace, chosen), settings?.bootstrap ?? []),
    ...launches.filter((launch) => launch.installsEngine),
    ...SEALED_RESOURCES.filter(([type, { label }]) => lacksSealingKey(model, type, label, created)).map(([type, key]) =>
      placed(stepToRestore(key), controllerNamespaceOf(model, type)),
    ),
    ...byHand.filter((each) => !isLate(each)).map(stepFor),
    ...launches.filter((launch) => !launch.installsEngine),
    ...byHand.filter(isLate).map(stepFor),
  ];
  return {
    keep: keptOutside(model, workspace.tree, steps, byHand),
    steps: steps.map(({ title, details = [], origin, command, check, whole }, index) => ({
      title,
      details,
      place: ownPlace(origin, ''),
      command,
      check,
      whole: whole && { command: whole.command, last: index + whole.count },
    })),
    leftOut: [
      ...chosen.flatMap(({ skipped = [] }) =>
        skipped.map(({ origin, ...rest }) => ({ ...rest, place: ownPlace(origin, '') })),
      ),
      ...leftOut.map(({ title, guess }) => ({ what: title, why: guess ?? 'an earlier step does the same' })),
    ],
    progress: tool.progressCommand,
    data: dataStoresOf(model),
  };
}

/** Without the namespace that was stamped on cluster-scoped objects. */
function scopedBootstrapsOf(model: ClusterModel): ClusterBootstrap[] {
  const scoped = (part: CreatedPart): CreatedPart => ({
    ...part,
    objects: part.objects.map((ref) => model.inventory.scoped(ref)),
  });
  return bootstrapsOf(model).map((bootstrap) => ({
    ...bootstrap,
    commands: bootstrap.commands.map((command) => ({ ...command, creates: command.creates.map(scoped) })),
  }));
}

/** A class that is named after something unseen most likely comes from that. Charts often read Secrets of their own name. */
function likelySourceOf({ blindSpots }: ClusterModel, target: ObjectRef | undefined): string | undefined {
  if (!target?.kind.endsWith('Class')) return undefined;
  return blindSpots.candidatesForObject(target).find(({ likelihood }) => likelihood === 'named')?.spot.what;
}

/** What was detected comes first, then the config's list in its order, then the guesses. */
function bootstrapSteps(
  workspace: Workspace,
  model: ClusterModel,
  chosen: readonly ClusterBootstrap[],
  listedPaths: readonly string[],
): RecoveryStep[] {
  const paths = listedPaths.map((path) => joinPath(path));
  // An operator that a step installs registers its CRDs in the background.
  const laterCrds = model.inventory
    .ofKind('apiextensions.k8s.io/CustomResourceDefinition')
    .filter(isWritten)
    .map(({ manifest }) => refOf(manifest.object));
  // With a list, a CRD may come from a bootstrap that is judged, and so is not among `chosen`.
  const stepsOf = (some: readonly ClusterBootstrap[] = []): RecoveryStep[] =>
    stepsOfBootstraps(some, paths.length === 0 ? laterCrds : []);
  if (paths.length === 0) return stepsOf(chosen);
  const byPath = groupBy(chosen, (each) => paths.find((path) => isNamedBy(path, each)) ?? !!each.guess);
  const launchesAt = (path: string): Launch[] =>
    entriesAt(workspace, path).flatMap((entry) => toolNamed(entry.engine).launch(workspace, entry.path, model));
  return [
    ...stepsOf(byPath.get(false)),
    ...paths.flatMap((path) => (isOnlyRead(workspace, path) ? stepsOf(byPath.get(path)) : launchesAt(path))),
    ...stepsOf(byPath.get(true)),
  ];
}

/** What the config's bootstraps apply before the engine. */
function partsJudgedBefore({ units, engine }: ClusterModel): CreatedPart[] {
  return units
    .filter((unit) => (toolOf(unit)?.name ?? engine) !== engine)
    .map(({ title, charts, manifests }) => ({
      title,
      chart: charts?.[0]?.chart.name,
      objects: manifests.map(({ object }) => refOf(object)),
      secrets: [],
    }));
}

function isRenderedNamespace({ inventory }: ClusterModel, name: string): boolean {
  return inventory
    .find(namespaceRef(name))
    .some(({ manifest, step: { unit } }) => !!lifecycleOf(unit).release && unit.manifests.includes(manifest));
}

function controllerNamespaceOf({ inventory }: ClusterModel, type: string): string | undefined {
  const controller = controllerOf(inventory, type);
  return controller && namespaceOf(controller.manifest.object);
}

function lacksSealingKey(
  { inventory }: ClusterModel,
  type: string,
  label: string,
  created: readonly ObjectRef[],
): boolean {
  return (
    inventory.ofKind(type).length > 0 &&
    !inventory.ofKind('Secret').some(({ manifest }) => labelOf(manifest.object, label)) &&
    !created.some(({ kind, name }) => kind === 'Secret' && /seal.*key/.test(name))
  );
}
