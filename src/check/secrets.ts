// Keeps Secrets' values out of results, and with them the markers and ciphertext that stand for unknown values.

import { SHORTEST_SECRET, secretMasker } from '../base/secrets.ts';
import { holdsOpaqueText, withVariablesNamed } from '../kube/opaque.ts';
import type { ClusterModel } from '../model/cluster.ts';

const NEVER_SUBSTITUTED = new Set(['rule', 'severity', 'verdict', 'engine', 'entry', 'clusters', 'file', 'lines']);

/** Substitution can put a Secret's value into any name, and so into any sentence. */
export function withoutSecrets<T>(result: T, secrets: ReadonlySet<string>): T {
  if (secrets.size === 0 && !holdsOpaqueText(result)) return result;
  const masked = secrets.size > 0 ? secretMasker(secrets, 'us') : String;
  const mask = (text: string): string => withVariablesNamed(masked(text));
  const isSecret = (word: string): boolean => word.length >= SHORTEST_SECRET && /^\*+$/.test(mask(word));
  const scrub = (value: unknown, key = ''): unknown => {
    if (NEVER_SUBSTITUTED.has(key)) return value;
    // Programs read these two fields, so they are masked only where a whole part is a Secret's value.
    if ((key === 'kind' || key === 'apiVersion') && !`${value}`.split('/').some(isSecret))
      return typeof value === 'string' ? withVariablesNamed(value) : value;
    if (typeof value === 'string') return mask(value);
    if (Array.isArray(value)) return value.map((item) => scrub(item));
    return value && typeof value === 'object'
      ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, scrub(item, name)]))
      : value;
  };
  return scrub(result) as T;
}

export const secretsOf = (clusters: readonly { readonly model: Pick<ClusterModel, 'secrets'> }[]): Set<string> =>
  new Set(clusters.flatMap(({ model }) => [...model.secrets]));
