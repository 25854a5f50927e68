// What an AppProject forbids. Every attempt is refused, before anything is applied.

import { groupBy } from '../../base/collections.ts';
import { matchesGlob } from '../../base/glob.ts';
import { groupOf, type KubeObject, type Manifest, namespaceOf, originOf, refOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Inventory } from '../../model/inventory.ts';
import type { Defect, Unit } from '../../model/types.ts';
import { withoutCredentials } from '../../render/remote/url.ts';
import { commandsApplying } from '../../render/shell/commands.ts';
import { type Json, listAt, textAt, textsAt } from '../../repo/json.ts';
import { type Forbidden, forbiddenDefect } from '../../rules/project-forbids.ts';
import { destinationNamespaceOf, projectOf, sourcesOf } from './api.ts';
import type { ArgoContext } from './context.ts';
import { type Destination, destinationOf, IN_CLUSTER, renamerOfOwnCluster, secretField } from './destinations.ts';
import { projectAsApplied } from './installation.ts';
import type { ApplicationNode } from './load.ts';
import { createdNamespaceOf } from './sync-steps.ts';

export function projectDefects(
  context: ArgoContext,
  node: ApplicationNode,
  unit: Unit,
  inventory: Inventory,
): Defect[] {
  const name = projectOf(node.manifest.object);
  const found = context.projects.get(name);
  if (!found) return [];
  const project = found.manifest;
  const doubt =
    (name === 'default' && !found.isGiven
      ? 'the project default permits everything until this copy of it is applied'
      : undefined) ??
    (holdsPlaceholder(project.object) ? 'the project holds a placeholder, which may be filled in first' : undefined) ??
    (context.settings.get('argocd-cm', 'globalProjects') && 'a global project may permit it');
  const refusalsBy = ({ object }: Manifest): Forbidden[] => {
    const applied = projectAsApplied(object);
    const ofSpec = [...specRefusals(context, node, applied)];
    return ofSpec.length > 0 ? ofSpec : objectRefusals(context, node, applied, inventory);
  };
  // Whichever copy is applied last holds, so only what all of them refuse is certain.
  const doubtFromCopies = ({ type, name }: Forbidden): string | undefined => {
    const lenient = [...found.copies, ...copiesAppliedByHand(context, project)].find(
      (copy) => !refusalsBy(copy).some((each) => each.type === type && each.name === name),
    );
    return lenient && `${lenient.origin.file.path} declares the project too, and may be the copy that holds`;
  };
  return refusalsBy(project).map((each) =>
    forbiddenDefect(unit, project, { ...each, doubt: each.doubt ?? doubt ?? doubtFromCopies(each) }),
  );
}

function copiesAppliedByHand({ workspace }: ArgoContext, { object, origin }: Manifest): Manifest[] {
  if (workspace.config.cluster?.length) return [];
  return workspace.survey
    .manifests('argoproj.io', 'AppProject')
    .filter((copy) => copy.object.metadata.name === object.metadata.name && copy.origin.file !== origin.file)
    .filter((copy) => commandsApplying(workspace, copy.origin.file.path).length > 0);
}

