// The files of a CI gate that passes today. They are drafted and tried in memory, so that bad input writes none.

import { join, resolve } from 'node:path';
import { version } from '../../../package.json';
import { plural } from '../../base/words.ts';
import type { Analysis } from '../../check/analyse.ts';
import { analyse } from '../../check/analyse.ts';
import { BASELINE_FILE, baselineText, withBaseline } from '../../check/baseline.ts';
import { resultOf } from '../../check/check.ts';
import { draftConfig } from '../../check/draft-config.ts';
import { faultsOf } from '../../check/findings.ts';
import type { CheckResult } from '../../check/result.ts';
import { prefixInGit, upToTop } from '../../check/root.ts';
import { statOf } from '../../fix/permissions.ts';
import { LOCK_FILE } from '../../render/lock/types.ts';
import { CONFIG_FILE } from '../../repo/config.ts';
import { DiskTree } from '../../repo/disk-tree.ts';
import { readNamedFile } from '../../repo/named-file.ts';
import type { FileTree } from '../../repo/tree.ts';
import { overlay } from '../../repo/tree.ts';
import { tallyOf } from '../../report/summary.ts';
import { hasReadObjects } from '../commands/check-run.ts';
import { recordLock } from '../commands/lock-run.ts';
import type { RepoFlags } from '../repo-flags.ts';
import { analyseOptionsOf, analyseWith, repoArgsOf } from '../session.ts';
import { archiveOfProgram } from './archive.ts';
import type { Forge, Workflow } from './workflow.ts';
import { forgeOf, workflowFor } from './workflow.ts';

export interface InitFlags extends RepoFlags {
  readonly force?: boolean;
  readonly keepConfig?: boolean;
  readonly ci?: Forge | 'none';
  readonly from?: string;
}

export interface Draft {
  /** From the root. */
  readonly path: string;
  readonly content: string | Buffer;
  /** What is in it, in a few words. */
  readonly holds: string;
}

export interface GateDraft {
  readonly files: readonly Draft[];
  /** What the gate lacks, or what is left to do, in sentences. */
  readonly remarks: readonly string[];
  /** A workflow that cannot lie in its usual place, for the owner to add. */
  readonly unplaced?: Draft;
}

/** A cluster that applies the root's files would take the usual name for a manifest, since it ends in .json. */
const PLAIN_BASELINE_FILE = 'coldstart.baseline';

const ARCHIVE = 'coldstart.tar.gz';

export const isThere = (root: string, path: string): boolean => !!statOf(root, path);

/** No file is replaced but the config, and that only with `--force`. */
export const isToWrite = (root: string, path: string, { force }: InitFlags): boolean =>
  !isThere(root, path) || (path === CONFIG_FILE && !!force);

