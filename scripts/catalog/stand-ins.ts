// Chooses the objects of a rendering that the catalogue keeps, and takes from them what a release may not need.

import { splitReference } from '../../src/base/reference.ts';
import { operatorOf } from '../../src/catalog/controllers.ts';
import { CRD } from '../../src/catalog/crd.ts';
import type { ChartEntry } from '../../src/catalog/entry.ts';
import { isBuiltInGroup } from '../../src/kube/built-in.ts';
import { groupKind, type KubeObject } from '../../src/kube/object.ts';
import { isBehindService, podOf, podTemplatePath } from '../../src/kube/pod.ts';
import { hookEventsOf } from '../../src/render/chart.ts';
import { listAt, objectAt, textAt, valueAt, withValue } from '../../src/repo/json.ts';
import { MONITORING_KINDS, type Rendered } from './helm.ts';

const ALWAYS_KEPT = /^(CustomResourceDefinition|Namespace|APIService|\w+WebhookConfiguration)$/;
const CLASS = /^(Storage|Ingress|Priority|Runtime)Class$/;
/** It comes and goes with a chart's monitor, and so with the API that the monitor needs. */
const SCRAPE_LABEL = 'app.kubernetes.io/metrics';
const RUNS_LATER = /delete|rollback|test/;

export const isMonitor = ({ kind }: KubeObject): boolean => MONITORING_KINDS.includes(kind);
export const isCustom = ({ apiVersion }: KubeObject): boolean => !isBuiltInGroup(apiVersion);

export function idOf({ object, inCrdsFolder }: Rendered): string {
  return `${inCrdsFolder ? 'crds' : 'templates'} ${object.kind} ${object.metadata.name}`;
}

export function standInsOf(entry: ChartEntry, rendering: readonly Rendered[]): Rendered[] {
  const objects = rendering.map(({ object }) => object);
  const called = new Set(objects.flatMap(servicesCalledBy));
  const services = objects.filter((object) => object.kind === 'Service' && called.has(object.metadata.name));
  const isKept = (object: KubeObject): boolean => {
    if (entry.ignores?.test(groupKind(object)) || hookEventsOf({ object }).some((event) => RUNS_LATER.test(event)))
      return false;
    if (!podTemplatePath(object))
      return ALWAYS_KEPT.test(object.kind) || CLASS.test(object.kind) || isCustom(object) || services.includes(object);
    return object.kind !== 'Job' && (!!operatorOf(object) || services.some((service) => selects(service, object)));
  };
  return rendering.filter(({ object }) => isKept(object)).map((each) => ({ ...each, object: bare(each.object) }));
}

function servicesCalledBy(object: KubeObject): string[] {
  const callers = [...listAt(object, 'webhooks'), valueAt(object, 'spec', 'conversion', 'webhook')];
  const services = [
    ...callers.map((caller) => valueAt(caller, 'clientConfig', 'service')),
    valueAt(object, 'spec', 'service'),
  ];
  return services.flatMap((service) => textAt(service, 'name') ?? []);
}

/** A chart may write the release's namespace on one and not on the other. */
const selects = (service: KubeObject, workload: KubeObject): boolean =>
  isBehindService({ ...workload, metadata: service.metadata }, service);

/** A Pod keeps its labels and images, and none of the Secrets, volumes and accounts that values can change. */
function bare(object: KubeObject): KubeObject {
  const annotations = Object.entries(objectAt(object.metadata, 'annotations')).filter(([, value]) => value !== 'false');
  const { name, namespace } = object.metadata;
  const metadata = {
    name,
    ...(namespace && object.kind !== CRD ? { namespace } : {}),
    ...(annotations.length > 0 ? { annotations: Object.fromEntries(annotations) } : {}),
  };
  const template = podTemplatePath(object);
  if (!template) return { ...object, metadata };
  const containers = listAt(podOf(object), 'spec', 'containers').map((container) => ({
    image: splitReference(textAt(container, 'image') ?? '').repository,
  }));
  const labels = withValue(objectAt(podOf(object), 'metadata', 'labels'), [SCRAPE_LABEL], undefined);
  const pod = { metadata: { labels }, spec: { containers } };
  return withValue({ apiVersion: object.apiVersion, kind: object.kind, metadata }, template, pod);
}
