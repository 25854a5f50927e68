import { RE2JS } from 're2js';

const TOKEN = /\\.|\[[^\]]+\]|./gsu;

/** Go's filepath.Match, in linear time: a backtracking matcher hangs on a few stars. A bad pattern matches nothing. */
export function pathMatcher(pattern: string): (path: string) => boolean {
  if (!/[*?[\\]/.test(pattern)) return (path) => path === pattern;
  const source = pattern.replace(TOKEN, (token) => {
    if (token === '*') return '[^/]*';
    if (token === '?') return '[^/]';
    return token.startsWith('[') ? token : RE2JS.quote(token.replace(/^\\/, ''));
  });
  try {
    const regex = RE2JS.compile(source);
    return (path) => regex.matches(path);
  } catch {
    return () => false;
  }
}
