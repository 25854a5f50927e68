import { listed } from '../base/words.ts';
import { describe, type KubeObject, type Manifest, originOf, refOf } from '../kube/object.ts';
import { serverErrorOf } from '../kube/schema/server-error.ts';
import type { RequestMode, Violation } from '../kube/schema/violation.ts';
import { dotted } from '../kube/schema/violation.ts';
import { holdsSecret } from '../kube/secret-paths.ts';
import { claim, IS } from '../model/claim.ts';
import type { Defect, Label, Unit } from '../model/types.ts';
import { isObject, type Json } from '../repo/json.ts';
import { type ObjectField, QUOTES_DROPPED, type Substituter, substitutionFailure } from './build-error.ts';
import { defineRule, stuck } from './rule.ts';

export const invalidObject = defineRule({
  id: 'invalid-object',
  summary: 'An object does not fit the schema or the rules of its kind',
});

type Violations = readonly [Violation, ...Violation[]];

export interface Words {
  /** It follows a colon. */
  readonly reason: string;
  readonly label: string;
  readonly help: string;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  boolean: 'true or false',
  integer: 'a whole number',
  int32: 'a smaller number',
  number: 'a number',
  array: 'a list',
  object: 'a map',
  'integer or string': 'a whole number or a string',
  quantity: 'a quantity, such as 500m or 2Gi',
  duration: 'a duration in h, m or s, such as 1h30m',
  base64: 'base64',
};
const MOST_LABELS = 4;

export function wordsFor({ type, path, detail, correction }: Violation): Words {
  const field = dotted(path) || 'the object';
  switch (type) {
    case 'unknown':
    case 'unlisted':
      return {
        reason: `its schema has no field ${field}`,
        label: 'unknown field',
        help: detail ? `did you mean ${detail}?` : 'remove it, or check its indentation',
      };
    case 'mistyped': {
      const wanted = TYPE_NAMES[detail] ?? detail;
      const help = correction?.type === 'quote' ? 'put the value in quotes' : `write ${wanted}`;
      return { reason: `${field} must be ${wanted}`, label: `not ${wanted}`, help };
    }
    case 'null':
      return {
        reason: `${field} is empty, which server-side apply does not allow`,
        label: 'no value',
        help: 'give it a value, or remove it',
      };
    case 'repeated-key':
      return { reason: `${field} is rendered twice`, label: 'repeated key', help: 'keep one of the two' };
    case 'missing':
      return {
        reason: detail ? `${field} is required (${detail})` : `it has no ${field}`,
        label: `${path.at(-1)} is missing here`,
        help: `set ${field}`,
      };
    default:
      if (detail.startsWith('duplicate'))
        return { reason: `${field} repeats an earlier entry`, label: 'repeated entry', help: 'keep one of the two' };
      return {
        reason: `${field}: ${detail}`,
        label: 'not valid',
        help: correction?.type === 'set' ? `did you mean ${correction.value}?` : `correct ${field}`,
      };
  }
}

const isAbsent = ({ type, detail }: Violation): boolean => type === 'missing' && !detail;

function wordsForAbsent(absent: readonly Violation[]): Omit<Words, 'label'> {
  const fields = listed(absent.map(({ path }) => dotted(path)));
  return { reason: `it lacks ${fields}`, help: `set ${fields}` };
}

/** The value may be a Secret's, and is then neither quoted nor corrected. */
export function withoutSecretValue(manifest: Manifest, violation: Violation): Violation {
  return holdsSecret(manifest, ...violation.path)
    ? { ...violation, quoted: undefined, correction: undefined }
    : violation;
}

export function placesOf(
  manifest: Manifest,
  [first, ...others]: Violations,
  crd?: Manifest,
  words = wordsFor(first),
): Pick<Defect, 'origin' | 'label' | 'related'> {
  const labelled = ({ path }: Violation, { label }: Words): Label => ({
    origin: originOf(manifest, ...path),
    label: manifest.generated ? `${describe(refOf(manifest.object))} comes from here` : label,
  });
  const schema = crd ? [{ origin: originOf(crd, 'metadata', 'name'), label: 'the schema comes from here' }] : [];
  const related = others.slice(0, MOST_LABELS).map((each) => labelled(each, wordsFor(each)));
  return { ...labelled(first, words), related: [...related, ...schema] };
}

