import { groupBy } from '../base/collections.ts';
import { listed, plural } from '../base/words.ts';
import { kindDefinedBy } from '../kube/crd.ts';
import { describe, type Manifest, originOf, refOf } from '../kube/object.ts';
import type { Help } from '../model/help.ts';
import { either, inSteps } from '../model/help.ts';
import { refsOfUnits } from '../model/units.ts';
import type { FieldPath } from '../repo/json.ts';
import { type Diagnosis, defineRule } from './rule.ts';
import { deleterOf, protectionOf, storyOf } from './running/advice.ts';
import type { Change } from './running/change.ts';
import type { Deletion } from './running/deletions.ts';
import { rootOf } from './running/deletions.ts';

export interface CrdDeletedProblem extends Diagnosis {
  /** Keeps the CRDs from a release's upgrade, when it is run on the cluster first. */
  readonly keepCommand?: string;
  /** The same change can keep them, with no guard. */
  readonly needsNoGuard: boolean;
  /** Set where a release's upgrade deletes them: the values that would keep them rendered. */
  readonly switches?: readonly FieldPath[];
}

interface CrdLoss {
  readonly deletion: Deletion;
  readonly kind: string;
  /** The objects that the cluster has, and that the new revision still wants. */
  readonly users: readonly Manifest[];
  readonly switch?: FieldPath;
}

export const crdDeleted = defineRule({
  id: 'crd-deleted',
  summary: 'A change deletes a CRD from the running cluster, and so every object of its kind',
  *judge(change, { deletions }) {
    const losses = deletions.flatMap((deletion) => lossOf(change, deletion) ?? []);
    for (const own of groupBy(losses, ({ deletion }) => deletion.unit).values()) {
      const ranked = own.toSorted((left, right) => right.users.length - left.users.length);
      yield problemOf(change, ranked[0] as CrdLoss, ranked);
    }
  },
});

/** Undefined where the CRD is simply no longer wanted. */
function lossOf(change: Change, deletion: Deletion): CrdLoss | undefined {
  const kind = kindDefinedBy(deletion.manifest.object);
  if (!kind) return undefined;
  const users = change.after.inventory
    .ofKind(kind)
    .map(({ manifest }) => manifest)
    .filter(({ object }) => change.before.inventory.find(refOf(object)).length > 0);
  const switches = change.successorOf(deletion.unit)?.charts?.flatMap(({ chart }) => chart.switchedOff ?? []);
  const path = switches?.find(({ kinds }) => kinds.includes(kind))?.path;
  return users.length > 0 || deletion.again || path ? { deletion, kind, users, switch: path } : undefined;
}

function problemOf(change: Change, worst: CrdLoss, losses: readonly CrdLoss[]): CrdDeletedProblem {
  const { deletion } = worst;
  const { unit, how, again } = deletion;
  const crds = losses.map((loss) => loss.deletion.manifest.object.metadata.name);
  const users = losses.flatMap((loss) => loss.users);
  const names = users.map(({ object }) => describe(refOf(object)));
  const [user] = users;
  const deleter = deleterOf(change, deletion);
  const { release, spares } = change.lifecycleOf(unit);
  const isUpgrade = !!release && how === 'dropped';
  const used = user && { origin: originOf(user, 'kind'), label: 'this is deleted with its CRD' };
  const heir = again && {
    origin: originOf(again.manifest, 'metadata', 'name'),
    label: 'this creates the CRD again, empty',
  };
  const [place, ...related] = [deleter, used, heir].filter((label) => label !== undefined);
  const switches = losses.flatMap((loss) => (loss.switch ? [loss.switch] : []));
  const doubt =
    deletion.doubt ??
    (isUpgrade &&
    again &&
    again.step.unit !== deleter?.unit &&
    spares?.(deletion.manifest, 'dropped', [again.manifest.object])
      ? 'the new copy carries `keep`, which saves it if that copy is applied before the upgrade'
      : undefined) ??
    (user ? undefined : 'the repository has no object of these kinds; the cluster may');
  const noun = crds.length === 1 ? 'CRD' : `${plural(crds.length, 'CRD')},`;
  return {
    outcome: 'stuck',
    certain: true,
    doubt,
    message: `this change ${doubt ? 'may delete' : 'deletes'} ${noun} ${listed(crds, 2)} from a running cluster${user ? `, and with that ${listed(names, 2)}` : ''}`,
    objects: [...losses.map((loss) => loss.deletion.manifest), ...users]
      .map(({ object }) => refOf(object))
      .concat(refsOfUnits(unit)),
    unit: deleter?.unit,
    origin: place?.origin,
    label: place?.label ?? `${unit.title} was here`,
    related,
    cause: `${switches[0] ? `${switches[0].join('.')} is now off. ` : ''}${storyOf(change, deletion)} Deleting a CRD deletes every object of its kind, and creating it again restores none.`,
    help: helpFor(change, deletion, crds),
    needsNoGuard: !!rootOf(deletion).help,
    keepCommand: release?.keepCommand(crds),
    switches: isUpgrade ? switches : undefined,
  };
}

function helpFor(change: Change, deletion: Deletion, crds: readonly string[]): Help {
  const { unit, how, again, cause } = deletion;
  const what = crds.length === 1 ? 'the CRD' : 'the CRDs';
  const { release } = change.lifecycleOf(unit);
  if (!release || cause?.again) return protectionOf(change, deletion, what);
  if (how === 'dropped')
    return either(
      protectionOf(change, deletion, what),
      inSteps(`run \`${release.keepCommand(crds)}\` on every cluster`, 'ignore this finding'),
    );
  const isAdopted = again && change.lifecycleOf(again.step.unit).release;
  return protectionOf(
    change,
    deletion,
    what,
    isAdopted && 'hand the kept CRDs to the new release with `coldstart crds adopt`',
  );
}
