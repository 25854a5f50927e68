// The three ways in which a build ends early. `index.ts` turns them into results.
import type { Origin } from '../../repo/source-file.ts';
import type { BuildFailure } from './types.ts';

/** The real program fails for certain. */
export class Failed extends Error {
  constructor(readonly failure: BuildFailure) {
    super(failure.message);
  }
}

/** We cannot be sure to equal the real program, so it has to build this. */
export class BuildDeclined extends Error {}

/** The result hangs on something that the real program could not see from here either. */
export class Unseen extends Error {}

export function fail(
  origin: Origin | undefined,
  message: string,
  toolError: string,
  help?: string,
  refusedSince?: BuildFailure['refusedSince'],
): never {
  throw new Failed({ message, toolError, origin, help, refusedSince });
}

export function decline(what: string, origin?: Origin): never {
  throw new BuildDeclined(origin ? `${what} in ${origin.file.path}` : what);
}

export function unlessFailed<T>(reader: () => T): T | undefined {
  try {
    return reader();
  } catch (error) {
    if (error instanceof Failed) return undefined;
    throw error;
  }
}
