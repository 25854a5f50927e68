// Flux's post-build substitution. It looks like a shell's, but only `${...}` counts and `$$` stands for `$`.

import { checkOutputSize } from '../../base/limits.ts';
import { applyOperator, isDefaulting } from './operators.ts';
import { type Expression, Parser, type Part, SubstitutionError } from './parse.ts';

interface Use {
  readonly name: string;
  readonly result: string;
}

export type Substituted =
  /** `unset` names the variables that strict mode would refuse, once each. `uses` is what each expression became. */
  | { readonly text: string; readonly unset: string[]; readonly uses: Use[] }
  /** In Flux's words. */
  | { readonly error: string };

/** Throws a LimitError for expressions nested too deeply or a result that is too large. */
export function substitute(text: string, lookup: (name: string) => string | undefined): Substituted {
  if (!text.includes('$') && !text.includes('\0')) return { text, unset: [], uses: [] };
  const unset = new Set<string>();
  const uses: Use[] = [];
  const expand = (expression: Expression): string => {
    const { name, operator } = expression;
    const parameters = expression.parameters.map(evaluate);
    const value = lookup(name);
    if (value === undefined && !isDefaulting(operator)) unset.add(name);
    const result = applyOperator(expression, value ?? '', parameters);
    uses.push({ name, result });
    return result;
  };
  let size = 0;
  const evaluate = (part: Part): string => {
    const result = typeof part === 'string' ? part : expand(part);
    size += result.length;
    checkOutputSize(size, 'a substitution');
    return result;
  };
  try {
    return { text: new Parser(text).parts().map(evaluate).join(''), unset: [...unset], uses };
  } catch (error) {
    if (!(error instanceof SubstitutionError)) throw error;
    return { error: error.message };
  }
}
