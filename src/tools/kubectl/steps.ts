import { groupBy } from '../../base/collections.ts';
import { isBuiltIn } from '../../kube/built-in.ts';
import { isCrd } from '../../kube/crd.ts';
import type { Manifest } from '../../kube/object.ts';
import { apiOf, kindAndName } from '../../kube/object.ts';
import type { ClusterBuilder, StepTraits } from '../../model/builder.ts';
import { after, following } from '../../model/links.ts';
import type { Link, StepDraft, Unit, Unseen } from '../../model/types.ts';

/** kubectl resolves every kind before its first write, then writes one object at a time and carries on after errors. */
export function addApplySteps(cluster: ClusterBuilder, unit: Unit, unseen: readonly Unseen[], doubt?: string): Link[] {
  let last = cluster.step(unit, 'starts', cluster.start);
  const started = after(last);
  const next = (title: string, links: Link[], traits?: StepTraits): StepDraft => {
    last = cluster.step(unit, title, [started, following(last), ...links], { ...traits, doubt });
    return last;
  };

  const custom = unit.manifests.filter(({ object }) => !isBuiltIn(object));
  const lookUps = new Map<string, StepDraft>();
  for (const [api, looksUp] of groupBy(custom, ({ object }) => apiOf(object))) {
    lookUps.set(api, next('resolves every kind before its first write', [], { looksUp }));
  }
  // We do not know where an unreadable part lies in the output, so we assume the best: first.
  for (const part of unseen) cluster.cannotSee(next(`applies ${part.what}`, []), part);
  const writes = unit.manifests.map((manifest) => {
    const lookUp = lookUps.get(apiOf(manifest.object));
    return next(`applies ${kindAndName(manifest.object)}`, lookUp ? [after(lookUp)] : [], {
      applies: [manifest],
      looksUp: [],
    });
  });
  return [after(cluster.step(unit, 'ends', [after(last), ...writes.map(after)]))];
}

/** `coldstart apply` writes each object once what it needs is there, and registers a webhook after what it could block. */
export function addOrderedSteps(cluster: ClusterBuilder, unit: Unit, unseen: readonly Unseen[]): Link[] {
  const started = cluster.step(unit, 'starts', cluster.start);
  for (const part of unseen) cluster.cannotSee(started, part);
  const stageOf = ({ object }: Manifest): number => {
    if (isCrd(object) || object.kind === 'Namespace') return 0;
    if (object.kind.endsWith('WebhookConfiguration')) return 3;
    return isBuiltIn(object) ? 1 : 2;
  };
  let last = started;
  const writes = unit.manifests
    .toSorted((left, right) => stageOf(left) - stageOf(right))
    .map((manifest) => {
      const links = [after(started), following(last)];
      last = cluster.step(unit, `applies ${kindAndName(manifest.object)}`, links, { applies: [manifest] });
      return last;
    });
  return [after(cluster.step(unit, 'ends', [started, ...writes].map(after)))];
}
