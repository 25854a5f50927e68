// Selectors in the syntax of `kubectl --selector`.

import { labelValue, qualifiedName } from '../../kube/schema/built-in/forms.ts';
import type { JsonObject } from '../../repo/json.ts';
import { decline } from './stop.ts';

const OPERATORS: Record<string, string> = {
  '=': 'In',
  '==': 'In',
  in: 'In',
  '!=': 'NotIn',
  notin: 'NotIn',
  '>': 'Gt',
  '<': 'Lt',
};

const TOKEN = /==|!=|[=!<>(),]|[^\s=!<>(),]+/g;

const isKey = (key: string): boolean => !qualifiedName(key) && key !== 'in' && key !== 'notin';

/** The same selector as a LabelSelector. */
export function parseLabelSelector(selector: string): JsonObject {
  const terms: string[][] = [[]];
  let inSet = false;
  for (const token of selector.match(TOKEN) ?? []) {
    if (token === '(' || token === ')') inSet = token === '(';
    if (token === ',' && !inSet) terms.push([]);
    else terms.at(-1)?.push(token);
  }
  if (selector.trim() === '') return {};
  return { matchExpressions: terms.map((term) => requirementOf(term) ?? decline(`the selector ${selector}`)) };
}

function requirementOf(tokens: readonly string[]): JsonObject | undefined {
  const negated = tokens[0] === '!';
  const [key = '', operator, ...rest] = tokens.slice(Number(negated));
  if (!isKey(key)) return undefined;
  if (operator === undefined) return { key, operator: negated ? 'DoesNotExist' : 'Exists' };
  const isSet = operator === 'in' || operator === 'notin';
  if (negated || (isSet ? rest[0] !== '(' || rest.at(-1) !== ')' : rest.length > 1)) return undefined;
  const listed = isSet ? rest.slice(1, -1).join(' ') : (rest[0] ?? '');
  const values = isSet ? listed.split(',').map((value) => value.trim()) : [listed];
  // Go's parser has its own ways with an empty value among others.
  if (!values.every((value) => (value === '' ? values.length === 1 : !labelValue(value)))) return undefined;
  const isOrder = operator === '<' || operator === '>';
  if (!Object.hasOwn(OPERATORS, operator) || (isOrder && !/^\d{1,15}$/.test(listed))) return undefined;
  return { key, operator: OPERATORS[operator], values };
}
