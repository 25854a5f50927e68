// Terraform's JSON syntax, as the tree that its native syntax gives.
// https://developer.hashicorp.com/terraform/language/syntax/json

import type { Json } from '../../repo/json.ts';
import { isObject, valueAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { parseHclTemplate } from './parse.ts';
import type { HclAttribute, HclBlock, HclBody, HclExpression } from './syntax.ts';
import { HclSyntaxError } from './syntax.ts';

/** How many labels each type of block has. */
const TOP_BLOCKS: Readonly<Record<string, number>> = {
  resource: 2,
  data: 2,
  module: 1,
  variable: 1,
  output: 1,
  locals: 0,
  moved: 0,
  removed: 0,
};
/** Only a provider's schema tells a block from a map. These are the blocks that are read as such. */
const NESTED_BLOCKS: Readonly<Record<string, number>> = {
  metadata: 0,
  lifecycle: 0,
  provisioner: 1,
  dynamic: 1,
  content: 0,
};

export function parseHclJson(file: SourceFile): HclBody {
  let value: Json;
  try {
    value = JSON.parse(file.text);
  } catch {
    // The parser's own message quotes the text, which may be secret.
    throw new HclSyntaxError('it is not valid JSON', 0);
  }
  const blocks = Object.entries(TOP_BLOCKS).flatMap(([type, labels]) =>
    blocksOf({ file, type, labels: [], offset: offsetOf(file, type, 0) }, valueAt(value, type), labels),
  );
  return { attributes: new Map(), blocks };
}

type Header = Pick<HclBlock, 'file' | 'type' | 'labels' | 'offset'>;

function offsetOf({ text }: SourceFile, key: string, from: number): number {
  return Math.max(from, text.indexOf(JSON.stringify(key), from));
}

function blocksOf(header: Header, value: Json | undefined, labelsLeft: number): HclBlock[] {
  if (Array.isArray(value)) return value.flatMap((item) => blocksOf(header, item, labelsLeft));
  if (!isObject(value)) return [];
  const { file, type, labels, offset } = header;
  const fields = Object.entries(value).filter(([name]) => name !== '//');
  if (labelsLeft > 0)
    return fields.flatMap(([label, inner]) =>
      blocksOf(
        { file, type, labels: [...labels, label], offset: offsetOf(file, label, offset) },
        inner,
        labelsLeft - 1,
      ),
    );
  const attributes = new Map<string, HclAttribute>();
  const blocks: HclBlock[] = [];
  for (const [name, inner = null] of fields) {
    const isBlock =
      /^(resource|data|removed|dynamic|content)$/.test(type) &&
      Object.hasOwn(NESTED_BLOCKS, name) &&
      typeof inner === 'object';
    if (isBlock) blocks.push(...blocksOf({ file, type: name, labels: [], offset }, inner, NESTED_BLOCKS[name] ?? 0));
    else attributes.set(name, { offset, end: offset, expression: argumentOf(type, name, inner) });
  }
  return [{ ...header, end: offset, attributes, blocks }];
}

function argumentOf(blockType: string, name: string, value: Json): HclExpression {
  if (blockType === 'variable' && name !== 'type') return { type: 'literal', value };
  const isBare = name === 'depends_on' || name === 'iterator' || blockType === 'variable';
  const wrapped = (item: Json): Json => (typeof item === 'string' && !item.startsWith('${') ? `\${${item}}` : item);
  const expression = expressionOf(isBare ? (Array.isArray(value) ? value.map(wrapped) : wrapped(value)) : value);
  return isBare && expression.type === 'template' ? (expression.items[0] ?? expression) : expression;
}

function expressionOf(value: Json = null): HclExpression {
  if (typeof value === 'string' && /[$%]\{/.test(value)) return parseHclTemplate(value);
  if (Array.isArray(value)) return { type: 'tuple', items: value.map(expressionOf) };
  if (!isObject(value)) return { type: 'literal', value };
  return {
    type: 'object',
    entries: Object.entries(value).map(([key, item]) => [expressionOf(key), expressionOf(item)]),
  };
}
