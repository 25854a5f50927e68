import { remember } from '../../base/collections.ts';
import { describe, originOf, refOf } from '../../kube/object.ts';
import { holdsSecret } from '../../kube/secret-paths.ts';
import { claim, IS } from '../../model/claim.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Applied } from '../../model/inventory.ts';
import { isWritten } from '../../model/inventory.ts';
import type { Defect } from '../../model/types.ts';
import { listAt, objectAt, valueAt } from '../../repo/json.ts';
import { doubtFromGuess } from '../doubts.ts';
import { invalidObject } from '../invalid-object.ts';
import { stuck } from '../rule.ts';

interface Claim extends Applied {
  readonly index: number;
}

/** A node port belongs to one Service of the whole cluster, whatever the protocol. */
export function nodePortDefects(model: ClusterModel): Defect[] {
  const { inventory } = model;
  const owners = new Map<number, Claim>();
  const defects: Defect[] = [];
  for (const applied of inventory.ofKind('Service').filter(isWritten)) {
    const { manifest, step } = applied;
    const { type, ports } = objectAt(manifest.object.spec);
    // Of several copies of a Service, we do not know which stays.
    if ((type !== 'NodePort' && type !== 'LoadBalancer') || inventory.hasCopies(manifest)) continue;
    for (const [index, entry] of listAt(ports).entries()) {
      const port = valueAt(entry, 'nodePort');
      if (typeof port !== 'number' || port === 0 || holdsSecret(manifest, 'spec')) continue;
      const owner = remember(owners, port, () => ({ ...applied, index }));
      if (owner.manifest === manifest) continue;
      const [first, second] = [refOf(owner.manifest.object), refOf(manifest.object)];
      // Folders that nothing is known to apply may be alternatives.
      const guess = step.unit !== owner.step.unit && !step.unit.manifest ? doubtFromGuess(model, 'start') : undefined;
      defects.push({
        ...stuck(invalidObject, step.unit, [manifest, owner.manifest]),
        doubt: step.doubt ?? owner.step.doubt ?? guess,
        message: claim`${describe(second)} or ${describe(first)} ${IS} rejected: both ask for node port ${port}`,
        label: 'this port is taken',
        origin: originOf(manifest, 'spec', 'ports', index, 'nodePort'),
        related: [{ label: 'by this', origin: originOf(owner.manifest, 'spec', 'ports', owner.index, 'nodePort') }],
        cause: 'The API server refuses whichever comes second.',
        clusterError: `Service "${second.name}" is invalid: spec.ports[${index}].nodePort: Invalid value: ${port}: provided port is already allocated`,
        help: 'give one of them another port, or leave nodePort out to have one assigned',
      });
    }
  }
  return defects;
}
