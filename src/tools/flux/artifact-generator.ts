import { posix } from 'node:path';
import { hasWildcard, matchesGlob } from '../../base/glob.ts';
import type { Lookup } from '../../render/pending.ts';
import { type Json, listAt, mergeMaps, objectAt, textAt, textsAt } from '../../repo/json.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { entryAt, type FileTree, joinPath, treeOf, walkFiles, withFoldersAbove } from '../../repo/tree.ts';
import { toYaml } from '../../repo/yaml.ts';
import { fixedPart } from '../paths.ts';

export type Assembled = Lookup<FileTree> | { readonly failure: string; readonly copy: number };

/** One entry of an ArtifactGenerator's `artifacts`, copied together from its sources. */
export function assembleArtifact(artifact: Json, sourceOf: (alias: string) => Lookup<FileTree>): Assembled {
  const files = new Map<string, SourceFile>();
  for (const [copy, operation] of listAt(artifact, 'copy').entries()) {
    const { alias, from } = inputOf(operation);
    const strategy = textAt(operation, 'strategy');
    if (strategy === 'Extract') return { unseen: 'it is unpacked from an archive' };
    const source = sourceOf(alias);
    if ('unseen' in source) return source;
    const copies = copiesOf(source.value, from, (textAt(operation, 'to') ?? '').replace(/^@artifact\//, './'), files);
    if (copies.length === 0) return { copy, failure: `no files match pattern '${from}' in source '${alias}'` };
    const excludes = textsAt(operation, 'exclude').flatMap((glob) => [glob, `**/${glob}`]);
    for (const [path, destination] of copies) {
      const file = source.value.file(path);
      if (!file || excludes.some((glob) => matchesGlob(glob, path, 'doublestar'))) continue;
      const earlier = strategy === 'Merge' ? files.get(destination) : undefined;
      files.set(destination, earlier ? merged(earlier, file) : file);
    }
  }
  return { value: treeOf(files) };
}

/** The sources that one entry copies from. Its generator's others may be made from this very artifact. */
export function aliasesIn(artifact: Json): string[] {
  return listAt(artifact, 'copy').map((operation) => inputOf(operation).alias);
}

function inputOf(operation: Json): { alias: string; from: string } {
  const [, alias = '', from = ''] = /^@([^/]+)\/(.*)$/.exec(textAt(operation, 'from') ?? '') ?? [];
  return { alias, from };
}

function copiesOf(
  source: FileTree,
  from: string,
  to: string,
  placed: ReadonlyMap<string, SourceFile>,
): [string, string][] {
  const path = joinPath(from);
  if (hasWildcard(from)) {
    const base = fixedPart(path);
    // Only a plain folder before a final /** is stripped; any other pattern keeps the whole path.
    const stripped = path === `${base}/**` ? base : '.';
    const isMatched = (file: string): boolean =>
      withFoldersAbove(file).some((each) => each !== '.' && matchesGlob(path, each, 'doublestar'));
    return [...walkFiles(source, base)]
      .filter(isMatched)
      .map((file) => [file, joinPath(to, posix.relative(`/${stripped}`, `/${file}`))]);
  }
  if (entryAt(source, path)?.type === 'file') {
    const isFolder = to.endsWith('/') || [...placed.keys()].some((each) => each.startsWith(`${joinPath(to)}/`));
    return [[path, isFolder ? joinPath(to, posix.basename(path)) : joinPath(to)]];
  }
  return [...walkFiles(source, path)].map((file) => [
    file,
    joinPath(to, posix.relative(`/${posix.dirname(path)}`, `/${file}`)),
  ]);
}

function merged(under: SourceFile, over: SourceFile): SourceFile {
  const [base, overlay] = [under, over].map((file) => objectAt(file.yaml('kubectl').documents[0]?.value));
  return SourceFile.fromText(`${over.path} (merged)`, toYaml(mergeMaps(base ?? {}, overlay ?? {})), true);
}
