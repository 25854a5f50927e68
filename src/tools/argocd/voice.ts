import { listed } from '../../base/words.ts';
import { servedApis } from '../../kube/crd.ts';
import { describe, groupOf, kindAndName, type Manifest, versionOf } from '../../kube/object.ts';
import type { SharedEdit } from '../../model/help.ts';
import { byEditing, either, inSteps, NOTHING_TO_CHANGE } from '../../model/help.ts';
import type { Step, Unit } from '../../model/types.ts';
import { valueAt } from '../../repo/json.ts';
import { advisedOrderOf, mutualAdvice } from '../../rules/advised-order.ts';
import {
  type Advice,
  declarationOf,
  describeCycle,
  guardBeforeMoving,
  healthWaitIn,
  type Situation,
  type Voice,
} from '../../rules/situation.ts';
import { CREATE_NAMESPACE, destinationNamespaceOf, SKIP_DRY_RUN, SYNC_OPTIONS, syncsWith } from './api.ts';
import { notValid, undiscovered, waitingFor } from './errors.ts';
import { APPLICATION_HEALTH_KEY } from './health-checks.ts';
import { describeWave, isHook, type SyncTask, tasksIn, waveOrder } from './tasks.ts';
import {
  type ArgoUnit,
  childTowards,
  commonAncestor,
  isArgoUnit,
  setOf,
  taskBehind,
  taskOf,
  tasksOnCycle,
} from './unit.ts';
import { since } from './version.ts';
import { admitsAfter, childrenTooEarly, tasksNeeding } from './wave-order.ts';

export const applicationVoice: Voice = {
  verb: 'sync',
  clusterError(situation, serverError) {
    const { fault, reason, unit } = situation;
    if (fault.link.role === 'wait' || fault.step.background) return waitError(situation) ?? serverError;
    if (reason.purpose === 'health') return 'one or more synchronization tasks completed unsuccessfully';
    if (fault.step.heldUpBy) return waitingFor(fault.step.heldUpBy.object);
    if (reason.purpose === 'capabilities' || !serverError) return undefined;
    // The operation wraps an object's message in one of several ways, and the object shows it as it is.
    const error = isLookUp(situation) ? lookUpError(situation) : serverError;
    const hasLimit = unit.attempts > 1 && Number.isFinite(unit.attempts);
    const isSpent = fault.outcome === 'gives-up' && hasLimit && !(isLookUp(situation) && isOld(unit));
    return isSpent ? `${error} ... (retried ${unit.attempts - 1} times).` : error;
  },
  includeCrds(unit, leftOut) {
    if (isArgoUnit(unit) && unit.pluginCommands.includes(leftOut)) return "add --include-crds to the plugin's command";
    return leftOut.path?.at(-1) === 'skipCrds' ? 'remove skipCrds' : 'set includeCRDs: true on this chart';
  },
  advise(situation) {
    const { fault, reason, unit, provider } = situation;
    if (!isArgoUnit(unit)) return undefined;
    if (reason.type === 'namespace' && fault.type === 'absent') return namespaceAdvice(unit, reason.target.name);
    if (!provider) return undefined;
    if (reason.purpose === 'capabilities') return capabilityAdvice(situation);
    if (reason.purpose === 'project')
      return {
        cause: describeCycle(fault),
        help: `apply ${describe(reason.target)} together with the root, or in an earlier wave`,
      };
    if (fault.type === 'cycle') return cycleAdvice(situation, unit, provider);
    return fault.type === 'race' || fault.type === 'late' ? raceAdvice(situation, unit, provider) : undefined;
  },
};

/** The step that looks kinds up writes nothing. */
export function isLookUp({ fault, reason }: Situation): boolean {
  return reason.type === 'kind' && fault.step.applies.length === 0;
}

/** Before 3.5 the operation does not say which kind it missed. Only the object does. */
const isOld = (unit: Unit): boolean => isArgoUnit(unit) && since(unit.version, 305) === false;

