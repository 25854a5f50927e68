// A value that cannot be known is written as a stand-in: one plain word that spells out the reason.
// It survives being printed into YAML and parsed again, so that only the field that holds it is lost.

const PREFIX = 'coldstart0unknown0';
const STAND_IN = new RegExp(`${PREFIX}([0-9a-f]*)z`);

export function unknown(why: string): string {
  return `${PREFIX}${Buffer.from(why).toString('hex')}z`;
}

/** A text that is, or contains, a stand-in. */
export function isUnknown(value: unknown): boolean {
  return typeof value === 'string' && value.includes(PREFIX);
}

/** The reason of the first stand-in in a text. */
export function whyUnknown(value: unknown): string | undefined {
  if (!isUnknown(value)) return undefined;
  return Buffer.from(STAND_IN.exec(String(value))?.[1] ?? '', 'hex').toString() || 'a value is not known';
}

/** Gives each stand-in that has a line to itself the shape of a map entry, for text that is not YAML otherwise. */
export function standInsAsEntries(text: string): string {
  return text.replace(new RegExp(`^( *)(${PREFIX}[0-9a-f]*z) *$`, 'gm'), '$1$2: $2');
}

/** For use outside: each stand-in becomes a short word that is valid in a name. */
export function withPlaceholders(text: string): string {
  return isUnknown(text) ? text.replace(new RegExp(STAND_IN, 'g'), 'unknown') : text;
}