function holdsPlaceholder(project: KubeObject): boolean {
  const lists = ['sourceRepos', 'destinations'].map((field) => listAt(project, 'spec', field));
  return isOpaque(lists) || /\$\{|\{\{|<[\w-]+>/.test(JSON.stringify(lists));
}

/** An address does not tell the name of Argo CD's own cluster, where that has been given another. */
function destinationToPermit({ clusters, workspace }: ArgoContext, application: KubeObject): Destination {
  const destination = destinationOf(application, clusters);
  if (destination !== IN_CLUSTER || textAt(application, 'spec', 'destination', 'name')) return destination;
  const isRenamed = clusters.some(({ isAlias }) => isAlias) || renamerOfOwnCluster(workspace);
  return isRenamed ? { server: destination.server } : destination;
}

function* specRefusals(context: ArgoContext, { manifest }: ApplicationNode, project: KubeObject): Generator<Forbidden> {
  const { name } = project.metadata;
  const scoped = context.repositories.filter(({ object }) => secretField(object, 'project') === name);
  const patterns = [
    ...textsAt(project, 'spec', 'sourceRepos'),
    ...scoped.map(({ object }) => secretField(object, 'url')?.trim() ?? '*'),
  ];
  for (const { fields, at } of sourcesOf(manifest)) {
    const url = textAt(fields, 'repoURL') ?? '';
    if (permitsRepository(patterns, url)) continue;
    const shown = withoutCredentials(url);
    const clusterError = `application repo ${shown} is not permitted in project '${name}'`;
    yield { type: 'repository', name: shown, field: 'sourceRepos', origin: at('repoURL'), clusterError };
  }
  const destination = destinationToPermit(context, manifest.object);
  const namespace = destinationNamespaceOf(manifest.object) ?? '';
  if (permitsDestination(project, destination, namespace)) return;
  const written = textAt(manifest.object, 'spec', 'destination', 'name') ?? destination.server;
  yield {
    type: 'destination',
    name: namespace,
    field: 'destinations',
    origin: originOf(manifest, 'spec', 'destination', 'namespace'),
    clusterError: `application destination server '${written}' and namespace '${namespace}' do not match any of the allowed destinations in project '${name}'`,
  };
}

function objectRefusals(
  context: ArgoContext,
  node: ApplicationNode,
  project: KubeObject,
  inventory: Inventory,
): Forbidden[] {
  const destination = destinationToPermit(context, node.manifest.object);
  const created = createdNamespaceOf(node);
  // CreateNamespace adds a task only while the namespace is missing.
  const creates =
    created &&
    inventory.find(refOf(created.object)).length === 1 &&
    !context.cluster.preinstalled.namespaces.includes(created.object.metadata.name);
  const doubt = node.output.anyDoubt;
  const { name } = project.metadata;
  const refusals = [...(creates ? [created] : []), ...node.manifests].flatMap((manifest): Forbidden[] => {
    const { object } = manifest;
    const scope = inventory.scopeOf(object);
    if (!scope) return [];
    const field = listThatRefuses(project, object, scope === 'Cluster' ? 'clusterResource' : 'namespaceResource');
    const common = { objects: [inventory.refOf(manifest)], doubt };
    if (field) {
      const clusterError = `resource ${groupOf(object.apiVersion)}:${object.kind} is not permitted in project ${name}`;
      return [{ ...common, type: 'kind', name: object.kind, field, origin: originOf(manifest, 'kind'), clusterError }];
    }
    const namespace = namespaceOf(object);
    if (scope === 'Cluster' || !namespace || permitsDestination(project, destination, namespace)) return [];
    const clusterError = `namespace ${namespace} is not permitted in project '${name}'`;
    const origin = originOf(manifest, 'metadata', 'namespace');
    return [{ ...common, type: 'namespace', name: namespace, field: 'destinations', origin, clusterError }];
  });
  return [...groupBy(refusals, (each) => `${each.type} ${each.name}`).values()].flatMap((group) =>
    group.slice(0, 1).map((first) => ({ ...first, objects: group.flatMap(({ objects = [] }) => objects) })),
  );
}

/** The name of the project's list that forbids this object's kind. */
function listThatRefuses(
  project: KubeObject,
  object: KubeObject,
  prefix: 'clusterResource' | 'namespaceResource',
): string | undefined {
  const fits = (entry: Json): boolean =>
    matchesGlob(textAt(entry, 'group') ?? '', groupOf(object.apiVersion)) &&
    matchesGlob(textAt(entry, 'kind') ?? '', object.kind) &&
    matchesGlob(textAt(entry, 'name') || '*', object.metadata.name);
  const allowed = listAt(project, 'spec', `${prefix}Whitelist`);
  if ((prefix === 'clusterResource' || allowed.length > 0) && !allowed.some(fits)) return `${prefix}Whitelist`;
  return listAt(project, 'spec', `${prefix}Blacklist`).some(fits) ? `${prefix}Blacklist` : undefined;
}

const isDenial = (pattern: string): boolean => pattern.startsWith('!');

/** A pattern that starts with `!` lets pass what it does not match. */
function passes(pattern: string, text: string, inSegments = false): boolean {
  return (
    pattern === '*' || matchesGlob(pattern.replace(/^!/, ''), text, inSegments ? 'path' : 'text') !== isDenial(pattern)
  );
}

/** Unlike our own comparison of URLs, Argo CD's keeps the scheme and the user. */
function permitsRepository(patterns: readonly string[], url: string): boolean {
  const normal = (text: string): string =>
    text
      .trim()
      .toLowerCase()
      .replace(/^(!?)ssh:\/\//, '$1')
      .replace(/^([^/:]+@[^/:]+):/, '$1/')
      .replace(/\.git$/, '');
  const fits = (pattern: string): boolean => passes(normal(pattern), normal(url), true);
  return patterns.some(fits) && patterns.filter(isDenial).every(fits);
}

/** Of a cluster whose Secret we have not seen, the unknown name or address may match. */
function permitsDestination(project: KubeObject, destination: Destination, namespace: string): boolean {
  const verdicts = listAt(project, 'spec', 'destinations').map((entry) => {
    const fits = (field: 'name' | 'server'): boolean => {
      const [pattern, value] = [textAt(entry, field), destination[field]];
      return !!pattern && (value === undefined || passes(pattern, value));
    };
    const denies = (field: string): boolean => isDenial(textAt(entry, field) ?? '');
    const inNamespace = passes(textAt(entry, 'namespace') ?? '', namespace);
    if ((fits('server') || fits('name')) && inNamespace) return 'permits';
    const refuses =
      (denies('name') && !fits('name')) ||
      (denies('server') && !fits('server') && inNamespace) ||
      (denies('namespace') && !inNamespace && fits('server'));
    return refuses ? 'refuses' : undefined;
  });
  return verdicts.includes('permits') && !verdicts.includes('refuses');
}
