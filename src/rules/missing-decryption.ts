import { describe, type Manifest, originOf, refOf } from '../kube/object.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import type { Defect, Unit } from '../model/types.ts';
import { defineRule, stuck } from './rule.ts';

export const missingDecryption = defineRule({
  id: 'missing-decryption',
  summary: 'An encrypted Secret is applied without decryption',
});

/** `first` is the one of the `encrypted` Secrets that the finding shows. */
export function decryptionDefect(unit: Unit, first: Manifest, encrypted: readonly Manifest[]): Defect {
  return {
    ...stuck(missingDecryption, unit, encrypted),
    message: claim`${unit.title} ${CAN_NEVER} apply: it holds the encrypted ${describe(refOf(first.object))} and has no spec.decryption`,
    label: 'this Secret is encrypted with SOPS',
    origin: originOf(first, 'metadata', 'name'),
    related: unit.origin ? [{ label: 'applied from here, with no decryption', origin: unit.origin }] : [],
    cause: 'A Kustomization does not inherit decryption from the one that applies it.',
    help: 'add spec.decryption, with provider: sops and the secretRef of your key',
  };
}

/** The tool does not notice that these Secrets are encrypted, and applies them as they are. */
export function ciphertextDefect(unit: Unit, first: Manifest, encrypted: readonly Manifest[]): Defect {
  const defect = decryptionDefect(unit, first, encrypted);
  return {
    ...defect,
    outcome: 'silent',
    message: `${unit.title} stores the encrypted ${describe(refOf(first.object))} as it is: it has no spec.decryption`,
    cause: `${defect.cause} Nothing refuses encrypted stringData, so whatever reads the Secret gets the ENC[...] text.`,
  };
}
