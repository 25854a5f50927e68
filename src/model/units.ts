// Questions that every layer asks about units.

import { groupBy } from '../base/collections.ts';
import type { ObjectRef } from '../kube/object.ts';
import type { RenderedChart } from '../render/chart.ts';
import type { Step, Unit } from './types.ts';

/** One of the repository's tools applies it, so it is not there beforehand. */
export const isRunByTool = ({ type }: Unit): boolean => type !== 'given';

/** The repository applies it, and results count and name it. */
export const isOwnUnit = (unit: Unit): boolean => isRunByTool(unit) && !unit.isGroup;

/** The repository applies it, and has not suspended it. */
export const isActive = (unit: Unit): boolean => isRunByTool(unit) && !unit.suspended;

/** The repository applies it, and it has at least one object. */
export const hasOwnObjects = (unit: Unit): boolean => isRunByTool(unit) && unit.manifests.length > 0;

/** The objects that declare these units, for those that have one. */
export const refsOfUnits = (...units: readonly (Unit | undefined)[]): ObjectRef[] =>
  units.flatMap((unit) => unit?.ref ?? []);

export const chartsOf = (units: readonly Unit[]): RenderedChart[] =>
  units.flatMap(({ charts = [] }) => charts.map(({ chart }) => chart));

/** The catalogue's outline stands in for one of its charts. */
export const hasCatalogueChart = (unit: Unit | undefined): boolean =>
  !!unit?.charts?.some(({ chart }) => chart.from === 'catalogue');

/** The steps that each unit's tool runs, in order, without the cluster's own work. */
export function stepsByUnit<S extends Step>(steps: readonly S[]): Map<Unit, S[]> {
  return groupBy(
    steps.filter(({ background }) => !background),
    ({ unit }) => unit,
  );
}
