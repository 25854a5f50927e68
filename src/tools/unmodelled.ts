// Tools that deploy kustomizations and charts in ways that we do not model.
import { posix } from 'node:path';
import { ifReadable } from '../base/errors.ts';
import type { Workspace } from '../render/workspace.ts';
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
]);

/** A file of such a name may also be a manifest, such as a Fleet of game servers. */
const MANIFEST = /^apiVersion: *(?!["']?pipecd\.dev)\S/m;

/** The entry, with nothing certain about it if another tool's file lies in or above it. */
export function withUnmodelledTool({ survey, tree }: Workspace, entry: Entry): Entry {
  const isAround = (folder: string): boolean => isWithin(folder, entry.path) || isWithin(entry.path, folder);
  const marker = survey.paths
    .filter((path) => TOOLS_BY_FILE.has(posix.basename(path)))
    .filter((path) => isAround(posix.dirname(path)) && !whySetAside(tree, path))
    .find((path) => !MANIFEST.test(ifReadable(() => tree.file(path)?.text) ?? ''));
  if (!marker) return entry;
  const tool = TOOLS_BY_FILE.get(posix.basename(marker));
  const what = `${marker} is for ${tool}, which coldstart does not model, so ${entry.engine} is taken in its place`;
  return { ...entry, guess: { what, affects: 'all' } };
}