function lookUpError({ reason: { target }, manifest, model, fault, unit }: Situation): string {
  if (!isOld(unit)) {
    const hasSiblings =
      fault.type === 'absent' &&
      [...model.inventory.definitions.values()]
        .flat()
        .some(({ definition }) => servedApis(definition).some((api) => api.startsWith(`${target.apiVersion}/`)));
    return notValid(
      hasSiblings ? `${target.kind}.${groupOf(target.apiVersion)} "" not found` : undiscovered(target.apiVersion),
    );
  }
  const kind = `${groupOf(target.apiVersion)}/${target.kind}`;
  const resource = `for requested resource ${manifest?.object.metadata.namespace ?? ''}/${manifest?.object.metadata.name}`;
  const [served] = fault.type === 'absent' ? (model.inventory.definitionOf(target)?.served ?? []) : [];
  const detail = served
    ? `version "${versionOf(target.apiVersion)}" of ${kind} ${resource}. Version "${served}" of ${kind} is installed on the destination cluster.`
    : `${kind} ${resource}. Make sure the "${target.kind}" CRD is installed on the destination cluster.`;
  return `The Kubernetes API could not find ${detail}`;
}

function awaitedIn({ fault }: Situation): { manifest: Manifest; unit: Unit } | undefined {
  const hop = healthWaitIn(fault);
  const manifest = hop?.link.reason?.manifests[0];
  return hop && manifest && { manifest, unit: hop.step.unit };
}

function waitError(situation: Situation): string | undefined {
  const object = (awaitedIn(situation)?.manifest ?? situation.manifest)?.object;
  if (!object) return undefined;
  return isHook(object) ? waitingFor(object, 'completion of hook') : waitingFor(object);
}

/** A generated Application takes its settings from the template of its set. */
function settingOf(unit: Unit, action: string): SharedEdit {
  const set = setOf(unit);
  const target = set ? `in the template of ${set.title}` : `on ${unit.title}`;
  return { action, target, origin: declarationOf(set ?? unit) };
}

function namespaceAdvice(unit: ArgoUnit, name: string): Advice {
  const { manifest, title } = unit;
  if (destinationNamespaceOf(manifest.object) === name)
    return { help: byEditing(settingOf(unit, 'add CreateNamespace=true to spec.syncPolicy.syncOptions')) };
  const note = syncsWith(manifest.object, CREATE_NAMESPACE) ? ', since CreateNamespace makes only the destination' : '';
  return { help: `add a Namespace ${name} to the sources of ${title}${note}` };
}

function capabilityAdvice({ fault, unit }: Situation): Advice {
  const cause = 'The chart leaves the object out until its API is served. Only selfHeal applies it afterwards.';
  return {
    cause,
    help:
      fault.type === 'missed'
        ? byEditing(settingOf(unit, 'set spec.syncPolicy.automated.selfHeal: true'))
        : NOTHING_TO_CHANGE,
  };
}

const nameOf = ({ manifest }: SyncTask): string => kindAndName(manifest.object);
const namesOf = (tasks: readonly SyncTask[]): string => listed(tasks.map(nameOf), tasks.length);

const waveName = ({ phase, wave }: SyncTask): string => describeWave({ phase, number: wave });

