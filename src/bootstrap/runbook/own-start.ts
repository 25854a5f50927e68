// How the repository itself runs Terraform. Only a runbook asks, so a check never follows scripts for this.

import { uniqueBy } from '../../base/collections.ts';
import { ifReadable } from '../../base/errors.ts';
import { commandsIn } from '../../render/shell/commands.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { contextFor } from '../detect.ts';
import type { ClusterBootstrap } from '../index.ts';
import { doubtAboutName } from '../marks.ts';
import { bootstrapId } from '../reader.ts';
import { READERS } from '../readers/index.ts';

const runsTerraform = (file: SourceFile): boolean =>
  !!ifReadable(() =>
    commandsIn(file).some(
      ({ program, rest, isComment }) => program === 'terraform' && !isComment && /\bapply\b/.test(rest),
    ),
  );
/** It applies a part, undoes something, or applies a saved plan. */
const NOT_THE_WHOLE = /\s-{1,2}(target|destroy|replace|refresh-only)\b|\s[^\s-]\S*plan\S*$|\splan\S*$/;

/** Where the scripts and tasks agree on the command that runs a bootstrap, it starts with that. */
export function withOwnStarts(
  workspace: Workspace,
  bootstraps: readonly ClusterBootstrap[],
): readonly ClusterBootstrap[] {
  if (!bootstraps.some(({ reader }) => reader.isRunBy)) return bootstraps;
  const context = contextFor(workspace, () => undefined, runsTerraform);
  const callers = READERS.filter(({ findsCommands }) => findsCommands)
    .flatMap((reader) => reader.find(context).flatMap((found) => reader.read(found, context) ?? []))
    .filter((caller) => !doubtAboutName(bootstrapId(caller)));
  return bootstraps.map((bootstrap) => {
    const runs = callers.flatMap(({ title, commands }) =>
      commands
        .filter((command) => !command.doubt && bootstrap.reader.isRunBy?.(bootstrap, command))
        // A person who recovers a cluster should see what is going to be destroyed.
        .map((command) => ({
          ...command,
          source: title,
          text: command.text?.replace(/ -{1,2}auto-approve\b/, '') ?? '',
        }))
        .filter(({ text }) => !NOT_THE_WHOLE.test(text)),
    );
    const [run, another] = uniqueBy(runs, ({ text }) => text);
    const program = run && /^\w+( -chdir=\S+)?(?= apply)/.exec(run.text)?.[0];
    if (!run || another || !program) return bootstrap;
    // A variable file that is kept outside the repository holds the variables.
    const hasFile = run.needs.some(({ type }) => type === 'file');
    const open = (bootstrap.start?.needs ?? []).filter(({ type }) => !hasFile || type === 'state');
    const { folder, source, text, needs } = run;
    return { ...bootstrap, start: { text: `${program} init && ${text}`, folder, source, needs: [...open, ...needs] } };
  });
}
