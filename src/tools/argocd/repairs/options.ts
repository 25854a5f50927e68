// Repairs that change how one Application syncs.

import { uniqueBy } from '../../../base/collections.ts';
import { describeManifest } from '../../../edit/edits.ts';
import type { EditSet, Repair } from '../../../edit/repair.ts';
import { SERVER_SIDE, SKIP_DRY_RUN } from '../api.ts';
import { DROPPED_FIELD } from '../unhealthy.ts';
import { type ArgoUnit, isArgoUnit, taskBehind, taskOf } from '../unit.ts';
import { since } from '../version.ts';
import { isLookUp } from '../voice.ts';
import { applicationChange, placeOf, situationsIn, waveChange, withObjectOption, withSyncOption } from './fields.ts';
import { moving } from './waves.ts';

/** Argo CD looks every kind up before the first wave, so it misses one that an earlier wave installs. */
export const skipDryRun: Repair = (problem, { cluster }) => {
  const users = situationsIn(problem, cluster).flatMap((situation) => {
    const { fault, reason, unit, provider } = situation;
    if (fault.type !== 'cycle' || !isLookUp(situation) || !provider) return [];
    return reason.manifests.map((manifest) => ({ unit, manifest, maker: taskBehind(unit, provider) }));
  });
  const [first] = users;
  if (!first) return [];
  const because = 'Argo CD otherwise looks every kind up before the first wave';
  const onObjects = (): EditSet[] => users.map(({ manifest }) => withObjectOption(manifest, SKIP_DRY_RUN, because));
  const onApplication = (): EditSet[] => [withSyncOption(first.unit, SKIP_DRY_RUN, because)];
  const later = (): EditSet[] =>
    uniqueBy(users, ({ manifest }) => manifest).flatMap(({ unit, manifest, maker }) =>
      maker && (taskOf(unit, manifest)?.wave ?? 0) <= maker.wave
        ? waveChange(manifest, maker.wave + 1, `its kind comes from ${describeManifest(maker.manifest)}`)
        : [],
    );
  // Before 3.1 the option is read only on the object.
  return (since(first.unit.version, 301) ? [onObjects, onApplication] : [onObjects]).flatMap((excuse) => [
    () => ({ changes: [...excuse(), ...later()] }),
    () => ({ changes: excuse() }),
  ]);
};

export const serverSideApply: Repair = ({ rule, unit, objects: [ref] }) => {
  if (rule !== 'oversized-object' || !isArgoUnit(unit)) return [];
  const manifest = unit.manifests.find(({ object }) => object.kind === ref?.kind && object.metadata.name === ref.name);
  if (!manifest) return [];
  const tooLarge = 'is too large for a client-side apply';
  return [
    () => ({ changes: [withSyncOption(unit, SERVER_SIDE, `${describeManifest(manifest)} ${tooLarge}`)] }),
    () => ({ changes: [withObjectOption(manifest, SERVER_SIDE, `it ${tooLarge}`)] }),
  ];
};

/** The difference that keeps an awaited Application OutOfSync is ignored. */
export const ignoreDroppedField: Repair = (problem, { cluster }) => {
  const drifting = situationsIn(problem, cluster).filter(({ reason }) => reason.purpose === 'drift');
  if (drifting.length === 0) return [];
  const children = cluster.model.units
    .filter(isArgoUnit)
    .filter((unit) => drifting.some(({ manifest }) => manifest === unit.manifest));
  const entry = {
    group: 'apiextensions.k8s.io',
    kind: 'CustomResourceDefinition',
    jsonPointers: [`/spec/${DROPPED_FIELD}`],
  };
  const changeOf = (unit: ArgoUnit): EditSet => {
    const reason = `Ignore ${DROPPED_FIELD} in ${placeOf(unit)}, because the API server drops it and the Application stays OutOfSync.`;
    return applicationChange(unit, reason, 'append', ['spec', 'ignoreDifferences'], entry);
  };
  return children.length > 0 ? [() => ({ changes: children.map(changeOf) })] : [];
};

export const endlessRetries: Repair = (problem, { cluster }) => {
  const lost = situationsIn(problem, cluster).filter(
    ({ fault, unit }) => fault.outcome === 'gives-up' && unit.type === 'argocd-application',
  );
  const units = new Set(lost.map(({ unit }) => unit).filter(({ attempts }) => Number.isFinite(attempts)));
  // No retry starts while an object of the same wave waits for the one that failed, so those two are parted.
  const held = uniqueBy(lost, ({ fault }) => fault.step).flatMap(({ fault: { step }, unit }) => {
    const [user, maker] = [taskOf(unit, step.heldUpBy), taskOf(unit, step.applies[0])];
    return user && maker ? { user, maker } : [];
  });
  if (units.size + held.length === 0) return [];
  const field = ['spec', 'syncPolicy', 'retry', 'limit'];
  const changeOf = (unit: ArgoUnit): EditSet => {
    const reason = `Set retry.limit: -1 in ${placeOf(unit)}, because its retries can run out before what it needs is there.`;
    return applicationChange(unit, reason, 'set', field, -1);
  };
  const next = 'A sync that is retrying keeps to the commit it began with. To make it take a newer one, terminate it.';
  const sides = held.length > 0 ? (['maker', 'user'] as const) : (['maker'] as const);
  return sides.map((side) => () => ({
    changes: [...moving(side, held, 1)().changes, ...[...units].map(changeOf)],
    next,
  }));
};
