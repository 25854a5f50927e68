// Hooks are never run. All that we ask of one is whether it may put something on the cluster.

import { posix } from 'node:path';
import type { HelmfileHook, HelmfileState } from '../../render/helmfile/types.ts';
import { manifestFiles } from '../../render/read-files.ts';
import { inlineScriptOf, wordsOfEach } from '../../render/shell/line.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { type FileTree, joinPath } from '../../repo/tree.ts';

const SYNC_EVENTS = ['prepare', 'presync', 'postsync', 'preapply'];
/** Programs that install nothing, and those whose arguments say whether they do. */
const PLAIN = /^(echo|printf|touch|sleep|true|test|mkdir|rm|cp|cat|date|exit|set|kubectl|helm|\[)?$/;

/** The verbs that may provide a kind or a namespace. */
const WRITES = /(?<!diff|plugin) (apply|replace|install|upgrade|create(?! (secret|configmap|cm|job|token) )) /;

export const commandLineOf = ({ command, args }: HelmfileHook): string => [command, ...args].join(' ');

export function mayInstall({ events, command, args }: HelmfileHook): boolean {
  if (!events.some((event) => SYNC_EVENTS.includes(event))) return false;
  const script = inlineScriptOf([command, ...args]);
  const commands = script === undefined ? [[command, ...args]] : wordsOfEach(script);
  return commands.some(
    ([program = '', ...words]) =>
      !PLAIN.test(program) ||
      (/^(kubectl|helm)$/.test(program) &&
        WRITES.test(` ${words.join(' ')} `) &&
        !words.some((word) => word.startsWith('--dry-run'))),
  );
}

/** The scripts and manifests of the repository that its command line names. */
export function filesNamedBy(tree: FileTree, state: HelmfileState, hook: HelmfileHook): SourceFile[] {
  return commandLineOf(hook)
    .split(/[\s="']+/)
    .filter((word) => /\w/.test(word))
    .flatMap((word) => manifestFiles(tree, joinPath(posix.dirname(state.path), word)));
}
