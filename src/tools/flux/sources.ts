// From a source reference to its files.

import { posix } from 'node:path';
import { remember } from '../../base/collections.ts';
import { trimPrefix } from '../../base/go-text.ts';
import {
  describe,
  type KubeObject,
  keyOf,
  keyOfManifest,
  type Manifest,
  type ObjectRef,
  refOf,
} from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Lookup } from '../../render/pending.ts';
import type { GitSource, OciSource } from '../../render/remote/types.ts';
import { normaliseUrl } from '../../render/remote/url.ts';
import type { Workspace } from '../../render/workspace.ts';
import { shortRefOf } from '../../repo/git.ts';
import { asCloned } from '../../repo/ignored.ts';
import { type Json, listAt, textAt, valueAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { type FileTree, isWithin, joinPath, serialOf, subtree, treeOf, walkFiles } from '../../repo/tree.ts';
import { doubtAboutRevision } from '../outside-input.ts';
import { absentSubmodules, submodulesIn } from '../submodules.ts';
import { DEFAULT_BRANCH, SOURCE_API, sourceRefAt } from './api.ts';
import { artifactOf } from './artifact.ts';
import { type Assembled, aliasesIn, assembleArtifact } from './artifact-generator.ts';
import { isOwnUrl, likelySource } from './checkout.ts';
import type { Known } from './known.ts';
import type { FluxRoot } from './roots.ts';

const subtrees = new WeakMap<FileTree, Map<string, FileTree>>();
const ignoreFiles = new WeakMap<FileTree, string[]>();
const composed = new WeakMap<Workspace, Map<string, Assembled>>();

export class Sources {
  /** Artifacts that their generator cannot put together. */
  readonly failures: { generator: Manifest; artifact: number; copy: number; failure: string }[] = [];
  /** With no declared root, the source that this checkout is taken to be. */
  readonly likely?: ObjectRef;
  readonly #trees = new Map<string, Lookup<FileTree>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly root: FluxRoot,
    private readonly known: Known,
  ) {
    this.likely = root.declared ? undefined : likelySource(workspace)?.ref;
  }

  /** The sources that must be known before this one can be read, itself included. */
  inputsOf(ref: ObjectRef): ObjectRef[] {
    const { object } = this.known.get(ref) ?? {};
    return [ref, ...(object ? upstreamOf(object) : [])];
  }

  isThisCheckout(ref: ObjectRef): boolean {
    const { source } = this.root;
    if (keyOf(ref) === keyOfManifest(source) || (ref.kind === this.likely?.kind && ref.name === this.likely.name))
      return true;
    const own = this.likely
      ? this.known.get({ ...this.likely, namespace: this.likely.namespace ?? source.object.metadata.namespace })
      : source;
    const [mine, theirs] = [own, this.known.get(ref)].map((each) => each && remoteOf(each.object));
    if (!theirs) return false;
    if (mine && normaliseUrl(mine.url) === normaliseUrl(theirs.url))
      return revisionOf(theirs) === undefined || revisionOf(theirs) === revisionOf(mine);
    const branches = mine?.type === 'git' ? [revisionOf(mine)] : ['main', 'master'];
    return branches.includes(revisionOf(theirs) ?? 'main') && isOwnUrl(this.workspace, theirs.url);
  }

  /** Why this checkout may not be at the revision that the source names. */
  doubtAbout(ref: ObjectRef): string | undefined {
    const source = this.known.get(ref);
    const remote = source && this.isThisCheckout(ref) ? remoteOf(source.object) : undefined;
    return remote?.type === 'git' ? doubtAboutRevision(this.workspace, remote.semver ?? remote.ref) : undefined;
  }

  /** The source's Git submodules: those that Flux fetches and we lack, and those that Flux leaves out. */
  submodulesOf(ref: ObjectRef): { readonly absent: string[]; readonly leftOut: string[] } {
    const source = this.known.get(ref);
    const isHere = this.isThisCheckout(ref);
    const isGit = ref.kind === 'GitRepository';
    const files = isHere ? { value: this.workspace.tree } : isGit && this.#fetch(ref, source);
    if (!files || 'unseen' in files) return { absent: [], leftOut: [] };
    // A source that no file holds may have been made with any setting.
    const isFlat = isGit && source && !source.generated && !valueAt(source.object, 'spec', 'recurseSubmodules');
    const filled = listAt(source?.object, 'spec', 'include').length > 0;
    return isFlat && !filled
      ? { absent: [], leftOut: submodulesIn(files.value) }
      : { absent: absentSubmodules(files.value), leftOut: [] };
  }

  treeOf(ref: ObjectRef): Lookup<FileTree> {
    const key = keyOf(ref);
    const cached = this.#trees.get(key);
    if (cached) return cached;
    this.#trees.set(key, { unseen: `${describe(ref)} is made from itself` });
    const tree = this.#read(ref);
    this.#trees.set(key, tree);
    return tree;
  }

  #read(ref: ObjectRef): Lookup<FileTree> {
    const source = this.known.get(ref);
    if (source && ref.kind === 'ExternalArtifact') return this.#generated(source, ref.name);
    const files = this.isThisCheckout(ref) ? { value: this.#checkout(ref) } : this.#fetch(ref, source);
    if ('unseen' in files) return files;
    const tree = files.value;
    const own = artifactOf(tree, this.#ignoreFilesOf(tree), source?.object);
    return source ? this.#withIncludes(source.object, own) : { value: own };
  }

  #checkout({ kind }: ObjectRef): FileTree {
    // An artifact or a bucket is filled from a working copy, often with what a build has left there.
    const tree = kind === 'GitRepository' ? asCloned(this.workspace.tree) : this.workspace.tree;
    const { prefix } = this.root;
    const known = remember(subtrees, tree, () => new Map<string, FileTree>());
    const top = remember(known, prefix, () => subtree(tree, prefix));
    remember(ignoreFiles, top, () =>
      outermostFirst(
        this.workspace.survey.paths
          .filter((path) => isWithin(path, prefix))
          .map((path) => trimPrefix(path, `${prefix}/`)),
      ),
    );
    return top;
  }

  #ignoreFilesOf(tree: FileTree): string[] {
    return remember(ignoreFiles, tree, () => outermostFirst([...walkFiles(tree, '.', (folder) => folder !== '.git')]));
  }

  #fetch(ref: ObjectRef, source?: Manifest): Lookup<FileTree> {
    if (!source) return { unseen: `${describe(ref)} is not in the repository` };
    const remote = remoteOf(source.object);
    if (!remote) return { unseen: `coldstart cannot read ${describe(ref)}` };
    return isOpaque({ ...remote })
      ? { unseen: 'its address depends on a value that we cannot know' }
      : this.workspace.remotes.tree(remote);
  }

  #withIncludes(source: KubeObject, own: FileTree): Lookup<FileTree> {
    const includes = listAt(source, 'spec', 'include');
    if (includes.length === 0) return { value: own };
    const others = includedIn(source).map((ref) => this.treeOf(ref));
    return this.#composed(includes, [{ value: own }, ...others], () => {
      const files = new Map<string, SourceFile | null>();
      for (const [index, other] of others.entries()) {
        if ('unseen' in other) return other;
        const field = (...path: string[]): string | undefined => textAt(includes, index, ...path);
        const part = subtree(other.value, joinPath(field('fromPath') ?? '.'));
        const target = field('toPath') ?? field('repository', 'name') ?? '';
        for (const path of walkFiles(part)) files.set(joinPath(target, path), part.file(path) ?? null);
      }
      return { value: treeOf(files, own) };
    });
  }

  /** Returns the identical tree in every pass. Pending renders are cached by their tree, and would otherwise restart. */
  #composed<T extends Assembled>(recipe: Json, inputs: readonly Lookup<FileTree>[], compose: () => T): T {
    const known = remember(composed, this.workspace, () => new Map<string, Assembled>());
    const parts = inputs.map((input) => ('value' in input ? serialOf(input.value) : input.unseen));
    return remember(known, JSON.stringify([recipe, parts]), compose) as T;
  }

  #generated(generator: Manifest, name: string): Lookup<FileTree> {
    const { object } = generator;
    if (object.kind === 'ExternalArtifact') return { unseen: `ExternalArtifact ${name} is made by another controller` };
    const artifacts = listAt(object, 'spec', 'artifacts');
    const artifact = artifacts.findIndex((each) => textAt(each, 'name') === name);
    const aliases = listAt(object, 'spec', 'sources').map((each) => textAt(each, 'alias'));
    const sourceOf = (alias: string): Lookup<FileTree> => {
      const ref = upstreamOf(object)[aliases.indexOf(alias)];
      return ref ? this.treeOf(ref) : { unseen: `${describe(refOf(object))} has no source ${alias}` };
    };
    const recipe = artifacts[artifact] ?? null;
    const assembled = this.#composed(recipe, aliasesIn(recipe).map(sourceOf), () => assembleArtifact(recipe, sourceOf));
    if (!('failure' in assembled)) return assembled;
    this.failures.push({ generator, artifact, ...assembled });
    return { unseen: `${describe(refOf(object))} cannot build it` };
  }
}

