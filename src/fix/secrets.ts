// Where a file's text holds the values of Secrets, so that a repair neither shows them nor writes them elsewhere.

import { isMap, isNode, isSeq, LineCounter, parseAllDocuments, visit, type YAMLMap } from 'yaml';
import { encodingsOf } from '../base/secrets.ts';
import { secretsOf } from '../check/secrets.ts';
import type { Texts } from '../edit/draft.ts';
import { isOpaque } from '../kube/opaque.ts';
import { mayDefineSecret } from '../kube/secret-paths.ts';
import { type FileTree, isYamlOrJson } from '../repo/tree.ts';
import type { AnalysedCluster } from '../rules/index.ts';

const PATCH_OF_DATA = /path["']?: *["']?\/data\b/;
const TEMPLATE_ACTION = /\{\{.*?\}\}/g;

/** The numbers, from 1, of the lines with a Secret's values: in its manifest, its generator or a patch. */
export function secretLinesOf(text: string): Set<number> {
  const lines = new Set<number>();
  if (!mayDefineSecret(text) && !PATCH_OF_DATA.test(text)) return lines;
  const lineCounter = new LineCounter();
  const plain = text.replace(TEMPLATE_ACTION, (action) => ' '.repeat(action.length));
  const add = (node: unknown): void => {
    if (!isNode(node) || !node.range) return;
    const [start, end] = node.range;
    for (let { line } = lineCounter.linePos(start); line <= lineCounter.linePos(end - 1).line; line++) lines.add(line);
  };
  for (const document of parseAllDocuments(plain, { lineCounter, uniqueKeys: false, schema: 'failsafe' })) {
    visit(document, {
      // A CRD's schema names such fields, and holds no values.
      Map: (_, map) => (map.has('openAPIV3Schema') ? visit.SKIP : valuesIn(map).forEach(add)),
      // An inline patch or a template of objects is YAML in a string.
      Scalar(_, scalar) {
        const inner = `${scalar.value}`;
        if (inner.length < text.length && secretLinesOf(inner).size > 0) add(scalar);
      },
    });
  }
  // An earlier value is often kept in a comment below.
  const [first = Number.POSITIVE_INFINITY] = [...lines].sort((left, right) => left - right);
  for (const [index, line] of text.split('\n').entries()) {
    if (index >= first && /^[ \t]*#[ \t-]*[\w.-]+(?:: +|=)\S/.test(line) && !line.includes('$schema'))
      lines.add(index + 1);
  }
  return lines;
}

function valuesIn(map: YAMLMap): unknown[] {
  const generators = map.get('secretGenerator');
  return [
    map.get('stringData', true),
    map.get('kind') === 'Secret' && map.get('data', true),
    /^\/(data|stringData)\b/.test(`${map.get('path')}`) && map.get('value', true),
    ...(isSeq(generators) ? generators.items.filter(isMap).map((each) => each.get('literals', true)) : []),
  ];
}

/**
 * Repairs take names from objects as the cluster gets them, after substitution. Says which new text has thereby got a
 * value that we cannot know, or one that stood only in a Secret.
 */
export function leakIn(texts: Texts, tree: FileTree, clusters: readonly AnalysedCluster[]): string | undefined {
  const old = [...texts.keys()].flatMap((path) => tree.file(path) ?? []);
  const read = clusters.flatMap(({ model }) => [...model.files].filter(({ path }) => isYamlOrJson(path)));
  const secrets = [...secretsOf(clusters)].flatMap(encodingsOf);
  const isKnown = (secret: string): boolean => [...old, ...read].some(({ text }) => showsOpenly(text, secret));
  for (const [path, text] of texts) {
    if (!text) continue;
    if (isOpaque(text) && !old.some((file) => isOpaque(file.text)))
      return `${path} would have to hold the value of a variable that we cannot know`;
    if (secrets.some((secret) => showsOpenly(text, secret) && !isKnown(secret)))
      return `${path} would have to hold a value from a Secret`;
  }
  return undefined;
}

function showsOpenly(text: string, secret: string): boolean {
  if (!text.includes(secret)) return false;
  const hidden = secretLinesOf(text);
  return text
    .split('\n')
    .filter((_, index) => !hidden.has(index + 1))
    .join('\n')
    .includes(secret);
}
