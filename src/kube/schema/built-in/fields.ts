import { childrenOf, type FieldPath, type Json, listAt, objectAt, valueAt } from '../../../repo/json.ts';
import { isOpaque } from '../../opaque.ts';
import type { Site } from '../structure.ts';
import { invalid, missing, unsupported, type Violation } from '../violation.ts';
import { type Form, labelValue, qualifiedName } from './forms.ts';

/** By the name of a type in the server's OpenAPI. That document's own `required` and `enum` are often not enforced. */
export type TypeRules = Readonly<Record<string, (fields: Fields) => unknown>>;

/** Go cannot tell these from a field that is left out. */
const isEmpty = (value: Json | undefined): boolean =>
  value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);

const pathOf = (field: string): FieldPath => field.split('.');

/** The checks that a rule makes of one value. A `field` may be dotted, and `names` are separated by spaces. */
export class Fields {
  constructor(
    readonly site: Site,
    /** The whole object. */
    readonly root: Json,
    private readonly violations: Violation[],
  ) {}

  get(field: string): Json | undefined {
    return valueAt(this.site.value, ...pathOf(field));
  }

  has(field: string): boolean {
    return !isEmpty(this.get(field));
  }

  /** The checks of each item of a list. */
  items(field: string): Fields[] {
    return listAt(this.get(field)).flatMap((value, index) => {
      const site = { value, schema: {}, path: [...this.site.path, ...pathOf(field), index] };
      return value === null || typeof value === 'string' ? [] : new Fields(site, this.root, this.violations);
    });
  }

  report(violation: Violation): this {
    this.violations.push({ ...violation, path: [...this.site.path, ...violation.path] });
    return this;
  }

  /** For a condition on `field` and on `others`. It counts only if all their values are known. */
  refuse(condition: unknown, field: string, detail: string, ...others: string[]): this {
    if (!condition || [field, ...others].some((each) => isOpaque(this.get(each)))) return this;
    return this.report(invalid(pathOf(field), this.get(field), detail));
  }

  require(names: string, condition: unknown = true): this {
    for (const name of condition ? names.split(' ') : []) if (!this.has(name)) this.report(missing(pathOf(name)));
    return this;
  }

  /** Of each field that is set, or of each item where it is a list. */
  form(names: string, form: Form): this {
    return this.#each(names, (value, path) => {
      const complaint = form(value);
      return complaint ? invalid(path, value, complaint) : undefined;
    });
  }

  /** As `form`, for a number whose zero means that it is not set. */
  formUnlessZero(names: string, form: Form): this {
    return this.form(names, (value) => (value === 0 ? undefined : form(value)));
  }

  /** With no `choices`, those of the schema. */
  oneOf(names: string, choices?: string): this {
    return this.#each(names, (value, path) => {
      const schema = valueAt(this.site.schema, 'properties', path[0] ?? '');
      const allowed = choices?.split(' ') ?? listAt(valueAt(schema, 'items') ?? schema, 'enum');
      if (allowed.length === 0 || allowed.includes(value as string)) return undefined;
      const violation = unsupported(path, value, allowed);
      return { ...violation, isVersionBound: !violation.correction || undefined };
    });
  }

  /** At most one of the fields, and with `isRequired` at least one. A newer release may have a further choice. */
  choice(names: string, isRequired = true): this {
    const [first, second] = names.split(' ').filter((name) => this.has(name));
    if (second) this.report(invalid([second], undefined, `may not be set together with ${first}`, 'Forbidden'));
    const detail = `must specify one of ${names.replaceAll(' ', ', ')}`;
    return isRequired && !first ? this.report({ ...missing([], detail), isVersionBound: true }) : this;
  }

  /** No two items of the lists share a value of `key`. `complaint` is for a list that the server has other words for. */
  unique(lists: string, key: string, complaint?: string): this {
    const seen = new Set<Json | undefined>();
    for (const item of lists.split(' ').flatMap((list) => this.items(list))) {
      const value = item.get(key);
      if (seen.has(value))
        item.report(
          invalid([key], value, complaint ?? 'another entry has this value', complaint ? undefined : 'Duplicate value'),
        );
      else if (item.has(key) && !isOpaque(value)) seen.add(value);
    }
    return this;
  }

  keys(names: string, form: Form): this {
    for (const name of names.split(' ')) {
      for (const [key, value] of Object.entries(objectAt(this.get(name)))) {
        const complaint = value !== null && !isOpaque(key) && form(key);
        if (complaint) this.report(invalid([...pathOf(name), key], key, complaint));
      }
    }
    return this;
  }

  labels(field: string): this {
    for (const [key, value] of Object.entries(objectAt(this.get(field)))) {
      const complaint = value && !isOpaque(value) && labelValue(value);
      if (complaint) this.report(invalid([...pathOf(field), key], value, complaint));
    }
    return this.keys(field, qualifiedName);
  }

  /** The labels and annotations of `metadata`. */
  metadata(): this {
    return this.labels('metadata.labels').keys('metadata.annotations', (key) =>
      qualifiedName(String(key).toLowerCase()),
    );
  }

  #each(names: string, check: (value: Json, path: FieldPath) => Violation | undefined): this {
    for (const name of names.split(' ')) {
      const field = this.get(name);
      if (field === undefined) continue;
      for (const [index, value] of Array.isArray(field) ? childrenOf(field) : [[undefined, field] as const]) {
        const path = index === undefined ? pathOf(name) : [...pathOf(name), index];
        const violation = !isEmpty(value) && !isOpaque(value) && check(value as Json, path);
        if (violation) this.report(violation);
      }
    }
    return this;
  }
}
