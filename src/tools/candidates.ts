// What every tool's search for entries shares.

import { posix } from 'node:path';
import { groupBy, remember } from '../base/collections.ts';
import type { Manifest } from '../kube/object.ts';
import { commandsApplying, commandsIn, type WrittenCommand } from '../render/shell/commands.ts';
import { isShellFile } from '../render/shell/files.ts';
import type { Survey } from '../render/survey.ts';
import { isChartFile } from '../render/survey.ts';
import type { Workspace } from '../render/workspace.ts';
import { textAt, valueAt } from '../repo/json.ts';
import { type SourceFile, textIfReadable } from '../repo/source-file.ts';
import type { FileTree } from '../repo/tree.ts';
import { foldersAbove, isWithin, isYaml, joinPath, walkFiles } from '../repo/tree.ts';
import type { Entry } from './tool.ts';

const RETIRED =
  'deprecated|archived?|attic|graveyard|disabled|inactive|unused|obsolete|retired|decommissioned|not[-_]?(used|deployed|in[-_]use)';
/** With any other word, the name may be an app's or a variant's, as `mail-archive` and `tls-disabled` are. */
const CONTENTS = 'apps|applications|charts|clusters|configs|helm|manifests|releases|services|workloads';
const OUT_OF_USE = [
  '^_*(excluded?|ignored?|trash|old)$|^old[-_]|[-_.](old|bak)$|\\.(disabled|archived|deprecated)$',
  String.raw`^_+(drafts?|wip)$|[(\[](old|draft|${RETIRED})[)\]]|^old | old$`,
  // A prefix such as `zz-` or `99_` only sorts the folder last.
  String.raw`^[_.]*((z+|\d+)[-_.]*)?(${RETIRED})_*$`,
  `^_*((${RETIRED})[-_](${CONTENTS})|(${CONTENTS})[-_.](${RETIRED}))$`,
];
const ASIDE: readonly (readonly [RegExp, string])[] = [
  [
    /^_*(cluster[-_]template|templates?|tmpl|skeleton|scaffolds?|boilerplate)_*$|\{\{|\.(template|tmpl)\.ya?ml$/i,
    'a template',
  ],
  [/^_*(examples?|samples?|docs?|tutorials?)$|(^|\.)(example|sample)\.ya?ml$/i, 'an example'],
  [/^_*(fixtures?|testdata|test-data|hack)_*$/i, 'a fixture'],
  [new RegExp(OUT_OF_USE.join('|'), 'i'), 'out of use'],
  [/^(vendor|third[-_]party)$/, "another project's"],
];
/** The first line of a README that tells people to keep away from its folder. */
const DISOWNED =
  /^[^a-z]*(deprecated|archived|obsolete|disregard|do not use|(this|these) \w+ (is|are) (deprecated|archived|obsolete|no longer))\b/i;
/** Among environments, these are the names of clusters. */
const ASIDE_UNLESS_CLUSTER: typeof ASIDE = [
  [/^_*(tests?|e2e|demos?)_*$/i, 'a fixture'],
  [/^_*legacy$/i, 'out of use'],
];
const CLUSTER_FOLDERS = 'clusters|envs?|environments?|overlays?';
/** These also start the names of apps, such as `dev-tools` and `live-stream`. */
const EVERYDAY_WORDS = 'dev|live|stage|qa';
const APP_NOUNS = 'tool(s|ing|box|kit)?|portal|containers?|proxy|shell|stream(s|er|ing)?|chat|tv|manager|bot|dashboard';
const ENVIRONMENT_WORDS = String.raw`(?:pre|non)?prod(?:uction)?|prd|staging|stg|development|uat|(?:${EVERYDAY_WORDS})(?![-_](?:${APP_NOUNS})\b)`;
const MAY_BE_APP = new RegExp(`^(?:${EVERYDAY_WORDS})[-_]([a-z]{3,})$`, 'i');
const PLACE = /^(cluster|env|environment|local|cloud|aws|gcp|azure|[ae]ks|gke|kind|minikube|east|west|north|south)$/i;
/** A folder called `cluster` most often holds the parts of one. */
const ENVIRONMENTS = new RegExp(`^(${CLUSTER_FOLDERS}|stages?|sites?|regions?)$`, 'i');
/** Stages and sites may be the layers or the apps of one cluster, so they say too little to keep roots apart. */
const CLUSTER_FOLDER = new RegExp(`^(.*/)?(cluster|${CLUSTER_FOLDERS})/[^/]+`);
const ENVIRONMENT = new RegExp(String.raw`^(${ENVIRONMENT_WORDS})(\b|\d|_)`, 'i');
/** Where two names are compared, the word may stand anywhere, and `test` is one too. */
const ENVIRONMENT_AMONG_OTHERS = new RegExp(String.raw`(^|[-_.])(${ENVIRONMENT_WORDS}|test)(\b|\d|_)`, 'i');

/** Why a path is probably no real cluster's, going by its name and its README. */
export function whySetAside(tree: FileTree, path: string): string | undefined {
  const segments = path.split('/');
  for (const [index, name] of segments.entries()) {
    const parent = segments.slice(0, index).join('/') || '.';
    const [, what] =
      ASIDE_UNLESS_CLUSTER.find(([pattern]) => pattern.test(name) && !isAmongClusters(tree, parent, name)) ??
      ASIDE.find(([pattern]) => pattern.test(ownPartOf(tree, parent, name))) ??
      [];
    if (what) return `the name ${name} marks it as ${what}`;
    const readme = joinPath(parent, name, 'README.md');
    if (name !== '.' && DISOWNED.test(textIfReadable(tree.file(readme)))) return `${readme} says that it is out of use`;
  }
  return undefined;
}

/** Outside a folder of environments, a cluster shows by its `flux` and `apps`, which another beside it has too. */
function isAmongClusters(tree: FileTree, parent: string, name: string): boolean {
  const isCluster = (each: string): boolean =>
    ['flux', 'apps'].every((part) => tree.list(joinPath(parent, each, part)));
  if (holdsEnvironments(tree, parent)) return true;
  if (name === 'test' && isMadeLikeSiblings(tree, parent, name)) return true;
  if (parent === '.' || name !== 'test' || !isCluster(name)) return false;
  return [...(tree.list(parent)?.keys() ?? [])].some((other) => other !== name && isCluster(other));
}

const FEWEST_FILES_ALIKE = 3;
/** Two apps have about half of their lines in common, and two clusters that began as copies have far more. */
const SHARE_ALIKE = 0.75;
const likeness = new WeakMap<FileTree, Map<string, boolean>>();

/** Most folders beside it have much the same files, with much the same lines. A fixture is not made that way. */
function isMadeLikeSiblings(tree: FileTree, parent: string, name: string): boolean {
  const isMost = (ours: readonly string[], theirs: readonly string[]): boolean => {
    const all = new Set(theirs);
    return ours.filter((each) => all.has(each)).length >= Math.max(ours.length, theirs.length) * SHARE_ALIKE;
  };
  const namesIn = (each: string): string[] => [...(tree.list(joinPath(parent, each))?.keys() ?? [])];
  const filesIn = (folder: string): string[] =>
    [...walkFiles(tree, folder)].filter(isYaml).map((path) => posix.relative(folder, path));
  const isAlike = (other: string): boolean => {
    if (!isMost(namesIn(name), namesIn(other))) return false;
    const [ours, theirs] = [joinPath(parent, name), joinPath(parent, other)];
    const files = filesIn(ours);
    if (files.length < FEWEST_FILES_ALIKE || !isMost(files, filesIn(theirs))) return false;
    const linesOf = (folder: string, file: string): string[] =>
      textIfReadable(tree.file(joinPath(folder, file))).match(/\S.*/g) ?? [];
    const alike = files.filter((file) => isMost(linesOf(ours, file), linesOf(theirs, file)));
    return alike.length >= files.length * SHARE_ALIKE;
  };
  const known = remember(likeness, tree, () => new Map<string, boolean>());
  return remember(known, joinPath(parent, name), () => {
    const others = [...(tree.list(parent) ?? [])]
      .flatMap(([other, { type }]) => (type === 'directory' && other !== name ? other : []))
      .filter((other) => !other.startsWith('.') && !isCommonFolder(other))
      .filter((other) => !ASIDE.some(([pattern]) => pattern.test(other)));
    return others.filter(isAlike).length * 2 > others.length;
  });
}

/** What a kustomization comments out is switched off, unless it is one of the environments or a command applies it. */
export function whyCommentedOut(workspace: Workspace, path: string): string | undefined {
  const [folder] = [path, ...foldersAbove(path)].flatMap((each) => workspace.survey.commenterOf(each) ?? []);
  if (!folder || isWithin(folder, path)) return undefined;
  if (ENVIRONMENTS.test(posix.basename(folder)) || isInEnvironments(posix.relative(folder, path))) return undefined;
  return commandsApplying(workspace, path).length > 0 ? undefined : `the kustomization in ${folder} comments it out`;
}

/** A script that branches or changes context may apply each root to another cluster. */
const MAY_CHOOSE = /^[\s}]*(case|switch|else|elif|elseif)\b|--(kube)?context\b|use-context|--kubeconfig|kubectx/m;

/** Whether scripts apply the path, and each of them applies the other path to the same cluster. */
export function isAlwaysAppliedWith(workspace: Workspace, path: string, other: string): boolean {
  // A command that does not start its line may be only printed, or depend on a condition.
  const scriptsApplying = (each: string): SourceFile[] =>
    commandsApplying(workspace, each)
      .filter(({ file, lead }) => isShellFile(file.path) && !lead.trim())
      .map(({ file }) => file);
  const scripts = scriptsApplying(path);
  return (
    scripts.length > 0 && scripts.every((each) => !MAY_CHOOSE.test(each.text) && scriptsApplying(other).includes(each))
  );
}

/** Whether a shell script that makes no choice applies the path and installs one of the charts. */
export function isAppliedWithChart(workspace: Workspace, path: string, charts: readonly string[]): boolean {
  const namesChart = (word: string): boolean =>
    charts.some((chart) => `/${word}/`.replace(/\/+$/, '/').endsWith(`/${chart}/`));
  const installsChart = (command: WrittenCommand): boolean =>
    !command.lead.trim() &&
    command.is('helm install', 'helm upgrade') &&
    command.flags.positional.slice(2).some(namesChart);
  return commandsApplying(workspace, path).some(
    ({ file, lead }) =>
      isShellFile(file.path) && !lead.trim() && !MAY_CHOOSE.test(file.text) && commandsIn(file).some(installsChart),
  );
}

/** Beside `shop-main`, the name `shop-sample` says no more than `sample`. */
function ownPartOf(tree: FileTree, parent: string, name: string): string {
  const [, prefix, own] = /^(.+[-_])(sample|example|template)$/.exec(name) ?? [];
  if (!prefix || !own) return name;
  return [...(tree.list(parent)?.keys() ?? [])].some((other) => other !== name && other.startsWith(prefix))
    ? own
    : name;
}

/** Whether the folders in this one may be clusters or environments, going by their names. */
export function holdsEnvironments(tree: FileTree, folder: string): boolean {
  const entries = [...(tree.list(folder) ?? [])];
  return (
    posix.basename(folder) === 'cluster' ||
    ENVIRONMENTS.test(posix.basename(folder)) ||
    entries.some(([name, { type }]) => type === 'directory' && ENVIRONMENT.test(name))
  );
}

/** Whether the path leads through a folder of clusters or environments, or through one of those. */
export function isInEnvironments(path: string): boolean {
  return path.split('/').some((name) => ENVIRONMENTS.test(name) || ENVIRONMENT.test(name));
}

/** The environment or cluster that a path is named after. */
export function environmentIn(path: string): string | undefined {
  const names = path.split('/');
  return names.find((name, index) => ENVIRONMENT.test(name) || ENVIRONMENTS.test(names[index - 1] ?? ''));
}

/** Among plainly named apps, with no `prod` or `staging` anywhere, `dev-wiki` and `live-scores` are apps too. */
export function appsNamedLikeEnvironments(folders: readonly string[]): string[] {
  const named = folders.filter(isInEnvironments);
  const names = [...new Set(named.flatMap((folder) => folder.split('/').filter(isInEnvironments)))];
  const nouns = names.flatMap((name) => MAY_BE_APP.exec(name)?.[1] ?? []).filter((noun) => !PLACE.test(noun));
  if (new Set(nouns).size < names.length) return [];
  const plain = folders.filter((folder) => !named.includes(folder) && !isCommonFolder(folder));
  return named.filter((folder) => {
    const segments = folder.split('/');
    const parent = segments.slice(0, segments.findIndex(isInEnvironments)).join('/') || '.';
    return plain.filter((other) => other !== parent && isWithin(other, parent)).length > 1;
  });
}

/** The last word in a path that names an environment, as `prod` does in `apps/shop-prod.yaml`. */
export function environmentWordIn(path: string): string | undefined {
  return path
    .split('/')
    .map((name) => ENVIRONMENT_AMONG_OTHERS.exec(name)?.[2])
    .findLast(Boolean);
}

/** The start of a path, up to a folder such as `clusters/production`. */
export const clusterFolderIn = (path: string): string | undefined => CLUSTER_FOLDER.exec(path)?.[0];

/** Among the folders of clusters, it holds what they all use. */
export const isCommonFolder = (path: string): boolean => /(^|\/)(base|common|default|all|shared)$/.test(path);

/** Whether a file or folder is named as one of several environments would be. */
export function isNamedLikeEnvironment(path: string): boolean {
  return (
    ENVIRONMENT_AMONG_OTHERS.test(posix.basename(path)) || (clusterFolderIn(path) === path && !isCommonFolder(path))
  );
}

const FEWEST_OVERLAYS = 3;

/** One overlay for each name that several apps have beside an overlay in use, and that is itself applied nowhere. */
export function unusedEnvironments(
  { survey, tree }: Workspace,
  isApplied: (folder: string) => boolean,
): { path: string; folders: string[]; passedOver: string }[] {
  const overlays = survey.kustomizationFolders.filter(
    (folder) => ENVIRONMENTS.test(posix.basename(posix.dirname(folder))) && !whySetAside(tree, folder),
  );
  const applied = overlays.filter(isApplied);
  const apps = new Set(applied.map((folder) => posix.dirname(folder)));
  return [...groupBy(overlays, (folder) => posix.basename(folder))].flatMap(([name, folders]) => {
    const path = folders.find((folder) => apps.has(posix.dirname(folder)));
    const isUnused = !folders.some((folder) => applied.includes(folder) || survey.listersOf(folder).length > 0);
    const passedOver = `${folders.length} apps have an overlay ${name} that no root names, which may be another cluster's`;
    return path && isUnused && folders.length >= FEWEST_OVERLAYS ? [{ path, folders, passedOver }] : [];
  });
}

/** A dump of a running cluster records what was there once, and starts nothing. */
export function isExported({ object }: Manifest): boolean {
  const isStamped = textAt(object, 'metadata', 'uid') ?? textAt(object, 'status', 'reconciledAt');
  return !!isStamped && !!valueAt(object, 'status');
}

/** The entry, as one that nothing names. */
export function asGuess(entry: Entry, what = `nothing in the repository says what applies ${entry.path}`): Entry {
  return { ...entry, guess: entry.guess ?? { what, affects: 'start' } };
}

/** Whether the config says that the folders inside an entry are applied too. */
export function hasPartsAt({ config }: Workspace, path: string): boolean {
  return !!config.cluster?.some(({ entry, parts }) => parts && joinPath(entry) === path);
}

export function chartFoldersIn({ paths }: Survey): string[] {
  return paths.filter(isChartFile).map(posix.dirname);
}

/** The folders outside charts that seem to hold manifests in use. No file is parsed for this. */
export function manifestFoldersIn({ survey, tree }: Workspace): string[] {
  const charts = chartFoldersIn(survey);
  const folders = new Set(survey.mentioning('apiVersion:').map(({ path }) => posix.dirname(path)));
  return [...folders].filter(
    (folder) => !charts.some((chart) => isWithin(folder, chart)) && !whySetAside(tree, folder),
  );
}

const MOST_STRAY_CHARTS = 2;
const FOLDERS_PER_STRAY_CHART = 10;

/** Whether the repository deploys by charts, with few workloads and folders of manifests beside them. */
export function isMostlyCharts(workspace: Workspace): boolean {
  const { survey, tree } = workspace;
  const charts = chartFoldersIn(survey);
  const outermost = charts.filter((path) => !charts.some((other) => other !== path && isWithin(path, other)));
  const isOutside = ({ path }: SourceFile): boolean =>
    !outermost.some((chart) => isWithin(path, chart)) && !whySetAside(tree, path);
  const count = outermost.length;
  if (count === 0 || survey.mentioning('apiVersion: apps/').filter(isOutside).length > count * 2) return false;
  return count > MOST_STRAY_CHARTS || manifestFoldersIn(workspace).length < count * FOLDERS_PER_STRAY_CHART;
}
