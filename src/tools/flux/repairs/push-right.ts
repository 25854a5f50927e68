// Objects that are dry-run before their CRD can exist move to a later Kustomization.

import { posix } from 'node:path';
import { uniqueBy } from '../../../base/collections.ts';
import { addResource } from '../../../edit/files.ts';
import { type Candidate, type Context, problemsOf, type Repair } from '../../../edit/repair.ts';
import { groupOf, keyOf, type Manifest, type ObjectRef } from '../../../kube/object.ts';
import { runsPods } from '../../../kube/pod.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import type { Reason, Step, Unit } from '../../../model/types.ts';
import type { Problem } from '../../../rules/index.ts';
import { lineageOf } from '../../../rules/situation.ts';
import { guarded } from '../rewrite/guard.ts';
import { dependOn, signalFor } from '../rewrite/order.ts';
import { type Chooser, folderAt, folderEntryOf, type Split, splitsOf } from '../rewrite/pieces.ts';
import { relocationsOf } from '../rewrite/relocate.ts';
import { referenceTo } from '../rewrite/sibling.ts';
import { movesOf, namesOf, type Ordering, type SplitPlan, splitOff } from '../rewrite/split.ts';
import { dependsOn, type FluxUnit, folderOf, isKustomization, unitsBefore } from '../rewrite/units.ts';
import { isClass } from '../stages.ts';
import { releasesBehind } from './crds-layer.ts';
import { usedBy } from './new-layers.ts';

/** Some objects of a Kustomization, and the step that they have to come after. */
interface Offence {
  readonly owner: Unit;
  readonly reason: Reason;
  readonly provider: Step;
}

const BECAUSE = 'because Flux rejects the whole stage while one object lacks what it needs';

export const pushRight: Repair = (problem, context) => {
  const owner = offencesIn(problem)[0]?.owner;
  if (!isKustomization(owner) || (context.strategy === 'crds-layer' && releasesBehind(problem).length > 0)) return [];
  const { model } = context.cluster;
  const offenders: Chooser = (each, unit) => offencesOf(context, each, unit).flatMap(({ reason }) => reason.manifests);
  const withUsers: Chooser = (each, unit) => withTheirUsers(context, each, unit, offenders(each, unit));
  const own = offenders(model, owner);
  const choosers = withUsers(model, owner).length > new Set(own).size ? [offenders, withUsers] : [offenders];
  const proposals = existingLayers(model, owner, own).map(
    (folder) => () => intoLayer(context, splitsOf(context, owner, offenders, false), folder),
  );
  const followerChoices = model.units.some((unit) => dependsOn(unit, owner.ref)) ? [true, false] : [false];
  const folderChoices = own.some((manifest) => folderEntryOf(owner, manifest)) ? [true, false] : [false];
  const patchChoices = owner.manifest.edits?.some(({ path }) => path[0] === 'spec') ? [false, true] : [false];
  const selections = choosers.flatMap((choose) => folderChoices.map((byFolder) => ({ choose, byFolder })));
  for (const followers of followerChoices) {
    const order: SplitPlan['order'] = (split, ref) => orderAfter(context, split, ref, followers);
    const plans = patchChoices.map((asPatched) => ({ suffix: 'config', because: BECAUSE, asPatched, order }));
    for (const { choose, byFolder } of selections)
      proposals.push(...plans.map((plan) => () => splitOff(context, splitsOf(context, owner, choose, byFolder), plan)));
  }
  return proposals;
};

function offencesIn({ faults = [] }: Problem): Offence[] {
  return faults.flatMap(({ cycle = [], type }) => {
    // A class is applied and awaited in an early stage, ahead of its own controller.
    const at = cycle.findIndex(({ step, link: { role, reason } }, index) => {
      if (!isKustomization(step.unit) || step.background || !reason?.manifests[0]) return false;
      // A webhook's own backend would be refused wherever it went.
      if (
        reason.type === 'webhook' &&
        reason.manifests.some(({ object }) => runsPods(object) || object.kind === 'Service')
      )
        return false;
      return role === 'need' ? index === 0 : reason.type === 'health' && isClass(reason.target);
    });
    const hop = cycle[at];
    const provider =
      hop?.link.role === 'need' ? cycle[at + 1]?.step : cycle.find(({ step }) => step.unit !== hop?.step.unit)?.step;
    const reason = hop?.link.reason;
    return type === 'cycle' && hop && reason ? [{ owner: hop.step.unit, reason, provider: provider ?? hop.step }] : [];
  });
}