function cycleAdvice(situation: Situation, unit: ArgoUnit, provider: Step): Advice {
  const { fault, manifest, reason } = situation;
  const own = isLookUp(situation) && taskBehind(unit, provider);
  if (own && manifest) {
    const kinds = listed(reason.manifests.map(({ object }) => object.kind));
    const isIgnored = syncsWith(unit.manifest.object, SKIP_DRY_RUN) && since(unit.version, 301) !== true;
    return {
      cause: `Argo CD looks up the kinds of all waves before it applies anything, so ${nameOf(own)} is never applied. Waves and retries cannot help, and a running cluster hides this.${isIgnored ? ` Before 3.1 it reads ${SKIP_DRY_RUN} only on the object.` : ''}`,
      help: inSteps(
        `annotate ${reason.manifests.length > 1 ? 'each' : 'the'} ${kinds} with \`${SYNC_OPTIONS}: ${SKIP_DRY_RUN}\``,
        `keep it in a later wave than ${nameOf(own)}`,
      ),
    };
  }
  // Somewhere on the cycle, one Application's wave waits for a later one of its own.
  for (const { owner, tasks } of tasksOnCycle(fault)) {
    const all = tasksIn(owner.waves);
    const sorted = tasks.toSorted((left, right) => all.indexOf(left) - all.indexOf(right));
    const [early, late] = [sorted[0], sorted.at(-1)];
    if (early && late && waveName(early) !== waveName(late)) return waveAdvice(situation, owner, early, late);
  }
  return {
    cause: describeCycle(fault),
    help: inSteps(
      guardBeforeMoving(situation, provider.unit),
      `move what ${unit.title} needs from ${provider.unit.title} to an Application of its own`,
      'make that Application come before both',
    ),
  };
}

/** `early` waits for `late`, which is applied only after it. */
function waveAdvice(situation: Situation, owner: ArgoUnit, early: SyncTask, late: SyncTask): Advice {
  const cause = `${nameOf(early)} is in ${waveName(early)}, and cannot finish without ${nameOf(late)}. That is in ${waveName(late)}${late.phase === 'Sync' && early.phase !== 'Sync' ? ' of the Sync phase' : ''}, which starts only afterwards.`;
  if (early.phase === late.phase) {
    // What `late` needs in turn has to come forward with it.
    const moved = tasksIn(owner.waves).filter(
      (task) => waveOrder(task, early) > 0 && task !== late && tasksNeeding(situation, owner, task).includes(late),
    );
    return { cause, help: `put ${namesOf([late, ...moved])} in the same wave as ${nameOf(early)}, or an earlier one` };
  }
  const hook = early.isHook ? early : late;
  return {
    cause: `${cause} Phases come before waves.`,
    help: inSteps(
      `make ${nameOf(hook)} a Sync hook (\`argocd.argoproj.io/hook: Sync\`)`,
      `put it in a wave that does not come ${hook === early ? `before ${nameOf(late)}` : `after ${nameOf(early)}`}`,
    ),
  };
}

function raceAdvice(situation: Situation, unit: ArgoUnit, provider: Step): Advice {
  const { fault } = situation;
  const retry = valueAt(unit.manifest.object, 'spec', 'syncPolicy', 'retry');
  const noLimit =
    retry && unit.attempts === 1 && valueAt(retry, 'limit') === undefined
      ? ' Its retry block has no limit, which means no retry.'
      : '';
  const order =
    provider.unit === unit ? withinOne(situation, unit, provider) : betweenTwo(situation, unit, provider.unit);
  const holder = fault.step.heldUpBy?.object;
  const earlier = holder && `put it in an earlier wave than ${kindAndName(holder)}`;
  const retrying = Number.isFinite(unit.attempts)
    ? byEditing(settingOf(unit, 'set spec.syncPolicy.retry.limit: -1'), earlier)
    : earlier;
  const help = either(order.help, fault.outcome === 'gives-up' && retrying);
  return { cause: `${order.cause}${noLimit}`, help: help.length > 0 ? help : NOTHING_TO_CHANGE };
}

function withinOne(situation: Situation, unit: ArgoUnit, provider: Step): Partial<Advice> {
  const { manifest, model } = situation;
  const cause = 'Within a wave, Argo CD waits for nothing.';
  const [user, maker] = [taskOf(unit, manifest), taskBehind(unit, provider)];
  if (!manifest || !maker) return { cause };
  if (user && !admitsAfter(situation, unit, user, maker)) return { cause: `${cause} ${deadlockOf(maker, user)}` };
  const later = `put ${describe(model.inventory.refOf(manifest))} in a later wave than ${nameOf(maker)}`;
  return { cause, help: inSteps(later, user && followersOf(situation, unit, user, maker)) };
}

