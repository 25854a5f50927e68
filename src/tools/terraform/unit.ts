import type { Unit } from '../../model/types.ts';
import type { AppliedRelease } from '../../render/applied-sources.ts';
import { blockApartFrom, modulesIn } from '../../render/terraform/addresses.ts';
import type { TerraformConfiguration, TerraformResource } from '../../render/terraform/types.ts';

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

export const releaseWaits = ({ values }: TerraformResource): boolean =>
  String(values.wait) !== 'false' || String(values.atomic) === 'true';

/** How the `depends_on` of `user` names `provider`. Undefined where that lies outside the module of `user`. */
export function dependencyOn(provider: TerraformResource, user: TerraformResource): string | undefined {
  const scope = modulesIn(user.address);
  return provider.address.startsWith(scope)
    ? blockApartFrom(provider.address, user.address).slice(scope.length)
    : undefined;
}
