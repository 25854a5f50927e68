import { listed } from '../base/words.ts';
import { either } from '../model/help.ts';
import { refsOfUnits } from '../model/units.ts';
import { defineRule } from './rule.ts';
import { byEdit, confirmationFor, deleterOf, nameOfLoss, protectionOf, storyOf } from './running/advice.ts';

export const dataRemoved = defineRule({
  id: 'data-removed',
  summary: 'A change removes an object that holds data, and the running cluster deletes it',
  *judge(change, { losses }) {
    for (const group of byEdit(losses.filter(({ heir }) => !heir))) {
      const [{ deletion, doubt }] = group;
      const what = listed(
        group.map((each) => nameOfLoss(change, each.deletion)),
        2,
      );
      const deleter = deleterOf(change, deletion);
      yield {
        // It may well be meant, so it is a warning.
        outcome: 'silent',
        certain: true,
        doubt,
        message: `this change ${doubt ? 'may delete' : 'deletes'} ${what} from a running cluster, ${deletion.manifest.object.kind === 'Namespace' ? 'with all that is in it' : 'data included'}`,
        objects: [
          ...group.map((each) => change.before.inventory.refOf(each.deletion.manifest)),
          ...refsOfUnits(deletion.unit),
        ],
        unit: deleter?.unit,
        origin: deleter?.origin,
        label: deleter?.label ?? `${deletion.unit.title} was here`,
        cause: storyOf(change, deletion),
        help: either(
          protectionOf(change, deletion, nameOfLoss(change, deletion)),
          `if the data may go, ${confirmationFor(change, group)}`,
        ),
      };
    }
  },
});
