import type { Obstacle } from './obstacles.ts';

/** `version` where the server lists the chart's versions, and the one that is asked for is not among them. */
export type Absence = boolean | 'version';

/** Something from outside the repository, or the reason why we could not see it. `isAbsent`: its server lacks it. */
export type Lookup<T> =
  { readonly value: T } | { readonly unseen: string; readonly cause?: Obstacle; readonly isAbsent?: Absence };

/**
 * Lets synchronous engines use downloads and subprocesses. A first pass only starts the work that it is missing;
 * the caller awaits all of it at once with `settle` and runs the pass again, until a pass starts nothing.
 */
export class Pending {
  readonly #results = new Map<string, unknown>();
  #running: Promise<void>[] = [];

  /** The result for `key`, or undefined while it is under way. `start` runs once, and returns failures as values. */
  want<T>(key: string, start: () => Promise<T>): T | undefined {
    if (!this.#results.has(key)) {
      this.#results.set(key, undefined);
      this.#running.push(start().then((result) => void this.#results.set(key, result)));
    }
    return this.#results.get(key) as T | undefined;
  }

  /** The value for a key. It is kept only once the pass has had all that it asked for, and is made again until then. */
  remember<Key, Value>(
    memory: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
    key: Key,
    make: () => Value,
  ): Value {
    const value = memory.get(key) ?? make();
    if (this.#running.length === 0) memory.set(key, value);
    return value;
  }

  /** The result of the first pass that had everything it asked for. */
  async settle<T>(pass: () => T): Promise<T> {
    for (;;) {
      const result = pass();
      if (this.#running.length === 0) return result;
      await Promise.all(this.#running.splice(0));
    }
  }
}
