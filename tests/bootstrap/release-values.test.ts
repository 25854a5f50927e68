import { expect, it } from 'vitest';
import { ReleaseValues } from '../../src/render/applied-sources.ts';
import { placeholder } from '../../src/render/placeholders.ts';

function fieldsOf(layer) {
  const values = new ReleaseValues();
  values.add(layer);
  return values.fields;
}

it('merges all documents of a values file, as Helm does', () => {
  expect(fieldsOf('a: {b: 1}\n---\na: {password: hunter22}\n')).toEqual({
    values: { a: { b: 1, password: 'hunter22' } },
    secrets: ['hunter22'],
  });
});

it.each([
  ['create', true],
  ['installCRDs', true],
  ['enableWebhook', true],
  ['installationID', false],
])('takes an unknown %s for a switch: %s', (key, isSwitch) => {
  expect(!!fieldsOf({ part: { [key]: placeholder('X') } }).valuesDoubt).toBe(isSwitch);
});
