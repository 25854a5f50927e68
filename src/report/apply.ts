import { groupBy } from '../base/collections.ts';
import { firstFew, plural } from '../base/words.ts';
import type { ApplyOutcome, ApplyResult, ApplyTask, Holdup, Refusal } from '../cluster/apply/types.ts';
import type { Target } from '../cluster/kubeconfig.ts';
import { describe, originOf, qualifiedKind } from '../kube/object.ts';
import { locate } from '../repo/locate.ts';
import type { Origin } from '../repo/source-file.ts';
import { printable } from './style.ts';
import { columnAt, contextText } from './words.ts';

/** Objects named under one holdup. Whatever failed or was skipped is always listed in full. */
const NAMED = 10;

export function targetLine(target: Target, objects: number, dryRun: string): string {
  const verb = { client: 'Planning', server: 'Trying' }[dryRun] ?? 'Applying';
  return lines(`${verb} ${plural(objects, 'object')} on ${contextText(target)}`);
}

/** Such as `deployment.apps/web created`, which scripts already parse. */
export function resultLine({ ref }: ApplyTask, outcome: ApplyOutcome, dryRun: boolean): string {
  const type = qualifiedKind(ref);
  if (outcome.status === 'untried') return lines(`${type}/${ref.name} not tried: ${outcome.why}`);
  return outcome.status === 'applied'
    ? lines(`${type}/${ref.name} ${outcome.action}${dryRun ? ' (server dry run)' : ''}`)
    : '';
}

export function warningLine({ ref }: ApplyTask, message: string): string {
  return lines(`warning: ${describe(ref)}: ${message}`);
}

export function waitingLine({ what, why, tasks }: Holdup): string {
  const [first] = tasks;
  const who = first && tasks.length === 1 ? describe(first.ref) : plural(tasks.length, 'object');
  return lines(`waiting for ${what}${why ? `: ${why}` : ''} (holds ${who})`);
}

/** Gives places and never source lines, which could hold a Secret's value. */
export function refusalText(refusals: readonly Refusal[]): string {
  const blocks = refusals.flatMap(({ message, origin, help }) => [
    `error: ${message}`,
    ...place(origin),
    ...(help ? [`   = help: ${help}`] : []),
    '',
  ]);
  return lines(...blocks, 'Nothing was applied.');
}

export function orderText(rounds: readonly (readonly ApplyTask[])[]): string {
  const entry = ({ ref, waits }: ApplyTask): string => {
    const needs = [...new Set(waits.map(({ what }) => what))];
    return `  ${describe(ref)}${needs.length > 0 ? `, after ${needs.join(', ')}` : ''}`;
  };
  return rounds.map((round, index) => lines(index === 0 ? 'At once:' : 'Then:', ...round.map(entry))).join('');
}

/** `stop` is why the run was cut short, if it was. */
export function summaryText(
  tasks: readonly ApplyTask[],
  { outcomes, broken, holdups }: ApplyResult,
  stop?: string,
): string {
  const skipped = groupBy(tasks, (task) => {
    const outcome = outcomes.get(task);
    return outcome?.status === 'skipped' ? outcome.because : undefined;
  });
  const failures = tasks.flatMap((task) => {
    const outcome = outcomes.get(task);
    const message = outcome?.status === 'failed' ? outcome.message : broken.get(task);
    if (message === undefined) return [];
    return lines(
      `error: ${describe(task.ref)}${broken.has(task) ? ' was applied, and failed' : ''}: ${message.trimEnd()}`,
      ...place(originOf(task.manifest, 'metadata', 'name')),
      ...(/^Apply failed with \d+ conflict/.test(message)
        ? ['   = help: --force-conflicts takes these fields over']
        : []),
      ...(skipped.get(task) ?? []).map(({ ref }) => `   = skipped for it: ${describe(ref)}`),
    );
  });
  const unfinished = holdups.map(({ what, why, tasks: held }) => {
    const [shown, { length }] = firstFew(held, NAMED);
    return lines(
      `${stop}: still waiting for ${what}${why ? `: ${why}` : ''}`,
      ...shown.map(({ ref }) => `   = holds ${describe(ref)}`),
      ...(length > 0 ? [`   = and ${length} more`] : []),
    );
  });
  const tally = groupBy(tasks, (task) => wordFor(outcomes.get(task)));
  const counts = WORDS.flatMap((word) => (tally.has(word) ? `${tally.get(word)?.length} ${word}` : []));
  const next = holdups.length > 0 ? ' Run the same command again to go on.' : '';
  return [...failures, ...unfinished, lines(`${plural(tasks.length, 'object')}: ${counts.join(', ')}.${next}`)].join(
    '\n',
  );
}

const WORDS = ['created', 'configured', 'unchanged', 'not tried', 'failed', 'skipped', 'unfinished'] as const;

function wordFor(outcome: ApplyOutcome | undefined): (typeof WORDS)[number] {
  if (!outcome) return 'unfinished';
  if (outcome.status === 'applied') return outcome.action;
  return outcome.status === 'untried' ? 'not tried' : outcome.status;
}

function place(origin: Origin | undefined): string[] {
  return origin ? [`  --> ${columnAt(locate(origin))}`] : [];
}

function lines(...texts: string[]): string {
  return texts.map((text) => `${printable(text)}\n`).join('');
}
