// Objects that read Degraded, Suspended or OutOfSync, and what that does to a wave that waits for them.

import { isCrd } from '../../kube/crd.ts';
import type { Manifest, ObjectRef } from '../../kube/object.ts';
import {
  annotationOf,
  describe,
  groupKind,
  kindAndName,
  labelOf,
  namespaceOf,
  originOf,
  refOf,
} from '../../kube/object.ts';
import { podReferences, runsPods } from '../../kube/pod.ts';
import { referenceIn } from '../../model/admission.ts';
import { NEVER } from '../../model/facts.ts';
import { after, needsObject } from '../../model/links.ts';
import type { Link, Reason, StepDraft } from '../../model/types.ts';
import type { FieldPath } from '../../repo/json.ts';
import { listAt, textAt, valueAt } from '../../repo/json.ts';
import { isApplicationSet, projectOf, SERVER_SIDE, syncsWith } from './api.ts';
import type { ArgoContext } from './context.ts';
import { childOf } from './context.ts';
import type { ApplicationNode, Deployer } from './load.ts';
import { since } from './version.ts';

/** The CRD field that the API server drops when it is false. */
export const DROPPED_FIELD = 'preserveUnknownFields';

/** An autoscaler without its target and a set without its project are Degraded, which fails the attempt. */
export function addDegradingNeeds(
  context: ArgoContext,
  node: ApplicationNode,
  end: StepDraft,
  manifest: Manifest,
): void {
  const { cluster, checks } = context;
  const needs = checks.isOverridden(manifest.object) ? [] : neededBy(context, node, manifest);
  if (needs.length === 0) return;
  cluster.later.push((inventory) => {
    const applied = end.links.filter(({ inherent }) => inherent);
    const links = needs.flatMap(({ target, path }) => {
      const copies = inventory.find(target);
      // What the repository does not hold may be made by a controller, or is reported where it is used.
      if (copies.length === 0 || copies.some(({ step }) => applied.some(({ fact }) => fact === step.done))) return [];
      return needsObject(target, { manifests: [manifest], origin: originOf(manifest, ...path), purpose: 'health' });
    });
    if (links.length === 0) return;
    const title = `finds ${describe(refOf(manifest.object))} not Degraded`;
    end.links.push(
      after(cluster.step(end.unit, title, [...applied, ...links], { subject: manifest, doubt: end.doubt })),
    );
  });
}

function neededBy(
  context: ArgoContext,
  node: ApplicationNode,
  manifest: Manifest,
): { target: ObjectRef; path: FieldPath }[] {
  const { object } = manifest;
  if (groupKind(object) === 'autoscaling/HorizontalPodAutoscaler') {
    const path = ['spec', 'scaleTargetRef'];
    const [apiVersion, kind, name] = ['apiVersion', 'kind', 'name'].map((field) => textAt(object, ...path, field));
    if (!apiVersion || !kind || !name) return [];
    return [{ target: { apiVersion, kind, name, namespace: namespaceOf(object) }, path: [...path, 'name'] }];
  }
  const generated = isApplicationSet(object) ? (childOf(context, node, manifest)?.manifests ?? []) : [];
  return [...new Set(generated.map((each) => projectOf(each.object)))].flatMap((name) => {
    const project = name === 'default' ? undefined : context.projects.get(name);
    return project ? { target: refOf(project.manifest.object), path: ['spec', 'template', 'spec', 'project'] } : [];
  });
}

/** Suspended is not Healthy, and a wave waits for it without limit. */
export function suspensionLinks(manifest: Manifest): Link[] {
  const { object } = manifest;
  const field = groupKind(object) === 'batch/Job' ? 'suspend' : groupKind(object) === 'apps/Deployment' && 'paused';
  // Kueue resumes the Jobs that are labelled for it.
  if (!field || valueAt(object, 'spec', field) !== true || labelOf(object, 'kueue.x-k8s.io/queue-name')) return [];
  const refusal = {
    label: 'so its health is Suspended',
    cause: 'A wave ends only when each of its objects is Healthy.',
    help: `move ${kindAndName(object)} to an Application that nothing waits for, or remove spec.${field}`,
  };
  const origin = originOf(manifest, 'spec', field);
  return [
    {
      fact: NEVER,
      role: 'wait',
      reason: { type: 'health', target: refOf(object), manifests: [manifest], origin, refusal },
    },
  ];
}

/** For a wait that insists on Synced. Since 3.0 a CRD with the dropped field keeps its Application OutOfSync. */
export function lastingDriftLinks({ version, settings }: ArgoContext, child: Deployer, doubt?: string): Link[] {
  const crd = child.manifests.find(({ object }) => isCrd(object) && valueAt(object, 'spec', DROPPED_FIELD) === false);
  if (!crd || since(version, 300) === false) return [];
  const application = child.manifest.object;
  const ignored = [
    JSON.stringify(listAt(application, 'spec', 'ignoreDifferences')),
    ...settings.matching('argocd-cm', (key) => key.startsWith('resource.customizations')).map(({ text }) => text),
  ];
  const diffsOnServer =
    annotationOf(application, 'argocd.argoproj.io/compare-options')?.includes('ServerSideDiff=true') ||
    settings.get('argocd-cmd-params-cm', 'controller.diff.server.side');
  if (diffsOnServer || ignored.some((text) => text.includes(DROPPED_FIELD))) return [];
  const isCertain = since(version, 300) && !syncsWith(application, SERVER_SIDE);
  const target = refOf(application);
  const reason: Reason = {
    type: 'health',
    target,
    manifests: [child.manifest],
    origin: originOf(crd, 'spec', DROPPED_FIELD),
    purpose: 'drift',
    doubt:
      doubt ??
      (isCertain
        ? undefined
        : 'before Argo CD 3.0, or with a server-side apply, that field may not count as a difference'),
    refusal: {
      label: 'the API server drops this, so the CRD never matches',
      cause: `${describe(target)} stays OutOfSync, and the wait demands Synced.`,
      help: `list /spec/${DROPPED_FIELD} of CustomResourceDefinition under spec.ignoreDifferences of ${describe(target)}`,
    },
  };
  return [{ fact: NEVER, role: 'wait', reason }];
}

/** These stay Progressing without limit. A Deployment turns Degraded after its deadline. */
const hasNoDeadline = ({ object }: Manifest): boolean => runsPods(object) && object.kind !== 'Deployment';

/** Since 3.4, a sync of several waves fails only when the other objects of the failed wave have stopped Progressing. */
export function markHeldUpWrites(
  { cluster, version }: ArgoContext,
  { waves }: ApplicationNode,
  writes: readonly StepDraft[],
): void {
  const waiters = writes.flatMap(({ applies }) => applies.filter(hasNoDeadline));
  if (waves.length < 2 || waiters.length === 0 || since(version, 304) === false) return;
  cluster.later.push((inventory) => {
    const writeOf = new Map(writes.map((step) => [step.applies[0], step]));
    for (const waiter of waiters) {
      for (const reference of podReferences(waiter.object).filter(({ optional }) => !optional)) {
        const [made, other] = inventory.find(referenceIn(namespaceOf(waiter.object), reference));
        // A controller makes a Secret for its own resource, which is then the object that can fail.
        const write = made && !other && made.step.subject && writeOf.get(made.step.subject);
        if (write) write.heldUpBy = waiter;
      }
    }
  });
}
