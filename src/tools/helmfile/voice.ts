import { reachableFrom } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import type { Fact } from '../../model/facts.ts';
import { byEditing, inSteps } from '../../model/help.ts';
import type { Step, Unit } from '../../model/types.ts';
import type { HelmfileRelease } from '../../render/helmfile/types.ts';
import { type AdvisedOrder, advisedOrderOf, mutualAdvice } from '../../rules/advised-order.ts';
import type { Advice, Situation, Voice } from '../../rules/situation.ts';
import { helmVoice, ownChartAdvice } from '../helm/install/voice.ts';
import { type HelmfileUnit, isHelmfileUnit, needOn } from './unit.ts';

export const helmfileVoice: Voice = {
  verb: 'install',
  clusterError: helmVoice.clusterError,
  advise(situation) {
    const { unit, provider, reason, fault } = situation;
    if (!isHelmfileUnit(unit)) return undefined;
    const { name, namespace } = unit.release;
    if (fault.type === 'absent' && reason.type === 'namespace') {
      const own = reason.target.name === namespace;
      return {
        help: own
          ? byEditing({ action: 'set `createNamespace: true`', target: `on release ${name}`, origin: unit.origin })
          : `create namespace ${reason.target.name} in a release that ${name} needs`,
      };
    }
    if (provider?.unit === unit) return ownChartAdvice(situation, `set \`wait: true\` on release ${name}`);
    return isHelmfileUnit(provider?.unit) ? orderAdvice(situation, unit, provider.unit) : undefined;
  },
};

function orderAdvice(situation: Situation, unit: HelmfileUnit, provider: HelmfileUnit): Advice {
  const step = situation.provider;
  const [user, other] = [unit.release.name, provider.release.name];
  // Pods start, and operators register their APIs, after Helm has returned.
  const wait = step?.background && !provider.release.wait ? `set \`wait: true\` on release ${other}` : undefined;
  const reversed = provider.group > unit.group ? needsLeadingTo(unit, provider) : [];
  if (!canFollow(situation, unit, provider, reversed, !!wait)) return mutualAdvice(situation);
  if (provider.state !== unit.state) {
    return {
      cause: `Release ${other} is in ${provider.state.path}. Entries of \`helmfiles\` run in list order, before the releases beside them; the files of a folder run at once.`,
      help: inSteps(
        `list ${provider.state.path} under \`helmfiles\` so that it ends before ${unit.state.path} starts`,
        wait,
      ),
    };
  }
  if (provider.group < unit.group) {
    if (wait)
      return {
        cause: `Release ${other} comes first, but without \`wait\` it ends as soon as its objects exist.`,
        help: wait,
      };
    return {
      cause: `Release ${other} can end before its operator has provided this.`,
      help: `add a postsync hook to release ${other} that runs \`kubectl wait\` for it`,
    };
  }
  const names = reversed.map(({ name }) => name);
  const action = `add \`needs: [${needOn(provider.release, unit.release)}]\``;
  return {
    cause:
      provider.group === unit.group
        ? 'Both are in one group, whose releases start at once whatever their order in the file.'
        : `Release ${user} is in group ${unit.group + 1} and ${other} in group ${provider.group + 1}. A failure cancels all later groups, on every run.`,
    help: byEditing(
      { action, target: `to release ${user}`, origin: unit.origin },
      reversed.length > 0 && `remove ${other}'s need for ${listed(names, names.length)}`,
      wait,
    ),
  };
}

const needsOf = ({ state, release }: Pick<HelmfileUnit, 'state' | 'release'>): HelmfileRelease[] =>
  state.releases.filter(({ id }) => release.needs.some((need) => need.id === id));

/** The releases in the `needs` of `provider` through which it comes after `unit`. */
function needsLeadingTo(unit: HelmfileUnit, provider: HelmfileUnit): HelmfileRelease[] {
  const { state } = provider;
  return needsOf(provider).filter((first) =>
    reachableFrom([first], (release) => needsOf({ state, release })).has(unit.release),
  );
}

const ordersWithNeeds = new WeakSet<AdvisedOrder>();

/** Whether `unit` can come after `provider`, once that no longer needs `reversed`. Groups only follow from `needs`. */
function canFollow(
  situation: Situation,
  unit: HelmfileUnit,
  provider: HelmfileUnit,
  reversed: readonly HelmfileRelease[],
  waits: boolean,
): boolean {
  const order = advisedOrderOf(situation);
  const units = situation.model.units.filter(isHelmfileUnit);
  const startsOf = (some: readonly Unit[]): Step[] => some.flatMap((each) => order.stepsOf(each).slice(0, 1));
  const endsOf = (releases: readonly HelmfileRelease[]): Fact[] =>
    units.flatMap((each) => (releases.includes(each.release) && order.stepsOf(each).at(-1)?.done) || []);
  if (!ordersWithNeeds.has(order))
    for (const each of units) order.add({ steps: startsOf([each]), facts: endsOf(needsOf(each)) });
  ordersWithNeeds.add(order);

  const isApart = provider.state !== unit.state;
  const steps = startsOf(isApart ? units.filter(({ state }) => state === unit.state) : [unit]);
  const facts = endsOf(isApart ? provider.state.releases : [provider.release]);
  const removed = endsOf(reversed);
  return order.admits(
    [{ steps, facts: waits ? [...facts, ...order.readinessOf(provider)] : facts }],
    (step, { fact }) => !!step.unit.isGroup || (step.unit === provider && removed.includes(fact)),
  );
}
