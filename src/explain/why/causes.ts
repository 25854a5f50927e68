// Words each type of cause that `why` can give.

import { listed } from '../../base/words.ts';
import type { Finding } from '../../check/result.ts';
import { describe, type ObjectRef } from '../../kube/object.ts';
import { unseenIn } from '../../model/blind-spots.ts';
import type { Link, Step } from '../../model/types.ts';
import type { Origin } from '../../repo/source-file.ts';
import { usesOfPrerequisites } from '../../rules/prerequisites.ts';
import { providerOrigin } from '../../rules/situation.ts';
import type { Name, Status } from '../../tools/errors.ts';
import { type Handover, statementOf } from '../links.ts';
import type { Statement } from '../places.ts';
import { ownPlace } from '../places.ts';
import { OWN_KINDS, TOOL_ERRORS } from '../tool-errors.ts';
import type { Inquiry } from './inquiry.ts';
import type { Cause } from './types.ts';

export const NOTHING = { places: [], chain: [], explains: [], actions: [] };

export function findingCause(finding: Finding, chain: readonly Handover[] = []): Cause {
  const { message, help } = finding;
  return { ...NOTHING, type: 'finding', message, help, finding, chain: chain.map(linkOfChain) };
}

/** A chain passes from unit to unit, so each link names its own. */
function linkOfChain(handover: Handover): Statement {
  const { text, place } = statementOf(handover);
  const { title } = handover.step.unit;
  return { text: text.startsWith(title) ? text : `in ${title}, ${text}`, place };
}

export function placesAt(...labelled: [Origin | undefined, string][]): Cause['places'] {
  return labelled.flatMap(([origin, label]) => ownPlace(origin, label) ?? []);
}

export function prerequisiteCauses({ cluster }: Inquiry, isMeant: (target: ObjectRef) => boolean): Cause[] {
  const uses = usesOfPrerequisites(cluster).filter(({ target }) => isMeant(target));
  return uses.map(({ target, origin }) => prerequisiteCause(target, origin));
}

export function prerequisiteCause(target: ObjectRef, origin: Origin | undefined): Cause {
  return {
    ...NOTHING,
    type: 'prerequisite',
    message: `${describe(target)} has to be put on the cluster by hand`,
    help: 'create it; `coldstart plan` lists all that a new cluster needs from you',
    places: placesAt([origin, 'nothing that could be seen creates this in time']),
  };
}

/** Explains a missing thing for which the repository shows no fault. */
export function soundNeedCause({ cluster }: Inquiry, need: string, { link }: { step: Step; link: Link }): Cause[] {
  const { reason } = link;
  if (!reason) return [];
  const what = reason.type === 'object' || reason.type === 'source' ? describe(reason.target) : need;
  const [provider] = cluster.solution.providersOf(link.fact);
  const needed: [Origin | undefined, string] = [reason.origin, 'needed here'];
  if (!provider) {
    const unseen = cluster.solution.assumed.find((each) => each.link === link)?.providers ?? [];
    const from = listed(unseen.flatMap(unseenIn));
    const message = `nothing that could be seen provides ${what}`;
    const help = `it was assumed to come from ${from || 'outside the repository'}; if it does not, add what provides it`;
    return [{ ...NOTHING, type: 'elsewhere', message, help, places: placesAt(needed) }];
  }
  const { title, type } = provider.unit;
  return [
    {
      ...NOTHING,
      type: 'elsewhere',
      message: `${what} comes from ${title}, and the repository shows no fault in that`,
      help: type === 'given' ? 'make sure that this ran before the rest' : `look at ${title} on the cluster`,
      places: placesAt(needed, [providerOrigin({ provider, reason }), 'provided by this']),
    },
  ];
}

/** @param arrived The units that provide what it lacked, all of which are ready now. */
export function gaveUpCause(subject: Name, said: string, arrived: readonly string[]): Cause {
  const cause = { ...NOTHING, said };
  if (arrived.length > 0) {
    const message = `${describe(subject)} has given up, and only needs a reset`;
    const help = `it failed before ${listed(arrived)} was ready, which it is now; nothing tries again until you start it`;
    return { ...cause, type: 'needs-reset', message, help };
  }
  const help = 'nothing tries again by itself; once what it failed on has passed or is fixed, start it again';
  return { ...cause, type: 'gave-up', message: `${describe(subject)} has given up`, help };
}

export function remedyCauses({ message }: Status): Cause[] {
  return TOOL_ERRORS.flatMap(({ remedy }) => remedy?.(message) ?? []).map(({ action, ...remedy }) => ({
    ...NOTHING,
    ...remedy,
    actions: [action],
    type: 'elsewhere',
  }));
}

export function suspendedCause(subject: Name, inquiries: readonly Inquiry[]): Cause {
  const [unit] = inquiries.flatMap((inquiry) => inquiry.unitsNamed(subject));
  const message = `${describe(subject)} ${OWN_KINDS.get(subject.kind ?? '')?.suspended ?? 'is suspended'}`;
  const help = unit?.suspended
    ? 'change that in the repository if whoever stopped it agrees, or it is stopped again'
    : 'start it, if whoever stopped it agrees';
  return { ...NOTHING, type: 'suspended', message, help, places: placesAt([unit?.suspended, 'stopped here']) };
}

export function waitingCause(subject: Name, said: string, arrived: readonly string[] = []): Cause {
  const message =
    arrived.length > 0
      ? `${describe(subject)} has not tried again since ${listed(arrived)} became ready`
      : `${describe(subject)} is still at work`;
  return { ...NOTHING, type: 'waiting', message, help: 'wait; it goes on by itself', said };
}

export function unexplainedCause({ subject, message: said, object }: Status, inquiries: readonly Inquiry[]): Cause[] {
  if (!subject) return [];
  const [unit] = inquiries.flatMap((inquiry) => inquiry.unitsNamed(subject));
  return [
    {
      ...NOTHING,
      type: 'elsewhere',
      message: `${describe(subject)} is not ready, and nothing in the repository's order explains it`,
      help: [
        ...(unit ? [] : ['this repository does not declare it']),
        object
          ? 'nothing below it on the cluster fails, so go by its own words'
          : '`coldstart why --live` looks further',
      ].join('; '),
      places: placesAt([unit?.origin, 'what it applies']),
      said: said || undefined,
    },
  ];
}
