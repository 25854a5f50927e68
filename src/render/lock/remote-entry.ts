// Of another repository the lock file holds the list of files, and those that were read, compressed.
// They stay whole, because a patch may reach for any field.
import { createRequire } from 'node:module';
import { type Json, textAt } from '../../repo/json.ts';
import { LIMITS, LimitError } from '../../repo/limits.ts';
import { isWithin, joinPath } from '../../repo/tree.ts';
import type { LazyFiles } from '../cache/pack.ts';
import { LOCK_FILE } from './types.ts';

/** Few runs need it, and those cannot await an import. */
function zlib(): typeof import('node:zlib') {
  return createRequire(process.execPath)('node:zlib');
}

/** Like input past a limit, it leaves what asked for the file unseen. */
class NotLockedError extends LimitError {
  constructor(what: string) {
    super(what, 'fileBytes');
    this.message = `${what} is not in ${LOCK_FILE}`;
  }
}

/** `before` is the old entry. Its text stays where the content does, since compressors differ. */
export function encodeRemote(paths: readonly string[], files: ReadonlyMap<string, Uint8Array>, before?: Json): object {
  const encode = (bytes: Uint8Array, old: string | undefined): string =>
    old && decode(old)?.equals(bytes) ? old : zlib().gzipSync(bytes, { level: 9 }).toString('base64');
  const encoded = [...files.keys()]
    .sort()
    .map((path) => [path, encode(files.get(path) ?? Buffer.of(), textAt(before, 'files', path))]);
  return {
    paths: encode(Buffer.from(paths.toSorted().join('\n')), textAt(before, 'paths')),
    files: Object.fromEntries(encoded),
  };
}

export function decodeRemote(entry: Json, title: string, onMissing: (path: string) => void): LazyFiles | undefined {
  const paths = decode(textAt(entry, 'paths') ?? '')
    ?.toString()
    .split('\n', LIMITS.archiveEntries);
  const read = (path: string): Uint8Array => {
    const bytes = decode(textAt(entry, 'files', path) ?? '');
    if (bytes) return bytes;
    onMissing(path);
    throw new NotLockedError(`${path} of ${title}`);
  };
  const isProper = (path: string): boolean => path !== '.' && path === joinPath(path) && isWithin(path, '.');
  return paths && new Map(paths.filter(isProper).map((path) => [path, () => read(path)]));
}

function decode(text: string): Buffer | undefined {
  try {
    return zlib().gunzipSync(Buffer.from(text, 'base64'), { maxOutputLength: LIMITS.fileBytes });
  } catch {
    return undefined;
  }
}
