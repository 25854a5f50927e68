import { DATA_LIMIT } from '../../../kube/size.ts';
import { claim, IS } from '../../../model/claim.ts';
import { either, inSteps } from '../../../model/help.ts';
import type { Defect, Unit } from '../../../model/types.ts';
import type { RenderedChart } from '../../../render/chart.ts';
import { oversizedObject } from '../../../rules/oversized-object.ts';
import { stuck } from '../../../rules/rule.ts';
import type { Delivery } from '../../../rules/schemas/delivery.ts';

/** Helm 3 creates an object and lets the server drop its unknown fields. Helm 4 applies server side. */
export function releaseDelivery(
  { serverSide }: Unit,
  unknownVersion = 'coldstart.toml does not say which runs',
): Delivery {
  if (serverSide !== undefined) return { modes: [serverSide ? 'server-side' : 'lenient'] };
  return { modes: ['server-side', 'lenient'], doubt: `Helm 4 is refused and Helm 3 is not; ${unknownVersion}` };
}

/** Go's gzip may do this much better than ours. */
const MARGIN = 1.1;

export function recordDefects(unit: Unit, { name, recordBytes }: RenderedChart, doubt?: string): Defect[] {
  if (!recordBytes) return [];
  return [
    {
      ...stuck(oversizedObject, unit),
      doubt: doubt ?? (recordBytes < DATA_LIMIT * MARGIN ? 'the size is an estimate, and near the limit' : undefined),
      message: claim`the record of ${unit.title} ${IS} too large for a Secret`,
      label: `about ${(recordBytes / DATA_LIMIT).toFixed(1)} MiB, compressed`,
      origin: unit.origin,
      cause: `Helm stores the files of chart ${name} and all that it renders in one Secret, which may hold 1 MiB.`,
      clusterError: `is invalid: data: Too long: may not be more than ${DATA_LIMIT} bytes`,
      help: either(
        'list the files that no template reads in .helmignore',
        inSteps(
          'on a running cluster, annotate the largest objects, such as CRDs, `helm.sh/resource-policy: keep`, or the upgrade deletes them',
          'apply them outside the chart',
        ),
      ),
    },
  ];
}
