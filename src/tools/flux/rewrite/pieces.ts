// What has to move: the documents or folders that hold some objects, for every Kustomization that applies them.

import { posix } from 'node:path';
import { engineServing } from '../../../catalog/engines.ts';
import { describeManifest, isEditable } from '../../../edit/edits.ts';
import { type Context, decline } from '../../../edit/repair.ts';
import { isBuiltInGroup } from '../../../kube/built-in.ts';
import type { Manifest } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import { kustomizationIn } from '../../../render/survey.ts';
import type { Origin } from '../../../repo/source-file.ts';
import { placeKey } from '../../../repo/source-file.ts';
import { type FluxUnit, isKustomization } from './units.ts';

export interface Piece {
  readonly manifest: Manifest;
  /** Set where its whole folder leaves, and can stay where it is. */
  readonly folder?: string;
  /** The kustomization entries that lead to its file or folder, innermost first. */
  readonly chain: readonly Origin[];
}

/** The objects that leave one Kustomization of one cluster. */
export interface Split {
  readonly model: ClusterModel;
  readonly owner: FluxUnit;
  readonly manifests: readonly Manifest[];
  readonly pieces: readonly Piece[];
}

export const folderAt = ({ file }: Origin): string => posix.dirname(file.path);

/** Made by an entry of `configMapGenerator` or `secretGenerator`, which is its origin. */
export const isFromGenerator = ({ generated, origin }: Manifest): boolean =>
  !!generated && !origin.file.external && /Generator$/.test(`${origin.path?.[0]}`);

/** The objects of a Kustomization that have to leave it. */
export type Chooser = (model: ClusterModel, owner: FluxUnit) => readonly Manifest[];

/** Starts from one Kustomization, and takes in every other that shares what leaves it. */
export function splitsOf(context: Context, start: FluxUnit, choose: Chooser, byFolder: boolean): Split[] {
  const owners = context.clusters.flatMap(({ model }) =>
    model.units.filter(isKustomization).map((owner) => ({ model, owner })),
  );
  const documents = new Set<string>();
  const entries = new Set<string>();
  const pieceOf = (manifest: Manifest): Piece[] => {
    const { origin, includedBy = [] } = manifest;
    const cut = includedBy.findLastIndex((entry) => entries.has(placeKey(entry)));
    const inner = includedBy[cut - 1];
    if (inner) return [{ manifest, folder: folderAt(inner), chain: includedBy.slice(cut) }];
    const chain = isFromGenerator(manifest) ? [origin, ...includedBy] : includedBy;
    return documents.has(placeKey(origin)) ? [{ manifest, chain }] : [];
  };
  const involved = new Map<FluxUnit, ClusterModel>([[start, context.cluster.model]]);
  for (const [owner, model] of involved) {
    for (const manifest of choose(model, owner)) {
      const entry = byFolder ? folderEntryOf(owner, manifest) : undefined;
      if (!entry && !isEditable(manifest) && !isFromGenerator(manifest))
        decline(`${describeManifest(manifest)} is not written out in this repository, so it cannot be moved`);
      if (entry) entries.add(placeKey(entry));
      else documents.add(placeKey(manifest.origin));
    }
    for (const other of owners) {
      if (other.owner.manifests.some((manifest) => pieceOf(manifest).length > 0))
        involved.set(other.owner, other.model);
    }
  }
  const splits = owners
    .filter(({ owner }) => involved.has(owner))
    .map(({ model, owner }) => {
      const pieces = owner.manifests.flatMap(pieceOf);
      return { model, owner, pieces, manifests: pieces.map(({ manifest }) => manifest) };
    });
  refuseUnknownOverlays(context, splits);
  return splits;
}

/** The outermost entry that provides this object in a folder with nothing but custom resources. */
export function folderEntryOf(owner: FluxUnit, { includedBy = [] }: Manifest): Origin | undefined {
  const isPlainResource = ({ object }: Manifest): boolean =>
    !isBuiltInGroup(object.apiVersion) && !engineServing(object.apiVersion);
  return includedBy.slice(1).findLast((entry) => {
    const key = placeKey(entry);
    const members = owner.manifests.filter((other) => other.includedBy?.some((each) => placeKey(each) === key));
    return entry.path?.[0] !== 'components' && members.every(isPlainResource);
  });
}

/** An overlay that no known cluster builds would lose the objects, and something that we cannot see may apply it. */
function refuseUnknownOverlays({ clusters, workspace: { survey, tree } }: Context, splits: readonly Split[]): void {
  const pieces = splits.flatMap((split) => split.pieces);
  const paths = pieces.flatMap(({ manifest, folder, chain }) => [
    ...(folder ? [] : [manifest.origin.file.path]),
    ...chain.map(folderAt),
  ]);
  for (const path of new Set(paths)) {
    for (const lister of survey.listersOf(path)) {
      const file = kustomizationIn(tree, lister);
      if (file && !clusters.some(({ model }) => [...model.kustomizations].some((each) => each.path === file.path)))
        decline(`${file.path} also uses ${path}, and no cluster that we found builds it`);
    }
  }
}
