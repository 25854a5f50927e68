// The result of `crds list`, as `--format json` prints it.

import { uniqueBy } from '../base/collections.ts';
import type { Analysis } from '../check/analyse.ts';
import { ownOrigin } from '../check/places.ts';
import { withoutSecrets } from '../check/secrets.ts';
import { describe, type ObjectRef, refOf } from '../kube/object.ts';
import type { ClusterModel } from '../model/cluster.ts';
import { type Defined, isWritten } from '../model/inventory.ts';
import { isRunByTool } from '../model/units.ts';
import { type Location, locate } from '../repo/locate.ts';
import { byteOrder } from '../repo/tree.ts';
import { type Placement, placementOf } from '../tools/helm/install/lifecycle.ts';
import { lifecycleOf } from '../tools/index.ts';

export interface Installer {
  readonly by: string;
  readonly how: Placement | 'run time' | 'preinstalled';
  readonly location?: Location;
  /** A later version reaches a running cluster. Null where the repository has no say in that. */
  readonly upgraded: boolean | null;
  /** Removing the installer deletes the CRD, and so all its objects. */
  readonly deletedOnUninstall: boolean;
}

export interface ListedCrd {
  readonly name: string;
  readonly group: string;
  readonly kind: string;
  readonly scope: string;
  readonly versions: readonly { readonly name: string; readonly served: boolean; readonly storage: boolean }[];
  readonly installers: readonly Installer[];
  readonly usedBy: readonly (ObjectRef & { readonly unit: string })[];
}

export interface CrdList {
  readonly schemaVersion: 1;
  readonly clusters: readonly {
    readonly entry: string;
    readonly crds: readonly ListedCrd[];
    /** What may provide more. */
    readonly unseen: readonly { readonly what: string; readonly why: string }[];
  }[];
}

export function listCrds({ clusters }: Analysis): CrdList {
  return {
    schemaVersion: 1,
    clusters: clusters.map(({ model }) => {
      const crds = [...model.inventory.definitions].flatMap(([type, copies]) => listed(model, type, copies));
      const unseen = uniqueBy(model.unseen, ({ what }) => what).map(({ what, why }) => ({ what, why }));
      crds.sort((left, right) => byteOrder(left.group, right.group) || byteOrder(left.name, right.name));
      return withoutSecrets({ entry: model.entry, crds, unseen }, model.secrets);
    }),
  };
}

function listed({ inventory }: ClusterModel, type: string, copies: readonly Defined[]): ListedCrd[] {
  const main = copies.findLast(({ step }) => isRunByTool(step.unit)) ?? copies[0];
  if (!main) return [];
  const { group, kind, scope, versions, served, storage } = main.definition;
  const users = inventory.ofKind(type).filter(isWritten);
  return [
    {
      name: main.manifest.object.metadata.name,
      group,
      kind,
      scope,
      versions: versions.map((name) => ({ name, served: served.includes(name), storage: name === storage })),
      installers: uniqueBy(copies.map(installerOf), ({ by, how }) => `${by} ${how}`),
      usedBy: users.map(({ manifest, step }) => ({ ...inventory.refOf(manifest), unit: step.unit.title })),
    },
  ];
}

function installerOf({ step, manifest }: Defined): Installer {
  const { unit, subject, background } = step;
  const origin = manifest.origin.file.external ? ownOrigin(unit) : manifest.origin;
  const location = origin && locate(origin);
  if (!isWritten({ step })) {
    const by = background && subject ? describe(refOf(subject.object)) : unit.title;
    return { by, how: background ? 'run time' : 'preinstalled', location, upgraded: null, deletedOnUninstall: false };
  }
  const { freezes, cascades, spares } = lifecycleOf(unit);
  return {
    by: unit.title,
    how: placementOf(unit, manifest),
    location,
    upgraded: !freezes?.(manifest),
    deletedOnUninstall: !!cascades && !spares?.(manifest, 'removed', [manifest.object]),
  };
}
