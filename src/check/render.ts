import { UsageError } from '../base/errors.ts';
import { didYouMean } from '../base/suggest.ts';
import { listed } from '../base/words.ts';
import { inexactFieldOf } from '../kube/numbers.ts';
import { configNamesOf, describe, refOf } from '../kube/object.ts';
import { holdsMarker, withVariablesNamed } from '../kube/opaque.ts';
import { unseenIn } from '../model/blind-spots.ts';
import { worded } from '../model/claim.ts';
import type { Defect, Unit } from '../model/types.ts';
import { isActive } from '../model/units.ts';
import { isOutline } from '../render/chart.ts';
import { toYaml } from '../repo/yaml.ts';
import { buildError } from '../rules/build-error.ts';
import { wrongPath } from '../rules/wrong-path.ts';
import type { Analysis } from './analyse.ts';

export interface Rendering {
  readonly yaml: string;
  /** What could not be seen. */
  readonly leftOut: readonly string[];
  /** What could not be built. */
  readonly failures: readonly string[];
}

const BUILD_RULES: readonly Defect['rule'][] = [buildError, wrongPath];

/** Everything that one cluster would receive, as a YAML stream; with `only`, what that unit applies. */
export function renderCluster({ clusters }: Analysis, only?: string): Rendering {
  const [cluster, another] = clusters;
  if (!cluster || another) {
    throw new UsageError(
      `there are ${clusters.length} clusters`,
      `name one of: ${clusters.map(({ model }) => model.entry).join(', ')}`,
    );
  }
  const units = cluster.model.units.filter(isActive);
  const chosen = only === undefined ? units : units.filter((unit) => namesOf(unit).includes(only));
  if (only !== undefined && chosen.length === 0)
    throw new UsageError(`no unit is called ${only}`, didYouMean(only, units.flatMap(namesOf)));
  const { steps, unseen, defects } = cluster.model;
  // The catalogue's stand-ins are not what the cluster receives.
  const standIns = chosen.flatMap(({ charts = [] }) => charts).filter(({ chart }) => isOutline(chart));
  const real = chosen.filter(
    ({ inflatesCharts, charts }) => inflatesCharts || !charts?.some((chart) => standIns.includes(chart)),
  );
  const blind = steps.filter(({ unit }) => chosen.includes(unit)).flatMap(unseenIn);
  // What a bootstrap installs is no part of the stream.
  const beforehand = steps.filter(({ unit }) => unit.type === 'given' && units.length > 0).flatMap(unseenIn);
  return {
    yaml: real
      .flatMap(({ title, manifests }) =>
        manifests
          .filter(({ object }) => !inexactFieldOf(object))
          .map(({ object }) => `---\n# ${title.replace(/\p{Cc}/gu, '?')}\n${toYaml(object)}`),
      )
      .join(''),
    leftOut: [
      ...unseen
        .filter(({ what }) => blind.includes(what) || (only === undefined && !beforehand.includes(what)))
        .map(({ what, why }) => `${what} is left out: ${why}`),
      ...standIns.map(({ chart }) => `chart ${chart.name} could not be rendered; only its outline is known`),
      ...real
        .flatMap(({ manifests }) => manifests)
        .flatMap(({ object }) => {
          const path = inexactFieldOf(object);
          return path
            ? [`${describe(refOf(object))} is left out: its number at ${path.join('.')} would be rounded`]
            : [];
        }),
      ...madeUpIn(real),
    ],
    failures: defects
      .filter(({ rule, unit }) => BUILD_RULES.includes(rule) && chosen.includes(unit))
      .map(({ message }) => worded(message)),
  };
}

/** Applied, a placeholder would overwrite the real value, and one in a name would have the real object pruned. */
function madeUpIn(units: readonly Unit[]): string[] {
  const objects = units.flatMap(({ manifests }) => manifests).filter(({ object }) => holdsMarker(object));
  const names = objects.map(({ object }) => withVariablesNamed(describe(refOf(object))));
  return names.length > 0 ? [`placeholders stand for values that cannot be known in ${listed(names, 3)}`] : [];
}

function namesOf({ ref, title }: Unit): string[] {
  if (!ref) return [title];
  return [ref.name, `${ref.namespace}/${ref.name}`, ...configNamesOf(ref), title];
}
