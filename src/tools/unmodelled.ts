// Tools that deploy kustomizations and charts in ways that we do not model.

import { posix } from 'node:path';
import { commandsApplying } from '../render/shell/commands.ts';
import type { Workspace } from '../render/workspace.ts';
import { textIfReadable } from '../repo/source-file.ts';
import { isWithin } from '../repo/tree.ts';
import { whySetAside } from './candidates.ts';
import { fluxOneIn } from './flux-one.ts';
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

const oldReleasesIn = ({ survey }: Workspace): string[] =>
  ['helm.fluxcd.io', 'flux.weave.works']
    .flatMap((group) => survey.manifests(group, 'HelmRelease'))
    .map(({ origin }) => origin.file.path);

/** A HelmRelease of Flux 1 in the entry, unless a command applies it: its Helm Operator also runs alone. */
function oldReleaseIn(workspace: Workspace, entry: Entry): string | undefined {
  const { survey, tree } = workspace;
  const isByHand = (path: string): boolean =>
    [posix.dirname(path), ...survey.withListers(path)].some((each) => commandsApplying(workspace, each).length > 0);
  return oldReleasesIn(workspace).find(
    (path) => isWithin(path, entry.path) && !whySetAside(tree, path) && !isByHand(path),
  );
}

/** Flux 1 syncs manifests. A chart is for its HelmReleases to install, and no cluster. */
function withFluxOne(workspace: Workspace, entry: Entry): Entry | undefined {
  const fluxOne = entry.engine !== 'terraform' && fluxOneIn(workspace);
  if (!fluxOne) return undefined;
  const { file, clusters } = fluxOne;
  if (entry.engine === 'kubectl') return standingIn(entry, `${file} has it deployed by Flux 1`);
  const isSynced = (path: string): boolean => clusters.flat().some((folder) => isWithin(path, folder));
  const hasReleases = oldReleasesIn(workspace).some(isSynced);
  return hasReleases
    ? { ...entry, passedOver: entry.passedOver ?? `${file} has Flux 1 install the releases` }
    : undefined;
}

function standingIn(entry: Entry, sign: string): Entry {
  const what = `${sign}, which coldstart does not model, so ${entry.engine} is taken in its place`;
  return { ...entry, folders: undefined, guess: { what, affects: 'all' } };
}

/** The file of such a tool that lies nearest above a folder, or else in it. */
export function toolFileAround({ survey, tree }: Workspace, place: string): string | undefined {
  const isAround = (folder: string): boolean => isWithin(folder, place) || isWithin(place, folder);
  const nearness = (path: string): number => (isWithin(place, posix.dirname(path)) ? path.split('/').length : 0);
  return survey.paths
    .filter((path) => TOOLS_BY_FILE.has(posix.basename(path)))
    .filter((path) => isAround(posix.dirname(path)) && !whySetAside(tree, path))
    .sort((left, right) => nearness(right) - nearness(left))
    .find((path) => !MANIFEST.test(textIfReadable(tree.file(path))));
}

/** The entry, with nothing certain about it if another tool syncs it, or that tool's file lies in or above it. */
export function withUnmodelledTool(workspace: Workspace, entry: Entry): Entry {
  const file = toolFileAround(workspace, entry.path);
  if (file) return standingIn(entry, `${file} is for ${TOOLS_BY_FILE.get(posix.basename(file))}`);
  const synced = withFluxOne(workspace, entry);
  if (synced) return synced;
  const release = oldReleaseIn(workspace, entry);
  return release ? standingIn(entry, `${release} is for Flux 1`) : entry;
}
