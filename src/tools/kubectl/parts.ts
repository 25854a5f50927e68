// Folders that are applied one by one to the same cluster.

import { reachableFrom } from '../../base/collections.ts';
import { isBuiltIn } from '../../kube/built-in.ts';
import { kindDefinedBy } from '../../kube/crd.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { groupKind } from '../../kube/object.ts';
import type { Unseen } from '../../model/types.ts';
import { fieldsOf, kustomizationIn, manifestsIn } from '../../render/survey.ts';
import { textsAt } from '../../repo/json.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import { type FileTree, joinPath } from '../../repo/tree.ts';
import { environmentIn } from '../candidates.ts';
import { groupByEnvironment } from './environments.ts';
import { likenessOf, type ReadFolder } from './likeness.ts';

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
  read: ReadFolder,
  isApplied: (folder: string) => boolean,
): Parts[] {
  if (folders.length < 2) return folders.map((folder) => ({ folders: [folder] }));
  const likeness = likenessOf(read);
  const { rivalOf } = likeness;
  const environments = folders.filter((folder) => !BASE.test(folder) && environmentIn(folder));
  const bases = folders.filter((folder) => BASE.test(folder) && rivalOf(folder, environments) && !isApplied(folder));
  if (bases.length > 0) {
    const others = folders.filter((folder) => !bases.includes(folder));
    const passedOver = 'it is a base that no overlay lists and no command applies';
    return [...clustersAmong(others, read, isApplied), ...bases.map((base) => ({ folders: [base], passedOver }))];
  }
  const groups = groupByEnvironment(folders, read, likeness);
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
