import type { Unit } from '../../model/types.ts';
import type { AppliedRelease } from '../../render/applied-sources.ts';
import { blockApartFrom, modulesIn } from '../../render/terraform/addresses.ts';
import type { TerraformConfiguration, TerraformResource } from '../../render/terraform/types.ts';
import type { Json } from '../../repo/json.ts';

/** The plan of one root module. */
export interface TerraformPlan extends Unit {
  readonly type: 'terraform-plan';
  /** Tells apart the root modules of one cluster, in any revision: the folder, or nothing for the cluster's entry. */
  readonly state: string;
  readonly configuration: TerraformConfiguration;
}

export const isTerraformPlan = (unit: Unit): unit is TerraformPlan => unit.type === 'terraform-plan';

/** One instance of a resource. Terraform tries it by itself, once all that it depends on has succeeded. */
export interface TerraformUnit extends Unit {
  readonly type: 'terraform-resource';
  readonly resource: TerraformResource;
  readonly plan: TerraformPlan;
  /** Set for a `helm_release`. */
  readonly release?: AppliedRelease;
}

export const isTerraformUnit = (unit: Unit | undefined): unit is TerraformUnit => unit?.type === 'terraform-resource';

/** The `purpose` of a kind that is looked up while Terraform plans. */
export const PLANNING = 'planning';

/** Terraform takes a bool as text too. A value that we cannot work out is neither on nor off. */
export const isOn = (value: Json | undefined): boolean => String(value) === 'true';
export const isOff = (value: Json | undefined): boolean => String(value) === 'false';

export const releaseWaits = ({ values }: TerraformResource): boolean => !isOff(values.wait) || isOn(values.atomic);

/** How the `depends_on` of `user` names `provider`. Undefined where that lies outside the module of `user`. */
export function dependencyOn(provider: TerraformResource, user: TerraformResource): string | undefined {
  const scope = modulesIn(user.address);
  return provider.address.startsWith(scope)
    ? blockApartFrom(provider.address, user.address).slice(scope.length)
    : undefined;
}
