// Reads a file, an address or a kustomization that a command or a resource applies.

import { UnreadableError } from '../base/errors.ts';
import { withoutComments } from '../base/words.ts';
import type { Manifest } from '../kube/object.ts';
import { type Origin, SourceFile } from '../repo/source-file.ts';
import { treeOf } from '../repo/tree.ts';
import type { BuildResult, UnseenPart } from './kustomize/types.ts';
import { whyUnseen } from './obstacles.ts';
import { hasPlaceholder, readable } from './placeholders.ts';
import { readFiles } from './read-files.ts';
import { shownAddress } from './remote/url.ts';
import type { Workspace } from './workspace.ts';

const UNKNOWN_ADDRESS = 'its address cannot be worked out';

const shown = (address: string): string => shownAddress(readable(address));

export const kustomizationTitle = (path: string): string => `kustomization ${shown(path)}`;

/** With `unread`, the manifests are those that come before the fault. */
export function readAppliedFile(file: SourceFile): { manifests: Manifest[]; unread?: { why: string; hints?: string } } {
  try {
    const { manifests, failures } = readFiles([file]);
    if (failures.length === 0) return { manifests };
    return { manifests, unread: { why: 'it does not read as manifests', hints: withoutComments(file.text) } };
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    return { manifests: [], unread: { why: error.message } };
  }
}

export function fetchApplied({ remotes }: Workspace, url: string, origin: Origin): { value: SourceFile } | UnseenPart {
  const isPlain = /^https?:\/\/[^\s${]+$/.test(url) && !hasPlaceholder(url);
  const found = isPlain ? remotes.file(url) : { unseen: UNKNOWN_ADDRESS };
  return 'value' in found ? found : { what: shown(url), ...whyUnseen(found), origin };
}

/** `path` is a folder of the repository, or else an address. */
export function buildApplied({ tree, kustomize }: Workspace, path: string, origin: Origin): BuildResult {
  const nothingRead = { files: [], kustomizations: [] };
  if (hasPlaceholder(path)) {
    const unseen = [{ what: shown(path), why: UNKNOWN_ADDRESS, origin }];
    return { ...nothingRead, status: 'built', manifests: [], charts: [], unseen };
  }
  const flags = { flavour: 'kustomize', unrestricted: true, enableHelm: true } as const;
  if (tree.list(path)) return kustomize.build({ tree, directory: path, ...flags });
  // Only a kustomization can name a remote base, so one stands in for the line that does.
  const wrapper = SourceFile.fromText(kustomizationTitle(path), JSON.stringify({ resources: [path] }), true);
  const build = kustomize.build({ tree: treeOf(new Map([['kustomization.yaml', wrapper]])), directory: '.', ...flags });
  return build.status === 'built' ? { ...build, unseen: build.unseen.map((part) => ({ ...part, origin })) } : build;
}
