import { isDeepStrictEqual } from 'node:util';
import { groupBy, uniqueBy } from '../base/collections.ts';
import { sha256 } from '../base/sha256.ts';
import { keyOf } from '../kube/object.ts';
import { helpText } from '../model/help.ts';
import { isOwnUnit } from '../model/units.ts';
import { byteOrder } from '../repo/tree.ts';
import type { AnalysedCluster, Problem } from '../rules/index.ts';
import { severityOf } from '../rules/rule.ts';
import { bySeverity } from '../rules/severity.ts';
import { ownOrigin, placeOf } from './places.ts';
import { remediesForAll, remediesOf } from './remedies.ts';
import type { Finding, Place } from './result.ts';
import { withoutSecrets } from './secrets.ts';

export interface Reported {
  readonly finding: Finding;
  /** What it was made from, in each of its clusters. */
  readonly sources: readonly { readonly cluster: AnalysedCluster; readonly problem: Problem }[];
}

/** The problems of all clusters, worst first. One that several clusters share is one finding. */
export function findingsOf(clusters: readonly AnalysedCluster[]): Reported[] {
  const all = clusters.flatMap((cluster) =>
    cluster.problems.map((problem) => ({ cluster, problem, finding: findingOf(cluster, problem) })),
  );
  const same = groupBy(all, ({ finding: { rule, severity, message, location } }) =>
    JSON.stringify([rule, severity, message, location]),
  );
  const reported = [...same.values()].map((sources) => {
    const findings = sources.map(({ finding }) => finding);
    const finding = {
      ...(findings[0] as Finding),
      ...mergedFrom(findings),
      clusters: [...new Set(findings.flatMap(({ clusters }) => clusters))],
    };
    return { finding, sources };
  });
  return [...groupBy(reported, (each) => commonCauseOf(each) ?? each).values()]
    .map(joined)
    .sort(
      ({ finding: left }, { finding: right }) =>
        bySeverity(left.severity, right.severity) ||
        right.blocks.length - left.blocks.length ||
        byteOrder(left.location.file, right.location.file) ||
        left.location.line - right.location.line,
    );
}

function mergedFrom(findings: readonly Finding[]): Pick<Finding, 'remedies' | 'objects'> {
  const objects = findings.flatMap((each) => each.objects);
  return { remedies: remediesForAll(findings), objects: uniqueBy(objects, keyOf) };
}

/** Equal for the defects that one line causes in several units, and for the units that wait for one absent object. */
function commonCauseOf({
  finding: { rule, severity, location, message, clusters },
  sources,
}: Reported): string | undefined {
  const { defect, origin, faults: [fault] = [] } = sources[0]?.problem ?? {};
  const awaited = fault?.type === 'absent' && fault.link.role === 'wait' && fault.link.reason?.target;
  if (awaited) return JSON.stringify([rule, severity, clusters, keyOf(awaited)]);
  if (defect?.isCausedElsewhere) return JSON.stringify([rule, severity, clusters, defect.commonCause]);
  if (!defect || !origin || origin.file.external) return undefined;
  return JSON.stringify([
    rule,
    severity,
    location,
    clusters,
    defect.commonCause ?? message.replace(defect.unit.title, ''),
  ]);
}

const unitOf = ({ sources }: Reported): Problem['unit'] | undefined => sources[0]?.problem.unit;

