// What the repairs of Helmfile and of Terraform have in common.

import type { Edit, EditSet, Proposal } from '../../../edit/repair.ts';
import { single } from '../../../edit/repair.ts';
import type { Step, Unit } from '../../../model/types.ts';
import type { Fault } from '../../../order/model.ts';
import type { Problem } from '../../../rules/index.ts';
import type { SolvedCluster } from '../../../rules/situation.ts';
import { situationOf } from '../../../rules/situation.ts';

/** Proposes `edit`, which has a release create its own namespace, where nothing else creates that. */
export function creatingNamespace(
  { faults = [] }: Problem,
  name: string | undefined,
  change: string,
  edit: () => Edit,
): Proposal[] {
  const isMissing = faults.some(
    ({ type, link: { reason } }) => type === 'absent' && reason?.type === 'namespace' && reason.target.name === name,
  );
  const reason = `${change}, because nothing that we can see creates ${name}.`;
  return isMissing ? [() => single(reason, [edit()], [{ may: 'appear', kind: 'Namespace', name }])] : [];
}

/** The unit that fails and the one that provides what it needs, where both are one tool's. No order ends a conflict. */
export function pairIn<U extends Unit>(
  cluster: SolvedCluster,
  fault: Fault<Step>,
  isOwn: (unit: Unit | undefined) => unit is U,
): { user: U; maker: U } | undefined {
  const { unit: user, provider, reason } = situationOf(cluster, fault) ?? {};
  const maker = [provider, ...fault.providers].map((step) => step?.unit).find(isOwn);
  const isConflict = reason?.type === 'ownership' || reason?.type === 'stored-version';
  return isOwn(user) && maker && !isConflict ? { user, maker } : undefined;
}

/** The order alone comes first, if that leaves no new finding. Then the releases that provide something also wait. */
export function orderThenWaits(order: (() => EditSet[]) | undefined, waits: (() => EditSet[]) | undefined): Proposal[] {
  return [
    ...(order ? [() => ({ changes: order(), noNewFindings: !!waits })] : []),
    ...(waits ? [() => ({ changes: [...(order?.() ?? []), ...waits()] })] : []),
  ];
}
