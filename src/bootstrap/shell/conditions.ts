// `test`, `[` and `[[`.

import type { TestExpression } from 'unbash';
import { matchesGlob } from '../../base/glob.ts';
import { hasPlaceholder } from '../../render/placeholders.ts';
import { textOfWord } from '../../render/shell/words.ts';
import type { ExitStatus, ShellEnvironment } from './environment.ts';
import type { Expander, Transcript } from './transcript.ts';

export const negated = (status: ExitStatus): ExitStatus => (typeof status === 'boolean' ? !status : status);

/** The status of `left && right`, or of `left || right`. */
export function combined(operator: string, left: ExitStatus, right: ExitStatus): ExitStatus {
  const decisive = operator === '||' || operator === '-o';
  if (left === decisive || right === decisive) return decisive;
  return left === 'choice' || typeof right === 'boolean' ? left : right;
}

export function statusOfTest(
  words: readonly string[],
  environment: ShellEnvironment,
  transcript: Transcript,
): ExitStatus {
  const [first = '', second = '', third = ''] = words;
  if (first === '!') return negated(statusOfTest(words.slice(1), environment, transcript));
  if (/^-[a-mo-y]$/i.test(first) && words.length === 2) {
    // A file that the repository lacks may be made by hand, or ignored by Git.
    const path = environment.find(second);
    return path === undefined
      ? 'probe'
      : first === '-d'
        ? !!transcript.tree.list(path)
        : first !== '-f' || !!transcript.tree.file(path);
  }
  if (words.length > 3) return 'probe';
  if (words.some(hasPlaceholder)) {
    // A test for an empty variable mostly checks that a required one is there.
    return words.length < 3 || transcript.outputsIn(words.join(' ')).length > 0 ? 'probe' : 'choice';
  }
  if (words.length < 3) return first === '-z' ? !second : !!(words.length === 2 ? second : first);
  return compared(first, second, third);
}

function compared(left: string, operator: string, right: string): ExitStatus {
  if (/^[=!]?=$/.test(operator)) return matchesGlob(right, left, 'shell') === (operator !== '!=');
  const [one, other] = [Number(left), Number(right)];
  const results: Record<string, boolean> = {
    '-eq': one === other,
    '-ne': one !== other,
    '-lt': one < other,
    '-le': one <= other,
    '-gt': one > other,
    '-ge': one >= other,
  };
  return results[operator] ?? 'probe';
}

export function statusOfExpression(expression: TestExpression, expander: Expander): ExitStatus {
  const statusOf = (each: TestExpression): ExitStatus => statusOfExpression(each, expander);
  const test = (...words: string[]): ExitStatus => statusOfTest(words, expander.environment, expander.transcript);
  switch (expression.type) {
    case 'TestUnary':
      return test(expression.operator, textOfWord(expression.operand, expander));
    case 'TestBinary':
      return test(textOfWord(expression.left, expander), expression.operator, textOfWord(expression.right, expander));
    case 'TestLogical':
      return expression.operands.map(statusOf).reduce((left, right) => combined(expression.operator, left, right));
    case 'TestNot':
      return expression.negations.reduce(negated, statusOf(expression.operand));
    case 'TestGroup':
      return statusOf(expression.expression);
  }
}
