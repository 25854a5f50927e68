import { listed, numeral, plural } from '../../base/words.ts';
import type { CheckResult, ClusterResult, Location } from '../../check/result.ts';
import { gapListsOf } from '../gaps.ts';
import type { Group } from '../groups.ts';
import { countOf, headlineOf } from '../groups.ts';
import { impactSummaries } from '../impact.ts';
import { bullets, codeAt, folded, markdownProse, markdownText, remedyLines } from '../markdown-text.ts';
import { tallyOf, verdictLine } from '../summary.ts';
import { cutTo } from '../words.ts';
import type { CiOptions } from './plain.ts';
import { groupsFor } from './plain.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const MOST_ITEMS = 30;

export function markdownReport(result: CheckResult, options: CiOptions): string {
  const most = options.verbose ? Number.POSITIVE_INFINITY : MOST_ITEMS;
  const table = [
    '| Cluster | Verdict | Units | Objects |\n|---|---|--:|--:|',
    ...result.clusters.map(
      (cluster) =>
        `| ${markdownText(cluster.entry)} | ${verdictLine(cluster)} | ${cluster.units} | ${cluster.objects} |`,
    ),
  ];
  const parts = [
    `## coldstart: ${tallyOf(result)}`,
    ...impactSummaries(result).map(({ heading, lines }) =>
      `${markdownText(heading)}\n\n${bullets(lines.map((line) => `**${line.title}:** ${markdownText(line.text)}`))}`.trim(),
    ),
    table.join('\n'),
  ];
  let room = options.verbose ? Number.POSITIVE_INFINITY : MOST_CHARACTERS - parts.join().length;
  const fits = (part: string): boolean => {
    room -= part.length + 2;
    if (room >= 0) parts.push(part);
    return room >= 0;
  };
  const groups = groupsFor(result, options).filter((group) => !fits(section(group, result, options)));
  const lists = result.clusters.flatMap((cluster) => details(cluster, most)).filter((list) => !fits(list));
  const leftOut = [
    countOf(groups),
    lists.length > 0 ? `${plural(lists.length, 'list')} of details on the clusters` : '',
  ];
  if (room < 0) parts.push(`There is no room for ${listed(leftOut.filter(Boolean))}. \`--verbose\` prints everything.`);
  return `${parts.join('\n\n')}\n`;
}

function section(group: Group, { clusters }: CheckResult, { prefix }: CiOptions): string {
  const at = (location: Location): string => codeAt(location, prefix);
  const { findings, edit } = group;
  const [first, ...others] = findings;
  const { severity, rule, location, label, related, cause, doubt, clusterError } = first;
  const remedies = edit ? [{ steps: [`${edit.action} in each place below`, ...edit.further] }] : first.remedies;
  const places = (edit?.places ?? []).map(
    (place) =>
      `${place.location ? `${at(place.location)}, ` : ''}${markdownText(place.target)}: settles ${numeral(place.findings.length)}`,
  );
  const remarks = [
    `${at(location)}: ${markdownText(label)}`,
    ...related.map((place) => `${at(place.location)}: ${markdownText(place.label)}`),
    clusters.length > 1 &&
      `**Clusters:** ${markdownText([...new Set(findings.flatMap((each) => each.clusters))].join(', '))}`,
    cause && `**Cause:** ${markdownProse(cause)}`,
    doubt && `**Unsure:** ${markdownProse(doubt)}`,
    clusterError && `**You would see:** <code>${markdownText(clusterError)}</code>`,
    ...remedyLines(remedies),
    ...cutTo(MOST_ITEMS, places),
  ];
  const more = others.map((each) => `${at(each.location)}: ${markdownProse(each.message)}`);
  return [
    `### ${severity} \`${rule}\`: ${markdownProse(headlineOf(group))}`,
    bullets(remarks),
    ...(more.length > 0 ? [folded('With the same remedy', more, MOST_ITEMS)] : []),
  ].join('\n\n');
}

function details(cluster: ClusterResult, most: number): string[] {
  const lists = gapListsOf(cluster, (gaps) => gaps.map(({ what, why }) => `${what}: ${why}`));
  return Object.entries(lists)
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => folded(`${title} in ${markdownText(cluster.entry)}`, items.map(markdownText), most));
}
