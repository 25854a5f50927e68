// Go's text/template with the common Sprig functions. It gives what Go gives, or declines.
import { UnreadableError } from '../../base/errors.ts';
import type { Json } from '../../repo/json.ts';
import { Execution, type Settings } from './execute.ts';
import { fromData, type Numbers, Struct, TemplateDeclined, TemplateError } from './values.ts';

export { APPLICATION_SET_FUNCTIONS, resourceSetFunctions } from './function-sets.ts';

export interface TemplateOptions extends Settings {
  /** By default `float`, as for data that Go read from JSON. */
  readonly numbers?: Numbers;
}

export type TemplateResult =
  | { readonly text: string }
  /** Go fails too, in similar words. */
  | { readonly error: string; readonly offset: number }
  /** Why the result cannot be known: a function that is random or not implemented, or a limit. */
  | { readonly declined: string };

export function evaluateTemplate(source: string, data: Json | Struct, options: TemplateOptions = {}): TemplateResult {
  try {
    const dot = data instanceof Struct ? data : (fromData(data, options.numbers ?? 'float') ?? undefined);
    return { text: new Execution(options).evaluate(source, dot, options.trace) };
  } catch (error) {
    if (error instanceof TemplateError) return { error: error.message, offset: error.offset ?? 0 };
    if (error instanceof TemplateDeclined || error instanceof UnreadableError) return { declined: error.message };
    throw error;
  }
}
