import { describe, expect, it } from 'vitest';
import { secretMasker } from '../../src/base/secrets.ts';
import { secretLinesOf } from '../../src/fix/secrets.ts';

const base64 = (text: string) => Buffer.from(text).toString('base64');
const VALUE = 'First<Line>\n"Second" line';

describe.each(['us', 'another-program'] as const)('in text written by %s', (author) => {
  it.each([
    ['plain', VALUE],
    ['quoted', JSON.stringify(VALUE).slice(1, -1)],
    ['quoted by Go', 'First\\u003cLine\\u003e\\n\\"Second\\" line'],
    ['as one of its lines', 'First<Line>'],
    ['in lower case', VALUE.toLowerCase()],
    ['in upper case', VALUE.toUpperCase()],
    ['in base64', base64(VALUE)],
    ['inside longer base64', base64(`x${VALUE}y`)],
  ])('a value is hidden %s', (_, spelling) => {
    expect(secretMasker([VALUE], author)(`got ${spelling}.`)).toBe('got ***.');
  });

  it('a very long value is hidden', () => {
    const value = 'long value '.repeat(20_000);
    expect(secretMasker([value], author)(`got ${value}.`)).toBe('got ***.');
  });
});

it("hides a short value in another program's message, and leaves our own words alone", () => {
  const [values, text] = [['a', 'flux', 'system'], 'a fluxcd name: systems, system'];
  expect(secretMasker(values, 'another-program')(text)).toBe('*** ***cd name: ***s, ***');
  expect(secretMasker(values, 'us')(text)).toBe('a fluxcd name: systems, ***');
});

it('finds a Secret in a patch that is written between double quotes', () => {
  const text = 'patches:\n  - patch: "apiVersion: v1\\nkind: Secret\\ndata: {a: aHVudGVyMg==}"\n';
  expect([...secretLinesOf(text)]).toEqual([2]);
});

it('hides a value that YAML has put between single quotes', () => {
  expect(secretMasker(["it's secret"], 'us')("key: 'it''s secret'")).toBe("key: '***'");
});
