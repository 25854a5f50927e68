// A root chart is rendered once for each environment, with that environment's values file.

import { posix } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { slugOf } from '../../base/words.ts';
import type { ChartResult } from '../../render/chart.ts';
import { knownPartsOf } from '../../render/placeholders.ts';
import { manifestFiles } from '../../render/read-files.ts';
import { commandsIn } from '../../render/shell/commands.ts';
import { filesMentioning, isInstructions } from '../../render/shell/files.ts';
import { chartFileIn, documentsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { CONFIG_FILE, settingsFor } from '../../repo/config.ts';
import { type JsonObject, objectAt, withValue } from '../../repo/json.ts';
import { type SourceFile, textIfReadable } from '../../repo/source-file.ts';
import type { FileTree } from '../../repo/tree.ts';
import { isYaml, joinPath, withFoldersAbove } from '../../repo/tree.ts';
import { isNamedLikeEnvironment } from '../candidates.ts';
import { USUAL_NAMESPACE } from './api.ts';

const BESIDE = /^values[-._](.+)\.ya?ml$|^(.+)[-._]values\.ya?ml$/;
const FOLDERS = ['values', 'env', 'envs', 'environments', 'clusters'];
const SHARED = /^(common|shared|globals?|defaults?)$/;
const NO_ENVIRONMENT = /(^|[-._])(secrets?|sops|enc|examples?|samples?|template|schema|ci|lint)($|[-._])/;

export const isEnvironmentName = (name: string): boolean =>
  /^[a-z\d][\w-]*$/i.test(name) &&
  !SHARED.test(name) &&
  !NO_ENVIRONMENT.test(name) &&
  !/^(base|values|components?|templates|charts|chart|kustomization)$/i.test(name);

/** The chart at or around a path. */
export function chartAround(tree: FileTree, path: string): string | undefined {
  return withFoldersAbove(path).find((folder) => chartFileIn(tree, folder));
}

/** The further values files of a chart, each with the name of what it is for. */
function namedValues(tree: FileTree, chart: string): { path: string; name: string }[] {
  const beside = [...(tree.list(chart)?.keys() ?? [])].flatMap((file) => {
    const [, suffix, prefix] = BESIDE.exec(file) ?? [];
    const name = suffix ?? prefix;
    return name ? [{ path: joinPath(chart, file), name }] : [];
  });
  const below = FOLDERS.map((name) => joinPath(chart, name)).flatMap((folder) =>
    [...(tree.list(folder) ?? [])].flatMap(([name, { type }]) => {
      const path = joinPath(folder, name, type === 'file' ? '.' : 'values.yaml');
      return isYaml(path) ? [{ path, name: name.replace(/\.ya?ml$/, '') }] : [];
    }),
  );
  // Beside values-prod.yaml, test-values.yaml is not named as the environments are.
  const isFixture = (path: string): boolean =>
    /(^|\/)tests?[-._]values/.test(path) && beside.some((each) => posix.basename(each.path).startsWith('values'));
  return [...beside, ...below].filter(
    ({ path, name }) => tree.file(path) && !NO_ENVIRONMENT.test(name) && !isFixture(path),
  );
}

/** What a values file of a chart is for: `prod`, of `values-prod.yaml`. */
export function nameOfValues(tree: FileTree, path: string): string | undefined {
  const chart = chartAround(tree, path);
  return chart && namedValues(tree, chart).find((each) => each.path === path)?.name;
}

export function environmentFiles(tree: FileTree, chart: string): string[] {
  const all = chartFileIn(tree, chart) ? namedValues(tree, chart) : [];
  return all.filter(({ name }) => !SHARED.test(name)).map(({ path }) => path);
}

/** A values file that every command gives after that of an environment, as for a first install, is no environment. */
export function whyOnlyOnTop(workspace: Workspace, path: string, roots: readonly string[]): string | undefined {
  const { tree } = workspace;
  const name = posix.basename(path);
  const chart = tree.file(path) && !isNamedLikeEnvironment(path) ? chartAround(tree, path) : undefined;
  const files = chart === undefined ? [] : environmentFiles(tree, chart).filter((file) => roots.includes(file));
  const others = files.map((file) => posix.basename(file)).filter((other) => other !== name);
  if (!files.includes(path) || others.length === 0) return undefined;
  const isEnvironment = (written: string): boolean => {
    const [start = '', ...rest] = knownPartsOf(written);
    // Several files on top of `values-prod.yaml` may be its regions.
    if (rest.length === 0) return others.includes(written) && others.every(isNamedLikeEnvironment);
    const end = rest.at(-1) ?? '';
    return !!end && [name, ...others].every((each) => each.startsWith(start) && each.endsWith(end));
  };
  const uses = filesMentioning(workspace, name, isInstructions)
    .flatMap(commandsIn)
    .filter(({ program, rest }) => program === 'helm' && rest.includes(name))
    .flatMap(({ file, flags }) => {
      const given = flags.all('f', 'values').flatMap((list) => list.split(',').map((each) => posix.basename(each)));
      return given.includes(name) ? [{ file, before: given.slice(0, given.indexOf(name)) }] : [];
    });
  const [first] = uses;
  return first && uses.every(({ before }) => before.some(isEnvironment))
    ? `${first.file.path} gives it on top of an environment's values`
    : undefined;
}

export interface RootChart {
  readonly chart: string;
  /** Laid over the chart's defaults, in this order. */
  readonly values: readonly SourceFile[];
  /** The config or a flag names the values. */
  readonly isDeclared: boolean;
  /** Nothing names its values, and it has no values file for any environment. */
  readonly isBare?: boolean;
  /** The name of one of the ways in which a bare chart is installed. */
  readonly variant?: string;
  /** The value that is set to that name, as in `global.environment`. */
  readonly selector?: string;
}

/** What an entry renders, if it is a chart or the values file of one of its environments. */
export function rootChartAt({ tree, config, flags }: Workspace, path: string): RootChart | undefined {
  const chart = chartAround(tree, path);
  if (chart === undefined || (chart !== path && !environmentFiles(tree, chart).includes(path))) return undefined;
  const fileAt = (written: string): SourceFile => {
    const file = tree.file(joinPath(written));
    if (!file) throw new UsageError(`${written}, which ${CONFIG_FILE} lists under values, does not exist`);
    return file;
  };
  const configured = settingsFor(config.cluster, path)?.values;
  const declared = flags.values?.length ? flags.values : configured?.map(fileAt);
  if (declared) return { chart, values: declared, isDeclared: true };
  const shared = namedValues(tree, chart).filter(({ name }) => SHARED.test(name));
  const values = chart === path ? [] : [...shared.map((each) => each.path), path];
  return { chart, values: values.map(fileAt), isDeclared: false, isBare: environmentFiles(tree, chart).length === 0 };
}

/** `own` is what its values files hold. */
export function renderRoot({ tree, charts }: Workspace, root: RootChart, own: JsonObject): ChartResult {
  const { chart: path, selector, variant } = root;
  return charts.render({
    chart: { type: 'tree', tree, path },
    releaseName: releaseNameOf(path),
    namespace: USUAL_NAMESPACE,
    values: selector ? withValue(own, selector.split('.'), variant) : own,
    templateOnly: true,
    origin: { file: chartFileIn(tree, path) as SourceFile },
  });
}

/** The name of a root chart's release is ours to make up, so it must be one that Helm accepts. */
export const releaseNameOf = (chart: string): string => slugOf(posix.basename(chart)) || 'root';

/** The values that the chart's templates print as they are, and that its defaults leave for the installer to give. */
export function blankValuesOf(tree: FileTree, chart: string): string[] {
  const file = tree.file(joinPath(chart, 'values.yaml'));
  const defaults = file && documentsIn(file)[0]?.value;
  const printed = /\{\{-?\s*(?:toYaml\s+)?\$?(\.Values[.\w]*)\s*(?:\|\s*(?:quote|toYaml|n?indent \d+)\s*)*-?\}\}/g;
  const isBlank = (name: string): boolean => {
    const [, , ...path] = name.split('.');
    const key = path.pop() ?? '';
    return !file || (objectAt(defaults, ...path)[key] ?? null) === null;
  };
  // A value that a template tests for is optional.
  const neededIn = (text: string): string[] =>
    [...text.matchAll(printed)].map(([, name = '']) => name).filter((name) => isBlank(name) && !isTestedIn(text, name));
  // The defaults may be templates themselves.
  const templates = [...manifestFiles(tree, joinPath(chart, 'templates'), true), ...(file ? [file] : [])];
  return templates.map(textIfReadable).flatMap(neededIn);
}

function isTestedIn(template: string, name: string): boolean {
  const tested = (template.match(/\b(?:if|with) [^}]*/g) ?? []).flatMap((test) => test.match(/\.Values[.\w]*/g) ?? []);
  return tested.some((each) => `${name}.`.startsWith(`${each}.`));
}
