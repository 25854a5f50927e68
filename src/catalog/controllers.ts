import { remember } from '../base/collections.ts';
import { splitReference } from '../base/reference.ts';
import { type KubeObject, namespaceOf } from '../kube/object.ts';
import { podOf } from '../kube/pod.ts';
import { type Json, listAt, objectAt, textAt, textsAt } from '../repo/json.ts';
import { crdsOf, kindOfRow, listsKind } from './crd.ts';
import { CONTROLLERS } from './entries.ts';
import type { ControllerEntry, RunTimeWebhooks } from './entry.ts';
import { standIn } from './objects.ts';
import type { Operator } from './types.ts';

/** Image names that say nothing without the folder before them. */
const COMMON_NAME = /^((controller|operator)(-.*)?|pilot|gateway|ceph|olm)$/;

/** Mirrors change the registry, drop the folder, or join it to the name with a dash. */
function isCopyOf(repository: string, known: string): boolean {
  const name = known.slice(known.indexOf('/') + 1);
  if (!COMMON_NAME.test(name) && `/${repository}`.endsWith(`/${name}`)) return true;
  return `-${repository}`.replaceAll('/', '-').endsWith(`-${known.replace('/', '-')}`);
}

const entriesByImage = new Map<string, ControllerEntry | undefined>();

function entryOfImage(image: string): ControllerEntry | undefined {
  return remember(entriesByImage, image, () => {
    const { repository } = splitReference(image);
    return CONTROLLERS.find(({ images }) => images.some((known) => isCopyOf(repository, known)));
  });
}

function recognise(workload: KubeObject): { entry: ControllerEntry; container: Json } | undefined {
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
  const { name, groups, addresses, startsWith, crds = {}, webhooks, objects } = found.entry;
  return {
    name,
    groups,
    addresses,
    registers: [
      ...crdsOf(crds),
      ...(webhooks ? webhookObjects(webhooks, workload) : []),
      ...(objects?.(workload) ?? []),
    ],
    startsWith: startsWith?.(found.container, beside) ?? [],
  };
}

/** Whether the workload is known to be the controller of an API group. */
export function reconciles(workload: KubeObject, group: string): boolean {
  const entry = recognise(workload)?.entry;
  return !!entry?.groups.includes(group) && !entry.helpers?.test(workload.metadata.name);
}

export function isRegisteredAtRunTime(group: string, kind: string): boolean {
  return CONTROLLERS.some(({ crds }) => listsKind(textsAt(crds, group), kind));
}

/** As `group/Kind`. */
export function registeredKindsOf(workload: KubeObject): string[] {
  const table = Object.entries(recognise(workload)?.entry.crds ?? {});
  return table.flatMap(([group, rows]) => rows.map((row) => `${group}/${kindOfRow(row)}`));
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
