import { groupBy } from '../../base/collections.ts';
import { firstFew, listed, plural } from '../../base/words.ts';
import type { ClusterPlan, Plan, PlanUnit } from '../../explain/plan/types.ts';
import { SEVERITY_COLOURS, type TextOptions } from '../diagnostic.ts';
import { byReason } from '../gaps.ts';
import { groupsOf, headlineOf } from '../groups.ts';
import { printable, wrapped } from '../style.ts';
import { inBrackets, verdictText } from '../words.ts';
import type { ChecklistItem } from './checklist.ts';
import { checklistOf } from './checklist.ts';
import {
  costOf,
  delaySentence,
  raceSentence,
  STATE_MEANINGS,
  spareSentence,
  titleOf,
  UNNEEDED_CAVEAT,
} from './words.ts';

const ITEMS_SHOWN = 12;
const STAGES_SHOWN = 40;
const NAMES_SHOWN = 60;

export function planText({ clusters }: Plan, options: TextOptions): string {
  return `${clusters.map((plan) => clusterText(plan, options)).join('\n\n')}\n`;
}

function clusterText(plan: ClusterPlan, { paint, width, verbose }: TextOptions): string {
  const { entry, tool, engine, verdict, stages, units } = plan;
  /** `text`, wrapped beside a `head` of our own. */
  const line = (head: string, text: string): string => `  ${head}${wrapped(text, width, head.length + 2)}`;
  const some = <Item>(
    items: readonly Item[],
    draw: (item: Item, index: number) => string,
    most = ITEMS_SHOWN,
  ): string[] => {
    const [shown, { length }] = firstFew(items, verbose ? items.length : most);
    return [...shown.map(draw), ...(length > 0 ? [paint('dim', `  ${length} more; --verbose lists them`)] : [])];
  };
  const section = (title: string, lines: readonly string[], remark?: string | false): string =>
    lines.length > 0 ? [paint('bold', title), ...lines, ...(remark ? [line('', remark)] : [])].join('\n') : '';
  const number = (stage?: number): string => `${String(stage ?? '').padStart(String(stages.length).length)}  `;
  const members = (head: string, group: readonly PlanUnit[]): string =>
    [...groupBy(group, ({ kind }) => kind)]
      .map(([kind, same], index) => {
        const shared = same.length > 1 && same.every(({ namespace }) => namespace && namespace === same[0]?.namespace);
        const names = same.map((unit) => nameOf(unit, !shared));
        const shown = verbose || names.length <= NAMES_SHOWN ? names.join(', ') : listed(names, NAMES_SHOWN);
        const text = `${kind}${shared ? ` in ${same[0]?.namespace}` : ''}: ${shown}`;
        return line(index === 0 ? head : ' '.repeat(head.length), text);
      })
      .join('\n');
  const task = ({ title, place, details, commands }: ChecklistItem): string[] => [
    line('  [ ] ', `${title}${inBrackets(place?.location)}`),
    ...details.map((detail) => line('      ', detail)),
    // A command is neither wrapped nor indented past its first line, so that it can be pasted.
    ...commands.map(({ label, text }) => `        ${paint('dim', `${label}:`)} ${text}`),
  ];
  const gaps = (title: string, items: ClusterPlan['unseen']): string =>
    section(
      title,
      some(byReason(items, verbose), (text) => line('- ', text)),
    );
  const idle = units.filter(({ stage }) => stage === undefined);
  const faults = groupsOf(plan.findings.filter(({ severity }) => severity !== 'note')).map((group) => ({
    ...group.findings[0],
    message: headlineOf(group),
  }));
  const costWidth = plan.races.reduce((widest, race) => Math.max(widest, costOf(race).length), 0);

  return [
    [
      `${paint('bold', `cluster ${printable(entry)}`)}: ${verdictText(verdict)}`,
      line('', `${tool ?? engine}, ${plural(units.length, 'unit')} in ${plural(stages.length, 'stage')}`),
    ].join('\n'),
    section(
      'Faults',
      some(faults, ({ severity, message, location }) =>
        line(`${severity}: `, message + inBrackets(location)).replace(
          severity,
          paint(SEVERITY_COLOURS[severity], severity),
        ),
      ),
      '`coldstart check` explains them. The order below is the one without the waits that are at fault.',
    ),
    section(
      'Stages',
      some(
        stages,
        (ids, index) =>
          members(
            number(index + 1),
            ids.flatMap((id) => units[id] ?? []),
          ),
        STAGES_SHOWN,
      ),
      units.some(({ state }) => state === 'blocked') && `* ${STATE_MEANINGS.blocked}`,
    ),
    section('Never run by themselves', idle.length > 0 ? [members('', idle)] : []),
    section(
      'Critical path',
      some(
        plan.criticalPath,
        ({ unit, why }) =>
          line(
            number(units[unit]?.stage),
            why?.startsWith(titleOf(plan, unit)) ? why : [titleOf(plan, unit), why].filter(Boolean).join(': '),
          ),
        STAGES_SHOWN,
      ),
    ),
    section(
      'Races, and what a lost attempt costs',
      some(plan.races, (race) =>
        line(`${costOf(race).padStart(costWidth)}  `, `${titleOf(plan, race.unit)}, ${raceSentence(plan, race)}`),
      ),
      delaySentence(plan),
    ),
    section(
      'dependsOn entries that could go',
      some(plan.spareDependencies, (spare) =>
        line('- ', `${titleOf(plan, spare.unit)} on ${spareSentence(plan, spare)}${inBrackets(spare.place?.location)}`),
      ),
      plan.spareDependencies.some(({ type }) => type === 'unneeded') && UNNEEDED_CAVEAT,
    ),
    // A checklist is never cut short.
    section(
      'Recovery checklist',
      checklistOf(plan).flatMap(({ title, items }) => [line('', title), ...items.flatMap(task)]),
    ),
    gaps('Not seen, and so not in this plan', plan.unseen),
    gaps('Seen in part', plan.approximate),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function nameOf({ namespace, name, state }: PlanUnit, withNamespace: boolean): string {
  const mark = state === 'fails' ? ' (fails)' : state === 'blocked' ? '*' : '';
  return `${namespace && withNamespace ? `${namespace}/` : ''}${name}${mark}`;
}
