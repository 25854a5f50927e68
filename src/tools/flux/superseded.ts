// Roots that a move to another layout has left behind.

import { posix } from 'node:path';
import { keyOfManifest, type Manifest } from '../../kube/object.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt } from '../../repo/json.ts';
import { entryAt, isWithin } from '../../repo/tree.ts';
import { whySetAside } from '../candidates.ts';
import { meantFolder } from '../paths.ts';
import { isA, KUSTOMIZATION } from './api.ts';
import { replacementOf } from './by-hand.ts';
import { pathOf } from './checkout.ts';
import { holdersOf } from './holders.ts';
import { instancesOf } from './instances.ts';
import { appliersOf } from './reach.ts';
import { type FluxRoot, pathIn } from './roots.ts';
import { bootstrapperOf } from './starters.ts';

const fileOf = ({ origin }: Manifest): string => origin.file.path;

export function whySuperseded(workspace: Workspace, root: FluxRoot, roots: readonly FluxRoot[]): string | undefined {
  const { tree } = workspace;
  const others = roots.filter(
    (other) => other !== root && !other.passedOver && tree.list(other.path) && !whySetAside(tree, other.path),
  );
  const inner = others.find(
    (other) =>
      isWithin(other.path, root.path) &&
      holdersOf(workspace, other.path).has(root.path) &&
      keepsOwnInstance(workspace, other),
  );
  if (inner && !keepsOwnInstance(workspace, root))
    return `it holds ${inner.path}, whose FluxInstance takes the cluster over`;
  const replacement = replacementOf(workspace, root);
  const byHand = replacement && others.find(({ path }) => path === pathOf(replacement));
  if (byHand) return `the repository's commands start ${byHand.path} inside it, and none bootstraps it`;
  // An instance with a wrong path stops a bootstrap, and one of several clusters may be new or broken.
  if (root.instance || others.some((other) => lieAlike(root, other))) return undefined;
  const successors = others.filter((other) => !other.bootstrapped);
  if (successors.length === 0 || !isSpent(workspace, root)) return undefined;
  const successor = successors.find((other) => !isSpent(workspace, other));
  return successor && !(root.bootstrapped && bootstrapperOf(workspace, root.path))
    ? `nothing is left for it to apply, and ${successor.path} is in use`
    : undefined;
}

/** In the same top folder and at the same depth, as the clusters of one layout are. */
function lieAlike(one: FluxRoot, other: FluxRoot): boolean {
  const [ours, theirs] = [one.path.split('/'), other.path.split('/')];
  return ours.length === theirs.length && (ours.length === 1 || ours[0] === theirs[0]);
}

/** Its FluxInstance is among what it applies, so that one prevails over whatever started the cluster. */
function keepsOwnInstance(workspace: Workspace, { instance, path }: FluxRoot): boolean {
  const seen = new Set<string>();
  const isReached = (file: string): boolean => {
    if (seen.has(file)) return false;
    seen.add(file);
    return holdersOf(workspace, file).has(path) || appliersOf(workspace, file).map(fileOf).some(isReached);
  };
  const leadsHere = ({ object }: Manifest): boolean =>
    posix.normalize(`${textAt(object, 'spec', 'sync', 'path')}/`) === `${path}/`;
  // The values may be repeated for a bootstrap, or be a file that a generator beside them reads.
  const files = instance ? instancesOf(workspace).filter(leadsHere).map(fileOf) : [];
  return files.some((file) => isReached(file) || isReached(posix.dirname(file).replace(/\/helm$/, '')));
}

const SETTINGS = ['GitRepository', 'OCIRepository', 'HelmRepository', 'ConfigMap', 'Secret', 'Namespace'];

/** It has only Flux itself, sources, settings, and Kustomizations of folders that are gone. */
function isSpent({ tree, kustomize }: Workspace, root: FluxRoot): boolean {
  const isGone = (path: string, file: string): boolean => !entryAt(tree, path) && !meantFolder(tree, path, file);
  if (root.stalePath && isGone(pathIn(root.stalePath), fileOf(root.kustomization))) return true;
  if (!tree.list(root.path)) return !!root.bootstrapped && isGone(root.path, fileOf(root.kustomization));
  const sourceOf = ({ object }: Manifest): string | undefined => textAt(object, 'spec', 'sourceRef', 'name');
  const isIdle = (each: Manifest): boolean =>
    isA(KUSTOMIZATION, each.object)
      ? keyOfManifest(each) === keyOfManifest(root.kustomization) ||
        sourceOf(each) === 'flux-manifests' ||
        (root.prefix === '.' && sourceOf(each) === sourceOf(root.kustomization) && isGone(pathOf(each), fileOf(each)))
      : SETTINGS.includes(each.object.kind) || posix.basename(fileOf(each)) === 'gotk-components.yaml';
  const build = kustomize.build({ tree, directory: root.path, flavour: 'flux' });
  return build.status === 'built' && build.manifests.every(isIdle);
}
