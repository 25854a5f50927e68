// Kustomize keeps YAML nodes as they are until it prints them, through Go's printer and then through JSON.
import { originOf } from '../../kube/object.ts';
import type { Quirk } from '../../repo/go-yaml/values.ts';
import { type FieldPath, type Json, objectAt, valueAt, withValue } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { below } from '../../repo/source-file.ts';
import type { YamlDocument } from '../../repo/yaml.ts';
import type { Resource } from './resource.ts';
import type { BuildFailure } from './types.ts';

/** A document's value as it comes out of Kustomize. */
export function asPrinted({ value, quirks = [] }: YamlDocument): Json {
  let printed = value;
  for (const quirk of quirks) {
    const { node, path } = quirk;
    // The path of a merged value may lead to another, which has replaced it.
    if (quirk.type !== 'reprinted' || isAnnotation(quirk) || valueAt(value, ...path) !== quirk.value) continue;
    printed = withValue(printed, path, node.type === 'folded' ? refolded(node.text) : node.text);
  }
  return printed;
}

/** A block scalar that keeps its empty lines (`|+`) may gain one, by where Go's printer puts a comment after it. */
export function dependsOnComments({ text, quirks = [] }: YamlDocument): boolean {
  const kept = quirks.find(({ type, node }) => type === 'reprinted' && node.text.endsWith('\n\n'));
  return !!kept && /\n\r?\n *#/.test(text.slice(kept.node.offset));
}

/** A fault of Go's printer reaches the cluster: a line that comes before a deeper one, or last, gains an empty line. */
function refolded(text: string): string {
  // These make the printer use quotes instead.
  if (/ $|[^\t\n -~\xa0-\ud7ff\ue000-\ufffd]/m.test(text)) return text;
  if (/^\n*[ \t]/.test(text))
    return text.replace(/^([^ \t\n].*)\n(\n*)(?=[^ \t\n])/gm, (_, line, more) => line + (more || ' '));
  return text.replace(
    text.endsWith('\n\n') ? /^[^ \t\n].*\n(?=\n*(?:[ \t]|(?![\s\S])))/gm : /^[^ \t\n].*\n(?=\n*[ \t])/gm,
    '$&\n',
  );
}

/** Why Kustomize cannot print a document. */
export function whyUnprintable({ quirks = [], offset }: YamlDocument, origin: Origin): BuildFailure | undefined {
  const quirk = quirks.find((each) => each.type !== 'reprinted' && (each.type === 'typed-key' || !isAnnotation(each)));
  if (!quirk) return undefined;
  const { type, path, node } = quirk;
  const place = below(origin, ...path);
  if (type === 'typed-key') return notText(node.text, place, 'put the key in quotes');
  if (type === 'repeated-key') {
    return {
      message: `the key ${node.text} is written twice`,
      toolError: `mapping key "${node.text}" already defined`,
      origin: { file: origin.file, offset: offset + node.offset },
      refusedSince: 300,
    };
  }
  const help = type === 'wrong-tag' ? 'remove the tag' : 'put the value in quotes';
  return { ...UNPRINTABLE[type as keyof typeof UNPRINTABLE], origin: place, help };
}

const UNPRINTABLE = {
  'collection-key': {
    message: 'a template expression is not valid here: YAML reads `{{ }}` as a map inside a map',
    toolError: 'yaml: invalid map key',
  },
  'not-finite': { message: 'Kustomize cannot print .inf or .nan', toolError: 'json: unsupported value' },
  'leading-tab': {
    message: 'Kustomize cannot print a block scalar that starts with a tab',
    toolError: 'found a tab character where an indentation space is expected',
  },
  'wrong-tag': { message: 'a value is not of the type that its tag names', toolError: 'yaml: cannot decode' },
};

/** Kustomize writes annotations anew, as text. */
function isAnnotation({ path }: Quirk): boolean {
  return path.length === 3 && path[0] === 'metadata' && path[1] === 'annotations';
}

/** For a map that Kustomize writes itself: it puts no key in quotes. */
export function findBadRewrittenKey(resource: Resource, ...path: FieldPath): BuildFailure | undefined {
  const key = Object.keys(objectAt(resource.object, ...path)).find((each) => /^(?:\d{1,18}|true|false)$/.test(each));
  if (key === undefined) return undefined;
  return notText(key, originOf(resource, ...path, key), 'Kustomize drops quotes here, so the key needs another name');
}

function notText(key: unknown, origin: Origin, help: string): BuildFailure {
  const toolError = 'json: unsupported type: map[interface {}]interface {}';
  return {
    message: `Kustomize cannot print a key that is not text, such as ${key}`,
    toolError,
    origin,
    help,
    refusedSince: 300,
  };
}
