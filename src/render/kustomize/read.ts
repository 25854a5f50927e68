// A stream of manifests, as Kustomize reads it.

import { isUtf8 } from 'node:buffer';
import { remember } from '../../base/collections.ts';
import { annotationOf, type KubeObject } from '../../kube/object.ts';
import { isObject, type Json, type JsonObject, objectAt } from '../../repo/json.ts';
import { below, type Origin, type SourceFile } from '../../repo/source-file.ts';
import {
  type ParsedYaml,
  parseWithRepeatedKeys,
  parseYaml,
  type YamlDocument,
  type YamlError,
} from '../../repo/yaml.ts';
import { syntaxFailure } from '../read-files.ts';
import { asPrinted, dependsOnComments, whyUnprintable } from './quirks.ts';
import { type Identity, type Resource, textOf } from './resource.ts';
import { decline, Failed, fail, unlessFailed } from './stop.ts';
import type { BuildFailure } from './types.ts';

const read = new WeakMap<SourceFile, readonly Resource[]>();
const inlineTexts = new WeakMap<SourceFile, Map<string, ParsedYaml>>();

/** Kustomize looks for `---` in the bytes, so of a UTF-16 file it reads the first document and drops the rest. */
export function declineUnlessUtf8(file: SourceFile): void {
  if (!isUtf8(file.bytes)) decline('a file that is not UTF-8', { file });
}

export function readResources(file: SourceFile): readonly Resource[] {
  return remember(read, file, () => readFile(file));
}

function readFile(file: SourceFile): Resource[] {
  declineUnlessUtf8(file);
  const separator = /\n---(?![ \t\r]*(?:#|\n)).*\n/.exec(file.text);
  if (separator && !/\n---.*\r?$/.test(file.text.slice(Math.max(0, separator.index - 200), separator.index))) {
    const help = 'put `---` on a line of its own';
    fail(
      { file, offset: separator.index + 1 },
      'text follows a document separator',
      'invalid document separator',
      help,
      300,
    );
  }
  const strict = file.yaml('kustomize');
  // A repeated key is only noticed when the object is printed.
  const { documents, error } = strict.error?.isRepeatedKey ? parseWithRepeatedKeys(file.text, file.path) : strict;
  if (error) rejectYaml(file, error);
  return resourcesOf(documents.map((document) => asEntry(document, { file, document })));
}

interface Parsed {
  readonly value: Json;
  readonly origin: Origin;
  readonly flaw?: BuildFailure;
  readonly respelled?: boolean;
}

function asEntry(document: YamlDocument, origin: Origin): Parsed {
  if (dependsOnComments(document)) decline('a comment after a block scalar that keeps its empty lines', origin);
  return { value: asPrinted(document), origin, flaw: whyUnprintable(document, origin) };
}

export function rejectYaml(file: SourceFile, error: YamlError, prefix = 'MalformedYAMLError'): never {
  throw new Failed(syntaxFailure(file, error, `${prefix}: yaml:`));
}

/** The objects in a text that is written inside another YAML file, or undefined where it holds something else. */
export function inlineResources(text: string, origin: Origin): Resource[] | undefined {
  // One patch of a parent Kustomization can reach every build below it.
  const known = remember(inlineTexts, origin.file, () => new Map<string, ParsedYaml>());
  const { documents, error } = remember(known, text, () => parseYaml(text, 'kustomize', origin.file.path));
  if (error?.isRepeatedKey) decline('a patch that repeats a key', origin);
  if (error || !documents.every(({ value }) => isObject(value))) return undefined;
  return unlessFailed(() => resourcesOf(documents.map((document) => asEntry(document, origin))));
}

/** The items of lists come after everything else, as they do in Kustomize. */
function resourcesOf(documents: readonly Parsed[]): Resource[] {
  const queue = [...documents];
  const resources: Resource[] = [];
  for (const { value, ...place } of queue) {
    if (value === null || (typeof value === 'object' && Object.keys(value).length === 0)) continue;
    const object = checked(value, place.origin);
    if (!object.kind.endsWith('List') || object.items === undefined)
      resources.push({ object, ...place, previous: previousIdentities(object, place.origin) });
    else if (Array.isArray(object.items)) {
      const respelled = place.respelled || documents.length > 1 || object.kind !== 'List';
      for (const [index, item] of object.items.entries()) {
        queue.push({ ...place, value: item, origin: below(place.origin, 'items', index), respelled });
      }
    } else if (object.items !== null) decline('a list whose items are not a list', place.origin);
  }
  return resources;
}

/** Kustomize keeps an object's former names in annotations, and believes those that a file comes with. */
function previousIdentities(object: KubeObject, origin: Origin): Identity[] | undefined {
  if (annotationOf(object, `${PREVIOUS}Names`) === undefined) return undefined;
  const [kinds = [], names = [], namespaces = []] = ['Kinds', 'Names', 'Namespaces'].map((field) =>
    (annotationOf(object, `${PREVIOUS}${field}`) ?? '').split(','),
  );
  if (kinds.length !== names.length || namespaces.length !== names.length)
    decline('annotations of former names that do not fit together', origin);
  return names.map((name, index) => ({ kind: kinds[index] ?? '', name, namespace: namespaces[index] || 'default' }));
}

const PREVIOUS = 'internal.config.kubernetes.io/previous';

function checked(value: Json, origin: Origin): KubeObject {
  const object: JsonObject = objectAt(value);
  const metadata = objectAt(object, 'metadata');
  const [apiVersion, kind, name] = [textOf(object.apiVersion), textOf(object.kind), textOf(metadata.name)];
  const what = `${origin.file.path} holds something that is not a Kubernetes object`;
  if (!apiVersion && !kind && !name) fail(origin, `${what}: it has no kind`, 'missing Resource metadata');
  if (!kind) fail(origin, `${what}: it has no kind`, 'missing kind in object');
  if (!name && !kind.endsWith('List')) {
    fail(origin, `${what}: this ${kind} has no metadata.name`, 'missing metadata.name in object');
  }
  if (apiVersion === object.apiVersion && kind === object.kind && name === metadata.name) return object as KubeObject;
  return { ...object, apiVersion, kind, metadata: { ...metadata, name } };
}
