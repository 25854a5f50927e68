// Waves and strategies that look like an order and are none.

import { annotationOf, type Manifest, namespaceOf, originOf } from '../../kube/object.ts';
import { inSteps } from '../../model/help.ts';
import { declaring } from '../../model/preinstalled.ts';
import type { Defect } from '../../model/types.ts';
import {
  disabledRolloutDefect,
  generatedWavesDefect,
  type SeemingOrder,
  unawaitedChildrenDefect,
  unawaitedSetDefect,
} from '../../rules/ineffective-order.ts';
import { unwatchedDefect } from '../../rules/never-applied.ts';
import { isApplication, isDeployer, WAVE } from './api.ts';
import type { ArgoContext } from './context.ts';
import { childOf } from './context.ts';
import { APPLICATION_HEALTH_KEY } from './health-checks.ts';
import type { ApplicationNode, Deployer, SetNode } from './load.ts';
import { asksForRollout, rollsOut } from './rollout.ts';
import { ROLLOUT_SWITCH } from './settings.ts';
import { waveOf } from './tasks.ts';
import type { ArgoUnit } from './unit.ts';

export function idleOrderDefects(context: ArgoContext, node: Deployer, unit: ArgoUnit): Defect[] {
  return [
    ...(node.type === 'set' ? ofSet(context, node, unit) : ofApplication(context, node, unit)),
    ...unwatchedDefects(context, node, unit),
  ];
}

function orderByWaves(unit: ArgoUnit, manifests: readonly Manifest[]): SeemingOrder {
  const shown = manifests.find(({ object }) => annotationOf(object, WAVE) !== undefined) ?? manifests[0];
  return { unit, manifests, origin: shown && originOf(shown, 'metadata', 'annotations', WAVE) };
}

function* ofApplication(context: ArgoContext, node: ApplicationNode, unit: ArgoUnit): Generator<Defect> {
  const waves = node.waves
    .filter(({ phase }) => phase === 'Sync')
    .map(({ tasks }) => tasks.map(({ manifest }) => manifest).filter(({ object }) => isDeployer(object)));
  const early = waves.slice(0, -1).flatMap((wave) => wave.flatMap((each) => childOf(context, node, each) ?? []));
  const check = context.checks.application;
  if (check.demands === 'nothing' && early.some(({ type }) => type === 'application')) {
    const children = waves.flat().filter(({ object }) => isApplication(object));
    const help = check.late
      ? inSteps(
          'apply this argocd-cm together with the root',
          `if you do that by hand, ${declaring('objects', 'ConfigMap/argocd/argocd-cm')}`,
        )
      : `add ${APPLICATION_HEALTH_KEY} to argocd-cm, with a script that demands a finished sync and Healthy`;
    yield unawaitedChildrenDefect(orderByWaves(unit, children), check, 'Argo CD', help);
  }
  const sets = early.filter((child) => child.type === 'set' && !rollsOut(context, child)).map((set) => set.manifest);
  const last = waves.at(-1) ?? [];
  if (sets[0] && last.length > 0) yield unawaitedSetDefect(orderByWaves(unit, [...sets, ...last]), sets[0]);
}

function ofSet(context: ArgoContext, node: SetNode, unit: ArgoUnit): Defect[] {
  const { manifest, manifests } = node;
  if (rollsOut(context, node)) return [];
  if (asksForRollout(node)) {
    const order = { unit, manifests, origin: originOf(manifest, 'spec', 'strategy', 'type') };
    return [disabledRolloutDefect(order, `set ${ROLLOUT_SWITCH}: "true" in argocd-cmd-params-cm`)];
  }
  const hasWaves = manifests.some(({ object }) => waveOf(object) !== 0);
  return hasWaves ? [generatedWavesDefect(orderByWaves(unit, manifests))] : [];
}

/** Argo CD reads Applications in its own namespace only, unless told of others. */
function unwatchedDefects({ settings, namespace }: ArgoContext, node: Deployer, unit: ArgoUnit): Defect[] {
  const own = namespaceOf(node.manifest.object);
  if (node.parent?.type !== 'application' || !own || own === namespace) return [];
  if (settings.get('argocd-cmd-params-cm', 'application.namespaces')) return [];
  const origin = originOf(node.manifest, 'metadata', 'namespace');
  const defect = unwatchedDefect(unit, origin, 'Argo CD', namespace, 'application.namespaces in argocd-cmd-params-cm');
  return [{ ...defect, doubt: 'application.namespaces may be set outside the repository' }];
}
