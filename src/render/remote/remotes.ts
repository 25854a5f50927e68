import { remember } from '../../base/collections.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import { asCloned } from '../../repo/ignored.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { type FileTree, subtree, treeOf } from '../../repo/tree.ts';
import type { LazyFiles } from '../cache/pack.ts';
import type { Lock } from '../lock/lock.ts';
import { OFFLINE } from '../obstacles.ts';
import type { Lookup, Pending } from '../pending.ts';
import type { RenderOptions } from '../renderers.ts';
import type { Download, Downloads } from './downloads.ts';
import type { LocalCopies } from './local-copies.ts';
import { idOf, titleOf, URL_CONTENT } from './source.ts';
import type { GitSource, OciSource, Remotes, UrlSource } from './types.ts';

type Source = GitSource | OciSource | UrlSource;

/** Answers from the best at hand: a copy under `[sources]`, a download, the lock file. */
export class RemoteKnowledge implements Remotes {
  readonly #answers = new Map<string, Lookup<FileTree>>();
  readonly #copies = new Map<string, FileTree>();
  /** The files that the run has read of each source, for the lock file. */
  readonly #read = new Map<string, Set<string>>();

  constructor(
    private readonly copies: LocalCopies,
    private readonly downloads: Downloads,
    private readonly lock: Lock,
    private readonly pending: Pending,
    private readonly options: RenderOptions,
  ) {}

  tree(source: GitSource | OciSource): Lookup<FileTree> {
    const copy = this.copies.find(source.url);
    if (!copy?.tree.list(copy.path)) return this.#remote(source);
    return {
      value: remember(this.#copies, source.url, () =>
        subtree(source.type === 'git' ? asCloned(copy.tree) : copy.tree, copy.path),
      ),
    };
  }

  file(url: string): Lookup<SourceFile> {
    const copy = this.copies.find(url);
    const local = copy?.tree.file(copy.path);
    if (local) return { value: local };
    const found = this.#remote({ type: 'url', url });
    const value = 'value' in found ? found.value.file(URL_CONTENT) : undefined;
    return value ? { value } : 'unseen' in found ? found : { unseen: 'it has no content' };
  }

  #remote(source: Source): Lookup<FileTree> {
    const id = idOf(source);
    if (!this.#answers.has(id)) {
      const stored = this.downloads.stored(source);
      const lacksValues = this.options.wholeObjects && !this.options.offline && !!stored?.withheld.size;
      if (stored && this.downloads.isFresh(stored) && !lacksValues) this.#settle(source, { value: stored });
      else if (this.options.offline) this.#settle(source, OFFLINE);
      else this.#fetch(source);
    }
    return this.#answers.get(id) ?? { unseen: 'it is still being downloaded' };
  }

  #fetch(source: Source): void {
    this.pending.want(`download ${idOf(source)}`, async () => this.#settle(source, await this.downloads.fetch(source)));
  }

  #settle(source: Source, found: Lookup<Download>): void {
    const download = 'value' in found ? found.value : undefined;
    const files: LazyFiles | undefined = download?.files ?? this.lock.remote(source);
    const read = remember(this.#read, idOf(source), () => new Set<string>());
    const failure = 'unseen' in found ? found : { unseen: '' };
    this.lock.noteRemote(
      source,
      files ? { value: { files: new Map([...files, ...(download?.withheld ?? [])]), read } } : failure,
    );
    if (!files) return void this.#answers.set(idOf(source), failure);

    const title = titleOf(source);
    const sourceFile = (path: string, content: () => Uint8Array): SourceFile => {
      const shown = source.type === 'url' ? title : `${title}//${path}`;
      const load = (): Uint8Array => {
        const bytes = content();
        if (bytes.length > LIMITS.fileBytes) throw new LimitError(shown, 'fileBytes');
        // The cache has this file without its Secret values. The next pass gets it whole.
        if (download?.cached && download.withheld.has(path) && !this.options.offline) this.#fetch(source);
        read.add(path);
        return bytes;
      };
      return new SourceFile(shown, load, true);
    };
    const tree = treeOf(new Map([...files].map(([path, content]) => [path, sourceFile(path, content)])));
    this.#answers.set(idOf(source), { value: tree });
  }
}
