import {
  closeSync,
  type Dirent,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { join, sep } from 'node:path';
import { remember } from '../base/collections.ts';
import { isInside, pathFrom } from '../base/disk-paths.ts';
import { UnreadableError } from '../base/errors.ts';
import { LIMITS, LimitError } from '../base/limits.ts';
import { askGitForIgnored } from './ignored.ts';
import { SourceFile } from './source-file.ts';
import { entryAt, type FileTree, isWithin, sortedEntries, type TreeEntry } from './tree.ts';

/** A folder on disk. Every path is resolved through the listings, so nothing outside the folder is ever read. */
export class DiskTree implements FileTree {
  readonly root: string;
  readonly outsideLinks = new Set<string>();
  readonly filesRead = new Set<string>();
  #ignored?: { readonly paths?: ReadonlySet<string> };
  readonly #listings = new Map<string, ReadonlyMap<string, TreeEntry> | undefined>();
  readonly #files = new Map<string, SourceFile>();

  /** @param label For a folder that is not the user's repository: where it is from, put before its files' paths. */
  constructor(
    root: string,
    private readonly label?: string,
  ) {
    this.root = realpathSync(root);
  }

  readonly ignored = (): ReadonlySet<string> | undefined => {
    this.#ignored ??= { paths: askGitForIgnored(this.root) };
    return this.#ignored.paths;
  };

  list(directory: string): ReadonlyMap<string, TreeEntry> | undefined {
    return remember(this.#listings, directory, () => {
      const exists =
        isWithin(directory, '.') && !directory.startsWith('/') && entryAt(this, directory)?.type === 'directory';
      return exists ? permitted(directory, () => this.#readDirectory(`${this.root}${sep}${directory}`)) : undefined;
    });
  }

  file(path: string): SourceFile | undefined {
    const known = this.#files.get(path);
    if (known || entryAt(this, path)?.type !== 'file') return known;
    const shown = this.label ? `${this.label}//${path}` : path;
    const read = (): Uint8Array => {
      const bytes = permitted(shown, () => readLimited(`${this.root}${sep}${path}`, shown));
      this.filesRead.add(path);
      return bytes;
    };
    const file = new SourceFile(shown, read, !!this.label);
    this.#files.set(path, file);
    return file;
  }

  #readDirectory(directory: string): Map<string, TreeEntry> {
    return sortedEntries(
      readdirSync(directory, { withFileTypes: true }).flatMap((dirent) => {
        const entry = dirent.isSymbolicLink() ? this.#follow(join(directory, dirent.name)) : entryOf(dirent);
        return entry ? [[dirent.name, entry] as const] : [];
      }),
    );
  }

  #follow(link: string): TreeEntry | undefined {
    try {
      const target = realpathSync(link);
      const isOutside = !isInside(target, this.root);
      if (isOutside) this.outsideLinks.add(pathFrom(this.root, link));
      const entry = isOutside ? undefined : entryOf(statSync(target));
      return entry && { ...entry, link: true };
    } catch {
      // A link that leads nowhere, or in a circle.
      return undefined;
    }
  }
}

function permitted<T>(shown: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
    throw new UnreadableError(`${shown} cannot be read: permission denied`);
  }
}

function entryOf(item: Pick<Dirent, 'isFile' | 'isDirectory'>): TreeEntry | undefined {
  if (item.isDirectory()) return { type: 'directory' };
  return item.isFile() ? { type: 'file' } : undefined;
}

export function readLimited(path: string, shown: string): Uint8Array {
  const descriptor = openSync(path, 'r');
  try {
    const { size } = fstatSync(descriptor);
    if (size > LIMITS.fileBytes) throw new LimitError(shown, 'fileBytes');
    // One read nearly always gets the whole file, and readFileSync would first ask for its size again.
    const bytes = Buffer.allocUnsafe(size);
    return size > 0 && readSync(descriptor, bytes, 0, size, 0) === size ? bytes : readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
