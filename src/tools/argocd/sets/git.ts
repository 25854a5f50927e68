// The git generator: one set of parameters for each folder, or for each object in a file.

import { posix } from 'node:path';
import { matchesGlob } from '../../../base/glob.ts';
import { normalizedName } from '../../../render/template/function-sets.ts';
import { type FieldPath, isObject, type JsonObject, listAt, textAt, valueAt } from '../../../repo/json.ts';
import type { SourceFile } from '../../../repo/source-file.ts';
import { type FileTree, joinPath, walkFiles } from '../../../repo/tree.ts';
import { foldersIn } from '../../paths.ts';
import { flatten, Stop, type Syntax } from './template.ts';

/** `read` is told of each file that gives parameters. */
export function gitParameters(
  tree: FileTree,
  generator: JsonObject,
  at: FieldPath,
  { syntax, read, globsStrictly }: { syntax: Syntax; read(file: SourceFile): void; globsStrictly: boolean },
): JsonObject[] {
  const describe = (folder: string, file?: string): JsonObject =>
    pathParameters(folder, file, textAt(generator, 'pathParamPrefix'), syntax);
  if (listAt(generator, 'directories').length > 0) {
    const folders = foldersIn(tree, (folder) => !posix.basename(folder).startsWith('.'));
    const matches = (pattern: string, folder: string): boolean => matchesGlob(pattern, folder, 'go');
    return picked(folders, generator, 'directories', matches).map((folder) => describe(folder));
  }
  const paths = [...walkFiles(tree, '.', (folder) => folder !== '.git')];
  // By default, as git matches a path: `*` crosses folders.
  const matches = (pattern: string, path: string): boolean =>
    globsStrictly
      ? matchesGlob(joinPath(pattern), path, 'doublestar')
      : matchesGlob(pattern.replace(/^\.\//, ''), path);
  return picked(paths, generator, 'files', matches).flatMap((path) => {
    const file = tree.file(path);
    if (!file) return [];
    read(file);
    const { documents, error } = file.yaml('kubectl');
    const value = documents[0]?.value;
    const items = Array.isArray(value) ? value : [value ?? {}];
    if ((error && value === undefined) || !items.every(isObject))
      throw new Stop(`unable to parse file ${file.path}`, [...at, 'files'], true);
    return items.map((item) => ({
      ...(syntax.isGo ? item : flatten(item)),
      ...describe(posix.dirname(path), posix.basename(path)),
    }));
  });
}

/** Which of the files gave these parameters. They keep its path through a matrix or a merge. */
export function fileBehind(parameters: JsonObject, files: readonly SourceFile[]): SourceFile | undefined {
  const flat = flatten(parameters);
  const [path, second] = Object.keys(flat)
    .filter((key) => /(^|\.)path\.filename$/.test(key))
    .map((key) => {
      const name = key.replace(/\.filename$/, '');
      return joinPath(textAt(flat, `${name}.path`) ?? textAt(flat, name) ?? '.', textAt(flat, key) ?? '');
    });
  return second ? undefined : files.find((file) => file.path === path);
}

/** Any exclusion that matches wins. */
function picked(
  paths: string[],
  generator: JsonObject,
  field: string,
  matches: (pattern: string, path: string) => boolean,
): string[] {
  return paths.filter((path) => {
    const rules = listAt(generator, field).filter((rule) => matches(textAt(rule, 'path') ?? '', path));
    return rules.length > 0 && !rules.some((rule) => valueAt(rule, 'exclude') === true);
  });
}

function pathParameters(
  folder: string,
  filename: string | undefined,
  prefix: string | undefined,
  { isGo }: Syntax,
): JsonObject {
  const basename = posix.basename(folder);
  const segments = folder.split('/');
  const parts = {
    basename,
    basenameNormalized: normalizedName(basename),
    ...(filename && { filename, filenameNormalized: normalizedName(filename) }),
  };
  if (isGo) {
    const path = { path: folder, segments, ...parts };
    return prefix ? { [prefix]: { path } } : { path };
  }
  const name = prefix ? `${prefix}.path` : 'path';
  const indexed = Object.fromEntries(segments.map((segment, index) => [`${name}[${index}]`, segment]));
  return { [name]: folder, ...flatten(parts, name), ...indexed };
}
