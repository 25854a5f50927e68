// The variables of `spec.postBuild`.

import { dataOf } from '../../kube/data.ts';
import type { Manifest } from '../../kube/object.ts';
import { opaqueVariable } from '../../kube/opaque.ts';
import { holdsSecret, isSecretKey } from '../../kube/secret-paths.ts';
import { objectAt, textAt } from '../../repo/json.ts';
import type { Known } from './known.ts';
import { settingsIn, showsItsKeys } from './settings.ts';

export interface Variables {
  readonly values: ReadonlyMap<string, string>;
  /** A source that we cannot read may define any other variable. */
  readonly open: boolean;
  /** An optional source is not in the repository, and may be made by hand. */
  readonly mayHaveMore: boolean;
  readonly secrets: readonly string[];
  /** The variables whose value is a Secret's, or is made from one. */
  readonly secretNames: readonly string[];
}

export const VARIABLE_SOURCES = ['spec', 'postBuild', 'substituteFrom'];

/** Undefined where Flux does not substitute at all. */
export function variablesOf(kustomization: Manifest, known: Known): Variables | undefined {
  const references = settingsIn(kustomization.object, VARIABLE_SOURCES);
  const sources = references.map(({ target, optional }) => ({ source: known.get(target), optional }));
  const mayHaveMore = sources.some(({ source, optional }) => !source && optional);
  const open = sources.some(({ source, optional }) => (source ? !showsItsKeys(source) : !optional));
  const values = new Map<string, string>();
  const secrets: string[] = [];
  const present = sources.flatMap(({ source }) => source ?? []);
  for (const { object } of present) {
    for (const [name, text] of dataOf(object)) {
      const value = text?.replaceAll('\n', '');
      // A value that is still a variable belongs to a Kustomization that has not been substituted yet.
      values.set(name, value === undefined || /^\$\{\w+\}$/.test(value) ? opaqueVariable(name) : value);
      if (value && object.kind === 'Secret') secrets.push(value);
    }
  }
  const postBuild = objectAt(kustomization.object, 'spec', 'postBuild');
  for (const [name, value] of Object.entries(objectAt(postBuild, 'substitute')))
    values.set(name, String(value ?? '').replaceAll('\n', ''));
  const runs = values.size > 0 || open || mayHaveMore || textAt(postBuild, 'substituteStrategy') === 'Always';
  return runs ? { values, open, mayHaveMore, secrets, secretNames: secretNamesOf(kustomization, present) } : undefined;
}

function secretNamesOf(kustomization: Manifest, sources: readonly Manifest[]): string[] {
  const inline = ['spec', 'postBuild', 'substitute'];
  return [
    ...sources.flatMap((source) =>
      [...dataOf(source.object)].flatMap(([name, text]) => (text && isSecretKey(source, name) ? name : [])),
    ),
    ...Object.keys(objectAt(kustomization.object, ...inline)).filter((name) =>
      holdsSecret(kustomization, ...inline, name),
    ),
  ];
}
