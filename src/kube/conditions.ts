import { type Json, type JsonObject, listAt, textAt } from '../repo/json.ts';

export const conditionsOf = (object: JsonObject): Json[] => listAt(object, 'status', 'conditions');

/** With `status`, only a condition that has it. */
export function conditionIn(object: JsonObject, type: string, status?: 'True' | 'False'): Json | undefined {
  return conditionsOf(object).find(
    (each) => textAt(each, 'type') === type && (!status || textAt(each, 'status') === status),
  );
}
