// A value that we cannot know is replaced by a marker, which is a valid name and survives templating.
import type { Json } from '../repo/json.ts';

const MARKER = 'unknown-value-of-';
const IN_JSON = new RegExp(`${MARKER}|[:[,]"ENC\\[`);

export function opaqueValue(variable: string): string {
  return MARKER + variable.toLowerCase().replace(/[^a-z0-9]+/g, '-');
}

/** Holds a marker, or a value that SOPS has encrypted. */
export function isOpaque(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.includes(MARKER) || value.startsWith('ENC[');
  return typeof value === 'object' && value !== null && IN_JSON.test(JSON.stringify(value));
}
