import { listed, plural } from '../base/words.ts';
import type { FixResult, Remaining } from '../fix/result.ts';
import { headingLine, remarker, type TextOptions } from './diagnostic.ts';
import type { Diff } from './fix-diff.ts';
import { printable, wrapped } from './style.ts';
import { columnAt } from './words.ts';

/** The reasons as comments, which `git apply` passes over, and then the diff. */
export function patchText({ changes, files }: FixResult, { text }: Diff, { paint }: TextOptions): string {
  if (files.length === 0) return '';
  const reasons = changes.map(({ reason }) => `# ${printable(reason)}\n`).join('');
  const diff = text.replace(/^(diff --git|[-+@])[^\r\n]*/gm, (line, start) =>
    paint(start === '+' ? 'green' : start === '-' ? 'red' : start === '@' ? 'cyan' : 'bold', line),
  );
  return `${reasons}\n${diff}`;
}

/** What was not fixed and why, and what to do now. */
export function fixSummary(
  { changes, files, remaining, next }: FixResult,
  { withheld, isForReading }: Diff,
  options: TextOptions,
  written: boolean,
  /** From the working folder to where the diff applies. */
  top = '',
): string {
  const { paint, width } = options;
  const count = `${plural(changes.length, 'change')} to ${plural(files.length, 'file')}`;
  const apply = top ? `git -C ${/^[\w./-]+$/.test(top) ? top : 'TOP'} apply` : 'git apply';
  const why =
    withheld.length > 0
      ? `it hides a Secret's values, a private file or control codes in ${printable(listed(withheld))}`
      : 'git apply would skip a part of it here. From the top of the repository it is printed whole';
  const how = isForReading
    ? `add --write. The diff is only for reading, since ${why}`
    : `add --write, or pipe this into ${apply}`;
  const outcome =
    files.length === 0
      ? `Nothing to ${remaining.length > 0 ? 'write' : 'fix'}.`
      : written
        ? `Wrote ${count}.`
        : `${count}, checked in memory. Nothing was written: ${how}.`;
  const steps = next.map((step) => `${paint('bold', 'next')}: ${wrapped(step, width, 6)}`);
  return `${[...remaining.map((each) => remainingText(each, options)), outcome, ...steps].join('\n')}\n`;
}

function remainingText({ severity, rule, message, location, why, help }: Remaining, options: TextOptions): string {
  const { paint } = options;
  const remark = remarker(options, 2);
  return [
    headingLine({ severity, rule }, ` remains: ${message}`, options),
    `  ${paint('blue', '-->')} ${printable(columnAt(location))}`,
    ...(why
      ? [...remark('no fix', why), ...remark('help', help)]
      : remark('fix', 'a later run fixes it; see the next step below')),
    '',
  ].join('\n');
}
