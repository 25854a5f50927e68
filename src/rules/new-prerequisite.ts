import { didYouMean } from '../base/suggest.ts';
import { describe, groupKind, refOf } from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import { either, inSteps } from '../model/help.ts';
import { declaring } from '../model/preinstalled.ts';
import { awaitedByHand } from './prerequisites.ts';
import { defineRule } from './rule.ts';
import type { Change } from './running/change.ts';
import { confirmationOf } from './running/losses.ts';
import type { Need } from './running/needs.ts';
import { aboutNeeds, needOf, newNeeds, usersOf } from './running/needs.ts';
import type { SolvedCluster } from './situation.ts';

export const newPrerequisite = defineRule({
  id: 'new-prerequisite',
  summary: 'A change starts to need a Secret, ConfigMap or class that nothing in the repository creates',
  *judge(change) {
    for (const needs of newNeeds(change, (cluster) => prerequisitesIn(change, cluster))) {
      const [{ what, target, provider }] = needs;
      const about = aboutNeeds(needs, 'nothing in the repository creates this');
      const siblings = [
        ...change.after.inventory.ofKind(groupKind(target)).map(({ manifest }) => refOf(manifest.object)),
        ...change.before.prerequisites.map((each) => each.target),
      ];
      const names = siblings
        .filter(({ kind, namespace }) => kind === target.kind && namespace === target.namespace)
        .map(({ name }) => name);
      const meant = provider ? undefined : didYouMean(target.name, names);
      yield {
        ...about,
        outcome: 'silent',
        certain: true,
        message: `after this change someone has to create ${what} by hand, for ${usersOf(needs)}`,
        objects: [...about.objects, target],
        cause: provider
          ? `${provider.title} created it at ${change.base}, and no longer does.`
          : `Nothing needed it at ${change.base}.`,
        help: either(
          meant,
          'add it to the repository',
          inSteps('create it on each cluster', declaring('objects', confirmationOf(target))),
        ),
      };
    }
  },
});

function prerequisitesIn(change: Change, cluster: SolvedCluster): Need[] {
  const { model, solution } = cluster;
  // Those that a controller generates are made by hand only on an empty cluster.
  const awaited = awaitedByHand(cluster)
    .filter(({ link }) => solution.providersOf(link.fact).length === 0)
    .flatMap((hop) => needOf(change, hop) ?? []);
  const named = model.prerequisites.map(({ target, unit, origin, user }): Need => {
    const provider = change.before.inventory.find(target)[0]?.step.unit;
    return { target, what: describe(target), unit, origin, users: user ? [user] : [], provider };
  });
  return [...named, ...awaited].filter(({ target }) => !isOpaque(target.name));
}
