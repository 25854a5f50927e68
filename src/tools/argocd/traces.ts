// How the work of Argo CD shows on a running cluster.

import { isCrd } from '../../kube/crd.ts';
import { annotationOf, labelOf, namespaceOf, namespaceRef, refOf } from '../../kube/object.ts';
import { podReferences } from '../../kube/pod.ts';
import { textAt, valueAt } from '../../repo/json.ts';
import type { Traces } from '../traces.ts';
import { API_VERSION, isApplication, isProject, namespaceCreatedBy } from './api.ts';
import { deploysInCluster, secretTypeOf } from './destinations.ts';
import { refOfEntry, resourcesOf } from './live.ts';

const CONTROLLERS = /^argocd-(application-)?controller$/;
/** Users label their own Secrets and ConfigMaps as a part of Argo CD too, so those are told by their names. */
const OWN_SETTINGS =
  /^argocd-(secret|redis(-ha-.*)?|initial-admin-secret|notifications-secret|((cmd-params|gpg-keys|notifications|rbac|ssh-known-hosts|tls-certs)-)?cm)$/;

export const argocdTraces: Traces = {
  controllers: CONTROLLERS,
  // The web page and the command line write through the server.
  creators: /^argocd(-server)?$/,
  editors: /^argocd(-server)?$/,
  groups: /^argoproj\.io$/,
  markOf(object, managers) {
    if (managers.length > 0 && !managers.some((manager) => CONTROLLERS.test(manager))) return undefined;
    const [tracker, type, place] = annotationOf(object, 'argocd.argoproj.io/tracking-id')?.split(/:(.*?):(.*)/) ?? [];
    const isSelf = type?.endsWith(`/${object.kind}`) && place?.endsWith(`/${object.metadata.name}`);
    // Before 3.0 the default mark is a label that charts set too.
    const label = managers.length > 0 ? labelOf(object, 'app.kubernetes.io/instance') : undefined;
    const [name, namespace] = (isSelf ? tracker : tracker ? undefined : label)?.split('_').reverse() ?? [];
    return name ? { apiVersion: API_VERSION, kind: 'Application', namespace, name } : undefined;
  },
  contentsOf(unit) {
    if (!isApplication(unit)) return undefined;
    const isLocal = deploysInCluster(unit);
    const created = namespaceCreatedBy(unit);
    const refs = resourcesOf(unit)
      .filter((resource) => valueAt(resource, 'requiresPruning') !== true)
      .map(refOfEntry);
    return {
      refs: isLocal ? [...refs, ...(created ? [namespaceRef(created)] : [])] : [],
      isComplete: isLocal && /^(Synced|OutOfSync)$/.test(textAt(unit, 'status', 'sync', 'status') ?? ''),
      path: textAt(unit, 'spec', 'source', 'path'),
    };
  },
  keysOf(object) {
    if (object.kind === 'Secret') return /^repo/.test(secretTypeOf(object) ?? '') ? [refOf(object)] : [];
    // A plugin that decrypts has its key mounted here.
    const isRenderer = object.kind === 'Deployment' && /argo-?cd-repo-server$/.test(object.metadata.name);
    return (isRenderer ? podReferences(object) : [])
      .filter(({ kind }) => kind === 'Secret')
      .map(({ apiVersion, kind, name }) => ({ apiVersion, kind, namespace: namespaceOf(object), name }));
  },
  isOwn(object) {
    const { kind, metadata } = object;
    if (kind === 'Secret' || kind === 'ConfigMap') return OWN_SETTINGS.test(metadata.name);
    if (isProject(object)) return metadata.name === 'default';
    if (isCrd(object)) return /^app(lications|licationsets|projects)\.argoproj\.io$/.test(metadata.name);
    const isPart = labelOf(object, 'app.kubernetes.io/part-of') === 'argocd' || /Policy$|Set$/.test(kind);
    return isPart && metadata.name.startsWith('argocd-') && !kind.startsWith('App');
  },
};
