// The commands that have a unit try again, unless one could delete data.

import { listed } from '../../base/words.ts';
import { isStateless } from '../../catalog/entries.ts';
import { isDataContainer } from '../../catalog/recovery.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import type { KubeObject, Manifest, ObjectRef } from '../../kube/object.ts';
import { describe, refOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { isPlainName } from '../../render/placeholders.ts';
import { dataIn } from '../../rules/running/losses.ts';
import type { Name, Rerun, Status, Suggestion } from '../../tools/errors.ts';
import { askTools, OWN_KINDS, TOOL_ERRORS } from '../tool-errors.ts';
import type { Diagnoser } from './diagnose.ts';
import type { Inquiry } from './inquiry.ts';
import type { Cause } from './types.ts';

export function withRerun(
  cause: Cause,
  verb: Rerun,
  status: Status,
  { inquiries }: Diagnoser,
  flags: readonly string[],
): Cause {
  const { subject, message, object } = status;
  // Names come from pasted text and from fields that anyone can write.
  if (!subject || !isPlainName(subject)) return cause;
  const tool =
    TOOL_ERRORS.find(({ kinds }) => kinds && Object.hasOwn(kinds, subject.kind ?? '')) ??
    TOOL_ERRORS.find(({ gaveUp }) => gaveUp?.test(message));
  const actions = tool?.rerun?.(verb, subject, { flags, object }) ?? [];
  const danger = actions.length > 0 && dangerIn(verb, subject, object, inquiries);
  if (danger) return { ...cause, withheld: `starting ${describe(subject)} again could delete data: ${danger}` };
  return { ...cause, actions: [...cause.actions, ...actions] };
}

/** Ends each cause that a person can remove with the commands that then get a live unit moving. */
export function thenRerun(
  causes: readonly Cause[],
  status: Status,
  diagnoser: Diagnoser,
  flags: readonly string[],
): Cause[] {
  return causes.map((cause) => {
    if (!status.object || cause.type === 'elsewhere' || cause.type === 'unhealthy') return cause;
    const needsCommit = cause.finding?.severity === 'error' && cause.actions.length === 0;
    return withRerun(cause, needsCommit ? 'refresh' : 'retry', status, diagnoser, flags);
  });
}

/** Where a kind's provider waits for its user, creating the provider by hand lets both go on. */
export function breakDeadlock({ finding }: Cause, diagnoser: Diagnoser, flags: readonly string[]): Suggestion[] {
  const [problem] = finding ? diagnoser.problemsOf(finding) : [];
  const fault = problem?.faults?.find(
    ({ type, link, assumed }) => type === 'cycle' && link.reason?.type === 'kind' && !assumed,
  );
  const provider = fault?.providers[0]?.unit;
  const entry = diagnoser.inquiries.find(({ cluster }) => provider && cluster.model.units.includes(provider))?.cluster
    .model.entry;
  // A chart's objects must not be made by hand, so it is the object of its release that is created.
  const unit = provider?.charts?.length || provider?.manifests.length === 0 ? provider.parent : provider;
  if (!entry || !unit?.ref || unit.charts?.length || !isPlainName(unit.ref) || !unit.manifests.every(mayBeMadeEarly))
    return [];
  const isAtFault = fault?.cycle?.some(({ step }) => step.unit === unit);
  return (isAtFault && askTools(({ commands }) => commands)?.createRendered(entry, unit.ref, { flags })) || [];
}

/** A value that we do not know would be created wrong, a claim empty, and a Job would run before its time. */
function mayBeMadeEarly({ object, secretPaths }: Manifest): boolean {
  return (
    !isOpaque(object) &&
    !secretPaths?.length &&
    !['PersistentVolumeClaim', 'StatefulSet', 'Job', 'Pod'].includes(object.kind)
  );
}

function dangerIn(
  verb: Rerun,
  subject: Name,
  object: KubeObject | undefined,
  inquiries: readonly Inquiry[],
): string | undefined {
  const declared = inquiries.flatMap((inquiry) =>
    inquiry.unitsNamed(subject).map((unit) => ({ unit, cluster: inquiry.cluster })),
  );
  const shown = object ?? declared[0]?.unit.manifest?.object;
  const { destroysBy, prunes = [] } = (shown && OWN_KINDS.get(shown.kind)?.parts?.(shown)) ?? {};
  if (destroysBy)
    return `with ${destroysBy}, it deletes what it has applied when an attempt fails. Take that setting out first`;
  for (const { unit, cluster } of declared) {
    for (const manifest of unit.manifests.filter((each) => dataIn(each.object, cluster.model))) {
      const recreation = cluster.lifecycleOf(unit).recreates?.(manifest, manifest.object);
      if (recreation)
        return `it may delete and recreate ${describe(refOf(manifest.object))}, because of ${recreation.setting}`;
    }
  }
  // Any other attempt is one that the unit has made already, or would make by itself.
  if (verb !== 'resume') return undefined;
  const compare = 'Run `coldstart check --base REVISION` with the revision that it last applied';
  if (prunes === 'unlisted')
    return `it deletes what was removed since it was stopped, and does not list what it has. ${compare}`;
  const isKept = (ref: ObjectRef): boolean =>
    declared.some(({ cluster }) => cluster.model.inventory.find(ref).length > 0);
  const lost = prunes.filter((ref) => mayHoldData(ref) && !isKept(ref));
  return lost.length > 0
    ? `it may prune ${listed(lost.map(describe))}, which this checkout does not show. ${compare}`
    : undefined;
}

/** By its kind alone. A unit counts, since what it has applied goes with it. */
function mayHoldData(ref: ObjectRef): boolean {
  if (!isBuiltInGroup(ref.apiVersion)) return OWN_KINDS.has(ref.kind) || !isStateless(ref);
  return isDataContainer(ref) || ref.kind === 'PersistentVolumeClaim' || ref.kind === 'StatefulSet';
}
