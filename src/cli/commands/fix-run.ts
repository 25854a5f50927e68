import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { pathFrom } from '../../base/disk-paths.ts';
import { UsageError } from '../../base/errors.ts';
import { openBase } from '../../check/base.ts';
import { prefixInGit, resolveTarget, upToTop } from '../../check/root.ts';
import type { LiveCluster } from '../../edit/evidence.ts';
import type { Strategy } from '../../edit/repair.ts';
import { fix } from '../../fix/fix.ts';
import { isPrivate } from '../../fix/permissions.ts';
import { recoverWrite, writeFiles } from '../../fix/write.ts';
import { isWithin } from '../../repo/tree.ts';
import { fixSummary, patchText } from '../../report/fix.ts';
import { diffOf } from '../../report/fix-diff.ts';
import { type ClusterFlags, refuseClusterWithoutLive, withCluster } from '../cluster-flags.ts';
import { print } from '../print.ts';
import type { OutputFlags, RepoFlags } from '../repo-flags.ts';
import { analyseOptionsOf, announceContext, printJson, textOptionsOf, warn } from '../session.ts';

export interface FixFlags extends RepoFlags, Omit<ClusterFlags, 'context'>, OutputFlags<'text' | 'json'> {
  readonly write?: boolean;
  readonly all?: boolean;
  readonly fresh?: boolean;
  readonly base?: string;
  readonly live?: boolean;
  readonly context?: readonly string[];
  readonly strategy: Strategy;
}

/** Gives the exit code. */
export async function runFix(paths: readonly string[], flags: FixFlags): Promise<number> {
  if (paths.includes('-')) throw new UsageError('standard input cannot be fixed', 'name the files that it comes from');
  const { all, fresh, strategy, write = false } = flags;
  refuseClusterWithoutLive(flags);
  const options = await analyseOptionsOf(paths, flags);
  if (recoverWrite(resolveTarget(options).root, write)) warn('an earlier fix was half written, and is taken back');
  const base = flags.base === undefined ? undefined : await openBase(flags.base, options);
  const result = await withClusters(flags, flags.live ? (flags.context ?? [undefined]) : [], (live) =>
    fix({ ...options, ...base?.options, isWanted: base?.isNew, all, fresh, strategy, live }),
  );
  const { root, files, changes, remaining, next, notices } = result;
  for (const notice of [...notices, ...(base?.notices() ?? [])]) warn(notice);
  const prefix = prefixInGit(root);
  const top = resolve(root, upToTop(prefix));
  const folder = pathFrom(top, realpathSync('.'));
  const hidden = files.filter((file) => isPrivate(root, file)).map(({ path }) => path);
  const diff = diffOf(files, { prefix, folder: isWithin(folder, '.') && !write ? folder : '.', hidden });
  if (write) writeFiles(root, files);
  if (flags.format === 'json')
    printJson({ schemaVersion: 1, written: write, changes, remaining, next, diff: diff.text, withheld: diff.withheld });
  else {
    const text = textOptionsOf(flags);
    print(patchText(result, diff, text));
    process.stderr.write(
      (files.length > 0 ? '\n' : '') + fixSummary(result, diff, text, write, relative(realpathSync('.'), top)),
    );
  }
  return remaining.some(({ severity, underWay }) => severity === 'error' && !underWay) ? 1 : 0;
}

async function withClusters<T>(
  flags: FixFlags,
  contexts: readonly (string | undefined)[],
  work: (clusters: readonly LiveCluster[]) => Promise<T>,
): Promise<T> {
  if (contexts.length === 0) return work([]);
  const { LiveObjects } = await import('../../cluster/live-objects.ts');
  return withCluster({ ...flags, context: contexts[0] }, async (client) => {
    announceContext(client.target);
    const objects = await LiveObjects.of(client);
    const result = await withClusters(flags, contexts.slice(1), (others) => work([objects.asEvidence(), ...others]));
    // A repair that could not read the cluster has only declined, and the others must not be written either.
    objects.demandAllRead();
    // Ctrl-C only aborts the client, and nothing may be written after it.
    client.signal.throwIfAborted();
    return result;
  });
}
