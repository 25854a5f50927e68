export interface Doubts {
  /** Why the real program may get past a failure. */
  readonly doubt?: string;
  /** Such a reason with little to support it. It counts only in a cluster that has evidently run. */
  readonly doubtIfInUse?: string;
}
