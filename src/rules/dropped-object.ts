import { listed } from '../base/words.ts';
import { pluralOf } from '../kube/built-in.ts';
import type { Manifest } from '../kube/object.ts';
import { kindAndName, typeOfApi, withGroup } from '../kube/object.ts';
import type { Defect, Unit } from '../model/types.ts';
import type { RenderedChart } from '../render/chart.ts';
import type { Origin } from '../repo/source-file.ts';
import { problemsFrom, situationsIn } from './from-faults.ts';
import { defineRule, stuck } from './rule.ts';

export const droppedObject = defineRule({
  id: 'dropped-object',
  summary: 'A chart silently leaves an object out when its API comes late, or it is not told of that',
  check(input) {
    const missed = situationsIn(input).filter(({ fault }) => fault.type === 'missed');
    return problemsFrom(missed, ({ reason, unit, provider }) => {
      const objects = listed(reason.manifests.map(({ object }) => kindAndName(object)));
      const own = provider?.unit === unit;
      return {
        subject: objects,
        message: `${unit.title} ${own ? 'reports' : 'can report'} success without ${objects}`,
        label: `this chart renders that only if ${reason.target.apiVersion} is already served`,
        providerLabel: own ? undefined : 'this would install its CRD',
        cause: 'The chart asks .Capabilities for the API, and is not rendered again when it arrives.',
        help: own ? 'install the CRDs ahead of this release, or upgrade it once after the install' : undefined,
      };
    }).map((problem) => ({ ...problem, clusterError: undefined }));
  },
});

/** The chart is rendered without the cluster's list of APIs, and so without its `gated` objects. */
export function unlistedApiDefect(unit: Unit, { name, gated, doubt }: RenderedChart, origin: Origin): Defect {
  const dropped = gated.flatMap(({ manifests }) => manifests);
  const [{ object }] = dropped as [Manifest];
  // A chart may ask for either form, and neither follows from the other.
  const apis = new Set(gated.flatMap(({ api }) => [typeOfApi(api).apiVersion, api]));
  const resource = withGroup(pluralOf(object.kind), object);
  return {
    ...stuck(droppedObject, unit, dropped),
    outcome: 'silent',
    doubt,
    message: `${unit.title} reports success without ${listed(dropped.map((each) => kindAndName(each.object)))}`,
    label: 'this chart is not told which APIs the cluster serves',
    origin,
    cause: `Chart ${name} asks .Capabilities for ${listed(gated.map(({ api }) => api))}, which the cluster serves. It is rendered without asking the cluster.`,
    clusterError: `${resource} "${object.metadata.name}" not found`,
    help: `list ${listed(apis, apis.size)} among the API versions that the chart is rendered with`,
  };
}
