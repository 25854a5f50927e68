// The three fields that hold patches: `patches`, `patchesStrategicMerge` and `patchesJson6902`.

import { ifPossible } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { apiOf, describe, type KubeObject, namespaceOf, refOf } from '../../kube/object.ts';
import { isCiphertext } from '../../kube/opaque.ts';
import { isObject, type JsonObject, objectAt, textAt, valueAt, withValue } from '../../repo/json.ts';
import { below, type SourceFile } from '../../repo/source-file.ts';
import { parseFirstDocument } from '../../repo/yaml.ts';
import type { Accumulation } from './accumulation.ts';
import { applyJsonPatch } from './json-patch.ts';
import type { Entry } from './kustomization.ts';
import { declineUnlessUtf8, inlineResources, readResources } from './read.ts';
import { printedId, type Resource, rememberIdentity } from './resource.ts';
import type { FilledSlot } from './resource-list.ts';
import { selectTargets } from './selector.ts';

import { withTextMap } from './spelling.ts';
import { decline, Failed, fail, unlessFailed } from './stop.ts';
import { strategicMerge } from './strategic-merge.ts';

export interface PatchContext {
  readonly into: Accumulation;
  /** Undefined for a file that cannot be seen. */
  load(path: Entry<string>): SourceFile | undefined;
  /** Patch files are decrypted before the build, as Flux does. */
  readonly decrypts: boolean;
}

interface PatchText extends Entry<string> {
  readonly file?: SourceFile;
}

function patchText(context: PatchContext, { value, origin }: Entry, field: string): PatchText | undefined {
  const [inline, path] = [textAt(value, field)?.trim(), textAt(value, 'path')];
  if (!inline && !path) fail(origin, 'this entry has neither a patch nor a path', 'must specify one of patch and path');
  if (inline && path)
    fail(origin, 'this entry has both a patch and a path', "patch and path can't be set at the same time");
  if (inline) return { value: inline, origin: below(origin, field) };
  const file = context.load({ value: path ?? '', origin: below(origin, 'path') });
  if (file) declineUnlessUtf8(file);
  return file && { value: file.text, origin: { file }, file };
}

/** An entry of `patches`, which may be of either sort. */
export function applyPatch(context: PatchContext, entry: Entry): void {
  const { into } = context;
  const text = patchText(context, entry, 'patch');
  if (!text) return;
  const { file } = text;
  const target = valueAt(entry.value, 'target');
  const merges = file ? unlessFailed(() => readResources(file)) : inlineResources(text.value, text.origin);
  if (!merges) {
    const operations = operationsOf(text);
    if (!isObject(target)) fail(entry.origin, 'a JSON patch needs a target', 'must specify a target for JSON patch');
    for (const slot of selectTargets(into.resources, target)) {
      into.resources.set(slot, jsonPatched(rememberIdentity(slot.resource), operations));
    }
    return;
  }
  if (target && merges.length > 1) {
    const toolError = 'Multiple Strategic-Merge Patches in one `patches` entry is not allowed to set `patches.target`';
    fail(entry.origin, 'a patch with a target must be a single document', toolError);
  }
  const options = objectAt(entry.value, 'options');
  for (const patch of readable(context, merges)) {
    if (isObject(target)) mergeAsTargeted(into, selectTargets(into.resources, target), patch, options);
    else for (const slot of namedBy(into, patch)) into.resources.set(slot, merged(slot.resource, patch, options));
  }
}

/** An entry of `patchesStrategicMerge`: a patch, or else the name of a file. */
export function applyMergePatch(context: PatchContext, entry: Entry<string>): number {
  const inline = inlineResources(entry.value, entry.origin);
  const file = inline ? undefined : context.load(entry);
  const patches = inline ?? (file && readResources(file));
  for (const patch of readable(context, patches ?? [])) {
    mergeAsTargeted(context.into, namedBy(context.into, patch), patch, {});
  }
  return patches?.length ?? 1;
}

/** An entry of `patchesJson6902`. */
export function applyJson6902(context: PatchContext, entry: Entry, field = 'patch'): void {
  const { resources } = context.into;
  if (!isObject(entry.value.target) || !(entry.value[field] || entry.value.path)) {
    decline('an incomplete patchesJson6902 entry', entry.origin);
  }
  if (!entry.value.target.name) fail(entry.origin, 'this target needs a name', 'must specify the target name');
  const text = patchText(context, entry, field);
  if (!text) return;
  const operations = operationsOf(text);
  if (operations.length === 0) decline('an empty JSON patch', entry.origin);
  for (const slot of selectTargets(resources, entry.value.target)) {
    resources.set(slot, jsonPatched(slot.resource, operations));
  }
}

function operationsOf({ value: text, origin, file }: PatchText): Entry[] {
  const { documents, error } = parseFirstDocument(file?.text ?? text, origin.file.path);
  const [document] = documents;
  const list = document ? document.value : error ? undefined : [];
  if (Array.isArray(list) && list.every(isObject) && (!text.startsWith('[') || isJson(text))) {
    return list.map((value, index) => ({ value, origin: below(file ? { file, document } : origin, index) }));
  }
  const place = file && error ? { file, offset: error.offset } : origin;
  let why = 'it is neither a list of operations nor an object with a kind and a metadata.name';
  if (error) why = error.message;
  else if (text.startsWith('[')) why = 'a patch that starts with [ must be strict JSON';
  fail(place, `this patch cannot be read: ${why}`, 'unable to parse SM or JSON patch from');
}

