// Faults inside one chart that make the first `helm upgrade --install` fail, whatever else the cluster holds.

import { groupBy } from '../../../base/collections.ts';
import { isInEveryNamespace } from '../../../kube/built-in.ts';
import { definitionOf, kindDefinedBy } from '../../../kube/crd.ts';
import { groupKind, keyOf, keyOfManifest, type Manifest, namespaceOf, originOf, refOf } from '../../../kube/object.ts';
import { isRequired, podReferences, runsPods } from '../../../kube/pod.ts';
import { referenceIn } from '../../../model/admission.ts';
import type { ClusterBuilder } from '../../../model/builder.ts';
import type { Help } from '../../../model/help.ts';
import { either, inSteps } from '../../../model/help.ts';
import type { Defect, Unit } from '../../../model/types.ts';
import type { RenderedChart } from '../../../render/chart.ts';
import { hookEventsOf, isHelmHook } from '../../../render/chart.ts';
import { type EarlyHook, earlyHookDefect } from '../../../rules/early-hook.ts';
import { metadataDefects } from '../../../rules/invalid-object.ts';
import { createdTwiceDefect } from '../../../rules/ownership-conflict.ts';
import { isAwaitedHook } from './order.ts';
import type { HelmCommand } from './steps.ts';
import { MOVE_CRD, unmappedError } from './voice.ts';

/** The pre-install hooks that need one of the chart's ordinary objects. */
export function earlyHooks({ manifests }: Unit, { crds }: RenderedChart): EarlyHook[] {
  const hooks = manifests.filter((manifest) => hookEventsOf(manifest).includes('pre-install'));
  if (hooks.length === 0) return [];
  const earlier = new Set([...crds, ...hooks].map(keyOfManifest));
  const ordinary = manifests.filter((manifest) => !isHelmHook(manifest) && !earlier.has(keyOfManifest(manifest)));
  const byKey = new Map(ordinary.map((manifest) => [keyOfManifest(manifest), manifest]));
  const byKind = new Map(ordinary.map((manifest) => [kindDefinedBy(manifest.object), manifest]));
  return hooks.flatMap((hook): EarlyHook[] => {
    const { object } = hook;
    const crd = byKind.get(groupKind(object));
    if (crd) return [{ hook, needed: crd, origin: originOf(hook, 'kind') }];
    if (!runsPods(object) || !isAwaitedHook(hook)) return [];
    return podReferences(object)
      .filter((reference) => isRequired(reference) && !isInEveryNamespace(reference.kind, reference.name))
      .flatMap((reference) => {
        const needed = byKey.get(keyOf(referenceIn(namespaceOf(object), reference)));
        return needed ? [{ hook, needed, origin: originOf(hook, ...reference.path) }] : [];
      })
      .slice(0, 1);
  });
}

export function addFirstRunDefects(
  cluster: ClusterBuilder,
  unit: Unit,
  command: HelmCommand,
  chart: RenderedChart,
  early: readonly EarlyHook[],
): void {
  const doubt = chart.doubt ?? command.doubt;
  cluster.defects.push(...early.map((each) => ({ ...hookDefect(unit, command, each), doubt })));
  cluster.defects.push(...metadataDefects(unit, unit.manifests, doubt));
  if (command.helm === 4) return;
  const version = command.helm
    ? undefined
    : 'Helm 3 fails here and Helm 4 does not; coldstart.toml does not say which runs';
  const ordinary = unit.manifests.filter((manifest) => !isHelmHook(manifest) && !chart.crds.includes(manifest));
  const namespace = ordinary.find(
    ({ object }) => groupKind(object) === 'Namespace' && object.metadata.name === command.namespace,
  );
  cluster.later.push((inventory) => {
    const createdTwice = (manifest: Manifest, cause: string, help: Help): Defect => ({
      ...createdTwiceDefect(unit, inventory, manifest, { tool: 'Helm 3', cause, help }),
      doubt: doubt ?? version,
    });
    // Where something else has made the namespace, the ownership check is what fails.
    if (
      namespace &&
      command.createNamespace &&
      inventory.find(refOf(namespace.object)).every(({ step }) => step.unit === unit)
    ) {
      const help = inSteps(
        'on a running cluster, annotate the Namespace `helm.sh/resource-policy: keep`, or the upgrade deletes it with all that is in it',
        'drop the Namespace from the chart',
      );
      cluster.defects.push(
        createdTwice(namespace, '--create-namespace makes it, and the chart templates it too.', help),
      );
    }
    for (const [, second] of groupBy(ordinary, (manifest) => keyOf(inventory.refOf(manifest))).values()) {
      if (second && chart.from !== 'catalogue')
        cluster.defects.push(createdTwice(second, 'The chart renders it twice.', 'render it once'));
    }
  });
}

function hookDefect(unit: Unit, { helm }: HelmCommand, early: EarlyHook): Defect {
  const { hook, needed } = early;
  const { kind, metadata } = hook.object;
  const isKind = !!definitionOf(needed.object);
  const stalls = helm === 4 ? 'context deadline exceeded' : 'timed out waiting for the condition';
  const refused = kind === 'Pod' && needed.object.kind === 'ServiceAccount' && `pods "${metadata.name}" is forbidden`;
  return earlyHookDefect(unit, {
    ...early,
    tool: 'Helm',
    repeats: hookEventsOf(hook).includes('pre-upgrade'),
    clusterError: isKind ? unmappedError(hook) : `failed pre-install: ... ${refused || stalls}`,
    help: isKind
      ? either(inSteps(...MOVE_CRD), inSteps('make the hook post-install', 'install with --wait'))
      : either(
          "in the chart, change the hook's phase from pre-install to post-install",
          `give it a ${needed.object.kind} of its own that is a hook with a lower helm.sh/hook-weight`,
        ),
  });
}
