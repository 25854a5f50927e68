// Flux prints each built object, substitutes variables in that text, and parses it again.

import { remember } from '../../base/collections.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import {
  annotationOf,
  describe,
  isKubeObject,
  type KubeObject,
  labelOf,
  type Manifest,
  refOf,
} from '../../kube/object.ts';
import { opaqueVariable } from '../../kube/opaque.ts';
import { podTemplatePath } from '../../kube/pod.ts';
import { EVERYWHERE, withSecretPaths } from '../../kube/secret-paths.ts';
import type { Unseen } from '../../model/types.ts';
import { type Substituted, substitute } from '../../render/envsubst/index.ts';
import {
  childrenOf,
  type FieldPath,
  itemPathsAt,
  type Json,
  objectAt,
  textAt,
  valueAt,
  withValue,
} from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { parseYaml, toYaml } from '../../repo/yaml.ts';
import type { ObjectField } from '../../rules/build-error.ts';
import { isSettings } from './settings.ts';
import type { Variables } from './variables.ts';

export interface Substitution {
  readonly manifests: Manifest[];
  /** Variables with no value and no default. */
  readonly unset: (ObjectField & { names: string[] })[];
  /** Fields that have to be text, and that substitution has turned into a number or a boolean. */
  readonly retyped: ObjectField[];
  /** Expressions that Flux refuses, in its words. */
  readonly errors: (ObjectField & { error: string })[];
  /** Fields that substitution leaves as something other than YAML. */
  readonly garbled: ObjectField[];
  /** Objects that are past a limit, and are left out of `manifests`. */
  readonly unseen: Unseen[];
  /** Secrets' values as expressions have changed them (shortened, in another case, unquoted). They are masked too. */
  readonly secrets: Set<string>;
}

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

type Expand = (text: string) => Substituted;

/** A field whose key or text has something to substitute. */
interface Spot {
  readonly path: FieldPath;
  /** Absent where the expression is in the key. */
  readonly text?: string;
}

