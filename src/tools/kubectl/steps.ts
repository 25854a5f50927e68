import { isBuiltIn } from '../../kube/built-in.ts';
import { isCrd } from '../../kube/crd.ts';
import type { Manifest } from '../../kube/object.ts';
import { kindAndName } from '../../kube/object.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import { after, following } from '../../model/links.ts';
import type { Link, Unit, Unseen } from '../../model/types.ts';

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
