// How a person starts Flux on a repository. `flux bootstrap` is not advised, because it pushes commits.

import { posix } from 'node:path';
import type { Manifest } from '../../kube/object.ts';
import { commandLine, shellQuoted } from '../../render/placeholders.ts';
import { textAt, valueAt } from '../../repo/json.ts';
import type { FileTree } from '../../repo/tree.ts';
import { joinPath } from '../../repo/tree.ts';
import type { Launch } from '../tool.ts';
import type { FluxRoot } from './roots.ts';

const OPERATOR_CHARTS = 'oci://ghcr.io/controlplaneio-fluxcd/charts';
const KUSTOMIZATIONS = 'kustomizations.kustomize.toolkit.fluxcd.io';

export function fluxLaunch(tree: FileTree, root: FluxRoot): Launch[] {
  const { name, namespace = 'flux-system' } = root.kustomization.object.metadata;
  const { origin } = root.kustomization;
  const inNamespace = `--namespace=${namespace}`;
  const install = root.instance ? operatorInstall(inNamespace) : plainInstall(tree, root, inNamespace);
  return [
    { ...install, installsEngine: true },
    // Flux applies its own sync file, so a path that is corrected only on the cluster would not last.
    ...(root.stalePath ? [{ title: `Set spec.path to ./${root.path} in the sync file, and push that`, origin }] : []),
    {
      title: `Point Flux at ${root.path}`,
      command: root.instance ? instanceCommand(root.instance, inNamespace) : syncCommand(root, inNamespace),
      check: commandLine('kubectl get', inNamespace, root.instance ? 'fluxinstances' : `${KUSTOMIZATIONS}/${name}`),
      origin: (root.instance ?? root.kustomization).origin,
    },
  ];
}

function operatorInstall(inNamespace: string): Launch {
  return {
    title: 'Install Flux Operator',
    command: commandLine(
      `helm upgrade --install flux-operator ${OPERATOR_CHARTS}/flux-operator --create-namespace --wait`,
      inNamespace,
    ),
    check: commandLine('helm status flux-operator', inNamespace),
  };
}

function plainInstall(tree: FileTree, { kustomization }: FluxRoot, inNamespace: string): Launch {
  const file = tree.file(joinPath(posix.dirname(kustomization.origin.file.path), 'gotk-components.yaml'));
  const apply =
    file &&
    `${commandLine('kubectl apply --server-side', `--filename=${file.path}`)} &&\n  kubectl wait --for=condition=Established crd --selector=app.kubernetes.io/part-of=flux`;
  return {
    title: 'Install Flux',
    command: apply ?? commandLine('flux install', inNamespace),
    check: commandLine('kubectl get deployment/source-controller', inNamespace),
    origin: file && { file },
  };
}

/** It is written as an object, as the values of a HelmRelease, or as a values file. */
function instanceCommand({ origin: { file, document } }: Manifest, inNamespace: string): string | undefined {
  const kind = textAt(document?.value, 'kind');
  const install = (name = 'flux-instance'): string =>
    `${commandLine('helm upgrade --install', inNamespace)} --values=- -- ${shellQuoted(name)} ${OPERATOR_CHARTS}/flux-instance`;
  if (kind === 'FluxInstance')
    return commandLine('kubectl apply --server-side', inNamespace, `--filename=${file.path}`);
  if (kind === 'HelmRelease')
    return `yq 'select(.kind == "HelmRelease").spec.values' < ${shellQuoted(file.path)} | ${install(textAt(document?.value, 'metadata', 'name'))}`;
  return valueAt(document?.value, 'instance') ? `${install()} < ${shellQuoted(file.path)}` : undefined;
}

function syncCommand({ source, kustomization, path }: FluxRoot, inNamespace: string): string {
  if (kustomization.generated)
    return [
      `flux create source git flux-system --url='<url>' --branch='<branch>'`,
      commandLine('flux create kustomization flux-system --source=flux-system', `--path=./${path}`),
    ].join(' &&\n  ');
  const files = new Set(
    [source, kustomization].flatMap(({ generated, origin }) => (generated ? [] : `--filename=${origin.file.path}`)),
  );
  return commandLine('kubectl apply --server-side', inNamespace, ...files);
}
