// Charts that Argo CD applies, from Applications that we cannot read.

import { commandsIn } from '../../render/shell/commands.ts';
import { filesMentioning, isDocument, isInstructions, mayGenerateObjects } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import { isWithin } from '../../repo/tree.ts';
import { applicationPathsInCode, whySetAside } from '../candidates.ts';
import type { Entry } from '../tool.ts';

const ARGO_CD = /argo[-_ ]?cd/i;

/** Argo CD only renders a chart, with values of its own, so what would stop Helm may not stop it. */
export function withArgoCdInMind(workspace: Workspace, entry: Entry, charts: readonly string[]): Entry {
  const sign = applicationFor(workspace, charts) ?? mentionOfArgoCd(workspace, charts);
  if (!sign) return entry;
  return { ...entry, guess: { what: `${sign}, so Helm may not be what installs ${entry.path}`, affects: 'all' } };
}

function applicationFor({ survey, tree }: Workspace, charts: readonly string[]): string | undefined {
  const namesChart = (text: string): boolean =>
    applicationPathsInCode(text).some(({ start, isComputed }) =>
      charts.some((chart) => (isComputed ? chart.startsWith(start) : chart === start.replace(/\/$/, ''))),
    );
  const file = ['argoproj.io/', 'argocd_application']
    .flatMap((word) => survey.mentioning(word, mayGenerateObjects))
    .find(({ path, text }) => namesChart(text) && !whySetAside(tree, path));
  return file && `${file.path} hands a chart to Argo CD`;
}

/** It counts only where no command installs anything with Helm, other than Argo CD itself. */
function mentionOfArgoCd(workspace: Workspace, charts: readonly string[]): string | undefined {
  if (charts.every((chart) => chart === '.' || ARGO_CD.test(chart))) return undefined;
  // The pages inside a chart came with it, and say nothing of this repository.
  const isInstalled = filesMentioning(workspace, 'helm', isInstructions)
    .filter(({ path }) => !(isDocument(path) && charts.some((chart) => isWithin(path, chart))))
    .flatMap(commandsIn)
    .some((command) => command.is('helm install', 'helm upgrade') && !/argo/i.test(command.rest));
  if (isInstalled) return undefined;
  if (ARGO_CD.test(textIfReadable(workspace.tree.file('README.md')))) return 'README.md speaks of Argo CD';
  const isNamed = workspace.gitRemotes().some((url) => ARGO_CD.test(url.split('/').findLast(Boolean) ?? ''));
  return isNamed ? 'the repository is named after Argo CD' : undefined;
}
