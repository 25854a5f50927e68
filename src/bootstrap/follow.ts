// Where every reader that meets shell code starts to follow it.

import { remember } from '../base/collections.ts';
import { ifReadable, UnreadableError } from '../base/errors.ts';
import { withoutComments } from '../base/words.ts';
import { unknownSource } from '../render/applied-sources.ts';
import { isScript } from '../render/shell/files.ts';
import type { SourceFile } from '../repo/source-file.ts';
import { mayChangeCluster } from './marks.ts';
import { CLUSTER_PROGRAMS } from './programs/index.ts';
import type { ReadContext, Reading } from './reader.ts';
import { just } from './runners/just.ts';
import { make } from './runners/make.ts';
import { mise } from './runners/mise.ts';
import type { Runner } from './runners/runner.ts';
import { nameOfRunner, programOf } from './runners/runner.ts';
import { taskfile } from './runners/taskfile.ts';
import { ShellEnvironment } from './shell/environment.ts';
import { Transcript } from './shell/transcript.ts';

export const RUNNERS: readonly Runner[] = [just, taskfile, make, mise];

const PROGRAMS = {
  ...CLUSTER_PROGRAMS,
  ...Object.fromEntries(RUNNERS.map((runner) => [nameOfRunner(runner), programOf(runner)])),
};

const relevant = new WeakMap<ReadContext, boolean>();

/** A file that cannot be read may hold anything. */
export const mayMention = (file: SourceFile, words: RegExp): boolean => ifReadable(() => words.test(file.text)) ?? true;

/** Whether any script or task file has to do with a cluster. If none has, no parser is loaded. */
export const hasClusterCode = (context: ReadContext): boolean =>
  remember(relevant, context, () => context.filesAt(isScript).some(context.isSought));

/** Records what `work` does, when it starts in one of `folders`. What it cannot finish is unseen from there on. */
export function follow(
  context: ReadContext,
  file: SourceFile,
  folders: readonly string[],
  work: (transcript: Transcript, environment: ShellEnvironment) => unknown,
): Transcript {
  const transcript = new Transcript(context, PROGRAMS);
  transcript.files.add(file);
  try {
    work(transcript, new ShellEnvironment(context.workspace.tree, transcript.clusterName, folders));
  } catch (error) {
    // Code that is nested thousands deep overflows the stack.
    if (!(error instanceof UnreadableError || error instanceof RangeError)) throw error;
    if (![...transcript.files].some(mayChangeCluster)) return transcript;
    const hints = ifReadable(() => withoutComments(file.text)) ?? '';
    const applies = [
      unknownSource(`${transcript.commands.length > 0 ? 'the rest of ' : ''}${file.path}`, error.message, hints),
    ];
    transcript.commands.push({ origin: { file }, title: file.path, folder: folders[0] ?? '.', applies, needs: [] });
  }
  return transcript;
}

export function readingOf(transcript: Transcript): Pick<Reading, 'commands' | 'deletions' | 'files' | 'calls'> {
  const { commands, deletions, files, calls } = transcript;
  return { commands, deletions, files: [...files], calls };
}
