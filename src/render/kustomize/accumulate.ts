// Walks a kustomization and those that it includes.

import { posix } from 'node:path';
import { remember } from '../../base/collections.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import { objectAt, textAt } from '../../repo/json.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import { type FileTree, joinPath, withFoldersAbove } from '../../repo/tree.ts';
import { kustomizationFiles } from '../survey.ts';
import { Accumulation } from './accumulation.ts';
import { DEFAULT_CONFIGURATION } from './default-configuration.ts';
import { type Configuration, mergeConfigurations, NO_CONFIGURATION } from './field-specs.ts';
import { type Folder, loadFile, type Scope } from './folder.ts';
import { generate } from './generators.ts';
import { inflateChart } from './helm-charts.ts';
import { checkNotEmpty, type Entry, type Kustomization, readKustomization, readSettings } from './kustomization.ts';
import type { PatchContext } from './patches.ts';
import { runGenerator, runTransformer } from './plugins.ts';
import { inlineResources } from './read.ts';
import { resolve } from './resolve.ts';
import type { Inclusion, Resource } from './resource.ts';
import { CONFIGURATION, decode } from './shapes.ts';
import { decline, Failed, fail } from './stop.ts';
import { transform } from './transform.ts';
import { addVar, declareVar } from './vars.ts';

/** Built bases by tree, then by directory and options, with the number of kustomizations that each visited. */
export type BaseCache = WeakMap<FileTree, Map<string, { base: Accumulation; visits: number }>>;

/** A component's own objects are included through the entries that lead to it. */
type Route = (inner: Inclusion | undefined) => Inclusion | undefined;
const DIRECT: Route = (inner) => inner;

const UNSUPPORTED = ['crds', 'validators', 'helmChartInflationGenerator'];
const GENERATORS = ['configMapGenerator', 'secretGenerator', 'helmCharts', 'generators'];
const kustomizations = new WeakMap<SourceFile, Kustomization>();

/** The one kustomization file of a directory. */
export function kustomizationFileOf({ folder, into }: Scope, origin: Origin | undefined): SourceFile {
  const { tree, directory } = folder;
  const [file, another] = kustomizationFiles(tree, directory);
  if (!file) {
    const toolError = "unable to find one of 'kustomization.yaml', 'kustomization.yml' or 'Kustomization' in directory";
    const missing = joinPath(directory, 'kustomization.yaml');
    throw new Failed({ message: `${directory} has no kustomization.yaml`, toolError, origin, missing });
  }
  if (another)
    fail({ file: another }, `${directory} has two kustomization files`, 'Found multiple kustomization files under');
  into.files.add(file);
  into.kustomizations.add(file);
  into.directories.add(directory);
  return file;
}

export class Walk {
  #visits = 0;
  #depth = 0;

  constructor(private readonly cache: BaseCache) {}

  run(outer: Scope, kustomization: Kustomization, route = DIRECT): void {
    this.#count(1, kustomization.origin);
    if (++this.#depth > LIMITS.nesting) throw new LimitError(kustomization.origin.file.path, 'nesting');
    const namespace = kustomization.text('namespace')?.value ?? outer.folder.namespace;
    const scope = { ...outer, folder: { ...outer.folder, namespace } };
    const { into, request } = scope;
    const unsupported = UNSUPPORTED.find((field) => kustomization.texts(field).length > 0);
    if (unsupported) decline(`the field ${unsupported}`, kustomization.origin);
    if (Object.keys(kustomization.map('openapi')?.value ?? {}).length > 0)
      decline('the field openapi', kustomization.origin);

    for (const entry of kustomization.texts('resources')) this.#include(scope, entry, route);
    into.configure(configurationOf(scope, kustomization.texts('configurations')));
    this.#generate(scope, kustomization, route);
    for (const entry of kustomization.texts('components')) this.#component(scope, entry, route);
    const context: PatchContext = { into, load: (path) => loadFile(scope, path), decrypts: request.flavour === 'flux' };
    transform(context, kustomization);
    for (const plugin of this.#plugins(scope, kustomization.texts('transformers'))) {
      runTransformer(scope, context, plugin);
    }
    for (const entry of kustomization.maps('vars')) declareVar(into, entry);
    this.#depth--;
  }

  #count(visits: number, origin: Origin): void {
    this.#visits += visits;
    if (this.#visits > LIMITS.kustomizationsPerBuild) throw new LimitError(origin.file.path, 'kustomizationsPerBuild');
  }

  #generate(scope: Scope, kustomization: Kustomization, route: Route): void {
    const { resources } = scope.into;
    const options = kustomization.map('generatorOptions')?.value;
    const chartHome = textAt(kustomization.map('helmGlobals')?.value, 'chartHome') || 'charts';
    for (const entry of kustomization.maps('configMapGenerator')) generate(scope, 'ConfigMap', entry, options);
    for (const entry of kustomization.maps('secretGenerator')) generate(scope, 'Secret', entry, options);
    for (const entry of kustomization.maps('helmCharts')) inflateChart(scope, entry, chartHome);
    for (const plugin of this.#plugins(scope, kustomization.texts('generators'))) runGenerator(scope, plugin);
    if (!GENERATORS.some((field) => kustomization.maps(field).length > 0)) return;
    const inclusion = route({ path: posix.basename(kustomization.origin.file.path) });
    resources.update((resource) => (resource.inclusion ? resource : { ...resource, inclusion }));
  }

  /** Plugin settings are gathered like resources. Inline ones come first. */
  #plugins(scope: Scope, entries: readonly Entry<string>[]): Resource[] {
    if (entries.length === 0) return [];
    const into = new Accumulation();
    const inline = entries.map(({ value, origin }) => inlineResources(value, origin));
    try {
      for (const resource of inline.flatMap((resources) => resources ?? [])) into.resources.add(resource);
      for (const entry of entries.filter((_, index) => !inline[index]))
        this.#include({ ...scope, into }, entry, DIRECT);
    } finally {
      scope.into.note(into);
    }
    return into.resources.all();
  }

