import { posix } from 'node:path';
import { LIMITS, LimitError } from '../../base/limits.ts';
import { type Json, listAt, textAt, valueAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { entryAt, type FileTree, joinPath } from '../../repo/tree.ts';
import type { LocalCopies, TreePath } from '../remote/local-copies.ts';
import type { RepositoryChart } from '../remote/types.ts';
import { chartFileIn, fieldsOf } from '../survey.ts';

/** A chart in a tree. An archive is one file named ''. */
export interface LocalChart {
  readonly path: string;
  readonly files: ReadonlyMap<string, SourceFile>;
  /** The content of Chart.yaml. */
  readonly metadata: Json;
  readonly dependencies: readonly Dependency[];
}

export interface Dependency {
  readonly name: string;
  /** The entry in Chart.yaml. */
  readonly entry: Json;
  readonly source?: RepositoryChart;
  /** Its folder in the same tree; or, beside `source`, its copy under `[sources]`. */
  readonly local?: LocalChart;
}

const NOT_THE_CHARTS = new Set(['.git', 'coldstart.lock', 'coldstart.toml']);
const DEEPEST = 32;

/** Undefined if there is no chart at that place. Throws a LimitError, as for dependencies that form a cycle. */
export function findLocalChart(
  place: TreePath,
  copies: LocalCopies,
  depth = 0,
  seen: { entries: number } = { entries: 0 },
): LocalChart | undefined {
  const { tree } = place;
  const path = joinPath(place.path);
  const archive = tree.file(path);
  if (archive) return { path, files: new Map([['', archive]]), metadata: null, dependencies: [] };
  if (!chartFileIn(tree, path)) return undefined;
  if (depth > DEEPEST) throw new LimitError(`the chart in ${path}`, 'nesting');
  const files = filesBelow(tree, path, seen);
  const read = (name: string): Json => files.get(name)?.yaml('kubectl').documents[0]?.value ?? null;

  const locked = dependencyEntries(read, 'lock');
  const dependencies = dependencyEntries(read).map((entry, index): Dependency => {
    const name = textAt(entry, 'name') ?? '';
    const url = textAt(entry, 'repository') ?? '';
    const below = (inner: TreePath | undefined): LocalChart | undefined =>
      inner && findLocalChart(inner, copies, depth + 1, seen);
    const folder = folderOfDependency(path, entry);
    if (folder) return { name, entry, local: below({ tree, path: folder }) };
    if (!url || url.startsWith('file://')) return { name, entry };
    const version = valueAt(textAt(locked[index], 'name') === name ? locked[index] : entry, 'version');
    const source: RepositoryChart = { type: 'repository', url, name, version: String(version ?? '*') };
    return { name, entry, source, local: below(copies.findChart(source)) };
  });
  return { path, files, metadata: read('Chart.yaml'), dependencies };
}

/** `read` gives the content of one of a chart's files. Older charts list their dependencies in a file of their own. */
export function dependencyEntries(read: (name: string) => Json | undefined, ending = 'yaml'): Json[] {
  return ['Chart', 'requirements'].flatMap((name) => listAt(read(`${name}.${ending}`), 'dependencies'));
}

function folderOfDependency(chart: string, entry: Json): string | undefined {
  const [, path] = /^file:\/\/(?!\/)(.*)/.exec(textAt(entry, 'repository') ?? '') ?? [];
  return path === undefined ? undefined : joinPath(chart, path);
}

/** The folders that the chart at `path` depends on through `file://`. */
export function dependencyFolders(tree: FileTree, path: string): string[] {
  const entries = dependencyEntries((name) => fieldsOf(tree.file(joinPath(path, name))));
  return entries.flatMap((entry) => folderOfDependency(path, entry) ?? []);
}

export function nameOfLocal({ path, metadata }: { path: string; metadata: unknown }): string {
  return textAt(metadata, 'name') ?? posix.basename(path).replace(/(-v?\d+\.\d+\.\d+.*)?\.(tgz|tar\.gz)$/, '');
}

/** Helm follows links to folders, so this does too, up to a depth that only a loop reaches. */
function filesBelow(tree: FileTree, top: string, seen: { entries: number }): Map<string, SourceFile> {
  const files = new Map<string, SourceFile>();
  const visit = (inner: string, depth: number): void => {
    if (depth > DEEPEST) throw new LimitError(`the chart in ${top}`, 'nesting');
    for (const name of tree.list(joinPath(top, inner))?.keys() ?? []) {
      if (++seen.entries > LIMITS.archiveEntries) throw new LimitError(`the chart in ${top}`, 'archiveEntries');
      if (NOT_THE_CHARTS.has(name)) continue;
      const path = joinPath(inner, name);
      const file = tree.file(joinPath(top, path));
      if (file) files.set(path, file);
      else if (entryAt(tree, joinPath(top, path))) visit(path, depth + 1);
    }
  };
  visit('.', 0);
  return files;
}
