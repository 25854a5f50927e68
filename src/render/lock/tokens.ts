// Lock files from version 0.1.0 hold numbered tokens in the place of Secret values.

import { insideJson } from '../../base/escapes.ts';
import type { Json } from '../../repo/json.ts';

const TOKEN = /\u{F8FF}(\d+);/gu;
const SHORTEST = 4;

/** The entry with those values put back. The same entry if it has no token. */
export function withTokensFilled(entry: Json, secrets: readonly string[] = []): Json {
  const text = secrets.length > 0 ? JSON.stringify(entry) : '';
  if (text.search(TOKEN) < 0) return entry;
  const spellings = spellingsOf(secrets);
  return JSON.parse(text.replace(TOKEN, (token, index) => insideJson(spellings[index] ?? token)));
}

/** A token is an index into this list, so its contents and order are part of the format. */
function spellingsOf(secrets: readonly string[]): string[] {
  const spellings = secrets
    .filter((value) => value.length >= SHORTEST)
    .flatMap((value) => [value, Buffer.from(value).toString('base64'), insideJson(value), ...value.split('\n')]);
  return [...new Set(spellings.map((each) => each.trim()))]
    .filter((each) => each.length >= SHORTEST)
    .sort()
    .sort((left, right) => right.length - left.length);
}
