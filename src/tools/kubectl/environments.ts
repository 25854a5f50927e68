// Which environment a folder is for, where the names of its apps' folders do not simply agree.

import { posix } from 'node:path';
import { addTo, groupBy } from '../../base/collections.ts';
import { commonFolder, isWithin } from '../../repo/tree.ts';
import { environmentIn, isInEnvironments } from '../candidates.ts';

type Relation = (one: string, other: string) => boolean;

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
export function underOneName(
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
export function splitByVariant(groups: Map<string | undefined, string[]>, areAlternatives: Relation): void {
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
