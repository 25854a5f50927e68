import { posix } from 'node:path';
import { addTo, reachableFrom, remember } from '../base/collections.ts';
import { ifReadable, UnreadableError } from '../base/errors.ts';
import { expandLists, isKubeObject, type Manifest } from '../kube/object.ts';
import { asCloned, ignorePatternsOf } from '../repo/ignored.ts';
import { type JsonObject, listAt, objectAt, textAt, textsAt } from '../repo/json.ts';
import { type SourceFile, textIfReadable } from '../repo/source-file.ts';
import { entryAt, type FileTree, isYaml, isYamlOrJson, joinPath, walkFiles } from '../repo/tree.ts';
import type { YamlDocument } from '../repo/yaml.ts';
import { KUSTOMIZATION_FILES } from './kustomize/types.ts';

export const isKustomizationFile = (path: string): boolean => KUSTOMIZATION_FILES.includes(posix.basename(path));

/** Kustomize refuses a folder that has more than one. */
export function kustomizationFiles(tree: FileTree, directory: string): SourceFile[] {
  const entries = tree.list(directory);
  return KUSTOMIZATION_FILES.flatMap((name) => (entries?.has(name) && tree.file(joinPath(directory, name))) || []);
}

export const kustomizationIn = (tree: FileTree, directory: string): SourceFile | undefined =>
  kustomizationFiles(tree, directory)[0];

export const isChartFile = (path: string): boolean => posix.basename(path) === 'Chart.yaml';

export const chartFileIn = (tree: FileTree, folder: string): SourceFile | undefined =>
  tree.file(joinPath(folder, 'Chart.yaml'));

/** A chart's folder or archive. */
export function isChartIn(tree: FileTree, path: string): boolean {
  return entryAt(tree, path)?.type === 'file' ? /\.(tgz|tar\.gz)$/.test(path) : !!chartFileIn(tree, path);
}

/** The documents that parse. Errors are left to the tool that applies the file. */
export function documentsIn(file: SourceFile): readonly YamlDocument[] {
  const parsed = ifReadable(() => file.yaml('kustomize'));
  // kubectl takes a repeated key, and JSON's escapes.
  const other = parsed?.error && ifReadable(() => file.yamlOrJson());
  return (other && !other.error ? other : parsed)?.documents ?? [];
}

