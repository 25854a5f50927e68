import { groupBy } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import { refsOfUnits } from '../model/units.ts';
import { doubtAbout } from './doubts.ts';
import { situationsIn } from './from-faults.ts';
import { defineRule } from './rule.ts';
import type { Need } from './running/needs.ts';
import { aboutNeeds, needOf, usersOf } from './running/needs.ts';

/** Without a base these faults are in doubt, since something unseen may provide the same. The base shows what did. */
export const providerRemoved = defineRule({
  id: 'provider-removed',
  summary: 'A change removes what provided a kind, namespace or dependency that is still needed',
  *judge(change) {
    const { before, after, base } = change;
    const known = new Set(before.unseen.map(({ what }) => what));
    const [unseen] = after.unseen.filter(({ what }) => !known.has(what));
    const needs = situationsIn(change.input.now)
      .filter((situation) => situation.fault.type === 'absent' && !situation.reason.doubt && doubtAbout(situation))
      .flatMap(({ fault }) => needOf(change, fault) ?? []);
    for (const [provider, group] of groupBy(needs, (need) => need.provider)) {
      if (!provider || provider.type === 'given' || change.isObscured(provider)) continue;
      const about = aboutNeeds(group as [Need], `${provider.title} provided this at ${base}`);
      const what = listed(
        group.map((need) => need.what),
        2,
      );
      yield {
        ...about,
        outcome: 'stuck',
        certain: true,
        doubt: change.doubt ?? (unseen && `this change also adds ${unseen.what}, which we cannot see into`),
        message: `after this change nothing provides ${what}, for ${usersOf(group)}`,
        objects: [...about.objects, ...refsOfUnits(provider)],
        cause: `${provider.title} provided it, and ${change.successorOf(provider) ? 'no longer does' : 'is removed'}. An empty cluster no longer comes up, and a running one may hide that.`,
        help: `keep ${provider.title} as it was, or remove what needs it too`,
      };
    }
  },
});
