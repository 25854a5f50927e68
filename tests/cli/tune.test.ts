import { compileFunction, runInNewContext } from 'node:vm';
import { describe, expect, it } from 'vitest';
import { asAscii, asScriptToo, withSharedShapes } from '../../scripts/tune.ts';

describe('what the build rewrites', () => {
  it('is the first spread of an object, and no text, pattern, list or call', () => {
    const others = `["{...a}",/{...a}/,[...b],f(...b),{x:1,...a},({x,...rest})=>rest]`;
    expect(withSharedShapes(`f({...a,...b},{\n...a});${others}`)).toBe(
      `f({...null,...a,...b},{\n...null,...a});${others}`,
    );
  });

  it('keeps a key named __proto__ a key', () => {
    const code = `JSON.stringify({...JSON.parse('{"__proto__":{"a":1}}'),b:2})`;
    expect(runInNewContext(withSharedShapes(code))).toBe('{"__proto__":{"a":1},"b":2}');
  });

  it('has only ASCII, and matches the same', () => {
    const code = asAscii(`/^µ😀$/u.test('µ😀')`);
    expect(code).toMatch(/^[ -~]+$/);
    expect(runInNewContext(code)).toBe(true);
  });
});

it('makes a file that works both as a module and as a script', () => {
  const code = asScriptToo('"use strict"; module.exports = require("name") // a last comment');
  const [required, loaded] = [{ exports: {} }, { exports: {} }];
  compileFunction(code, ['require', 'module', 'exports']).call(required.exports, String, required, required.exports);
  runInNewContext(code)(String, loaded, loaded.exports);
  expect([required.exports, loaded.exports]).toEqual(['name', 'name']);
});