export async function draftGate(root: string, paths: readonly string[], flags: InitFlags): Promise<GateDraft> {
  const isNew = ({ path }: Draft): boolean => isToWrite(root, path, flags);
  const files = [await configDraft(root, paths, flags)];
  const treeWith = (...more: readonly Draft[]): FileTree => {
    const added = [...files, ...more].filter((each) => isNew(each) && !each.path.startsWith('../'));
    return overlay(new DiskTree(root), new Map(added.map(({ path, content }) => [path, `${content}`])));
  };

  // From here on the repository is read as the gate will read it: by the config, and with no value that may be a password.
  const options = { ...(await analyseOptionsOf(paths, { ...flags, set: undefined })), root, paths: [] };
  const { text, holds, leftOut } = await recordLock({ ...options, tree: treeWith() });
  files.push({ path: LOCK_FILE, content: text, holds });
  // With a network, the gate would find faults in what the baseline never saw.
  const offline = leftOut.length > 0;
  const values = options.flags?.values?.map(({ path }) => path);
  const args = repoArgsOf([], { ...flags, root: undefined, engine: undefined, set: undefined, offline, values });

  // A new file must not break a cluster that reads its folder.
  const usual = { path: BASELINE_FILE, content: baselineText({ findings: [] }), holds: '' };
  const trial = [usual, ...[workflowDraft(root, flags, args)].flatMap((each) => each ?? [])].filter(isNew);
  const tried = await analyse({ ...options, offline, tree: treeWith(...trial) });
  const blamed = new Set(resultOf(tried).findings.map(({ location }) => location.file));
  const harmful = trial.map(({ path }) => path).filter((path) => blamed.has(path));
  const analysis = harmful.length > 0 ? await analyse({ ...options, offline, tree: treeWith() }) : tried;
  const result = resultOf(analysis);
  const path = harmful.includes(BASELINE_FILE) ? PLAIN_BASELINE_FILE : BASELINE_FILE;
  files.push({
    path,
    content: baselineText(result),
    holds: tallyOf({ ...result, findings: result.findings.flatMap(faultsOf) }),
  });

  const workflow = workflowDraft(root, flags, path === BASELINE_FILE ? args : [...args, '--baseline', path]);
  const unplaced = workflow && harmful.includes(workflow.path) ? workflow : undefined;
  if (workflow && !unplaced) files.push(workflow);
  const archive = workflow && (isNew(workflow) || namesArchive(root, workflow.path)) && workflow.archive;
  if (archive) files.push(await archiveDraft(archive));
  const remarks = [
    archive &&
      `coldstart is on no package registry, so the job runs the copy in ${archive}, which you commit. To upgrade, delete it and run \`coldstart init --keep-config\` with the newer release. To keep no copy, delete it and the workflow, and add \`--from git+URL#REVISION\`.`,
    offline &&
      `Not locked: ${plural(leftOut.length, 'thing')}, such as ${leftOut[0]}. The gate runs with --offline and does not see inside them, so what they might provide is only a warning when it is missing. \`coldstart lock\` lists them all, and with a network and helm it records them.`,
    flags.set &&
      'The gate has no --set, since a value may be a password. Put the values in a file, and name it with --values.',
    remarkOnBaseline(analysis, result, path),
    !workflow &&
      flags.ci !== 'none' &&
      'No workflow is written: the chart at the root would take in a copy of coldstart. Name a URL to install from with --from.',
    !unplaced && workflow?.step && `The gate runs only after you ${workflow.step}.`,
  ];
  return { files, remarks: remarks.flatMap((remark) => remark || []), unplaced };
}

async function archiveDraft(path: string): Promise<Draft> {
  const content = await archiveOfProgram();
  return { path, content, holds: `a copy of coldstart ${version} itself, ${(content.length / 1e6).toFixed(1)} MB` };
}

const namesArchive = (root: string, path: string): boolean => readNamedFile(join(root, path)).text.includes(ARCHIVE);

function remarkOnBaseline(analysis: Analysis, result: CheckResult, path: string): string | undefined {
  if (result.findings.length === 0)
    return hasReadObjects(result, analysis)
      ? undefined
      : 'No object could be read, so the gate checks nothing until `coldstart lock` has read some.';
  const kept = new DiskTree(analysis.root).file(path)?.text;
  const open = kept === undefined ? [] : withBaseline(result, kept, path).findings;
  return open.some(({ severity }) => severity === 'error')
    ? `The gate fails on errors that ${path} lacks. \`coldstart check --update-baseline\` accepts them.`
    : 'The gate passes, since the baseline accepts the findings of today. `coldstart check --no-baseline` shows them.';
}

async function configDraft(root: string, paths: readonly string[], flags: InitFlags): Promise<Draft> {
  if (!isToWrite(root, CONFIG_FILE, flags)) return { path: CONFIG_FILE, content: '', holds: '' };
  // The config that is being replaced has no say in what is detected.
  const tree = overlay(new DiskTree(root), new Map([[CONFIG_FILE, null]]));
  const analysis = await analyseWith(paths, flags, { tree });
  return { path: CONFIG_FILE, content: draftConfig(analysis), holds: plural(analysis.clusters.length, 'cluster') };
}

function workflowDraft(
  root: string,
  { ci, from }: InitFlags,
  args: readonly string[],
): (Draft & Pick<Workflow, 'step'> & { archive?: string }) | undefined {
  if (ci === 'none') return undefined;
  const prefix = prefixInGit(root);
  const up = upToTop(prefix);
  const top = resolve(root, up);
  // Helm stores every file of a chart's folder with the release, in a Secret that has no room for the program.
  if (!from && isThere(top, 'Chart.yaml')) return undefined;
  const forge = ci ?? forgeOf(top);
  const archive = `.${forge}/${ARCHIVE}`;
  const { path, text, step } = workflowFor(forge, top, { source: from ? { url: from } : { archive }, prefix, args });
  const holds = `a job for ${forge === 'github' ? 'GitHub Actions' : 'GitLab CI'}`;
  return { path: up + path, content: text, holds, step, archive: from ? undefined : up + archive };
}
