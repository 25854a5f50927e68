// What Terraform destroys, replaces and keeps when its configuration changes.

import { keyOf, refOf } from '../../kube/object.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Help } from '../../model/help.ts';
import { inSteps } from '../../model/help.ts';
import type { Unit } from '../../model/types.ts';
import { hasPlaceholder, shellQuoted } from '../../render/placeholders.ts';
import { isAtOrIn, lifecycleFlagOf, movedAddress, withoutKeys } from '../../render/terraform/addresses.ts';
import type { TerraformConfiguration } from '../../render/terraform/types.ts';
import type { Lifecycle, Removal } from '../../rules/running/lifecycle.ts';
import { releaseLifecycle } from '../helm/install/lifecycle.ts';
import type { TerraformPlan, TerraformUnit } from './unit.ts';
import { isOn, isTerraformPlan, isTerraformUnit } from './unit.ts';

export function terraformLifecycle(unit: Unit): Lifecycle {
  if (!isTerraformUnit(unit)) return {};
  const gone = {
    renamedIn: (model: ClusterModel) => renamedIn(unit, model),
    removalIn: (model: ClusterModel) => removalIn(unit, model),
  };
  if (unit.release) {
    const whyReplacedBy = (successor: Unit): string | undefined => whyReplaced(unit, successor);
    return { ...releaseLifecycle(unit, { values: unit.release.values, whyReplacedBy }), ...gone };
  }
  // The provider reads `apply_only` from the state, so the earlier revision decides.
  const { type, values } = unit.resource;
  const isAppliedOnly = type === 'kubectl_manifest' && isOn(values.apply_only);
  // A change of name replaces the object, unless `prevent_destroy` makes the plan fail.
  return { ...gone, prunes: true, cascades: true, refusesToPrune: isProtected(unit), spares: () => isAppliedOnly };
}

const isProtected = ({ resource }: TerraformUnit): boolean => !!lifecycleFlagOf(resource.block, 'prevent_destroy');

function whyReplaced(unit: TerraformUnit, successor: Unit): string | undefined {
  if (!isTerraformUnit(successor) || isProtected(successor)) return undefined;
  const names = [unit, successor].map(({ release }) => `${release?.namespace}/${release?.name}`);
  return names[0] === names[1] || names.some(hasPlaceholder)
    ? undefined
    : `Terraform uninstalls ${unit.resource.address} when its name or namespace changes.`;
}

/** The same root module in a later revision. */
const planIn = ({ units }: ClusterModel, { plan }: TerraformUnit): TerraformPlan | undefined =>
  units.filter(isTerraformPlan).find(({ state }) => state === plan.state);

const resourcesOf = ({ units }: ClusterModel, plan: TerraformPlan): TerraformUnit[] =>
  units.filter(isTerraformUnit).filter((unit) => unit.plan === plan);

/** The address that the state gives the resource under a later configuration. */
function nextAddress({ resource, plan }: TerraformUnit, { moves, resources }: TerraformConfiguration): string {
  const moved = movedAddress(resource.address, moves);
  // Terraform moves nothing to an address that is in use.
  const isTaken = plan.configuration.resources.some(({ address }) => address === moved);
  if (isTaken && moved !== resource.address) return resource.address;
  // A resource that gets or loses `count` keeps its first instance.
  const twin = moved.endsWith('[0]') ? moved.slice(0, -'[0]'.length) : `${moved}[0]`;
  return resources.some(({ address }) => address === twin) ? twin : moved;
}

function renamedIn(unit: TerraformUnit, model: ClusterModel): Unit | undefined {
  const plan = planIn(model, unit);
  if (!plan) return undefined;
  const address = nextAddress(unit, plan.configuration);
  const moved = resourcesOf(model, plan).find(({ resource }) => resource.address === address);
  // A release that Terraform forgets is still there for another resource to import.
  return moved ?? (unit.release && !removalIn(unit, model) ? heirOf(unit, resourcesOf(model, plan)) : undefined);
}

/** The resource that now has the same release or object. */
function heirOf(unit: TerraformUnit, resources: readonly TerraformUnit[]): TerraformUnit | undefined {
  const contentOf = ({ ref, manifests }: Unit): string =>
    (ref ? [ref] : manifests.map(({ object }) => refOf(object))).map(keyOf).join();
  const content = contentOf(unit);
  return content ? resources.find((other) => contentOf(other) === content) : undefined;
}

function removalIn(unit: TerraformUnit, model: ClusterModel): Removal | undefined {
  const plan = planIn(model, unit);
  if (!plan) return undefined;
  const { resources, blocks, removals } = plan.configuration;
  const address = nextAddress(unit, plan.configuration);
  const block = blocks.get(withoutKeys(address));
  const removed = removals.find(({ from }) => isAtOrIn(withoutKeys(address), from));
  const isKept = removed?.destroys === false || (block && lifecycleFlagOf(block, 'prevent_destroy'));
  if (isKept || resources.some((each) => each.address === address)) return undefined;
  const own = unit.resource.address;
  const unprotected = isProtected(unit) ? ' `prevent_destroy` holds only while it is in the configuration.' : '';
  return {
    why: `Terraform destroys ${own}, which the configuration no longer has.${unprotected}`,
    doubt:
      removed && removed.destroys === undefined
        ? 'its `removed` block does not set `destroy`, and OpenTofu then keeps it'
        : doubtAboutAbsence(address, plan.configuration),
    help: keeping(unit, heirOf(unit, resourcesOf(model, plan)), !block),
  };
}

/** Why a configuration that seems to lack an address may have it after all. */
function doubtAboutAbsence(address: string, { resources, unread }: TerraformConfiguration): string | undefined {
  if (unread[0]) return `${unread[0].origin.file.path} could not be read, and may still have it`;
  const block = withoutKeys(address);
  const withoutFirstKeys = (text: string): string => text.replaceAll('[0]', '');
  for (const other of resources) {
    if (!isAtOrIn(block, withoutKeys(other.address))) continue;
    if (other.mode === 'module') return `${other.address} is not in the repository, and may still have it`;
    if (other.doubt || hasPlaceholder(other.address)) return other.doubt ?? `the keys of ${block} cannot be worked out`;
    if (withoutFirstKeys(other.address) === withoutFirstKeys(address))
      return `OpenTofu takes it to have moved to ${other.address}`;
  }
  return undefined;
}

/** A release that nothing takes over is better guarded object by object. */
function keeping(unit: TerraformUnit, heir: TerraformUnit | undefined, isBlockGone: boolean): Help | undefined {
  const { address, type } = unit.resource;
  if (heir?.resource.type === type)
    return `in this same change, add a \`moved\` block with \`from = ${address}\` and \`to = ${heir.resource.address}\``;
  if (unit.release) return undefined;
  // A `removed` block names no single instance.
  const forget = isBlockGone
    ? `in this same change, add a \`removed\` block with \`from = ${withoutKeys(address)}\` and \`lifecycle { destroy = false }\``
    : `before the next apply, take it out of the state with \`state rm ${shellQuoted(address)}\``;
  return inSteps(forget, heir && `import the object as ${heir.resource.address}`);
}
