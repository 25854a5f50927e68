// What must have been kept outside the cluster, and who needs it.

import { groupBy } from '../../base/collections.ts';
import { ifReadable } from '../../base/errors.ts';
import type { RecoveryStep } from '../../bootstrap/runbook/step.ts';
import { reconciliationOf, resourcesWith, SEALED_RESOURCES } from '../../catalog/entries.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { describe, keyOf, refOf } from '../../kube/object.ts';
import { isCiphertext } from '../../kube/opaque.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Applied } from '../../model/inventory.ts';
import { referencesOf } from '../../model/prerequisites.ts';
import type { OutsideNeed } from '../../render/placeholders.ts';
import { type Origin, type SourceFile, textIfReadable } from '../../repo/source-file.ts';
import type { FileTree } from '../../repo/tree.ts';
import { ownPlace } from '../places.ts';
import type { KeptItem, PlanPrerequisite } from './types.ts';

/** The public halves of keys, as SOPS notes them in YAML, JSON and dotenv files. */
const RECIPIENT =
  /\b(age1[a-z\d]{20,})|fp["']?[:=] *["']?([\dA-F]{40})|\b(arn:aws[\w-]*:kms:[\w:/-]+)|\b(projects\/[\w/-]+\/cryptoKeys\/[\w-]+)/g;

interface Need {
  readonly what: string;
  readonly by: string;
  readonly origin?: Origin;
}

export function keptOutside(
  model: ClusterModel,
  tree: FileTree,
  steps: readonly RecoveryStep[],
  byHand: readonly PlanPrerequisite[],
): KeptItem[] {
  const usersOf = secretUsersIn(model);
  const needs: Need[] = [
    ...[...model.files].flatMap((file) =>
      isEncrypted(file) ? { what: keyFor(file), by: file.path, origin: { file } } : [],
    ),
    ...SEALED_RESOURCES.flatMap(([type, { owner }]) =>
      model.inventory
        .ofKind(type)
        .map((each) => needOf(`The private key of ${owner}. A new key decrypts nothing`, each)),
    ),
    ...resourcesWith('keptOutside').flatMap(([type, what]) =>
      model.inventory.ofKind(type).map((each) => needOf(what, each)),
    ),
    ...storeNeeds(model),
    ...steps.flatMap((step, index) => needsOfStep(tree, step, `step ${index + 1}`, usersOf)),
  ];
  const found = [...groupBy(needs, ({ what }) => what)].map(([what, same]) => ({
    what,
    neededBy: [...new Set(same.map(({ by }) => by))],
    place: ownPlace(same[0]?.origin, ''),
  }));
  const typed = byHand
    .filter(({ kind }) => kind === 'Secret' || kind === 'ConfigMap')
    .map((each) => ({ what: `The values of ${describe(each)}`, neededBy: each.neededBy, place: each.place }));
  return [...found, ...typed];
}

const isEncrypted = (file: SourceFile): boolean => !file.external && !!ifReadable(() => isCiphertext(file.text));

function keyFor(file: SourceFile | undefined): string {
  const text = textIfReadable(file);
  const names = [...new Set([...text.matchAll(RECIPIENT)].map((match) => match.slice(1).find(Boolean)))].sort();
  return names.length > 0 ? `The private SOPS key of ${names.join(' or ')}` : 'The private SOPS key';
}

const needOf = (what: string, { manifest }: Applied): Need => ({
  what,
  by: describe(refOf(manifest.object)),
  origin: manifest.origin,
});

function storeNeeds({ inventory }: ClusterModel): Need[] {
  const stores = resourcesWith('secretStore').flatMap(([type, entry]) =>
    inventory.ofKind(type).map(({ manifest }) => ({
      manifest,
      backend: entry.backend(manifest.object),
      users: inventory.ofKind(entry.users),
    })),
  );
  return stores.flatMap(({ manifest, backend, users }) => {
    if (!backend) return [];
    const store = inventory.refOf(manifest);
    const what = `The secrets behind ${describe(store)}${backend.name ? ` (${backend.name})` : ''}`;
    const isStore = (use: ObjectRef): boolean => keyOf(inventory.scoped(use)) === keyOf(store);
    return users
      .filter((user) => reconciliationOf(user.manifest.object)?.uses.some(isStore))
      .map((user) => ({ ...needOf(what, user), origin: manifest.origin }));
  });
}

function needsOfStep(
  tree: FileTree,
  { needs = [], secrets = [], origin }: RecoveryStep,
  step: string,
  usersOf: (secret: ObjectRef) => string[],
): Need[] {
  const nameOf = ({ type, name }: OutsideNeed): string => {
    if (type === 'key') return keyFor(tree.file(name));
    if (type === 'state') return `The state of ${name}`;
    if (type === 'login') return `The login to ${name}`;
    return type === 'store' ? `The secret that ${name} reads` : `The ${type} ${name}`;
  };
  return [
    ...secrets.flatMap(({ ref, from, origin }) =>
      from.length > 0
        ? from.map((need) => ({ what: nameOf(need), by: describe(ref), origin }))
        : [step, ...usersOf(ref)].map((by) => ({ what: `The values of ${describe(ref)}`, by, origin })),
    ),
    ...needs.map((need) => ({ what: nameOf(need), by: step, origin })),
  ];
}

function secretUsersIn({ inventory }: ClusterModel): (secret: ObjectRef) => string[] {
  const uses = inventory.all.flatMap(({ manifest }) =>
    referencesOf(manifest.object).map((target) => ({ target, user: describe(inventory.refOf(manifest)) })),
  );
  const byTarget = groupBy(uses, ({ target }) => describe(target));
  return (secret) => byTarget.get(describe(secret))?.map(({ user }) => user) ?? [];
}
