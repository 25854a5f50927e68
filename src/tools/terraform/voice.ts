import { noMatchesFor } from '../../kube/schema/server-error.ts';
import { either, inSteps } from '../../model/help.ts';
import type { Step } from '../../model/types.ts';
import { shellQuoted } from '../../render/placeholders.ts';
import { blockApartFrom, isAtOrIn } from '../../render/terraform/addresses.ts';
import type { Dropped } from '../../rules/advised-order.ts';
import { advisedOrderOf, mutualAdvice } from '../../rules/advised-order.ts';
import type { Advice, Situation, Voice } from '../../rules/situation.ts';
import { helmVoice, ownChartAdvice } from '../helm/install/voice.ts';
import type { TerraformUnit } from './unit.ts';
import { dependencyOn, isTerraformUnit, PLANNING, releaseWaits } from './unit.ts';

export const terraformVoice: Voice = {
  verb: 'apply',
  includeCrds: () => 'remove `skip_crds = true` from this release',
  clusterError(situation, serverError) {
    const { unit, reason } = situation;
    if (!isTerraformUnit(unit) || unit.release) return helmVoice.clusterError(situation, serverError);
    const { apiVersion, kind } = reason.target;
    if (reason.purpose === PLANNING)
      return `API did not recognize GroupVersionKind from manifest (CRD may not be installed): ${noMatchesFor({ apiVersion, kind }, 'group')}`;
    return reason.type === 'kind' && unit.resource.type === 'kubectl_manifest'
      ? `resource [${apiVersion}/${kind}] isn't valid for cluster, check the APIVersion and Kind fields are valid`
      : serverError;
  },
  advise(situation) {
    const { unit, provider, reason, fault } = situation;
    if (!isTerraformUnit(unit)) return undefined;
    if (fault.type === 'absent') {
      if (reason.type !== 'namespace') return undefined;
      return {
        help:
          reason.target.name === unit.release?.namespace
            ? `set \`create_namespace = true\` on ${unit.resource.address}`
            : inSteps(
                `add a kubernetes_namespace_v1 for ${reason.target.name}`,
                `name it in the \`depends_on\` of ${unit.resource.address}`,
              ),
      };
    }
    if (reason.purpose === PLANNING) return planningAdvice(situation);
    if (provider?.unit === unit) return ownChartAdvice(situation, 'leave `wait` on');
    return isTerraformUnit(provider?.unit) ? orderAdvice(situation, unit, provider.unit) : undefined;
  },
};

function planningAdvice({ fault }: Situation): Advice {
  const provider = fault.providers.map(({ unit }) => unit).find(isTerraformUnit);
  const first = provider && `apply with \`-target=${shellQuoted(provider.resource.address)}\` first`;
  return {
    cause:
      'kubernetes_manifest looks its kind up while Terraform plans. The plan fails before anything is created, so `depends_on` does not help.',
    help: either(
      first,
      inSteps(
        'on a running cluster, take the resource out of the state with `state rm`, or Terraform deletes the object',
        'make it a kubectl_manifest, which looks nothing up while planning',
      ),
    ),
  };
}

function orderAdvice(situation: Situation, unit: TerraformUnit, provider: TerraformUnit): Advice {
  const { fault, provider: step } = situation;
  const { resource } = unit;
  const needsWait = !!step?.background && !!provider.release && !releaseWaits(provider.resource);
  if (!canFollow(situation, unit, provider, needsWait)) return mutualAdvice(situation);
  const other = provider.resource.address;
  const dependency = dependencyOn(provider.resource, resource);
  const order = dependency
    ? `add \`${dependency}\` to the \`depends_on\` of ${resource.address}`
    : `make the module that holds ${resource.address} depend on ${other}`;
  if (fault.cycle)
    return {
      cause: `${other} comes after ${resource.address}, by a reference or \`depends_on\`.`,
      help: inSteps('take that dependency out', order),
    };
  if (needsWait)
    return {
      cause: `With \`wait = false\`, ${other} ends as soon as its objects exist.`,
      help: inSteps(`set \`wait = true\` on ${other}`, `${order}, unless it is there`),
    };
  return {
    cause: 'Terraform creates resources side by side, unless one refers to the other or depends on it.',
    help: order,
  };
}

/** `depends_on` orders whole blocks: every instance of a resource, and all that is in a module. */
function canFollow(situation: Situation, unit: TerraformUnit, provider: TerraformUnit, waits: boolean): boolean {
  const order = advisedOrderOf(situation);
  const units = situation.model.units.filter(isTerraformUnit).filter(({ plan }) => plan === unit.plan);
  const stepsIn = (block: string): Step[] =>
    units
      .filter(({ resource }) => isAtOrIn(resource.address, block))
      .flatMap((each) => order.stepsOf(each))
      .filter(({ links }) => links.every(({ reason }) => reason?.purpose !== PLANNING));
  const [own, other] = [unit, provider].map(({ resource }) => resource.address) as [string, string];
  const facts = [
    ...stepsIn(blockApartFrom(other, own)).map(({ done }) => done),
    ...(waits ? order.readinessOf(provider) : []),
  ];
  // The advice on a cycle is to take out the dependency that it runs through.
  const isOnCycle: Dropped = (step, link) =>
    !!link.inherent &&
    !!situation.fault.cycle?.some((hop) => hop.step.unit === step.unit && hop.link.fact === link.fact) &&
    situation.solution.providersOf(link.fact).some((each) => each.unit !== step.unit);
  return order.admits([{ steps: stepsIn(blockApartFrom(own, other)), facts }], isOnCycle);
}
