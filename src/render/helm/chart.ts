// A chart in memory, with its subcharts unpacked.

import { posix } from 'node:path';
import { matchesGlob } from '../../base/glob.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import { type Json, type JsonObject, mergeMaps, objectAt, textAt } from '../../repo/json.ts';
import { decodeText } from '../../repo/source-file.ts';
import { joinPath, withFoldersAbove } from '../../repo/tree.ts';
import { parseYaml } from '../../repo/yaml.ts';
import type { Files } from '../cache/pack.ts';
import { dependencyEntries } from './local-chart.ts';

export interface Chart {
  readonly name: string;
  readonly metadata: Json;
  /** All but `charts/`. */
  readonly files: Files;
  readonly subcharts: readonly Chart[];
  /** Its folder, relative to the top chart's. Absent for a chart from an archive. */
  readonly home?: string;
}

function yamlOf(bytes: Uint8Array | undefined): Json {
  return parseYaml(decodeText(bytes), 'kubectl').documents[0]?.value ?? null;
}

/** Bounds what archives inside archives multiply into. */
export class ChartReader {
  #size = 0;

  async fromArchive(archive: Uint8Array, depth = 0): Promise<Chart> {
    const { unpack } = await import('../remote/archive.ts');
    return this.fromPackage(await unpack(archive), depth);
  }

  /** A package has the chart in a folder of any name. */
  fromPackage(files: Files, depth = 0): Promise<Chart> {
    const top = [...files.keys()].find((path) => /^[^/]+\/Chart\.yaml$/.test(path));
    if (!top && !files.has('Chart.yaml')) throw new Error('the archive holds no Chart.yaml');
    return this.fromFolder(
      top && !files.has('Chart.yaml') ? below(files, posix.dirname(top)) : files,
      undefined,
      depth,
    );
  }

  async fromFolder(all: Files, home: string | undefined, depth = 0): Promise<Chart> {
    const files = new Map([...all].filter(([path]) => !path.startsWith('charts/') && path !== '.helmignore'));
    for (const bytes of files.values()) this.#size += bytes.length;
    if (this.#size > LIMITS.unpackedBytes) throw new LimitError('the chart', 'unpackedBytes');
    if (depth > 32) throw new LimitError('the chart', 'nesting');
    const subcharts: Chart[] = [];
    for (const [path, bytes] of all) {
      const folder = /^(charts\/[^._/][^/]*)\/Chart\.yaml$/.exec(path)?.[1];
      if (folder) subcharts.push(await this.fromFolder(below(all, folder), home && joinPath(home, folder), depth + 1));
      else if (/^charts\/[^._/][^/]*\.tgz$/.test(path)) subcharts.push(await this.fromArchive(bytes, depth + 1));
    }
    const metadata = yamlOf(files.get('Chart.yaml'));
    return { name: textAt(metadata, 'name') ?? '', metadata, files, subcharts, home };
  }
}

function below(files: Files, folder: string): Files {
  const inside = [...files].filter(([path]) => path.startsWith(`${folder}/`));
  return new Map(inside.map(([path, bytes]) => [path.slice(folder.length + 1), bytes]));
}

/** Tells which paths of a chart folder helm leaves out. Its `!` is not Git's: it ignores all that does not match. */
export function helmIgnore(text: string): (path: string) => boolean {
  const rules = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /[^!/]/.test(line) && !line.startsWith('#'))
    .concat('templates/.?*')
    .map((line) => {
      const pattern = line.replace(/^!/, '').replace(/\/$/, '');
      const matches = (path: string): boolean => matchesGlob(pattern.replace(/^\//, ''), path, 'go');
      return (path: string, isFolder: boolean): boolean =>
        line.startsWith('!') !==
        ((isFolder || !line.endsWith('/')) && matches(pattern.includes('/') ? path : posix.basename(path)));
    });
  return (path) =>
    withFoldersAbove(path).some((each) => each !== '.' && rules.some((rule) => rule(each, each !== path)));
}

/** The chart and all below it, each with the folder that it gets in a scratch copy. */
export function* chartsIn(chart: Chart, folder = '.'): Generator<[Chart, string]> {
  yield [chart, folder];
  for (const [index, subchart] of chart.subcharts.entries())
    yield* chartsIn(subchart, joinPath(folder, `charts/${index}`));
}

/** The subcharts by the names that values and helm's output know them under. */
function subchartsByAlias(chart: Chart): Map<string, Chart> {
  const entries = dependencyEntries((name) => (name === 'Chart.yaml' ? chart.metadata : yamlOf(chart.files.get(name))));
  return new Map(
    chart.subcharts.flatMap((subchart) => {
      const own = entries.filter((entry) => textAt(entry, 'name') === subchart.name);
      const aliases = own.length > 0 ? own.map((entry) => textAt(entry, 'alias') || subchart.name) : [subchart.name];
      return aliases.map((alias) => [alias, subchart] as const);
    }),
  );
}

export function defaultValuesOf(chart: Chart): JsonObject {
  const below = [...subchartsByAlias(chart)].map(([alias, subchart]) => [alias, defaultValuesOf(subchart)]);
  return mergeMaps(Object.fromEntries(below), objectAt(yamlOf(chart.files.get('values.yaml'))));
}

/** The file that helm calls `name/charts/sub/templates/x.yaml`, relative to the top chart's folder. */
export function fileOf(chart: Chart, source: string): string | undefined {
  if (!chart.home) return undefined;
  const path = source.slice(source.indexOf('/') + 1);
  const [, rest, alias = ''] = /^charts\/(([^/]+)\/.*)/.exec(path) ?? [];
  const subchart = rest && subchartsByAlias(chart).get(alias);
  if (rest) return subchart ? fileOf(subchart, rest) : undefined;
  return chart.files.has(path) ? joinPath(chart.home, path) : undefined;
}
