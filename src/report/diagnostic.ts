// One finding as a compiler would print it: consequence, the user's lines, cause, the tool's error, what to do.

import { listed, plural } from '../base/words.ts';
import type { Finding, Forecast, Place, RemedyResult, Severity } from '../check/result.ts';
import { type Paint, printable, wrapped } from './style.ts';
import { columnAt } from './words.ts';

export const SEVERITY_COLOURS = { error: 'red', warning: 'yellow', note: 'cyan' } as const satisfies Record<
  Severity,
  string
>;

const RELATED_SHOWN = 3;

export interface TextOptions {
  readonly paint: Paint;
  readonly width: number;
  /** Every finding in full, and lists that are not cut short. */
  readonly verbose?: boolean;
}

function forecastText({ available, command, staged, why }: Forecast): string {
  if (!available) return why ? `by hand, since \`coldstart fix\` declines: ${why}` : 'by hand';
  const care = staged ? '; it takes separate commits, so that a running cluster prunes nothing' : '';
  return `\`${command}\` has a fix to try${care}`;
}

const remarkStart = (name: string, { paint }: TextOptions, indent: number): string =>
  `${' '.repeat(indent)}${paint('blue', '=')} ${paint('bold', name)}: `;

/** Gives the `= name: text` line, or none without a text. */
export function remarker(
  options: TextOptions,
  indent: number,
): (name: string, text: string | false | undefined, wrap?: boolean) => string[] {
  return (name, text, wrap = true) => {
    if (!text) return [];
    const shown = wrap ? wrapped(text, options.width, indent + name.length + 4) : printable(text);
    return [remarkStart(name, options, indent) + shown];
  };
}

/** The first remedy as `help` and each other as `or`, with their steps numbered. */
export function helpLines(remedies: readonly RemedyResult[], options: TextOptions, indent: number): string[] {
  return remedies.flatMap(({ steps }, index) => {
    const name = index === 0 ? 'help' : 'or';
    if (steps.length === 1) return remarker(options, indent)(name, steps[0]);
    const margin = indent + name.length + 4;
    const lines = steps.map((step, at) => `${at + 1}. ${wrapped(step, options.width, margin + 3)}`);
    return remarkStart(name, options, indent) + lines.join(`\n${' '.repeat(margin)}`);
  });
}

/** A finding's severity and rule, and then `rest`, wrapped. */
export function headingLine(
  { severity, rule }: Pick<Finding, 'severity' | 'rule'>,
  rest: string,
  { paint, width }: TextOptions,
  style?: 'bold',
): string {
  const title = `${severity}[${rule}]`;
  const text = wrapped(title + rest, width, 2).slice(title.length);
  return paint(SEVERITY_COLOURS[severity], paint('bold', title)) + (style ? paint(style, text) : text);
}

export function diagnostic(finding: Finding, options: TextOptions, showClusters = false): string {
  const { paint, verbose } = options;
  const { severity, message, cause, doubt, clusterError, remedies, blocks, clusters } = finding;
  const colour = SEVERITY_COLOURS[severity];
  const related = verbose ? finding.related : finding.related.slice(0, RELATED_SHOWN);
  const digits = Math.max(...[finding, ...related].map(({ location }) => String(location.line).length));
  const pad = ' '.repeat(digits);
  const gutter = (number: number | string = ''): string => paint('blue', `${String(number).padStart(digits)} |`);

  const excerpt = ({ label, location, lines }: Place, primary: boolean): string[] => {
    const { line, column, endLine, endColumn } = location;
    const head = `${pad}${paint('blue', primary ? '-->' : '...')} ${printable(columnAt(location))}`;
    const mark = (text: string): string => paint(primary ? colour : 'blue', text);
    if (lines.length === 0) return [head, `${gutter()} ${mark(printable(label))}`];
    const length = Math.max(1, (endLine === line ? endColumn : column) - column);
    return [
      head,
      ...lines.map((text, index) => `${gutter(line - lines.length + 1 + index)} ${printable(text)}`),
      `${gutter()} ${' '.repeat(column - 1)}${mark(`${(primary ? '^' : '-').repeat(length)} ${printable(label)}`)}`,
    ];
  };
  const remark = remarker(options, digits + 1);

  const hidden = finding.related.length - related.length;
  return [
    headingLine(finding, `: ${message}`, options, 'bold'),
    ...excerpt(finding, true),
    ...related.flatMap((place) => excerpt(place, false)),
    ...remark('more', hidden > 0 && `${plural(hidden, 'further place')}; --verbose shows them`),
    ...remark('clusters', showClusters && listed(clusters, verbose ? clusters.length : 4)),
    ...remark('cause', cause),
    ...remark('unsure', doubt),
    ...remark('blocks', blocks.length > 0 && listed(blocks, verbose ? blocks.length : 2)),
    // Left whole, so that it can be searched for.
    ...remark('you would see', clusterError, false),
    ...helpLines(remedies, options, digits + 1),
    ...remark('fix', finding.fix && forecastText(finding.fix)),
  ].join('\n');
}
