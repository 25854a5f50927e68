// Sync files that an earlier layout of the repository has left behind.

import { posix } from 'node:path';
import { isSlipOf } from '../../base/suggest.ts';
import { keyOfManifest, type Manifest } from '../../kube/object.ts';
import type { Defect, Unit } from '../../model/types.ts';
import { knownPartsOf } from '../../render/placeholders.ts';
import { commandsLike } from '../../render/shell/commands.ts';
import { fieldsOf, kustomizationIn, manifestsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { listAt, textAt } from '../../repo/json.ts';
import { entryAt, joinPath } from '../../repo/tree.ts';
import { isPlaceholderPath, wrongPathDefect } from '../../rules/wrong-path.ts';
import type { Built } from './build.ts';
import { type FluxRoot, isSharedFolder } from './roots.ts';
import { withPath } from './source-top.ts';
import { kustomizationVoice } from './voice.ts';

/** A variable or a blank may stand for a whole name in `written`. */
function mayName(written: string, path: string): boolean {
  const [names, wanted] = [joinPath(written).split('/'), path.split('/')];
  const isOpen = (name: string): boolean => /^\$\S+$/.test(name) || knownPartsOf(name).join('') === '';
  return (
    names.length === wanted.length &&
    !names.every(isOpen) &&
    names.every((name, index) => name === wanted[index] || isOpen(name))
  );
}

/** With its placeholders filled in, `written` is the cluster's own folder. */
function isBlankFor(written: string, home: string): boolean {
  const [names, wanted] = [written.split('/'), home.split('/')];
  const fits = (name: string, index: number): boolean => name === wanted[index] || isPlaceholderPath(name);
  return names.length === wanted.length && names.every(fits) && !isSharedFolder(home);
}

/** The file that shows `flux bootstrap` with this path. */
export function bootstrapperOf(workspace: Workspace, path: string): string | undefined {
  return commandsLike(workspace, 'flux bootstrap').find(
    ({ isComment, flags }) => !isComment && mayName(flags.last('path') ?? '.', path),
  )?.file.path;
}

/** `flux bootstrap` writes its `--path` into the sync file, so an empty cluster never meets a path of before a move. */
export function asBootstrapped(workspace: Workspace, root: FluxRoot): FluxRoot {
  if (!root.bootstrapped || root.passedOver) return root;
  const home = posix.dirname(posix.dirname(root.kustomization.origin.file.path));
  if (root.prefix !== '.' || entryAt(workspace.tree, root.path) || isSlipOf(root.path, home)) return root;
  const rewrittenBy = bootstrapperOf(workspace, home);
  if (!isBlankFor(root.path, home) && (!rewrittenBy || bootstrapperOf(workspace, root.path))) return root;
  const stale = { written: textAt(root.kustomization.object, 'spec', 'path') ?? root.path, rewrittenBy };
  return { ...root, path: home, kustomization: withPath(root.kustomization, `./${home}`), stale };
}

/** The root's own build holds the sync file too, as `flux bootstrap` has left it. */
export function withRewrittenSync(built: Built, { stale, path, kustomization }: FluxRoot): Built {
  if (!stale) return built;
  const isRoot = (manifest: Manifest): boolean => keyOfManifest(manifest) === keyOfManifest(kustomization);
  return { ...built, manifests: built.manifests.map((each) => (isRoot(each) ? withPath(each, `./${path}`) : each)) };
}

/** It would still stop a cluster that is started from the file as it is. */
export function stalePathDefects(unit: Unit, { stale, path }: FluxRoot): Defect[] {
  if (!stale) return [];
  const defect = wrongPathDefect(unit, kustomizationVoice, {
    written: stale.written,
    problem: 'does not exist',
    within: 'source',
    suggestion: `./${path}`,
    doubt: stale.rewrittenBy
      ? `\`flux bootstrap\` in ${stale.rewrittenBy} replaces it with ./${path}`
      : 'the path looks like a placeholder, which `flux bootstrap` or a person replaces',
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
