import { type JsonObject, listAt, objectAt, textAt, textsAt, valueAt } from '../repo/json.ts';

export function hasLabels(labels: JsonObject, wanted: JsonObject): boolean {
  return Object.entries(wanted).every(([key, value]) => valueAt(labels, key) === value);
}

/** A LabelSelector with `matchLabels` and `matchExpressions`. An empty one matches everything. */
export function selects(selector: JsonObject, labels: JsonObject): boolean {
  return (
    hasLabels(labels, objectAt(selector, 'matchLabels')) &&
    listAt(selector, 'matchExpressions').every((expression) => {
      const value = textAt(labels, textAt(expression, 'key') ?? '');
      const listed = value !== undefined && textsAt(expression, 'values').includes(value);
      const excess = (): number =>
        /^[-+]?\d+$/.test(value ?? '') ? Number(value) - Number(textAt(expression, 'values', 0)) : Number.NaN;
      switch (textAt(expression, 'operator')) {
        case 'In':
          return listed;
        case 'NotIn':
          return !listed;
        case 'Exists':
          return value !== undefined;
        case 'Gt':
          return excess() > 0;
        case 'Lt':
          return excess() < 0;
        default:
          return value === undefined;
      }
    })
  );
}
