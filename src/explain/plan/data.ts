// The volumes and databases of a cluster, and whether anything gives them their data back.

import { uniqueBy } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import { resourcesWith } from '../../catalog/entries.ts';
import { BACKUP_KINDS, isDataContainer, RESTORING_FIELDS } from '../../catalog/recovery.ts';
import { storageIn } from '../../catalog/stores.ts';
import { ownOrigin } from '../../check/places.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import { classOfClaim, isReservedFor } from '../../kube/claims.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { describe, namespaceOf, refOf } from '../../kube/object.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Inventory } from '../../model/inventory.ts';
import type { Unit } from '../../model/types.ts';
import { hasCatalogueChart } from '../../model/units.ts';
import type { Json } from '../../repo/json.ts';
import { listAt, textAt, valueAt } from '../../repo/json.ts';
import { dataIn } from '../../rules/running/losses.ts';
import { lifecycleOf } from '../../tools/index.ts';
import { ownPlace } from '../places.ts';
import type { DataStore } from './types.ts';

type Fate = Pick<DataStore, 'comesBack' | 'why'>;

const MENTIONS_RESTORE =
  /"(dataSource(Ref)?|recovery|restore\w*|bootstrapFrom|existingVolume|volumeName)":(?!null|false|""|\{\}|\{"enabled":false)/;

export function dataStoresOf(model: ClusterModel): DataStore[] {
  const { inventory } = model;
  const stores = inventory.all
    .filter(({ manifest: { object }, step }) => !step.background && isStore(object, model))
    .map(({ manifest, step }): DataStore => {
      const place = ownPlace(manifest.origin, '') ?? ownPlace(ownOrigin(step.unit), '');
      return { what: describe(inventory.refOf(manifest)), ...fateOf(model, manifest, step.unit), place };
    });
  return uniqueBy([...stores, ...model.units.flatMap(unseenStoresOf)], ({ what }) => what);
}

/** Of a custom resource, a name that merely sounds like a store is not enough. */
function isStore(object: KubeObject, model: ClusterModel): boolean {
  const risk = isDataContainer(object) ? undefined : dataIn(object, model);
  return !!risk && (!risk.doubt || isBuiltInGroup(object.apiVersion));
}

/** Whether a rebuild gives a claim or a database its data back. */
export function fateOf({ inventory }: ClusterModel, manifest: Manifest, unit: Unit | undefined): Fate {
  const { object } = manifest;
  const claims = [object, ...listAt(object.spec, 'volumeClaimTemplates')];
  for (const path of RESTORING_FIELDS) {
    const source = claims.map((claim) => valueAt(claim, 'spec', ...path)).find(Boolean);
    const named = [textAt(source, 'kind'), textAt(source, 'name') ?? textAt(source, 'source')]
      .filter(Boolean)
      .join(' ');
    if (source)
      return { comesBack: 'restored', why: `by ${path.join('.')}${named && `, from ${named}`}, if that has a backup` };
  }
  const binding = claims.map((claim) => bindingOf(inventory, object, claim)).find(Boolean);
  if (binding) return binding;
  const inNamespace = (type: string): KubeObject[] =>
    inventory
      .ofKind(type)
      .map((each) => each.manifest.object)
      .filter((each) => namespaceOf(each) === namespaceOf(object));
  const [copier] = resourcesWith('restores').flatMap(([type, claimsOf]) =>
    inNamespace(type).filter((each) => claimsOf(each).includes(object.metadata.name)),
  );
  if (copier) return { comesBack: 'restored', why: `by ${describe(refOf(copier))}, if that has a backup` };
  // A rendering is cut down to a few fields, and an opaque value may be any.
  if (manifest.generated && unit && mayRestore(unit))
    return { comesBack: 'unknown', why: "its chart's values may restore it" };
  const [backup] = BACKUP_KINDS.flatMap(([type, { of }]) =>
    of?.kind === object.kind
      ? inNamespace(type).filter((each) => textAt(each, ...of.path) === object.metadata.name)
      : [],
  );
  const [general] = BACKUP_KINDS.flatMap(([type, { of }]) =>
    inventory.ofKind(type).filter(({ manifest }) => !of || !valueAt(manifest.object, ...of.path)),
  );
  if (backup)
    return { comesBack: 'empty', why: `${describe(refOf(backup))} backs it up, so restore it before that runs again` };
  return { comesBack: 'empty', why: general && `${describe(refOf(general.manifest.object))} may have a backup` };
}

/** A claim binds to a volume that it names or that is reserved for it, and else may take a free one of its class. */
function bindingOf(inventory: Inventory, owner: KubeObject, claim: Json): Fate | undefined {
  const volumes = inventory.ofKind('PersistentVolume').map(({ manifest }) => manifest.object);
  const bound =
    textAt(claim, 'spec', 'volumeName') || volumes.find((volume) => isReservedFor(volume, owner))?.metadata.name;
  if (bound) return { comesBack: 'attached', why: `to PersistentVolume ${bound}, with whatever that disk still holds` };
  const className = classOfClaim(claim);
  const free = volumes.find(
    (volume) => !valueAt(volume, 'spec', 'claimRef') && (classOfClaim(volume) ?? '') === className,
  );
  return (
    free && {
      comesBack: 'unknown',
      why: `it may bind to PersistentVolume ${free.metadata.name}, which is of its class`,
    }
  );
}

const settingsOf = (unit: Unit): Json | undefined => lifecycleOf(unit).release?.values ?? unit.manifest?.object.spec;
const mayRestore = (unit: Unit): boolean => MENTIONS_RESTORE.test(JSON.stringify(settingsOf(unit) ?? ''));

/** Of a chart that was not rendered, only the values show its volumes. */
function unseenStoresOf(unit: Unit): DataStore[] {
  const isRendered = unit.manifests.length > 0 && !hasCatalogueChart(unit);
  const settings = settingsOf(unit);
  const claims =
    isRendered || unit.suspended
      ? []
      : storageIn(settings).filter(
          (path) => !/^(emptyDir|nfs|hostPath|configMap|secret|custom)$/.test(textAt(settings, ...path, 'type') ?? ''),
        );
  if (claims.length === 0) return [];
  const why = `its chart was not seen, and ${listed(
    claims.map((path) => path.join('.')),
    2,
  )} asks for one`;
  return [
    {
      what: `A volume of ${unit.title}`,
      comesBack: mayRestore(unit) ? 'unknown' : 'empty',
      why,
      place: ownPlace(ownOrigin(unit), ''),
    },
  ];
}
