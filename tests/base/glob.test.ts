import { expect, it } from 'vitest';
import { expandGlob, matchesGlob, matchingPrefixes } from '../../src/base/glob.ts';

it.each([
  ['a*', 'a/b', ['text']],
  ['a**', 'a/b', ['text', 'path']],
  ['{a,b}.yaml', 'b.yaml', ['text', 'path']],
  ['{a,b}', '{a,b}', ['go']],
  ['[!a]', 'b', ['text', 'path']],
  ['[^a]?\\*', 'bc*', ['text', 'path', 'go']],
  ['[z-a]', 'a', []],
])('%s matches %s in %j', (pattern, text, dialects) => {
  expect((['text', 'path', 'go'] as const).filter((each) => matchesGlob(pattern, text, each))).toEqual(dialects);
});

it.each([
  ['*/', [2, 4]],
  ['[a-c]?[^a]', [3]],
  ['[a', []],
  ['[^]', []],
])('%s matches the prefixes %j of a/b/c', (pattern, lengths) => {
  expect(matchingPrefixes(pattern, [...'a/b/c'], 'envsubst')).toEqual(lengths);
});

it.each([
  ['a/**/*.yaml', ['a/b.yaml', 'a/b/c/d.yaml']],
  ['**/b/**/d.yaml', ['a/b/c/d.yaml']],
  ['a/**', ['a/b.yaml', 'a/b/c/d.yaml']],
  ['a/**.yaml', ['a/b.yaml']],
  ['a**/b.yaml', ['a/b.yaml', 'ab/b.yaml']],
])('in %s, two stars stand for folders only as a whole segment', (pattern, matching) => {
  const paths = ['a/b.yaml', 'a/b/c/d.yaml', 'ab/b.yaml'];
  expect(paths.filter((path) => matchesGlob(pattern, path, 'doublestar'))).toEqual(matching);
});

it.each([
  ['[!0-9]*', 'a/b', true],
  ['[!0-9]*', '1a', false],
  ['[', '[', true],
  ['{a,b}', 'a', false],
])("as a shell's pattern, %s against %s is %s", (pattern, text, matches) => {
  expect(matchesGlob(pattern, text, 'shell')).toBe(matches);
});

it('nests alternatives, and matches nothing where one is left open', () => {
  const names = ['a.yaml', 'b1.yaml', 'b.yaml', 'c.yaml'];
  expect(names.filter((name) => matchesGlob('{a,b{,[0-9]}}.yaml', name))).toEqual(names.slice(0, 3));
  expect(matchesGlob('{a', '{a')).toBe(false);
  expect(matchesGlob(`${'{'.repeat(50_000)}a${'}'.repeat(50_000)}`, 'a')).toBe(false);
  expect(matchesGlob(`${'*a'.repeat(50)}b`, 'a'.repeat(200))).toBe(false);
});

it('expands a pattern segment by segment, where only a shell passes over hidden names', () => {
  const namesIn = (folder) => ({ '.': ['.git', 'a', 'b'], 'a/': ['.env', 'x.yaml'] })[folder] ?? [];
  expect(expandGlob('*/*', 'go', namesIn)).toEqual(['a/.env', 'a/x.yaml']);
  expect(expandGlob('*/*', 'shell', namesIn)).toEqual(['a/x.yaml']);
  expect(expandGlob('[!b]/.e*', 'shell', namesIn)).toEqual(['a/.env']);
});
