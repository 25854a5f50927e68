import type { Analysis } from '../../check/analyse.ts';
import { BASELINE_FILE, baselineText } from '../../check/baseline.ts';
import { resultOf } from '../../check/check.ts';
import type { CheckResult } from '../../check/result.ts';
import { isEmptyCluster } from '../../model/cluster.ts';
import { shellQuoted } from '../../render/placeholders.ts';
import type { Invocation } from '../../report/summary.ts';
import { textReport } from '../../report/text.ts';
import type { Severity } from '../../rules/severity.ts';
import { afterBaseline, type BaselineFlags } from '../baseline.ts';
import { print } from '../print.ts';
import type { OutputFlags, RepoFlags } from '../repo-flags.ts';
import { analyseOptionsOf, analyseWith, printJson, reachesLevel, repoArgsOf, textOptionsOf, warn } from '../session.ts';
import type { CiFormat } from './check-formats.ts';

export interface CheckFlags extends RepoFlags, BaselineFlags, OutputFlags<'text' | 'json' | CiFormat> {
  readonly failOn: Severity | 'unknown' | 'never';
  readonly base?: string;
}

/** Gives the exit code. */
export async function runCheck(paths: readonly string[], flags: CheckFlags): Promise<number> {
  const base =
    flags.base === undefined
      ? undefined
      : await (await import('../../check/base.ts')).openBase(flags.base, await analyseOptionsOf(paths, flags));
  const analysis = await analyseWith(paths, flags, base?.options);
  for (const notice of base?.notices() ?? []) warn(notice);
  const found = resultOf(analysis);
  const whole = afterBaseline(found, analysis, flags, {
    command: 'check',
    usualName: BASELINE_FILE,
    updated: (old, name) => baselineText(found, old, name),
  });
  const shown = base?.onlyNew(whole) ?? whole;
  const result =
    shown.findings.length > 0 ? (await import('../../fix/forecast.ts')).withForecasts(shown, analysis) : shown;
  if (flags.format === 'json') printJson(result);
  else if (flags.format === 'text') print(textReport(result, textOptionsOf(flags), invocationOf(paths, flags)));
  else (await import('./check-formats.ts')).printForCi(flags.format, result, analysis.root, flags.verbose);
  if (fails(result, flags.failOn)) return 1;
  // Only a change that empties them gets this far with empty clusters, and it has been judged.
  const isEmptied = analysis.clusters.every(({ model }) => isEmptyCluster(model));
  if (whole.findings.length > 0 || isEmptied || hasReadObjects(result, analysis)) return 0;
  warn('no object could be read, so nothing was checked');
  // Failing would not help where no setting lets us read the root. `--fail-on unknown` does fail there.
  return analysis.clusters.some(({ model: { unseen } }) => unseen.some(({ evaluatedBy }) => evaluatedBy)) ? 0 : 2;
}

export function hasReadObjects({ clusters }: CheckResult, analysis: Analysis): boolean {
  // A root that was read is an object too, even if all that it applies is elsewhere.
  const hasRoot = analysis.clusters.some(({ model }) => model.units.some(({ manifest }) => manifest));
  return hasRoot || clusters.some(({ objects }) => objects > 0);
}

function invocationOf(paths: readonly string[], flags: CheckFlags): Invocation {
  const { base, baseline } = flags;
  const filters = [
    base ? ['--base', base] : [],
    baseline ? ['--baseline', baseline] : [],
    baseline === false ? '--no-baseline' : [],
  ];
  return { args: repoArgsOf(paths, flags), filters: filters.flat().map(shellQuoted) };
}

function fails({ clusters, findings }: CheckResult, level: CheckFlags['failOn']): boolean {
  if (level !== 'unknown') return reachesLevel(findings, level);
  return (
    clusters.some(({ verdict }) => verdict !== 'clean' && verdict !== 'retries') || reachesLevel(findings, 'error')
  );
}
