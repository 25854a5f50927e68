// Hooks are never run. All that we ask of one is whether it may put something on the cluster.

import { posix } from 'node:path';
import type { HelmfileHook, HelmfileState } from '../../render/helmfile/types.ts';
import { manifestFiles } from '../../render/read-files.ts';
import { inlineScriptOf, wordsOfEach } from '../../render/shell/line.ts';
import { installsWith } from '../../render/shell/programs.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { type FileTree, joinPath } from '../../repo/tree.ts';

const SYNC_EVENTS = ['prepare', 'presync', 'postsync', 'preapply'];
/** Programs that install nothing, and those whose arguments say whether they do. */
const PLAIN = /^(echo|printf|touch|sleep|true|test|mkdir|rm|cp|cat|date|exit|set|kubectl|helm|\[)?$/;

/** An installing verb between its neighbours, where it provides no kind and no namespace. */
const PROVIDES_NOTHING = /^(diff|plugin) | create (secret|configmap|cm|job|token)$/;

export const commandLineOf = ({ command, args }: HelmfileHook): string => [command, ...args].join(' ');

export function mayInstall({ events, command, args }: HelmfileHook): boolean {
  if (!events.some((event) => SYNC_EVENTS.includes(event))) return false;
  const script = inlineScriptOf([command, ...args]);
  const commands = script === undefined ? [[command, ...args]] : wordsOfEach(script);
  return commands.some(([program = '', ...words]) => !PLAIN.test(program) || mayProvide(program, words));
}

function mayProvide(program: string, words: readonly string[]): boolean {
  if (words.some((word) => word.startsWith('--dry-run'))) return false;
  return words.some(
    (word, at) => installsWith(program, word) && !PROVIDES_NOTHING.test([words[at - 1], word, words[at + 1]].join(' ')),
  );
}

/** The scripts and manifests of the repository that its command line names. */
export function filesNamedBy(tree: FileTree, state: HelmfileState, hook: HelmfileHook): SourceFile[] {
  return commandLineOf(hook)
    .split(/[\s="']+/)
    .filter((word) => /\w/.test(word))
    .flatMap((word) => manifestFiles(tree, joinPath(posix.dirname(state.path), word)));
}
