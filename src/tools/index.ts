import type { Unit } from '../model/types.ts';
import type { EngineName } from '../repo/config.ts';
import type { Lifecycle } from '../rules/running/lifecycle.ts';
import type { DeliveryOf } from '../rules/schemas/delivery.ts';
import type { Voice } from '../rules/situation.ts';
import { argocd } from './argocd/index.ts';
import { flux } from './flux/index.ts';
import { helm } from './helm/index.ts';
import { helmfile } from './helmfile/index.ts';
import { kubectl } from './kubectl/index.ts';
import { terraform } from './terraform/index.ts';
import type { Tool, UnitType } from './tool.ts';

export const TOOLS: readonly Tool[] = [flux, argocd, helmfile, helm, terraform, kubectl];

export const toolNamed = (name: EngineName): Tool => TOOLS.find((tool) => tool.name === name) as Tool;

const UNIT_TYPES = new Map(TOOLS.flatMap(({ unitTypes }) => Object.entries(unitTypes)));

/** For what no tool runs, such as what is there from the start. */
const PLAIN: UnitType = {
  voice: { verb: 'apply', clusterError: (_, serverError) => serverError },
  lifecycle: () => ({}),
};

const typeOf = ({ type }: Unit): UnitType => UNIT_TYPES.get(type) ?? PLAIN;

export const voiceOf = (unit: Unit): Voice => typeOf(unit).voice;
export const lifecycleOf = (unit: Unit): Lifecycle => typeOf(unit).lifecycle(unit);
export const deliveryOf: DeliveryOf = (unit, manifest) => typeOf(unit).delivery?.(unit, manifest);

export const toolOf = ({ type }: Unit): Tool | undefined => TOOLS.find(({ unitTypes }) => type in unitTypes);
