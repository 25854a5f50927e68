// The ways in which a root chart with no values files of its own for its environments is installed.

import { posix } from 'node:path';
import { remember, uniqueBy } from '../../base/collections.ts';
import { ifReadable } from '../../base/errors.ts';
import { textsBetween } from '../../base/words.ts';
import { keyOfManifest, type Manifest } from '../../kube/object.ts';
import { knownPartsOf, pathInCheckout, withoutUnknownStart } from '../../render/placeholders.ts';
import { manifestFiles } from '../../render/read-files.ts';
import { commandsIn, type WrittenCommand } from '../../render/shell/commands.ts';
import { filesMentioning, isInstructions } from '../../render/shell/files.ts';
import { documentsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { isObject, leavesOf, listAt, mergeMaps, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import type { FileTree } from '../../repo/tree.ts';
import { foldersAbove, isWithin, joinPath, pathsMatching } from '../../repo/tree.ts';
import { parseYaml, type YamlDocument } from '../../repo/yaml.ts';
import { isInEnvironments, whySetAside } from '../candidates.ts';
import { API_VERSION, applicationIn, isDeployer, sourceFieldsIn } from './api.ts';
import { isEnvironmentName, type RootChart, renderRoot, rootChartAt } from './environments.ts';
import { namesDeployer } from './written.ts';

/** As `rootChartAt`, with the values of the variant that has this name, or else of the first. */
export function variantAt(workspace: Workspace, path: string, name?: string): RootChart | undefined {
  const variants = variantsOf(workspace, path);
  return variants.find(({ variant }) => variant === name) ?? variants[0] ?? rootChartAt(workspace, path);
}

const variantsByPath = new WeakMap<Workspace, Map<string, RootChart[]>>();

/** None if the chart is only ever installed with its defaults, or if its values are chosen in another way. */
export function variantsOf(workspace: Workspace, path: string): readonly RootChart[] {
  const known = remember(variantsByPath, workspace, () => new Map<string, RootChart[]>());
  return workspace.pending.remember(known, path, () => {
    const root = rootChartAt(workspace, path);
    if (!root?.isBare) return [];
    const installs = installsOf(workspace, root.chart);
    const byFiles = variantsByFiles(workspace.tree, root, installs);
    if (byFiles.length > 1 && !areRivals(workspace, byFiles)) return [];
    const byValue = byFiles.length > 1 ? [] : variantsByValue(workspace, byFiles[0] ?? root, installs);
    return byValue.length > 0 ? byValue : byFiles;
  });
}

/** A chart may also be installed several times on one cluster, with other Applications each time. */
function areRivals(workspace: Workspace, variants: readonly RootChart[]): boolean {
  const keys = variants.flatMap((each) => [...new Set(deployersIn(workspace, each).map(keyOfManifest))]);
  return (
    new Set(keys).size < keys.length ||
    variants.every(({ values }) => values.some(({ path }) => isInEnvironments(path))) ||
    variants.some(({ variant = '' }) => isInEnvironments(variant))
  );
}

interface Install {
  readonly command: WrittenCommand;
  /** Where it has to run for its path to mean the chart. */
  readonly folder: string;
}

export function installsOf(workspace: Workspace, chart: string): Install[] {
  const installs = (command: WrittenCommand): boolean =>
    (command.is('helm install', 'helm upgrade') && !command.flags.isOn('dry-run')) ||
    (command.is('helm template') && /\|\s*(kubectl|oc)\b.* (apply|create)\b(?!.*--dry-run)/.test(command.rest));
  return filesMentioning(workspace, 'helm', isInstructions)
    .flatMap(commandsIn)
    .filter((command) => !command.isComment && installs(command))
    .flatMap((command) => {
      const written = fromCheckout(command, command.flags.positional.slice(1, 3).at(-1) ?? '');
      const folder = foldersAbove(command.file.path).find((each) => pathInCheckout(each, written) === chart);
      return written && folder !== undefined ? [{ command, folder }] : [];
    });
}

/** A page or script that clones the repository first may write its paths from the folder around the clone. */
function fromCheckout({ file }: WrittenCommand, written: string): string {
  const clones = [...file.text.matchAll(/\bgit clone\b.*?[:/]([\w.-]+?)(?:\.git)?[ \t\r]*(?:$|&&|;)/gm)];
  const [, first, rest] = /^(?:\.\/)?([\w.-]+)\/(.+)/.exec(written) ?? [];
  // After `cd fleet`, a path such as `fleet/root` starts with a folder of the repository's own.
  const isClone = clones.some(([, name]) => name === first) && !file.text.includes(`cd ${first}`);
  return isClone && rest ? rest : withoutUnknownStart(written);
}

/** A command installs the chart with no values, or an Application that is written out in a value names no file for it. */
export function isInstalledBare(workspace: Workspace, chart: string): boolean {
  const isBare = ({ command }: Install): boolean =>
    command.flags.all('f', 'values', 'set', 'set-string').length === 0 && !command.rest.includes('$');
  const isBareSource = (source: Json | undefined): boolean =>
    joinPath(textAt(source, 'path') ?? '') === chart && listAt(source, 'helm', 'valueFiles').length === 0;
  return (
    installsOf(workspace, chart).some(isBare) ||
    workspace.survey
      .mentioning(chart)
      .filter((file) => namesDeployer(file) && !whySetAside(workspace.tree, file.path))
      .flatMap(documentsIn)
      .flatMap(({ value }) => leavesOf(value))
      .flatMap(([, leaf]) => (typeof leaf === 'string' && leaf.includes(API_VERSION) ? documentsInText(leaf) : []))
      .flatMap(({ value }) => sourceFieldsIn(valueAt(value, 'spec')))
      .some((source) => textAt(source, 'path') && isBareSource(source))
  );
}

const documentsInText = (text: string): readonly YamlDocument[] => ifReadable(() => parseYaml(text).documents) ?? [];

/** One for each list of values files that a command passes. A variable in a path stands for each name that fits. */
function variantsByFiles(tree: FileTree, root: RootChart, installs: readonly Install[]): RootChart[] {
  const lists = installs
    .flatMap((install) => listsOf(tree, install))
    .map((list) => list.filter((path) => path !== joinPath(root.chart, 'values.yaml')))
    .filter((list) => list.length > 0 && !list.some((path) => whySetAside(tree, path)));
  const isShorter = (list: string[], other: string[]): boolean =>
    list.length < other.length && list.every((path) => other.includes(path));
  const whole = uniqueBy(lists, (list) => list.toSorted().join()).filter(
    (list) => !lists.some((other) => isShorter(list, other)),
  );
  const variants = whole.map((list) => ({
    ...root,
    values: list.flatMap((path) => tree.file(path) ?? []),
    variant: nameOfFile(list.findLast((path) => !whole.every((other) => other.includes(path))) ?? list.at(-1) ?? ''),
  }));
  return uniqueBy(variants, ({ variant }) => variant).filter(
    ({ variant }) => isEnvironmentName(variant) || whole.length === 1,
  );
}

/** `prod`, of `values-prod.yaml` or of `envs/prod/values.yaml`. */
const nameOfFile = (path: string): string =>
  posix
    .basename(path)
    .replace(/\.ya?ml$/, '')
    .replace(/^values([-._]|$)|[-._]values$/, '') || posix.basename(posix.dirname(path));

function listsOf(tree: FileTree, { command, folder }: Install): string[][] {
  const patterns = command.flags
    .all('f', 'values')
    .flatMap((list) => list.split(','))
    .map((written) => knownPartsOf(fromCheckout(command, written)).join(ANY))
    .map((written) => pathInCheckout(folder, written) ?? '');
  const open = patterns.filter((pattern) => pattern.includes(ANY));
  const names = open.length > 0 ? namesFitting(tree, open) : [''];
  return names
    .map((name) => patterns.map((pattern) => pattern.replaceAll(ANY, name)))
    .filter((list) => list.every((path) => tree.file(path)));
}

/** Stands for the name of an environment. It is valid wherever such a name is. */
const ANY = 'coldstartany';

/** The names with which most of these paths exist, since an environment may lack an app. A path that exists with no name has no say. */
function namesFitting(tree: FileTree, patterns: readonly string[]): string[] {
  const namesOf = (pattern: string): string[] =>
    pathsMatching(tree, '.', pattern.replaceAll(ANY, '*')).flatMap(
      (path) => textsBetween(pattern.split(ANY), path)?.[0] ?? [],
    );
  // Any file at the top would fit a path that is only a variable.
  const telling = patterns.filter((pattern) => pattern.replaceAll(ANY, '').replace(/\.ya?ml$/, ''));
  const found = [...new Set(telling)].map(namesOf).filter((names) => names.length > 0);
  const fitsMost = (name: string): boolean => found.filter((names) => names.includes(name)).length * 2 > found.length;
  return [...new Set(found.flat())].filter((name) => isEnvironmentName(name) && fitsMost(name));
}

/** The name of a value that picks an environment. */
const SELECTOR = /(^|[._])(env|environment|cluster|stage|site)([._]?(name|id|filter))?$|environment$/i;

/** Such names are the places where one cluster could run, and the default says where it does. */
const PLATFORM = /^(aks|eks|gke|aws|azure|gcp|kind|k3[sd]|minikube|openshift)$/;

/** One for each name that a value such as `environment` can take, starting with the one that it has. */
function variantsByValue(workspace: Workspace, root: RootChart, installs: readonly Install[]): RootChart[] {
  const { tree } = workspace;
  const values = [tree.file(joinPath(root.chart, 'values.yaml')) ?? [], root.values]
    .flat()
    .reduce<JsonObject>((all, file) => mergeMaps(all, objectAt(documentsIn(file)[0]?.value)), {});
  const used = manifestFiles(tree, joinPath(root.chart, 'templates'), true)
    .map(textIfReadable)
    .flatMap((text) => [...text.matchAll(/\.Values\.([\w.]+)/g)].map(([, key = '']) => key));
  for (const key of new Set(used.filter((each) => SELECTOR.test(each)))) {
    const own = valueAt(values, ...key.split('.')) ?? '';
    if (typeof own !== 'string') continue;
    const withName = (name: string): RootChart => ({
      ...root,
      variant: name,
      selector: name === own ? undefined : key,
    });
    const deployersOf = (name: string): Manifest[] => deployersIn(workspace, withName(name));
    const names =
      [
        () => namesSetBy(installs, key),
        () => namesFitting(tree, pathsWithAny(deployersOf(ANY))),
        // A filter that is left blank may let all environments through.
        () => (own || deployersOf(own).length === 0 ? namesListedIn(values) : []),
      ]
        .map((find) => find())
        .find((found) => (own ? found.includes(own) && found.length > 1 : found.length > 0)) ?? [];
    if (own && names.every((name) => PLATFORM.test(name))) continue;
    const outline = (name: string): string => JSON.stringify(deployersOf(name).map(({ object }) => object));
    const ordered = names.toSorted((left, right) => Number(right === own) - Number(left === own));
    const distinct = uniqueBy(ordered, outline).filter((name) => deployersOf(name).length > 0);
    if (distinct.length > (own ? 1 : 0)) return distinct.map(withName);
  }
  return [];
}

function deployersIn(workspace: Workspace, root: RootChart): Manifest[] {
  const files = root.values.map((file) => objectAt(documentsIn(file)[0]?.value));
  const chart = renderRoot(workspace, root, files.reduce(mergeMaps, {}));
  return chart.status === 'rendered' ? chart.templates.filter(({ object }) => isDeployer(object)) : [];
}

/** One command with one name is as likely an example, so it takes two. */
function namesSetBy(installs: readonly Install[], key: string): string[] {
  const names = installs
    .flatMap(({ command }) => command.flags.all('set', 'set-string'))
    .flatMap((list) => list.split(','))
    .flatMap((assignment) => textsBetween([`${key}=`, ''], assignment) ?? [])
    .filter((name) => knownPartsOf(name).length === 1 && isEnvironmentName(name));
  return new Set(names).size > 1 ? [...new Set(names)] : [];
}

/** The folders and values files that depend on the environment, from the top of the repository. */
function pathsWithAny(deployers: readonly Manifest[]): string[] {
  return deployers
    .map(({ object }) => objectAt(applicationIn(object), 'spec'))
    .flatMap(sourceFieldsIn)
    .flatMap((source) => {
      const folder = textAt(source, 'path') ?? '.';
      const files = textsAt(source, 'helm', 'valueFiles').map((file) =>
        /^[$/]/.test(file) ? joinPath(file.replace(/^[^/]*\//, '')) : joinPath(folder, file),
      );
      return [joinPath(folder), ...files];
    })
    .filter((path) => path.includes(ANY) && isWithin(path, '.') && !/[{*?[]/.test(path));
}

/** The names in a list or map of the values, such as `environments`. */
function namesListedIn(values: JsonObject): string[] {
  return ['envs', 'environments', 'clusters', 'stages', 'sites']
    .flatMap((key) => {
      const all = values[key];
      return isObject(all) ? Object.keys(all) : listAt(values, key).flatMap((each) => textAt(each, 'name') ?? []);
    })
    .filter(isEnvironmentName);
}
