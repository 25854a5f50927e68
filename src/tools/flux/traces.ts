// How the work of Flux and Flux Operator shows on a running cluster.

import { FLUX_GROUPS } from '../../catalog/engines.ts';
import { conditionIn } from '../../kube/conditions.ts';
import { isCrd } from '../../kube/crd.ts';
import { managersOf } from '../../kube/managed-fields.ts';
import type { KubeObject, ObjectRef, ObjectType } from '../../kube/object.ts';
import { groupOf, namespaceOf } from '../../kube/object.ts';
import type { FieldPath } from '../../repo/json.ts';
import { textAt } from '../../repo/json.ts';
import { releaseRef } from '../helm/install/command-line.ts';
import type { Traces } from '../traces.ts';
import {
  fluxKindOf,
  HELM_RELEASE,
  INSTANCE,
  isA,
  KUSTOMIZATION,
  RESOURCE_SET,
  SOURCE_API,
  SOURCE_SECRET_FIELDS,
} from './api.ts';
import { isPartOfFlux, labelledOwnerOf } from './markers.ts';
import { releaseNameOf, releaseNamespaceOf } from './release.ts';
import { inventoryOf } from './status.ts';

/**
 * The prefix of the labels `name` and `namespace` that each kind of unit puts on its objects, and who writes them. For
 * Flux Operator, see fluxinstance_controller.go and resourceset_controller.go in
 * https://github.com/controlplaneio-fluxcd/flux-operator/tree/main/internal/controller
 */
const MARKS: readonly (readonly [prefix: string, type: ObjectType, manager: string])[] = [
  ['kustomize.toolkit.fluxcd.io', KUSTOMIZATION, 'kustomize-controller'],
  ['resourceset.fluxcd.controlplane.io', RESOURCE_SET, 'flux-operator'],
  ['fluxcd.controlplane.io', INSTANCE, 'flux-operator'],
];
/** Helm does not mark what it applies from a chart's crds/ folder, but helm-controller does. */
const CRD_MARK = ['helm.toolkit.fluxcd.io', HELM_RELEASE, 'helm-controller'] as const;

const KEY_FIELDS: readonly FieldPath[] = [
  ['decryption', 'secretRef', 'name'],
  ['sync', 'pullSecret'],
  ['distribution', 'imagePullSecret'],
  ['distribution', 'artifactPullSecret'],
];
const SOURCE_KEY_FIELDS = SOURCE_SECRET_FIELDS.map((field) => [field, 'name']);

export const fluxTraces: Traces = {
  controllers: /^(kustomize-controller|helm-controller|flux-operator)$/,
  creators: /^flux(-operator-ctl)?$/,
  editors: /^flux(-operator-ctl)?$/,
  groups: FLUX_GROUPS,
  markOf(object, managers) {
    for (const [prefix, type, manager] of isCrd(object) ? [...MARKS, CRD_MARK] : MARKS) {
      const owner = labelledOwnerOf(object, prefix, type);
      if (owner && (managers.length === 0 || managers.includes(manager))) return owner;
    }
    return undefined;
  },
  contentsOf(unit) {
    if (isA(HELM_RELEASE, unit)) return { refs: [releaseIn(unit)], isComplete: false };
    if (!MARKS.some(([, type]) => isA(type, unit))) return undefined;
    return {
      refs: inventoryOf(unit),
      isComplete: !!conditionIn(unit, 'Ready', 'True'),
      path: isA(KUSTOMIZATION, unit) ? (textAt(unit, 'spec', 'path') ?? '.') : undefined,
    };
  },
  keysOf: (object) =>
    (groupOf(object.apiVersion) === groupOf(SOURCE_API) ? SOURCE_KEY_FIELDS : fluxKindOf(object) ? KEY_FIELDS : [])
      .flatMap((path) => textAt(object.spec, ...path) ?? [])
      .map((name) => ({ apiVersion: 'v1', kind: 'Secret', namespace: namespaceOf(object), name })),
  isOwn: (object) =>
    isPartOfFlux(object) ||
    isChartOfRelease(object) ||
    isOperatorsOwn(object) ||
    (isCrd(object) && object.metadata.name.endsWith('.toolkit.fluxcd.io')),
  releaseOf: ({ manifest }) =>
    manifest && isA(HELM_RELEASE, manifest.object) ? releaseIn(manifest.object) : undefined,
};

function releaseIn(object: KubeObject): ObjectRef {
  return releaseRef(releaseNamespaceOf(object), releaseNameOf(object));
}

/** helm-controller makes a HelmChart for a release, and gives it no owner. */
function isChartOfRelease(object: KubeObject): boolean {
  return object.kind === 'HelmChart' && managersOf(object).includes('helm-controller');
}

/** Flux Operator writes these for itself, with no owner: see its fluxreport_controller.go and entitlement_controller.go. */
function isOperatorsOwn({ kind, metadata }: KubeObject): boolean {
  return kind === 'FluxReport' || (kind === 'Secret' && metadata.name === 'flux-operator-entitlement');
}
