// Keeps Secrets' values out of results.
import escapeRegExp from 'escape-string-regexp';

/** Shorter values are too common to be told from ordinary words. */
export const SHORTEST_SECRET = 6;
/** Shorter ones are hidden only as whole words. */
const SHORTEST_UNMISTAKABLE = 12;

const NEVER_SUBSTITUTED = new Set(['rule', 'severity', 'verdict', 'engine', 'entry', 'clusters', 'file', 'lines']);

/** Substitution can put a Secret's value into any name, and so into any sentence. */
export function withoutSecrets<T>(result: T, secrets: ReadonlySet<string>): T {
  const hidden = [...new Set([...secrets].flatMap((secret) => [secret, secret.toLowerCase(), secret.toUpperCase()]))]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((left, right) => right.length - left.length);
  if (hidden.length === 0) return result;
  const patternOf = (secret: string): string =>
    secret.length < SHORTEST_UNMISTAKABLE ? `(?<![a-z])${escapeRegExp(secret)}(?![a-z])` : escapeRegExp(secret);
  const anySecret = new RegExp(hidden.map(patternOf).join('|'), 'g');
  const scrub = (value: unknown, key = ''): unknown => {
    if (NEVER_SUBSTITUTED.has(key)) return value;
    // Programs go by these, and a secret word inside one is chance.
    if ((key === 'kind' || key === 'apiVersion') && !`${value}`.split('/').some((part) => hidden.includes(part)))
      return value;
    if (typeof value === 'string') return value.replace(anySecret, '***');
    if (Array.isArray(value)) return value.map((item) => scrub(item));
    return value && typeof value === 'object'
      ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, scrub(item, name)]))
      : value;
  };
  return scrub(result) as T;
}
