// Faults of an Application that hold whatever the order.

import { groupBy } from '../../base/collections.ts';
import { isCrd } from '../../kube/crd.ts';
import { type Manifest, namespaceOf, originOf, refOf } from '../../kube/object.ts';
import { podUseOf, runsPods } from '../../kube/pod.ts';
import type { Applied, Inventory } from '../../model/inventory.ts';
import type { Defect } from '../../model/types.ts';
import { fieldsOf } from '../../render/survey.ts';
import { textAt } from '../../repo/json.ts';
import { buildDefect } from '../../rules/build-error.ts';
import { manualChildDefect } from '../../rules/endless-wait.ts';
import { metadataDefects } from '../../rules/invalid-object.ts';
import { noDestinationDefect } from '../../rules/missing-namespace.ts';
import { deletedHookDefect } from '../../rules/missing-object.ts';
import { onlyHooksDefect } from '../../rules/never-applied.ts';
import { oversizedDefects } from '../../rules/oversized-object.ts';
import { sharedDefect } from '../../rules/two-owners.ts';
import { wrongPathDefect } from '../../rules/wrong-path.ts';
import { listedIn, syncsWith, writeModeOf } from './api.ts';
import type { ArgoContext } from './context.ts';
import { childOf } from './context.ts';
import { notGenerated, waitingFor } from './errors.ts';
import { tasksBehindHealth } from './health.ts';
import type { ApplicationNode, Deployer } from './load.ts';
import { projectDefects } from './projects.ts';
import { syncerOf } from './start.ts';
import { neverSyncs } from './sync-steps.ts';
import { describeWave, isHook, tasksIn } from './tasks.ts';
import { type ArgoUnit, isArgoUnit } from './unit.ts';
import { since } from './version.ts';
import { applicationVoice } from './voice.ts';

export function addApplicationDefects(context: ArgoContext, node: ApplicationNode, unit: ArgoUnit): void {
  const { cluster } = context;
  for (const path of node.output.wrongPaths) cluster.defects.push(wrongPathDefect(unit, applicationVoice, path));
  for (const { cause, doubt, suggestion, isBare, ...failure } of node.output.failures) {
    const clusterError = isBare ? failure.toolError : notGenerated(failure.toolError);
    cluster.defects.push({ ...buildDefect(unit, failure, clusterError), cause, doubt, suggestion });
  }
  const isCopied = ({ object }: Manifest): boolean => writeModeOf(node.manifest.object, object) === 'client-side';
  const doubt = node.output.anyDoubt;
  const help = `add ServerSideApply=true to spec.syncPolicy.syncOptions of ${unit.title}`;
  cluster.defects.push(
    ...oversizedDefects(unit, node.manifests.filter(isCopied), help).map((defect) => ({ ...defect, doubt })),
    ...metadataDefects(unit, node.manifests, doubt),
    ...awaitedManualSyncs(context, node, unit),
  );
  cluster.later.push((inventory) => {
    cluster.defects.push(
      ...projectDefects(context, node, unit, inventory),
      ...homelessDefects(node, unit, inventory),
      ...hookDefects(node, unit, inventory),
    );
  });
}

function isDeletedOnSuccess({ object }: Manifest): boolean {
  return (
    listedIn(object, 'argocd.argoproj.io/hook-delete-policy').includes('HookSucceeded') ||
    listedIn(object, 'helm.sh/hook-delete-policy').includes('hook-succeeded')
  );
}

/** Hooks that never run, and hooks that are deleted while an ordinary workload needs them. */
function hookDefects(node: ApplicationNode, unit: ArgoUnit, inventory: Inventory): Defect[] {
  const { waves, output } = node;
  const tasks = tasksIn(waves);
  const hooks = tasks.filter((task) => task.isHook).map(({ manifest }) => manifest);
  const unique = hooks.filter(({ object }) => !runsPods(object) && inventory.find(refOf(object)).length === 1);
  if (neverSyncs(node, unit)) {
    const others = inventory.all.flatMap(({ manifest, step }) => (step.unit === unit ? [] : manifest));
    const user = unique.map((hook) => podUseOf(hook, others)).find(Boolean);
    return [{ ...onlyHooksDefect(unit, user), doubt: output.anyDoubt }];
  }
  const ordinary = tasks.filter((task) => !task.isHook).map(({ manifest }) => manifest);
  return unique.filter(isDeletedOnSuccess).flatMap((hook) => {
    const user = podUseOf(hook, ordinary);
    if (!user) return [];
    const last = waves.at(-1)?.tasks ?? [];
    const isAwaited = last.some((task) => task.isHook) || !last.some(({ manifest }) => manifest === user.manifest);
    return deletedHookDefect(unit, hook, user, isAwaited);
  });
}

