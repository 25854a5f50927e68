import type { LiveLock, Recordings } from './live.ts';
import type { StaleEntry } from './stale-entry.ts';

export const LOCK_FILE = 'coldstart.lock';

export interface LockOptions {
  /** The Secret values that the run has used. If there are any, the file shows no addresses. */
  readonly secrets?: readonly string[];
  /** The run saw only part of the repository, so the entries, renderings and files that it did not ask for stay. */
  readonly partial?: boolean;
  /** In place of those that the file has. */
  readonly recordings?: Recordings;
}

export interface LockText {
  readonly text: string;
  readonly releases: number;
  readonly remotes: number;
  /** What the run asked for and the text does not hold, each with the reason. */
  readonly leftOut: readonly string[];
  /** A release is among those. */
  readonly lacksRelease: boolean;
}

/** Ask after the run. */
export interface LockState {
  readonly live: LiveLock;
  stale(): StaleEntry[];
  /** The lock file that would let this run be repeated with no helm and no network. May throw a UsageError. */
  write(options?: LockOptions): LockText;
}
