// Tools that deploy kustomizations and charts in ways that we do not model.

import { posix } from 'node:path';
import { commandsApplying } from '../render/shell/commands.ts';
import type { Workspace } from '../render/workspace.ts';
import { textIfReadable } from '../repo/source-file.ts';
import { isWithin } from '../repo/tree.ts';
import { whySetAside } from './candidates.ts';
import type { Entry } from './tool.ts';

const TOOLS_BY_FILE = new Map([
  ['fleet.yaml', 'Rancher Fleet'],
  ['fleet.yml', 'Rancher Fleet'],
  ['.kluctl.yaml', 'Kluctl'],
  ['.kluctl.yml', 'Kluctl'],
  ['app.pipecd.yaml', 'PipeCD'],
  ['werf.yaml', 'werf'],
  ['.flux.yaml', 'Flux 1'],
]);

/** A file of such a name may also be a manifest, such as a Fleet of game servers. */
const MANIFEST = /^apiVersion: *(?!["']?pipecd\.dev)\S/m;

/** A HelmRelease of Flux 1 in the entry, unless a command applies it: its Helm Operator also runs alone. */
function oldReleaseIn(workspace: Workspace, entry: Entry): string | undefined {
  const { survey, tree } = workspace;
  const isByHand = (path: string): boolean =>
    [posix.dirname(path), ...survey.withListers(path)].some((each) => commandsApplying(workspace, each).length > 0);
  return ['helm.fluxcd.io', 'flux.weave.works']
    .flatMap((group) => survey.manifests(group, 'HelmRelease'))
    .map(({ origin }) => origin.file.path)
    .find((path) => isWithin(path, entry.path) && !whySetAside(tree, path) && !isByHand(path));
}

/** The entry, with nothing certain about it if another tool's file lies in or above it. */
export function withUnmodelledTool(workspace: Workspace, entry: Entry): Entry {
  const { survey, tree } = workspace;
  const isAround = (folder: string): boolean => isWithin(folder, entry.path) || isWithin(entry.path, folder);
  const file = survey.paths
    .filter((path) => TOOLS_BY_FILE.has(posix.basename(path)))
    .filter((path) => isAround(posix.dirname(path)) && !whySetAside(tree, path))
    .find((path) => !MANIFEST.test(textIfReadable(tree.file(path))));
  const marker = file ?? oldReleaseIn(workspace, entry);
  if (!marker) return entry;
  const tool = file ? TOOLS_BY_FILE.get(posix.basename(file)) : 'Flux 1';
  const what = `${marker} is for ${tool}, which coldstart does not model, so ${entry.engine} is taken in its place`;
  return { ...entry, folders: undefined, guess: { what, affects: 'all' } };
}
