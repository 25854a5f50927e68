import { faultsOf } from '../../check/findings.ts';
import type { CheckResult, Location } from '../../check/result.ts';
import { RULES } from '../../rules/index.ts';
import { printable } from '../style.ts';
import { type CiOptions, remarksOf } from './plain.ts';

/** In a SARIF message, brackets make a link and braces a placeholder. */
const asText = (text: string): string => text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');

/** GitHub shows a related location only where the message links to its id. */
const linkTo = ({ label }: { label: string }, id: number): string => `See: [${asText(printable(label))}](${id})`;

/** `helpOf` gives a rule's page of the manual, as Markdown. */
export function sarifReport(
  { findings, clusters }: CheckResult,
  { prefix, version }: CiOptions,
  helpOf: (rule: string) => string | undefined,
): object {
  const physicalLocation = ({ file, line, column, endLine, endColumn }: Location): object => ({
    artifactLocation: { uri: (prefix + file).split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
    region: { startLine: line, startColumn: column, endLine, endColumn },
  });
  const rules = RULES.map(({ id, summary }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: summary },
    help: { text: `${summary}. Run: coldstart explain ${id}`, markdown: helpOf(id) },
  }));
  const results = findings.flatMap(faultsOf).map((finding) => ({
    ruleId: finding.rule,
    ruleIndex: RULES.findIndex(({ id }) => id === finding.rule),
    level: finding.severity,
    message: { text: [...remarksOf(finding).map(asText), ...finding.related.map(linkTo)].join('\n') },
    locations: [{ physicalLocation: physicalLocation(finding.location) }],
    relatedLocations: finding.related.map(({ label, location }, id) => ({
      id,
      message: { text: asText(label) },
      physicalLocation: physicalLocation(location),
    })),
    partialFingerprints: { 'coldstart/v1': finding.fingerprint },
  }));
  const toolExecutionNotifications = clusters
    .flatMap(({ entry, unseen, approximate }) => [
      ...unseen.map(({ what, why }) => `Not seen in ${entry}: ${what}: ${why}`),
      ...approximate.map(({ what, why }) => `Seen in part in ${entry}: ${what}: ${why}`),
    ])
    .map((text) => ({ level: 'note', message: { text: asText(text) } }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'coldstart', semanticVersion: version, rules } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        columnKind: 'utf16CodeUnits',
        results,
      },
    ],
  };
}
