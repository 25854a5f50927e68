// Folders that are applied one by one to the same cluster.

import { posix } from 'node:path';
import { addTo, groupBy, reachableFrom, remember } from '../../base/collections.ts';
import { isBuiltIn } from '../../kube/built-in.ts';
import { kindDefinedBy } from '../../kube/crd.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { groupKind, keyOfManifest, kindAndName } from '../../kube/object.ts';
import type { Unseen } from '../../model/types.ts';
import { fieldsOf, kustomizationIn, manifestsIn } from '../../render/survey.ts';
import { textsAt } from '../../repo/json.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import { type FileTree, isWithin, isYamlOrJson, joinPath } from '../../repo/tree.ts';
import { appsNamedLikeEnvironments, environmentIn, environmentWordIn, isInEnvironments } from '../candidates.ts';
import { besideEnvironments, splitByVariant, underOneName } from './environments.ts';
import { versionedAmong } from './versions.ts';

/** The folders of one cluster. */
export interface Parts {
  readonly folders: readonly string[];
  readonly environment?: string;
  readonly passedOver?: string;
}

/**
 * Folders named after the same environment go onto one cluster, and those named after none go onto each. Folders that
 * build much the same objects are alternatives, so each is a cluster.
 */
export function clustersAmong(
  folders: readonly string[],
  read: (folder: string) => readonly Manifest[],
  isApplied: (folder: string) => boolean,
): Parts[] {
  if (folders.length < 2) return folders.map((folder) => ({ folders: [folder] }));
  const keysBy = (key: (manifest: Manifest) => string): ((folder: string) => Set<string>) => {
    const known = new Map<string, Set<string>>();
    return (folder) => remember(known, folder, () => new Set(read(folder).map(key)));
  };
  const overlap = (left: string, right: string, keysOf: (folder: string) => Set<string>): boolean => {
    const [ours, theirs] = [keysOf(left), keysOf(right)];
    return [...ours].filter((each) => theirs.has(each)).length * 2 > Math.max(ours.size, theirs.size);
  };
  const byName = keysBy(({ object }) => kindAndName(object));
  const byFile = keysBy(({ origin }) => origin.file.path);
  const byKey = keysBy(keyOfManifest);
  // Apps in their own namespaces may give their objects the same names.
  const areAlternatives = (one: string, other: string): boolean =>
    overlap(one, other, byName) && (overlap(one, other, byFile) || overlap(one, other, byKey));
  const rivalOf = (folder: string, among: readonly string[]): string | undefined =>
    among.find((other) => other !== folder && areAlternatives(folder, other));
  const environments = folders.filter((folder) => !BASE.test(folder) && environmentIn(folder));
  const bases = folders.filter((folder) => BASE.test(folder) && rivalOf(folder, environments) && !isApplied(folder));
  if (bases.length > 0) {
    const others = folders.filter((folder) => !bases.includes(folder));
    const passedOver = 'it is a base that no overlay lists and no command applies';
    return [...clustersAmong(others, read, isApplied), ...bases.map((base) => ({ folders: [base], passedOver }))];
  }
  const apps = [
    ...appsNamedLikeEnvironments(folders).filter((folder) => !rivalOf(folder, folders)),
    ...appsAmongOverlays(folders, read),
    ...issuersAmong(folders, read),
    ...versionedAmong(folders).map(({ folder }) => folder),
  ];
  // A `test` that has a workload or all the files of the `prod` beside it is an environment, and so is all of that name.
  const byFileName = keysBy(({ origin }) => posix.basename(origin.file.path));
  const resembles = (one: string, other: string): boolean =>
    read(one).some(({ object }) => object.apiVersion.startsWith('apps/') && byName(other).has(kindAndName(object))) ||
    (byFileName(other).size > 2 && [...byFileName(other)].every((name) => byFileName(one).has(name)));
  const further = folders.flatMap((folder) => {
    const { name, others } = besideEnvironments(folder, folders);
    return name && others.some((other) => resembles(folder, other)) ? [name] : [];
  });
  // `prod-monitoring` adds to `prod`, whereas `prod-eu` is built from the same files.
  const environmentFor = (folder: string): string | undefined => {
    if (isOnlyDefault(folders, folder) || apps.includes(folder)) return undefined;
    if (isYamlOrJson(folder)) return environmentWordIn(folder);
    const [, inCommon] = COMMON.exec(folder) ?? [];
    const isCommon = inCommon !== undefined && COMMON.test(environmentIn(folder) ?? '');
    if (isCommon && read(folder).length > 0 && !rivalOf(folder, folders)) return environmentIn(inCommon);
    const main = folders.find(
      (other) =>
        folder.startsWith(`${other}-`) &&
        read(folder).length > 0 &&
        !overlap(folder, other, byFile) &&
        !overlap(folder, other, byName),
    );
    return environmentIn(main ?? folder) ?? folder.split('/').find((name) => further.includes(name));
  };
  const byEnvironment = underOneName(groupBy(folders, environmentFor), areAlternatives);
  // Among many apps, the overlays of just one are its variants, unless they are called prod or the like.
  const isVariant = (name: string | undefined): boolean =>
    !!name &&
    !isInEnvironments(name) &&
    byEnvironment.get(name)?.length === 1 &&
    (byEnvironment.get(undefined)?.length ?? 0) > byEnvironment.size * 2;
  const groups = new Map<string | undefined, string[]>();
  for (const [name, group] of byEnvironment)
    for (const folder of group) addTo(groups, isVariant(name) ? undefined : name, folder);
  splitByVariant(groups, areAlternatives);
  const apart = [...groups.values()].flatMap((group): Parts[] => {
    const rivals = group.filter((folder) => rivalOf(folder, group));
    if (rivals.length * 2 >= group.length) return rivals.map((folder) => ({ folders: [folder] }));
    // Among many apps, two ways to deploy one of them do not make a cluster of each.
    return rivals.flatMap((folder, index) => {
      const first = rivalOf(folder, rivals.slice(0, index));
      return first ? [{ folders: [folder], passedOver: `it builds much the same as ${first}` }] : [];
    });
  });
  const alternatives = apart.flatMap((each) => each.folders);
  const without = (group: readonly string[]): string[] => group.filter((folder) => !alternatives.includes(folder));
  const shared = without(groups.get(undefined) ?? []);
  const named = [...groups].flatMap(([environment, group]) =>
    environment && without(group).length > 0 ? [{ environment, folders: [...shared, ...without(group)] }] : [],
  );
  const joined = named.length > 0 || shared.length === 0 ? named : [{ folders: shared }];
  return [...joined, ...apart];
}