function joined(repeats: readonly Reported[]): Reported {
  // What stops a parent is met first, since its children come only after it.
  const isOfParent = (each: Reported): boolean => repeats.some((other) => unitOf(other)?.parent === unitOf(each));
  const isOfTop = (each: Reported): boolean => !!unitOf(each) && !unitOf(each)?.parent && isOfParent(each);
  const first = repeats.find(isOfTop) ?? (repeats[0] as Reported);
  const rest = repeats.filter((each) => each !== first);
  if (rest.length === 0) return first;
  const findings = [first, ...rest].map(({ finding }) => finding);
  // Reports show only the first few places, and the line to change has to be among them.
  const causes = first.sources[0]?.problem.defect?.isCausedElsewhere ? first.finding.related : [];
  const places = uniqueBy([first.finding, ...causes, ...findings, ...first.finding.related], ({ location }) =>
    JSON.stringify(location),
  );
  const isOneLine = findings.every(({ location }) => isDeepStrictEqual(location, first.finding.location));
  const finding = {
    ...first.finding,
    message: `${first.finding.message} (and ${rest.length} more ${isOneLine ? 'from this line' : 'for the same reason'})`,
    related: places.slice(1).map(({ label, location, lines }) => ({ label, location, lines })),
    ...mergedFrom(findings),
    repeats: rest.map(({ finding }) => finding.fingerprint),
    blocks: [...new Set(findings.flatMap(({ blocks }) => blocks))],
  };
  parts.set(finding.repeats, repeats);
  return { finding, sources: [first, ...rest].flatMap(({ sources }) => sources) };
}

/** By a finding's `repeats`, which a copy of the finding shares. */
const parts = new WeakMap<readonly string[], readonly Reported[]>();

const partsOf = ({ repeats }: Pick<Finding, 'repeats'>): readonly Reported[] | undefined =>
  repeats && parts.get(repeats);

/** One finding for each fault that this one stands for, with its own place, words and fingerprint. */
export const faultsOf = (whole: Finding): Finding[] => partsOf(whole)?.map(({ finding }) => finding) ?? [whole];

/** Of a finding that stands for several, only the new ones, so that it does not point at a fault that is accepted. */
export function newPartOf<Whole extends Pick<Finding, 'repeats'>>(
  whole: Whole,
  isNew: (part: Finding) => boolean,
): Whole {
  const added = partsOf(whole)?.filter(({ finding }) => isNew(finding)) ?? [];
  // Only a Finding has parts.
  return added.length > 0 ? (joined(added).finding as Finding & Whole) : whole;
}

function findingOf({ model, solution }: AnalysedCluster, problem: Problem): Finding {
  const { rule, message, cause, doubt, clusterError, help, unit, label, faults = [] } = problem;
  // A finding points at a line that the user can change.
  const origin = problem.origin && !problem.origin.file.external ? problem.origin : ownOrigin(unit);
  const location = { file: model.entry, line: 1, column: 1, endLine: 1, endColumn: 1 };
  const place: Place = origin ? placeOf(origin, label) : { label, location, lines: [] };
  const related = (problem.related ?? [])
    .filter((each) => !each.origin.file.external)
    .map((each) => placeOf(each.origin, each.label));
  const stuck = faults.filter(({ outcome, assumed, type }) => outcome === 'stuck' && !(assumed && type === 'absent'));
  const blocked = new Set(stuck.slice(0, 1).flatMap(({ step }) => solution.blockedBy(step).map((each) => each.unit)));
  const finding: Finding = {
    rule,
    fingerprint: fingerprintOf(problem, place.location.file),
    severity: severityOf(problem),
    clusters: [model.entry],
    message,
    cause,
    doubt,
    clusterError,
    help: helpText(help),
    remedies: remediesOf(help),
    objects: problem.objects.map((ref) => model.inventory.scoped(ref)),
    ...place,
    related: uniqueBy([place, ...related], (each) => JSON.stringify(each.location)).slice(1),
    blocks: [...blocked].filter((other) => other !== unit && isOwnUnit(other)).map(({ title }) => title),
  };
  return withoutSecrets(finding, model.secrets);
}

/** Baselines store this, so what goes into it can never change. Words and line numbers stay out. */
function fingerprintOf({ rule, objects, origin, faults = [], defect }: Problem, file: string): string {
  const targets = defect?.targets ?? faults.flatMap(({ link: { reason } }) => reason?.target ?? []);
  const names = [objects, targets].map((refs) =>
    [...new Set(refs.map(({ kind, namespace = '', name }) => `${kind}/${namespace}/${name}`))].sort(),
  );
  const field = origin?.path?.filter((key) => typeof key === 'string');
  return sha256(JSON.stringify([rule, file, field, names])).slice(0, 32);
}
