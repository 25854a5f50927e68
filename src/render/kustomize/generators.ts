// `configMapGenerator` and `secretGenerator`.

import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { checkOutputSize } from '../../base/limits.ts';
import { describe, type KubeObject, originOf, refOf } from '../../kube/object.ts';
import { type JsonObject, listAt, objectAt, textAt } from '../../repo/json.ts';
import { below, type Origin } from '../../repo/source-file.ts';
import type { Accumulation } from './accumulation.ts';
import { loadFile, type Scope } from './folder.ts';
import { type Entry, itemsIn } from './kustomization.ts';
import { findBadRewrittenKey } from './quirks.ts';
import { type Resource, textOf } from './resource.ts';
import { duplicate } from './resource-list.ts';
import { withoutSopsLines } from './sops.ts';
import { textMap } from './spelling.ts';
import { decline, Failed, fail } from './stop.ts';

/** Stands for a generator whose settings are an object of their own, with metadata. */
export const PLUGIN_GENERATOR = 'plugin';

interface Pair {
  readonly key: string;
  readonly content: Uint8Array;
  readonly origin: Origin;
}

/** The maps that are not empty. */
function filled(maps: Record<string, JsonObject>): JsonObject {
  return Object.fromEntries(Object.entries(maps).filter(([, map]) => Object.keys(map).length > 0));
}

export function generate(scope: Scope, kind: 'ConfigMap' | 'Secret', entry: Entry, shared: JsonObject = {}): void {
  const { value, origin } = entry;
  const name = textAt(value, 'name') || fail(origin, 'this generator has no name', 'a configmap must have a name');
  const options = objectAt(value, 'options');
  const option = (field: string): JsonObject => ({ ...objectAt(shared, field), ...objectAt(options, field) });
  const pairs = new Map<string, Pair>();
  for (const pair of pairsOf(scope, entry)) {
    const toolError = `configmap ${name} illegally repeats the key \`${pair.key}\``;
    if (pairs.has(pair.key)) fail(pair.origin, `${kind} ${name} gets the key ${pair.key} twice`, toolError);
    pairs.set(pair.key, pair);
    scope.into.generatedBytes += pair.content.length;
    checkOutputSize(scope.into.generatedBytes, `what ${origin.file.path} generates`);
  }
  const fields = [...pairs.values()].map(({ key, content, origin: from }) => {
    const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
    const isText = kind === 'ConfigMap' && isUtf8(bytes);
    const map = isText || kind === 'Secret' ? 'data' : 'binaryData';
    return { map, key, text: isText ? bytes.toString() : base64(bytes), from };
  });
  const mapOf = (wanted: string): JsonObject =>
    Object.fromEntries(fields.filter(({ map }) => map === wanted).map(({ key, text }) => [key, text]));
  const marks = filled({ labels: option('labels'), annotations: option('annotations') });
  const object: KubeObject = {
    apiVersion: 'v1',
    kind,
    metadata: { name, ...(value.namespace ? { namespace: textOf(value.namespace) } : {}), ...marks },
    ...(kind === 'Secret' && { type: value.type || 'Opaque', data: {} }),
    ...filled({ data: mapOf('data'), binaryData: mapOf('binaryData') }),
    ...((options.immutable || shared.immutable) && { immutable: true }),
  };
  const resource: Resource = {
    object,
    origin,
    generated: true,
    generator: value.metadata ? PLUGIN_GENERATOR : `${kind}Generator`,
    hashed: !options.disableNameSuffixHash && !shared.disableNameSuffixHash,
    edits: fields.map(({ map, key, from }) => ({ path: [map, key], origin: from })),
  };
  absorb(scope.into, withKeysChecked(resource), textOf(value.behavior));
}

/** Kustomize breaks long values into lines, and that goes into the hash. */
function base64(bytes: Buffer): string {
  const text = bytes.toString('base64');
  return text.length < 70 ? text : text.replace(/.{1,70}/g, '$&\n');
}

