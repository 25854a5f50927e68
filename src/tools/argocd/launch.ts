// How a person installs Argo CD, and gives it its roots.

import type { ClusterModel } from '../../model/cluster.ts';
import { commandLine } from '../../render/placeholders.ts';
import { kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { launchOfManifests, namespaceCommand } from '../launch.ts';
import type { Launch } from '../tool.ts';
import { sourcesOf, USUAL_NAMESPACE } from './api.ts';
import { isAssumed } from './assumed.ts';
import { releaseNameOf } from './environments.ts';
import type { SeedPaths } from './seed.ts';
import { readEntry, surveySeed } from './seed.ts';
import { variantAt } from './variants.ts';

const UPSTREAM = 'https://raw.githubusercontent.com/argoproj/argo-cd';

export function argoLaunch(workspace: Workspace, root: SeedPaths, model: ClusterModel): Launch[] {
  const assumed = model.units.flatMap(({ manifest }) => (manifest && isAssumed(manifest) ? sourcesOf(manifest) : []));
  if (assumed.length > 0) {
    const folders = assumed.map(({ fields }) => fields.path).join(', ');
    const title = `Create the Applications, which are kept outside this repository, for ${folders}`;
    return [installOf(model, USUAL_NAMESPACE, model.entry), { title }];
  }
  const { namespace } = surveySeed(workspace, root);
  const paths = [...root.paths, ...(root.shared ?? []), ...(root.strays ?? [])];
  const [, variant] = model.entry.split('#');
  return [
    installOf(model, namespace, paths[0] ?? '.'),
    ...paths.map((path) => rootLaunch(workspace, path, namespace, variant)),
  ];
}

/** An Argo CD that manages itself is installed as its Application has it, with the settings that the builds need. */
function installOf({ units }: ClusterModel, namespace: string, entry: string): Launch {
  const own = units.find(
    ({ ref, manifests }) => ref && manifests.some(({ object }) => object.metadata.name === 'applications.argoproj.io'),
  );
  const apply = 'kubectl apply --server-side --force-conflicts';
  const install = own?.ref
    ? `${commandLine('coldstart render', `--unit=${own.ref.kind}/${own.ref.name}`, '--', entry)} | coldstart apply -f -`
    : `${commandLine(apply, `--namespace=${namespace}`)} -f '${UPSTREAM}/<version>/manifests/install.yaml'`;
  return {
    title: 'Install Argo CD',
    command: `${namespaceCommand(namespace)} &&\n  ${install}`,
    check: 'kubectl wait --for=condition=Established crd/applications.argoproj.io',
    origin: own?.origin,
    installsEngine: true,
  };
}

function rootLaunch(workspace: Workspace, path: string, home: string, variant?: string): Launch {
  const { manifests } = readEntry(workspace, path, variant);
  // kubectl refuses an object whose namespace differs from the flag's.
  const namespace = manifests.every(({ object }) => (object.metadata.namespace ?? home) === home) ? home : undefined;
  const plain = launchOfManifests(workspace.tree, path, { program: 'kubectl apply', namespace });
  const check = commandLine('kubectl get applications.argoproj.io,applicationsets.argoproj.io', `--namespace=${home}`);
  if (path.endsWith('.jsonnet')) return { ...plain, command: undefined, check };
  const root = kustomizationIn(workspace.tree, path) ? undefined : variantAt(workspace, path, variant);
  if (!root) return { ...plain, check };
  const values = root.values.map((file) => `--values=${file.path}`);
  const template = commandLine(
    'helm template --dependency-update',
    `--namespace=${home}`,
    ...values,
    root.selector && `--set-string=${root.selector}=${root.variant}`,
    '--',
    releaseNameOf(root.chart),
    `./${root.chart}`,
  );
  return {
    ...plain,
    command: `${template} | ${commandLine('kubectl apply -f -', namespace && `--namespace=${namespace}`)}`,
    check,
  };
}
