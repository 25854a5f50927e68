import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { remember } from '../../base/collections.ts';
import { DiskTree } from '../../repo/disk-tree.ts';
import { entryAt, type FileTree, joinPath } from '../../repo/tree.ts';
import { chartFileIn } from '../survey.ts';
import type { OciSource, RepositoryChart } from './types.ts';
import { normaliseUrl, withoutCredentials } from './url.ts';
import { highestMatch } from './versions.ts';

export interface TreePath {
  readonly tree: FileTree;
  readonly path: string;
}

/** The folders and files that `[sources]` puts in the place of URLs. Each stands for every revision. */
export class LocalCopies {
  readonly #places = new Map<string, TreePath | undefined>();

  constructor(
    private readonly options: { readonly root: string; readonly sources: Readonly<Record<string, string>> },
    private readonly notify: (notice: string) => void,
  ) {}

  /** The copy of this URL, or the place in the copy of the nearest URL above it. */
  find(url: string): TreePath | undefined {
    const parts = normaliseUrl(url).split('/');
    const [match] = Object.keys(this.options.sources)
      .map((key) => ({ key, prefix: normaliseUrl(key).split('/') }))
      .filter(({ prefix }) => prefix.every((part, index) => part === parts[index]))
      .sort((left, right) => right.prefix.length - left.prefix.length);
    const top = match && this.#placeOf(match.key);
    if (!top) return undefined;
    const { tree } = top;
    // The rest is taken from the URL as written, since file names keep their case.
    const written = url.split('/').filter(Boolean);
    const path = joinPath(top.path, ...written.slice(written.length - (parts.length - match.prefix.length)));
    return entryAt(tree, path) && { tree, path };
  }

  /** The copy may be the chart itself, or hold it as a folder or as archives, at its top or under `charts/`. */
  findChart(source: RepositoryChart | OciSource): TreePath | undefined {
    if (Object.keys(this.options.sources).length === 0) return undefined;
    const url = source.url.replace(/\/+$/, '');
    const whole = source.type === 'oci' ? url : `${url}/${source.name}`;
    const name = whole.slice(whole.lastIndexOf('/') + 1);
    const range = source.type === 'oci' ? source.semver || source.tag?.replace(/^latest$/, '') : source.version;
    for (const { tree, path } of [whole, whole.slice(0, -name.length - 1)].flatMap((each) => this.find(each) ?? [])) {
      if (tree.file(path)) return { tree, path };
      for (const folder of [path, joinPath(path, 'charts')]) {
        const archives = [...(tree.list(folder)?.keys() ?? [])].filter((file) => file.startsWith(`${name}-`));
        const versions = archives.flatMap((file) => /^(.+)\.tgz$/.exec(file.slice(name.length + 1))?.[1] ?? []);
        const version = highestMatch(versions, range);
        if (version) return { tree, path: joinPath(folder, `${name}-${version}.tgz`) };
        const chart = [joinPath(folder, name), folder].find((each) => chartFileIn(tree, each));
        if (chart) return { tree, path: chart };
      }
    }
    return undefined;
  }

  #placeOf(key: string): TreePath | undefined {
    return remember(this.#places, key, () => {
      const written = this.options.sources[key] ?? '';
      const target = resolve(this.options.root, written);
      const label = withoutCredentials(key);
      const exists = existsSync(target);
      if (!exists) this.notify(`[sources] gives ${written} for ${label}, but there is no such folder or file`);
      const [folder, path] = exists && statSync(target).isFile() ? [dirname(target), basename(target)] : [target, '.'];
      return exists ? { tree: new DiskTree(folder, label), path } : undefined;
    });
  }
}