/** As YAML, a template's bare action is an error or a map whose key is a map. */
export function isOnlyValidAsTemplate(file: SourceFile): boolean {
  if (!/\{[{%]/.test(file.text)) return false;
  const { documents, error } = file.yaml('kustomize');
  return !!error || documents.some(({ quirks }) => quirks?.some(({ type }) => type === 'collection-key'));
}

export const manifestsIn = (file: SourceFile): Manifest[] => manifestsAmong(documentsIn(file), file);

export function manifestsAmong(documents: readonly YamlDocument[], file: SourceFile): Manifest[] {
  return documents
    .flatMap((document) => expandLists(document.value, { file, document }))
    .flatMap(({ value, origin }) => (isKubeObject(value) ? [{ object: value, origin }] : []));
}

/** Installed packages hold no entry point. Nor do hidden folders, unless they are named for deploying. */
export const isPassedOver = (folder: string): boolean =>
  /(^|\/)(\.(?!argo|flux|(k8s|kubernetes|kustomize|deploy|gitops|apps|applications|manifests)$)[^/]*|node_modules)$/.test(
    folder,
  );

/** The fields of a kustomization or a Chart.yaml, as far as they parse. */
export function fieldsOf(file: SourceFile | undefined): JsonObject {
  return objectAt(ifReadable(() => file?.yaml('kubectl').documents[0]?.value));
}

export function isComponent(kustomization: SourceFile | undefined): boolean {
  return fieldsOf(kustomization).kind === 'Component';
}

const COMMENTED_ENTRY = /^[ \t]*#[# \t-]*([\w./][\w./-]*)[ \t\r]*(?:#.*)?$/gm;

/** A look over the whole repository, for finding entry points. Hidden folders and what Git ignores are left out. */
export class Survey {
  #paths?: string[];
  #listed?: Map<string, string[]>;
  #commented?: Map<string, string>;
  readonly #files = new WeakMap<(path: string) => boolean, SourceFile[]>();
  readonly #manifests = new WeakMap<(path: string) => boolean, Map<string, Manifest[]>>();

  constructor(private readonly tree: FileTree) {}

  get paths(): readonly string[] {
    if (!this.#paths) {
      const tree = asCloned(this.tree);
      const isIgnored = this.tree.ignored?.() ? () => false : ignorePatternsOf(tree);
      const enter = (folder: string): boolean =>
        !isPassedOver(folder) && !isIgnored(`${folder}/`) && !!ifReadable(() => tree.list(folder));
      this.#paths = [...walkFiles(tree, '.', enter)];
    }
    return this.#paths;
  }

  /** The YAML files, or those that `isWanted` picks, whose text has this word. Searching is much cheaper than parsing. */
  mentioning(word: string, isWanted = isYaml): SourceFile[] {
    const files = remember(this.#files, isWanted, () =>
      this.paths
        .filter(isWanted)
        .flatMap((path) => this.tree.file(path) ?? [])
        .filter((file) => ifReadable(() => file.text)),
    );
    return files.filter((file) => file.text.includes(word));
  }

  /** Objects of one kind as they are written, before any build. */
  manifests(group: string, kind: string, isWanted = isYaml): readonly Manifest[] {
    const byKind = remember(this.#manifests, isWanted, () => new Map<string, Manifest[]>());
    return remember(byKind, `${group}/${kind}`, () =>
      this.mentioning(`${group}/`, isWanted)
        .filter((file) => file.text.includes(kind))
        .flatMap(manifestsIn)
        .filter(({ object }) => object.kind === kind && object.apiVersion.startsWith(`${group}/`)),
    );
  }

  /** Why the first YAML file that cannot be read cannot be. Looking for entry points passes over such files. */
  firstRefusal(): string | undefined {
    try {
      for (const path of this.paths.filter(isYamlOrJson)) this.tree.file(path)?.yaml('kubectl');
      return undefined;
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      return error.message;
    }
  }

  /** The folders that have a kustomization file. */
  get kustomizationFolders(): string[] {
    return [...new Set(this.paths.filter(isKustomizationFile).map(posix.dirname))];
  }

  /** The folders whose kustomization file names this file or folder. */
  listersOf(path: string): readonly string[] {
    if (!this.#listed) {
      this.#listed = new Map();
      for (const folder of this.kustomizationFolders) {
        for (const entry of entriesOf(fieldsOf(kustomizationIn(this.tree, folder))))
          addTo(this.#listed, joinPath(folder, entry), folder);
      }
    }
    return this.#listed.get(path) ?? [];
  }

  /** The path, and every kustomization that lists it, directly or through others. */
  withListers(path: string): Set<string> {
    return reachableFrom([path], (each) => this.listersOf(each));
  }

  /** A kustomization lies beside the file, and neither it nor another lists the file. */
  isLeftOut(path: string): boolean {
    return !!kustomizationIn(this.tree, posix.dirname(path)) && this.listersOf(path).length === 0;
  }

  /** A folder whose kustomization file names this path in a comment, if none lists it. */
  commenterOf(path: string): string | undefined {
    this.#commented ??= new Map(
      this.kustomizationFolders.flatMap((folder) => {
        const text = textIfReadable(kustomizationIn(this.tree, folder));
        return [...text.matchAll(COMMENTED_ENTRY)].map(([, entry = '']) => [joinPath(folder, entry), folder] as const);
      }),
    );
    const folder = this.#commented.get(path);
    return folder && this.listersOf(path).length === 0 ? folder : undefined;
  }
}

function entriesOf(kustomization: unknown): string[] {
  return [
    ...['resources', 'bases', 'components', 'patchesStrategicMerge'].flatMap((field) => textsAt(kustomization, field)),
    ...listAt(kustomization, 'patches').flatMap((patch) => textAt(patch, 'path') ?? []),
  ];
}
