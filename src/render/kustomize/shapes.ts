// The fields of Kustomize's own files, decoded as Go decodes them: keys in any case, and null as good as absent.

import { didYouMean } from '../../base/suggest.ts';
import { isObject, type Json, type JsonObject, mapValues } from '../../repo/json.ts';
import { below, type Origin } from '../../repo/source-file.ts';
import { fail } from './stop.ts';

export type Shape = 'text' | 'flag' | 'integer' | 'textMap' | 'map' | readonly [Shape] | Fields;
type Fields = { readonly [field: string]: Shape };

const TEXTS: Shape = ['text'];
const alike = (shape: Shape, names: string): Fields =>
  Object.fromEntries(names.split(' ').map((name) => [name, shape]));
const texts = (names: string): Fields => alike('text', names);
const flags = (names: string): Fields => alike('flag', names);

const KIND = texts('group version kind');
const SELECTOR = { ...KIND, ...texts('name namespace labelSelector annotationSelector') };
const FIELD_SPECS: Shape = [{ ...KIND, path: 'text', create: 'flag' }];
const METADATA: Fields = { ...texts('name namespace'), labels: 'textMap', annotations: 'textMap' };
const PATCH = { ...texts('path patch'), target: SELECTOR, options: flags('allowNameChange allowKindChange') };
const IMAGE = texts('name newName newTag tagSuffix digest');
const REPLICA: Fields = { name: 'text', count: 'integer' };
const OPTIONS: Fields = { labels: 'textMap', annotations: 'textMap', ...flags('disableNameSuffixHash immutable') };
const GENERATOR = { ...texts('name namespace behavior env'), ...alike(TEXTS, 'literals files envs'), options: OPTIONS };
const FIELD_OPTIONS: Fields = { ...texts('delimiter encoding'), index: 'integer', create: 'flag' };

export const REPLACEMENT: Fields = {
  ...texts('path sourceValue'),
  source: { ...KIND, ...texts('name namespace fieldPath'), options: FIELD_OPTIONS },
  targets: [{ select: SELECTOR, reject: [SELECTOR], fieldPaths: TEXTS, options: FIELD_OPTIONS }],
};

export const KUSTOMIZATION: Fields = {
  ...texts('apiVersion kind namespace namePrefix nameSuffix'),
  metadata: METADATA,
  openapi: 'textMap',
  ...alike(TEXTS, 'resources bases components crds configurations generators transformers validators buildMetadata'),
  ...alike('textMap', 'commonLabels commonAnnotations'),
  labels: [{ pairs: 'textMap', ...flags('includeSelectors includeTemplates'), fields: FIELD_SPECS }],
  patches: [PATCH],
  patchesJson6902: [PATCH],
  patchesStrategicMerge: TEXTS,
  images: [IMAGE],
  imageTags: [IMAGE],
  replicas: [REPLICA],
  replacements: [REPLACEMENT],
  vars: [{ name: 'text', objref: { ...KIND, ...texts('apiVersion name namespace') }, fieldref: texts('fieldPath') }],
  sortOptions: { order: 'text', legacySortOptions: { orderFirst: TEXTS, orderLast: TEXTS } },
  configMapGenerator: [GENERATOR],
  secretGenerator: [{ ...GENERATOR, type: 'text' }],
  generatorOptions: OPTIONS,
  helmGlobals: texts('chartHome configHome'),
  helmCharts: [
    {
      ...texts('name version repo releaseName namespace valuesFile valuesMerge kubeVersion nameTemplate'),
      ...flags('includeCRDs skipHooks skipTests debug devel'),
      additionalValuesFiles: TEXTS,
      apiVersions: TEXTS,
      valuesInline: 'map',
    },
  ],
  helmChartInflationGenerator: ['map'],
};

const NAME_LISTS = ['namePrefix', 'nameSuffix', 'namespace'] as const;
const METADATA_LISTS = ['commonLabels', 'labels', 'templateLabels', 'commonAnnotations'] as const;
export const SPEC_LISTS = [...NAME_LISTS, ...METADATA_LISTS, 'varReference', 'images', 'replicas'] as const;

export const CONFIGURATION: Fields = {
  ...Object.fromEntries(SPEC_LISTS.map((name) => [name, FIELD_SPECS])),
  nameReference: [{ ...KIND, fieldSpecs: FIELD_SPECS }],
};

/** The settings of all built-in plugins together. */
export const PLUGIN: Fields = {
  ...GENERATOR,
  ...PATCH,
  ...texts('type prefix suffix jsonOp patches setRoleBindingSubjects'),
  metadata: METADATA,
  options: { ...OPTIONS, ...PATCH.options },
  fieldSpecs: FIELD_SPECS,
  labels: 'textMap',
  annotations: 'textMap',
  paths: TEXTS,
  unsetOnly: 'flag',
  imageTag: IMAGE,
  replica: REPLICA,
  replacements: [REPLACEMENT],
};

/** `lenient` drops unknown fields, and takes a number or a boolean for text. */
export function decode(value: Json, shape: Shape, origin: Origin, lenient: boolean): Json {
  const mismatch = (wanted: string): never => {
    const found = Array.isArray(value) ? 'array' : typeof value === 'boolean' ? 'bool' : typeof value;
    const field = origin.path?.findLast((key) => typeof key === 'string') ?? 'the file';
    const help = wanted === 'text' && typeof value !== 'object' ? 'put the value in quotes' : undefined;
    const subject = typeof origin.path?.at(-1) === 'number' ? `each entry of ${field}` : field;
    const isNameUnderPatches = found === 'string' && origin.path?.length === 2 && field === 'patches';
    fail(
      origin,
      `${subject} must be ${wanted}`,
      `json: cannot unmarshal ${found} into Go`,
      help,
      isNameUnderPatches ? 500 : undefined,
    );
  };
  if (shape === 'text') return asText(value, lenient) ?? mismatch('text');
  if (shape === 'flag') return typeof value === 'boolean' ? value : mismatch('true or false');
  if (shape === 'integer') return Number.isInteger(value) ? value : mismatch('a whole number');
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return mismatch('a list');
    return value.map((item, index) => decode(item, shape[0], below(origin, index), lenient));
  }
  if (value === null) return {};
  if (!isObject(value)) return mismatch('a map');
  if (shape === 'map') return value;
  if (shape !== 'textMap') return decodeFields(value, shape as Fields, origin, lenient);
  return mapValues(value, (item, key) => decode(item, 'text', below(origin, key), lenient));
}

function asText(value: Json, lenient: boolean): string | undefined {
  if (typeof value === 'string' || value === null) return value ?? '';
  return lenient && typeof value !== 'object' ? String(value) : undefined;
}

function decodeFields(value: JsonObject, fields: Fields, origin: Origin, lenient: boolean): JsonObject {
  const decoded: JsonObject = {};
  for (const [key, item] of Object.entries(value)) {
    const name = Object.hasOwn(fields, key)
      ? key
      : Object.keys(fields).find((field) => field.toLowerCase() === key.toLowerCase());
    if (name && item !== null && item !== undefined) {
      decoded[name] = decode(item, fields[name] as Shape, below(origin, key), lenient);
    } else if (!name && !lenient) {
      const help = didYouMean(key, Object.keys(fields));
      fail(below(origin, key), `Kustomize has no field ${key} here`, `json: unknown field "${key}"`, help);
    }
  }
  return decoded;
}
