// Findings that one remedy settles, so that a report says the remedy once.

import { groupBy } from '../base/collections.ts';
import { listed, numberedInLine, numeral, plural } from '../base/words.ts';
import type { Finding, RemedyResult } from '../check/result.ts';
import type { Location } from '../repo/locate.ts';
import { bySeverity, undoubtedFirst } from '../rules/severity.ts';

export interface EditPlace {
  readonly target: string;
  readonly location?: Location;
  /** Those that need the edit here. */
  readonly findings: readonly Finding[];
}

export interface Group {
  /** Of one severity. The first speaks for all. */
  readonly findings: readonly [Finding, ...Finding[]];
  /** Set where several findings or places share one edit. `further` are the steps after it. */
  readonly edit?: {
    readonly action: string;
    readonly further: readonly string[];
    readonly places: readonly EditPlace[];
  };
}

/** Every finding is in one group. The worst groups come first, and among warnings and notes the largest. */
export function groupsOf(findings: readonly Finding[]): Group[] {
  const asks = findings.flatMap((finding) => finding.remedies.flatMap((remedy) => editKeysOf(finding, remedy)));
  const askers = groupBy(asks, (key) => key);
  // Of a finding's edits, the one that settles the most others is the least work.
  const bestEditOf = (finding: Finding): RemedyResult | undefined => {
    const reach = (remedy: RemedyResult): number =>
      Math.min(...editKeysOf(finding, remedy).map((key) => askers.get(key)?.length ?? 0));
    return finding.remedies.filter(({ edit }) => edit).sort((left, right) => reach(right) - reach(left))[0];
  };
  const chosen = findings.map((finding) => ({ finding, remedy: bestEditOf(finding) }));
  const alike = groupBy(chosen, ({ finding: { severity, rule, remedies }, remedy }) =>
    JSON.stringify(remedy ? [severity, remedy.edit?.action, remedy.steps.slice(1)] : [severity, rule, remedies]),
  );

  const size = (group: Group): number => (group.findings[0].severity === 'error' ? 0 : group.findings.length);
  return [...alike.values()]
    .flatMap(groupsFrom)
    .sort(
      (left, right) => bySeverity(left.findings[0].severity, right.findings[0].severity) || size(right) - size(left),
    );
}

function editKeysOf({ severity }: Finding, { edit, steps }: RemedyResult): string[] {
  return (edit?.places ?? []).map((place) =>
    JSON.stringify([severity, edit?.action, steps.slice(1), place.location ?? place.target]),
  );
}

function groupsFrom(alike: readonly { finding: Finding; remedy?: RemedyResult }[]): Group[] {
  const findings = alike.map(({ finding }) => finding).sort(undoubtedFirst) as [Finding, ...Finding[]];
  const { edit, steps = [] } = alike[0]?.remedy ?? {};
  if (findings.length === 1 && (edit?.places.length ?? 0) <= 1) return [{ findings }];
  // "Put the value in quotes" is one remedy for many faults, and each error is to be shown at its own line.
  if (!edit) return findings[0].severity === 'error' ? findings.map((each) => ({ findings: [each] })) : [{ findings }];
  const asks = alike.flatMap(({ finding, remedy }) =>
    (remedy?.edit?.places ?? []).map((place) => ({ place, finding })),
  );
  // One line of a template may declare several units.
  const places = [...groupBy(asks, ({ place }) => JSON.stringify(place.location ?? place.target)).values()]
    .map((same) => {
      const [first, ...others] = new Set(same.map(({ place }) => place.target));
      return {
        target: `${first}${others.length > 0 ? ` and ${numeral(others.length)} more from this line` : ''}`,
        location: same[0]?.place.location,
        findings: [...new Set(same.map(({ finding }) => finding))],
      };
    })
    .sort((left, right) => right.findings.length - left.findings.length);
  return [{ findings, edit: { action: edit.action, further: steps.slice(1), places } }];
}

/** The first group of each rule, then the second of each, and so on, so that a flood under one rule hides no other. */
export function inTurns(groups: readonly Group[]): Group[] {
  return [...groupBy(groups, ({ findings }) => findings[0].rule).values()]
    .flatMap((ofRule) => ofRule.map((group, turn) => ({ group, turn })))
    .sort((left, right) => left.turn - right.turn)
    .map(({ group }) => group);
}

export function headlineOf({ findings }: Group): string {
  const others = findings.length - 1;
  return `${findings[0].message}${others > 0 ? ` (and ${numeral(others)} more with the same remedy)` : ''}`;
}

/** What settles the whole group, on one line. */
export function helpOfAll({ findings, edit }: Group): string {
  if (!edit) return findings[0].help;
  return numberedInLine([`${edit.action} ${listed(edit.places.map(({ target }) => target))}`, ...edit.further]);
}

/** Such as `5 more warnings (3 missing-kind and 2 two-owners)`. */
export function countOf(groups: readonly Group[]): string {
  const bySeverity = groupBy(
    groups.flatMap(({ findings }) => findings),
    ({ severity }) => severity,
  );
  const counts = [...bySeverity].map(([severity, findings]) => {
    const rules = [...groupBy(findings, ({ rule }) => rule)].map(([rule, { length }]) => `${length} ${rule}`);
    return `${plural(findings.length, `more ${severity}`)} (${listed(rules, rules.length)})`;
  });
  return listed(counts);
}
