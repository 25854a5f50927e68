// Where a block scalar comes out of Kustomize otherwise than our parser reads it.
import { isObject, type Json, valueAt, withValue } from '../../repo/json.ts';
import { parseYaml, type YamlDocument } from '../../repo/yaml.ts';

const HEADER = /[:-] +(>[-+]?)(?: +#.*| *)\r?\n(?=( +)\S)/g;

export function withBlockScalarsAsPrinted(document: YamlDocument): Json {
  return withoutAddedNewline(document.text, withFoldsReprinted(document));
}

/** A scalar that ends a text which has no final line break has none either. Inline patches are such texts. */
export function withoutAddedNewline(text: string, value: Json): Json {
  const lastLine = text.slice(text.lastIndexOf('\n') + 1).trimStart();
  if (!lastLine) return value;
  const path: (string | number)[] = [];
  let last: Json | undefined = value;
  while (typeof last === 'object' && last !== null) {
    const key: string | number = Array.isArray(last) ? last.length - 1 : (Object.keys(last).at(-1) ?? '');
    path.push(key);
    last = valueAt(last, key);
  }
  return typeof last === 'string' && last.endsWith(`${lastLine}\n`) ? withValue(value, path, last.slice(0, -1)) : value;
}

/** A fault of Go's printer reaches the cluster: in a folded scalar, a line before a deeper one gains an empty line. */
function withFoldsReprinted({ text, value }: YamlDocument): Json {
  if (!text.includes(' >')) return value;
  const reprinted = new Map<string, string>();
  const header = new RegExp(HEADER);
  for (let found = header.exec(text); found; found = header.exec(text)) {
    const [, style, indent = ''] = found;
    const end = new RegExp(`\\n(?!${indent}| *\\r?\\n)|$`, 'g');
    end.lastIndex = header.lastIndex;
    const block = text.slice(header.lastIndex, (end.exec(text)?.index ?? 0) + 1);
    header.lastIndex += block.length - 1;
    if (!block.includes(`\n${indent} `)) continue;
    const folded = valueAt(parseYaml(`key: ${style}\n${block}`, 'kustomize').documents[0]?.value, 'key');
    // A space at the end of a line makes the printer use quotes instead.
    if (typeof folded === 'string' && !/ $/m.test(folded))
      reprinted.set(folded, folded.replace(/^\S.*\n(?=\n*[ \t])/gm, '$&\n'));
  }
  return reprinted.size > 0 ? replaced(value, reprinted, valueAt(value, 'metadata', 'annotations')) : value;
}

/** Annotations are spared: Kustomize writes them anew. */
function replaced(value: Json, texts: ReadonlyMap<string, string>, spared: Json | undefined): Json {
  if (typeof value === 'string') return texts.get(value) ?? value;
  if (Array.isArray(value)) return value.map((item) => replaced(item, texts, spared));
  if (!isObject(value) || value === spared) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaced(item ?? null, texts, spared)]));
}
