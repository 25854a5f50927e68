// Charts that Argo CD may apply, where too little says so to check them that way.

import { commandsIn } from '../../render/shell/commands.ts';
import { filesMentioning, isDocument, isInstructions } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import { isWithin } from '../../repo/tree.ts';
import type { Entry } from '../tool.ts';

const ARGO_CD = /argo[-_ ]?cd/i;

/** Argo CD only renders a chart, with values of its own, so what would stop Helm may not stop it. */
export function withArgoCdInMind(workspace: Workspace, entry: Entry, charts: readonly string[]): Entry {
  if (charts.every((chart) => chart === '.' || ARGO_CD.test(chart))) return entry;
  if (!ARGO_CD.test(textIfReadable(workspace.tree.file('README.md')))) return entry;
  // The pages inside a chart came with it, and say nothing of this repository.
  const isInstalled = filesMentioning(workspace, 'helm', isInstructions)
    .filter(({ path }) => !(isDocument(path) && charts.some((chart) => isWithin(path, chart))))
    .flatMap(commandsIn)
    .some((command) => command.is('helm install', 'helm upgrade') && !/argo/i.test(command.rest));
  const what = `README.md speaks of Argo CD, so Helm may not be what installs ${entry.path}`;
  return isInstalled ? entry : { ...entry, guess: { what, affects: 'all' } };
}
