// The result of `audit` as text that fits a screen, and as Markdown.

import { groupBy } from '../base/collections.ts';
import { firstFew, listed, plural } from '../base/words.ts';
import type { AuditFinding, AuditRemark, AuditResult, AuditUser } from '../cluster/audit/types.ts';
import { describe } from '../kube/object.ts';
import { failsForGood } from '../rules/rule.ts';
import { headingLine, helpLines, remarker, type TextOptions } from './diagnostic.ts';
import { byReason } from './gaps.ts';
import { bullets, folded, markdownText, remedyLines } from './markdown-text.ts';
import { wrapped } from './style.ts';
import { cutTo, inBrackets, lineAt } from './words.ts';

/** Shared among the groups of findings, each of which shows at least one. */
const FINDINGS_SHOWN = 8;
const GROUPS_SHOWN = 5;
const REMARKS_SHOWN = 3;

interface Section {
  readonly title: string;
  readonly items: readonly string[];
}

export function auditText(result: AuditResult, options: TextOptions): string {
  const { paint, verbose, width } = options;
  const all = groupsOf(result);
  const groups = verbose ? all : all.slice(0, GROUPS_SHOWN);
  const hidden = all.slice(groups.length).flat();
  const most = verbose ? Number.POSITIVE_INFINITY : Math.max(1, Math.floor(FINDINGS_SHOWN / groups.length));
  const remarks = sectionsOf(result, verbose).flatMap(({ title, items }) => [
    paint('bold', `${title}:`),
    ...cutTo(verbose ? items.length : REMARKS_SHOWN, items).map((item) => `  - ${wrapped(item, width, 4)}`),
  ]);
  const [headline = '', ...rest] = summaryLines(result).map((line) => wrapped(line, width, 2));
  const blocks = [
    ...groups.map((group) => groupText(group, most, options)),
    hidden.length > 0 && `There is more: ${countsOf(hidden)}; --verbose lists them.`,
    remarks.join('\n'),
    [paint('bold', headline), ...rest].join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** Findings with the same remedy are shown together, in the order of the worst of each. */
function groupsOf({ findings }: AuditResult): [AuditFinding, ...AuditFinding[]][] {
  const groups = groupBy(findings, ({ help }) => help);
  return [...groups.values()] as [AuditFinding, ...AuditFinding[]][];
}

function groupText(group: [AuditFinding, ...AuditFinding[]], most: number, options: TextOptions): string {
  const { verbose, width } = options;
  const remark = remarker(options, 2);
  const [shown, hidden] = firstFew(group, most);
  const lines = shown.flatMap((finding) => {
    const details = detailsOf(finding, verbose).join('; ');
    return [
      headingLine(finding, `: ${finding.message}`, options),
      ...(details ? [`  ${wrapped(details, width, 2)}`] : []),
    ];
  });
  const more = hidden.length > 0 && `${countsOf(hidden)} like these; --verbose lists them`;
  return [...lines, ...remark('more', more), ...helpLines(group[0].remedies, options, 2)].join('\n');
}

function detailsOf({ usedBy, parts, doubt, holdsData, rule }: AuditFinding, verbose = false): string[] {
  const named = ({ object, location }: AuditUser): string => describe(object) + inBrackets(location);
  const users = (verb: string, isNeeded: boolean): string | false => {
    const names = usedBy.filter((user) => user.isNeeded === isNeeded).map(named);
    return names.length > 0 && `${verb} by ${listed(names, verbose ? names.length : 1)}`;
  };
  return [
    users('needed', true),
    users('used', false),
    parts.length > 0 && `with ${verbose ? listed(parts.map(describe), parts.length) : plural(parts.length, 'object')}`,
    holdsData && rule !== 'unrestored-volume' && 'its data is lost too',
    doubt && `unsure: ${doubt}`,
  ].filter((detail) => typeof detail === 'string');
}

function sectionsOf({ prerequisites, undecided, unseen, unusedIgnores }: AuditResult, verbose = false): Section[] {
  const lines = (remarks: readonly AuditRemark[]): string[] =>
    byReason(
      remarks.flatMap(({ why, objects }) => objects.map((object) => ({ what: describe(object), why }))),
      verbose,
    );
  return [
    { title: 'To put on a new cluster first', items: lines(prerequisites) },
    { title: 'Cannot tell', items: lines(undecided) },
    { title: 'Not seen', items: byReason(unseen, verbose) },
    { title: 'Ignores that silence nothing here', items: unusedIgnores.map(lineAt) },
  ].filter(({ items }) => items.length > 0);
}

function countsOf(findings: readonly AuditFinding[]): string {
  const groups = groupBy(findings, ({ severity }) => severity);
  return listed([...groups].map(([severity, same]) => plural(same.length, severity)));
}

/** It stands alone: the answer, how far it holds, and what to do next. */
function summaryLines(result: AuditResult): string[] {
  const { entry, context, findings, objects, undecided, unseen, ignored, baselined, verdict } = result;
  const open = undecided.reduce((sum, remark) => sum + remark.objects.length, 0);
  const answer =
    findings.length > 0
      ? `A rebuild of ${entry} would not bring back ${plural(findings.length, 'thing')}: ${countsOf(findings)}.`
      : `Found nothing${ignored || baselined ? ' else' : ''} that a rebuild of ${entry} would not bring back.`;
  const counts = [
    `Read ${plural(objects, 'object')} in context ${context}`,
    open > 0 && `cannot tell for ${open}`,
    unseen.length > 0 && `${plural(unseen.length, 'kind')} not seen`,
    ignored > 0 && `${ignored} ignored`,
    !!baselined && `${baselined} in the baseline`,
  ];

  return [
    answer,
    `${counts.filter(Boolean).join('; ')}.`,
    ...(unseen.some(({ what }) => what === 'secrets')
      ? ['Secrets could not be listed, so those made by hand and the values of releases were not checked.']
      : []),
    ...(failsForGood(verdict)
      ? [`The rebuild itself ${verdict === 'stuck' ? 'is stuck' : 'can give up'}. To see why, run: coldstart check`]
      : []),
    ...(findings.length > 0 ? ['To accept what you do not fix now, run: coldstart audit --update-baseline'] : []),
  ];
}

export function auditMarkdown(result: AuditResult): string {
  const [headline = '', ...rest] = summaryLines(result).map(markdownText);
  const item = (finding: AuditFinding): string =>
    [
      `**${finding.severity}** \`${finding.rule}\`: ${markdownText(finding.message)}`,
      ...detailsOf(finding, true).map(markdownText),
    ].join('\n  - ');

  const parts = [
    '## coldstart audit',
    `**${headline}** ${rest.join(' ')}`,
    ...groupsOf(result).flatMap((group) => [bullets(group.map(item)), ...remedyLines(group[0].remedies)]),
    ...sectionsOf(result, true).map(({ title, items }) => folded(title, items.map(markdownText), items.length)),
  ];
  return `${parts.join('\n\n')}\n`;
}