function homelessDefects(node: ApplicationNode, unit: ArgoUnit, inventory: Inventory): Defect[] {
  const all = node.manifests.filter(({ object }) => !namespaceOf(object) && inventory.scopeOf(object) === 'Namespaced');
  const [first] = all;
  if (!first) return [];
  const { apiVersion, kind, metadata } = first.object;
  const clusterError = `Namespace for ${metadata.name} ${apiVersion.includes('/') ? '' : '/'}${apiVersion}, Kind=${kind} is missing.`;
  const destination = originOf(node.manifest, 'spec', 'destination');
  const doubt = node.output.anyDoubt ?? doubtAboutStamping(node, unit, all);
  return [{ ...noDestinationDefect(unit, first, all, destination), clusterError, doubt }];
}

/** Argo CD has Kustomize 5.8 from 3.3 on, and only from that does a kustomization's namespace pass over its charts. */
function doubtAboutStamping({ output }: ApplicationNode, unit: ArgoUnit, all: readonly Manifest[]): string | undefined {
  const isStamping = output.kustomizations.some((file) => textAt(fieldsOf(file), 'namespace'));
  const areOfCharts = output.charts.length > 0 && all.every(({ generated }) => generated);
  return isStamping && areOfCharts && !since(unit.version, 303)
    ? "Kustomize before 5.8, which Argo CD has before 3.3, gives a chart's objects the namespace of the kustomization"
    : undefined;
}

/** A child without automated sync is a fault only where a wave of an automated parent waits for it. */
function* awaitedManualSyncs(context: ArgoContext, node: ApplicationNode, unit: ArgoUnit): Generator<Defect> {
  const { demands, doubt } = context.checks.application;
  if (demands === 'nothing' || unit.syncedBy === 'person') return;
  const holdsUp = (child: Deployer): boolean =>
    child.type === 'application' &&
    syncerOf(context, child) === 'person' &&
    (demands === 'synced' || tasksBehindHealth(context, child).length > 0);
  for (const [index, wave] of node.waves.slice(0, -1).entries()) {
    for (const { manifest } of wave.tasks) {
      const child = childOf(context, node, manifest);
      if (!child || !holdsUp(child)) continue;
      const [next] = node.waves[index + 1]?.tasks ?? [];
      const heldBack = next && originOf(next.manifest, 'metadata', 'name');
      const clusterError = waitingFor(manifest.object);
      yield { ...manualChildDefect(unit, manifest, describeWave(wave), 'argocd-cm', heldBack), clusterError, doubt };
    }
  }
}

/** Each Application marks what it applies as its own, so even equal copies disagree. CRDs and hooks are not tracked. */
export function* sharedDefects(inventory: Inventory): Generator<Defect> {
  const isTracked = ({ step: { unit, background }, manifest }: Applied): boolean =>
    unit.type === 'argocd-application' &&
    !background &&
    !isCrd(manifest.object) &&
    !isHook(manifest.object) &&
    unit.manifests.includes(manifest);
  const shared = [...inventory.duplicates()].flatMap((copies) => {
    const [one, ...rest] = copies.filter(isTracked);
    const two = rest.find(({ step }) => step.unit !== one?.step.unit);
    return one && two ? [{ one, two }] : [];
  });
  for (const pairs of groupBy(shared, ({ one, two }) => `${one.step.unit.title} ${two.step.unit.title}`).values()) {
    const [{ one, two }] = pairs as [(typeof pairs)[number]];
    const units = [one.step.unit, two.step.unit].filter(isArgoUnit);
    const strict = units.findLast(({ manifest }) => syncsWith(manifest.object, 'FailOnSharedResource=true'));
    const ref = inventory.refOf(two.manifest);
    const others = pairs.slice(1).map((pair) => inventory.refOf(pair.two.manifest));
    const sharing = `${ref.kind}/${ref.name} is part of applications ${units.map((unit) => unit.ref?.name).join(' and ')}`;
    const clusterError = strict ? `Shared resource found: ${sharing}` : sharing;
    yield { ...sharedDefect(one, two, [ref, ...others], strict), clusterError };
  }
}
