// What Flux Operator and Argo CD add to Sprig, and take away from it.
import { isObject, type Json, type JsonObject } from '../../repo/json.ts';
import { type ParsedYaml, parseYaml } from '../../repo/yaml.ts';
import { any, bool, type Functions, fixed, int, moves, prints, text, variadic } from './functions/define.ts';
import { trimAll } from './functions/strings.ts';
import { formatYaml } from './go-yaml.ts';
import { decline, fromData, type Value } from './values.ts';

/** The first document of a text, which must be empty or have the shape that `fits` asks for. */
export function firstDocument({ documents, error }: ParsedYaml, fits: (value: Json) => boolean): Json | undefined {
  const value = documents[0]?.value;
  return error || (value !== undefined && !fits(value))
    ? decline('fromYaml is given a text that it cannot read')
    : value;
}

/** As the gosimple/slug library. `atWord` cuts a long result at a dash. */
function slugify(value: string, maxLength: number, atWord: boolean): string {
  if (/[^\t-~]/.test(value) || maxLength < 1) decline('slugify is given text that is not ASCII, or no length');
  const words = value.trim().replace(/["']/g, '').replaceAll('&', 'and').replaceAll('@', 'at').toLowerCase();
  const slug = trimAll('-_', (atWord ? words : words.slice(0, maxLength)).replace(/\W+/g, '-'));
  if (slug.length <= maxLength) return slug;
  const dash = slug.lastIndexOf('-', maxLength);
  return slug.slice(0, dash < 0 ? maxLength : dash);
}

function without(names: string): Functions {
  return Object.fromEntries(names.split(' ').map((name) => [name, undefined]));
}

const NOT_IN_SLIM_SPRIG = without(
  'merge mergeOverwrite mustMerge mustMergeOverwrite deepCopy mustDeepCopy camelcase kebabcase snakecase nospace env expandenv',
);

/** For a ResourceSet, with the delimiters `<<` and `>>` and `missingKey: 'error'`. */
export function resourceSetFunctions(inputs: JsonObject): Functions {
  const toYaml = prints(fixed([any], (value) => formatYaml(value, 'kubernetes')));
  const data = fromData(inputs, 'int64');
  return {
    ...NOT_IN_SLIM_SPRIG,
    inputs: moves(fixed([], () => data)),
    slugify: fixed([text], (value) => slugify(value, 63, true)),
    toYaml,
    mustToYaml: toYaml,
  };
}

function slugifyWithOptions(values: readonly Value[]): string {
  const [maxLength = 50n, atWord = true] = values.slice(0, -1);
  return slugify(text(values.at(-1)), int(maxLength), bool(atWord));
}

/** Argo CD's way to make a valid name of any text. */
export function normalizedName(name: string): string {
  const valid = name.toLowerCase().replace(/[^-a-z\d.]/gu, '-');
  return trimAll('-.', valid.slice(0, 253));
}

/** For an ApplicationSet with `goTemplate: true`. */
export const APPLICATION_SET_FUNCTIONS: Functions = {
  ...without('env expandenv getHostByName'),
  normalize: fixed([text], normalizedName),
  slugify: variadic([], any, slugifyWithOptions),
  toYaml: prints(fixed([any], (value) => formatYaml(value, 'kubernetes').slice(0, -1))),
  fromYaml: fixed([text], (source) => fromData(firstDocument(parseYaml(source, 'kubectl'), isObject) ?? {}, 'float')),
  fromYamlArray: fixed([text], (source) =>
    fromData(firstDocument(parseYaml(source, 'kubectl'), Array.isArray) ?? [], 'float'),
  ),
};
