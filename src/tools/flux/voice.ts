import { listed } from '../../base/words.ts';
import { configNameOf, describe, type Manifest, type ObjectRef, refOf } from '../../kube/object.ts';
import { noMatchesFor } from '../../kube/schema/server-error.ts';
import { byEditing, either, type Help, inSteps } from '../../model/help.ts';
import { declaring } from '../../model/preinstalled.ts';
import type { Step, Unit } from '../../model/types.ts';
import { hookEventsOf } from '../../render/chart.ts';
import { mutualAdvice } from '../../rules/advised-order.ts';
import {
  type Advice,
  declarationOf,
  describeCycle,
  guardBeforeMoving,
  healthWaitIn,
  lineageOf,
  makerOf,
  type Situation,
  type Voice,
} from '../../rules/situation.ts';
import { unmappedError } from '../helm/install/voice.ts';
import { nameOf, orderAdvice } from './order-advice.ts';
import { releaseNameOf, releaseNamespaceOf } from './release.ts';
import { kustomizationOf } from './rewrite/units.ts';
import { unresolvedValuesError } from './values.ts';

export const kustomizationVoice: Voice = {
  verb: 'apply',
  clusterError(situation, serverError) {
    const { reason, manifest, model } = situation;
    if (reason.purpose === 'variables')
      return `post build failed for '...': substitute from '${reason.target.kind}/${reason.target.name}' error: ${serverError}`;
    if (!manifest || situation.fault.step.background || !serverError) return waitError(situation) ?? serverError;
    const object = configNameOf(model.inventory.refOf(manifest));
    if (reason.type === 'rights' && reason.purpose) return `${object} dry-run failed (Forbidden): ${serverError}`;
    if (reason.type === 'namespace' || reason.type === 'rights') return `${object} not found: ${serverError}`;
    return `${object} dry-run failed${reason.type === 'webhook' ? ' (InternalError)' : ''}: ${serverError}`;
  },
  advise(situation) {
    const { fault, provider, unit } = situation;
    if (fault.undone) return undoneAdvice(fault, fault.undone.unit);
    if (!provider || fault.link.role === 'wait') return undefined;
    if (fault.type === 'race') return orderAdvice(situation, provider);
    if (fault.type !== 'cycle' || situation.reason.type === 'webhook') return undefined;
    if (lineageOf(provider.unit).includes(unit)) return besideAdvice(situation, provider);
    if (isOfNeedsAlone(fault)) return mutualAdvice(situation);
    const owner = kustomizationOf(provider.unit) ?? provider.unit;
    return {
      cause: describeCycle(fault),
      help: either(
        keepingLayers(situation),
        inSteps(
          `stop ${nameOf(owner)} from waiting for ${nameOf(unit)}`,
          `make ${nameOf(unit)} come after ${nameOf(owner)}`,
        ),
      ),
    };
  },
};

