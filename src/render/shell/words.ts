// Expands a shell's words. What cannot be known becomes a placeholder.

import type { ParameterExpansionPart, ParameterOperation, ParsedScript, Word, WordPart } from 'unbash';
import { hasWildcard, matchingPrefixes } from '../../base/glob.ts';
import { LIMITS } from '../../base/limits.ts';
import { isCredential } from '../applied-sources.ts';
import { blankFor, hasPlaceholder, placeholder } from '../placeholders.ts';

export interface WordScope {
  readonly environment: {
    /** No person supplies further variables, so every default holds. */
    readonly isComplete?: boolean;
    get(name: string): readonly string[] | undefined;
    set(name: string, value: string): void;
    glob(pattern: string): string[];
  };
  /** What a command substitution prints. */
  substitute(script: ParsedScript | undefined): string;
  /** The path of a file that holds what a process substitution prints. */
  fileOf(script: ParsedScript | undefined): string;
}

/** A word as one text, as in an assignment. */
export function textOfWord(word: Pick<Word, 'parts' | 'value'> | undefined, scope: WordScope): string {
  return word?.parts?.map((part) => valuesOfPart(part, scope).join(' ')).join('') ?? word?.value ?? '';
}

/** The arguments that a word becomes. */
export function fieldsOfWord(word: Word, scope: WordScope): string[] {
  if (!word.parts) return [word.value];
  const fields = withBracesExpanded(word.parts).flatMap((parts) =>
    parts.reduce<string[]>((done, part) => joined(done, part, scope), []),
  );
  if (!word.parts.some(({ type }) => type === 'Glob')) return fields;
  return fields.flatMap((pattern) => {
    const paths = hasWildcard(pattern) ? scope.environment.glob(pattern) : [];
    return paths.length > 0 ? paths : hasPlaceholder(pattern) ? pattern.replaceAll('*', blankFor('name')) : pattern;
  });
}

function joined(fields: readonly string[], part: WordPart, scope: WordScope): string[] {
  const [done, open] = [fields.slice(0, -1), fields.at(-1) ?? ''];
  const values = valuesOfPart(part, scope);
  const isSplit = /^(Simple|Parameter|Command)Expansion$/.test(part.type);
  const [first, ...rest] = isSplit ? values.flatMap((value) => value.match(/\S+/g) ?? []) : values;
  return first === undefined ? [...fields] : [...done, open + first, ...rest];
}

/** The parts of each word that lists such as `{a,b}` make of one. */
function withBracesExpanded(parts: readonly WordPart[]): WordPart[][] {
  let words: WordPart[][] = [[]];
  for (const part of parts) {
    const isList = /^\{[^{}$]*,[^{}$]*\}$/.test(part.text) && words.length < LIMITS.nesting;
    const texts = isList ? part.text.slice(1, -1).split(',') : [blankFor('word')];
    const choices =
      part.type === 'BraceExpansion' ? texts.map((value): WordPart => ({ ...part, type: 'Literal', value })) : [part];
    words = words.flatMap((word) => choices.map((choice) => [...word, choice]));
  }
  return words;
}

/** Several only for `$@` and arrays. */
function valuesOfPart(part: WordPart, scope: WordScope): readonly string[] {
  switch (part.type) {
    case 'DoubleQuoted':
    case 'LocaleString': {
      const values = part.parts.map((each) => valuesOfPart(each, scope));
      return values.length === 1 && /^"\$(@|\{(\w+\[@\]|@)[^}]*\})"$/.test(part.text)
        ? (values[0] ?? [])
        : [values.map((each) => each.join(' ')).join('')];
    }
    case 'SimpleExpansion':
      return variable(part.text.slice(1), false, scope) ?? unset(part.text.slice(1));
    case 'ParameterExpansion':
      return parameter(part, scope);
    case 'CommandExpansion':
      return [scope.substitute(part.script)];
    case 'ProcessSubstitution':
      return [scope.fileOf(part.script)];
    case 'ArithmeticExpansion':
      return [blankFor('number')];
    default:
      return ['value' in part ? part.value : part.text];
  }
}

function variable(name: string, isWhole: boolean, { environment }: WordScope): readonly string[] | undefined {
  const values = environment.get(name);
  return isWhole || name === '@' || name === '*' ? values : values?.slice(0, 1);
}

const unset = (name: string): string[] => [
  /^[a-z_]/i.test(name) ? placeholder(name) : blankFor(`argument${name.replace(/\D/, 's')}`),
];

function parameter(
  { parameter: name, prefix, index, operation }: ParameterExpansionPart,
  scope: WordScope,
): readonly string[] {
  const key = index && textOfWord(index, scope);
  const found = variable(name, key !== undefined, scope);
  if (prefix || (key && !/^([@*]|\d+)$/.test(key))) return [blankFor(name)];
  const values = key && /\d/.test(key) ? found?.slice(Number(key), Number(key) + 1) : found;
  if (operation?.type === 'Default') return defaulted(name, values, operation, scope);
  if (!values) return unset(name);
  if (operation?.type === 'Slice' && name === '@') return values.slice(Number(textOfWord(operation.offset, scope)) - 1);
  return operation ? values.map((value) => edited(value, operation, scope) ?? blankFor(name)) : values;
}

function defaulted(
  name: string,
  values: readonly string[] | undefined,
  { operator, operand }: Extract<ParameterOperation, { type: 'Default' }>,
  scope: WordScope,
): readonly string[] {
  const isSet = !!values && values.length > 0 && (!operator.startsWith(':') || values.join('') !== '');
  if (operator.endsWith('+')) return isSet ? [textOfWord(operand, scope)] : [];
  const isOpen = values?.length === 1 && values[0] === unset(name)[0];
  if ((isSet && !isOpen) || operator.endsWith('?')) return values ?? unset(name);
  const fallback = textOfWord(operand, scope);
  // An empty default only guards against `set -u`: the value is still the caller's.
  if (!scope.environment.isComplete && (!fallback || isCredential(name, fallback))) return values ?? unset(name);
  if (operator.endsWith('=')) scope.environment.set(name, fallback);
  return [fallback];
}

function edited(value: string, operation: ParameterOperation, scope: WordScope): string | undefined {
  if (hasPlaceholder(value)) return undefined;
  if (operation.type === 'Remove') return withoutMatch(value, textOfWord(operation.operand, scope), operation.operator);
  if (operation.type === 'CaseModification' && operation.operator.length === 2)
    return operation.operator === '^^' ? value.toUpperCase() : value.toLowerCase();
  if (operation.type !== 'Replace') return undefined;
  const [old, now] = [textOfWord(operation.pattern, scope), textOfWord(operation.replacement, scope)];
  if (!old || hasWildcard(old) || /[#%]/.test(operation.operator)) return undefined;
  return operation.operator === '//' ? value.replaceAll(old, () => now) : value.replace(old, () => now);
}

function withoutMatch(value: string, pattern: string, operator: string): string {
  const isPrefix = operator.startsWith('#');
  const inOrder = (text: string): string[] => (isPrefix ? [...text] : [...text].reverse());
  const backwards = (pattern.match(/\[[^\]]+\]|\\.|./gsu) ?? []).reverse().join('');
  const lengths = matchingPrefixes(isPrefix ? pattern : backwards, inOrder(value), 'shell');
  const length = (operator.length === 2 ? lengths.at(-1) : lengths[0]) ?? 0;
  return inOrder(inOrder(value).slice(length).join('')).join('');
}
