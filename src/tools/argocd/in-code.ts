// Applications that are written in code, scripts or pages, of which we read only the path.

import { commandsLike } from '../../render/shell/commands.ts';
import { filesMentioning } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { SourceFile } from '../../repo/source-file.ts';

interface SyncedPath {
  readonly file: SourceFile;
  readonly start: string;
  /** The rest of the path is worked out when the code runs. */
  readonly isComputed: boolean;
}

const PATH = /\bpath["']?\s*[:=]\s*["']?(?:\.\/)?([\w./-]+)(\$?\{|%)?/gi;

/** The source paths in the wanted files that declare an Application, and those given to `argocd app create`. */
export function pathsSyncedByCode(workspace: Workspace, isWanted: (path: string) => boolean): SyncedPath[] {
  const written = ['argoproj.io/v1alpha1', 'argocd_application']
    .flatMap((word) => filesMentioning(workspace, word, isWanted))
    .flatMap((file) =>
      [...file.text.matchAll(PATH)].map(([, start = '', computed]) => ({ file, start, isComputed: !!computed })),
    );
  const created = commandsLike(workspace, 'argocd app create')
    .filter(({ isComment }) => !isComment)
    .flatMap(({ file, flags }) => flags.all('path').map((start) => ({ file, start, isComputed: false })));
  return [...written, ...created];
}

const isTemplate = (path: string): boolean =>
  /(^|[-_./])(templates?|tmpl|tpl|j2|skeleton|scaffolds?)([-_./]|$)/i.test(path) &&
  /\.(ya?ml|json|template|tmpl|tpl|j2)$/.test(path) &&
  !/(^|\/)(examples?|samples?|docs?)\//.test(path);

/** A folder, and then a blank such as `${APP}`, `<app>`, `__app__` or `APP_NAME`. */
const OPEN_PATH = /\bpath["']?\s*:\s*["']?(?:\.\/)?((?:[\w.-]+\/)+?)(?:[$<{%]|__|[A-Z]{3,}(?![a-z]))/g;

/** The paths that templates of Applications leave open. A body for Argo CD's API has no kind, so the fields tell. */
export function pathsInTemplates({ survey }: Workspace): SyncedPath[] {
  return survey
    .mentioning('repoURL', isTemplate)
    .filter(({ text }) => text.includes('destination'))
    .flatMap((file) => [...file.text.matchAll(OPEN_PATH)].map(([, start = '']) => ({ file, start, isComputed: true })));
}
