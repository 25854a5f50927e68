// A problem's help, as the remedies of a finding.

import { uniqueBy } from '../base/collections.ts';
import type { Help } from '../model/help.ts';
import { remediesIn } from '../model/help.ts';
import { ownLocation } from '../repo/locate.ts';
import type { Finding, RemedyResult } from './result.ts';

export function remediesOf(help: Help): RemedyResult[] {
  return remediesIn(help).map(({ steps, edits = [] }) => {
    const places = edits.map(({ target, origin }) => ({
      target,
      location: ownLocation(origin),
    }));
    return edits[0] ? { steps, edit: { action: edits[0].action, places } } : { steps };
  });
}

/** For findings that become one. Each may need the edit in a place of its own, or not be settled by it at all. */
export function remediesForAll(findings: readonly Finding[]): RemedyResult[] {
  return (findings[0]?.remedies ?? []).map(({ steps, edit }) => {
    const same = findings.map(({ remedies }) => remedies.find((other) => other.edit?.action === edit?.action)?.edit);
    if (!edit || same.includes(undefined)) return { steps };
    const places = same.flatMap((each) => each?.places ?? []);
    return { steps, edit: { ...edit, places: uniqueBy(places, (place) => JSON.stringify(place)) } };
  });
}
