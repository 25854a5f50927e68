// What makes an input impossible. Each is certain: where in doubt, the run goes ahead and waits.

import { groupBy } from '../../base/collections.ts';
import { didYouMean } from '../../base/suggest.ts';
import { currentVersionOf, isBuiltInGroup } from '../../kube/built-in.ts';
import { apiOf, describe, groupKind, groupOf, type ObjectRef, originOf, refOf } from '../../kube/object.ts';
import { noMatchesFor } from '../../kube/schema/server-error.ts';
import type { Inventory } from '../../model/inventory.ts';
import type { Reason, Step } from '../../model/types.ts';
import type { Fault, Hop } from '../../order/model.ts';
import type { Survey } from './survey.ts';
import type { ApplyTask, Refusal } from './types.ts';

export function describeKind({ apiVersion, kind }: { apiVersion: string; kind: string }): string {
  return `kind ${kind} (${apiVersion})`;
}

export function foreignNamespaces(tasks: readonly ApplyTask[], inventory: Inventory, only?: string): Refusal[] {
  const foreign = tasks.filter(({ ref }) => only && ref.namespace !== only && inventory.scopeOf(ref) === 'Namespaced');
  return [...groupBy(foreign, ({ ref }) => ref.namespace)].map(([namespace, group]) => ({
    message: `${subject(group.map(({ ref }) => ref))}: the namespace "${namespace}" does not match -n ${only}`,
    origin: group[0] && originOf(group[0].manifest, 'metadata', 'namespace'),
    help: '-n only fills in a missing namespace: leave it out',
  }));
}

/** The model knows one version of Kubernetes, and the cluster may run another. */
export function unservedBuiltIns(tasks: readonly ApplyTask[], { served }: Survey): Refusal[] {
  const unserved = tasks.filter(({ ref }) => isBuiltInGroup(ref.apiVersion) && !served.has(apiOf(ref)));
  return [...groupBy(unserved, ({ ref }) => apiOf(ref)).values()].map((group) => {
    const [{ ref, manifest }] = group as [ApplyTask];
    const current = currentVersionOf(ref.kind);
    return {
      message: `${subject(group.map((task) => task.ref))}: ${noMatchesFor(ref)}`,
      origin: originOf(manifest, 'kind'),
      help: current && current !== ref.apiVersion ? `use apiVersion ${current}` : 'this cluster does not serve it',
    };
  });
}

export function unmetNeeds(faults: readonly Fault<Step>[], inventory: Inventory, { expected }: Survey): Refusal[] {
  const certain = faults.flatMap((fault) => {
    const { reason } = fault.link;
    if (!reason || reason.doubt || (fault.type !== 'absent' && !isPlainCycle(fault))) return [];
    if (reason.type === 'namespace') return [{ fault, reason }];
    const { target } = reason;
    const isKind = reason.type === 'kind' && !isBuiltInGroup(target.apiVersion) && !expected.has(apiOf(target));
    return isKind ? [{ fault, reason }] : [];
  });
  return [...groupBy(certain, ({ fault }) => fault.link.fact).values()].map((group) => {
    const [{ fault, reason }] = group as [(typeof group)[number]];
    const refs = group.flatMap((each) => each.reason.manifests.map(({ object }) => refOf(object)));
    const missing =
      reason.type === 'kind' ? noMatchesFor(reason.target) : `namespaces "${reason.target.name}" not found`;
    const help = fault.cycle ? 'what could provide it cannot be applied before it' : helpFor(reason, inventory);
    return { message: `${subject(refs)}: ${missing}`, origin: reason.origin, help };
  });
}

/** A cycle through a Secret, a Service or a webhook may already be broken on this cluster. */
function isPlainCycle({ type, cycle = [] }: Fault<Step>): boolean {
  const isPlain = ({ link, step }: Hop<Step>): boolean =>
    link.category !== 'object' && !(link.reason && step.background);
  return type === 'cycle' && cycle.every(isPlain);
}

function helpFor({ type, target }: Reason, inventory: Inventory): string {
  if (type === 'namespace') return 'neither the cluster nor the input has it: add a Namespace to the input';
  const served = inventory.definitions.get(groupKind(target))?.flatMap(({ definition }) => definition.served);
  if (served?.length) return `its CRD serves only ${[...new Set(served)].join(', ')}`;
  const prefix = `${groupOf(target.apiVersion)}/`;
  const siblings = [...inventory.definitions.keys()].filter(
    (key) => key.startsWith(prefix) && key !== groupKind(target),
  );
  return (
    didYouMean(
      target.kind,
      siblings.map((key) => key.slice(prefix.length)),
    ) ?? 'neither the cluster nor the input provides it: add its CRD to the input'
  );
}

function subject(refs: readonly ObjectRef[]): string {
  const more = refs.length > 1 ? [`${refs.length - 1} more`] : [];
  return [...refs.slice(0, 1).map(describe), ...more].join(' and ');
}
