import fc from 'fast-check';
import { expect, it } from 'vitest';
import { flatMap } from '../../src/cli/flat-map.ts';

const holed = <T>(item: fc.Arbitrary<T>) => fc.sparseArray(item, { maxLength: 6 });

it("gives what V8's flatMap gives, and makes the same calls", () => {
  const property = fc.property(holed(fc.oneof(fc.anything(), holed(fc.anything()))), (items) => {
    const outcomeOf = (method: typeof flatMap) => {
      const calls: unknown[] = [];
      const convert = function (this: unknown, ...given: unknown[]) {
        calls.push([this, ...given]);
        return given[0];
      };
      return { result: method.call(items, convert, 'self'), calls };
    };
    expect(outcomeOf(flatMap)).toStrictEqual(outcomeOf(Array.prototype.flatMap));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