const deadlockOf = (maker: SyncTask, user: SyncTask): string =>
  `${nameOf(maker)} needs ${nameOf(user)} in turn, so a later wave would deadlock.`;

/** What needs `user` would hold its old wave up for ever, once `user` comes after `maker`. */
function followersOf(situation: Situation, owner: ArgoUnit, user: SyncTask, maker: SyncTask): string | undefined {
  const left = tasksNeeding(situation, owner, user).filter((task) => waveOrder(task, maker) <= 0);
  return left.length > 0 ? `put ${namesOf(left)} in no earlier wave than ${nameOf(user)}` : undefined;
}

function betweenTwo(situation: Situation, unit: ArgoUnit, provider: Unit): Partial<Advice> {
  const unordered = `Nothing makes it wait for ${provider.title}.`;
  if (isArgoUnit(provider) && provider.syncedBy === 'person') {
    return {
      cause: `${provider.title} is synced only by hand.`,
      help: byEditing(settingOf(provider, 'set spec.syncPolicy.automated')),
    };
  }
  const parent = commonAncestor(unit, provider);
  const [ours, theirs] = [unit, provider].map((each) => childTowards(parent, each));
  if (!isArgoUnit(parent) || !theirs || theirs.type === 'argocd-application-set') return { cause: unordered };
  if (parent.type === 'argocd-application-set') {
    // A rollout waits for the set's own Applications, and not for those that they generate in turn.
    if (theirs !== provider || !isArgoUnit(provider)) return { cause: unordered };
    const order = advisedOrderOf(situation);
    if (!order.admits([{ steps: order.stepsOf(ours ?? unit).slice(0, 1), facts: [provider.whenHealthy] }]))
      return { cause: mutualAdvice(situation).cause };
    return {
      cause: `${unordered} Generated Applications all start at once, whatever their waves.`,
      help: `order them with a RollingSync strategy on ${parent.title}`,
    };
  }
  return { cause: unordered, ...byWaves(situation, parent, ours, theirs) };
}

/** `ours` and `theirs` are the children of `parent` that lead to the user and the provider. With no `ours`, it applies the user itself. */
function byWaves(situation: Situation, parent: ArgoUnit, ours: Unit | undefined, theirs: Unit): Partial<Advice> {
  const [user, maker] = [taskOf(parent, ours?.manifest ?? situation.manifest), taskOf(parent, theirs.manifest)];
  if (user && maker && !admitsAfter(situation, parent, user, maker)) return { cause: deadlockOf(maker, user) };
  const isLater = !ours || (!!user && !!maker && user.wave > maker.wave);
  const { demands } = parent.applicationHealth;
  const moves = !isLater || (!ours && demands === 'synced');
  const early = demands === 'synced' ? [] : childrenTooEarly(situation).filter((task) => !moves || task !== user);
  const steps = [
    moves && `put ${ours?.title ?? 'the object'} in a later wave than ${theirs.title}`,
    moves && user && maker && followersOf(situation, parent, user, maker),
    early.length > 0 &&
      `put ${namesOf(early)} in no earlier wave than what ${early.length > 1 ? 'they need' : 'it needs'}`,
    demands !== 'synced' && `give argocd-cm a ${APPLICATION_HEALTH_KEY} that demands a finished sync and Healthy`,
  ];
  const why =
    demands === 'nothing'
      ? 'A wave does not wait for a child Application, which has no health check.'
      : 'The health check of Applications does not demand Synced, so a child can read Healthy before it is applied.';
  return { ...(isLater && demands !== 'synced' && { cause: why }), help: inSteps(...steps) };
}
