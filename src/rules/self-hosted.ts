import escapeStringRegexp from 'escape-string-regexp';
import { groupBy, uniqueBy } from '../base/collections.ts';
import { reconciliationOf } from '../catalog/entries.ts';
import { describe, keyOf, namespaceOf, originOf, refOf } from '../kube/object.ts';
import { imagesOf, isBehindService, isRequired, podReferences, podTemplatePath } from '../kube/pod.ts';
import { referenceIn } from '../model/admission.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import { either, inSteps } from '../model/help.ts';
import { Hosts, hostOf } from '../model/hosts.ts';
import type { Applied } from '../model/inventory.ts';
import { isDeclared } from '../model/preinstalled.ts';
import { refsOfUnits } from '../model/units.ts';
import { textAt } from '../repo/json.ts';
import { comesBefore, stalled, workloadsOf } from './evidence.ts';
import type { Diagnosis, RuleInput } from './rule.ts';
import { defineRule } from './rule.ts';
export const selfHosted = defineRule({
  id: 'self-hosted',
  summary: 'A Git server, registry or secret store is deployed from itself',
  check(input) {
    const hosts = new Hosts(input.model.inventory);
    return [...ownSources(input, hosts), ...ownImages(input, hosts), ...ownStores(input, hosts)];
  },
});

const DOUBT = 'a person may start a first copy of it by hand';

/** A name that nothing may answer to, in the words of Go, Git and curl. */
const unreachable = (host: string): RegExp => {
  const name = escapeStringRegexp(host);
  return new RegExp(
    `${name}.{0,300}(?:no such host|connection refused|no route to host|i/o timeout)|resolve host: ${name}`,
  );
};

function* ownSources(input: RuleInput, hosts: Hosts): Generator<Diagnosis> {
  const reported = new Set<string>();
  for (const unit of input.model.units) {
    for (const { url, origin } of unit.suspended ? [] : (unit.sources ?? [])) {
      const host = hostOf(url);
      const servers = reported.has(host) ? [] : hosts.serversOf(host);
      const [server] = servers;
      const first = server && input.model.steps.find((step) => step.unit === unit);
      const isLater = ({ step }: Applied): boolean =>
        step.unit === unit || (!!first && comesBefore(input, first, step));
      if (!server || !servers.every(isLater)) continue;
      reported.add(host);
      const name = describe(refOf(server.manifest.object));
      yield {
        outcome: 'stuck',
        certain: true,
        doubt: DOUBT,
        unit,
        objects: uniqueBy(refsOfUnits(unit, server.step.unit), keyOf),
        message: claim`${unit.title} ${CAN_NEVER} start on an empty cluster: it reads from ${host}, which comes up only after it`,
        origin,
        label: 'this address is in the cluster itself',
        related: [{ origin: originOf(server.manifest, 'metadata', 'name'), label: `${name} answers there` }],
        clusterError: `dial tcp: lookup ${host}: no such host`,
        symptom: unreachable(host),
        help: either(
          'keep a copy outside the cluster to start from',
          inSteps('install the server in a bootstrap', 'restore its data there, before the rest starts'),
        ),
      };
    }
  }
}

/** Every workload that comes with the registry's address is pulled from that address. */
function* ownImages(input: RuleInput, hosts: Hosts): Generator<Diagnosis> {
  const registryOf = (image: string): string => (image.includes('/') ? hostOf(image) : '');
  for (const workloads of groupBy(workloadsOf(input.model), ({ step }) => step.unit).values()) {
    const [first] = workloads as [Applied];
    const host = imagesOf(first.manifest.object)
      .map(registryOf)
      .find((each) => hosts.serversOf(each).length > 0);
    if (!host || !hosts.serversOf(host).every(({ step }) => step.unit === first.step.unit)) continue;
    if (!workloads.every(({ manifest }) => imagesOf(manifest.object).map(registryOf).includes(host))) continue;
    yield {
      ...stalled(input, first, DOUBT),
      message: claim`${describe(refOf(first.manifest.object))} ${CAN_NEVER} start on an empty cluster: its image comes from ${host}, which it serves`,
      origin: originOf(first.manifest, ...(podTemplatePath(first.manifest.object) ?? []), 'spec', 'containers'),
      label: 'this image is in the cluster itself',
      clusterError: `Failed to pull image: dial tcp: lookup ${host}: no such host`,
      symptom: unreachable(host),
      help: 'pull the image of the registry from somewhere else',
    };
  }
}

/** The server behind a store needs a Secret that is fetched from that store. */
function* ownStores(input: RuleInput, hosts: Hosts): Generator<Diagnosis> {
  const { inventory } = input.model;
  const fetched = inventory.ofKind('Secret').filter(({ step }) => step.background && step.subject);
  const byStore = groupBy(
    fetched.flatMap((secret) =>
      ((secret.step.subject && reconciliationOf(secret.step.subject.object)?.uses) ?? []).map((use) => ({
        secret,
        use,
      })),
    ),
    ({ use }) => keyOf(use),
  );
  for (const uses of byStore.values()) {
    const [store] = inventory.find((uses[0] as (typeof uses)[number]).use);
    const path = store && reconciliationOf(store.manifest.object)?.server;
    const host = path ? hostOf(textAt(store.manifest.object, ...path) ?? '') : '';
    const [server] = hosts.serversOf(host);
    if (!store || !server) continue;
    const namespace = namespaceOf(server.manifest.object);
    const backends = workloadsOf(input.model).filter(({ manifest }) =>
      isBehindService(manifest.object, server.manifest.object),
    );
    for (const workload of backends) {
      const { object } = workload.manifest;
      const reference = podReferences(object).find((each) => {
        const [copy, another] = isRequired(each) ? inventory.find(referenceIn(namespace, each)) : [];
        return !another && uses.some(({ secret }) => secret === copy);
      });
      if (!reference) continue;
      const target = referenceIn(namespace, reference);
      if (isDeclared(input.model.preinstalled, { type: 'object', target })) continue;
      yield {
        ...stalled(input, workload, `${describe(target)} may be made by hand the first time`),
        message: claim`${describe(refOf(object))} ${CAN_NEVER} start on an empty cluster: it needs ${describe(target)}, which is fetched from it`,
        origin: originOf(workload.manifest, ...reference.path),
        label: 'the Pod waits for this',
        related: [
          { origin: originOf(store.manifest, ...(path ?? [])), label: 'the store that it comes from calls this Pod' },
        ],
        clusterError: `secret "${target.name}" not found`,
        help: `create ${describe(target)} in a bootstrap, or list it under [preinstalled] objects in coldstart.toml`,
      };
    }
  }
}
