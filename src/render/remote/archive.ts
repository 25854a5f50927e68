import { posix } from 'node:path';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { messageOf } from '../../base/errors.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import { isWithin, joinPath, pathInside } from '../../repo/tree.ts';
import type { Files } from '../cache/pack.ts';

/** The files of a tar archive, gzipped or not, in memory. Links become copies; one that leads outside is left out. */
export async function unpack(archive: Uint8Array): Promise<Files> {
  const files = new Map<string, Uint8Array>();
  const links = new Map<string, string>();
  let entries = 0;
  let size = 0;
  let refusal: Error | undefined;
  const onReadEntry = (entry: ReadEntry): void => {
    const path = joinPath(entry.path);
    size += entry.size;
    if (++entries > LIMITS.archiveEntries) refusal ??= new LimitError('the archive', 'archiveEntries');
    else if (size > LIMITS.unpackedBytes) refusal ??= new LimitError('the archive', 'unpackedBytes');
    else if (!pathInside('.', entry.path))
      refusal ??= new Error(`the archive has an entry outside itself: ${JSON.stringify(entry.path)}`);
    else if (entry.type === 'Link') links.set(path, joinPath(entry.linkpath ?? ''));
    else if (entry.type === 'SymbolicLink' && !entry.linkpath?.startsWith('/'))
      links.set(path, joinPath(posix.dirname(path), entry.linkpath ?? ''));
    else if (entry.type.endsWith('File') && path !== '.') {
      const chunks: Buffer[] = [];
      entry.on('data', (chunk) => chunks.push(chunk)).on('end', () => files.set(path, Buffer.concat(chunks)));
    }
    entry.resume();
  };
  const damaged = (error: unknown): void => {
    refusal ??= new Error(`the archive is damaged (${messageOf(error)})`);
  };
  const parser = new Parser({ strict: true, onReadEntry });
  parser.on('error', damaged);
  // Piece by piece, so that a refusal comes before the rest is inflated.
  const isGzipped = archive[0] === 0x1f && archive[1] === 0x8b;
  let inflated = 0;
  try {
    for await (const piece of isGzipped
      ? createGunzip({ chunkSize: 256 * 1024 }).end(archive)
      : [Buffer.from(archive)]) {
      inflated += piece.length;
      if (inflated > LIMITS.unpackedBytes) refusal ??= new LimitError('the archive', 'unpackedBytes');
      if (refusal) break;
      parser.write(piece);
    }
    parser.end();
  } catch (error) {
    damaged(error);
  }
  if (refusal) throw refusal;
  return withLinksCopied(files, links, size);
}

function withLinksCopied(files: Map<string, Uint8Array>, links: ReadonlyMap<string, string>, unpacked: number): Files {
  let size = unpacked;
  let searched = 0;
  const copy = (from: string, to: string): void => {
    const bytes = files.get(from);
    if (!bytes || files.has(to)) return;
    size += bytes.length;
    files.set(to, bytes);
    if (files.size > LIMITS.archiveEntries) throw new LimitError('the archive', 'archiveEntries');
    if (size > LIMITS.unpackedBytes) throw new LimitError('the archive', 'unpackedBytes');
  };
  // The second round resolves links that point to other links.
  for (const [link, target] of [...links, ...links]) {
    if (!isWithin(target, '.') || isWithin(link, target)) continue;
    searched += files.has(target) ? 0 : files.size;
    if (searched > 500 * LIMITS.archiveEntries) throw new LimitError('the archive with its links', 'archiveEntries');
    const paths = files.has(target) ? [target] : [...files.keys()].filter((each) => isWithin(each, target));
    for (const path of paths) copy(path, link + path.slice(target.length));
  }
  return files;
}