function offencesOf(context: Context, model: ClusterModel, owner: Unit): Offence[] {
  const offences = problemsOf(context, model).flatMap(offencesIn);
  return offences.filter((offence) => offence.owner === owner);
}

/** Also what cannot become ready without them, such as a Deployment that mounts a Certificate's Secret. */
function withTheirUsers(
  context: Context,
  model: ClusterModel,
  owner: FluxUnit,
  offenders: readonly Manifest[],
): Manifest[] {
  const solution = context.clusters.find((cluster) => cluster.model === model)?.solution;
  const providers = offencesOf(context, model, owner).flatMap(({ provider }) => lineageOf(provider.unit));
  const moving = new Set(offenders);
  const steps = model.steps.filter(
    ({ unit }) => unit === owner || (unit.parent === owner && !providers.includes(unit)),
  );
  for (const manifest of moving) {
    for (const { unit, subject, links } of steps) {
      const user = unit === owner ? subject : unit.manifest;
      const uses = links.some(
        ({ fact, reason }) =>
          reason?.type === 'object' && solution?.providersOf(fact).some((step) => step.subject === manifest),
      );
      if (user && uses && owner.manifests.includes(user)) moving.add(user);
    }
  }
  return [...moving];
}

/** With `followers`, what depended on the old Kustomization also waits for the new one. */
function orderAfter(context: Context, split: Split, ref: ObjectRef, followers: boolean): Ordering {
  const { model, owner, manifests } = split;
  const offences = offencesOf(context, model, owner);
  const signals = offences.map(({ provider, reason }) => signalFor(context, model, provider, reason, manifests));
  const earlier = uniqueBy([owner.ref, ...signals.map((signal) => signal.ref)], keyOf).filter(
    (each) => owner.parent || keyOf(each) !== keyOf(owner.ref),
  );
  const providers = [
    ...offences.map(({ provider }) => provider.unit),
    ...usedBy(model, manifests).map((use) => use.owner),
  ];
  const needed = new Set(providers.flatMap((unit) => [...lineageOf(unit), ...unitsBefore(model, unit)]));
  const waiting = model.units
    .filter(isKustomization)
    .filter((unit) => followers && dependsOn(unit, owner.ref) && !needed.has(unit))
    .map((unit) => dependOn(unit, ref, `which now has objects that it used to get from ${owner.ref.name}`));
  return {
    spec: { dependsOn: earlier.length > 0 ? earlier.map((each) => referenceTo(each, ref)) : undefined },
    changes: [...signals.flatMap(({ changes }) => changes), ...waiting],
  };
}

/** The folders in which a Kustomization that follows this one already keeps such objects. */
function existingLayers(model: ClusterModel, owner: FluxUnit, offenders: readonly Manifest[]): string[] {
  const groups = new Set(offenders.map(({ object }) => groupOf(object.apiVersion)));
  const folders = model.units.filter(isKustomization).flatMap((unit) => {
    const isOurs = !owner.parent && unit.ref.name === 'cluster-config';
    if (!isOurs && (!dependsOn(unit, owner.ref) || !/config|resource|instance/.test(unit.ref.name))) return [];
    const peer = unit.manifests.find(({ object }) => groups.has(groupOf(object.apiVersion)))?.includedBy?.[0];
    return [...(peer ? [folderAt(peer)] : []), folderOf(model, unit)];
  });
  return [...new Set(folders)];
}

function intoLayer(context: Context, splits: readonly Split[], folder: string): Candidate {
  const { tree } = context.workspace;
  const edits = relocationsOf(splits.flatMap(({ pieces }) => pieces)).flatMap(({ file, text, edits: removal }) => [
    ...removal,
    ...addResource(tree, folder, posix.basename(file.path), text, file.path),
  ]);
  const moves = splits.map((split) => ({
    reason: `Move ${namesOf(split)} from ${split.owner.ref.name} to the later layer in ${folder}, ${BECAUSE}.`,
    edits,
    intents: movesOf(split),
  }));
  const waits = splits.flatMap(({ model, owner, manifests }) =>
    offencesOf(context, model, owner).flatMap(
      ({ provider, reason }) => signalFor(context, model, provider, reason, manifests).changes,
    ),
  );
  return guarded(context, splits, { changes: [...moves, ...waits] });
}
