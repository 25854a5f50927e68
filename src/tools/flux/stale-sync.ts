// Sync files that an earlier layout of the repository has left behind.

import { posix } from 'node:path';
import { keyOfManifest, type Manifest } from '../../kube/object.ts';
import type { Defect, Unit } from '../../model/types.ts';
import { commandsApplying, commandsLike } from '../../render/shell/commands.ts';
import { fieldsOf, kustomizationIn, manifestsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { listAt, textAt } from '../../repo/json.ts';
import { entryAt, isWithin, joinPath } from '../../repo/tree.ts';
import { wrongPathDefect } from '../../rules/wrong-path.ts';
import { submodulesIn } from '../submodules.ts';
import type { Built } from './build.ts';
import { holdersOf } from './holders.ts';
import { appliedPathOf, type FluxRoot, mayPatch } from './roots.ts';
import { kustomizationsIn, withPath } from './source-top.ts';
import { bootstrapperOf } from './starters.ts';
import { kustomizationVoice } from './voice.ts';

/** The Kustomizations in its folder find more of their paths at the top of the repository than below its prefix. */
function startsAtTop({ survey, tree }: Workspace, { path, prefix }: FluxRoot): boolean {
  const paths = kustomizationsIn(survey)
    .filter(({ origin }) => isWithin(origin.file.path, path) && !origin.file.path.endsWith('gotk-sync.yaml'))
    .map(({ object }) => appliedPathOf(object));
  const foundIn = (top: string): number => paths.filter((each) => tree.list(joinPath(top, each))).length;
  return foundIn('.') > foundIn(prefix);
}

/**
 * `flux bootstrap --path=PATH` writes the sync file into PATH/flux-system. So where the file names a path that is not
 * there, the folder that holds it is the cluster.
 */
export function asBootstrapped(workspace: Workspace, root: FluxRoot): FluxRoot {
  if (!root.bootstrapped || root.passedOver || root.kustomization.generated) return root;
  const { tree } = workspace;
  const { object, origin } = root.kustomization;
  const [folder, path] = [posix.dirname(origin.file.path), appliedPathOf(object)];
  if (entryAt(tree, path) || submodulesIn(tree).some((each) => isWithin(path, each))) return root;
  if (root.prefix !== '.' && !startsAtTop(workspace, root)) return root;
  // Bootstrap names the folder after the namespace. In any other, a person has put the file.
  if (!['flux-system', object.metadata.namespace].includes(posix.basename(folder))) return root;
  const home = posix.dirname(folder);
  const what = `the sync file names ${path}, which does not exist, so the folder around it is taken`;
  return {
    ...root,
    path: home,
    prefix: '.',
    kustomization: withPath(root.kustomization, asWritten(home)),
    stalePath: textAt(object, 'spec', 'path'),
    // It may never have applied the whole folder.
    guess: isWithin(path, home) ? { what, affects: 'all' } : undefined,
  };
}

const asWritten = (path: string): string => (path === '.' ? './' : `./${path}`);

/** Clusters do not lie in one another, so such a file is a base or a leftover. */
export function whyStray(workspace: Workspace, root: FluxRoot, roots: readonly FluxRoot[]): string | undefined {
  if (!root.stalePath) return undefined;
  const holders = holdersOf(workspace, root.kustomization.origin.file.path);
  const real = roots.find(
    ({ path, stalePath, passedOver }) =>
      !stalePath &&
      !passedOver &&
      workspace.tree.list(path) &&
      (isWithin(path, root.path) || holders.has(path) || (path !== '.' && isWithin(root.path, path))),
  );
  return real && `its sync file names a path that does not exist, and ${real.path} is in use`;
}

/** The root's own build holds the sync file too, as `flux bootstrap` has left it. */
export function withRewrittenSync(built: Built, { stalePath, path, kustomization }: FluxRoot): Built {
  if (!stalePath) return built;
  const isRoot = (manifest: Manifest): boolean => keyOfManifest(manifest) === keyOfManifest(kustomization);
  return {
    ...built,
    manifests: built.manifests.map((each) => (isRoot(each) ? withPath(each, asWritten(path)) : each)),
  };
}

/** The path stops a cluster only if that is started from the file as it is. */
function doubtAboutStalePath(workspace: Workspace, { path, kustomization }: FluxRoot): string | undefined {
  const { survey, tree } = workspace;
  const bootstrapper = bootstrapperOf(workspace, path);
  if (bootstrapper) return `\`flux bootstrap\` in ${bootstrapper} replaces it with ${asWritten(path)}`;
  const file = kustomization.origin.file.path;
  const holders = [...new Set([file, posix.dirname(file), ...survey.withListers(file)])];
  const isAppliedAsItIs =
    holders.some((each) => commandsApplying(workspace, each).some(({ isComment }) => !isComment)) &&
    !holders.some((each) => mayPatch(tree, each)) &&
    commandsLike(workspace, 'flux bootstrap').length === 0;
  return isAppliedAsItIs ? undefined : '`flux bootstrap` writes this file anew, with the path that it is given';
}

export function stalePathDefects(workspace: Workspace, unit: Unit, root: FluxRoot): Defect[] {
  if (!root.stalePath) return [];
  const defect = wrongPathDefect(unit, kustomizationVoice, {
    written: root.stalePath,
    problem: 'does not exist',
    within: 'source',
    suggestion: asWritten(root.path),
    doubt: doubtAboutStalePath(workspace, root),
  });
  return [defect];
}

/** Folders of these names do not tell one cluster from another, as `eu` in `eu/prod` does. */
const LAYOUT = /^(clusters?|envs?|environments?|kubernetes|k8s|flux(cd)?|gitops)$/;
const ownNameOf = (path: string): string =>
  path
    .split('/')
    .filter((name) => !LAYOUT.test(name))
    .join('/');

/** Its folder holds what `flux bootstrap` writes, and nothing more. */
function isUntouched({ tree }: Workspace, { bootstrapped, path, kustomization }: FluxRoot): boolean {
  const own = joinPath(path, 'flux-system');
  const namesIn = (folder: string): string[] => [...(tree.list(folder)?.keys() ?? [])];
  return (
    !!bootstrapped &&
    namesIn(path).join() === 'flux-system' &&
    namesIn(own).every((name) => /^(gotk-(components|sync)|kustomization)\.yaml$/.test(name)) &&
    listAt(fieldsOf(kustomizationIn(tree, own)), 'resources').length <= 2 &&
    manifestsIn(kustomization.origin.file).length <= 2
  );
}

/** A first bootstrap at the wrong path leaves a folder behind that bears the name of the real cluster. */
export function whyFalseStart(workspace: Workspace, root: FluxRoot, roots: readonly FluxRoot[]): string | undefined {
  const real = roots.find(
    (other) =>
      other !== root &&
      ownNameOf(other.path) === ownNameOf(root.path) &&
      !other.passedOver &&
      entryAt(workspace.tree, other.path) &&
      !isUntouched(workspace, other),
  );
  return real && isUntouched(workspace, root) && !bootstrapperOf(workspace, root.path)
    ? `it holds only Flux itself, and ${real.path} is a cluster of the same name`
    : undefined;
}