const EXPRESSION = /\$[{$]/;
const spots = new WeakMap<KubeObject, Spot[]>();
const lines = new WeakMap<SourceFile, { printed: Map<string, string>; parsed: Map<string, Json | undefined> }>();
const results = new WeakMap<readonly Manifest[], Map<string, Substitution>>();

/** Equal requests get the identical objects, so later passes and other clusters reuse what is cached about them. */
export function substituteAll(manifests: readonly Manifest[], variables: Variables): Substitution {
  const known = remember(results, manifests, () => new Map<string, Substitution>());
  const key = JSON.stringify({ ...variables, values: [...variables.values] });
  return remember(known, key, () => substituteIn(manifests, variables));
}

function substituteIn(manifests: readonly Manifest[], variables: Variables): Substitution {
  const { values, open, mayHaveMore, secrets } = variables;
  const result: Substitution = {
    manifests: [],
    unset: [],
    retyped: [],
    errors: [],
    garbled: [],
    unseen: [],
    secrets: new Set(),
  };
  // With no variable at all Flux leaves the text alone, so what an absent optional source would fill in is unknown.
  const anyValue = open || (mayHaveMore && values.size === 0);
  let size = 0;
  const expand: Expand = (text) => {
    if (size > LIMITS.templateOutputBytes) throw new LimitError('a substitution', 'templateOutputBytes');
    const outcome = substitute(text, (name) => values.get(name) ?? (anyValue ? opaqueVariable(name) : undefined));
    if ('error' in outcome) return outcome;
    size += outcome.text.length;
    for (const use of outcome.uses) {
      if (secrets.includes(values.get(use.name) ?? '')) result.secrets.add(use.result).add(unquoted(use.result));
    }
    return outcome;
  };

  /** Substitutes in the whole printed object, as Flux does, and records what goes wrong. */
  function asOneText(manifest: Manifest): KubeObject {
    const { object } = manifest;
    const where = (test: (text: string) => boolean): FieldPath =>
      spotsIn(object).find(({ path, text = String(path.at(-1)) }) => test(text))?.path ?? [];
    const outcome = expand(toYaml(object));
    if ('error' in outcome) {
      const path = where((text) => 'error' in expand(text));
      if (values.size > 0 || open) result.errors.push({ manifest, path, error: outcome.error });
      return object;
    }
    const { unset: names } = outcome;
    if (names.length > 0)
      result.unset.push({ manifest, names, path: where((text) => text.includes(`\${${names[0]}`)) });
    const value = parseYaml(outcome.text, 'kubectl').documents[0]?.value;
    if (isKubeObject(value)) return value;
    if (names.length === 0 && !anyValue) {
      const path = where((text) => substituteField(text, manifest.origin.file, expand) === undefined);
      result.garbled.push({ manifest, path: path.length > 0 ? path : where(() => true) });
    }
    return object;
  }

  function substituted(manifest: Manifest): Manifest {
    const { object } = manifest;
    const exempt = labelOf(object, OPT_OUT) === 'disabled' || annotationOf(object, OPT_OUT) === 'disabled';
    if (exempt || spotsIn(object).length === 0) return manifest;
    const after = fieldByField(manifest, expand) ?? asOneText(manifest);
    const retyped = textFieldsOf(after).find(
      (path) => ['number', 'boolean'].includes(typeof valueAt(after, ...path)) && textAt(object, ...path),
    );
    if (retyped) result.retyped.push({ manifest, path: retyped });
    return withSecretPaths({ ...manifest, object: after }, reachedBySecrets(object, variables));
  }

  for (const manifest of manifests) {
    try {
      result.manifests.push(substituted(manifest));
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      const { object, origin } = manifest;
      result.unseen.push({ what: `${describe(refOf(object))} in ${origin.file.path}`, why: error.message, origin });
    }
  }
  return result;
}

/** The fields whose expressions read a secret variable, with whatever operator. */
function reachedBySecrets(object: KubeObject, { values, secretNames }: Variables): FieldPath[] {
  if (secretNames.length === 0) return [];
  return spotsIn(object).flatMap(({ path, text }) => {
    const outcome = substitute(text ?? String(path.at(-1)), (name) => values.get(name));
    // An expression that does not end in its own field, or a value with a line break, may reach any other field.
    if ('error' in outcome) return EVERYWHERE;
    const used = outcome.uses.filter(({ name }) => secretNames.includes(name));
    if (used.some(({ result }) => /[\r\u0085\u2028\u2029]/.test(result))) return EVERYWHERE;
    return used.length > 0 ? [text === undefined ? path.slice(0, -1) : path] : [];
  });
}

/** A faster way to the result of `asOneText`. Undefined unless each field can be substituted by itself. */
function fieldByField({ object, origin }: Manifest, expand: Expand): KubeObject | undefined {
  let result = object;
  for (const { path, text } of spotsIn(object)) {
    const value = text === undefined ? undefined : substituteField(text, origin.file, expand);
    if (value === undefined) return undefined;
    result = withValue(result, path, value);
  }
  return isKubeObject(result) ? result : undefined;
}

function substituteField(text: string, file: SourceFile, expand: Expand): Json | undefined {
  const { printed, parsed } = remember(lines, file, () => ({ printed: new Map(), parsed: new Map() }));
  const line = remember(printed, text, () => toYaml({ field: text }));
  const outcome = expand(line);
  if ('error' in outcome || outcome.unset.length > 0) return undefined;
  // A value can hold this line break, and what follows it depends on how deep the field lies.
  if (outcome.text.includes('\r')) return undefined;
  return remember(parsed, outcome.text, () => loneField(outcome.text));
}

function unquoted(text: string): string {
  const value = /^\s*["']/.test(text) ? loneField(`field: ${text}`) : undefined;
  return typeof value === 'string' ? value : text;
}

function loneField(text: string): Json | undefined {
  const { documents, error } = parseYaml(text, 'kubectl');
  const fields = objectAt(documents[0]?.value);
  return error || documents.length > 1 || Object.keys(fields).length > 1 ? undefined : fields.field;
}

function spotsIn(object: KubeObject): Spot[] {
  return remember(spots, object, () => {
    const found: Spot[] = [];
    const path: (string | number)[] = [];
    const visit = (value: Json | undefined): void => {
      if (typeof value === 'string' && EXPRESSION.test(value)) found.push({ path: [...path], text: value });
      if (typeof value !== 'object') return;
      for (const [key, child] of childrenOf(value)) {
        path.push(key);
        if (typeof key === 'string' && EXPRESSION.test(key)) found.push({ path: [...path] });
        visit(child);
        path.pop();
      }
    };
    // Most objects have no expression, and searching their JSON is faster than walking them.
    if (EXPRESSION.test(JSON.stringify(object))) visit(object);
    return found;
  });
}

function textFieldsOf(object: KubeObject): FieldPath[] {
  if (isSettings(object)) {
    return ['data', 'stringData'].flatMap((field) => Object.keys(objectAt(object, field)).map((key) => [field, key]));
  }
  const template = podTemplatePath(object);
  return (template ? itemPathsAt(object, ...template, 'spec', 'containers') : []).flatMap((container) =>
    itemPathsAt(object, ...container, 'env').map((variable) => [...variable, 'value']),
  );
}
