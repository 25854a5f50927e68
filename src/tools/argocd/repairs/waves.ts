// Repairs that move objects, or child Applications, to another wave.

import { groupBy, uniqueBy } from '../../../base/collections.ts';
import { describeManifest, removeField } from '../../../edit/edits.ts';
import type { Candidate } from '../../../edit/repair.ts';
import { type Edit, type Repair, single } from '../../../edit/repair.ts';
import { originOf } from '../../../kube/object.ts';
import { runsPods } from '../../../kube/pod.ts';
import { isDeployer, WAVE } from '../api.ts';
import type { SyncTask } from '../tasks.ts';
import { commonAncestor, isArgoUnit, taskBehind, taskOf, tasksOnCycle } from '../unit.ts';
import { type ArgoSituation, situationsIn, templateIntents, waveChange } from './fields.ts';

/** Two tasks of one Application, of which `user` cannot finish without `maker`. */
export interface WavePair {
  readonly user: SyncTask;
  readonly maker: SyncTask;
}

/** Somewhere on the cycle, a wave waits for a later one of the same Application. */
function pairsOnCycle({ fault }: ArgoSituation): WavePair[] {
  return tasksOnCycle(fault).flatMap(({ tasks }) => {
    const sorted = tasks.toSorted((left, right) => left.wave - right.wave);
    const [user, maker] = [sorted[0], sorted.at(-1)];
    return user && maker && user.phase === maker.phase && user.wave < maker.wave ? { user, maker } : [];
  });
}

/** The tasks that stand for both sides of a race, in the nearest Application above both. */
export function pairsInRace({ fault, unit, provider, reason }: ArgoSituation): WavePair[] {
  if (!provider || (fault.type !== 'race' && fault.type !== 'late')) return [];
  const owner = commonAncestor(unit, provider.unit);
  const maker = isArgoUnit(owner) && taskBehind(owner, provider);
  if (!maker) return [];
  const users = owner === unit ? reason.manifests.map((each) => taskOf(unit, each)) : [taskBehind(owner, fault.step)];
  return users.flatMap((user) => (user && user !== maker && user.phase === maker.phase ? { user, maker } : []));
}

/** Moves one side of each pair, so that the user comes `gap` waves after the maker. */
export function moving(side: keyof WavePair, pairs: readonly WavePair[], gap: number): () => Candidate {
  return () => ({
    changes: [...groupBy(pairs, (pair) => pair[side]).values()].map((own) => {
      const [{ user, maker }] = own.toSorted((left, right) =>
        side === 'user' ? right.maker.wave - left.maker.wave : left.user.wave - right.user.wave,
      ) as [WavePair];
      return side === 'user'
        ? waveChange(user.manifest, maker.wave + gap, `it needs ${describeManifest(maker.manifest)}`)
        : waveChange(maker.manifest, user.wave - gap, `${describeManifest(user.manifest)} needs it`);
    }),
  });
}

export const breakWaveCycle: Repair = (problem, { cluster }) => {
  const pairs = situationsIn(problem, cluster).flatMap((situation) => pairsOnCycle(situation).slice(0, 1));
  const [first] = pairs;
  if (!first) return [];
  // A claim and its Pod wait for each other, so only one wave will do.
  if (first.user.manifest.object.kind === 'PersistentVolumeClaim' && runsPods(first.maker.manifest.object))
    return [moving('user', pairs, 0), moving('maker', pairs, 0)];
  const takesTime = pairs.some(({ maker: { manifest } }) => isDeployer(manifest.object) || runsPods(manifest.object));
  return takesTime
    ? [moving('user', pairs, 1), moving('maker', pairs, 1), moving('user', pairs, 0), moving('maker', pairs, 0)]
    : [moving('maker', pairs, 0), moving('user', pairs, 0)];
};

export const laterWave: Repair = (problem, { cluster }) => {
  const pairs = situationsIn(problem, cluster).flatMap((situation) =>
    pairsInRace(situation).filter(
      ({ user, maker }) =>
        user.wave <= maker.wave &&
        (!isDeployer(maker.manifest.object) || situation.unit.applicationHealth.demands === 'synced'),
    ),
  );
  return pairs.length > 0 ? [moving('user', pairs, 1), moving('maker', pairs, 1)] : [];
};

/** Generated Applications are part of no sync. */
export const removeIdleWaves: Repair = ({ rule, unit, origin }) => {
  if (rule !== 'ineffective-order' || !isArgoUnit(unit) || unit.type !== 'argocd-application-set') return [];
  if (origin?.path?.at(-1) !== WAVE) return [];
  const field = ['metadata', 'annotations', WAVE];
  const written = uniqueBy(unit.manifests, (manifest) => originOf(manifest, ...field).path?.join());
  const reason = `Remove the sync wave from the template of ${unit.title}, because nothing reads it on a generated Application.`;
  const removals = (): Edit[] => written.map((manifest) => removeField(manifest, field));
  return [() => single(reason, removals(), templateIntents(unit, field))];
};
