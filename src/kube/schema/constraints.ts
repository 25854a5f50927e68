// The keywords of a CRD's schema that limit a value. Ajv compiles them one node at a time, and only for nodes in use.

import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import { remember } from '../../base/collections.ts';
import { matchesInGo } from '../../base/go-regex.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { listAt, valueAt } from '../../repo/json.ts';
import { JUNCTORS } from '../crd-schema.ts';
import { isOpaque } from '../opaque.ts';
import type { Site } from './structure.ts';
import { invalid, unsupported, type Violation } from './violation.ts';

const BOUNDS = 'minimum maximum minLength maxLength minItems maxItems minProperties maxProperties pattern'.split(' ');
/** The server reads these otherwise than JSON Schema does. */
const DIVERGENT = /"(format|nullable|multipleOf|exclusiveM..imum|\$\w+|x-kubernetes-[\w-]+)":|null/;

/** Looser than the server's own tests, so that what fails here fails there. */
const FORMATS: Readonly<Record<string, RegExp>> = {
  byte: /^[\w+/=\s-]*$/,
  cidr: /^[\da-f.:]+\/\d+$/i,
  date: /^\d{4}-\d\d-\d\d$/,
  'date-time': /^\d{4}-\d\d-\d\dt\d\d:/i,
  ipv4: /^[\da-f:]*\d+(\.\d+){3}$/i,
  ipv6: /:/,
  uuid: /^[\da-f-]{32,36}$/i,
};

const WORDS: Readonly<Record<string, (params: ErrorObject['params']) => string>> = {
  minimum: ({ limit }) => `should be greater than or equal to ${limit}`,
  maximum: ({ limit }) => `should be less than or equal to ${limit}`,
  exclusiveMinimum: ({ limit }) => `should be greater than ${limit}`,
  exclusiveMaximum: ({ limit }) => `should be less than ${limit}`,
  multipleOf: ({ multipleOf }) => `should be a multiple of ${multipleOf}`,
  minLength: ({ limit }) => `should be at least ${limit} chars long`,
  maxLength: ({ limit }) => `may not be more than ${limit} bytes`,
  minItems: ({ limit }) => `should have at least ${limit} items`,
  maxItems: ({ limit }) => `must have at most ${limit} items`,
  minProperties: ({ limit }) => `should have at least ${limit} properties`,
  maxProperties: ({ limit }) => `must have at most ${limit} items`,
  pattern: ({ pattern }) => `should match '${pattern}'`,
  anyOf: () => 'must validate at least one schema (anyOf)',
  oneOf: () => 'must validate one and only one schema (oneOf)',
  not: () => 'must not validate the schema (not)',
};

let ajv: Promise<Ajv> | undefined;
const validators = new Map<string, ValidateFunction>();
const keywordTexts = new WeakMap<JsonObject, string | undefined>();

async function openAjv(): Promise<Ajv> {
  const { Ajv } = await import('ajv');
  const engine = (pattern: string): { test(text: string): boolean; toString(): string } => ({
    test: (text) => matchesInGo(text, pattern),
    toString: () => pattern,
  });
  const code = { regExp: Object.assign(engine, { code: 're2' }), optimize: false };
  return new Ajv({ meta: false, validateSchema: false, strict: false, logger: false, ownProperties: true, code });
}

function keywordsOf(schema: JsonObject): string | undefined {
  const names = [...BOUNDS, ...JUNCTORS].filter(
    (name) => schema[name] !== undefined && !DIVERGENT.test(JSON.stringify(schema[name])),
  );
  const keywords = names.map((name) => {
    const exclusive = `exclusiveM${name.slice(1)}`;
    return [schema[exclusive] === true ? exclusive : name, schema[name]];
  });
  if (Number.isInteger(schema.multipleOf)) keywords.push(['multipleOf', schema.multipleOf]);
  return keywords.length > 0 ? JSON.stringify(Object.fromEntries(keywords)) : undefined;
}

export async function constraintViolations(sites: readonly Site[]): Promise<Violation[]> {
  const violations: Violation[] = [];
  for (const { value, schema, path } of sites) {
    const { enum: allowed, format } = schema;
    if (Array.isArray(allowed) && allowed.length > 0 && typeof value !== 'object' && !allowed.includes(value))
      violations.push(unsupported(path, value, allowed));
    const choices = listAt(schema.oneOf ?? schema.anyOf).map((choice) => valueAt(choice, 'format'));
    const formats = format || choices.length === 0 ? [format] : choices;
    if (value && schema.type === 'string' && formats.every((each) => breaksFormat(String(value), each)))
      violations.push(invalid(path, value, `must be of type ${formats.join(' or ')}`));
    const keywords = remember(keywordTexts, schema, () => keywordsOf(schema));
    if (!keywords || isOpaque(value)) continue;
    ajv ??= openAjv();
    const error = errorOf(await ajv, keywords, value);
    if (error) violations.push(invalid(path, value, WORDS[error.keyword]?.(error.params) ?? `${error.message}`));
  }
  return violations;
}

const breaksFormat = (text: string, format: Json | undefined): boolean =>
  typeof format === 'string' && Object.hasOwn(FORMATS, format) && !FORMATS[format]?.test(text);

function errorOf(compiler: Ajv, keywords: string, value: Site['value']): ErrorObject | undefined {
  try {
    const validate = remember(validators, keywords, () => compiler.compile(JSON.parse(keywords)));
    // By way of JSON, since Ajv compares only objects that have a prototype.
    return validate(JSON.parse(JSON.stringify(value))) ? undefined : validate.errors?.at(-1);
  } catch {
    // A schema that cannot be compiled says nothing about the object.
    return undefined;
  }
}
