// Brings a release's chart, its dependencies and its values files together in memory.

import { posix } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { type JsonObject, jsonAsYaml, mergeMaps, valueAt } from '../../repo/json.ts';
import { joinPath } from '../../repo/tree.ts';
import type { Files } from '../cache/pack.ts';
import type { WhyUnseen } from '../obstacles.ts';
import type { Dated, Downloads } from '../remote/downloads.ts';
import type { OciSource, RepositoryChart } from '../remote/types.ts';
import { highestMatch } from '../remote/versions.ts';
import { type Chart, ChartReader, helmIgnore } from './chart.ts';
import type { Shortfall } from './facts.ts';
import type { Dependency, LocalChart } from './local-chart.ts';
import type { ChartRelease } from './release.ts';
import { type EnabledDependency, enabledDependencies, valuesOf } from './values.ts';

export interface Assembly extends Dated {
  readonly chart: Chart;
  /** The top chart's files as they came. */
  readonly ownFiles: Files;
  /** The values files, merged, and the request's values over them. */
  readonly values: JsonObject;
  /** Why a dependency of the top chart could not be had, even a disabled one. An empty chart stands in for each. */
  readonly gap?: string;
  /** The enabled ones among those. */
  readonly missing: readonly (EnabledDependency & WhyUnseen)[];
  /** The repository of one of them answered, and lacks it. */
  readonly isAbsent: boolean;
}

class ChartNotFetched extends Error {
  constructor(
    message: string,
    readonly shortfall: Shortfall,
  ) {
    super(message);
  }
}

export const shortfallIn = (error: unknown): Shortfall => (error instanceof ChartNotFetched ? error.shortfall : {});

export async function assemble(release: ChartRelease, downloads: Downloads): Promise<Assembly> {
  const { local, remote, request } = release;
  const reader = new ChartReader();
  const problems = new Map<Dependency, WhyUnseen>();
  let expires: number | undefined;
  let isAbsent = false;

  const download = async (source: RepositoryChart | OciSource): Promise<Chart> => {
    const found = await downloads.get(source);
    if ('unseen' in found) throw new ChartNotFetched(found.unseen, { cause: found.cause, isAbsent: found.isAbsent });
    if (found.value.expires) expires = Math.min(expires ?? found.value.expires, found.value.expires);
    return reader.fromPackage(new Map([...found.value.files].map(([path, read]) => [path, read()])));
  };

  const downloadDependency = async (dependency: Dependency, folder: LocalChart): Promise<Chart> => {
    const { name, source } = dependency;
    try {
      if (!source) throw new Error('it is neither under charts/ nor in this repository');
      return await download(source);
    } catch (error) {
      const why = `dependency ${name}: ${messageOf(error)}`;
      const { cause, isAbsent: isLacking } = shortfallIn(error);
      isAbsent ||= !!isLacking;
      if (folder !== local) throw new ChartNotFetched(why, { cause, isAbsent, dependency: name });
      problems.set(dependency, { why, cause });
      return emptyChart(name, source?.version);
    }
  };

  const read = async (folder: LocalChart, home: string | undefined): Promise<Chart> => {
    const archive = folder.files.get('');
    if (archive) return reader.fromArchive(archive.bytes);
    const isIgnored = helmIgnore(folder.files.get('.helmignore')?.text ?? '');
    const kept = [...folder.files].filter(([path]) => path === 'Chart.yaml' || !isIgnored(path));
    const chart = await reader.fromFolder(new Map(kept.map(([path, file]) => [path, file.bytes])), home);
    const resolve = async (dependency: Dependency): Promise<Chart> => {
      const { name, source, local: copy } = dependency;
      const vendored = chart.subcharts.filter((each) => each.name === name);
      const fits = (each: Chart): boolean => !source || !!highestMatch([versionOf(each)], source.version);
      // The folder that `file://` names is newer than any archive that was built from it.
      const present = vendored.find((each) => fits(each) && (each.home || source || !copy));
      if (present) return present;
      if (copy) return read(copy, home && !source ? joinPath(home, posix.relative(folder.path, copy.path)) : undefined);
      return downloadDependency(dependency, folder);
    };
    const resolved = await Promise.all(folder.dependencies.map(resolve));
    const undeclared = chart.subcharts.filter((each) => !folder.dependencies.some(({ name }) => name === each.name));
    const distinct = new Map([...undeclared, ...resolved].map((each) => [`${each.name} ${versionOf(each)}`, each]));
    return { ...chart, subcharts: [...distinct.values()] };
  };

  const found = local ? await read(local, remote ? undefined : '.') : remote && (await download(remote));
  if (!found) throw new Error('its repository is not known');
  const { defaults, values } = valuesOf(release, (path) => found.files.get(path));
  const replaced = request.defaultValuesFiles?.paths.length && Buffer.from(jsonAsYaml(defaults));
  const chart = replaced ? { ...found, files: new Map(found.files).set('values.yaml', replaced) } : found;
  const missing = enabledDependencies(local?.dependencies ?? [], mergeMaps(defaults, values)).flatMap((each) => {
    const problem = problems.get(each.dependency);
    return problem ? [{ ...each, ...problem }] : [];
  });
  const [gap] = [...problems.values()].map(({ why }) => why).sort();
  return { chart, ownFiles: found.files, values, gap, missing, isAbsent, expires };
}

export function versionOf(chart: Chart): string {
  return String(valueAt(chart.metadata, 'version') ?? '');
}

/** Helm ties a subchart to its entry, and so to its condition, only if the version fits. */
function emptyChart(name: string, range = ''): Chart {
  const [major = 0, minor = 0, patch = 0] = /\d+(\.\d+){0,2}/.exec(range)?.[0].split('.').map(Number) ?? [];
  const near = [
    /\d+\.\d+\.\d+\S*/.exec(range)?.[0] ?? '',
    `${major}.${minor}.${patch}`,
    `${major}.${minor}.${patch + 1}`,
  ];
  const metadata = { apiVersion: 'v2', name, version: highestMatch(near, range) ?? '0.0.0' };
  return { name, metadata, files: new Map([['Chart.yaml', Buffer.from(JSON.stringify(metadata))]]), subcharts: [] };
}
