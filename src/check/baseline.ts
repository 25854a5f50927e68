// The findings that a repository has accepted for now, so that only new ones fail.

import { UsageError } from '../base/errors.ts';
import { listAt, textAt, valueAt } from '../repo/json.ts';
import { byteOrder } from '../repo/tree.ts';
import type { Severity } from '../rules/severity.ts';
import { isAtLeast } from '../rules/severity.ts';
import { faultsOf, newPartOf } from './findings.ts';
import type { CheckResult, Finding } from './result.ts';

export const BASELINE_FILE = 'coldstart.baseline.json';
export const BASELINE_FORMAT = 1;

type Comparable = Pick<Finding, 'fingerprint' | 'repeats' | 'severity'>;
export type BaselineOf = 'check' | 'audit';

const fingerprintsOf = ({ fingerprint, repeats = [] }: Comparable): string[] => [fingerprint, ...repeats];

/** As many as a baseline has entries for them. */
export const countFaults = (findings: readonly Comparable[]): number => findings.flatMap(fingerprintsOf).length;

/** `old` is the text that the file has now. */
export function baselineText({ findings }: Pick<CheckResult, 'findings'>, old?: string, name = BASELINE_FILE): string {
  if (old !== undefined) demandReplaceable(old, name);
  // Only the fingerprint and the severity are compared. The rest is for whoever reviews the file.
  const entries = findings
    .flatMap(faultsOf)
    .map(({ fingerprint, rule, severity, location, message }) => ({
      file: location.file,
      rule,
      severity,
      message,
      fingerprint,
    }))
    .sort((left, right) => byteOrder(left.file, right.file) || byteOrder(left.fingerprint, right.fingerprint));
  return `${JSON.stringify({ format: BASELINE_FORMAT, findings: entries }, null, 2)}\n`;
}

/** The result without the findings of the baseline. One that has grown worse counts as new. */
export function withBaseline<Result extends { readonly findings: readonly Comparable[] }>(
  result: Result,
  text: string,
  name: string,
  command: BaselineOf = 'check',
): Result & { readonly baselined: number } {
  const accepted = new Map(
    baselineEntries(text, name, command).map((entry) => [
      textAt(entry, 'fingerprint'),
      textAt(entry, 'severity') as Severity,
    ]),
  );
  const isNew = (finding: Comparable): boolean =>
    fingerprintsOf(finding).some(
      (fingerprint) => !accepted.has(fingerprint) || !isAtLeast(accepted.get(fingerprint) ?? 'note', finding.severity),
    );
  const findings = result.findings.filter(isNew).map((finding) => newPartOf(finding, isNew));
  return { ...result, findings, baselined: countFaults(result.findings) - countFaults(findings) };
}

export function baselineEntries(text: string, name: string, command: BaselineOf): unknown[] {
  const rewrite = `write it again with: coldstart ${command} --update-baseline`;
  let baseline: unknown;
  try {
    baseline = JSON.parse(text);
  } catch {
    throw new UsageError(`${name} is not valid JSON`, rewrite);
  }
  const format = valueAt(baseline, 'format');
  if (typeof format !== 'number') throw new UsageError(`${name} is not a baseline`, rewrite);
  if (format !== BASELINE_FORMAT)
    throw new UsageError(
      `${name} has format ${format}, and this coldstart reads ${BASELINE_FORMAT}`,
      'upgrade coldstart',
    );
  demandWriter(baseline, name, command);
  return listAt(baseline, 'findings');
}

/** `check` may write over a baseline of its own that is damaged, but never over that of another command. */
function demandReplaceable(text: string, name: string): void {
  // A file with conflict markers is no JSON, and still says whose it is.
  demandWriter({ command: /^\s*(?:\{.*)?"command": *"(\w+)"/m.exec(text)?.[1] }, name, 'check');
}

function demandWriter(baseline: unknown, name: string, command: BaselineOf): void {
  const writer = textAt(baseline, 'command') ?? 'check';
  if (writer !== command)
    throw new UsageError(`${name} is a baseline of ${writer}, not of ${command}`, 'name another file with --baseline');
}
