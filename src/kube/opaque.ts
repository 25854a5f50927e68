// A value that we cannot know is replaced by a marker, which is a valid name and survives templating.

import type { Json } from '../repo/json.ts';
import { valueAt } from '../repo/json.ts';
import type { ObjectRef } from './object.ts';

const MARKER = 'unknown-value-of-';
const MARKED = new RegExp(`${MARKER}(?:(?!${MARKER})[a-z0-9-])*`, 'g');
const IN_JSON = new RegExp(`${MARKER}|[:[,]"ENC\\[`);

export function opaqueValue(variable: string): string {
  return MARKER + variable.toLowerCase().replace(/[^a-z0-9]+/g, '-');
}

/** A marker cannot keep its variable's spelling, nor show where it ends, and lock files hold markers as they are. */
const variables = new Map<string, string>();

/** The marker for a variable that the user writes as `${name}`. */
export function opaqueVariable(name: string): string {
  const marker = opaqueValue(name);
  variables.set(marker, name);
  return marker;
}

/** The whole value is encrypted, by SOPS or by a tool that writes values as it does. */
export const isEncryptedValue = (value: Json | undefined): boolean =>
  typeof value === 'string' && value.startsWith('ENC[');

/** Something in the text is encrypted by SOPS. */
export function isCiphertext(value: Json | undefined): boolean {
  return typeof value === 'string' && value.includes('ENC[AES256_GCM,');
}

/** Unlike ciphertext, a marker is of our own making. */
export const holdsMarker = (value: Json): boolean => JSON.stringify(value).includes(MARKER);

export function holdsOpaqueText(result: unknown): boolean {
  const json = JSON.stringify(result) ?? '';
  return json.includes(MARKER) || isCiphertext(json);
}

/** `by` gets what a person would call each opaque part. */
export function replaceOpaque(text: string, by: (name: string) => string): string {
  return text
    .replace(/ENC\[AES256_GCM,[^\]\s]*\]?/g, () => by('ENCRYPTED'))
    .replace(MARKED, (marked) => {
      for (let end = marked.length; end > MARKER.length; end--) {
        const name = variables.get(marked.slice(0, end));
        if (name) return by(`\${${name}}`) + marked.slice(end);
      }
      return by('UNKNOWN');
    });
}

/** For people: each marker becomes the variable that decides it, so that it is not taken for a name. */
export const withVariablesNamed = (text: string): string => replaceOpaque(text, (name) => name);

/** Holds a marker, or a value that SOPS has encrypted. */
export function isOpaque(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.includes(MARKER) || isEncryptedValue(value);
  return typeof value === 'object' && value !== null && IN_JSON.test(JSON.stringify(value));
}

/** We cannot tell which object this names. */
export const isOpaqueRef = ({ apiVersion, namespace, name }: ObjectRef): boolean =>
  isOpaque(name) || isOpaque(namespace) || isOpaque(apiVersion);

/** SOPS has encrypted this document, and its checksum covers the readable fields too. */
export const isSopsDocument = (document: { readonly value: Json } | undefined): boolean =>
  !!valueAt(document?.value, 'sops');
