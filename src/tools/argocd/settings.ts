// Argo CD's settings, from its ConfigMaps or from the values of its chart, wherever the repository holds them.

import { posix } from 'node:path';
import { remember } from '../../base/collections.ts';
import { ifReadable } from '../../base/errors.ts';
import { isKubeObject, type Manifest, originOf } from '../../kube/object.ts';
import { manifestFiles } from '../../render/read-files.ts';
import type { Survey } from '../../render/survey.ts';
import { kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import {
  childrenOf,
  type FieldPath,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  textAt,
  textsAt,
  valueAt,
} from '../../repo/json.ts';
import { below, type Origin, type SourceFile, textIfReadable } from '../../repo/source-file.ts';
import { type FileTree, isYamlOrJson, joinPath } from '../../repo/tree.ts';
import { parseYaml } from '../../repo/yaml.ts';
import { clusterFolderIn, isCommonFolder } from '../candidates.ts';
import { isDeployer } from './api.ts';
import { documentsOf, objectsIn } from './written.ts';

export type MapName = 'argocd-cm' | 'argocd-cmd-params-cm';

export const ROLLOUT_SWITCH = 'applicationsetcontroller.enable.progressive.syncs';
export const STRICT_GLOBBING = 'applicationsetcontroller.enable.new.git.file.globbing';

/** The keys of one ConfigMap, as one place writes them. */
export interface SettingsMap {
  readonly name: MapName;
  readonly data: JsonObject;
  /** The node that holds the keys. */
  readonly origin: Origin;
  /** `indirect` keys are written under other names: as fields of an ArgoCD resource, flags or variables. */
  readonly form: 'manifest' | 'kustomization' | 'values' | 'application-values' | 'indirect';
}

export interface Plugin {
  readonly name: string;
  readonly spec: JsonObject;
  /** The node that holds `spec`. */
  readonly origin: Origin;
}

export interface Setting {
  readonly text: string;
  readonly origin: Origin;
  readonly map: SettingsMap;
}

export class Settings {
  /** @param maps In order of precedence. */
  constructor(
    readonly maps: readonly SettingsMap[],
    readonly plugins: readonly Plugin[],
  ) {}

  get(name: MapName, key: string): Setting | undefined {
    return this.matching(name, (each) => each === key)[0];
  }

  isOn(key: string): boolean {
    return this.get('argocd-cmd-params-cm', key)?.text.toLowerCase() === 'true';
  }

  matching(name: MapName, fits: (key: string) => boolean): (Setting & { key: string })[] {
    return this.maps
      .filter((map) => map.name === name)
      .flatMap((map) =>
        Object.entries(map.data)
          .filter(([key, value]) => fits(key) && value !== null && typeof value !== 'object')
          .map(([key, value]) => ({ key, text: String(value), origin: below(map.origin, key), map })),
      );
  }
}

interface Found {
  readonly maps: SettingsMap[];
  readonly plugins: Plugin[];
}

/** A text with none of these holds no settings, and is not parsed. */
const WORDS =
  /argocd-cm|ConfigManagementPlugin|^ *(kind: *ArgoCD\b|configs:|resource\.customizations|kustomize\.buildOptions)/m;
const isMapName = (name: unknown): name is MapName => name === 'argocd-cm' || name === 'argocd-cmd-params-cm';
const surveyed = new WeakMap<Workspace, Found>();

/** What is applied with the roots comes first, then the rest of the repository, nearest first. */
export function settingsFor(workspace: Workspace, folder: string, given: readonly Manifest[]): Settings {
  const own: Found = { maps: [], plugins: [] };
  for (const manifest of given) addObject(own, manifest.object, (...path) => originOf(manifest, ...path));
  const all = remember(surveyed, workspace, () => survey(workspace));
  const nearestFirst = <Item extends { origin: Origin }>(items: readonly Item[]): Item[] =>
    items.toSorted((left, right) => nearness(right.origin, folder) - nearness(left.origin, folder));
  const others = all.maps.filter((map) => !belongsToTwin(workspace, map.origin.file.path, folder));
  return new Settings([...own.maps, ...nearestFirst(others)], [...own.plugins, ...nearestFirst(all.plugins)]);
}

/** How many leading folders a file's path shares with `folder`. */
function nearness({ file }: Origin, folder: string): number {
  const segments = folder.split('/');
  return file.path.split('/').findIndex((segment, index) => segment !== segments[index]);
}

/** Whether the file lies with the roots of another cluster: `clusters/staging`, seen from `clusters/production`. */
function belongsToTwin({ tree }: Workspace, path: string, folder: string): boolean {
  const [own, other] = [folder, path].map(clusterFolderIn);
  if (own && other && own !== other && posix.dirname(own) === posix.dirname(other) && other !== path)
    return !isCommonFolder(other);
  const [ours, theirs] = [folder.split('/'), posix.dirname(path).split('/')];
  const differing = ours.filter((segment, index) => segment !== theirs[index]);
  if (ours.length < 2 || ours.length !== theirs.length || differing.length !== 1) return false;
  const deployers = (directory: string): string[] =>
    manifestFiles(tree, directory)
      .filter((file) => objectsIn(file).some(({ object }) => isDeployer(object)))
      .map((file) => posix.basename(file.path));
  const names = deployers(folder);
  return deployers(posix.dirname(path)).some((name) => names.includes(name));
}

function survey({ survey, tree }: Workspace): Found {
  const found: Found = { maps: [], plugins: [] };
  for (const file of survey.mentioning(':', isYamlOrJson).filter(({ text }) => WORDS.test(text))) {
    const beside = kustomizationIn(tree, posix.dirname(file.path));
    const isLeftOut =
      beside !== file && survey.isLeftOut(file.path) && !textIfReadable(beside).includes(posix.basename(file.path));
    for (const document of documentsOf(file)) {
      const origin = { file, document };
      const { value } = document;
      if (!isLeftOut || textAt(value, 'kind') !== 'ConfigMap')
        addObject(found, value, (...path) => below(origin, ...path));
      if (file === beside) addGenerated(found, tree, value, origin);
      if (textAt(value, 'kind') === 'CustomResourceDefinition') continue;
      addValues(found, value, origin, isKubeObject(value) && isDeployer(value) ? 'application-values' : 'values');
    }
  }
  for (const key of [ROLLOUT_SWITCH, STRICT_GLOBBING]) found.maps.push(...switchedOn(survey, key));
  return found;
}

/** Where a switch of the ApplicationSet controller is given to it as a flag or a variable. */
function switchedOn(survey: Survey, key: string): SettingsMap[] {
  const words = key.split('.').slice(1);
  const [flag, variable] = [
    `--${words.join('-')}`,
    `ARGOCD_APPLICATIONSET_CONTROLLER_${words.join('_').toUpperCase()}`,
  ];
  const pattern = new RegExp(`^[^#\\n]*(${flag}(?!=false)|${variable}["']?,?\\s*(value)?[:=] *["']?true)`, 'm');
  return [flag, variable]
    .flatMap((word) => survey.mentioning(word))
    .flatMap((file) => {
      const origin = { file, offset: file.text.search(pattern) };
      return origin.offset < 0
        ? []
        : [{ name: 'argocd-cmd-params-cm', data: { [key]: 'true' }, origin, form: 'indirect' } as const];
    });
}

/** The operator of OpenShift GitOps writes both ConfigMaps from an ArgoCD resource. */
function addOperatorSettings(found: Found, spec: JsonObject, origin: Origin): void {
  const checks = listAt(spec, 'resourceHealthChecks').map((each) => {
    const name = [textAt(each, 'group'), textAt(each, 'kind')].filter(Boolean).join('_');
    return [`resource.customizations.health.${name}`, valueAt(each, 'check')];
  });
  const main = {
    'kustomize.buildOptions': spec.kustomizeBuildOptions,
    'resource.exclusions': spec.resourceExclusions,
    'resource.inclusions': spec.resourceInclusions,
    'resource.customizations': spec.resourceCustomizations,
    ...Object.fromEntries(checks),
    ...objectAt(spec, 'extraConfig'),
  };
  const parameters = {
    'application.namespaces': textsAt(spec, 'sourceNamespaces').join(),
    ...objectAt(spec, 'cmdParams'),
  };
  for (const [name, all] of [
    ['argocd-cm', main],
    ['argocd-cmd-params-cm', parameters],
  ] as const) {
    const data = Object.fromEntries(Object.entries(all).filter(([, value]) => value)) as JsonObject;
    found.maps.push({ name, data, origin, form: 'indirect' });
  }
}

function addObject(found: Found, object: Json, at: (...path: string[]) => Origin): void {
  const kind = textAt(object, 'kind');
  const name = textAt(object, 'metadata', 'name');
  if (kind === 'ConfigManagementPlugin' && name)
    found.plugins.push({ name, spec: objectAt(object, 'spec'), origin: at('spec') });
  if (kind === 'ArgoCD') addOperatorSettings(found, objectAt(object, 'spec'), at('spec'));
  if (kind !== 'ConfigMap') return;
  const data = objectAt(object, 'data');
  if (isMapName(name)) found.maps.push({ name, data, origin: at('data'), form: 'manifest' });
  for (const [key, text] of Object.entries(data)) {
    if (typeof text !== 'string' || !text.includes('ConfigManagementPlugin')) continue;
    addObject(found, yamlIn(text, at('data', key)), (...path) => at('data', key, ...path));
  }
}

/** What a kustomization adds to a ConfigMap of Argo CD's install, which is usually a remote base. */
function addGenerated(found: Found, tree: FileTree, kustomization: Json, origin: Origin): void {
  const fileAt = (path: string): SourceFile | undefined => tree.file(joinPath(posix.dirname(origin.file.path), path));
  const add = (name: unknown, entries: (readonly [string, Json | undefined])[], ...path: FieldPath): void => {
    const data = Object.fromEntries(entries);
    if (isMapName(name)) found.maps.push({ name, data, origin: below(origin, ...path), form: 'kustomization' });
  };
  const split = (text: string): [string, string] => [text.split('=')[0] ?? '', text.slice(text.indexOf('=') + 1)];
  for (const [index, generator] of listAt(kustomization, 'configMapGenerator').entries()) {
    const literals = textsAt(generator, 'literals')
      .map(split)
      .map(([key, text]) => [key, text.replace(/^(["'])(.*)\1$/s, '$2')] as const);
    const files = textsAt(generator, 'files')
      .map(split)
      .map(([key, path]) => [posix.basename(key), ifReadable(() => fileAt(path)?.text)] as const);
    add(textAt(generator, 'name'), [...literals, ...files], 'configMapGenerator', index);
  }
  for (const [index, patch] of listAt(kustomization, 'patches').entries()) {
    const name = textAt(patch, 'target', 'name');
    if (!isMapName(name)) continue;
    const operations = listAt(
      yamlIn(textAt(patch, 'patch') ?? textIfReadable(fileAt(textAt(patch, 'path') ?? '')), origin),
    );
    const entries = operations.flatMap((operation): [string, Json | undefined][] => {
      const [, section, key] = textAt(operation, 'path')?.split('/') ?? [];
      if (section !== 'data') return [];
      return key ? [[key, valueAt(operation, 'value')]] : Object.entries(objectAt(operation, 'value'));
    });
    add(name, entries, 'patches', index);
  }
}

/** YAML that is written inside a field. `origin` names the file, should the text be past a limit. */
export function yamlIn(text: string, origin?: Origin): Json {
  return parseYaml(text, 'kubectl', origin && `a text in ${origin.file.path}`).documents[0]?.value ?? null;
}

/** The chart's values may be nested in a wrapper chart's, a release's, or a block of text. */
function addValues(found: Found, values: Json | undefined, origin: Origin, form: SettingsMap['form']): void {
  if (typeof values !== 'object' || values === null) return;
  const add = (name: MapName, ...path: string[]): void => {
    const data = valueAt(values, ...path);
    if (isObject(data)) found.maps.push({ name, data, origin: below(origin, ...path), form });
  };
  add('argocd-cm', 'configs', 'cm');
  add('argocd-cmd-params-cm', 'configs', 'params');
  if (Object.keys(objectAt(values, 'server', 'config')).some((key) => WORDS.test(key)))
    add('argocd-cm', 'server', 'config');
  for (const [name, spec] of Object.entries(objectAt(values, 'configs', 'cmp', 'plugins'))) {
    found.plugins.push({ name, spec: objectAt(spec), origin: below(origin, 'configs', 'cmp', 'plugins', name) });
  }
  for (const [key, value] of childrenOf(values)) {
    const at = below(origin, key);
    const isInline =
      typeof value === 'string' && /^(values|valuesContent|patch)$/.test(String(key)) && WORDS.test(value);
    const inner = isInline ? yamlIn(value, at) : value;
    if (textAt(inner, 'kind')) addObject(found, inner ?? null, (...path) => below(at, ...path));
    else addValues(found, inner, at, form);
  }
}
