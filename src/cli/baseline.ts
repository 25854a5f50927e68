// How `check` and `audit` read and write their baselines.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { plural } from '../base/words.ts';
import type { Analysis } from '../check/analyse.ts';
import type { BaselineOf } from '../check/baseline.ts';
import { countFaults, withBaseline } from '../check/baseline.ts';
import type { CheckResult } from '../check/result.ts';
import type { AuditResult } from '../cluster/audit/types.ts';
import { readNamedFile } from '../repo/named-file.ts';
import { writeWhole } from '../repo/write-whole.ts';

export interface BaselineFlags {
  readonly baseline?: string | false;
  readonly updateBaseline?: boolean;
}

interface BaselineFile {
  readonly command: BaselineOf;
  /** Its name at the root, where no flag gives another. */
  readonly usualName: string;
  /** `old` is the text that the file has now. */
  updated(old: string | undefined, name: string): string;
}

/** The result without the findings of the baseline, which is written first if the flags ask for that. */
export function afterBaseline<Result extends CheckResult | AuditResult>(
  result: Result,
  { root, workspace }: Analysis,
  { baseline, updateBaseline }: BaselineFlags,
  { command, usualName, updated }: BaselineFile,
): Result {
  const name = baseline || usualName;
  if (updateBaseline) {
    const path = baseline || join(root, name);
    const text = updated(existsSync(path) ? readNamedFile(path).text : undefined, name);
    writeWhole(path, text);
    process.stderr.write(`wrote ${name}: ${plural(countFaults(result.findings), 'finding')}\n`);
    return withBaseline(result, text, name, command);
  }
  if (baseline === false) return result;
  const text = (baseline ? readNamedFile(baseline) : workspace.tree.file(name))?.text;
  return text === undefined ? result : withBaseline(result, text, name, command);
}
