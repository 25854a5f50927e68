import { removeField } from '../../../edit/edits.ts';
import type { Candidate, Context, Repair } from '../../../edit/repair.ts';
import { runsPods } from '../../../kube/pod.ts';
import type { Step } from '../../../model/types.ts';
import type { Hop } from '../../../order/model.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { dependOn, signalFor } from '../rewrite/order.ts';
import {
  dependenciesOf,
  dependencyIndex,
  dependsOn,
  type FluxUnit,
  isKustomization,
  isKustomizationOrRelease,
  isRelease,
  unitAt,
} from '../rewrite/units.ts';

/** A unit depends on one that needs it. In a cycle of `dependsOn` alone nothing shows which entry is wrong. */
export const reverseDependency = reversing(false);

/**
 * This is tried late, because the cycle has several `dependsOn` entries, or both units run something and may have a
 * need that no manifest shows.
 */
export const reverseDoubtfulDependency = reversing(true);

const runsSomething = (unit: FluxUnit): boolean =>
  isRelease(unit) || unit.manifests.some(({ object }) => runsPods(object) || object.kind === 'HelmRelease');

function reversing(doubtful: boolean): Repair {
  return ({ faults = [] }, context) => {
    const cycle = faults[0]?.cycle ?? [];
    const at = cycle.findIndex(
      ({ link: { reason } }) => reason && reason.type !== 'dependency' && reason.type !== 'health',
    );
    if (at < 0) return [];
    const fromNeed = [...cycle.slice(at), ...cycle.slice(0, at)];
    const edges = fromNeed.filter(({ link }) => link.reason?.type === 'dependency');
    return edges.flatMap(({ step: { unit }, link: { reason } }) => {
      const other = reason && unitAt(context.cluster.model, reason.target);
      if (!other || !isKustomizationOrRelease(unit)) return [];
      return (edges.length > 1 || (runsSomething(unit) && runsSomething(other))) === doubtful
        ? [() => reversed(context, unit, other, fromNeed)]
        : [];
    });
  };
}

function reversed(
  context: Context,
  unit: FluxUnit,
  other: FluxUnit,
  [need, provider]: readonly Hop<Step>[],
): Candidate {
  const { model } = context.cluster;
  const index = dependencyIndex(unit, other.ref);
  const reason = need?.link.reason;
  const isOwn = isKustomization(unit) && reason && provider && lineageOf(provider.step.unit).includes(unit);
  const kept = dependenciesOf(other).filter((ref) => !dependsOn(unit, ref));
  return {
    // If the entry stood for a real need, a race shows up in its place.
    noNewFindings: true,
    changes: [
      {
        reason: `Stop ${unit.title} depending on ${other.ref.name}, because it is ${other.ref.name} that needs it.`,
        edits: [removeField(unit.manifest, ['spec', 'dependsOn', index])],
      },
      ...kept.map((ref) => dependOn(unit, ref, `which it used to follow through ${other.ref.name}`)),
      dependOn(other, unit.ref, 'because that provides what it needs'),
      ...(isOwn && need?.link.role === 'need' ? signalFor(context, model, provider.step, reason).changes : []),
    ],
  };
}
