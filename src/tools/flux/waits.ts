// What Flux's appliers wait for before they start, and after they have applied.

import { isBuiltInGroup } from '../../kube/built-in.ts';
import { groupOf, keyOfManifest, type Manifest, type ObjectRef, originOf, refOf } from '../../kube/object.ts';
import { runsPods } from '../../kube/pod.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import { exists, NEVER, ready, reconciled } from '../../model/facts.ts';
import { awaitsHealth, inherently, needsObject } from '../../model/links.ts';
import type { Link, Unit } from '../../model/types.ts';
import type { Workspace } from '../../render/workspace.ts';
import { listAt, textAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { crossNamespaceDefect } from '../../rules/missing-dependency.ts';
import {
  dependenciesIn,
  GENERATOR,
  HELM_RELEASE,
  isA,
  isOfFlux,
  isSuspended,
  RESOURCE_SET,
  secretRefAt,
} from './api.ts';
import type { Installation } from './installation.ts';
import type { Loaded } from './load.ts';
import { meaningOf, unknownStatusFieldIn } from './ready-expression.ts';
import { settingsIn } from './settings.ts';

export interface FluxContext extends Loaded {
  readonly workspace: Workspace;
  readonly cluster: ClusterBuilder;
  readonly flux: Installation;
  readonly declaredRoot: boolean;
}

/** A Kustomization or HelmRelease exists, and its `dependsOn` is met. */
export function startLinks({ workspace, known }: FluxContext, manifest: Manifest): Link[] {
  const { object } = manifest;
  const dependencies = dependenciesIn(object).flatMap(({ target, readyExpr: expression }, index): Link[] => {
    if (!target.name) return [];
    const meaning = expression ? meaningOf(workspace.pending, expression, object, known.get(target)?.object) : 'ready';
    const origin = originOf(manifest, 'spec', 'dependsOn', index, meaning === 'never' ? 'readyExpr' : 'name');
    const reason = { type: 'dependency', target, manifests: [], origin } as const;
    if (meaning === 'never') {
      const field = unknownStatusFieldIn(expression ?? '');
      const clusterError = field
        ? `failed to evaluate the CEL expression '${expression}': no such key: ${field}`
        : `dependency '${target.namespace}/${target.name}' is not ready according to readyExpr eval`;
      return [{ fact: NEVER, role: 'wait', reason: { ...reason, purpose: 'readyExpr', clusterError } }];
    }
    return [{ fact: meaning === 'ready' ? ready(target) : exists(target), role: 'wait', category: 'unit', reason }];
  });
  return [inherently(exists(refOf(object))), ...dependencies];
}

/** A source has its artifact once it exists and has its credentials. Waiting for that is no failed attempt. */
export function sourceLinks({ known, sources }: FluxContext, ref: ObjectRef, origin: Origin): Link[] {
  return sources.inputsOf(ref).flatMap((target): Link[] => {
    const source = known.get(target);
    const reason = { type: 'source', target, manifests: [], origin } as const;
    const awaited: Link = { fact: exists(target), role: 'wait', category: 'unit', reason };
    if (!source) return [awaited];
    // A source that is created suspended never gets an artifact. An OCI HelmRepository needs none.
    if (
      isSuspended(source.object) &&
      textAt(source.object, 'spec', 'type') !== 'oci' &&
      !isA(GENERATOR, source.object)
    ) {
      const suspension = { ...reason, origin: originOf(source, 'spec', 'suspend'), purpose: 'suspended' };
      return [{ fact: NEVER, role: 'wait', reason: suspension }];
    }
    const credentials = secretLink(source, 'source credentials', 'spec', 'secretRef').map(
      (link): Link => ({ ...link, role: 'wait', reason: link.reason && { ...link.reason, manifests: [source] } }),
    );
    return [awaited, ...credentials];
  });
}

/** Needs a key or credential. If the repository could only apply it too late, a person is taken to create it. */
export function secretLink(manifest: Manifest, purpose: string, ...path: string[]): Link[] {
  return secretRefAt(manifest.object, ...path).map((target) => ({
    ...needsObject(target, { manifests: [], origin: originOf(manifest, ...path, 'name'), purpose }),
    byHand: 'circular',
  }));
}

export function settingsLinks(manifest: Manifest, purpose: string, list: readonly string[]): Link[] {
  return settingsIn(manifest.object, list)
    .filter(({ optional }) => !optional)
    .map(({ target, path }) => needsObject(target, { manifests: [], origin: originOf(manifest, ...path), purpose }));
}

/** How `owner` waits for one object to be ready. */
export function healthLink(
  { known }: FluxContext,
  owner: Manifest,
  target: ObjectRef,
  origin: Origin,
  manifests: Manifest[] = [],
): Link {
  const hasExpression = listAt(owner.object, 'spec', 'healthCheckExprs').some(
    (entry) =>
      groupOf(textAt(entry, 'apiVersion') ?? '') === groupOf(target.apiVersion) &&
      (textAt(entry, 'kind') || target.kind) === target.kind,
  );
  const isFlux = isOfFlux(target);
  const release = isA(HELM_RELEASE, target) ? known.get(target) : undefined;
  // A suspended release, and a ResourceSet that has no status yet, both read as ready.
  const readyAtOnce = (release && isSuspended(release.object)) || (isA(RESOURCE_SET, target) && !hasExpression);
  const fact = readyAtOnce ? exists(target) : hasExpression && !isFlux ? reconciled(target) : ready(target);
  const link = awaitsHealth(target, { manifests, origin }, fact);
  return isFlux ? { ...link, category: 'unit' } : link;
}

/** Any other object is ready the moment it exists. */
export const mayBeUnready = ({ object }: Manifest): boolean =>
  !isBuiltInGroup(object.apiVersion) || runsPods(object) || object.kind === 'PersistentVolumeClaim';

/** Waits for those of the applied objects that may be unready. */
export function waitLinks(context: FluxContext, owner: Manifest, applied: readonly Manifest[], origin: Origin): Link[] {
  return applied
    .filter(mayBeUnready)
    .filter((each) => keyOfManifest(each) !== keyOfManifest(owner))
    .map((manifest) => healthLink(context, owner, refOf(manifest.object), origin, [manifest]));
}

export function refuseCrossNamespace(context: FluxContext, unit: Unit, source: ObjectRef, origin: Origin): void {
  const flag = 'no-cross-namespace-refs';
  if (source.namespace === unit.ref?.namespace || !context.flux.flags.isOn(flag)) return;
  const clusterError = `can't access '${source.kind}/${source.namespace}/${source.name}', cross-namespace references have been blocked`;
  context.cluster.defects.push({ ...crossNamespaceDefect(unit, source, origin, flag), clusterError });
}
