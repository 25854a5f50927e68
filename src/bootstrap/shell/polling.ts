// `while` loops. One that waits changes nothing, and a person who follows the runbook has to wait there too.

import * as unbash from 'unbash';
import { hasWildcard } from '../../base/glob.ts';
import { textOfWord } from '../../render/shell/words.ts';
import type { Expander, ProgramCall } from './transcript.ts';

export const UNTIL_IT_SUCCEEDS = 'again until it succeeds';

const PROBE = /(?:^|[\s(])(curl|wget|nc|ssh|ping|kubectl|oc|talosctl|helm|flux) /;
const COMPARISON = /^(==?|!=|-(eq|ne|lt|le|gt|ge))$/;

export function sleeps(node: unbash.SyntaxNode): boolean {
  let isFound = node.type === 'Command' && node.name?.value === 'sleep';
  unbash.forEachChild(node, (child) => {
    isFound ||= sleeps(child);
  });
  return isFound;
}

/** The one variable of a `while read NAME` loop. */
export function variableReadBy({ kind, clause: { commands } }: unbash.While): string | undefined {
  const command = commands.length === 1 && kind === 'while' ? commands[0]?.command : undefined;
  if (command?.type !== 'Command' || command.name?.value !== 'read') return undefined;
  return /^(?:-r )?(\w+)$/.exec(command.args.map(({ text }) => text).join(' '))?.[1];
}

/** The words of a `[[ ]]` as those of a `[ ]`, where it is one comparison with no pattern. */
export function wordsOfComparison(test: unbash.TestExpression, expander: Expander): string[] | undefined {
  if (test.type !== 'TestBinary' || !COMPARISON.test(test.operator)) return undefined;
  const [left, right] = [textOfWord(test.left, expander), textOfWord(test.right, expander)];
  return hasWildcard(right) ? undefined : ['[', left, test.operator, right, ']'];
}

/** Records a loop whose condition is `call`, if that asks a server something. */
export function addPoll(call: ProgramCall, keyword: 'while' | 'until'): void {
  const { transcript, pasted } = call;
  const asked = [pasted, ...transcript.outputsIn(pasted).map((output) => output.pasted)].join(' ');
  const name = PROBE.exec(asked)?.[1];
  if (!name || asked.includes('\n')) return;
  transcript.add({ ...call, name, pasted: `${keyword} ${pasted}; do sleep 5; done` }, '');
  transcript.amend(transcript.commands.length - 1, () => ({ polls: true }));
}