export const releaseVoice: Voice = {
  homeOf: ({ parent }) => parent,
  includeCrds: () => 'set spec.install.crds: Create',
  verb: 'install',
  clusterError(situation, serverError) {
    const { reason, unit, fault, manifest } = situation;
    const { kind, namespace, name } = reason.target;
    if (reason.purpose === 'values') return `${unresolvedValuesError(reason.target)} with key '...': ${serverError}`;
    if (reason.type === 'dependency')
      return isMissing(situation) ? `unable to get '${namespace}/${name}' dependency` : waitError(situation);
    if (reason.type === 'source') return `could not get Source object: ${kind} "${name}" not found`;
    if (fault.link.role === 'wait') return releaseError(unit, inHookPhase(waitError(situation), manifest), manifest);
    if (reason.purpose === 'hook' && fault.type === 'race' && manifest)
      return releaseError(unit, hookTimeout(situation.model.inventory.refOf(manifest)));
    const error = reason.type === 'kind' && manifest ? unmappedError(manifest) : serverError && `... ${serverError}`;
    return releaseError(unit, error, manifest);
  },
  advise(situation) {
    const { fault, provider, unit, reason } = situation;
    if (fault.undone) return undoneAdvice(fault, fault.undone.unit);
    if (fault.link.role === 'wait') return earlyHookAdvice(situation);
    if (!provider) return undefined;
    const endless = byEditing({
      action: 'set spec.install.remediation.retries: -1',
      target: `on ${unit.title}`,
      origin: declarationOf(unit),
    });
    if (provider.unit === unit && reason.purpose === 'hook') {
      return {
        cause: fault.certain
          ? 'helm-controller reads the list of kinds once for an install, before the CRD is created.'
          : 'Even with persistentClient: false, helm-controller waits for a hook with a list of kinds that it reads once, perhaps before the CRD is served.',
        help: "install the CRD from an earlier release, or from the chart's crds/ folder",
      };
    }
    if (provider.unit === unit && reason.type === 'kind') {
      return {
        cause: 'Helm resolves every kind before it creates anything, so the templated CRD is never created.',
        help: either(
          'have the chart keep this CRD in crds/',
          'install the CRD from an earlier release',
          'switch the object off in the values, which deletes it from a cluster that has it',
        ),
      };
    }
    if (provider.unit === unit) {
      return {
        cause:
          'Helm creates the objects of a chart kind by kind, and waits only at the end. With remediation, each failure also uninstalls what the next attempt needs.',
        help: keepingFailedInstall(unit),
      };
    }
    if (fault.type === 'cycle' && isOfNeedsAlone(fault)) return mutualAdvice(situation);
    if (fault.type === 'cycle')
      return {
        cause: describeCycle(fault),
        help: inSteps(
          `stop ${provider.unit.title} from waiting for ${nameOf(unit)}`,
          `make ${nameOf(unit)} come after it`,
        ),
      };
    const { cause, help } = orderAdvice(situation, provider);
    return { cause, help: fault.outcome === 'gives-up' ? either(help, endless) : help };
  },
};

/** Such a cycle has no wait that could be taken out. */
const isOfNeedsAlone = ({ cycle = [] }: Situation['fault']): boolean =>
  cycle.every(({ link: { reason } }) => reason?.type !== 'dependency' && reason?.type !== 'health');

/** Helm names the phase of a hook that it waited for in vain. */
function inHookPhase(error: string | undefined, awaited: Manifest | undefined): string | undefined {
  const events = awaited ? hookEventsOf(awaited) : [];
  const phase = ['pre-install', 'post-install'].find((each) => events.includes(each));
  return error && phase ? `failed ${phase}: ${error}` : error;
}

/** For a pre-install hook that waits on nothing but its own release. */
function earlyHookAdvice({ fault: { cycle }, manifest, unit }: Situation): Advice | undefined {
  const isEarly = manifest && hookEventsOf(manifest).includes('pre-install');
  if (!isEarly || !cycle?.every(({ step }) => step.unit === unit)) return undefined;
  return {
    help: either(
      "in the chart, change the hook's phase from pre-install to post-install",
      'make what it needs a hook with a lower helm.sh/hook-weight',
    ),
  };
}

const hookTimeout = (hook: ObjectRef): string =>
  `failed post-install: timeout waiting for: [${configNameOf(hook)} status: 'Unknown': ${noMatchesFor(hook, 'group')}]`;

const keepingFailedInstall = (release: Unit): Help =>
  byEditing({
    action: 'with Flux 2.7 or later, set spec.install.strategy.name and spec.upgrade.strategy.name to RetryOnFailure',
    target: `on ${release.title}`,
    origin: declarationOf(release),
  });

function undoneAdvice(fault: Situation['fault'], release: Unit): Advice {
  return {
    cause: `${describeCycle(fault)} Each failure uninstalls ${release.title}, so its objects are there only for a moment.`,
    help: keepingFailedInstall(release),
  };
}

/** Flux names the Helm release, which with `targetNamespace` has another name and namespace than its HelmRelease. */
function releaseError({ manifest, charts }: Unit, error?: string, failing?: Manifest): string | undefined {
  if (!manifest || !error) return undefined;
  const { object } = manifest;
  const chart = charts?.[0]?.chart;
  const version = (chart?.from !== 'catalogue' && chart?.version) || '...';
  const isTest = failing && hookEventsOf(failing).includes('test');
  const release = `${releaseNamespaceOf(object)}/${releaseNameOf(object)}${isTest ? '.v1' : ''}`;
  return `Helm ${isTest ? 'test' : 'install'} failed for release ${release} with chart ${chart ? `${chart.name}@${version}` : '...'}: ${error}`;
}

