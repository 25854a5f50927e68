// What source-controller keeps of a repository.

import { posix } from 'node:path';
import escapeRegExp from 'escape-string-regexp';
import ignore, { type Ignore } from 'ignore';
import { remember } from '../../base/collections.ts';
import type { KubeObject } from '../../kube/object.ts';
import { textAt, textsAt } from '../../repo/json.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import { entryAt, type FileTree, isWithin, joinPath, type TreeEntry } from '../../repo/tree.ts';

const VERSION_CONTROL = '.git/ .gitignore .gitmodules .gitattributes'.split(' ');
const DEFAULTS = (
  '*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml ' +
  '.drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml'
).split(' ');

/** Consecutive patterns of one ignore file that all ignore, or all restore. */
interface Rule {
  readonly directory: string;
  readonly restores: boolean;
  readonly matcher: Pick<Ignore, 'ignores'>;
}

function rulesOf(lines: readonly string[], directory = '.'): Rule[] {
  const rules: (Rule & { matcher: Ignore })[] = [];
  for (const line of lines.filter((each) => each.trim() && !each.startsWith('#'))) {
    const restores = line.startsWith('!');
    if (rules.at(-1)?.restores !== restores)
      rules.push({ directory, restores, matcher: ignore({ ignorecase: false }) });
    rules.at(-1)?.matcher.add(restores ? line.slice(1) : line);
  }
  return rules;
}

/** Flux's default patterns are plain names and suffixes. Every path is tested, so one regular expression holds them. */
function ruleOfNames(patterns: readonly string[]): Rule {
  const sourceOf = (pattern: string): string =>
    (pattern.startsWith('*') ? '' : '(?:^|/)') +
    escapeRegExp(pattern.replace('*', '')) +
    (pattern.endsWith('/') ? '' : '(?:/|$)');
  const expression = new RegExp(patterns.map(sourceOf).join('|'));
  return { directory: '.', restores: false, matcher: { ignores: (path) => expression.test(path) } };
}

const artifacts = new WeakMap<FileTree, Map<string, FileTree>>();

/**
 * The tree without symbolic links and ignored files. `ignoreFiles` are the paths of its `.sourceignore` files,
 * outermost first. Equal requests get the same tree, so that clusters share builds.
 */
export function artifactOf(tree: FileTree, ignoreFiles: readonly string[], source: KubeObject | undefined): FileTree {
  const patterns = textAt(source, 'spec', 'ignore') ?? '';
  const sparse = textsAt(source, 'spec', 'sparseCheckout');
  const known = remember(artifacts, tree, () => new Map<string, FileTree>());
  return remember(known, JSON.stringify([patterns, sparse]), () => {
    const own = [
      ...ignoreFiles.flatMap((path) => rulesOf(textIfReadable(tree.file(path)).split(/\r?\n/), posix.dirname(path))),
      ...rulesOf(patterns.split(/\r?\n/)),
    ];
    // One pattern of the user's switches the defaults off.
    const rules = [ruleOfNames(own.length > 0 ? VERSION_CONTROL : [...VERSION_CONTROL, ...DEFAULTS]), ...own];
    const kept = sparse.map((path) => joinPath(path));
    return filtered(tree, rules, kept);
  });
}

function filtered(tree: FileTree, rules: readonly Rule[], sparse: readonly string[]): FileTree {
  const listings = new Map<string, ReadonlyMap<string, TreeEntry> | undefined>();
  const mayRestore = rules.some(({ restores }) => restores);
  const isIgnored = (path: string, suffix: string): boolean =>
    rules.findLast(
      ({ directory, matcher }) =>
        path !== directory &&
        isWithin(path, directory) &&
        matcher.ignores(path.slice(directory === '.' ? 0 : directory.length + 1) + suffix),
    )?.restores === false;
  const keeps = (path: string, { type, link }: TreeEntry): boolean => {
    if (link || path === '.git') return false;
    if (sparse.length > 0 && !sparse.some((kept) => isWithin(path, kept) || isWithin(kept, path))) return false;
    if (type === 'file') return !isIgnored(path, '');
    // Unlike Git, a later pattern can restore a file below an ignored directory.
    return !isIgnored(path, '/') || (mayRestore && entriesOf(path).size > 0);
  };
  const entriesOf = (directory: string): ReadonlyMap<string, TreeEntry> =>
    remember(listings, directory, () => {
      const prefix = directory === '.' ? '' : `${directory}/`;
      return new Map([...(tree.list(directory) ?? [])].filter(([name, entry]) => keeps(prefix + name, entry)));
    }) ?? new Map();
  const artifact: FileTree = {
    list: (directory) => {
      if (listings.has(directory) && !mayRestore) return listings.get(directory);
      const isDirectory = isWithin(directory, '.') && entryAt(artifact, directory)?.type === 'directory';
      return isDirectory ? entriesOf(directory) : undefined;
    },
    file: (path) => (isWithin(path, '.') && entryAt(artifact, path)?.type === 'file' ? tree.file(path) : undefined),
  };
  return artifact;
}