function outermostFirst(paths: readonly string[]): string[] {
  return paths
    .filter((path) => posix.basename(path) === '.sourceignore')
    .sort((left, right) => left.length - right.length);
}

/** The sources that a source, a HelmChart or a generator is made from. */
function upstreamOf(object: KubeObject): ObjectRef[] {
  const { namespace } = object.metadata;
  if (object.kind === 'HelmChart') return [sourceRefAt(object, 'spec', 'sourceRef') ?? []].flat();
  return [
    ...listAt(object, 'spec', 'sources').map((each) => ({
      apiVersion: SOURCE_API,
      kind: textAt(each, 'kind') ?? '',
      namespace: textAt(each, 'namespace') ?? namespace,
      name: textAt(each, 'name') ?? '',
    })),
    ...includedIn(object),
  ];
}

const includedIn = (source: KubeObject): ObjectRef[] =>
  listAt(source, 'spec', 'include').map((each) => ({
    ...refOf(source),
    name: textAt(each, 'repository', 'name') ?? '',
  }));

/** The field of a GitRepository's `ref` that counts, if any is set. */
export function gitRefOf(source: KubeObject | undefined): { field?: string; value: string } {
  const ref = (field: string): string | undefined => textAt(source, 'spec', 'ref', field);
  const field = ['commit', 'name', 'semver', 'tag', 'branch'].find(ref);
  return { field, value: (field && ref(field)) || DEFAULT_BRANCH };
}

export function remoteOf(source: KubeObject): GitSource | OciSource | undefined {
  const url = textAt(source, 'spec', 'url');
  const ref = (field: string): string | undefined => textAt(source, 'spec', 'ref', field);
  if (url && source.kind === 'GitRepository') {
    const { field, value } = gitRefOf(source);
    return field === 'semver'
      ? { type: 'git', url, semver: value }
      : { type: 'git', url, ref: value, isRefImplied: !field };
  }
  if (!url || source.kind !== 'OCIRepository') return undefined;
  const insecure = valueAt(source, 'spec', 'insecure') === true;
  const mediaType = textAt(source, 'spec', 'layerSelector', 'mediaType');
  const [semver, semverFilter] = [ref('semver'), ref('semverFilter')];
  return { type: 'oci', url, digest: ref('digest'), semver, semverFilter, tag: ref('tag'), insecure, mediaType };
}

function revisionOf(remote: GitSource | OciSource): string | undefined {
  const revision =
    remote.type === 'git' ? (remote.semver ?? remote.ref) : (remote.digest ?? remote.semver ?? remote.tag);
  return revision === 'HEAD' ? undefined : revision && shortRefOf(revision);
}