  #include(scope: Scope, entry: Entry<string>, route: Route): void {
    const { into } = scope;
    const found = resolve(scope, entry, true);
    const add = (resource: Resource): void =>
      into.resources.add({ ...resource, inclusion: route(through(entry, resource.inclusion)) });
    if ('why' in found) into.miss(found);
    if (Array.isArray(found)) found.forEach(add);
    if (!('directory' in found)) return;
    const base = this.#base({ ...scope, folder: found }, entry);
    base.resources.all().forEach(add);
    into.configure(base.configuration);
    for (const variable of base.vars.values()) addVar(into, variable);
  }

  #base(scope: Scope, entry: Entry<string>): Accumulation {
    const { folder, request, into } = scope;
    const bases = remember(this.cache, folder.tree, () => new Map());
    const key = [request.flavour, folder.restricted, !request.noRemoteBases, folder.directory].join();
    const known: { base: Accumulation; visits: number } | undefined = bases.get(key);
    if (known && !leadsBack(known.base, folder)) {
      this.#count(known.visits, entry.origin);
      into.note(known.base);
      return known.base;
    }
    const base = new Accumulation();
    const before = this.#visits;
    try {
      const inner = { ...scope, into: base };
      this.run(inner, nested(inner, entry, 'Kustomization'));
    } finally {
      into.note(base);
    }
    if (base.settled) bases.set(key, { base, visits: this.#visits - before });
    return base;
  }

  #component(scope: Scope, entry: Entry<string>, route: Route): void {
    const found = resolve(scope, entry, false);
    if ('why' in found) scope.into.missChange(found);
    if (!('directory' in found)) return;
    const inner = { ...scope, folder: found };
    this.run(inner, nested(inner, entry, 'Component'), (rest) => route(through(entry, rest)));
  }
}

function through({ value, origin, implied }: Entry<string>, inner: Inclusion | undefined): Inclusion {
  return { path: value, origin: implied ? undefined : origin, inner };
}

function nested(scope: Scope, { value, origin }: Entry<string>, wanted: 'Kustomization' | 'Component'): Kustomization {
  const file = kustomizationFileOf(scope, origin);
  const kustomization = remember(kustomizations, file, () => {
    const read = readKustomization(file, false);
    checkNotEmpty(read);
    return read;
  });
  if ((kustomization.text('kind')?.value ?? 'Kustomization') === wanted) return kustomization;
  if (wanted === 'Component') {
    fail(origin, `${value} is not a Component`, "expected kind 'Component' for path", 'list it under resources');
  }
  fail(origin, `${value} is a Component`, "expected kind != 'Component' for path", 'list it under components');
}

function configurationOf(scope: Scope, entries: readonly Entry<string>[]): Configuration {
  let custom = NO_CONFIGURATION;
  for (const entry of entries) {
    const file = loadFile(scope, entry);
    if (!file) continue;
    const { value, origin } = readSettings(file, 'error converting YAML to JSON');
    const more = objectAt(decode(value, CONFIGURATION, origin, true)) as Partial<Configuration>;
    custom = mergeConfigurations(custom, more);
  }
  return custom === NO_CONFIGURATION ? DEFAULT_CONFIGURATION : mergeConfigurations(DEFAULT_CONFIGURATION, custom);
}

/** Whether a base that was built before includes a folder at or above one that now leads to it. */
function leadsBack(base: Accumulation, folder: Folder): boolean {
  for (let outer = folder.parent; outer?.tree === folder.tree; outer = outer.parent) {
    if (withFoldersAbove(outer.directory).some((path) => base.directories.has(path))) return true;
  }
  return false;
}
