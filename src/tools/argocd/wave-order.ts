// Which of an Application's objects need each other, whatever their waves, so that advice on waves makes no cycle.

import { remember } from '../../base/collections.ts';
import type { Manifest } from '../../kube/object.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Fact } from '../../model/facts.ts';
import { exists, reconciled } from '../../model/facts.ts';
import type { Step, Unit } from '../../model/types.ts';
import type { Dropped } from '../../rules/advised-order.ts';
import { advisedOrderOf } from '../../rules/advised-order.ts';
import type { SolvedCluster } from '../../rules/situation.ts';
import { isApplication } from './api.ts';
import type { SyncTask } from './tasks.ts';
import { tasksIn, waveOrder } from './tasks.ts';
import type { ArgoUnit } from './unit.ts';
import { isArgoUnit } from './unit.ts';

/** What a wave waits for: each fact, with its task. */
interface Awaited {
  readonly tasks: ReadonlyMap<Fact, SyncTask>;
  readonly facts: ReadonlySet<Fact>;
  readonly factOf: ReadonlyMap<SyncTask, Fact>;
}

const awaitedByUnit = new WeakMap<Unit, Awaited>();
const childrenByModel = new WeakMap<ClusterModel, Map<Manifest, ArgoUnit>>();

function awaitedBy({ model }: SolvedCluster, owner: ArgoUnit): Awaited {
  return remember(awaitedByUnit, owner, () => {
    const children = remember(
      childrenByModel,
      model,
      () => new Map(model.units.filter(isArgoUnit).map((unit) => [unit.manifest, unit])),
    );
    const healthOf = ({ manifest }: SyncTask): Fact =>
      children.get(manifest)?.whenHealthy ?? reconciled(model.inventory.refOf(manifest));
    const factOf = new Map(tasksIn(owner.waves).map((task) => [task, healthOf(task)]));
    return { factOf, facts: new Set(factOf.values()), tasks: new Map([...factOf].map(([task, fact]) => [fact, task])) };
  });
}

const writesOf = ({ model }: SolvedCluster, owner: ArgoUnit, { manifest }: SyncTask): Step[] =>
  model.prospects.providersOf(exists(model.inventory.refOf(manifest))).filter(({ unit }) => unit === owner);

/** The links that an Application's present waves make. Advice that rearranges those waves leaves them out. */
const waveLinksOf =
  (owner: ArgoUnit): Dropped =>
  ({ unit, background }, { inherent, reason }) =>
    unit === owner && !background && (!!inherent || reason?.type === 'health');

/** The other tasks of `owner` that are not healthy until this one is applied. */
export function tasksNeeding(cluster: SolvedCluster, owner: ArgoUnit, task: SyncTask): SyncTask[] {
  const { facts, tasks } = awaitedBy(cluster, owner);
  return advisedOrderOf(cluster)
    .heldUp(writesOf(cluster, owner, task), facts, waveLinksOf(owner))
    .flatMap((fact) => tasks.get(fact) ?? [])
    .filter((other) => other !== task);
}

/** Whether `task` can go into a later wave than `earlier`. If so, later advice has to fit in with that. */
export function admitsAfter(cluster: SolvedCluster, owner: ArgoUnit, task: SyncTask, earlier: SyncTask): boolean {
  const facts = [awaitedBy(cluster, owner).factOf.get(earlier) ?? []].flat();
  return advisedOrderOf(cluster).admits([{ steps: writesOf(cluster, owner, task), facts }], waveLinksOf(owner));
}

const misplaced = new WeakMap<ClusterModel, SyncTask[]>();

/** The child Applications that need something of a later wave. A wave that waited for one of them would never end. */
export function childrenTooEarly(cluster: SolvedCluster): SyncTask[] {
  return remember(misplaced, cluster.model, () => {
    const early = cluster.model.units
      .filter(isArgoUnit)
      .filter(({ waves, manifests }) => waves.length > 1 && manifests.some(({ object }) => isApplication(object)))
      .flatMap((owner) =>
        tasksIn(owner.waves.slice(1)).flatMap((late) =>
          tasksNeeding(cluster, owner, late).filter((task) => waveOrder(task, late) < 0),
        ),
      );
    return [...new Set(early)].filter(({ manifest }) => isApplication(manifest.object));
  });
}
