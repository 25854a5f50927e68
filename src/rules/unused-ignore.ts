import type { Origin } from '../repo/source-file.ts';
import { type Diagnosis, defineRule } from './rule.ts';

export const unusedIgnore = defineRule({ id: 'unused-ignore', summary: 'An ignore comment or entry silences nothing' });

/** With `partial`, the run did not see everything, so this is only a note. */
export function idleIgnore(rule: string, origin: Origin, partial: boolean, flaw?: string): Diagnosis {
  return {
    outcome: 'silent',
    certain: true,
    minor: partial && !flaw,
    message: `this ignore of ${rule} silences nothing`,
    objects: [],
    origin,
    label: flaw ? 'this has no effect' : 'no finding matches it',
    help: flaw ?? `remove it${partial ? ', unless it is for something that this run did not see' : ''}`,
  };
}
