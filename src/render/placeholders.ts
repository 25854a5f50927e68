// Stand-ins for what a script or configuration learns only when it runs.

import { posix } from 'node:path';
import { isOpaque, opaqueValue, replaceOpaque } from '../kube/opaque.ts';
import { isWithin } from '../repo/tree.ts';

const PREFIX = opaqueValue('');

/** An opaque value that keeps its name, and whose end can be found inside a longer text. */
export const placeholder = (name: string): string => `${PREFIX}${name.replace(/[^\w.]+/g, '_')}--x`;

/** What a person must fill in. */
export const blankFor = (name: string): string => placeholder(`${name}.value`);

/** What `blankFor` was given, from the name of its placeholder. */
export const nameOfBlank = (name: string): string => name.replace(/\.value$/, '');

/** Captures the name. */
export const PLACEHOLDERS = new RegExp(`${PREFIX}([\\w.]*)--x`, 'g');

export const hasPlaceholder = (value: unknown): boolean => typeof value === 'string' && value.includes(PREFIX);

export const isOnlyPlaceholders = (text: string): boolean =>
  hasPlaceholder(text) && !text.replace(PLACEHOLDERS, '').trim();

/** Each `<name>` that a document leaves to its reader becomes a blank. */
export const withBlanks = (text: string): string =>
  text.replace(/(?<!<)<([a-z][\w -]*)>/gi, (_, name) => blankFor(name));

/** What stands around the placeholders, markers and ciphertexts of a text. With none, that is the text alone. */
export function knownPartsOf(text: string): string[] {
  const gap = '\0gap\0';
  return replaceOpaque(text.replace(PLACEHOLDERS, gap), () => gap).split(gap);
}

/** The absolute path that the repository is taken to have. */
export const CHECKOUT = '/coldstart-checkout';

/** The path from the repository's root, for one written in `folder`. Undefined if it lies outside. */
export function pathInCheckout(folder: string, written: string): string | undefined {
  const absolute = posix.resolve(CHECKOUT, folder, written);
  return !written.startsWith('~') && isWithin(absolute, CHECKOUT)
    ? posix.relative(CHECKOUT, absolute) || '.'
    : undefined;
}

/** A path that starts with an unknown variable mostly starts at the root, or near the script. */
export const withoutUnknownStart = (path: string): string =>
  path.replace(new RegExp(`^${PLACEHOLDERS.source}/(?=.*\\w)`), '');

/** For a person: a placeholder is shown as `<name>`, and a path from the root. */
export const readable = (text: string): string =>
  text
    .replace(PLACEHOLDERS, (_, name) => `<${nameOfBlank(name)}>`)
    .replaceAll(`${CHECKOUT}/`, '')
    .replaceAll(CHECKOUT, '.');

/** Something that a command reads and the repository does not hold. */
export interface OutsideNeed {
  /** A `key` decrypts the file that `name` gives. A `store` keeps secrets elsewhere. */
  readonly type: 'file' | 'variable' | 'key' | 'store' | 'login' | 'state';
  readonly name: string;
}

/** Placeholders stay inside double quotes, where they can become variables. */
export function shellQuoted(word: string): string {
  if (hasPlaceholder(word)) return `"${word.replace(/["$`\\]/g, '\\$&')}"`;
  return /^(~\/)?[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** `start` is our own text. Each of `words` stays one word, whatever it holds. */
export function commandLine(start: string, ...words: readonly (string | false | undefined)[]): string {
  return [start, ...words.flatMap((word) => (word ? shellQuoted(word) : []))].join(' ');
}

/** It leaves the shell where it was. */
export function inFolder(folder: string, command: string): string {
  const cd = `cd ${shellQuoted(folder.startsWith('-') ? `./${folder}` : folder)}`;
  if (folder === '.') return command;
  return command.includes('\n') ? `(${cd} || exit\n${command}\n)` : `(${cd} && ${command})`;
}

/** Whether a name is known, and is one word to a shell and no flag. An absent namespace passes too. */
export const isPlainWord = (name = 'default'): boolean => /^[a-z\d][\w.:-]*$/i.test(name) && !isOpaque(name);

export const isPlainName = ({ namespace, name }: { namespace?: string; name: string }): boolean =>
  isPlainWord(namespace) && isPlainWord(name);
