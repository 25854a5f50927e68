import { groupBy } from '../../base/collections.ts';
import { keyOfManifest, originOf, refOf } from '../../kube/object.ts';
import { mayProvide } from '../../model/builder.ts';
import { exists, type Fact, milestone } from '../../model/facts.ts';
import { after, awaitsHealth, inherently } from '../../model/links.ts';
import type { Link, StepDraft } from '../../model/types.ts';
import { generatorDefect } from '../../rules/build-error.ts';
import { type ArgoContext, installed, synced } from './context.ts';
import type { Deployer, SetNode } from './load.ts';
import { rolloutStepOf, rollsOut } from './rollout.ts';
import { lastingDriftLinks } from './unhealthy.ts';
import type { ArgoUnit } from './unit.ts';

/** The rollout of `set` has reached this step. */
export const rolloutReached = (set: Deployer, step: number): Fact => milestone(`rollout ${step} ${set.key}`);

export function addSetSteps(context: ArgoContext, node: SetNode, unit: ArgoUnit, start: readonly Link[]): void {
  const { cluster } = context;
  const traits = context.isHub
    ? { applies: node.manifests }
    : { provides: node.manifests.map(({ object }) => exists(refOf(object))) };
  const generated = cluster.step(unit, 'generates its Applications', start, { ...traits, free: true });
  if (context.isJudged(node)) addStops(context, node, generated);
  const last = rollsOut(context, node) ? addRollout(context, node, generated) : generated;
  cluster.step(unit, 'is Healthy', [after(last)], { provides: [installed(node)], background: true, free: true });
}

function addStops({ cluster }: ArgoContext, { expansion }: SetNode, step: StepDraft): void {
  const { unit } = step;
  for (const { message, origin, certain, cause, part } of expansion.stops) {
    if (certain) {
      mayProvide(step, `the Applications that ${unit.title} fails to generate`);
      cluster.defects.push(generatorDefect(unit, origin, message, part));
    } else cluster.cannotSee(step, { what: `Applications of ${unit.title}`, why: message, cause, origin });
  }
}

/** A step starts when the Applications of the one before are Synced and Healthy. */
function addRollout(context: ArgoContext, set: SetNode, generated: StepDraft): StepDraft {
  const { cluster, nodes } = context;
  const children = set.manifests
    .flatMap((manifest) => nodes.get(keyOfManifest(manifest)) ?? [])
    .filter(({ parent }) => parent === set);
  const steps = [...groupBy(children, rolloutStepOf)]
    .filter(([index]) => index >= 0)
    .sort(([left], [right]) => left - right);
  return steps.reduce((previous, [index, members], position) => {
    previous.provides.push(rolloutReached(set, index));
    const origin = originOf(set.manifest, 'spec', 'strategy', 'rollingSync', 'steps', index);
    const waits = members.flatMap((child): Link[] => {
      const reason = { manifests: [child.manifest], origin, purpose: 'rollout' };
      const healthy = awaitsHealth(refOf(child.manifest.object), reason, installed(child));
      return [inherently(synced(child)), { ...healthy, category: undefined }, ...lastingDriftLinks(context, child)];
    });
    const traits = { background: position === steps.length - 1, free: true };
    return cluster.step(previous.unit, `ends step ${index + 1} of its rollout`, [after(previous), ...waits], traits);
  }, generated);
}
