// A finding's message in two moods, since whether it is in doubt is known only after it is worded.

export interface Claim {
  readonly sure: string;
  readonly hedged: string;
}

/** Plain text reads the same either way. */
export type Message = string | Claim;

export const worded = (message: Message, isInDoubt = false): string =>
  typeof message === 'string' ? message : isInDoubt ? message.hedged : message.sure;

/** A template whose parts may be claims, such as the phrases below. */
export function claim(texts: TemplateStringsArray, ...parts: readonly (Message | number | undefined)[]): Claim {
  const inMood = (isInDoubt: boolean): string =>
    String.raw({ raw: texts }, ...parts.map((part) => (typeof part === 'object' ? worded(part, isInDoubt) : part)));
  return { sure: inMood(false), hedged: inMood(true) };
}

const phrase = (sure: string, hedged: string): Claim => ({ sure, hedged });

export const CAN_NEVER = phrase('can never', 'may never');
export const CANNOT = phrase('cannot', 'may not');
export const IS = phrase('is', 'may be');
export const IS_NEVER = phrase('is never', 'may never be');
export const NEVER_GETS = phrase('never gets', 'may never get');
export const WAITS = phrase('waits', 'may wait');
export const WAIT = phrase('wait', 'may wait');
export const INSTALLS = phrase('installs', 'may install');
export const HAS = phrase('has', 'may have');
export const FAILS = phrase('fails', 'may fail');
export const NOTHING_KNOWN = phrase('nothing', 'nothing that we can see');
