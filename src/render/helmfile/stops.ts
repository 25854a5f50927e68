// The two ways in which reading a part of a state ends early.

import { UnreadableError } from '../../base/errors.ts';
import type { Origin } from '../../repo/source-file.ts';
import { PlacedError } from '../placed-error.ts';
import type { Failure, Gap } from './types.ts';

/** Helmfile fails here. */
export class StateError extends PlacedError {
  readonly failure: Failure;

  constructor(message: string, origin: Origin, isRepeatedKey?: boolean) {
    super(message, origin);
    this.failure = { message, origin, isRepeatedKey };
  }
}

/** What Helmfile does here cannot be known. */
export class Unknowable extends PlacedError {}

/** The result of `read`, or else of `instead` for the reason that it cannot be known. */
export function unlessUnknown<T>(origin: Origin, read: () => T, instead: (gap: Gap) => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unknowable) return instead({ why: error.message, origin: error.origin });
    if (error instanceof UnreadableError) return instead({ why: error.message, origin });
    throw error;
  }
}
