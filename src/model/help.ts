// What to do about a finding, as data: reports number the steps, and group the findings that one edit settles.

import { groupBy, uniqueBy } from '../base/collections.ts';
import { listed, numberedInLine } from '../base/words.ts';
import type { Origin } from '../repo/source-file.ts';

/** An edit that many findings may ask for. `action` and `target` together are its instruction. */
export interface SharedEdit {
  /** The same for every place, such as "set `wait: true`". */
  readonly action: string;
  /** Such as "on Deployment shop/web". */
  readonly target: string;
  readonly origin?: Origin;
}

/** One way to settle a finding. */
export interface Remedy {
  /** One instruction each, in the order in which they are safe to follow. */
  readonly steps: readonly string[];
  /** The first step, where it is such an edit: one for each place, all with the same action. */
  readonly edits?: readonly SharedEdit[];
}

/** One instruction, or remedies of which any one is enough, the best first. */
export type Help = string | readonly Remedy[];

export const NOTHING_TO_CHANGE: Help = [{ steps: ['nothing has to change'] }];

type Absent = false | undefined | '';

export const remediesIn = (help: Help): readonly Remedy[] => (typeof help === 'string' ? [{ steps: [help] }] : help);

export function inSteps(...steps: readonly (string | Absent)[]): Help {
  const given = steps.flatMap((step) => step || []);
  return given.length > 0 ? [{ steps: given }] : [];
}

export function byEditing(edit: SharedEdit, ...further: readonly (string | Absent)[]): Help {
  return [{ edits: [edit], steps: [`${edit.action} ${edit.target}`, ...further.flatMap((step) => step || [])] }];
}

/** For a finding about several units, each of which has a help of its own. Each keeps the order of its steps. */
export function forAll(helps: readonly Help[]): Help {
  const distinct = uniqueBy(helps, helpText).filter((help) => help !== NOTHING_TO_CHANGE);
  if (distinct.length <= 1) return distinct[0] ?? NOTHING_TO_CHANGE;
  const alike = groupBy(
    distinct.flatMap((help) => remediesIn(help).slice(0, 1)),
    ({ edits, steps }) => JSON.stringify([edits?.[0]?.action ?? steps[0], steps.slice(1)]),
  );
  const remedies = [...alike.values()].map((same) => inEachPlace(same as [Remedy]));
  const [others = [], ...rest] = distinct.map((help) => remediesIn(help).slice(1));
  const shared = others.filter((remedy) =>
    rest.every((own) => own.some((each) => helpText([each]) === helpText([remedy]))),
  );
  return either(remedies.length === 1 ? remedies : inSteps(...remedies.flatMap(({ steps }) => steps)), shared);
}

function inEachPlace(same: readonly [Remedy, ...Remedy[]]): Remedy {
  const edits = same.flatMap((remedy) => remedy.edits ?? []);
  if (!edits[0]) return same[0];
  const targets = edits.map(({ target }) => target);
  return { edits, steps: [`${edits[0].action} ${listed(targets, targets.length)}`, ...same[0].steps.slice(1)] };
}

export function either(...ways: readonly (Help | Absent)[]): Help {
  return ways.flatMap((way) => (way ? remediesIn(way) : []));
}

/** All of it on one line. */
export function helpText(help: Help): string {
  return remediesIn(help)
    .map(({ steps }) => numberedInLine(steps))
    .reduce((text, way) => (text ? `${text}${text.endsWith('?') ? '' : '.'} Or ${way}` : way), '');
}
