import { listed } from '../base/words.ts';
import { describe, originOf, refOf } from '../kube/object.ts';
import { either, inSteps } from '../model/help.ts';
import type { Applied } from '../model/inventory.ts';
import { refsOfUnits } from '../model/units.ts';
import { type Diagnosis, defineRule } from './rule.ts';
import { byEdit, confirmationFor, deleterOf, nameOfLoss, protectionOf, storyOf } from './running/advice.ts';
import type { Change } from './running/change.ts';
import { type Deletion, moverOf, rootOf } from './running/deletions.ts';
import type { Loss } from './running/losses.ts';

export interface DataPrunedProblem extends Diagnosis {
  /** The deletions that the change itself makes, where it only moves objects and a guard would prevent each loss. */
  readonly moves: readonly Deletion[];
  readonly losses: readonly Loss[];
}

export const dataPruned = defineRule({
  id: 'data-pruned',
  summary: 'A change moves, renames or recreates an object that holds data, so it comes back empty',
  judge: (change, { losses }) => byEdit(losses.filter(({ heir }) => heir)).map((group) => problemOf(change, group)),
});

const KEEP_NAME = either(
  'keep the old name and namespace',
  inSteps('add the new object beside the old one', 'copy the data over', 'remove the old one in a later change'),
);

function problemOf(change: Change, losses: readonly [Loss, ...Loss[]]): DataPrunedProblem {
  const [{ deletion, doubt, heir, isStranded }] = losses;
  const shown = losses.filter((each) => !each.doubt === !doubt);
  const what = listed(
    shown.map((each) => nameOfLoss(change, isStranded ? { ...each.deletion, isUnseen: false } : each.deletion)),
    2,
  );
  const mover = moverOf(deletion);
  const { manifest, step } = mover.again ?? (heir as Applied);
  const isRename = deletion.isUnseen ? !mover.again && deletion.how !== 'reinstalled' : !deletion.again;
  const isMove =
    !isRename && !rootOf(deletion).help && !!mover.again && (mover.how === 'dropped' || mover.how === 'removed');
  const deleter = deleterOf(change, deletion);
  const protection = isRename ? KEEP_NAME : protectionOf(change, deletion, what);
  return {
    outcome: 'stuck',
    certain: true,
    doubt,
    message: `${isStranded ? `a running cluster leaves the data of ${what} behind` : `nothing keeps ${what} from being deleted on a running cluster`}: this change ${editOf(change, losses[0], shown.length)}`,
    objects: [
      ...shown.map((each) => change.before.inventory.refOf(each.deletion.manifest)),
      ...refsOfUnits(mover.unit, step.unit),
    ],
    unit: step.unit,
    origin: originOf(manifest, 'metadata', 'name'),
    label: `${step.unit.title} creates this anew, without its data`,
    related: deleter ? [deleter] : [],
    cause:
      deletion.staysInstalled && isStranded
        ? `${step.unit.title} is installed anew, beside the old release.`
        : storyOf(change, deletion) + (isMove ? ' Nothing makes the new owner take it over first.' : ''),
    help: either(protection, `if the data may go, ${confirmationFor(change, losses)}`),
    moves: isMove ? [...new Set(losses.map((each) => rootOf(each.deletion)))] : [],
    losses,
  };
}

/** What the change does, to follow "this change". */
function editOf({ after }: Change, { deletion, heir }: Loss, count: number): string {
  const mover = moverOf(deletion);
  const what = mover === deletion ? (count > 1 ? 'them' : 'it') : describe(refOf(mover.manifest.object));
  if (mover.how === 'reinstalled') return `reinstalls ${mover.unit.title}`;
  if (mover.how === 'recreated') return `has ${mover.unit.title} recreate ${what}`;
  if (mover.how === 'contained') return `deletes ${describe(refOf((mover.cause ?? mover).manifest.object))}`;
  if (mover.again) return `moves ${what} from ${mover.unit.title} to ${mover.again.step.unit.title}`;
  return `puts ${heir && describe(after.inventory.refOf(heir.manifest))} in ${count > 1 ? 'the place of the first' : 'its place'}`;
}
