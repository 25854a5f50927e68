// What an Application waits for before its first sync.

import { posix } from 'node:path';
import { remember } from '../../base/collections.ts';
import type { Manifest } from '../../kube/object.ts';
import { originOf, refOf } from '../../kube/object.ts';
import { exists, milestone } from '../../model/facts.ts';
import { inherently, needsObject } from '../../model/links.ts';
import type { Link } from '../../model/types.ts';
import { commandsLike } from '../../render/shell/commands.ts';
import { filesMentioning, mayHoldCommands } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt } from '../../repo/json.ts';
import { isYamlOrJson } from '../../repo/tree.ts';
import { isAutomated, isProject, projectOf, projectRef } from './api.ts';
import type { ArgoContext } from './context.ts';
import { destinationOf, labelOfDestination } from './destinations.ts';
import { type Deployer, filesOf } from './load.ts';
import { registrationProcedure, syncProcedure } from './procedures.ts';
import { rolloutStepOf, rollsOut } from './rollout.ts';
import { rolloutReached } from './set-steps.ts';
import type { ArgoUnit } from './unit.ts';
import { objectsIn } from './written.ts';

export function syncerOf(context: ArgoContext, node: Deployer): ArgoUnit['syncedBy'] {
  if (rollsOut(context, node.parent)) return rolloutStepOf(node) < 0 ? 'person' : 'rollout';
  return node.type === 'set' || isAutomated(node.manifest.object) ? 'automation' : 'person';
}

export function startLinks(context: ArgoContext, node: Deployer, { syncedBy }: ArgoUnit): Link[] {
  const { parent, manifest } = node;
  const links = parent ? [inherently(exists(refOf(manifest.object)))] : [...context.cluster.start];
  if (parent && syncedBy === 'rollout') links.push(inherently(rolloutReached(parent, rolloutStepOf(node))));
  if (node.type === 'set' || !context.isJudged(node)) return links;
  return [
    ...links,
    ...projectLinks(context, node),
    ...registrationLinks(context, node),
    ...(syncedBy === 'person' ? [manualSync(node)] : []),
  ];
}

function manualSync({ manifest, key }: Deployer): Link {
  const reason = {
    manifests: [],
    origin: originOf(manifest, 'spec', 'syncPolicy'),
    purpose: 'a manual sync',
    procedure: syncProcedure(refOf(manifest.object)),
  };
  return {
    ...needsObject(refOf(manifest.object), reason),
    fact: milestone(`synced-by-hand ${key}`),
    role: 'wait',
    byHand: 'absent',
  };
}

/** Without its project an Application does not start, and spends no retry. */
function projectLinks(context: ArgoContext, { manifest }: Deployer): Link[] {
  const name = projectOf(manifest.object);
  const project = context.projects.get(name);
  if (name === 'default' || project?.isGiven || (project && !context.isHub)) return [];
  const link = needsObject(project ? refOf(project.manifest.object) : projectRef(name, context.namespace), {
    manifests: [],
    origin: originOf(manifest, 'spec', 'project'),
    purpose: 'project',
    clusterError: `Application referencing project ${name} which does not exist`,
  });
  const isByHand = project ? isInstalledFirst(context, project.manifest) : isAppliedByHand(context, name);
  const when = project ? 'circular' : 'absent';
  return [{ ...link, role: 'wait', category: 'unit', byHand: isByHand ? when : undefined }];
}

const installedFirst = new WeakMap<Manifest, boolean>();
/** Helm's command, Terraform's resource, or Ansible's module. */
const HELM_INSTALL = /^[^#\n]*(\bhelm (install|upgrade)\b|"helm_release"|\bchart_ref:)/m;

/** A chart makes the project from values that a script, a playbook or Terraform also hands to Helm. */
function isInstalledFirst({ workspace, nodes }: ArgoContext, project: Manifest): boolean {
  return remember(installedFirst, project, () => {
    const maker = project.generated && [...nodes.values()].find(({ manifests }) => manifests.includes(project));
    const values = maker ? filesOf(maker).filter(({ path }) => /values/.test(path) && path.includes('/')) : [];
    const mayInstall = (path: string): boolean => mayHoldCommands(path) || path.endsWith('.tf');
    return values
      .filter(({ text }) => text.includes('sourceRepos'))
      .flatMap(({ path }) => filesMentioning(workspace, path.split('/').slice(-2).join('/'), mayInstall))
      .some(({ text }) => HELM_INSTALL.test(text));
  });
}

/** A project that is declared where no Application reads it is taken to be applied by hand. */
function isAppliedByHand({ workspace, nodes }: ArgoContext, name: string): boolean {
  const { survey } = workspace;
  const read = new Set([...nodes.values()].flatMap((node) => filesOf(node).map(({ path }) => posix.dirname(path))));
  const written = [
    ...survey.manifests('argoproj.io', 'AppProject', isYamlOrJson),
    ...survey.mentioning('sourceRepos', isYamlOrJson).flatMap(objectsIn),
  ];
  const isApart = ({ object, origin: { file } }: Manifest): boolean => {
    if (!isProject(object) || object.metadata.name !== name) return false;
    return !survey.isLeftOut(file.path) && !read.has(posix.dirname(file.path));
  };
  return written.some(isApart) || isCreatedByProgram(workspace, name);
}

/** Terraform's provider and Argo CD's own command make a project with no manifest. */
function isCreatedByProgram(workspace: Workspace, name: string): boolean {
  return [
    ...workspace.survey.mentioning('"argocd_project"', (path) => path.endsWith('.tf')),
    ...commandsLike(workspace, 'argocd proj create', mayHoldCommands).map(({ file }) => file),
  ].some(({ text }) => text.split(/[^\w.-]+/).includes(name));
}

/** Another cluster has to be registered, which is often done outside the repository. */
function registrationLinks({ clusters, namespace }: ArgoContext, { manifest }: Deployer): Link[] {
  const destination = destinationOf(manifest.object, clusters);
  const name = labelOfDestination(destination);
  if (name === undefined || destination.secret) return [];
  const field = textAt(manifest.object, 'spec', 'destination', 'server') ? 'server' : 'name';
  const reason = {
    manifests: [],
    origin: originOf(manifest, 'spec', 'destination', field),
    purpose: 'registers its destination cluster',
    procedure: registrationProcedure(
      name,
      namespace,
      field === 'server' ? textAt(manifest.object, 'spec', 'destination', field) : undefined,
    ),
  };
  return [{ ...needsObject({ apiVersion: 'v1', kind: 'Secret', namespace, name }, reason), role: 'wait' }];
}
