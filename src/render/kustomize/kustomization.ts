import { isDeepStrictEqual } from 'node:util';
import { addTo } from '../../base/collections.ts';
import { type Json, type JsonObject, listAt, objectAt, textAt } from '../../repo/json.ts';
import { below, type Origin, type SourceFile } from '../../repo/source-file.ts';
import { parseFirstDocument } from '../../repo/yaml.ts';
import { rejectYaml } from './read.ts';
import { decode, KUSTOMIZATION } from './shapes.ts';
import { fail } from './stop.ts';
import type { ExtraField } from './types.ts';

export interface Entry<T = JsonObject> {
  readonly value: T;
  readonly origin: Origin;
  /** It is in a kustomization that Flux generated, so `origin` is only the nearest thing to a line of its own. */
  readonly implied?: boolean;
}

/** A map among an entry's fields. */
export function mapIn({ value, origin }: Entry, field: string): Entry {
  return { value: objectAt(value, field), origin: below(origin, field) };
}

/** The items of a list among an entry's fields. Decoding has settled their type. */
export function itemsIn<Item = JsonObject>({ value, origin }: Entry, field: string): Entry<Item>[] {
  return listAt(value, field).map((item, index) => ({ value: item as Item, origin: below(origin, field, index) }));
}

const OLD_NAMES: Record<string, string> = { bases: 'resources', imageTags: 'images' };

/** A kustomization's decoded fields. Each list item has its own origin, since some are written in other files. */
export class Kustomization {
  readonly #values = new Map<string, Entry<Json>>();
  readonly #lists = new Map<string, Entry<Json>[]>();

  constructor(
    fields: JsonObject,
    readonly origin: Origin,
  ) {
    const names = Object.keys(fields).sort((left, right) => Number(left in OLD_NAMES) - Number(right in OLD_NAMES));
    for (const name of names) this.#put(OLD_NAMES[name] ?? name, fields[name] ?? null, below(origin, name));
  }

  text(field: string): Entry<string> | undefined {
    const entry = this.#values.get(field);
    return entry?.value ? (entry as Entry<string>) : undefined;
  }

  map(field: string): Entry | undefined {
    return this.#values.get(field) as Entry | undefined;
  }

  texts(field: string): readonly Entry<string>[] {
    return (this.#lists.get(field) ?? []) as Entry<string>[];
  }

  maps(field: string): readonly Entry[] {
    return (this.#lists.get(field) ?? []) as Entry[];
  }

  append(field: string, entry: Entry<Json>): void {
    addTo(this.#lists, field, entry);
  }

  /** Writes a field into the kustomization, as Flux and `kustomize edit` do before they build. */
  merge({ field, value, origin }: ExtraField, flavour: 'kustomize' | 'flux'): void {
    const written = field === 'patchesStrategicMerge' ? listAt(value).map(asText) : value;
    const fields = { [field]: field === 'patchesJson6902' ? listAt(value).map(withPatchAsText) : written };
    const decoded = objectAt(decode(fields, KUSTOMIZATION, { file: origin.file, offset: origin.offset }, true))[field];
    if (decoded === undefined) return;
    if (field === 'images' || field === 'replicas') this.#mergeByName(field, listAt(decoded), origin, flavour);
    else if (field === 'commonLabels' || field === 'commonAnnotations') {
      this.#put(field, { ...this.map(field)?.value, ...objectAt(decoded) }, origin);
    } else this.#put(field, decoded, origin);
  }

  toJson(): JsonObject {
    return Object.fromEntries([
      ...[...this.#values].map(([field, { value }]) => [field, value]),
      ...[...this.#lists].map(([field, entries]) => [field, entries.map(({ value }) => value)]),
    ]);
  }

  #put(field: string, value: Json, origin: Origin): void {
    if (!Array.isArray(value)) this.#values.set(field, { value, origin });
    else if (value.length === 0) this.#lists.set(field, this.#lists.get(field) ?? []);
    else for (const [index, item] of value.entries()) this.append(field, { value: item, origin: below(origin, index) });
  }

  #mergeByName(field: string, items: Json[], origin: Origin, flavour: 'kustomize' | 'flux'): void {
    const list = [...this.maps(field)];
    for (const [index, item] of items.entries()) {
      const value = objectAt(item);
      const at = list.findIndex((entry) => entry.value.name === value.name);
      const old = flavour === 'flux' && field === 'images' ? list[at]?.value : undefined;
      const version = value.newTag || value.digest ? { newTag: value.newTag, digest: value.digest } : {};
      const merged = old ? { ...old, newName: value.newName || old.newName, ...version } : value;
      list[at < 0 ? list.length : at] = { value: merged, origin: below(origin, index) };
    }
    this.#lists.set(field, list);
  }
}

function asText(value: Json | undefined): Json {
  return typeof value === 'object' ? JSON.stringify(value) : (value ?? '');
}

function withPatchAsText(item: Json): Json {
  return { ...objectAt(item), patch: asText(objectAt(item).patch) };
}

/** One document with its last line ended, which reads the same either way, so that it is parsed only once. */
const isWhole = (text: string): boolean => text.endsWith('\n') && !text.includes('\n---');

/** The first document of one of Kustomize's own files. These follow the older rules of YAML, as kubectl does. */
export function readSettings(file: SourceFile, errorPrefix: string): Entry<Json> {
  const { documents, error } = isWhole(file.text) ? file.yaml('kubectl') : parseFirstDocument(file.text, file.path);
  const [document] = documents;
  if (!document && error) rejectYaml(file, error, errorPrefix);
  // Edits find a document by its place between `---` lines, so the origin is that one wherever it reads the same.
  const [between] = file.yaml('kubectl').documents;
  const placed = between === document || isDeepStrictEqual(between?.value, document?.value) ? between : document;
  return { value: document?.value || null, origin: { file, document: placed } };
}

/** A fresh one each time, since extra fields are merged into it. */
export function readKustomization(file: SourceFile, lenient: boolean): Kustomization {
  const { value, origin } = readSettings(file, lenient ? 'error converting YAML to JSON' : 'invalid Kustomization');
  const fields = objectAt(decode(value, KUSTOMIZATION, origin, lenient));
  const kind = textAt(fields, 'kind') || 'Kustomization';
  if (kind !== 'Kustomization' && kind !== 'Component') {
    const message = `${file.path} must be a Kustomization or a Component, not a ${kind}`;
    fail(below(origin, 'kind'), message, 'kind should be Kustomization or Component');
  }
  const version = `kustomize.config.k8s.io/${kind === 'Component' ? 'v1alpha1' : 'v1beta1'}`;
  if (fields.apiVersion && fields.apiVersion !== version) {
    const flux = textAt(fields, 'apiVersion')?.startsWith('kustomize.toolkit.fluxcd.io/');
    const help = flux ? 'give this Flux Kustomization a file of another name' : undefined;
    const message = `the apiVersion of ${file.path} must be ${version}`;
    fail(below(origin, 'apiVersion'), message, `apiVersion for ${kind} should be ${version}`, help);
  }
  return new Kustomization(fields, origin);
}

export function checkNotEmpty(kustomization: Kustomization): void {
  const { apiVersion, kind, ...fields } = kustomization.toJson();
  if (Object.values(fields).some((value) => value !== '')) return;
  const { origin } = kustomization;
  fail(
    origin,
    `${origin.file.path} is empty`,
    'kustomization.yaml is empty',
    'write `resources: []` to build nothing',
    500,
  );
}
