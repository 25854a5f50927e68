import { isDeepStrictEqual } from 'node:util';
import { crdProposals, inHelmCharts } from '../../../edit/left-out-crds.ts';
import { decline, type Edit, type EditSet, type Repair } from '../../../edit/repair.ts';
import { type FieldPath, isObject, listAt, objectAt, textAt } from '../../../repo/json.ts';
import type { Origin } from '../../../repo/source-file.ts';
import { contentOrigin, sourcePathsOf, sourcesOf } from '../api.ts';
import { type ArgoUnit, isArgoUnit } from '../unit.ts';
import { applicationChange } from './fields.ts';
import { settingIntents, valueThrough } from './settings.ts';

const FLAG = '--include-crds';

export const applicationCrds: Repair = (problem, context) =>
  crdProposals(problem, context, { owns: isArgoUnit, folder, value });

function folder(unit: ArgoUnit, leftOut: Origin, chart: Origin | undefined, reason: string): EditSet {
  if (unit.pluginCommands.includes(leftOut)) {
    return {
      reason: `Add ${FLAG} to the plugin's command, because it otherwise leaves out the crds/ folder of every chart.`,
      edits: [commandEdit(leftOut)],
      intents: [...settingIntents(leftOut, 'argocd-cmp-cm'), { may: 'appear', kind: 'CustomResourceDefinition' }],
    };
  }
  if (chart?.path?.[0] === 'helmCharts') return inHelmCharts(chart, ['includeCRDs'], reason);
  return applicationChange(unit, reason, 'set', [...helmFieldOf(unit, chart), 'skipCrds'], false);
}

/** `command` is the last word of the command, which is the whole script where a shell runs it. */
function commandEdit(command: Origin): Edit {
  const last = valueThrough(command);
  const verb = /^(?![ \t]*#).*[ \t]template(?=\s|$)/m;
  return typeof last === 'string' && verb.test(last)
    ? { type: 'set', at: command, value: last.replace(verb, `$& ${FLAG}`) }
    : { type: 'append', at: { ...command, path: command.path?.slice(0, -1) }, value: FLAG };
}

/** Sets the value where it wins: in `parameters` if it is there, else in `valuesObject` or `values`. */
function value(unit: ArgoUnit, path: FieldPath, chart: Origin | undefined, reason: string): EditSet {
  if (chart?.path?.[0] === 'helmCharts') return inHelmCharts(chart, ['valuesInline', ...path], reason);
  const field = helmFieldOf(unit, chart);
  const helm = objectAt(unit.manifest.object, ...field);
  const parameter = listAt(helm, 'parameters').findLastIndex((each) => textAt(each, 'name') === path.join('.'));
  if (parameter >= 0)
    return applicationChange(unit, reason, 'set', [...field, 'parameters', parameter, 'value'], 'true');
  // A new valuesObject would replace `values`.
  const holder = helm.values && !isObject(helm.valuesObject) ? 'values' : 'valuesObject';
  const change = applicationChange(unit, reason, 'set', [...field, holder, ...path], true);
  const toHolder = ({ field: changed, ...intent }: NonNullable<Edit['intent']>): NonNullable<Edit['intent']> => ({
    ...intent,
    field: changed?.includes(holder) ? changed.slice(0, changed.indexOf(holder) + 1) : changed,
  });
  const intents = [...(change.intents ?? []), ...change.edits.flatMap(({ intent }) => intent ?? [])];
  return { ...change, intents: intents.map(toHolder) };
}

function helmFieldOf({ manifest, title }: ArgoUnit, chart: Origin | undefined): FieldPath {
  const index = sourcesOf(manifest).findIndex((source) => {
    const { file, path } = contentOrigin(source);
    return !source.fields.plugin && file === chart?.file && isDeepStrictEqual(path, chart.path);
  });
  return [...(sourcePathsOf(manifest.object)[index] ?? decline(`the chart is not a Helm source of ${title}`)), 'helm'];
}