const BASE = /(^|\/)_*bases?$/;

/** Among environments, such a folder holds what goes onto each. */
const COMMON = /(?:^|\/)_*(?:base|common|shared|global|all)($|\/.*)/;

const RENAMES = /^(namePrefix|nameSuffix|replacements|transformers):|\/metadata\/name\b/m;

/** What the kustomization in a folder lists, from the top of the repository. */
export const resourcePathsOf = (tree: FileTree, folder: string): string[] =>
  ['resources', 'bases']
    .flatMap((field) => textsAt(fieldsOf(kustomizationIn(tree, folder)), field))
    .map((each) => joinPath(folder, each));

/** What a kustomization that cannot be built would start from. It is nothing if the names may come out otherwise. */
export function manifestsListedBy(tree: FileTree, folder: string): Manifest[] {
  const paths = [...reachableFrom([folder], (path) => resourcePathsOf(tree, path))];
  if (paths.some((path) => RENAMES.test(textIfReadable(kustomizationIn(tree, path))))) return [];
  return paths.flatMap((path) => tree.file(path) ?? []).flatMap((file) => manifestsIn(file));
}

/** Folders that people also fill with apps. */
const LOOSELY_NAMED = /^(overlays?|sites?|stages?)$/i;

/** Overlays that have nothing in common, and whose names are no environment's and recur nowhere, are apps. */
function appsAmongOverlays(folders: readonly string[], read: (folder: string) => readonly Manifest[]): string[] {
  const isOwnName = (folder: string): boolean =>
    environmentIn(folder) === posix.basename(folder) &&
    !isInEnvironments(posix.basename(folder)) &&
    folders.every((other) => other === folder || environmentIn(other) !== environmentIn(folder));
  const traitsOf = (folder: string): string[] => [
    ...new Set(
      read(folder)
        .filter(({ object }) => object.kind !== 'Namespace')
        .flatMap(({ object, origin }) => [kindAndName(object), origin.file.path]),
    ),
  ];
  return [...groupBy(folders, (folder) => posix.dirname(folder))].flatMap(([parent, siblings]) => {
    if (siblings.length < 2 || !LOOSELY_NAMED.test(posix.basename(parent)) || !siblings.every(isOwnName)) return [];
    const traits = siblings.map(traitsOf);
    const areUnrelated =
      traits.every((each) => each.length > 0) && new Set(traits.flat()).size === traits.flat().length;
    return areUnrelated ? siblings : [];
  });
}

