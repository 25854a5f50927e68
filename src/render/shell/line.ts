// Reads one command line by itself, with no script around it. It is never run.

import { posix } from 'node:path';
import * as unbash from 'unbash';
import { LIMITS } from '../../base/limits.ts';
import { blankFor, PLACEHOLDERS } from '../placeholders.ts';
import { firstOperandOf } from './flags.ts';
import { fieldsOfWord, type WordScope } from './words.ts';

/** The parser calls itself for each bracket that opens, so thousands would overflow the stack. */
const isTooNested = (script: string): boolean => script.split(/[({]/).length > LIMITS.nesting;

function simpleCommandsIn(node: unbash.SyntaxNode): unbash.Command[] {
  const found = node.type === 'Command' ? [node] : [];
  unbash.forEachChild(node, (child) => found.push(...simpleCommandsIn(child)));
  return found;
}

/** What a shell with these arguments runs: a file, or with `isInline` the code itself. */
export function shellArgumentsOf(words: readonly string[]): {
  script?: string;
  isInline: boolean;
  parameters: string[];
} {
  const at = firstOperandOf(words, /^-\w*o$/, /^[-+]/);
  const [script, ...parameters] = at < 0 ? [] : words.slice(at);
  return { script, parameters, isInline: words.slice(0, at).some((word) => /^-\w*c/.test(word)) };
}

/** The script of a command such as `sh -c SCRIPT`. */
export function inlineScriptOf([program = '', ...words]: readonly string[]): string | undefined {
  const { script, isInline } = shellArgumentsOf(words);
  return isInline && /^(ba|da|a|z)?sh$/.test(posix.basename(program)) ? script : undefined;
}

/** `variables` are all that are set. Without them, any may be, and a pattern stays as it is written. */
function wordsOf({ name, args }: unbash.Command, variables?: ReadonlyMap<string, string>): string[] {
  const unknown = (): string => blankFor('output');
  const get = (key: string): string[] | undefined => (variables?.has(key) ? [variables.get(key) ?? ''] : undefined);
  const environment = { get, set() {}, glob: () => (variables ? [blankFor('files')] : []), isComplete: !!variables };
  const scope: WordScope = { environment, substitute: unknown, fileOf: unknown };
  return [name ?? [], args].flat().flatMap((word) => (word.type === 'Word' ? fieldsOfWord(word, scope) : word.text));
}

/** The words of each command, in the order that they are written. What cannot be known becomes a placeholder. */
export function wordsOfEach(script: string): string[][] {
  // Most lines are plain, and loading the parser takes time.
  if (/^[\w \t./:,@-]*$/.test(script)) return [script.trim().split(/\s+/)];
  if (isTooNested(script)) return [[blankFor('program')]];
  return simpleCommandsIn(unbash.parse(script)).map((command) => wordsOf(command));
}

/** The words of the one plain command that runs. Undefined for a pipeline, a script or a word that we cannot know. */
export function soleCommandOf(argv: readonly string[], variables: ReadonlyMap<string, string>): string[] | undefined {
  const script = inlineScriptOf(argv);
  if (script === undefined) return [...argv];
  if (isTooNested(script)) return undefined;
  const { commands, errors } = unbash.parse(script.replaceAll('\r\n', '\n'));
  const [command, another] = commands
    .map((statement) => statement.command)
    .filter((each) => each.type !== 'Command' || each.name?.value !== 'set');
  if (errors?.length || another || command?.type !== 'Command') return undefined;
  if (command.prefix.length > 0 || command.redirects.length > 0) return undefined;
  const words = wordsOf(command, variables);
  if (words.some((word) => word.startsWith('~') || word.search(PLACEHOLDERS) >= 0)) return undefined;
  return words.slice(words[0] === 'exec' ? 1 : 0);
}
