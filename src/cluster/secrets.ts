import { secretMasker } from '../base/secrets.ts';
import { valuesOfSecret } from '../kube/secret-paths.ts';
import type { JsonObject } from '../repo/json.ts';

/** Hides the values of these objects' Secrets in a text: servers and webhooks quote what they refuse. */
export function maskSecrets(text: string, objects: readonly (JsonObject | undefined)[]): string {
  if (!objects.some((object) => object?.kind === 'Secret')) return text;
  const values = objects.flatMap(valuesOfSecret);
  // Go prints a value of the wrong type in its own notation, which no search for the value would find.
  return secretMasker(values, 'another-program')(text.replace(/(expected \w+, got ).*/g, '$1***'));
}
