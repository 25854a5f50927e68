import { AUDIT_BASELINE_FILE, auditBaselineText } from '../../cluster/audit/baseline.ts';
import { auditCluster } from '../../cluster/audit/index.ts';
import type { MatchOptions } from '../../cluster/audit/types.ts';
import { findTarget } from '../../cluster/kubeconfig.ts';
import { auditMarkdown, auditText } from '../../report/audit.ts';
import type { BaselineFlags } from '../baseline.ts';
import { afterBaseline } from '../baseline.ts';
import type { ClusterFlags } from '../cluster-flags.ts';
import { withCluster } from '../cluster-flags.ts';
import { print } from '../print.ts';
import type { OutputFlags, RepoFlags } from '../repo-flags.ts';
import { analyseWith, announceContext, printJson, reachesLevel, textOptionsOf } from '../session.ts';

export interface AuditFlags
  extends RepoFlags,
    BaselineFlags,
    ClusterFlags,
    MatchOptions,
    OutputFlags<'text' | 'json' | 'markdown'> {
  readonly failOn: 'warning' | 'error' | 'never';
}

/** Gives the exit code. */
export async function runAudit(paths: readonly string[], flags: AuditFlags): Promise<number> {
  announceContext(findTarget(flags));
  const analysis = await analyseWith(paths, flags);
  const found = await withCluster(flags, (client) => auditCluster(client, analysis, flags));
  const result = afterBaseline(found, analysis, flags, {
    command: 'audit',
    usualName: AUDIT_BASELINE_FILE,
    updated: (old, name) => auditBaselineText(found, old, name),
  });
  if (flags.format === 'json') printJson(result);
  else print(flags.format === 'markdown' ? auditMarkdown(result) : auditText(result, textOptionsOf(flags)));
  return reachesLevel(result.findings, flags.failOn) ? 1 : 0;
}
