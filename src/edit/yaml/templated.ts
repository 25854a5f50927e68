// Edits YAML that is a Go template. Its actions are masked, the rest is spliced as plain YAML, and they are put back.

import { isSeq } from 'yaml';
import type { FieldPath, Json } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { decline, type TextEdit } from '../repair.ts';
import { reach, startOf } from './nodes.ts';
import { appendIn, setIn } from './splice.ts';
import { eolOf, styleOf } from './style.ts';

const ACTION = /\{\{[\s\S]*?\}\}/g;
const MASK = /(?:#masked:)?__action(\d+)__/g;
const ONLY_ACTIONS = /^([ \t]*)(?=(?:__action\d+__[ \t]*)+\r?$)/gm;
const BEFORE_SEPARATOR = /^(?=---[ \t]*(?:#.*)?\r?$)/m;
const LINES = /(?<=\n)/;

interface Masked {
  readonly documents: readonly string[];
  readonly actions: readonly string[];
}

/** An action in a line becomes a word, and a line of actions a comment. */
function masked(text: string): Masked {
  if (text.includes('__action')) decline('it is written in an unusual way');
  const actions: string[] = [];
  const plain = text.replace(ACTION, (action) => `__action${actions.push(action) - 1}__`);
  return { documents: plain.replace(ONLY_ACTIONS, '$1#masked:').split(BEFORE_SEPARATOR), actions };
}

/** Changes a field of the document that holds `origin`, or with `list`, of the item of that list which holds it. */
export function templateEdit(
  { file, offset = 0 }: Origin,
  type: 'set' | 'append',
  field: FieldPath,
  value: Json,
  list?: string,
): TextEdit {
  if (file.external) decline(`${file.path} is not in this repository`);
  const lineEnd = file.text.indexOf('\n', offset);
  const head = masked(lineEnd < 0 ? file.text : file.text.slice(0, lineEnd)).documents;
  const index = head.length - 1;
  const holder = list ? itemAt(masked(file.text).documents[index] ?? '', list, head[index]?.length ?? 0) : [];
  const path = [...holder, ...field];
  const change = (text: string): string => {
    const { documents, actions } = masked(text);
    const before = documents[index] ?? decline('the place to change is not known');
    const after = (type === 'set' ? setIn : appendIn)(before, path, value, styleOf(before));
    return documents
      .with(index, outsideBlocks(before, after, startOf(reach(before, path).node), actions))
      .join('')
      .replace(MASK, (_, number) => actions[Number(number)] ?? '');
  };
  return { type: 'rewrite', path: file.path, change };
}

function itemAt(document: string, list: string, offset: number): FieldPath {
  const { node, rest } = reach(document, [list]);
  const index = rest.length === 0 && isSeq(node) ? node.items.findLastIndex((item) => startOf(item) <= offset) : -1;
  return index < 0 ? decline(`it is not written out under ${list}`) : [list, index];
}

/** Lines added to a collection that ends inside an `if` or `range` go after that block's `end`. */
function outsideBlocks(before: string, after: string, start: number, actions: readonly string[]): string {
  const [old, now] = [before.split(LINES), after.split(LINES)];
  const at = old.findIndex((line, index) => line !== now[index]);
  const count = now.length - old.length;
  if (at < 0 || count <= 0 || now.toSpliced(at, count).join('') !== before) return after;
  const depthOf = (text: string): number =>
    [...text.matchAll(MASK)].reduce((depth, [, number]) => {
      const word = /^\{\{-?\s*(\w+)/.exec(actions[Number(number)] ?? '')?.[1] ?? '';
      return depth + (['if', 'range', 'with'].includes(word) ? 1 : word === 'end' ? -1 : 0);
    }, 0);
  let place = at;
  for (let depth = depthOf(old.slice(0, at).join('').slice(start)); depth > 0; place++)
    depth += depthOf(old[place] ?? decline('the change would fall inside a block of the template'));
  if (place > at && !old[place - 1]?.endsWith('\n')) old[place - 1] += eolOf(after);
  return old.toSpliced(place, 0, ...now.slice(at, at + count)).join('');
}
