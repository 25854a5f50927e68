// Glob patterns, matched without backtracking, which hangs on a few stars. A malformed pattern matches nothing.
import { remember } from './collections.ts';
import { LIMITS } from './limits.ts';

/**
 * `text`: a star matches anything, and `{a,b}` lists alternatives.
 * `path`: the same, but only `**` crosses a slash.
 * `doublestar`: as `path`, but `**` counts only as a whole segment, where it stands for any number of folders.
 * `shell`: as `text`, without alternatives.
 * `go`: Go's filepath.Match, which has no alternatives and no `[!a]`, and in which no star crosses a slash.
 * `envsubst`: as `go`, but a slash is not special.
 */
export type GlobDialect = 'text' | 'path' | 'doublestar' | 'shell' | 'go' | 'envsubst';

const CLASS = String.raw`\[(?:[!^]|(?![!^]))(?:\\.|[^\\\]]){1,200}\]`;
const GO_MEMBER = String.raw`(?:\\.|[^\\\]-])`;
const GO_CLASS = String.raw`\[(?:\^|(?!\^))(?:${GO_MEMBER}(?:-${GO_MEMBER})?)+\]`;
const RANGE = /(\\.|.)(?:-(\\.|.))?/gsu;

const tokens = (special: string): RegExp => new RegExp(String.raw`\\.|${special}|.`, 'gsu');

interface Syntax {
  readonly token: RegExp;
  readonly stopsAtSlash?: boolean;
  readonly hasAlternatives?: boolean;
  readonly isGo?: boolean;
}

const SYNTAXES: Record<GlobDialect, Syntax> = {
  text: { token: tokens(CLASS), hasAlternatives: true },
  path: { token: tokens(String.raw`\*\*|${CLASS}`), stopsAtSlash: true, hasAlternatives: true },
  doublestar: { token: tokens(String.raw`(?<![^/])\*\*(?:/|$)|${CLASS}`), stopsAtSlash: true, hasAlternatives: true },
  shell: { token: tokens(CLASS) },
  go: { token: tokens(GO_CLASS), stopsAtSlash: true, isGo: true },
  envsubst: { token: tokens(GO_CLASS), isGo: true },
};

type Test = (character: string) => boolean;
/** From the places where a part of a pattern may start to those where it may end, both in ascending order. */
type Matcher = (starts: number[], characters: readonly string[]) => number[];

const compiled = new Map<string, Matcher | undefined>();

export const hasWildcard = (text: string): boolean => /[*?[]/.test(text);

export function matchesGlob(pattern: string, text: string, dialect: GlobDialect = 'text'): boolean {
  if (!/[*?[{\\]/.test(pattern)) return pattern === text;
  const characters = [...text];
  return matchingPrefixes(pattern, characters, dialect).at(-1) === characters.length;
}

/** The lengths of all the prefixes that a pattern matches, shortest first. */
export function matchingPrefixes(pattern: string, characters: readonly string[], dialect: GlobDialect): number[] {
  return (
    remember(compiled, `${dialect} ${pattern}`, () => compile(pattern, SYNTAXES[dialect]))?.([0], characters) ?? []
  );
}

/** The paths that a pattern stands for, spelt as it is. A segment with no wildcard is not looked up, and may not exist. */
export function expandGlob(pattern: string, dialect: 'go' | 'shell', namesIn: (folder: string) => string[]): string[] {
  let starts = [''];
  for (const segment of pattern.split('/')) {
    const skipsHidden = dialect === 'shell' && !segment.startsWith('.');
    const fits = (name: string): boolean =>
      !(skipsHidden && name.startsWith('.')) && matchesGlob(segment, name, dialect);
    starts = starts.flatMap((start) =>
      (hasWildcard(segment) ? namesIn(start || '.').filter(fits) : [segment]).map((name) => `${start}${name}/`),
    );
  }
  return starts.map((path) => path.slice(0, -1));
}

function compile(pattern: string, syntax: Syntax): Matcher | undefined {
  const open: { before: Matcher[]; choices: Matcher[] }[] = [];
  let parts: Matcher[] = [];
  for (const [token] of pattern.matchAll(syntax.token)) {
    const group = open.at(-1);
    if (open.length > LIMITS.nesting || (syntax.isGo && (token === '[' || token === '\\'))) return undefined;
    if (token === '{' && syntax.hasAlternatives) {
      open.push({ before: parts, choices: [] });
      parts = [];
    } else if (group && token === ',') {
      group.choices.push(sequence(parts));
      parts = [];
    } else if (group && token === '}') {
      open.pop();
      group.before.push(anyOf([...group.choices, sequence(parts)]));
      parts = group.before;
    } else parts.push(matcherOf(token, syntax));
  }
  return open.length === 0 ? sequence(parts) : undefined;
}

function matcherOf(token: string, { stopsAtSlash, isGo }: Syntax): Matcher {
  const isWild: Test = (character) => !stopsAtSlash || character !== '/';
  const plain = (member: string): string => member.replace(/^\\(?=.)/s, '');
  if (token === '?') return one(isWild);
  if (token === '*') return many(isWild);
  if (token === '**') return many(() => true);
  if (token === '**/') return anyOf([sequence([]), sequence([many(() => true), one((each) => each === '/')])]);
  if (!token.startsWith('[') || token === '[') {
    const wanted = plain(token);
    return one((character) => character === wanted);
  }
  const isNegated = token[1] === '^' || (token[1] === '!' && !isGo);
  const ranges = [...token.slice(isNegated ? 2 : 1, -1).matchAll(RANGE)].map(
    ([, low = '', high = low]) => [plain(low), plain(high)] as const,
  );
  return one((character) => ranges.some(([low, high]) => low <= character && character <= high) !== isNegated);
}

function one(test: Test): Matcher {
  return (starts, characters) =>
    starts.filter((at) => at < characters.length && test(characters[at] ?? '')).map((at) => at + 1);
}

function many(test: Test): Matcher {
  return (starts, characters) => {
    const ends: number[] = [];
    for (let at of starts) {
      if (at <= (ends.at(-1) ?? -1)) continue;
      ends.push(at);
      while (at < characters.length && test(characters[at] ?? '')) ends.push(++at);
    }
    return ends;
  };
}

function sequence(parts: readonly Matcher[]): Matcher {
  return (starts, characters) =>
    parts.reduce((ends, part) => (ends.length > 0 ? part(ends, characters) : ends), starts);
}

function anyOf(choices: readonly Matcher[]): Matcher {
  return (starts, characters) =>
    [...new Set(choices.flatMap((choice) => choice(starts, characters)))].sort((left, right) => left - right);
}