export const alsoWrong = (others: readonly Violation[]): string =>
  others.length > 0 ? ` Also wrong: ${listed(others.map(({ path }) => dotted(path)))}.` : '';

/** One defect for all that gets an object refused. `words` take the place of the usual ones for the first violation. */
export function rejection(
  unit: Unit,
  manifest: Manifest,
  violations: Violations,
  { mode = 'server-side', crd, words }: { mode?: RequestMode; crd?: Manifest; words?: Words } = {},
): Defect {
  const [first] = violations;
  const worded = isAbsent(first) ? violations.filter(isAbsent) : [first];
  const others = violations.filter((each) => !worded.includes(each));
  const { reason, help } = words ?? (worded.length > 1 ? wordsForAbsent(worded) : wordsFor(first));
  const corrections = violations.flatMap(({ path, correction }) => (correction ? { path, correction } : []));
  const isCorrected = violations.every(({ type, correction }) => correction || type === 'missing');
  return {
    ...stuck(invalidObject, unit, [manifest]),
    ...placesOf(manifest, violations, crd, words),
    message: claim`${describe(refOf(manifest.object))} ${IS} rejected: ${reason}`,
    cause: `The API server refuses it, however often it is tried.${alsoWrong(others)}`,
    clusterError: serverErrorOf(manifest.object, first, mode),
    help: manifest.inspection
      ? `${help}${help.endsWith('?') ? ' Change it' : ','} in the chart or through its values`
      : help,
    corrections: corrections.length > 0 && isCorrected ? corrections : undefined,
  };
}

export function retypedDefect(by: Substituter, field: ObjectField): Defect {
  const name = field.path.join('.');
  return {
    ...substitutionFailure(by, field, 'a field is no longer text'),
    rule: invalidObject,
    message: claim`${describe(refOf(field.manifest.object))} ${IS} rejected: after substitution, ${name} is no longer text`,
    label: 'this becomes a number or a boolean',
    cause: QUOTES_DROPPED,
    clusterError: serverErrorOf(
      field.manifest.object,
      { type: 'mistyped', path: field.path, detail: 'string' },
      'server-side',
    ),
    help: `put the quotes into the value of the variable, as in PORT: '"8080"'`,
  };
}

interface Mistyped {
  readonly path: readonly [string, ...string[]];
  readonly value: Json | undefined;
  readonly wanted: 'text' | 'a map';
}

const isText = (value: Json | undefined): boolean => typeof (value ?? '') === 'string';

function mistypedIn({ metadata }: KubeObject): Mistyped | undefined {
  if (!isText(metadata.namespace)) return { path: ['namespace'], value: metadata.namespace, wanted: 'text' };
  for (const field of ['labels', 'annotations']) {
    const map = metadata[field] ?? {};
    if (!isObject(map)) return { path: [field], value: map, wanted: 'a map' };
    const key = Object.keys(map).find((each) => !isText(map[each]));
    if (key !== undefined) return { path: [field, key], value: map[key], wanted: 'text' };
  }
  return undefined;
}

/** As Go's JSON decoder names it. */
const typeOf = (value: Json | undefined): string =>
  Array.isArray(value) ? 'array' : (typeof value).replace('boolean', 'bool');

/** Metadata that YAML reads as something other than text, which a client cannot decode. */
export function metadataDefects(unit: Unit, manifests: readonly Manifest[], doubt?: string): Defect[] {
  return manifests.flatMap((manifest): Defect[] => {
    const mistyped = mistypedIn(manifest.object);
    if (!mistyped) return [];
    const { path, value, wanted } = mistyped;
    return [
      {
        ...stuck(invalidObject, unit, [manifest]),
        doubt,
        message: claim`${describe(refOf(manifest.object))} ${IS} rejected: metadata.${path.join('.')} is not ${wanted}`,
        label: `YAML does not read this as ${wanted}`,
        origin: originOf(manifest, 'metadata', ...path),
        clusterError: `json: cannot unmarshal ${typeOf(value)} into Go struct field ObjectMeta.metadata.${path[0]}`,
        help: wanted === 'text' ? 'put the value in quotes' : 'write each entry as `key: value`, with no dash',
      },
    ];
  });
}
