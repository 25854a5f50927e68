// The text of a first coldstart.toml. Whatever would change a result is commented out, for a person to confirm.

import { groupBy, uniqueBy } from '../base/collections.ts';
import { bootstrapsOf, type ClusterBootstrap } from '../bootstrap/index.ts';
import { bootstrapId } from '../bootstrap/reader.ts';
import { configNameOf } from '../kube/object.ts';
import { asToml } from '../repo/config.ts';
import type { AnalysedCluster } from '../rules/index.ts';
import { toolNamed } from '../tools/index.ts';
import type { Analysis } from './analyse.ts';
import { detect } from './entries.ts';
import { unmetNeedsOf } from './settle.ts';
import { summaryOf } from './summary.ts';

const comment = (text: string): string => `# ${text.replace(/\p{Cc}/gu, ' ')}`;

export function draftConfig({ clusters, workspace }: Analysis): string {
  const { environment, serverSide } = workspace.flags;

  const entries = groupBy(clusters, ({ model }) => model.path);
  const withParts = detect(workspace).entries.flatMap(({ path, hasParts }) => (hasParts ? path : []));
  const sections = [...entries].flatMap(([entry, group]) => {
    const { engine } = (group[0] as AnalysedCluster).model;
    const hint = toolNamed(engine).versionSetting;
    return [
      '',
      '[[cluster]]',
      `entry = ${asToml(entry)}`,
      `engine = ${asToml(engine)}`,
      ...(withParts.includes(entry) ? ['parts = true'] : []),
      ...(environment ? [`environment = ${asToml(environment)}`] : []),
      ...(serverSide ? ['serverSide = true'] : []),
      ...(hint ? [comment(hint)] : []),
      comment('platform = "k3s"  # the distribution, for what it preinstalls'),
      ...bootstrapLines(group),
      '',
      '[cluster.preinstalled]',
      ...preinstalledLines(group),
    ];
  });
  const head = [
    comment('Settings for `coldstart check`. The clusters listed here replace detection.'),
    'format = 1',
    // Help texts name this key, and at the end of the file it would belong to the last table.
    comment('complete = true  # nothing that coldstart cannot see provides what the repository needs'),
  ];
  return `${[...head, ...sections].join('\n')}\n`;
}

function bootstrapLines(group: readonly AnalysedCluster[]): string[] {
  const found = uniqueBy(
    group.flatMap(({ model }) => bootstrapsOf(model)),
    bootstrapId,
  );
  const section = (heading: string, items: readonly ClusterBootstrap[]): string[] =>
    items.length > 0
      ? [heading, ...items.map((each) => `  ${bootstrapId(each)} (${each.guess ?? each.reader.name})`)].map(comment)
      : [];
  const [known, guesses] = [found.filter(({ guess }) => !guess), found.filter(({ guess }) => guess)];
  const offered = [...known.filter(({ reader }) => reader.canBeJudged), ...guesses].map(bootstrapId);
  if (found.length === 0) return [];
  return [
    '',
    ...section('These were found to run first. They count as providers, and are not judged:', known),
    ...section('These may run first. They only keep an error from being certain:', guesses),
    ...(offered.length > 0
      ? [
          comment('List those that do run, in order. Scripts then count as providers, and the rest is judged too:'),
          ...setting('bootstrap', offered),
        ]
      : []),
  ];
}

function preinstalledLines(group: readonly AnalysedCluster[]): string[] {
  const { kinds, namespaces } = unmetNeedsOf(group);
  const byHand = group.flatMap((cluster) => summaryOf(cluster).prerequisites);
  return [
    comment('Uncomment only what really is on the cluster before this entry is applied.'),
    comment('Needed, and provided by nothing that coldstart could see:'),
    ...setting('kinds', kinds),
    ...setting('namespaces', namespaces),
    comment('Made by hand, as nothing in the repository creates them:'),
    ...setting('objects', [...new Set(byHand.map(configNameOf))].sort()),
    comment('Installed and running, by chart name:'),
    ...setting('charts', []),
  ];
}

function setting(key: string, values: readonly string[]): string[] {
  if (values.length <= 1) return [comment(`${key} = [${values.map(asToml).join()}]`)];
  return [`${key} = [`, ...values.map((value) => `  ${asToml(value)},`), ']'].map(comment);
}
