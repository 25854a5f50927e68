// The commands that a document tells a person to run. They are a claim, so always a guess.

import { posix } from 'node:path';
import { ifReadable } from '../../base/errors.ts';
import { withoutIndent } from '../../base/words.ts';
import type { AppliedSource } from '../../render/applied-sources.ts';
import { hasPlaceholder, withBlanks } from '../../render/placeholders.ts';
import { installsIn } from '../../render/shell/commands.ts';
import { textAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { withFoldersAbove } from '../../repo/tree.ts';
import { follow, readingOf } from '../follow.ts';
import type { BootstrapCommand, Reader } from '../reader.ts';
import { type Script, scriptAt } from '../shell/script.ts';
import { Shell } from '../shell/shell.ts';

/** The recovery of one component, as in `longhorn-recovery.md`, is no step of bringing a cluster up. */
const ABOUT_BOOTSTRAP =
  /bootstrap|(^|\/[\d_-]*|(disaster|cluster|full).?)recovery|rebuild|getting.?started|from.?scratch/i;
const DOCUMENT = /(^|\/)(readme|install|setup)[^/]*\.md$/i;
/** A runbook such as `postgres-recovery.md` starts from a backup of one thing, which a first install does not have. */
const RUNBOOK =
  /(^|\/)(?!(disaster|cluster|full|k8s|kubernetes|k3s|talos|flux|argo|bootstrap))[a-z\d]+[-_](disaster[-_])?(recovery|rebuild)[^/]*$/i;
const UNDOES = /uninstall|tear.?down|clean.?up|troubleshoot|debug|\btest/i;
const HEADING_OR_BLOCK = /^(#+) (.*)|^([ \t]*)(```+|~~~+)[ \t]*(\S*).*\r?\n([\s\S]*?)^[ \t]*\4/gm;
const SHELL_LANGUAGE = /^(|(ba|z)?sh|shell.*|console|terminal)$/i;

export const readme: Reader = {
  name: 'readme',
  readsDocuments: true,
  find: (context) =>
    context
      .filesAt(
        (path) => DOCUMENT.test(path) || (path.endsWith('.md') && ABOUT_BOOTSTRAP.test(path) && !RUNBOOK.test(path)),
      )
      .filter((file) => ifReadable(() => installsIn(file).length > 0))
      .map(({ path }) => path),
  read(path, context) {
    const file = context.workspace.tree.file(path) as SourceFile;
    const folders = withFoldersAbove(posix.dirname(path));
    const isMarked = ABOUT_BOOTSTRAP.test(path) || folders.length === 1 || /^docs?\/[^/]*$/.test(path);
    const marked = new Set<BootstrapCommand>();
    const transcript = follow(context, file, folders, (each, environment) => {
      for (const { script, headings } of blocksIn(file)) {
        // A block may go on where the last one ended, or start again.
        environment.folders = [
          ...new Set([...environment.folders.filter((folder) => context.workspace.tree.list(folder)), ...folders]),
        ];
        const before = each.commands.length;
        if (!UNDOES.test(headings)) new Shell(each, environment).run(script);
        if (isMarked || ABOUT_BOOTSTRAP.test(headings))
          for (const command of each.commands.slice(before)) marked.add(command);
      }
    });
    // The README of one application tells how to apply that by hand, which the engine does instead.
    const startsEngine = transcript.commands.some((command) => command.startsEngine);
    const meant = transcript.commands.filter((command) => startsEngine || marked.has(command));
    const commands = meant.filter(({ applies }) => !applies.some(whyNotRunnable));
    const skipped = meant.flatMap(({ title, applies, origin }) => {
      const why = applies.map(whyNotRunnable).find(Boolean);
      return why ? { what: `\`${title}\` of ${path}`, why, origin } : [];
    });
    return { ...readingOf(transcript), commands, skipped, path, title: path, guess: 'only a document says so' };
  },
};

/** Documents are full of files and names that the reader is to make up. */
function whyNotRunnable(source: AppliedSource): string | undefined {
  if (source.type === 'objects' && source.objects.some((object) => hasPlaceholder(textAt(object, 'metadata', 'name'))))
    return 'the name of what it creates is left open';
  return source.type === 'unknown' && !source.isBuiltIntoProgram
    ? `it applies ${source.what}, and ${source.why.replace(/^it /, 'that ')}`
    : undefined;
}

function* blocksIn(file: SourceFile): Iterable<{ script: Script; headings: string }> {
  const headings: string[] = [];
  for (const { 0: whole, 1: level, 2: heading = '', 5: language = '', 6: code = '', index } of file.text.matchAll(
    HEADING_OR_BLOCK,
  )) {
    if (level) headings.splice(level.length - 1, headings.length, heading);
    if (level || !SHELL_LANGUAGE.test(language)) continue;
    const text = withBlanks(withoutIndent(code).replace(/^[$%❯] /gm, ''));
    yield { script: scriptAt(file, index + whole.indexOf('\n') + 1, text), headings: headings.join(' ') };
  }
}
