// Which repoURL stands for the repository that is being checked.

import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import type { Manifest } from '../../kube/object.ts';
import type { Guess } from '../../model/types.ts';
import type { Lookup } from '../../render/pending.ts';
import type { Remotes } from '../../render/remote/types.ts';
import { normaliseUrl, withoutCredentials } from '../../render/remote/url.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { Config } from '../../repo/config.ts';
import { isDefaultBranch, isMainLine, shortRefOf } from '../../repo/git.ts';
import { asCloned } from '../../repo/ignored.ts';
import { childrenOf, isObject, type Json, type JsonObject, listAt, textAt, textsAt } from '../../repo/json.ts';
import { entryAt, type FileTree, isWithin, joinPath } from '../../repo/tree.ts';
import { fixedPart, meantFolder } from '../paths.ts';
import { absentSubmodules } from '../submodules.ts';
import type { Source } from './api.ts';
import { artifactIn, isRange, revisionOf } from './api.ts';
import { THIS_REPOSITORY } from './assumed.ts';

/** A source or a git generator, with the paths that it expects. */
interface Mention {
  readonly url: string;
  /** `url` before it was normalised. */
  readonly written: string;
  readonly revision: string;
  readonly paths: readonly string[];
  readonly file: string;
}

const PLACEHOLDER = /\{\{|\$\{/;

/** Tools such as idpbuilder rewrite an address with a scheme of their own before Argo CD sees it. */
const hasOwnScheme = (url: string): boolean => /^(?!(https?|ssh|git|git\+ssh|oci|file):)[a-z][\w+.-]*:\/\//i.test(url);

export class Checkout {
  /** Set where so little speaks for this checkout that the roots may as well name another repository. */
  readonly guess?: Guess;
  /** A repository that is mirrored has several. */
  readonly #urls: Set<string>;
  /** The folders that the config gives for addresses. */
  readonly #configured: ReadonlyMap<string, string>;
  #revision: string;
  /** No written address is this checkout's, and some are templates. */
  #isUnnamed: boolean;

  /** @param others Applications from all over the repository. They are used if no path of the roots exists here. */
  constructor(
    private readonly workspace: Workspace,
    roots: readonly Manifest[],
    others: () => readonly Manifest[],
  ) {
    const sources = Object.entries(workspace.config.sources ?? {});
    this.#configured = new Map(sources.map(([url, folder]) => [normaliseUrl(url), joinPath(folder)]));
    const isOpen = ({ url }: Mention): boolean => (this.#configured.get(url) ?? '.') === '.';
    const declared = [...this.#configured].flatMap(([url, folder]) => (folder === '.' ? [url] : []));
    const own = mentionsIn(roots).filter(isOpen);
    const { urls, telling, isWeak } = identify(workspace, declared, own, () => mentionsIn(others()).filter(isOpen));
    this.#urls = new Set(urls);
    this.#isUnnamed = telling.length === 0 && (urls.length === 0 || own.length === 0);
    const ofRoots = own.filter(({ url, revision }) => this.#urls.has(url) && !PLACEHOLDER.test(revision));
    // Beside the main line, another branch holds something else, such as rendered manifests.
    const onMainLine = ofRoots.filter(({ revision }) => isMainLine(revision));
    const usual = commonest(
      [onMainLine, ofRoots].find((each) => each.length > 0) ?? telling,
      ({ revision }) => revision,
    );
    this.#revision = isOtherBranch(workspace.tree, usual) ? '' : (usual[0]?.revision ?? '');
    const shown = withoutCredentials(telling[0]?.written ?? '');
    const what = `no Git remote says that this checkout is ${shown}`;
    if (isWeak) this.guess = { what, settledBy: { sources: { [shown]: '.' } }, affects: 'all' };
  }

  is(fields: JsonObject): boolean {
    const url = textAt(fields, 'repoURL') ?? '';
    if (url === THIS_REPOSITORY) return true;
    if (hasOwnScheme(url) || !this.#urls.has(normaliseUrl(url))) return false;
    const revision = shortRefOf(revisionOf(fields));
    if (isDefaultBranch(revision) || revision === this.#revision) return true;
    return isDefaultBranch(this.#revision) && isMainLine(revision);
  }

  /** The files behind a source or a git generator. */
  treeOf(fields: JsonObject): Lookup<FileTree> {
    const { tree, remotes } = this.workspace;
    const url = textAt(fields, 'repoURL') ?? '';
    if (url === THIS_REPOSITORY) return { value: asCloned(tree) };
    const revision = revisionOf(fields);
    const path = joinPath(textAt(fields, 'path') ?? '.');
    const isConfigured = this.#configured.has(normaliseUrl(url));
    if (hasOwnScheme(url) && !isConfigured) return { unseen: 'its address has a scheme that Argo CD does not read' };
    // If every written address is a template, the first filled-in one whose path exists here is taken for this checkout.
    if (this.#isUnnamed && !isConfigured && !PLACEHOLDER.test(url) && path !== '.' && tree.list(path)) {
      this.#isUnnamed = false;
      this.#urls.add(normaliseUrl(url));
      this.#revision = shortRefOf(revision);
    }
    if (this.is(fields)) return { value: url.startsWith('oci://') ? tree : asCloned(tree) };
    if (PLACEHOLDER.test(url + revision)) return { unseen: 'its address holds a placeholder' };
    const artifact = artifactIn(fields);
    return artifact ? remotes.tree(artifact) : gitTree(remotes, url, revision, textAt(fields, 'tagPrefix'));
  }

  /** The config line that shows us a source whose address stands for a folder beside its Application. */
  settlementOf({ fields, at }: Source): Config | undefined {
    const url = textAt(fields, 'repoURL') ?? '';
    const folder = joinPath(posix.dirname(at().file.path), url.replace(/^.*?:\/\//, ''));
    return hasOwnScheme(url) && this.workspace.tree.list(folder) ? { sources: { [url]: folder } } : undefined;
  }
}

function gitTree(remotes: Remotes, url: string, revision: string, tagPrefix: string | undefined): Lookup<FileTree> {
  if (isRange(revision)) {
    const found = remotes.tree({ type: 'git', url, semver: revision, ...(tagPrefix && { tagPrefix }) });
    // With no tag in the range, `1.x` is the name of a branch.
    if ('value' in found || !found.isAbsent || !/^[\w.]+$/.test(revision)) return found;
  }
  const prefix = /^v?\d+(\.\d+){0,2}([-+]|$)/.test(revision) ? (tagPrefix ?? '') : '';
  return remotes.tree({ type: 'git', url, ref: isDefaultBranch(revision) ? undefined : prefix + revision });
}

interface Identity {
  readonly urls: readonly string[];
  /** The mentions that it rests on. */
  readonly telling: readonly Mention[];
  readonly isWeak?: boolean;
}

/** A remote decides where it is named. Forks and mirrors have another, so paths that exist here count as well. */
function identify(
  { tree, gitRemotes }: Workspace,
  declared: readonly string[],
  own: readonly Mention[],
  others: () => readonly Mention[],
): Identity {
  const remotes = gitRemotes()
    .filter((url) => url.includes(':'))
    .map(normaliseUrl);
  const known = [...declared, ...remotes];
  const submodules = absentSubmodules(tree);
  const isHere = (path: string): boolean =>
    path !== '.' && (!!entryAt(tree, path) || submodules.some((each) => isWithin(path, each)));
  const exists = ({ paths }: Mention): boolean => paths.some(isHere);
  const isNamesake = ({ url }: Mention): boolean => known.some((each) => posix.basename(each) === posix.basename(url));
  const byUrl = (mentions: readonly Mention[]): Mention[] => commonest(mentions, ({ url }) => url);
  const named = own.filter(({ url }) => known.includes(url));
  if (named.length > 0) return { urls: known, telling: named };

  let telling = byUrl(own.filter(exists));
  if (telling.length === 0) telling = byUrl(others().filter(exists));
  if (telling.length === 0)
    telling = byUrl(own.filter((each) => (known.length === 0 || isNamesake(each)) && nearlyExists(tree, each)));
  const [first] = telling;
  if (!first) return { urls: known, telling };
  // The repository names itself elsewhere, so another address at another revision is somebody's fork.
  const toRemote = others().filter(({ url }) => known.includes(url));
  const isFork = !known.includes(first.url) && toRemote.every(({ revision }) => revision !== first.revision);
  // Another owner's repository of another name may be laid out alike, down to the names of its branches.
  const isStranger =
    !isNamesake(first) &&
    !known.some((url) => posix.dirname(url) === posix.dirname(first.url)) &&
    toRemote.length > 2 * others().filter(({ url }) => url === first.url).length;
  if (toRemote.length > 0 && !isMainLine(first.revision) && (isFork || isStranger))
    return { urls: known, telling: toRemote };
  const urls = [...known, first.url];
  if (isNamesake(first)) return { urls, telling };
  const paths = (): string[] => [
    ...new Set([...own, ...others()].flatMap((each) => (each.url === first.url ? each.paths : []))),
  ];
  if (known.length === 0) return { urls, telling, isWeak: !exists(first) && paths().every((path) => path === '.') };
  // The remote names another repository, so one folder of the same name may be chance.
  const [wanted, present] = [paths().filter((path) => path !== '.'), paths().filter(isHere)];
  return present.length * 2 < wanted.length
    ? { urls: known, telling: [] }
    : { urls, telling, isWeak: present.length < 2 };
}

/** A branch of rendered manifests has folders of its own. None of them is here, or looks like one that is. */
function isOtherBranch(tree: FileTree, mentions: readonly Mention[]): boolean {
  return mentions.every(
    (each) =>
      !isMainLine(each.revision) &&
      each.paths.length > 0 &&
      !each.paths.some((path) => entryAt(tree, path)) &&
      !nearlyExists(tree, each),
  );
}

function commonest(mentions: readonly Mention[], keyOf: (mention: Mention) => string): Mention[] {
  return [...groupBy(mentions, keyOf).values()].reduce((most, each) => (each.length > most.length ? each : most), []);
}

/** Whether it names the top folder, or what looks like a mistyped path of this repository. */
function nearlyExists(tree: FileTree, { paths, file }: Mention): boolean {
  return paths.some((path) => path === '.' || meantFolder(tree, path, file));
}

function mentionsIn(manifests: readonly Manifest[]): Mention[] {
  return manifests.flatMap(({ object, origin }) => {
    const sources = [...withRepository(object.spec)];
    const valueFiles = sources.flatMap((source) => textsAt(source, 'helm', 'valueFiles'));
    return sources
      .filter((source) => !source.chart && !PLACEHOLDER.test(textAt(source, 'repoURL') ?? ''))
      .filter((source) => !hasOwnScheme(textAt(source, 'repoURL') ?? ''))
      .map((source) => {
        const prefix = `$${textAt(source, 'ref')}/`;
        // The top of an artifact says nothing about what it was made from.
        const isTelling = (path: string): boolean => path !== '.' || !artifactIn(source);
        const patterns = [source, ...listAt(source, 'directories'), ...listAt(source, 'files')];
        const paths = [
          ...patterns.flatMap((each) => textAt(each, 'path') ?? []),
          ...valueFiles.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length)),
        ];
        return {
          url: normaliseUrl(textAt(source, 'repoURL') ?? ''),
          written: textAt(source, 'repoURL') ?? '',
          revision: shortRefOf(revisionOf(source)),
          paths: paths.map(fixedPart).filter(isTelling),
          file: origin.file.path,
        };
      });
  });
}

function* withRepository(value: Json | undefined): Generator<JsonObject> {
  if (isObject(value) && textAt(value, 'repoURL')) yield value;
  else for (const [, child] of childrenOf(value)) yield* withRepository(child);
}
