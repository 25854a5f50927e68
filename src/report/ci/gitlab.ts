import { faultsOf } from '../../check/findings.ts';
import type { CheckResult } from '../../check/result.ts';
import { type CiOptions, remarksOf } from './plain.ts';

const SEVERITIES = { error: 'critical', warning: 'minor', note: 'info' };

/** A Code Quality report. */
export function gitlabReport({ findings }: CheckResult, { prefix }: CiOptions): object[] {
  return findings.flatMap(faultsOf).map((finding) => ({
    check_name: finding.rule,
    description: remarksOf(finding).join(' | '),
    fingerprint: finding.fingerprint,
    severity: SEVERITIES[finding.severity],
    location: { path: prefix + finding.location.file, lines: { begin: finding.location.line } },
  }));
}
