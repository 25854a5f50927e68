// Many tasks and scripts run one script in the same way. It is followed once.

import { addTo, remember } from '../../base/collections.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { isYaml } from '../../repo/tree.ts';
import type { BootstrapCommand, DeletingCommand } from '../reader.ts';
import type { ShellEnvironment } from './environment.ts';
import { Shell } from './shell.ts';
import type { Transcript } from './transcript.ts';

interface ScriptRun {
  readonly commands: readonly BootstrapCommand[];
  readonly deletions: readonly DeletingCommand[];
  readonly calls: readonly string[];
  readonly files: readonly SourceFile[];
  readonly repositories: readonly [string, string][];
  /** Set where it depends on the cluster. */
  readonly cluster?: { readonly name?: string };
}

const runs = new WeakMap<Workspace, Map<string, ScriptRun[]>>();

/** Runs a script whose output nothing reads, in a shell of its own. */
export function runOnce(transcript: Transcript, environment: ShellEnvironment, file: SourceFile): void {
  const { context, doubt, written, running } = transcript;
  const { parameters, folders, variables } = environment;
  const key = JSON.stringify([file.path, parameters, doubt, folders, [...variables], [...transcript.repositories]]);
  const known = remember(runs, context.workspace, () => new Map<string, ScriptRun[]>());
  const earlier = known.get(key)?.find(({ cluster }) => !cluster || cluster.name === transcript.clusterName());
  if (earlier) {
    transcript.commands.push(...earlier.commands);
    transcript.deletions.push(...earlier.deletions);
    for (const id of earlier.calls) transcript.called(id);
    for (const each of earlier.files) transcript.files.add(each);
    for (const [name, url] of earlier.repositories) transcript.repositories.set(name, url);
    return;
  }
  const [start, deleted, asked] = [transcript.commands.length, transcript.deletions.length, transcript.nameAsked];
  const [calls, files] = [new Set(transcript.calls), new Set(transcript.files)];
  const sharesFiles = (): boolean => [...written.keys()].some((path) => isYaml(path) && !path.startsWith('/tmp/'));
  const isCutShort = running.has(file.path);
  new Shell(transcript, environment).runFile(file);
  if (isCutShort || sharesFiles() || transcript.outputsIn(key).length > 0) return;
  addTo(known, key, {
    commands: transcript.commands.slice(start),
    deletions: transcript.deletions.slice(deleted),
    calls: [file.path, ...[...transcript.calls].filter((id) => !calls.has(id))],
    files: [file, ...[...transcript.files].filter((each) => !files.has(each))],
    repositories: [...transcript.repositories],
    cluster: transcript.nameAsked > asked ? { name: transcript.clusterName() } : undefined,
  });
}
