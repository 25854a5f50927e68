// The order of findings.

export const SEVERITIES = ['error', 'warning', 'note'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** For sorting, the worst first. */
export const bySeverity = (left: Severity, right: Severity): number =>
  SEVERITIES.indexOf(left) - SEVERITIES.indexOf(right);

export const isAtLeast = (severity: Severity, level: Severity): boolean => bySeverity(severity, level) <= 0;

/** For sorting: the first of a group speaks for it, so one that is not in doubt goes first. */
export const undoubtedFirst = (left: { readonly doubt?: unknown }, right: { readonly doubt?: unknown }): number =>
  Number(!!left.doubt) - Number(!!right.doubt);
