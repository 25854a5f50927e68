// Rewrites a bundled file into one that does the same, and that V8 runs sooner.

import { parse, type Token, tokTypes } from 'acorn';
import { unicodeEscaped } from '../src/base/escapes.ts';

/**
 * Node 20 gives each object made by `{ ...old, field }` a hidden class of its own, and every later read of it misses
 * the inline caches. That happens only if the literal starts with the spread of an object, so `...null` is put first.
 */
export function withSharedShapes(code: string): string {
  const cuts = [0];
  let previous: Token | undefined;
  parse(code, {
    ecmaVersion: 'latest',
    onToken(token) {
      if (token.type === tokTypes.ellipsis && previous?.type === tokTypes.braceL) cuts.push(token.start);
      previous = token;
    },
  });
  return cuts.map((start, index) => code.slice(start, cuts[index + 1])).join('...null,');
}

/** esbuild wraps each module in a method named after its path, and V8 would make a hidden class for every one. */
export function withPlainWrappers(code: string): string {
  return code.replace(/\b(__esm|__commonJS)\(\s*\{\s*"[^"]*"/g, '$1({load');
}

/**
 * Required, the file is a module as before. Run as a script, it gives the module's body as a function, so the loader
 * need not copy the source to wrap it. The parentheses tell V8 to compile that function at once.
 */
export function asScriptToo(code: string): string {
  const use = '(body) => (this === globalThis ? body : body(require, module, exports))';
  return `(${use})((function (require, module, exports) {${code}\n}));\n`;
}

/** esbuild leaves regular expressions as they are, and one wide character would make V8 hold the whole source at twice the size. */
export function asAscii(code: string): string {
  return unicodeEscaped(code, /[\x80-\uffff]/g);
}
