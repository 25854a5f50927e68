import { type Manifest, type ObjectRef, originOf } from '../kube/object.ts';
import { claim, INSTALLS } from '../model/claim.ts';
import type { Defect, Unit } from '../model/types.ts';
import { refsOfUnits } from '../model/units.ts';
import type { Origin } from '../repo/source-file.ts';
import { defineRule } from './rule.ts';

export const failingDiff = defineRule({
  id: 'failing-diff',
  summary: 'A release is diffed before its kinds are served',
});

interface FailedDiff extends Pick<Defect, 'cause' | 'clusterError' | 'help'> {
  readonly command: string;
  readonly rejected: readonly ObjectRef[];
  readonly first: Manifest;
  readonly release: Origin;
  /** The chart that would install the missing CRD. */
  readonly provider?: Origin;
}

export function failingDiffDefect(
  unit: Unit,
  { command, rejected, first, release, provider, ...words }: FailedDiff,
): Defect {
  return {
    ...words,
    rule: failingDiff,
    outcome: 'silent',
    unit,
    objects: [...rejected, ...refsOfUnits(unit)],
    message: claim`\`${command}\` ${INSTALLS} nothing on an empty cluster: the diff of ${unit.title} needs kind ${first.object.kind}`,
    label: 'this kind does not exist when the release is diffed',
    origin: originOf(first, 'kind'),
    related: [
      { origin: release, label: 'this release is validated against the cluster' },
      ...(provider ? [{ origin: provider, label: 'this chart would install its CRD' }] : []),
    ],
  };
}