/** A suspended dependency exists, and is never ready. */
const isMissing = ({ fault, model, reason }: Situation): boolean =>
  fault.type === 'absent' && model.inventory.find(reason.target).length === 0;

function waitError(situation: Situation): string | undefined {
  const { reason, fault } = situation;
  const { namespace, name } = reason.target;
  if (reason.type === 'dependency')
    return `dependency '${namespace}/${name}' ${isMissing(situation) ? 'not found' : 'is not ready'}`;
  if (reason.type === 'source') return `${reason.target.kind}.source.toolkit.fluxcd.io "${name}" not found`;
  if (fault.link.role !== 'wait') return undefined;
  const awaited = healthWaitIn(fault)?.link.reason?.target;
  const [first] = reason.manifests;
  const object = awaited ?? (first && refOf(first.object));
  return (
    object &&
    `timeout waiting for: [${configNameOf(object)} status: '${awaited && fault.type === 'absent' ? 'NotFound' : 'InProgress'}']`
  );
}

/** The provider is applied by the very unit that needs it. */
function besideAdvice(situation: Situation, provider: Step): Advice {
  const { reason, unit, manifest } = situation;
  const { kind, name } = reason.target;
  if (!manifest) {
    return {
      cause: `Flux reads ${kind} ${name} while it builds, before it applies anything.`,
      help: unit.parent
        ? inSteps(
            guardBeforeMoving(situation, unit, `${kind} ${name}`),
            `move ${kind} ${name} to a Kustomization that ${nameOf(unit)} depends on`,
          )
        : inSteps(`create ${kind} ${name} before Flux starts`, declaring('objects', configNameOf(reason.target))),
    };
  }
  const maker = makerOf(situation, provider);
  const child = lineageOf(provider.unit).find(({ parent }) => parent === unit);
  const blocked = child?.title ?? (provider.background ? maker : describe(reason.target));
  const lost = child && child !== provider.unit ? `${blocked}, which leads to ${maker},` : blocked;
  const cause =
    reason.type === 'namespace' && child?.manifest && reason.manifests.includes(child.manifest)
      ? `${blocked} lives in the namespace that it ${situation.fault.assumed ? 'may' : 'would'} create, so it is rejected before it can run. A running cluster hides this.`
      : `Flux dry-runs a whole stage before it creates any of it. The ${manifest.object.kind} is rejected, so ${lost} is never created. Retries cannot help, and a running cluster hides this.`;
  if (reason.type === 'namespace') {
    return {
      cause,
      help: `add a Namespace ${name} to ${nameOf(unit)} itself: Flux creates Namespaces in an earlier stage`,
    };
  }
  if (unit.type === 'flux-resource-set')
    return { cause, help: `move the ${kindsThatNeed(situation)} to a later step of this ResourceSet` };
  const order = unit.parent
    ? [`add \`dependsOn: [{name: ${nameOf(unit)}}]\` to the new Kustomization`, `set \`wait: true\` on ${nameOf(unit)}`]
    : [`make the new Kustomization wait until ${child?.title ?? maker} is ready`];
  return { cause, help: inSteps(...movingOut(situation), ...order) };
}

/** Layers are usually in the order that their owner wants, so a change to one object is the smaller one. */
function keepingLayers(situation: Situation): Help | false {
  const { reason, unit } = situation;
  if (unit.type === 'flux-resource-set') return false;
  if (reason.type === 'kind') return inSteps(...movingOut(situation));
  const copy = `declare Namespace ${reason.target.name} in ${nameOf(unit)} too, with the same labels and annotations`;
  return reason.type === 'namespace' && copy;
}

const kindsThatNeed = ({ reason }: Situation): string => listed(reason.manifests.map(({ object }) => object.kind));

/** The steps that take the objects with the need out of their Kustomization. */
function movingOut(situation: Situation): string[] {
  const moved = kindsThatNeed(situation);
  const areSeveral = situation.reason.manifests.length > 1;
  return [
    guardBeforeMoving(situation, situation.unit, areSeveral ? 'each object that moves' : `the ${moved}`),
    `move the ${moved} ${areSeveral ? 'objects to a Kustomization of their own' : 'to its own Kustomization'}`,
  ];
}
