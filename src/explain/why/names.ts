import { namesKind } from '../../kube/typed-kinds.ts';
import type { Name } from '../../tools/errors.ts';
import { OWN_KINDS } from '../tool-errors.ts';

export const isKind = (typed: string, kind: string): boolean => namesKind(typed, kind, OWN_KINDS.get(kind)?.shortNames);

export function kindMeantBy(typed: string): string | undefined {
  return [...OWN_KINDS.keys()].find((kind) => isKind(typed, kind));
}

/** The ways to read `name`, `Kind/name`, `namespace/name`, `Kind/namespace/name` or `Kind namespace/name`. */
export function parseName(text: string): Name[] {
  if (!/^\w[\w.:-]{0,252}(?:[ /]\w[\w.:-]{0,252}){0,2}$/.test(text)) return [];
  const [first = '', second, third] = text.split(/[ /]/);
  if (second === undefined) return [{ name: first }];
  if (third !== undefined) return text.includes('/') ? [{ kind: first, namespace: second, name: third }] : [];
  return [{ kind: first, name: second }, ...(text.includes('/') ? [{ namespace: first, name: second }] : [])];
}

export function fits(typed: Name, actual: Name): boolean {
  return (
    typed.name === actual.name &&
    (!typed.namespace || !actual.namespace || typed.namespace === actual.namespace) &&
    (!typed.kind || !actual.kind || isKind(typed.kind, actual.kind))
  );
}
