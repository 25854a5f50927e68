// The parts of a script that cannot be followed. They are unseen where they may install something.

import { ifReadable } from '../../base/errors.ts';
import { withoutComments } from '../../base/words.ts';
import { unknownSource } from '../../render/applied-sources.ts';
import { installsIn } from '../../render/shell/commands.ts';
import type { Origin } from '../../repo/source-file.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { mayChangeCluster } from '../marks.ts';
import type { Script } from './script.ts';
import type { Expander } from './transcript.ts';

function addGap(
  { transcript, environment }: Expander,
  origin: Origin,
  why: string,
  hints: string,
  doubt?: string,
): void {
  const applies = [unknownSource(`a part of ${origin.file.path}`, why, hints)];
  transcript.commands.push({ origin, title: 'script', folder: environment.folder, applies, needs: [], doubt });
}

const installingLinesIn = (file: SourceFile): string[] =>
  ifReadable(() => installsIn(file).map(({ lead, program, rest }) => `${lead}${program} ${rest}`)) ?? [];

/** The parser recovers from an error, but may have lost the commands after it. */
export function noteUnparsed(shell: Expander, { text, originAt }: Script, offset: number): void {
  const lines = installingLinesIn(SourceFile.fromText('', text.slice(offset)));
  if (lines.length > 0) addGap(shell, originAt(offset), 'it is not valid shell', lines.join(' '));
}

export function noteGivenUp(shell: Expander, { text, originAt }: Script, offset: number, why: string): void {
  const { files, doubt } = shell.transcript;
  const code = [SourceFile.fromText('', text), ...files];
  if (code.some(mayChangeCluster))
    addGap(shell, originAt(offset), why, `${withoutComments(text)} ${code.flatMap(installingLinesIn)}`, doubt);
}