/** Where `staging` and `prod` hold only issuers and certificates of different names, they name the authority's servers. */
function issuersAmong(folders: readonly string[], read: (folder: string) => readonly Manifest[]): string[] {
  const isForIssuer = ({ object }: Manifest): boolean =>
    object.apiVersion.startsWith('cert-manager.io/') || object.kind === 'Secret';
  const hasOnlyIssuers = (folder: string): boolean =>
    read(folder).every(isForIssuer) && read(folder).some(({ object }) => object.kind.endsWith('Issuer'));
  const found = [...groupBy(folders, environmentIn)].flatMap(([name, group]) =>
    name && group.every(hasOnlyIssuers) ? group : [],
  );
  const keys = found.flatMap(read).map(keyOfManifest);
  return new Set(keys).size === keys.length ? found : [];
}

/** An app's only overlay, when it is called `default`, is named after no cluster. */
function isOnlyDefault(folders: readonly string[], folder: string): boolean {
  const parent = posix.dirname(folder);
  return environmentIn(folder) === 'default' && folders.filter((each) => isWithin(each, parent)).length === 1;
}

interface Part {
  readonly title: string;
  readonly manifests: readonly Manifest[];
  readonly unseen: readonly Unseen[];
}

/** A person applies what defines a kind or a namespace before what uses it. */
export function inWorkingOrder<T extends Part>(parts: readonly T[]): T[] {
  const uses = new Map(
    parts.map((part) => [part, new Set(part.manifests.flatMap(({ object }) => namesUsedBy(object)))]),
  );
  const defines = new Map(
    parts.map((part) => [part, new Set(part.manifests.flatMap(({ object }) => nameDefinedBy(object) ?? []))]),
  );
  // An operator may register its kinds at run time, so the parts that use no custom kind go first.
  const rank = (part: T): number =>
    Number(part.manifests.some(({ object }) => !isBuiltIn(object))) * 2 + Number(part.unseen.length === 0);
  const left = parts.toSorted((one, other) => rank(one) - rank(other));
  const blockerOf = (part: T): T | undefined => {
    const lacking = [...(uses.get(part) ?? [])].filter((name) => !defines.get(part)?.has(name));
    return left.find((other) => other !== part && lacking.some((name) => provides(other, name)));
  };
  const defined = new Set([...defines.values()].flatMap((names) => [...names]));
  // Where no part shows a kind's CRD, the part that is named after its group has the operator.
  const provides = (part: T, name: string): boolean =>
    defined.has(name)
      ? !!defines.get(part)?.has(name)
      : !name.startsWith('namespace ') && part.title.split(/[ /]/).some((word) => name.split(/[./]/).includes(word));
  const ordered: T[] = [];
  for (let [next] = left; next; [next] = left) {
    // This ends at a part that waits for none, or at one in a cycle, which no order helps.
    for (const seen = new Set<T>(); !seen.has(next); next = blockerOf(next) ?? next) seen.add(next);
    ordered.push(...left.splice(left.indexOf(next), 1));
  }
  return ordered;
}

function namesUsedBy(object: KubeObject): string[] {
  const kinds = isBuiltIn(object) ? [] : [groupKind(object)];
  return [...kinds, `namespace ${object.metadata.namespace}`];
}

function nameDefinedBy(object: KubeObject): string | undefined {
  return object.kind === 'Namespace' ? `namespace ${object.metadata.name}` : kindDefinedBy(object);
}