const isJson = (text: string): boolean => ifPossible(() => JSON.parse(text)) !== undefined;

function jsonPatched(resource: Resource, operations: readonly Entry[]): Resource {
  if (resource.flaw) throw new Failed(resource.flaw);
  // Kustomize keeps its own notes among the annotations, so a patch finds that map there.
  const noted = (resource.previous || resource.generator) && !isObject(resource.object.metadata.annotations);
  const object = noted ? withValue(resource.object, ['metadata', 'annotations'], {}) : resource.object;
  return withTextMap({ ...applyJsonPatch({ ...resource, object }, operations), respelled: true }, 'annotations');
}

/** Leaves out patches whose target is encrypted, and the SOPS metadata of the others. */
function readable({ into, decrypts }: PatchContext, patches: readonly Resource[]): Resource[] {
  return patches.flatMap((patch) => {
    if (patch.flaw) decline('a patch with unusual YAML', patch.origin);
    const { sops, ...object } = patch.object;
    if (!decrypts || !isObject(sops)) return [patch];
    const { apiVersion, kind, metadata } = object;
    if (![apiVersion, kind, metadata.name, metadata.namespace].some(isCiphertext)) return [{ ...patch, object }];
    into.missChange({ what: `patch ${patch.origin.file.path}`, why: 'it is encrypted', origin: patch.origin });
    return [];
  });
}

/** The one object that a patch without a target names, or none where it may be in an unseen part. */
function namedBy(into: Accumulation, { object, origin }: Resource): FilledSlot[] {
  const found = into.resources.everHolding(object);
  if (found.length === 1 || (found.length === 0 && into.incomplete)) return found;
  const id = printedId(object);
  const toolError = `${found.length > 0 ? 'multiple' : 'no'} matches for Id ${id}; failed to find unique target for patch ${id}`;
  const count = found.length > 0 ? 'matches several objects' : 'matches nothing';
  const message = `this patch for ${describe(refOf(object))} ${count} in the build`;
  const place = below(origin, 'metadata', 'name');
  if (found.length > 0) fail(place, message, toolError);
  const isElsewhere = into.resources
    .named(object.metadata.name)
    .some(({ resource }) => apiOf(resource.object) === apiOf(object));
  throw new Failed({
    message,
    toolError,
    origin: place,
    help: nearMiss(into, object),
    refusedSince: isElsewhere ? 300 : undefined,
    doubtIfInUse: isElsewhere && into.charts.size > 0 ? OTHER_NAMESPACE : undefined,
  });
}

const OTHER_NAMESPACE =
  "a Kustomize before 5.8 does not render a chart in the kustomization's namespace, so it may match";

function nearMiss(into: Accumulation, patch: KubeObject): string | undefined {
  const objects = into.resources.all().flatMap(({ object }) => (object.kind === patch.kind ? [object] : []));
  const names = objects.map(({ metadata }) => metadata.name);
  const namesake = objects[names.indexOf(patch.metadata.name)];
  if (!namesake) return didYouMean(patch.metadata.name, names);
  if (namesake.apiVersion !== patch.apiVersion) return `the object's apiVersion is ${namesake.apiVersion}`;
  const namespace = namespaceOf(namesake);
  return `when it is patched, the object has ${namespace ? `the namespace ${namespace}` : 'no namespace'}`;
}

/** On this route a patch's labels and annotations become text, a `null` too. */
function mergeAsTargeted(into: Accumulation, slots: readonly FilledSlot[], given: Resource, options: JsonObject): void {
  const patch = withTextMap(withTextMap(given, 'labels'), 'annotations');
  for (const slot of slots) {
    const object = { ...patch.object, apiVersion: slot.resource.object.apiVersion };
    into.resources.set(slot, merged(slot.resource, { ...patch, object }, options));
  }
}

function merged(target: Resource, patch: Resource, options: JsonObject): Resource | undefined {
  const { kind, metadata } = target.object;
  const { namespace, ...patchMetadata } = patch.object.metadata;
  if (patchMetadata.$patch && patchMetadata.$patch !== 'merge') decline('a patch that replaces metadata', patch.origin);
  const object = {
    ...patch.object,
    kind: options.allowKindChange ? patch.object.kind : kind,
    metadata: { ...patchMetadata, name: options.allowNameChange ? patchMetadata.name : metadata.name },
  };
  const renames = options.allowNameChange || options.allowKindChange;
  const result = strategicMerge(renames ? rememberIdentity(target) : target, object, patch.origin);
  if (!result) return undefined;
  if (result.flaw) decline('a patch for an object with unusual YAML', patch.origin);
  const { annotations } = patchMetadata;
  // Kustomize's own notes go with the annotations.
  const forgets = annotations === null || ['replace', 'delete'].includes(textAt(annotations, '$patch') ?? '');
  const notes = forgets && { previous: undefined, prefixes: undefined, suffixes: undefined, hashed: false };
  const blank = metadata.namespace === '' || metadata.namespace === null;
  const tidy = blank ? withValue(result.object, ['metadata', 'namespace'], undefined) : result.object;
  return { ...result, ...notes, object: tidy };
}
