// Keeps Secrets' values out of results.
import escapeRegExp from 'escape-string-regexp';

/** Shorter values are too common to be told from ordinary words. */
export const SHORTEST_SECRET = 6;

/** Substitution can put a Secret's value into any name, and so into any sentence. */
export function withoutSecrets<T>(result: T, secrets: ReadonlySet<string>): T {
  const hidden = [...secrets]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((left, right) => right.length - left.length);
  if (hidden.length === 0) return result;
  const anySecret = new RegExp(`(?<![a-z])(?:${hidden.map(escapeRegExp).join('|')})(?![a-z])`, 'g');
  // Substitution changes none of these.
  const kept = new Set([
    'rule',
    'severity',
    'verdict',
    'engine',
    'entry',
    'clusters',
    'file',
    'lines',
    'kind',
    'apiVersion',
  ]);
  const scrub = (value: unknown, key = ''): unknown => {
    if (kept.has(key)) return value;
    if (typeof value === 'string') return value.replace(anySecret, '***');
    if (Array.isArray(value)) return value.map((item) => scrub(item));
    return value && typeof value === 'object'
      ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, scrub(item, name)]))
      : value;
  };
  return scrub(result) as T;
}
