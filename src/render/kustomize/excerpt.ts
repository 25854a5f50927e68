// The files that the real program gets for a declined build. It follows any address or path that it is given, so it
// only gets kustomizations and plugin settings that we wrote out ourselves, with none that leads outside.

import { LIMITS, LimitError } from '../../base/limits.ts';
import { type Json, type JsonObject, objectAt, textAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { type FileTree, joinPath, pathInside } from '../../repo/tree.ts';
import { parseYaml } from '../../repo/yaml.ts';
import { isHttpUrl, shownAddress } from '../remote/url.ts';
import { kustomizationFiles } from '../survey.ts';
import { parseGitBase } from './git-url.ts';
import { type Entry, type Kustomization, readKustomization } from './kustomization.ts';
import { decode, PLUGIN } from './shapes.ts';
import { Unseen } from './stop.ts';
import type { UnseenPart } from './types.ts';

const PLUGIN_LISTS = ['generators', 'transformers', 'validators'];
/** Fields, at any depth, that hold paths. */
const PATH_FIELDS = new Set('path paths files env envs crds configurations patchesStrategicMerge'.split(' '));
/** Fields below which a `path` is not a file's. */
const OTHER_FIELDS = new Set(
  'fields fieldSpecs metadata options generatorOptions labels annotations commonLabels commonAnnotations'.split(' '),
);
const LEFT_OUT = 'the build went to the kustomize program, which is kept from reading it';

export class Excerpt {
  /** By path in the tree. */
  readonly contents = new Map<string, Uint8Array | string>();
  readonly files = new Set<SourceFile>();
  readonly kustomizations = new Set<SourceFile>();
  readonly unseen: UnseenPart[] = [];
  readonly #written = new Set<string>();

  constructor(private readonly tree: FileTree) {}

  addKustomization(directory: string, kustomization: Kustomization, more: JsonObject = {}, depth = 0): void {
    const { file } = kustomization.origin;
    if (depth > LIMITS.nesting) throw new LimitError(file.path, 'nesting');
    const path = joinPath(directory, 'kustomization.yaml');
    this.#written.add(path);
    const { helmCharts, helmChartInflationGenerator, helmGlobals, ...fields } = kustomization.toJson();
    const charts = ['helmCharts', 'helmChartInflationGenerator'].flatMap((field) => kustomization.maps(field));
    for (const { origin } of charts) this.unseen.push({ what: 'a chart', why: LEFT_OUT, origin });
    for (const field of ['resources', 'components']) {
      const entries = kustomization.texts(field).filter((entry) => this.#addResource(directory, entry, depth));
      fields[field] = entries.map(({ value }) => value);
    }
    this.#addNamedFiles(directory, fields, false);
    for (const field of PLUGIN_LISTS) {
      fields[field] = kustomization.texts(field).flatMap((entry) => this.#plugins(directory, entry));
    }
    this.contents.set(path, JSON.stringify({ ...fields, ...more }));
  }

  #addResource(directory: string, { value, origin }: Entry<string>, depth: number): boolean {
    const isRemote = /^(?:git::|[^/]*@|[a-z]+:\/\/|github\.com)/i.test(value) || parseGitBase(value);
    if (isRemote || leadsOutside(directory, value)) {
      this.unseen.push({ what: shownAddress(value), why: LEFT_OUT, origin });
      return false;
    }
    const path = joinPath(directory, value);
    const [file] = kustomizationFiles(this.tree, path);
    if (!file) this.#copy(path);
    else if (!this.#written.has(joinPath(path, 'kustomization.yaml'))) {
      this.files.add(file);
      this.kustomizations.add(file);
      this.addKustomization(path, readKustomization(file, false), {}, depth + 1);
    }
    return true;
  }

  /** The settings of built-in plugins, each as inline text. */
  #plugins(directory: string, { value, origin }: Entry<string>): string[] {
    const file = leadsOutside(directory, value) ? undefined : this.tree.file(joinPath(directory, value));
    if (file) this.files.add(file);
    const { documents, error } = file?.yaml('kustomize') ?? parseYaml(value, 'kustomize');
    return documents.map((document) => {
      const kind = textAt(document.value, 'kind');
      const known = kind?.endsWith('Transformer') || kind === 'ConfigMapGenerator' || kind === 'SecretGenerator';
      if (error || !known || kind === 'ValueAddTransformer' || textAt(document.value, 'apiVersion') !== 'builtin') {
        throw new Unseen(`a plugin in ${origin.file.path} is not run`);
      }
      const { metadata, ...settings } = objectAt(decode(document.value, PLUGIN, origin, true));
      this.#addNamedFiles(directory, settings, false);
      // Annotations could make a container or a command of it.
      const { name, namespace } = objectAt(metadata);
      return JSON.stringify({ ...settings, apiVersion: 'builtin', kind, metadata: { name, namespace } });
    });
  }

  #addNamedFiles(directory: string, value: Json | undefined, isPath: boolean): void {
    if (typeof value === 'string' && isPath) {
      // A generator's file may be written KEY=PATH.
      for (const path of [value, /^[^=]*=([^=]*)$/.exec(value)?.[1] ?? value]) {
        if (leadsOutside(directory, path)) throw new Unseen('it reads a file from outside the root');
        this.#copy(joinPath(directory, path));
      }
    } else if (Array.isArray(value)) for (const item of value) this.#addNamedFiles(directory, item, isPath);
    else {
      for (const [key, item] of Object.entries(objectAt(value))) {
        if (!OTHER_FIELDS.has(key)) this.#addNamedFiles(directory, item, PATH_FIELDS.has(key));
      }
    }
  }

  #copy(path: string): void {
    const file = this.tree.file(path);
    if (!file) return;
    // It would be followed as it is if its folder were named too.
    if (/(?:^|\/)kustomization(?:\.ya?ml)?$/i.test(path)) throw new Unseen(`${file.path} is used as a plain file`);
    this.files.add(file);
    this.contents.set(path, file.bytes);
  }
}

function leadsOutside(directory: string, path: string): boolean {
  return !pathInside(directory, path.replaceAll('\\', '/')) || isHttpUrl(path) || /^[a-z]:/i.test(path);
}
