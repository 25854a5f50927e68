// Reads manifests as `kubectl apply -f` does.

import { expandLists, isKubeObject, type KubeObject, type Manifest } from '../kube/object.ts';
import { noMatchesFor } from '../kube/schema/server-error.ts';
import { type Json, textAt, valueAt } from '../repo/json.ts';
import { below, type Origin, type SourceFile } from '../repo/source-file.ts';
import { entryAt, type FileTree, isYamlOrJson, walkFiles } from '../repo/tree.ts';
import type { YamlError } from '../repo/yaml.ts';
import type { BuildFailure } from './kustomize/types.ts';

export interface ReadFiles {
  readonly manifests: Manifest[];
  /** Each ends its file. Earlier documents and other files are still applied. */
  readonly failures: BuildFailure[];
}

/** A file is read whatever its name; of a folder, the YAML and JSON files in name order. */
export function manifestFiles(tree: FileTree, path: string, recursive = false): SourceFile[] {
  const paths =
    entryAt(tree, path)?.type === 'file' ? [path] : [...walkFiles(tree, path, () => recursive)].filter(isYamlOrJson);
  return paths.flatMap((each) => tree.file(each) ?? []);
}

/** Throws a LimitError for a file past our limits. */
export function readFiles(files: readonly SourceFile[]): ReadFiles {
  const manifests: Manifest[] = [];
  const failures: BuildFailure[] = [];
  for (const file of files) {
    const { documents, error } = file.yamlOrJson();
    // kubectl cuts the stream at any line that starts with three dashes, and refuses more than a comment after them.
    const stray = file.text.search(/^---[ \t]*[^\s#]/m);
    const read = documents.filter(({ offset, text }) => stray < 0 || offset + text.length < stray);
    const items = read.flatMap((document) => expandLists(document.value, { file, document }));
    const bad = items.find(({ value }) => !isKubeObject(value));
    for (const { value, origin } of bad ? items.slice(0, items.indexOf(bad)) : items) {
      manifests.push({ object: value as KubeObject, origin });
    }
    if (bad) failures.push(notAnObject(bad.value, bad.origin));
    else if (stray >= 0) failures.push(straySeparator({ file, offset: stray }));
    else if (error)
      failures.push(syntaxFailure(file, error, `error parsing ${file.path}: error converting YAML to JSON`));
  }
  return { manifests, failures };
}

export function syntaxFailure(file: SourceFile, { message, offset }: YamlError, toolError: string): BuildFailure {
  return { message: `${file.path} is not valid YAML: ${message}`, toolError, origin: { file, offset } };
}

function straySeparator(origin: Origin): BuildFailure {
  return {
    message: `in ${origin.file.path}, text follows a document separator`,
    toolError: `error parsing ${origin.file.path}: invalid Yaml document separator`,
    origin,
    help: 'put `---` on a line of its own',
  };
}

function notAnObject(value: Json, origin: Origin): BuildFailure {
  const { path } = origin.file;
  const unset = ['apiVersion', 'kind'].filter((field) => !textAt(value, field));
  if (unset.length > 0) {
    const errors = unset.map((field) => `${field} not set`).join(', ');
    return {
      message: `a document in ${path} has no ${unset.join(' and no ')}`,
      toolError: `error validating "${path}": error validating data: ${unset.length > 1 ? `[${errors}]` : errors}`,
      origin,
      help: 'kubectl reads every YAML and JSON file of a folder as manifests: complete this one or move it elsewhere',
    };
  }
  const apiVersion = textAt(value, 'apiVersion');
  if (apiVersion?.startsWith('kustomize.config.k8s.io/')) {
    return {
      message: `${path} is a kustomization file, which is read here as a manifest`,
      toolError: noMatchesFor({ apiVersion, kind: textAt(value, 'kind') ?? '' }),
      origin,
      help: 'apply its folder with -k',
    };
  }
  if (typeof (valueAt(value, 'metadata', 'name') ?? '') !== 'string') {
    return {
      message: `the name of a ${textAt(value, 'kind')} in ${path} is not text`,
      toolError: `unable to decode "${path}": json: cannot unmarshal`,
      origin: below(origin, 'metadata', 'name'),
      help: 'put the name in quotes',
    };
  }
  return {
    message: `a ${textAt(value, 'kind')} in ${path} has no metadata.name`,
    toolError: textAt(value, 'metadata', 'generateName')
      ? 'cannot use generate name with apply'
      : 'resource name may not be empty',
    origin,
    help: 'give it a name',
  };
}
