import { insideJson, isObject, type Json, type JsonObject } from '../repo/json.ts';

const MASK = '***';
/** A shorter value is masked only as a whole word, or `a` would blot out half of every message. */
const LONG = 6;

/** Hides the values of these objects' Secrets in a text: servers and webhooks quote what they refuse. */
export function maskSecrets(text: string, objects: readonly (JsonObject | undefined)[]): string {
  const secrets = objects.filter((object) => object?.kind === 'Secret');
  if (secrets.length === 0) return text;
  const values = secrets.flatMap((secret) => [
    ...leaves(secret?.data).flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
    ...leaves(secret?.stringData).flatMap((value) => [value, Buffer.from(value).toString('base64')]),
  ]);
  // Go prints a value of the wrong type in its own notation, which no search for the value would find.
  const untyped = text.replace(/(expected \w+, got ).*/g, `$1${MASK}`);
  const spellings = [...new Set(values.flatMap(spellingsOf))].sort((left, right) => right.length - left.length);
  return spellings.reduce(mask, untyped);
}

function leaves(value: Json | undefined): string[] {
  if (Array.isArray(value) || isObject(value)) return Object.values(value).flatMap(leaves);
  return value === undefined || value === null ? [] : [String(value)];
}

function spellingsOf(value: string): string[] {
  const quoted = insideJson(value);
  const quotedByGo = quoted.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const lines = value.split('\n').filter((line) => line.trim().length >= LONG);
  return [value, quoted, quotedByGo, ...lines].map((spelling) => spelling.trim()).filter(Boolean);
}

function mask(text: string, value: string): string {
  if (value.length >= LONG) return text.replaceAll(value, MASK);
  return text.replace(new RegExp(`(?<![\\w-])${value.replace(/\W/g, '\\$&')}(?![\\w-])`, 'g'), MASK);
}
