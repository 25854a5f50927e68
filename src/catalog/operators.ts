import { describe, type KubeObject, namespaceOf, refOf } from '../kube/object.ts';
import { podOf } from '../kube/pod.ts';
import { type Json, listAt, objectAt, textAt, textsAt, valueAt } from '../repo/json.ts';
import { parseYaml } from '../repo/yaml.ts';
import { crdsOf, kindOfRow } from './crd.ts';
import { standIn } from './objects.ts';
import { OPERATORS, type OperatorEntry, type RunTimeWebhooks } from './operator-entries.ts';
import type { Operator } from './types.ts';

export const GATEWAY_API_FLAG = '--enable-gateway-api';

/** Image names that say nothing without the folder before them. */
const COMMON_NAME = /^((controller|operator)(-.*)?|pilot|gateway|ceph|olm)$/;

/** The image without its tag and digest. */
export function repositoryOf(image: string): string {
  return image.replace(/@.*/, '').replace(/:[^/]*$/, '');
}

/** Mirrors change the registry, drop the folder, or join it to the name with a dash. */
function isCopyOf(repository: string, known: string): boolean {
  const name = known.slice(known.indexOf('/') + 1);
  if (!COMMON_NAME.test(name) && `/${repository}`.endsWith(`/${name}`)) return true;
  return `-${repository}`.replaceAll('/', '-').endsWith(`-${known.replace('/', '-')}`);
}

const entriesByImage = new Map<string, OperatorEntry | undefined>();

function entryOfImage(image: string): OperatorEntry | undefined {
  if (!entriesByImage.has(image)) {
    const repository = repositoryOf(image);
    const found = OPERATORS.find(({ images }) => images.some((known) => isCopyOf(repository, known)));
    entriesByImage.set(image, found);
  }
  return entriesByImage.get(image);
}

function recognise(workload: KubeObject): { entry: OperatorEntry; container: Json } | undefined {
  // A Job that uses a controller's image runs a task of it, such as a migration.
  if (workload.kind.endsWith('Job')) return undefined;
  for (const container of listAt(podOf(workload), 'spec', 'containers')) {
    const entry = entryOfImage(textAt(container, 'image') ?? '');
    if (entry) return { entry, container };
  }
  return undefined;
}

/** `beside` holds the objects that come with the workload, among which its configuration file may be. */
export function operatorOf(workload: KubeObject, beside: readonly KubeObject[] = []): Operator | undefined {
  const found = recognise(workload);
  if (!found) return undefined;
  const { name, groups, crds = {}, webhooks, objects = [] } = found.entry;
  const config = (): Json | undefined => beside.map(certManagerConfigOf).find((each) => each !== undefined);
  const needsGatewayApi = name === 'cert-manager' && enablesGatewayApi(textsAt(found.container, 'args'), config());
  return {
    name,
    groups,
    registers: [...crdsOf(crds), ...(webhooks ? webhookObjects(webhooks, workload) : []), ...objects],
    startsWith: needsGatewayApi ? [{ apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute' }] : [],
  };
}

export function isRegisteredAtRunTime(group: string, kind: string): boolean {
  return OPERATORS.some(({ crds }) => textsAt(crds, group).some((row) => kindOfRow(row) === kind));
}

/** As `group/Kind`. */
export function registeredKindsOf(workload: KubeObject): string[] {
  const table = Object.entries(recognise(workload)?.entry.crds ?? {});
  return table.flatMap(([group, rows]) => rows.map((row) => `${group}/${kindOfRow(row)}`));
}

/** cert-manager then exits at start-up unless the Gateway API is served (its pkg/controller/context.go). */
export function enablesGatewayApi(args: readonly string[], config: Json | undefined): boolean {
  const flag = args.findLast((arg) => arg.split('=')[0] === GATEWAY_API_FLAG);
  if (flag) return !/=(0|f|false)$/i.test(flag);
  return (valueAt(config, 'gatewayAPI', 'enabled') ?? valueAt(config, 'enableGatewayAPI')) === true;
}

export function certManagerConfigOf(object: KubeObject): Json | undefined {
  const text = object.kind === 'ConfigMap' ? textAt(object, 'data', 'config.yaml') : undefined;
  if (!text?.includes('controller.config.cert-manager.io/')) return undefined;
  return parseYaml(text, 'kubectl', `config.yaml of ${describe(refOf(object))}`).documents[0]?.value;
}

function webhookObjects({ service, configurations }: RunTimeWebhooks, workload: KubeObject): KubeObject[] {
  const namespace = namespaceOf(workload);
  const selector = objectAt(podOf(workload), 'metadata', 'labels');
  const clientConfig = { service: { name: service, namespace } };
  return [
    standIn('v1', 'Service', service, namespace, { spec: { selector } }),
    ...configurations.map(({ type, name, webhook, group, resources }) => {
      const rules = [{ apiGroups: [group], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources }];
      const webhooks = [{ name: webhook, failurePolicy: 'Fail', clientConfig, rules }];
      return standIn('admissionregistration.k8s.io/v1', `${type}WebhookConfiguration`, name, undefined, { webhooks });
    }),
  ];
}
