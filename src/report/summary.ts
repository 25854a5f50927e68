// The last lines of a check, which stand alone: the counts, each cluster's verdict, and the next command to run.

import { groupBy } from '../base/collections.ts';
import { listed, plural } from '../base/words.ts';
import type { CheckResult, ClusterResult, Settlement } from '../check/result.ts';
import { failsForGood } from '../rules/rule.ts';
import { SEVERITIES } from '../rules/severity.ts';
import type { TextOptions } from './diagnostic.ts';
import { printable, wrapped } from './style.ts';
import { verdictText } from './words.ts';

const VERDICT_COLOURS = {
  stuck: 'red',
  'gives-up': 'yellow',
  unknown: 'yellow',
  retries: 'green',
  clean: 'green',
} as const;
const MOST_CLUSTERS_NAMED = 24;

/** How the check was run, in words that are quoted for a shell. */
export interface Invocation {
  /** The paths and flags that make any command read the repository in the same way. */
  readonly args: readonly string[];
  /** The flags that choose which findings a check leaves out. */
  readonly filters: readonly string[];
}

export function summaryText(result: CheckResult, options: TextOptions, invocation: Invocation): string {
  const { paint, width, verbose } = options;
  const alike = groupBy(result.clusters, (cluster) =>
    verbose ? cluster : JSON.stringify([cluster.verdict, cluster.settle]),
  );
  const { command, purpose } = nextStepOf(result, invocation, !!verbose);
  return [
    paint('bold', tallyOf(result)),
    ...[...alike.values()].flatMap((clusters) => verdictLines(clusters as [ClusterResult], options)),
    `${paint('bold', 'Next')}, run: ${printable(command)}`,
    `  ${wrapped(purpose, width, 2)}`,
  ].join('\n');
}

function verdictLines(clusters: readonly [ClusterResult, ...ClusterResult[]], { paint, width }: TextOptions): string[] {
  const [{ verdict, settle }] = clusters;
  const total = (count: (cluster: ClusterResult) => number): number =>
    clusters.reduce((sum, each) => sum + count(each), 0);
  const names = `cluster${clusters.length > 1 ? 's' : ''} ${listed(
    clusters.map(({ entry }) => entry),
    MOST_CLUSTERS_NAMED,
  )}`;
  const heading = wrapped(`${names}: ${verdictText(verdict)}`, width, 4);
  const unseen = new Set(clusters.flatMap((cluster) => cluster.unseen.map(({ what }) => what))).size;
  const sizes = [
    listed(clusters.map(({ tool, engine }) => tool ?? engine)),
    plural(
      total(({ units }) => units),
      'unit',
    ),
    plural(
      total(({ objects }) => objects),
      'object',
    ),
    ...(unseen > 0 ? [`${plural(unseen, 'thing')} not seen`] : []),
  ];
  return [
    heading.replace(new RegExp(`${verdict}(?=\\s+\\([^(]*$)`), paint(VERDICT_COLOURS[verdict], verdict)),
    `  ${wrapped(sizes.join(', '), width, 2)}`,
    ...(settle ? [`  ${printable(settleLine(settle))}`] : []),
    ...(settle && 'otherwise' in settle && settle.otherwise
      ? [`  For a chart that cannot be fetched, run: ${settle.otherwise}`]
      : []),
  ];
}

/** Never wrapped, so that it can be pasted. */
function settleLine(settle: Settlement): string {
  if ('edit' in settle) return `To settle it, ${settle.edit}${settle.line ? `: ${settle.line}` : ''}`;
  return 'command' in settle
    ? `To settle it, run: ${settle.command}`
    : `To settle it, start coldstart.toml with: ${settle.config}`;
}

function nextStepOf(
  { findings, clusters, baselined }: CheckResult,
  { args, filters }: Invocation,
  verbose: boolean,
): { command: string; purpose: string } {
  const step = (command: string, purpose: string, words = args) => ({
    command: [command, ...words].join(' '),
    purpose,
  });
  const faults = findings.filter(({ severity }) => severity !== 'note');
  const fixable = faults.filter(({ fix }) => fix?.available);
  const [worst] = faults;
  // Standard input has no file to repair.
  const fix = !args.includes('-') && fixable.find(({ severity }) => severity === worst?.severity)?.fix?.command;
  if (fix)
    return step(
      fix,
      `It has a fix to try for ${plural(fixable.length, 'finding')}. It prints a diff, and writes nothing without --write.`,
    );
  if (worst && (worst.severity === 'error' || verbose))
    return step(
      `coldstart explain ${worst.rule}`,
      `It shows an example of the first ${worst.severity}, before and after its fix.`,
      [],
    );
  const [settling] = clusters.flatMap(({ settle }) => (settle && 'command' in settle ? settle.command : []));
  if (settling && !settling.startsWith('coldstart lock'))
    return step(settling, 'It evaluates the root, and checks the result.', []);
  if (settling && !args.includes('-'))
    return step(
      settling,
      `It ${settling.endsWith('--live') ? 'asks your running cluster for' : 'downloads and renders'} what was not seen, and records it for later runs.`,
      args.filter((word) => word !== '--offline'),
    );
  if (worst)
    return step('coldstart check --verbose', 'It shows each finding at its lines, with its cause.', [
      ...filters,
      ...args,
    ]);
  if (baselined && clusters.some(({ verdict }) => failsForGood(verdict)))
    return step('coldstart check --no-baseline', 'It also shows the findings that the baseline accepts.');
  return step('coldstart plan', 'It shows the order of the bring-up, and what a new cluster needs from you.');
}

export function tallyOf({ findings, ignored, baselined, base }: CheckResult): string {
  const counts = SEVERITIES.map((severity) =>
    plural(findings.filter((finding) => finding.severity === severity).length, severity),
  );
  return [
    ...counts,
    ignored && `${ignored} ignored`,
    baselined && `${baselined} in the baseline`,
    base?.known && `${base.known} that the base has too`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function verdictLine({ verdict, unseen }: ClusterResult): string {
  return `${verdictText(verdict)}${unseen.length > 0 ? `; ${plural(unseen.length, 'thing')} not seen` : ''}`;
}
