// The text of the `crds` commands.

import { groupBy } from '../base/collections.ts';
import { firstFew, listed, plural } from '../base/words.ts';
import type { Adoption } from '../cluster/crds/adopt.ts';
import type { CrdChange, CrdDiff } from '../crds/diff/diff.ts';
import type { CrdList, ListedCrd } from '../crds/list.ts';
import type { Bundle } from '../edit/crds/bundle.ts';
import { describe } from '../kube/object.ts';
import type { TextOptions } from './diagnostic.ts';
import { printable } from './style.ts';
import { inBrackets } from './words.ts';

const HEADINGS = ['CRD', 'VERSIONS', 'INSTALLED BY', 'HOW', 'UPGRADED', 'ON UNINSTALL', 'USED BY'];
const SAFE_SHOWN = 8;
const AFFECTED_SHOWN = 5;

const textOf = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');

export function listText({ clusters }: CrdList, { paint, verbose }: TextOptions): string {
  const sections = clusters.map(({ entry, crds, unseen }) => {
    const rows = [HEADINGS, ...crds.flatMap((crd) => rowsOf(crd, verbose))].map((row) => row.map(printable));
    const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
    const table = rows.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
    return textOf([
      paint('bold', printable(`${entry}: ${plural(crds.length, 'CRD')}`)),
      ...(crds.length > 0 ? table : []),
      ...unseen.map(({ what, why }) => paint('yellow', printable(`not seen, and may provide more: ${what} (${why})`))),
    ]);
  });
  return sections.join('\n');
}

function rowsOf({ name, versions, installers, usedBy }: ListedCrd, verbose = false): string[][] {
  const served = versions.filter((each) => each.served).map((each) => each.name + (each.storage ? '*' : ''));
  const users =
    verbose || usedBy.length < 2
      ? usedBy.map(describe).join(', ')
      : `${plural(usedBy.length, 'object')} of ${listed(
          usedBy.map(({ unit }) => unit),
          1,
        )}`;
  return installers.map(({ by, how, upgraded, deletedOnUninstall }, index) => [
    index === 0 ? name : '',
    index === 0 ? served.join(',') : '',
    by,
    how,
    upgraded === null ? '-' : upgraded ? 'yes' : 'never',
    deletedOnUninstall ? 'deleted' : 'kept',
    index === 0 ? users || '-' : '',
  ]);
}

export function diffText({ from, to, compared, changes }: CrdDiff, options: TextOptions): string {
  const sections = [...groupBy(changes, ({ crd }) => crd)].map(([crd, own]) => {
    const safe = own.filter(({ breaking }) => !breaking);
    const [shown] = firstFew(safe, options.verbose ? safe.length : SAFE_SHOWN);
    return textOf([
      options.paint('bold', printable(crd)),
      ...[...own.filter(({ breaking }) => breaking), ...shown].flatMap((change) => changeLines(change, options)),
      ...(shown.length < safe.length
        ? [`  and ${safe.length - shown.length} more safe changes (--verbose lists them)`]
        : []),
    ]);
  });
  const breaking = changes.filter((change) => change.breaking).length;
  const counts =
    changes.length > 0 ? `${plural(breaking, 'breaking change')}, ${changes.length - breaking} safe` : 'no changes';
  return [...sections, `${printable(`${from} to ${to}: ${counts} (${plural(compared, 'CRD')} compared)`)}\n`].join(
    '\n',
  );
}

function changeLines(
  { breaking, version, field, message, affected }: CrdChange,
  { paint, verbose }: TextOptions,
): string[] {
  const place = [version, field].filter(Boolean).join(' ');
  const [shown] = firstFew(affected, verbose ? affected.length : AFFECTED_SHOWN);
  return [
    `  ${breaking ? paint('red', 'breaking') : paint('green', 'safe    ')}  ${printable(place ? `${place}: ${message}` : message)}`,
    ...shown.map(({ location, ...ref }) => `            hits ${printable(describe(ref) + inBrackets(location))}`),
    ...(shown.length < affected.length ? [`            and ${affected.length - shown.length} more`] : []),
  ];
}

export function bundleText(
  { added, updated, retired, files }: Bundle,
  title: string,
  folder: string,
  pruned: boolean,
): string {
  return textOf(
    [
      ...added.map(({ metadata }) => `added ${metadata.name}`),
      ...updated.map(({ after }) => `updated ${after.metadata.name}`),
      ...retired.map((name) => `${pruned ? 'removed' : 'kept'} ${name}`),
      `The CRDs in ${folder} ${files.size > 0 ? 'now' : 'already'} match chart ${title}.`,
    ].map(printable),
  );
}

export function adoptionText(
  adoptions: readonly Adoption[],
  release: string,
  written: boolean,
  { paint }: TextOptions,
): string {
  const inTheWay = adoptions.filter(({ marks }) => marks.length > 0);
  const sections = inTheWay.map(({ crd, state, why, marks, cautions }) =>
    textOf([
      `${paint('bold', printable(crd))}: ${state === 'refused' ? `${paint('red', 'refused')}, since ` : ''}${printable(why ?? '')}`,
      ...(state === 'refused' ? [] : marks).flatMap(({ field, key, from, to }) => [
        ...(from === undefined ? [] : [paint('red', `  - ${printable(`${field} ${key}: ${from}`)}`)]),
        paint('green', `  + ${printable(`${field} ${key}: ${to}`)}`),
      ]),
      ...cautions.map((caution) => `  ${paint('yellow', 'caution')}: ${printable(caution)}`),
    ]),
  );
  const count = plural(inTheWay.length, 'CRD');
  const summary =
    inTheWay.length === 0
      ? `No CRD is in the way of release ${release}.`
      : inTheWay.some(({ state }) => state === 'refused')
        ? 'Nothing was changed. --force takes a CRD from a release that still exists.'
        : written
          ? `Handed ${count} to release ${release}.`
          : `${count} would stop release ${release}. --write sets these marks, and nothing else.`;
  return [...sections, `${printable(summary)}\n`].join('\n');
}