function* pairsOf(scope: Scope, generator: Entry): Generator<Pair> {
  const { value, origin } = generator;
  const env = value.env ? [{ value: textOf(value.env), origin: below(origin, 'env') }] : [];
  for (const entry of [...itemsIn<string>(generator, 'envs'), ...env]) yield* envPairs(scope, entry);
  for (const { value: literal, origin: at } of itemsIn<string>(generator, 'literals')) {
    const split = literal.indexOf('=');
    if (split < 1) fail(at, 'a literal must be written as KEY=VALUE', 'invalid literal source');
    const text = literal.slice(split + 1).replace(/^(["'])(.*)\1$/s, '$2');
    yield { key: literal.slice(0, split), content: Buffer.from(text), origin: at };
  }
  for (const { value: source, origin: at } of itemsIn<string>(generator, 'files')) {
    const parts = source.split('=');
    const [key, path] = parts.length === 1 ? [posix.basename(source), source] : parts;
    if (!key || !path || parts.length > 2) decline('a generator file that is not KEY=PATH', at);
    const file = loadFile(scope, { value: path, origin: at });
    yield { key, content: file?.bytes ?? Buffer.alloc(0), origin: at };
  }
}

function* envPairs(scope: Scope, entry: Entry<string>): Generator<Pair> {
  const file = loadFile(scope, entry);
  if (!file) return;
  const lines = file.text.split(/\r?\n|\r$/);
  // Go's reader silently stops at a very long line.
  if (!isUtf8(file.bytes) || lines.some((line) => Buffer.byteLength(line) > 65_000))
    decline('an unusual env file', { file });
  for (const written of scope.request.flavour === 'flux' ? withoutSopsLines(lines) : lines) {
    const line = written.trimStart();
    const key = line.split('=', 1)[0];
    // The entry is named rather than the line, which may hold a Secret's value.
    if (key && !key.startsWith('#'))
      yield { key, content: Buffer.from(line.slice(key.length + 1)), origin: entry.origin };
  }
}

function failToTakeOver(into: Accumulation, { object, origin }: Resource, behavior: string): never {
  const message = `the build has no ${describe(refOf(object))} to ${behavior}`;
  // Components used to come before the generators, and Kustomize 2 did not compare namespaces.
  const hasComponents = listAt(origin.document?.value, 'components').length > 0;
  const hasNamesake = into.resources
    .named(object.metadata.name)
    .some(({ resource }) => resource.object.kind === object.kind);
  const since = hasComponents ? 500 : hasNamesake ? 300 : undefined;
  fail(below(origin, 'behavior'), message, 'does not exist; cannot merge or replace', undefined, since);
}

/** Adds a generated object, or lets it take the place of the one that has or had its name. */
export function absorb(into: Accumulation, resource: Resource, behavior: string): void {
  const { object, origin } = resource;
  const [slot, another] = into.resources.everHolding(object);
  const takesOver = behavior === 'merge' || behavior === 'replace';
  if (another) decline('a generator that matches several objects', origin);
  if (!slot) {
    if (!takesOver) into.resources.push(resource);
    else if (!into.incomplete) failToTakeOver(into, resource, behavior);
    return;
  }
  const old = slot.resource;
  if (!takesOver) {
    const help = resource.hashed === undefined ? undefined : 'set behavior to merge or replace';
    throw new Failed({ ...duplicate(old, resource), toolError: 'behavior must be merge or replace', help });
  }
  const both = (...path: string[]): JsonObject => ({ ...textMap(old, ...path), ...textMap(resource, ...path) });
  const { name, namespace } = old.object.metadata;
  const marks = filled({ labels: both('metadata', 'labels'), annotations: both('metadata', 'annotations') });
  const { data, binaryData, ...rest } = object;
  const merges = behavior === 'merge';
  const content = merges ? { ...rest, ...filled({ data: both('data'), binaryData: both('binaryData') }) } : object;
  const kept = Object.keys(merges ? objectAt(old.object, 'data') : {}).map((key) => ['data', key]);
  const successor = {
    ...old,
    ...resource,
    ...(merges ? { generator: old.generator } : { inclusion: undefined }),
    object: { ...content, metadata: { name, ...(namespace && { namespace }), ...marks } },
    hashed: !!(old.hashed && resource.hashed),
    edits: [...kept.map((path) => ({ path, origin: originOf(old, ...path) })), ...(resource.edits ?? [])],
  };
  into.resources.set(slot, withKeysChecked(successor));
}

function withKeysChecked(resource: Resource): Resource {
  return { ...resource, flaw: findBadRewrittenKey(resource, 'data') };
}
