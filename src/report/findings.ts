// The findings of `check` as text. Errors get code frames, the rest a few lines for each remedy.

import { groupBy } from '../base/collections.ts';
import { firstFew, numeral } from '../base/words.ts';
import type { CheckResult, Finding, RemedyResult } from '../check/result.ts';
import { isChangeRule } from '../rules/index.ts';
import type { Severity } from '../rules/severity.ts';
import { diagnostic, headingLine, helpLines, remarker, type TextOptions } from './diagnostic.ts';
import { countOf, type EditPlace, type Group, groupsOf, headlineOf, inTurns } from './groups.ts';
import { printable, wrapped } from './style.ts';
import { columnAt, inBrackets } from './words.ts';

/** Groups are shown whole until they have taken `lines`. Then `more` get only their message and place. */
const ROOM: Record<Severity, { lines: number; more: number }> = {
  error: { lines: 60, more: 8 },
  warning: { lines: 20, more: 5 },
  note: { lines: 1, more: 2 },
};
const MOST_PLACES = 8;
/** Of places, and of steps. */
const MOST_FOR_NOTE = 3;

export function findingSections({ findings, clusters }: CheckResult, options: TextOptions): string[] {
  const framed = (finding: Finding): string => diagnostic(finding, options, clusters.length > 1);
  if (options.verbose) return findings.map(framed);
  const all = groupsOf(findings);
  const whole = (group: Group): string => {
    const [first] = group.findings;
    if (first.severity !== 'error') {
      const remark = remarker(options, 2);
      return [
        headingOf(group, options),
        // The worst finding of a report is always explained.
        ...remark('cause', group === all[0] && first.cause),
        ...remark('unsure', first.doubt),
        ...helpOf(group, options),
      ].join('\n');
    }
    if (!group.edit) return framed(first);
    return [framed({ ...first, message: headlineOf(group), remedies: [] }), ...helpOf(group, options)].join('\n');
  };
  return [...groupBy(all, (group) => group.findings[0].severity)].flatMap(([severity, groups]) => {
    const { lines, more } = ROOM[severity];
    const texts = new Map<Group, string>();
    let used = 0;
    for (const group of inTurns(groups)) {
      // What a change does to a running cluster may cost data, so the steps against that are always shown.
      if (used >= lines && !isChangeRule(group.findings[0].rule)) continue;
      const text = whole(group);
      texts.set(group, text);
      used += text.split('\n').length;
    }
    const others = inTurns(groups).filter((group) => !texts.has(group));
    const rest = others.slice(more);
    const short = others.slice(0, more).map((group) => headingOf(group, options));
    if (rest.length > 0) short.push(wrapped(countOf(rest), options.width, 2));
    if (short.length > 0) short.push(`--verbose shows each ${severity} with its cause and help.`);
    return [...groups.flatMap((group) => texts.get(group) ?? []), short.join('\n')];
  });
}

function headingOf(group: Group, options: TextOptions): string {
  const [first] = group.findings;
  return [
    headingLine(first, `: ${headlineOf(group)}`, options),
    ` ${options.paint('blue', '-->')} ${printable(columnAt(first.location))}`,
  ].join('\n');
}

/** A note may have steps for each of many units. */
function shortened({ steps }: RemedyResult): RemedyResult {
  const [shown, { length }] = firstFew(steps, MOST_FOR_NOTE);
  return { steps: length > 0 ? [...shown, `${length} more steps; --verbose shows them`] : shown };
}

function helpOf({ findings: [first], edit }: Group, options: TextOptions): string[] {
  if (!edit) return helpLines(first.severity === 'note' ? first.remedies.map(shortened) : first.remedies, options, 2);
  const { action, further, places } = edit;
  const settling = (some: readonly EditPlace[]): string =>
    places.some(({ findings }) => findings.length > 1)
      ? `: settles ${numeral(new Set(some.flatMap(({ findings }) => findings)).size)}`
      : '';
  const most = first.severity === 'note' ? MOST_FOR_NOTE : MOST_PLACES;
  const [shown, rest] = firstFew(places, most);
  const items = [
    ...shown.map((place) => place.target + inBrackets(place.location) + settling([place])),
    ...(rest.length > 0 ? [`in ${numeral(rest.length)} more places, which --verbose shows${settling(rest)}`] : []),
  ];
  const steps = [
    places.length > 1 ? `in each of the ${numeral(places.length)} places below, ${action}` : `${action} ${items[0]}`,
    ...further,
  ];
  const list = places.length > 1 ? items.map((item) => `    - ${wrapped(item, options.width, 6)}`) : [];
  return [...helpLines([{ steps }], options, 2), ...list];
}
