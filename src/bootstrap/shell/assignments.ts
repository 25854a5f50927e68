// Assignments, and the commands that declare variables.

import type * as unbash from 'unbash';
import { blankFor } from '../../render/placeholders.ts';
import { fieldsOfWord, textOfWord } from '../../render/shell/words.ts';
import type { Expander } from './transcript.ts';

export const DECLARATIONS = new Set(['export', 'local', 'declare', 'typeset', 'readonly']);

/** The values that the running function's local variables hide. */
export type HiddenValues = Map<string, readonly string[] | undefined>;

export function assign(shell: Expander, { name, value, append, index }: unbash.Assignment): void {
  const { environment, transcript } = shell;
  const old = append ? (environment.variables.get(name) ?? []) : [];
  if (index) environment.set(name, blankFor(name));
  else if (value.type === 'Word') environment.set(name, old.join(' ') + textOfWord(value, shell));
  else environment.set(name, ...old, ...value.elements.flatMap((word) => fieldsOfWord(word, shell)));
  transcript.spend(environment.variables.get(name)?.join(''));
}

export function declare(
  shell: Expander,
  keyword: string,
  args: readonly unbash.CommandArgument[],
  hidden?: HiddenValues,
): void {
  for (const each of args) {
    const name = each.type === 'Word' ? each.value : each.name;
    if (keyword === 'export') shell.environment.export(name);
    else if (keyword === 'local' && !hidden?.has(name)) hidden?.set(name, shell.environment.variables.get(name));
    if (each.type === 'Assignment') assign(shell, each);
  }
}
