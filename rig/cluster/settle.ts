// The rig keeps the cluster's time. What is slow on a real cluster happens only once the programs have gone quiet:
// first Pods start, then failed units try again, then held units are released, and only then may a wait time out.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context, Engine, Unit } from '../engines/engine.ts';
import type { Node } from '../stand-ins/node.ts';
import type { Workloads } from '../stand-ins/workloads.ts';
import { idOf } from './api.ts';
import type { Holds } from './holds.ts';
import { isAnythingRunnable } from './programs.ts';

const STEP_MS = 500;
/** Idle steps that outlast the two seconds which the programs pause for a new CRD or between waves. */
const QUIET = 6;
/** Idle steps that outlast the five seconds between two looks of a health check. */
const STANDSTILL = 14;
const MOST_STEPS = 2400;

export interface Cluster extends Context {
  readonly engine: Engine;
  readonly holds: Holds;
  readonly node: Node;
  readonly workloads: Workloads;
}

export const unitsDown = ({ engine }: Cluster): Unit[] =>
  engine.units().filter(({ state }) => state !== 'up' && state !== 'paused');

/** Returns when every unit is up, or when each of the others has tried again and nothing new came of it. */
export async function settle(cluster: Cluster): Promise<void> {
  const { engine, holds, journal, node, programs, workloads } = cluster;
  const triedAt = new Map<string, number>();
  const retry = async (units: Unit[]) => {
    const due = units.filter(({ object, state }) => state === 'down' && triedAt.get(idOf(object)) !== journal.size);
    for (const { object } of due) triedAt.set(idOf(object), journal.size);
    return (await Promise.all(due.map((unit) => unit.retry()))).includes(true);
  };

  let [idle, seen] = [0, journal.size];
  for (let step = 0; step < MOST_STEPS; step++) {
    await sleep(STEP_MS);
    programs.assertRunning();
    if (journal.abort) throw journal.abort;
    workloads.serveWebhooks();
    const reactions = [await engine.react?.(), await node.bindClaims()];
    if (reactions.includes(true) || journal.size !== seen) [idle, seen] = [0, journal.size];
    else if (!isAnythingRunnable()) idle++;
    if (idle < QUIET) continue;

    const down = unitsDown(cluster).filter((unit) => !holds.has(unit));
    const isStill = down.length === 0 || idle >= STANDSTILL;
    const hasMoved =
      (await node.startPods(false)) ||
      (await workloads.runOperators()) ||
      (await retry(down)) ||
      (isStill && ((await holds.release()) || (await node.startPods(true))));
    if (hasMoved) idle = 0;
    else if (isStill && down.some(({ state }) => state === 'busy')) engine.allowTimeouts?.();
    else if (isStill) return;
  }
  throw new Error(`The cluster did not come to rest: ${unitsDown(cluster).map(({ object }) => idOf(object))}`);
}
