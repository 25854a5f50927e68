// Which environment each of a repository's folders is for.

import { posix } from 'node:path';
import { addTo, groupBy } from '../../base/collections.ts';
import { keyOfManifest, kindAndName, type Manifest } from '../../kube/object.ts';
import { commonFolder, isWithin, isYamlOrJson } from '../../repo/tree.ts';
import { appsNamedLikeEnvironments, environmentIn, environmentWordIn, isInEnvironments } from '../candidates.ts';
import type { Likeness, ReadFolder, Relation } from './likeness.ts';
import { versionedAmong } from './versions.ts';

/** The folders of each environment. Those of none are under `undefined`. */
export function groupByEnvironment(
  folders: readonly string[],
  read: ReadFolder,
  likeness: Likeness,
): Map<string | undefined, string[]> {
  const { areAlternatives } = likeness;
  const byEnvironment = underOneName(groupBy(folders, environmentAmong(folders, read, likeness)), areAlternatives);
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
  return groups;
}

/** Among environments, such a folder holds what goes onto each. */
const COMMON = /(?:^|\/)_*(?:base|common|shared|global|all)($|\/.*)/;

function environmentAmong(
  folders: readonly string[],
  read: ReadFolder,
  { areDistinct, resembles, rivalOf }: Likeness,
): (folder: string) => string | undefined {
  const apps = [
    ...appsNamedLikeEnvironments(folders).filter((folder) => !rivalOf(folder, folders)),
    ...appsAmongOverlays(folders, read),
    ...issuersAmong(folders, read),
    ...versionedAmong(folders).map(({ folder }) => folder),
  ];
  // A `test` that resembles the `prod` beside it is an environment, and so is all of that name.
  const further = folders.flatMap((folder) => {
    const { name, others } = besideEnvironments(folder, folders);
    return name && others.some((other) => resembles(folder, other)) ? [name] : [];
  });
  return (folder) => {
    if (isOnlyDefault(folders, folder) || apps.includes(folder)) return undefined;
    if (isYamlOrJson(folder)) return environmentWordIn(folder);
    const [, inCommon] = COMMON.exec(folder) ?? [];
    const isCommon = inCommon !== undefined && COMMON.test(environmentIn(folder) ?? '');
    if (isCommon && read(folder).length > 0 && !rivalOf(folder, folders)) return environmentIn(inCommon);
    // `prod-monitoring` adds to `prod`, whereas `prod-eu` is built from the same files.
    const main = folders.find(
      (other) => folder.startsWith(`${other}-`) && read(folder).length > 0 && areDistinct(folder, other),
    );
    return environmentIn(main ?? folder) ?? folder.split('/').find((name) => further.includes(name));
  };
}

/** Folders that people also fill with apps. */
const LOOSELY_NAMED = /^(overlays?|sites?|stages?)$/i;

/** Overlays that have nothing in common, and whose names are no environment's and recur nowhere, are apps. */
function appsAmongOverlays(folders: readonly string[], read: ReadFolder): string[] {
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
function issuersAmong(folders: readonly string[], read: ReadFolder): string[] {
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

/** These may also be apps or fixtures, so they name an environment only beside one. */
const MAY_BE_ENVIRONMENT = /^(test(ing)?|local|sandbox|demo|integration|acceptance|minikube|kind)$/i;

/** The folder on the way to this one that may be an environment, and the folders of the environments beside it. */
export function besideEnvironments(folder: string, folders: readonly string[]): { name?: string; others: string[] } {
  const names = folder.split('/');
  const index = names.findIndex((name) => MAY_BE_ENVIRONMENT.test(name));
  if (index < 0) return { others: [] };
  const parent = names.slice(0, index).join('/') || '.';
  const others = folders.filter((other) => isWithin(other, parent) && environmentIn(other.split('/')[index] ?? ''));
  return { name: names[index], others };
}

const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/^(prod|production|prd)$/i, 'prod'],
  [/^(staging|stage|stg)$/i, 'staging'],
  [/^(dev|development)$/i, 'dev'],
  [/^(test|testing)$/i, 'test'],
];

const spelt = (name: string): string => SPELLINGS.find(([pattern]) => pattern.test(name))?.[1] ?? name;

/** Joins the groups that are one environment by other names, such as `prod`, `production` and the `shop-prod` of `shop`. */
function underOneName(
  groups: ReadonlyMap<string | undefined, string[]>,
  areAlternatives: Relation,
): Map<string | undefined, string[]> {
  const plainName = (name: string, group: readonly string[]): string => {
    const [, prefix = '', word = ''] = /^(.+)[-_]([a-z]+)$/.exec(name) ?? [];
    const [only = ''] = group;
    if (group.length > 1 || /^(pre|non)$/.test(prefix) || !/\/overlays?\//.test(only)) return spelt(name);
    const isOwn = isInEnvironments(word) && posix.dirname(only).split('/').includes(prefix);
    return spelt(isOwn || (groups.get(word)?.length ?? 0) > 1 ? word : name);
  };
  // Whoever has both `stage` and `staging` side by side, or deploys one app to both, means two things by them.
  const homeOf = (folder: string, name = ''): string => `/${folder}/`.split(`/${name}/`)[0] ?? '';
  const areApart = (named: readonly [string | undefined, string[]][]): boolean =>
    named.some(([name, group], index) =>
      named
        .slice(0, index)
        .some(([otherName, others]) =>
          group.some((one) =>
            others.some((other) => homeOf(one, name) === homeOf(other, otherName) || areAlternatives(one, other)),
          ),
        ),
    );
  return new Map(
    [...groupBy([...groups], ([name, group]) => name && plainName(name, group))].flatMap(([plain, named]) =>
      named.length === 1 || areApart(named) ? named : [[plain, named.flatMap(([, group]) => group)]],
    ),
  );
}

/** Where several apps of a group have the same variants, such as `eu` and `us`, makes a group of each variant. */
function splitByVariant(groups: Map<string | undefined, string[]>, areAlternatives: Relation): void {
  for (const [name, group] of [...groups]) {
    const rivals = group.filter((one) => group.some((other) => one !== other && areAlternatives(one, other)));
    const variants = rivals.length * 2 >= group.length ? [...sharedVariants(rivals, areAlternatives)] : [];
    if (variants.length === 0) continue;
    const common = name ? group.filter((folder) => !rivals.includes(folder)) : [];
    const taken = [...common, ...variants.flatMap(([, own]) => own)];
    groups.set(
      name,
      group.filter((folder) => !taken.includes(folder)),
    );
    for (const [variant, own] of variants)
      for (const folder of [...common, ...own]) addTo(groups, [name ?? [], variant].flat().join('-'), folder);
  }
}

function sharedVariants(rivals: readonly string[], areAlternatives: Relation): Map<string, string[]> {
  const variantOf = (folder: string): string => {
    const others = rivals.filter((other) => other !== folder && areAlternatives(folder, other));
    const home = commonFolder([folder, ...others]);
    const own = posix.relative(home, folder).split('/');
    return own.filter((name) => !others.every((other) => other.split('/').includes(name))).join('-');
  };
  const shared = [...groupBy(rivals, variantOf)].filter(
    ([name, group]) =>
      name &&
      group.length > 1 &&
      !group.some((one) => group.some((other) => one !== other && areAlternatives(one, other))),
  );
  return new Map(shared.length > 1 ? shared : []);
}
